"""Queries of the catalogue."""

from askwise.runtime.dialogue.compiled import Bits, Records, compiled, count_bits
from askwise.runtime.dialogue.state import (
    ANY,
    EMPTY,
    FEW,
    MANY,
    NONE,
    OFFERED,
    DialogueState,
    Domain,
    Slot,
    constrains,
)


@compiled
def match(sets: Bits, slots: Records[Slot], without: int, matching: Bits) -> int:
    """Find and count the rows that meet every held wish, leaving out one slot or NONE."""
    for w in range(len(matching)):
        matching[w] = sets[ANY, w]
    for s in range(len(slots)):
        if constrains(slots[s]) and s != without:
            rows = sets[slots[s].held]
            for w in range(len(matching)):
                matching[w] &= rows[w]
    total = 0
    for w in range(len(matching)):
        total += count_bits(matching[w])
    return total


@compiled
def query(domain: Domain, dialogue: DialogueState) -> None:
    """Look the wishes up, and record what was found."""
    call = dialogue.call
    call.matches = match(domain.sets, dialogue.slots, NONE, dialogue.matching)
    call.result = EMPTY if call.matches == 0 else FEW if call.matches <= OFFERED else MANY
    call.pinned = call.matches == 1
    for slot in dialogue.slots:
        slot.narrows = constrains(slot) and domain.options[slot.held].stock < 1
        if slot.narrows and call.matches:
            call.pinned |= domain.options[slot.held].names
            call.pinned |= call.result == FEW and not slot.askable


@compiled
def preferred_order(domain: Domain, slots: Records[Slot]) -> int:
    """The entry of `Domain.orders` that the caller asked for last, or NONE."""
    order, latest = NONE, NONE
    for slot in slots:
        if constrains(slot) and domain.options[slot.held].order != NONE and slot.since >= latest:
            order, latest = domain.options[slot.held].order, slot.since
    return order
