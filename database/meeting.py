"""The rows that meet a wish. A row's name and its descriptions may say what its cells do not."""

import re

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.database.groups import MARK, members, mentioning, spelt_out
from askwise.database.inference.roles import is_shelf
from askwise.database.inference.vocabulary import listed, vocabulary
from askwise.database.matching import YES, fold

BOILERPLATE = 0.5  # words in a greater share of the descriptions tell nothing of a row
SHORTEST_IN_NAME = 3  # letters of a value; an "M" in a name need be no size
FEW = 40  # values; among more, "All" or "Any" is just a name
# A row with a choice of these has only to offer one that is not refused: "any day but Monday".
_WHEN_FREE = re.compile(r"availab|\b(runs|operates|open|in stock)\b")
_JOINT = re.compile(r"/| (?:or|and|&) ")


def rows_meeting(catalogue: Catalogue, wish: Constraint) -> NDArray[np.bool_]:
    column = catalogue.columns[wish.column]
    if column.prose and wish.values:
        rows = _described(catalogue, wish)
        return ~rows if wish.negated else rows
    if wish.negated and column.kind == "list" and _WHEN_FREE.search(column.label):
        others = tuple(value for value in column.values if value not in wish.values)
        return column.meets(Constraint(column.name, others)) & bool(others)
    rows = _by_cells(catalogue, wish)
    if column.kind == "category" and column.name not in catalogue.options and not wish.negated:
        rows |= _taking_in(column, wish)
    is_worded = column.kind in ("category", "list") and not column.polar
    if is_worded and not wish.negated and (empty := column.codes < 0).any():
        rows |= empty & _named(catalogue, wish)
    if column.name in catalogue.options and not wish.negated:
        rows |= (column.codes < 0) & _under_like_options(catalogue, wish)
    if column.label == "brand" and wish.values and not wish.negated:
        rows |= _headed(catalogue, wish)  # shops often leave their own name as the brand
    if wish.negated and is_shelf(column):  # "no chicken" rules out its soup
        rows &= ~_named(catalogue, wish)
    if wish.negated and column.name in catalogue.options:  # a poster has no style, so no wrong one
        rows |= (column.codes < 0) & ~_named(catalogue, wish)
    if wish.negated and column.name in (catalogue.name, *catalogue.options):
        rows &= ~_made_with(catalogue, wish)
    return rows


def column_saying(catalogue: Catalogue, words: str) -> str | None:
    """The first column of prose in which some row says so."""
    return next((column.name for column in catalogue.in_prose if members(column, words)), None)


def _by_cells(catalogue: Catalogue, wish: Constraint) -> NDArray[np.bool_]:
    column = catalogue.columns[wish.column]
    return column.meets(spelt_out(column, wish))


def _taking_in(column: Column, wish: Constraint) -> NDArray[np.bool_]:
    """The rows whose cell takes in a value: "Petrol or diesel", "All levels", "cats only"."""
    wanted = [value for value in wish.values if column.find(value)]
    if not wanted:
        return np.zeros(len(column.codes), np.bool_)
    words = vocabulary("cells")["typed"]
    few = column.values if len(column.values) <= FEW else ()
    if column.polar:
        on_terms = [each for each in few if re.search(words["terms_of_yes"], each)]
        wider = on_terms if fold(wanted[0]) in YES else []
    else:
        wider = [each for each in few if each.lower() in listed(words["everything"])]
        for value in wanted:
            holders = mentioning(column, value)
            wider += [each for each in holders if fold(value) in map(fold, _JOINT.split(each))]
    return column.meets(Constraint(column.name, tuple(wider or wanted)))


def _named(catalogue: Catalogue, wish: Constraint) -> NDArray[np.bool_]:
    """The rows whose names have the words of one of the values."""
    groups = tuple(MARK + value for value in wish.values if len(value) >= SHORTEST_IN_NAME)
    if not (catalogue.name and groups):
        return np.zeros(len(catalogue), np.bool_)
    return _by_cells(catalogue, Constraint(catalogue.name, groups))


def _under_like_options(catalogue: Catalogue, wish: Constraint) -> NDArray[np.bool_]:
    """The rows that meet it under another name for the option: "Ring size" for "Size"."""
    own = catalogue.columns[wish.column]
    rows = np.zeros(len(catalogue), np.bool_)
    for other in map(catalogue.columns.__getitem__, catalogue.options):
        shorter, longer = sorted((own.label.lower(), other.label.lower()), key=len)
        if longer.endswith(f" {shorter}") and wish.values:
            rows |= _by_cells(catalogue, replace(wish, column=other.name))
    return rows


def _headed(catalogue: Catalogue, wish: Constraint) -> NDArray[np.bool_]:
    """The rows whose names start with one of the values, unlike a "Case for Apple phones"."""
    names = catalogue.columns.get(catalogue.name or "")
    starts = tuple(f"{value.casefold()} " for value in wish.values)
    holders = (name for value in wish.values if names for name in mentioning(names, value))
    headed = tuple(name for name in holders if name.casefold().startswith(starts))
    if not (names and headed):
        return np.zeros(len(catalogue), np.bool_)
    return names.meets(Constraint(names.name, headed))


def _made_with(catalogue: Catalogue, wish: Constraint) -> NDArray[np.bool_]:
    """The rows whose descriptions have a refused word: "no garlic" is about more than names."""
    words = tuple(value for value in wish.values if value.startswith(MARK))
    rows = _described(catalogue, replace(wish, values=words))
    return rows if rows.mean() <= BOILERPLATE else np.zeros_like(rows)


def _described(catalogue: Catalogue, wish: Constraint) -> NDArray[np.bool_]:
    """The rows that have one of the values in any description."""
    rows = np.zeros(len(catalogue), np.bool_)
    for column in catalogue.in_prose if wish.values else ():
        rows |= _by_cells(catalogue, Constraint(column.name, wish.values))
    return rows
