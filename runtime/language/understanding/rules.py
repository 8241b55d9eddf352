"""What each kind of symbol does to a reading."""

from collections.abc import Callable
from typing import cast

from msgspec.structs import replace

from askwise.runtime.dialogue.acts import CallerAct, CallerActType
from askwise.runtime.language.english import Symbol
from askwise.runtime.language.understanding.amounts import read_bound, read_number
from askwise.runtime.language.understanding.degrees import compare_with, read_degree
from askwise.runtime.language.understanding.doubts import wants_yes_or_no
from askwise.runtime.language.understanding.mentions import (
    ENDS,
    read_amount,
    read_column,
    read_indifference,
    read_other,
    read_value,
)
from askwise.runtime.language.understanding.periods import read_period
from askwise.runtime.language.understanding.reading import (
    BOUNDS,
    MENTIONS,
    NEGATIVE,
    TRAILING,
    Reading,
)

_MORE = Symbol("degree", number=1, grade="comparative")


def _yes_or_no(reading: Reading, symbol: Symbol) -> None:
    mode, reading.mode = reading.mode, ""
    act = CallerAct("yes" if symbol.kind == "yes" and mode != "not" else "no")
    last = reading.acts[-1] if reading.acts else act
    if act.type == "no" and (last.value or last.index):
        reading.correcting = True  # "Dell, no, HP"
        final = reading.peek(reading.distance(("pause", "thanks"))) == "end"
        if final and last.type == "inform" and not last.op:  # "Apple? No."
            reading.acts[-1] = replace(last, type="deny")
    elif not symbol.doubt or mode == "not" or (reading.at == 1 and wants_yes_or_no(reading.prompt)):
        reading.acts.append(act)
    elif mode not in ("is_it", "question"):
        reading.fallback.append(act)


def _command(reading: Reading, symbol: Symbol) -> None:
    if symbol.kind == "more" and reading.peek() == "column":
        if reading.symbols[reading.at].columns[0] in reading.quantities.scales:
            read_degree(reading, _MORE)
        else:
            read_other(reading, symbol)
    elif reading.mode != "not" or reading.peek(-2) not in ("not", "to", "the", "any", "or"):
        said = reading.fallback if symbol.doubt or symbol.kind == "help" else reading.acts
        said.append(CallerAct(cast(CallerActType, symbol.kind)))
        reading.mode = ""


def _ordinal(reading: Reading, symbol: Symbol) -> None:
    place, prompt, after = int(symbol.number), reading.prompt, reading.symbols[reading.at]
    if after.kind in ("to", "and") and (end := reading.symbols[reading.at + 1]).kind == "period":
        read_period(reading, replace(end, number=max(place, 0)))  # "the 5th to the 9th of June"
        return
    if _is_rank(reading, symbol, after):
        read_number(reading, Symbol("number", number=place))
        return
    if reading.peek(-2) in ("and", "what_about") and prompt.fields and reading.peek() in ENDS:
        reading.add("request", prompt.fields)  # "and the third?"
    if reading.mode in NEGATIVE and prompt.type == "present" and prompt.rows[1:] and place < 6:
        reading.acts.append(CallerAct("more", index=place))
    elif reading.mode in NEGATIVE:
        reading.suppose("back" if prompt.type == "answer" else "no")
    elif reading.bound and reading.bound.columns and abs(place) <= len(prompt.listed):
        compare_with(reading, reading.bound, prompt.listed[place - (place > 0)])
    elif place < 6 and (not symbol.doubt or prompt.rows or prompt.type in ("choose", "ask")):
        reading.correct("select", None)
        slight = symbol.doubt and (reading.peek() in MENTIONS or prompt.type == "ask")
        (reading.fallback if slight else reading.acts).append(CallerAct("select", index=place))
    if after.columns and reading.columns[after.columns[0]].role == "name":
        reading.at += after.kind == "column"  # "the second doctor"
    if reading.mode == "question":
        reading.suppose("request")  # "what was the second one?"
    reading.mode = "is_it"


def _is_rank(reading: Reading, symbol: Symbol, after: Symbol) -> bool:
    """As in "the second floor", where a floor is a number."""
    column = reading.columns[after.columns[0]] if after.kind == "column" else None
    if not symbol.doubt or not column or column.kind != "number" or column.unit:
        return False
    return reading.mode != "question" and bool(column.find(f"{symbol.number:g}"))


def _take(reading: Reading, symbol: Symbol) -> None:
    """A `select` with no index picks the row that is being talked about."""
    reading.acts.append(CallerAct("no" if reading.mode == "not" else "select"))


def _request(reading: Reading, symbol: Symbol) -> None:
    """As in "how heavy is it", unless a column follows: "how big is the screen"."""
    ahead = reading.distance(("the", "is_it", "ordinal"))
    following, price = reading.symbols[reading.at + ahead], symbol.kind == "how_much"
    if (
        following.kind == "column"
        and not price
        and following.columns[0] not in reading.quantities.scales
    ):
        reading.symbols[reading.at + ahead] = Symbol("the")  # "how fast is the engine"
        following = symbol
    if following.kind != "column":
        reading.add("request", reading.quantities.prices[:1] if price else symbol.columns)
    reading.mode = "question"


def _repeat_if_alone(reading: Reading) -> None:
    """As in "what?" and "sorry?"."""
    last = reading.peek(reading.peek() == "pause") == "end"
    if last and reading.clean and reading.peek(-2) in ("end", "pause", "sorry"):
        reading.suppose("repeat")


def _in_stock(reading: Reading, symbol: Symbol) -> None:
    if reading.mode == "question" and not reading.prompt.rows:
        reading.suppose("help")  # "what brands do you have?"


def _question(reading: Reading, symbol: Symbol) -> None:
    if symbol.kind == "question":
        _repeat_if_alone(reading)
    if symbol.kind == "describe" and reading.prompt.rows:
        reading.suppose("request")
    if symbol.kind != "is_it" or reading.mode != "question":
        reading.mode = "is_it" if symbol.kind == "is_it" else "question"


def _govern(reading: Reading, symbol: Symbol) -> None:
    cancels = reading.mode == "not" and symbol.kind == "except"  # "not without a CD"
    reading.mode = "" if cancels else symbol.kind


def _pause(reading: Reading, symbol: Symbol) -> None:
    excepts = symbol.kind == "but" and reading.peek() in ("value", "number")
    if reading.mode in NEGATIVE and reading.clean and not excepts:
        reading.suppose("no")  # "I don't", but not "nothing but Dell"
    reading.mode = "except" if excepts and reading.mode == "any" else ""
    if symbol.kind != "pause":
        reading.bound = None


def _what_about(reading: Reading, symbol: Symbol) -> None:
    """It asks after a column or a row, but suggests a value."""
    _pause(reading, symbol)
    ahead = int(reading.peek() == "the")
    topic = reading.peek(ahead)
    if topic == "ordinal" or (topic == "column" and reading.peek(ahead + 1) in ENDS):
        reading.mode = "question" if reading.prompt.rows else ""


def _correction(reading: Reading, symbol: Symbol) -> None:
    if symbol.kind == "sorry":
        _repeat_if_alone(reading)
    elif symbol.kind == "retraction" and not any(act.value for act in reading.acts):
        said = reading.acts if wants_yes_or_no(reading.prompt) else reading.fallback
        said.append(CallerAct("no"))
    reading.correcting, reading.mode = bool(reading.acts), ""


def _thanks(reading: Reading, symbol: Symbol) -> None:
    if reading.prompt.type == "answer" and not reading.acts:
        reading.suppose("bye")


def _the(reading: Reading, symbol: Symbol) -> None:
    reading.pointing |= reading.peek() in ("value", "number")


def _also(reading: Reading, symbol: Symbol) -> None:
    reading.adding |= symbol.kind == "also" or reading.at == 1


def _skip(reading: Reading, symbol: Symbol) -> None:
    """The symbol matters only to its neighbours."""


RULES: dict[str, Callable[[Reading, Symbol], None]] = {
    kind: rule
    for rule, kinds in (
        (read_value, ["value"]),
        (read_amount, ["number"]),
        (read_column, ["column"]),
        (read_bound, BOUNDS),
        (read_degree, ["degree"]),
        (read_period, ["period"]),
        (read_indifference, ["any", "indifferent", "drop"]),
        (read_other, ["other", "change"]),
        (_yes_or_no, ["yes", "no"]),
        (_command, ["more", "back", "repeat", "help", "restart", "operator", "bye"]),
        (_ordinal, ["ordinal"]),
        (_take, ["take"]),
        (_request, ["request", "how_much"]),
        (_question, ["question", "describe", "is_it"]),
        (_govern, ["not", "except", "past"]),
        (_pause, ["pause", "but", "wish", "end"]),
        (_what_about, ["what_about"]),
        (_correction, ["correction", "retraction", "sorry"]),
        (_thanks, ["thanks"]),
        (_in_stock, ["in_stock"]),
        (_the, ["the"]),
        (_also, ["also", "or"]),
        (_skip, ["and", "to", "between", "minus", "rejected", "than", "overall", "spent"]),
        (_skip, TRAILING),
    )
    for kind in kinds
}
