"""A caller's turn as one typed line, for `askwise dial` and `askwise console`."""

import re

from askwise.voicexml.results import RecognitionResult

SYNTAX = """\b
  a dell notebook       words
  dell @0.4             with a confidence
  dell @0.6 | hp @0.3   an N-best list, best first
  /press 1              a key
  (an empty line)       silence
  /hangup               hang up, as the end of the input does"""


def read_line(line: str) -> list[RecognitionResult] | None:
    """What the line has the recogniser hear: nothing for silence, and None for a hang-up.

    >>> [(heard.text, heard.confidence) for heard in read_line("dell @0.6 | hp @0.3")]
    [('dell', 0.6), ('hp', 0.3)]
    """
    line = line.strip()
    if line.lower() == "/hangup":
        return None
    if press := re.fullmatch(r"/press\s*([0-9*#][0-9*#\s]*)", line, re.IGNORECASE):
        return [RecognitionResult(keys="".join(press[1].split()))]
    if line.startswith("/"):
        raise ValueError(f"{line!r} is neither /hangup nor /press with keys, as in /press 1")
    heard: list[RecognitionResult] = []
    for entry in filter(None, map(str.strip, line.split("|"))):
        heard.append(_read_entry(entry, heard[-1].confidence if heard else 1.0))
    return heard


def _read_entry(entry: str, default: float) -> RecognitionResult:
    text, at, number = entry.rpartition("@")
    if not at or not re.fullmatch(r"\s*[-+]?[0-9.,]+%?", number):
        return RecognitionResult(entry, confidence=default)  # any other @ is part of the words
    if not re.fullmatch(r"\s*(0|0?[.,][0-9]+|1([.,]0+)?)", number):
        raise ValueError(f"a confidence is a number from 0 to 1, as in @0.4, not @{number.strip()}")
    return RecognitionResult(text.strip(), confidence=float(number.replace(",", ".")))
