"""A table as a dialogue sees it: columns, constraints on them, and the rows that meet those."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Row: TypeAlias = dict[str, str]
Kind: TypeAlias = Literal["category", "flag", "number", "list", "text"]
Role: TypeAlias = Literal["ask", "filter", "name", "answer"]


class Constraint(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A set of one column's values. With nothing but the column it means "don't care".

    Either `values` lists them (or all but them, if `negated`), or `low` and `high` bound a number,
    in the column's unit. A bound that is `strict` leaves out the number itself.
    """

    column: str
    values: tuple[str, ...] = ()
    negated: bool = False
    low: float = -math.inf
    high: float = math.inf
    strict_low: bool = False
    strict_high: bool = False

    @property
    def bounded(self) -> bool:
        return self.low > -math.inf or self.high < math.inf


@dataclass(frozen=True, eq=False)
class Column:
    """One column, dictionary-encoded."""

    name: str  # as in the table's header
    label: str  # as said aloud: "city MPG" for `MPG.city`
    kind: Kind
    role: Role  # asked about; constrained if the caller brings it up; the row's name; only told
    values: tuple[str, ...]  # what a caller can want; numbers ascend, the rest go commonest first
    codes: NDArray[np.int32]  # for each row, the index of its value (a list's first); -1 if empty
    numbers: NDArray[np.float64]  # each value as a number in `unit`; empty unless a number
    unit: str = ""  # a key of `units.UNITS`, or a word from the table, or nothing
    continuous: bool = False  # too many numbers to list, so questions use bands

    def cell(self, row: int) -> str:
        """The cell's text, trimmed."""
        code = self.codes[row]
        return self.values[code] if code >= 0 else ""

    def find(self, text: str) -> str | None:
        """The value that `text` spells, whatever its case or unit, if the column has it."""
        return next((value for value in self.values if value.lower() == text.lower()), None)

    def number(self, text: str) -> float | None:
        """The number that `text` spells ("0.5 TB", "$1,000", "8"), in this column's unit."""
        raise NotImplementedError

    def spell(self, number: float) -> str:
        """A number as this column writes it: its own value if it has one, else in that style."""
        raise NotImplementedError

    def describe(self, constraint: Constraint) -> str:
        """A constraint for programs and logs: "Dell", "not Apple", "at least 16 GB", "any"."""
        raise NotImplementedError

    def meets(self, constraint: Constraint) -> NDArray[np.bool_]:
        """Which rows meet the constraint. An empty cell meets none but "don't care"."""
        raise NotImplementedError

    def options(self) -> tuple[list[Constraint], NDArray[np.int32]]:
        """The answers to a question (values, or bands), and each row's index among them or -1."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The rows on offer, by column. Hidden columns are not in it."""

    columns: Mapping[str, Column]  # in the table's order
    noun: str  # what one row is: "computer"

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    @property
    def slots(self) -> list[Column]:
        """The columns that the system asks about."""
        return [column for column in self.columns.values() if column.role == "ask"]

    def row(self, index: int) -> Row:
        return {name: column.cell(index) for name, column in self.columns.items()}
