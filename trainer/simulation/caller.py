"""The simulated caller: habits of speech, in the service of a goal.

At each turn the habits give a *move*, `answer + 2 * correct + 4 * extra`: whether to answer the
question, whether to put right what was misheard, and how many more wishes to volunteer. The goal
supplies the values, so the caller stays true to it. Hand-set and learned callers differ only in
their table of habits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.runtime.dialogue.compiled import Int, Ints, Records, compiled, entry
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
    OFFER,
    RELAX,
    YES,
    Call,
    Concept,
    Domain,
    Slot,
)
from askwise.runtime.settings import Caller
from askwise.trainer.simulation.chance import Dice, below, draw, uniform
from askwise.trainer.simulation.goals import (
    Population,
    SlotGoal,
    imagine,
    objection,
    rethink,
    satisfies,
    some_wish,
)

ANSWER, CORRECT, EXTRA = 1, 2, 4
MOVES = 16
MOST_SAID = 12  # concepts in one utterance
HANGS_UP, PICKS = -1, -2
CURIOUS = 0.2  # the chance of a question about the rows on offer, which is nothing to the search
SWAPS = 0.4  # of callers who stay on when nothing matches, those who ask for something else
FRANK = 0.6  # of tolerant callers, those who say unasked what they do not care about
SECOND_THOUGHTS = 5  # how much likelier a change of mind is on hearing what there is


class Mind:
    """What the caller keeps from turn to turn."""

    temper: Int
    last_move: Int
    spoken: Int  # concepts in the utterance so far


class SimulatedCaller(NamedTuple):
    """One caller during a call."""

    dice: Dice
    mind: Mind
    goal: Records[SlotGoal]
    said: Records[Concept]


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
def dial(callers: Population, domain: Domain, speaker: SimulatedCaller) -> None:
    """Become a new caller, with a new goal."""
    speaker.mind.temper, speaker.mind.last_move = below(speaker.dice, len(callers.tempers)), 0
    imagine(speaker.dice, callers, speaker.mind.temper, domain, speaker.goal)


@entry
def reply(
    callers: Population,
    domain: Domain,
    speaker: SimulatedCaller,
    call: Call,
    slots: Records[Slot],
    offer: Ints,
) -> int:
    """Answer the call's prompt into `said`. Returns how many concepts, or HANGS_UP or PICKS."""
    dice, mind, goal, _ = speaker
    temper, action, asked = callers.tempers[mind.temper], call.action, call.slot
    mind.spoken = 0
    if action == OFFER:
        return _react(callers, domain, speaker, slots, offer)
    stumped = action == ASK and goal[asked].option == ANY and call.stalls == 0
    if uniform(dice) < temper.silent + stumped * temper.stumped:
        return 0

    wrong = _misheard(callers, speaker, call, slots)
    if action == NO_MATCH and wrong == NONE:
        return _concede(callers, domain, speaker, slots)
    left, echoed = 0, NONE
    for s in range(len(goal)):
        left += (goal[s].option != ANY) & (not goal[s].told)
        echoed = s if slots[s].echoed and slots[s].stated == goal[s].option else echoed
    habits = callers.habits[temper.habits, action, int(wrong != NONE), min(left, 2)]
    move = mind.last_move = draw(dice, habits[mind.last_move if len(habits) > 1 else 0])

    swaps = action == RELAX and wrong == NONE and goal[asked].flexible and goal[asked].told
    if move & ANSWER and swaps and uniform(dice) < SWAPS * temper.persist:
        _change_mind(callers, domain, speaker, asked)
    elif move & ANSWER and asked != NONE:
        _answer(speaker, action, asked, slots[asked].stated, wrong == asked)
    if move & CORRECT and wrong != NONE:
        _correct(speaker, action, wrong, slots[wrong].stated)
    elif action == ASK and wrong == NONE and echoed != NONE and uniform(dice) < 0.06:
        _agree(speaker, echoed)
    if uniform(dice) < temper.change:
        _change_mind(callers, domain, speaker, below(dice, len(goal)))
    for _ in range(move // EXTRA):
        s = some_wish(dice, goal, left == 0)
        if s != NONE:
            _tell(speaker, s)
    s, frank = below(dice, len(goal)), FRANK * temper.tolerant  # "any brand", unasked
    if move >= EXTRA and goal[s].option == ANY and slots[s].askable and uniform(dice) < frank:
        _tell(speaker, s)
    for s in range(len(goal)):  # an unusual wish is what they called to say
        unasked = not (slots[s].askable or (slots[s].budget and temper.budget > 0))
        if unasked and goal[s].option != ANY and not goal[s].told:
            _tell(speaker, s)
    return mind.spoken


@compiled
def _misheard(
    callers: Population, speaker: SimulatedCaller, call: Call, slots: Records[Slot]
) -> int:
    """The slot whose value the caller hears to be wrong, that of the question first; or NONE."""
    temper, wrong = callers.tempers[speaker.mind.temper], NONE
    for s in range(len(slots)):
        slot, wish = slots[s], speaker.goal[s].option
        offered = call.action == CHOOSE and s == call.slot and slot.rival == wish
        if slot.stated == NONE or slot.stated == wish or offered:
            continue
        missed = slot.echoed and uniform(speaker.dice) >= temper.notice
        tolerated = wish == ANY and call.action < RELAX and uniform(speaker.dice) < temper.tolerant
        if not (missed or tolerated) and (wrong == NONE or s == call.slot):
            wrong = s
    return wrong


@compiled
def _answer(speaker: SimulatedCaller, action: int, s: int, stated: int, wrong: bool) -> None:
    wish = speaker.goal[s]
    if action == RELAX:
        agrees = wish.option == ANY or (wish.flexible and not wrong)
        wish.option = ANY if agrees else wish.option
        _say(speaker, YES if agrees else NO, NONE, NONE)
    elif action != CONFIRM:
        _tell(speaker, s)
    elif wrong:
        _say(speaker, NO, NONE, NONE)
    elif stated == wish.option:
        _agree(speaker, s)
    elif uniform(speaker.dice) < 0.5:  # they have no wish: "that will do", or "I don't mind"
        _say(speaker, YES, NONE, NONE)
    else:
        _tell(speaker, s)


@compiled
def _agree(speaker: SimulatedCaller, s: int) -> None:
    """Say "yes", or "yes, a Dell", or just "a Dell"."""
    speaker.goal[s].told, manner = True, uniform(speaker.dice)
    if manner < 0.85:
        _say(speaker, YES, NONE, NONE)
    if manner > 0.7:
        _tell(speaker, s)


@compiled
def _correct(speaker: SimulatedCaller, action: int, s: int, misheard: int) -> None:
    """Say "not Dell, HP", or "no, HP", or "HP"; and to an echo now and then just "no"."""
    manner = uniform(speaker.dice)
    if manner < 0.2 and misheard != ANY:
        _say(speaker, DENY, s, misheard)
    elif manner < 0.5 and action == ASK:
        _say(speaker, NO, NONE, NONE)
    if not (0.4 < manner < 0.5 and action == ASK):
        _tell(speaker, s)


@compiled
def _concede(
    callers: Population, domain: Domain, speaker: SimulatedCaller, slots: Records[Slot]
) -> int:
    """Nothing meets the goal: drop a wish, or swap one for another, or else hang up."""
    for s in range(len(slots)):
        if speaker.goal[s].flexible and slots[s].stated > ANY:
            speaker.goal[s].option = ANY
            _tell(speaker, s)
            return speaker.mind.spoken
    s, temper = some_wish(speaker.dice, speaker.goal, True), callers.tempers[speaker.mind.temper]
    if s != NONE and uniform(speaker.dice) < SWAPS * temper.persist:
        _change_mind(callers, domain, speaker, s)
    return speaker.mind.spoken or HANGS_UP


@compiled
def _react(
    callers: Population, domain: Domain, speaker: SimulatedCaller, slots: Records[Slot], offer: Ints
) -> int:
    """To an offer: ask about it, pick, think again, say what is wrong, say "no", or leave."""
    dice, mind, goal, _ = speaker
    temper = callers.tempers[mind.temper]
    if offer[0] == NONE:  # there are no others, so only a wrong value can be to blame
        for s in range(len(goal)):
            if slots[s].stated > ANY and slots[s].stated != goal[s].option:
                _tell(speaker, s)
        return mind.spoken or HANGS_UP
    if uniform(dice) < CURIOUS:
        return 0
    if satisfies(domain, goal, offer):
        if uniform(dice) < SECOND_THOUGHTS * temper.change:
            _change_mind(callers, domain, speaker, max(some_wish(dice, goal, True), 0))
        return mind.spoken or PICKS
    if uniform(dice) >= temper.persist:
        return HANGS_UP
    explains = uniform(dice) < temper.explain
    if not explains or uniform(dice) < 0.3:
        _say(speaker, NO, NONE, NONE)
    if explains:
        _tell(speaker, objection(domain, goal, offer[0]))
    return mind.spoken


@compiled
def _change_mind(callers: Population, domain: Domain, speaker: SimulatedCaller, s: int) -> None:
    if speaker.goal[s].told and not _mentions(speaker, s):
        temper = callers.tempers[speaker.mind.temper]
        rethink(speaker.dice, temper, callers, domain, speaker.goal, s)
        _tell(speaker, s)


@compiled
def _mentions(speaker: SimulatedCaller, s: int) -> bool:
    found = False
    for concept in speaker.said[: speaker.mind.spoken]:
        found |= concept.slot == s and concept.act == INFORM
    return found


@compiled
def _tell(speaker: SimulatedCaller, s: int) -> None:
    speaker.goal[s].told = True
    if not _mentions(speaker, s):
        _say(speaker, INFORM, s, speaker.goal[s].option)


@compiled
def _say(speaker: SimulatedCaller, act: int, s: int, option: int) -> None:
    if speaker.mind.spoken < MOST_SAID:
        concept = speaker.said[speaker.mind.spoken]
        concept.act, concept.slot, concept.option = act, s, option
        speaker.mind.spoken += 1
