"""What kind of thing a column holds: numbers, yes and no, lists, categories or free text."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from askwise.database.column import Column, Kind
from askwise.database.inference import contents
from askwise.database.inference.amounts import amounts_meant
from askwise.database.inference.cycles import days_or_months
from askwise.database.inference.dates import read_times
from askwise.database.inference.headers import meaning_of
from askwise.database.inference.labels import label_of
from askwise.database.inference.lists import split_lists
from askwise.database.inference.markup import without_markup
from askwise.database.inference.numbers import BLANK, MISSING, read_quantities
from askwise.database.inference.ranges import sense_of, split_ranges
from askwise.database.inference.spellings import spelling_keys, values_meant
from askwise.database.inference.vocabulary import vocabulary
from askwise.database.matching import NO, YES, fold
from askwise.database.table import ITEM, Cells
from askwise.database.units import counted, symbol

Key = TypeVar("Key", str, bool, float, tuple[float, float])

LISTED = 16  # the most numbers that a question takes one by one; more go in bands
SHORT_LIST = 60  # rows, among which a kind may well come only once or twice
_NOT_NUMBERS = ("identifier", "code", "phone", "email", "website", "address", "link")
# Callers search by these, even if each row has its own.
_SOUGHT = ("credit", "brand", "place", "landmark", "taste", "thing", "sort")


def is_identifier(name: str) -> bool:
    """Does the header promise a code or a way to get in touch?"""
    return meaning_of(name).ends_in(*_NOT_NUMBERS)


def understand(
    name: str,
    cells: Cells,
    decimal: str | None,
    unit: str = "",
    like: Column | None = None,
    literal: bool = False,
) -> Column:
    """A column from its cells, with the role "answer".

    `decimal` and `unit` settle what numbers leave in doubt. `like` is the column in older stock.
    A web shop's cells are `literal`: there, "8 (wide)" is not a way to write 8.
    """
    cells = _without(BLANK, without_markup(cells))
    was = "number" if unit else like.kind if like and like.values else None
    plain = ITEM not in "".join(cells.texts)
    if plain and (was in ("flag", "number") or (was is None and not is_identifier(name))):
        column = _flag(name, cells, sure=was == "flag") if was != "number" else None
        if column := column or _amounts(name, cells, decimal, unit, like, literal):
            return column
    if was != "text" and not literal and (column := _days_or_months(name, cells, was)):
        return column
    prose = meaning_of(name).ends_in("address", "name") or contents.mean_words(cells.texts) > 30
    if was != "text" and not prose and (items := split_lists(name, cells, like)):
        return _list(name, cells, items)
    column = _column(name, "category", cells, spelling_keys(name, cells.texts))
    if was == "text" if was else _is_text(column):
        return replace(column, kind="text")
    if meant := values_meant(name, cells.texts):
        return _category(name, cells, meant)
    return column


def _category(name: str, cells: Cells, meant: list[str]) -> Column:
    values = Cells.of(meant, cells.codes)
    return _told_as(cells, _column(name, "category", values, spelling_keys(name, values.texts)))


def _told_as(cells: Cells, column: Column) -> Column:
    """A column of the values that some cells mean, with those cells as they were written."""
    return replace(column, texts=tuple(cells.texts), cells=cells.codes)


def _days_or_months(name: str, cells: Cells, was: str | None) -> Column | None:
    """None also for a tidy column, whose cells are its values."""
    items = None if meaning_of(name).ends_in("name", "thing") else days_or_months(cells.texts)
    if items is None:
        return None
    if was == "list" or any(each[1:] for each in items):
        return _list(name, cells, items)
    names = [each[0] for each in items]
    return _category(name, cells, names) if len(set(names)) < len(names) else None


def _amounts(
    name: str, cells: Cells, decimal: str | None, unit: str, like: Column | None, literal: bool
) -> Column | None:
    """The cells as they stand or, if some with a figure are then no number, as they were meant."""

    def read(cells: Cells) -> Column | None:
        return _ranges(name, cells, decimal, unit) or _number(name, cells, decimal, unit, like)

    def are_amounts(texts: list[str]) -> bool:
        with suppress(ValueError):
            column = read(Cells.each(texts))
            return column is not None and not any(_unread(column))
        return False

    column, filled = read(cells), _without(MISSING, cells)
    if literal or (column and not _is_untidy(column)):
        return column
    if column is None and "/" not in "".join(cells.texts[:200]) and split_lists(name, cells, like):
        return None  # "8, 10, 12"
    meant = amounts_meant(filled, meaning_of(name), label_of(name)[0], are_amounts)
    if meant is None or (meant == filled.texts and column):
        return column
    figures = [text if contents.FIGURE.search(text) else "" for text in meant]
    typed = read(Cells.of(meant, filled.codes)) or read(Cells.of(figures, filled.codes))
    return _told_as(filled, typed) if typed else column


def _unread(column: Column) -> list[str]:
    """The cells of a column of numbers that have none."""
    texts, codes = column.written
    unread = np.unique(codes[np.isnan(column.amounts()) & (codes >= 0)])
    return [texts[code] for code in unread.tolist()]


def _is_untidy(column: Column) -> bool:
    """Whether some cell is no number, or has terms that were taken for a unit: "12 each"."""
    is_open = column.highs is not None and meaning_of(column.name).has("minimum", "capacity")
    known = vocabulary("cells")["typed"]["amounts"]
    is_unread = any(contents.FIGURE.search(t) or t.lower() in known for t in _unread(column))
    return is_unread or is_open or column.unit == counted("each")


def _flag(name: str, cells: Cells, sure: bool) -> Column | None:
    counted = label_of(name)[0].startswith("number ") and all(map(str.isdigit, cells.texts[:20]))
    if len(cells.texts) > 20 or (counted and not sure):
        return None
    cells = _without(MISSING, cells)
    words = {text.lower() for text in cells.texts}
    if not words or not words <= YES | NO or ("x" in words and len(words) > 1):
        return None
    if not sure and len(words) == 1 and words <= {"0", "1", "f", "n", "t"}:
        return None
    return _column(name, "flag", cells, [text.lower() in YES for text in cells.texts])


def _number(
    name: str, cells: Cells, decimal: str | None, given: str, like: Column | None
) -> Column | None:
    """A word among a few numbers ("rotary") is a value. Among many ("POA") it is only told."""
    (label, headed), old = label_of(name, number=True), like.unit if like else ""
    stated = (symbol(given, headed) or given) if given else headed and (old or headed)
    if not stated and "weight" in label and any("pound" in text for text in cells.texts[:20]):
        stated = "lb"  # and no money
    cells = _without(MISSING, cells)
    times = read_times(label, cells.texts, like.values if like else ())
    found = (cells, *times) if times else read_quantities(name, cells, decimal, stated, old)
    if found is None:
        return None
    cells, numbers, unit = found
    if label == "size" and not stated and not like and _are_two_scales(numbers):
        return None
    distinct, filled = len(set(numbers.values())), int((cells.codes >= 0).sum())
    continuous = distinct > LISTED or distinct > max(8, 0.7 * filled)
    words = sorted({fold(text) for text in cells.texts if text not in numbers})
    top = 1 + abs(max(numbers.values()))
    last = {word: top * (2 + i) for i, word in enumerate(words)}
    keys = [numbers[text] if text in numbers else last[fold(text)] for text in cells.texts]
    column = _column(name, "number", cells, keys, ordered=True)
    if continuous and len(column.values) > distinct:
        codes = np.where(column.codes < distinct, column.codes, -1)
        told = replace(column, texts=tuple(cells.texts), cells=cells.codes)
        column = replace(told, values=column.values[:distinct], codes=codes)
    ascending = np.array([numbers.get(value, math.nan) for value in column.values], np.float64)
    column = replace(column, label=label, unit=unit, numbers=ascending, continuous=continuous)
    return replace(column, sense=sense_of(column))


def _are_two_scales(numbers: Mapping[str, float]) -> bool:
    """Whether bare numbers lie far under those with a unit: a ring's size 8, a chain's 40 cm."""
    bare = [number for text, number in numbers.items() if text.isdigit()]
    measured = [number for text, number in numbers.items() if text[-1].isalpha()]
    return bool(bare and measured) and 2 * max(bare) < min(measured)


def _ranges(name: str, cells: Cells, decimal: str | None, given: str) -> Column | None:
    """A column of ranges, such as "2-4" and "8+", perhaps with single numbers among them."""
    cells = _without(MISSING, cells)
    if not (ends := split_ranges(cells.texts)):
        return None
    named = [end for pair in ends for end in pair]
    points = _number(name, Cells.each(named), decimal, given, None)
    if points is None:
        return None
    lows, highs = points.amounts().reshape(-1, 2).T
    lows = np.where([not low for low, _ in ends], 0.0, lows)
    highs = np.where([not high for _, high in ends], math.inf, highs)
    if not (lows <= highs).all():
        return None
    spans = list(zip(lows.tolist(), highs.tolist(), strict=True))
    column = _column(name, "number", cells, spans, ordered=True)
    numbers, upper = np.array(sorted(set(spans))).T
    column = replace(column, label=points.label, unit=points.unit)
    return replace(column, numbers=numbers.copy(), highs=upper.copy(), sense="range")


def _without(blanks: frozenset[str], cells: Cells) -> Cells:
    if blanks.isdisjoint(cells.texts):
        return cells
    return Cells.of(("" if text in blanks else text for text in cells.texts), cells.codes)


def _column(name: str, kind: Kind, cells: Cells, keys: list[Key], ordered: bool = False) -> Column:
    values, index = _values(cells.texts, keys, cells.counts, ordered)
    codes = np.append(index, np.int32(-1))[cells.codes]
    column = Column(name, label_of(name)[0], kind, "answer", values, codes, np.empty(0))
    if len(values) == len(cells.texts):
        return column
    return replace(column, texts=tuple(cells.texts), cells=cells.codes)


def _values(
    texts: Sequence[str], keys: Sequence[Key], counts: NDArray[np.intp], ordered: bool = False
) -> tuple[tuple[str, ...], NDArray[np.int32]]:
    """One value for each key, in its commonest spelling, and the index of each text's value."""
    place = dict(zip(sorted(set(keys)), count()))
    groups = np.fromiter(map(place.__getitem__, keys), np.int32, len(keys))
    if not ordered:
        order = np.argsort(-np.bincount(groups, counts), kind="stable")
        groups = np.argsort(order).astype(np.int32)[groups]
    rivals = np.flatnonzero(np.bincount(groups)[groups] > 1).tolist()
    rivals.sort(key=lambda i: (counts[i], not texts[i].islower(), not texts[i].isupper(), -i))
    best = np.empty(len(place), np.intp)
    best[groups] = np.arange(len(keys))
    for i in rivals:
        best[groups[i]] = i
    return tuple(map(texts.__getitem__, best.tolist())), groups


def _list(name: str, cells: Cells, items: list[list[str]]) -> Column:
    owners = [text for text, held in enumerate(items) for _ in held]
    flat = [item for held in items for item in held]
    spellings = Cells.each(flat)
    counts = np.bincount(spellings.codes, cells.counts[owners]).astype(np.intp)
    values, index = _values(spellings.texts, spelling_keys(name, spellings.texts), counts)
    members = np.array([owners, index[spellings.codes]], np.int32).T
    first = np.full(len(items) + 1, -1, np.int32)
    lists, start = np.unique(members[:, 0], return_index=True)
    first[lists] = members[start, 1]
    codes = first[cells.codes]
    return replace(
        Column(name, label_of(name)[0], "list", "answer", values, codes, np.empty(0)),
        texts=tuple(
            ", ".join(held) if ITEM in text or text[0] == "[" else text
            for text, held in zip(cells.texts, items, strict=True)
        ),
        cells=np.where(codes < 0, codes, cells.codes),
        members=members,
    )


def _is_text(column: Column) -> bool:
    """Is it prose, a date, a code or a name: something to tell, and not a kind to choose?"""
    values, filled = column.values, int((column.codes >= 0).sum())
    if contents.mean_words(values) > 6:
        return True
    patterns = (contents.LINK, contents.EMAIL, contents.PHONE, contents.DATE)
    if not values or any(contents.share(pattern.search, values) >= 0.5 for pattern in patterns):
        return True
    if meaning_of(column.name).is_only("description") or column.label.endswith(
        ("description", "address")
    ):
        return True
    if meaning_of(column.name).ends_in(*_NOT_NUMBERS, "note"):
        return len(values) > max(filled / 3, 6) or len(values) == filled
    if meaning_of(column.label).ends_in(*_SOUGHT) and contents.mean_words(values) <= 5:
        return False
    is_short_list = len(values) < filled <= SHORT_LIST and contents.mean_words(values) < 2.5
    return len(values) > max(0.8 * filled, 12) and not is_short_list
