"""The tracker, which owns every change to what the caller wants."""

from askwise.runtime.dialogue.bitsets import add_where
from askwise.runtime.dialogue.compiled import Records, compiled
from askwise.runtime.dialogue.network import Pass
from askwise.runtime.dialogue.policy import GREEDY, RULE, Policy
from askwise.runtime.dialogue.query import match
from askwise.runtime.dialogue.state import (
    ANY,
    INFORM,
    NONE,
    Concept,
    DialogueState,
    Domain,
    constrains,
)
from askwise.runtime.dialogue.tracking.belief import believe
from askwise.runtime.dialogue.tracking.changes import reject
from askwise.runtime.dialogue.tracking.commitment import commit
from askwise.runtime.dialogue.tracking.hearing import hear
from askwise.runtime.dialogue.tracking.levels import track_levels
from askwise.runtime.dialogue.tracking.observation import observe
from askwise.runtime.dialogue.tracking.replies import best_said, lapse, note, obey


@compiled
def track(
    policy: Policy,
    domain: Domain,
    dialogue: DialogueState,
    heard: Records[Concept],
    passes: Records[Pass],
) -> None:
    """Take in an N-best list, and weigh the rows by all that has been heard.

    With an empty list it only weighs the rows.
    """
    call, slots, limits = dialogue.call, dialogue.slots, policy.thresholds
    believes = policy.kind >= GREEDY

    # 1. Merge the list by meaning.
    utterance = hear(call, slots, heard, dialogue.mentions)
    mentions = dialogue.mentions[: utterance.mentions]

    # 2. Turn it into evidence for each candidate, and act on "yes", "no" and denials.
    if len(heard):
        if believes:
            weighed = observe(policy, domain, call, slots, mentions, utterance, passes)
            dialogue.outlook.weighed = weighed
        obey(limits, call, slots, mentions, utterance)

    # 3. Weigh the rows, and with them each candidate.
    if policy.kind >= RULE:
        for row in range(len(dialogue.weights)):
            dialogue.weights[row] = 0.0
        add_where(domain.sets[ANY], dialogue.weights, 1.0)
    if believes:
        believe(limits.stray, domain, dialogue)

    # 4. Accept what is sure enough, and propose what has to be asked about.
    if believes:
        for s in range(len(slots)):
            if not slots[s].mentioned and slots[s].candidates[1] == NONE:
                slots[s].any_chance = dialogue.prospects[s].chances[ANY]
                continue
            said, spoken_of = best_said(mentions, s), False
            if said != NONE:
                note(slots[s], mentions[said], mentions, utterance)
            for mention in mentions:
                spoken_of |= mention.slot == s and mention.act == INFORM
            commit(domain, call, slots[s], dialogue.prospects[s].chances, utterance, spoken_of)
    else:
        track_levels(limits, domain, call, slots, mentions, utterance)
        for slot in slots:
            slot.any_chance = 1.0 if slot.held == ANY else slot.dont_care
    lapse(call, slots)
    if call.offers:
        _release_name(domain, dialogue)


@compiled
def _release_name(domain: Domain, dialogue: DialogueState) -> None:
    """A caller who has heard of the row that they named, and wants what it lacks, wants another."""
    call, slots = dialogue.call, dialogue.slots
    changed = False
    for slot in slots:
        changed |= constrains(slot) and slot.since == call.turns
    for slot in slots:
        named = constrains(slot) and domain.options[slot.held].names and slot.since < call.turns
        if changed and named and match(domain.sets, slots, NONE, dialogue.matching) == 0:
            reject(call, slot, slot.held)
            slot.evidence[:] = 0.0
