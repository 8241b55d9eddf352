"""From a table to a catalogue: its rows on offer, the columns that are spoken, and their uses."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import Catalogue, Column, Omissions, Origin
from askwise.database.inference.columns import understand
from askwise.database.inference.contents import FIGURE
from askwise.database.inference.headers import meaning_of
from askwise.database.inference.interest import interest_of
from askwise.database.inference.labels import are_conditions, noun_of, words_of, written_out
from askwise.database.inference.measures import unit_columns
from askwise.database.inference.prices import (
    choose_price,
    discounted,
    is_stock_list,
    price_label,
    tariff_label,
)
from askwise.database.inference.privacy import Screening, screen
from askwise.database.inference.repeats import repeats
from askwise.database.inference.roles import assign_roles
from askwise.database.inference.vocabulary import vocabulary
from askwise.database.readers.source import Source
from askwise.database.row_filter import RowFilter, digest
from askwise.database.selection import select_rows, unavailable_names
from askwise.database.table import Cells, Table, height
from askwise.database.units import CURRENCIES, symbol

NEVER_FREE = 500  # where all else costs so much, a price of 0 is a missing one


@dataclass(frozen=True)
class Choices:
    """What the owner has settled, by the table's own headers. The rest is inferred."""

    title: str = ""  # the name of the file, which may say what a row is
    noun: str | None = None
    name: str | None = None
    price: str | None = None
    slots: Collection[str] | None = None
    shown: Collection[str] = ()
    hidden: Collection[str] = ()
    rows: RowFilter = field(default_factory=dict)  # sealed
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)


def build_catalogue(source: Source, choices: Choices) -> Catalogue:
    """The rows that can be sold, in the columns that callers may hear, each with its role."""
    selection = select_rows(source, choices.rows)
    table, shop = selection.table, source.shop
    wanted = {*choices.shown, *(choices.slots or ()), choices.name, choices.price}
    identifiers, withheld = _screen(source, table, choices.title)
    withheld = {name: reason for name, reason in withheld.items() if name not in wanted}
    withheld |= dict.fromkeys(choices.hidden, "hidden by the task file")
    identifiers = [name for name in identifiers if name not in wanted and name not in withheld]
    units = dict(choices.units)
    for measured, (name, unit) in unit_columns(table).items():
        units.setdefault(measured, unit)
        if name not in wanted:
            withheld.setdefault(name, f"it gives the unit of {measured}")
    columns = {
        name: understand(name, cells, source.decimal, units.get(name, ""), literal=bool(shop))
        for name, cells in table.items()
        if name not in withheld and name not in identifiers
    }
    options = [name for name in (shop.options if shop else ()) if name in columns]
    priced = {name: column for name, column in columns.items() if name not in options}
    price, sale, sums = choose_price(priced, table, choices.price)
    if price:
        unit = units.get(price, "")
        columns[price] = price_column(columns[price], sale, table, source, unit)
        if not columns[price].values:
            sums[price], price = "no row has a price", None
    for name, reason in (repeats(columns) | sums).items():
        if name not in (*wanted, price, *options):
            withheld[name] = reason
            del columns[name]
    columns = _labelled(columns, {**(shop.spoken if shop else {}), **choices.labels}, price)
    noun = choices.noun or noun_of(choices.title, [name for name in table if table[name].texts])
    naming = choices.name or (shop.name if shop else None)
    try:
        assigned = assign_roles(list(columns.values()), choices.slots, noun, naming, price)
    except ValueError as error:
        listed = ", ".join(f"{name} ({reason})" for name, reason in withheld.items())
        hint = f". Withheld, unless a task file has them under `shown`: {listed}"
        raise ValueError(f"{error}{hint if withheld and not choices.slots else ''}") from error
    naming = next((column.name for column in assigned if column.role == "name"), None)
    reasons = {name: withheld[name] for name in table if name in withheld}
    return Catalogue(
        {column.name: column for column in assigned},
        noun,
        price=price if price and columns[price].kind == "number" else None,
        unspoken={name: table[name] for name in identifiers},
        unavailable=unavailable_names(source, selection, naming),
        options=tuple(options),
        products=selection.products if options else twins(assigned),
        origin=origin_of(source, map(digest, choices.hidden)),
        omissions=Omissions(reasons, selection.left_out),
    )


def _screen(source: Source, table: Table, title: str) -> Screening:
    """What is not spoken. A web shop's layout settles that, where any other table is judged."""
    judged = screen(table, title)
    if not (shop := source.shop):
        return judged
    identifiers = [name for name in shop.identifiers if table[name].texts]
    withheld = {
        name: judged.withheld.get(name, "the shop's settings")
        for name, cells in table.items()
        if name not in identifiers and not (name in shop.spoken and cells.texts)
    }
    return Screening(identifiers, withheld)


def _labelled(
    columns: Mapping[str, Column], labels: Mapping[str, str], price: str | None
) -> dict[str, Column]:
    """The columns with their labels and interest. Two that sound the same keep their headers."""
    said = Counter(labels.get(name) or column.label for name, column in columns.items())
    labelled = {}
    for name, column in columns.items():
        shared = said[column.label] > 1 and name != price and column.label != "tags"
        own = " ".join(written_out(words_of(name))) if shared else column.label
        own = own if name == price or shared else tariff_label(column)
        own = "condition" if are_conditions(column.values) and not said["condition"] else own
        own = vocabulary("labels")["flags"].get(own, own) if column.polar else own
        column = replace(column, label=labels.get(name) or own)
        labelled[name] = replace(column, interest=interest_of(column, name == price))
    return labelled


def price_column(
    regular: Column, sale: str | None, table: Table, source: Source, unit: str
) -> Column:
    """The price with any sale prices in place, in the currency that another column may give.

    Tills and web shops write 0 for goods that have not been priced, so there it is no price. Nor
    is it among rows that all cost hundreds.
    """
    if regular.kind == "number":
        regular = replace(regular, unit=_currency(table, regular.unit))
    if sale and regular.kind == "number":
        reduced = understand(sale, table[sale], source.decimal)
        cells = _cells(reduced).only(discounted(regular, reduced)).over(_cells(regular))
        regular = understand(regular.name, cells, ".", unit, like=regular)
    goods = source.shop or is_stock_list(name for name in table if name != regular.name)
    has_zero = regular.kind == "number" and (regular.amounts() == 0).any()
    if has_zero and (goods or not ((regular.numbers > 0) & (regular.numbers < NEVER_FREE)).any()):
        priced = (regular.amounts() != 0) | ~_cells(regular).test(FIGURE.search)
        regular = understand(regular.name, _cells(regular).only(priced), ".", unit, like=regular)
    return replace(regular, label=price_label(regular))


def _currency(table: Table, own: str) -> str:
    """The price's `own` unit, or else the one that a column of currencies names."""
    for name, cells in table.items():
        meaning = meaning_of(name)
        if meaning.ends_in("currency") and meaning.is_only("currency", "price"):
            named = {symbol(text) or text for text in cells.texts}
            if own in CURRENCIES and not named.isdisjoint(CURRENCIES):
                named.add(own)
            if len(named) > 1:
                raise ValueError(
                    f"column {name!r} mixes currencies ({' and '.join(sorted(named)[:3])}); keep "
                    "to one, in the table or under [rows] in a task file"
                )
            own = own or next(iter(named & set(CURRENCIES)), "")
    return own


def _cells(column: Column) -> Cells:
    texts, codes = column.written
    return Cells(list(texts), codes)


def twins(columns: Collection[Column]) -> NDArray[np.int32] | None:
    """Each row's product, if some named rows are the same in all that a caller can hear."""
    names = [column for column in columns if column.role == "name"]
    if not names:
        return None
    products = np.zeros(len(names[0].codes), np.intp)
    for column in [*names, *columns]:
        texts, codes = column.written
        kinds, products = np.unique(products * (len(texts) + 1) + codes + 1, return_inverse=True)
        if len(kinds) == len(products):
            return None
    return products.astype(np.int32)


def origin_of(source: Source, hidden: Iterable[str]) -> Origin:
    return Origin(
        height(source.table), source.sheets, source.ending == "line", tuple(sorted(hidden))
    )
