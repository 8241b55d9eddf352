"""Which of the shop's own answers a sentence asks for, if any.

Each word of the sentence finds the word of an entry that is most like it (late interaction, as in
Khattab and Zaharia 2020), and the words that carry the question count for most. So "do you take
Amex?" can match one detail of a long answer, and a near miss is let down by the word that differs.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from io import BytesIO

import numpy as np

from askwise.runtime.graph import Floats
from askwise.runtime.language.understanding.candidates import Candidate, Span
from askwise.runtime.language.understanding.encoder import encoder, normalised
from askwise.runtime.language.understanding.transformer import BertLayers
from askwise.runtime.language.words import split
from askwise.runtime.task import Faq

WEIGHTS = files("askwise.runtime.language.en").joinpath("faq.npz")
NO_ENTRY = 0.45  # the fit at which an entry is as likely as that there is none
SHARPNESS = 20  # the log odds that a fit of 1 is worth
LEAST_CHANCE = 0.05  # of an entry that is proposed
LONGEST_ENTRY = 70  # words


class FaqMatcher:
    def __init__(self, entries: Sequence[Faq]) -> None:
        self._entries = entries
        self._vectors = [
            [normalised(_vectors(entry_words(ask, entry.say))) for ask in entry.ask]
            for entry in entries
        ]

    def propose(self, words: Sequence[str]) -> Iterator[Candidate]:
        """The entry that fits a sentence best, unless it fits badly."""
        if not self._entries:
            return
        by_asks = self._fits(words)
        fits = np.array([max(each) for each in by_asks])
        place = int(fits.argmax())
        odds = np.exp(SHARPNESS * (fits - NO_ENTRY))
        chance = float(odds[place] / (1 + odds.sum()))
        if chance < LEAST_CHANCE:
            return
        lead = fits[place] - np.delete(fits, place).max(initial=0.15)
        features = {"cosine_values": fits[place], "nearest": 1, "likeness": 5 * lead}
        entry = self._entries[place]
        text = f"{entry.ask[np.argmax(by_asks[place])]} {entry.say}"
        yield Candidate("faq", Span(0, len(words)), text, features, number=place + 1, chance=chance)

    def _fits(self, words: Sequence[str]) -> list[list[float]]:
        """By entry and wording: the weighted mean of each word piece's best cosine."""
        vectors = _vectors(words)
        importance = vectors @ _learned()[1]
        weights = np.exp(importance - importance.max())
        weights /= weights.sum()
        said = normalised(vectors).T
        return [
            [float((each @ said).max(axis=0) @ weights) for each in asks] for asks in self._vectors
        ]


def entry_words(ask: str, say: str) -> list[str]:
    return split(f"{ask} {say}")[:LONGEST_ENTRY]


def _vectors(words: Sequence[str]) -> Floats:
    return encoder().piece_vectors(words, _learned()[0])


@cache
def _learned() -> tuple[BertLayers, Floats]:
    """The adapted encoder, and the direction in which its vectors say that a word matters."""
    stored = WEIGHTS.read_bytes()
    learned = {name: each.astype(np.float32) for name, each in np.load(BytesIO(stored)).items()}
    return encoder().adapted(learned, identity=stored), learned["importance"]
