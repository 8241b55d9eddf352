"""Find the table in a grid that was laid out for people, with a title, units, totals and notes."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

import numpy as np

from askwise.database.inference.numbers import MISSING
from askwise.database.table import Cells, NoTable, Table, check_size, tabulate, trim
from askwise.database.units import split_quantity, symbol

HEAD = 50  # the header is among this many rows
_FOOT = 10
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|average):?", re.IGNORECASE)
_SUBTOTAL = re.compile(r"(?:(.+) )?(?:sub-?)?totals?:?", re.IGNORECASE)
_NOTE = re.compile(r"^[#*(`]|: | .* .*\.$|\b(rows?|exported|generated|printed)\b", re.IGNORECASE)


def read_grid(grid: Iterable[Sequence[str]]) -> Table:
    """The table among rows of text."""
    rows = (row for row in grid if any(map(str.strip, row)))
    head = []
    for row in islice(rows, HEAD):
        check_size(0, sum(map(bool, row)))
        head.append([trim(cell) for cell in row])
    if not head:
        raise NoTable("it is empty")
    header, *body = head[_header_row(head) :]
    while header and not header[-1] and len(header) > 100:  # a spreadsheet's padding
        header.pop()
    if len(body) > 1 and _holds_units(body[0], body[1]):
        units = (unit.strip("()[]") for unit in body.pop(0))
        pairs = zip_longest(header, units, fillvalue="")
        header = [f"{name} ({unit})" if symbol(unit) else name for name, unit in pairs]
    table = tabulate(header, _without_foot(chain(body, rows), sum(map(bool, header))))
    return _without_dividers(table)


def _header_row(head: list[list[str]]) -> int:
    """The first row that names most of the columns, unless one below it does that better."""
    filled = [{i for i, cell in enumerate(row) if cell} for row in head]
    first = next(
        (
            start
            for start, row in enumerate(head)
            if 2 * len(filled[start] & (used := _usual(filled[start + 1 :]))) > len(used)
            and not (row[0].startswith("# ") and len(filled[start]) != len(used))
        ),
        0,
    )
    amounts = [{i for i, cell in enumerate(row) if _is_amount(cell)} for row in head]
    best = first
    for start in range(first + 1, min(first + 10, len(head) - 1)):
        row, numeric = head[start], _usual(amounts[start + 1 :])
        words = {i for i in filled[start] if row[i] not in MISSING} - amounts[start]
        fuller = len({*row} - {""}) > len({*head[best]} - {""})
        if numeric and numeric <= words and not amounts[start] and fuller:
            best = start
    numeric = _usual(amounts[best + 1 :])
    years = all(re.fullmatch(r"(19|20)\d\d", head[best][i]) for i in amounts[best])
    if numeric and numeric <= amounts[best] and not years:
        raise NoTable(f"it has no header: its first row holds data ({head[best][min(numeric)]})")
    return best


def _usual(rows: list[set[int]]) -> set[int]:
    """The columns that at least half of the rows have."""
    return {i for i, uses in Counter(chain(*rows)).items() if 2 * uses >= len(rows)}


def _is_amount(text: str) -> bool:
    quantity = split_quantity(text)
    return bool(quantity and (not quantity[1] or symbol(quantity[1])))


def _holds_units(row: list[str], below: list[str]) -> bool:
    """Is it a row of units, which stand over numbers and nothing else?"""
    cells = [pair for pair in zip(row, below, strict=False) if pair[0].strip("-")]
    known = any(symbol(cell.strip("()[]")) for cell, _ in cells)
    return known and all(_is_amount(under) and not split_quantity(cell) for cell, under in cells)


def _without_foot(rows: Iterator[Sequence[str]], width: int) -> Iterator[Sequence[str]]:
    """The rows but for the totals and notes that end them."""
    last = deque(islice(rows, _FOOT))
    for row in rows:
        last.append(row)
        yield last.popleft()
    while last:
        lead, *rest = [*filter(None, map(trim, last[-1]))] or [""]
        total = _TOTAL.fullmatch(lead) and all(map(split_quantity, rest))
        if not total and not (width > 1 and not rest and _NOTE.search(lead)):
            break
        last.pop()
    yield from last


def _without_dividers(table: Table) -> Table:
    """The rows but for those that part them into groups: a lone "Spain", and "Spain total"."""
    filled = np.sum([cells.codes >= 0 for cells in table.values()], axis=0)
    sparse = filled <= filled.max() - 2
    headed = filled[0] == 1 and filled.max() > 3  # else a lone cell is a row with little known
    kept = (filled > 1) | (not headed)
    for cells in list(table.values())[:2]:
        rows = np.flatnonzero(sparse & (cells.codes >= 0)).tolist()
        totals = [row for row in rows if "total" in cells.texts[cells.codes[row]].lower()]
        groups = set(cells.texts if totals else ())
        for row in totals:
            kept[row] &= not _is_subtotal(table, groups, row)
    if kept.all():
        return table
    return {name: Cells.of(cells.texts, cells.codes[kept]) for name, cells in table.items()}


def _is_subtotal(table: Table, groups: set[str], row: int) -> bool:
    """It holds only amounts, and the name of a group of its column, unlike "Colgate Total"."""
    lead, *rest = [
        cells.texts[cells.codes[row]] for cells in table.values() if cells.codes[row] >= 0
    ]
    if not (total := _SUBTOTAL.fullmatch(lead)) or not all(map(split_quantity, rest)):
        return False
    return not total[1] or total[1] in groups or total[1].upper() in groups
