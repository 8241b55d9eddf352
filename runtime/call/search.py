"""One call's search: what the phases of a call ask of the tracker and the policy."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from askwise.database.catalogue import Constraint
from askwise.runtime.call.encoding import TYPES
from askwise.runtime.call.evidence import Evidence, Interpreter
from askwise.runtime.call.index import CatalogueIndex
from askwise.runtime.call.matches import Cosines, Matches
from askwise.runtime.call.memory import Memory, Slots
from askwise.runtime.dialogue import state
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis, SystemAct
from askwise.runtime.dialogue.compiled import layout
from askwise.runtime.dialogue.manager import ACT, GREEDILY, LISTEN, PASSES_PER_SLOT, advance
from askwise.runtime.dialogue.network import Pass
from askwise.runtime.dialogue.state import ANY, MOST_REFUSED, NONE, UNKNOWN
from askwise.runtime.model import Model

__all__ = ["Index", "Memory", "Search", "SlotView"]

_PASS = layout(Pass)


class SlotView(Struct, frozen=True):
    value: str
    level: Literal["HIGH", "LOW"]


class Index(CatalogueIndex):
    """What all the searches of one model share. `nearness` is of the rows' names to some words."""

    def __init__(
        self, model: Model, nearness: Callable[[str], Cosines] = lambda words: None
    ) -> None:
        super().__init__(model.catalogue, model.training.errors, model.training.dont_care)
        self.policy = model.policy
        self.nearness = nearness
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

    def assume(self, acts: tuple[CallerAct, ...], question: SystemAct) -> None:
        """Change the wishes for the caller, who is not asked about what they never said."""
        self.track([Hypothesis(acts)], question)
        for act in acts:
            self._slots.records["agreed"][self._slots.encoding.slot(act.slot or "")] = True
        self._advance([], ACT)

    def order_by(self, words: str) -> None:
        """Offer the rows whose names are nearest to these words first."""
        self._slots.sought = words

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
        other = max(others, key=lambda each: len(self.matches.rows(each)), default=None)
        if other and len(self.matches.rows(other)):
            slots.retract()
            slots.pose(SystemAct("relax", other, constraints=slots.held()[other].constraints))
            slots.records["relaxes"][slots.encoding.slot(other)] += 1

    def check_first(self, name: str) -> None:
        """Settle a doubt about this column before asking about another, which it may spare."""
        slots, question = self._slots, self.act()
        if question.type != "ask" or name not in slots.encoding.names:
            return
        s = slots.encoding.slot(name)
        if slots.records["owed"].item(s):
            doubted = slots.wish(s, "value").constraints
            echo = tuple(each for each in question.echo if each.column != name)
            slots.records["asks"][slots.call["slot"].item()] -= 1
            slots.records["checks"][s] += 1
            slots.pose(SystemAct("confirm", name, constraints=doubted, echo=echo))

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
            return SystemAct("present", constraints=self.query(), matches=self.matches.count())
        if action == state.NO_MATCH:
            name = max(slots.held(), key=lambda name: len(self.matches.rows(name)))
            available = self.matches.instead(name)
            return SystemAct("no_match", name, None, self.query(), available=available)
        if s == NONE or action == state.GIVE_UP:
            return SystemAct(TYPES[action])
        act = SystemAct(TYPES[action], slots.encoding.names[s], echo=slots.echo())
        if action == state.ASK:
            return act
        stated = slots.wish(s, "stated")
        if action == state.RELAX:
            available = self.matches.instead(stated.column)
            return replace(act, constraints=stated.constraints, available=available)
        if action == state.CHOOSE:
            pair = [
                (*each.constraints, each.wanted)[0] for each in (stated, slots.wish(s, "rival"))
            ]
            are_alike = len({(each.values, each.low, each.high) for each in pair}) == 1
            if not (are_alike or any(each.negated or len(each.values) > 1 for each in pair)):
                return replace(act, constraints=tuple(pair))
            # Nobody can answer "not tea, or coffee?", or "under 15, or up to 15?"
            act = replace(act, type="confirm")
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

    @property
    def matches(self) -> Matches:
        slots = self._slots
        nearness = partial(self.index.nearness, slots.sought)
        return Matches(self.index, slots.held(), slots.preference(), nearness)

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
        slots.changed()
        rows = [row for row in offer if row != NONE]
        self._offer = self.matches.with_fittest_first(rows, refused.tolist()) if rows else []


def _prefers(said: Evidence) -> bool:
    return said.top and said.wish is not None and said.wish.order is not None
