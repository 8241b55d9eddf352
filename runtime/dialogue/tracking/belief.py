"""The belief: a posterior over what the caller wants, which knows what the catalogue holds.

A caller is taken to have some row in mind. For each slot they do not care, or have a wish that the
row meets, or now and then a stray one, which is how goals come to be out of stock:

    P(ANY | row)  = dont_care
    P(wish | row) = (1 - dont_care) * popularity * (stray + (1 - stray) * [row meets it] / stock)

What was heard enters as a likelihood ratio for each candidate, against a wish never heard of.
Summing over the rows gives each slot's posterior, so two values that no row combines cast doubt on
each other.
"""

import math

import numpy as np

from askwise.runtime.dialogue.bitsets import add_where, sum_where
from askwise.runtime.dialogue.compiled import Floats, compiled
from askwise.runtime.dialogue.state import ANY, CANDIDATES, NONE, DialogueState, Domain, Slot


@compiled
def believe(stray: float, domain: Domain, dialogue: DialogueState) -> None:
    """Weigh every row by the evidence, and give each candidate its posterior."""
    slots, weights, fits = dialogue.slots, dialogue.weights, dialogue.fits
    for s in range(len(slots)):
        if slots[s].candidates[1] != NONE:
            _fit_rows(stray, domain, slots[s], fits[s])
            _multiply(weights, fits[s])
    for s in range(len(slots)):
        _marginalise(stray, domain, slots[s], weights, fits[s], dialogue.prospects[s].chances)


@compiled
def count_candidates(slot: Slot) -> int:
    listed = 1
    while listed < CANDIDATES and slot.candidates[listed] != NONE:
        listed += 1
    return listed


@compiled
def popularity(domain: Domain, slot: Slot, c: int) -> float:
    """A candidate's share of the callers who have a wish for its slot.

    It follows the share of the rows within bounds: a rare value is still wanted by someone, and a
    wide range is no likelier to be asked for than a common value.
    """
    stock = domain.options[slot.candidates[c]].stock
    return min(max(stock, 0.4 / slot.vocabulary), 3.0 / slot.vocabulary, 0.9)


@compiled
def _priors(stray: float, domain: Domain, slot: Slot, c: int) -> tuple[float, float]:
    """P(candidate | row) for a row that fails it, and how much more for a row that meets it."""
    stock = domain.options[slot.candidates[c]].stock
    prior = (1 - slot.dont_care) * popularity(domain, slot, c)
    if stock == 0:
        return prior, 0.0
    return prior * stray, prior * (1 - stray) / stock


@compiled
def _fit_rows(stray: float, domain: Domain, slot: Slot, fit: Floats) -> None:
    """The likelihood of the slot's evidence for each row.

    It is the sum over wishes of prior times ratio. The ratio of a wish never heard of is 1, and
    its prior is what the candidates leave.
    """
    cares, listed = 1 - slot.dont_care, count_candidates(slot)
    unheard_stray, unheard_own = cares * stray, cares * (1 - stray)
    floor = slot.dont_care * math.exp(slot.evidence[ANY])
    for c in range(1, listed):
        outside = _priors(stray, domain, slot, c)[0]
        floor += outside * math.exp(slot.evidence[c])
        unheard_stray -= outside
    floor += max(unheard_stray, 0.0)

    for row in range(len(fit)):
        fit[row] = floor + unheard_own
    for c in range(1, listed):
        inside = _priors(stray, domain, slot, c)[1]
        gain = inside * math.exp(slot.evidence[c]) - min(inside, unheard_own)
        add_where(domain.sets[slot.candidates[c]], fit, gain)
    least = np.float32(floor)  # candidates that overlap cannot take away more than there is
    for row in range(len(fit)):
        fit[row] = np.maximum(fit[row], least)


@compiled
def _multiply(weights: Floats, fit: Floats) -> None:
    total = np.float32(0)
    for row in range(len(weights)):
        weights[row] *= fit[row]
        total += weights[row]
    scale = np.float32(1) / total
    for row in range(len(weights)):
        weights[row] *= scale


@compiled
def _marginalise(
    stray: float, domain: Domain, slot: Slot, weights: Floats, fit: Floats, chances: Floats
) -> None:
    """Sum P(row | evidence) * P(candidate | row, evidence) over the rows. This uses `fit` up."""
    indifferent = slot.dont_care * math.exp(slot.evidence[ANY])
    if slot.candidates[1] == NONE:
        chances[ANY] = indifferent / (indifferent + 1 - slot.dont_care)
        return
    total = np.float32(0)
    for row in range(len(fit)):
        fit[row] = weights[row] / fit[row]  # what the other slots say of the row
        total += fit[row]
    chances[ANY] = min(indifferent * float(total), 1.0)
    for c in range(1, count_candidates(slot)):
        outside, inside = _priors(stray, domain, slot, c)
        prior = outside * float(total) + inside * sum_where(domain.sets[slot.candidates[c]], fit)
        chances[c] = min(prior * math.exp(slot.evidence[c]), 1.0)
