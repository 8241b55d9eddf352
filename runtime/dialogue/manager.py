"""One step of a dialogue. The simulator and the server both call this, and nothing else decides."""

from askwise.runtime.dialogue.compiled import Records, compiled, entry
from askwise.runtime.dialogue.network import Pass
from askwise.runtime.dialogue.offers import fill_offer, survey
from askwise.runtime.dialogue.policies.actor import follow_actor
from askwise.runtime.dialogue.policies.rule import follow_rule
from askwise.runtime.dialogue.policies.tabular import follow_table, table_state
from askwise.runtime.dialogue.policy import BELIEF, TABLE, Policy, allows, checking, closing
from askwise.runtime.dialogue.query import query
from askwise.runtime.dialogue.state import (
    ASK,
    CANDIDATES,
    EMPTY,
    GIVE_UP,
    GREET,
    HIGH,
    LOW,
    NO_MATCH,
    NONE,
    OFFER,
    QUERY,
    RELAX,
    STALE,
    START,
    Concept,
    DialogueState,
    Domain,
    constrains,
)
from askwise.runtime.dialogue.thresholds import STALLS
from askwise.runtime.dialogue.tracking.tracker import track

PASSES_PER_SLOT = CANDIDATES + 2  # the room that `advance` needs in `passes`
GREEDILY = -1.0  # the `luck` that explores nothing
# The parts of a step, which add up.
LISTEN, ACT = 1, 2


@entry
def advance(
    policy: Policy,
    domain: Domain,
    dialogue: DialogueState,
    heard: Records[Concept],
    passes: Records[Pass],
    luck: float,
    parts: int,
) -> None:
    """LISTEN to what was heard, best hypothesis first, and ACT: put an action in `dialogue.call`.

    After QUERY, which only the table takes as a step of its own, call again to ACT.
    `luck` is GREEDILY, or for training a random number from 0 to 1 that picks the action.
    """
    call, outlook = dialogue.call, dialogue.outlook
    outlook.weighed, outlook.scored, outlook.state, outlook.repeated = 0, 0, NONE, False
    if parts & ACT and call.action == START and policy.thresholds.greets:
        _take(policy, dialogue, GREET, NONE, False)
        return
    if parts & LISTEN:
        call.turns += 1
        call.stalls = 0 if len(heard) else call.stalls + 1
        if call.stalls and call.action != GREET:  # the same prompt is put again
            outlook.repeated = True
            call.action = GIVE_UP if call.stalls >= STALLS else call.action
            return

    track(policy, domain, dialogue, heard, passes)
    if parts & ACT:
        action, s, echo_low = _choose(policy, domain, dialogue, passes[outlook.weighed :], luck)
        _take(policy, dialogue, action, s, echo_low)


@compiled
def _choose(
    policy: Policy, domain: Domain, dialogue: DialogueState, passes: Records[Pass], luck: float
) -> tuple[int, int, bool]:
    """The action, its slot, and whether its prompt echoes LOW values as well as HIGH ones."""
    call, slots, outlook = dialogue.call, dialogue.slots, dialogue.outlook
    if policy.kind != TABLE:
        query(domain, dialogue)
    action, s = _obligation(policy, domain, dialogue)
    if policy.kind != TABLE and action in (NONE, OFFER):
        survey(domain, dialogue)
    if action == NONE and policy.kind == BELIEF:
        outlook.scored = len(slots) + 1
        return follow_actor(policy, domain, dialogue, passes, luck)
    if action == NONE and policy.kind == TABLE:
        outlook.state = table_state(policy, call, slots)
        action, s = follow_table(policy, call, slots, outlook.state, luck)
    elif action == NONE:
        action, s = follow_rule(policy.thresholds, dialogue)

    if policy.kind == TABLE and action in (QUERY, OFFER):  # it offers the first rows that match
        query(domain, dialogue)
        outlook.offer[:] = NONE
        fill_offer(domain, dialogue)
    return action, s, False


@compiled
def _obligation(policy: Policy, domain: Domain, dialogue: DialogueState) -> tuple[int, int]:
    """What the system owes the caller whatever its policy, or NONE."""
    call, slots = dialogue.call, dialogue.slots
    if policy.thresholds.published:
        return NONE, NONE

    # A change that is in doubt is put to the caller at once, the least likely first.
    doubt = NONE
    for s in range(len(slots)):
        if slots[s].urgent and (doubt == NONE or slots[s].chance < slots[doubt].chance):
            doubt = s
    if doubt != NONE:
        return checking(policy.thresholds, call, slots[doubt]), doubt

    # So is the news that no row at all has what they asked for.
    is_hopeless, owes = False, False
    for s in range(len(slots)):
        slot = slots[s]
        is_lacking = constrains(slot) and domain.options[slot.held].stock == 0
        if is_lacking and slot.relaxes == 0:
            return RELAX if allows(call, slot, RELAX) else QUERY, s
        is_hopeless |= is_lacking
        owes |= slot.owed

    # While they keep such a wish, it is no use to give up another.
    if is_hopeless and call.result == EMPTY and not owes:
        return NO_MATCH, NONE

    # An offer that they have asked for, or have not turned down, is made with no more questions.
    if call.hurried or call.standing:
        last = closing(call, slots)
        if last == OFFER or (policy.kind == TABLE and call.result == STALE):
            return last, NONE
    return NONE, NONE


@compiled
def _take(policy: Policy, dialogue: DialogueState, action: int, s: int, echo_low: bool) -> None:
    """Record an action, with the values that its prompt names."""
    call, slots = dialogue.call, dialogue.slots
    call.action, call.slot = action, NONE if action == QUERY else s
    call.greeted |= action == GREET
    if action == QUERY:
        return
    if action == OFFER:
        call.offers += not call.standing
        call.standing = True

    for slot in slots:
        was_said = slot.value == slot.said  # a guess from lower in the list is only asked about
        echoes = slot.level == HIGH or (echo_low and slot.owed and was_said)
        slot.echoed = slot.fresh and echoes and not policy.thresholds.published
        slot.stated = slot.value if slot.echoed else NONE
        if slot.echoed:
            slot.fresh, slot.level = False, max(slot.level, LOW)
        if action >= NO_MATCH and constrains(slot):  # the caller hears the whole query
            slot.stated = slot.held
    if ASK <= action < NO_MATCH:
        slot = slots[s]
        if action == ASK:
            slot.asks += 1
            return
        slot.stated = slot.held if action == RELAX else slot.value
        slot.echoed, slot.fresh, slot.level = False, False, max(slot.level, LOW)
        slot.relaxes += action == RELAX
        slot.checks += action != RELAX
