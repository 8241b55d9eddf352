"""The choice of rows to offer, and what an offer would risk.

The caller has some matching row in mind. Another row suits them too, unless it differs in a slot
that they care about; in a price that is never asked about, only a dearer row fails them. The offer
is the three rows most likely to hold one that suits, so the three differ in the ways that callers
are likeliest to care about.
"""

import numpy as np

from askwise.runtime.dialogue.bitsets import following, holds, sum_where
from askwise.runtime.dialogue.compiled import Ints, compiled
from askwise.runtime.dialogue.query import match, preferred_order
from askwise.runtime.dialogue.state import (
    NONE,
    OFFERED,
    SHORTLIST,
    DialogueState,
    Domain,
    Outlook,
    Slot,
    is_open,
)

ROUNDING = 1e-5  # chances this close are equal, so that the order of a sum decides no offer
WHIM = 0.05  # the chance that a caller turns down a row that meets all their wishes


@compiled
def survey(domain: Domain, dialogue: DialogueState) -> None:
    """After a query: the best offer, what it risks, and which slots the risk lies in."""
    call, slots = dialogue.call, dialogue.slots
    outlook, prospects = dialogue.outlook, dialogue.prospects
    for s in range(len(slots)):
        prospects[s].miss = prospects[s].spread = 0.0
        blocked = call.matches == 0 and slots[s].narrows
        prospects[s].freed = match(domain.sets, slots, s, dialogue.matching) if blocked else 0
    outlook.miss = 1.0
    outlook.offer[:] = NONE
    if call.matches == 0:
        return

    # The shortlist: rows that the caller may have in mind, then any that a preference dictates,
    # then the last that they turned down.
    refused = dialogue.refused[: _count_refused(dialogue)]
    recent = refused[max(len(refused) - OFFERED, 0) :]
    ordered = preferred_order(domain, slots) != NONE
    sampled = _sample(dialogue, SHORTLIST - len(recent) - OFFERED * ordered)
    if ordered:
        fill_offer(domain, dialogue)
    eligible = _append(outlook, sampled, outlook.offer)
    listed = _append(outlook, eligible, recent)

    for i in range(listed, SHORTLIST):  # loops over the whole width are the quicker
        outlook.weights[i], outlook.codes[i] = 0.0, NONE
    for j in range(listed):
        for i in range(SHORTLIST):
            outlook.suits[j, i] = 1.0
    for s in range(len(domain.codes)):
        if is_open(slots[s]):
            for i in range(listed):
                outlook.codes[i] = domain.codes[s, outlook.rows[i]]
            prospects[s].spread = _compare(outlook, listed, slots[s])
    if len(recent):
        _discount_refused(outlook, eligible, listed)
    _cover(domain, outlook, sampled if ordered else 0, eligible, refused)
    fill_offer(domain, dialogue)

    for s in range(len(domain.codes)):
        if prospects[s].spread > 0 and outlook.miss < 1:
            codes, differing = domain.codes[s], 0.0
            for i in range(sampled):
                wanted, offered = codes[outlook.rows[i]], codes[outlook.nearest[i]]
                if offered > wanted or (offered < wanted and not slots[s].budget):
                    differing += outlook.weights[i]
            prospects[s].miss = differing * (1 - slots[s].any_chance)


@compiled
def fill_offer(domain: Domain, dialogue: DialogueState) -> None:
    """Fill the offer up with the first matches, in the caller's order or the table's."""
    offer, refused = dialogue.outlook.offer, dialogue.refused[: _count_refused(dialogue)]
    order, place, at = preferred_order(domain, dialogue.slots), 0, 0
    while place < OFFERED and offer[place] != NONE:
        place += 1
    while place < OFFERED and at < len(domain.products):
        if order == NONE:
            row = following(dialogue.matching, at)
            if row == NONE:
                return
            at = row + 1
        else:
            row, at = domain.orders[order, at], at + 1
        if holds(dialogue.matching, row) and _is_new(domain, row, offer, refused):
            offer[place] = row
            place += 1


@compiled
def _count_refused(dialogue: DialogueState) -> int:
    """How many rows were turned down. They count only until the query changes."""
    rows, count = dialogue.refused, 0
    while dialogue.call.refusals and count < len(rows) and rows[count] != NONE:
        count += 1
    return count


@compiled
def _is_new(domain: Domain, row: int, offer: Ints, refused: Ints) -> bool:
    """Whether a row's product is neither on offer nor turned down."""
    product, new = domain.products[row], True
    for other in offer:
        new &= other == NONE or domain.products[other] != product
    for other in refused:
        new &= domain.products[other] != product
    return new


@compiled
def _sample(dialogue: DialogueState, room: int) -> int:
    """List the matching rows, or an even sample of them by weight, with weights that sum to 1."""
    matching, weights, outlook = dialogue.matching, dialogue.weights, dialogue.outlook
    scale, fits = 1 / max(sum_where(matching, weights), 1e-37), dialogue.call.matches <= room
    listed, gathered = 0, 0.5 + 100 * ROUNDING
    row = following(matching, 0)
    while row != NONE and listed < room:
        share = weights[row] * scale
        gathered += share * room
        if fits or gathered >= 1:
            outlook.rows[listed] = row
            outlook.weights[listed] = share if fits else int(gathered) / room
            listed, gathered = listed + 1, gathered - int(gathered)
        row = following(matching, row + 1)
    return listed


@compiled
def _append(outlook: Outlook, listed: int, rows: Ints) -> int:
    """Add rows to the shortlist only to compare the others with. Returns its new length."""
    for row in rows:
        if row != NONE:
            outlook.rows[listed], outlook.weights[listed] = row, 0.0
            listed += 1
    return listed


@compiled
def _compare(outlook: Outlook, listed: int, slot: Slot) -> float:
    """Fold one slot into `suits[j, i]`: the chance that row j suits a caller who has i in mind.

    Returns the chance that two rows differ in the slot.
    """
    codes, weights, spread = outlook.codes, outlook.weights, np.float32(0)
    same, lenient = np.float32(1), np.float32(slot.any_chance)
    for j in range(listed):
        suits, code, weight = outlook.suits[j], codes[j], weights[j]
        cheaper_suits = slot.budget and code != NONE
        for i in range(SHORTLIST):
            differs = (codes[i] != code) & (codes[i] != NONE)
            differs &= (codes[i] < code) | (not cheaper_suits)
            suits[i] *= lenient if differs else same
            spread += weight * weights[i] * np.float32(differs)
    return float(spread)


@compiled
def _discount_refused(outlook: Outlook, eligible: int, listed: int) -> None:
    """Bayes' rule: the caller has no row in mind that one of the refused rows would have suited."""
    total = 1e-30
    for i in range(eligible):
        suited = 0.0
        for j in range(eligible, listed):
            suited = max(suited, outlook.suits[j, i])
        outlook.weights[i] *= 1 - suited * (1 - WHIM)
        total += outlook.weights[i]
    for i in range(eligible):
        outlook.weights[i] /= total


@compiled
def _cover(domain: Domain, outlook: Outlook, first: int, end: int, refused: Ints) -> None:
    """Choose the offer among some of the shortlist: each row adds most to the chance of suiting.

    If `first` is not 0 the rows are those that a preference dictates, and keep their order.
    """
    weights, served = outlook.weights, outlook.served
    served[:] = 0.0
    outlook.offer[:] = NONE
    for place in range(OFFERED):
        best, most = NONE, np.float32(-1)
        for j in range(first + place, min(first + place + 1, end)) if first else range(0, end):
            suits, gain = outlook.suits[j], np.float32(0)
            for i in range(max(end, SHORTLIST)):  # a plain constant would not be vectorised
                gain += weights[i] * max(suits[i] - served[i], np.float32(0))
            if gain > most + ROUNDING and _is_new(domain, outlook.rows[j], outlook.offer, refused):
                best, most = j, gain
        if best == NONE:
            return
        outlook.offer[place] = outlook.rows[best]
        outlook.miss -= float(most)
        for i in range(end):
            if outlook.suits[best, i] >= served[i]:
                served[i], outlook.nearest[i] = outlook.suits[best, i], outlook.rows[best]
