"""A turn as a pure function of the model, the call's state, the clock and what was heard.

The console and every channel of the server are skins on `Agent.reply`.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from askwise.database.catalogue import Row
from askwise.runtime.call.conversation import Conversation, Shop
from askwise.runtime.call.intake import read_acts, redact
from askwise.runtime.call.interruption import note_what_was_heard
from askwise.runtime.call.phases import respond
from askwise.runtime.call.prompting import complete
from askwise.runtime.call.search import Index, SlotView
from askwise.runtime.call.state import pack, unpack
from askwise.runtime.call.stock import Stock
from askwise.runtime.dialogue.acts import (
    CALLER,
    QUOTING,
    CallerAct,
    Hypothesis,
    Note,
    Remark,
    SystemAct,
)
from askwise.runtime.dialogue.views import ActView, view
from askwise.runtime.language import Language
from askwise.runtime.language.phone_numbers import MASK, mask_numbers
from askwise.runtime.model import Model


class Pick(Struct, frozen=True):
    """A row that the caller has heard read back, and has said a clear yes to."""

    row: Row  # with its identifiers, which are never spoken
    caller: str | None  # their phone number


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
    state: bytes  # for `Agent.reply`. It is neither signed nor encrypted
    pick: Pick | None = None  # to store before `say` is said. Only a call's last turn has one

    @property
    def heard(self) -> tuple[CallerAct, ...]:
        return (self.hypotheses[0].acts or ()) if self.hypotheses else ()

    def redacted(self) -> "Turn":
        """The turn as it may be logged: without the caller's phone number."""
        act, say = self.act, self.say
        if act.asking.slot == CALLER and act.asking.value:
            masked = replace(act.asking, value=MASK)
            act = replace(act, question=masked) if act.question else masked
        hypotheses = tuple(map(redact, self.hypotheses))
        quoted = act.remark.about if act.remark and act.remark.type in QUOTING else ""
        if quoted and any(each.value == MASK for heard in hypotheses for each in heard.acts or ()):
            say = say.replace(quoted, MASK)
        if quoted or act is not self.act:
            say = mask_numbers(say)
        return replace(self, act=act, say=say, hypotheses=hypotheses, state=b"", pick=None)


class Agent:
    """Holds calls with one model. It keeps nothing about them, so threads may share it.

    With `delivers`, whoever runs the agent undertakes to pass on each `Turn.pick`.
    """

    def __init__(self, model: Model, delivers: bool = False) -> None:
        task = model.task
        self.model = model
        self.language = Language(model.catalogue, task)
        self._zone = ZoneInfo(task.timezone or "UTC")
        index = Index(model, self.language.nearness)
        self._shop = Shop(
            index,
            Stock(index),
            has_operator=task.operator is not None,
            transfers_picks=task.transfer_picks,
            delivers_picks=delivers,
        )

    def warm(self) -> None:
        """Load all that a turn needs, so that the first caller does not wait for it."""
        self._shop.stock.quote(0)
        self.reply(self.start().state, [Hypothesis(text="hello")])

    def start(self, note: Note | None = None, caller: str | None = None) -> Turn:
        """The first turn of a call. `caller` is their phone number, if the line gives it."""
        call = Conversation(self._shop)
        call.state.caller = caller if self._shop.delivers_picks else None
        return self._turn(call, call.start_search(note), ())

    def reply(
        self,
        state: bytes,
        hypotheses: Sequence[Hypothesis],
        now: datetime | None = None,
        played: int | None = None,
    ) -> Turn:
        """The turn after the one that gave `state`. Hypotheses come best first; none is silence.

        `now` gives "tomorrow" its meaning. If the caller cut the last prompt short, `played` is how
        many of its characters they heard.
        """
        call = self._resume(state)
        needs_keys = played is not None or any(each.keys is not None for each in hypotheses)
        prompt = complete(call, call.prompt, needs_keys)
        note_what_was_heard(call, prompt, self.language.say, played)
        now = (now or datetime.now(UTC)).astimezone(self._zone)
        faqs = len(self.model.task.faq)
        heard = read_acts(self.language, faqs, hypotheses, prompt.asking, now)
        return self._turn(call, respond(call, heard), heard)

    def prompt(self, state: bytes) -> SystemAct:
        """The act that the caller is answering."""
        call = self._resume(state)
        return complete(call, call.prompt).asking

    def view(self, act: SystemAct) -> ActView:
        return view(act, self.model.catalogue.columns)

    def describe(self, act: SystemAct) -> dict[str, Any]:
        """An act as the JSON routes give it."""
        fields: dict[str, Any] = to_builtins(self.view(act))
        return fields

    def undelivered(self, turn: Turn) -> Turn:
        """What to say in place of a turn whose pick could not be stored."""
        transfers = self._shop.has_operator
        act = SystemAct("transfer" if transfers else "bye", remark=Remark("undelivered"))
        outcome = "transferred" if transfers else turn.outcome
        return replace(turn, act=act, say=self.language.say(act), outcome=outcome, pick=None)

    def _resume(self, state: bytes) -> Conversation:
        if not state:
            raise ValueError("the call is over")
        return Conversation(self._shop, unpack(state))

    def _turn(self, call: Conversation, act: SystemAct, heard: tuple[Hypothesis, ...]) -> Turn:
        state, stock = call.state, self._shop.stock
        state.search = call.search.memory()
        state.prompt = None if act == state.question else act
        done = state.ending is not None
        act, chosen, pick = complete(call, act), call.result, call.pick
        return Turn(
            act=act,
            say=self.language.say(act),
            slots=call.search.view(),
            hypotheses=heard,
            matches=call.search.matches.count(),
            number=state.turns,
            done=done,
            outcome=state.outcome,
            chosen=stock.row(chosen) if chosen else None,
            state=b"" if done else pack(state),
            pick=Pick(stock.row(pick) | stock.identifiers(pick), state.caller) if pick else None,
        )
