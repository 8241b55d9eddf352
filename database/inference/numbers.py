"""Read a column as numbers, whatever its decimal mark, currency sign or units."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable

from askwise.database.table import Cells
from askwise.database.units import (
    CURRENCIES,
    UNITS,
    convert,
    counted,
    parse_digits,
    split_quantity,
    symbol,
)

# What stands for an empty cell in any column, and what does so only among numbers or yes and no.
BLANK = frozenset((
    "-", "--", "---", "\u2013", "\u2014", "?", "N/A", "n/a", "NaN", "nan", "NULL", "null", r"\N",
    "[]", "{}", "#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!",
))  # fmt: skip
MISSING = BLANK | {
    case(word)
    for word in ("na", "n.a.", "unknown", "missing", "tbd", "tba", "tbc", ".")
    for case in (str.lower, str.upper, str.title)
}

_ZEROS = ("free", "ground")
STRAYS = 5  # the distinct words that a column of numbers may hold, and 2% more
_SWAP = str.maketrans(",.", ".,")
_BLUR = str.maketrans("23456789", "11111111")
_DIGITS = re.compile(r"(?:(?<![A-Za-z])\.)?\d(?:.*\d)?")
_CODE = re.compile(r"0\d|\d{16}")


def read_quantities(
    name: str, cells: Cells, decimal: str | None, stated: str, target: str
) -> tuple[Cells, dict[str, float], str] | None:
    """The cells written with a decimal point, the number that each spells, and its unit.

    None if they are not numbers. `stated` is the header's unit, and `target` the one to use.
    """
    shapes = _shapes(cells.texts)
    examples = dict(zip(shapes, cells.texts, strict=True))
    forms: dict[str, tuple[str, str]] = {}  # for each shape, an example's digits and its unit
    for seen, (shape, text) in enumerate(examples.items()):
        quantity = split_quantity(text) or (("0", "") if text.lower() in _ZEROS else None)
        if quantity and (own := _unit(text, quantity[1], stated)) != "?":
            forms[shape] = quantity[0], own
        elif seen - len(forms) >= STRAYS + len(shapes) // 50:
            return None
    words = [shape for shape in shapes if shape not in forms]
    found = len(shapes) - len(words)
    if found <= len(words) or len(words) > STRAYS + len(shapes) // 50:
        return None
    if found < 5 * len(words) and re.search(r"\d", "".join(words)):  # "90", "100", "535i"
        return None
    if any(_CODE.match(digits) and own not in UNITS for digits, own in forms.values()):
        return None
    uses = Counter(forms[shape][1] for shape in shapes if shape in forms)
    if len(money := sorted(uses.keys() & CURRENCIES)) > 1:
        raise ValueError(f"column {name!r} mixes currencies ({' and '.join(money)}); use one")
    are_mostly_bare = 2 * uses[""] >= uses.total()
    guessed = _unit_of_bare(forms.values()) if are_mostly_bare else ""
    bare = stated or guessed or _main_unit(uses) or target
    unit = target or bare
    marks = decimal_marks(examples.values()) or {decimal}
    readers = {}
    for shape, (digits, own) in forms.items():
        comma = marks == {","} or (marks != {"."} and _is_comma(name, digits, unit))
        number = parse_digits(digits.translate(_SWAP) if comma else digits)
        if number is None or convert(1, own or bare, unit) is None:
            return None
        readers[shape] = _reader(shape, comma, digits[0] == "-", own or bare, unit)
    texts, numbers = list(cells.texts), {}
    for i, shape in enumerate(shapes):
        if shape in readers:
            texts[i], number = readers[shape](texts[i])
            numbers[texts[i]] = number
    return cells if texts == cells.texts else Cells.of(texts, cells.codes), numbers, unit


def _shapes(texts: list[str]) -> list[str]:
    """Texts with their digits blurred. A column has few shapes, so each is worked out once."""
    return "\n".join(texts).replace("m2", "m²").translate(_BLUR).splitlines()


def _reader(
    shape: str, comma: bool, negative: bool, own: str, unit: str
) -> Callable[[str], tuple[str, float]]:
    """How to rewrite a text of this shape with a decimal point, and find its number."""
    if not (found := _DIGITS.search(shape)):
        return lambda text: (text, 0.0)
    start, stop = found.span()
    gaps = dict.fromkeys(map(ord, " '\u2019"), ord(","))
    marks = gaps | _SWAP if comma else gaps
    plain = found[0].translate(marks) == found[0]

    def read(text: str) -> tuple[str, float]:
        if not plain:
            text = text[:start] + text[start:stop].translate(marks) + text[stop:]
        number = float(text[start:stop].replace(",", ""))
        return text, convert(-number if negative else number, own, unit) or 0.0

    return read


def decimal_marks(texts: Iterable[str]) -> set[str | None]:
    """The decimal marks that some of the texts must have: "1,5" proves one, and "1,500" none."""
    marks: set[str | None] = set()
    for text in texts:
        if ("." in text or "," in text) and (parts := split_quantity(text)):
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
    if not written:
        return ""
    spaced = text.endswith(" " + written)
    if (known := symbol(written, stated)) and (spaced or written not in ("G", "M", "H")):
        return known
    word = spaced and written.isalpha()
    return counted(written) if word and len(counted(written)) > 3 else "?"


def _unit_of_bare(forms: Collection[tuple[str, str]]) -> str:
    """Of several units, the one whose figures are like those that have none: 1.2 is in litres."""
    sizes: dict[str, list[float]] = defaultdict(list)
    for digits, unit in forms:
        sizes[unit].append(math.log(abs(parse_digits(digits) or 0) + 0.5))
    bare = sizes.pop("", None)
    if not bare or len(sizes) < 2:
        return ""
    return min(sizes, key=lambda unit: sum(min(abs(a - b) for b in sizes[unit]) for a in bare))


def _main_unit(uses: Counter[str]) -> str:
    """The smallest unit in common use: GB, where some disks are in TB."""
    written = Counter({unit: count for unit, count in uses.items() if unit})
    common = [unit for unit, count in written.most_common() if count >= written.total() / 10]
    return min(common, key=lambda unit: UNITS[unit].factor if unit in UNITS else 0, default="")
