"""Which column names a row, which are worth asking about, and which are only answered."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from askwise.database.column import Column
from askwise.database.inference import contents
from askwise.database.inference.columns import is_identifier
from askwise.database.inference.headers import meaning_of
from askwise.database.inference.interest import with_provenance_lowered

MAX_SLOTS = 32
DEFAULT_SLOTS = 8
_SAMPLE = 20_000  # rows enough to judge a column by
_CODE = re.compile(r"\S*\d.*|.*(@|://).*")
_SHADED = re.compile(r"(colou?r|flavou?r|scent|fragrance)s?$")
_KIND = re.compile(
    r"((item|product|animal|property|vehicle|body) )?(type|kind|category)|species|department.*"
)
_KINDS = (
    "sort",
    "place",
    "location",
    "size",
    "taste",
)  # headers over kinds, however many there are
_LEAST_BITS = 0.3  # with less, nineteen rows in twenty give the same answer
_LEAST_FILLED = 0.2  # any answer rules out the rows whose cell is empty
_FEW_KINDS = 8
_FEW_TAGS = 12
_OWN_BRAND = 0.75  # of the rows
_WORTH = 0.2  # below this, a question is put only if there are hardly any others


def assign_roles(
    columns: Sequence[Column],
    slots: Collection[str] | None,
    noun: str,
    naming: str | None,
    price: str | None,
) -> list[Column]:
    """The columns with their roles. `slots` and `naming` are the user's choices, if any."""
    if slots is not None and not 0 < len(slots) <= MAX_SLOTS:
        raise ValueError(f"{len(slots)} slots were named; a task has from 1 to {MAX_SLOTS}")
    columns = with_provenance_lowered(columns)
    free = [column for column in columns if column.name not in (slots or ())]
    name = next((column for column in free if column.name == naming), None)
    if name is None and len(columns) > 1:
        name = _name_column(free, noun)
    told = {column.name for column in free if column.kind == "text" or not column.values}
    if slots is None:
        askable = [column for column in columns if column is not name and column.name not in told]
        slots = _choose_slots(askable, price)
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
            text = replace(column, kind="text", numbers=np.empty(0), sense="exact", highs=None)
            assigned.append(replace(text, role="name", interest=0.0))
        else:
            assigned.append(replace(column, role="answer" if column.name in told else "filter"))
    return assigned


def _name_column(columns: Sequence[Column], noun: str) -> Column | None:
    """The column that a row is called by: the one headed so, or the first that tells rows apart."""
    ranks = {c: rank for c in columns if (rank := _rank_as_name(c, noun)) is not None}
    if not ranks:
        return None
    best = min(ranks, key=lambda c: (ranks[c], "title" not in c.label.split()[1:]))
    first = range(min(len(best.codes), 100))
    for other in ranks if ranks[best] else ():  # "Acura Integra" is a better name than "Integra"
        if sum(best.cell(row) in other.cell(row)[1:] for row in first) > 0.8 * len(first):
            return other
    return best


def _rank_as_name(column: Column, noun: str) -> int | None:
    """How good a name the column is, from 0 for the best. None if it is no name at all."""
    meaning, values = meaning_of(column.name), column.values
    distinct = len(values) / len(column.codes)
    if column.kind not in ("category", "text"):
        return None
    if meaning.ends_in("address"):
        return 4 if distinct > 0.5 and contents.mean_words(values) > 2 else None
    if meaning.ends_in("description"):  # a stock list's "description" is often all the name it has
        return 5 if distinct > 0.3 and contents.mean_words(values) <= 14 else None
    if is_identifier(column.name) or meaning.ends_in("note", "amenity"):
        return None
    if meaning.has("landmark", "place") and meaning.has("name") and distinct < 0.5:
        return None
    is_own = column.label in ("product name", "item name") and len(values) > 3
    if is_own or (meaning.ends_in("name") and len(values) > min(12, len(column.codes) / 4)):
        own = distinct > 0.5 and not meaning.has("credit", "brand")  # "artist name"
        return 0 if own or meaning.is_only("name", "thing") else 2
    if (meaning.is_only("thing") or column.label.lower() in (noun, "item")) and distinct > 0.4:
        return 1
    codes = contents.share(_CODE.fullmatch, values) > 0.5
    plain = column.kind == "category" and (meaning.ends_in(*_KINDS) or len(values) < 5)
    if distinct > 0.8 and contents.mean_words(values) <= 6 and not (codes or plain):
        return 3
    # For want of a better, a gym's "Class" or a store's "Unit" will do.
    will_do = meaning.is_only("designation") or (meaning.is_only("taste") and not codes)
    return 6 if will_do and distinct > 0.8 and len(values) > _FEW_KINDS else None


def _choose_slots(columns: Sequence[Column], price: str | None) -> list[str]:
    """The best questions, leaving out any whose answer another has given already."""
    labels = {column.label for column in columns}
    sequels = {f"{label} {number}" for label in labels for number in range(2, 10)}  # "region 2"
    columns = [c for c in columns if len(c.values) > 1 and c.label not in sequels]
    if not columns:
        return []
    step = len(columns[0].codes) // _SAMPLE + 1
    answers = {c.name: c.options()[1][::step].astype(np.int64) + 1 for c in columns}
    worth = {c.name: _worth(c, answers[c.name]) for c in columns}
    chosen: list[Column] = []
    for column in sorted(columns, key=lambda c: -round(worth[c.name], 2)):
        enough = len(chosen) >= (3 if worth[column.name] else 1)
        if len(chosen) == DEFAULT_SLOTS or (enough and worth[column.name] < _WORTH):
            break
        budgets = {other: price in (column.name, other.name) for other in chosen}
        asked_alike = is_kind(column) and any(map(is_kind, chosen))
        repeated = any(_redundant(column, c, answers, step, budgets[c]) for c in chosen)
        if not asked_alike and not repeated:
            chosen.append(column)
    return [column.name for column in chosen]


def is_kind(column: Column) -> bool:
    """Whether its question is just "What kind?", which is put once."""
    return _KIND.fullmatch(column.label.lower()) is not None


def has_shades(column: Column) -> bool:
    """Whether a value takes in those that hold its words, as "blue" does "Marina Blue"."""
    return _SHADED.search(column.label.lower()) is not None


def are_tags(column: Column) -> bool:
    """Whether it is a shop's loose tags, which miss many rows that they fit."""
    return column.kind == "list" and column.label == "tags"


def are_allergens(column: Column) -> bool:
    return column.kind == "list" and "allergen" in column.label


def is_shelf(column: Column) -> bool:
    """Whether it says where the shop files a row: under a kind, or under tags."""
    return is_kind(column) or are_tags(column)


def is_own_brand(column: Column) -> bool:
    """Whether a brand is mostly the shop's own name, written in one way or in several."""
    if column.label != "brand" or not column.values:
        return False
    start = column.values[0].casefold()[:4]
    alike = [at for at, value in enumerate(column.values) if value.casefold().startswith(start)]
    return bool(np.isin(column.codes, alike).mean() >= _OWN_BRAND)


def _worth(column: Column, answers: NDArray[np.int64]) -> float:
    """How good a question is: callers have a wish, and the answer narrows the search."""
    information = min(_entropy(answers[answers > 0]), 2)
    if information < _LEAST_BITS or (answers > 0).mean() < _LEAST_FILLED:
        return 0
    if are_allergens(column):  # nobody wishes for one
        return 0
    if is_own_brand(column) or (are_tags(column) and len(column.values) > _FEW_TAGS):
        return 0
    return float(column.interest * (information / 2) ** 0.3)


def _redundant(
    one: Column, other: Column, answers: dict[str, NDArray[np.int64]], step: int, budget: bool
) -> bool:
    """Do two columns say the same: numbers that rise together, or values that pair off?

    A `budget` is a wish of its own, whatever it buys.
    """
    a, b = one.codes[::step], other.codes[::step]
    both = (a >= 0) & (b >= 0)
    if both.sum() < 12:  # too few rows to tell sameness from chance
        return False
    if one.kind == other.kind == "number" and np.ptp(a[both]) and np.ptp(b[both]):
        return bool(abs(np.corrcoef(a[both], b[both])[0, 1]) > (0.995 if budget else 0.9))
    if budget:
        return False
    x, y = answers[one.name][both], answers[other.name][both]
    joint = _entropy(x * (y.max() + 1) + y)
    return joint > 0 and min(_entropy(x), _entropy(y)) > 0.93 * joint


def _entropy(answers: NDArray[np.int64]) -> float:
    shares = np.unique(answers, return_counts=True)[1] / max(len(answers), 1)
    return float(-(shares * np.log2(shares)).sum())
