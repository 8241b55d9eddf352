"""What a simulated caller wants: a wish for some of the slots, which some row usually meets."""

from typing import NamedTuple

from askwise.runtime.dialogue.bitsets import holds
from askwise.runtime.dialogue.compiled import Flag, Float, Floats, Int, Ints, Records, compiled
from askwise.runtime.dialogue.state import ANY, NONE, Domain
from askwise.trainer.simulation.chance import Dice, below, draw, uniform

# The forms of a wish. A slot's options are numbered form by form, and it may lack some forms.
EXACT, EITHER, EXCEPT, AT_LEAST, AT_MOST, PREFER = range(6)
FORMS = 6
CEILINGS = 0.75  # of wishes for that price, from callers who give bounds at all
ATTEMPTS = 50  # to find a row that goes with a caller's other wishes


class Temper:
    """One kind of caller. The fields are those of `settings.Caller`."""

    altered: Float
    budget: Float
    bounds: Float
    preferences: Float
    alternatives: Float
    exclusions: Float
    silent: Float
    stumped: Float
    notice: Float
    tolerant: Float
    change: Float
    persist: Float
    explain: Float
    patience: Int
    habits: Int  # which table of habits


class SlotGoal:
    """What the caller wants of one slot."""

    option: Int
    told: Flag
    flexible: Flag  # would drop it if asked


class Population(NamedTuple):
    """All the callers of a world."""

    tempers: Records[Temper]
    dont_care: Floats  # [temper, slot]
    keenest: Floats  # [temper, slot]: the chance of being the one sure wish, cumulative
    relax: Floats  # [temper, slot]: the chance of being willing to drop a wish
    habits: Floats  # [table, prompt, misheard, left, last move or 0, move], cumulative
    first: Ints  # [slot, form]: the first option of each form, and then one past the slot's last
    budget: int  # the slot of a price that is not asked about, or NONE


@compiled
def imagine(
    dice: Dice, callers: Population, t: int, domain: Domain, goal: Records[SlotGoal]
) -> None:
    """Draw a goal for temper `t`: wishes that a random row meets. One may then be altered."""
    row, temper, first = below(dice, len(domain.products)), callers.tempers[t], callers.first
    keen = draw(dice, callers.keenest[t])  # a caller with no wish at all would not call
    for s in range(len(goal)):
        cares = (uniform(dice) >= callers.dont_care[t, s]) | (s == keen)
        goal[s].option = _wish_for(dice, temper, callers, domain, s, row) if cares else ANY
        goal[s].told, goal[s].flexible = False, uniform(dice) < callers.relax[t, s]
    if uniform(dice) < temper.altered:
        s = some_wish(dice, goal, False)
        if s != NONE:
            goal[s].option = some_option(dice, first, s, form_of(first, s, goal[s].option))


@compiled
def rethink(
    dice: Dice, temper: Temper, callers: Population, domain: Domain, goal: Records[SlotGoal], s: int
) -> None:
    """Swap a wish for one that goes with the others or, if none is found, drop it."""
    goal[s].option = ANY
    for _ in range(ATTEMPTS):
        row = below(dice, len(domain.products))
        if objection(domain, goal, row) == NONE:
            goal[s].option = _wish_for(dice, temper, callers, domain, s, row)
            return


@compiled
def objection(domain: Domain, goal: Records[SlotGoal], row: int) -> int:
    """The first slot whose wish a row fails, or NONE if the row suits the caller."""
    for s in range(len(goal)):
        if not holds(domain.sets[goal[s].option], row):
            return s
    return NONE


@compiled
def satisfies(domain: Domain, goal: Records[SlotGoal], offer: Ints) -> bool:
    met = False
    for row in offer:
        met = met or (row != NONE and objection(domain, goal, row) == NONE)
    return met


@compiled
def some_wish(dice: Dice, goal: Records[SlotGoal], told: bool) -> int:
    """A slot at random that the caller has a wish for, told or untold; or NONE."""
    among = 0
    for wish in goal:
        among += (wish.option != ANY) & (wish.told == told)
    place = below(dice, among)
    for s in range(len(goal)):
        place -= (goal[s].option != ANY) & (goal[s].told == told)
        if place < 0:
            return s
    return NONE


@compiled
def form_of(first: Ints, s: int, option: int) -> int:
    form = EXACT
    while option >= first[s, form + 1] and form < FORMS - 1:
        form += 1
    return form


@compiled
def some_option(dice: Dice, first: Ints, s: int, form: int) -> int:
    """One of a slot's options at random, of a form or, if the slot lacks that, an exact one."""
    form = form if first[s, form + 1] > first[s, form] else EXACT
    return int(first[s, form]) + below(dice, first[s, form + 1] - first[s, form])


@compiled
def _wish_for(
    dice: Dice, temper: Temper, callers: Population, domain: Domain, s: int, row: int
) -> int:
    """A wish that a row meets: its own value, or a looser one in a form that the caller likes."""
    code, first = domain.codes[s, row], callers.first
    if code == NONE:
        return ANY
    luck, numeric = uniform(dice), first[s, PREFER + 1] > first[s, PREFER]
    if numeric and luck < temper.preferences:
        form = PREFER
    elif s == callers.budget and temper.bounds > 0 and luck < CEILINGS:
        form = AT_MOST
    elif numeric and luck < temper.preferences + temper.bounds:
        form = AT_LEAST if uniform(dice) < 0.5 else AT_MOST
    elif luck > 1 - temper.alternatives:
        form = EITHER
    elif luck > 1 - temper.alternatives - temper.exclusions:
        form = EXCEPT
    else:
        return int(first[s, EXACT] + code)

    best = NONE  # the tightest of a few that the row meets
    for _ in range(1 if form == PREFER else 4):
        option = some_option(dice, first, s, form)
        tighter = best == NONE or domain.options[option].stock < domain.options[best].stock
        best = option if tighter and holds(domain.sets[option], row) else best
    return best if best != NONE else int(first[s, EXACT] + code)
