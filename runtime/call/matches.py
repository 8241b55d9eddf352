"""The rows that meet a caller's wishes: how many, in what order, and what else there is."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import Column, Constraint
from askwise.database.groups import MARK, mentioning
from askwise.database.inference.labels import WORD
from askwise.runtime.call.index import CatalogueIndex
from askwise.runtime.call.wishes import Wish
from askwise.runtime.dialogue.bitsets import unpack
from askwise.runtime.dialogue.state import OFFERED

Cosines: TypeAlias = NDArray[np.float32] | None  # by row, where there are any

THING = 0.1  # the cosine that it is worth for a name to end in the thing that was asked for
EXAMPLES = 8  # values in stock that a prompt may name: one for each key from 1 to 8
MOST_ALIKE = 100  # values that are looked for in stock, in place of one that is lacking


class Matches:
    """`wishes` are by column. `preference` is the one of them that sorts the rows, if any.

    `nearness` gives how near each row is to the caller's own words.
    """

    def __init__(
        self,
        index: CatalogueIndex,
        wishes: Mapping[str, Wish],
        preference: Wish | None,
        nearness: Callable[[], Cosines],
    ) -> None:
        self._index, self._wishes, self._preference = index, wishes, preference
        self._nearness = nearness

    def rows(self, without: str | None = None) -> NDArray[np.intp]:
        """Those that meet every wish, or all but one column's."""
        rows = self._bits(without).to_bytes(len(self._index.everything))
        return unpack(np.frombuffer(rows, np.uint64))

    def count(self) -> int:
        """How many products there are."""
        if self._index.catalogue.products is None:
            return self._bits().bit_count()
        return len(np.unique(self._index.products[self.rows()]))

    def first(self, limit: int) -> list[int]:
        """A row of each product, in the caller's order or else the fittest first."""
        rows, wish = self.rows(), self._preference
        if wish:
            ranking = self._index.ranking(wish.column, wish.order == "at_least")
            rows = ranking[np.isin(ranking, rows, kind="table")].astype(np.intp)
        elif (fit := self._fit()) is not None:
            rows = rows[(-fit[rows]).argsort(kind="stable")]
        if self._index.catalogue.products is not None:
            rows = self._one_each(rows)
        first: list[int] = rows[:limit].tolist()
        return first

    def with_fittest_first(self, offer: list[int], refused: Sequence[int]) -> list[int]:
        """The policy knows no words, so it may offer a pillow protector before a pillow."""
        fit = None if self._preference else self._fit()
        if fit is None:
            return offer
        others = [row for row in self.first(OFFERED + len(refused)) if row not in refused]
        rows = np.array([*offer, *others])
        rows = self._one_each(rows[(-fit[rows]).argsort(kind="stable")])
        first: list[int] = rows[:OFFERED].tolist()
        return first

    def examples(self, column: str) -> tuple[Constraint, ...]:
        """The commonest answers for a column among the rows that meet the other wishes."""
        answers, codes = self._index.answers(column)
        counts = np.bincount(codes[self.rows(column)] + 1)[1:]
        stocked = counts.nonzero()[0]
        if len(stocked) > EXAMPLES:
            stocked = np.sort(stocked[(-counts[stocked]).argsort(kind="stable")[:EXAMPLES]])
        return tuple([answers[code] for code in stocked.tolist()])

    def instead(self, name: str) -> tuple[Constraint, ...]:
        """What there is in place of a wish that nothing meets, the nearest first."""
        column, wish = self._index.columns[name], self._wishes[name].wanted
        if column.role == "answer":
            return ()
        if column.kind == "number" and (wish.values or wish.bounded):
            return self._nearest_amounts(column, wish)
        found = [*self._worded_alike(column, wish), *self.examples(name)]
        return tuple(dict.fromkeys(found))[:EXAMPLES]

    def _nearest_amounts(self, column: Column, wish: Constraint) -> tuple[Constraint, ...]:
        bound = wish.low if wish.low > -math.inf else wish.high
        wanted = (column.number(wish.values[0]) or 0) if wish.values else bound
        codes = np.unique(column.codes[self.rows(column.name)])
        codes = codes[codes >= 0]
        nearest = np.sort(codes[abs(column.numbers[codes] - wanted).argsort()[:OFFERED]])
        return tuple(Constraint(column.name, (column.values[code],)) for code in nearest)

    def _worded_alike(self, column: Column, wish: Constraint) -> list[Constraint]:
        """The values in stock that share most words with a wish: "lemon mint" for "mint"."""
        words = {word for value in wish.values for word in WORD.findall(value.removeprefix(MARK))}
        shared = Counter(value for word in words for value in mentioning(column, word))
        ranked = sorted(shared, key=lambda value: (-shared[value], value))[:MOST_ALIKE]
        alike = [Constraint(column.name, (value,)) for value in ranked]
        rows = self.rows(column.name)
        return [each for each in alike if column.meets(each)[rows].any()]

    def _fit(self) -> Cosines:
        """How well each row's name fits what the caller asked for."""
        things, cosines = self._things(), self._nearness()
        if things is None:
            return cosines
        bonus = things * np.float32(THING)
        return bonus if cosines is None else cosines + bonus

    def _things(self) -> NDArray[np.bool_] | None:
        """The rows that are called what the caller asked for, if some of them match."""
        for wish in self._wishes.values():
            called = self._index.called(wish.wanted)
            if called is not None and called[self.rows()].any():
                return called
        return None

    def _one_each(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """The first row of each product."""
        firsts = np.unique(self._index.products[rows], return_index=True)[1]
        return rows[np.sort(firsts)]

    def _bits(self, without: str | None = None) -> int:
        rows = int.from_bytes(self._index.everything)
        for name, wish in self._wishes.items():
            if name != without:
                rows &= int.from_bytes(self._index.rows_of(wish)[0])
        return rows
