"""Which of a table's sums is the one that the customer pays."""

import re
from collections.abc import Collection, Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from askwise.database.column import Column
from askwise.database.inference import contents
from askwise.database.inference.headers import PUBLIC, HeaderMeaning, meaning_of
from askwise.database.inference.labels import words_of
from askwise.database.inference.rates import rate_of
from askwise.database.table import Cells, Mask
from askwise.database.units import CURRENCIES, DATE, UNITS

_PRICES = ("price", "sale_price", "final_price", "list_price", "former_price")
_PRIVATE = ("cost", "supplier", "person", "secret", "record", "gone")
_RATE_IN_WORDS = re.compile(r"ly\b|annual|per [a-z]{3}")
_NOT_PAID = "a sum that is not the price"
_PERIODS = (r"hour", r"night|\bda(y|ily)", r"week(ly)?\b|\bpw", r"month|pcm", r"year|annual")


class Claim(IntEnum):
    """How surely a header names what the customer pays. The lowest claim wins."""

    SALE = 0  # "Sale price"
    FINAL = 1  # "Selling price"
    PLAIN = 2  # "Price", "Rent"
    TARIFF = 3  # "Price per week", "Child fare"
    REGULAR = 4  # "Regular price"
    LISTED = 5  # "RRP", or a price with a word that is not understood
    FEE = 6  # "Fee", "Rate"
    DOUBTFUL = 7  # "Cost", or money under an unknown header
    NONE = 8


class Pricing(NamedTuple):
    price: str | None
    sale: str | None  # a column whose cells, where filled, replace those of `price`
    withheld: dict[str, str]  # the other sums, with the reason


def is_sum(meaning: HeaderMeaning, cells: Cells) -> bool:
    """Whether a column holds money, by its header or by its signs."""
    if meaning.has(*_PRICES, "either_cost"):
        return contents.share(contents.FIGURE.search, cells.texts) >= 0.5
    return contents.are_money(cells.texts)


def choose_price(
    columns: Mapping[str, Column], header: Collection[str], given: str | None
) -> Pricing:
    """Settle the price among columns that callers might hear. `header` is the whole table's."""
    claims = {name: claim for name, c in columns.items() if (claim := _claim(c)) is not None}
    price, sale = (given, None) if given else _settle(claims, columns, header)
    withheld = {}
    for name, claim in claims.items():
        meaning = meaning_of(name)
        tariff = claim == Claim.TARIFF or meaning.is_only("tariff")
        tariff |= claim in (Claim.PLAIN, Claim.LISTED) and bool(rate_of(name))
        if name != price and not tariff and not _is_extra(meaning):
            withheld[name] = _NOT_PAID
    if sale:
        withheld[sale] = f"told as {price}, where it is filled in"
    for name, column in columns.items():
        if price and name != price and name not in claims and _shadows(column, columns[price]):
            withheld[name] = "it follows the price, as a cost would"
    return Pricing(price, sale, withheld)


def likeliest_price(columns: Iterable[Column]) -> str | None:
    """The price of a catalogue that does not record it, unless that is in doubt."""
    claims = {c.name: _claim(c) for c in columns if c.kind == "number"}
    best = _best({name: claim for name, claim in claims.items() if claim is not None})
    return best[0] if len(best) == 1 else None


def is_sale_price(name: str) -> bool:
    meaning = meaning_of(name)
    return meaning.has("sale_price") and meaning.is_only("sale_price", "thing")


def is_stock_list(header: Iterable[str]) -> bool:
    """Whether a table is of goods that are bought in and counted."""
    return any(
        m.has("cost", "supplier", "till") or m.is_only("count") for m in map(meaning_of, header)
    )


def discounted(regular: Column, sale: Column) -> Mask:
    """The rows on which the sale price holds. One of zero means that there is no sale."""
    amounts = sale.amounts()
    if (amounts > regular.amounts()).any():
        raise _doubt([regular.name, sale.name])
    return amounts > 0


def price_label(column: Column) -> str:
    """What to call the price: "Variant Price" and "Retail" are just the price, and rent is rent."""
    meaning = meaning_of(column.name)
    own_word = re.search("rent|fare|fee|tuition|cost|total", column.label)
    qualified = meaning.has("tariff") or _period(column.name) is not None
    label = column.label if own_word or qualified else "price"
    rate = rate_of(column.name)
    if rate and not _RATE_IN_WORDS.search(label):  # "price pw", "price per m 2"
        return f"{own_word[0] if own_word else 'price'} {rate}"
    return label


def tariff_label(column: Column) -> str:
    """What to call a second sum whose header lacks the word: "High Season pw", "Child"."""
    if column.unit not in CURRENCIES or not meaning_of(column.name).is_only("tariff"):
        return column.label
    when = [word for word in column.label.partition("per ")[0].split() if not rate_of(word)]
    return " ".join([*when, "price"]) if when else f"price {rate_of(column.name)}"


def _claim(column: Column) -> Claim | None:
    """None if the column is no sum of money."""
    meaning = meaning_of(column.name)
    if not _holds_money(meaning, column):
        return None
    if meaning.has(*_PRIVATE, "former_price") or _is_extra(meaning):
        return Claim.NONE
    if is_sale_price(column.name):
        return Claim.SALE
    if meaning.has("final_price"):
        return Claim.FINAL
    if meaning.has("price") and meaning.is_only("price", "thing"):
        return Claim.PLAIN
    tariff = meaning.has("price", "fee") and meaning.has("tariff")
    if tariff and meaning.is_only("price", "fee", "tariff", "thing"):
        return Claim.TARIFF
    if meaning.is_only("regular_price", "thing") and meaning.has("regular_price"):
        return Claim.REGULAR
    if meaning.has(*_PRICES):
        return Claim.LISTED
    return Claim.FEE if meaning.has("fee") and meaning.is_only("fee", "thing") else Claim.DOUBTFUL


def _holds_money(meaning: HeaderMeaning, column: Column) -> bool:
    texts = column.written[0]
    if not texts or column.kind == "flag" or contents.share(contents.FIGURE.search, texts) < 0.5:
        return False
    if column.unit in CURRENCIES or (not column.unit and contents.are_money(texts)):
        return True
    if column.unit == DATE or (column.unit in UNITS and not meaning.has("tariff")):
        return False
    if meaning.has("final_price") and "pric" not in column.name.lower():
        # "Sell" or "Asking" is a price only by itself: "Quantity to sell", "Sell through".
        return all(term and "count" not in term for term in meaning.terms)
    return (
        meaning.has(*_PRICES[:-1], "either_cost")
        or _is_fee(meaning, column)
        or (meaning.has("former_price") and not meaning.has(*PUBLIC))
    )


def _is_fee(meaning: HeaderMeaning, column: Column) -> bool:
    """Whether bare numbers headed "Rate" or "Fee" are money. Up to 10 they may be marks."""
    headed = meaning.has("fee") and meaning.is_only("fee", "tariff", "thing", "extra")
    return headed and column.kind == "number" and float(np.nanmax(column.numbers)) > 10


def _is_extra(meaning: HeaderMeaning) -> bool:
    """Whether customers pay it besides the price. "Shipping cost" may be what the shop pays."""
    return meaning.has("extra") and not meaning.has("either_cost", "sale_price")


def _best(claims: Mapping[str, Claim]) -> list[str]:
    best = min(claims.values(), default=Claim.NONE)
    names = [name for name, claim in claims.items() if claim == best != Claim.NONE]
    periods = [_period(name) for name in names]
    if names and None not in periods and len(set(periods)) == len(names):
        return [min(names, key=lambda name: _period(name) or 0)]  # one price, by the day or week
    return names


def _period(name: str) -> int | None:
    words = " ".join(words_of(name)).lower()
    return next((rank for rank, period in enumerate(_PERIODS) if re.search(period, words)), None)


def _settle(
    claims: Mapping[str, Claim], columns: Mapping[str, Column], header: Collection[str]
) -> tuple[str | None, str | None]:
    best = _best(claims)
    if not best:
        return None, None
    if not all(_agree(columns[best[0]], columns[name]) for name in best[1:]):
        raise _doubt(best)
    price = best[0]
    if claims[price] == Claim.SALE and not (columns[price].amounts() > 0).all():
        regular = _best({n: c for n, c in claims.items() if Claim.SALE < c < Claim.DOUBTFUL})
        if len(regular) > 1:
            raise _doubt(regular)
        return (regular[0], price) if regular else (price, None)
    if claims[price] == Claim.DOUBTFUL:
        return _doubtful_price(columns[price], columns, header), None
    return price, None


def _agree(one: Column, other: Column) -> bool:
    """Whether two columns give every row the same sum, so that either will do."""
    same_kind = one.kind == other.kind == "number" and one.unit == other.unit
    return same_kind and np.array_equal(one.amounts(), other.amounts(), equal_nan=True)


def _doubtful_price(
    column: Column, columns: Mapping[str, Column], header: Collection[str]
) -> str | None:
    """A lone "Cost" is what a course or a dish costs, but in a stock list it may be the shop's.

    Money under an unknown header is not taken for the price.
    """
    others = [meaning_of(name) for name in header if name != column.name]
    meaning = meaning_of(column.name)
    customers = meaning.is_only("either_cost", "tariff", "thing") and meaning.has("either_cost")
    if not customers or any(other.is_only(*_PRICES) for other in others):
        return None
    rivals = [name for name, other in columns.items() if _shadows(column, other, either=True)]
    if rivals:
        raise _doubt([column.name, *rivals])
    if is_stock_list(name for name in header if name != column.name):
        raise ValueError(
            f"{column.name!r} may be what the customer pays or what the business paid; say which "
            f'with `price = "{column.name}"` or `hidden = ["{column.name}"]` in a task file '
            "(`askwise init` takes --price and --hide)"
        )
    return column.name


def _shadows(lower: Column, higher: Column, either: bool = False) -> bool:
    """Whether unexplained numbers are a steady part of others, as a cost is of a price."""
    unexplained = higher if either else lower
    if lower is higher or {lower.kind, higher.kind} != {"number"}:
        return False
    if unexplained.unit or meaning_of(unexplained.name).has(*PUBLIC):
        return False
    low, high = lower.amounts(), higher.amounts()
    both = (low > 0) & (high > 0)
    if both.sum() < 2:
        return False
    parts = low[both] / high[both]
    return bool(((parts > 0.15) & (parts <= 1)).mean() > 0.9)


def _doubt(names: Iterable[str]) -> ValueError:
    *others, last = names
    return ValueError(
        f"{', '.join(map(repr, others))} and {last!r} could each be what the customer pays; say "
        f'which with `askwise init --price`, or `price = "{others[0]}"` in a task file'
    )
