"""Numbers that stand for more than themselves: ranges, minimums and capacities."""

import re
from collections.abc import Sequence

from askwise.database.column import Column, Sense
from askwise.database.inference.headers import meaning_of
from askwise.database.units import CURRENCIES, DATE, UNITS, parse_time

MAX_RANGES = 200  # distinct cells, since a question lists ranges and cannot put them in bands
_BETWEEN = re.compile(r"(?i)(?:from )?(.*\d.*?)(?: ?[\u2013\u2014] ?| to | - )(.*\d.*)")
_HYPHENED = re.compile(r"([^-]*\d[^-]*)-(\W?\d[^-]*)")
_TWO_PRICES = re.compile(r"([$£€][\d.]+) ?/ ?([$£€][\d.]+)")  # for a small one and a large one
_UPWARD = re.compile(r"(?i)(.*\d.*?) ?(?:\+|and (?:over|up|above|older)|or more)( \w+)?")
_DOWNWARD = re.compile(r"(?i)up to (.*\d.*)")
_UNIT = re.compile(r"(?<=\d) ?[^\d:.,/]+$")


def split_ranges(texts: Sequence[str]) -> list[tuple[str, str]] | None:
    """Each text's two ends, if any text is a range. An open end is empty."""
    if len(texts) > MAX_RANGES or any(len(text) > 60 for text in texts):
        return None
    ends = [ends_of(text) for text in texts]
    return ends if any(low != high for low, high in ends) else None


def ends_of(text: str) -> tuple[str, str]:
    """A range's two ends, or any other text twice."""
    if (
        between := _BETWEEN.fullmatch(text)
        or _HYPHENED.fullmatch(text)
        or _TWO_PRICES.fullmatch(text)
    ):
        low, high = between[1].strip(), between[2].strip()
        unit = _UNIT.search(high)
        if _UNIT.search(low) and not unit:  # a code, such as "10W-40"
            return text, text
        if not (unit and low[-1].isdigit()):
            return low, high
        start, end = parse_time(low + unit[0]), parse_time(high)
        spans_noon = start is not None and end is not None and start > end  # "9-5pm"
        return low + ("am" if spans_noon else unit[0]), high
    if upward := _UPWARD.fullmatch(text):
        return upward[1] + (upward[2] or ""), ""
    if downward := _DOWNWARD.fullmatch(text):
        return "", downward[1]
    return text, text


def sense_of(column: Column) -> Sense:
    """Whether a column's numbers are the least or the most that a row allows."""
    meaning = meaning_of(column.label)
    if column.unit in CURRENCIES or meaning.has("price", "rating"):
        return "exact"
    if meaning.has("minimum") or (column.unit == DATE and meaning.is_only("sellable")):
        return "minimum"
    people = column.unit not in UNITS and meaning.is_only("capacity", "thing", "venue")
    return "capacity" if meaning.has("maximum") or people else "exact"
