"""A turn as a pure function of the model, the call's state and what was heard.

The console, the JSON routes and the VoiceXML routes are three skins on `Agent.reply`.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from lz4 import block
from msgspec import Struct, msgpack
from msgspec.structs import replace

from askwise.database.catalogue import Constraint, Row
from askwise.runtime.call.conversation import Conversation, State
from askwise.runtime.call.evidence import checked
from askwise.runtime.call.keypad import keys
from askwise.runtime.call.search import Index, SlotView
from askwise.runtime.dialogue.acts import COLUMN, INTENT, CallerAct, Hypothesis, Note, SystemAct
from askwise.runtime.language import Language
from askwise.runtime.model import Model

_DECODER = msgpack.Decoder(State)


class Turn(Struct, frozen=True):
    """What the system does next, and where the call stands."""

    act: SystemAct
    say: str
    slots: dict[str, SlotView]
    hypotheses: tuple[Hypothesis, ...]  # what was heard, each with its acts
    matches: int  # rows that meet the HIGH constraints
    number: int  # caller turns so far
    done: bool
    outcome: str  # searching, offered or selected; at the end also bye, transferred or gave_up
    chosen: Row | None  # the row that the caller picked, or the only one on offer
    state: bytes  # for `Agent.reply`. It is not signed, and holds only for this model

    @property
    def heard(self) -> tuple[CallerAct, ...]:
        return (self.hypotheses[0].acts or ()) if self.hypotheses else ()


class Agent:
    """Holds calls with one model. It keeps nothing about them, so threads may share it."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.language = Language(model.catalogue, model.task)
        self._index = Index(model)
        self._row = lru_cache(4096)(model.catalogue.row)
        self._operator = model.task.operator is not None
        self._zone = ZoneInfo(model.task.timezone or "UTC")

    def warm(self) -> None:
        """Load the compiled core, so that the first caller does not wait for it."""
        self.reply(self.start().state, [Hypothesis(text="hello")])

    def start(self, note: Note | None = None) -> Turn:
        """The first turn of a call."""
        call = Conversation(self._index, self._operator)
        return self._turn(call, call.open(note), ())

    def reply(
        self, state: bytes, hypotheses: Sequence[Hypothesis], now: datetime | None = None
    ) -> Turn:
        """The turn after the one that gave `state`. Hypotheses come best first; none is silence."""
        call = Conversation(self._index, self._operator, _thaw(state))
        prompt = self._complete(call.prompt.question or call.prompt, call.state)
        given = [self._read(hypothesis, prompt) for hypothesis in hypotheses]
        now = (now or datetime.now(UTC)).astimezone(self._zone)
        heard = self.language.read(given, prompt, now)
        return self._turn(call, call.respond(heard), heard)

    def prompt(self, state: bytes) -> SystemAct:
        """The act that the caller is answering."""
        thawed = _thaw(state)
        act = thawed.prompt or thawed.question
        return self._complete(act.question or act, thawed)

    def describe(self, act: SystemAct) -> dict[str, Any]:
        """An act as the JSON routes give it. A re-prompt is the act that it re-asks."""
        if act.question and act.note:
            act = replace(act.question, note=act.note)
        fields: dict[str, Any] = {"type": act.type}
        if act.type == "help" and act.question:
            fields["question"] = self.describe(act.question)
        elif act.type == "no_match":
            fields["constraints"] = self._spell(act.constraints)
        elif act.type == "present":
            fields |= {"rows": act.rows, "matches": act.matches}
        elif act.type == "answer":
            fields |= {"row": act.rows[0], "fields": act.fields or list(act.rows[0])}
            fields |= {"rows": act.rows} if act.rows[1:] else {}
        elif act.slot is not None:
            fields["slot"] = act.slot
            stated = [c.column if act.slot == COLUMN else self._text(c) for c in act.constraints]
            if act.type == "choose":
                fields["values"] = stated
            if act.value or len(stated) == 1:
                fields["value"] = act.value or stated[0]
            if act.rows:
                fields["row"] = act.rows[0]
        if act.echo:
            fields["echo"] = self._spell(act.echo)
        if act.note:
            fields["note"] = act.note
        return fields

    def _text(self, constraint: Constraint) -> str:
        return self._index.columns[constraint.column].describe(constraint)

    def _spell(self, constraints: Sequence[Constraint]) -> dict[str, str]:
        return {constraint.column: self._text(constraint) for constraint in reversed(constraints)}

    def _read(self, hypothesis: Hypothesis, prompt: SystemAct) -> Hypothesis:
        """Fill in a hypothesis's acts."""
        if hypothesis.acts is not None:
            acts = checked(hypothesis.acts, self._index.columns)
        elif hypothesis.keys is not None:
            acts = tuple(act for key, act in prompt.keys if key == hypothesis.keys.strip())
        else:
            return hypothesis
        return replace(hypothesis, acts=acts)

    def _complete(self, act: SystemAct, state: State) -> SystemAct:
        """Give an act the rows and the keys that the state leaves out."""
        if act.question:
            question = self._complete(act.question, state)
            return replace(act, question=question, keys=question.keys)
        if act.type in ("present", "answer") or (act.slot, act.value) == (INTENT, "select"):
            rows, focus = (
                tuple([self._row(row).copy() for row in state.offer.rows]),
                state.offer.focus,
            )
            act = replace(act, rows=rows)
            if act.type != "present" and focus is not None:
                act = replace(act, rows=(self._row(focus).copy(),), offered=rows)
        return replace(act, keys=keys(act))

    def _turn(self, call: Conversation, act: SystemAct, heard: tuple[Hypothesis, ...]) -> Turn:
        state, done = call.state, act.type in ("bye", "transfer")
        state.search, state.prompt = call.search.memory(), None if act is state.question else act
        act, chosen = self._complete(act, state), state.offer.result
        return Turn(
            act,
            self.language.say(act),
            call.search.view(),
            heard,
            call.search.matching()[0],
            state.turns,
            done,
            state.outcome,
            None if chosen is None else self._row(chosen).copy(),
            b"" if done else block.compress(msgpack.encode(state)),
        )


def _thaw(state: bytes) -> State:
    if not state:
        raise ValueError("the call is over")
    return _DECODER.decode(block.decompress(state))
