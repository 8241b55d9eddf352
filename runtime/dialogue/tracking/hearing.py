"""Merging an N-best list by meaning, and judging how well each concept was heard."""

from typing import NamedTuple

import numpy as np

from askwise.runtime.dialogue.compiled import Records, compiled
from askwise.runtime.dialogue.state import (
    ANY,
    CLEAR,
    CONFIRM,
    DENY,
    FAINT,
    FIRM,
    INFORM,
    NO,
    NO_MATCH,
    NOISE,
    NONE,
    NOTHING,
    RELAX,
    TYPED,
    YES,
    Call,
    Concept,
    Mention,
    Slot,
)
from askwise.runtime.dialogue.thresholds import (
    ASSENT_FROM,
    CERTAIN_FROM,
    CLEAR_FROM,
    FAINT_SHARE,
    LEAST_SCALE,
    LONG_LIST,
    NOISE_SHARE,
    SUMS_TO_ONE,
)


class TurnSummary(NamedTuple):
    """What a turn says that is the same for every slot."""

    mentions: int  # how many of `DialogueState.mentions` it fills
    concepts: int  # in the top hypothesis
    confidence: float  # of the top hypothesis
    next_confidence: float  # of the best lower one that holds a concept
    mass: float  # the sum of the list's scores
    transcripts: int  # in the list
    strength: int  # of the concept that was heard best
    yes: bool
    no: bool
    assent: float  # the confidence in that "yes" or "no"; 0 if it is too faint to act on
    lower_assent: float  # confidence in "yes" less confidence in "no", below the top
    objects: bool  # the "no" neither answers the question nor comes with a correction
    answers: bool  # it gives a value that the prompt invited
    corrects: bool  # it contradicts a value that the prompt named


@compiled
def hear(
    call: Call, slots: Records[Slot], heard: Records[Concept], mentions: Records[Mention]
) -> TurnSummary:
    """Fill `mentions` with the distinct concepts of a list, and sum the turn up."""
    confidence = next_confidence = mass = 0.0
    concepts, rank = 0, NONE
    for concept in heard:
        if concept.rank > rank:
            mass, rank = mass + concept.confidence, concept.rank
        if concept.top:
            confidence = concept.confidence
            concepts += concept.act != NOTHING and not concept.partial  # that repeats a denial
        elif concept.act != NOTHING:
            next_confidence = max(next_confidence, concept.confidence * concept.certainty)

    count = _merge(heard, mass <= SUMS_TO_ONE, mentions)
    # A long sentence has so many transcripts that a list holds little of their total chance.
    # What most of a long list agrees on was heard well all the same.
    if rank + 1 >= LONG_LIST and 0 < mass < 1:
        for mention in mentions[:count]:
            mention.support /= mass**0.75
    if concepts:
        call.scored += 1
        call.total_confidence += confidence
        call.least_confidence = min(call.least_confidence, confidence)
        call.most_confidence = max(call.most_confidence, confidence)
    # Platforms differ in their scale of confidence, and one score alone does not show it.
    scale = max(call.most_confidence, LEAST_SCALE) if call.scored > 1 else 1.0

    yes = no = answers = corrects = False
    strength, assent, lower_assent = NOISE, 0.0, 0.0
    for mention in mentions[:count]:
        _judge(mention, concepts, confidence, scale)
        if mention.act >= YES:
            lower_assent += mention.lower if mention.act == YES else -mention.lower
        if not mention.said:
            continue
        strength = max(strength, mention.strength)
        if mention.act >= YES:
            yes, no = mention.act == YES, mention.act == NO
            firm = _loudness(mention, concepts) >= ASSENT_FROM * scale
            assent = mention.confidence if firm and not mention.doubtful else 0.0
        else:
            answers |= mention.act == INFORM and invites(call, mention.slot)
            corrects |= _contradicts(slots[mention.slot], mention)
    objects = no and not corrects and call.action != CONFIRM and call.action != RELAX
    return TurnSummary(
        mentions=count,
        concepts=concepts,
        confidence=confidence,
        next_confidence=next_confidence,
        mass=mass,
        transcripts=rank + 1,
        strength=strength,
        yes=yes,
        no=no,
        assent=assent,
        lower_assent=lower_assent,
        objects=objects,
        answers=answers,
        corrects=corrects,
    )


@compiled
def invites(call: Call, s: int) -> bool:
    """Whether the prompt asks about a slot. Once the search is over, any may change."""
    return s == call.slot or call.action >= NO_MATCH


@compiled
def _merge(heard: Records[Concept], chances: bool, mentions: Records[Mention]) -> int:
    """Gather equal concepts. Scores add up only if they are `chances`. Returns how many differ."""
    count = 0
    for concept in heard:
        if concept.act == NOTHING:
            continue
        place = 0
        while place < count and not _same(mentions[place], concept):
            place += 1
        mention = mentions[place]
        if place == count:
            count += 1
            mention.act, mention.slot, mention.option = concept.act, concept.slot, concept.option
            mention.said, mention.doubtful = False, concept.certainty < CERTAIN_FROM
            mention.builds, mention.partial = concept.builds, concept.partial
            mention.support, mention.lower, mention.repeats = 0.0, 0.0, 0
        score = concept.confidence * concept.certainty
        mention.support = mention.support + score if chances else max(mention.support, score)
        mention.said |= concept.top
        if not concept.top:
            mention.lower += score
            mention.repeats += 1
            mention.said |= chances and mention.repeats > 1 and mention.support > 0.5
    return count


@compiled
def _same(mention: Mention, concept: Concept) -> bool:
    same_act = mention.act == concept.act
    return same_act and mention.slot == concept.slot and mention.option == concept.option


@compiled
def _judge(mention: Mention, concepts: int, top_confidence: float, scale: float) -> None:
    """Give a mention its confidence and strength.

    Many recognisers score an utterance as the product of its parts, so a root undoes that.
    """
    support, loudness = min(mention.support, 1.0), _loudness(mention, concepts)
    mention.confidence = support ** (1 / concepts) if mention.said and concepts > 1 else support
    if loudness < NOISE_SHARE * scale:
        mention.strength = NOISE
    elif loudness < FAINT_SHARE * scale:
        mention.strength = FAINT
    elif mention.confidence < np.float32(CLEAR_FROM):
        mention.strength = FIRM
    else:
        mention.strength = TYPED if top_confidence == 1 else CLEAR


@compiled
def _loudness(mention: Mention, concepts: int) -> float:
    """The support, raised only a little for company, or a long utterance could never be faint."""
    return float(mention.support**0.75 if concepts > 1 else mention.support)


@compiled
def _contradicts(slot: Slot, mention: Mention) -> bool:
    if mention.builds or slot.value <= ANY:
        return False
    return (mention.option == slot.value) == (mention.act == DENY)
