"""Stand in for a platform's recogniser: what was typed becomes `application.lastresult$`."""

from collections.abc import Mapping, Sequence
from typing import Any

from askwise.voicexml.browser.page import Event
from askwise.voicexml.browser.srgs import Grammar, split_words
from askwise.voicexml.results import Heard


def recognize(
    typed: Sequence[Heard], grammars: Sequence[Grammar], properties: Mapping[str, str]
) -> list[dict[str, Any]]:
    """The entries that a grammar accepts, best first. Raises `noinput` or `nomatch` if none."""
    results = []
    modes = properties.get("inputmodes", "dtmf voice").split()
    audible = [(heard, mode) for heard in typed if (mode := _mode(heard)) in modes]
    if not audible:
        raise Event("noinput")
    for heard, mode in sorted(audible, key=lambda entry: -entry[0].confidence):
        if heard.confidence < float(properties.get("confidencelevel", 0.5)):
            break
        utterance = " ".join(split_words(heard.keys or heard.text or ""))
        for grammar in grammars:
            if grammar.mode == mode and (meaning := grammar.match(utterance)) is not None:
                results.append(
                    {
                        "confidence": heard.confidence,
                        "utterance": utterance,
                        "inputmode": mode,
                        "interpretation": meaning,
                    }
                )
                break
    if not results:
        raise Event("nomatch")
    return results[: int(properties.get("maxnbest", 1))]


def _mode(heard: Heard) -> str:
    return "dtmf" if heard.keys else "voice"
