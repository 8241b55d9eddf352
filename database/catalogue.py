"""A table as a dialogue sees it: columns, constraints on them, and the rows that meet those."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from askwise.database.identity import Written, row_keys, tells_apart
from askwise.database.matching import NO, YES, fold
from askwise.database.units import (
    CLOCK,
    CURRENCIES,
    DATE,
    UNITS,
    convert,
    parse_date,
    parse_digits,
    parse_time,
    spell_date,
    spell_time,
    split_quantity,
    symbol,
)

Row: TypeAlias = dict[str, str]
Kind: TypeAlias = Literal["category", "flag", "number", "list", "text"]
Role: TypeAlias = Literal["ask", "filter", "name", "answer"]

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

    def cell(self, row: int) -> str:
        """The cell's text, trimmed."""
        texts, codes = self.written
        code = codes[row]
        return texts[code] if code >= 0 else ""

    @property
    def written(self) -> tuple[tuple[str, ...], NDArray[np.int32]]:
        """The distinct cells, and each row's index among them or -1."""
        return (self.values, self.codes) if self.cells is None else (self.texts, self.cells)

    @cached_property
    def polar(self) -> bool:
        """Whether it answers yes or no, if not only that: "yes", "no", "on request"."""
        few = self.kind == "category" and len(self.values) < 9
        words = {fold(value) for value in self.values if value.isalpha()} if few else set()
        return self.kind == "flag" or bool(words & (YES - {"x", "t"}) and words & NO)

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
            return None if math.isnan(exact := float(self.numbers[index])) else exact
        if self.unit in (CLOCK, DATE):
            return (parse_time if self.unit == CLOCK else parse_date)(text.strip())
        quantity = split_quantity(text.strip())
        if quantity is None or (number := parse_digits(quantity[0])) is None:
            return None
        written = quantity[1]
        if not written or (not self.unit and symbol(written)):
            return number
        unit = symbol(written, self.unit) or written.lower().removesuffix("s") + "s"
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
        written = (split_quantity(nearest) or ("", self.unit))[1]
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
        """Which of `values` meet the constraint."""
        allowed = np.full(len(self.values), constraint.negated or not constraint.values)
        for value in constraint.values:
            if (index := self.index(value)) is not None:
                allowed[index] = not constraint.negated
        if constraint.bounded:
            start = self.numbers.searchsorted(
                constraint.low, "right" if constraint.strict_low else "left"
            )
            stop = self.numbers.searchsorted(
                constraint.high, "left" if constraint.strict_high else "right"
            )
            allowed[:start] = allowed[stop:] = False
        return allowed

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
    def _exact(self) -> dict[str, int]:
        return {value: index for index, value in enumerate(self.values)}

    @cached_property
    def _folded(self) -> dict[str, int]:
        if self.continuous:
            return {}
        folded = {fold(value): index for index, value in enumerate(self.values)}
        for answers in (YES, NO) if self.polar else ():
            for key in answers & folded.keys():
                folded = dict.fromkeys(answers, folded[key]) | folded
        return folded

    @cached_property
    def _by_number(self) -> dict[float, int]:
        return {number: index for index, number in enumerate(self.numbers.tolist())}

    @cached_property
    def _by_bytes(self) -> dict[float | None, float]:
        """Sizes counted in 1,024s, since "0.5 TB" is also "512 GB"."""
        sizes: dict[float | None, float] = {}
        if _bytes(1, self.unit):
            for value, number in zip(self.values, self.numbers.tolist(), strict=True):
                unit = symbol((split_quantity(value) or ("", ""))[1]) or self.unit
                sizes[_bytes(convert(number, self.unit, unit) or 0, unit)] = number
        return sizes


def _bytes(number: float, unit: str) -> float | None:
    if unit not in UNITS or UNITS[unit].dimension != "data":
        return None
    return number * math.pow(1024, round(math.log10(UNITS[unit].factor) / 3))


class Omissions(Struct, frozen=True):
    """What a table held and its catalogue does not. It is for the owner, and never stored."""

    columns: dict[str, str] = {}  # why each column was withheld
    rows: dict[str, int] = {}  # how many rows were left out for each reason


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The rows on offer, by column. Withheld columns and unsellable rows are not in it."""

    columns: Mapping[str, Column]  # in the table's order
    noun: str  # what one row is: "computer"
    price: str | None = None  # the column that the customer pays
    unspoken: Mapping[str, Written] = field(default_factory=dict)  # SKUs, handles and barcodes
    unavailable: tuple[str, ...] = ()  # names of rows that cannot be sold, and of no other row
    options: tuple[str, ...] = ()  # the columns in which the variants of a product differ
    products: NDArray[np.int32] | None = None  # each row's product, where rows are variants
    identity: tuple[str, ...] | None = None  # the columns that keys come from, once restocked
    omissions: Omissions = field(default_factory=Omissions, repr=False)  # never stored

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    @property
    def slots(self) -> list[Column]:
        """The columns that the system asks about."""
        return [column for column in self.columns.values() if column.role == "ask"]

    def row(self, index: int) -> Row:
        return {name: column.cell(index) for name, column in self.columns.items()}

    def identifiers(self, row: int) -> Row:
        """The row's SKU, barcode and the like. They go with a pick, and are never spoken."""
        return {
            name: texts[codes[row]] if codes[row] >= 0 else ""
            for name, (texts, codes) in self.unspoken.items()
        }

    def key(self, row: int) -> int:
        """A row's identity, under 2**48. It outlasts a new order, price or count of stock."""
        return int(self._keys[row])

    def locate(self, key: int) -> int | None:
        """The row that has this key, if it is still on offer."""
        found = np.flatnonzero(self._keys == key)
        return int(found[0]) if len(found) else None

    @cached_property
    def key_columns(self) -> tuple[str, ...]:
        """An identifier, or else the name, that with the options tells rows apart. Or nothing."""
        if self.identity is not None:
            return self.identity
        positions = {str(len(self) - 1), str(len(self))}  # the last of a column of row numbers
        leads = [name for name, (texts, _) in self.unspoken.items() if positions.isdisjoint(texts)]
        leads += [name for name, column in self.columns.items() if column.role == "name"]
        for lead in leads:
            for names in ((lead,), (lead, *self.options)):
                codes = [self._written(name)[1] for name in names]
                if (codes[0] >= 0).all() and tells_apart(codes):
                    return names
        return ()

    @cached_property
    def _keys(self) -> NDArray[np.int64]:
        lasting = [
            column.written
            for name, column in self.columns.items()
            if name != self.price and column.unit not in CURRENCIES
        ]
        return row_keys(len(self), [*map(self._written, self.key_columns)] or lasting, lasting)

    def _written(self, name: str) -> Written:
        return self.unspoken[name] if name in self.unspoken else self.columns[name].written
