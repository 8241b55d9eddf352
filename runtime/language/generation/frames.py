"""The words around a value that tell the caller which column it is of."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.database.inference.labels import singular
from askwise.database.units import CLOCK, DATE, UNITS, symbol
from askwise.runtime.language.names import is_amount, unit_of
from askwise.runtime.language.phrasings import PHRASINGS, Phrasing, Place
from askwise.runtime.language.spelling import article, decoded, is_plural, is_weekdays
from askwise.runtime.task import Task

PREPOSITIONS = ("near", "in", "from", "by", "for", "at", "on", "with")
NAMING = ("brand", "type", "head")  # the places of values that say what a thing is

_WHEN = re.compile(r"(start|departure|show|event|session|)? ?(time|date|day|)")  # "at 9 AM"
_COMPASS = re.compile(r"(north|south)?(east|west)?|cent(re|er)", re.IGNORECASE)
_VAGUE = ("length", "time", "calendar", "share")  # "3 meters" does not say of what
_NESTED = 0.85  # the share of rows that must agree, since exports have slips


class Frame(NamedTuple):
    place: Place
    before: str = ""
    after: str = ""


class Frames(dict[str, Frame]):
    """Each column's frame for a wish, and the columns that play a special part; "" for none."""

    def __init__(self, catalogue: Catalogue, task: Task) -> None:
        columns = self._columns = catalogue.columns
        self.price = catalogue.price or ""
        self.name = catalogue.name or ""
        self.questions = {name: each.question or "" for name, each in task.columns.items()}
        self.phrasings = {
            name: phrasing
            for name, column in columns.items()
            if name not in (self.price, self.name)
            and (phrasing := PHRASINGS.of(column, catalogue.noun))
        }
        self.update({name: self._frame(column) for name, column in columns.items()})
        self.brand = next((name for name in columns if self[name].place == "brand"), "")
        self.makers = [name for name, phrasing in self.phrasings.items() if phrasing.maker]
        self.places = self._nested_places()
        is_made_there = any(self[name].place == "aside" for name in self.makers)
        for name in self.places if is_made_there else ():
            self[name] = self[name]._replace(before=self[name].before.replace("in ", "from "))
        # A row's own value is mostly said as a wish for it would be.
        self.facts = self | {
            name: _filled(phrasing, phrasing.fact, columns[name])
            for name, phrasing in self.phrasings.items()
            if phrasing.fact
        }

    def order(self, name: str) -> tuple[int, int]:
        """Where a value goes in "a 2018 black Ford Focus hatchback"."""
        place = ("modifier", "brand", "head", "type").index(self[name].place)
        phrasing = self.phrasings.get(name)
        return place, PHRASINGS.columns.index(phrasing) if phrasing else 0

    def is_plain_budget(self, wish: Constraint) -> bool:
        """Whether "under 30" can only be the price, since no other question has such answers."""
        if wish.column != self.price or not wish.bounded:
            return False
        edges = (wish.low, wish.high)
        return not any(
            np.nanmin(other.numbers) <= edge <= np.nanmax(other.numbers)
            for other in self._columns.values()
            if other.kind == "number" and other.role == "ask" and other.name != self.price
            for edge in edges
        )

    def _nested_places(self) -> list[str]:
        """The columns of an address, narrowest first, if each lies within the next."""
        breadths = {name: each.breadth for name, each in self.phrasings.items() if each.breadth}
        names = sorted(breadths, key=breadths.__getitem__)
        pairs = pairwise(self._columns[name] for name in names)
        return names if all(_lies_within(*pair) for pair in pairs) else []

    def _frame(self, column: Column) -> Frame:
        phrasing = self.phrasings.get(column.name)
        if phrasing and phrasing.place in ("modifier", "type") and _are_codes(column):
            phrasing = None  # "a D" does not say of what
        if phrasing:
            return _filled(phrasing, phrasing.wish, column)
        return self._number(column) if column.kind == "number" else self._word(column)

    def _number(self, column: Column) -> Frame:
        label, unit = column.label, unit_of(column)
        alike = [other for other in self._columns.values() if unit_of(other) == unit]
        if column.name == self.price:
            return Frame("aside", "" if unit else "a price of ")
        if unit in (CLOCK, DATE):
            plain = alike[0] is column and _WHEN.fullmatch(label.lower())
            return Frame("aside", "" if plain else re.sub(" (from|on|at)$", "", label) + " ")
        if is_amount(column) or (unit == "year" and "experience" in label.lower()):
            return Frame("feature", after=f" of {label}")
        vague = unit in UNITS and UNITS[unit].dimension in _VAGUE and symbol(label) != unit
        if unit and not (alike[1:] or vague):
            return Frame("feature")
        if column.sense == "minimum":
            return Frame("feature", f"{article(label)} of ")
        if counted := counted_things(column):
            return Frame("feature", after=f" {counted}")
        return Frame("feature", f"{article(label)} of ")

    def _word(self, column: Column) -> Frame:
        label = column.label
        # A question such as "A PC or a Mac?" shows that the values speak for themselves.
        question = self.questions.get(column.name, "").lower()
        listed_there = column.values and article(column.values[0]).lower() in question
        if listed_there or column.name == self.name:
            return Frame("head")
        if column.values and is_weekdays(column.values):
            return Frame("aside", "on ")
        if is_relation(label) or column.polar:
            return Frame("aside", f"{label} ")
        if is_choice(column):
            return Frame("aside")
        start, _, last = label.rpartition(" ")
        label = start if start and last.lower() in PHRASINGS.empty_endings else label
        telling = [label.lower() in value.lower() for value in column.values[:20]]
        if telling and sum(telling) * 2 >= len(telling):  # "Private room", "New World"
            return Frame("aside")
        if _are_codes(column):
            return Frame("feature", f"{singular(label)} ")  # "size 6", "color D"
        return Frame("feature", after=f" {label}")


def counted_things(column: Column) -> str:
    """What a column without a unit counts, if anything: "doors", from "number of doors"."""
    label = column.label.removeprefix("number of ")
    things = re.split(" (?:of|left|available|to |from )", label)[0]
    return label if is_plural(things) and not unit_of(column) else ""


def is_choice(column: Column) -> bool:
    """Whether its header names one of its own values: "Furnished", "Indoor/Outdoor"."""
    parts = re.split("/| or ", column.name.rstrip("?"))
    return column.kind == "category" and any(map(column.find, (column.label, *parts)))


def is_relation(label: str) -> bool:
    """Whether a value can follow it as it stands: "near", "goes with"."""
    return label.rpartition(" ")[2] in PREPOSITIONS


def _lies_within(narrow: Column, wide: Column) -> bool:
    """Whether a row's value in one column mostly settles its value in the other."""
    filled = (narrow.codes >= 0) & (wide.codes >= 0)
    pairs = narrow.codes[filled].astype(np.int64) * len(wide.values) + wide.codes[filled]
    pairs, counts = np.unique(pairs, return_counts=True)
    agreeing = np.zeros(len(narrow.values), np.int64)
    np.maximum.at(agreeing, pairs // max(len(wide.values), 1), counts)
    return bool(agreeing.sum() >= _NESTED * filled.sum())


def _are_codes(column: Column) -> bool:
    values = column.values[:20] if column.kind != "number" and not decoded(column.values) else ()
    return bool(values) and all(len(v) == 1 or v.replace(".", "").isdigit() for v in values)


def _filled(phrasing: Phrasing, template: str, column: Column) -> Frame:
    before, _, after = template.replace("{label}", column.label).partition("{value}")
    if before == "in " and all(map(_COMPASS.fullmatch, column.values[:20])):
        before = "in the "
    if column.unit and is_plural(after):  # the value brings its own unit: "for 3 nights"
        after = ""
    return Frame(phrasing.place, before, after)
