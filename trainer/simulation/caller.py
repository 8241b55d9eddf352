"""The simulated caller: a goal, and habits of speech.

At each turn the habits give a *move*, `answer + 2 * correct + 4 * extra`: whether to answer the
question, whether to put right what was misheard, and how many more wishes to volunteer. The goal
supplies the values, so the caller stays true to it. Hand-set and learned callers differ only in
their table of habits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.runtime.dialogue.bitsets import holds
from askwise.runtime.dialogue.compiled import (
    Bits,
    Flag,
    Float,
    Floats,
    Int,
    Ints,
    Records,
    compiled,
    entry,
)
from askwise.runtime.dialogue.state import (
    ANY,
    ASK,
    CHOOSE,
    CONFIRM,
    DENY,
    GREET,
    INFORM,
    NO,
    NO_MATCH,
    NONE,
    RELAX,
    YES,
    Concept,
    Domain,
    Slot,
    constrains,
)
from askwise.runtime.settings import Caller
from askwise.trainer.simulation.chance import Dice, below, draw, uniform

ANSWER, CORRECT, EXTRA = 1, 2, 4
MOVES = 16
MOST_SAID = 10  # concepts in one utterance
HANGS_UP = -1


class Temper:
    """One kind of caller. The fields are those of `settings.Caller`."""

    altered: Float
    relax: Float
    change: Float
    patience: Int
    habits: Int  # which table of habits


class Wish:
    """What the caller wants of one slot."""

    option: Int
    told: Flag
    flexible: Flag  # would drop it if asked


class Mind:
    """What the caller keeps from turn to turn."""

    temper: Int
    last_move: Int
    said: Int  # concepts in the utterance so far


class Callers(NamedTuple):
    """All the callers of a world."""

    tempers: Records[Temper]
    dont_care: Floats  # [temper, slot]
    keenest: Floats  # [temper, slot]: the chance of being the one sure wish, cumulative
    habits: Floats  # [table, prompt, misheard, left, last move or 0, move], cumulative
    first: Ints  # the option of each slot's first value, then one past the last option


def hand_set_habits(caller: Caller) -> NDArray[np.float64]:
    """The chance of each move, by [prompt, misheard, left, 1, move], for independent choices."""
    opening, volunteer = caller.opening or 0.0, caller.volunteer or 0.0
    answer, correct = caller.answer or 0.0, caller.correct or 0.0
    prompt, misheard, left, _, move = np.indices((NO_MATCH + 1, 2, 3, 1, MOVES))
    talkative = np.where(prompt == GREET, opening, volunteer / 3) * np.where(left, 1, 0.3)
    extra = move // EXTRA
    volunteers = np.choose(extra, (1, 3, 3, 1)) * talkative**extra * (1 - talkative) ** (3 - extra)
    answers = np.where(move & ANSWER, answer, 1 - answer)
    corrects = np.where(move & CORRECT, correct * misheard, 1 - correct * misheard)
    habits: NDArray[np.float64] = volunteers * answers * corrects
    return habits


@entry
def imagine(dice: Dice, callers: Callers, mind: Mind, codes: Ints, wishes: Records[Wish]) -> None:
    """Draw a goal: some of a row's values, one of which may then be altered."""
    row = below(dice, codes.shape[1])
    temper, first = callers.tempers[mind.temper], callers.first
    keen = draw(dice, callers.keenest[mind.temper])  # a caller with no wish at all would not call
    for s in range(len(wishes)):
        cares = (uniform(dice) >= callers.dont_care[mind.temper, s]) | (s == keen)
        wishes[s].option = _option(first, codes, s, row) if cares else ANY
        wishes[s].told, wishes[s].flexible = False, uniform(dice) < temper.relax
    if uniform(dice) < temper.altered:
        s = _some_wish(dice, wishes, False)
        if s != NONE:
            wishes[s].option = first[s] + below(dice, first[s + 1] - first[s])


@compiled
def suits(sets: Bits, wishes: Records[Wish], row: int) -> bool:
    """Whether a row meets every wish that the caller still has."""
    met = True
    for wish in wishes:
        met &= holds(sets[wish.option], row)
    return met


@entry
def reply(
    dice: Dice,
    callers: Callers,
    domain: Domain,
    mind: Mind,
    wishes: Records[Wish],
    action: int,
    asked: int,
    slots: Records[Slot],
    said: Records[Concept],
) -> int:
    """Answer a prompt into `said`. Returns how many concepts that is, or HANGS_UP."""
    temper = callers.tempers[mind.temper]
    wrong, echoed, left = NONE, NONE, 0
    for s in range(len(wishes)):
        slot, wish = slots[s], wishes[s]
        stated = slot.echoed | ((s == asked) & (action > ASK))
        stated |= (action == NO_MATCH) & constrains(slot)
        offered = (action == CHOOSE) & (s == asked) & (slot.rival == wish.option)
        if stated and slot.value != wish.option and not offered and (wrong == NONE or s == asked):
            wrong = s
        echoed = s if slot.echoed else echoed
        left += (wish.option != ANY) & (not wish.told)
    habits = callers.habits[temper.habits, action, int(wrong != NONE), min(left, 2)]
    move = mind.last_move = draw(dice, habits[mind.last_move if len(habits) > 1 else 0])

    mind.said = 0
    if action == NO_MATCH and wrong == NONE:
        return _concede(mind, wishes, slots, said)
    if move & ANSWER and asked != NONE:
        _answer(dice, mind, wishes[asked], action, asked, wrong == asked, said)
    if move & CORRECT and wrong != NONE:
        _correct(dice, mind, wishes[wrong], action, wrong, slots[wrong].value, said)
    elif action == ASK and wrong == NONE and echoed != NONE and uniform(dice) < 0.06:
        _agree(dice, mind, wishes[echoed], echoed, said)
    if uniform(dice) < temper.change:
        _change_mind(dice, callers.first, domain, mind, wishes, said)
    for _ in range(move // EXTRA):
        s = _some_wish(dice, wishes, left == 0)
        if s != NONE:
            _tell(mind, wishes[s], s, said)
    return mind.said


@compiled
def _answer(
    dice: Dice, mind: Mind, wish: Wish, action: int, s: int, wrong: bool, said: Records[Concept]
) -> None:
    if action == RELAX:
        agrees = wish.option == ANY or (wish.flexible and not wrong)
        wish.option = ANY if agrees else wish.option
        _say(mind, said, YES if agrees else NO, NONE, NONE)
    elif action != CONFIRM:
        _tell(mind, wish, s, said)
    elif wrong:
        _say(mind, said, NO, NONE, NONE)
    else:
        _agree(dice, mind, wish, s, said)


@compiled
def _agree(dice: Dice, mind: Mind, wish: Wish, s: int, said: Records[Concept]) -> None:
    """Say "yes", or "yes, a Dell", or just "a Dell"."""
    wish.told, manner = True, uniform(dice)
    if manner < 0.85:
        _say(mind, said, YES, NONE, NONE)
    if manner > 0.7:
        _tell(mind, wish, s, said)


@compiled
def _correct(
    dice: Dice, mind: Mind, wish: Wish, action: int, s: int, misheard: int, said: Records[Concept]
) -> None:
    """Say "not Dell, HP", or "no, HP", or "HP"; and to an echo now and then just "no"."""
    manner = uniform(dice)
    if manner < 0.2:
        _say(mind, said, DENY, s, misheard)
    elif manner < 0.5 and action == ASK:
        _say(mind, said, NO, NONE, NONE)
    if not (0.4 < manner < 0.5 and action == ASK):
        _tell(mind, wish, s, said)


@compiled
def _concede(
    mind: Mind, wishes: Records[Wish], slots: Records[Slot], said: Records[Concept]
) -> int:
    """Nothing meets the goal: drop a wish, or hang up."""
    for s in range(len(wishes)):
        if wishes[s].flexible and constrains(slots[s]):
            wishes[s].option = ANY
            _tell(mind, wishes[s], s, said)
            return mind.said
    return HANGS_UP


@compiled
def _change_mind(
    dice: Dice,
    first: Ints,
    domain: Domain,
    mind: Mind,
    wishes: Records[Wish],
    said: Records[Concept],
) -> None:
    """Drop a wish told earlier, or swap it for one that goes with the others."""
    s = below(dice, len(wishes))
    wish = wishes[s]
    if wish.told and not _mentions(mind, said, s):
        wish.option = ANY
        for _ in range(50):
            row = below(dice, domain.codes.shape[1])
            if suits(domain.sets, wishes, row):
                wish.option = _option(first, domain.codes, s, row)
                break
        _tell(mind, wish, s, said)


@compiled
def _some_wish(dice: Dice, wishes: Records[Wish], told: bool) -> int:
    """A slot at random that the caller has a wish for, told or untold; or NONE."""
    among = 0
    for wish in wishes:
        among += (wish.option != ANY) & (wish.told == told)
    place = below(dice, among)
    for s in range(len(wishes)):
        place -= (wishes[s].option != ANY) & (wishes[s].told == told)
        if place < 0:
            return s
    return NONE


@compiled
def _option(first: Ints, codes: Ints, s: int, row: int) -> int:
    return ANY if codes[s, row] == NONE else int(first[s] + codes[s, row])


@compiled
def _mentions(mind: Mind, said: Records[Concept], s: int) -> bool:
    found = False
    for i in range(mind.said):
        found |= said[i].slot == s and said[i].act == INFORM
    return found


@compiled
def _tell(mind: Mind, wish: Wish, s: int, said: Records[Concept]) -> None:
    wish.told = True
    if not _mentions(mind, said, s):
        _say(mind, said, INFORM, s, wish.option)


@compiled
def _say(mind: Mind, said: Records[Concept], act: int, s: int, option: int) -> None:
    concept = said[mind.said]
    concept.act, concept.slot, concept.option = act, s, option
    mind.said += 1
