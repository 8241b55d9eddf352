"""A recording in, and what the caller may have meant out."""

import math
import os
from collections import defaultdict
from heapq import nlargest
from pathlib import Path
from threading import Semaphore

import numpy as np
from threadpoolctl import threadpool_limits

from askwise.runtime.dialogue.acts import CallerAct, Hypothesis, SystemAct
from askwise.runtime.language import Language
from askwise.runtime.speech.audio import read_wav, trim
from askwise.runtime.speech.beam import Search
from askwise.runtime.speech.steering import Steering
from askwise.runtime.speech.whisper import DEFAULT_MODEL, Whisper

CORES = min(os.cpu_count() or 1, 8)
NBEST = 5
SHARPNESS = 0.8  # scores times this are log odds: Whisper is overconfident
UNHEARD = -2.0  # the log odds of all that the search did not find: a poor best is thus unsure
SENSELESS = 1.2  # taken from those of a transcript that means nothing
POLAR = 0.8  # of one that says yes or no, since Whisper hears these in anything
UNASKED = 1.5  # more, if that is all it says and no such question was put
TWICE = 1.8  # and of one that gives a slot two values
CEILING = 0.99  # how often the surest results are right
DOUBTFUL = 0.25  # unless some meaning has this confidence, nothing was understood
LEAST = 0.01  # the confidence that is worth listing


class Listener:
    """Recognises callers' answers about one catalogue. Threads can share it.

    `model` is a Whisper model's name on the Hugging Face hub, or a folder that holds its files.
    """

    def __init__(self, language: Language, model: str | Path = DEFAULT_MODEL) -> None:
        threadpool_limits(1, "blas")  # a recording takes one core, and leaves the rest to others
        whisper = Whisper(model)
        self.language = language
        self._search = Search(whisper)
        self._expect = Steering(language, whisper.tokens)
        self._cores = Semaphore(CORES)  # more at once would take memory, and end no sooner

    def hear(self, wav: bytes, prompt: SystemAct) -> list[Hypothesis]:
        """An N-best list for the reply to `prompt`, with one hypothesis for each meaning.

        It is empty for silence, noise and unrelated speech. Raises ValueError for a body that is
        empty, overlong or not audio.
        """
        samples = trim(read_wav(wav))
        if not len(samples):
            return []
        with self._cores:
            found = self._search(samples, self._expect.context(prompt), self._expect(prompt))
        meanings = [frozenset(self.language.parse(each.text, prompt)) for each in found]
        doubts = [_doubt(meaning, prompt) for meaning in meanings]
        odds = [SHARPNESS * each.score - doubt for each, doubt in zip(found, doubts, strict=True)]
        total = np.logaddexp.reduce([UNHEARD, *odds])
        chances: dict[frozenset[CallerAct], float] = defaultdict(float)
        texts: dict[frozenset[CallerAct], str] = {}
        for each, meaning, weight in zip(found, meanings, odds, strict=True):
            if meaning:
                chances[meaning] += CEILING * math.exp(weight - total)
                texts.setdefault(meaning, each.text.strip())
        if max(chances.values(), default=0) < DOUBTFUL:
            return []
        return [
            Hypothesis(text=texts[meaning], confidence=round(chances[meaning], 3))
            for meaning in nlargest(NBEST, chances, key=chances.__getitem__)
            if chances[meaning] >= LEAST
        ]


def _doubt(meaning: frozenset[CallerAct], prompt: SystemAct) -> float:
    """How much less often this is meant than its words are heard, in log odds."""
    slots = [act.slot for act in meaning if act.slot]
    polar = any(act.type in ("yes", "no") for act in meaning)
    unasked = polar and len(meaning) == 1 and prompt.type in ("greet", "ask", "choose")
    twice = len(set(slots)) < len(slots)
    return SENSELESS * (not meaning) + POLAR * polar + UNASKED * unasked + TWICE * twice
