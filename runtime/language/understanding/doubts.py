"""Whether a phrase or a value that is also ordinary English was meant."""

from askwise.runtime.dialogue.acts import COLUMN, SystemAct
from askwise.runtime.language.english import Doubt, Symbol

_CLAUSE_ENDS = frozenset({"pause", "but", "end"})
_CLOSERS = _CLAUSE_ENDS | {"polite", "thanks", "yes", "no_or_not", "or", "and", "bye"}
_SMALL_WORDS = frozenset({"filler", "wish", "the", "polite", "to", "and", "or"})
BOUNDING = frozenset({"at_least", "at_most", "over", "under", "or", "to"})
_DESCRIBING = frozenset({"value", "degree", "number", "question", "the", "other", "unknown"})
_VALUING = frozenset({"number", "value", "no_or_not", "except"})
_ABOUT_A_COLUMN = frozenset({"any", "drop", "about", "indifferent", "question", "value"})


def asked(prompt: SystemAct) -> tuple[str | None, ...]:
    """The columns that the prompt is about."""
    if prompt.slot == COLUMN:
        return tuple(constraint.column for constraint in prompt.constraints)
    return (prompt.slot,)


def wants_yes_or_no(prompt: SystemAct) -> bool:
    return prompt.type in ("confirm", "relax")


def clause(symbols: list[Symbol], at: int) -> tuple[int, bool]:
    """Where the clause around `at` ends, and whether every word in it is known."""
    while symbols[at - 1].kind not in _CLAUSE_ENDS:
        at -= 1
    clean = True
    while (symbol := symbols[at]).kind not in _CLAUSE_ENDS:
        clean = clean and (symbol.kind != "unknown" or bool(symbol.values))
        at += 1
    return at, clean


def is_value(symbols: list[Symbol], at: int, prompt: SystemAct, clean: bool) -> bool:
    """Whether a value that is also a letter or a common word is meant: "E", "I", "Good"."""
    symbol, before, after, later = (symbols[(at + step) % len(symbols)] for step in (0, -1, 1, 2))
    if before.kind == "filler":
        before = symbols[at - 2]
    columns = {column for column, _ in symbol.values}
    named = not columns.isdisjoint(before.columns + after.columns)
    wanted = named or not columns.isdisjoint(asked(prompt))
    if symbol.kind in _SMALL_WORDS:  # no grade is meant in "a grade E" or "any grade I like"
        hidden = (after.kind == "column" and later.values) or symbols[at - 2].kind == "any"
        long = len(symbol.values[0][1]) > 4  # "running shoes"
        plain = long and (after.kind == "noun" or len(symbols) == 2)
        named &= not hidden and after.kind != "indifferent"
        return named or plain or (wanted and after.kind in _CLOSERS)
    if symbol.kind == "column" and not columns.isdisjoint(symbol.columns):  # "furnished"
        return before.kind not in _ABOUT_A_COLUMN and after.kind != "indifferent"
    if symbol.kind == "value":
        return named or clean or (wanted and after.kind != "unknown")
    if after.kind == "column" and not (wanted or after.values):  # "a fair price"
        return False
    if symbol.kind == "unknown":  # it may describe one word that is not known: "a family sedan"
        describes = before.kind != "unknown" and later.kind in (*_CLOSERS, "column", "value")
        return named or clean or describes or (wanted and after.kind != "unknown")
    if symbol.kind == "yes" and wants_yes_or_no(prompt):
        return named or (wanted and at > 0)
    if symbol.kind in ("degree", "in_stock") or (symbol.kind == "column" and symbol.doubt):
        return True
    unprompted = prompt.type == "greet" or (prompt.type == "ask" and " " in symbol.values[0][1])
    describes = after.kind == "noun" or (symbol.kind == "yes" and unprompted and clean)
    return wanted or (describes and after.kind != "pause")


def is_meant(symbols: list[Symbol], at: int, prompt: SystemAct, clean: bool) -> bool:
    """Whether a phrase that is also ordinary English is meant: "right", "more", "any", "one"."""
    symbol, before, after = symbols[at], symbols[at - 1].kind, symbols[at + 1].kind
    if not symbol.doubt:
        return True
    closed = after in _CLOSERS or (symbol.kind, after) == ("period", "to")  # "May to June"
    if symbol.doubt == Doubt.MUCH and (not closed or symbols[at + 1].doubt == Doubt.MUCH):
        return False
    match symbol.kind:
        case "number":  # "one" counts things, except in "a small one" or "one with a keyboard"
            if (after == "column" and before not in ("question", "the")) or before in BOUNDING:
                return True
            if at == 0 and after == "filler" and len(symbols) == 3:  # "one is fine"
                return prompt.type == "ask"
            ends = after in ("or_more", "to") or (clean and after in _CLOSERS)
            return ends and before not in _DESCRIBING
        case "column" if prompt.rows and before in ("the", "question", "how_much"):
            return True
        case "column" if prompt.rows and symbols[0].kind in ("is_it", "question"):
            return True  # "does it allow pets?"
        case "ordinal" if prompt.rows and after in _CLOSERS and before != "unknown":
            return True  # "I like the sound of the second"
        case "column":
            return clean or any(each.kind in _VALUING for each in symbols[max(at - 2, 0) : at + 3])
        case "yes" if after == "not":
            return False
        case "yes" if at == 0 and wants_yes_or_no(prompt):
            return after != "unknown"
        case "yes":
            return clean and after not in ("noun", "value", "column")  # "a good computer"
        case "what_about" | "question":  # "is" and "which" ask only at the start
            return before in _CLAUSE_ENDS
        case "any" | "drop" | "more" | "degree":
            return clean or after == "column"
    return clean
