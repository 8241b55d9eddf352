"""What a column of prose says. Many shops keep a fuel, a material or an ingredient only there."""

import re
from collections.abc import Sequence
from functools import lru_cache

from askwise.database.inference.labels import WORD, singular

BOTH = " and "  # between phrases that one text has to hold
FREE = " free"  # after a thing that a text has to deny, in any words
ENDING = r"(?:s|es|d|ed|ing)?\b"

_GAP = r"s?[ -]?(?:\w+ )??"  # as in "dark Belgian chocolate" and "crossbody"
_DENIAL = re.compile(
    r"\b(?:no|non|zero|without|free (?:of|from)|(?:not|\w+n.t) (?:contain|include|have|use))[ :-]+"
    r"(?:\w+(?: \w+)?(?:,? (?:and|or|nor)|,) ){0,5}(?:\w+ )?$"  # "no nuts, soy or added "
)
_ABSENCE = re.compile(r"(?:(?:,| and| &) \w+){0,2}[ -]free\b(?! range| shipping| delivery)")
_REACH = 80  # characters before a phrase, in which it may be denied
_CACHED = 256


class Prose:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts, self._lowered = texts, [text.lower() for text in texts]
        self._mentions = lru_cache(_CACHED)(self._find_mentions)

    def saying(self, words: str) -> frozenset[str]:
        """The texts that say so. One with "no nuts" says "nut free", and does not say "nuts"."""
        found = []
        for phrase in words.lower().replace("-", " ").split(BOTH):
            affirming, denying = self._mentions(phrase.removesuffix(FREE))
            found.append(denying if phrase.endswith(FREE) else affirming)
        return frozenset.intersection(*found)

    def shortlist(self, words: str) -> list[str]:
        """The texts that may have the words. It is far quicker than a pattern."""
        clue = max(map(singular, WORD.findall(words.lower())), key=len, default="").removesuffix(
            "y"
        )
        pairs = zip(self._texts, self._lowered, strict=True)
        return [text for text, lowered in pairs if clue in lowered]

    def _find_mentions(self, phrase: str) -> tuple[frozenset[str], frozenset[str]]:
        """The texts that affirm a phrase somewhere, and those that only deny it."""
        words = [singular(word) for word in WORD.findall(phrase)]
        if not words:
            return frozenset(), frozenset()
        forms = [re.sub("y$", "(?:y|ie)", word) for word in words]
        pattern = re.compile(r"\b" + _GAP.join(forms) + ENDING)
        affirming, denying = set[str](), set[str]()
        for text in self.shortlist(phrase):
            for match in pattern.finditer(text.lower()):
                (denying if _is_denied(match) else affirming).add(text)
        return frozenset(affirming), frozenset(denying - affirming)


def _is_denied(match: re.Match[str]) -> bool:
    text, start = match.string, match.start()
    before = _DENIAL.search(text, max(start - _REACH, 0), start)
    return bool(before or _ABSENCE.match(text, match.end()))
