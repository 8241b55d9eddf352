"""Which column names a row, which are worth asking about, and which are only answered."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import Column
from askwise.database.inference.columns import is_identifier
from askwise.database.units import CURRENCIES, DATE

MAX_SLOTS = 32
DEFAULT_SLOTS = 8
_SAMPLE = 20_000  # rows enough to judge a column by
_WORTH = 0.3  # below this, a question is put only if there are hardly any others

# What headers say of a column, matched against its label.
_NAMES = (r"(.* )?(name|title)", r"product|item|model")
_WANTED = (
    r"(.* )?(area|bedrooms|brand|carat|category|city|colou?r|company|cuisine|food|fuel|genre"
    r"|kind|location|make|manufacturer|material|memory|passengers|ram|seats|size|storage|style"
    r"|type|hard disk|inches|vintage|year|origin|destination"
    r"|species|gender|sleeps|specialty|transmission)"
)
_PRICE = r"(?!minimum|maximum|cost|purchase|wholesale)(.* )?(price|rent|fare)( .*)?|cost"
_BOOKKEEPING = (
    r"(.* )?(count|created|updated|quantity|stock|margin|profit|sold|supplier|vendor|warehouse)"
    r"( .*)?|(cost|purchase|wholesale) price|(net|our) cost|(.* )?address|column \d+|."
)


def assign_roles(
    columns: Sequence[Column], slots: Collection[str] | None, noun: str, naming: str | None
) -> list[Column]:
    """The columns with their roles. `slots` and `naming` are the user's choices, if any."""
    if slots is not None and not 0 < len(slots) <= MAX_SLOTS:
        raise ValueError(f"{len(slots)} slots were named; a task has from 1 to {MAX_SLOTS}")
    free = [column for column in columns if column.name not in (slots or ())]
    name = next((column for column in free if column.name == naming), None)
    name = name or _name_column(free, noun, alone=len(columns) == 1)
    told = {c.name for c in free if c.kind == "text" or not c.values or _is_serial(c)}
    if slots is None:
        slots = _choose_slots([c for c in columns if c is not name and c.name not in told])
    if not slots:
        raise ValueError(
            "it has no usable column: a question needs a category, a number or a yes/no column "
            "whose cells differ, and these are names, codes, free text or all the same"
        )
    assigned = []
    for column in columns:
        if column.name in slots:
            if not column.values:
                raise ValueError(f"column {column.name!r} is empty, so it cannot be a slot")
            kind = "category" if column.kind == "text" else column.kind
            assigned.append(replace(column, role="ask", kind=kind))
        elif column is name:
            assigned.append(replace(column, role="name", kind="text", numbers=np.empty(0)))
        else:
            assigned.append(replace(column, role="answer" if column.name in told else "filter"))
    return [replace(column, interest=interest_of(column)) for column in assigned]


def price_of(columns: Iterable[Column]) -> str | None:
    """The column that the customer pays."""
    prices = [c.name for c in columns if c.kind == "number" and _says(_PRICE, c)]
    return min(prices, key=len, default=None)


def interest_of(column: Column) -> float:
    """How likely a caller is to have a wish for the column, and to know the answer."""
    return 0.0 if column.kind == "text" or not column.values else _answerable(column) / 1.5


def is_bookkeeping(column: Column) -> bool:
    """Is it kept for the shop's own use, as a supplier or a margin is?"""
    return _says(_BOOKKEEPING, column) or is_identifier(column.name)


def _says(pattern: str, column: Column) -> bool:
    return bool(re.fullmatch(pattern, column.label.lower()))


def _words(column: Column) -> float:
    """How many words a value has, on average."""
    return len(" ".join(sample := column.values[:500]).split()) / max(len(sample), 1)


def _is_serial(column: Column) -> bool:
    """Is it numbers that only tell rows apart, such as 1, 2, 3 or 80417, 80422, 91730?"""
    numbers = column.numbers
    if not 4 < len(numbers) == len(column.codes) or column.unit or _says(_PRICE, column):
        return False
    if not all(map(str.isdigit, column.values)) or _says(_WANTED, column):
        return False
    counts_up = len(numbers) > 8 and numbers[-1] - numbers[0] < 1.1 * len(numbers)
    return bool(counts_up or len(column.values[0]) == len(column.values[-1]) > 6)


def _name_column(columns: Sequence[Column], noun: str, alone: bool) -> Column | None:
    """The column that a row is called by: the one headed so, or the first that tells rows apart."""
    ranked: list[tuple[int, Column]] = []
    for column in columns:
        if column.kind not in ("category", "text") or is_identifier(column.name) or alone:
            continue
        rows = len(column.codes)
        sample, share = column.values[:500], len(column.values) / rows
        codes = sum(bool(re.fullmatch(r"\S*\d.*|.*(@|://).*", v)) for v in sample) > len(sample) / 2
        if _says(_NAMES[0], column) and len(sample) > min(12, rows / 4):
            ranked.append((0 if share > 0.5 or " " not in column.label else 2, column))
        elif _says(f"{_NAMES[1]}|{re.escape(noun)}", column) and share > 0.4:
            ranked.append((1, column))
        elif _says("(street )?address", column) and share > 0.5:
            ranked.append((4, column))
        elif (
            share > 0.8
            and _words(column) <= 6
            and not codes
            and not _says("(.* )?(address|notes?)", column)
        ):
            plain = column.kind == "category" and (_says(_WANTED, column) or len(sample) < 5)
            ranked += [] if plain else [(3, column)]
    if not ranked:
        return None
    rank, best = min(ranked, key=lambda pair: pair[0])
    first = range(min(len(best.codes), 100))
    for _, other in ranked:  # "Acura Integra" is a better name than "Integra"
        if rank and sum(best.cell(row) in other.cell(row)[1:] for row in first) > 0.8 * len(first):
            return other
    return best


def _choose_slots(columns: Sequence[Column]) -> list[str]:
    """The best questions, leaving out any whose answer another has given already."""
    columns = [column for column in columns if len(column.values) > 1 and column.unit != DATE]
    if not columns:
        return []
    step = len(columns[0].codes) // _SAMPLE + 1
    answers = {c.name: c.options()[1][::step].astype(np.int64) + 1 for c in columns}
    worth = {c.name: _worth(c, answers[c.name]) for c in columns}
    chosen: list[Column] = []
    for column in sorted(columns, key=lambda c: -round(worth[c.name], 1)):
        if len(chosen) == DEFAULT_SLOTS or (len(chosen) >= 3 and worth[column.name] < _WORTH):
            continue
        if not any(_redundant(column, other, answers, step) for other in chosen):
            chosen.append(column)
    return [column.name for column in chosen]


def _answerable(column: Column) -> float:
    if _says(_PRICE, column):
        answerable = 1.3
    elif _says(_WANTED, column):
        answerable = 0.6 if column.continuous else 1.3
    elif is_bookkeeping(column):
        answerable = 0.1
    elif column.kind == "number" and (column.continuous or len(column.values) > 10):
        answerable = 0.9 if column.unit in CURRENCIES else 0.4 if column.unit else 0.25
    else:
        answerable = {"flag": 0.8, "number": 0.7}.get(column.kind, 1.0)
    return answerable


def _worth(column: Column, answers: NDArray[np.int64]) -> float:
    answerable = _answerable(column)
    answerable *= 0.5 if _words(column) > 3 else 0.8 if answers.max() > 50 else 1
    information = min(_entropy(answers[answers > 0]), 2)
    return float(answerable * (information / 2) ** 0.3 * (answers > 0).mean() ** 0.5)


def _redundant(
    one: Column, other: Column, answers: dict[str, NDArray[np.int64]], step: int
) -> bool:
    """Do two columns say the same: numbers that rise together, or values that pair off?"""
    a, b = one.codes[::step], other.codes[::step]
    both = (a >= 0) & (b >= 0)
    if both.sum() < 12:  # too few rows to tell sameness from chance
        return False
    if one.kind == other.kind == "number" and np.ptp(a[both]) and np.ptp(b[both]):
        budget = _says(_PRICE, one) != _says(_PRICE, other)  # a wish of its own, whatever it buys
        return bool(abs(np.corrcoef(a[both], b[both])[0, 1]) > (0.995 if budget else 0.9))
    x, y = answers[one.name][both], answers[other.name][both]
    joint = _entropy(x * (y.max() + 1) + y)
    return joint > 0 and min(_entropy(x), _entropy(y)) > 0.93 * joint


def _entropy(answers: NDArray[np.int64]) -> float:
    shares = np.unique(answers, return_counts=True)[1] / max(len(answers), 1)
    return float(-(shares * np.log2(shares)).sum())
