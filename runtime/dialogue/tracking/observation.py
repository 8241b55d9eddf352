"""From an N-best list to evidence: a learned likelihood ratio for each candidate value.

No formula turns a confidence into a probability on every platform, so a network learns one in
simulation. It also sees the call's other confidences, which give the scale away, and the prompt,
so that "yes", a repeated value, a change of mind and an echo left uncorrected all count.
"""

import math
from typing import NamedTuple

import numpy as np

from askwise.runtime.dialogue.compiled import Records, as_floats, compiled
from askwise.runtime.dialogue.network import LAYERS, Note, run
from askwise.runtime.dialogue.policy import TRIES, Policy
from askwise.runtime.dialogue.state import (
    ANY,
    ASK,
    CANDIDATES,
    CHOOSE,
    CONFIRM,
    DENY,
    GREET,
    HIGH,
    INFORM,
    NO,
    NO_MATCH,
    NONE,
    OFFER,
    RELAX,
    UNKNOWN,
    YES,
    Call,
    Concept,
    Domain,
    Slot,
    constrains,
    settle,
)
from askwise.runtime.dialogue.tracking.belief import CLEAR, FAINT, popularity

USUAL_VOCABULARY = 8  # in a larger one, chance seldom picks a given value, so hearing it says more
TIED = 0.8  # the share of the top confidence from which a lower hypothesis rivals it
SAID_AGAIN = 1.5  # the least evidence that a likely value gains from being said clearly
AGREED = 3.5  # the same for a clear "yes" to it
SAID = 0  # the input that says whether the top hypothesis held the candidate
CERTAIN = 12.0  # the most evidence, so that anything can be overturned


class Gist(NamedTuple):
    """What a turn says that is the same for every slot."""

    confidence: float  # of the top hypothesis
    each: float  # the same for one of its concepts, if it is their product
    next_confidence: float
    concepts: int  # in the top hypothesis
    yes: bool
    no: bool
    objects: bool  # the "no" neither answers the question nor comes with a correction
    lower_assent: float  # confidence in "yes" less confidence in "no", below the top
    answered: bool  # the top hypothesis names the slot in question
    indifference: float  # slots known to be ANY, less those with a value


@compiled
def listen(
    policy: Policy,
    domain: Domain,
    call: Call,
    slots: Records[Slot],
    heard: Records[Concept],
    notes: Records[Note],
) -> int:
    """Add a turn's evidence to the slots. Returns how many notes it used."""
    gist = _gist(call, slots, heard)
    if gist.concepts:
        call.scored += 1
        call.total_confidence += gist.confidence
        call.least_confidence = min(call.least_confidence, gist.confidence)
        call.most_confidence = max(call.most_confidence, gist.confidence)
    firm = gist.confidence >= FAINT * call.most_confidence
    if call.action == RELAX and gist.no:
        slots[call.slot].relaxes = TRIES
        slots[call.slot].agreed |= firm and gist.concepts == 1
    elif call.action == RELAX and gist.yes and firm:
        _start_afresh(call, slots[call.slot], ANY)
    elif call.action == CONFIRM and (gist.yes or gist.no):
        checked = slots[call.slot]
        checked.said, checked.confidence = checked.value if gist.yes else NONE, gist.confidence
        checked.agreed = gist.yes and firm

    used = 0
    for s in range(len(slots)):
        slot = slots[s]
        touched = s == call.slot or slot.echoed
        if slot.echoed and gist.objects:  # it may be to this value
            slot.confidence, slot.fresh, slot.agreed = 0.0, gist.concepts == 1, False
        slot.tied = False
        for concept in heard:
            if concept.slot == s and concept.act <= DENY:
                touched = True
                _admit(call, slot, concept, gist)
                slot.tied |= _ties(slot, concept, gist)
        if touched or (slot.askable and slot.asks == 0 and not slot.mentioned):
            used += _weigh(policy, domain, call, slot, s, gist, heard, notes[used:])
    return used


@compiled
def _gist(call: Call, slots: Records[Slot], heard: Records[Concept]) -> Gist:
    confidence = next_confidence = lower_assent = indifference = 0.0
    concepts, yes, no, answered, corrects = 0, False, False, False, False
    for concept in heard:
        if concept.rank == 0:
            confidence = concept.confidence
            concepts += 1
            yes |= concept.act == YES
            no |= concept.act == NO
            answered |= concept.act == INFORM and _invites(call, concept.slot)
            corrects |= concept.act <= DENY and _contradicts(slots[concept.slot], concept)
        else:
            next_confidence = max(next_confidence, concept.confidence)
            if concept.act >= YES:
                lower_assent += concept.confidence * (1 if concept.act == YES else -1)
    for slot in slots:
        if slot.level == HIGH:
            indifference += -1 if constrains(slot) else 1
    each = confidence ** (1 / concepts) if concepts > 1 else confidence
    scores = confidence, each, next_confidence
    objects = no and not corrects and call.action != CONFIRM and call.action != RELAX
    return Gist(*scores, concepts, yes, no, objects, lower_assent, answered, indifference)


@compiled
def _contradicts(slot: Slot, concept: Concept) -> bool:
    return slot.value > ANY and (concept.option == slot.value) == (concept.act == DENY)


@compiled
def _invites(call: Call, s: int) -> bool:
    """Whether the prompt asks about a slot. Once the search is over, any may change."""
    return s == call.slot or call.action >= NO_MATCH


@compiled
def _ties(slot: Slot, concept: Concept, gist: Gist) -> bool:
    rivals = concept.act == INFORM and ANY < concept.option != slot.said > ANY
    same_list = gist.concepts == 1 and slot.confidence == np.float32(gist.each)
    return rivals and same_list and concept.confidence >= TIED * gist.confidence


@compiled
def _head_start(slot: Slot) -> float:
    return math.log(max(slot.vocabulary / USUAL_VOCABULARY, 1.0))


@compiled
def _start_afresh(call: Call, slot: Slot, wanted: int) -> None:
    """The caller has changed their mind: forget the evidence for all else, and against this."""
    for c in range(CANDIDATES):
        start = 0.0 if c == ANY else _head_start(slot)
        if (slot.evidence[c] < start) == (slot.candidates[c] == wanted):
            slot.evidence[c] = start
        if call.action == OFFER and slot.candidates[c] == slot.value:
            slot.evidence[c] = -SAID_AGAIN  # they have heard what it gives, and want another
    settle(call, slot, slot.value, UNKNOWN, 0.0)
    slot.said = NONE


@compiled
def _admit(call: Call, slot: Slot, concept: Concept, gist: Gist) -> None:
    """Make a heard option a candidate, in place of the weakest one if need be."""
    if concept.rank == 0 and concept.act == INFORM:
        # Having heard what there is, callers think again. And what is typed or keyed is meant.
        if concept.option != slot.value and (call.action >= NO_MATCH or concept.confidence == 1):
            _start_afresh(call, slot, concept.option)
        slot.fresh |= slot.level == HIGH and _contradicts(slot, concept)  # say which one stands
        slot.agreed &= concept.option == slot.said
        slot.agreed |= call.action == OFFER and gist.each >= CLEAR
        slot.said, slot.confidence = concept.option, gist.each
    elif concept.rank == 0 and concept.option == slot.said:
        slot.said = NONE
    slot.mentioned, start = True, _head_start(slot)
    weakest = 1
    for c in range(CANDIDATES):
        if slot.candidates[c] == concept.option:
            return
        if slot.candidates[c] == NONE:
            weakest = c
            break
        if c != ANY and slot.evidence[c] < slot.evidence[weakest]:
            weakest = c
    if slot.candidates[weakest] == NONE or slot.evidence[weakest] < start or concept.rank == 0:
        slot.candidates[weakest], slot.evidence[weakest] = concept.option, start


@compiled
def _weigh(
    policy: Policy,
    domain: Domain,
    call: Call,
    slot: Slot,
    s: int,
    gist: Gist,
    heard: Records[Concept],
    notes: Records[Note],
) -> int:
    """Run the ear on each of one slot's candidates. Returns how many there are."""
    dont_care = slot.dont_care
    listed, rest, before = 0, 1.0, 0.0
    while listed < CANDIDATES and slot.candidates[listed] != NONE:
        wanted = popularity(domain, slot, listed)[1] if listed != ANY else 0.0
        prior = (1 - dont_care) * wanted if listed != ANY else dont_care
        notes[listed].chances[0] = prior * math.exp(slot.evidence[listed])
        before += notes[listed].chances[0]
        rest -= wanted
        listed += 1
    after = (1 - dont_care) * max(rest, 0.02)  # the values that were never heard
    before += after

    for c in range(listed):
        note, option = notes[c], slot.candidates[c]
        share = note.chances[0] / before
        odds = math.log((share + 1e-5) / (1 - share + 1e-5))
        inputs = _inputs(call, slot, s, option, odds, gist, heard)
        run(policy.ear, note, inputs)
        change = output = 4 * note.units[LAYERS, 0]
        agreed = gist.yes and call.action == CONFIRM and s == call.slot and option == slot.value
        if gist.confidence >= CLEAR and (agreed or (inputs[SAID] and share > 0.3)):
            change = max(change, AGREED if agreed else SAID_AGAIN)
        elif gist.each >= CLEAR and inputs[SAID]:
            change = max(change, 0)
        change = min(max(change, -CERTAIN - slot.evidence[c]), CERTAIN - slot.evidence[c])
        slot.evidence[c] += change
        note.slot, note.option, note.excess = s, option, output - change
        note.chances[0] *= math.exp(change)
        after += note.chances[0]
    for c in range(listed):
        notes[c].chances[0] /= after
    return listed


@compiled
def _inputs(
    call: Call, slot: Slot, s: int, option: int, odds: float, gist: Gist, heard: Records[Concept]
) -> tuple[float, ...]:
    said = denied = other_said = False
    lower = lower_count = other_lower = 0.0
    for concept in heard:
        if concept.slot == s and concept.act == DENY:
            denied |= concept.option == option and concept.rank == 0
        elif concept.slot == s and concept.act == INFORM:
            if concept.rank == 0:
                said |= concept.option == option
                other_said |= concept.option != option
            elif concept.option == option:
                lower += concept.confidence
                lower_count += 1
            else:
                other_lower += concept.confidence
    action = call.action if s == call.slot else NONE
    asked = action in (ASK, CHOOSE) or (call.action >= NO_MATCH and (said or other_said))
    stated = option == slot.value or (action == CHOOSE and option == slot.rival)
    stated &= slot.chance > 0  # unless the slot has just started afresh
    of_candidate = (
        said, option == ANY, denied, other_said, stated, slot.level == HIGH, odds / 5,
        min(lower, 1.5), min(lower_count, 3) / 2, min(other_lower, 1.5),
        np.log(min(slot.vocabulary, 2 * USUAL_VOCABULARY)) / 2, slot.error * 3,
    )  # fmt: skip
    of_reply = (
        gist.yes, gist.no if s == call.slot else gist.objects,
        gist.answered, min(max(gist.lower_assent, -1.0), 1.0),
        gist.confidence, np.log((gist.each + 0.01) / (1.01 - gist.each)) / 3,
        gist.next_confidence, min(gist.concepts, 3) / 2,
    )  # fmt: skip
    of_prompt = (
        asked, action == CONFIRM, action == RELAX, slot.echoed,
        call.action == GREET, call.action == CONFIRM or call.action == RELAX,
    )  # fmt: skip
    of_call = (
        call.total_confidence / max(call.scored, 1), call.least_confidence, call.most_confidence,
        min(call.turns, 8) / 4, min(max(gist.indifference, -4.0), 4.0) / 3,
    )  # fmt: skip
    return as_floats(of_candidate + of_reply + of_prompt + of_call)
