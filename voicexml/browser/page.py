"""A loaded VoiceXML document: its tree, its variables, and which part of VoiceXML is covered."""

import json
from typing import Any

from askwise.voicexml.browser.engines import Element, ScriptEngine, name_of, parse_xml

VXML = "http://www.w3.org/2001/vxml"

_ACTIONS = "assign disconnect exit if prompt return script submit value var"
_SCOPE = "catch property"
_ITEM = f"{_SCOPE} filled prompt value"
# For each element that the browser runs: the elements and the attributes that it may have.
COVERED = {
    "vxml": (f"{_SCOPE} form meta script var", "version lang schemaLocation application"),
    "form": (f"{_SCOPE} block field script subdialog transfer var", "id"),
    "block": (_ACTIONS, "name"),
    "field": (f"{_ITEM} grammar", "name"),
    "subdialog": (_ITEM, "name src"),
    "transfer": (_ITEM, "name dest bridge"),
    "filled": (_ACTIONS, ""),
    "catch": (_ACTIONS, "event"),
    "if": (f"{_ACTIONS} else", "cond"),
    "else": ("", ""),
    "prompt": ("value", "bargein"),
    "value": ("", "expr"),
    "var": ("", "name expr"),
    "assign": ("", "name expr"),
    "script": ("", ""),
    "submit": ("", "next method namelist"),
    "return": ("", "namelist eventexpr"),
    "exit": ("", ""),
    "disconnect": ("", ""),
    "property": ("", "name value"),
    "meta": ("", "name content"),
}


class VoiceEvent(Exception):
    """A VoiceXML event on its way to a `<catch>`."""

    def __init__(self, name: str, message: str = "") -> None:
        super().__init__(f"{name}: {message}" if message else name)
        self.name, self.message = name, message

    def is_a(self, kind: str) -> bool:
        """Whether `kind` is this event's name, or the first of its dotted parts."""
        return not kind.strip(".") or f"{self.name}.".startswith(f"{kind.rstrip('.')}.")


class Page:
    """Raises ValueError naming whatever the browser would otherwise have to skip.

    A page has a single ECMAScript scope, which dies with it.
    """

    def __init__(self, url: str, xml: bytes) -> None:
        self.url = url
        self.root = parse_xml(xml, VXML, "vxml")
        _check(self.root)
        self._engine = ScriptEngine()
        self.run("var application = {}")

    def evaluate(self, expression: str) -> Any:
        try:
            return self._engine.evaluate(expression)
        except ValueError as error:
            raise VoiceEvent("error.semantic", str(error)) from error

    def run(self, script: str) -> None:
        self.evaluate(f"void (0, eval)({json.dumps(script)})")

    def set(self, name: str, value: object) -> None:
        self.run(f"var {name} = {json.dumps(value)}")


def children(element: Element, *names: str) -> list[Element]:
    return [child for child in element if name_of(child) in names]


def scopes(element: Element) -> list[Element]:
    """The element and those around it, innermost first."""
    return [element, *element.iterancestors()]


def properties(element: Element) -> dict[str, str]:
    """The properties in force at an element."""
    return {
        found.get("name", ""): found.get("value", "")
        for scope in reversed(scopes(element))
        for found in children(scope, "property")
    }


def _check(element: Element) -> None:
    name = name_of(element)
    elements, attributes = COVERED[name]
    for attribute in (str(key).rpartition("}")[2] for key in element.attrib):
        if attribute not in attributes.split():
            raise ValueError(f"this browser does not cover the attribute {attribute} of <{name}>")
    if name == "transfer" and element.get("bridge") == "true":
        raise ValueError("this browser does not cover a bridged <transfer>")
    for child in element:
        if "#" in child.get("src", child.get("next", "")):
            raise ValueError(f"this browser does not cover a URL with # in <{name_of(child)}>")
        if name_of(child) not in elements.split():
            raise ValueError(f"this browser does not cover <{name_of(child)}> in <{name}>")
        if name_of(child) != "grammar":
            _check(child)
