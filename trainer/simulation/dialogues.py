"""Whole simulated dialogues: the caller, the recogniser and the core in a loop, and their cost."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.runtime.dialogue.compiled import Byte, Flag, Float, Int, Records, compiled, entry
from askwise.runtime.dialogue.manager import GREEDILY, NOTES_PER_SLOT, advance
from askwise.runtime.dialogue.network import Note
from askwise.runtime.dialogue.policy import TABLE, Policy
from askwise.runtime.dialogue.state import (
    CHOOSE,
    CONFIRM,
    GIVE_UP,
    NONE,
    OFFER,
    OFFERED,
    QUERY,
    Call,
    Concept,
    Dialogue,
    Domain,
    Outlook,
    Slot,
)
from askwise.trainer.simulation.caller import HANGS_UP, Callers, Mind, Wish, imagine, reply, suits
from askwise.trainer.simulation.chance import Dice, below, uniform
from askwise.trainer.simulation.recognizer import MOST_HYPOTHESES, Recognizers, mishear

MOST_STEPS = 128  # in one dialogue: the greatest patience, with a query after every turn


class Weights(NamedTuple):
    """The fields of `settings.Cost`."""

    turn: float
    access: float
    row: float
    confidence: float
    satisfaction: float


class World(NamedTuple):
    """Everything that a policy is up against."""

    domain: Domain
    callers: Callers
    recognizers: Recognizers
    weights: Weights
    call: Records[Call]  # the state at the start of a dialogue
    slots: Records[Slot]


class Stage(NamedTuple):
    """The room that the caller and the recogniser work in."""

    dice: Dice
    mind: Mind
    wishes: Records[Wish]
    said: Records[Concept]
    heard: Records[Concept]


class Result:
    """How one dialogue went."""

    success: Flag  # the first offer held a row that met every wish the caller still had
    turns: Byte
    checks: Byte  # confirmations and choices
    cost: Float


class Step:
    """One action in one dialogue."""

    state: Int  # the table's state before it, for the table only
    cost: Float
    action: Byte
    slot: Byte
    turn: Byte
    repeated: Flag  # nothing was heard, so this was not the policy's choice
    explored: Flag
    last: Flag


@entry
def simulate(
    world: World,
    policy: Policy,
    dialogue: Dialogue,
    stage: Stage,
    seeds: NDArray[np.uint64],
    explore: float,
    results: Records[Result],
    steps: Records[Step],
    notes: Records[Note],
) -> tuple[int, int, int]:
    """Run a dialogue for each seed, up to its first offer. `explore` is the chance at each step.

    Steps and notes are kept if there is room for more than one dialogue's, and the run stops early
    when that room is used up. Returns how many results, steps and notes there are.
    """
    call, slots = dialogue.call, dialogue.slots
    dice, mind, wishes, said, heard = stage
    domain, callers, (engines, channels), weights = world[:4]
    turn_room = NOTES_PER_SLOT * len(slots)
    keep_steps, keep_notes = len(steps) > MOST_STEPS, len(notes) > turn_room
    hypotheses = 1 if policy.kind == TABLE else MOST_HYPOTHESES  # the table has no use for more
    stepped = noted = 0

    for d in range(len(seeds)):
        stepped *= keep_steps
        if stepped + MOST_STEPS > len(steps) or noted + keep_notes * 64 * turn_room > len(notes):
            return d, stepped, noted
        dice.seed = seeds[d]
        mind.temper, mind.last_move = below(dice, len(callers.tempers)), 0
        temper, e = callers.tempers[mind.temper], below(dice, len(engines))
        imagine(dice, callers, mind, domain.codes, wishes)
        _begin(world.call[0], world.slots, call, slots)
        result, size = results[d], 0
        result.success, result.checks, result.cost = False, 0, 0.0

        while True:
            step = steps[stepped]
            step.explored = explore > 0 and uniform(dice) < explore
            luck = uniform(dice) if step.explored else GREEDILY
            advance(policy, domain, dialogue, heard[:size], notes[noted:], luck)
            step.action, step.slot, step.turn = call.action, call.slot, call.turns
            step.repeated, step.state = dialogue.outlook.repeated, dialogue.outlook.state
            if keep_notes:
                _label(notes[noted : noted + dialogue.outlook.notes], wishes, stepped)
                noted += dialogue.outlook.notes
            stepped += 1

            consulted = policy.kind != TABLE and call.turns > 0 and not step.repeated
            cost = weights.access * (consulted or call.action == QUERY)
            step.last = call.action == OFFER or call.action == GIVE_UP
            if call.action == OFFER:
                result.success = _satisfies(domain, dialogue.outlook, wishes)
                cost += weights.row * min(call.matches, OFFERED)
                cost -= weights.satisfaction * result.success
            elif call.action < OFFER:
                spoken = HANGS_UP
                if call.turns < temper.patience:
                    action, asked = call.action, call.slot
                    spoken = reply(dice, callers, domain, mind, wishes, action, asked, slots, said)
                step.last = spoken == HANGS_UP
                if not step.last:
                    size = mishear(
                        dice,
                        engines[e],
                        channels[e],
                        callers.first,
                        said[:spoken],
                        hypotheses,
                        heard,
                    )
                    confidence = heard[0].confidence if size and heard[0].rank == 0 else 0.0
                    cost += weights.turn - weights.confidence * confidence
                    result.checks += CONFIRM <= call.action <= CHOOSE
            step.cost = cost
            result.cost += cost
            if step.last:
                break
        result.turns = call.turns
    return len(seeds), stepped, noted


@compiled
def _begin(opening: Call, blanks: Records[Slot], call: Call, slots: Records[Slot]) -> None:
    call.action, call.slot, call.result = opening.action, opening.slot, opening.result
    call.greeted, call.stalls, call.turns, call.matches, call.scored = False, 0, 0, 0, 0
    call.total_confidence = call.most_confidence = 0.0
    call.least_confidence = opening.least_confidence
    for s in range(len(slots)):
        slots[s] = blanks[s]


@compiled
def _satisfies(domain: Domain, outlook: Outlook, wishes: Records[Wish]) -> bool:
    met = False
    for row in outlook.offer:
        met = met or (row != NONE and suits(domain.sets, wishes, row))
    return met


@compiled
def _label(notes: Records[Note], wishes: Records[Wish], step: int) -> None:
    for note in notes:
        note.step = step
        note.wanted = note.option != NONE and note.option == wishes[note.slot].option
