"""The caller acts that one use of one candidate comes to, given what the system had said."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias, cast

from askwise.database.catalogue import Catalogue, Column
from askwise.runtime.dialogue.acts import CallerAct, CallerActType, SystemAct
from askwise.runtime.language.orders import along, order_of
from askwise.runtime.language.understanding.candidates import Candidate, Intent, Use

Op: TypeAlias = Literal["at_least", "at_most", "about"]

LIKELY = 0.5  # from this chance up, a use or an intent is part of the reading
_BOUNDS: dict[Use, tuple[Op, bool]] = {
    "at_least": ("at_least", False),
    "over": ("at_least", True),
    "at_most": ("at_most", False),
    "under": ("at_most", True),
    "about": ("about", False),
}
_UPWARDS = ("highest", "higher", "which_highest", "pick_highest")


class Reading(NamedTuple):
    acts: tuple[CallerAct, ...] = ()
    certainty: tuple[float, ...] = ()  # none for an exact answer
    skipped: tuple[str, ...] = ()


class ActMaker:
    def __init__(self, catalogue: Catalogue, prompt: SystemAct) -> None:
        self._columns, self.prompt = catalogue.columns, prompt
        self._options = catalogue.options

    def acts(self, candidate: Candidate, use: Use, row: int | None) -> list[CallerAct]:
        """`row` is the place of the row that the sentence is about, if it names one."""
        if candidate.kind == "faq":
            return [CallerAct("faq", index=int(candidate.number))]
        if use in ("pick", "refer") and (place := self.place(candidate)):
            return self._pick(candidate, place) if use == "pick" else []
        if candidate.kind == "row":
            return [CallerAct("more", index=int(candidate.number))] if use == "refuse" else []
        column = self._columns[candidate.column]
        if candidate.kind == "column":
            return self._of_column(column, use, row, named="whole" in candidate.features)
        if candidate.kind == "value":
            return _of_values(column, candidate.values, use)
        if candidate.kind == "number":
            return _of_number(column, candidate, use)
        return _of_period(column, candidate, use)

    def place(self, candidate: Candidate) -> int | None:
        """The one listed row that a candidate stands for, from 1."""
        if candidate.kind == "row":
            return int(candidate.number)
        column = self._columns[candidate.column]
        values = candidate.values or (column.spell(candidate.number),)
        cells = [column.find(row.get(column.name, "")) for row in self.prompt.listed]
        places = [place for place, cell in enumerate(cells, 1) if cell in values]
        return places[0] if len(places) == 1 else None

    def answer(self, word: Literal["yes", "no"]) -> CallerAct:
        """A yes or a no, which to a question such as "With wifi?" is a wish."""
        column = self._columns.get(self.prompt.slot or "") if self.prompt.type == "ask" else None
        if column and (column.polar or (column.find("none") and not self.prompt.echo)):
            return _having(column, word == "yes")[0]
        return CallerAct(word)

    def indifference(self) -> CallerAct:
        """To "Did you mean tea or coffee?", "either" is a yes, and no wish for any drink."""
        put = self.prompt.constraints[0] if self.prompt.constraints else None
        is_choice = self.prompt.type == "confirm" and put and put.values[1:] and not put.negated
        return CallerAct("yes" if is_choice else "dontcare")

    def take(self) -> CallerAct:
        """The caller takes the row in focus, or with none on offer agrees."""
        if self.prompt.type == "present" and len(self.prompt.rows) == 1:
            return CallerAct("select", index=1)
        return CallerAct("yes" if self.prompt.type in ("confirm", "relax") else "select")

    def _pick(self, candidate: Candidate, place: int) -> list[CallerAct]:
        """A row that is picked by one of its variants is wanted in that variant."""
        variants = candidate.values if candidate.column in self._options else ()
        informs = (CallerAct("inform", candidate.column, value) for value in variants)
        return [CallerAct("select", index=place), *informs]

    def _of_column(self, column: Column, use: Use, row: int | None, named: bool) -> list[CallerAct]:
        name = column.name
        if use == "ask":
            return [CallerAct("request", name, index=row)]
        if use == "options":
            varying = [each for row in self.prompt.varying for each in row if each in self._options]
            is_guess = varying and not named and name not in varying  # "what flavours are there?"
            return [CallerAct("help", varying[0] if is_guess else name)]
        if column.role == "answer":
            return []
        if use == "drop":
            is_implied = name == self.prompt.slot and not named
            return [self.indifference() if is_implied else CallerAct("dontcare", name)]
        if use in ("want", "refuse"):
            return _having(column, use == "want")
        if use == "other":
            offered = dict.fromkeys(column.find(each.get(name, "")) for each in self.prompt.rows)
            refusals = [CallerAct("deny", name, value) for value in offered if value]
            return refusals or [CallerAct("dontcare", name)]
        return self._compared(column, use, row)

    def _compared(self, column: Column, use: Use, row: int | None) -> list[CallerAct]:
        name, up = column.name, use in _UPWARDS
        op: Op = "at_least" if up else "at_most"
        rows = self.prompt.listed if row or use.startswith("pick") else self.prompt.rows
        cells = [each.get(name, "") for each in (rows[row - (row > 0) :][:1] if row else rows)]
        if self.prompt.type == "confirm" and self.prompt.slot == name:
            cells = [value for each in self.prompt.constraints for value in each.values]
        if column.kind != "number":
            return _along_order(column, cells if use in ("lower", "higher") else [], up)
        if use.startswith("which"):
            return [CallerAct("request", name, op=op)]
        numbers = {
            n: at for at, cell in enumerate(cells, 1) if (n := column.number(cell)) is not None
        }
        if not numbers or use in ("lowest", "highest"):
            return [CallerAct("prefer", name, op=op)]
        edge = max(numbers) if up else min(numbers)
        if use.startswith("pick"):
            acts = [CallerAct("select", index=numbers[edge])]
            if self.prompt.matches > len(rows) > 1:  # an unread row may beat them
                acts.append(CallerAct("request", name, op=op))
            return acts
        return [CallerAct("inform", name, column.spell(edge), op, strict=True)]


def intended(
    intents: Mapping[Intent, float],
    chances: dict[CallerAct, float],
    meaning: ActMaker,
    text: str,
    row: int | None,
) -> dict[CallerAct, float]:
    """The acts of a sentence's candidates, with those of the sentence as a whole around them."""
    types = {act.type for act in chances}
    slots = {act.slot for act in chances}
    likely = {intent: chance for intent, chance in intents.items() if chance >= LIKELY}
    first: dict[CallerAct, float] = {}
    last: dict[CallerAct, float] = {}
    for intent, chance in likely.items():
        if intent in ("yes", "no"):
            act = meaning.answer(intent)
            if chance >= max(intents["yes"], intents["no"]) and act.slot not in slots - {None}:
                first[act] = chance
        elif intent == "take":
            taking = meaning.take()  # which may be the yes that was said as well
            last |= {} if "select" in types else {taking: max(chance, first.get(taking, 0))}
        elif intent in ("describe", "question"):
            words = text if intent == "question" else None
            if not types & {"request", "faq"} and chance >= intents["describe"]:
                last[CallerAct("request", value=words, index=row)] = chance
        elif intent == "okay":
            last |= {CallerAct("okay"): chance} if len(likely) == 1 and not chances else {}
        elif intent == "dontcare":
            first |= {} if intent in types else {meaning.indifference(): chance}
        elif intent not in types:
            side = first if intent == "restart" else last
            side[CallerAct(cast(CallerActType, intent))] = chance
    return first | chances | last


def _of_values(column: Column, values: tuple[str, ...], use: Use) -> list[CallerAct]:
    if use == "refuse":
        return [CallerAct("deny", column.name, value) for value in values]
    if use in _BOUNDS and values[0] in (order := order_of(column)):
        values = tuple(along(order, values[0], use)) or values
    return [CallerAct("inform", column.name, value) for value in values]


def _of_number(column: Column, candidate: Candidate, use: Use) -> list[CallerAct]:
    value = column.spell(candidate.number)
    if use == "refuse":
        return [CallerAct("deny", column.name, value)]
    if use not in _BOUNDS:
        return [CallerAct("inform", column.name, value)]
    op, strict = _BOUNDS[use]
    if candidate.features.get("inferred") and candidate.features.get("has_unit") and op != "about":
        op = "at_least" if op == "at_most" else "at_most"  # "under five years old" is a later year
    return [CallerAct("inform", column.name, value, op, strict)]


def _of_period(column: Column, candidate: Candidate, use: Use) -> list[CallerAct]:
    name = column.name
    start, end = column.spell(candidate.number), column.spell(candidate.until)
    if candidate.kind == "day" and use not in ("at_least", "over", "at_most", "under"):
        act_type: CallerActType = "deny" if use == "refuse" else "inform"
        return [CallerAct(act_type, name, start, "about" if use == "about" else None)]
    if use == "refuse":
        first, last = column.numbers.searchsorted((candidate.number, candidate.until))
        return [CallerAct("deny", name, value) for value in column.values[first:last]]
    edges: dict[Use, list[tuple[str, Op]]] = {
        "at_least": [(start, "at_least")],
        "over": [(end, "at_least")],
        "at_most": [(end, "at_most")],
        "under": [(start, "at_most")],
    }
    # What is available from February is available in March too.
    within = edges["at_most"] if column.sense == "minimum" else edges["at_least"] + edges["at_most"]
    bounds = edges.get(use, within)
    return [CallerAct("inform", name, edge, op, strict=op == "at_most") for edge, op in bounds]


def _having(column: Column, wanted: bool) -> list[CallerAct]:
    """A wish for a column itself: "with wifi", "no accidents", "with a discount"."""
    name = column.name
    if column.polar:
        word = "yes" if wanted else "no"
        return [CallerAct("inform", name, column.find(word) or word)]
    if column.kind == "number" and (zero := column.find("0")):
        return [CallerAct("inform", name, zero, "at_least" if wanted else None, strict=wanted)]
    return [CallerAct("deny" if wanted else "inform", name, value) for value in absences(column)]


def absences(column: Column) -> list[str]:
    """The values that say that a row has no such thing: "None", "No accidents"."""
    values = column.values[:20] if column.kind == "category" else ()
    return [value for value in values if value.lower().split()[0] in ("none", "no")]


def _along_order(column: Column, cells: list[str], up: bool) -> list[CallerAct]:
    """Of words that have an order: those beyond the cells, or else the one at the end."""
    order = order_of(column)[:: 1 if up else -1]
    places = [order.index(cell) for cell in cells if cell in order]
    beyond = order[max(places) + 1 :] if places else []
    return [CallerAct("inform", column.name, value) for value in beyond or order[-1:]]
