"""The only ways in which what a caller is taken to want can change.

A slot *holds* the wish that the search goes by. Anything that is not sure enough to be accepted is
only proposed, and the held wish waits behind it, so that rejecting a proposal undoes it exactly.
"""

from askwise.runtime.dialogue.compiled import compiled
from askwise.runtime.dialogue.state import (
    ANY,
    HIGH,
    LOW,
    NONE,
    STALE,
    UNKNOWN,
    Call,
    Slot,
    constrains,
)


@compiled
def accept(call: Call, slot: Slot, option: int, chance: float) -> None:
    """Make an option the wish that the search goes by."""
    _hold(call, slot, option, False)
    _discuss(slot, option, HIGH, chance)
    slot.since = call.turns


@compiled
def propose(call: Call, slot: Slot, option: int, chance: float, urgent: bool) -> None:
    """Owe the caller a question about an option. The query keeps any other that is held."""
    _hold(call, slot, slot.held, option == slot.held)
    _discuss(slot, option, LOW, chance)
    slot.owed, slot.urgent = True, urgent


@compiled
def suspend(call: Call, slot: Slot) -> None:
    """Take the held wish out of the query until the proposal is settled."""
    _hold(call, slot, slot.held, slot.held != NONE)


@compiled
def guess(slot: Slot, option: int, level: int, chance: float) -> None:
    """Name the likeliest option of a slot that holds none. It obliges nobody."""
    _discuss(slot, option, level, chance)


@compiled
def withdraw(call: Call, slot: Slot) -> None:
    """Drop the proposal, and go back to what the slot holds."""
    _hold(call, slot, slot.held, False)
    if slot.held == NONE:
        _discuss(slot, NONE, UNKNOWN, 0.0)
    else:
        _discuss(slot, slot.held, HIGH, 1.0)
        slot.fresh = False
    if slot.said != slot.held:
        slot.said = NONE


@compiled
def reject(call: Call, slot: Slot, option: int) -> None:
    """The caller does not want an option, be it the proposed one or the held one."""
    slot.refused = option
    if option == slot.said:
        slot.said = NONE
    if option == slot.held:
        _hold(call, slot, NONE, False)
    if option == slot.value:
        withdraw(call, slot)


@compiled
def _hold(call: Call, slot: Slot, option: int, suspended: bool) -> None:
    queried = slot.held if constrains(slot) else ANY
    if option != slot.held:
        slot.agreed, slot.relaxes = False, 0
        if max(option, slot.held) > ANY:  # this is another search, with offers of its own
            call.standing, call.refusals = False, 0
    slot.held, slot.suspended = option, suspended
    if queried != (option if constrains(slot) else ANY):
        call.result, call.pinned, slot.narrows = STALE, False, False


@compiled
def _discuss(slot: Slot, option: int, level: int, chance: float) -> None:
    if option != slot.value:
        slot.fresh, slot.checks, slot.rival = option > ANY, 0, NONE
    slot.value, slot.level, slot.chance = option, level, chance
    slot.owed = slot.urgent = False
