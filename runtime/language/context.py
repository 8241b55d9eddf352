"""Settle what doubtful phrases mean, from the words around them and the question they answer."""

from askwise.runtime.dialogue.acts import COLUMN, SystemAct
from askwise.runtime.language.english import FILLER, Doubt, Symbol

END = Symbol("end")
STRAYS = 3  # after this many unknown words, an earlier "not" or "under" no longer reaches

_CLAUSE_ENDS = frozenset({"pause", "but", "end"})
_CLOSERS = _CLAUSE_ENDS | {"polite", "thanks", "yes", "no_or_not", "or", "and", "bye"}
_SILENT = frozenset({"filler", "unknown", "polite", "noun"})
_LINKS = _SILENT | {"what_about"}  # as in "anything that is waterproof"
_SMALL_WORDS = frozenset({"filler", "wish", "the", "polite", "to", "and", "or"})
_BOUNDING = frozenset({"at_least", "at_most", "over", "under", "or", "to"})
_DESCRIBING = frozenset({"value", "degree", "number", "question", "the", "other", "unknown"})
_VALUING = frozenset({"number", "value", "no_or_not", "except"})
_ABOUT_A_COLUMN = frozenset({"any", "drop", "about", "indifferent", "question", "value"})
# What these are as a rule, and what after an answer about a row.
_VERDICTS = {"take": ("yes", "take"), "refuse": ("no", "more"), "rethink": ("correction", "more")}
_BEFORE_NUMBER = {"and_over": ("over", "or_more"), "and_under": ("under", "or_less")}


def asked(prompt: SystemAct) -> tuple[str | None, ...]:
    """The columns that the prompt is about."""
    if prompt.slot == COLUMN:
        return tuple(constraint.column for constraint in prompt.constraints)
    return (prompt.slot,)


def wants_yes_or_no(prompt: SystemAct) -> bool:
    return prompt.type in ("confirm", "relax")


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
                clause_end, clean = _clause(symbols, at)
            if symbol.values and symbol.kind != "number" and _is_value(symbols, at, prompt, clean):
                symbol = Symbol("value", values=symbol.values)
            elif symbol.kind == "value" or not _is_meant(symbols, at, prompt, clean):
                symbol = FILLER
        kind = symbol.kind
        if kind in _SILENT:
            if kind == "unknown" and (strays := strays + 1) == STRAYS:
                kept.append(Symbol("wish"))
            continue
        if kind == "no_or_not":
            symbol = Symbol(_read_no(kept[-1] if kept else END, symbols[at + 1], prompt))
        elif kind == "than" and kept and kept[-1].kind == "value":  # "rather a Mac than a PC"
            symbol = Symbol("not")
        elif kind == "needless":
            symbol = Symbol("drop" if symbols[at + 1].kind == "column" else "not")
        elif kind == "how_much" and symbols[at + 1].kind == "unknown":
            continue  # it asks after something that the table does not have
        elif kind in _BEFORE_NUMBER:  # "16 and over", but "a Dell and over 16"
            symbol = Symbol(_BEFORE_NUMBER[kind][symbols[at + 1].kind != "number"])
        elif symbol.units == ("year",) and symbols[at + 1].kind == "degree":
            if not symbols[at + 1].columns:  # "I'm 45 years old", where no row has an age
                continue
        elif kind == "number" and not symbol.units and not symbol.values:
            bounded = kept and kept[-1].kind in _BOUNDING
            few = symbol.number in range(13)  # unlike the number in "a 2020 Toyota"
            if not bounded and _counts_something_else(
                symbols[at - 1], symbols[at + 1], few, prompt
            ):
                continue
        kept.append(symbol)
        strays = 0
    return kept


def _clause(symbols: list[Symbol], at: int) -> tuple[int, bool]:
    """Where the clause around `at` ends, and whether every word in it is known."""
    while symbols[at - 1].kind not in _CLAUSE_ENDS:
        at -= 1
    clean = True
    while (symbol := symbols[at]).kind not in _CLAUSE_ENDS:
        clean = clean and (symbol.kind != "unknown" or bool(symbol.values))
        at += 1
    return at, clean


def _is_value(symbols: list[Symbol], at: int, prompt: SystemAct, clean: bool) -> bool:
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


def _is_meant(symbols: list[Symbol], at: int, prompt: SystemAct, clean: bool) -> bool:
    """Whether a phrase that is also ordinary English is meant: "right", "more", "any", "one"."""
    symbol, before, after = symbols[at], symbols[at - 1].kind, symbols[at + 1].kind
    if not symbol.doubt:
        return True
    if symbol.doubt == Doubt.MUCH and (
        after not in _CLOSERS or symbols[at + 1].doubt == Doubt.MUCH
    ):
        return False
    match symbol.kind:
        case "number":  # "one" counts things, except in "a small one" or "one with a keyboard"
            if (after == "column" and before not in ("question", "the")) or before in _BOUNDING:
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


def _counts_something_else(before: Symbol, after: Symbol, few: bool, prompt: SystemAct) -> bool:
    """As in "I have 2 kids" and, unless it answers a question, "two laptops" or "a V8"."""
    opening = prompt.type == "greet" and ((few and bool(after.values)) or before.kind == "unknown")
    opening |= before.kind == "unknown" and after.kind == "filler"  # "he turns 16 next week"
    named = before.kind == "column" or (after.kind == "column" and not after.values)
    return (opening or after.kind in ("unknown", "noun")) and not named


def _read_no(before: Symbol, after: Symbol, prompt: SystemAct) -> str:
    """Saying "no Apple" may refuse Apple, or refuse what was just said and ask for Apple."""
    if after.kind == "unknown" and not wants_yes_or_no(prompt):
        return "wish"  # "no kids"
    if after.kind == "column":
        return "no" if prompt.slot == COLUMN else "not"
    if after.kind != "value":
        return "no"
    column, value = after.values[0]
    if before.values and before.values[0][0] == column and before.values[0][1] != value:
        return "correction"
    said = [each for each in (*prompt.echo, *prompt.constraints) if each.column == column]
    offered = [row.get(column) for row in prompt.rows]
    if prompt.type != "relax" and (value in offered or any(value in each.values for each in said)):
        return "not"
    replies = before.kind in ("end", "no", "pause", "sorry")
    return "no" if replies and (said or wants_yes_or_no(prompt)) else "not"
