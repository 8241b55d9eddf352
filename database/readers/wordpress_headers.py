"""What WordPress's export plugins, and its own database, call the fields of a product."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from askwise.database.matching import fold

# By WooCommerce's own header, where it has one. Of two that a file has, the earlier is read.
_FIELDS = {
    "ID": ("id", "post id", "product id"),
    "Post type": ("post type",),
    "Type": ("product type", "type"),
    "SKU": ("sku",),
    "GTIN, UPC, EAN, or ISBN": ("gtin, upc, ean, or isbn", "global unique id"),
    "Name": ("post title", "product name", "title", "name"),
    "Published": ("post status", "status"),
    "Password": ("post password", "password"),
    "Visibility in catalog": ("product visibility", "catalog visibility", "visibility"),
    "Short description": (
        "post excerpt", "product short description", "short description", "excerpt",
    ),
    "Description": ("post content", "product description", "content", "description"),
    "Regular price": ("regular price", "price"),
    "Sale price": ("sale price",),
    "Date sale price starts": ("sale price dates from",),
    "Date sale price ends": ("sale price dates to",),
    "In stock?": ("stock status",),
    "Stock": ("stock", "stock quantity"),
    "Manage stock": ("manage stock",),
    "Backorders allowed?": ("backorders",),
    "Categories": ("product cat", "product categories", "categories"),
    "Tags": ("product tag", "product tags", "tags"),
    "Brands": ("product brand", "product brands", "brands", "pwb-brand"),
    "Parent": ("post parent", "parent product id", "parent id", "parent"),
    "Parent SKU": ("parent sku",),
    "Grouped products": ("grouped products", "children"),
}  # fmt: skip
_TELLING = re.compile(
    r"post[ _](title|type|status)|_regular_price|tax:product_\w+|parent product id"
    r"|attribute value \(.+\)",
    re.IGNORECASE,
)


def is_from_wordpress(header: Iterable[str]) -> bool:
    return any(map(_TELLING.fullmatch, header))


def fields_of(header: Iterable[str]) -> dict[str, str]:
    """The file's header for each field that it has. A custom field is the last resort."""
    own: dict[str, str] = {}
    for name in sorted(header, key=lambda name: name.lower().startswith("meta:")):
        own.setdefault(words_in(name), name)
    found = {field: [own[n] for n in names if n in own] for field, names in _FIELDS.items()}
    return {field: names[0] for field, names in found.items() if names}


def words_in(header: str) -> str:
    """What "Regular Price", "regular_price" and "meta:_regular_price" share."""
    return re.sub(r"^(tax:|meta: ?_)", "", header.lower()).replace("_", " ").strip()


def with_repeats_numbered(header: Sequence[str]) -> list[str]:
    """Plugins write "Title" for a product and again for its image. Two prices stay a fault."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in header:
        seen[fold(name)] += 1
        is_repeat = name and seen[fold(name)] > 1 and not words_in(name).endswith("price")
        numbered.append(f"{name} {seen[fold(name)]}" if is_repeat else name)
    return numbered
