"""The learned policy: one network scores the actions on every slot, so it fits any table.

It runs once for each slot and once for the call as a whole, which scores ending the search.
"""

import math

import numpy as np

from askwise.runtime.dialogue.compiled import Records, compiled
from askwise.runtime.dialogue.network import LAYERS, OUTPUTS, Pass, forward
from askwise.runtime.dialogue.policies.features import Overview, describe, overview_of
from askwise.runtime.dialogue.policy import Policy, allows, closing
from askwise.runtime.dialogue.state import (
    ASK,
    CHOOSE,
    CLEAR,
    CONFIRM,
    HIGH,
    NONE,
    QUERY,
    RELAX,
    Call,
    DialogueState,
    Domain,
    Prospect,
    Slot,
)
from askwise.runtime.dialogue.thresholds import COURTESY, WORTH_A_TURN, WORTH_ASKING

# The outputs. The four from ASK to RELAX are numbered as those actions are.
CLOSE = 0
ASK_AND_ECHO = 5  # ask, and repeat LOW values in passing as well as HIGH ones
COST_TO_GO = 6  # the critic, which only training reads


@compiled
def follow_actor(
    policy: Policy, domain: Domain, dialogue: DialogueState, passes: Records[Pass], luck: float
) -> tuple[int, int, bool]:
    """The action, its slot, and whether to echo LOW values. With `luck` it is drawn by softmax."""
    call, slots = dialogue.call, dialogue.slots
    overview, last = overview_of(domain, dialogue), closing(call, slots)
    best, choice, top = NONE, NONE, -np.inf
    for s in range(len(slots) + 1):
        record, whole = passes[s], s == len(slots)
        record.taken = NONE
        possible = whole
        for output in range(OUTPUTS):
            if whole:
                allowed = output == CLOSE and last != QUERY
            else:
                allowed = _allowed(call, slots[s], dialogue.prospects[s], output, overview)
            record.chances[output] = allowed
            possible |= allowed
        if possible:
            forward(policy.actor, record, describe(dialogue, s, overview))
            unwanted = 0.0 if whole else overview.greatest_untold - (1 - slots[s].any_chance)
            for output in range(OUTPUTS):
                score = record.units[LAYERS, output]
                score -= COURTESY * unwanted * (luck < 0 and output in (ASK, ASK_AND_ECHO))
                if record.chances[output] and score > top:
                    best, choice, top = s, output, score
    if luck >= 0:
        best, choice = _draw(passes[: len(slots) + 1], top, luck)
    passes[best].taken = choice
    if choice == CLOSE:
        return last, NONE, False
    return ASK if choice == ASK_AND_ECHO else choice, best, choice == ASK_AND_ECHO


@compiled
def _allowed(call: Call, slot: Slot, prospect: Prospect, output: int, overview: Overview) -> bool:
    if output in (ASK, ASK_AND_ECHO):
        useful = prospect.miss >= WORTH_A_TURN and (output == ASK or overview.unechoed_low)
        return useful and allows(call, slot, ASK)
    if output == CHOOSE:
        return slot.rival_chance >= WORTH_ASKING and allows(call, slot, CHOOSE)
    if output == CONFIRM and slot.level == HIGH:
        # A name, say, is too rare a wish for training to show when to trust it.
        useful = 1 - slot.chance - slot.any_chance >= WORTH_A_TURN or call.matches == 0
        return useful and (slot.askable or slot.strength < CLEAR) and allows(call, slot, CONFIRM)
    if output == CONFIRM:
        likely = slot.chance >= WORTH_ASKING and not (call.hurried or call.standing)
        return (slot.owed or likely) and allows(call, slot, CONFIRM)
    return output == RELAX and allows(call, slot, RELAX)


@compiled
def _draw(passes: Records[Pass], top: float, luck: float) -> tuple[int, int]:
    """Turn the allowed outputs into chances, and draw one. Returns its pass and its output."""
    total = 0.0
    for record in passes:
        for output in range(OUTPUTS):
            if record.chances[output]:
                record.chances[output] = math.exp(record.units[LAYERS, output] - top)
                total += record.chances[output]
    best = choice = NONE
    for s in range(len(passes)):
        for output in range(OUTPUTS):
            passes[s].chances[output] /= total
            if passes[s].chances[output] and luck >= 0:
                best, choice = s, output
                luck -= passes[s].chances[output]
    return best, choice
