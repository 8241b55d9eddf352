"""Beam search over Whisper's tokens, for sentences of expected phrases and of any other words.

Whisper's probabilities mix what it hears with what it expects of everyday English, so in noise
"terabytes" loses to "pair of eyes", and anything loses to "yes". What it expects is what it
predicts in silence. Within a phrase of the language the search divides that out and puts the
phrase's own weight in its place, as a hybrid recogniser does. Other words keep Whisper's own.

The weights are in nats, tuned on synthesised replies in the voices slt and kal16.
"""

import re
from collections.abc import Iterator, Mapping
from math import inf
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from askwise.runtime.speech.audio import RATE, Floats
from askwise.runtime.speech.steering import Sort, Trie
from askwise.runtime.speech.whisper import Decoder, Whisper

BEAM = 6  # transcripts kept at each step, in each of two beams
MARGIN = 7.0  # how far behind the best a transcript is dropped
PROMISE = 0.4  # in choosing which to keep, the weight of Whisper's own likelihood
TOKENS_PER_SECOND = 6  # more than anyone says; it stops a transcript that loops

PRIORS = (0.9, 0.9, 0.8, 0.55, 0.55)  # by sort: how much of Whisper's expectation is divided out
FREE = 0.3  # the cost of a word outside the phrases
RARE = 1.0  # and of each token that it takes after its first
MISPLACED = 2.0  # more for a second answer, or for a command after other words
STRAY = 0.5  # more for each free word in a sentence that also holds an answer or a value

_PAUSES = ".,?!"
_SPEECH = re.compile(rf" ?[\w'$£€%&+/:-]+|[{_PAUSES}]")  # and not "[music]" or "(static)"


class Transcript(NamedTuple):
    score: float
    likelihood: float  # Whisper's own log probability of the text
    text: str
    sorts: tuple[Sort, ...]  # of its stretches
    phrase: Trie | None  # how far into the last one it is; the score holds this trie's best weight
    token: int  # the last
    parent: int  # the decoder's node for the one before it

    @property
    def unfinished(self) -> bool:
        return self.phrase is not None and self.phrase.whole < self.phrase.best


class Search:
    """Finds the likeliest transcripts of a recording."""

    def __init__(self, whisper: Whisper) -> None:
        self._whisper = whisper
        speech = np.array([bool(_SPEECH.fullmatch(piece)) for piece in whisper.pieces])
        self._barred = np.where(speech, 0, -inf).astype(np.float32)
        self._words = np.array([piece.strip().isalpha() for piece in whisper.pieces], np.float32)

    def __call__(self, samples: Floats, expected: Mapping[Sort, Trie]) -> list[Transcript]:
        """Transcripts, best first."""
        decoder, end = Decoder(self._whisper, samples), self._whisper.end
        *opening, last = self._whisper.start
        decoder.grow(opening, range(-1, len(opening) - 1))
        beam = [Transcript(0, 0, "", (), None, last, len(opening) - 1)]
        done: list[Transcript] = []
        for _ in range(8 + len(samples) * TOKENS_PER_SECOND // RATE):
            first = len(decoder.paths)
            heard, prior = decoder.grow([t.token for t in beam], [t.parent for t in beam])
            prior -= np.log(np.exp(prior[:, :end]) @ self._words)[:, None]  # given that one comes
            found = [
                longer
                for row, each in enumerate(beam)
                for longer in self._extend(each, first + row, heard[row], prior[row], expected)
            ]
            done += [each for each in found if each.token == end]
            floor = max(each.score for each in done + found) - MARGIN
            if not (beam := _prune([t for t in found if t.token != end and t.score > floor])):
                break
        return sorted(done, key=attrgetter("score"), reverse=True)

    def _extend(
        self,
        old: Transcript,
        node: int,
        heard: Floats,
        prior: Floats,
        expected: Mapping[Sort, Trie],
    ) -> Iterator[Transcript]:
        """The best ways to add one token to a transcript."""
        pieces, end = self._whisper.pieces, self._whisper.end

        def add(token: int, score: float, sorts: tuple[Sort, ...], at: Trie | None) -> Transcript:
            text, step = old.text + (pieces[token] if token != end else ""), float(heard[token])
            return Transcript(score + step, old.likelihood + step, text, sorts, at, token, node)

        def follow(trie: Trie, score: float, sorts: tuple[Sort, ...]) -> Iterator[Transcript]:
            tokens, weights, tries = trie.branches
            gains = weights - PRIORS[sorts[-1]] * prior[tokens]
            for at in _best(gains + (1 + PROMISE) * heard[tokens]):
                yield add(int(tokens[at]), score + float(gains[at]), sorts, tries[at])

        score = old.score
        if old.phrase:
            yield from follow(old.phrase, score - old.phrase.best, old.sorts)
            if old.phrase.whole == -inf:
                return
            score += old.phrase.whole - old.phrase.best
        for sort, trie in expected.items():
            yield from follow(trie, score - _cost(old.sorts, sort), (*old.sorts, sort))
        after_word, in_free_word = old.text[-1:].isalnum(), Sort.FREE in old.sorts[-1:]
        for token in _best(heard[:end] + self._barred):
            if (piece := pieces[token])[0] == " ":
                yield add(token, score - _cost(old.sorts, Sort.FREE), (*old.sorts, Sort.FREE), None)
            elif after_word if piece in _PAUSES else in_free_word:
                yield add(token, score - RARE * piece.isalpha(), old.sorts, None)
        yield add(end, score, old.sorts, None)


def _cost(before: tuple[Sort, ...], sort: Sort) -> float:
    """Of one more stretch, apart from a phrase's own weight."""
    steered = Sort.ANSWER in before or Sort.VALUE in before
    strays = sort == Sort.FREE if steered else (sort <= Sort.VALUE) * before.count(Sort.FREE)
    misplaced = sort in before if sort == Sort.ANSWER else sort == Sort.COMMAND and bool(before)
    return FREE * (sort == Sort.FREE) + STRAY * strays + MISPLACED * misplaced


def _best(scores: Floats) -> list[int]:
    best = np.argpartition(scores, -BEAM)[-BEAM:] if len(scores) > BEAM else np.arange(len(scores))
    return list(best.tolist())


def _prune(found: list[Transcript]) -> list[Transcript]:
    """The next beam. Values only begun have paid much and earned little, so they compete apart."""
    begun = [t for t in found if t.unfinished and t.sorts[-1] <= Sort.VALUE]
    others = [t for t in found if not t.unfinished or t.sorts[-1] > Sort.VALUE]
    return _distinct(begun, PROMISE) + _distinct(others, PROMISE / 2)


def _distinct(found: list[Transcript], promise: float) -> list[Transcript]:
    """The best few, but only one of those that differ in nothing but case or punctuation."""
    kept: dict[object, Transcript] = {}
    for each in sorted(found, key=lambda t: t.score + promise * t.likelihood, reverse=True):
        words = re.sub(r"[.,?!](?!\d)", "", each.text.lower())
        sort = min(each.sorts[-1], Sort.COMMAND)
        kept.setdefault((words, each.text[-1] in _PAUSES, each.unfinished, sort), each)
        if len(kept) == BEAM:
            break
    return list(kept.values())
