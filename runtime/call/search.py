"""One call's search: the bridge between the catalogue's constraints and the compiled core."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from statistics import fmean
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from askwise.database.catalogue import Constraint
from askwise.runtime.call.evidence import concepts
from askwise.runtime.dialogue import state
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis, SystemAct, SystemActType
from askwise.runtime.dialogue.bitsets import pack, unpack
from askwise.runtime.dialogue.compiled import layout
from askwise.runtime.dialogue.manager import GREEDILY, NOTES_PER_SLOT, advance
from askwise.runtime.dialogue.network import Note
from askwise.runtime.dialogue.query import match
from askwise.runtime.dialogue.state import (
    ANY,
    HIGH,
    NONE,
    OFFERED,
    UNKNOWN,
    Call,
    Concept,
    Domain,
    Slot,
)
from askwise.runtime.model import Model

EXAMPLES = 8  # values in stock that a prompt may name: one for each key from 1 to 8
TYPES: dict[int, SystemActType] = {
    state.GREET: "greet",
    state.ASK: "ask",
    state.CONFIRM: "confirm",
    state.CHOOSE: "choose",
    state.RELAX: "relax",
    state.NO_MATCH: "no_match",
    state.OFFER: "present",
    state.GIVE_UP: "bye",
}
CALL, SLOT, CONCEPT, NOTE = map(layout, (Call, Slot, Concept, Note))


class SlotView(Struct, frozen=True):
    value: str
    level: Literal["HIGH", "LOW"]


class Memory(Struct, array_like=True):
    """A search between turns."""

    core: bytes  # the `Call` record, then the `Slot` records
    options: list[Constraint] = []  # option 1 onwards
    extras: list[tuple[str, bool]] = []  # slots added in the call: a column, and if for exclusions
    order: CallerAct | None = None  # a `prefer`, such as "the cheapest"


class Index:
    """What all the searches of one model share."""

    def __init__(self, model: Model) -> None:
        self.catalogue, self.policy = model.catalogue, model.policy
        self.columns = model.catalogue.columns
        self.answers = lru_cache(None)(lambda name: self.columns[name].options())
        self.keys = [(column.name, False) for column in model.catalogue.slots]
        self.codes = np.stack([self.answers(name)[1] for name, _ in self.keys])
        self.everything = pack(np.ones(len(model.catalogue), bool)).tobytes()
        self.rates = model.training.errors, model.training.dont_care
        self.blank = lru_cache(None)(self._blank)
        self.bits = lru_cache(min(4096, 50_000_000 // len(self.everything)))(self._bits)
        self.opening = np.asarray(state.new_call()).tobytes() + b"".join(
            self.blank(name, True) for name, _ in self.keys
        )

    def _blank(self, name: str, askable: bool) -> bytes:
        values = self.answers(name)[0] if askable else self.columns[name].values
        error, dont_care = (rates.get(name, fmean(rates.values())) for rates in self.rates)
        return np.asarray(state.new_slot(max(len(values), 2), error, dont_care, askable)).tobytes()

    def _bits(self, constraint: Constraint) -> bytes:
        return pack(self.columns[constraint.column].meets(constraint)).tobytes()


class Search:
    """A search during one turn. The core's first slots are the ones asked about.

    Any other column gets a slot when the caller brings it up. So do a column's exclusions, so that
    "not Apple" holds while the brand is still open.
    """

    def __init__(self, index: Index, memory: Memory | None = None) -> None:
        memory = memory or Memory(index.opening)
        self.index, self.options, self.order = index, memory.options, memory.order
        self.keys = index.keys + memory.extras
        self._mount(bytearray(memory.core))
        self._offer: list[int] = []

    def hear(self, hypotheses: Sequence[Hypothesis], question: SystemAct) -> bool:
        """Weigh an N-best list and let the policy act. False if it holds nothing for the search."""
        heard = concepts(self, hypotheses, question)
        if heard:
            self._offer = self.advance(heard)
        return bool(heard)

    def proceed(self) -> None:
        """Let the policy act on nothing heard: the greeting, or the first question."""
        self._offer = self.advance([])

    def show(self) -> bool:
        """Stop asking, and make the offer as soon as nothing is in doubt."""
        self.slots["asks"] = 3
        self.call["action"], self.call["slot"] = state.GREET, NONE
        self.proceed()
        return True

    def refused(self, rows: Sequence[int]) -> None:
        """The caller turned down these rows, all those offered so far, and gave no reason."""
        others = [row for row in self.rows(len(rows) + OFFERED) if row not in rows]
        self._offer = others[:OFFERED]

    def refresh(self) -> None:
        """Query again, after the model's rows have changed."""
        self.call["action"], self.call["slot"] = state.GREET, NONE
        self.call["result"] = state.STALE
        self.proceed()

    def offer(self) -> list[int]:
        """The rows of a `present` that the policy has chosen during this turn."""
        return self._offer

    def count(self) -> int:
        """How many rows meet the HIGH constraints."""
        return self.matching()[0]

    def examples(self, column: str) -> tuple[Constraint, ...]:
        """The commonest answers for a column among the rows that meet the other constraints."""
        return self.available(self.slot(column))

    def _mount(self, core: bytearray) -> None:
        self.core = core
        self.call: Any = np.frombuffer(core, CALL, 1)  # its fields read faster than a record's
        self.slots: Any = np.frombuffer(core, SLOT, offset=CALL.itemsize)

    def memory(self) -> Memory:
        if len(self.options) > 3 * len(self.keys):
            self._forget_unused()
        return Memory(bytes(self.core), self.options, self.keys[len(self.index.keys) :], self.order)

    def slot(self, column: str, exclusions: bool = False) -> int:
        """The slot of a column or of its exclusions, added if need be."""
        if (column, exclusions) not in self.keys:
            self.keys.append((column, exclusions))
            self._mount(self.core + self.index.blank(column, False))
        return self.keys.index((column, exclusions))

    def option(self, constraint: Constraint) -> int:
        if not constraint.values and not constraint.bounded:
            return ANY
        if constraint not in self.options:
            self.options.append(constraint)
        return self.options.index(constraint) + 1

    def held(self, column: str, exclusions: bool = False) -> Constraint | None:
        """The HIGH or LOW constraint in a slot, unless it is "don't care"."""
        if (column, exclusions) not in self.keys:
            return None
        s = self.keys.index((column, exclusions))
        value = self.slots["value"].item(s) if self.slots["level"].item(s) else NONE
        return self.options[value - 1] if value > ANY else None

    def clear(self, column: str, exclusions: bool = False) -> None:
        s = self.slot(column, exclusions)
        blank = self.index.blank(column, s < len(self.index.keys))
        self.slots[s] = np.frombuffer(blank, SLOT)[0]
        self.call["result"], self.call["pinned"] = state.STALE, False

    def advance(self, concepts: Sequence[tuple[int, int, int, int, float]]) -> list[int]:
        """Let the core hear some concepts and act. Returns the rows that it offers, if it does."""
        domain, heard = Domain(self._sets(), self.index.codes), np.array(concepts, CONCEPT)
        dialogue = state.new_dialogue(self.call[0], self.slots, domain.sets.shape[1])
        notes: Any = np.empty(NOTES_PER_SLOT * len(self.keys), NOTE)
        advance(self.index.policy, domain, dialogue, heard, notes, GREEDILY)
        while (action := self.call["action"].item()) == state.QUERY:
            advance(self.index.policy, domain, dialogue, heard, notes, GREEDILY)
        offer = dialogue.outlook.offer.tolist() if action == state.OFFER else []
        rows = [row for row in offer if row != NONE]
        return self.rows(OFFERED) if rows and self.order else rows

    def act(self) -> SystemAct:
        """The core's action, without any rows."""
        action, s = self.call["action"].item(), self.call["slot"].item()
        values, echoed = self.slots["value"].tolist(), self.slots["echoed"].tolist()
        echo = tuple([self.options[value - 1] for value in compress(values, echoed)])
        if action == state.OFFER:
            return SystemAct(
                "present", constraints=self.query(), matches=self.call["matches"].item()
            )
        if action == state.NO_MATCH:
            s = max(self._queried(), key=lambda s: self.matching(s)[0])
            name, query = self.keys[s][0], self.query()
            return SystemAct("no_match", name, constraints=query, available=self.instead(s))
        if s == NONE or action == state.GIVE_UP:
            return SystemAct(TYPES[action])
        stated = [] if action == state.ASK else [values[s]]
        if action == state.CHOOSE:
            stated.append(self.slots[s]["rival"])
        return SystemAct(
            TYPES[action],
            self.keys[s][0],
            constraints=tuple(self.options[option - 1] for option in stated),
            echo=echo,
            available=self.instead(s) if action == state.RELAX else (),
        )

    def view(self) -> dict[str, SlotView]:
        """The known slots. Exclusions show where their column has no HIGH value."""
        views: dict[str, SlotView] = {}
        levels, values = self.slots["level"].tolist(), self.slots["value"].tolist()
        for (name, _), level, value in zip(self.keys, levels, values, strict=True):
            shown = views.get(name)
            outranks = shown and (shown.value == "any" or (shown.level, level) == ("LOW", HIGH))
            if level != UNKNOWN and (outranks or not shown):
                column = self.index.columns[name]
                text = column.describe(self.options[value - 1]) if value > ANY else "any"
                views[name] = SlotView(text, "HIGH" if level == HIGH else "LOW")
        return views

    def query(self) -> tuple[Constraint, ...]:
        return tuple(self._queried().values())

    def matching(self, without: int = NONE) -> tuple[int, Any]:
        """The number and the bitset of the rows that meet the HIGH constraints."""
        sets = self._sets()
        bits = np.empty(sets.shape[1], np.uint64)
        return match(sets, self.slots, without, bits), bits

    def rows(self, limit: int) -> list[int]:
        """The first rows that match, in the table's order or in the one that the caller prefers."""
        rows, order = unpack(self.matching()[1]), self.order
        if order and order.slot:
            column = self.index.columns[order.slot]
            numbers = np.append(column.numbers, np.nan)[column.codes[rows]]
            rows = rows[(-numbers if order.op == "at_least" else numbers).argsort(kind="stable")]
        first: list[int] = rows[:limit].tolist()
        return first

    def available(self, s: int) -> tuple[Constraint, ...]:
        """The commonest answers for a slot among the rows that meet the other constraints."""
        name = self.keys[s][0]
        answers, codes = self.index.answers(name)
        counts = np.bincount(codes[unpack(self.matching(s)[1])] + 1)[1:]
        stocked = counts.nonzero()[0]
        if len(stocked) > EXAMPLES:
            stocked = np.sort(stocked[(-counts[stocked]).argsort(kind="stable")[:EXAMPLES]])
        return tuple([answers[code] for code in stocked.tolist()])

    def instead(self, s: int) -> tuple[Constraint, ...]:
        """What there is in place of a wish that nothing meets. Of amounts, the nearest."""
        column, wish = self.index.columns[self.keys[s][0]], self._queried()[s]
        if column.kind != "number":
            return self.available(s)
        bound = wish.low if wish.low > -math.inf else wish.high
        wanted = (column.number(wish.values[0]) or 0) if wish.values else bound
        codes = np.unique(column.codes[unpack(self.matching(s)[1])])
        codes = codes[codes >= 0]
        nearest = np.sort(codes[abs(column.numbers[codes] - wanted).argsort()[:OFFERED]])
        return tuple(Constraint(column.name, (column.values[code],)) for code in nearest)

    def _queried(self) -> dict[int, Constraint]:
        known = enumerate(
            zip(self.slots["level"].tolist(), self.slots["value"].tolist(), strict=True)
        )
        return {s: self.options[v - 1] for s, (level, v) in known if level == HIGH and v > ANY}

    def _sets(self) -> Any:
        sets = bytearray().join([self.index.everything, *map(self.index.bits, self.options)])
        return np.frombuffer(sets, np.uint64).reshape(len(self.options) + 1, -1)

    def _forget_unused(self) -> None:
        """Renumber the options that a slot still holds, so that the state does not grow."""
        names = "value", "rival", "refused", "said", "candidates"
        fields = [self.slots[name] for name in names]
        used = np.unique(np.concatenate([[NONE, ANY], *(field.ravel() for field in fields)]))
        for field in fields:
            field[...] = used.searchsorted(field) - 1
        self.options = [self.options[option - 1] for option in used[2:]]
