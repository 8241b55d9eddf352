"""What no policy decides: commands, silence, and talk about the rows on offer."""

from collections.abc import Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from askwise.database.catalogue import Constraint
from askwise.runtime.dialogue.acts import COLUMN, INTENT, CallerAct, Hypothesis, Note, SystemAct
from askwise.runtime.dialogue.manager import STALLS
from askwise.runtime.dialogue.state import OFFERED
from askwise.runtime.search import Index, Memory, Search
from askwise.runtime.wishes import PLAIN, concepts, pick

MOST_TURNS = 60  # in one call
MOST_IDLE = 8  # turns running that lead back to the same question
HELP_AT, KEYPAD_AT = 2, 3  # failures running; at STALLS the call ends
EXPECTED = 0.6  # the confidence from which "goodbye" is obeyed after an offer
COMMANDS = ("bye", "operator", "restart")
ABOUT_ROWS = frozenset({"select", "request", "more"})
WISHES = frozenset({"inform", "deny", "dontcare", "prefer"})

_gist = attrgetter("type", "slot", "constraints")  # what makes two questions the same


class State(Struct, array_like=True):
    """All that a call remembers. Acts are kept without their rows, which `offered` gives."""

    search: Memory
    question: SystemAct  # where the search stands: its last question, or its offer
    prompt: SystemAct | None = None  # what was last said, if it was something else
    turns: int = 0
    failures: int = 0
    idle: int = 0
    outcome: str = "searching"
    offered: list[int] = []
    shown: list[int] = []  # every row offered for these constraints
    focus: int | None = None  # the row being talked about
    chosen: int | None = None  # the row that the caller picked, and has not gone back on
    order: CallerAct | None = None  # a `prefer`, such as "the cheapest"
    pending: Hypothesis | None = None  # held back while the caller says which column they meant


class Conversation:
    """A call during one turn."""

    def __init__(self, index: Index, operator: bool, state: State | None = None) -> None:
        self.index, self.operator = index, operator
        self.search = Search(index, state.search if state else None)
        self.state = state or State(Memory(b""), SystemAct("greet"))

    @property
    def prompt(self) -> SystemAct:
        return self.state.prompt or self.state.question

    def open(self, note: Note | None = None) -> SystemAct:
        """Begin a search."""
        self.search, self.state.order = Search(self.index), None
        return replace(self._advance([]), note=note)

    def respond(self, hypotheses: Sequence[Hypothesis]) -> SystemAct:
        """The next act, given hypotheses whose acts are filled in."""
        state = self.state
        state.turns, state.idle = state.turns + 1, state.idle + 1
        failures, state.failures = state.failures, 0
        act = self._understand(hypotheses)
        if act is None:
            state.failures = failures + 1
            act = self._try_again()
        ending = act.type in ("bye", "transfer")
        if not ending and (state.turns >= MOST_TURNS or state.idle > MOST_IDLE):
            return self._give_up()
        return act

    def _understand(self, hypotheses: Sequence[Hypothesis]) -> SystemAct | None:
        """None if nothing could be made of the turn."""
        top, prompt = hypotheses[0] if hypotheses else Hypothesis(), self.prompt
        prompt = prompt.question or prompt
        acts = top.acts or ()
        types: set[str] = {act.type for act in acts}

        if prompt.slot == INTENT:
            if types & {"yes", prompt.value}:
                return self._obey(prompt.value)
            if types <= {"no"}:
                return self.state.question if types else None
            top = replace(top, acts=tuple(act for act in acts if act.type != "no"))
            hypotheses, types = [top], types - {"no"}
        elif prompt.slot == COLUMN and (resolved := self._resolve(prompt, acts)):
            top, acts = resolved, resolved.acts or ()
            hypotheses, types = [top], {act.type for act in acts}

        if types & WISHES:  # a caller who is still searching is not leaving
            types.discard("bye")
        if types == {"no"} and prompt.type == "answer":  # to "Anything else?"
            types = {"bye"}
        if command := next((command for command in COMMANDS if command in types), None):
            expected = command == "bye" and self.state.question.type == "present"
            if top.confidence >= (EXPECTED if expected else PLAIN):
                return self._command(command, top, types)
            if not types & (WISHES | ABOUT_ROWS):
                return SystemAct("confirm", INTENT, command)
        if "help" in types and not types & WISHES:
            return self._help(prompt, next(act.slot for act in acts if act.type == "help"))
        if "repeat" in types and not types & WISHES:
            return replace(self.prompt, note=None)
        if unclear := next((act for act in acts if act.slots), None):
            self.state.pending = top
            readings = tuple(Constraint(name, (unclear.value or "",)) for name in unclear.slots)
            return SystemAct("choose", COLUMN, unclear.value, readings)
        if prompt.slot == COLUMN and not types & WISHES:
            return self.state.question if types & {"no", "dontcare"} else None
        return self._converse(hypotheses, acts, types)

    def _converse(
        self, hypotheses: Sequence[Hypothesis], acts: Sequence[CallerAct], types: set[str]
    ) -> SystemAct | None:
        question = self.state.question
        if question.type == "present" and acts == (CallerAct("dontcare"),):  # "any of them"
            if self.prompt.type == "answer" and self.state.focus is not None:
                return None
            acts, types = (CallerAct("select", index=1),), {"select"}
        if question.type == "present" and not types & WISHES:
            return self._browse(acts, types)
        heard = concepts(self.search, hypotheses, question)
        if order := next((act for act in acts if act.type == "prefer"), None):
            self.state.order = order
        if heard:
            act = self._advance(heard)
            wanted = [a for a in acts if a.type == "request"]
            if act.type == "present" and (wanted or ("more" in types and act.attempt)):
                return self._browse(wanted, types & {"request", "more"})
            return act
        if types & ABOUT_ROWS and question.type != "greet":
            return replace(self._with_examples(question), note="nothing_offered")
        if question.type == "greet":  # a caller with nothing to say yet is asked a question
            act = self._advance([])
            self.state.failures = 0 if types else 1
            return act
        return None

    def _advance(self, heard: Sequence[tuple[int, int, int, int, float]]) -> SystemAct:
        """Let the policy act."""
        state, last = self.state, self.state.question
        rows = self.search.advance(heard)
        rows = self.search.rows(OFFERED, state.order) if rows and state.order else rows
        act = self.search.act()
        reordered = rows and state.order and rows != state.shown[:OFFERED]
        if heard and _gist(act) == _gist(last) and not reordered:
            act = replace(self._with_examples(act), attempt=last.attempt + 1)
        else:
            state.idle, state.offered, state.shown = 0, rows, rows
            self._reopen()
            state.outcome = "offered" if rows else state.outcome
        state.question = act
        return act

    def _reopen(self) -> None:
        """The caller is looking again, so whatever they picked no longer stands."""
        state = self.state
        state.focus = state.chosen = None
        state.outcome = "offered" if state.outcome == "selected" else state.outcome

    def _browse(self, acts: Sequence[CallerAct], types: set[str]) -> SystemAct | None:
        """Talk about the rows on offer."""
        state, answering = self.state, self.prompt.type == "answer"
        fields = tuple(dict.fromkeys(a.slot for a in acts if a.type == "request" and a.slot))
        picked = next((pick(state.offered, act) for act in acts if act.type == "select"), None)
        if types == {"yes"} and len(state.offered) == 1 and not answering:
            picked = state.offered[0]
        if CallerAct("select") in acts:
            if state.focus is None and state.offered[1:]:
                return replace(state.question, attempt=1)
            picked = state.offered[0] if state.focus is None else state.focus
        if picked is None and "select" in types:
            return None
        if picked is not None or "request" in types:
            note: Note | None = None if "request" in types else "selected"
            answer = SystemAct("answer", fields=fields, note=note)
            if answer != self.prompt or picked not in (None, state.focus):
                state.idle = 0
            state.focus = state.focus if picked is None else picked
            if note:
                state.outcome, state.chosen = note, picked
            return answer
        if types & {"more", "no"}:
            self._reopen()
            shown = set(state.shown)
            ranked = self.search.rows(len(shown) + OFFERED, state.order)
            rows = [row for row in ranked if row not in shown][:OFFERED]
            if not rows:
                return replace(state.question, note="no_more")
            state.offered, state.shown, state.idle = rows, state.shown + rows, 0
            return state.question
        again = self.prompt if answering else state.question
        return replace(again, attempt=1, note=None) if "yes" in types else None

    def _resolve(self, prompt: SystemAct, acts: Sequence[CallerAct]) -> Hypothesis | None:
        """The hypothesis that was held back: with the column now named, or without that value."""
        names = [constraint.column for constraint in prompt.constraints]
        for act in acts:
            name = act.slot if act.type == "request" else pick(names, act)
            if name in names and self.state.pending:
                held = list(self.state.pending.acts or ())
                place = next(i for i, act in enumerate(held) if act.slots)
                held[place] = replace(held[place], slot=name, slots=())
                return replace(self.state.pending, acts=tuple(held))
        if self.state.pending and any(act.type in WISHES or act.type == "no" for act in acts):
            clear = [act for act in self.state.pending.acts or () if not act.slots]
            said = [act for act in acts if act.type != "no" and act != CallerAct("dontcare")]
            return replace(self.state.pending, acts=(*clear, *said)) if clear else None
        return None

    def _command(self, command: str, top: Hypothesis, types: set[str]) -> SystemAct | None:
        """Obey a command together with what else was said: "the second one, thanks, goodbye"."""
        acts = [act for act in top.acts or () if act.type not in COMMANDS]
        if (
            command == "bye"
            and types & {"select", "more"}
            and self.state.question.type == "present"
        ):
            self._browse(acts, types)
        act = self._obey(command)
        if command == "restart" and types & WISHES:
            return self._understand([replace(top, acts=tuple(acts))])
        return act

    def _obey(self, command: str | None) -> SystemAct:
        state = self.state
        if command == "restart":
            idle, act = state.idle if state.question.type == "greet" else 0, self.open("restarted")
            state.idle = idle
            return act
        if command == "bye":
            state.outcome = "bye" if state.outcome == "searching" else state.outcome
            return SystemAct("bye")
        if not self.operator:
            return replace(state.question, note="no_operator")
        state.outcome = "transferred"
        return SystemAct("transfer")

    def _help(self, prompt: SystemAct, column: str | None) -> SystemAct:
        """General help, or what is in stock of one column. The question then follows."""
        question = replace(self._with_examples(prompt), echo=(), note=None)
        if column is None or self.index.columns[column].role not in ("ask", "filter"):
            return SystemAct("help", question=question)
        available = self.search.available(self.search.slot(column))
        return SystemAct("help", column, available=available, question=replace(question, attempt=0))

    def _try_again(self) -> SystemAct:
        """After silence or a failure to understand: examples, then help, the keypad, the end."""
        failures, prompt = self.state.failures, self.prompt.question or self.prompt
        if failures >= STALLS:
            return self._give_up()
        act = replace(self._with_examples(prompt), attempt=prompt.attempt + 1, note=None)
        if failures == HELP_AT:
            return SystemAct("help", question=replace(act, echo=()), note="not_understood")
        return replace(act, note="not_understood", keypad=failures >= KEYPAD_AT)

    def _with_examples(self, act: SystemAct) -> SystemAct:
        if act.type != "ask" or act.slot is None:
            return act
        available = self.search.available(self.search.slot(act.slot))
        self.state.question = replace(self.state.question, available=available)  # for the keys
        return replace(act, available=available)

    def _give_up(self) -> SystemAct:
        state = self.state
        if self.operator:
            state.outcome = "transferred"
        elif state.outcome == "searching":
            state.outcome = "gave_up"
        return SystemAct("transfer" if self.operator else "bye", note="giving_up")
