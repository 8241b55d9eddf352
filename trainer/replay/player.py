"""Put a recording's prompts and replies through a model's reader and tracker."""

from collections.abc import Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from askwise.database.catalogue import Constraint, Row
from askwise.runtime.call.search import Index, Search, SlotView
from askwise.runtime.call.validation import checked
from askwise.runtime.checking import blame
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis, SystemAct
from askwise.runtime.dialogue.views import ActView
from askwise.runtime.language import Language
from askwise.runtime.model import Model
from askwise.trainer.replay.recordings import RecordedCall


class ReplayedTurn(Struct):
    heard: tuple[CallerAct, ...]
    slots: dict[str, SlotView]
    certainty: tuple[float, ...]  # the reader's chance for each act; none for an exact answer


class Player:
    def __init__(self, model: Model) -> None:
        self._language, self._index = Language(model.catalogue, model.task), Index(model)
        self._columns = model.catalogue.columns
        self._faqs = len(model.task.faq)
        self._zone = ZoneInfo(model.task.timezone or "UTC")

    def play(self, call: RecordedCall) -> list[ReplayedTurn]:
        """Raises ValueError for a time, a column or an act that makes no sense."""
        with blame("now"):
            now = datetime.fromisoformat(call.now) if call.now else datetime.now(self._zone)
        now = now.astimezone(self._zone) if now.tzinfo else now.replace(tzinfo=self._zone)
        search, replayed = Search(self._index), []
        offered: tuple[Row, ...] = ()
        for number, turn in enumerate(call.turns, 1):
            with blame(f"turn {number}"):
                prompt = self._prompt(turn.prompt.question or turn.prompt)
                given = [self._checked(hypothesis) for hypothesis in turn.hypotheses]
                for name in turn.goal or ():
                    self._check(name)
            if prompt.type == "present":
                offered = prompt.rows
            elif prompt.rows:  # it speaks of one of the rows that are still on offer
                prompt = replace(prompt, offered=offered)
            heard = self._language.read(given, prompt, now)
            top = heard[0] if heard else Hypothesis()
            if CallerAct("restart") in (top.acts or ()):
                search = Search(self._index)
            search.track(heard, prompt)
            replayed.append(ReplayedTurn(top.acts or (), search.view(), top.certainty))
        return replayed

    def _checked(self, hypothesis: Hypothesis) -> Hypothesis:
        if hypothesis.acts is None:
            return hypothesis
        return replace(hypothesis, acts=checked(hypothesis.acts, self._columns, self._faqs))

    def _prompt(self, act: ActView) -> SystemAct:
        """A system act from its JSON form."""
        prompt = SystemAct(
            act.type,
            act.slot,
            constraints=self._constraints(act.constraints),
            echo=self._constraints(act.echo),
            rows=act.rows or ((act.row,) if act.row else ()),
            matches=act.matches or len(act.rows),
        )
        if act.slot is None or act.slot.startswith("@"):  # no question about a column
            return replace(prompt, value=act.value)
        self._check(act.slot)
        values = act.values or ((act.value,) if act.value else ())
        stated = [self._constraint(act.slot, value) for value in values]
        return replace(prompt, constraints=(*prompt.constraints, *stated))

    def _constraints(self, spelled: Mapping[str, str]) -> tuple[Constraint, ...]:
        return tuple(self._constraint(name, text) for name, text in spelled.items())

    def _constraint(self, name: str, text: str) -> Constraint:
        self._check(name)
        column = self._columns[name]
        if value := column.find(text):
            return Constraint(name, (value,))
        if text.lower() in ("any", "dontcare"):
            return Constraint(name)
        return column.read(text) or Constraint(name, (text,))

    def _check(self, name: str) -> None:
        if name not in self._columns:
            raise ValueError(f"there is no slot {name!r}; the slots are {', '.join(self._columns)}")
