"""WooCommerce products as a WordPress plugin exports them, or as its database holds them.

The table is rewritten in WooCommerce's own layout, read as that, and given its own headers back.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping

from askwise.database.matching import NO
from askwise.database.readers import wordpress_cells as written
from askwise.database.readers.shops import ShopExport, find, strings
from askwise.database.readers.woocommerce import parent_rows, read_woocommerce
from askwise.database.readers.wordpress_attributes import numbered_attributes
from askwise.database.readers.wordpress_headers import fields_of, is_from_wordpress, words_in
from askwise.database.table import Cells, Mask, Table, height

_REWRITES: Mapping[str, Callable[[str], str]] = {
    "ID": written.number,
    "Parent": written.number,
    "Published": written.status,
    "Visibility in catalog": written.visibility,
    "Regular price": written.price,
    "Sale price": written.price,
    "Date sale price starts": written.day,
    "Date sale price ends": written.day,
}
_PRICING = ("Regular price", "Sale price", "Date sale price starts", "Date sale price ends")
_TYPES = ("simple", "variable", "variation", "grouped", "external")


def read_wordpress(table: Table) -> ShopExport | None:
    """The export with a row for each variation, or None if the table is not one."""
    if not is_from_wordpress(table) or find(table, "Published", "In stock?"):
        return None
    fields = fields_of(table)
    native = {field: table[header] for field, header in fields.items()}
    if not _holds_products(native, fields):
        return None
    for field, what in (("Name", "the products' titles"), ("Regular price", "the regular price")):
        if field not in native:
            raise _lacking(what)
    native = _in_native_layout(native, table)
    others = {f"Meta: {header}": header for header in table if header not in fields.values()}
    native |= {name: table[header] for name, header in others.items()}
    if not (shop := read_woocommerce(native)):
        raise _lacking("simple products or variations")
    return _with_own_headers(shop, table, fields | others)


def _holds_products(native: Table, fields: Mapping[str, str]) -> bool:
    """WordPress exports homes and events in the same way, and those are plain tables."""
    if "Post type" in native:
        return not {"product", "product_variation"}.isdisjoint(native["Post type"].texts)
    is_typed = "Type" in native and native["Type"].test(lambda text: text.lower() in _TYPES).any()
    return bool(is_typed) or words_in(fields.get("Regular price", "")) == "regular price"


def _lacking(what: str) -> ValueError:
    return ValueError(
        f"it is a WordPress export of products without {what}; export again with that included, "
        "or use Products > Export in WooCommerce"
    )


def _in_native_layout(fields: Table, table: Table) -> Table:
    native = _with_native_cells(fields)
    native.setdefault("ID", Cells.each([f"row {row}" for row in range(height(table))]))
    if "Parent" in native or "Parent SKU" in native:
        native["Parent"] = _parents(native)
    native["Type"] = _types(native)
    variations = native["Type"].test("variation".__eq__)
    variable = native["Type"].test("variable".__eq__)
    if "Parent" not in native and variable.any() and not variations.any():
        raise _lacking("the parent ID that joins a variation to its product")
    attributes = numbered_attributes(table, variations, parent_rows(native, variations))
    if variations.any() and not attributes:
        raise _lacking("the attributes that tell variations apart")
    if "Grouped products" in native:
        native["Grouped products"] = _members(native)
    _clear(native, variable, *_PRICING)  # a variation must not take what its product last cost
    _clear(native, ~variations & ~native["Name"].filled, *_PRICING)  # it is no product
    _clear(native, variations, "Short description")  # WordPress keeps "Color: Red" there
    return native | attributes


def _with_native_cells(fields: Table) -> Table:
    native = dict(fields)
    for field in native.keys() & _REWRITES.keys():
        native[field] = native[field].rewrite(_REWRITES[field])
    for field in native.keys() & {"Categories", "Tags", "Brands"}:
        native[field] = written.terms(native[field])
    if "Manage stock" in native:  # an old count stays behind when the shop stops counting
        _clear(native, native["Manage stock"].test(lambda text: text.lower() in NO), "Stock")
    if "Password" in native and "Published" in native:
        locked = native["Password"].rewrite(lambda _: "private")
        native["Published"] = locked.over(native["Published"])
    return native


def _clear(native: Table, rows: Mask, *fields: str) -> None:
    for field in native.keys() & fields:
        native[field] = native[field].only(~rows)


def _parents(native: Table) -> Cells:
    """Each row's parent as "id:12" or by its SKU. A product has 0 there, or its own ID."""
    columns = (strings(native, field) for field in ("ID", "Parent", "Parent SKU"))
    return Cells.each(
        [
            f"id:{parent}" if parent.isdecimal() and parent not in ("0", own) else sku
            for own, parent, sku in zip(*columns, strict=True)
        ]
    )


def _types(native: Table) -> Cells:
    """Plugins give a variation its product's type or none, and a database gives no row any."""
    children = zip(strings(native, "Parent"), strings(native, "Post type"), strict=True)
    named = {parent for parent, post in children if parent and post in ("", "product_variation")}
    types = []
    columns = (strings(native, field) for field in ("Type", "Post type", "Parent", "ID", "SKU"))
    for stated, post, parent, number, sku in zip(*columns, strict=True):
        kind = stated.lower()
        is_variable = kind.startswith("variable")
        is_child = bool(parent) and not post and (is_variable or not kind)
        if is_child or post == "product_variation":
            types.append("variation")
        elif is_variable or (not kind and not named.isdisjoint({f"id:{number}", sku})):
            types.append("variable")
        else:
            types.append(kind or "simple")
    return Cells.each(types)


def _members(native: Table) -> Cells:
    """Each group's members as "id:12". A name that fits rows at two prices stands for neither."""
    numbers, prices = strings(native, "ID"), strings(native, "Regular price")
    skus, names, types = (strings(native, field) for field in ("SKU", "Name", "Type"))
    by_code = {code: [row] for codes in (skus, numbers) for row, code in enumerate(codes)}
    by_name = defaultdict(list)
    for row, (name, kind) in enumerate(zip(names, types, strict=True)):
        if kind not in ("grouped", "variation"):
            by_name[written.slug(name)].append(row)

    def members(text: str) -> str:
        found = []
        for member in written.references(text):
            rows = by_code.get(member) or by_name[written.slug(member)]
            if len({prices[row] for row in rows}) == 1:
                found += rows
        return ", ".join(f"id:{numbers[row]}" for row in found)

    return native["Grouped products"].rewrite(members)


def _with_own_headers(shop: ShopExport, table: Table, own: Mapping[str, str]) -> ShopExport:
    """A task file and a model name columns as the file does."""
    taken = {header: cells for header, cells in table.items() if cells.texts}
    attributes = [name for name in shop.spoken if name not in own]
    names = {header: name for name, header in own.items()}
    headers = {names[header]: header for header in table}
    headers |= {name: f"{name} option" if find(taken, name) else name for name in attributes}
    labels = {
        name: label or ("" if headers[name] == name or name in _PRICING else name.lower())
        for name, label in shop.spoken.items()
    }
    return shop._replace(
        table={header: shop.table[name] for name, header in headers.items()},
        spoken={headers[name]: label for name, label in labels.items()},
        identifiers=[own[name] for name in shop.identifiers if name in own],
        stock=[own[name] for name in shop.stock],
        meanings={own[name]: name for name in shop.stock},
        options=[headers[name] for name in shop.options],
        name=own[shop.name],
    )
