"""What the actor is told about one slot, and about the call as a whole."""

import math
from typing import NamedTuple

from askwise.runtime.dialogue.compiled import compiled
from askwise.runtime.dialogue.policy import allows
from askwise.runtime.dialogue.query import preferred_order
from askwise.runtime.dialogue.state import (
    ANY,
    ASK,
    HIGH,
    LOW,
    NONE,
    DialogueState,
    Domain,
    constrains,
    is_open,
)


class Overview(NamedTuple):
    """What the slots add up to."""

    greatest_miss: float  # the most that one question could do about a wish not yet told
    total_miss: float  # the sum of that over the questions that are left
    questions: float  # how many of them are left
    doubt: float  # how many held wishes are likely to be wrong
    greatest_doubt: float
    unechoed_doubt: float
    untold: float  # how many wishes are likely to be missing from the query
    greatest_untold: float
    greatest_guess: float  # the chance of the likeliest value that is not in the query
    low: float  # how many slots are LOW
    unechoed_low: bool
    ordered: bool  # the caller has a preference, which dictates the offer


class ActorInputs(NamedTuple):
    """Each is scaled to about 1. Stored networks rely on the order, so add new ones at the end."""

    # The call.
    whole: bool  # this is the run for the whole call, which sees no slot
    miss: float
    greatest_miss: float
    doubt: float
    greatest_doubt: float
    unechoed_doubt: float
    untold: float
    low: float
    unechoed_low: bool
    no_match: bool
    matches: float
    turns: float
    mean_confidence: float
    typed: bool
    # The slot.
    is_high: float
    is_low: float
    chance: float
    wrong: float
    rival_chance: float
    any_chance: float
    own_miss: float
    miss_behind: float
    spread: float
    freed: float
    frees: float
    fresh: float
    tries: float
    just_asked: float
    error: float
    vocabulary: float
    # More of the call.
    offered: bool
    refusals: float
    misses: float
    corrections: float
    total_miss: float
    questions: float
    greatest_untold: float
    greatest_guess: float
    ordered: bool
    # More of the slot.
    dont_care: float
    owed: float
    holds_any: float
    strength: float
    askable: float


@compiled
def overview_of(domain: Domain, dialogue: DialogueState) -> Overview:
    call, slots = dialogue.call, dialogue.slots
    greatest_miss = total_miss = questions = doubt = greatest_doubt = unechoed_doubt = 0.0
    untold = greatest_untold = greatest_guess = low = 0.0
    unechoed_low = False
    for s in range(len(slots)):
        slot, miss = slots[s], dialogue.prospects[s].miss
        if allows(call, slot, ASK):
            greatest_miss = max(greatest_miss, miss)
            greatest_untold = max(greatest_untold, 1.0 - slot.any_chance)
            total_miss, questions = total_miss + miss, questions + 1
        if constrains(slot) and not is_open(slot):
            wrong = max(1.0 - slot.chance - slot.any_chance, 0.0)
            doubt += wrong
            greatest_doubt = max(greatest_doubt, wrong)
            unechoed_doubt += wrong * slot.fresh
        elif slot.askable:
            untold += 1 - slot.any_chance
        if slot.level != HIGH and slot.value > ANY:
            greatest_guess = max(greatest_guess, slot.chance)
        low += slot.level == LOW or slot.owed
        unechoed_low |= slot.owed and slot.fresh
    return Overview(
        greatest_miss=greatest_miss,
        total_miss=total_miss,
        questions=questions,
        doubt=doubt,
        greatest_doubt=greatest_doubt,
        unechoed_doubt=unechoed_doubt,
        untold=untold,
        greatest_untold=greatest_untold,
        greatest_guess=greatest_guess,
        low=low,
        unechoed_low=unechoed_low,
        ordered=preferred_order(domain, slots) != NONE,
    )


@compiled
def describe(dialogue: DialogueState, s: int, overview: Overview) -> ActorInputs:
    """The inputs for a slot, or for the whole call if `s` is past the last slot."""
    call, whole = dialogue.call, s == len(dialogue.slots)
    slot, prospect = dialogue.slots[s - whole], dialogue.prospects[s - whole]
    own = 0.0 if whole else 1.0
    chance = slot.chance if slot.value > ANY else 0.0
    return ActorInputs(  # numba allows no branch among so many arguments
        whole=whole,
        miss=_stretch(dialogue.outlook.miss),
        greatest_miss=_stretch(overview.greatest_miss),
        doubt=_stretch(overview.doubt),
        greatest_doubt=_stretch(overview.greatest_doubt),
        unechoed_doubt=_stretch(overview.unechoed_doubt),
        untold=min(overview.untold, 5.0) / 2,
        low=min(overview.low, 3.0),
        unechoed_low=overview.unechoed_low,
        no_match=call.matches == 0,
        matches=math.log(1 + min(call.matches, 400)) / 3,
        turns=min(call.turns, 20) / 8,
        mean_confidence=call.total_confidence / max(call.scored, 1),
        typed=call.least_confidence == 1,
        is_high=own * (slot.level == HIGH),
        is_low=own * ((slot.level == LOW) | slot.owed),
        chance=own * chance,
        wrong=own * _stretch(1 - chance - slot.any_chance),
        rival_chance=own * slot.rival_chance * 3,
        any_chance=own * slot.any_chance,
        own_miss=own * _stretch(prospect.miss),
        miss_behind=own * (overview.greatest_miss - prospect.miss) * 5,
        spread=own * prospect.spread * 2,
        freed=own * math.log(1 + min(prospect.freed, 50)) / 2,
        frees=own * (prospect.freed > 0),
        fresh=own * slot.fresh,
        tries=own * (slot.asks + slot.checks + slot.relaxes) / 2,
        just_asked=own * (s == call.slot),
        error=own * slot.error * 3,
        vocabulary=own * math.log(min(slot.vocabulary, 16)) / 2,
        offered=call.offers > 0,
        refusals=min(call.refusals, 4) / 2,
        misses=min(call.misses, 4) / 2,
        corrections=min(call.corrections, 4) / 2,
        total_miss=_stretch(overview.total_miss),
        questions=min(overview.questions, 8) / 4,
        greatest_untold=overview.greatest_untold * 2,
        greatest_guess=overview.greatest_guess * 2,
        ordered=overview.ordered,
        dont_care=own * (slot.dont_care * 2 - 1),
        owed=own * slot.owed,
        holds_any=own * (slot.held == ANY),
        strength=own * slot.strength / 2,
        askable=own * slot.askable,
    )


@compiled
def _stretch(chance: float) -> float:
    """Stretch the low end, where the difference between 2% and 8% decides what to do."""
    return 2 * math.sqrt(max(chance, 0.0))
