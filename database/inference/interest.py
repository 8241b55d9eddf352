"""How likely a caller is to have a wish for a column, and to know the answer.

The header's meaning gives a first figure. The cells lower it where a wish would be hard to give.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from askwise.database.column import Column
from askwise.database.inference import contents
from askwise.database.inference.headers import HeaderMeaning, meaning_of
from askwise.database.units import CLOCK, CURRENCIES, DATE

# By the kind of a header's last known word, in the order in which kinds are tried.
_BY_MEANING = {
    "place": 0.9,
    "sort": 0.85,
    "when": 0.8,
    "capacity": 0.75,
    "size": 0.7,
    "brand": 0.65,
    "taste": 0.6,
    "location": 0.55,
    "credit": 0.5,
    "thing": 0.4,
    "name": 0.3,
    "rating": 0.3,
    "amenity": 0.3,
    "schedule": 0.25,
    "landmark": 0.25,
    "measure": 0.15,
    "tag": 0.15,
}
_PRICE = 0.7
_MINIMUM = 0.4
_STANDARD = 0.25
_STARTING_TIME = 0.55
_TIME_OF_DAY = 0.35
_FLAG = 0.35
_UNKNOWN_WORDS = 0.5
_UNKNOWN_NUMBERS = 0.3
_OBSCURE = 0.1
_PROVENANCE = 0.2  # of a place's interest, where it only says where the goods come from
_MANY = 30  # distinct cells
_STANDARDS, _ROWS_EACH = 8, 10  # the most values of a measure that is a choice, and rows for each
_KNOWN = 25  # names, such as makers, among which a caller may have a favourite
_SECOND = re.compile(r"^secondary | [2-9]$")  # "secondary breed", "color 2"


def interest_of(column: Column, is_price: bool = False) -> float:
    """From 0 to 1."""
    meaning = meaning_of(column.label)
    told = column.role == "name" or meaning.ends_in("description", "address", "phone")
    told |= column.label == "option"  # it means something else for each product
    told |= column.label == "shipping weight"
    if told or not column.values:
        return 0.0
    interest = _PRICE if is_price else _by_header(column, meaning)
    if column.kind != "number":
        figures = len(column.values) > _MANY and contents.are_amounts(column.values)
        rare = len(column.values) > max(0.8 * len(column.codes), 12)
        if figures or rare or column.kind == "text" or contents.mean_words(column.values) > 3:
            interest *= 0.3 if figures else 0.5
        elif not meaning.has("place", "location", "sort", "when"):  # callers bring their own
            interest *= _share_known(column)
    if _SECOND.search(column.label):
        interest *= 0.3
    filled = float((column.codes >= 0).mean())
    return round(interest * float(filled**0.5), 3)


def with_provenance_lowered(columns: Sequence[Column]) -> list[Column]:
    """A flat's region matters to every caller, but a wine's to fewer than its colour or price."""
    if not any(meaning_of(column.label).is_only("grower") for column in columns):
        return list(columns)
    return [
        replace(column, interest=round(column.interest * _PROVENANCE, 3))
        if meaning_of(column.label).is_only("place")
        else column
        for column in columns
    ]


def _share_known(column: Column) -> float:
    """The share of rows that have one of the commonest values. Few callers could name the rest."""
    return float(np.mean(column.codes[column.codes >= 0] < _KNOWN))


def _by_header(column: Column, meaning: HeaderMeaning) -> float:
    if column.polar:
        return _FLAG
    if column.unit == CLOCK:
        return _STARTING_TIME if meaning.has("when") else _TIME_OF_DAY
    if column.unit == DATE:  # only some callers have a return or an end in mind
        return _BY_MEANING["schedule" if meaning.has("schedule") else "when"]
    if column.kind == "number":
        return _of_numbers(column, meaning)
    if meaning.has("price", "either_cost"):  # "cheap", "moderate"
        return _PRICE
    if meaning.is_only("location"):
        return _BY_MEANING["place"]
    return _by_meaning(meaning) or _UNKNOWN_WORDS


def _of_numbers(column: Column, meaning: HeaderMeaning) -> float:
    """People know the sizes and years that they want, and few other numbers."""
    if column.unit in CURRENCIES or meaning.has("price", "either_cost", "extra"):
        return _OBSCURE
    if column.sense == "minimum":
        return _MINIMUM
    if meaning.is_only("size", "capacity", "taste", "thing", "maximum", "tariff"):
        known = _by_meaning(meaning) or _OBSCURE
        return known * 0.8 if column.continuous else known
    if meaning.has("rating"):
        return _OBSCURE if column.label.startswith("number") else _BY_MEANING["rating"]
    if meaning.has("measure"):  # where goods come in a few sizes or speeds, people choose one
        is_standard = len(column.values) <= min(_STANDARDS, len(column.codes) / _ROWS_EACH)
        return _STANDARD if is_standard else _BY_MEANING["measure"]
    if len(column.values) > 10:
        return _OBSCURE
    return min(_by_meaning(meaning) or _UNKNOWN_NUMBERS, _UNKNOWN_WORDS)


def _by_meaning(meaning: HeaderMeaning) -> float | None:
    """People choose a type sooner than an engine type, and a color sooner than a trim color."""
    for term in reversed(meaning.terms):
        for kind, interest in _BY_MEANING.items():
            if kind in term and not (kind == "name" and len(meaning.terms) > 1):
                minor = {"measure", "amenity", "rating", "landmark", "person"} - term
                return interest * 0.7 if meaning.has(*minor) else interest
    return None
