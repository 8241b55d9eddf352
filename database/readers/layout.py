"""Find the table in a grid that was laid out for people, with a title, units, totals and notes."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

import numpy as np

from askwise.database.inference.headers import meaning_of
from askwise.database.inference.labels import singular
from askwise.database.inference.numbers import MISSING
from askwise.database.readers.wordpress_headers import is_from_wordpress, with_repeats_numbered
from askwise.database.table import (
    Cells,
    Mask,
    NoTable,
    Sheet,
    Table,
    check_size,
    height,
    tabulate,
    take,
    trim,
)
from askwise.database.units import parse_digits, split_quantity, symbol

HEAD = 50  # the header is among this many rows
_FOOT = 10
_MANY_HEADINGS = 10
_FEWEST_GROUPS = 3
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum):?|average:", re.IGNORECASE)
_SUBTOTAL = re.compile(r"(?:(.+) )?(?:sub-?)?totals?:?", re.IGNORECASE)
_NOTE = re.compile(r"^[#*(`]|: | .* .*\.$|\b(rows?|exported|generated|printed)\b", re.IGNORECASE)


def read_grid(grid: Iterable[Sequence[str]]) -> Sheet:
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
        header = [_with_unit(name, unit) for name, unit in pairs]
    if is_from_wordpress(header):
        header = with_repeats_numbered(header)
    foot: list[str] = []
    table = tabulate(header, _without_foot(chain(body, rows), sum(map(bool, header)), foot))
    dividers = _dividers(table)
    dividers[-1] |= _ends_in_averages(table)
    leads = [_filled_cells(table, row)[0] for row in np.flatnonzero(dividers).tolist()]
    if dividers.all():
        raise NoTable("it has a header but no rows")
    table = {name: _filled_down(name, cells) for name, cells in take(table, ~dividers).items()}
    return Sheet(table, (*leads, *foot))


def _filled_down(name: str, cells: Cells) -> Cells:
    """A price list may name each category once, beside the first of its rows."""
    starts = np.flatnonzero(cells.filled)
    is_each_once = len(starts) == len(cells.texts) >= _FEWEST_GROUPS
    if not (is_each_once and starts[0] == 0 and meaning_of(name).is_only("sort")):
        return cells
    sizes = np.diff([*starts, len(cells.codes)])
    is_grouped = np.median(sizes) > 2 and sizes.max() < 0.7 * sizes.sum()
    return Cells(cells.texts, cells.codes[starts].repeat(sizes)) if is_grouped else cells


def _with_unit(name: str, unit: str) -> str:
    stated = re.search(r"[(\[](.+)[)\]]$", name)
    if not symbol(unit) or (stated and symbol(stated[1]) == symbol(unit)):
        return name
    if stated and symbol(stated[1]):
        raise ValueError(f"column {name!r} has another unit below its header: {unit}")
    return f"{name} ({unit})"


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


def _without_foot(
    rows: Iterator[Sequence[str]], width: int, foot: list[str]
) -> Iterator[Sequence[str]]:
    """The rows but for the totals and notes that end them, whose first cells go in `foot`."""
    last = deque(islice(rows, _FOOT))
    for row in rows:
        last.append(row)
        yield last.popleft()
    while last:
        lead, *rest = [*filter(None, map(trim, last[-1]))] or [""]
        total = _TOTAL.fullmatch(lead) and all(map(split_quantity, rest))
        if not total and not (width > 1 and not rest and _NOTE.search(lead)):
            break
        foot.insert(0, lead)
        last.pop()
    yield from last


def _ends_in_averages(table: Table) -> bool:
    """Whether the last row holds the columns' means, and not a car in "Average" condition."""
    last = height(table) - 1
    lead, *rest = _filled_cells(table, last)
    if lead.lower() != "average" or not last or not all(map(split_quantity, rest)):
        return False
    for cells in table.values():
        if cells.codes[last] < 0 or (stated := _number(cells.texts[cells.codes[last]])) is None:
            continue
        above = [number for number in map(_number, cells.strings()[:last]) if number is not None]
        if above and abs(stated - np.mean(above)) > 0.5:
            return False
    return True


def _number(text: str) -> float | None:
    quantity = split_quantity(text)
    return parse_digits(quantity[0]) if quantity else None


def _dividers(table: Table) -> Mask:
    """The rows that part the others into groups: a lone "HATS", and "Hats total"."""
    filled = np.sum([cells.filled for cells in table.values()], axis=0)
    sparse = filled <= filled.max() - 2
    subtotals = np.zeros(len(filled), np.bool_)
    for cells in list(table.values())[:2]:
        rows = np.flatnonzero(sparse & cells.filled).tolist()
        totals = [row for row in rows if "total" in cells.texts[cells.codes[row]].lower()]
        groups = set(cells.texts if totals else ())
        for row in totals:
            subtotals[row] |= _is_subtotal(table, groups, row)
    if sparse[-1] and _is_sum(table):
        subtotals[-1] = True
    lone: Mask = filled == 1
    if lone[0] and filled.max() > 3 and (subtotals.any() or _are_headings(table, lone)):
        return subtotals | lone
    return subtotals


def _are_headings(table: Table, lone: Mask) -> bool:
    """Whether rows of one cell head groups. Otherwise they are rows with little known."""
    rows = np.flatnonzero(lone)
    cells = next(cells for cells in table.values() if cells.codes[0] >= 0)
    texts, others = cells.take(lone).texts, cells.take(~lone).texts[:100]

    def stands_out(text: str) -> bool:
        return text.isupper() or text.endswith(":") or singular(text) != text or text[0] in "->=*"

    marked = (
        np.mean([*map(stands_out, texts)]) > 0.5 > np.mean([*map(stands_out, others)] or [False])
    )
    regular = len(rows) > 2 and np.diff([*rows, len(lone)]).min() > 3
    return bool(marked or regular or not others or len(rows) > _MANY_HEADINGS)


def _filled_cells(table: Table, row: int) -> list[str]:
    return [cells.texts[cells.codes[row]] for cells in table.values() if cells.codes[row] >= 0]


def _is_sum(table: Table) -> bool:
    """Whether the last row has no label, and adds up a column of the rows above it."""
    first, *others = table.values()
    for cells in others if first.codes[-1] < 0 else ():
        amounts = np.array([*(parse_digits(text) or 0 for text in cells.texts), 0])[cells.codes]
        if np.count_nonzero(amounts) > 3 and np.isclose(amounts[-1], amounts[:-1].sum()):
            return True
    return False


def _is_subtotal(table: Table, groups: set[str], row: int) -> bool:
    """It holds only amounts, and the name of a group of its column, unlike "Colgate Total"."""
    lead, *rest = _filled_cells(table, row)
    if not (total := _SUBTOTAL.fullmatch(lead)) or not all(map(split_quantity, rest)):
        return False
    return not total[1] or total[1] in groups or total[1].upper() in groups
