"""The learned policy: one network scores the actions on every slot, so it fits any table.

It runs once for each slot and once for the call as a whole, which scores ending the search.
"""

import math
from typing import NamedTuple

import numpy as np

from askwise.runtime.dialogue.compiled import Records, as_floats, compiled
from askwise.runtime.dialogue.network import LAYERS, OUTPUTS, Note, run
from askwise.runtime.dialogue.policy import Policy, allows, closing, doubtful
from askwise.runtime.dialogue.state import (
    ANY,
    ASK,
    CHOOSE,
    CONFIRM,
    HIGH,
    LOW,
    NONE,
    QUERY,
    RELAX,
    UNKNOWN,
    Call,
    Dialogue,
    Prospect,
    Slot,
    constrains,
)
from askwise.runtime.dialogue.tracking.belief import CLEAR, shaky

# The outputs. The four from ASK to RELAX are numbered as those actions are.
CLOSE = 0
ASK_AND_ECHO = 5  # ask, and repeat LOW values in passing as well as HIGH ones
COST_TO_GO = 6  # the critic, which only training reads
EVEN = 0.4  # a rival with this share of a value's chance is put as a choice, not passed over
SLIM = 0.05  # a value with less chance than this is not worth naming


class Overview(NamedTuple):
    """What the slots add up to."""

    miss: float  # the chance that an offer misses a wish not yet told
    greatest_miss: float  # the most that one question could do about that
    doubt: float  # how many HIGH values are likely to be wrong
    greatest_doubt: float
    unechoed_doubt: float
    untold: float  # how many wishes are likely to be missing from the query
    low: float  # how many slots are LOW
    unechoed_low: bool
    urgent: bool  # no question may come first: a LOW value is too shaky, or nothing matches


@compiled
def follow_actor(
    policy: Policy, dialogue: Dialogue, notes: Records[Note], luck: float
) -> tuple[int, int, bool]:
    """The action, its slot, and whether to echo LOW values. With `luck` it is drawn by softmax."""
    call, slots, outlook, prospects = dialogue[:4]
    overview = _overview(call, slots, prospects, outlook.miss)
    last = closing(call, slots)
    best, choice, top = NONE, NONE, -np.inf
    for s in range(len(slots) + 1):
        note, whole = notes[s], s == len(slots)
        note.slot, note.option, note.taken = NONE if whole else s, NONE, NONE
        slot, prospect = slots[min(s, len(slots) - 1)], prospects[min(s, len(slots) - 1)]
        possible = whole
        for output in range(OUTPUTS):
            allowed = output == CLOSE and last != QUERY
            if not whole:
                allowed = _open(call, slot, output, overview)
            note.chances[output] = allowed
            possible |= allowed
        if possible:
            run(policy.actor, note, _inputs(call, slot, s, prospect, overview, whole))
            scores = note.units[LAYERS]
            for output in range(OUTPUTS):
                if note.chances[output] and scores[output] > top:
                    best, choice, top = s, output, scores[output]
    if luck >= 0:
        best, choice = _draw(notes[: len(slots) + 1], top, luck)
    notes[best].taken = choice
    if choice == CLOSE:
        return last, NONE, False
    return ASK if choice == ASK_AND_ECHO else choice, best, choice == ASK_AND_ECHO


@compiled
def _open(call: Call, slot: Slot, output: int, overview: Overview) -> bool:
    if output in (ASK, ASK_AND_ECHO):  # having heard something, it does not ask as if it had not
        free = not (overview.urgent or doubtful(slot)) and allows(call, slot, ASK)
        return free and (output == ASK or overview.unechoed_low)
    if output < ASK or output > RELAX:
        return False
    choice = (slot.tied or slot.rival_chance >= SLIM) and allows(call, slot, CHOOSE)
    if output == CONFIRM and choice and (slot.tied or slot.rival_chance > EVEN * slot.chance):
        return False
    if output == CONFIRM and slot.level == UNKNOWN and slot.chance < SLIM:
        return False
    # Simulated callers bring up no unasked column, so training cannot show when to trust one.
    settled = slot.agreed or (not slot.askable and slot.confidence >= CLEAR)
    if output == CONFIRM and slot.level == HIGH and settled:
        return False
    return choice if output == CHOOSE else allows(call, slot, output)


@compiled
def _draw(notes: Records[Note], top: float, luck: float) -> tuple[int, int]:
    total = 0.0
    for note in notes:
        for output in range(OUTPUTS):
            if note.chances[output]:
                note.chances[output] = math.exp(note.units[LAYERS, output] - top)
                total += note.chances[output]
    best = choice = NONE
    for s in range(len(notes)):
        for output in range(OUTPUTS):
            notes[s].chances[output] /= total
            if notes[s].chances[output] and luck >= 0:
                best, choice = s, output
                luck -= notes[s].chances[output]
    return best, choice


@compiled
def _overview(
    call: Call, slots: Records[Slot], prospects: Records[Prospect], miss: float
) -> Overview:
    greatest_miss = doubt = greatest_doubt = unechoed_doubt = untold = low = 0.0
    unechoed_low, urgent = False, call.matches == 0
    for s in range(len(slots)):
        slot = slots[s]
        if allows(call, slot, ASK):
            greatest_miss = max(greatest_miss, prospects[s].miss)
        if constrains(slot):
            wrong = max(1.0 - slot.chance - slot.any_chance, 0.0)
            doubt += wrong
            greatest_doubt = max(greatest_doubt, wrong)
            unechoed_doubt += wrong * slot.fresh
        elif slot.askable:
            untold += 1 - slot.any_chance
        low += slot.level == LOW
        unechoed_low |= slot.owed and slot.fresh
        faint = slot.fresh and shaky(call, slot, slot.chance)
        urgent |= doubtful(slot) and (slot.tied or faint)
    doubts = doubt, greatest_doubt, unechoed_doubt
    return Overview(1.0 * miss, greatest_miss, *doubts, untold, low, unechoed_low, urgent)


@compiled
def _inputs(
    call: Call, slot: Slot, s: int, prospect: Prospect, overview: Overview, whole: bool
) -> tuple[float, ...]:
    own = 0.0 if whole else 1.0  # the run for the whole call sees no slot
    chance = slot.chance if slot.value > ANY else 0.0
    return as_floats((
        whole, _small(overview.miss), _small(overview.greatest_miss), _small(overview.doubt),
        _small(overview.greatest_doubt), _small(overview.unechoed_doubt),
        min(overview.untold, 5.0) / 2, min(overview.low, 3.0), overview.unechoed_low,
        call.matches == 0, math.log(1 + min(call.matches, 400)) / 3, min(call.turns, 20) / 8,
        call.total_confidence / max(call.scored, 1), call.least_confidence == 1,
        own * (slot.level == HIGH), own * (slot.level == LOW), own * chance,
        own * _small(1 - chance - slot.any_chance), own * slot.rival_chance * 3,
        own * slot.any_chance, own * _small(prospect.miss),
        own * (overview.greatest_miss - prospect.miss) * 5, own * prospect.spread * 2,
        own * math.log(1 + min(prospect.freed, 50)) / 2, own * (prospect.freed > 0),
        own * slot.fresh, own * (slot.asks + slot.checks + slot.relaxes) / 2,
        own * (s == call.slot), own * slot.error * 3, own * math.log(min(slot.vocabulary, 16)) / 2,
    ))  # fmt: skip


@compiled
def _small(chance: float) -> float:
    """Stretch the low end, where the difference between 2% and 8% decides what to do."""
    return 2 * math.sqrt(max(chance, 0.0))
