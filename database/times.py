"""Read a column of dates, of times of day or of lengths of time, as numbers."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import TypeAlias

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

_WHEN = re.compile(r"time|start|begin|\bend|depart|arriv|leav|open|clos|showing|slot|kick")
_HOW_LONG = re.compile(r"duration|length|total|run|lap|prep|cook|travel|journey|flight|wait|play")
_RECORDED = re.compile(r"creat|updat|modif|added|edited|stamp|last ")  # no caller searches by these
_SPAN = re.compile(r"(\d+) ?(?:h|hrs?|hours?) ?(\d\d?|(?=$))(?: ?m[a-z]*)?", re.IGNORECASE)
_STOPWATCH = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?")
_EXCEL_EPOCH = datetime(1899, 12, 30).toordinal()
_DAY_FIRST = [f"%d{mark}%m{mark}%{year}" for mark in "/-." for year in "Yy"]
_MONTH_FIRST = [f"%m{mark}%d{mark}%{year}" for mark in "/-" for year in "Yy"]
_WORDED = [
    form.replace("%b", month)
    for form in ("%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y")
    for month in ("%b", "%B")
]


def read_times(label: str, texts: list[str]) -> tuple[Numbers, str] | None:
    """The number that each text spells, and their unit. The header says what "3:45" is."""
    label, sample = label.lower(), " ".join(texts[:50]).lower()
    timed = bool(_HOW_LONG.search(label))
    clocked = "m" in sample or (":" in sample and _WHEN.search(label) and not timed)
    if clocked and (hours := _each(parse_time, texts)):
        return hours, CLOCK
    if timed and ":" in sample and (minutes := _each(_stopwatch, texts)):
        return minutes, "min"
    if re.search(r"\d ?h[a-z]* ?\d|½ ?h", sample) and (minutes := _each(_span, texts)):
        return minutes, "min"
    days = None if _RECORDED.search(label) else _each(parse_date, texts) or _dates(texts)
    if not days and label.endswith("date") and all(re.fullmatch(r"[2-7]\d{4}", t) for t in texts):
        days = {text: int(text) + _EXCEL_EPOCH for text in texts}  # as a spreadsheet counts them
    return (days, DATE) if days and all(int(day) in DAYS for day in days.values()) else None


def _each(parse: Callable[[str], float | None], texts: Iterable[str]) -> Numbers | None:
    numbers = {}
    for text in texts:
        if (number := parse(text)) is None:
            return None
        numbers[text] = number
    return numbers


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


def _dates(texts: list[str]) -> Numbers | None:
    """Dates in the one way that fits them all. If 3/4/2027 stays in doubt, they are only text."""

    def read(form: str) -> Numbers | None:
        with suppress(ValueError):
            return {text: datetime.strptime(text, form).toordinal() for text in texts}
        return None

    if not texts or not re.search(r"\d.*[-/. ]\d\d+$", texts[0]):
        return None
    found = [*filter(None, map(read, (*_DAY_FIRST, *_MONTH_FIRST, "%Y/%m/%d", *_WORDED)))]
    return found[0] if found and all(days == found[0] for days in found) else None
