"""WooCommerce's product CSV.

A "variable" row describes a product, and each "variation" names it as its parent. A variation that
leaves an attribute empty comes in every value that its parent lists.
"""

import itertools
import math
import re
from collections import Counter, defaultdict
from datetime import date
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from askwise.database.inference.availability import Exclusion
from askwise.database.readers.shops import (
    ShopExport,
    find,
    items_of,
    leaves,
    named_columns,
    present,
    public_tags,
    strings,
)
from askwise.database.readers.woocommerce_groups import (
    PUBLISHED,
    rows_by_reference,
    with_members_on_show,
)
from askwise.database.table import ITEM, Cells, Mask, Table, check_size

Rows: TypeAlias = NDArray[np.intp]
Attributes: TypeAlias = tuple[tuple[str, ...], ...]  # each one's name, values and visibility

_STOCK = ("Published", "Visibility in catalog", "In stock?", "Stock", "Backorders allowed?")
_OWN = ("ID", "SKU", "GTIN, UPC, EAN, or ISBN")  # what a variation does not take from its parent
_LISTS = ("Categories", "Tags", "Brands")
_SHOWN = ("Short description", "Description", "Regular price", "Sale price")
_MEASURE = re.compile(r"(Weight|Length|Width|Height) \(\w+\)")
# Where nearly every product has attributes of its own, those that few products share are dropped.
_MANY_ATTRIBUTES, _RARE = 100, 4
_ATTRIBUTE = re.compile(r"(Attribute \d+) name", re.IGNORECASE)


def read_woocommerce(table: Table) -> ShopExport | None:
    """The export with a row for each variation, or None if the table is not one."""
    headers = present(table, "Type", "Name", "Regular price")
    if len(headers) < 3 and _is_translated(table):
        raise ValueError(
            "it is a WooCommerce export whose headers are not in English, so drafts and prices "
            "cannot be told; set your WordPress profile's language to English, and export again"
        )
    if len(headers) < 3 or not _is_type(table[headers[0]], "simple", "variable", "variation").any():
        return None
    kind, name, price = headers
    variations = _is_type(table[kind], "variation")
    table = with_members_on_show(table, variations)
    parents = parent_rows(table, variations)
    rows, attributes, options = _with_attributes(table, parents, table[kind])
    products = parents[rows]
    orphans = variations[products]
    own = present(table, *_OWN)
    table = {
        header: cells.take(rows) if header in own else _inherit(header, cells, rows, products)
        for header, cells in table.items()
        if not re.match(r"Attribute \d+ ", header, re.IGNORECASE)
    }
    for header in present(table, *_LISTS):
        table[header] = table[header].rewrite(public_tags if header.lower() == "tags" else leaves)
    for header in present(table, "Short description", "Description"):
        table[header] = table[header].rewrite(
            lambda text: " ".join(text.replace("\\n", " ").split())
        )
    for header in filter(_MEASURE.fullmatch, list(table)):  # 0 stands for "not measured"
        table[header] = table[header].only(table[header].test(lambda text: bool(text.strip("0.,"))))
    if sale := find(table, "Sale price"):
        table[sale] = table[sale].only(_is_sale_on(table))
    spoken = [name, *present(table, *_LISTS, *_SHOWN), *filter(_MEASURE.fullmatch, table)]
    labels = {"categories": "category", "brands": "brand"}
    labels |= {each.lower(): "shipping weight" for each in spoken if each.startswith("Weight (")}
    return ShopExport(
        table | attributes,
        {header: labels.get(header.lower(), "") for header in (*spoken, *attributes)},
        own,
        present(table, *_STOCK),
        [
            Exclusion("a variation whose product is not in the file", orphans, public=False),
            Exclusion("sold on another site", _is_type(table[kind], "external"), public=False),
            Exclusion("no price", ~table[price].filled, public=False),
        ],
        options,
        products.astype(np.int32),
        name,
    )


def _is_translated(table: Table) -> bool:
    """WooCommerce translates its headers, but not the types of product in the second column."""
    if len(table) < 10 or next(iter(table)) != "ID" or find(table, "Type"):
        return False
    types = list(table.values())[1]
    return bool(_is_type(types, "simple", "variable", "variation", "grouped", "external").all())


def _is_type(types: Cells, *wanted: str) -> Mask:
    return types.test(lambda text: not set(items_of(text.lower())).isdisjoint(wanted))


def parent_rows(table: Table, variations: Mask) -> Rows:
    """The row of each variation's product. Any other row is its own."""
    if not find(table, "Parent"):
        return _parents_by_name(table, variations)
    rows = rows_by_reference(table, ~variations)
    named = enumerate(strings(table, "Parent"))
    return np.array([rows.get(parent, row) if variations[row] else row for row, parent in named])


def _parents_by_name(table: Table, variations: Mask) -> Rows:
    """A variation is called "Mug - Blue". One that fits two products is given to neither."""
    names = strings(table, "Name")
    products = defaultdict(list)
    for row in np.flatnonzero(~variations).tolist():
        products[names[row]].append(row)
    parents = np.arange(len(names))
    for row in np.flatnonzero(variations).tolist():
        found = products.get(names[row].rpartition(" - ")[0]) or products.get(names[row], [])
        parents[row] = found[0] if len(found) == 1 else row
    return parents


def _inherit(header: str, cells: Cells, rows: Rows, products: Rows) -> Cells:
    """A variation's cell, or else its product's. It is on show only if its product is."""
    inherits = ~cells.filled[rows]
    match header.lower():
        case "name" | "visibility in catalog":
            inherits[:] = True
        case "published":
            inherits |= cells.test(lambda text: text.lower() not in PUBLISHED)[products]
        case "stock":
            inherits |= cells.test(lambda text: text == "parent")[rows]
    return cells.take(np.where(inherits, products, rows))


def _with_attributes(table: Table, parents: Rows, types: Cells) -> tuple[Rows, Table, list[str]]:
    """The source row of each thing on sale, a column for each attribute, and those that vary."""
    prefixes = [found[1] for found in map(_ATTRIBUTE.fullmatch, table) if found]
    parts = ("name", "value(s)", "visible")
    each = [zip(*(strings(table, f"{p} {part}") for part in parts), strict=True) for p in prefixes]
    listed: list[Attributes] = list(zip(*each, strict=True)) or [()] * len(parents)
    rows, records = [], []
    varied: set[str] = set()
    for row in np.flatnonzero(~_is_type(types, "variable", "grouped")).tolist():
        own = listed[row] if parents[row] != row else ()
        variants = _variants(listed[parents[row]], own)
        rows += [row] * len(variants)
        records += variants
        varied.update(name for name, _, _ in own)
        if len(variants) > 1:
            check_size(len(rows))
    if not rows:
        raise ValueError("it holds variable or grouped products, and none of their variations")
    uses = Counter(itertools.chain.from_iterable(records))
    crowded = len(uses) > _MANY_ATTRIBUTES
    names = [name for name in uses if name in varied or not crowded or uses[name] > _RARE]
    check_size(len(rows), len(table) + len(names))
    everywhere = np.zeros(len(rows), np.int32)
    pairs = {
        name: (Cells([name], everywhere), Cells.each([record.get(name, "") for record in records]))
        for name in names
    }
    taken = {name: cells for name, cells in table.items() if cells.texts}
    attributes = named_columns(pairs.values(), taken)
    options = named_columns([pairs[name] for name in names if name in varied], taken)
    return np.array(rows), attributes, present(attributes, *options)


@lru_cache(4096)
def _variants(product: Attributes, variation: Attributes) -> list[dict[str, str]]:
    """The attributes of each thing that one row sells."""
    offered = {name: items_of(values) for name, values, _ in product}
    shown = {
        name: ITEM.join(offered[name]) for name, _, visible in product if name and visible != "0"
    }
    choices = {
        name: items_of(values) or offered.get(name) or [""] for name, values, _ in variation if name
    }
    check_size(math.prod(map(len, choices.values())))
    combinations = itertools.product(*choices.values())
    return [shown | dict(zip(choices, values, strict=True)) for values in combinations]


def _is_sale_on(table: Table) -> Mask:
    today = date.today().isoformat()
    starts, ends = (strings(table, f"Date sale price {end}") for end in ("starts", "ends"))
    for text in filter(None, {*starts, *ends}):
        if not re.match(r"\d{4}-\d\d-\d\d", text):
            raise ValueError(
                f"a sale's date, {text!r}, is not written as 2027-03-14; write the dates that way"
            )
    days = zip(starts, ends, strict=True)
    return np.array([start[:10] <= today <= (end[:10] or today) for start, end in days])
