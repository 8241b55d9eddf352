"""Stand in for a platform's recogniser: what was typed becomes `application.lastresult$`."""

import re
from collections.abc import Mapping, Sequence
from itertools import product, takewhile
from typing import Any

from num2words import num2words

from askwise.voicexml.browser.page import VoiceEvent
from askwise.voicexml.browser.srgs import Grammar, split_words
from askwise.voicexml.results import RecognitionResult

# Stands in for a platform's own grammar, whatever its name: it takes any words.
TRANSCRIPTION = b"""<grammar xmlns="http://www.w3.org/2001/06/grammar" root="any">
<rule id="any"><ruleref special="GARBAGE"/></rule></grammar>"""
CURRENCIES = {"$": "dollars", "€": "euros", "£": "pounds"}
NUMERAL = re.compile(r"([$€£]?)([0-9]{1,12}(?:,[0-9]{3}){0,3}(?:\.[0-9]{1,9})?)")


def recognize(
    typed: Sequence[RecognitionResult], grammars: Sequence[Grammar], properties: Mapping[str, str]
) -> list[dict[str, Any]]:
    """The entries that a grammar accepts, best first. Raises `noinput` or `nomatch` if none."""
    results = []
    modes = properties.get("inputmodes", "dtmf voice").split()
    audible = [(heard, mode) for heard in typed if (mode := _mode(heard)) in modes]
    if not audible:
        raise VoiceEvent("noinput")
    for heard, mode in sorted(audible, key=lambda entry: -entry[0].confidence):
        if heard.confidence < float(properties.get("confidencelevel", 0.5)):
            break
        keys = takewhile(lambda key: key != properties.get("termchar", "#"), heard.keys or "")
        words = split_words("".join(keys) or heard.text or "")
        readings = [" ".join(words), " ".join(map(_aloud, words))]
        for utterance, grammar in product(readings, grammars):
            if grammar.mode == mode and (meaning := grammar.match(utterance)) is not None:
                result = {"utterance": utterance, "inputmode": mode, "interpretation": meaning}
                results.append(result | {"confidence": heard.confidence})
                break
    if not results:
        raise VoiceEvent("nomatch")
    return results[: int(properties.get("maxnbest", 1))]


def _mode(heard: RecognitionResult) -> str:
    return "dtmf" if heard.keys else "voice"


def _aloud(word: str) -> str:
    """A typed word as a caller would say it: no grammar can list "$1,234", "24GB" or "Dell/HP"."""
    word = re.sub(r"(?<=[0-9])-(?=[0-9$€£])", " to ", word.replace("\u2019", "'"))
    spoken = NUMERAL.sub(_number, word).replace(".", "").replace("+", " plus ")
    return " ".join(part.strip("'") for part in re.findall(r'[^-/"()“”\s]+', spoken))


def _number(numeral: re.Match[str]) -> str:
    words = re.sub(r",| and\b", "", num2words(numeral[2].replace(",", "")))
    return f" {words} {CURRENCIES.get(numeral[1], '')} "
