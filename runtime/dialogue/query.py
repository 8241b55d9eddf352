"""Queries of the catalogue, and the choice of rows to offer."""

import numpy as np

from askwise.runtime.dialogue.bitsets import following, sum_where
from askwise.runtime.dialogue.compiled import Bits, Floats, Records, compiled, count_bits, entry
from askwise.runtime.dialogue.state import (
    ANY,
    EMPTY,
    FEW,
    MANY,
    NONE,
    OFFERED,
    SHORTLIST,
    Call,
    Dialogue,
    Domain,
    Outlook,
    Slot,
    constrains,
)

ROUNDING = 1e-5  # chances this close are equal, so that the order of a sum decides no offer


@entry
def match(sets: Bits, slots: Records[Slot], without: int, matching: Bits) -> int:
    """Find and count the rows that meet every HIGH value, leaving out one slot or NONE."""
    for w in range(len(matching)):
        matching[w] = sets[ANY, w]
    for s in range(len(slots)):
        if constrains(slots[s]) and s != without:
            rows = sets[slots[s].value]
            for w in range(len(matching)):
                matching[w] &= rows[w]
    total = 0
    for w in range(len(matching)):
        total += count_bits(matching[w])
    return total


@compiled
def query(sets: Bits, call: Call, slots: Records[Slot], matching: Bits) -> None:
    call.matches = match(sets, slots, NONE, matching)
    call.result = EMPTY if call.matches == 0 else FEW if call.matches <= OFFERED else MANY
    call.pinned = call.matches == 1
    for slot in slots:
        call.pinned |= call.result == FEW and constrains(slot) and not slot.askable


@compiled
def take_first(matching: Bits, outlook: Outlook) -> None:
    """Offer the first rows that match, as the paper does."""
    row = following(matching, 0)
    for place in range(OFFERED):
        outlook.offer[place] = row
        row = following(matching, row + 1) if row != NONE else NONE


@compiled
def survey(domain: Domain, dialogue: Dialogue) -> None:
    """Query, then work out the best offer, what it risks, and which slots the risk lies in.

    The caller has some matching row in mind. Another row suits them too, unless it differs in a
    slot that they care about. The offer is the three rows most likely to hold one that suits.
    """
    call, slots, outlook, prospects, matching, weights, _ = dialogue
    query(domain.sets, call, slots, matching)
    for s in range(len(slots)):
        prospects[s].miss = prospects[s].spread = 0.0
        blocked = call.matches == 0 and constrains(slots[s])
        prospects[s].freed = match(domain.sets, slots, s, matching) if blocked else 0
    outlook.miss = 1.0
    if call.matches == 0:
        return

    listed = _shortlist(matching, weights, call.matches, outlook)
    for s in range(len(domain.codes)):
        if not constrains(slots[s]):
            for i in range(listed):
                outlook.codes[i] = domain.codes[s, outlook.rows[i]]
            prospects[s].spread = _compare(outlook, listed, slots[s].any_chance)
    _cover(outlook, listed)
    for s in range(len(domain.codes)):
        if prospects[s].spread > 0:
            codes, differing = domain.codes[s], 0.0
            for i in range(listed):
                if codes[outlook.rows[i]] != codes[outlook.nearest[i]]:
                    differing += outlook.weights[i]
            prospects[s].miss = differing * (1 - slots[s].any_chance)


@compiled
def _shortlist(matching: Bits, weights: Floats, matches: int, outlook: Outlook) -> int:
    """List the matching rows, or an even sample of them by weight, with weights that sum to 1."""
    total = sum_where(matching, weights)
    listed, gathered = 0, 0.5 + 100 * ROUNDING
    row = following(matching, 0)
    while row != NONE and listed < SHORTLIST:
        share = weights[row] / total
        if matches > SHORTLIST:
            gathered += share * SHORTLIST
            share = int(gathered) / SHORTLIST
            gathered -= int(gathered)
        if share > 0 or matches <= SHORTLIST:
            outlook.rows[listed], outlook.weights[listed] = row, share
            listed += 1
        row = following(matching, row + 1)
    for j in range(listed):
        outlook.served[j] = 0.0
        for i in range(SHORTLIST):
            outlook.suits[j, i] = 1.0
    return listed


@compiled
def _compare(outlook: Outlook, listed: int, any_chance: float) -> float:
    """Fold one slot into `suits[j, i]`: the chance that row j suits a caller who has i in mind."""
    codes, weights, spread = outlook.codes, outlook.weights, np.float32(0)
    same, lenient = np.float32(1), np.float32(any_chance)
    for j in range(listed):
        suits, code, weight = outlook.suits[j], codes[j], weights[j]
        for i in range(listed):
            differs = (codes[i] != code) & (codes[i] != NONE)
            suits[i] *= lenient if differs else same
            spread += weight * weights[i] * np.float32(differs)
    return float(spread)


@compiled
def _cover(outlook: Outlook, listed: int) -> None:
    """Fill the offer greedily: each row is the one that adds most to the chance of suiting."""
    weights, served = outlook.weights, outlook.served
    for place in range(OFFERED):
        best, most = NONE, np.float32(-1)
        for j in range(listed):
            suits, gain = outlook.suits[j], np.float32(0)
            for i in range(listed):
                gain += weights[i] * max(suits[i] - served[i], np.float32(0))
            if gain > most + ROUNDING and suits[j] >= 0:
                best, most = j, gain
        outlook.offer[place] = NONE if best == NONE else outlook.rows[best]
        if best != NONE:
            outlook.miss -= float(most)
            for i in range(listed):
                if outlook.suits[best, i] >= served[i]:
                    served[i], outlook.nearest[i] = outlook.suits[best, i], outlook.rows[best]
            outlook.suits[best, best] = -1.0  # taken
