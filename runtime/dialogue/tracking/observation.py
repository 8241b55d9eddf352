"""The observation model: a learned likelihood ratio for each candidate value.

No formula turns a confidence into a probability on every platform, so a network learns one in
simulation. It also sees the call's other confidences, which give the scale away, and the prompt,
so that "yes", a repeated value, a change of mind and an echo left uncorrected all count.
"""

import math

from askwise.runtime.dialogue.compiled import Records, compiled
from askwise.runtime.dialogue.network import LAYERS, Pass, forward
from askwise.runtime.dialogue.policy import Policy
from askwise.runtime.dialogue.state import (
    ANY,
    CANDIDATES,
    CLEAR,
    CONFIRM,
    DENY,
    INFORM,
    NO_MATCH,
    NONE,
    RELAX,
    TYPED,
    Call,
    Domain,
    Mention,
    Slot,
)
from askwise.runtime.dialogue.thresholds import CLEAR_FROM
from askwise.runtime.dialogue.tracking.belief import count_candidates, popularity
from askwise.runtime.dialogue.tracking.features import describe, indifference
from askwise.runtime.dialogue.tracking.hearing import TurnSummary
from askwise.runtime.dialogue.tracking.replies import best_said

USUAL_VOCABULARY = 8  # in a larger one, chance seldom picks a given value, so hearing it says more
GAIN = 4.0  # a unit of the network's output is this much log likelihood
MOST_EVIDENCE = 12.0  # either way, so that anything can be overturned
# Callers change their minds. Whatever went before, a value that is heard starts from this chance,
# and from the second if it adds to the wish held or the caller has heard what there is.
CHANGE, LIKELY_CHANGE = 0.005, 0.1
# The least evidence that a likely value gains from being said clearly, and from a clear "yes".
SAID_AGAIN, AGREED = 1.5, 3.5


@compiled
def observe(
    policy: Policy,
    domain: Domain,
    call: Call,
    slots: Records[Slot],
    mentions: Records[Mention],
    utterance: TurnSummary,
    passes: Records[Pass],
) -> int:
    """Add a turn's evidence to the slots. Returns how many passes it used."""
    used, balance = 0, indifference(slots)
    open_question = call.slot == NONE
    for s in range(len(slots)):
        slot = slots[s]
        # That a slot is passed over when any might be named is evidence too.
        touched = s == call.slot or slot.echoed
        touched |= open_question and slot.askable and slot.asks == 0 and not slot.mentioned
        if slot.stated > ANY:
            _admit(slot, slot.stated, True)
        for mention in mentions:
            if mention.slot == s:
                touched = slot.mentioned = True
                if mention.act != DENY:
                    _admit(slot, mention.option, mention.said)
        if touched:
            _allow_for_change(domain, call, slot, s, mentions, utterance)
            rest = passes[used:]
            used += _weigh(policy, domain, call, slot, s, mentions, utterance, balance, rest)
    return used


@compiled
def _admit(slot: Slot, option: int, insist: bool) -> None:
    """Make an option a candidate, if need be in place of the weakest one that is not held."""
    listed, weakest = count_candidates(slot), NONE
    for c in range(listed):
        if slot.candidates[c] == option:
            return
        spare = c != ANY and slot.candidates[c] != slot.held and slot.candidates[c] != slot.said
        if spare and (weakest == NONE or slot.evidence[c] < slot.evidence[weakest]):
            weakest = c
    place = listed if listed < CANDIDATES else weakest
    if place == listed or insist or slot.evidence[place] < _head_start(slot):
        slot.candidates[place], slot.evidence[place] = option, _head_start(slot)


@compiled
def _head_start(slot: Slot) -> float:
    return math.log(max(slot.vocabulary / USUAL_VOCABULARY, 1.0))


@compiled
def _allow_for_change(
    domain: Domain,
    call: Call,
    slot: Slot,
    s: int,
    mentions: Records[Mention],
    utterance: TurnSummary,
) -> None:
    """The transition model: what is heard now may be a new wish, and not the old one misheard."""
    said = best_said(mentions, s)
    if call.action == RELAX and s == call.slot and utterance.yes and utterance.assent > 0:
        _start_afresh(slot, ANY)
    elif said != NONE and mentions[said].strength == TYPED and not mentions[said].doubtful:
        _start_afresh(slot, mentions[said].option)

    for mention in mentions:
        if mention.slot == s and mention.act == INFORM:
            likely = mention.said and (mention.builds or call.action >= NO_MATCH)
            least = LIKELY_CHANGE if likely else CHANGE
            for c in range(count_candidates(slot)):
                if slot.candidates[c] == mention.option:
                    share = _mass(domain, slot, c) / _total_mass(domain, slot)
                    slot.evidence[c] += max(math.log(least / share), 0.0)
    # Old evidence fades when a value is said, so that there is room for the new.
    listed, most = count_candidates(slot), MOST_EVIDENCE / 2
    for c in range(listed):
        most = max(most, slot.evidence[c])
    for c in range(listed if said != NONE else 0):
        slot.evidence[c] = max(slot.evidence[c] - (most - MOST_EVIDENCE / 2), -MOST_EVIDENCE)


@compiled
def _start_afresh(slot: Slot, wanted: int) -> None:
    """The caller means this option: forget the evidence against it, and for any other."""
    for c in range(count_candidates(slot)):
        start = 0.0 if c == ANY else _head_start(slot)
        if slot.candidates[c] == wanted:
            slot.evidence[c] = max(slot.evidence[c], start)
        else:
            slot.evidence[c] = min(slot.evidence[c], start)


@compiled
def _mass(domain: Domain, slot: Slot, c: int) -> float:
    """A candidate's prior times its likelihood, going by this slot alone."""
    prior = slot.dont_care if c == ANY else (1 - slot.dont_care) * popularity(domain, slot, c)
    return prior * math.exp(slot.evidence[c])


@compiled
def _total_mass(domain: Domain, slot: Slot) -> float:
    total, unheard = _mass(domain, slot, ANY), 1.0
    for c in range(1, count_candidates(slot)):
        total += _mass(domain, slot, c)
        unheard -= popularity(domain, slot, c)
    return total + (1 - slot.dont_care) * max(unheard, 0.02)


@compiled
def _weigh(
    policy: Policy,
    domain: Domain,
    call: Call,
    slot: Slot,
    s: int,
    mentions: Records[Mention],
    utterance: TurnSummary,
    balance: float,
    passes: Records[Pass],
) -> int:
    """Run the network on each of one slot's candidates. Returns how many there are."""
    listed, said = count_candidates(slot), best_said(mentions, s)
    clear = said != NONE and mentions[said].strength >= CLEAR
    agrees = utterance.yes and utterance.assent >= CLEAR_FROM
    total = _total_mass(domain, slot)
    for c in range(listed):
        record, option = passes[c], slot.candidates[c]
        share = _mass(domain, slot, c) / total
        inputs = describe(domain, call, slot, s, option, share, mentions, utterance, balance)
        forward(policy.observer, record, inputs)
        change = output = GAIN * record.units[LAYERS, 0]
        if agrees and call.action == CONFIRM and s == call.slot and option == slot.stated:
            change = max(change, AGREED)
        elif clear and option == mentions[said].option:
            change = max(change, SAID_AGAIN if share > 0.3 else 0.0)
        evidence = min(max(slot.evidence[c] + change, -MOST_EVIDENCE), MOST_EVIDENCE)
        record.slot, record.option = s, option
        record.excess = output - (evidence - slot.evidence[c])
        slot.evidence[c] = evidence

    total = _total_mass(domain, slot)
    for c in range(listed):
        passes[c].chances[0] = _mass(domain, slot, c) / total
    return listed
