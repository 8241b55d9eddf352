"""The belief: a posterior over what the caller wants, which knows what the catalogue holds.

A caller is taken to have some row in mind. For each slot they do not care, or want that row's
value, or now and then a stray one, which is how goals come to be out of stock. What was heard
enters as a likelihood ratio for each candidate value (see `ear`). Summing over the rows gives each
slot's posterior, so two values that no row combines cast doubt on each other.
"""

import math

import numpy as np

from askwise.runtime.dialogue.bitsets import add_where, count, sum_where
from askwise.runtime.dialogue.compiled import Floats, compiled
from askwise.runtime.dialogue.policy import TRIES, Thresholds
from askwise.runtime.dialogue.state import (
    ANY,
    CANDIDATES,
    HIGH,
    LOW,
    NONE,
    UNKNOWN,
    Call,
    Dialogue,
    Domain,
    Slot,
    settle,
)

# The posteriors from which a value is HIGH or LOW. A policy may still confirm a HIGH one.
HIGH_FROM, LOW_FROM = 0.8, 0.3
HIGH_IF_CLEAR, HIGH_IF_FAINT, LOW_IF_SAID = 0.55, 0.85, 0.05  # for what a top hypothesis held
CLEAR = 0.8999  # the confidence from which a value is clearly heard: 0.9, in single precision
FAINT = 0.45  # the one below which it counts as faint, unless the call's other scores are as low
# A value this likely by ear is never passed over, whatever the catalogue says.
PLAIN, PLAIN_IF_CLEAR = 0.5, 0.03


@compiled
def popularity(domain: Domain, slot: Slot, c: int) -> tuple[float, float]:
    """A candidate's share of the rows, and of the callers who have a wish for its slot.

    The second follows the first within bounds: a rare value is still wanted by someone, and
    a wide range is no likelier to be asked for than a common value.
    """
    stock = count(domain.sets[slot.candidates[c]]) / domain.codes.shape[1]
    return stock, min(max(stock, 0.4 / slot.vocabulary), 3.0 / slot.vocabulary, 0.9)


@compiled
def believe(limits: Thresholds, domain: Domain, dialogue: Dialogue) -> None:
    """Weigh every row by the evidence, and give each slot its posterior and level."""
    call, slots, _, _, _, weights, fits = dialogue
    for s in range(len(slots)):
        if slots[s].candidates[1] != NONE:
            fit = fits[s]
            floor = _fit(limits, domain, slots[s], fit)
            total = np.float32(0)
            for row in range(len(weights)):
                fit[row] = max(fit[row], floor)
                weights[row] *= fit[row]
                total += weights[row]
            for row in range(len(weights)):
                weights[row] *= np.float32(1) / total
    for s in range(len(slots)):
        _marginal(limits, domain, call, slots[s], weights, fits[s])


@compiled
def _terms(limits: Thresholds, domain: Domain, slot: Slot, c: int) -> tuple[float, float, float]:
    """A candidate's prior, and its likelihood for a row outside it and the more for one inside."""
    stock, wanted = popularity(domain, slot, c)
    mass = (1 - slot.dont_care) * wanted * math.exp(slot.evidence[c])
    if stock == 0:
        return wanted, mass, 0.0
    return wanted, mass * limits.stray, mass * (1 - limits.stray) / stock


@compiled
def _fit(limits: Thresholds, domain: Domain, slot: Slot, fit: Floats) -> np.float32:
    """The likelihood of the slot's evidence for each row. Returns the least that it can be."""
    cares = 1 - slot.dont_care
    unmentioned = cares * (1 - limits.stray)  # the row's own value, never heard
    floor = slot.dont_care * math.exp(slot.evidence[ANY]) + cares * limits.stray
    for c in range(1, CANDIDATES):
        if slot.candidates[c] != NONE:
            wanted, outside, _ = _terms(limits, domain, slot, c)
            floor += outside - cares * limits.stray * min(wanted, 1 / CANDIDATES)
    for row in range(len(fit)):
        fit[row] = floor + unmentioned
    for c in range(1, CANDIDATES):
        if slot.candidates[c] != NONE:
            inside = _terms(limits, domain, slot, c)[2]
            add_where(domain.sets[slot.candidates[c]], fit, inside - unmentioned)
    return np.float32(floor)


@compiled
def _marginal(
    limits: Thresholds, domain: Domain, call: Call, slot: Slot, weights: Floats, fit: Floats
) -> None:
    indifferent = slot.dont_care * math.exp(slot.evidence[ANY])
    by_ear = indifferent + 1 - slot.dont_care  # the total likelihood, without the other slots
    total = np.float32(1 / by_ear)
    if slot.candidates[1] != NONE:
        total = np.float32(0)
        for row in range(len(fit)):
            fit[row] = weights[row] / fit[row]  # what the other slots say of the row
            total += fit[row]

    value, chance, rival, rival_chance, by_said, said_chance = NONE, 0.0, NONE, 0.0, 0.0, 0.0
    for c in range(1, CANDIDATES):
        option = slot.candidates[c]
        if option != NONE:
            wanted, outside, inside = _terms(limits, domain, slot, c)
            posterior = min(
                outside * float(total) + inside * sum_where(domain.sets[option], fit), 1.0
            )
            standing = slot.evidence[c] > 0 or option == slot.said  # something speaks for it
            if standing and posterior > chance:
                value, chance, rival, rival_chance = option, posterior, value, chance
            elif standing and posterior > rival_chance:
                rival, rival_chance = option, posterior
            mass = (1 - slot.dont_care) * wanted * math.exp(slot.evidence[c])
            by_ear += mass - (1 - slot.dont_care) * min(wanted, 1 / CANDIDATES)
            if option == slot.said:
                by_said, said_chance = mass, posterior

    if slot.checks >= TRIES - 1 and slot.confidence >= CLEAR:  # put back twice, and never denied
        slot.agreed |= slot.value == slot.said
    plain = by_said > (PLAIN_IF_CLEAR if slot.confidence >= CLEAR else PLAIN) * by_ear
    plain |= slot.said > ANY and (slot.agreed or (slot.promised and slot.value == slot.said))
    if plain and value != slot.said:
        value, chance, rival, rival_chance = slot.said, said_chance, value, chance
    slot.rival, slot.rival_chance = rival, rival_chance
    slot.any_chance = min(indifferent * float(total), 1.0)
    if slot.mentioned and not plain and _level(call, slot, ANY, slot.any_chance) == HIGH:
        settle(call, slot, ANY, HIGH, slot.any_chance)
    else:
        settle(call, slot, value, max(_level(call, slot, value, chance), LOW * plain), chance)
        contested = slot.promised and slot.said > ANY and slot.said == rival
        clashes = slot.confidence >= CLEAR and by_said > HIGH_FROM * by_ear  # with the catalogue
        slot.tied |= slot.level == LOW and (contested or clashes)
        slot.owed &= value == slot.said or slot.tied  # a guess from lower down obliges no one


@compiled
def shaky(call: Call, slot: Slot, chance: float) -> bool:
    """Whether what was said was too faint to go by. One score alone does not show the scale."""
    if call.scored == 1:
        return slot.confidence < FAINT
    return slot.confidence < FAINT * call.most_confidence and chance < HIGH_IF_FAINT


@compiled
def _level(call: Call, slot: Slot, option: int, chance: float) -> int:
    if option != slot.said:
        return HIGH if chance >= HIGH_FROM else LOW if chance >= LOW_FROM else UNKNOWN
    high = chance >= (HIGH_IF_CLEAR if slot.confidence >= CLEAR else HIGH_FROM)
    if (slot.agreed and option > ANY) or (high and not shaky(call, slot, chance)):
        return HIGH
    return LOW if chance >= LOW_IF_SAID else UNKNOWN
