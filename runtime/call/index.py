"""A catalogue in the core's terms, for the searches of a model and for the simulator alike."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache, partial
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.database.heads import rows_called
from askwise.database.meeting import rows_meeting
from askwise.runtime.call.wishes import Wish
from askwise.runtime.dialogue.bitsets import pack
from askwise.runtime.dialogue.compiled import Ints, layout
from askwise.runtime.dialogue.state import NONE, Domain, Option, new_slot
from askwise.runtime.dialogue.thresholds import TRIES

UNASKED = 2  # the most columns that are never asked about, and yet shape the offer
LEAST_INTEREST = 0.3  # of such a column
MOST_ANSWERS = 30  # that it may have
UNASKED_DONT_CARE = 0.9  # the share of callers who have no wish for a column that is not asked
CACHE_BYTES = 50_000_000  # of sets of rows
MOST_CALLED = 50  # wishes whose `rows_called` are kept, at a byte a row
_OPTION = layout(Option)


def tracked(catalogue: Catalogue) -> list[Column]:
    """The columns that always have a slot: those asked about, then the likeliest others."""
    others = [
        column
        for column in catalogue.columns.values()
        if column.role == "filter" and column.interest >= LEAST_INTEREST
        if column.continuous or 1 < len(column.values) <= MOST_ANSWERS
    ]
    return catalogue.slots + sorted(others, key=lambda column: -column.interest)[:UNASKED]


class CatalogueIndex:
    """What all the searches of one catalogue share. `errors` and `dont_care` are by column."""

    def __init__(
        self,
        catalogue: Catalogue,
        errors: Mapping[str, float],
        dont_care: Mapping[str, float],
        sample: NDArray[np.intp] | slice = slice(None),
    ) -> None:
        self.catalogue, self.columns = catalogue, catalogue.columns
        self._errors, self._dont_care, self._sample = errors, dont_care, sample
        self.answers = cache(lambda name: self.columns[name].options())
        self.names = [column.name for column in tracked(catalogue)]
        self._codes = np.stack([self.answers(name)[1][sample] for name in self.names])
        self.size = self._codes.shape[1]
        self.everything = pack(np.ones(self.size, bool)).tobytes()
        if catalogue.products is None:
            self.products = np.arange(self.size, dtype=np.int32)
        else:
            self.products = np.ascontiguousarray(catalogue.products[sample], np.int32)

        remember = lru_cache(min(4096, CACHE_BYTES // len(self.everything)))
        self.bits, self.rows_of = remember(self._bits), remember(self._rows_of)
        self.called = lru_cache(MOST_CALLED)(partial(rows_called, catalogue))
        self.blank, self.ranking = cache(self._blank), cache(self._ranking)

    def domain(self, wishes: Sequence[Wish]) -> Domain:
        """The catalogue for the core, with these wishes as the options after ANY."""
        sets, facts = [self.everything], [(1.0, NONE, False)]
        orders: list[Ints] = []
        for wish in wishes:
            bits, stock, names = self.rows_of(wish)
            sets.append(bits)
            facts.append((stock, len(orders) if wish.order else NONE, names))
            if wish.order:
                orders.append(self.ranking(wish.column, wish.order == "at_least"))
        options: Any = np.array(facts, _OPTION)
        return Domain(
            np.frombuffer(bytearray().join(sets), np.uint64).reshape(len(sets), -1),
            options,
            np.stack(orders) if orders else np.zeros((0, 0), np.int32),
            self._codes,
            self.products,
        )

    def _blank(self, name: str) -> bytes:
        """The `Slot` record of a column before anything is heard."""
        column, askable = self.columns[name], self.columns[name].role == "ask"
        answers = self.answers(name)[0] if name in self.names else column.values
        error = self._errors.get(name, fmean(self._errors.values()))
        dont_care = self._dont_care.get(name, UNASKED_DONT_CARE)
        slots = new_slot(len(answers), error, dont_care, askable)
        slots[0].budget = name == self.catalogue.price and not askable
        if name in self.catalogue.options:  # a size or a colour is settled after the pick
            slots[0].asks = TRIES
        return np.asarray(slots).tobytes()

    def _bits(self, constraint: Constraint) -> bytes:
        return pack(rows_meeting(self.catalogue, constraint)[self._sample]).tobytes()

    def _rows_of(self, wish: Wish) -> tuple[bytes, float, bool]:
        """The rows that meet a wish, their share of all, and whether it names one product."""
        rows = np.frombuffer(self.everything, np.uint8)
        for constraint in wish.constraints:
            rows = rows & np.frombuffer(self.bits(constraint), np.uint8)
        products = self.products[np.unpackbits(rows, count=self.size, bitorder="little").view(bool)]
        by_name = self.columns[wish.column].role == "name" and len(wish.wanted.values) == 1
        names = by_name and len(products) > 0 and bool((products == products[0]).all())
        return rows.tobytes(), len(products) / self.size, names

    def _ranking(self, name: str, descending: bool) -> Ints:
        """The rows by a column's numbers, with the empty cells last."""
        column = self.columns[name]
        numbers = np.append(column.numbers, np.nan)[column.codes[self._sample]]
        return (-numbers if descending else numbers).argsort(kind="stable").astype(np.int32)
