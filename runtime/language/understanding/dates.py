"""Days and stretches of days in a sentence: "tomorrow", "next Friday", "the 6th", "in June"."""

import calendar
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cache
from importlib.resources import files

from msgspec import Struct, toml
from num2words import num2words

from askwise.database.catalogue import Catalogue
from askwise.database.units import CLOCK, DATE
from askwise.runtime.language.english import expand, word_set
from askwise.runtime.language.understanding.candidates import Span
from askwise.runtime.language.words import split

MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_name) if name}
MONTHS |= {name[:3]: number for name, number in MONTHS.items()} | {"sept": 9}
WEEKDAYS = {name.lower(): number for number, name in enumerate(calendar.day_name)}
SATURDAY = 5


class DateWordings(Struct, frozen=True):
    patterns: dict[str, list[str]]
    days: dict[str, int]
    hours: dict[str, tuple[int, int]]


class Period(Struct, frozen=True):
    span: Span
    first: date
    days: int = 1


class _Phrase(Struct):
    span: Span
    kind: str
    parts: dict[str, str]  # the words of each {part} of its pattern


@cache
def wordings() -> DateWordings:
    source = files("askwise.runtime.language.en").joinpath("dates.toml")
    return toml.decode(source.read_bytes(), type=DateWordings)


@cache
def ordinals() -> dict[str, int]:
    """ "sixth" and "6th", up to 31, by their words as `split` gives them."""
    return {" ".join(split(way)): number for number in range(1, 32) for way in _nth(number)}


def date_phrases(catalogue: Catalogue) -> Iterator[str]:
    """What a grammar gains from a table's dates and times."""
    units = {column.unit for column in catalogue.columns.values() if column.role != "answer"}
    if CLOCK in units:
        yield from wordings().hours
    if DATE in units:
        yield from wordings().days
        yield from (name.lower() for name in (*calendar.month_name[1:], *calendar.day_name))
        yield from expand("(this|next) (week|weekend|month), the weekend, coming, days, weeks")
        yield from (way for number in range(1, 32) for way in _nth(number))


def find_periods(words: Sequence[str], today: date, stocked: tuple[date, date]) -> list[Period]:
    """`stocked` are the first and last of the rows' dates, which settle a year that is not said."""
    phrases = list(_find_phrases(words))
    months = [phrase for phrase in phrases if "month" in phrase.parts]
    periods: list[Period] = []
    for phrase in phrases:
        if phrase.kind == "date" and months and "month" not in phrase.parts:  # "5th to 9th of June"
            nearest = min(months, key=lambda other: abs(other.span.start - phrase.span.start))
            phrase.parts = nearest.parts | phrase.parts
        try:
            periods.append(Period(phrase.span, *_resolve(phrase, today, stocked)))
        except (ValueError, OverflowError):  # "the 31st of June"
            continue
    return periods


def _find_phrases(words: Sequence[str]) -> Iterator[_Phrase]:
    start, day_ended = 0, -2
    while start < len(words):
        rest = " ".join(words[start : start + 8]) + " "
        matches = [(match, kind) for kind, pattern in _patterns() if (match := pattern.match(rest))]
        runs_on = start == day_ended + 1 and words[day_ended] in word_set("joints")
        if matches:
            match, kind = max(matches, key=lambda each: each[0].end())
            parts = {name: text for name, text in match.groupdict().items() if text}
            phrase = _Phrase(Span(start, start + match[0].count(" ")), kind, parts)
        elif runs_on and words[start].isdigit():  # "June 5th to 9"
            phrase = _Phrase(Span(start, start + 1), "date", {"day": words[start]})
        else:
            start += 1
            continue
        yield phrase
        start = phrase.span.end
        day_ended = start if phrase.kind == "date" else -2


def _resolve(phrase: _Phrase, today: date, stocked: tuple[date, date]) -> tuple[date, int]:
    """A phrase's first day, and how many days it covers."""
    parts, later = phrase.parts, "next" in phrase.parts
    monday = today - timedelta(today.weekday()) + timedelta(weeks=later)
    match phrase.kind:
        case "relative":
            return today + timedelta(wordings().days[parts["relative"]]), 1
        case "days_ahead":
            return today + timedelta(_count(parts["count"])), 1
        case "weeks_ahead":
            return today + timedelta(weeks=_count(parts["count"])), 1
        case "week":
            return monday, 7
        case "weekend":
            return monday + timedelta(SATURDAY), 2
        case "weekday":
            day = monday + timedelta(WEEKDAYS[parts["weekday"]])
            return day if day >= today else day + timedelta(weeks=1), 1
    number = (ordinals().get(parts["day"]) or int(parts["day"])) if "day" in parts else 0
    if "month" in parts:
        month = MONTHS[parts["month"]]
        year = int(parts["year"]) if "year" in parts else _year(month, number, today, stocked)
    else:
        passed = 0 < number < today.day
        year, month = divmod(today.year * 12 + today.month - 1 + (later or passed), 12)
        month += 1
    return date(year, month, number or 1), 1 if number else calendar.monthrange(year, month)[1]


def _year(month: int, day: int, today: date, stocked: tuple[date, date]) -> int:
    """The year of the next such day or month, unless all the rows are in the past."""
    since = today if stocked[1] >= today else stocked[0].replace(day=1)
    passed = (month, day or 31) < (since.month, since.day)
    return since.year + passed


def _count(word: str) -> int:
    return int(word) if word.isdigit() else 1


def _nth(number: int) -> list[str]:
    return [num2words(number, to=form).replace("-", " ") for form in ("ordinal", "ordinal_num")]


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    nth = "|".join(ordinals())
    parts = {
        "month": f"(?P<month>{'|'.join(MONTHS)})",
        "weekday": f"(?P<weekday>{'|'.join(WEEKDAYS)})",
        "nth": f"(?P<day>{nth})",
        "day": rf"(?P<day>{nth}|[1-9]\d?)",
        "year": r"(?P<year>20\d\d)",
        "count": r"(?P<count>a|\d\d?)",
        "next": "(?P<next>next)",
    }
    patterns = wordings().patterns | {"relative": [f"(?P<relative>{'|'.join(wordings().days)})"]}
    return [
        (kind, re.compile(pattern.format(**parts) + " "))
        for kind, ways in patterns.items()
        for pattern in ways
    ]
