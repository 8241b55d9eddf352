"""Read a column as numbers, whatever its decimal mark, currency sign or units."""

import re
from collections import Counter
from typing import NamedTuple

from askwise.database.table import Cells
from askwise.database.units import CURRENCIES, convert, parse_digits, split_quantity, symbol

MISSING = frozenset(
    {"", "na", "n.a.", "none", "nil", "unknown", "tbd", "tba", "tbc", "missing", "."}
)
_SWAP = str.maketrans(",.", ".,")
_MARKED = re.compile(r"(?<=\d)[.,](?=\d)")
_GROUP = re.compile(r"(?<=\d)[ '\u2019](?=\d{3})")


class Quantities(NamedTuple):
    texts: list[str]  # the cells, with a decimal point; empty where the number is missing
    numbers: list[float]
    unit: str


def read_quantities(name: str, cells: Cells, stated: str, target: str = "") -> Quantities | None:
    """The cells as numbers in one unit, or None if they are something else.

    `stated` is the unit that the header gives; `target` is the unit to convert to, if that is set.
    """
    counts = cells.counts.tolist()
    parts: dict[int, tuple[str, str]] = {}
    strays = []
    for i, text in enumerate(cells.texts):
        if text.lower() in MISSING:
            continue
        if quantity := split_quantity(text):
            parts[i] = quantity
        elif len(strays := [*strays, i]) > 5:
            return None
    if not parts or any(re.match(r"0\d|\d{16}", digits) for digits, _ in parts.values()):
        return None
    units = _units(cells, parts, stated)
    uses: Counter[str] = Counter()
    for i, (_, written) in parts.items():
        uses[units[written]] += counts[i]
    unit = target or stated or next((u for u, _ in uses.most_common() if u), "")
    if any(u and convert(1, u, unit) is None for u in uses) or "?" in uses:
        if len(money := sorted(set(uses) & set(CURRENCIES))) > 1:
            raise ValueError(f"column {name!r} mixes currencies ({' and '.join(money)}); use one")
        return None
    if sum(counts[i] for i in strays) > sum(uses.values()) / 4:
        return None
    comma = _has_decimal_comma(name, [digits for digits, _ in parts.values()])
    texts, numbers = [""] * len(counts), [0.0] * len(counts)
    for i, (digits, written) in parts.items():
        number = parse_digits(digits.translate(_SWAP) if comma else digits)
        if number is None:
            return None
        text = _GROUP.sub("." if comma else ",", cells.texts[i])
        texts[i] = _MARKED.sub(lambda mark: mark[0].translate(_SWAP), text) if comma else text
        numbers[i] = convert(number, units[written] or stated or unit, unit) or 0.0
    return Quantities(texts, numbers, unit)


def _units(cells: Cells, parts: dict[int, tuple[str, str]], stated: str) -> dict[str, str]:
    """The unit that each spelling stands for, or "?" if it makes the cells codes, like "4G"."""
    units = {"": ""}
    for i, (_, written) in parts.items():
        if written not in units:
            spaced = cells.texts[i].endswith(" " + written)
            word = spaced and written.isalpha() and len(written) > 2
            letter = not spaced and written in ("G", "M", "H")
            known = None if letter else symbol(written, stated)
            units[written] = known or (written.lower().removesuffix("s") + "s" if word else "?")
    return units


def _has_decimal_comma(name: str, column: list[str]) -> bool:
    marked = [digits for digits in column if "," in digits or "." in digits]
    point = [d for d in marked if parse_digits(d.translate(_SWAP)) is None]
    comma = [d for d in marked if parse_digits(d) is None]
    return bool(comma) and not point
