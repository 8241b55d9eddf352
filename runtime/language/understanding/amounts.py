"""Read numbers, with their bounds and ranges."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.language.english import Symbol
from askwise.runtime.language.understanding.reading import NEGATIVE, OPPOSITE, REACH, Reading
from askwise.runtime.language.words import numeral

_LIMITS = {"ceiling": "at_most", "floor": "at_least"}
_MIRRORED = {"over": "under", "under": "over", "at_least": "at_most", "at_most": "at_least"}


def read_bound(reading: Reading, symbol: Symbol) -> None:
    if reading.bound is None or symbol.kind != "about":  # "at least about 8" is "at least 8"
        reading.bound = symbol


def read_number(reading: Reading, symbol: Symbol) -> bool:
    """Add the acts for an amount. False if it is rather a value that looks like one: "007"."""
    quantities = reading.quantities
    run, ranged = _run(reading, symbol)
    last = run[-1]
    worded = [name for name, _ in symbol.values] if len(run) == 1 else []

    if (after := reading.symbols[reading.at]).grade == "plain" and after.columns:  # "2 meters tall"
        fitting = any(quantities.takes(name, last) for name in after.columns)
        if fitting and (last.units or reading.peek(1) != "value"):
            reading.symbols[reading.at] = Symbol("column", columns=after.columns)
    bound, reading.bound = reading.trailing() or reading.bound, None
    named = reading.claim(lambda name: name in worded or quantities.takes(name, last))
    if reading.peek() == "column" and reading.peek(1) in ("or_more", "or_less"):
        reading.at += 1  # "a 3 gigahertz processor or faster"
    bound = reading.trailing() or bound
    kind = bound.kind if bound else _LIMITS.get(named.grade, "") if named else ""
    hints = named.columns if named else ()
    if worded and not kind:
        topical = [name for name in hints or reading.asked if name in (*worded, *quantities.scales)]
        if not topical or topical[0] in worded:
            reading.named += filter(None, [named])
            return False
    if worded or (bound and not named):
        hints = tuple(n for n in hints or (bound or last).columns if quantities.takes(n, last))

    limited = ranged or bool(kind)
    names = quantities.place(last, hints, reading.asked, limited)
    if names and quantities.scales[names[0]].years and last.number < 1000:
        if not named or named.grade != "age":  # "under five years old"
            return True
        run = [Symbol("number", number=date.today().year - each.number) for each in run]
        kind = _MIRRORED.get(kind, kind)
    if names and names[0] in quantities.prices and not (limited or run[1:]):
        kind = "at_most" * _is_budget(reading, names[0], last)
    bare = not (last.units or named or limited)
    owned = last.grade == "had" and reading.peek() in ("column", "value")  # "I have two cats"
    if bare and (owned or _is_order_size(reading)):
        return True
    if bare and _is_place(reading, symbol, names):
        reading.fallback.append(CallerAct("select", index=int(symbol.number)))
    elif names and not (bare and symbol.doubt and names[0] not in reading.asked):
        _mention(reading, names, run, "range" if ranged else kind)
    return True


def _mention(reading: Reading, names: Sequence[str], run: list[Symbol], kind: str) -> None:
    scales = reading.quantities.scales
    scale = scales[names[0]]
    numbers = [n for each in run if (n := scale.read(each.number, each.units)) is not None]
    values = list(map(scale.spell, sorted(numbers) if kind == "range" else numbers))
    if (
        any(scales[name].column.unit != scale.column.unit for name in names[1:])
        and not run[0].units
    ):
        values = [numeral(each.number) for each in run]  # the unit waits for the column
    if kind != "range":
        kind = OPPOSITE.get(kind, "") if reading.mode in NEGATIVE else kind
        reading.mention(names, values[:1] if kind else values, kind)
    elif reading.mode == "change":  # "change it from 16 to 8"
        reading.mention(names, map(scale.spell, numbers[-1:]))
    else:
        reading.mention(names, values[:1], "at_least")
        reading.mention(names, values[-1:], "at_most")
    reading.close_list(names[0])


def _run(reading: Reading, first: Symbol) -> tuple[list[Symbol], bool]:
    """The numbers that go together, and whether they are a range: "8 or 16 GB", "8 to 16 GB"."""
    before = reading.peek(-2)
    if before == "minus":
        first, before = replace(first, number=-first.number), reading.peek(-3)
    run, ranged = [first], False
    while not ranged and len(run) < REACH:
        joint, minus = reading.peek(), reading.peek(1) == "minus"
        following = reading.symbols[reading.at + 1 + minus]
        spans = joint == "to" or (joint == "and" and before == "between")
        listed = joint == "or" or (
            joint == "pause" and reading.peek(2) in ("or", "pause") and not first.units
        )
        alike = spans or len({first.units, following.units} - {()}) < 2
        if following.kind != "number" or not (spans or listed) or not alike:
            break
        run.append(replace(following, number=-following.number) if minus else following)
        reading.at, ranged = reading.at + 2 + minus, spans
    if len(run) == 1:
        return run, False
    low, high = run[0].number, run[-1].number
    # In "five to eight hundred", the hundred belongs to both.
    factor = next((each for each in (10**6, 1000, 100) if high % each == 0 and high), 1)
    if not first.units and 0 < low * factor < high < 100 * factor and high < low * factor * 4:
        run[0] = replace(first, number=low * factor)
    units = next((each.units for each in run if each.units), ())
    return [replace(each, units=each.units or units) for each in run], ranged


def _is_budget(reading: Reading, name: str, price: Symbol) -> bool:
    """A sum that the caller has, or would spend, is the most that they will pay."""
    column, rough = reading.columns[name], float(f"{price.number:.2g}") == price.number
    exact = column.find(numeral(price.number)) and not (column.continuous and rough)
    asked = (reading.prompt.type, reading.prompt.slot) == ("ask", name)
    return price.grade == "had" or (asked and not exact)


def _is_order_size(reading: Reading) -> bool:
    """As in "book it for two" and "four of the first one"."""
    taken = reading.peek(-2) in ("yes", "take", "ordinal")
    return bool(reading.prompt.rows) and (taken or reading.peek() == "ordinal")


def _is_place(reading: Reading, symbol: Symbol, names: Sequence[str]) -> bool:
    """Whether a bare number is a place in the list just read out, and not an item of it."""
    prompt = reading.prompt
    options = prompt.constraints if prompt.type == "choose" else ()
    lone = not symbol.doubt or reading.at == 1  # not as in "I don't want one"
    if not lone or symbol.number not in range(1, len(prompt.listed or options) + 1):
        return False
    if not options or not names:
        return True
    scale = reading.quantities.scales[names[0]]
    value = scale.spell(scale.read(symbol.number, ()) or 0)
    return not any(value in option.values for option in options)
