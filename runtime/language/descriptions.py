"""Values, constraints and rows as the system says them."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from askwise.database.catalogue import NO, Catalogue, Column, Constraint, Row, fold
from askwise.database.units import CURRENCIES, split_quantity
from askwise.runtime.language.names import is_amount, topic_columns, unit_of
from askwise.runtime.language.spelling import article, measure, with_units
from askwise.runtime.task import Task

BRIEF, FULL = 3, 6  # how many columns tell of a row in a list, and of a row on its own
_CACHED = 20_000
_VERB = re.compile(r"^(has|have|with|includes) | (available|included)$", re.IGNORECASE)
_PREPOSITIONS = ("near", "in", "from", "by", "for", "with", "at", "on")


def listed(items: Iterable[str], last: str = "and") -> str:
    *first, final = [*items] or [""]
    return f"{', '.join(first)} {last} {final}" if first else final


def is_plural(label: str) -> bool:
    return label.endswith("s") and not label.endswith(("ss", "us", "is")) and len(label) > 2


class Describer:
    def __init__(self, catalogue: Catalogue, task: Task) -> None:
        self._columns, self._noun = catalogue.columns, catalogue.noun
        brands, types, prices = (
            [column.name for column in topic_columns(catalogue, topic) if column.kind in kinds][:1]
            for topic, kinds in (
                ("brand", ["category"]),
                ("type", ["category", "list"]),
                ("price", ["number"]),
            )
        )
        self._brand, self._heads = next(iter(brands), None), brands + types
        self.price = next(iter(prices), None)
        self._name = next((name for name, each in self._columns.items() if each.role == "name"), "")
        self._details = [
            column.name
            for role in ("ask", "filter")
            for column in self._columns.values()
            if column.role == role and column.name != self.price
        ]
        self._frames = {name: self._frame(column, task) for name, column in self._columns.items()}
        # The same few are said over and over, on the hot path of a turn.
        self.value = lru_cache(_CACHED)(self._value)
        self.wish = lru_cache(_CACHED)(self._wish)
        self._cell = lru_cache(_CACHED)(self._describe_cell)

    def _frame(self, column: Column, task: Task) -> tuple[str, str]:
        """What goes before and after a value, so that the caller knows which column it is of."""
        label, unit = column.label, unit_of(column)
        if column.kind == "number":
            units = [unit_of(other) for other in self._columns.values() if other is not column]
            if is_amount(column):
                return "", f" of {label}"
            if unit and (unit not in units or column.name == self.price):
                return "", ""
            return ("", f" {label}") if is_plural(label) and not unit else (f"{label} ", "")
        question = task.columns[column.name].question if column.name in task.columns else None
        evident = question and label.lower() not in question.lower()
        if evident or column.name in self._heads or column.role == "name":
            return "", ""
        return (
            (f"{label} ", "")
            if label.endswith(_PREPOSITIONS) and label.split()[-1] in _PREPOSITIONS
            else ("", f" {label}")
        )

    def wish_is_bare(self, name: str) -> bool:
        return self._frames[name] == ("", "")

    def _value(self, name: str, text: str) -> str:
        """A value alone, with its unit spelled out."""
        column = self._columns[name]
        if column.kind == "flag":
            return "no" if fold(text) in NO else "yes"
        if column.kind == "number" and (quantity := split_quantity(text)):
            if not quantity[1] or (column.unit == "lb" and quantity[1][0] in "pP"):
                return measure(quantity[0], unit_of(column))
        elif text.isdigit() and (text[0] == "0" or len(text) > 6):
            return " ".join(text)  # a code or a phone number, not an amount
        return with_units(text)

    def feature(self, name: str, wanted: bool = True) -> str:
        """A yes/no column as it follows "one": "with internet", "without CD"."""
        label = self._columns[name].label
        if label.lower().startswith("is "):
            return f"that is {'not ' * (not wanted)}{label[3:]}"
        return f"{'with' if wanted else 'without'} {_VERB.sub('', label)}"

    def bare(self, constraint: Constraint) -> str:
        """A constraint without its column: "Dell or HP", "at least 16 gigabytes"."""
        name, low, high = constraint.column, constraint.low, constraint.high
        column = self._columns[name]
        least, most = (
            self.value(name, column.spell(edge)) if math.isfinite(edge) else ""
            for edge in (low, high)
        )
        parts = []
        if least and most:
            parts.append(least if low == high else self._share([least, most], "to"))
        elif least:
            parts.append(f"{'over' if constraint.strict_low else 'at least'} {least}")
        elif most:
            parts.append(f"{'under' if constraint.strict_high else 'up to'} {most}")
        if values := [self.value(name, value) for value in constraint.values]:
            several = self._share(values, "or") if column.kind == "number" else listed(values, "or")
            parts.append("not " * constraint.negated + several)
        return " but ".join(parts) or "any"

    def choices(self, constraints: Sequence[Constraint]) -> str:
        """Alternatives within one column."""
        if all(len(each.values) == 1 and not each.negated for each in constraints):
            values = tuple(each.values[0] for each in constraints)
            return self.bare(Constraint(constraints[0].column, values))
        return listed(map(self.bare, constraints), "or")

    @staticmethod
    def _share(amounts: list[str], joint: str) -> str:
        """Say a unit that they share only once: "8 or 16 gigabytes"."""
        units = {amount.partition(" ")[2].removesuffix("s") for amount in amounts}
        if len(units) == 1 and all(amount[0].isdigit() for amount in amounts):
            amounts = [*(amount.partition(" ")[0] for amount in amounts[:-1]), amounts[-1]]
        return listed(amounts, joint)

    def _wish(self, constraint: Constraint) -> str:
        """A constraint that can be understood on its own: "at least 16 gigabytes of memory"."""
        name, values = constraint.column, constraint.values
        column = self._columns[name]
        if not values and not constraint.bounded:
            if column.kind == "flag":
                return f"with or {self.feature(name, False)}".replace(
                    "with or that is not", "either way on"
                )
            return f"any {'amount of ' * is_amount(column)}{column.label}"
        if column.kind == "flag":
            return self.feature(name, (self.value(name, values[0]) == "yes") != constraint.negated)
        if len(values) == 1 and values[0].lower() == "none":
            return f"{'with' if constraint.negated else 'no'} {column.label}"
        text = self.bare(constraint)
        before, after = self._frames[name]
        if (
            column.kind == "number"
            and values
            and not values[0][-1:].isdigit()
            and not split_quantity(values[0])
        ):
            return text  # a word among numbers, such as "studio"
        if after and text.lower().endswith(after.lower()):
            return text
        return before + text + (after.removesuffix("s") if text == "1" else after)

    def wishes(self, constraints: Iterable[Constraint]) -> str:
        """Several constraints, led by brand and type: "a Dell notebook, at least 8 gigabytes"."""
        heads, rest = {}, []
        for constraint in constraints:
            if (
                constraint.column in self._heads
                and len(constraint.values) == 1
                and not constraint.negated
            ):
                heads[constraint.column] = self.wish(constraint)
            else:
                rest.append(self.wish(constraint))
        if heads:
            head = " ".join([heads[name] for name in self._heads if name in heads])
            rest.insert(0, article(head) if self._brand in heads else head)
        return ", ".join(rest)

    def _describe_cell(self, name: str, text: str) -> str:
        return self.wish(Constraint(name, (text,)))

    def rows(
        self, rows: Sequence[Row], known: Iterable[Constraint] = (), full: bool = False
    ) -> list[str]:
        """Each row by its name or by what sets it apart, without what the caller asked for."""
        first = rows[0]
        names = [row.get(self._name, "") for row in rows]
        details: list[str] = []
        if full or not all(names) or len(set(names)) < len(rows):
            told = {each.column for each in known if len(each.values) == 1 and not each.negated}
            for name in self._details:
                cell = first.get(name)
                if (
                    name not in told
                    if len(rows) == 1
                    else any(row.get(name) != cell for row in rows)
                ):
                    details.append(name)
                    if len(details) == (FULL if full else BRIEF):
                        break
        return [self._row(row, name, details) for row, name in zip(rows, names, strict=True)]

    def _row(self, row: Row, name: str, details: list[str]) -> str:
        parts = [
            self._cell(column, cell)
            for column in details
            if (cell := row.get(column)) and not (column == self._brand and cell in name)
        ]
        if name:
            title = self.value(self._name, name)
            parts.insert(0, title if title[:4].lower() == "the " else f"the {title}")
        elif len(details) > BRIEF or not parts:
            parts.insert(0, article(self._noun))
        if self.price and (price := row.get(self.price)):
            parts.append(
                f"at {self.value(self.price, price)}"
                if self._columns[self.price].unit in CURRENCIES
                else f"priced at {self.value(self.price, price)}"
            )
        return ", ".join(parts)
