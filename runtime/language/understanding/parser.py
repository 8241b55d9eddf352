"""From a caller's words, and the prompt that they answer, to acts."""

from collections.abc import Set

from msgspec.structs import replace

from askwise.database.catalogue import Catalogue, Column
from askwise.runtime.dialogue.acts import COLUMN, CallerAct, SystemAct
from askwise.runtime.language.english import UNKNOWN
from askwise.runtime.language.understanding.context import settle
from askwise.runtime.language.understanding.doubts import wants_yes_or_no
from askwise.runtime.language.understanding.lexicon import Lexicon
from askwise.runtime.language.understanding.quantities import Quantities
from askwise.runtime.language.understanding.reading import REACH, Reading
from askwise.runtime.language.understanding.rules import RULES
from askwise.runtime.task import Task

_OPENING = SystemAct("greet")
_ANY = CallerAct("dontcare")
_ANSWERS = ("yes", "no")
_MOVING_ON = ("bye", "restart", "operator", "select", "back")


class Parser:
    def __init__(self, catalogue: Catalogue, task: Task, lexicon: Lexicon) -> None:
        self._columns, self._lexicon = catalogue.columns, lexicon
        self._quantities = Quantities(catalogue)
        # For a question such as "A PC or a Mac?", the values that it lists.
        self._listed = {
            name: [
                CallerAct("inform", name, value)
                for symbol in lexicon.scan(settings.question.replace(" or ", ", "))
                for column, value in symbol.values
                if column == name and symbol.kind == "value"
            ]
            for name, settings in task.columns.items()
            if settings.question
        }

    def parse(self, text: str, prompt: SystemAct | None) -> tuple[CallerAct, ...]:
        prompt = (prompt.question or prompt) if prompt else _OPENING
        symbols = self._lexicon.scan(text)
        meant = settle(symbols, prompt)
        reading = Reading(self._columns, self._quantities, meant, prompt, UNKNOWN not in symbols)
        while reading.at < len(meant):
            symbol = reading.take()
            RULES[symbol.kind](reading, symbol)

        if reading.named:
            self._read_unclaimed(reading)
        acts = reading.acts
        if reading.leanings:  # "I don't mind" overrules "cheap", but not "the cheapest"
            shrug = [_ANY] * (_ANY in acts + reading.fallback)
            acts += shrug + [act for act, firm in reading.leanings if firm or not shrug]
        if reading.fallback:
            acts += _unless_surer(reading.fallback, acts)
        if len(acts) > 1:
            acts = _reconcile(acts, prompt)
        if reading.adding:
            held = {each.column for each in (*prompt.echo, *prompt.constraints) if each.values}
            acts = [replace(a, also=True) if _adds(a, held, prompt) else a for a in acts]
        if reading.pointing and len(prompt.rows) > 1:
            acts = self._point(acts, prompt)
        elif prompt.type == "ask" and prompt.slot and acts and acts[0].slot is None:
            acts[:1] = self._answer(acts, self._columns[prompt.slot], prompt)
        return tuple(acts)

    def _read_unclaimed(self, reading: Reading) -> None:
        """A column's name with no value is a question about it: "and the price?"."""
        prompt, told = reading.prompt, {act.slot for act in reading.acts}
        alone = reading.clean and not reading.acts and not reading.fallback
        sure = reading.clean and all(act.value is None for act in reading.acts)
        sure |= any(act.type == "select" for act in reading.acts)
        asking = prompt.rows or prompt.slot == COLUMN
        for named in reading.named:
            if told.isdisjoint(named.columns) and (sure or not named.doubt):
                names = reading.likeliest(named.columns)
                column, prices = self._columns[names[0]], self._quantities.prices
                if not asking and (absent := column.find("none")):
                    reading.acts.append(CallerAct("deny", names[0], absent))  # "with air bags"
                elif not (asking or named.doubt or names[0] in prices) and (zero := _zero(column)):
                    reading.acts.append(CallerAct("inform", names[0], zero, "at_least", True))
                elif asking or alone:
                    reading.add("request", names)

    def _point(self, acts: list[CallerAct], prompt: SystemAct) -> list[CallerAct]:
        """Saying "the Dell" picks a row, if just one of those on offer is a Dell."""
        wishes: dict[str, set[str | None]] = {}
        for act in acts:
            if act.type == "inform":
                if act.op or not act.slot:
                    return acts
                wishes.setdefault(act.slot, set()).add(act.value)
        if any(self._columns[name].role == "name" and len(wishes[name]) == 1 for name in wishes):
            return acts
        places = [
            place
            for place, row in enumerate(prompt.rows, 1)
            if all(row.get(name) in values for name, values in wishes.items())
        ]
        if len(places) != 1:
            return acts
        return [CallerAct("select", index=places[0]), *(a for a in acts if a.type != "inform")]

    def _answer(self, acts: list[CallerAct], column: Column, prompt: SystemAct) -> list[CallerAct]:
        """What an opening "yes", "no" or "the first" says of the column that was asked about."""
        act, name = acts[0], column.name
        if act.type == "select" and act.index and not prompt.available:
            listed = self._listed.get(name, [])
            return [listed[act.index - (act.index > 0)] if listed[abs(act.index) - 1 :] else act]
        absent = column.find("none") if act.type in _ANSWERS and not prompt.echo else None
        if act.type not in _ANSWERS or not (column.polar or absent):
            return [act]
        if any(other.slot == name or other == _ANY for other in acts):
            return []
        if absent and not column.polar:
            return [CallerAct("inform" if act.type == "no" else "deny", name, absent)]
        # "No, I said HP" puts the echo right, and leaves the question open.
        echoed = {constraint.column for constraint in prompt.echo}
        if act.type == "no" and any(other.slot in echoed for other in acts):
            return [act]
        return [CallerAct("inform", name, column.find(act.type) or act.type)]


def _zero(column: Column) -> str | None:
    """Naming a column that is often 0 asks for some: "with a discount"."""
    return column.find("0") if column.kind == "number" and column.role != "answer" else None


def _adds(act: CallerAct, held: Set[str], prompt: SystemAct) -> bool:
    return act.type == "inform" and not act.op and act.slot in held and prompt.type != "choose"


def _unless_surer(fallback: list[CallerAct], acts: list[CallerAct]) -> list[CallerAct]:
    """The last of the doubtful acts, if the sentence is otherwise no more than yes or no."""
    if any(act.type not in _ANSWERS for act in acts):
        describing = {act.type for act in acts} <= {"select", "repeat"}
        return [act for act in fallback if act.type == "request" and describing][:1]
    return [act for act in fallback if act.type not in _ANSWERS][-1:] or fallback[-1:] * (not acts)


def _is_idle_yes(acts: list[CallerAct], kinds: Set[str], prompt: SystemAct) -> bool:
    """As in "yeah, the first one" and "a PC for sure", where nothing was put to the caller."""
    if wants_yes_or_no(prompt) or (prompt.echo and acts[0].type == "yes"):
        return False
    if len(prompt.rows) == 1:  # it may take the row
        return not kinds.isdisjoint(("select", "more", "back", "repeat", "help", "restart"))
    if prompt.type == "ask":  # it may answer "With wifi?", unless something else does
        return _ANY in acts or any(act.slot == prompt.slot for act in acts)
    return not kinds <= {"yes", "no", "bye"}


def _by_elimination(act: CallerAct, acts: list[CallerAct]) -> CallerAct:
    """In "London to Paris", Paris is the destination, so London is not."""
    left = [name for name in act.slots if all(other.slot != name for other in acts[:REACH])]
    return replace(act, slot=left[0], slots=()) if len(left) == 1 else act


def _reconcile(acts: list[CallerAct], prompt: SystemAct) -> list[CallerAct]:
    """Say each thing once, and leave out what the rest of the sentence overrules."""
    kinds = {act.type for act in acts}
    if any(act.slots for act in acts):
        acts = [_by_elimination(act, acts) for act in acts]
    if kinds == {"inform"}:
        return list(dict.fromkeys(acts))
    told = {act.slot for act in acts if act.value is not None}
    last_said = {(act.slot, act.value): act.type for act in acts}
    kept, leaving = [], "bye" in kinds and prompt.type != "present"
    for act in dict.fromkeys(acts):
        if act.type in _ANSWERS:  # as in "yeah, no", "no, I don't mind" and "no, that's all"
            last = next(each for each in reversed(acts) if each.type in _ANSWERS)
            overruled = act != last or (act.type == "no" and (_ANY in acts or leaving))
            overruled |= act.type == "yes" and _is_idle_yes(acts, kinds, prompt)
        elif act.type == "repeat":  # "repeat the price"
            overruled = "request" in kinds
        elif act.type == "inform":  # "I've had two Acers die, so not Acer"
            overruled = last_said[act.slot, act.value] == "deny" and not act.op
        elif act.type != "dontcare":
            overruled = False
        elif act.slot:
            overruled = act.slot in told
        else:
            moot = any(a.type in _MOVING_ON or (a.type == "dontcare" and a.slot) for a in acts)
            moot |= prompt.type == "relax" and "yes" in kinds  # "yes, drop it"
            overruled = moot or (prompt.slot in told if prompt.slot else bool(told))
        if not overruled:
            kept.append(act)
    return kept
