"""Work out what a parse means by running its tags, as SISR 1.0 lays down."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from askwise.voicexml.browser.engines import ScriptEngine

Trace: TypeAlias = "Tag | Application | tuple[Trace, Trace] | None"  # a pair is one, then the other

SCRIPT, LITERAL = "semantics/1.0", "semantics/1.0-literals"

# Applies one rule: `body` gets the rule's own `rules` and `meta`, and a way to apply inner rules.
APPLY = """
function _apply(text, body) {
  var latest, said, current = {text: text};
  var rules = {latest: function () { return latest; }};
  var meta = {latest: function () { return said; }, current: function () { return current; }};
  return body({}, rules, meta, function (name, text, body) {
    rules[name] = latest = _apply(text, body);
    meta[name] = said = {text: text};
  });
}"""


@dataclass(slots=True)
class Tag:
    text: str


@dataclass(slots=True)
class Application:
    """One rule, matched to the words from `start` to `end`."""

    rule: str
    start: int
    end: int
    trace: Trace


def interpret(root: Application, words: Sequence[str], header: list[Tag], tag_format: str) -> Any:
    """The root rule's value. Strict mode stands in for SISR's ban on undeclared variables."""

    def script(tag: Tag) -> str:
        if tag_format not in (SCRIPT, LITERAL):
            raise ValueError(f'a grammar with tags needs tag-format="{SCRIPT}" or "{LITERAL}"')
        return f"{tag.text}\n;" if tag_format == SCRIPT else f"out = {json.dumps(tag.text)};"

    def arguments(rule: Application) -> str:
        text = json.dumps(" ".join(words[rule.start : rule.end]))
        steps = list(_flatten(rule.trace))
        body = "".join(
            script(step)
            if isinstance(step, Tag)
            else f"_ref({json.dumps(step.rule)}, {arguments(step)});"
            for step in steps
        )
        # With no tag, a rule means what its last inner rule meant, or else its own words.
        tagged = any(isinstance(step, Tag) for step in steps)
        value = "out" if tagged else "rules.latest()" if steps else text
        return f"{text}, function (out, rules, meta, _ref) {{ {body} return {value}; }}"

    shared = "".join(map(script, header)) if tag_format == SCRIPT else ""
    program = f'"use strict"; {APPLY} {shared} return _apply({arguments(root)});'
    return ScriptEngine().evaluate(f"function () {{ {program} }}()")


def _flatten(trace: Trace) -> Iterator[Tag | Application]:
    stack = [trace]
    while stack:
        step = stack.pop()
        if isinstance(step, tuple):
            stack += reversed(step)
        elif step is not None:
            yield step
