"""The hand-written policy: Figure 4, with an eye on the catalogue and tuned thresholds."""

import math

from askwise.runtime.dialogue.compiled import Records, compiled
from askwise.runtime.dialogue.policy import Thresholds, allows, checking, closing
from askwise.runtime.dialogue.state import (
    ASK,
    CONFIRM,
    NONE,
    RELAX,
    Call,
    DialogueState,
    Prospect,
    Slot,
    constrains,
)


@compiled
def follow_rule(limits: Thresholds, dialogue: DialogueState) -> tuple[int, int]:
    call, slots = dialogue.call, dialogue.slots
    outlook, prospects = dialogue.outlook, dialogue.prospects
    for s in range(len(slots)):
        if slots[s].owed:
            return checking(limits, call, slots[s]), s
    if call.matches == 0:
        return _unblock(limits, call, slots, prospects)

    if outlook.miss > limits.risk:
        best, most = NONE, 0.0
        for s in range(len(slots)):
            slot, prospect = slots[s], prospects[s]
            worth = prospect.miss + limits.breadth * prospect.spread * (1 - slot.any_chance)
            worth *= 1 - slot.error
            if worth > most and slot.asks < limits.tries and allows(call, slot, ASK):
                best, most = s, worth
        if best != NONE:
            return ASK, best

    for s in range(len(slots)):
        slot = slots[s]
        shaky = slot.chance < limits.sure or (slot.fresh and slot.chance < limits.unechoed)
        if shaky and constrains(slot) and allows(call, slot, CONFIRM):
            return CONFIRM, s
    return closing(call, slots), NONE


@compiled
def _unblock(
    limits: Thresholds, call: Call, slots: Records[Slot], prospects: Records[Prospect]
) -> tuple[int, int]:
    """Nothing matches: check the least certain value in the way, or else ask to drop one.

    That is the one that frees most rows for the least that callers care about it.
    """
    suspect, least = NONE, limits.suspect
    blocker, most = NONE, -1.0
    for s in range(len(slots)):
        slot, freed = slots[s], prospects[s].freed
        if freed and slot.chance < least and allows(call, slot, CONFIRM):
            suspect, least = s, slot.chance
        worth = (freed > 0) * slot.dont_care * math.log(2 + freed)
        if worth > most and allows(call, slot, RELAX):
            blocker, most = s, worth
    if suspect != NONE:
        return CONFIRM, suspect
    return (RELAX, blocker) if blocker != NONE else (closing(call, slots), NONE)
