"""The simulated caller and recogniser on their own, to talk to an agent or a server."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from askwise.database.catalogue import Catalogue, Constraint, Row
from askwise.runtime.call.search import TYPES
from askwise.runtime.dialogue import state
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis
from askwise.runtime.dialogue.state import ANY, DENY, HIGH, INFORM, NO, NONE, YES
from askwise.trainer.simulation.caller import HANGS_UP, MOST_SAID, imagine, reply
from askwise.trainer.simulation.dialogues import World
from askwise.trainer.simulation.recognizer import MOST_HYPOTHESES, mishear
from askwise.trainer.simulation.runner import new_stage

ACTIONS = {name: action for action, name in TYPES.items() if action < state.OFFER}


class Rehearsal:
    """One simulated call at a time, in acts as the JSON routes have them.

    >>> caller = Rehearsal(model.catalogue, world_of(model), seed=1)
    >>> turn = agent.start()
    >>> while (said := caller.reply(agent.describe(turn.act))) is not None:
    ...     turn = agent.reply(turn.state, caller.mishear(said))
    >>> success = any(map(caller.accepts, turn.act.rows))
    """

    def __init__(self, catalogue: Catalogue, world: World, seed: int | None = None) -> None:
        self._columns, self._world = catalogue.columns, world
        self._names = [column.name for column in catalogue.slots]
        self._options = [Constraint("")] + [o for c in catalogue.slots for o in c.options()[0]]
        self._ids = {(o.column, self._text(o)): i for i, o in enumerate(self._options) if i}
        self._rng, self._stage = np.random.default_rng(seed), new_stage(len(self._names))
        self.redial()

    def redial(self) -> None:
        """Begin another call, with a new caller, goal and recogniser."""
        dice, mind, wishes = self._stage[:3]
        callers, engines = self._world.callers, self._world.recognizers.engines
        dice.seed, self._turns = self._rng.integers(1, 2**64, dtype=np.uint64), 0
        mind.temper, mind.last_move = int(self._rng.integers(len(callers.tempers))), 0
        self._engine = int(self._rng.integers(len(engines)))
        imagine(dice, callers, mind, self._world.domain.codes, wishes)

    @property
    def goal(self) -> dict[str, str]:
        """The wishes that the caller has now."""
        wanted = (self._options[wish.option] for wish in self._stage.wishes if wish.option != ANY)
        return {option.column: self._text(option) for option in wanted}

    def accepts(self, row: Row) -> bool:
        """Whether a row meets the goal."""
        for wish in self._stage.wishes:
            if wish.option != ANY:
                option = self._options[wish.option]
                column = self._columns[option.column]
                texts, cells = column.written
                cell = texts.index(row[column.name]) if row[column.name] else NONE
                if not column.meets(option)[cells == cell].any():
                    return False
        return True

    def reply(self, act: Mapping[str, Any]) -> tuple[CallerAct, ...] | None:
        """What the caller says to a system act. None once there is an offer, or on hanging up."""
        dice, mind, wishes, said, _ = self._stage
        callers, self._turns = self._world.callers, self._turns + 1
        if act["type"] not in ACTIONS or self._turns > callers.tempers[mind.temper].patience:
            return None
        if "slot" in act and act["slot"] not in self._names:
            return (CallerAct("no"),)
        asked = self._names.index(act["slot"]) if "slot" in act else NONE
        slots: Any = np.array(self._world.slots)
        for s, name in enumerate(self._names):
            stated = act.get("echo", {}).get(name) or act.get("constraints", {}).get(name)
            texts = act.get("values", [act.get("value")]) if s == asked else [stated]
            options = [self._ids.get((name, text), NONE) for text in texts]
            slots[s].value, slots[s].rival = options[0], options[-1]
            slots[s].level = HIGH if stated else 0
            slots[s].echoed = name in act.get("echo", {})
        action, domain = ACTIONS[act["type"]], self._world.domain
        size = reply(dice, callers, domain, mind, wishes, action, asked, slots, said)
        return None if size == HANGS_UP else self._acts(said[:size])

    def mishear(self, acts: Sequence[CallerAct]) -> list[Hypothesis]:
        """What the recogniser makes of some acts. Those that it has no model of pass unharmed."""
        dice, _, _, said, heard = self._stage
        size, others = 0, []
        for act in acts:
            if (concept := self._concept(act)) and size < MOST_SAID:
                said[size].act, said[size].slot, said[size].option = concept
                size += 1
            else:
                others.append(act)
        (engines, channels), e = self._world.recognizers, self._engine
        first = self._world.callers.first
        size = mishear(dice, engines[e], channels[e], first, said[:size], MOST_HYPOTHESES, heard)
        concepts, hypotheses = list(heard[:size]), []
        confidence = float(concepts[0].confidence) if concepts else 1.0
        for rank in range(max((concept.rank for concept in concepts), default=0) + 1):
            these = [concept for concept in concepts if concept.rank == rank]
            confidence = round(float(these[0].confidence), 4) if these else confidence
            hypotheses.append(Hypothesis((*self._acts(these), *others), confidence=confidence))
        return hypotheses if concepts or others else []

    def _text(self, option: Constraint) -> str:
        return self._columns[option.column].describe(option)

    def _concept(self, act: CallerAct) -> tuple[int, int, int] | None:
        if act.type in ("yes", "no"):
            return YES if act.type == "yes" else NO, NONE, NONE
        if act.slot not in self._names or act.op:
            return None
        option = ANY if act.type == "dontcare" else self._ids.get((act.slot, act.value or ""))
        if option is None:
            return None
        return DENY if act.type == "deny" else INFORM, self._names.index(act.slot), option

    def _acts(self, concepts: Any) -> tuple[CallerAct, ...]:
        acts = []
        for concept in concepts:
            if concept.act >= YES or concept.option == NONE:
                acts.append(CallerAct("yes" if concept.act == YES else "no"))
                continue
            name, option = self._names[concept.slot], self._options[concept.option]
            if concept.option == ANY:
                acts.append(CallerAct("dontcare", name))
            elif option.values:
                kind: Any = "deny" if concept.act == DENY else "inform"
                acts.append(CallerAct(kind, name, option.values[0]))
            elif concept.act == INFORM:  # a band
                spell = self._columns[name].spell
                if option.low > -np.inf:
                    acts.append(CallerAct("inform", name, spell(option.low), "at_least"))
                if option.high < np.inf:
                    acts.append(CallerAct("inform", name, spell(option.high), "at_most", True))
        return tuple(acts)
