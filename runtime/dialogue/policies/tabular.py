"""The paper's policy: a table from the HIGH/LOW state to one of 3n + 3 actions for n slots."""

from askwise.runtime.dialogue.compiled import Records, compiled
from askwise.runtime.dialogue.policy import Policy, allows, closing
from askwise.runtime.dialogue.state import (
    ASK,
    CONFIRM,
    GREET,
    HIGH,
    LOW,
    MANY,
    NONE,
    QUERY,
    RELAX,
    STALE,
    Call,
    Slot,
)

# The table's columns are GREET, QUERY and closing, then these three for each slot.
SLOT_ACTIONS = (ASK, CONFIRM, RELAX)
GOLDEN = 0.6180339887  # steps of this size spread evenly round a circle


@compiled
def table_state(policy: Policy, call: Call, slots: Records[Slot]) -> int:
    """The levels, and two things that the paper leaves out: the query's result and the greeting."""
    state = 0
    for slot in slots:
        if slot.askable:
            state = state * 3 + int(slot.level)
    if policy.thresholds.published:
        return state * 4 * 2
    return (state * 4 + int(call.result)) * 2 + int(call.greeted)


@compiled
def table_column(action: int, s: int) -> int:
    if s != NONE:
        return 3 * s + (3 if action == ASK else 4 if action == CONFIRM else 5)
    return 0 if action == GREET else 1 if action == QUERY else 2


@compiled
def follow_table(
    policy: Policy, call: Call, slots: Records[Slot], state: int, luck: float
) -> tuple[int, int]:
    """The best action that is allowed, or with `luck` a random one. Failing that, Figure 4's."""
    if luck < 0 and len(policy.table):
        for column in policy.table[state]:
            action, s = _decode(call, slots, column)
            if action != NONE:
                return action, s
    if luck < 0 and policy.thresholds.published:  # an arbitrary action, always the same
        luck = state * GOLDEN % 1
    if luck >= 0:
        columns = 3 * len(policy.order) + 3
        for _ in range(4 * columns):
            action, s = _decode(call, slots, int(luck * columns))
            if action != NONE:
                return action, s
            luck = (luck + GOLDEN) % 1
    return _figure_4(policy, call, slots)


@compiled
def _decode(call: Call, slots: Records[Slot], column: int) -> tuple[int, int]:
    """A column of the table as an action and a slot. The action is NONE if it is not allowed."""
    if column >= 3:
        action, s = SLOT_ACTIONS[column % 3], column // 3 - 1
        pointless = action == CONFIRM and slots[s].level < LOW
        return action if allows(call, slots[s], action) and not pointless else NONE, s
    if column == 0:
        return GREET if call.turns == 0 else NONE, NONE
    if column == 1:
        return QUERY if call.result == STALE else NONE, NONE
    action = closing(call, slots) if column == 2 else QUERY
    return action if action != QUERY else NONE, NONE


@compiled
def _figure_4(policy: Policy, call: Call, slots: Records[Slot]) -> tuple[int, int]:
    """Greet; confirm what is LOW; query once enough is HIGH; relax, ask on or close."""
    if call.turns == 0 and call.result == STALE:
        return GREET, NONE
    known = 0
    for s in range(len(slots)):
        if slots[s].owed:
            return CONFIRM, s
        known += slots[s].level == HIGH
    if call.result == MANY or (call.result == STALE and known < policy.thresholds.enough):
        for s in policy.order:
            if allows(call, slots[s], ASK):
                return ASK, s
    for place in range(len(slots) - 1, -1, -1):  # what is asked last matters least
        s = policy.order[place] if place < len(policy.order) else place
        if allows(call, slots[s], RELAX):
            return RELAX, s
    return closing(call, slots), NONE
