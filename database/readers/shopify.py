"""Shopify's product CSV, under its older headers or its newer ones.

Rows with one handle are one product. The first describes it, and the others add a variant or only
an image.
"""

import re

import numpy as np

from askwise.database.inference.availability import Exclusion
from askwise.database.inference.headers import meaning_of
from askwise.database.readers.shops import (
    ShopExport,
    find,
    named_columns,
    present,
    public_tags,
    with_namesakes_joined,
)
from askwise.database.table import ITEM, Cells, Table, check_size, take

_PRICE = re.compile(r"(Variant )?Price( \(.+\))?", re.IGNORECASE)
_STATUS = ("Published", "Published on online store", "Status")
_QUANTITY = ("Variant Inventory Qty", "Inventory quantity")
_POLICY = ("Variant Inventory Policy", "Continue selling when out of stock")
_TRACKER = ("Variant Inventory Tracker", "Inventory tracker")
_CODES = ("Variant SKU", "SKU", "Variant Barcode", "Barcode", "Variant Barcodes")
_CATEGORY = ("Product Category", "Standardized Product Type", "Standard Product Type")
_LABELS = {
    "Title": "name",
    "Body (HTML)": "description",
    "Description": "description",
    "Vendor": "brand",
    "Type": "type",
    "Custom Product Type": "type",
    "Tags": "tags",
    **dict.fromkeys(_CATEGORY, "category"),
}
_OPTIONS = [(f"Option{n} Name", f"Option{n} Value") for n in (1, 2, 3)]
_ATTRIBUTE = re.compile(r"(.+) \(product\.metafields\.shopify\.[\w-]+\)")  # of a category
_FILLED = 0.5  # of the rows, from which a search by an attribute finds most of what it should
_HELPER = re.compile(r"(?i)(\S*[-_])?hidden([-_]\S*)?")  # the type of a product that an app made
_COVER = re.compile(r"(?i)\b(package|parcel|shipping|order) (protection|insurance)\b")


def read_shopify(table: Table) -> ShopExport | None:
    """The export with a row for each variant, or None if the table is not one."""
    handle, title = find(table, "Handle", "URL handle"), find(table, "Title")
    if not handle or not find(table, "Option1 Value", "Variant Price"):
        return None
    if not title and not any(name.startswith("Variant ") for name in table):
        return None  # some tills have handles and options too
    if not title:
        raise ValueError("it is laid out as a Shopify export, but it lacks the column 'Title'")
    prices = [name for name in table if _PRICE.fullmatch(name)]
    table = _with_product_cells(table, table[handle])
    details = present(table, *prices, *_CODES, *(value for _, value in _OPTIONS))
    table = take(table, np.logical_or.reduce([table[name].filled for name in details]))
    if not len(table[handle].codes):
        raise ValueError("none of its rows has a price, a SKU or an option")
    quantity, tracker = find(table, *_QUANTITY), find(table, *_TRACKER)
    if quantity and tracker:  # what is not tracked never runs out
        table[quantity] = table[quantity].only(table[tracker].filled)
    for name in present(table, *_CATEGORY):
        table[name] = table[name].rewrite(_last_level)
    if tags := find(table, "Tags"):
        table[tags] = table[tags].rewrite(public_tags)
    for name in present(table, *_CODES):
        table[name] = table[name].rewrite(lambda code: code.removeprefix("'"))
    spoken = {own: label for name, label in _LABELS.items() if (own := find(table, name))}
    options = _take_options(table)
    check_size(0, len(table) + len(options))
    attributes = _attributes(table, options)
    table |= {name: table[name].rewrite(_in_words) for name in attributes}
    helpers = [table[name].test(_HELPER.fullmatch) for name in present(table, "Type")]
    exclusions = [Exclusion("its Type marks it as hidden", rows, public=False) for rows in helpers]
    cover = table[title].test(_COVER.search)
    exclusions.append(Exclusion("it is cover that the checkout adds", cover, public=False))
    return ShopExport(
        table | options,
        spoken | attributes | dict.fromkeys([*prices, *options, *filter(_is_added, table)], ""),
        present(table, *_CODES, handle),
        present(table, *_STATUS, *_QUANTITY, *_POLICY),
        exclusions,
        list(options),
        table[handle].codes,
        title,
    )


def _with_product_cells(table: Table, handles: Cells) -> Table:
    """Give each row what the first row with its handle says of the product."""
    if not handles.filled.all():
        raise ValueError(f"row {np.argmin(handles.filled) + 1} below the header has no handle")
    _, firsts, products = np.unique(handles.codes, return_index=True, return_inverse=True)
    shared = present(table, *_LABELS, *_STATUS, *(name for name, _ in _OPTIONS))
    shared += [name for name in table if "product.metafields" in name]
    return table | {name: table[name].over(table[name].take(firsts[products])) for name in shared}


def _take_options(table: Table) -> Table:
    """Remove the pairs of option columns, and return a column for each option."""
    pairs = []
    for headers in _OPTIONS:
        if len(own := present(table, *headers)) == 2:
            names, values = map(table.pop, own)
            names = names.rewrite(lambda name: "Option" if name == "Title" else name)
            real = ~values.test(lambda value: value.lower() in ("default title", "default"))
            pairs.append((names, values.only(real)))
    return with_namesakes_joined(named_columns(pairs, table))


def _attributes(table: Table, options: Table) -> dict[str, str]:
    """Shopify's standard attributes, such as the fabric, each with its label."""
    found = {name: match[1].lower() for name in table if (match := _ATTRIBUTE.fullmatch(name))}
    return {
        name: label.replace("/", " or ")
        for name, label in found.items()
        if table[name].filled.mean() >= _FILLED and not find(options, label)
    }


def _is_added(header: str) -> bool:
    """Whether the owner has added a plain size, colour or measure. A weight is for shipping."""
    is_plain = meaning_of(header).is_only("size", "taste", "measure")
    return is_plain and not re.search("(?i)weight|^variant ", header)


def _in_words(handles: str) -> str:
    """An attribute lists its values as handles: "faux-leather; steel"."""
    return ITEM.join(handle.strip().replace("-", " ") for handle in handles.split(";"))


def _last_level(category: str) -> str:
    return "" if category == "Uncategorized" else category.rpartition(">")[2].strip()
