"""Stretches of time: "in the morning", "in June", "after the tenth of May"."""

import calendar
from collections.abc import Iterator
from datetime import date

import numpy as np
from msgspec.structs import replace
from num2words import num2words

from askwise.database.catalogue import Catalogue, Column
from askwise.database.units import CLOCK, DATE
from askwise.runtime.language.english import Doubt, Symbol, expand
from askwise.runtime.language.names import topic_columns
from askwise.runtime.language.understanding.reading import NEGATIVE, OPPOSITE, Reading

HOURS = {"morning": (0, 12), "afternoon": (12, 17), "evening": (17, 24)}
MONTHS = [month.lower() for month in calendar.month_name]  # from 1
_BOUNDS = {"after": "over", "since": "at_least", "before": "under"}


def period_phrases(catalogue: Catalogue) -> Iterator[tuple[str, Symbol]]:
    """The phrases that a table gains by having times, dates or years."""
    columns = [column for column in catalogue.columns.values() if column.role != "answer"]
    clocks, dates = (tuple(c.name for c in columns if c.unit == unit) for unit in (CLOCK, DATE))
    years = tuple(c.name for c in topic_columns(catalogue, "year") if c.kind == "number")
    if clocks or years:  # a number that comes "after" or "before" is one of these
        yield from ((word, Symbol(kind, columns=clocks + years)) for word, kind in _BOUNDS.items())
    if clocks or dates:
        yield "by", Symbol("at_most", columns=clocks)
    if clocks:
        for word in HOURS:
            for phrase in expand(f"[in the] {word}, {word}s"):
                yield phrase, Symbol("period", columns=clocks, grade=word)
    if dates:
        yield "from", Symbol("at_least")
        for day in range(6, 32):  # the language has the first five
            ordinal = Symbol("ordinal", Doubt.SOME, number=day)
            yield from ((phrase, ordinal) for phrase in expand(f"[the] {_nth(day)}"))
        for month in MONTHS[1:]:
            doubt = Doubt.MUCH if month == "may" else Doubt.NONE
            yield month, Symbol("period", doubt, dates, grade=month)
            for day in range(calendar.monthrange(2000, MONTHS.index(month))[1] + 1):
                symbol = Symbol("period", columns=dates, number=day, grade=month)
                yield from ((phrase, symbol) for phrase in expand(_ways(month, day)))


def _ways(month: str, day: int) -> str:
    if not day:
        return f"(in|during|for) {month}"
    nth = _nth(day)
    return f"[the] {nth} [of] {month}, {month} [the] {nth}, {day} {month}, {month} {day}"


def _nth(day: int) -> str:
    ways = (num2words(day, to=form).replace("-", " ") for form in ("ordinal", "ordinal_num"))
    return f"({'|'.join(ways)})"


def read_period(reading: Reading, symbol: Symbol) -> None:
    """A period, or a range of them, for the column that is named or asked about, or the first."""
    column, before = reading.columns[symbol.columns[0]], reading.peek(-2)
    start, end = _edges(reading, column, symbol, column.numbers[0])
    joint, last = reading.peek(), reading.symbols[reading.at + 1]
    bare = last.kind in ("ordinal", "number") and not last.units
    if bare and 0 < symbol.number < last.number < 32:
        last = replace(symbol, number=last.number)  # "June 5th to 9th"
    if joint in ("to", "or", "and") and (last.kind, last.columns) == ("period", symbol.columns):
        reading.at += 2
        spans = joint == "to" or before == "between"
        other = _edges(reading, column, last, start if spans else column.numbers[0])
        if spans or other[0] == end or other[1] == start:  # a wish is one stretch, with no gap
            start, end, reading.bound = min(start, other[0]), max(end, other[1]), None
    named = reading.claim(symbol.columns.__contains__)
    column = reading.columns[reading.likeliest((named or symbol).columns)[0]]
    bound, reading.bound = reading.trailing() or reading.bound, None
    kind = bound.kind if bound else "at_most" if before == "to" else ""  # "until June"
    if reading.mode in NEGATIVE:  # what is left of the rows' times has to be one stretch too
        first, final = column.numbers[0], np.nanmax(column.numbers)
        side = "over" if start <= first else "under" if end > final else ""
        kind, reading.mode = OPPOSITE.get(kind, side) or "none", ""
    edges = {
        "over": [(end, "at_least")],
        "at_least": [(start, "at_least")],
        "under": [(start, "under")],
        "at_most": [(end, "under")],
        "none": [],
    }
    for edge, op in edges.get(kind, [(start, "at_least"), (end, "under")]):
        reading.mention([column.name], [column.spell(edge)], op)


def _edges(reading: Reading, column: Column, period: Symbol, since: float) -> tuple[float, float]:
    """Where a period starts and ends. Unless a year follows, it is the nearest to the rows."""
    if period.grade in HOURS:
        return HOURS[period.grade]
    month, day, after = MONTHS.index(period.grade), int(period.number), reading.symbols[reading.at]

    def edges(year: int) -> tuple[float, float]:
        start = date(year, month, 1).toordinal() + max(day - 1, 0)
        return start, start + (1 if day else calendar.monthrange(year, month)[1])

    if after.kind == "number" and not after.units and 1900 < after.number < 2100:
        return edges(int(reading.take().number))
    year, until = date.fromordinal(int(since)).year, max(since, np.nanmax(column.numbers))
    choices = map(edges, (year, year + 1))
    return min(choices, key=lambda edge: max(since + 1 - edge[1], edge[0] - until, 0))
