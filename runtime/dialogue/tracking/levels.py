"""Tracking by confidence: a slot holds the last value heard, HIGH or LOW by a threshold."""

from askwise.runtime.dialogue.compiled import Records, compiled
from askwise.runtime.dialogue.policy import Thresholds
from askwise.runtime.dialogue.state import (
    ANY,
    FIRM,
    GREET,
    HIGH,
    INFORM,
    NONE,
    UNKNOWN,
    Call,
    Domain,
    Mention,
    Slot,
)
from askwise.runtime.dialogue.tracking.changes import accept, propose
from askwise.runtime.dialogue.tracking.hearing import TurnSummary
from askwise.runtime.dialogue.tracking.replies import best_said, challenged, note


@compiled
def track_levels(
    limits: Thresholds,
    domain: Domain,
    call: Call,
    slots: Records[Slot],
    mentions: Records[Mention],
    utterance: TurnSummary,
) -> None:
    """Update the slots from what was said. The rest of the list supplies rivals."""
    for i in range(len(mentions)):
        mention = mentions[i]
        if mention.act == INFORM and i == best_said(mentions, mention.slot):
            slot = slots[mention.slot]
            invited = mention.slot == call.slot or call.action == GREET
            if invited or mention.doubtful or mention.confidence >= limits.least:
                note(slot, mention, mentions, utterance)
                _inform(limits, domain, call, slot, mention, invited)
    for mention in mentions:
        if mention.act == INFORM and domain.options[mention.option].order == NONE:
            _runner_up(call, slots[mention.slot], mention, utterance)


@compiled
def _inform(
    limits: Thresholds, domain: Domain, call: Call, slot: Slot, mention: Mention, invited: bool
) -> None:
    option, confidence = mention.option, mention.confidence
    sure = confidence >= (limits.high if invited or slot.echoed else limits.unasked)
    if option == slot.value or option == slot.held:  # the same mistake is seldom made twice
        sure, confidence = mention.strength >= FIRM or not slot.unsure, 1.0
    elif option == ANY:
        harmless = invited and not challenged(slot)
        sure = confidence >= limits.assent and (sure or harmless)
    else:
        sure &= option != slot.refused or confidence == 1.0
        # The caller will hear at once that there is no such thing, or be asked for the slot again.
        sure |= mention.strength >= FIRM and (domain.options[option].stock == 0 or mention.partial)

    if sure and not (slot.unsure or mention.doubtful):
        accept(call, slot, option, confidence)
    elif option == slot.held:
        return
    elif challenged(slot):
        if invited or slot.echoed or slot.binding:
            propose(call, slot, option, mention.confidence, True)
    elif option != ANY:
        propose(call, slot, option, mention.confidence, slot.unsure or mention.strength < FIRM)


@compiled
def _runner_up(call: Call, slot: Slot, mention: Mention, utterance: TurnSummary) -> None:
    option = mention.option
    if option == ANY or option == slot.refused or option == slot.value:
        return
    if slot.level == UNKNOWN and mention.slot == call.slot:
        propose(call, slot, option, mention.support, False)
    elif slot.fresh and slot.rival == NONE and (slot.level == HIGH or slot.held == NONE):
        slot.rival = option
        slot.rival_chance = slot.chance * mention.support / max(utterance.confidence, 1e-6)
