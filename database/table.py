"""A table as it was written: a header, and each column's cells as text."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time
from itertools import chain, count, islice, zip_longest
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import fold
from askwise.database.labels import singular
from askwise.database.units import split_quantity

MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
MAX_CELLS = 50_000_000
ITEM = "\x1f"  # between the items of a cell that its file marks as a list

_HEAD = 50  # the header is among this many rows
_CHUNK = 2_000  # rows held as Python objects at a time
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u2060\ud800-\udfff\ufeff\ufffe\uffff]"
)
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)


class Cells(NamedTuple):
    """One column's distinct texts, and each row's index among them, or -1 if it is empty."""

    texts: list[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, texts: Iterable[str], codes: NDArray[np.int32]) -> "Cells":
        """Cells from texts that may repeat, be empty or go unused."""
        used = np.bincount(codes + 1, minlength=1)[1:].tolist()
        index = {"": -1}
        recode = [
            index.setdefault(text, len(index) - 1) if uses else -1
            for text, uses in zip(texts, used, strict=False)
        ]
        return cls(list(index)[1:], np.array([*recode, -1], np.int32)[codes])

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]


Table: TypeAlias = dict[str, Cells]


def text_of(cell: object) -> str:
    """A cell of any type as trimmed text on one line."""
    match cell:
        case str():
            if not (cell.isascii() and cell.isprintable()):
                cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
            return " ".join(cell.split())
        case None | bytes():
            return ""
        case bool():
            return "true" if cell else "false"
        case float():
            return f"{cell:.15g}" if cell == cell else ""
        case datetime() if cell.time() == time():
            return str(cell.date())
        case list():
            return ITEM.join(filter(None, map(text_of, cell)))
        case dict():
            return json.dumps(cell, ensure_ascii=False)
    return str(cell)


def tabulate(rows: Iterable[Sequence[str]], header: Sequence[str] | None = None) -> Table:
    """A table from rows of text. With no `header`, it is looked for among the first rows."""
    body: Iterator[Sequence[str]] = (row for row in rows if any(map(str.strip, row)))
    if header is None:
        head = [[text_of(cell) for cell in row] for row in islice(body, _HEAD)]
        if not head:
            raise ValueError("it is empty")
        start = _header_row(head)
        header, body = head[start], chain(head[start + 1 :], body)
    columns = _encode(body, len(header))
    if not columns or not len(columns[0].codes):
        raise ValueError("it has a header but no rows" if header else "it is empty")
    table = _named(header, columns)
    keep = _data_rows(table)
    if not keep.any():
        raise ValueError("it has a header but no rows")
    return table if keep.all() else {n: Cells.of(c.texts, c.codes[keep]) for n, c in table.items()}


def stack(tables: Mapping[str, Table]) -> Table:
    """One table from several with the same columns, and a first column that says which it was."""
    first, *others = tables.values()
    if not others:
        return first
    sizes = [len(next(iter(table.values())).codes) for table in tables.values()]
    check_size(sum(sizes), len(first))
    parts = [{fold(name): cells for name, cells in table.items()} for table in tables.values()]
    stacked = {}
    if not all(
        re.fullmatch(r"(sheet|table|tabelle|feuil|hoja|page) ?\d*", n, re.I) for n in tables
    ):
        name = next(n for n in chain(["type", "category"], map("type {}".format, count(2)))
                    if fold(n) not in parts[0])  # fmt: skip
        origin = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        stacked[name] = Cells.of((singular(text_of(title)) for title in tables), origin)
    for name in first:
        texts: list[str] = []
        codes = []
        for cells in (part[fold(name)] for part in parts):
            codes.append(np.where(cells.codes < 0, -1, cells.codes + len(texts)))
            texts += cells.texts
        stacked[name] = Cells.of(texts, np.concatenate(codes))
    return stacked


def check_size(rows: int, columns: int) -> None:
    for size, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise TooLarge(f"it has more than {limit:,} {what}, which is the limit")


class TooLarge(ValueError):
    """The table is past a limit."""


def _header_row(head: list[list[str]]) -> int:
    """The first row that names most of the columns in use. Titles and notes above it do not."""
    filled = [{i for i, cell in enumerate(row) if cell} for row in head]
    for start, row in enumerate(head):
        if row[0].startswith("# ") and len(filled[start]) < max(map(len, filled)):
            continue
        uses = Counter(chain.from_iterable(filled[start + 1 :]))
        used = {i for i, n in uses.items() if 2 * n >= len(head) - start - 1}
        named = filled[start]
        if len(named & used) > len(used) / 2 and not _heads_groups(head[start : start + 3]):
            numbers = [row[i] for i in named if _is_amount(row[i])]
            if numbers and len(numbers) >= sum(map(_is_amount, head[-1])):
                raise ValueError(f"it has no header: its first row holds data ({numbers[0]})")
            return start
    return 0


def _is_amount(text: str) -> bool:
    """Is it a number that no header would be? A year might head a column."""
    quantity = split_quantity(text)
    return bool(quantity and not quantity[1].isalpha() and not re.fullmatch(r"(19|20)\d\d", text))


def _heads_groups(rows: list[list[str]]) -> bool:
    """Is the first row a title or a heading over groups of columns, with the header below it?"""
    if len(rows) < 3:
        return False
    top, below, data = rows
    gaps = sum(map(bool, below)) - len(set(filter(None, top)))
    words = not any(map(split_quantity, below)) and any(map(split_quantity, data))
    return words and gaps > 0 and len(set(filter(None, below))) == sum(map(bool, below))


def _encode(rows: Iterator[Sequence[str]], width: int) -> list[Cells]:
    """Dictionary-encode rows a chunk at a time, so that a cell costs four bytes."""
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
    return [
        Cells.of(map(_trim, index), np.concatenate(parts))
        for index, parts in zip(indexes, codes, strict=True)
    ]


def _trim(text: str) -> str:
    return text_of(text.split(ITEM) if ITEM in text else text)


def _named(header: Sequence[str], columns: list[Cells]) -> Table:
    """Give the columns their names. One with no name is dropped if empty or just row numbers."""
    table: Table = {}
    seen = set()
    for place, (name, cells) in enumerate(zip_longest(header[:MAX_COLUMNS], columns), 1):
        if not (name := text_of(name)):
            numbered = len(cells.texts) == len(cells.codes) and all(map(str.isdigit, cells.texts))
            if not cells.texts or numbered:
                continue
            if place > len(header):
                row = int(np.argmax(cells.codes >= 0)) + 1
                raise ValueError(
                    f"row {row} below the header has more cells than the header has names "
                    f"({cells.texts[0][:40]!r}); quote any cell that holds the separator"
                )
            name = "name" if place == 1 and "name" not in map(fold, header) else f"column {place}"
        if fold(name) in seen:
            raise ValueError(f"it has duplicate column names: {name!r} stands twice in the header")
        seen.add(fold(name))
        table[name] = cells
    return table


def _data_rows(table: Table) -> NDArray[np.bool_]:
    """Which rows are things: not the header again, nor a total or a note at the foot."""
    filled = sum((cells.codes >= 0).astype(np.int16) for cells in table.values())
    again = np.logical_and.reduce(
        [c.codes == (c.texts.index(name) if name in c.texts else -2) for name, c in table.items()]
    )
    keep: NDArray[np.bool_] = (np.asarray(filled) > 0) & ~again
    first = next(iter(table.values()))
    for row in range(len(keep) - 1, max(len(keep) - _HEAD, 0), -1):
        lead, *rest = (c.texts[c.codes[row]] if c.codes[row] >= 0 else "" for c in table.values())
        total = _TOTAL.fullmatch(lead) and all(split_quantity(text) for text in rest if text)
        alone = len(rest) > 1 and not any(rest) and first.counts[first.codes[row]] == 1
        if not (
            total or (alone and re.search(r"^[#*(]|: |\.$|\brows?\b|^(Generated|Exported)", lead))
        ):
            break
        keep[row] = False
    return keep
