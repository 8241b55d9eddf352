"""Which columns an amount may belong to, and what it is there."""

import math
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from enum import IntEnum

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
from askwise.runtime.language.english import english, expand
from askwise.runtime.language.names import is_amount, topic_columns, unit_of
from askwise.runtime.language.understanding.candidates import GUESS, Candidate
from askwise.runtime.language.understanding.numbers import Amount
from askwise.runtime.language.words import SCALES

MOST_COLUMNS = 4  # that are proposed for one amount


class Fit(IntEnum):
    FAR = 0  # the column measures such things, but has nothing like it
    NEAR = 1  # within half the least value and twice the greatest
    EXACT = 2  # one of the few values that the column has


class Scale:
    """One column of numbers."""

    def __init__(self, column: Column, price: bool) -> None:
        self.column, self._is_price = column, price
        self.unit = unit_of(column)
        least, most = float(column.numbers[0]), float(np.nanmax(column.numbers))
        self._range = min(least / 2, least * 2), max(most / 2, most * 2)
        self.years = not self.unit and not price and least > 1800 and most < 2100
        self._middle = (least + most) / 2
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

    def read(self, number: float, units: Sequence[str]) -> float | None:
        """The number in the column's unit. None if the column measures something else."""
        if self._scaled[0] < number <= self._scaled[1]:
            number /= self._factor
        if self.years and not units and 10 <= number < 100:  # "a ninety eight", "the 19 model"
            return min(1900 + number, 2000 + number, key=lambda year: abs(year - self._middle))
        has_cents = self._is_price and not units and number > 100 and number % 100
        if has_cents and not self.fit(number) and self.fit(number / 100):
            return number / 100  # "three fifty" in a cafe
        if (
            self._is_price
            and not units
            and number < self._range[0] / 10
            and self.fit(number * 1000)
        ):
            return number * 1000  # "fifty is my limit", at a car dealer's
        if not units:
            if number in self._bare or self.fit(number) or not self._bare:
                return self._bare.get(number, number)
            nearest = min(self._bare, key=lambda digits: abs(digits - number))
            return float(f"{number * self._bare[nearest] / nearest:.12g}")
        if self._is_price and set(units).isdisjoint(CURRENCIES) and not self.unit:
            return None  # a bare price is money all the same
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


class Clock(Scale):
    """One column of times of day."""

    def read(self, number: float, units: Sequence[str]) -> float | None:
        """A "six thirty" comes as 630, or as 6.3, and is in the evening if the rows are."""
        hour, minute = divmod(round(number if number >= 100 else number * 100), 100)
        if not 0 <= hour <= 24 or minute > 59 or not set(units) <= {CLOCK, "am", "pm"}:
            return None
        if hour == 12 and "pm" not in units and ("am" in units or self._is_at_night(minute)):
            return 24 if not minute else minute / 60  # "before midnight" is the whole day
        early = hour < min(self.column.numbers[0] - 0.5, 12)
        if "am" in units or "pm" in units or early:
            hour = hour % 12 + 12 * ("am" not in units)
        return hour + minute / 60

    def _is_at_night(self, minute: int) -> bool:
        """Whether some row is at so many minutes past midnight, and none as long past noon."""
        times = self.column.numbers
        return bool(minute) and minute / 60 in times and 12 + minute / 60 not in times


class Quantities:
    """A table's columns of numbers, apart from its dates."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.prices = [column.name for column in topic_columns(catalogue, "price")]
        if catalogue.price:
            self.prices = list(dict.fromkeys([catalogue.price, *self.prices]))
        self.scales = {
            name: (Clock if column.unit == CLOCK else Scale)(column, name in self.prices)
            for name, column in catalogue.columns.items()
            if column.kind == "number" and column.role != "answer"
            if column.values and column.unit != DATE
        }
        # The units that a column takes because of its name, where it states none.
        self._implied: dict[str, set[str]] = {name: set() for name in self.scales}
        for key, topic in english().topics.items():
            for column in topic_columns(catalogue, key):
                if column.name in self.scales and not self.scales[column.name].unit:
                    units = CURRENCIES if key == "price" else expand(topic.units)
                    self._implied[column.name].update(units)
        for name, scale in self.scales.items():  # "kilometers driven"
            words = [word for word in scale.column.label.split() if len(word) > 2]
            self._implied[name].update(filter(None, map(symbol, words)))

    def propose(
        self, amount: Amount, expected_of: Container[str], near: Mapping[str, float], this_year: int
    ) -> list[Candidate]:
        """The likeliest columns for an amount.

        `expected_of` are the columns that were asked about or are named next to it, and `near` is
        how like each column's name the words around it are.
        """
        readings = list(self._readings(amount, this_year))
        measured = any(each.features["same_unit"] for each in readings)
        ranked = []
        for candidate in readings:
            features = candidate.features
            expected = candidate.column in expected_of
            plausible = features["same_unit"] if measured else features["in_range"]
            pronoun = amount.number == 1 and not amount.units  # "a small one"
            if (pronoun or amount.inferred) and not features["same_unit"]:
                plausible = features["in_stock"] or (features["in_range"] and not pronoun)
            if expected or plausible:
                priced = candidate.column in self.prices
                fit = features["in_range"] + features["in_stock"] + priced / 2
                fit += 2 * features["same_unit"] + 3 * expected + 3 * near[candidate.column]
                ranked.append((fit, candidate))
        ranked.sort(key=lambda pair: -pair[0])
        found = [candidate for _, candidate in ranked[:MOST_COLUMNS]]
        held = [each for each in found if each.features["same_unit"] and each.features["in_stock"]]
        if held[1:] and len({each.column in expected_of for each in held}) == 1:  # "128 gigs"
            for candidate in held:
                candidate.chance = GUESS
        return found

    def _readings(self, amount: Amount, this_year: int) -> Iterator[Candidate]:
        for name, scale in self.scales.items():
            number = scale.read(amount.number, amount.units)
            same_unit = any(
                unit in self._implied[name] or convert(1, unit, scale.unit) for unit in amount.units
            )
            age = scale.years and "year" in amount.units  # "under five years old"
            if age:
                number, same_unit = this_year - amount.number, True
            if number is None or (amount.inferred and scale.unit in UNITS):
                continue
            features = {
                "has_unit": bool(amount.units),
                "same_unit": same_unit,
                "in_range": scale.fit(number) >= Fit.NEAR,
                "in_stock": scale.fit(number) == Fit.EXACT,
                "inferred": amount.inferred or age,
                "same_period": _is_per(scale.column, amount.per),
            }
            label = scale.column.label
            yield Candidate("number", amount.span, label, {**features}, name, number=number)


def _is_per(column: Column, period: str) -> bool:
    """Whether a price is for that period: "per night", "daily rate"."""
    return (
        bool(period) and re.search(f"{period}|{period[:-1]}ily", column.label.lower()) is not None
    )
