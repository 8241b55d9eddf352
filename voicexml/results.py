"""Read the N-best list that one of our documents submits."""

from msgspec import Struct

MAX_NBEST = 5


class Heard(Struct, frozen=True):
    """One entry of an N-best list: words, with the grammar's tags if there are any, or keys."""

    text: str | None = None
    tags: str | None = None
    keys: str | None = None
    confidence: float = 1.0


def read_nbest(nbest: str) -> list[Heard]:
    """Read lines of confidence, input mode, utterance and interpretation, with tabs between.

    Confidences come out between 0 and 1 whatever the platform sent. One that is missing or makes
    no sense is 1 at the top of the list, and half of the one before further down.
    """
    lines = [line.split("\t", 3) for line in nbest.split("\n", MAX_NBEST)[:MAX_NBEST]]
    entries = [(_score(line[0]), line[1:]) for line in lines if len(line) == 4]
    best = max([score or 0 for score, _ in entries], default=0)
    scale = 1 if best < 2 else 100 if best <= 100 else 1000
    heard = []
    confidence = 2.0
    for score, (mode, utterance, interpretation) in entries:
        confidence = confidence / 2 if score is None else min(score / scale, 1.0)
        text, tags = utterance.strip(), interpretation.strip()
        if mode.lower() == "dtmf":
            return [Heard(keys=text.replace(" ", ""))]
        if text or tags:
            # A platform that runs no tags gives the words as their own interpretation.
            heard.append(
                Heard(text or None, tags if tags and tags != text else None, None, confidence)
            )
    return heard


def _score(text: str) -> float | None:
    try:
        score = float(text.replace(",", "."))
    except ValueError:
        return None
    return score if 0 <= score <= 1000 else None
