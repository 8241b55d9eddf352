"""Attributes, from the columns that plugins give each one to WooCommerce's numbered columns."""

import re
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from askwise.database.matching import NO, YES
from askwise.database.readers.wordpress_cells import barred_items, comma_list, slug
from askwise.database.table import Cells, Mask, Table

_PARTS = {
    "name": r"attribute name \((.+)\)",
    "values": r"attribute value \((.+)\)|attribute:(.+)|(?:meta: ?)?attribute(?:_| (?=pa ))([^:]+)",
    "visible": r"attribute is visible \((.+)\)",
    "varies": r"attribute in variations \((.+)\)",
    "flags": r"attribute[ _]data:(.+)",  # position|visible|varies
}


def numbered_attributes(table: Table, variations: Mask, parents: NDArray[np.intp]) -> Table:
    """Three columns for each attribute. `parents` is the row of each row's product."""
    numbered = {}
    for number, (name, parts) in enumerate(_attributes(table).items(), 1):
        values = parts["values"]
        flags = parts.get("flags", Cells.each([""] * len(parents)))
        visible = parts.get("visible") or flags.rewrite(lambda text: _flag(text, 1))
        varies = parts.get("varies") or flags.rewrite(lambda text: _flag(text, 2))
        is_choice = varies.test(lambda text: text.lower() in YES)[parents]
        is_fixed = varies.test(lambda text: text.lower() in NO)[parents]
        applies = np.where(variations, is_choice | (values.filled & ~is_fixed), values.filled)
        names = Cells.each([name] * len(parents))
        names = parts.get("name", names).over(names).take(parents)
        numbered[f"Attribute {number} name"] = names.only(applies)
        numbered[f"Attribute {number} value(s)"] = _spelt_out(values, parents)
        numbered[f"Attribute {number} visible"] = visible.rewrite(
            lambda text: "0" if text.lower() in NO else "1"
        )
    return numbered


def _attributes(table: Table) -> dict[str, Table]:
    """The parts of each attribute that has values, by a name made from its headers."""
    names: dict[str, str] = {}
    attributes: dict[str, Table] = defaultdict(dict)
    for header, cells in table.items():
        for part, pattern in _PARTS.items():
            if found := re.fullmatch(pattern, header, re.IGNORECASE):
                key = re.sub("(?i)^pa[_ ]", "", next(filter(None, found.groups())))
                name = names.setdefault(slug(key), re.sub("[-_]", " ", key).capitalize())
                parts = attributes[name]
                parts[part] = cells.over(parts.get(part, cells))
    return {name: parts for name, parts in attributes.items() if "values" in parts}


def _flag(flags: str, place: int) -> str:
    each = flags.split("|")
    return each[place] if place < len(each) else ""


def _spelt_out(values: Cells, parents: NDArray[np.intp]) -> Cells:
    """A variation holds a slug such as "sky-blue", and its product says how that is written."""
    pairs = list(zip(values.strings(), values.take(parents).strings(), strict=True))
    lists = {}
    for own, offered in set(pairs):
        choices = barred_items(offered)
        spellings = {slug(choice): choice for choice in choices}
        items = barred_items(own)
        lists[own, offered] = comma_list(
            item if item in choices else spellings.get(slug(item), item) for item in items
        )
    return Cells.each([lists[pair] for pair in pairs])
