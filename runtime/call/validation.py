"""Acts that a client sends in place of words."""

from collections.abc import Mapping, Sequence

from askwise.database.catalogue import Column
from askwise.runtime.dialogue.acts import CALLER, INTENT, CallerAct

LONGEST_LIST = 9  # to select from


def checked(
    acts: Sequence[CallerAct], columns: Mapping[str, Column], faqs: int
) -> tuple[CallerAct, ...]:
    """Refuse an act that lacks a field, or that this task cannot make sense of.

    A client may treat a question about the call as though it were about a slot. That is left out.
    """
    kept = tuple(act for act in acts if act.slot not in (INTENT, CALLER))
    for act in kept:
        _check_slot(act, columns)
        _check_index(act, faqs)
        _check_op(act, columns)
    return kept


def _check_slot(act: CallerAct, columns: Mapping[str, Column]) -> None:
    if act.slot is not None and act.slot not in columns:
        raise ValueError(f"there is no slot {act.slot!r}; the slots are {', '.join(columns)}")
    if not isinstance(act.value, str | None):
        raise ValueError(f"the value of an act is text, and not {act.value!r}")
    if act.slots:
        raise ValueError("an act takes one `slot`, and no `slots`")
    if act.type in ("inform", "deny") and not (act.slot and (act.value or "").strip()):
        raise ValueError(f"an act of type {act.type} needs a slot and a value")


def _check_index(act: CallerAct, faqs: int) -> None:
    if act.type == "faq":
        if act.index not in range(1, faqs + 1):
            raise ValueError(f"the index of a faq is from 1 to the task's {faqs} entries")
    elif act.index is not None and act.index not in (-1, *range(1, LONGEST_LIST + 1)):
        raise ValueError(f"the index of a row is from 1 to {LONGEST_LIST}, or -1 for the last")


def _check_op(act: CallerAct, columns: Mapping[str, Column]) -> None:
    numeric = act.slot is not None and columns[act.slot].kind == "number"
    if act.type == "prefer" and not (act.op and numeric):
        raise ValueError("an act of type prefer needs an `op` and a slot that holds numbers")
    if act.op and act.type == "request" and not numeric:
        raise ValueError("a request with an `op` needs a slot that holds numbers")
    if act.op and act.type == "deny":
        raise ValueError("an act of type deny takes no `op`; inform the slot's opposite bound")
    if not (act.op and act.slot and act.value):
        return
    if not numeric or columns[act.slot].number(act.value) is None:
        raise ValueError(f"{act.op} needs a number, and {act.slot} = {act.value!r} is not one")
