"""What every tracker does with a turn: obey a "yes" or a "no", and note what was said."""

from askwise.runtime.dialogue.compiled import Records, compiled
from askwise.runtime.dialogue.policy import Thresholds
from askwise.runtime.dialogue.state import (
    ANY,
    ASK,
    CHOOSE,
    CLEAR,
    CONFIRM,
    DENY,
    FIRM,
    HIGH,
    INFORM,
    NOISE,
    NONE,
    OFFER,
    RELAX,
    Call,
    Mention,
    Slot,
    constrains,
    is_open,
)
from askwise.runtime.dialogue.thresholds import RIVAL_SHARE, TRIES
from askwise.runtime.dialogue.tracking.changes import accept, propose, reject, withdraw
from askwise.runtime.dialogue.tracking.hearing import TurnSummary


@compiled
def obey(
    limits: Thresholds,
    call: Call,
    slots: Records[Slot],
    mentions: Records[Mention],
    utterance: TurnSummary,
) -> None:
    """Act on a "yes", a "no" or a denial. None that is faint changes a wish that is held."""
    call.misses += call.action == ASK and not utterance.answers
    call.corrections += utterance.corrects or (utterance.no and call.action != RELAX)
    firm = utterance.assent > 0
    if utterance.yes and firm and utterance.assent >= limits.assent:
        _agree(call, slots)
    elif utterance.no:
        _disagree(call, slots, utterance, firm)
    for mention in mentions:
        if mention.act == DENY and mention.said:
            slot = slots[mention.slot]
            if mention.option != slot.held or (mention.strength >= FIRM and not mention.doubtful):
                reject(call, slot, mention.option)


@compiled
def _agree(call: Call, slots: Records[Slot]) -> None:
    if call.action == CONFIRM or call.action == RELAX:
        slot = slots[call.slot]
        option = slot.stated if call.action == CONFIRM else ANY
        accept(call, slot, option, 1.0)
        slot.partial &= option == slot.said
        slot.said, slot.agreed, slot.unsure, slot.fresh = option, True, False, False
    for slot in slots:
        if slot.echoed and slot.level == HIGH:
            slot.chance = 1.0


@compiled
def _disagree(call: Call, slots: Records[Slot], utterance: TurnSummary, firm: bool) -> None:
    if call.action == CONFIRM or call.action == CHOOSE:
        slot = slots[call.slot]
        if firm or slot.stated != slot.held:
            reject(call, slot, slot.stated)
    elif call.action == RELAX and firm:
        slots[call.slot].relaxes = TRIES
        slots[call.slot].agreed |= utterance.concepts == 1
    elif call.action == OFFER:
        call.standing = call.hurried = False
        call.refusals += 1
    elif utterance.objects and firm:  # to one of the values that were echoed
        for slot in slots:
            if slot.echoed and slot.stated == slot.value:
                propose(call, slot, slot.value, slot.chance, True)
                slot.said, slot.binding = slot.value, True
                slot.strength = min(slot.strength, FIRM)


@compiled
def note(slot: Slot, mention: Mention, mentions: Records[Mention], utterance: TurnSummary) -> None:
    """Record a value that the caller said, and what stands against taking it at once."""
    unsure = mention.doubtful or mention.strength == NOISE
    if unsure and mention.option == slot.said:  # it takes nothing from what was heard before
        return
    alone = utterance.concepts == 1 + utterance.no
    # Nobody would ask again about a change, or about a column that has no question.
    last_chance = challenged(slot) or (not slot.askable and mention.strength >= FIRM)
    slot.binding = mention.strength >= CLEAR or mention.doubtful or (alone and last_chance)
    slot.said, slot.strength, slot.unsure = mention.option, mention.strength, unsure
    slot.partial, slot.tied = mention.partial, False
    for other in mentions:
        if other.act == INFORM and other.slot == mention.slot:
            close = other.support >= RIVAL_SHARE * mention.support
            slot.tied |= close and ANY < other.option != mention.option


@compiled
def challenged(slot: Slot) -> bool:
    """Whether a new value would take the place of a wish that the caller has told."""
    return slot.held > ANY and (slot.suspended or not is_open(slot))


@compiled
def best_said(mentions: Records[Mention], s: int) -> int:
    """Which of the mentions is the value that the caller said for a slot, or NONE."""
    best = NONE
    for i in range(len(mentions)):
        mention = mentions[i]
        if mention.slot == s and mention.act == INFORM and mention.said:
            best = i if best == NONE or mention.support > mentions[best].support else best
    return best


@compiled
def lapse(call: Call, slots: Records[Slot]) -> None:
    """Give up a proposal that was put twice in vain. A clear one that nobody denied is taken."""
    for slot in slots:
        if slot.owed and slot.checks >= TRIES - 1:
            clear = slot.value == slot.said and slot.strength >= CLEAR and not slot.unsure
            if clear and not constrains(slot):
                accept(call, slot, slot.value, slot.chance)
            else:
                withdraw(call, slot)
