"""A number in a sentence, with its unit: "$900", "two fifty six gigs", "an hour and a half"."""

from collections.abc import Container, Mapping

from askwise.database.catalogue import Catalogue
from askwise.database.units import CURRENCIES, convert
from askwise.runtime.language.english import UNKNOWN, Doubt, Symbol
from askwise.runtime.language.names import unit_phrases
from askwise.runtime.language.words import PAUSE, is_number, split

_SIGNS = {split(sign)[0]: (sign,) for sign in CURRENCIES}
STARTS = {"a", "an", *_SIGNS}  # the words that can begin a number, apart from numerals
_FRACTIONS = ("0.5", "0.25")
_SMALLER = {"h": "min", "ft": "in", "lb": "oz"}  # as in "an hour fifteen minutes"
_PER = ("a", "an", "per", "each", "/")
_PERIODS = ("hour", "day", "night", "week", "month", "year", "person", "head")
_LEADS = {  # what the words before a number tell of it
    **dict.fromkeys(("i have", "we have", "have got", "i got"), "had"),
    **dict.fromkeys(("i am", "he is", "she is", "aged", "turning", "turns"), "age"),
    "at": "time",
}


class Numbers:
    """A unit that the table has no use for gives way to any of the `phrases` and `values`."""

    def __init__(
        self, catalogue: Catalogue, phrases: Mapping[str, Symbol], values: Container[str]
    ) -> None:
        self._phrases = phrases
        self._units: dict[str, tuple[str, ...]] = {"grand": CURRENCIES}
        for phrase, unit, used in unit_phrases(catalogue):
            key = " ".join(split(phrase))
            if used or (phrases.get(key, UNKNOWN).kind == "unknown" and key not in values):
                self._units[key] = tuple(dict.fromkeys((*self._units.get(key, ()), unit)))

    def read(self, words: list[str], at: int) -> tuple[Symbol | None, int]:
        """The number that starts at `at`, if one does, and where it ends."""
        grade = _LEADS.get(words[at - 1]) or _LEADS.get(f"{words[at - 2]} {words[at - 1]}", "")
        sign = _SIGNS.get(words[at], ())
        digits, at = _digits(words, at + bool(sign))
        if digits in ("a", "an") and words[at] in self._units:  # "a terabyte"
            digits = "1" if len(words[at]) > 3 or words[at] == "ton" else ""
        if not is_number(digits):
            return None, at
        units, end = self._unit(words, at, digits)
        number, units = float(digits), units or sign
        if units and digits.isdigit():
            rest, end = self._remainder(words, end, units)
            number += rest
        if words[end] in _PER and words[end + 1] in _PERIODS:  # only money comes so with no unit
            units = tuple(unit for unit in units if unit in CURRENCIES) or units or CURRENCIES
            grade, end = grade or words[end + 1], end + 2
        doubt = Doubt(not units and number == 1)  # as in "a small one"
        return Symbol("number", doubt, number=number, units=units, grade=grade), end

    def _unit(self, words: list[str], at: int, digits: str) -> tuple[tuple[str, ...], int]:
        for length in (4, 3, 2, 1):
            if words[at] == "in" and length == 1 and not self._ends_amount(words[at + 1]):
                break  # "four in stock" is no inches
            if found := self._units.get(" ".join(words[at : at + length])):
                # "2.4 gigs" may be gigahertz, but "4 gigs" is not taken so.
                clipped = "." in digits and words[at] in ("gig", "gigs")
                return found + ("GHz",) * clipped, at + length
        return (), at

    def _remainder(self, words: list[str], at: int, whole: tuple[str, ...]) -> tuple[float, int]:
        """What follows a unit and adds to the number: "and a half", "thirty minutes"."""
        start = at + (words[at] == "and")
        if start > at and words[start] in _FRACTIONS:
            return float(words[start]), start + 1
        if words[start].isdigit() and len(words[start]) < 3:
            units, end = self._unit(words, start + 1, "")
            bare = start == at and words[end] in ("", PAUSE) and not units
            if bare and not set(whole).isdisjoint(CURRENCIES):  # "twenty pounds fifty"
                return int(words[start]) / 100, end
            if (smaller := _SMALLER.get(whole[0])) and (bare or smaller in units):
                return convert(int(words[start]), smaller, whole[0]) or 0, end
        return 0, at

    def _ends_amount(self, word: str) -> bool:
        named = self._phrases.get(word, UNKNOWN).kind in ("column", "noun") and word != "stock"
        return named or word in ("", PAUSE, "or", "and", "to")


def _digits(words: list[str], at: int) -> tuple[str, int]:
    """Digits said in groups are one number: "two fifty six"."""
    digits, at = words[at], at + 1
    while is_number(group := words[at]) and _continues(digits, group):
        digits, at = digits + group, at + 1
    return digits, at


def _continues(digits: str, group: str) -> bool:
    if digits == "0" or not digits.isdigit():
        return digits == "0"
    return len(digits) < 4 and (len(group) < 3 or (group.endswith("000") and len(group) == 3))
