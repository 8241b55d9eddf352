"""Made-up tables, from en/columns.toml, and the words for their columns and values."""

import calendar
import re
from datetime import date, timedelta
from functools import cache
from random import Random
from typing import Any

from msgspec import Struct, convert, toml
from num2words import num2words

from askwise.database.inference.columns import understand
from askwise.database.inference.labels import plural
from askwise.database.table import Cells
from askwise.runtime.language.english import expand
from askwise.runtime.language.orders import order_of
from askwise.runtime.task import ColumnSettings
from askwise.trainer.reader.noise import DATA, misspelt

_GROUP = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")
_NAME_PARTS = """Alder Summit Nova Harbor Best Little Grand Blue Royal Swift Metro Prime
    Falcon Orchard Vista Star Golden Lark Atlas Classic Corner Maple
    Zentra Vostok Kestrel Trekker Echo Pioneer First"""
_NAME_ENDS = "House Pro Plus Lodge Max Garden Way One Club Place Sport Lite Point View 200 X5 Mini"


class Recipe(Struct, frozen=True, rename={"with_": "with", "is_": "is"}):
    """One entry of en/columns.toml, which explains the fields."""

    headers: str
    names: str = ""
    values: str = ""
    told: str = ""
    range: tuple[float, float, float] | None = None
    cell: str = "{}"
    says: str = "{}"
    with_: str = ""
    asks: str = ""
    hints: str = ""
    shuns: str = ""
    room: str = ""
    has: str = ""
    is_: str = ""
    low: str = ""
    high: str = ""
    adjective: bool = True  # whether a value can stand before the noun
    noun: bool = False  # or in its place
    families: bool = False
    list: bool = False
    money: bool = False
    party: bool = False
    date: bool = False
    past: bool = False
    clock: bool = False


class Recipes(Struct, frozen=True):
    clutter: str
    tables: dict[str, str]  # the columns of each
    columns: dict[str, Recipe]


@cache
def recipes() -> Recipes:
    data: dict[str, Any] = toml.decode(DATA.joinpath("columns.toml").read_bytes())
    columns = data["columns"]
    for name, entry in columns.items():
        columns[name] = columns.get(entry.get("like"), {}) | entry
    return convert(data, Recipes)


def drawn(pattern: str, rng: Random) -> str:
    """One phrase of a pattern with (a|b) and [a] in it."""
    while group := _GROUP.search(pattern):
        choices = group[1].split("|") if group[1] else [rng.choice(group[2].split("|")), ""]
        pattern = pattern[: group.start()] + rng.choice(choices) + pattern[group.end() :]
    return " ".join(pattern.split())


def one_of(patterns: str, rng: Random) -> str:
    return drawn(rng.choice(patterns.split(", ")), rng)


def names(count: int, makers: list[str], rng: Random) -> list[str]:
    """Names for rows. Like real ones, they hold ordinary words and the names of makers."""
    every = [
        f"{first} {last}"
        for first in rng.sample(_NAME_PARTS.split(), 9)
        for last in _NAME_ENDS.split()
    ]
    return [f"{rng.choice(makers)} {name}".strip() for name in rng.sample(every, count)]


class Field:
    """One column of one made-up table."""

    def __init__(self, recipe: Recipe, today: date, rng: Random) -> None:
        self.recipe, self._today, self._rng = recipe, today, rng
        self.header = one_of(recipe.headers, rng)
        self._cell = one_of(recipe.cell, rng)
        ways = [entry.split("/") for entry in expand(recipe.values)]
        self.synonyms = {value: others for value, *others in ways}
        self.kind, self.pool = self._kind_and_pool()
        least = len(self.pool) if len(self.pool) < 4 else len(self.pool) // 3 + 1
        self.stock = rng.sample(self.pool, rng.randint(least, min(len(self.pool), least + 12)))
        self.order = order_of(understand(self.header, Cells.each(self.stock * 3), "."))

    def settings(self) -> ColumnSettings:
        """What an owner might put in a task file."""
        synonyms = {value: tuple(self.synonyms.get(value, ())) for value in self.stock}
        return ColumnSettings(aliases=tuple(expand(self.recipe.names)), synonyms=synonyms)

    def cells(self, count: int) -> list[str]:
        cells = [self.stock[row % len(self.stock)] for row in range(count)]
        if self.recipe.list:
            cells = ["; ".join(dict.fromkeys([cell, self._rng.choice(cells)])) for cell in cells]
        self._rng.shuffle(cells)
        return [self._cell.format(cell) for cell in cells]

    def pair(self) -> list[str]:
        """Two values that a caller may say, the lesser first. The table may lack them."""
        in_stock = self._rng.random() < (0.68 if self.kind == "category" else 0.5)
        values = self._rng.sample(self.stock if in_stock and self.stock[1:] else self.pool, 2)
        return values if self.kind == "category" else sorted(values, key=self.pool.index)

    def say(self, value: str) -> str:
        rng, recipe = self._rng, self.recipe
        if recipe.date or recipe.clock:
            return (
                self._say_date(date.fromisoformat(value)) if recipe.date else self._say_time(value)
            )
        if recipe.range:
            thousands = recipe.money and float(value) >= 1000 and rng.random() < 0.15
            if thousands:
                return f"{float(value) / 1000:g}{rng.choice(['k', ' grand', ' thousand'])}"
            return one_of(recipe.says, rng).format(value)
        if self.synonyms.get(value) and rng.random() < 0.35:
            return rng.choice(self.synonyms[value])
        if recipe.families and rng.random() < 0.5:
            return rng.choice(
                [word for word in value.split() if word.isalpha() and word[3:]] or [value]
            )
        if recipe.noun and rng.random() < 0.25:
            return plural(value)
        return misspelt(value, rng) if rng.random() < 0.08 else value

    def meant_by(self, words: str, value: str) -> list[str]:
        """All the values in stock that the words for one of them stand for."""
        family = [each for each in self.stock if self.recipe.families and words in each.split()]
        return family or [value]

    def period(self) -> tuple[str, str, str]:
        """The words for a stretch of time, where it starts, and where it has ended."""
        rng = self._rng
        if self.recipe.clock:
            part, start, end = rng.choice(
                [("morning", 0, 12), ("afternoon", 12, 17), ("evening", 17, 24)]
            )
            return drawn(f"(in the|in the|) {part}", rng), f"{start}:00", f"{end}:00"
        monday = self._today - timedelta(self._today.weekday())
        first = date.fromisoformat(rng.choice(self.pool)).replace(day=1)
        month = drawn(f"(in|in|during|) {first:%B}", rng)
        whole_month = month, first, calendar.monthrange(first.year, first.month)[1]
        weeks = ("next week", monday + timedelta(7), 7), ("this weekend", monday + timedelta(5), 2)
        words, start_day, days = rng.choice([whole_month, whole_month, *weeks])
        return words, str(start_day), str(start_day + timedelta(days))

    def _kind_and_pool(self) -> tuple[str, list[str]]:
        recipe = self.recipe
        if recipe.date:
            days = [*range(14), *range(14, 150, 5)]
            return "date", [str(self._today + timedelta(day)) for day in days]
        if recipe.past:
            return "past", [str(self._today - timedelta(day)) for day in range(30, 900, 11)]
        if recipe.clock:
            return "date", [f"{at // 4:02}:{at % 4 * 15:02}" for at in range(28, 88)]
        if recipe.range:
            least, most, step = recipe.range
            numbers = [least + step * at for at in range(round((most - least) / step) + 1)]
            return "price" if recipe.money else "number", [f"{number:g}" for number in numbers]
        if recipe.values or recipe.told:
            return "category" if recipe.values else "told", [*self.synonyms, *expand(recipe.told)]
        return "flag", self._rng.choice([["yes", "no"], ["True", "False"], ["Y", "N"]])

    def _say_date(self, day: date) -> str:
        nth = num2words(day.day, to=self._rng.choice(["ordinal", "ordinal_num"]))
        ways = [f"{day:%B} [the] {nth}", f"the {nth} of {day:%B}", f"{day:%B} {day.day}"]
        ahead = (day - self._today).days
        weeks = (ahead + self._today.weekday()) // 7
        ways += [f"[{day:%A}] the {nth}"] * 2 * (ahead < 28)
        ways += [f"[this] {day:%A}"] * 3 * (0 < ahead < 7)
        ways += [f"next {day:%A}", f"{day:%A} next week"] * 2 * (weeks == 1)
        ways += ["today", "tomorrow", "the day after tomorrow"][ahead : ahead + 1] * 9
        return drawn(self._rng.choice(ways), self._rng)

    def _say_time(self, time: str) -> str:
        hour, minute = map(int, time.split(":"))
        half = "(am|in the morning)" if hour < 12 else "(pm|in the evening)"
        clock = f"{hour % 12 or 12}:{minute:02}" if minute else f"{hour % 12 or 12}"
        ways = [f"{clock} {half}", f"{clock} {half}", time]
        ways += [f"half past {hour % 12 or 12}"] * (minute == 30)
        return drawn(self._rng.choice(ways), self._rng)
