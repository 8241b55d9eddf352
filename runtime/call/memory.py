"""The tracker's records for one search, and the small form that they take between turns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from askwise.database.catalogue import Constraint
from askwise.runtime.call.encoding import ACTIONS, TYPES, Encoding
from askwise.runtime.call.evidence import ColumnState, Evidence
from askwise.runtime.call.index import CatalogueIndex
from askwise.runtime.call.wishes import Wish
from askwise.runtime.dialogue import state
from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.dialogue.compiled import Records, layout
from askwise.runtime.dialogue.state import ANY, NONE, Call, Concept, Slot

MOST_WISHES = 10  # that are kept, unless more are held or under discussion
HALVED_OVER = 7  # wishes, above which a short URL is worth the time that packing takes
_CALL, _SLOT = layout(Call), layout(Slot)
_HALVED = {"i4": "i2", "f4": "f2"}
_HALF_SLOT = np.dtype(
    [
        (name, kind if name == "vocabulary" else _HALVED.get(kind[1:], kind), *shape)
        for name, kind, *shape in _SLOT.descr
        if name
    ]
)
_OPTION_FIELDS = "held", "value", "rival", "said", "refused", "stated", "candidates"


class Memory(Struct, array_like=True):
    """A search between turns. It names no row by its number, so it outlasts a restock."""

    core: bytes  # the `Call` record, then the `Slot` records
    names: list[str]  # the column of each slot
    wishes: list[Wish] = []  # option 1 onwards
    refused: list[int] = []  # the keys of rows that were turned down
    halved: bool = False  # whether the slots are stored with half as many bits to a number
    sought: str = ""  # the caller's last words about the thing itself, which order the rows


class Slots:
    """The first slots are the index's. Any other column gets one when it comes up."""

    def __init__(self, index: CatalogueIndex, memory: Memory | None) -> None:
        memory = memory or Memory(np.asarray(state.new_call()).tobytes(), [])
        self._index, self.refused = index, memory.refused
        self.sought = memory.sought
        self.encoding = Encoding(memory.names, memory.wishes)
        self._held: dict[str, Wish] | None = None
        core = bytearray(memory.core)
        if memory.halved:
            halved = np.frombuffer(memory.core, _HALF_SLOT, offset=_CALL.itemsize)
            core[_CALL.itemsize :] = halved.astype(_SLOT).tobytes()
        self._mount(core)
        if memory.names[: len(index.names)] != index.names:
            self._rearrange()

    def memory(self) -> Memory:
        """Without the wishes and the added slots that nothing refers to, so that it stays small."""
        if len(self.encoding.wishes) > MOST_WISHES:
            self._drop_weak_candidates()
            self._renumber()
        count = len(self.records)
        while count > max(len(self._index.names), self.call["slot"].item() + 1):
            last = self.records[count - 1]
            if max(last["held"], last["value"], last["candidates"][1]) != NONE:
                break
            count -= 1
        wishes, core = self.encoding.wishes, self._core[: _CALL.itemsize + count * _SLOT.itemsize]
        if halved := len(wishes) > HALVED_OVER:
            core[_CALL.itemsize :] = self.records[:count].astype(_HALF_SLOT).tobytes()
        names = self.encoding.names[:count]
        return Memory(bytes(core), names, wishes, self.refused, halved, self.sought)

    def encode(self, evidence: Sequence[Evidence]) -> Records[Concept]:
        concepts = self.encoding.concepts(evidence)
        self._add_slots()
        return concepts

    def changed(self) -> None:
        """The core has run."""
        self._held = None
        if not self.call["refusals"].item():
            self.refused = []

    def wish(self, s: int, field: str) -> Wish:
        return self.encoding.wish(s, self.records[field].item(s))

    def held(self) -> dict[str, Wish]:
        """The wishes that the search goes by, by column."""
        if self._held is None:
            fields = self.records["held"].tolist(), self.records["suspended"].tolist()
            self._held = {
                name: self.encoding.wishes[option - 1]
                for name, option, suspended in zip(self.encoding.names, *fields, strict=True)
                if option > ANY and not suspended
            }
        return self._held

    def preference(self) -> Wish | None:
        """The wish with an order that was accepted last."""
        ordered = [wish for wish in self.held().values() if wish.order]
        if not ordered:
            return None
        since, slot = self.records["since"], self.encoding.slot
        return max(reversed(ordered), key=lambda wish: since[slot(wish.column)])

    def standing(self, name: str) -> ColumnState | None:
        """New words add to a LOW value only if nothing is held and it was heard fairly well."""
        if name not in self.encoding.names:
            return None
        s = self.encoding.slot(name)
        held, owed, urgent = (self.records[f].item(s) for f in ("held", "owed", "urgent"))
        base = "value" if held <= ANY and owed and not urgent else "held"
        return ColumnState(self.wish(s, base), self.wish(s, "value"))

    def echo(self) -> tuple[Constraint, ...]:
        echoed = self.records["echoed"].nonzero()[0].tolist()
        return tuple(each for s in echoed for each in self.wish(s, "stated").constraints)

    def owes(self) -> bool:
        return bool(self.records["owed"].any())

    def question(self) -> tuple[str | None, str | None]:
        """The type and the slot of the act that the records expect an answer to."""
        action, s = self.call["action"].item(), self.call["slot"].item()
        return TYPES.get(action), None if s == NONE else self.encoding.names[s]

    def pose(self, question: SystemAct) -> None:
        """Expect an answer to a prompt that is not the policy's last."""
        action, name = ACTIONS.get(question.type, state.GREET), question.slot
        about_a_column = state.ASK <= action <= state.RELAX and name in self._index.columns
        if action != state.ASK and not question.constraints:
            about_a_column = False
        if action < state.NO_MATCH and not about_a_column:
            action = state.GREET
        s = self.encoding.slot(name or "") if about_a_column else NONE
        named = [Wish.of(each) for each in (*question.echo, *question.constraints[::-1])]
        stated = {self.encoding.slot(wish.column): self.encoding.option(wish) for wish in named}
        self._add_slots()

        self.call["action"], self.call["slot"] = min(action, state.OFFER), s
        self.call["offers"] |= action == state.OFFER
        self.records["stated"], self.records["echoed"] = NONE, False
        for place, option in stated.items():
            self.records["stated"][place] = option
            self.records["echoed"][place] = place != s and action < state.NO_MATCH

    def retract(self) -> None:
        """The policy is about to act again, so its last question does not count as put."""
        action, s = self.call["action"].item(), self.call["slot"].item()
        counter = {state.CONFIRM: "checks", state.CHOOSE: "checks", state.RELAX: "relaxes"}
        if action in counter:
            self.records[counter[action]][s] = max(self.records[counter[action]][s] - 1, 0)

    def _renumber(self) -> None:
        """Forget the wishes that no slot refers to."""
        fields = [self.records[name] for name in _OPTION_FIELDS]
        used = {option for field in fields for option in field.ravel().tolist()}
        kept = np.array(sorted(used | {NONE, ANY}))
        for field in fields:
            field[...] = kept.searchsorted(field) - 1
        self.encoding.wishes = [self.encoding.wishes[option - 1] for option in kept[2:]]

    def _drop_weak_candidates(self) -> None:
        """Drop the spare candidates that have least evidence, in the rare call that has many."""
        candidates, evidence = self.records["candidates"], self.records["evidence"]
        spare = candidates > ANY
        for field in "held", "value", "said", "stated", "rival":
            spare &= candidates != self.records[field][:, None]
        weakest_first = np.argwhere(spare)[evidence[spare].argsort(kind="stable")]
        excess = max((candidates > ANY).sum() - MOST_WISHES, 0)
        for s, c in sorted(weakest_first[:excess].tolist(), reverse=True):
            if self.records["refused"][s] == candidates[s, c]:
                self.records["refused"][s] = NONE
            candidates[s, c:] = *candidates[s, c + 1 :], NONE
            evidence[s, c:] = *evidence[s, c + 1 :], 0.0

    def _mount(self, core: bytearray) -> None:
        self._core = core
        self.call: Any = np.frombuffer(core, _CALL, 1)  # its fields read faster than a record's
        self.records: Any = np.frombuffer(core, _SLOT, offset=_CALL.itemsize)

    def _add_slots(self) -> None:
        if added := self.encoding.names[len(self.records) :]:
            self._mount(self._core + b"".join(map(self._index.blank, added)))

    def _rearrange(self) -> None:
        """Put the index's slots first: the search is new, or a restock has changed them."""
        index, s = self._index, self.call["slot"].item()
        known = dict(zip(self.encoding.names, map(np.record.tobytes, self.records), strict=True))
        asked = self.encoding.names[s] if s != NONE else None
        names = list(dict.fromkeys([*index.names, *known]))
        slots = [known.get(name) or index.blank(name) for name in names]
        self._mount(self._core[: _CALL.itemsize] + b"".join(slots))
        self.encoding.names = names
        self.call["slot"] = names.index(asked) if asked else NONE
        if known:
            self.records["askable"] = [index.columns[name].role == "ask" for name in names]
