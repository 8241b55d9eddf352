"""Settle what doubtful phrases mean, from the words around them and the question they answer."""

from askwise.runtime.dialogue.acts import COLUMN, SystemAct
from askwise.runtime.language.english import Doubt, Symbol

END = Symbol("end")
_NO, _NOT, _BREAK = Symbol("no"), Symbol("not"), Symbol("wish")
_CORRECTION, _EXCEPT = Symbol("correction"), Symbol("except")

_CLAUSE_ENDS = frozenset({"pause", "but", "end"})
_CLOSERS = _CLAUSE_ENDS | {"polite", "thanks", "yes", "no_or_not", "or", "and", "bye"}
_SILENT = frozenset({"filler", "unknown", "polite", "noun"})
_PLAIN_ENGLISH = frozenset({"filler", "wish", "the", "polite", "to", "and", "or"})


def asked(prompt: SystemAct) -> tuple[str | None, ...]:
    """The columns that the prompt is about."""
    if prompt.slot == COLUMN:
        return tuple(constraint.column for constraint in prompt.constraints)
    return (prompt.slot,)


def wants_yes_or_no(prompt: SystemAct) -> bool:
    return prompt.type in ("confirm", "relax")


def settle(symbols: list[Symbol], prompt: SystemAct) -> list[Symbol]:
    """The symbols that count, then `END`. Fillers, and phrases that were not meant, are gone."""
    symbols.append(END)
    kept: list[Symbol] = []
    clause_end, clean, strays = -1, True, 0
    for at, symbol in enumerate(symbols):
        if symbol.doubt or symbol.values:
            if at > clause_end:
                clause_end, clean = _clause(symbols, at)
            symbol = _weigh(symbols, at, prompt, clean)
        if symbol.kind == "no_or_not":
            symbol = _read_no(symbols[at + 1], kept[-1] if kept else END, prompt)
        elif symbol.kind == "but" and kept and kept[-1].kind == "any":
            symbol = _EXCEPT
        if symbol.kind not in _SILENT:
            kept.append(symbol)
            strays = 0
        elif symbol.kind == "unknown" and (strays := strays + 1) == 3 and kept:
            kept.append(_BREAK)  # too far from a "not" or a bound for it to reach
    return kept


def _clause(symbols: list[Symbol], at: int) -> tuple[int, bool]:
    """Where the clause around `at` ends, and whether every word in it is known."""
    while at and symbols[at - 1].kind not in _CLAUSE_ENDS:
        at -= 1
    clean = True
    while (symbol := symbols[at]).kind not in _CLAUSE_ENDS:
        clean = clean and (symbol.kind != "unknown" or bool(symbol.values))
        at += 1
    return at, clean


def _weigh(symbols: list[Symbol], at: int, prompt: SystemAct, clean: bool) -> Symbol:
    """The symbol as a value, as itself, or as nothing."""
    symbol, after = symbols[at], symbols[at + 1]
    if symbol.kind == "column" or (symbol.kind == "value" and not symbol.doubt):
        if not symbol.values or symbol.kind == "value":
            return symbol if clean or not symbol.doubt or _beside_number(symbols, at) else _FILLER
    if symbol.kind == "number":
        return symbol if _counts(symbols, at, prompt, clean) else _FILLER
    if symbol.values:
        before = symbols[at - 2 if at > 1 and symbols[at - 1].kind == "filler" else at - 1]
        beside = (*before.columns, *after.columns)
        named = any(column in beside for column, _ in symbol.values)
        wanted = named or any(column in asked(prompt) for column, _ in symbol.values)
        if symbol.kind in _PLAIN_ENGLISH:
            meant = wanted and (after.kind in _CLOSERS or (after.kind == "column" and named))
        elif symbol.kind in ("value", "unknown"):
            meant = named or clean or (wanted and after.kind != "unknown")
        elif symbol.kind == "yes" and wants_yes_or_no(prompt):
            meant = named or bool(at and wanted and before.kind != "filler")
        else:
            meant = wanted or symbol.kind == "degree" or after.kind == "noun"
            meant = meant or (symbol.kind == "column" and bool(symbol.doubt))
        if meant:
            return Symbol("value", values=symbol.values)
        if symbol.kind == "value":
            return _FILLER
    if symbol.doubt == Doubt.MUCH and after.kind not in _CLOSERS:
        return _FILLER
    if symbol.kind == "yes" and symbol.doubt and after.kind in ("noun", "value", "column"):
        return symbol if not at and wants_yes_or_no(prompt) else _FILLER  # "a good computer"
    answers = (
        symbol.kind == "yes" and not at and wants_yes_or_no(prompt) and after.kind != "unknown"
    )
    answers = answers or (symbol.kind in ("any", "drop") and after.kind == "column")
    return symbol if clean or answers or not symbol.doubt else _FILLER


_FILLER = Symbol("filler")


def _beside_number(symbols: list[Symbol], at: int) -> bool:
    return any(symbol.kind == "number" for symbol in symbols[max(at - 2, 0) : at + 3])


def _counts(symbols: list[Symbol], at: int, prompt: SystemAct, clean: bool) -> bool:
    """Whether "one" is a number, and not as in "a small one" or "one with a keyboard"."""
    before, after = symbols[at - 1], symbols[at + 1]
    if not symbols[at].doubt:
        return True
    if after.kind in ("column", "or", "to", "and", "or_more", "or_less"):
        return before.kind not in ("value", "degree", "number") or after.kind == "column"
    bounded = before.kind in ("at_least", "at_most", "over", "under", "about", "or", "to")
    lone = before.kind not in ("value", "degree", "number", "question", "the", "other")
    return bounded or (clean and lone and after.kind in _CLOSERS)


def _read_no(after: Symbol, before: Symbol, prompt: SystemAct) -> Symbol:
    """ "No Apple" may refuse Apple, or refuse what was just said and ask for Apple."""
    if after.kind == "column":
        return _NO if prompt.slot == COLUMN else _NOT
    if after.kind != "value":
        return _NO
    column, value = after.values[0]
    if before.values and before.values[0][0] == column and before.values[0][1] != value:
        return _CORRECTION
    said = [each for each in (*prompt.echo, *prompt.constraints) if each.column == column]
    if any(value in each.values for each in said) or any(
        row.get(column) == value for row in prompt.rows
    ):
        return _NOT
    opening = before.kind in ("end", "no", "pause", "sorry")
    return (
        _NO if opening and (said or prompt.echo or prompt.rows or wants_yes_or_no(prompt)) else _NOT
    )
