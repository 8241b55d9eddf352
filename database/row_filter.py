"""The owner's own choice of rows.

A filter may name a withheld column, and yet a model must keep it for the next restock. So a model
holds digests of its names and values, and not the words.
"""

import math
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from hashlib import blake2b
from typing import TypeAlias

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from askwise.database.column import Constraint
from askwise.database.inference.availability import Exclusion
from askwise.database.inference.columns import understand
from askwise.database.matching import NO, YES, fold, resolve, unknown
from askwise.database.table import Cells, Mask, Table, text_of

Value: TypeAlias = str | bool | int | float


class Condition(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a cell must be for its row to be offered. With nothing set, any cell will do."""

    among: tuple[Value, ...] | None = field(default=None, name="is")
    excluded: tuple[Value, ...] = field(default=(), name="not")
    at_least: float | None = None
    at_most: float | None = None


RowFilter: TypeAlias = Mapping[str, Value | tuple[Value, ...] | Condition]


def seal(written: RowFilter, table: Table) -> dict[str, Condition]:
    """A task file's filter, checked against the table, with digests in place of its words."""
    sealed = {}
    for key, given in written.items():
        name = resolve(key, table, "column")
        if not isinstance(given, Condition):
            given = Condition(given if isinstance(given, tuple) else (given,))
        for value in (*(given.among or ()), *given.excluded):
            _check_spelling(text_of(value), name, table[name])
        among = given.among and tuple(map(digest, given.among))
        excluded = tuple(map(digest, given.excluded))
        sealed[digest(name)] = replace(given, among=among, excluded=excluded)
    return sealed


def conditions_by_name(sealed: RowFilter, table: Table) -> dict[str, Condition]:
    """The condition on each of the table's columns that a sealed filter names."""
    names = {digest(name): name for name in table}
    if not sealed.keys() <= names.keys():
        raise ValueError(
            "it lacks a column that the model's row filter reads; add it, or restock from a "
            "task file with another filter"
        )
    return {names[key]: each for key, each in sealed.items() if isinstance(each, Condition)}


def filtered_out(
    conditions: Mapping[str, Condition], table: Table, decimal: str | None
) -> Iterator[Exclusion]:
    for name, condition in conditions.items():
        cells = table[name]
        kept = ~_holds(name, cells, condition.excluded)
        if condition.among is not None:
            kept &= _holds(name, cells, condition.among)
        if condition.at_least is not None or condition.at_most is not None:
            column = understand(name, cells, decimal)
            if column.kind != "number" and column.values:
                raise ValueError(f"the row filter sets a bound on {name!r}, which is not numbers")
            low = -math.inf if condition.at_least is None else condition.at_least
            high = math.inf if condition.at_most is None else condition.at_most
            kept &= (low <= column.amounts()) & (column.amounts() <= high)
        yield Exclusion(f"by the row filter on {name}", ~kept, public=False)


def _holds(name: str, cells: Cells, digests: tuple[Value, ...]) -> Mask:
    """The rows whose cell, or an item of whose list, is one of the values."""
    if not digests:
        return np.zeros(len(cells.codes), np.bool_)
    rows = cells.test(lambda text: digest(text) in digests)
    column = understand(name, cells, ".")
    items = tuple(value for value in column.values if digest(value) in digests)
    if column.kind == "list" and items:
        rows |= column.meets(Constraint(name, items))
    return rows | ~cells.filled if digest("") in digests else rows


def _check_spelling(value: str, name: str, cells: Cells) -> None:
    """A value may be absent today. One that is nearly a cell's text is taken for a slip."""
    spellings = {fold(text) for text in cells.texts}
    wordy = value and not any(map(str.isdigit, value)) and fold(value) not in spellings
    if wordy and get_close_matches(fold(value), spellings, cutoff=0.88):
        unknown(value, cells.texts, f"value of {name}")


def digest(value: Value) -> str:
    """What stands in a model for a name or a value that it must not hold."""
    key = fold(text_of(value))
    key = "yes" if key in YES - {"x", "t"} else "no" if key in NO - {"f"} else key
    return blake2b(key.encode(), digest_size=12).hexdigest()
