"""Read a column of dates, of times of day or of lengths of time, as numbers."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import filterfalse, islice
from statistics import median
from typing import TypeAlias

from askwise.database.inference.contents import FIGURE
from askwise.database.inference.numbers import STRAYS
from askwise.database.units import (
    CLOCK,
    DATE,
    DAYS,
    convert,
    parse_date,
    parse_digits,
    parse_time,
    split_quantity,
    symbol,
)

Numbers: TypeAlias = dict[str, float]

_WHEN = re.compile(r"time|\bend|leav|showing|slot|kick")
_STARTING = re.compile(r"start|begin|depart|arriv|open|clos")
_HOW_LONG = re.compile(
    r"duration|length|total|\b(run|lap|prep|cook|travel|journey|flight|wait|play)"
)
_DATED = re.compile(r"\b(date|day|from|until|due|when|end|start|depart|arriv|expir|available)")
_RECORDED = re.compile(r"\b(creat|updat|modif|added|edited|timestamp)")  # no caller asks by these
_SPAN = re.compile(r"(\d+) ?(?:h|hrs?|hours?) ?(\d\d?|(?=$))(?: ?m[a-z]*)?", re.IGNORECASE)
_STOPWATCH = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?")
_AGED = re.compile(r"\bage\b")
_AGE_PART = re.compile(r"(\d+(?:\.\d+)?) ?([ymwd])[a-z]*\.?(?:,? (?:and )?|(?=\d)|$)")
_YEARS = re.compile(r"\d\d?(\.\d+)?")
_IN_A_YEAR = {"y": 1, "m": 12, "w": 52, "d": 365}
_MOST_MIXED = 1_000  # distinct cells, in a column that was typed by hand
_SERIAL = re.compile(r"[2-7]\d{4}")  # a date as a spreadsheet counts it
_EXCEL_EPOCH = datetime(1899, 12, 30).toordinal()
_AT_ONCE = re.compile(r"(?i)(available )?(now|today|immediate(ly)?|asap)")
_LONG_AGO = datetime(2000, 1, 1).toordinal()
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b|(?<=Sep)t\b")
_DAY_FIRST = [f"%d{mark}%m{mark}%{year}" for mark in "/-." for year in "Yy"]
_MONTH_FIRST = [f"%m{mark}%d{mark}%{year}" for mark in "/-" for year in "Yy"]
_WORDED = [
    form.replace("%b", month)
    for form in ("%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y")
    for month in ("%b", "%B")
]


def read_times(label: str, cells: list[str], older: Sequence[str]) -> tuple[Numbers, str] | None:
    """The number that each cell spells, and their unit.

    The header says what "3:45" is, and the column's `older` values what "3/4/2027" is.
    """
    words = set(islice(filterfalse(FIGURE.search, cells[:1000]), STRAYS + 1))
    if len(words) > STRAYS or 2 * len(words) >= len(cells):
        return None
    label, joined = label.lower(), "\n".join(cells).lower()
    texts = [text for text in cells if text not in words]
    timed = _HOW_LONG.search(label) and not _STARTING.search(label)
    headed = not timed and (_WHEN.search(label) or _STARTING.search(label))
    if _AGED.search(label) and (years := _ages(texts)):
        return years, "year"
    if ("m" in "".join(texts[:50]).lower() or (headed and ":" in joined)) and (
        hours := _each(parse_time, texts)
    ):
        return hours, CLOCK
    if timed and ":" in joined and (minutes := _each(_stopwatch, texts)):
        return minutes, "min"
    if re.search(r"\d ?h[a-z]* ?\d|½ ?h", joined) and (minutes := _each(_span, texts)):
        return minutes, "min"
    if _RECORDED.search(label):
        return None
    dated, known = bool(_DATED.search(label)), [*filter(FIGURE.search, older)]
    days = _each(parse_date, texts) or _dates(texts, dated)
    if not days and known:
        days = _dates(texts + known, dated)
    if not days and dated:
        days = _mixed_dates(texts)
    if not days and re.search(r"\bdate$", label) and all(map(_SERIAL.fullmatch, texts)):
        days = {text: int(text) + _EXCEL_EPOCH for text in texts}
    if not days or not all(int(days[text]) in DAYS for text in texts):
        return None
    at_once = {word: _LONG_AGO for word in words if _AT_ONCE.fullmatch(word) and "avail" in label}
    return {text: days[text] for text in texts} | at_once, DATE


def _each(parse: Callable[[str], float | None], texts: Iterable[str]) -> Numbers | None:
    numbers = {}
    for text in texts:
        if (number := parse(text)) is None:
            return None
        numbers[text] = number
    return numbers


def _ages(texts: list[str]) -> Numbers | None:
    """Ages that take more than one unit between them: "3 years", "1y 2m", "9 weeks old"."""
    parts = {text: _AGE_PART.findall(text.lower()) for text in texts}
    units = {unit for each in parts.values() for _, unit in each}
    bare = {text: [(text, "y")] for text in texts if "y" in units and _YEARS.fullmatch(text)}
    rests = {_AGE_PART.sub("", text.lower()) for text in texts if text not in bare}
    if len(units) < 2 or not rests <= {"", "old"}:
        return None
    parts |= bare
    return {
        text: round(sum(float(count) / _IN_A_YEAR[unit] for count, unit in each), 3)
        for text, each in parts.items()
    }


def _stopwatch(text: str) -> float | None:
    """Without seconds, "3:45" is taken for hours only among round minutes: it may be a song."""
    if not (match := _STOPWATCH.fullmatch(text)) or not (match[3] or int(match[2]) % 5 == 0):
        return None
    return int(match[1]) * 60 + int(match[2]) + int(match[3] or 0) / 60


def _span(text: str) -> float | None:
    if match := _SPAN.fullmatch(text):
        return int(match[1]) * 60 + int(match[2] or 0)
    digits, written = split_quantity(re.sub(" ?½", ".5", text)) or ("0", "")
    number = parse_digits(digits)
    return None if number is None else convert(number, symbol(written, "min") or "", "min")


def _dates(texts: list[str], dated: bool) -> Numbers | None:
    """Dates in the one way that fits them all. If 3/4/2027 stays in doubt, they are only text.

    A year of two digits needs a `dated` header: 1.2.10 may be a version.
    """

    def read(form: str) -> Numbers | None:
        with suppress(ValueError):
            return {text: datetime.strptime(text, form).toordinal() for text in texts}
        return None

    if not re.search(r"\d.*[-/. ]\d\d+$", texts[0]):
        return None
    forms = [f for f in (*_DAY_FIRST, *_MONTH_FIRST, "%Y/%m/%d", *_WORDED) if dated or "%Y" in f]
    found = [*filter(None, map(read, forms))]
    return found[0] if found and all(days == found[0] for days in found) else None


def _mixed_dates(texts: list[str]) -> Numbers | None:
    """Dates in words beside those in figures. One with no year lies nearest to the others."""
    if len(texts) > _MOST_MIXED:
        return None
    worded = [text for text in texts if re.search("[A-Za-z]{3}", text)]
    figures = [text for text in texts if text not in worded and not parse_date(text)]
    days = _dates(figures, dated=True) if figures else {}
    if days is None:
        return None
    days |= {text: day for text in texts if (day := parse_date(text) or _worded_date(text))}
    if not days:
        return None
    middle = median(days.values())
    year = datetime.fromordinal(int(middle)).year
    for text in (text for text in texts if text not in days):
        near = [day for step in (-1, 0, 1) if (day := _worded_date(f"{text} {year + step}"))]
        if not near:
            return None
        days[text] = min(near, key=lambda day: abs(day - middle))
    return days


def _worded_date(text: str) -> float | None:
    for form in _WORDED:
        with suppress(ValueError):
            return datetime.strptime(_ORDINAL.sub("", text), form).toordinal()
    return None
