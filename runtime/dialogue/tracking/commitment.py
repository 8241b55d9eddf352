"""From a slot's posterior to what the search goes by, and what the caller is asked first.

Only what the caller was heard to say is ever accepted without a question. A value from lower in
the list may be likelier, and then it is put to them.
"""

from askwise.runtime.dialogue.compiled import Floats, compiled
from askwise.runtime.dialogue.state import (
    ANY,
    CLEAR,
    FAINT,
    FIRM,
    HIGH,
    LOW,
    NOISE,
    NONE,
    TYPED,
    UNKNOWN,
    Call,
    Domain,
    Slot,
)
from askwise.runtime.dialogue.thresholds import (
    FORGET_UNDER,
    GUESS_FROM,
    HIGH_FROM,
    HIGH_IF_CLEAR,
    HIGH_IF_FAINT,
    LOW_FROM,
)
from askwise.runtime.dialogue.tracking.belief import count_candidates
from askwise.runtime.dialogue.tracking.changes import accept, guess, propose, suspend, withdraw
from askwise.runtime.dialogue.tracking.hearing import TurnSummary
from askwise.runtime.dialogue.tracking.replies import challenged


@compiled
def commit(
    domain: Domain, call: Call, slot: Slot, chances: Floats, utterance: TurnSummary, spoken_of: bool
) -> None:
    """Settle a slot's value and level. It was `spoken_of` if any hypothesis gave it a value."""
    slot.any_chance = chances[ANY]
    best = _likeliest(slot, chances, NONE)
    best_chance = _chance(slot, chances, best)
    said_chance, held_chance = _chance(slot, chances, slot.said), _chance(slot, chances, slot.held)
    waiting = slot.said != NONE and (slot.said != slot.held or slot.level != HIGH)
    objected = utterance.objects and slot.echoed

    if waiting and _convinces(domain, slot, said_chance, utterance) and not objected:
        accept(call, slot, slot.said, said_chance)
    elif waiting and _obliges(slot, said_chance):
        faint = slot.strength == FAINT and call.scored == 1  # the scale is not known yet
        urgent = objected or slot.unsure or faint  # the policy chooses when to ask about the rest
        # Where a lower hypothesis is far likelier, that is the one to ask about.
        outdone = slot.held == NONE and best_chance > 2 * said_chance and not slot.binding
        _put(call, slot, chances, best if outdone else slot.said, urgent)
    elif slot.held == NONE:
        guess(slot, best, LOW if best_chance >= GUESS_FROM else UNKNOWN, best_chance)
    elif best_chance > max(held_chance, GUESS_FROM) and (
        spoken_of or (slot.owed and best == slot.value)
    ):
        _put(call, slot, chances, best, False)
    else:
        if slot.level != HIGH:
            withdraw(call, slot)
        slot.chance = held_chance

    rival = _likeliest(slot, chances, slot.value) if slot.held == NONE else NONE
    slot.rival_chance = _chance(slot, chances, rival)
    slot.rival = rival if rival != NONE and domain.options[rival].order == NONE else NONE
    _forget(slot, chances)


@compiled
def _convinces(domain: Domain, slot: Slot, chance: float, utterance: TurnSummary) -> bool:
    """Whether what the caller said can be accepted without a question."""
    if slot.unsure or utterance.strength == NOISE:
        return False
    if slot.said == ANY and not challenged(slot):  # nothing is lost, and it may be asked again
        return slot.strength == TYPED or chance >= HIGH_IF_CLEAR
    if slot.strength == FAINT:
        return chance >= HIGH_IF_FAINT
    # The caller will hear at once that there is no such thing, or be asked for the slot again.
    if slot.strength == TYPED or slot.partial or domain.options[slot.said].stock == 0:
        return True
    return chance >= (HIGH_IF_CLEAR if slot.strength == CLEAR else HIGH_FROM)


@compiled
def _obliges(slot: Slot, chance: float) -> bool:
    """Whether what the caller said has to be put to them."""
    if slot.said == ANY and not challenged(slot):
        return False
    return slot.binding or chance >= LOW_FROM


@compiled
def _put(call: Call, slot: Slot, chances: Floats, option: int, urgent: bool) -> None:
    """Propose an option. If it is clear, or likelier than the held wish, the query has neither."""
    chance = _chance(slot, chances, option)
    shown = slot.value == option and slot.level != UNKNOWN
    propose(call, slot, option, chance, urgent)
    clear = option == slot.said and slot.strength >= CLEAR and not slot.unsure
    if option != ANY and (clear or chance > _chance(slot, chances, slot.held)):
        suspend(call, slot)
    if chance < LOW_FROM and not (shown or slot.suspended or slot.strength >= CLEAR):
        slot.level = LOW if slot.unsure and slot.strength >= FIRM else UNKNOWN


@compiled
def _chance(slot: Slot, chances: Floats, option: int) -> float:
    for c in range(count_candidates(slot)):
        if slot.candidates[c] == option:
            return float(chances[c])
    return 0.0


@compiled
def _likeliest(slot: Slot, chances: Floats, without: int) -> int:
    """The likeliest wish that something speaks for, or NONE. One just denied has to be said."""
    best, most = NONE, 0.0
    for c in range(1, count_candidates(slot)):
        option = slot.candidates[c]
        supported = option == slot.said or (slot.evidence[c] > 0 and option != slot.refused)
        if supported and option != without and chances[c] > most:
            best, most = option, chances[c]
    return best


@compiled
def _forget(slot: Slot, chances: Floats) -> None:
    """Drop the candidates that no longer matter, so that the state stays small."""
    kept = 1
    for c in range(1, count_candidates(slot)):
        option, evidence = slot.candidates[c], slot.evidence[c]
        slot.candidates[c], slot.evidence[c] = NONE, 0.0
        if chances[c] >= FORGET_UNDER or option in (slot.held, slot.value, slot.said, slot.refused):
            slot.candidates[kept], slot.evidence[kept] = option, evidence
            kept += 1
