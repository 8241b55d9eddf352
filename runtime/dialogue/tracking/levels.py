"""Tracking by confidence: a slot holds the last value heard, HIGH or LOW by a threshold."""

from askwise.runtime.dialogue.compiled import Records, compiled
from askwise.runtime.dialogue.policy import TRIES, Thresholds
from askwise.runtime.dialogue.state import (
    ANY,
    CONFIRM,
    DENY,
    GREET,
    HIGH,
    INFORM,
    LOW,
    NO,
    NONE,
    RELAX,
    UNKNOWN,
    YES,
    Call,
    Concept,
    Slot,
    settle,
)


@compiled
def track_levels(
    limits: Thresholds, call: Call, slots: Records[Slot], heard: Records[Concept]
) -> None:
    """Update the slots from the top hypothesis. The rest of the list supplies rivals."""
    top, corrected = 0, False
    while top < len(heard) and heard[top].rank == 0:
        concept = heard[top]
        corrected |= concept.act <= DENY and slots[concept.slot].echoed
        top += 1
    confidence = float(heard[0].confidence) if top else 0.0
    if top > 1:
        confidence **= 1 / top  # an utterance's confidence is the product of its concepts'

    for concept in heard[:top]:  # "no, HP" rejects one value before it gives the next
        if concept.act == YES and confidence >= limits.assent:
            _agree(call, slots)
        elif concept.act == NO and not (corrected and call.action != CONFIRM):
            _disagree(call, slots)
        elif concept.act == DENY and concept.option == slots[concept.slot].value:
            _reject(call, slots[concept.slot])
    for concept in heard[:top]:
        if concept.act == INFORM:
            invited = concept.slot == call.slot or call.action == GREET
            if invited or confidence >= limits.least:
                _inform(limits, call, slots[concept.slot], concept.option, confidence, invited)
    for concept in heard[top:]:
        if concept.act == INFORM and concept.option != ANY:
            _runner_up(call, slots[concept.slot], concept, heard[0].confidence)


@compiled
def _agree(call: Call, slots: Records[Slot]) -> None:
    if call.action == CONFIRM or call.action == RELAX:
        slot = slots[call.slot]
        if slot.value > ANY:  # unless a "no" in the same breath has dropped it
            settle(call, slot, slot.value if call.action == CONFIRM else ANY, HIGH, 1.0)
    else:
        for slot in slots:
            slot.chance = 1.0 if slot.echoed else slot.chance


@compiled
def _disagree(call: Call, slots: Records[Slot]) -> None:
    if call.action == CONFIRM:
        _reject(call, slots[call.slot])
    elif call.action == RELAX:
        slots[call.slot].relaxes = TRIES
    else:
        for slot in slots:
            if slot.echoed:
                settle(call, slot, slot.value, LOW, slot.chance)


@compiled
def _reject(call: Call, slot: Slot) -> None:
    """Drop the value, and remember not to take it again too readily."""
    slot.refused = slot.value
    settle(call, slot, slot.rival, LOW if slot.rival > ANY else UNKNOWN, slot.rival_chance)
    slot.rival = NONE


@compiled
def _inform(
    limits: Thresholds, call: Call, slot: Slot, option: int, confidence: float, invited: bool
) -> None:
    sure = confidence >= (limits.high if invited or slot.echoed else limits.unasked)
    if option == slot.value:  # the same mistake is seldom made twice
        settle(call, slot, option, HIGH, 1.0)
    elif option == ANY:
        if confidence >= limits.assent and (sure or invited):
            settle(call, slot, option, HIGH, confidence)
    elif sure or invited or slot.echoed or slot.level != HIGH:
        sure &= option != slot.refused or confidence == 1.0
        slot.rival = NONE
        settle(call, slot, option, HIGH if sure else LOW, confidence)


@compiled
def _runner_up(call: Call, slot: Slot, concept: Concept, best: float) -> None:
    if concept.option == slot.refused or concept.option == slot.value:
        return
    if slot.level == UNKNOWN and concept.slot == call.slot:
        settle(call, slot, concept.option, LOW, concept.confidence)
    elif slot.fresh and slot.rival == NONE:
        slot.rival = concept.option
        slot.rival_chance = slot.chance * concept.confidence / max(best, 1e-6)
