"""A table as it was written: a header, and each column's cells as text."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time
from itertools import chain, compress, count, islice, repeat, zip_longest
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from askwise.database.inference.labels import singular
from askwise.database.matching import fold

MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
MAX_CELLS = 50_000_000
ITEM = "\x1f"  # between the items of a cell that its file marks as a list

_CHUNK = 1_000  # rows held as Python objects at a time
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u2060\ud800-\udfff\ufeff\ufffe\uffff]"
)
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # from full-width ASCII
_UNTITLED = re.compile(r"(sheet|table|tabelle|feuil|hoja|page) ?\d*", re.IGNORECASE)


Mask: TypeAlias = NDArray[np.bool_]  # a choice of rows


class NoTable(ValueError):
    """There are no rows under a header, as in a sheet of notes."""


class Cells(NamedTuple):
    """One column's distinct texts, and each row's index among them, or -1 if it is empty."""

    texts: list[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, texts: Iterable[str], codes: NDArray[np.int32]) -> "Cells":
        """Cells from texts that may repeat, be empty or go unused."""
        texts = list(texts)
        used = np.bincount(codes + 1, minlength=len(texts) + 1)[1:] > 0
        index = dict.fromkeys(compress(texts, used.tolist()))
        index.pop("", None)
        if len(index) == len(texts):
            return cls(texts, codes)
        place = dict(zip(index, count()))
        return cls(list(index), np.array([*map(place.get, texts, repeat(-1)), -1], np.int32)[codes])

    @classmethod
    def each(cls, texts: Sequence[str]) -> "Cells":
        """Cells from one text for each row."""
        return cls.of(texts, np.arange(len(texts), dtype=np.int32))

    @property
    def filled(self) -> Mask:
        return self.codes >= 0

    def strings(self) -> list[str]:
        """Each row's text."""
        return list(map([*self.texts, ""].__getitem__, self.codes.tolist()))

    def test(self, passes: Callable[[str], object]) -> Mask:
        """The rows whose text passes a test. An empty cell does not."""
        return np.array([*(bool(passes(text)) for text in self.texts), False])[self.codes]

    def rewrite(self, change: Callable[[str], str]) -> "Cells":
        return Cells.of(map(change, self.texts), self.codes)

    def take(self, rows: Mask | NDArray[np.intp]) -> "Cells":
        return Cells.of(self.texts, self.codes[rows])

    def only(self, rows: Mask) -> "Cells":
        """These cells, emptied on all other rows."""
        return Cells.of(self.texts, np.where(rows, self.codes, np.int32(-1)))

    def over(self, under: "Cells") -> "Cells":
        """These cells where they are filled, and the others elsewhere."""
        codes = np.where(self.filled, self.codes + len(under.texts), under.codes)
        return Cells.of(under.texts + self.texts, codes)

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]


Table: TypeAlias = dict[str, Cells]


class Sheet(NamedTuple):
    """A table, and the first cell of each line that stood among its rows and is not one."""

    table: Table
    asides: tuple[str, ...] = ()


def height(table: Table) -> int:
    return len(next(iter(table.values())).codes)


def take(table: Table, rows: Mask | NDArray[np.intp]) -> Table:
    """Some of a table's rows."""
    if rows.dtype == np.bool_ and rows.all():
        return table
    return {name: cells.take(rows) for name, cells in table.items()}


def check_size(rows: int, columns: int = 1) -> None:
    for size, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise ValueError(f"it has more than {limit:,} {what}, which is the limit")


def text_of(cell: object) -> str:
    """A cell of any type as text."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return f"{cell:.15g}"
    match cell:
        case None | bytes():
            return ""
        case bool():
            return "true" if cell else "false"
        case datetime() if cell.time() == time():
            return str(cell.date())
        case list():
            return ITEM.join(map(text_of, cell))
        case dict():
            return json.dumps(cell, ensure_ascii=False)
    return str(cell)


def trim(text: str) -> str:
    """Text on one line, with single spaces and nothing invisible."""
    if not (text.isascii() and text.isprintable()):
        if ITEM in text:
            return ITEM.join(filter(None, map(trim, text.split(ITEM))))
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).translate(_NARROW)
    return " ".join(text.split())


def _trim_all(texts: list[str]) -> list[str]:
    """Most columns need no trimming, and one look at all their texts shows it."""
    joined = f" {' '.join(filter(None, texts))} "
    tidy = joined.isascii() and joined.isprintable() and "  " not in joined
    return texts if tidy else list(map(trim, texts))


def tabulate(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A table from rows of text. Empty rows are left out, and so is the header if it recurs."""
    columns = _encode(iter(rows), len(header))
    table = _named(header, columns)
    filled = np.logical_or.reduce([cells.codes >= 0 for cells in table.values()])
    again = np.logical_and.reduce(
        [c.codes == (c.texts.index(name) if name in c.texts else -2) for name, c in table.items()]
    )
    keep = filled & ~again
    if not keep.any():
        raise NoTable("it has a header but no rows" if table else "it is empty")
    return take(table, keep)


def stack(tables: Mapping[str, Table]) -> Table:
    """One table from several, with a first column that says which each row came from."""
    if len(tables) == 1:
        return next(iter(tables.values()))
    names: dict[str, str] = {}
    for name in chain.from_iterable(tables.values()):
        names.setdefault(fold(name), name)
    heights = [height(table) for table in tables.values()]
    check_size(sum(heights), len(names))
    stacked = {}
    if not all(map(_UNTITLED.fullmatch, tables)):
        titles = [trim(title) for title in tables]
        if all(singular(title) != title for title in titles):
            titles = [singular(title) for title in titles]
        choices = chain(["type", "category"], map("type {}".format, count(2)))
        origin = np.repeat(np.arange(len(tables), dtype=np.int32), heights)
        stacked[next(name for name in choices if fold(name) not in names)] = Cells.of(
            titles, origin
        )
    parts = [{fold(name): cells for name, cells in table.items()} for table in tables.values()]
    for key, name in names.items():
        texts: list[str] = []
        codes = []
        for part, rows in zip(parts, heights, strict=True):
            cells = part.get(key, Cells([], np.full(rows, -1, np.int32)))
            codes.append(np.where(cells.codes < 0, -1, cells.codes + len(texts)))
            texts += cells.texts
        stacked[name] = Cells.of(texts, np.concatenate(codes))
    return stacked


def _encode(rows: Iterator[Sequence[str]], width: int) -> list[Cells]:
    """Dictionary-encode rows a chunk at a time, so that a cell costs four bytes."""
    check_size(0, width)
    indexes: list[defaultdict[str, int]] = []
    codes: list[list[NDArray[np.int32]]] = []
    size = 0
    while chunk := list(islice(rows, _CHUNK)):
        width = max(width, *map(len, chunk))
        if width > MAX_COLUMNS:  # spreadsheets pad rows with empty cells
            if any(any(row[MAX_COLUMNS:]) for row in chunk):
                check_size(0, width)
            width, chunk = MAX_COLUMNS, [row[:MAX_COLUMNS] for row in chunk]
        check_size(size + len(chunk), width)
        while len(indexes) < width:
            indexes.append(defaultdict(count().__next__))
            codes.append([np.full(size, -1, np.int32)])
        columns = zip_longest(*chunk, [""] * width, fillvalue="")
        for index, parts, column in zip(indexes, codes, columns, strict=True):
            parts.append(np.fromiter(map(index.__getitem__, column), np.int32, len(chunk)))
        size += len(chunk)
    if not size:
        raise NoTable("it has a header but no rows" if width else "it is empty")
    return [
        Cells.of(_trim_all(list(index)), np.concatenate(parts))
        for index, parts in zip(indexes, codes, strict=True)
    ]


def _named(header: Sequence[str], columns: list[Cells]) -> Table:
    """Give the columns their names. One with no name is dropped if empty or just row numbers."""
    table: Table = {}
    seen = set()
    for place, (name, cells) in enumerate(zip_longest(header, columns), 1):
        if not (name := trim(name or "")):
            numbered = len(cells.texts) == len(cells.codes) and all(map(str.isdigit, cells.texts))
            if not cells.texts or (numbered and place == 1):
                continue
            if place > len(header):
                raise ValueError(
                    f"row {np.argmax(cells.codes >= 0) + 1} below the header has a cell with no "
                    f"column name ({cells.texts[0][:40]!r}); name the column, or put quotes round "
                    "any cell that holds the separator"
                )
            name = "name" if place == 1 and "name" not in map(fold, header) else f"column {place}"
        if fold(name) in seen:
            raise ValueError(f"it has duplicate column names: {name!r} stands twice in the header")
        seen.add(fold(name))
        table[name] = cells
    return table
