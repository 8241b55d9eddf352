"""What no policy decides: commands, silence, and whether a turn is for the search or the offer."""

from collections.abc import Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from askwise.database.catalogue import Constraint
from askwise.runtime.call.evidence import PLAIN, concepts, pick
from askwise.runtime.call.offer import Offer, browse
from askwise.runtime.call.search import Index, Memory, Search
from askwise.runtime.dialogue.acts import COLUMN, INTENT, CallerAct, Hypothesis, Note, SystemAct
from askwise.runtime.dialogue.manager import STALLS
from askwise.runtime.dialogue.state import OFFERED

MOST_TURNS = 60  # in one call
MOST_IDLE = 8  # turns running that lead back to the same question
HELP_AT, KEYPAD_AT = 2, 3  # failures running; at STALLS the call ends
EXPECTED = 0.6  # the confidence from which a pick or a "goodbye" is obeyed after an offer
NOISE = 0.3  # the share of the call's best confidence under which an offer is not given up
COMMANDS = ("bye", "operator", "restart")
ABOUT_ROWS = frozenset({"select", "request", "more"})
WISHES = frozenset({"inform", "deny", "dontcare", "prefer"})

_gist = attrgetter("type", "slot", "constraints")  # what makes two questions the same


class State(Struct, array_like=True):
    """All that a call remembers. Acts are kept without their rows, which `offer` gives."""

    search: Memory
    question: SystemAct  # where the search stands: its last question, or its offer
    prompt: SystemAct | None = None  # what was last said, if it was something else
    turns: int = 0
    failures: int = 0
    idle: int = 0
    best: float = 0  # the highest confidence of speech so far
    outcome: str = "searching"
    offer: Offer = Offer()
    before: tuple[Memory, SystemAct, Offer] | None = None  # the offer before the last change
    changed: int = 0  # the turn of that change
    pending: Hypothesis | None = None  # held back while the caller says what they meant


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
        self.search, self.state.before = Search(self.index), None
        return replace(self._advance([]), note=note)

    def respond(self, hypotheses: Sequence[Hypothesis]) -> SystemAct:
        """The next act, given hypotheses whose acts are filled in."""
        state = self.state
        state.turns, state.idle = state.turns + 1, state.idle + 1
        top = hypotheses[0] if hypotheses else Hypothesis()
        if top.acts and not top.keys:
            state.best = max(state.best, top.confidence)
        failures, state.failures = state.failures, 0
        act = self._understand(hypotheses)
        if act is None:
            state.failures = failures + 1
            act = self._try_again()
        elif top.keys and act.type == "ask":  # who keys once will again
            act = replace(self._with_examples(act), keypad=True)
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
            if prompt.value == "select" and types == {"yes"}:
                return self._browse((CallerAct("select"),))
            if prompt.value != "select" and types & {"yes", prompt.value}:
                return self._obey(prompt.value)
            if types <= {"no"}:
                return self._resume() if types else None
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
            again = int(prompt.constraints == readings)
            return SystemAct("choose", COLUMN, unclear.value, readings, attempt=again)
        if prompt.slot == COLUMN and not types & WISHES:
            return self.state.question if types & {"no", "dontcare"} else None
        return self._converse(hypotheses, top, types)

    def _converse(
        self, hypotheses: Sequence[Hypothesis], top: Hypothesis, types: set[str]
    ) -> SystemAct | None:
        state, acts = self.state, top.acts or ()
        if state.before and self._goes_back(types):
            (state.search, state.question, state.offer), state.before = state.before, None
            self.search, state.prompt = Search(self.index, state.search), None
            if "back" in types:
                self._hold(Offer(state.offer.rows, state.offer.earlier))
            if "select" not in types:
                return self._resume()
        question = state.question
        if question.type == "present":
            if top.confidence < NOISE * state.best and not types <= {"select", "request", "yes"}:
                return None
            if not types & WISHES:
                return self._browse(acts, sure=top.confidence >= EXPECTED)
            if acts == (CallerAct("dontcare"),):  # "any of them"
                return self._browse(acts, sure=False)
            state.before, state.changed = (state.search, question, state.offer), state.turns
        heard = concepts(self.search, hypotheses, question)
        if heard:
            act = self._advance(heard)
            asks = [a for a in acts if a.type == "request" or (a.type == "more" and act.attempt)]
            return self._browse(asks) if act.type == "present" and asks else act
        if types & ABOUT_ROWS and question.type != "greet":
            return replace(self._with_examples(question), note="nothing_offered")
        if question.type == "greet":  # a caller with nothing to say yet is asked a question
            state.failures = 0 if types else 1
            return replace(self._advance([]), note=None if types else "no_wish")
        return None

    def _goes_back(self, types: set[str]) -> bool:
        """Whether the caller gives up a change of the search, and returns to the offer before."""
        if self.prompt.type in ("relax", "no_match") and "select" in types:
            return "inform" not in types
        if self.prompt.type == "confirm" and types == {"no"}:  # the change was a mishearing
            return self.state.changed == self.state.turns - 1
        offer = self.state.offer
        listed = offer.earlier or (self.prompt.type == "answer" and offer.rows[1:])
        return "back" in types and not listed and offer.chosen is None

    def _resume(self) -> SystemAct:
        """Where the call stood before something that the caller turns out not to have said."""
        state = self.state
        self._hold(replace(state.offer, focus=state.offer.chosen))
        return state.question if state.offer.chosen is None else SystemAct("answer", attempt=1)

    def _advance(self, heard: Sequence[tuple[int, int, int, int, float]]) -> SystemAct:
        """Let the policy act."""
        state, last = self.state, self.state.question
        rows = self.search.advance(heard)
        act, shown = self.search.act(), state.offer.earlier + state.offer.rows
        reordered = rows and self.search.order and tuple(rows) != shown[:OFFERED]
        if heard and _gist(act) == _gist(last) and not reordered:
            act = replace(self._with_examples(act), attempt=1 if act.echo else last.attempt + 1)
        else:
            state.idle = 0
            self._hold(Offer(tuple(rows)))
        state.question = act
        return act

    def _browse(self, acts: Sequence[CallerAct], sure: bool = True) -> SystemAct | None:
        state, prompt = self.state, self.prompt.question or self.prompt
        offer, act = browse(state.offer, acts, state.question, prompt, self.search)
        if not sure and offer.chosen not in (None, state.offer.chosen):
            offer = replace(state.offer, focus=offer.chosen)
            act = SystemAct("confirm", INTENT, "select")
        elif offer != state.offer or (act and act.fields != prompt.fields):
            state.idle = 0
        self._hold(offer)
        return act

    def _hold(self, offer: Offer) -> None:
        self.state.offer = offer
        if offer.rows or self.state.outcome == "selected":
            self.state.outcome = "offered" if offer.chosen is None else "selected"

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
            aside = not prompt.attempt and all(a.slot and a.slot not in names for a in acts)
            kept = [act for act in self.state.pending.acts or () if aside or not act.slots]
            said = [act for act in acts if act.type != "no" and act != CallerAct("dontcare")]
            return replace(self.state.pending, acts=(*kept, *said)) if kept else None
        return None

    def _command(self, command: str, top: Hypothesis, types: set[str]) -> SystemAct | None:
        """Obey a command together with what else was said: "the second one, thanks, goodbye"."""
        acts = [act for act in top.acts or () if act.type not in COMMANDS]
        offering = self.state.question.type == "present"
        answered = self.prompt.type == "present" or types & {"select", "more", "back"}
        if command == "bye" and offering and answered:
            self._browse(acts)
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
