"""What kind of thing a column holds: numbers, yes and no, lists, categories or free text."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import Column, Kind
from askwise.database.inference.dates import read_times
from askwise.database.inference.labels import label_of, words_of
from askwise.database.inference.numbers import BLANK, MISSING, read_quantities
from askwise.database.matching import NO, YES, fold
from askwise.database.table import ITEM, Cells
from askwise.database.units import symbol

Key = TypeVar("Key", str, bool, float)

LISTED = 16  # the most numbers that a question takes one by one; more go in bands
_CODE = re.compile(
    r"\b(id|sku|ean|upc|gtin|isbn|imei|vin|uuid|guid|asin|barcode|serial|ref|reference|zip|zipcode"
    r"|postcode|code|phone|telephone|tel|fax|mobile|url|link|website|email|e mail|image|photo)"
    r"( number| no| num)?$|^(item|part|order|product|article|stock|row) (no|number|num|nr)$"
    r"|^(no|nr|index|row|rownames|unnamed 0|)$"
)
_PROSE = re.compile(r"(description|notes?|comments?|remarks?|summary|details|address|addr|street)$")
_CONTACT = re.compile(r"://|\w@\w|^[+(0][\d ()-]{7,}$|^\d{3}-\d{3}-\d{4}$")
_DATE = re.compile(
    r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
    r"|\d\d?[- ][A-Z][a-z]{2,8}[- ](\d\d){1,2}|[A-Z][a-z]{2,8} \d\d?, \d{4})([ T].*)?"
)


def is_identifier(name: str) -> bool:
    """Does the header promise a code or a way to get in touch?"""
    return bool(_CODE.search(" ".join(words_of(name)).lower()))


def understand(
    name: str, cells: Cells, decimal: str | None, unit: str = "", like: Column | None = None
) -> Column:
    """A column from its cells, with the role "answer".

    `decimal` and `unit` settle what numbers leave in doubt. `like` is the column in older stock.
    """
    cells = _without(BLANK, cells)
    was = "number" if unit else like.kind if like and like.values else None
    plain = ITEM not in "".join(cells.texts)
    if plain and (was in ("flag", "number") or (was is None and not is_identifier(name))):
        column = _flag(name, cells, sure=was == "flag") if was != "number" else None
        if column := column or _number(name, cells, decimal, unit, like):
            return column
    if was != "text" and (items := _items(cells, like)):
        return _list(name, cells, items)
    column = _column(name, "category", cells, [fold(text) for text in cells.texts])
    return replace(column, kind="text") if (was == "text" if was else _is_text(column)) else column


def _flag(name: str, cells: Cells, sure: bool) -> Column | None:
    if len(cells.texts) > 20:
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
    cells = _without(MISSING, cells)
    times = read_times(label, cells.texts, like.values if like else ())
    found = (cells, *times) if times else read_quantities(name, cells, decimal, stated, old)
    if found is None:
        return None
    cells, numbers, unit = found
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
    return replace(column, label=label, unit=unit, numbers=ascending, continuous=continuous)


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


def _items(cells: Cells, like: Column | None) -> list[list[str]] | None:
    """Each cell's items, if the cells are lists."""
    texts, joined = cells.texts, "\n".join(cells.texts)
    kinds = 3 * len(texts) < len(cells.codes)  # and not names or addresses
    for mark in filter(joined.__contains__, (ITEM, ";", "|", ",", "/")):
        if mark == ITEM or _are_lists(
            [_split(text, mark) for text in texts[:2000]], mark, like, kinds
        ):
            return [_split(text, mark) for text in texts]
    return None


def _are_lists(cells: list[list[str]], mark: str, like: Column | None, kinds: bool) -> bool:
    """The items of lists are short, and come again in other company."""
    parts = [item.lower() for items in cells if len(items) > 1 for item in items]
    if like and like.kind != "list" and any(like.find(mark.join(c)) for c in cells if len(c) > 1):
        return False
    if like and like.kind == "list" and any(map(like.find, parts)):
        return True
    places = defaultdict(list)
    for items in cells:
        for place, item in enumerate(items):
            places[item.lower()].append(place if len(items) > 1 else -1)
    if mark == "/" and 2 * sum(part[0].isdigit() for part in parts) > len(parts):  # dates, sizes
        return False
    if not parts or sum(len(part.split()) for part in parts) > 4 * len(parts):
        return False
    again = sum(len(places[part]) > 1 for part in parts) / len(parts)
    moves = any(len(set(seen)) > 1 for seen in places.values())  # unlike those of "Austin, TX"
    alone = kinds and any(-1 in at and max(at) > 0 for at in places.values())  # "Malbec, Merlot"
    return (alone and mark == ",") or (again > 0.25 if mark in ";|" else again > 0.6 and moves)


def _split(text: str, mark: str) -> list[str]:
    if mark == ITEM:
        return text.split(mark)
    bracketed = text[0] == "[" and text[-1] == "]"  # as Python and JSON write a list
    items = text[1:-1].split(mark) if bracketed else text.split(mark)
    return [word for item in items if (word := item.strip(" '\"" if bracketed else " "))]


def _list(name: str, cells: Cells, items: list[list[str]]) -> Column:
    owners = [text for text, held in enumerate(items) for _ in held]
    flat = [item for held in items for item in held]
    spellings = Cells.of(flat, np.arange(len(flat), dtype=np.int32))
    counts = np.bincount(spellings.codes, cells.counts[owners]).astype(np.intp)
    values, index = _values(spellings.texts, [*map(fold, spellings.texts)], counts)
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
    sample = values[:1000]
    if sum(len(value.split()) for value in sample) > 6 * len(sample):
        return True
    if 2 * sum(bool(_CONTACT.search(v) or _DATE.fullmatch(v)) for v in sample) >= len(sample):
        return True
    if is_identifier(column.name) or _PROSE.search(column.label.lower()):
        return len(values) > max(filled / 3, 6) or len(values) == filled
    return len(values) > max(0.8 * filled, 12)
