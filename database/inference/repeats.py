"""Columns that tell a caller nothing which others do not."""

from collections.abc import Mapping

import numpy as np

from askwise.database.column import Column
from askwise.database.inference.headers import meaning_of
from askwise.database.inference.vocabulary import plain_words

_SAMPLE = 200
_MOST_TAGS = 40
_ENOUGH = 12  # rows, to tell sameness from chance where the headers have nothing in common


def repeats(columns: Mapping[str, Column]) -> dict[str, str]:
    """For each column that only repeats others, the reason to leave it out."""
    found: dict[str, str] = {}
    twins: dict[tuple[tuple[str, ...], bytes], Column] = {}
    for name, column in columns.items():
        first = twins.setdefault((column.values[:_SAMPLE], column.codes.tobytes()), column)
        if first is not column and _are_twins(first, column):
            found[name] = f"it repeats {first.name}"
        elif meaning_of(name).is_only("tag") and len(column.values) > _MOST_TAGS:
            found[name] = "so many tags are for search engines, and miss rows that they fit"
        elif meaning_of(name).ends_in("restatement") and column.kind != "number":
            others = [c for c in columns.values() if c is not column and c.name not in found]
            for other in others:
                if _extends_header(column, other) and _follows_from(column, other, others):
                    found[name] = f"it repeats {other.name}"
    return found


def _are_twins(first: Column, second: Column) -> bool:
    if first.values != second.values or first.unit != second.unit:
        return False
    varied = len(first.codes) >= _ENOUGH and len(first.values) > 3 and first.kind != "number"
    tags = meaning_of(second.name).has("tag")
    return tags or first.label == second.label or (varied and first.kind == second.kind)


def _extends_header(column: Column, other: Column) -> bool:
    """Whether the header is another's subject with one more word: "Rating color"."""
    subject = plain_words(column.name)[:-1]
    return bool(subject) and plain_words(other.name)[-len(subject) :] == subject


def _follows_from(column: Column, other: Column, others: list[Column]) -> bool:
    """Whether its cells are settled by the other's, or are made of the row's other cells."""
    pairs = np.unique(other.codes.astype(np.int64) * (len(column.values) + 1) + column.codes + 1)
    if other.kind == "number" and len(pairs) == len(np.unique(other.codes)):
        return True
    rows = range(0, len(column.codes), len(column.codes) // _SAMPLE + 1)
    for row in rows:
        said = set(plain_words(" ".join(each.cell(row) for each in others)))
        if other.cell(row) not in column.cell(row) or not said >= set(
            plain_words(column.cell(row))
        ):
            return False
    return True
