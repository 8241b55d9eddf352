"""Read a column as numbers, whatever its decimal mark, currency sign or units."""

import re
from collections import Counter
from collections.abc import Iterable

from askwise.database.table import Cells
from askwise.database.units import (
    CURRENCIES,
    UNITS,
    convert,
    parse_digits,
    split_quantity,
    symbol,
)

# What stands for an empty cell in any column, and what does so only among numbers or yes and no.
BLANK = frozenset((
    "-", "--", "---", "\u2013", "\u2014", "?", "N/A", "n/a", "NaN", "nan", "NULL", "null", r"\N",
    "#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!",
))  # fmt: skip
MISSING = BLANK | {
    case(word)
    for word in ("na", "n.a.", "unknown", "missing", "tbd", "tba", "tbc", ".")
    for case in (str.lower, str.upper, str.title)
}

_STRAYS = 5  # the distinct words that a column of numbers may hold, and 2% more
_SWAP = str.maketrans(",.", ".,")
_MARK = re.compile(r"(?<=\d)[.,](?=\d)")
_GAP = re.compile(r"(?<=\d)[ '\u2019](?=\d{3})")
_CODE = re.compile(r"^(0\d|\d{16})", re.MULTILINE)


def read_quantities(
    name: str, cells: Cells, decimal: str | None, stated: str, target: str
) -> tuple[Cells, dict[str, float], str] | None:
    """The cells written with a decimal point, the number that each spells, and its unit.

    None if they are not numbers. `stated` is the header's unit, and `target` the one to use.
    """
    texts, counts = list(cells.texts), cells.counts.tolist()
    parts: dict[int, tuple[str, str]] = {}
    units = {"": ""}
    uses: Counter[str] = Counter()
    for i, text in enumerate(texts):
        quantity = split_quantity(text) or (("0", "") if text.lower() == "free" else None)
        if quantity and quantity[1] not in units:
            units[quantity[1]] = _unit(text, quantity[1], stated)
        if quantity and units[quantity[1]] != "?":
            parts[i] = quantity
            uses[units[quantity[1]]] += counts[i]
        elif i - len(parts) >= _STRAYS + len(texts) // 50:
            return None
    digits = [digits for digits, _ in parts.values()]
    words = [text for i, text in enumerate(texts) if i not in parts]
    if len(parts) <= len(words) or _CODE.search("\n".join(digits)):
        return None
    if len(parts) < 5 * len(words) and any(
        re.search(r"\d", word) for word in words
    ):  # "90", "100", "535i"
        return None
    if len(money := sorted(uses.keys() & CURRENCIES)) > 1:
        raise ValueError(f"column {name!r} mixes currencies ({' and '.join(money)}); use one")
    unit = target or stated or _main_unit(uses)
    if any(used and convert(1, used, unit) is None for used in uses):
        return None
    marks = decimal_marks(digits) or {decimal or "?"}
    mark = marks.pop() if len(marks) == 1 else "?"
    numbers = {}
    bare = stated or _main_unit(uses) or unit
    for i, (figures, written) in parts.items():
        comma = mark == "," or (mark == "?" and _is_comma(name, figures, unit))
        if (number := parse_digits(figures.translate(_SWAP) if comma else figures)) is None:
            return None
        if comma:
            texts[i] = _MARK.sub(lambda found: found[0].translate(_SWAP), texts[i])
        if texts[i] != figures:
            texts[i] = _GAP.sub(",", texts[i])
        numbers[texts[i]] = convert(number, units[written] or bare, unit) or 0.0
    return cells if texts == cells.texts else Cells.of(texts, cells.codes), numbers, unit


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some of the texts must have: "1,5" proves one, and "1,500" none."""
    marks = set()
    for text in texts:
        if (("." in text and "." not in marks) or "," in text) and (parts := split_quantity(text)):
            point, comma = parse_digits(parts[0]), parse_digits(parts[0].translate(_SWAP))
            if (point is None) != (comma is None):
                marks.add("," if point is None else ".")
    return marks


def _is_comma(name: str, digits: str, unit: str) -> bool:
    """Has this one number a decimal comma, where its column and its file do not say?"""
    point, comma = parse_digits(digits), parse_digits(digits.translate(_SWAP))
    if point is None or comma is None or point == comma:
        return point is None
    if unit in CURRENCIES:  # prices do not have three decimals
        return comma > point
    raise ValueError(
        f"in column {name!r}, {digits} could be {point:g} or {comma:g}; say which with "
        '`askwise init --decimal`, or `decimal = "."` or `decimal = ","` in a task file'
    )


def _unit(text: str, written: str, stated: str) -> str:
    """The unit that a spelling stands for, or "?" if it makes the cell a code, like "4G"."""
    spaced = text.endswith(" " + written)
    if (known := symbol(written, stated)) and (spaced or written not in ("G", "M", "H")):
        return known
    word = spaced and written.isalpha() and len(written) > 2
    return written.lower().removesuffix("s") + "s" if word else "?"


def _main_unit(uses: Counter[str]) -> str:
    """The smallest unit in common use: GB, where some disks are in TB."""
    written = Counter({unit: count for unit, count in uses.items() if unit})
    common = [unit for unit, count in written.most_common() if count >= written.total() / 10]
    return min(common, key=lambda unit: UNITS[unit].factor if unit in UNITS else 0, default="")
