"""What the product exports of web shops have in common, once they are laid out a variant a row."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from askwise.database.inference.availability import Exclusion
from askwise.database.inference.contents import are_machine_tags, hold_asides
from askwise.database.matching import fold
from askwise.database.table import ITEM, Cells, Table, check_size, height

_OPTION = re.compile(r"((?:option|attribute|variation|variant) ?\d+) name", re.IGNORECASE)
_COMMA = re.compile(r"(?<!\\),")


class ShopExport(NamedTuple):
    """An export with a row for each thing that can be bought. Its layout says what is public."""

    table: Table
    spoken: Mapping[str, str]  # what the shop's pages show, with a label where the header is none
    identifiers: Sequence[str]
    stock: Sequence[str]  # the columns that say whether a row can be sold
    exclusions: Sequence[Exclusion]  # rows that cannot be, for a reason of the shop's own
    options: Sequence[str]
    products: NDArray[np.int32]
    name: str
    meanings: Mapping[str, str] = {}  # the usual header of a stock column that has an odd one


def find(table: Table, *names: str) -> str | None:
    """The first of these headers that the table has, in the table's own spelling."""
    own = {fold(name): name for name in table}
    return next((own[fold(name)] for name in names if fold(name) in own), None)


def present(table: Table, *names: str) -> list[str]:
    return [own for name in names if (own := find(table, name))]


def strings(table: Table, header: str) -> list[str]:
    """Each row's text in a column that the table may lack."""
    own = find(table, header)
    return table[own].strings() if own else [""] * height(table)


def items_of(text: str) -> list[str]:
    """What commas part. A backslash keeps a comma inside an item."""
    return [item for part in _COMMA.split(text) if (item := part.strip().replace("\\,", ","))]


def leaves(categories: str) -> str:
    """The last level of each: "Clothing > Hats, Sale" holds hats and sale."""
    last = [item.rpartition(">")[2].strip() for item in items_of(categories)]
    return ITEM.join(leaf for leaf in dict.fromkeys(last) if leaf != "Uncategorized")


def public_tags(tags: str) -> str:
    """Shops also keep tags for their apps and their staff."""
    plain = [tag for tag in items_of(tags) if not (are_machine_tags([tag]) or hold_asides([tag]))]
    return ITEM.join(plain)


def named_columns(pairs: Iterable[tuple[Cells, Cells]], taken: Table) -> Table:
    """Turn columns of names and of values, "Size" beside "Large", into a column for each name."""
    columns: Table = {}
    headers: dict[str, str] = {}
    for names, values in pairs:
        for code, name in enumerate(names.texts):
            own = f"{name} option" if find(taken, name) else name
            header = headers.setdefault(fold(own).replace("colour", "color"), own)
            cells = values.only(names.codes == code)
            if cells.texts:
                columns[header] = cells.over(columns[header]) if header in columns else cells
    return columns


def with_namesakes_joined(options: Table) -> Table:
    """An option such as "Duvet Size" or "Szie" joins "Size", given like values and other rows."""
    joined = dict(options)
    for header, cells in sorted(options.items(), key=lambda each: each[1].filled.sum()):
        others = {name: each for name, each in joined.items() if name != header}
        misspelt = (name for name in others if OSA.distance(fold(name), fold(header)) == 1)
        plain = find(others, header.rpartition(" ")[2]) or next(misspelt, None)
        if not plain or (joined[header].filled & joined[plain].filled).any():
            continue
        known = set(map(fold, joined[plain].texts))
        if 2 * sum(fold(text) in known for text in cells.texts) >= len(cells.texts):
            joined[plain] = joined.pop(header).over(joined[plain])
    return joined


def with_named_options(table: Table) -> Table:
    """Any other table, with "Option 1 name" and "Option 1 value" turned into named columns."""
    pairs, spent = [], set()
    for header in table:
        option = _OPTION.fullmatch(header)
        if option and (values := find(table, f"{option[1]} value", f"{option[1]} values")):
            pairs.append((table[header], table[values]))
            spent |= {header, values, find(table, f"{option[1]} type")}
    rest = {header: cells for header, cells in table.items() if header not in spent}
    check_size(0, len(rest) + sum(len(names.texts) for names, _ in pairs))
    return rest | named_columns(pairs, rest) or table
