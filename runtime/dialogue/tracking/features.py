"""What the observation network is told about one candidate value at one turn."""

import math
from typing import NamedTuple

from askwise.runtime.dialogue.compiled import Records, compiled
from askwise.runtime.dialogue.state import (
    ANY,
    ASK,
    CHOOSE,
    CONFIRM,
    DENY,
    GREET,
    HIGH,
    NO_MATCH,
    NONE,
    OFFER,
    RELAX,
    Call,
    Domain,
    Mention,
    Slot,
    constrains,
)
from askwise.runtime.dialogue.tracking.hearing import TurnSummary


class ObserverInputs(NamedTuple):
    """Each is scaled to about 1. Stored networks rely on the order, so add new ones at the end."""

    # The candidate.
    said: bool
    is_any: bool
    denied: bool
    other_said: bool
    under_discussion: bool
    slot_is_high: bool
    log_odds: float  # before this turn
    lower: float  # its scores below the top
    repeats: float
    other_lower: float
    vocabulary: float
    error: float
    # The reply.
    yes: bool
    no: bool
    answers: bool
    lower_assent: float
    confidence: float
    confidence_each: float  # as log odds, and for one concept
    next_confidence: float
    concepts: float
    # The prompt.
    asked: bool
    confirmed: bool
    relaxed: bool
    echoed: bool
    greeted: bool
    closed_question: bool
    # The call.
    mean_confidence: float
    least_confidence: float
    most_confidence: float
    turns: float
    indifference: float
    # The list as a whole.
    support: float  # of the candidate, as log odds
    support_share: float  # of the list's scores
    other_support: float  # of the slot's best other value
    mass: float
    transcripts: float
    empty_top: float  # the confidence of a top hypothesis that holds no concept
    # What has gone before.
    held: bool
    refused: bool
    after_search: bool
    after_offer: bool
    dont_care: float
    asks: float
    misses: float
    corrections: float
    other_corrected: bool  # the caller put another value right
    stock: float


@compiled
def indifference(slots: Records[Slot]) -> float:
    """How many slots the caller does not care about, less those that they have a wish for."""
    balance = 0.0
    for slot in slots:
        balance += int(slot.held == ANY) - int(constrains(slot))
    return balance


@compiled
def describe(
    domain: Domain,
    call: Call,
    slot: Slot,
    s: int,
    option: int,
    share: float,
    mentions: Records[Mention],
    utterance: TurnSummary,
    balance: float,
) -> ObserverInputs:
    """`share` is the candidate's chance before this turn, and `balance` the `indifference`."""
    said = denied = other_said = False
    support = lower = repeats = other_support = other_lower = 0.0
    for mention in mentions:
        if mention.slot != s:
            continue
        if mention.act == DENY:
            denied |= mention.option == option and mention.said
        elif mention.option == option:
            said = mention.said
            support, lower, repeats = min(mention.support, 1.0), mention.lower, mention.repeats
        else:
            other_said |= mention.said
            other_lower += mention.lower
            other_support = max(other_support, mention.support)

    action = call.action if s == call.slot else NONE
    after_search = call.action >= NO_MATCH
    confidence = utterance.confidence if utterance.concepts else 0.0
    each = confidence ** (1 / utterance.concepts) if utterance.concepts > 1 else confidence
    mass = max(utterance.mass, 1e-3)
    spoken_of = said or other_said
    under_discussion = option == slot.value or (action == CHOOSE and option == slot.rival)
    no = utterance.no if s == call.slot else utterance.objects
    return ObserverInputs(  # numba allows no branch among so many arguments
        said=said,
        is_any=option == ANY,
        denied=denied,
        other_said=other_said,
        under_discussion=under_discussion,
        slot_is_high=slot.level == HIGH,
        log_odds=_log_odds(share, 1e-5) / 5,
        lower=min(lower, 1.5),
        repeats=min(repeats, 3) / 2,
        other_lower=min(other_lower, 1.5),
        vocabulary=math.log(min(slot.vocabulary, 16)) / 2,
        error=slot.error * 3,
        yes=utterance.yes,
        no=no,
        answers=utterance.answers,
        lower_assent=min(max(utterance.lower_assent, -1.0), 1.0),
        confidence=confidence,
        confidence_each=_log_odds(each, 0.01) / 3,
        next_confidence=utterance.next_confidence,
        concepts=min(utterance.concepts, 3) / 2,
        asked=(action == ASK) | (action == CHOOSE) | (after_search & spoken_of),
        confirmed=action == CONFIRM,
        relaxed=action == RELAX,
        echoed=slot.echoed,
        greeted=call.action == GREET,
        closed_question=(call.action == CONFIRM) | (call.action == RELAX),
        mean_confidence=call.total_confidence / max(call.scored, 1),
        least_confidence=call.least_confidence,
        most_confidence=call.most_confidence,
        turns=min(call.turns, 8) / 4,
        indifference=min(max(balance, -4.0), 4.0) / 3,
        support=(support > 0) * _log_odds(support, 0.01) / 3,
        support_share=min((lower + said * utterance.confidence) / mass, 1.0),
        other_support=other_support,
        mass=min(mass, 2.0),
        transcripts=min(utterance.transcripts, 10) / 5,
        empty_top=utterance.confidence - confidence,
        held=option == slot.held,
        refused=option == slot.refused,
        after_search=after_search,
        after_offer=call.action == OFFER,
        dont_care=slot.dont_care * 2 - 1,
        asks=slot.asks / 2,
        misses=min(call.misses, 4) / 2,
        corrections=min(call.corrections, 4) / 2,
        other_corrected=utterance.corrects & (not (spoken_of | denied)),
        stock=(option != ANY) * domain.options[option].stock,
    )


@compiled
def _log_odds(chance: float, margin: float) -> float:
    return math.log((chance + margin) / (1 - chance + margin))
