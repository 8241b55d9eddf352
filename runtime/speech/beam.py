"""Beam search over Whisper's tokens, for sentences of expected phrases and of any other words.

A transcript's score is Whisper's log probability of it, plus the weights of its phrases.

The weights are in nats, tuned on synthesised replies in flite's voices.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from math import inf
from operator import attrgetter
from threading import Event
from typing import NamedTuple

import numpy as np

from askwise.runtime.graph import Floats
from askwise.runtime.speech.audio import RATE
from askwise.runtime.speech.decoder import Decoder
from askwise.runtime.speech.steering import Sort, Trie
from askwise.runtime.speech.whisper import Whisper

BEAM = 7  # transcripts kept at each step, in each of two beams
MARGIN = 8.0  # how far behind the best a transcript is dropped
LATE = 3.0  # and how far behind a finished one: any more words can only be doubtful
TOKENS_PER_SECOND = 6  # more than anyone says; it stops a transcript that loops

WORD = 0.3  # the gain for a word, since in noise Whisper skips some
PIECE = 0.4  # and for each later token of a word in a phrase, since it doubts rare words
ENDING = 1.4  # more weight on Whisper's doubt that the speech has ended, since it stops early
FREE = 0.6  # the cost of a word outside the phrases
RARE = 0.7  # and of each token that it takes after its first
MISPLACED = 5.5  # more for a second answer, or for a command after other words
ADJACENT = 1.0  # for a value straight after another, as in "a Dell laptop"
STRAY = 1.7  # more, once, for other words beside a value: they may be one that was misheard

_PAUSES = ".,?!"
_LOOP = re.compile(r"^((?: \S+){4}).*[.?!]\1|((?: \S+){3,})\2$")  # a sentence or words, again
_SPEECH = re.compile(rf" ?[\w'$£€%&+/:-]+|[{_PAUSES}]")  # and not "[music]" or "(static)"


class Transcription(NamedTuple):
    score: float
    text: str
    sorts: tuple[Sort, ...]  # of its stretches
    phrase: Trie | None  # how far into the last one it is; the score holds this trie's best weight
    token: int  # the last
    parent: int  # the decoder's node for the one before it

    @property
    def unfinished(self) -> bool:
        return self.phrase is not None and self.phrase.whole < self.phrase.best


class BeamSearch:
    """Finds the likeliest transcripts of a recording."""

    def __init__(self, whisper: Whisper) -> None:
        self._whisper = whisper
        speech = np.array([bool(_SPEECH.fullmatch(piece)) for piece in whisper.pieces])
        numerals = np.array([any(map(str.isdigit, piece)) for piece in whisper.pieces])
        self._not_speech = np.where(speech, 0, -inf).astype(np.float32)
        self._not_words = np.where(speech & ~numerals, 0, -inf).astype(np.float32)

    def __call__(
        self,
        samples: Floats,
        context: Sequence[int],
        expected: Mapping[Sort, Trie],
        stop: Event,
        spelt: bool = False,
    ) -> list[Transcription]:
        """Transcripts, best first. Whisper takes `context` for what was said just before.

        If `spelt`, they are of digits in words, and hold no numerals.
        """
        barred = self._not_words if spelt else self._not_speech
        *opening, last = *self._whisper.tokens("<|startofprev|>"), *context, *self._whisper.start
        decoder, end = Decoder(self._whisper, samples, opening), self._whisper.end
        beam = [Transcription(0, "", (), None, last, -1)]
        done: list[Transcription] = []
        for _ in range(8 + len(samples) * TOKENS_PER_SECOND // RATE):
            if stop.is_set():
                return []
            first = len(decoder.paths)
            heard = decoder.grow([t.token for t in beam], [t.parent for t in beam])
            found: list[Transcription] = []
            floor = max((each.score for each in done), default=-inf) - MARGIN
            for row, each in enumerate(beam):
                for longer in self._extend(each, first + row, heard[row], expected, barred, floor):
                    found.append(longer)
                    floor = max(floor, longer.score - MARGIN)
            done += [each for each in found if each.token == end]
            floor = max(floor, max((each.score for each in done), default=-inf) - LATE)
            going = [each for each in found if each.token != end and each.score > floor]
            if not spelt:  # digits do come again
                going = [each for each in going if not _LOOP.search(each.text)]
            if not (beam := _prune(going)):
                break
        return sorted(done, key=attrgetter("score"), reverse=True)

    def _extend(
        self,
        old: Transcription,
        node: int,
        heard: Floats,
        expected: Mapping[Sort, Trie],
        barred: Floats,
        floor: float,
    ) -> Iterator[Transcription]:
        """The best ways to add one token to a transcript, of those that may stay above `floor`."""
        pieces, end = self._whisper.pieces, self._whisper.end

        def add(
            token: int, score: float, sorts: tuple[Sort, ...], at: Trie | None
        ) -> Transcription:
            piece, step = pieces[token] if token != end else "", float(heard[token])
            score += step + (WORD if piece.startswith(" ") else PIECE if at else 0)
            return Transcription(score, old.text + piece, sorts, at, token, node)

        def follow(trie: Trie, score: float, sorts: tuple[Sort, ...]) -> Iterator[Transcription]:
            tokens, weights, tries = trie.branches
            for at in _best(weights + heard[tokens], floor - score):
                yield add(int(tokens[at]), score + float(weights[at]), sorts, tries[at])

        score = old.score
        if old.phrase:
            yield from follow(old.phrase, score - old.phrase.best, old.sorts)
            if old.phrase.whole == -inf:
                return
            score += old.phrase.whole - old.phrase.best
        for sort, trie in expected.items():
            yield from follow(trie, score - _cost(old.sorts, sort), (*old.sorts, sort))
        after_word, in_free_word = old.text[-1:].isalnum(), Sort.FREE in old.sorts[-1:]
        for token in _best(heard[:end] + barred, floor - score):
            if (piece := pieces[token])[0] == " ":
                yield add(token, score - _cost(old.sorts, Sort.FREE), (*old.sorts, Sort.FREE), None)
            elif after_word if piece in _PAUSES else in_free_word:
                yield add(token, score - RARE * piece.isalpha(), old.sorts, None)
        yield add(end, score + ENDING * float(heard[end]), old.sorts, None)


def _cost(before: tuple[Sort, ...], sort: Sort) -> float:
    """Of one more stretch, apart from a phrase's own weight."""
    misplaced = bool(before) and sort == Sort.COMMAND
    misplaced |= sort == Sort.ANSWER and sort in before
    adjacent = bool(before) and max(sort, before[-1]) <= Sort.VALUE
    strays = _mixed((*before, sort)) and not _mixed(before)
    return FREE * (sort == Sort.FREE) + STRAY * strays + MISPLACED * misplaced + ADJACENT * adjacent


def _mixed(sorts: tuple[Sort, ...]) -> bool:
    return bool(sorts) and min(sorts) <= Sort.VALUE and max(sorts) >= Sort.KNOWN


def _best(scores: Floats, floor: float) -> list[int]:
    best = np.flatnonzero(scores > floor)
    if len(best) > BEAM:
        best = best[np.argpartition(scores[best], -BEAM)[-BEAM:]]
    return list(best.tolist())


def _prune(found: list[Transcription]) -> list[Transcription]:
    """The next beam. Values only begun have had their weight in advance, so they compete apart."""
    begun = [t for t in found if t.unfinished and t.sorts[-1] <= Sort.VALUE]
    others = [t for t in found if not t.unfinished or t.sorts[-1] > Sort.VALUE]
    return sorted(_distinct(begun) + _distinct(others), key=attrgetter("score"), reverse=True)


def _distinct(found: list[Transcription]) -> list[Transcription]:
    """The best few, and only one of those that differ in case or stops."""
    kept: dict[object, Transcription] = {}
    for each in sorted(found, key=attrgetter("score"), reverse=True):
        words = re.sub(r"[.,?!](?!\d)", "", each.text.lower())
        begun = each.sorts[-1] if each.unfinished else None
        kept.setdefault((words, each.text[-1] in _PAUSES, begun), each)
        if len(kept) == BEAM:
            break
    return list(kept.values())
