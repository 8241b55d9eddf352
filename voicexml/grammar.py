"""Write an SRGS grammar that takes any run of phrases and returns their tags, joined."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree

SRGS = "http://www.w3.org/2001/06/grammar"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


class Phrase(NamedTuple):
    words: str
    tag: str  # what it adds to the interpretation
    weight: float = 1.0  # how likely it is, against the others


def phrase_loop(phrases: Iterable[Phrase], language: str = "en-US") -> bytes:
    """The grammar as XML. Its interpretation is one flat string, which every browser can submit."""
    grammar = etree.Element(
        f"{{{SRGS}}}grammar",
        {
            "version": "1.0",
            "mode": "voice",
            "root": "utterance",
            "tag-format": "semantics/1.0",
            _LANGUAGE: language,
        },
        nsmap={None: SRGS},  # type: ignore[dict-item]
    )
    # Without this, Nuance refuses the whole grammar for one word that it cannot pronounce.
    _add(grammar, "meta", name="swirec_enable_robust_compile", content="1")
    # Some browsers keep only a rule's last child, so each body is one item.
    body = _add(_add(grammar, "rule", id="utterance", scope="public"), "item")
    _add(body, "tag").text = 'out="";'
    loop = _add(body, "item", repeat="1-")
    _add(loop, "ruleref", uri="#phrase")
    _add(loop, "tag").text = "out+=rules.phrase;"
    choices = _add(_add(_add(grammar, "rule", id="phrase"), "item"), "one-of")
    # Some take the first alternative that matches, so longer phrases come first.
    for words, tag, weight in sorted(phrases, key=lambda phrase: -phrase.words.count(" ")):
        item = _add(choices, "item")
        if weight != 1:
            item.set("weight", f"{weight:g}")
        if '"' in words:  # bare, it would open a quoted token
            for word in words.split():
                _add(item, "token").text = word
        else:
            item.text = words
        _add(item, "tag").text = f"out={json.dumps(tag)};"
        item.tail = "\n"
    return etree.tostring(grammar, encoding="UTF-8", xml_declaration=True)


def _add(parent: etree._Element, name: str, /, **attributes: str) -> etree._Element:
    return etree.SubElement(parent, f"{{{SRGS}}}{name}", attributes)
