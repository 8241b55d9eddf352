"""Read values and the names of columns: wanted, refused, asked after or waved away."""

from msgspec.structs import replace

from askwise.database.catalogue import Column
from askwise.runtime.dialogue.acts import COLUMN, CallerAct
from askwise.runtime.language.english import Symbol
from askwise.runtime.language.orders import along, span
from askwise.runtime.language.understanding.amounts import read_number
from askwise.runtime.language.understanding.reading import (
    AMOUNTS,
    MENTIONS,
    NEGATIVE,
    OPPOSITE,
    Reading,
)

ENDS = ("end", "pause", "thanks")


def read_value(reading: Reading, symbol: Symbol) -> None:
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


def read_amount(reading: Reading, symbol: Symbol) -> None:
    if not read_number(reading, symbol):
        read_value(reading, symbol)


def read_column(reading: Reading, symbol: Symbol) -> None:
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
    elsewhere = reading.peek(1) == "about" and reading.peek(2) not in ENDS
    return reading.peek() == "indifferent" and not elsewhere


def _flag(reading: Reading, column: Column) -> None:
    """Naming a yes/no column asks for it, unless the words around say otherwise."""
    word = "no" if reading.mode in NEGATIVE or reading.peek() == "rejected" else "yes"
    ahead = int(reading.peek() == "pause")
    if reading.peek(ahead) in ("yes", "no") and reading.peek(ahead + 1) in ENDS:
        reading.at += ahead
        word = reading.take().kind
    if reading.peek() != "or":
        reading.mode = ""
    reading.acts.append(CallerAct("inform", column.name, column.find(word) or word))


def read_indifference(reading: Reading, symbol: Symbol) -> None:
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


def read_other(reading: Reading, symbol: Symbol) -> None:
    """Wanting "a different brand" rules out those on offer, or else opens the question again."""
    ahead = int(reading.peek() == "the")
    if symbol.kind == "change":
        reading.mode = "change"
    if reading.peek(ahead) == "column" and reading.peek(ahead + 1) in (*ENDS, "in_stock"):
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
