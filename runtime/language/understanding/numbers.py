"""The amounts in a sentence, with their units: "$900", "two fifty six gigs", "an hour thirty"."""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from askwise.database.catalogue import Catalogue
from askwise.database.units import CLOCK, CURRENCIES, convert
from askwise.runtime.language.english import english, word_set
from askwise.runtime.language.names import unit_phrases
from askwise.runtime.language.understanding.candidates import Span
from askwise.runtime.language.words import PAUSE, is_number, split

# A sign that reads as one letter, as "₱" does, would make money of a "P30".
_SIGNS = {word: (sign,) for sign in CURRENCIES if (word := split(sign)[0])[1:] or word == sign}
_FRACTIONS = ("0.5", "0.25")
_SMALLER = {"h": "min", "ft": "in", "lb": "oz"}  # as in "an hour fifteen minutes"
_AHEAD = 6  # blanks after a sentence, so that reading ahead needs no check


class Amount(Struct):
    span: Span
    number: float
    units: tuple[str, ...] = ()  # those that its unit may be
    per: str = ""  # the period that a price is for
    inferred: bool = False  # it was counted up, or is a place in a series


class Numbers:
    """A unit that the table has no use for gives way to the `other` meanings of its words."""

    def __init__(self, catalogue: Catalogue, other: Container[str]) -> None:
        self._units: dict[str, tuple[str, ...]] = {"grand": CURRENCIES}
        self._units |= {"o clock": (CLOCK,), "in the night": ("pm",)}
        for phrase, unit, used in unit_phrases(catalogue):
            key = " ".join(split(phrase))
            if used or key not in other:
                self._units[key] = tuple(dict.fromkeys((*self._units.get(key, ()), unit)))

    def find(self, words: Sequence[str], skipped: Container[int] = ()) -> list[Amount]:
        """The amounts that start at none of the `skipped` words."""
        padded = [*words, *[""] * _AHEAD]
        amounts: list[Amount] = []
        at = 0
        while at < len(words):
            amount = None if at in skipped else self._read(padded, at)
            if amount:
                amounts.append(amount)
            at = amount.span.end if amount else at + 1
        for first, second in reversed(list(pairwise(amounts))):
            if second.span.start == first.span.end + 1:
                _share(first, second, padded[first.span.end], padded[first.span.start - 1])
        return [*amounts, *_parties(padded, amounts)]

    def _read(self, words: list[str], start: int) -> Amount | None:
        sign = _SIGNS.get(words[start], ())
        digits, at = _digits(words, start + bool(sign))
        if digits in self._units and words[at : at + 2] == ["and", "0.5"]:  # "hour and a half"
            digits, at = "1", at - 1
        elif digits in word_set("articles") and words[at] in self._units:  # "a terabyte"
            digits = "1" if len(words[at]) > 3 or words[at] == "ton" else ""
        if not is_number(digits) or words[at] in word_set("ordinal_endings"):
            return None
        units, end = self._unit(words, at, digits)
        if digits.startswith("12") and units == ("pm",) and words[end - 1] == "night":
            units = ("am",)
        number, units = float(digits), units or sign
        if units in ((), (CLOCK,)):  # "six o'clock in the evening", "evening six thirty"
            half, end = self._unit(words, end, digits)
            units = half or self._units.get(f"in the {words[start - 1]}", units)
        if units and digits.isdigit():
            rest, end = self._remainder(words, end, units)
            number += rest
        number = -number if words[start - 1] == "minus" else number
        if words[end] in word_set("per") and words[end + 1] in word_set("periods"):
            money = tuple(unit for unit in units if unit in CURRENCIES)
            units = money or units or CURRENCIES  # only money comes so with no unit
            return Amount(Span(start, end + 2), number, units, per=words[end + 1])
        return Amount(Span(start, end), number, units)

    def _unit(self, words: list[str], at: int, digits: str) -> tuple[tuple[str, ...], int]:
        for length in (4, 3, 2, 1):
            if words[at] == "in" and length == 1 and words[at + 1] not in word_set("after_inches"):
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
            if bare and words[start] == "1":  # "the fifty dollar one"
                return 0, at
            if bare and not set(whole).isdisjoint(CURRENCIES):  # "twenty pounds fifty"
                return int(words[start]) / 100, end
            if (smaller := _SMALLER.get(whole[0])) and (bare or smaller in units):
                return convert(int(words[start]), smaller, whole[0]) or 0, end
        return 0, at


def dimensions_in(words: Sequence[str]) -> list[Span]:
    """Where a sentence has the likes of "forty by fifty"."""
    return [
        Span(at - 1, at + 2)
        for at in range(1, len(words) - 1)
        if words[at] in ("by", "x") and is_number(words[at - 1]) and is_number(words[at + 1])
    ]


def _share(first: Amount, second: Amount, joint: str, before: str) -> None:
    """In "five to eight hundred dollars", the five takes the hundred and the dollars."""
    ranged = joint == "to" or (joint, before) == ("and", "between")
    if first.units or not (ranged or joint == "or"):
        return
    first.units, first.per = second.units, second.per
    for scale in (1_000_000, 100_000, 1000, 100):
        if (
            second.number % scale == 0
            and second.number / 10 <= first.number * scale < second.number
        ):
            first.number *= scale
            return


def _parties(words: list[str], amounts: list[Amount]) -> Iterator[Amount]:
    """Head counts that are not said as one number: "two adults and a child", "me and my wife"."""
    people = word_set("people")
    groups = [
        (a.span.start, a.span.end + 1, a.number) for a in amounts if words[a.span.end] in people
    ]
    for at, word in enumerate(words[:-_AHEAD]):
        if word in word_set("one_person") and words[at + 1] in word_set("person"):
            groups.append((at, at + 2, 1))
        elif word in word_set("speaker") and {words[at - 1], words[at + 1]} & word_set("company"):
            groups.append((at, at + 1, 1))
    groups.sort()
    if len(groups) > 1:
        total = sum(count for _, _, count in groups)
        yield Amount(Span(groups[0][0], groups[-1][1]), total, inferred=True)
    sentence = " ".join(words)
    for phrase, count in english().counts.items():
        if (found := f" {sentence}".find(f" {phrase} ")) >= 0:
            start = sentence[:found].count(" ")
            yield Amount(Span(start, start + len(phrase.split())), count, inferred=True)


def _digits(words: list[str], at: int) -> tuple[str, int]:
    """Digits said in groups are one number: "two fifty six"."""
    digits, at = words[at], at + 1
    while is_number(group := words[at]) and _continues(digits, group):
        digits, at = digits + group, at + 1
    return digits, at


def _continues(digits: str, group: str) -> bool:
    if digits == "0" or not digits.isdigit():
        return digits == "0"
    if len(digits) == 4 or len(group) == 1:  # "a 2015 4 door", "two 3 bedroom flats"
        return len(digits) < 4 and (group == "0" or digits.endswith("0"))
    return len(digits) < 4 and (len(group) < 3 or (group.endswith("000") and len(group) == 3))
