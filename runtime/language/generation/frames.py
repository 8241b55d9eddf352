"""The words around a value that tell the caller which column it is of."""

import re
from typing import Literal, NamedTuple, TypeAlias

from askwise.database.catalogue import Catalogue, Column
from askwise.database.inference.labels import singular
from askwise.database.units import CLOCK, DATE, UNITS, symbol
from askwise.runtime.language.names import is_amount, topic_columns, unit_of
from askwise.runtime.language.spelling import (
    article,
    is_plural,
    is_weekdays,
)
from askwise.runtime.task import Task

PREPOSITIONS = ("near", "in", "from", "by", "for", "at", "on", "with")

PLACES = {
    **dict.fromkeys(("country", "country of origin", "origin"), "from"),
    **dict.fromkeys(("city", "town", "location", "district", "county", "village"), "in"),
    "destination": "to",
}
_PEOPLE = {
    **dict.fromkeys(("author", "artist", "director", "composer"), "by"),
    **dict.fromkeys(("therapist", "teacher", "instructor", "tutor", "trainer", "stylist"), "with"),
}
_SELF_EVIDENT = re.compile(r"(.* )?(name|title|model|breed|species)")  # "a Nissan Leaf"
THEME = re.compile(r"course|tour|topic")  # "a Yoga class"
_WHEN = re.compile(r"(start|departure|show|event|session|)? ?(time|date|day|)")  # "at 9 AM"
_VAGUE = ("length", "time", "calendar", "share")  # "3 meters" does not say of what

# In "a Dell notebook with 8 gigabytes of memory, at 500 dollars": two heads, a feature, an aside.
Place: TypeAlias = Literal["head", "feature", "aside"]


class Frame(NamedTuple):
    place: Place
    before: str = ""
    after: str = ""


class Frames(dict[str, Frame]):
    """Each column's frame, and the columns that play a special part; "" if there is none."""

    def __init__(self, catalogue: Catalogue, task: Task) -> None:
        columns = catalogue.columns

        def about(topic: str, *kinds: str) -> str:
            found = topic_columns(catalogue, topic)
            return next((column.name for column in found if column.kind in kinds), "")

        self.price, self._area = about("price", "number"), about("area", "category")
        self.brand, self.type = about("brand", "category"), about("type", "category", "list")
        qualifier = " ".join(columns[self.type].label.split()[:-1]) if self.type else ""
        if qualifier not in ("", "body", catalogue.noun):
            self.type = ""  # a hotel with the room type "Family" is not "a Family"
        self.name = next((name for name, column in columns.items() if column.role == "name"), "")
        self.questions = {name: each.question or "" for name, each in task.columns.items()}
        for name, column in columns.items():
            self[name] = (self._number if column.kind == "number" else self._word)(
                column, catalogue
            )

    def _number(self, column: Column, catalogue: Catalogue) -> Frame:
        label, unit = column.label, unit_of(column)
        alike = [other for other in catalogue.columns.values() if unit_of(other) == unit]
        place: Place = "aside" if column.name == self.price else "feature"
        if unit in (CLOCK, DATE):
            plain = alike[0] is column and _WHEN.fullmatch(label.lower())
            return Frame("aside", "" if plain else f"{label.removesuffix(' from')} ")
        if not unit and re.fullmatch("(.* )?(size|floor|level)", label):
            return Frame(place, f"{label} ")
        if unit and label.lower() == "age":
            return Frame("aside", after=" old")
        if is_amount(column) or (unit == "year" and "experience" in label.lower()):
            return Frame(place, after=f" of {label}")
        vague = unit in UNITS and UNITS[unit].dimension in _VAGUE and symbol(label) != unit
        if unit and (not (alike[1:] or vague) or column.name == self.price):
            return Frame(place)
        if label == "sleeps":
            return Frame("aside", "sleeping ")
        if is_plural(re.split(" (?:of|left|available)", label)[0]) and not unit:
            return Frame(place, after=f" {label}")
        return Frame("feature", f"{article(label)} of ")

    def _word(self, column: Column, catalogue: Catalogue) -> Frame:
        name, label = column.name, column.label
        # A question such as "A PC or a Mac?" shows that the values speak for themselves.
        question = self.questions.get(name, "").lower()
        listed_there = column.values and article(column.values[0]).lower() in question
        evident = listed_there or _SELF_EVIDENT.fullmatch(label.lower()) or label == catalogue.noun
        if evident or THEME.fullmatch(label) or name in (self.brand, self.type, self.name):
            return Frame("head")
        if lead := PLACES.get(label.lower()) or _PEOPLE.get(label.lower()):
            return Frame("aside", f"{lead} ")
        if column.values and is_weekdays(column.values):
            return Frame("aside", "on ")
        if name == self._area:
            return Frame("aside", "in the ", f" {label}")
        if is_relation(label) or column.polar:
            return Frame("aside", f"{label} ")
        label = label.removesuffix(" available")
        if all(value.replace(".", "").isdigit() for value in column.values[:20]):
            return Frame("feature", f"{singular(label)} ")  # "size 6"
        return Frame("feature", after=f" {label}")


def is_relation(label: str) -> bool:
    """Whether a value can follow it as it stands: "near", "goes with"."""
    return label.rpartition(" ")[2] in PREPOSITIONS
