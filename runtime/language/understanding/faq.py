"""Which of the shop's own answers a sentence asks for, if any.

The pretrained encoder finds sentences that are worded alike. Adapted for this one job, it puts a
question near the entry that answers it: "can I tap my phone?" near "We take cards and cash."
"""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from io import BytesIO

import numpy as np

from askwise.runtime.graph import Floats
from askwise.runtime.language.understanding.candidates import Candidate, Span
from askwise.runtime.language.understanding.encoder import encoder
from askwise.runtime.language.understanding.transformer import BertLayers
from askwise.runtime.language.words import split
from askwise.runtime.task import Faq

WEIGHTS = files("askwise.runtime.language.en").joinpath("faq.npz")
NO_ENTRY = 0.37  # the cosine at which an entry is as likely as that there is none
SHARPNESS = 20  # the log odds that a cosine of 1 is worth
ASK_ALONE = 0.25  # taken off the cosine of one wording, since questions all look somewhat alike
LEAST_CHANCE = 0.05  # of an entry that is proposed
MOST_ASKS, LONGEST_ENTRY = 3, 60  # wordings of an entry, and words


class FaqMatcher:
    def __init__(self, entries: Sequence[Faq]) -> None:
        self._entries = entries
        self._of_entries = np.array([_vector(entry_words(entry)) for entry in entries])
        self._of_asks = [np.array([_vector(split(ask)) for ask in each.ask]) for each in entries]

    def propose(self, words: Sequence[str]) -> Iterator[Candidate]:
        """The entry that is nearest to a sentence, unless it is far."""
        if not self._entries:
            return
        said = _vector(words)
        by_asks = [each @ said for each in self._of_asks]
        nearest_asks = np.array([each.max() for each in by_asks])
        cosines = np.maximum(self._of_entries @ said, nearest_asks - ASK_ALONE)
        place = int(cosines.argmax())
        odds = np.exp(SHARPNESS * (cosines - NO_ENTRY))
        chance = float(odds[place] / (1 + odds.sum()))
        if chance < LEAST_CHANCE:
            return
        by_ask = by_asks[place]
        lead = cosines[place] - np.delete(cosines, place).max(initial=0.15)
        features = {"cosine": by_ask.max(), "cosine_values": cosines[place]}
        features |= {"nearest": 1, "likeness": 5 * lead}
        entry = self._entries[place]
        text = f"{entry.ask[by_ask.argmax()]} {entry.say}"
        yield Candidate("faq", Span(0, len(words)), text, features, number=place + 1, chance=chance)


def entry_words(entry: Faq) -> list[str]:
    return split(" ".join([*entry.ask[:MOST_ASKS], entry.say]))[:LONGEST_ENTRY]


def _vector(words: Sequence[str]) -> Floats:
    return encoder().word_vectors(words, _layers())[1]


@cache
def _layers() -> BertLayers:
    stored = WEIGHTS.read_bytes()
    learned = {name: each.astype(np.float32) for name, each in np.load(BytesIO(stored)).items()}
    return encoder().adapted(learned, identity=stored)
