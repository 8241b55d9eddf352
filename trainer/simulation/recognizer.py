"""The simulated recogniser, which works on concepts and not on words.

Each concept is lost, replaced by another of its kind, or kept, and draws a confidence from the
distribution for right results or for wrong ones. A concept that was never said may be added.
Going through the utterance again gives the lower entries of an N-best list.
"""

from typing import Annotated, Any, NamedTuple

from askwise.runtime.dialogue.compiled import (
    Flag,
    Float,
    Floats,
    Int,
    Ints,
    Records,
    compiled,
    entry,
)
from askwise.runtime.dialogue.state import ANY, DENY, INFORM, NO, NONE, YES, Concept
from askwise.trainer.simulation.caller import MOST_SAID
from askwise.trainer.simulation.chance import Dice, below, uniform

QUANTILES = 33
MOST_HYPOTHESES = 5
MOST_HEARD = MOST_HYPOTHESES * (MOST_SAID + 1)


class Channel:
    """How one slot, or "yes", or "no" is misheard. The fields are those of `settings.Errors`."""

    substitution: Float
    deletion: Float
    insertion: Float
    right: Annotated[Floats, f"{QUANTILES}f4"]
    wrong: Annotated[Floats, f"{QUANTILES}f4"]


class Engine:
    """One recogniser. The fields are those of `settings.Recognizer`."""

    nbest: Int
    recovery: Float  # for each lower hypothesis
    confusion: Float
    product: Flag
    insertion: Float  # the sum over its channels
    clutter: Float  # the chance that a lower hypothesis has one more concept, made up
    sharpness: Float  # how far below the one before a wrong hypothesis scores
    agreement: Float  # the chance that a lower hypothesis has a concept as the top one does


class Recognizers(NamedTuple):
    """All the recognisers of a world."""

    engines: Records[Engine]
    channels: Any  # records of `Channel`, by [engine, slot]; "yes" and "no" follow the slots


@entry
def mishear(
    dice: Dice,
    engine: Engine,
    channels: Records[Channel],
    first: Ints,
    said: Records[Concept],
    hypotheses: int,
    heard: Records[Concept],
) -> int:
    """Write an N-best list of at most so many hypotheses. Returns how many concepts it holds."""
    size, product, total = 0, 1.0, 0.0
    for concept in said:
        channel = channels[_channel(concept, len(channels))]
        luck = uniform(dice)
        if luck >= channel.deletion:
            heard[size] = concept
            wrong = luck < channel.deletion + channel.substitution
            if wrong:
                _substitute(dice, engine, first, heard[size])
            confidence = _confidence(dice, channel, wrong)
            size, product, total = size + 1, product * confidence, total + confidence
    luck = uniform(dice)
    if luck < engine.insertion:
        channel = channels[_insert(dice, channels, first, luck, heard[size])]
        if _counterpart(heard[:size], heard[size]) == NONE:
            confidence = _confidence(dice, channel, True)
            size, product, total = size + 1, product * confidence, total + confidence

    confidence = product if engine.product else total / max(size, 1)
    if size == 0:
        confidence = _confidence(dice, channels[0], True)  # of the words that meant nothing
    for concept in heard[:size]:
        concept.rank, concept.confidence = 0, confidence

    top, unspent = size, 1 - confidence
    for rank in range(1, min(engine.nbest, hypotheses)):
        more, better = _repeat(dice, engine, channels, first, said, heard[:top], heard[size:])
        confidence = confidence if engine.product else min(confidence, unspent)
        confidence *= uniform(dice) ** (0.4 if better else engine.sharpness)  # right scores higher
        end, unspent = size + more, unspent - confidence
        for concept in heard[size:end]:
            concept.rank, concept.confidence = rank, confidence
        size = end
    return size


@compiled
def _repeat(
    dice: Dice,
    engine: Engine,
    channels: Records[Channel],
    first: Ints,
    said: Records[Concept],
    top: Records[Concept],
    heard: Records[Concept],
) -> tuple[int, bool]:
    """A lower hypothesis's size, and whether it holds a concept that the top one missed."""
    size, better = 0, False
    for concept in said:
        place = _counterpart(top, concept)
        kept = place != NONE and top[place].act == concept.act
        kept = kept and top[place].option == concept.option
        channel = channels[_channel(concept, len(channels))]
        heard[size] = concept
        if not kept and uniform(dice) < engine.recovery:
            size, better = size + 1, True
        elif uniform(dice) < engine.agreement:
            if place != NONE:
                heard[size] = top[place]
                size += 1
        elif uniform(dice) * (channel.substitution + channel.deletion) < channel.substitution:
            _substitute(dice, engine, first, heard[size])
            size += 1
    for concept in top:
        if _counterpart(said, concept) == NONE and uniform(dice) < engine.agreement:
            heard[size] = concept
            return size + 1, better
    if uniform(dice) < engine.insertion + engine.clutter:
        _insert(dice, channels, first, uniform(dice) * engine.insertion, heard[size])
        size += _counterpart(heard[:size], heard[size]) == NONE
    return size, better


@compiled
def _channel(concept: Concept, channels: int) -> int:
    return int(concept.slot) if concept.act < YES else channels - 2 + int(concept.act == NO)


@compiled
def _counterpart(concepts: Records[Concept], concept: Concept) -> int:
    """Where `concepts` has one of the same kind, or NONE."""
    for i in range(len(concepts)):
        same_act = concepts[i].act == concept.act or concept.slot == NONE
        if concepts[i].slot == concept.slot and same_act:
            return i
    return NONE


@compiled
def _confidence(dice: Dice, channel: Channel, wrong: bool) -> float:
    quantiles = channel.wrong if wrong else channel.right
    place = uniform(dice) * (QUANTILES - 1)
    i = int(place)
    return float(quantiles[i] + (place - i) * (quantiles[i + 1] - quantiles[i]))


@compiled
def _substitute(dice: Dice, engine: Engine, first: Ints, concept: Concept) -> None:
    """Replace a concept by another of its kind. "Don't care" is of a kind with the values."""
    if concept.act >= YES:
        concept.act = YES + NO - concept.act
        return
    start = first[concept.slot]
    values = first[concept.slot + 1] - start
    place = values if concept.option == ANY else concept.option - start
    usual = concept.option != ANY and uniform(dice) < engine.confusion
    place = (place + 1) % values if usual else (place + 1 + below(dice, values)) % (values + 1)
    concept.act = INFORM if place == values else concept.act
    concept.option = ANY if place == values else start + place


@compiled
def _insert(
    dice: Dice, channels: Records[Channel], first: Ints, luck: float, concept: Concept
) -> int:
    """Make up a concept. Returns its channel."""
    c = 0
    while c < len(channels) - 1 and luck >= channels[c].insertion:
        luck -= channels[c].insertion
        c += 1
    if c < len(channels) - 2:
        manner = uniform(dice)
        concept.act, concept.slot = DENY if manner < 0.1 else INFORM, c
        concept.option = ANY if manner > 0.9 else first[c] + below(dice, first[c + 1] - first[c])
    else:
        concept.act = YES if c == len(channels) - 2 else NO
        concept.slot = concept.option = NONE
    return c
