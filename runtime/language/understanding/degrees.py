"""Read comparisons: "cheaper", "the fastest", "too heavy", and "a lot" when asked how much."""

from askwise.database.catalogue import Row
from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.language.english import Symbol
from askwise.runtime.language.understanding.quantities import Scale
from askwise.runtime.language.understanding.reading import AMOUNTS, NEGATIVE, REACH, Op, Reading


def read_degree(reading: Reading, symbol: Symbol) -> None:
    scales, mode = reading.quantities.scales, reading.mode
    pointing, negated = reading.peek(-2) in ("the", "question"), mode in NEGATIVE
    reading.mode = "" if negated else mode
    superlative = symbol.grade == "superlative"
    if reading.peek() == "degree" or (reading.peek() in AMOUNTS and not superlative):
        return
    named = reading.claim(scales.__contains__)
    names = reading.likeliest(named.columns if named else symbol.columns)
    names = names or [name for name in reading.asked if name and name in scales]
    if reading.peek() == "than":  # "more memory than 8 gigs"
        reading.at += 1
        reading.bound = Symbol("over" if symbol.number > 0 else "under")
    if not names or (reading.peek() in AMOUNTS and not superlative):
        reading.named += filter(None, [named])
        return
    scale, plain = scales[names[0]], symbol.grade == "plain"
    name, up = scale.column.name, (symbol.number > 0) != (negated and (plain or superlative))
    op: Op = "at_least" if up else "at_most"

    places = _places(reading, scale, symbol, superlative or pointing)
    ahead = {each.kind for each in reading.symbols[reading.at : reading.at + REACH]}
    overall = superlative and not negated and ahead & {"in_stock", "overall", "value"}
    if places and plain and mode in ("is_it", "question"):
        reading.add("request", [name])
    elif places and not plain and not overall:
        # "Not the cheapest" is anything dearer than that, and "dearer" is dearer than them all.
        edge = max(places) if symbol.number > 0 else min(places)
        if reading.prompt.rows and (superlative or pointing) and not negated:
            reading.acts.append(CallerAct("select", index=places[edge]))
            reading.acts += [CallerAct("request")] * (mode == "question")  # "which is cheapest?"
        else:
            reading.acts.append(CallerAct("inform", name, scale.spell(edge), op, True))
    elif not negated and (superlative if named else symbol.columns):
        reading.leanings.append((CallerAct("prefer", name, op=op), not plain))
    elif (name in reading.asked or (named and not negated)) and mode != "question":
        said = reading.acts if named else reading.fallback
        said.append(CallerAct("inform", name, scale.spell(scale.quartiles[up]), op))


def _places(reading: Reading, scale: Scale, symbol: Symbol, picking: bool) -> dict[float, int]:
    """The numbers that the prompt has put to the caller, each with its first place among them."""
    prompt, name = reading.prompt, scale.column.name
    rows = prompt.listed if picking else prompt.rows
    if symbol.grade == "complaint" and reading.acts and (place := reading.acts[-1].index):
        rows = prompt.listed[place - (place > 0) :][:1] or rows  # "the first one is too dear"
        reading.acts.pop()
    cells = [row.get(name, "") for row in rows]
    if prompt.type == "confirm" and prompt.slot == name:
        cells = [value for constraint in prompt.constraints for value in constraint.values]
    numbers = reversed(list(enumerate(map(scale.number, cells), 1)))
    return {number: place for place, number in numbers if number is not None}


def compare_with(reading: Reading, bound: Symbol, row: Row) -> None:
    """As in "cheaper than the second one"."""
    column = reading.columns[bound.columns[0]]
    if (number := column.number(row.get(column.name, ""))) is not None:
        reading.mention([column.name], [column.spell(number)], bound.kind)
    reading.bound = None
