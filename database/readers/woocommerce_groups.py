"""WooCommerce's grouped products. A shop hides a group's members, and sells them on its page."""

import numpy as np
from numpy.typing import NDArray

from askwise.database.readers.shops import find, items_of, leaves, present, strings
from askwise.database.table import Cells, Mask, Table, height

PUBLISHED = ("1", "true", "publish")


def with_members_on_show(table: Table, variations: Mask) -> Table:
    """Hidden members of a group on show become visible, and take what they lack from the group."""
    visibility = find(table, "Visibility in catalog")
    if not visibility or not find(table, "Grouped products"):
        return table
    groups = _groups(table, variations)
    members = (groups >= 0) & table[visibility].test(lambda text: text.lower() == "hidden")
    table = dict(table)
    table[visibility] = Cells.each(["visible"] * len(groups)).only(members).over(table[visibility])
    for header in present(table, "Categories", "Short description", "Description"):
        cells = table[header]
        has_own = cells.test(leaves) if header.lower() == "categories" else cells.filled
        table[header] = cells.take(groups).only(members & ~has_own).over(cells)
    return table


def rows_by_reference(table: Table, among: Mask) -> dict[str, int]:
    """One row names another by its SKU, or as "id:12"."""
    rows: dict[str, int] = {}
    for row, (number, sku) in enumerate(
        zip(strings(table, "ID"), strings(table, "SKU"), strict=True)
    ):
        if among[row]:
            rows[f"id:{number}"] = rows[sku] = row
    rows.pop("", None)
    return rows


def _groups(table: Table, variations: Mask) -> NDArray[np.intp]:
    """For each row, the first published and visible group that lists it, or -1."""
    rows = rows_by_reference(table, ~variations)
    groups = np.full(height(table), -1, np.intp)
    headers = ("Type", "Published", "Visibility in catalog", "Grouped products")
    records = zip(*(strings(table, header) for header in headers), strict=True)
    for group, (kind, status, visibility, members) in enumerate(records):
        is_published = not status or status.lower() in PUBLISHED
        if "grouped" in kind.lower() and is_published and visibility.lower() != "hidden":
            listed = [rows[member] for member in items_of(members) if member in rows]
            groups[[row for row in listed if groups[row] < 0]] = group
    return groups
