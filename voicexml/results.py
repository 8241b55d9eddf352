"""Read the N-best list that one of our documents submits."""

import math

from msgspec import Struct

MAX_NBEST = 5  # unless the platform's settings give another `maxnbest`
OFF_SCALE = 0.7  # for a confidence above the platform's stated scale, which could mean anything
ROUNDING = 1.001  # how far above its scale a platform's arithmetic may leave a confidence


class RecognitionResult(Struct, frozen=True):
    """One entry of an N-best list: words or keys."""

    text: str | None = None
    keys: str | None = None
    confidence: float = 1.0


class NBest(Struct, frozen=True):
    results: list[RecognitionResult]
    highest: float | None = None  # confidence of any words, as the platform gave it


def read_nbest(nbest: str, scale: float = 1.0, most: int = MAX_NBEST) -> NBest:
    """Read lines of confidence, input mode, utterance and interpretation, with tabs between.

    Confidences come out between 0 and 1. One that is missing is 1 at the top of the list, and half
    of the one before further down. If any is above `scale`, only their order is believed.
    """
    lines = [line.split("\t", 3) for line in nbest.split("\n", most)[:most]]
    entries = [(_score(line[0]), line[1:]) for line in lines if len(line) == 4]
    highest = max((score for score, _ in entries if score is not None), default=None)
    off_scale = highest is not None and is_off_scale(highest, scale)
    results = []
    unscored = OFF_SCALE if off_scale else 1.0
    for score, (mode, utterance, interpretation) in entries:
        confidence = unscored if score is None or off_scale else min(score / scale, 1.0)
        unscored = confidence / 2
        words = utterance.strip() or interpretation.strip()
        if words and mode.lower() == "dtmf":
            return NBest([RecognitionResult(keys=words.replace(" ", ""))])
        if words:
            results.append(RecognitionResult(words, confidence=confidence))
    return NBest(results, highest if results else None)


def is_off_scale(confidence: float, scale: float) -> bool:
    return confidence > scale * ROUNDING


def _score(text: str) -> float | None:
    try:
        score = float(text.replace(",", "."))
    except ValueError:
        return None
    return score if 0 <= score < math.inf else None
