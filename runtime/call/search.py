"""One call's search: what the phases of a call ask of the tracker and the policy."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from askwise.database.catalogue import Constraint
from askwise.runtime.call.encoding import TYPES
from askwise.runtime.call.evidence import Evidence, Interpreter
from askwise.runtime.call.index import CatalogueIndex
from askwise.runtime.call.memory import Memory, Slots
from askwise.runtime.dialogue import state
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis, SystemAct
from askwise.runtime.dialogue.bitsets import unpack
from askwise.runtime.dialogue.compiled import layout
from askwise.runtime.dialogue.manager import ACT, GREEDILY, LISTEN, PASSES_PER_SLOT, advance
from askwise.runtime.dialogue.network import Pass
from askwise.runtime.dialogue.state import ANY, MOST_REFUSED, NONE, OFFERED, UNKNOWN
from askwise.runtime.model import Model

__all__ = ["Index", "Memory", "Search", "SlotView"]

EXAMPLES = 8  # values in stock that a prompt may name: one for each key from 1 to 8
_PASS = layout(Pass)


class SlotView(Struct, frozen=True):
    value: str
    level: Literal["HIGH", "LOW"]


class Index(CatalogueIndex):
    """What all the searches of one model share."""

    def __init__(self, model: Model) -> None:
        super().__init__(model.catalogue, model.training.errors, model.training.dont_care)
        self.policy = model.policy
        self.interpreter = Interpreter(self.columns)


class Search:
    """A search during one turn."""

    def __init__(self, index: Index, memory: Memory | None = None) -> None:
        self.index = index
        self._slots = Slots(index, memory)
        self._offer: list[int] = []

    def memory(self) -> Memory:
        return self._slots.memory()

    def hear(self, hypotheses: Sequence[Hypothesis], question: SystemAct) -> bool:
        """Weigh an N-best list and let the policy act. False if it holds nothing for the search."""
        evidence = self.index.interpreter.evidence_in(hypotheses, question, self._slots.standing)
        if evidence:
            about = None if question.type == "no_match" else question.slot
            if (question.type, about) != self._slots.question():
                self._slots.pose(question)
            if question.type == "present" and any(map(_prefers, evidence)):
                self._slots.call["hurried"] = True  # "the cheapest" brings no more questions
            self._advance(evidence, LISTEN + ACT)
        return bool(evidence)

    def track(self, hypotheses: Sequence[Hypothesis], question: SystemAct) -> None:
        """Weigh the reply to a prompt that was not the policy's, as in a recording."""
        self._slots.pose(question)
        evidence = self.index.interpreter.evidence_in(hypotheses, question, self._slots.standing)
        self._advance(evidence, LISTEN)

    def proceed(self) -> None:
        """Let the policy act on nothing heard: the greeting, or the first question."""
        self._advance([], LISTEN + ACT if self._slots.question()[0] == "greet" else ACT)

    def show(self) -> None:
        """Stop asking, and make the offer as soon as nothing is in doubt."""
        self._slots.call["hurried"] = True
        if self._slots.call["action"].item() != state.CONFIRM or not self._slots.owes():
            self._slots.retract()
            self._advance([], ACT)

    def refused(self, rows: Sequence[int]) -> None:
        """The caller turned down these rows, all those offered so far, and gave no reason."""
        self._slots.refused = [self.index.catalogue.key(row) for row in rows[-MOST_REFUSED:]]
        self._slots.pose(SystemAct("present"))
        self._advance([Evidence(state.NO)], LISTEN + ACT)

    def spare(self, name: str) -> None:
        """Ask the caller to give up some other wish than this column's, if that would find rows."""
        slots = self._slots
        tries = dict(zip(slots.encoding.names, slots.records["relaxes"].tolist(), strict=True))
        others = [each for each in slots.held() if each != name and not tries[each]]
        other = max(others, key=lambda each: len(self._matching(each)), default=None)
        if other and len(self._matching(other)):
            slots.retract()
            slots.pose(SystemAct("relax", other, constraints=slots.held()[other].constraints))
            slots.records["relaxes"][slots.encoding.slot(other)] += 1

    def refresh(self) -> None:
        """Query again, after the model's rows have changed."""
        self._slots.call["result"], self._slots.call["refusals"] = state.STALE, 0
        self._slots.retract()
        self._advance([], ACT)

    def offer(self) -> list[int]:
        """The rows of a `present` that the policy has chosen during this turn."""
        return self._offer

    def act(self) -> SystemAct:
        """The policy's action, without any rows."""
        slots = self._slots
        action, s = slots.call["action"].item(), slots.call["slot"].item()
        if action == state.OFFER:
            return SystemAct("present", constraints=self.query(), matches=self.count())
        if action == state.NO_MATCH:
            name = max(slots.held(), key=lambda name: len(self._matching(name)))
            return SystemAct("no_match", name, None, self.query(), available=self._instead(name))
        if s == NONE or action == state.GIVE_UP:
            return SystemAct(TYPES[action])
        act = SystemAct(TYPES[action], slots.encoding.names[s], echo=slots.echo())
        if action == state.ASK:
            return act
        stated = slots.wish(s, "stated")
        if action == state.RELAX:
            available = self._instead(stated.column)
            return replace(act, constraints=stated.constraints, available=available)
        if action == state.CHOOSE:
            pair = [
                (*each.constraints, each.wanted)[0] for each in (stated, slots.wish(s, "rival"))
            ]
            if not any(each.negated for each in pair):
                return replace(act, constraints=tuple(pair))
            act = replace(act, type="confirm")  # nobody can answer "not tea, or coffee?"
        # A confirmation names what would change: a constraint, a preference, or "don't care".
        held = slots.wish(s, "held")
        news = [each for each in stated.constraints if each not in held.constraints]
        if not news and stated.order and (stated.order != held.order or not stated.constraints):
            return replace(act, value=stated.order, constraints=(Constraint(stated.column),))
        return replace(act, constraints=(*news, *stated.constraints, stated.wanted)[:1])

    def view(self) -> dict[str, SlotView]:
        """The known slots. The HIGH ones are the query, exactly."""
        views, slots = {}, self._slots
        held = slots.held()
        fields = (slots.records[field].tolist() for field in ("held", "value", "level"))
        for s, (name, kept, value, level) in enumerate(
            zip(slots.encoding.names, *fields, strict=True)
        ):
            column = self.index.columns[name]
            if name in held:
                views[name] = SlotView(held[name].describe(column), "HIGH")
            elif value > ANY and level != UNKNOWN:
                views[name] = SlotView(slots.encoding.wish(s, value).describe(column), "LOW")
            elif kept == ANY:
                views[name] = SlotView("any", "HIGH")
        return views

    def query(self) -> tuple[Constraint, ...]:
        return tuple(each for wish in self._slots.held().values() for each in wish.constraints)

    @property
    def order(self) -> CallerAct | None:
        """The last preference that was accepted, such as "the cheapest"."""
        wish = self._slots.preference()
        return CallerAct("prefer", wish.column, op=wish.order) if wish else None

    def count(self) -> int:
        """How many products meet the query."""
        if self.index.catalogue.products is None:
            return self._bits().bit_count()
        return len(np.unique(self.index.products[self._matching()]))

    def rows(self, limit: int) -> list[int]:
        """A row of each product that matches, in the caller's order or else in the table's."""
        rows, wish = self._matching(), self._slots.preference()
        if wish:
            ranking = self.index.ranking(wish.column, wish.order == "at_least")
            rows = ranking[np.isin(ranking, rows, kind="table")].astype(np.intp)
        if self.index.catalogue.products is not None:
            rows = rows[np.sort(np.unique(self.index.products[rows], return_index=True)[1])]
        first: list[int] = rows[:limit].tolist()
        return first

    def examples(self, column: str) -> tuple[Constraint, ...]:
        """The commonest answers for a column among the rows that meet the other wishes."""
        answers, codes = self.index.answers(column)
        counts = np.bincount(codes[self._matching(column)] + 1)[1:]
        stocked = counts.nonzero()[0]
        if len(stocked) > EXAMPLES:
            stocked = np.sort(stocked[(-counts[stocked]).argsort(kind="stable")[:EXAMPLES]])
        return tuple([answers[code] for code in stocked.tolist()])

    def _instead(self, name: str) -> tuple[Constraint, ...]:
        """What there is in place of a wish that nothing meets. Of amounts, the nearest."""
        column, wish = self.index.columns[name], self._slots.held()[name].wanted
        if column.role == "answer":
            return ()
        if column.kind != "number" or not (wish.values or wish.bounded):
            return self.examples(name)
        bound = wish.low if wish.low > -math.inf else wish.high
        wanted = (column.number(wish.values[0]) or 0) if wish.values else bound
        codes = np.unique(column.codes[self._matching(name)])
        codes = codes[codes >= 0]
        nearest = np.sort(codes[abs(column.numbers[codes] - wanted).argsort()[:OFFERED]])
        return tuple(Constraint(name, (column.values[code],)) for code in nearest)

    def _bits(self, without: str | None = None) -> int:
        """The rows that meet the query, or all of it but one column's wish."""
        rows = int.from_bytes(self.index.everything)
        for name, wish in self._slots.held().items():
            if name != without:
                rows &= int.from_bytes(self.index.rows_of(wish)[0])
        return rows

    def _matching(self, without: str | None = None) -> NDArray[np.intp]:
        rows = self._bits(without).to_bytes(len(self.index.everything))
        return unpack(np.frombuffer(rows, np.uint64))

    def _advance(self, evidence: Sequence[Evidence], parts: int) -> None:
        slots, policy = self._slots, self.index.policy
        heard = slots.encode(evidence)
        domain = self.index.domain(slots.encoding.wishes)
        located = map(self.index.catalogue.locate, slots.refused)
        refused = np.array([row for row in located if row is not None], np.int32)
        words = domain.sets.shape[1]
        dialogue = state.new_dialogue(slots.call[0], slots.records, refused, words, len(heard))
        passes: Any = np.empty(PASSES_PER_SLOT * len(slots.records), _PASS)
        advance(policy, domain, dialogue, heard, passes, GREEDILY, parts)
        while (action := slots.call["action"].item()) == state.QUERY:
            advance(policy, domain, dialogue, heard[:0], passes, GREEDILY, ACT)
        offer = dialogue.outlook.offer.tolist() if action == state.OFFER and parts & ACT else []
        self._offer = [row for row in offer if row != NONE]
        slots.changed()


def _prefers(said: Evidence) -> bool:
    return said.top and said.wish is not None and said.wish.order is not None
