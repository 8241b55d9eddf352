"""One step of a dialogue. The simulator and the server both call this, and nothing else decides."""

from askwise.runtime.dialogue.bitsets import add_where
from askwise.runtime.dialogue.compiled import Records, compiled, entry
from askwise.runtime.dialogue.network import Note
from askwise.runtime.dialogue.policies.actor import follow_actor
from askwise.runtime.dialogue.policies.rule import follow_rule
from askwise.runtime.dialogue.policies.tabular import follow_table, table_state
from askwise.runtime.dialogue.policy import BELIEF, GREEDY, TABLE, Policy
from askwise.runtime.dialogue.query import query, survey, take_first
from askwise.runtime.dialogue.state import (
    ANY,
    ASK,
    CANDIDATES,
    GIVE_UP,
    GREET,
    HIGH,
    NO_MATCH,
    NONE,
    OFFER,
    QUERY,
    RELAX,
    START,
    Call,
    Concept,
    Dialogue,
    Domain,
    Slot,
)
from askwise.runtime.dialogue.thresholds import STALLS as STALLS
from askwise.runtime.dialogue.tracking.belief import believe
from askwise.runtime.dialogue.tracking.levels import track_levels
from askwise.runtime.dialogue.tracking.observation import listen

NOTES_PER_SLOT = CANDIDATES + 2  # the room that `advance` needs in `notes`
GREEDILY = -1.0  # the `luck` that explores nothing


@entry
def advance(
    policy: Policy,
    domain: Domain,
    dialogue: Dialogue,
    heard: Records[Concept],
    notes: Records[Note],
    luck: float,
) -> None:
    """Take in what was heard, best hypothesis first, and put the next action in `dialogue.call`.

    After QUERY, which only the table takes as a step of its own, call again with nothing heard.
    `luck` is GREEDILY, or for training a random number from 0 to 1 that picks the action.
    """
    call, slots, outlook = dialogue.call, dialogue.slots, dialogue.outlook
    outlook.notes, outlook.state, outlook.repeated = 0, NONE, False
    if call.action == START and policy.thresholds.greets:
        _take(call, slots, GREET, NONE, False)
        return
    if call.action < QUERY:
        call.turns += 1
        call.stalls = 0 if len(heard) else call.stalls + 1
        if call.stalls and call.action != GREET and call.action != OFFER:
            outlook.repeated = True
            call.action = GIVE_UP if call.stalls >= STALLS else call.action
            return
        if policy.kind >= GREEDY:
            outlook.notes = listen(policy, domain, call, slots, heard, notes)
        else:
            track_levels(policy.thresholds, call, slots, heard)

    echo_low = False
    if policy.kind == TABLE:
        outlook.state = table_state(call, slots)
        action, s = follow_table(policy, call, slots, outlook.state, luck)
        if action in (QUERY, OFFER):
            query(domain.sets, call, slots, dialogue.matching)
            take_first(dialogue.matching, outlook)
    else:
        action, s, echo_low = _consult(policy, domain, dialogue, notes[outlook.notes :], luck)
    _take(call, slots, action, s, echo_low)


@compiled
def _consult(
    policy: Policy, domain: Domain, dialogue: Dialogue, notes: Records[Note], luck: float
) -> tuple[int, int, bool]:
    """Look at the catalogue, then choose."""
    weights = dialogue.weights
    for row in range(len(weights)):
        weights[row] = 0.0
    add_where(domain.sets[ANY], weights, 1.0)
    if policy.kind >= GREEDY:
        believe(policy.thresholds, domain, dialogue)
    else:
        for slot in dialogue.slots:
            slot.any_chance = 1.0 if slot.level == HIGH else slot.dont_care
    survey(domain, dialogue)
    if policy.kind == BELIEF:
        dialogue.outlook.notes += len(dialogue.slots) + 1
        return follow_actor(policy, dialogue, notes, luck)
    action, s = follow_rule(policy.thresholds, dialogue)
    return action, s, False


@compiled
def _take(call: Call, slots: Records[Slot], action: int, s: int, echo_low: bool) -> None:
    """Record an action, with the new values that its prompt repeats in passing."""
    call.action, call.slot = action, s
    call.greeted |= action == GREET
    if action == QUERY:
        return
    for slot in slots:
        slot.echoed = slot.fresh and (slot.level == HIGH or (echo_low and slot.owed))
        slot.fresh &= not slot.echoed
        slot.promised |= slot.level == HIGH
        if action == OFFER and slot.level == HIGH:  # the caller hears what it gives, and may object
            slot.checks = 1
    if ASK <= action < NO_MATCH:
        slot = slots[s]
        slot.echoed = False
        if action == ASK:
            slot.asks += 1
        else:
            slot.fresh = False
            slot.relaxes += action == RELAX
            slot.checks += action != RELAX
