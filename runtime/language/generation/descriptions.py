"""Values and constraints as the system says them."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from askwise.database.catalogue import Catalogue, Constraint
from askwise.database.inference.columns import is_identifier
from askwise.database.matching import NO, YES, fold
from askwise.database.units import CLOCK, DATE, split_quantity, symbol
from askwise.runtime.language.generation.frames import PLACES, THEME, Frames, is_relation
from askwise.runtime.language.generation.times import say_date, say_period, say_span, say_time
from askwise.runtime.language.names import is_amount, unit_of
from askwise.runtime.language.orders import order_of
from askwise.runtime.language.spelling import (
    article,
    decoded,
    is_adjective,
    is_plural,
    listed,
    measure,
    with_units,
)
from askwise.runtime.task import Task

MOST_LISTED = 4  # alternatives in one constraint

_COMPOUND = re.compile(r"[:½]|h\D*\d", re.IGNORECASE)  # a length of time: "1:30", "1h 30m"
_CACHED = 20_000
_VERB = re.compile(r"^(has|have|with|includes) | (available|included)$", re.IGNORECASE)


class Describer:
    def __init__(self, catalogue: Catalogue, task: Task) -> None:
        self._columns, self._noun = catalogue.columns, catalogue.noun
        self.frames = Frames(catalogue, task)
        # The same few are said over and over, on the hot path of a turn.
        self.value = lru_cache(_CACHED)(self._value)
        self.bare = lru_cache(_CACHED)(self._bare)
        self.wish = lru_cache(_CACHED)(self._wish)
        self.wishes = lru_cache(_CACHED)(self._wishes)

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
        if column.kind == "text" and is_identifier(name) and len(text) < 10:
            return text.upper()  # the "1db" of a postcode is no decibel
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
            if is_relation(column.label) and column.kind != "number":
                return f"{before}anything"
            if column.label.lower() in PLACES and before:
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
        order = sorted(
            heads, key=lambda name: (name != self.frames.brand, name != self.frames.type)
        )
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
        themed = any(map(THEME.fullmatch, labels)) and self._noun not in labels
        if themed or (
            order[-1] == self.frames.type and (is_adjective(words[-1]) or is_plural(words[-1]))
        ):
            return article(" ".join([*words, self._noun]))
        counted = noun or self.frames.brand in heads
        asked = article(words[0]) in self.frames.questions.get(order[0], "")
        return article(" ".join(words)) if counted or asked else " ".join(words)


def _share(values: list[str], joint: str) -> str:
    """Say a unit that amounts share only once: "8 or 16 gigabytes"."""
    amounts = [re.fullmatch(r"([\d.,]+) ([a-z ]+?)s?", value) for value in values]
    if all(amounts) and len({amount[2] for amount in amounts if amount}) == 1:
        values = [*(amount[1] for amount in amounts[:-1] if amount), values[-1]]
    return listed(values, joint)
