"""Rows as the system says them: by name, by what tells them apart, and by price."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np
from anyascii import anyascii

from askwise.database.catalogue import Catalogue, Column, Constraint, Row
from askwise.database.inference.labels import WORD, singular, stem
from askwise.database.inference.rates import rate_of
from askwise.database.inference.roles import are_tags, is_own_brand
from askwise.database.inference.typed import typed_answer
from askwise.database.matching import NO, YES, fold
from askwise.database.units import CLOCK, CURRENCIES, DATE
from askwise.runtime.language.generation.descriptions import Describer
from askwise.runtime.language.generation.frames import NAMING
from askwise.runtime.language.phrasings import PHRASINGS

# How many phrases tell of a row in an offer, and when it is asked about. A single word, such as a
# brand or a colour, counts as half of one.
BRIEF, FULL = 3, 6
USUAL, MANY = 0.9, 20  # the share of rows, and the fewest rows of which a share says anything
_SHARED = 3  # makers; a word that so many have in their names tells none apart
LONGEST_DETAIL = 6  # words; a longer cell is told only when it is asked about
_CACHED = 20_000


class Listing:
    def __init__(self, catalogue: Catalogue, describer: Describer) -> None:
        self._columns = catalogue.columns
        self._noun = catalogue.noun
        self._options = catalogue.options
        self._describe = describer
        self._name = describer.frames.name
        self._price = describer.frames.price
        self._rate = rate_of(self._price)
        self._details = self._details_in_order()
        self._usual = {name: _usual(self._columns[name]) for name in self._details}
        self._is_named = lru_cache(_CACHED)(self._is_in_name)
        self._row = lru_cache(_CACHED)(self._describe_row)

    def __call__(
        self,
        rows: Sequence[Row],
        varying: Sequence[Mapping[str, Sequence[str]]],
        known: Iterable[Constraint],
        most: int = BRIEF,
    ) -> list[str]:
        """Each row without what the caller asked for, and without what its variants differ in."""
        varying = varying or [{}] * len(rows)
        settled = [
            {
                name: cell
                for name, cell in row.items()
                if name not in differing or name == self._price
            }
            for row, differing in zip(rows, varying, strict=True)
        ]
        named = len(rows) > 1 and all(row.get(self._name) for row in rows)
        details = self._differences(settled, known, most, most - named / 2)
        return [
            self._row(
                row.get(self._name, ""),
                row.get(self._price, ""),
                self._price in differing,
                *[(name, row.get(name, "")) for name in details],
            )
            for row, differing in zip(settled, varying, strict=True)
        ]

    def _details_in_order(self) -> list[str]:
        """Options, then what a thing is, its first time and date, and the rest by interest."""
        frames = self._describe.frames
        told = [
            each
            for each in self._columns.values()
            if each.name != self._price and _is_telling(each)
            if not (self._name and (_is_filing(each) or is_own_brand(each)))
        ]
        whens = {each.unit: each.name for each in reversed(told) if each.unit in (CLOCK, DATE)}

        def rank(column: Column) -> tuple[bool, bool, bool, float]:
            name, phrasing = column.name, frames.phrasings.get(column.name)
            telling = name in whens.values() or bool(phrasing and phrasing.telling)
            naming = frames[name].place in NAMING
            telling |= name in frames.makers
            return name not in self._options, not naming, not telling, -column.interest

        return [column.name for column in sorted(told, key=rank)]

    def _differences(
        self, rows: Sequence[Row], known: Iterable[Constraint], most: int, room: float
    ) -> list[str]:
        """The columns to tell. Where two rows would sound the same, the last tells them apart."""
        asked_for = {each.column for each in known if len(each.values) == 1 and not each.negated}

        def is_news(name: str) -> bool:
            cells = [row.get(name, "") for row in rows]
            if most <= BRIEF and self._columns[name].kind == "list" and name not in self._options:
                return False
            titles = [row.get(self._name, "") for row in rows]
            if all(self._is_named(name, *each) for each in zip(cells, titles, strict=True)):
                return False
            if self._is_qualified(name, cells) and name in asked_for:
                return True
            place = self._describe.frames[name].place
            if not any(titles) and place in NAMING and (place == "head" or name not in asked_for):
                return True  # with no name, nothing else says what the rows are
            if len(rows) > 1:
                return len(set(cells)) > 1
            if name in self._options:
                return True
            return name not in asked_for and self._columns[name].find(cells[0]) != self._usual[name]

        def distinct(names: list[str]) -> int:
            return len({tuple(map(row.get, (*names, self._name, self._price))) for row in rows})

        differing = list(filter(is_news, self._details))
        differing.sort(key=lambda name: not (name in asked_for and self._columns[name].polar))
        lengths = accumulate(map(self._length, differing))
        count = sum(length <= room for length in lengths)
        if count == len(differing) or distinct(differing[:count]) == len(rows):
            return differing[:count]
        choices = ([*differing[: count - 1], last] for last in differing[count - 1 :])
        return max(choices, key=distinct)

    def _is_qualified(self, name: str, cells: Sequence[str]) -> bool:
        """Whether some yes comes with a condition, which a caller who wished for it must hear."""
        return self._columns[name].polar and any(
            fold(cell) not in YES | NO for cell in cells if cell
        )

    def _is_in_name(self, name: str, cell: str, title: str) -> bool:
        """Whether a cell adds nothing to the row's name, whatever their case and accents."""
        if not cell or not title:
            return not cell
        column, frames = self._columns[name], self._describe.frames
        words = _words(self._describe.bare(self._fact(name, cell)))
        is_code = all(len(word) == 1 or word.isdigit() for word in words)  # the 6 of "Mazda 6"
        if column.polar or not words or (is_code and frames[name].place != "modifier"):
            return False
        if name in frames.makers:
            words = _own_words(column, words) or words
        named = _words(self._describe.value(self._name, title))
        if name in self._options and _names_a_value(column, named - words):
            return False  # "Oak or Walnut Shelf" does not say which
        return words <= named

    def _address(self, facts: Sequence[Constraint]) -> list[str]:
        """The columns that say where: the two narrowest places, without one that repeats."""
        said = {fact.column: _words(self._describe.bare(fact)) for fact in facts}
        kept: list[str] = []
        for name in self._describe.frames.places:
            if name in said and not any(said[name] <= said[other] for other in kept):
                kept.append(name)
        return kept[:2]

    def _length(self, name: str) -> float:
        return 0.5 if self._describe.frames[name].place in (*NAMING, "modifier") else 1

    def _fact(self, name: str, cell: str) -> Constraint:
        """A category goes by its value: "Automatic" for the cell "8-Speed A/T"."""
        column = self._columns[name]
        value = column.find(cell) if column.kind == "category" and not column.polar else None
        return Constraint(name, (value or cell,))

    def _describe_row(
        self, name: str, price: str, from_price: bool, *cells: tuple[str, str]
    ) -> str:
        title = name and self._describe.value(self._name, name)
        if title and self._describe.frames.brand and not title.lower().startswith("the "):
            title = f"the {title}"
        facts = [
            self._fact(column, cell)
            for column, cell in cells
            if _tells(cell) and not self._is_named(column, cell, name)
        ]
        unsaid = set(self._describe.frames.places).difference(self._address(facts))
        details = tuple(fact for fact in facts if fact.column not in unsaid)
        told = self._describe.wishes(details, title, self._noun)
        if not price:
            return told
        column = self._columns[self._price]
        if column.number(price) is None:
            return f"{told}, price {self._describe.value(self._price, price)}"
        if price.isalpha():  # "Free". A 0 is not taken for that, since it may be a missing price
            return f"{told}, {price.lower()}"
        lead = "from" if from_price else "at"
        amount = self._describe.value(self._price, price)
        if self._rate and " per " not in amount:
            amount = f"{amount} {self._rate}"
        return f"{told}, {lead} {amount}" if column.unit else f"{told}, priced {lead} {amount}"


def _is_filing(column: Column) -> bool:
    """Whether it is where a shop files its products. Their names say better what they are."""
    shelves = column.kind == "list" and column.label == "category"
    return (
        shelves
        or are_tags(column)
        or re.search("(?i)product (category|type)|sub.?category", column.name) is not None
    )


def _words(text: str) -> frozenset[str]:
    """The words of a text, without case, accents, apostrophes or plurals."""
    plain = anyascii(text).lower().replace("'", "")
    return frozenset(map(singular, WORD.findall(plain))) - {"the", "and"}


def _own_words(makers: Column, words: frozenset[str]) -> frozenset[str]:
    """Those of a maker's words that it is known by: "Ridge", of "Ridge Vineyards"."""
    own = words - PHRASINGS.firm_words
    having = makers.values_by_stem
    return frozenset(word for word in own if len(having.get(stem(word), ())) < _SHARED)


def _names_a_value(column: Column, words: frozenset[str]) -> bool:
    having = column.values_by_stem
    return any(_words(value) <= words for word in words for value in having.get(stem(word), ()))


def _tells(cell: str) -> bool:
    is_short = 0 < len(cell.split()) <= LONGEST_DETAIL
    return (is_short or bool(typed_answer(cell))) and cell.lower() not in PHRASINGS.empty_values


def _usual(column: Column) -> str:
    """The value that goes without saying: one that nearly all rows have, or a common "no"."""
    if not column.values or column.unit in (CLOCK, DATE):
        return ""
    counts = np.bincount(column.codes[column.codes >= 0], minlength=1)
    commonest, share = column.values[counts.argmax()], counts.max() / len(column.codes)
    plain_no = column.polar and fold(commonest) in NO
    return commonest if plain_no or (share >= USUAL and len(column.codes) >= MANY) else ""


def _is_telling(column: Column) -> bool:
    """Whether to tell it unasked: not "an x of 6.91", nor a second sum beside the price."""
    if column.role != "filter":
        return column.role == "ask"
    vague = column.kind == "number" and (
        column.unit in CURRENCIES or (not column.unit and column.interest < 0.5)
    )
    unwished = column.kind == "number" and not column.interest
    return not vague and not unwished and len(column.values) > 1
