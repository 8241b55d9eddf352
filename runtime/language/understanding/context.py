"""Settle what each phrase means, from the words around them and the question they answer."""

from collections.abc import Callable

from askwise.runtime.dialogue.acts import COLUMN, SystemAct
from askwise.runtime.language.english import FILLER, Symbol
from askwise.runtime.language.understanding.doubts import (
    BOUNDING,
    asked,
    clause,
    is_meant,
    is_value,
    wants_yes_or_no,
)

END = Symbol("end")
STRAYS = 3  # after this many unknown words, an earlier "not" or "under" no longer reaches

_SILENT = frozenset({"filler", "unknown", "polite", "noun"})
_LINKS = _SILENT | {"what_about"}  # as in "anything that is waterproof"
# What these are as a rule, and what after an answer about a row.
_VERDICTS = {"take": ("yes", "take"), "refuse": ("no", "back"), "rethink": ("correction", "back")}


def settle(scanned: tuple[Symbol, ...], prompt: SystemAct) -> list[Symbol]:
    """The symbols that count, then `END`. Fillers, and phrases that were not meant, are gone."""
    symbols = [*scanned, END]  # it also stands before the first, at index -1
    kept: list[Symbol] = []
    clause_end, clean, strays = -1, True, 0
    for at, symbol in enumerate(symbols):
        if symbol.kind in _VERDICTS:
            verdict = _VERDICTS[symbol.kind][prompt.type == "answer"]
            symbol = symbols[at] = Symbol(verdict, symbol.doubt)
        elif symbol.kind == "anything":
            ahead = next((s for s in symbols[at + 1 : at + 5] if s.kind not in _LINKS), END)
            wishes = ahead.kind in ("column", "degree") and ahead.columns != asked(prompt)
            symbol = symbols[at] = FILLER if wishes else Symbol("any", symbol.doubt)
        if symbol.doubt or (symbol.values and symbol.kind != "value"):
            if at > clause_end:
                clause_end, clean = clause(symbols, at)
            if symbol.values and symbol.kind != "number" and is_value(symbols, at, prompt, clean):
                symbol = Symbol("value", values=symbol.values)
            elif symbol.kind == "value" or not is_meant(symbols, at, prompt, clean):
                symbol = FILLER
        if symbol.kind in _SILENT:
            if symbol.kind == "unknown" and (strays := strays + 1) == STRAYS:
                kept.append(Symbol("wish"))
            continue
        if sense := _SENSES.get(symbol.kind):
            kind = sense(symbols, at, kept[-1] if kept else END, prompt)
            if not kind:
                continue
            symbol = symbol if kind == symbol.kind else Symbol(kind)
        kept.append(symbol)
        strays = 0
    return kept


def _number(symbols: list[Symbol], at: int, last: Symbol, prompt: SystemAct) -> str:
    """It may count something else: "I have 2 kids" and, unless asked, "two laptops" or "a V8"."""
    before, symbol, after = symbols[at - 1], symbols[at], symbols[at + 1]
    if symbol.units == ("year",) and after.kind == "degree":  # "45 years old" needs an age column
        return "number" * bool(after.columns)
    if symbol.units or symbol.values or last.kind in BOUNDING:
        return "number"
    few = symbol.number in range(13)  # unlike the number in "a 2020 Toyota"
    stray = prompt.type == "greet" and ((few and bool(after.values)) or before.kind == "unknown")
    stray |= before.kind == "unknown" and after.kind == "filler"  # "he turns 16 next week"
    named = before.kind == "column" or (after.kind == "column" and not after.values)
    return "number" * (named or not (stray or after.kind in ("unknown", "noun")))


def _no(symbols: list[Symbol], at: int, last: Symbol, prompt: SystemAct) -> str:
    """Saying "no Apple" may refuse Apple, or refuse what was just said and ask for Apple."""
    after = symbols[at + 1]
    if after.kind == "unknown" and not wants_yes_or_no(prompt):  # "no kids", "no coal or gas"
        return "not" if any(each.kind == "or" for each in symbols[at + 2 : at + 4]) else "wish"
    if after.kind == "column":
        return "no" if prompt.slot == COLUMN else "not"
    if after.kind != "value":
        return "no"
    column, value = after.values[0]
    if last.values and last.values[0][0] == column and last.values[0][1] != value:
        return "correction"
    said = [each for each in (*prompt.echo, *prompt.constraints) if each.column == column]
    offered = [row.get(column) for row in prompt.rows]
    if prompt.type != "relax" and (value in offered or any(value in each.values for each in said)):
        return "not"
    replies = last.kind in ("end", "no", "pause", "sorry")
    return "no" if replies and (said or wants_yes_or_no(prompt)) else "not"


def _beside(symbols: list[Symbol], at: int, last: Symbol, prompt: SystemAct) -> str:
    kind, after = symbols[at].kind, symbols[at + 1]
    match kind, after.kind:
        case "that_is_not", _:  # "I don't want one that isn't new"
            return "except" if last.kind == "not" else "not"
        case "unsure", _:  # it waives a question, but neither takes a row nor gives up a wish
            return "" if prompt.rows or prompt.type == "relax" else "indifferent"
        case "than", _ if last.kind == "value":  # "rather a Mac than a PC"
            return "not"
        case "needless", _:
            return "drop" if after.kind == "column" else "not"
        case "how_much", "unknown":  # it asks after something that the table does not have
            return ""
        case "and_over", _:  # "16 and over", but "a Dell and over 16" or "under 4 or over 16"
            return "over" if after.kind == "number" else "or_more"
        case "and_under", _:
            return "under" if after.kind == "number" else "or_less"
    return kind


# Each gives the kind that a symbol has here, or "" for none. `last` is the last symbol that counts.
_SENSES: dict[str, Callable[[list[Symbol], int, Symbol, SystemAct], str]] = {
    "number": _number,
    "no_or_not": _no,
    **dict.fromkeys(("than", "needless", "how_much", "and_over", "and_under"), _beside),
    **dict.fromkeys(("that_is_not", "unsure"), _beside),
}
