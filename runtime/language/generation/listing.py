"""Rows as the system says them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from askwise.database.catalogue import Catalogue, Column, Constraint, Row
from askwise.database.inference.roles import is_bookkeeping
from askwise.database.units import CLOCK, CURRENCIES, DATE
from askwise.runtime.language.generation.descriptions import Describer

BRIEF, FULL = 3, 6  # how many columns tell of a row in an offer, and when asked about it
_CACHED = 20_000


class Listing:
    def __init__(self, catalogue: Catalogue, describer: Describer) -> None:
        self._columns, self._noun, self._describe = catalogue.columns, catalogue.noun, describer
        frames, columns = describer.frames, catalogue.columns.values()
        self._name, self._price = frames.name, frames.price
        told = [c for role in ("ask", "filter") for c in columns if c.role == role]
        told = [c for c in told if c.name != self._price and (c.role == "ask" or _is_telling(c))]
        # What a thing is comes first, and then its first time and its first date.
        whens = {c.unit: c.name for c in reversed(told) if c.unit in (CLOCK, DATE)}.values()
        told.sort(key=lambda c: (frames[c.name].place != "head", c.name not in whens))
        self._details = [column.name for column in told]
        self._row = lru_cache(_CACHED)(self._describe_row)

    def __call__(
        self, rows: Sequence[Row], known: Iterable[Constraint], most: int = BRIEF
    ) -> list[str]:
        """Each row by its name or by what sets it apart, without what the caller asked for."""
        names, details = [row.get(self._name, "") for row in rows], []
        telling = self._price and len({name for name in names if " " in name}) == len(rows) > 1
        if most > BRIEF or not telling:
            details = self._differences(rows, known, most - (len(rows) > 1 and all(names)))
        return [
            self._row(
                name, row.get(self._price, ""), *[(each, row.get(each, "")) for each in details]
            )
            for row, name in zip(rows, names, strict=True)
        ]

    def _differences(
        self, rows: Sequence[Row], known: Iterable[Constraint], most: int
    ) -> list[str]:
        """The columns to tell. Where two rows would sound the same, the last tells them apart."""
        told = {each.column for each in known if len(each.values) == 1 and not each.negated}
        differing = [
            name
            for name in self._details
            if most > BRIEF or self._columns[name].kind != "list"
            if (len({row.get(name) for row in rows}) > 1 if rows[1:] else name not in told)
        ]

        def distinct(names: list[str]) -> int:
            return len({tuple(map(row.get, (*names, self._name, self._price))) for row in rows})

        if len(differing) <= most or distinct(differing[:most]) == len(rows):
            return differing[:most]
        return max(([*differing[: most - 1], last] for last in differing[most - 1 :]), key=distinct)

    def _describe_row(self, name: str, price: str, *cells: tuple[str, str]) -> str:
        title = name and self._describe.value(self._name, name)
        if title and self._describe.frames.brand and not title.lower().startswith("the "):
            title = f"the {title}"
        details = tuple(Constraint(column, (cell,)) for column, cell in cells if cell)
        told = self._describe.wishes(details, title, self._noun)
        if not price or self._columns[self._price].number(price) is None:
            return f"{told}, price {price}" if price else told
        if price.isalpha():
            return f"{told}, {price.lower()}"
        return f"{told}, at {self._describe.wish(Constraint(self._price, (price,)))}"


def _is_telling(column: Column) -> bool:
    """Whether to tell it unasked: not "an x of 6.91", nor what the shop paid."""
    vague = column.kind == "number" and column.unit in ("", *CURRENCIES)
    return not vague and not is_bookkeeping(column) and len(column.values) > 1
