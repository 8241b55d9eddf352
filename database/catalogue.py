"""A table as a dialogue sees it: the rows on offer, in the columns that callers may hear."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from askwise.database.column import BANDS, Column, Constraint, Kind, Role, Sense
from askwise.database.identity import Written, distinct_rows, row_keys
from askwise.database.units import CURRENCIES

__all__ = ["BANDS", "Catalogue", "Column", "Constraint", "Kind", "Role", "Row", "Sense"]

Row: TypeAlias = dict[str, str]

_MINOR = 0.3  # of a column's `interest`


class Origin(Struct, frozen=True):
    """The file that the rows came from, against which new stock is checked."""

    rows: int  # sellable or not
    sheets: tuple[str, ...]
    ends_line: bool  # whether its last line had an ending
    hidden: tuple[str, ...] = ()  # digests of the headers that the owner has hidden


class Omissions(Struct, frozen=True):
    """What a table held and its catalogue does not. It is for the owner, and never stored."""

    columns: dict[str, str] = {}  # why each column was withheld
    rows: dict[str, int] = {}  # how many rows were left out for each reason


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The rows on offer, by column. Withheld columns and unsellable rows are not in it."""

    columns: Mapping[str, Column]  # in the table's order
    noun: str  # what one row is: "computer"
    price: str | None = None  # the column that the customer pays
    unspoken: Mapping[str, Written] = field(default_factory=dict)  # SKUs, handles and barcodes
    unavailable: tuple[str, ...] = ()  # names of rows that cannot be sold, and of no other row
    options: tuple[str, ...] = ()  # the columns in which the variants of a product differ
    products: NDArray[np.int32] | None = None  # each row's product, where rows are variants
    identity: tuple[str, ...] | None = None  # the columns that keys come from, once restocked
    origin: Origin | None = None
    omissions: Omissions = field(default_factory=Omissions, repr=False)  # never stored

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    @property
    def slots(self) -> list[Column]:
        """The columns that the system asks about."""
        return [column for column in self.columns.values() if column.role == "ask"]

    @cached_property
    def in_prose(self) -> list[Column]:
        """The columns of running text, which are searched together."""
        return [column for column in self.columns.values() if column.prose]

    @cached_property
    def name(self) -> str | None:
        """The column that a row is called by."""
        return next((name for name, column in self.columns.items() if column.role == "name"), None)

    def row(self, index: int) -> Row:
        return {name: column.cell(index) for name, column in self.columns.items()}

    def identifiers(self, row: int) -> Row:
        """The row's SKU, barcode and the like. They go with a pick, and are never spoken."""
        return {
            name: texts[codes[row]] if codes[row] >= 0 else ""
            for name, (texts, codes) in self.unspoken.items()
        }

    def key(self, row: int) -> int:
        """A row's identity, under 2**48. It outlasts a new order, price or count of stock."""
        return int(self._keys[row])

    def locate(self, key: int) -> int | None:
        """The row that has this key, if it is still on offer."""
        found = np.flatnonzero(self._keys == key)
        return int(found[0]) if len(found) else None

    @cached_property
    def key_columns(self) -> tuple[str, ...]:
        """An identifier, or else the name, that with the options tells rows apart. Or nothing."""
        if self.identity is not None:
            return self.identity
        leads = [
            name
            for name, (texts, _) in self.unspoken.items()
            if texts and texts[0] not in ("0", "1")  # row numbers change with the order
        ]
        leads += [self.name] if self.name else []
        for lead in leads:
            for names in ((lead,), (lead, *self.options)):
                codes = [self._written(name)[1] for name in names]
                needed = 0.98 if lead in self.unspoken and not self.options else 1
                if (codes[0] >= 0).all() and distinct_rows(codes) >= needed * len(self):
                    return names
        return ()

    @cached_property
    def _keys(self) -> NDArray[np.int64]:
        unpriced = [
            column
            for name, column in self.columns.items()
            if name != self.price and column.unit not in CURRENCIES
        ]
        # Numbers that few callers choose by, such as a count of reviews, may change every day.
        lasting = [c.written for c in unpriced if c.kind != "number" or c.interest > _MINOR]
        identity = [*map(self._written, self.key_columns)] or lasting
        return row_keys(len(self), identity, [column.written for column in unpriced])

    def _written(self, name: str) -> Written:
        return self.unspoken[name] if name in self.unspoken else self.columns[name].written
