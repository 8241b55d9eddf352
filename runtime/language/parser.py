"""From a caller's words, and the prompt that they answer, to acts."""

from askwise.database.catalogue import Catalogue
from askwise.runtime.dialogue.acts import COLUMN, CallerAct, SystemAct
from askwise.runtime.language.context import settle
from askwise.runtime.language.english import UNKNOWN
from askwise.runtime.language.lexicon import Lexicon
from askwise.runtime.language.quantities import Quantities
from askwise.runtime.language.reading import Reading
from askwise.runtime.language.rules import RULES

_OPENING = SystemAct("greet")
_LEAVING = ("bye", "restart", "operator")
_ANSWERS = ("yes", "no")


class Parser:
    def __init__(self, catalogue: Catalogue, lexicon: Lexicon) -> None:
        self._columns, self._lexicon = catalogue.columns, lexicon
        self._quantities = Quantities(catalogue)

    def parse(self, text: str, prompt: SystemAct | None) -> tuple[CallerAct, ...]:
        prompt = (prompt.question or prompt) if prompt else _OPENING
        symbols = self._lexicon.scan(text)
        meant = settle(symbols, prompt)
        reading = Reading(self._columns, self._quantities, meant, prompt, UNKNOWN not in symbols)
        while reading.at < len(meant):
            symbol = reading.take()
            RULES[symbol.kind](reading, symbol)

        if reading.named:
            self._ask_after(reading)
        acts = reading.acts
        if reading.fallback:
            acts += _unless_surer(reading.fallback, acts)
        if reading.pointing and len(prompt.rows) > 1:
            acts = self._point(acts, prompt)
        if prompt.type == "ask" and prompt.slot and self._columns[prompt.slot].kind == "flag":
            acts = self._answer_flag(acts, prompt.slot)
        return tuple(_reconcile(acts, prompt) if len(acts) > 1 else acts)

    def _ask_after(self, reading: Reading) -> None:
        """A column's name with no value is a question about it: "and the price?"."""
        prompt, told = reading.prompt, {act.slot for act in reading.acts}
        alone = reading.clean and not reading.acts and not reading.fallback
        if alone or prompt.rows or prompt.slot == COLUMN:
            wishing = any(act.value is not None for act in reading.acts)
            for named in reading.named:
                if told.isdisjoint(named.columns) and (
                    not named.doubt or (reading.clean and not wishing)
                ):
                    reading.add("request", reading.likeliest(named.columns))

    def _point(self, acts: list[CallerAct], prompt: SystemAct) -> list[CallerAct]:
        """Saying "the Dell" picks a row, if just one of those on offer is a Dell."""
        wishes: dict[str, list[str | None]] = {}
        for act in acts:
            if act.type == "inform":
                if act.op or not act.slot:
                    return acts
                wishes.setdefault(act.slot, []).append(act.value)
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

    def _answer_flag(self, acts: list[CallerAct], name: str) -> list[CallerAct]:
        """Yes or no to a question about a yes/no column is its value."""
        answers = [act.type for act in acts if act.type in _ANSWERS]
        others = [act for act in acts if act.type not in _ANSWERS]
        if not answers or any(name == act.slot or act == _ANY for act in others):
            return others
        return [
            CallerAct("inform", name, self._columns[name].find(answers[-1]) or answers[-1]),
            *others,
        ]


_ANY = CallerAct("dontcare")


def _unless_surer(fallback: list[CallerAct], acts: list[CallerAct]) -> list[CallerAct]:
    """The last of the doubtful acts, if the sentence is otherwise no more than yes or no."""
    if any(act.type not in _ANSWERS for act in acts):
        describing = {act.type for act in acts} == {"select"}
        return [act for act in fallback if act.type == "request" and describing][:1]
    return [act for act in fallback if act.type not in _ANSWERS][-1:] or fallback[-1:] * (not acts)


def _reconcile(acts: list[CallerAct], prompt: SystemAct) -> list[CallerAct]:
    """Say each thing once, and leave out what the rest of the sentence overrules."""
    answer = next((act for act in reversed(acts) if act.type in _ANSWERS), None)  # "yeah, no"
    # The "no" of "no, I don't mind" or "no, that's all" adds nothing.
    idle = _ANY in acts or any(act.type == "bye" for act in acts)
    told = {act.slot for act in acts if act.value is not None}
    moot = any(act.type in _LEAVING or (act.type == "dontcare" and act.slot) for act in acts)
    asking = any(act.type == "request" for act in acts)
    kept = []
    for act in dict.fromkeys(acts):
        if act.type in _ANSWERS:
            overruled = act != answer or (idle and act.type == "no")
        elif act == _ANY:
            overruled = moot or prompt.slot in told or (bool(told) and not prompt.slot)
        elif act.type == "repeat":
            overruled = asking  # "repeat the price"
        else:
            overruled = act.type == "dontcare" and act.slot in told
        if not overruled:
            kept.append(act)
    return kept
