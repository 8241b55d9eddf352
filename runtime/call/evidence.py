"""From an N-best list of acts to evidence. This is a pure function: only the tracker changes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, repeat
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from askwise.database.catalogue import Column, Constraint
from askwise.database.groups import members
from askwise.runtime.call.wishes import Wish, constraint_of, revise
from askwise.runtime.dialogue.acts import WISHES, CallerAct, Hypothesis, SystemAct
from askwise.runtime.dialogue.state import DENY, INFORM, NO, NOTHING, YES
from askwise.runtime.dialogue.thresholds import CERTAIN_FROM

MOST_HYPOTHESES = 30  # that are weighed; the tracker merges them by meaning
_CACHED = 2048


class ColumnState(Struct, frozen=True):
    """Where a column stands before the turn."""

    held: Wish  # what new words add to
    value: Wish  # what was last said of it, be that held or in doubt


Standing: TypeAlias = Callable[[str], ColumnState | None]


class Evidence(Struct, frozen=True):
    """One thing that one hypothesis says. `state.Concept` is the same in numbers."""

    act: int
    wish: Wish | None = None
    builds: bool = False
    partial: bool = False
    certainty: float = 1.0
    confidence: float = 1.0
    rank: int = 0
    top: bool = True


class Interpreter:
    """Turns acts into evidence about one catalogue's columns."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self._columns = columns
        self._of_column = lru_cache(_CACHED)(_of_column)  # callers say the same things

    def evidence_in(
        self,
        hypotheses: Sequence[Hypothesis],
        question: SystemAct,
        standing: Standing = lambda name: None,
    ) -> list[Evidence]:
        """What a reply says for the search; nothing if no hypothesis bears on it.

        Rival readings of one transcript share its rank, and what they agree on counts once.
        """
        found: dict[tuple[int, int, Wish | None], Evidence] = {}
        ranks: dict[str | int, int] = {}
        for place, hypothesis in enumerate(hypotheses[:MOST_HYPOTHESES]):
            rank = ranks.setdefault(hypothesis.text or place, len(ranks))
            for said in list(self._read(hypothesis, question, standing)) or [Evidence(NOTHING)]:
                scored = replace(said, confidence=hypothesis.confidence, rank=rank, top=place == 0)
                found.setdefault((rank, said.act, said.wish), scored)
        return list(found.values()) if any(act != NOTHING for _, act, _ in found) else []

    def _read(
        self, hypothesis: Hypothesis, question: SystemAct, standing: Standing
    ) -> Iterator[Evidence]:
        columns = self._columns
        by_column: defaultdict[str, list[CallerAct]] = defaultdict(list)
        certainties: dict[str, float] = {}
        replies = []
        acts, agrees = hypothesis.acts or (), False
        for act, certainty in zip(acts, chain(hypothesis.certainty, repeat(1.0)), strict=False):
            if act.type == "yes" and _denies_what_was_put(acts, question):
                continue  # "not red, I said yes" is about an earlier question
            if certainty >= CERTAIN_FROM:  # so that a plain typed sentence is taken at its word
                certainty = 1.0
            if act.type in ("yes", "no"):
                agrees = act.type == "yes"
                replies.append(Evidence(YES if agrees else NO, certainty=certainty))
            for wish in _as_wishes(act, question, columns):
                name = wish.slot or question.slot or ""
                if name in columns:
                    by_column[name].append(wish)
                    certainties[name] = min(certainties.get(name, 1.0), certainty)

        moves_on = by_column and question.slot not in by_column and CallerAct("no") not in acts
        if moves_on and _is_lacking(question, columns):
            replies = [Evidence(YES)]  # "no hamsters", "a guinea pig, then": the first is given up
        yield from replies

        objects = question.type == "confirm" and CallerAct("no") in acts
        for name, said in by_column.items():
            state = standing(name) or ColumnState(Wish(Constraint(name)), Wish(Constraint(name)))
            held = state.value if agrees else state.held
            if objects and question.slot == name and held == state.value:
                held = replace(held, unwanted=())  # "Not A or B?", "no, not B"
            asked = question.type == "ask" and question.slot == name
            for each in self._of_column(columns[name], held, state.value, tuple(said), asked):
                yield replace(each, certainty=certainties[name])


def _denies_what_was_put(acts: Sequence[CallerAct], question: SystemAct) -> bool:
    put = question.constraints[0] if question.type == "confirm" and question.constraints else None
    if put is None or put.negated or not put.values:
        return False
    return all(CallerAct("deny", put.column, value) in acts for value in put.values)


def _is_lacking(question: SystemAct, columns: Mapping[str, Column]) -> bool:
    """Whether the caller is asked to give up a value that the column does not have."""
    if question.type != "relax" or not question.constraints:
        return False
    wish = question.constraints[0]
    column = columns[wish.column]
    named = column.kind != "number" and not wish.negated
    return named and not any(members(column, value) for value in wish.values)


def _as_wishes(
    act: CallerAct, question: SystemAct, columns: Mapping[str, Column]
) -> list[CallerAct]:
    """An act as wishes, if it is any. "The second" is a value that the question listed."""
    if act.type == "select":
        choice = act.among(_listed(question))
        return Wish.of(choice).acts(columns[choice.column]) if choice else []
    return [act] if act.type in WISHES else []


def _listed(question: SystemAct) -> Sequence[Constraint]:
    if question.type == "confirm" and question.constraints:
        wish = question.constraints[0]
        several = len(wish.values) > 1 and not wish.negated
        return [Constraint(wish.column, (value,)) for value in wish.values if several]
    return question.constraints if question.type == "choose" else question.available


def _of_column(
    column: Column, held: Wish, value: Wish, acts: Sequence[CallerAct], asked: bool
) -> tuple[Evidence, ...]:
    denied = [Wish.of(constraint_of(column, act)) for act in acts if act.type == "deny"]
    corrects = value in denied and not value.indifferent
    wish = revise(column, held, acts)
    if asked and wish.indifferent and held.unwanted and not held.wanted.values:
        wish = held  # "not Dell", "Which brand?", "any": the exclusion stands

    denial = (Evidence(DENY, value),) if corrects else ()
    if wish != held or len(denied) < len(acts) or wish.unwanted:
        builds = wish != revise(column, Wish(Constraint(column.name)), acts)
        builds |= bool(wish.wanted.values) and set(wish.wanted.values) < set(value.wanted.values)
        partial = corrects and not (wish.wanted.values or wish.wanted.bounded)
        return *denial, Evidence(INFORM, wish, builds, partial)
    return denial or (Evidence(DENY, denied[0]),)  # the held wish leaves that value out already
