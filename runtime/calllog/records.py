"""Calls and turns as the log holds them."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain, pairwise
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from msgspec import Struct

from askwise.database.catalogue import Catalogue, Row
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis
from askwise.runtime.dialogue.views import ActView

if TYPE_CHECKING:
    from askwise.runtime.task import Task

MOST_VALUES = 300  # of one column, in a `Glossary`


class LoggedSlot(Struct, frozen=True, gc=False):
    """What the system holds about a column. Only HIGH values are searched for."""

    value: str
    level: str


class Glossary(Struct, frozen=True):
    """How a model speaks of its table, so that a report can use the same words."""

    noun: str = "item"
    name: str | None = None  # the column that a row is called by
    labels: dict[str, str] = {}  # by column
    values: dict[str, tuple[str, ...]] = {}  # of the columns of words that have few enough
    timezone: str | None = None
    taught: tuple[str, ...] = ()  # the task's synonyms, aliases and FAQ questions

    @classmethod
    def of(cls, catalogue: Catalogue, task: "Task") -> "Glossary":
        columns = catalogue.columns.values()
        labels = {column.name: column.label for column in columns}
        values = {
            column.name: column.values
            for column in columns
            if column.kind in ("category", "list") and len(column.values) <= MOST_VALUES
        }
        taught = [question for entry in task.faq for question in entry.ask]
        for settings in task.columns.values():
            taught += chain(settings.aliases, *settings.synonyms.values())
        return cls(catalogue.noun, catalogue.name, labels, values, task.timezone, tuple(taught))

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone or "UTC")

    def label(self, column: str) -> str:
        return self.labels.get(column) or column.replace("_", " ")

    def name_of(self, row: Row) -> str:
        return row.get(self.name or "") or "one"

    def moment(self, time: float) -> str:
        return f"{datetime.fromtimestamp(time, self.zone):%Y-%m-%d %H:%M %Z}"


class LoggedTurn(Struct, gc=False):
    """What was heard from the caller, and how the system answered."""

    number: int  # 0 is the greeting, which answers nothing
    time: float  # Unix time
    model: str  # the start of the model's fingerprint
    hypotheses: tuple[Hypothesis, ...]  # best first, each with its `acts`
    act: ActView
    say: str
    slots: dict[str, LoggedSlot]  # after this turn
    matches: int
    outcome: str
    done: bool
    chosen: Row | None

    @property
    def heard(self) -> tuple[CallerAct, ...]:
        return (self.hypotheses[0].acts or ()) if self.hypotheses else ()

    @property
    def nbest(self) -> tuple[Hypothesis, ...]:
        """The recogniser's list, without the reader's rival reading of its best words."""
        texts = [each.text for each in self.hypotheses]
        has_rival = len(texts) > 1 and texts[0] and texts[-1] == texts[0]
        return self.hypotheses[:-1] if has_rival else self.hypotheses


class LoggedCall(Struct, gc=False):
    """A call. The hypotheses of each turn answer the act of the turn before."""

    call: str
    turns: list[LoggedTurn]
    replaced: list[LoggedTurn]  # answered too, but the client went back and sent something else
    hung_up: bool

    @property
    def whole(self) -> bool:
        """False if some turns are in the log of a replica that was not read."""
        return len(self.turns) == self.turns[-1].number + 1

    def replies(self) -> Iterator[tuple[ActView, LoggedTurn]]:
        """Each turn with the question that it answers, unless that is in another log."""
        for before, turn in pairwise(self.turns):
            if turn.number == before.number + 1:
                yield before.act.question or before.act, turn

    @property
    def outcome(self) -> str:
        return self.turns[-1].outcome
