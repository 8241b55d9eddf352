"""Wix's product CSV.

A "Product" row describes a product, and any "Variant" rows with its handle are what is sold. A
variant's surcharge is added to the product's price, and the product's discount is then taken off.
"""

import itertools
import math
import re
from decimal import Decimal, InvalidOperation

import numpy as np
from numpy.typing import NDArray

from askwise.database.readers.shops import ShopExport, find, named_columns, present, strings
from askwise.database.table import ITEM, Cells, Table, check_size, height, take

_LABELS = {"name": "", "description": "", "collection": "category", "price": "", "brand": ""}
_OPTION = re.compile(r"product ?option ?name ?(\d)", re.IGNORECASE)
_SWATCH = re.compile(r"(#\w{3,8}|rgba?\([^)]*\)|(?<![^;])[a-z]+):")  # before a colour


def read_wix(table: Table) -> ShopExport | None:
    """The export with a row for each variant, or None if the table is not one."""
    headers = present(table, "handleId", "fieldType", "name", "price")
    if len(headers) < 4:
        return None
    handle, kind, name, price = headers
    variants = table[kind].test(lambda text: text.lower() == "variant")
    handles = table[handle].codes
    heads = dict(zip(handles[~variants].tolist(), np.flatnonzero(~variants).tolist(), strict=True))
    if orphans := [row for row, code in enumerate(handles.tolist()) if code not in heads]:
        raise ValueError(f"row {orphans[0] + 1} below the header is a variant of no product")
    products = np.array([heads[code] for code in handles.tolist()])
    joined = {header: cells.over(cells.take(products)) for header, cells in table.items()}
    if visible := find(table, "visible"):  # a hidden product hides its variants
        hidden = table[visible].test(lambda text: text.lower() == "false")
        joined[visible] = table[visible].only(hidden).take(products).over(joined[visible])
    sold = variants | ~np.isin(handles, handles[variants])
    table = take(joined, sold)
    sums = [strings(table, each) for each in (price, "surcharge", "discountMode", "discountValue")]
    table[price] = Cells.each([_paid(*row) for row in zip(*sums, strict=True)])
    if collection := find(table, "collection"):
        table[collection] = table[collection].rewrite(_items)
    choices = _take_options(table)
    rows, choices = _each_combination(choices, height(table))
    table = {header: cells.take(rows) for header, cells in table.items()}
    spoken = {own: label for header, label in _LABELS.items() if (own := find(table, header))}
    return ShopExport(
        table | choices,
        spoken | dict.fromkeys(choices, ""),
        present(table, "sku", handle),
        present(table, "visible", "inventory"),
        [],
        list(choices),
        table[handle].codes,
        name,
    )


def _paid(price: str, surcharge: str, mode: str, discount: str) -> str:
    try:
        regular, extra, off = (Decimal(text or 0) for text in (price, surcharge, discount))
    except InvalidOperation:
        written = ", ".join(filter(None, (price, surcharge, discount)))
        raise ValueError(f"a Wix export's sums are plain numbers, unlike {written}") from None
    if not extra and not off:
        return price
    total = regular + extra
    return f"{total - (total * off / 100 if mode.upper() == 'PERCENT' else off):.2f}"


def _take_options(table: Table) -> Table:
    """Remove the pairs of option columns, and return a column for each option."""
    pairs = []
    for option in filter(None, map(_OPTION.fullmatch, list(table))):
        if values := find(table, f"productOptionDescription{option[1]}"):
            pairs.append((table.pop(option[0]), table.pop(values).rewrite(_items)))
    return named_columns(pairs, table)


def _each_combination(choices: Table, count: int) -> tuple[NDArray[np.intp], Table]:
    """A product with no rows for its variants comes in every combination of its options."""
    rows: list[int] = []
    combinations: list[tuple[str, ...]] = []
    cells = zip(*(each.strings() for each in choices.values()), strict=True) if choices else ()
    for row, own in enumerate(cells):
        values = [text.split(ITEM) for text in own]
        check_size(len(rows) + math.prod(map(len, values)))
        combinations += itertools.product(*values)
        rows += [row] * (len(combinations) - len(rows))
    columns = zip(choices, zip(*combinations, strict=True), strict=True)
    return np.array(rows or range(count)), {name: Cells.each(texts) for name, texts in columns}


def _items(text: str) -> str:
    return ITEM.join(filter(None, map(str.strip, _SWATCH.sub("", text).split(";"))))
