"""What the telephone's keys mean at each prompt."""

from collections.abc import Sequence

from askwise.database.catalogue import Column, Constraint
from askwise.runtime.dialogue.acts import CALLER, CallerAct, SystemAct

Keys = tuple[tuple[str, CallerAct], ...]

DIGITS = tuple("12345678")
ALWAYS: Keys = (("0", CallerAct("operator")), ("*", CallerAct("help")))
YES_OR_NO: Keys = (("1", CallerAct("yes")), ("2", CallerAct("no")), *ALWAYS)
PLACES: Keys = tuple((key, CallerAct("select", index=int(key))) for key in DIGITS)
LEAVING: Keys = (("8", CallerAct("restart")), ("9", CallerAct("bye")), *ALWAYS)


def keys(act: SystemAct) -> Keys:
    """The keys of any act but a question about a column."""
    if act.type in ("confirm", "relax"):
        return YES_OR_NO
    if act.slot == CALLER:  # every key is a digit of the number
        return ()
    if act.type == "choose":
        return (*PLACES[: len(act.constraints)], *ALWAYS)
    if act.type == "present":
        return (*PLACES[: len(act.rows)], ("4", CallerAct("more")), *LEAVING)
    if act.type == "answer":
        return (("4", CallerAct("more")), *LEAVING)
    return LEAVING if act.type == "no_match" else ALWAYS


def answer_keys(column: Column, answers: Sequence[Constraint]) -> Keys:
    """A key for each answer. Small counts have their own digits, and yes and no have 1 and 2."""
    values = [column.describe(answer) for answer in answers]
    if column.kind == "flag":
        pairs = [("1", column.find("yes") or "yes"), ("2", column.find("no") or "no")]
    elif any(value in DIGITS for value in values) and column.kind == "number":
        pairs = [(value, value) for value in values if value in DIGITS]
    else:
        pairs = list(zip(DIGITS, values, strict=False))
    informs = ((key, CallerAct("inform", column.name, value)) for key, value in pairs)
    return (*informs, ("9", CallerAct("dontcare")), *ALWAYS)
