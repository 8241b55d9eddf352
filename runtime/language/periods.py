"""Stretches of time: "in the morning", "in June", "after the tenth of May"."""

import calendar
from collections.abc import Iterator
from datetime import MAXYEAR, date

import numpy as np
from num2words import num2words

from askwise.database.catalogue import Catalogue, Column
from askwise.database.units import CLOCK, DATE
from askwise.runtime.language.english import Doubt, Symbol, expand
from askwise.runtime.language.names import topic_columns
from askwise.runtime.language.reading import NEGATIVE, Reading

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
        for month in MONTHS[1:]:
            doubt = Doubt.MUCH if month == "may" else Doubt.NONE
            yield month, Symbol("period", doubt, dates, grade=month)
            for day in range(32):
                symbol = Symbol("period", columns=dates, number=day, grade=month)
                yield from ((phrase, symbol) for phrase in expand(_ways(month, day)))


def _ways(month: str, day: int) -> str:
    if not day:
        return f"(in|during|for) {month}"
    nth = "|".join(num2words(day, to=form) for form in ("ordinal", "ordinal_num")).replace("-", " ")
    return f"[the] ({nth}) [of] {month}, {month} [the] ({nth}), {day} {month}, {month} {day}"


def read_period(reading: Reading, symbol: Symbol) -> None:
    """A period, or a range of them, for the column that is named or asked about, or the first."""
    column = reading.columns[symbol.columns[0]]
    ranged = reading.peek(-2) == "between"
    start, end = _edges(reading, column, symbol, column.numbers[0])
    if reading.peek() in ("to", "or", "and" * ranged) and reading.peek(1) == "period":
        last = reading.symbols[reading.at + 1]
        if last.columns == symbol.columns:
            reading.at += 2
            end = max(end, _edges(reading, column, last, start)[1])
    named = reading.claim(symbol.columns.__contains__)
    column = reading.columns[reading.likeliest((named or symbol).columns)[0]]
    bound, reading.bound = reading.trailing() or reading.bound, None
    edges = {
        "over": [(end, "at_least")],
        "at_least": [(start, "at_least")],
        "under": [(start, "under")],
        "at_most": [(end, "under")],
    }.get(bound.kind if bound else "", [(start, "at_least"), (end, "under")])
    for edge, kind in edges if reading.mode not in NEGATIVE else ():
        reading.mention([column.name], [column.spell(edge)], kind)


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
    years = range(year, min(year + 1, MAXYEAR) + 1)
    return min(map(edges, years), key=lambda edge: max(since + 1 - edge[1], edge[0] - until, 0))
