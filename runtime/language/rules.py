"""What each kind of symbol does to a reading."""

from collections.abc import Callable
from typing import cast

from msgspec.structs import replace

from askwise.database.catalogue import Column
from askwise.runtime.dialogue.acts import COLUMN, CallerAct, CallerActType
from askwise.runtime.language.amounts import read_bound, read_number
from askwise.runtime.language.degrees import compare_with, read_degree
from askwise.runtime.language.doubts import wants_yes_or_no
from askwise.runtime.language.english import Symbol
from askwise.runtime.language.orders import along, span
from askwise.runtime.language.periods import read_period
from askwise.runtime.language.reading import (
    AMOUNTS,
    BOUNDS,
    MENTIONS,
    NEGATIVE,
    OPPOSITE,
    TRAILING,
    Reading,
)

_ENDS = ("end", "pause", "thanks")
_MORE = Symbol("degree", number=1, grade="comparative")


def _value(reading: Reading, symbol: Symbol) -> None:
    found: dict[str, list[str]] = {}
    joint = reading.peek(-2)
    for name, value in symbol.values:
        found.setdefault(name, []).append(value)
    named = reading.claim(found.__contains__)
    names = reading.likeliest(named.columns if named else list(found))
    if len(names) > 1:
        names = [name for name in names if reading.columns[name].role != "name"] or names
    bound, reading.bound = reading.bound, None
    if bound and bound.kind in OPPOSITE and reading.mode in NEGATIVE:  # "nothing below medium"
        bound, reading.mode = Symbol(OPPOSITE[bound.kind]), ""
    if (order := reading.quantities.orders[names[0]]) and len(found[names[0]]) == 1:
        found[names[0]] = _stretch(reading, order, (names[0], found[names[0]][0]), bound, joint)
    if reading.mode != "change" or reading.peek() != "to":  # "change Dell to HP"
        reading.mention(names, found[names[0]])
        if reading.columns[names[0]].kind == "list" and len(found[names[0]]) == 1:
            _add_item(reading, joint)
        reading.close_list(names[0])


def _stretch(
    reading: Reading, order: list[str], said: tuple[str, str], bound: Symbol | None, joint: str
) -> list[str]:
    """The values of an ordered category that a bound or a range takes in."""
    name, value = said
    spans = reading.peek() == ("and" if joint == "between" else "to") and reading.mode != "change"
    if spans and (last := dict(reading.symbols[reading.at + 1].values).get(name)):
        reading.at += 2
        return span(order, value, last)
    bound = reading.trailing(numeric=False) or bound
    kind = bound.kind if bound else ""
    return along(order, value, kind) or [f"{kind} {value}"]  # which no row is


def _add_item(reading: Reading, joint: str) -> None:
    """A garden and a lift are both wanted. In "a garden, a lift or a gym" one will do."""
    *earlier, last = reading.acts[-2:] or [CallerAct("no")]
    follows = any((act.type, act.slot) == ("inform", last.slot) for act in earlier)
    choice = "or" in (joint, reading.peek(reading.distance(("pause", "value"))))
    if last.type == "inform" and (follows or (joint == "and" and not earlier)) and not choice:
        reading.acts[-1] = replace(last, also=True)


def _number(reading: Reading, symbol: Symbol) -> None:
    if not read_number(reading, symbol):
        _value(reading, symbol)


def _column(reading: Reading, symbol: Symbol) -> None:
    symbol = reading.whole_name(symbol)
    names, mode, after = reading.likeliest(symbol.columns), reading.mode, reading.peek()
    column = reading.columns[names[0]]
    if mode == "any" and reading.peek(-3) == "in_stock" and reading.prompt.rows:
        reading.add("request", names)  # "are there any seats?"
    elif mode in ("any", "indifferent", "drop") and after not in AMOUNTS - {"number"}:
        reading.add("dontcare", names)
        listing = after in ("or", "and") and reading.peek(1) in ("column", "the")
        reading.mode = mode if listing or after == "but" else ""
    elif _is_waved_away(reading) or (after in AMOUNTS and column.kind == "number"):
        reading.named.append(symbol)
    elif mode == "question" or (mode == "is_it" and reading.prompt.rows):
        if after != "in_stock" or reading.prompt.rows:
            reading.add("request", symbol.columns)
        elif column.role in ("ask", "filter"):  # "what colours do you have?"
            reading.acts.append(CallerAct("help", column.name))
    elif column.kind == "flag" or (column.polar and after != "value"):
        _flag(reading, column)
    elif mode in NEGATIVE and after not in MENTIONS and after != "degree":
        zero = column.name not in reading.quantities.prices and column.find("0")
        if absent := column.find("none") or column.find("no") or zero:
            reading.acts.append(CallerAct("inform", column.name, absent))
        elif reading.prompt.slot != COLUMN:
            reading.add("dontcare", names)  # "I have no budget"
        reading.mode = ""
    else:
        reading.named.append(symbol)


def _is_waved_away(reading: Reading) -> bool:
    """As in "wifi doesn't matter", but not in "wifi, I don't care about the rest"."""
    elsewhere = reading.peek(1) == "about" and reading.peek(2) not in _ENDS
    return reading.peek() == "indifferent" and not elsewhere


def _flag(reading: Reading, column: Column) -> None:
    """Naming a yes/no column asks for it, unless the words around say otherwise."""
    word = "no" if reading.mode in NEGATIVE or reading.peek() == "rejected" else "yes"
    ahead = int(reading.peek() == "pause")
    if reading.peek(ahead) in ("yes", "no") and reading.peek(ahead + 1) in _ENDS:
        reading.at += ahead
        word = reading.take().kind
    if reading.peek() != "or":
        reading.mode = ""
    reading.acts.append(CallerAct("inform", column.name, column.find(word) or word))


def _indifference(reading: Reading, symbol: Symbol) -> None:
    """Any, "I don't care" or "forget", with the column after it, before it, or unsaid."""
    if reading.mode == "not":
        if symbol.kind != "any":  # "don't drop it", but not "I don't want any Apples"
            reading.suppose("no")
            reading.mode = ""
        return
    ahead = reading.distance(("the", "about", "question", "how_much", "any", "indifferent"))
    following = reading.symbols[reading.at + ahead]
    about = symbol.kind == "drop" or (symbol.kind == "indifferent" and reading.peek() == "about")
    if following.kind == "column" or (following.kind in MENTIONS and about):
        reading.at += ahead
        reading.mode = "drop" if about else symbol.kind
    elif following.kind == "request" or (following.kind == "degree" and ahead):
        reading.add("dontcare", reading.likeliest(following.columns))
        reading.at += ahead + 1
    elif reading.named:
        for named in reading.named:
            reading.add("dontcare", reading.likeliest(named.columns))
        reading.named = []
    elif reading.peek() not in MENTIONS or symbol.kind == "indifferent":
        said = reading.acts if symbol.kind == "indifferent" else reading.fallback
        said.append(CallerAct("dontcare"))
        reading.at += ahead
        reading.mode = "any" if symbol.kind == "any" else ""


def _other(reading: Reading, symbol: Symbol) -> None:
    """Wanting "a different brand" rules out those on offer, or else opens the question again."""
    ahead = int(reading.peek() == "the")
    if symbol.kind == "change":
        reading.mode = "change"
    if reading.peek(ahead) == "column" and reading.peek(ahead + 1) in (*_ENDS, "in_stock"):
        reading.at += ahead
        name = reading.likeliest(reading.take().columns)[0]
        offered = dict.fromkeys(row[name] for row in reading.prompt.rows if row.get(name))
        if offered and symbol.kind != "change" and reading.columns[name].kind == "category":
            reading.acts += [CallerAct("deny", name, value) for value in offered]
        elif reading.peek() == "in_stock":
            reading.suppose("help")
        else:
            reading.add("dontcare", [name])
    elif symbol.kind != "change" and reading.prompt.rows:
        reading.suppose("more")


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
            _other(reading, symbol)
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
    if reading.peek(-2) in ("and", "what_about") and prompt.fields and reading.peek() in _ENDS:
        reading.add("request", prompt.fields)  # "and the third?"
    listed = prompt.offered or prompt.rows
    if reading.mode in NEGATIVE and prompt.type == "present" and listed[1:] and place < 6:
        reading.acts.append(CallerAct("more", index=place))
    elif reading.mode in NEGATIVE:
        reading.suppose("back" if prompt.type == "answer" else "no")
    elif reading.bound and reading.bound.columns and abs(place) <= len(listed):
        compare_with(reading, reading.bound, listed[place - (place > 0)])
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
    if topic == "ordinal" or (topic == "column" and reading.peek(ahead + 1) in _ENDS):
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
        (_value, ["value"]),
        (_number, ["number"]),
        (_column, ["column"]),
        (read_bound, BOUNDS),
        (read_degree, ["degree"]),
        (read_period, ["period"]),
        (_indifference, ["any", "indifferent", "drop"]),
        (_other, ["other", "change"]),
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
        (
            _skip,
            ["and", "to", "between", "minus", "rejected", "than", "overall", "spent", *TRAILING],
        ),
    )
    for kind in kinds
}
