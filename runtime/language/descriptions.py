"""Values, constraints and rows as the system says them."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from askwise.database.catalogue import Catalogue, Column, Constraint, Row
from askwise.database.labels import singular
from askwise.database.matching import NO, YES, fold
from askwise.database.roles import is_bookkeeping
from askwise.database.units import CLOCK, CURRENCIES, DATE, UNITS, split_quantity, symbol
from askwise.runtime.language.names import is_amount, topic_columns, unit_of
from askwise.runtime.language.orders import order_of
from askwise.runtime.language.spelling import (
    article,
    decoded,
    is_adjective,
    is_plural,
    is_weekdays,
    listed,
    measure,
    with_units,
)
from askwise.runtime.language.times import say_date, say_period, say_span, say_time
from askwise.runtime.task import Task

BRIEF, FULL = 3, 6  # how many columns tell of a row in an offer, and when asked about it
MOST_LISTED = 4  # alternatives in one constraint
PREPOSITIONS = ("near", "in", "from", "by", "for", "at", "on", "with")

_PLACES = {
    **dict.fromkeys(("country", "country of origin", "origin"), "from"),
    **dict.fromkeys(("city", "town", "location", "district", "county", "village"), "in"),
    "destination": "to",
}
_PEOPLE = {
    **dict.fromkeys(("author", "artist", "director", "composer"), "by"),
    **dict.fromkeys(("therapist", "teacher", "instructor", "tutor", "trainer", "stylist"), "with"),
}
_SELF_EVIDENT = re.compile(r"(.* )?(name|title|model|breed|species)")  # "a Nissan Leaf"
_THEME = re.compile(r"course|tour|topic")  # "a Yoga class"
_WHEN = re.compile(r"(start|departure|show|event|session|)? ?(time|date|day|)")  # "at 9 AM"
_COMPOUND = re.compile(r"[:½]|h\D*\d", re.IGNORECASE)  # a length of time: "1:30", "1h 30m"
_CACHED = 20_000
_VERB = re.compile(r"^(has|have|with|includes) | (available|included)$", re.IGNORECASE)

# In "a Dell notebook with 8 gigabytes of memory, at 500 dollars": two heads, a feature, an aside.
Place: TypeAlias = Literal["head", "feature", "aside"]


class Frame(NamedTuple):
    """The words around a value that tell the caller which column it is of."""

    place: Place
    before: str = ""
    after: str = ""


class Describer:
    def __init__(self, catalogue: Catalogue, task: Task) -> None:
        columns = self._columns = catalogue.columns
        self._noun = catalogue.noun

        def about(topic: str, *kinds: str) -> str:
            found = topic_columns(catalogue, topic)
            return next((column.name for column in found if column.kind in kinds), "")

        self.price, self._area = about("price", "number"), about("area", "category")
        self._brand, self._type = about("brand", "category"), about("type", "category", "list")
        qualifier = " ".join(columns[self._type].label.split()[:-1]) if self._type else ""
        if qualifier not in ("", "body", self._noun):
            self._type = ""  # a hotel with the room type "Family" is not "a Family"
        self._name = next((name for name, column in columns.items() if column.role == "name"), "")
        self._questions = {name: each.question or "" for name, each in task.columns.items()}
        self.frames = {name: self._frame(column) for name, column in columns.items()}
        told = [c for role in ("ask", "filter") for c in columns.values() if c.role == role]
        told = [c for c in told if c.name != self.price and (c.role == "ask" or _is_telling(c))]
        whens = {c.unit: c.name for c in reversed(told) if c.unit in (CLOCK, DATE)}.values()
        told.sort(key=lambda c: (self.frames[c.name].place != "head", c.name not in whens))
        self._details = [column.name for column in told]
        # The same few are said over and over, on the hot path of a turn.
        self.value = lru_cache(_CACHED)(self._value)
        self.bare = lru_cache(_CACHED)(self._bare)
        self.wish = lru_cache(_CACHED)(self._wish)
        self.wishes = lru_cache(_CACHED)(self._wishes)
        self._row = lru_cache(_CACHED)(self._describe_row)

    def _frame(self, column: Column) -> Frame:
        name, label, unit = column.name, column.label, unit_of(column)
        if column.kind == "number":
            place: Place = "aside" if name == self.price else "feature"
            units = [unit_of(other) for other in self._columns.values()]
            if unit in (CLOCK, DATE):
                timed = [c for c in self._columns.values() if c.unit == unit]
                plain = timed[0] is column and _WHEN.fullmatch(label.lower())
                return Frame("aside", "" if plain else f"{label.removesuffix(' from')} ")
            if not unit and re.fullmatch("(.* )?(size|floor|level)", label):
                return Frame(place, f"{label} ")
            if unit and label.lower() == "age":
                return Frame("aside", after=" old")
            if is_amount(column) or (unit == "year" and "experience" in label.lower()):
                return Frame(place, after=f" of {label}")
            vague = unit in UNITS and UNITS[unit].dimension in (
                "length",
                "time",
                "calendar",
                "share",
            )
            vague = vague and symbol(label) != unit
            if unit and ((units.count(unit) == 1 and not vague) or name == self.price):
                return Frame(place)
            if label == "sleeps":
                return Frame("aside", "sleeping ")
            if is_plural(re.split(" (?:of|left|available)", label)[0]) and not unit:
                return Frame(place, after=f" {label}")
            return Frame("feature", f"{article(label)} of ")
        # A question such as "A PC or a Mac?" shows that the values speak for themselves.
        question = self._questions.get(name, "").lower()
        listed_there = column.values and article(column.values[0]).lower() in question
        evident = listed_there or _SELF_EVIDENT.fullmatch(label.lower()) or label == self._noun
        if evident or _THEME.fullmatch(label) or name in (self._brand, self._type, self._name):
            return Frame("head")
        if label.lower() in _PLACES:
            return Frame("aside", f"{_PLACES[label.lower()]} ")
        if label.lower() in _PEOPLE:
            return Frame("aside", f"{_PEOPLE[label.lower()]} ")
        if column.values and is_weekdays(column.values):
            return Frame("aside", "on ")
        if name == self._area:
            return Frame("aside", "in the ", f" {label}")
        if label.rpartition(" ")[2] in PREPOSITIONS or column.polar:
            return Frame("aside", f"{label} ")
        label = label.removesuffix(" available")
        if all(value.replace(".", "").isdigit() for value in column.values[:20]):
            return Frame("feature", f"{singular(label)} ")  # "size 6"
        return Frame("feature", after=f" {label}")

    def _value(self, name: str, text: str) -> str:
        """A value alone, with its unit spelled out."""
        column = self._columns[name]
        if column.polar and fold(text) in YES | NO:
            return "no" if fold(text) in NO else "yes"
        if column.unit == CLOCK and (hours := column.number(text)) is not None:
            return say_time(hours)
        if column.unit == DATE and (days := column.number(text)) is not None:
            return say_date(days, column)
        if column.unit == "min" and _COMPOUND.search(text) and (span := column.number(text)):
            return say_span(span)
        if column.kind == "number" and (quantity := split_quantity(text)):
            digits, unit = quantity
            if not unit and (number := column.number(text)) is not None:
                digits = digits if "," in digits or digits.isdigit() else f"{number:.12g}"
            return measure(digits, symbol(unit, column.unit) or unit or unit_of(column))
        if re.fullmatch(r"0\d+|\+?[\d ()-]{8,}", text) and "-" not in text[4:5]:
            return " ".join(filter(str.isdigit, text))  # a code or a phone number, not an amount
        if column.kind == "list" and column.find(text) is None:
            text = re.sub(r" *[;|] *" if re.search("[;|,]", text) else " */ *", ", ", text)
        if codes := decoded(column.values):
            return re.sub(r"\w+", lambda word: codes.get(word[0].lower(), word[0]), text)
        return with_units(text)

    def feature(self, name: str, wanted: bool = True) -> str:
        """A yes/no column as a phrase: "with internet", "without CD", "not electric"."""
        label = self._columns[name].label
        if is_adjective(label):
            return "not " * (not wanted) + label
        return f"{'with' if wanted else 'without'} {_VERB.sub('', label)}"

    def _bare(self, constraint: Constraint) -> str:
        """A constraint without its column: "Dell or HP", "at least 16 gigabytes"."""
        name, low, high = constraint.column, constraint.low, constraint.high
        least, most = (
            self.value(name, self._columns[name].spell(edge)) if math.isfinite(edge) else ""
            for edge in (low, high)
        )
        if self._columns[name].unit in (CLOCK, DATE) and constraint.bounded:
            return say_period(constraint, self._columns[name])
        if least and most and constraint.strict_low:
            return f"over {least} and {'under' if constraint.strict_high else 'up to'} {most}"
        if least and most and not constraint.strict_high and 0.81 < low / (high or 1) < 0.83:
            middle = self._columns[name].spell(float(f"{(low + high) / 2:.3g}"))
            return f"about {self.value(name, middle)}"  # a tenth either way
        if least and most:
            return least if low == high else _share([least, most], "to")
        if least:
            return f"{'over' if constraint.strict_low else 'at least'} {least}"
        if most:
            return f"{'under' if constraint.strict_high else 'up to'} {most}"
        values = [self.value(name, value) for value in constraint.values]
        order = order_of(self._columns[name]) if len(values) > MOST_LISTED else []
        if order and " ".join(constraint.values) in " ".join(order * 2):
            values = [f"{values[0]} to {values[-1]}"]
        elif len(values) > MOST_LISTED:
            shared = [word for word in values[0].split() if all(word in each for each in values)]
            values = [" ".join(shared)] if shared else [*values[:2], f"{len(values) - 2} others"]
        return "not " * constraint.negated + (_share(values, constraint.joint) or "any")

    def choices(self, constraints: Sequence[Constraint], named: bool = False) -> str:
        """Alternatives within one column."""
        if any(len(each.values) != 1 or each.negated for each in constraints):
            return listed(map(self.bare, constraints), "or")
        union = Constraint(constraints[0].column, tuple(each.values[0] for each in constraints))
        return self.wish(union) if named else self.bare(union)

    def _wish(self, constraint: Constraint) -> str:
        """A constraint that can be understood on its own: "at least 16 gigabytes of memory"."""
        name, values, negated = constraint.column, constraint.values, constraint.negated
        column, (_, before, after) = self._columns[name], self.frames[name]
        if not values and not constraint.bounded:
            if column.kind == "flag":
                return (
                    f"{self.feature(name)} or {'not' if is_adjective(column.label) else 'without'}"
                )
            if column.label.rpartition(" ")[2] in PREPOSITIONS and column.kind != "number":
                return f"{before}anything"
            if column.label.lower() in _PLACES and before:
                return f"{before}anywhere"
            counted = column.kind == "number" and is_plural(column.label)
            return f"any {'amount of ' * is_amount(column)}{'number of ' * counted}{column.label}"
        if column.kind == "flag" or (column.polar and fold(" ".join(values)) in YES | NO):
            return self.feature(name, (fold(values[0]) in NO) == negated)
        if column.polar:
            return f"{column.label} {self.bare(constraint)}"  # "pets allowed on request"
        if len(values) == 1 and values[0].lower() == "none":
            return f"{'some' if negated else 'no'} {column.label}"
        text = self.bare(constraint).removeprefix("not " * negated)
        if column.unit in (CLOCK, DATE) and values:
            lead = "from" if column.label.endswith(" from") else "on"
            text = f"{'at' if column.unit == CLOCK else lead} {text}"
        if column.kind == "number" and values and column.number(values[0]) is None:
            before = after = ""  # a word among numbers, such as "studio"
        elif text.lower().removesuffix("s").endswith(after.lower().strip().removesuffix("s")):
            after = ""
        elif text.rpartition(" ")[2] == "1":
            after = after.removesuffix("s")
        elif text == "0" and after and not before:
            text = "no"
        return f"{'not ' * negated}{before}{text}{after}"

    def _wishes(self, constraints: tuple[Constraint, ...], title: str = "", noun: str = "") -> str:
        """Constraints as one phrase, under a `title`, or their own head, or else a `noun`."""
        heads: dict[str, str] = {}
        features: list[str] = []
        asides: list[str] = []
        for constraint in constraints:
            name, wish = constraint.column, self.wish(constraint)
            place, plain = self.frames[name].place, len(constraint.values) == 1
            if constraint.negated or not (constraint.values or constraint.bounded):
                asides.append(wish)
            elif place == "head" and plain:
                heads[name] = wish
            else:
                (features if place == "feature" else asides).append(wish)
        parts = [title, self._head(heads, title, noun)]
        lead = " with ".join(filter(None, (", ".join(filter(None, parts)), listed(features))))
        return ", ".join(filter(None, (lead, *asides)))

    def _head(self, heads: dict[str, str], title: str, noun: str) -> str:
        """Values that say what a thing is: "a Dell notebook", "a small car"."""
        order = sorted(heads, key=lambda name: (name != self._brand, name != self._type))
        said = [f" {words} " for words in {title, *heads.values()}]
        order = [  # no "Massage" before "Swedish Massage"
            name
            for name in order
            if heads[name] not in title and sum(f" {heads[name]} " in each for each in said) == 1
        ]
        words = [heads[name] for name in order]
        if not words:
            return article(noun) if noun and not title else ""
        labels = [self._columns[name].label for name in order]
        themed = any(map(_THEME.fullmatch, labels)) and self._noun not in labels
        if themed or (
            order[-1] == self._type and (is_adjective(words[-1]) or is_plural(words[-1]))
        ):
            return article(" ".join([*words, self._noun]))
        counted = noun or self._brand in heads
        asked = article(words[0]) in self._questions.get(order[0], "")
        return article(" ".join(words)) if counted or asked else " ".join(words)

    def rows(
        self, rows: Sequence[Row], known: Iterable[Constraint], most: int = BRIEF
    ) -> list[str]:
        """Each row by its name or by what sets it apart, without what the caller asked for."""
        names, details = [row.get(self._name, "") for row in rows], []
        telling = self.price and len({name for name in names if " " in name}) == len(rows) > 1
        if most > BRIEF or not telling:
            details = self._differences(rows, known, most - (len(rows) > 1 and all(names)))
        return [
            self._row(
                name, row.get(self.price, ""), *[(each, row.get(each, "")) for each in details]
            )
            for row, name in zip(rows, names, strict=True)
        ]

    def _differences(
        self, rows: Sequence[Row], known: Iterable[Constraint], most: int
    ) -> list[str]:
        """The columns to tell. Where two rows would sound the same, the last tells them apart."""
        told = {each.column for each in known if len(each.values) == 1 and not each.negated}
        differing = [
            name
            for name in self._details
            if most > BRIEF or self._columns[name].kind != "list"
            if (len({row.get(name) for row in rows}) > 1 if rows[1:] else name not in told)
        ]

        def distinct(names: list[str]) -> int:
            return len({tuple(map(row.get, (*names, self._name, self.price))) for row in rows})

        if len(differing) <= most or distinct(differing[:most]) == len(rows):
            return differing[:most]
        return max(([*differing[: most - 1], last] for last in differing[most - 1 :]), key=distinct)

    def _describe_row(self, name: str, price: str, *cells: tuple[str, str]) -> str:
        title = name and self.value(self._name, name)
        if title and self._brand and not title.lower().startswith("the "):
            title = f"the {title}"
        details = tuple(Constraint(column, (cell,)) for column, cell in cells if cell)
        told = self._wishes(details, title, self._noun)
        if not price or self._columns[self.price].number(price) is None:
            return f"{told}, price {price}" if price else told
        if price.isalpha():
            return f"{told}, {price.lower()}"
        return f"{told}, at {self.wish(Constraint(self.price, (price,)))}"


def _is_telling(column: Column) -> bool:
    """Whether to tell it unasked: not "an x of 6.91", nor what the shop paid."""
    vague = column.kind == "number" and column.unit in ("", *CURRENCIES)
    return not vague and not is_bookkeeping(column) and len(column.values) > 1


def _share(values: list[str], joint: str) -> str:
    """Say a unit that amounts share only once: "8 or 16 gigabytes"."""
    amounts = [re.fullmatch(r"([\d.,]+) ([a-z ]+?)s?", value) for value in values]
    if all(amounts) and len({amount[2] for amount in amounts if amount}) == 1:
        values = [*(amount[1] for amount in amounts[:-1] if amount), values[-1]]
    return listed(values, joint)
