"""New rows in an old catalogue's columns, and the checks that a file of them is whole."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from askwise.database.catalogue import Catalogue, Column, Omissions
from askwise.database.inference.columns import understand
from askwise.database.inference.interest import interest_of
from askwise.database.inference.measures import unit_columns
from askwise.database.inference.prices import is_sale_price
from askwise.database.matching import fold
from askwise.database.readers.source import Source
from askwise.database.row_filter import digest
from askwise.database.selection import select_rows, unavailable_names
from askwise.database.stock import Choices, origin_of, price_column, twins
from askwise.database.table import Cells, Table, height


def restock_catalogue(old: Catalogue, source: Source, choices: Choices) -> Catalogue:
    """The source's sellable rows. No other column comes in, but for sale prices and new options."""
    selection = select_rows(source, choices.rows)
    table, shop = selection.table, source.shop
    headers = {fold(name): name for name in table}
    columns = {}
    units = {fold(name): unit for name, (_, unit) in unit_columns(table).items()}
    for name, like in old.columns.items():
        if like.unit and units.get(fold(name), like.unit) != like.unit:
            raise ValueError(f"column {name!r} was in {like.unit}, and is not now; train again")
        if fold(name) in headers:
            columns[name] = _like(like, table[headers[fold(name)]], source)
        elif shop and name in old.options:
            columns[name] = _like(like, Cells.each([""] * height(table)), source)
        else:
            raise ValueError(f"it lacks the model's column {name!r}; add it, or train again")
    hidden = {*(old.origin.hidden if old.origin else ()), *map(digest, choices.hidden)}
    settled = hidden | set(map(digest, old.columns))
    # A model that does not record what was hidden takes in nothing.
    others = [name for name in table if old.origin and digest(name) not in settled]
    added = [name for name in others if shop and name in shop.options]
    columns |= {name: _new_option(name, table[name], source.decimal) for name in added}
    if old.price:
        like = old.columns[old.price]
        sale = None if choices.price else next(filter(is_sale_price, others), None)
        paid = price_column(columns[old.price], sale, table, source, "")
        if not paid.values:
            raise ValueError(f"column {old.price!r} gives no row a price")
        columns[old.price] = replace(paid, role=like.role, label=like.label, interest=like.interest)
    unspoken = {name: table[headers[fold(name)]] for name in old.unspoken if fold(name) in headers}
    naming = headers[fold(old.name)] if old.name else None
    options = (*old.options, *added) if shop and shop.options else ()
    return Catalogue(
        columns,
        old.noun,
        old.price,
        unspoken,
        unavailable_names(source, selection, naming),
        options,
        selection.products if options else twins(columns.values()),
        tuple(name for name in old.key_columns if name in columns or name in unspoken),
        origin_of(source, hidden) if old.origin else None,
        Omissions({}, selection.left_out),
    )


def former_sheets(old: Catalogue) -> Collection[str]:
    """The sheets that the rows came from. The oldest models show them only as a column's values."""
    if old.origin:
        return old.origin.sheets
    first = next(iter(old.columns.values()))
    return first.values if first.name.startswith(("type", "category")) else ()


def sign_of_damage(old: Catalogue, source: Source) -> str | None:
    """Why the file may be only part of the stock, as after a download that broke off."""
    before, rows = old.origin.rows if old.origin else len(old), height(source.table)
    if source.ending == "short":
        return "its last row stops short, so it seems to be cut off"
    if 2 * rows < before:
        return f"it has {rows:,} rows where there were {before:,}"
    if source.ending == "open":
        ended_before = old.origin is None or old.origin.ends_line
        shrunk = before - rows > max(2, before / 10)
        if (ended_before and shrunk) or _last_cell_is_cut(old, source.table):
            return "it stops in the middle of a line, so it seems to be cut off"
    return None


def _last_cell_is_cut(old: Catalogue, table: Table) -> bool:
    """Whether the file ends in the start of a longer cell: "$19" on the row that had "$1949"."""
    *others, last = table
    row = {
        name: cells.texts[cells.codes[-1]] if cells.codes[-1] >= 0 else ""
        for name, cells in table.items()
    }
    if last in old.columns:
        same = np.ones(len(old), np.bool_)
        for name in old.columns.keys() & others:
            texts, codes = old.columns[name].written
            same &= Cells(list(texts), codes).test(row[name].__eq__) if row[name] else codes < 0
        wholes = {old.columns[last].cell(index) for index in np.flatnonzero(same).tolist()}
    else:
        wholes = set(table[last].take(np.arange(height(table) - 1)).texts)
        wholes = wholes if row[last] and not row[last][-1].isdigit() else set()
    return row[last] not in wholes and any(whole.startswith(row[last]) for whole in wholes)


def _new_option(name: str, cells: Cells, decimal: str | None) -> Column:
    column = understand(name, cells, decimal, literal=True)
    column = replace(column, kind="category" if column.kind == "text" else column.kind)
    return replace(column, role="filter", interest=interest_of(column))


def _like(like: Column, cells: Cells, source: Source) -> Column:
    """New cells as an old column."""
    name = like.name
    column = understand(name, cells, source.decimal, like=like, literal=bool(source.shop))
    if like.role == "ask" and not column.values:
        raise ValueError(f"column {name!r} is empty, and the model asks about it")
    if like.kind == "number" != column.kind and like.role != "answer" and column.values:
        odd = next((v for v in column.values if like.number(v) is None), column.values[0])
        held = f"numbers in {like.unit}" if like.unit else "numbers"
        raise ValueError(f"column {name!r} held {held}, and now it holds {odd!r}")
    return replace(column, role=like.role, label=like.label, interest=like.interest)
