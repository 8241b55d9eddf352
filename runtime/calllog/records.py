"""Calls and turns as the log holds them."""

from msgspec import Struct

from askwise.database.catalogue import Catalogue, Row
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis
from askwise.runtime.dialogue.views import ActView

Act = ActView


class LoggedSlot(Struct, frozen=True, gc=False):
    """What the system holds about a column. Only HIGH values are searched for."""

    value: str
    level: str


class Vocabulary(Struct, frozen=True):
    """How a model speaks of its table, so that a report can use the same words."""

    noun: str = "row"
    name: str | None = None  # the column that a row is called by
    labels: dict[str, str] = {}  # by column

    @classmethod
    def of(cls, catalogue: Catalogue) -> "Vocabulary":
        columns = catalogue.columns.values()
        name = next((column.name for column in columns if column.role == "name"), None)
        return cls(catalogue.noun, name, {column.name: column.label for column in columns})

    def label(self, column: str) -> str:
        return self.labels.get(column) or column.replace("_", " ")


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

    @property
    def outcome(self) -> str:
        return self.turns[-1].outcome
