"""One column of a catalogue: its values, constraints on them, and the rows that meet those."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from askwise.database.inference.contents import mean_words
from askwise.database.inference.labels import WORD, stem
from askwise.database.matching import NO, YES, fold
from askwise.database.prose import Prose
from askwise.database.units import (
    CLOCK,
    CURRENCIES,
    DATE,
    UNITS,
    convert,
    counted,
    parse_date,
    parse_digits,
    parse_time,
    spell_date,
    spell_time,
    split_quantity,
    symbol,
)

Kind: TypeAlias = Literal["category", "flag", "number", "list", "text"]
Role: TypeAlias = Literal["ask", "filter", "name", "answer"]
Sense: TypeAlias = Literal["exact", "minimum", "capacity", "range"]

_HUMP = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z]{3})")
_MEASURE = re.compile(r"(?<![\w.])\d+(?=[A-Za-z])")  # the number of "80mg"
PROSE_FROM = 10  # words in a cell, on average
LATE, SMALL_HOURS = 21, 4  # o'clock: "after ten at night" takes in the times just after midnight
BANDS = 5  # the most answers to a question about a continuous column
_BOUNDS = re.compile(r"(?:(more than|at least) (.+?))?(?:(?:^| and )(under|at most) (.+))?")


class Constraint(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A set of one column's values. With nothing but the column it means "don't care".

    Either `values` lists them (or all but them, if `negated`), or `low` and `high` bound a number,
    in the column's unit. A bound that is `strict` leaves out the number itself.
    """

    column: str
    values: tuple[str, ...] = ()
    negated: bool = False
    low: float = -math.inf
    high: float = math.inf
    strict_low: bool = False
    strict_high: bool = False
    every: bool = False  # a list has to hold all of `values`, and not just one

    @property
    def joint(self) -> str:
        return "and" if self.every else "or"

    @property
    def bounded(self) -> bool:
        return self.low > -math.inf or self.high < math.inf

    @property
    def rough(self) -> bool:
        """Whether it reaches a tenth either way from some number, as "about 1000" does."""
        closed = not (self.strict_low or self.strict_high)
        return closed and 0.81 < self.low / (self.high or 1) < 0.83


@dataclass(frozen=True, eq=False)
class Column:
    """One column, dictionary-encoded."""

    name: str  # as in the table's header
    label: str  # as said aloud: "city MPG" for `MPG.city`
    kind: Kind
    role: Role  # asked about; constrained if the caller brings it up; the row's name; only told
    values: tuple[str, ...]  # what a caller can want; numbers ascend, the rest go commonest first
    codes: NDArray[np.int32]  # for each row, the index of its value (a list's first); -1 if empty
    numbers: NDArray[np.float64]  # a number's values in `unit`; NaN for words ("rotary"), last
    unit: str = ""  # a key of `units.UNITS`, `units.DATE`, a word from the table, or nothing
    continuous: bool = False  # too many numbers to list, so questions use bands
    texts: tuple[str, ...] = ()  # the distinct cells as written, if they are not just `values`
    cells: NDArray[np.int32] | None = None  # with `texts`: each row's index among them, or -1
    members: NDArray[np.int32] | None = None  # a list's items: pairs of (text, value) indices
    interest: float = 0.5  # how likely a caller is to have a wish for it, and to know the answer
    sense: Sense = "exact"  # what a number promises: a stay of 3 meets a minimum of 2
    highs: NDArray[np.float64] | None = None  # the upper ends of ranges; `numbers` are the lower

    def cell(self, row: int) -> str:
        """The cell's text, trimmed."""
        texts, codes = self.written
        code = codes[row]
        return texts[code] if code >= 0 else ""

    @property
    def written(self) -> tuple[tuple[str, ...], NDArray[np.int32]]:
        """The distinct cells, and each row's index among them or -1."""
        return (self.values, self.codes) if self.cells is None else (self.texts, self.cells)

    def wish_for(self, cell: str) -> Constraint:
        """The wish that a cell meets: for its value, or for every item of a list."""
        if self.members is None or cell not in self.texts:
            return Constraint(self.name, (self.find(cell) or cell,))
        places = self.members[self.members[:, 0] == self.texts.index(cell), 1]
        return Constraint(self.name, tuple(self.values[at] for at in places), every=len(places) > 1)

    @cached_property
    def polar(self) -> bool:
        """Whether it answers yes or no, if not only that: "yes", "no", "on request"."""
        few = self.kind == "category" and len(self.values) < 9
        words = {fold(value) for value in self.values if value.isalpha()} if few else set()
        return self.kind == "flag" or bool(words & (YES - {"x", "t"}) and words & NO)

    @cached_property
    def prose(self) -> Prose | None:
        """Its cells as running text, if it is a description or the like."""
        if self.role != "answer" or self.kind != "text":
            return None
        is_prose = self.label.endswith("description") or mean_words(self.values) >= PROSE_FROM
        return Prose(self.values) if is_prose else None

    def amounts(self) -> NDArray[np.float64]:
        """Each row's number, or NaN."""
        numbers = self.numbers if self.kind == "number" else np.full(len(self.values), math.nan)
        return np.append(numbers, math.nan)[self.codes]

    def index(self, text: str) -> int | None:
        """The index of the value that `text` spells, whatever its case or unit."""
        if (index := self._exact.get(text)) is not None:
            return index
        if self.kind == "number" and (number := self.number(text)) is not None:
            return self._by_number.get(number)
        return self._folded.get(fold(text))

    def find(self, text: str) -> str | None:
        """The value that `text` spells, whatever its case or unit, if the column has it."""
        index = self.index(text)
        return None if index is None else self.values[index]

    def number(self, text: str) -> float | None:
        """The number that `text` spells ("0.5 TB", "$1,000", "8"), in this column's unit."""
        if self.kind == "number" and (index := self._exact.get(text)) is not None:
            exact = float(self.numbers[index])
            ranged = self.highs is not None and self.highs[index] != exact
            return None if ranged or math.isnan(exact) else exact
        if self.unit in (CLOCK, DATE):
            return (parse_time if self.unit == CLOCK else parse_date)(text.strip())
        quantity = split_quantity(text.strip())
        if quantity is None or (number := parse_digits(quantity[0])) is None:
            return None
        written = quantity[1]
        if not written or (not self.unit and symbol(written)):
            return number
        unit = symbol(written, self.unit) or counted(written)
        converted = convert(number, unit, self.unit)
        if converted is None or converted in self._by_number:
            return converted
        return self._by_bytes.get(_bytes(number, unit) or math.nan, converted)

    def spell(self, number: float) -> str:
        """A number as this column writes it: its own value if it has one, else in that style."""
        if (index := self._by_number.get(number)) is not None:
            return self.values[index]
        if self.unit in (CLOCK, DATE):
            return (spell_time if self.unit == CLOCK else spell_date)(number)
        nearest = self.values[max(int(self.numbers.searchsorted(number)) - 1, 0)]
        if self.highs is not None:
            nearest = f"{self.unit}0" if self.unit in CURRENCIES else f"0 {self.unit}".strip()
        written = (split_quantity(nearest) or ("", self.unit))[1]
        if self.unit == "year" and not _is_calendar(nearest):  # "1y 2m" is no pattern to follow
            nearest, written = "0 years", "years"
        scaled = convert(number, self.unit, symbol(written, self.unit) or self.unit)
        number = number if scaled is None else scaled
        digits = format(number, ",.12g" if "," in nearest + self.values[-1] else ".12g")
        if written and nearest.lstrip("-").startswith(written):
            return f"{'-' * (number < 0)}{written}{' ' * written.isalpha()}{digits.lstrip('-')}"
        return f"{digits}{' ' * nearest.endswith(' ' + written)}{written}"

    def describe(self, constraint: Constraint) -> str:
        """A constraint for programs and logs: "Dell", "not Apple", "at least 16 GB", "any"."""
        low, high = constraint.low, constraint.high
        if low == high:
            return self.spell(low)
        parts = []
        if low > -math.inf:
            parts.append(
                f"{'more than' if constraint.strict_low else 'at least'} {self.spell(low)}"
            )
        if high < math.inf:
            parts.append(f"{'under' if constraint.strict_high else 'at most'} {self.spell(high)}")
        if constraint.values:
            values = f" {constraint.joint} ".join(constraint.values)
            parts.append("not " * constraint.negated + values)
        return " and ".join(parts) or "any"

    def read(self, text: str) -> Constraint | None:
        """The constraint that `describe` gave as `text`, if it has bounds or several values."""
        if self.kind == "number" and (bounds := _BOUNDS.fullmatch(text)) and text:
            floor, low, ceiling, high = bounds.groups()
            least = self.number(low) if low else -math.inf
            most = self.number(high) if high else math.inf
            if least is not None and most is not None:
                strict = floor == "more than", ceiling == "under"
                return Constraint(self.name, (), False, least, most, *strict)
        values = [*map(self.find, text.removeprefix("not ").split(" or "))]
        known = tuple(filter(None, values))
        return Constraint(self.name, known, text.startswith("not ")) if all(values) else None

    def allows(self, constraint: Constraint) -> NDArray[np.bool_]:
        """Which of `values` meet the constraint.

        One number suits a lower minimum, a greater capacity, and a range that holds it. Bounds
        apply to the cell itself, and to a range if they overlap it.
        """
        unnamed = constraint.negated or not constraint.values
        allowed: NDArray[np.bool_] = np.full(len(self.values), unnamed)
        for value in constraint.values:
            loose = self.sense != "exact" and not constraint.negated
            if loose and (number := self.number(value)) is not None:
                allowed |= self._suits(number)
            elif (index := self.index(value)) is not None:
                allowed[index] = not constraint.negated
        if self.sense != "exact" and constraint.low == constraint.high:
            allowed &= self._suits(constraint.low)
        elif constraint.bounded:
            allowed &= self._within(constraint)
        return allowed

    def _suits(self, number: float) -> NDArray[np.bool_]:
        if self.highs is not None:
            return (self.numbers <= number) & (number <= self.highs)
        return self.numbers <= number if self.sense == "minimum" else self.numbers >= number

    def _within(self, bounds: Constraint) -> NDArray[np.bool_]:
        if self.kind != "number":
            return np.zeros(len(self.values), np.bool_)
        lows, highs = self.numbers, self.numbers if self.highs is None else self.highs
        if self.unit == CLOCK and self.highs is None and bounds.low >= LATE:
            lows = highs = np.where(lows < SMALL_HOURS, lows + 24, lows)
        above = highs > bounds.low if bounds.strict_low else highs >= bounds.low
        below = lows < bounds.high if bounds.strict_high else lows <= bounds.high
        within: NDArray[np.bool_] = above & below
        return within

    def meets(self, constraint: Constraint) -> NDArray[np.bool_]:
        """Which rows meet the constraint. An empty cell meets none but "don't care".

        A list meets it by holding one of the values or, if it is negated, none of them.
        """
        if not constraint.values and not constraint.bounded:
            return np.ones(len(self.codes), np.bool_)
        if constraint.every:
            each = [self.meets(Constraint(self.name, (value,))) for value in constraint.values]
            return reduce(np.logical_and, each)
        allowed, codes = self.allows(constraint), self.codes
        if self.members is not None:
            (texts, codes), (text, value) = self.written, self.members.T
            named = allowed[value] != constraint.negated
            allowed = (np.bincount(text[named], minlength=len(texts)) > 0) != constraint.negated
        return np.append(allowed, False).take(codes)

    def options(self) -> tuple[list[Constraint], NDArray[np.int32]]:
        """The answers to a question (values, or bands), and each row's index among them or -1."""
        if not self.continuous:
            return [Constraint(self.name, (value,)) for value in self.values], self.codes
        edges = self._edges
        bands = [
            Constraint(self.name, low=low, high=high, strict_high=high < math.inf)
            for low, high in zip([-math.inf, *edges], [*edges, math.inf], strict=True)
        ]
        band = np.append(np.searchsorted(edges, self.numbers, "right"), -1).astype(np.int32)
        return bands, band[self.codes]

    @cached_property
    def _edges(self) -> list[float]:
        """Round numbers that part the rows into bands of about one size, none of them empty."""
        numbers = self.numbers[self.codes[self.codes >= 0]]
        cuts = np.quantile(numbers, np.linspace(0, 1, BANDS + 1), method="nearest")
        cuts = np.unique(np.append(cuts, self.numbers[1]) if cuts[-2] == cuts[0] else cuts)
        edges = {}  # by the count of values below, so that a value lies between any two
        for below, cut, above in zip(cuts, cuts[1:-1], cuts[2:], strict=False):
            slack = min(cut - below, above - cut) / 3
            rounded = (float(f"{cut * 2:.{digits}g}") / 2 for digits in range(1, 18))
            edge = next(number for number in rounded if abs(number - cut) <= slack)
            edges[int(self.numbers.searchsorted(edge))] = edge
        return list(edges.values()) or [float(self.numbers[-1])]

    @cached_property
    def values_by_stem(self) -> dict[str, frozenset[str]]:
        found = defaultdict(list)
        for value in self.values:
            words = WORD.findall(value.casefold())
            if _HUMP.search(value):  # "HandGloves"
                words += WORD.findall(_HUMP.sub(" ", value).casefold())
            words += _MEASURE.findall(value)
            for word in words:
                found[word].append(value)
        stems: dict[str, list[str]] = defaultdict(list)
        for word, values in found.items():
            stems[stem(word)] += values
        return {word: frozenset(values) for word, values in stems.items()}

    @cached_property
    def _exact(self) -> dict[str, int]:
        """Each value's index, and among numbers that of each cell as it was typed."""
        indices = {value: index for index, value in enumerate(self.values)}
        return self._meant() | indices if self.kind == "number" else indices

    def _meant(self) -> dict[str, int]:
        """The index of the value that each cell stands for, where the two are spelled apart."""
        if self.cells is None:
            return {}
        meant = np.full(len(self.texts) + 1, -1)
        meant[self.cells] = self.codes
        return {text: at for text, at in zip(self.texts, meant.tolist(), strict=False) if at >= 0}

    @cached_property
    def _folded(self) -> dict[str, int]:
        if self.continuous:
            return {}
        folded = {fold(value): index for index, value in enumerate(self.values)}
        if self.kind == "category":  # other spellings, such as "A/T"
            folded = {fold(text): index for text, index in self._meant().items()} | folded
        for answers in (YES, NO) if self.polar else ():
            for key in answers & folded.keys():
                folded = dict.fromkeys(answers, folded[key]) | folded
        return folded

    @cached_property
    def _by_number(self) -> dict[float, int]:
        lows = self.numbers.tolist()
        highs = lows if self.highs is None else self.highs.tolist()
        return {low: index for index, low in enumerate(lows) if low == highs[index]}

    @cached_property
    def _by_bytes(self) -> dict[float | None, float]:
        """Sizes counted in 1,024s, since "0.5 TB" is also "512 GB"."""
        sizes: dict[float | None, float] = {}
        if _bytes(1, self.unit) and self.highs is None:
            for value, number in zip(self.values, self.numbers.tolist(), strict=True):
                unit = symbol((split_quantity(value) or ("", ""))[1]) or self.unit
                sizes[_bytes(convert(number, self.unit, unit) or 0, unit)] = number
        return sizes


def _is_calendar(text: str) -> bool:
    quantity = split_quantity(text)
    return quantity is not None and (not quantity[1] or symbol(quantity[1]) in ("month", "year"))


def _bytes(number: float, unit: str) -> float | None:
    if unit not in UNITS or UNITS[unit].dimension != "data":
        return None
    return number * math.pow(1024, round(math.log10(UNITS[unit].factor) / 3))
