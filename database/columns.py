"""What kind of thing a column holds: numbers, yes and no, lists, categories or free text."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from askwise.database.catalogue import NO, YES, Column, Kind, fold
from askwise.database.labels import label_of, words_of
from askwise.database.quantities import MISSING, read_quantities
from askwise.database.table import ITEM, Cells

Key = TypeVar("Key", bound=Hashable)

LISTED = 16  # the most numbers that a question takes one by one; more go in bands
_CODE = re.compile(
    r"\b(id|sku|ean|upc|gtin|isbn|vin|uuid|guid|asin|barcode|serial|ref|reference|zip|zipcode"
    r"|postcode|code|phone|telephone|tel|fax|mobile|url|link|website|email|e mail|image|photo)"
    r"( number| no| num)?$|^(item|part|order|product|article|stock|row) (no|number|num|nr)$"
    r"|^(no|nr|index|row|rownames|unnamed 0|)$"
)
_BLANK = re.compile(r"-+|[\u2013\u2014?]|n/a|nan|null|\\n|#[a-z/0]+[!?]?", re.IGNORECASE)


def is_identifier(name: str) -> bool:
    """Does the header promise a code or an address, which is told but never wished for?"""
    return bool(_CODE.search(" ".join(words_of(name)).lower()))


def understand(name: str, cells: Cells, like: Column | None = None) -> Column:
    """A column from its cells, with the role "answer". `like` is the same column in older stock."""
    cells = Cells.of(("" if _BLANK.fullmatch(t) else t for t in cells.texts), cells.codes)
    if not is_identifier(name) and (like is None or like.kind in ("number", "flag")):
        column = _flag(name, cells) if like is None or like.kind == "flag" else None
        if column := column or _number(name, cells, like):
            return column
    if items := _items(cells.texts, like):
        return _list(name, cells, items)
    column = _column(name, "category", cells, [fold(text) for text in cells.texts])
    return replace(column, kind="text") if _is_text(column) else column


def _flag(name: str, cells: Cells) -> Column | None:
    if len(cells.texts) > 20:
        return None
    cells = _without_missing(cells)
    words = {text.lower() for text in cells.texts}
    if not words or not words <= YES | NO or words in ({"1"}, {"0"}, {"f"}, {"n"}, {"t"}):
        return None
    if "x" in words and len(words) > 1:
        return None
    return _column(name, "flag", cells, [text.lower() in YES for text in cells.texts])


def _number(name: str, cells: Cells, like: Column | None) -> Column | None:
    label, unit = label_of(name, number=True)
    found = read_quantities(name, cells, unit, like.unit if like else "")
    if found is None:
        return None
    numbers = dict(zip(found.texts, found.numbers, strict=True))
    cells = Cells.of(found.texts, cells.codes)
    column = _column(name, "number", cells, [numbers[text] for text in cells.texts], ordered=True)
    return replace(
        column,
        label=label,
        unit=found.unit,
        numbers=np.array([numbers[value] for value in column.values], np.float64),
        continuous=len(column.values) > LISTED,
    )


def _without_missing(cells: Cells) -> Cells:
    return Cells.of(("" if text.lower() in MISSING else text for text in cells.texts), cells.codes)


def _column(name: str, kind: Kind, cells: Cells, keys: list[Key], ordered: bool = False) -> Column:
    values, index = _values(cells.texts, keys, cells.counts.tolist(), ordered)
    codes = np.array([*(index[key] for key in keys), -1], np.int32)[cells.codes]
    column = Column(name, label_of(name)[0], kind, "answer", values, codes, np.empty(0))
    if len(values) == len(cells.texts):
        return column
    return replace(column, texts=tuple(cells.texts), cells=cells.codes)


def _values(
    texts: Sequence[str], keys: Sequence[Key], counts: Sequence[int], ordered: bool = False
) -> tuple[tuple[str, ...], dict[Key, int]]:
    """One value for each key, in its commonest spelling, and where each key's value stands."""
    totals: defaultdict[Key, int] = defaultdict(int)
    best: dict[Key, tuple[int, bool, str]] = {}
    for text, key, count in zip(texts, keys, counts, strict=True):
        totals[key] += count
        rank = (-count, text.islower() or text.isupper(), text)
        best[key] = min(best.get(key, rank), rank)
    order = sorted(totals, key=lambda key: (0 if ordered else -totals[key], key))
    return tuple(best[key][2] for key in order), {key: i for i, key in enumerate(order)}


def _items(texts: list[str], like: Column | None) -> list[list[str]] | None:
    """Each cell's items, if the cells are lists: their parts come again in other company."""
    joined = "\n".join(texts)
    for mark in filter(joined.__contains__, (ITEM, ";", "|", ",", "/")):
        sample = [_split(text, mark) for text in texts[:2000]]
        places = defaultdict(list)
        for items in sample:
            for place, item in enumerate(items):
                places[item.lower()].append(place if len(items) > 1 else -1)
        parts = [item.lower() for items in sample if len(items) > 1 for item in items]
        again = sum(len(places[part]) > 1 for part in parts) / max(len(parts), 1)
        moves = any(len(set(places[part])) > 1 for part in parts)  # unlike "Austin, TX"
        short = max(Counter(len(part.split()) > 4 for part in parts).items() or [(True, 0)],
                    key=lambda pair: pair[1])[0] is False  # fmt: skip
        known = like and like.kind == "list" and any(map(like.find, parts))
        if (
            mark == ITEM
            or known
            or (short and (again > 0.25 if mark in ";|" else again > 0.6 and moves))
        ):
            return [_split(text, mark) for text in texts]
    return None


def _split(text: str, mark: str) -> list[str]:
    if mark == ITEM:
        return text.split(mark)
    bracketed = text[0] == "[" and text[-1] == "]"  # as Python and JSON write a list
    items = text[1:-1].split(mark) if bracketed else text.split(mark)
    return [word for item in items if (word := item.strip(" '\"" if bracketed else " "))]


def _list(name: str, cells: Cells, items: list[list[str]]) -> Column:
    owners = [text for text, held in enumerate(items) for _ in held]
    flat = [item for held in items for item in held]
    keys = [fold(item) for item in flat]
    values, index = _values(flat, keys, cells.counts[owners].tolist())
    first = np.array([*(index[fold(held[0])] if held else -1 for held in items), -1], np.int32)
    codes = first[cells.codes]
    return replace(
        Column(name, label_of(name)[0], "list", "answer", values, codes, np.empty(0)),
        texts=tuple(
            ", ".join(held) if ITEM in text or text[0] == "[" else text
            for text, held in zip(cells.texts, items, strict=True)
        ),
        cells=np.where(codes < 0, codes, cells.codes),
        members=np.array([owners, [index[key] for key in keys]], np.int32).T,
    )


def _is_text(column: Column) -> bool:
    """Is it prose, a code or a name: something to tell, and not a kind to choose?"""
    values, filled = column.values, int((column.codes >= 0).sum())
    sample = values[:1000]
    wordy = sum(len(value.split()) for value in sample) > 6 * len(sample)
    link = sum("://" in value or "@" in value for value in sample) > len(sample) / 2
    unique = len(values) > max(0.8 * filled, 12)
    return not values or wordy or link or unique or is_identifier(column.name)
