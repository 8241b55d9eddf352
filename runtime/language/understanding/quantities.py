"""Which column a number belongs to, and what it is there."""

import math
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np

from askwise.database.catalogue import Catalogue, Column
from askwise.database.units import (
    CLOCK,
    CURRENCIES,
    DATE,
    UNITS,
    convert,
    parse_digits,
    split_quantity,
    symbol,
)
from askwise.runtime.language.english import Symbol, english, expand
from askwise.runtime.language.names import is_amount, topic_columns, unit_of
from askwise.runtime.language.orders import order_of
from askwise.runtime.language.words import SCALES

_CACHED = 4096  # callers name the same few amounts over and over


class Fit(IntEnum):
    FAR = 0  # the column measures such things, but has nothing like it
    NEAR = 1  # within half the least value and twice the greatest
    EXACT = 2  # one of the few values that the column has


class Scale:
    """One column of numbers."""

    def __init__(self, column: Column, price: bool) -> None:
        self.column = column
        self.unit = unit_of(column)
        least, most = float(column.numbers[0]), float(np.nanmax(column.numbers))
        self._range = min(least / 2, least * 2), max(most / 2, most * 2)
        self.years = not self.unit and not price and least > 1800 and most < 2100
        if self.years:
            self._range = least - 50, most + 50
        self._exact = set() if column.continuous else set(column.numbers.tolist())
        # With no unit, "512" means "512 GB" even where the column counts in terabytes.
        self._bare: dict[float, float] = {
            digits: number
            for value, number in zip(column.values, column.numbers.tolist(), strict=True)
            if column.unit and not column.continuous and (quantity := split_quantity(value))
            if (digits := parse_digits(quantity[0]))
        }
        # A table may count in thousands where callers do not. Its unit may say so, or be missing.
        scale, _, rest = self.unit.partition(" ")
        self._factor, self._scaled = 1, (math.inf, math.inf)
        if scale in SCALES:
            self.unit, self._factor = symbol(rest) or rest, SCALES[scale]
            self._scaled = self._range[1], math.inf
        elif price and not self.unit and most < 1000:
            self._factor, self._scaled = 1000, (max(least * 500, most * 100), most * 2000)
        self.spell = lru_cache(_CACHED)(column.spell)
        self.read = lru_cache(_CACHED)(self._read)

    def _read(self, number: float, units: Sequence[str]) -> float | None:
        """The number in the column's unit. None if the column measures something else."""
        if self._scaled[0] < number <= self._scaled[1]:
            number /= self._factor
        if not units:
            if number in self._bare or self.fit(number) or not self._bare:
                return self._bare.get(number, number)
            nearest = min(self._bare, key=lambda digits: abs(digits - number))
            return float(f"{number * self._bare[nearest] / nearest:.12g}")
        for unit in units:
            if (converted := convert(number, unit, self.unit)) is not None:
                if converted in self._exact or not is_amount(self.column):
                    return converted
                return self.column.number(f"{number:f} {unit}")  # "0.5 TB" may be "512 GB"
        if not self.unit and not self.fit(number):  # "1 GB" of a disk that holds 80 to 2100
            steps = (
                (1000, 0.001) if convert(1, units[0], "GB") or convert(1, units[0], "GHz") else ()
            )
            number = next((number * step for step in steps if self.fit(number * step)), number)
        # Money of another kind cannot be converted. The echo tells the caller what was taken.
        money = self.unit in CURRENCIES and not set(units).isdisjoint(CURRENCIES)
        return None if self.unit and not money else number

    def fit(self, number: float) -> Fit:
        if number in self._exact:
            return Fit.EXACT
        return Fit.NEAR if self._range[0] <= number <= self._range[1] else Fit.FAR

    def number(self, cell: str) -> float | None:
        number = self.column.number(cell)
        return None if number is None or math.isnan(number) else number

    @cached_property
    def quartiles(self) -> list[float]:
        """Where "a little" ends and "a lot" begins."""
        numbers = self.column.numbers[self.column.codes[self.column.codes >= 0]]
        return list(map(float, np.nanquantile(numbers, (0.25, 0.75), method="nearest")))


class Clock(Scale):
    """One column of times of day."""

    def _read(self, number: float, units: Sequence[str]) -> float | None:
        """A "six thirty" comes as 630, or as 6.3, and is in the evening if the rows are."""
        hour, minute = divmod(round(number if number >= 100 else number * 100), 100)
        if not 0 <= hour <= 24 or minute > 59 or not set(units) <= {CLOCK, "am", "pm"}:
            return None
        early = hour < min(self.column.numbers[0] - 1, 12)
        if "am" in units or "pm" in units or early:
            hour = hour % 12 + 12 * ("am" not in units)
        return hour + minute / 60


class Calendar(Scale):
    """One column of dates, which are said as periods and never as numbers."""

    def _read(self, number: float, units: Sequence[str]) -> None:
        return None


class Quantities:
    def __init__(self, catalogue: Catalogue) -> None:
        self.prices = tuple(column.name for column in topic_columns(catalogue, "price"))
        self.scales = {
            name: {CLOCK: Clock, DATE: Calendar}.get(column.unit, Scale)(
                column, name in self.prices
            )
            for name, column in catalogue.columns.items()
            if column.kind == "number" and column.role != "answer" and column.values
        }
        self.orders = {name: order_of(column) for name, column in catalogue.columns.items()}
        self._unitless = [name for name, scale in self.scales.items() if not scale.unit]
        self._by_unit = {
            unit: [name for name, scale in self.scales.items() if convert(1, unit, scale.unit)]
            for unit in (*UNITS, *(scale.unit for scale in self.scales.values()))
        }
        for key, topic in english().topics.items():
            for unit in CURRENCIES if key == "price" else expand(topic.units):
                self._by_unit[unit] = self._by_unit[unit] or [
                    each.name
                    for each in topic_columns(catalogue, key)
                    if each.name in self._unitless
                ]
        self._ages = {c.name for c in topic_columns(catalogue, "age")} & self.scales.keys()
        self._money = [name for name in self.prices if name in self.scales]
        self.place = lru_cache(_CACHED)(self._place)

    def takes(self, name: str, said: Symbol) -> bool:
        """Whether a column that the caller named can hold the number."""
        scale = self.scales.get(name)
        if scale and not scale.unit and said.units:  # any unit will do, but another column's
            return any(name in (self._by_unit[unit] or [name]) for unit in said.units)
        return scale is not None and scale.read(said.number, said.units) is not None

    def _place(
        self, said: Symbol, named: Sequence[str], asked: Sequence[str | None], bound: bool
    ) -> list[str]:
        """The columns that a number may belong to: one if it is clear, and none if it is stray."""
        if said.grade == "age" and said.units in ((), ("year",)) and not named:  # "she's 16"
            mine = self._ages if said.units else self.scales.keys() - self.prices
            return [name for name in asked if name and name in mine]
        if said.grade == "time" and not said.units:  # "at two"
            named = named or [n for n in self._by_unit[CLOCK] if self.takes(n, said)][:1]
        sure = named or [name for unit in said.units for name in self._by_unit[unit]]
        dimensions = {UNITS[unit].dimension for unit in said.units if unit in UNITS}
        money = not set(said.units).isdisjoint(CURRENCIES)
        if said.units == CURRENCIES or (money and (not sure or (said.grade and sure[1:]))):
            per = {"day": "da"}.get(said.grade, said.grade)  # "daily" and "per day"
            rates = [name for name in self._money if per in self.scales[name].column.label]
            sure = named or (rates or self._money)[:1]
        if len(sure) == 1:
            scale = self.scales[sure[0]]  # "two hours" is no number of weeks
            odd = "time" in dimensions and not named and scale.unit not in said.units
            fits_nothing = odd and not scale.fit(scale.read(said.number, said.units) or 0)
            return [] if fits_nothing and not bound else list(sure)
        fits, others = {}, self._unitless if said.units else list(self.scales)
        others = [name for name in others if not (dimensions and name in self.prices)]
        if dimensions & {"time", "calendar", "clock"}:  # as in "I've had mine for 2 years"
            others = [name for name in others if name in asked]
        elif said.number < 100:  # nor is "a table for four" a time
            others = [name for name in others if name in asked or self.scales[name].unit != CLOCK]
        for name in sure or others:
            scale = self.scales[name]
            if (number := scale.read(said.number, said.units)) is not None:
                fits[name] = scale.fit(number)
        best = max(fits.values(), default=Fit.FAR)
        for name in fits:
            # A bare number answers the question, unless only another column has anything like it.
            enough = Fit.NEAR if not said.units or (bound and sure) else best
            if name in asked and fits[name] >= min(best, enough):
                return [name]
        if not sure:
            prices = [name for name in self.prices if fits.get(name)]
            if prices and not said.units and (bound or best < Fit.EXACT):
                return prices[:1]
            if best < (Fit.NEAR if bound else Fit.EXACT):
                return []
        names = [name for name, fit in fits.items() if fit == best]
        # The caller can be asked which only if the number needs no guess at its unit.
        as_said = [name for name in names if self.scales[name].read(said.number, ()) == said.number]
        names = names if said.units else as_said or names[:1]
        return [name for name in names if self.scales[name].column.role == "ask"] or names
