"""A recording in, and what the caller may have meant out."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from heapq import nlargest
from pathlib import Path
from threading import Event, Semaphore
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from askwise.runtime.dialogue.acts import CALLER, CallerAct, Hypothesis, SystemAct
from askwise.runtime.graph import Floats
from askwise.runtime.language import Language
from askwise.runtime.language.phone_numbers import find_number
from askwise.runtime.speech.audio import read_wav, trim
from askwise.runtime.speech.beam import BeamSearch, Transcription
from askwise.runtime.speech.steering import Steering
from askwise.runtime.speech.whisper import DEFAULT_MODEL, Whisper

CORES = min(os.cpu_count() or 1, 8)
NBEST = 5
UNLIKELY = 3.5  # the log odds behind the best wording at which another is not worth reading

# Log odds, fitted to synthesised replies in the voices john, kristin, slt and kal16.
SHARPNESS = 0.7  # scores times this are log odds: Whisper is overconfident
UNHEARD = -2.5  # those of all that the search did not find: a poor best is thus unsure
PER_WORD = 0.1  # less for each word heard, since a long sentence scores less however clear it is
SENSELESS = 1.2  # taken from those of a transcript that means nothing
POLAR = 0.8  # of one that says yes or no, since Whisper hears these in anything
UNASKED = 1.5  # more, if that is all it says and no such question was put
ODD_LENGTH = 2.0  # of a phone number whose length is unusual
BESIDE = 1.5  # of one that passes over a yes or no question, to speak of something else
TWICE = 1.8  # and of one that gives a slot two values

USUAL_DIGITS = (10, 11)
CEILING = 0.99  # how often the surest results are right
DOUBTFUL = 0.25  # unless some meaning has this confidence, nothing was understood
LEAST = 0.01  # the confidence that is worth listing


class Recognition(NamedTuple):
    text: str = ""  # the likeliest words, whether or not they mean anything
    hypotheses: Sequence[Hypothesis] = ()  # one for each meaning, best first
    acts: frozenset[CallerAct] = frozenset()  # of the best hypothesis


class Listener:
    """Recognises callers' answers about one catalogue. Threads can share it.

    `model` is a Whisper model's name on the Hugging Face hub, or a folder that holds its files.
    """

    def __init__(self, language: Language, model: str | Path = DEFAULT_MODEL) -> None:
        threadpool_limits(1, "blas")  # a recording takes one core, and leaves the rest to others
        self.language = language
        self._whisper = Whisper(model)
        self._search = BeamSearch(self._whisper)
        self._expect = Steering(language, self._whisper.tokens)
        self._cores = Semaphore(CORES)  # more at once would take memory, and end no sooner

    def for_language(self, language: Language) -> "Listener":
        """A listener for another catalogue, which shares this one's network."""
        if language is self.language:
            return self
        other = copy(self)
        other.language, other._expect = language, Steering(language, self._whisper.tokens)
        return other

    def hear(self, wav: bytes, prompt: SystemAct) -> list[Hypothesis]:
        """An N-best list for the reply to `prompt`, with one hypothesis for each meaning.

        It is empty for silence, noise and unrelated speech. Raises ValueError for a body that is
        empty, overlong or not audio.
        """
        return list(self.recognize(read_wav(wav), prompt).hypotheses)

    def recognize(
        self, samples: Floats, prompt: SystemAct, stop: Event | None = None
    ) -> Recognition:
        """The same for samples at 16 kHz. Setting `stop` abandons the work."""
        samples = trim(samples)
        if not len(samples):
            return Recognition()
        with self._cores:
            context, expected = self._expect.context(prompt), self._expect(prompt)
            spelt = prompt.slot == CALLER
            found = self._search(samples, context, expected, stop or Event(), spelt)
        if not (wordings := _wordings(found)):
            return Recognition()
        best_text = next(iter(wordings))
        meanings = {text: self._meaning(text, prompt) for text in wordings}
        odds = {text: wordings[text] - _doubt(meanings[text], prompt) for text in wordings}
        unheard = UNHEARD - PER_WORD * len(best_text.split())
        total = np.logaddexp.reduce([unheard, *odds.values()])

        chances: dict[frozenset[CallerAct], float] = defaultdict(float)
        texts: dict[frozenset[CallerAct], str] = {}
        for text, meaning in meanings.items():
            if meaning:
                chances[meaning] += CEILING * math.exp(odds[text] - total)
                texts.setdefault(meaning, text)
        ranked = nlargest(NBEST, chances, key=chances.__getitem__)
        if not ranked or chances[ranked[0]] < DOUBTFUL:
            return Recognition(best_text)
        hypotheses = [
            Hypothesis(text=texts[meaning], confidence=round(chances[meaning], 3))
            for meaning in ranked
            if chances[meaning] >= LEAST
        ]
        return Recognition(best_text, hypotheses, ranked[0])

    def _meaning(self, text: str, prompt: SystemAct) -> frozenset[CallerAct]:
        if prompt.slot == CALLER and len(digits := find_number(text)) > 2:
            return frozenset([CallerAct("inform", CALLER, digits)])
        return frozenset(self.language.parse(text, prompt))


def _wordings(found: Sequence[Transcription]) -> dict[str, float]:
    """The likeliest wordings and their log odds. Those that differ in case or stops are one."""
    texts: dict[tuple[str, ...], str] = {}
    odds: dict[str, float] = defaultdict(lambda: -math.inf)
    for each in found:
        words = tuple(re.findall(r"[\w']+", each.text.lower()))
        text = texts.setdefault(words, each.text.strip())
        odds[text] = float(np.logaddexp(odds[text], SHARPNESS * each.score))
    best = nlargest(NBEST, odds, key=odds.__getitem__)
    return {text: odds[text] for text in best if odds[text] > odds[best[0]] - UNLIKELY}


def _doubt(meaning: frozenset[CallerAct], prompt: SystemAct) -> float:
    """How much less often this is meant than its words are heard, in log odds."""
    slots = [act.slot for act in meaning if act.slot]
    polar = any(act.type in ("yes", "no") for act in meaning)
    unasked = polar and len(meaning) == 1 and prompt.type in ("greet", "ask", "choose")
    twice = len(set(slots)) < len(slots)
    is_senseless = all(act.type == "unknown" for act in meaning)
    lengths = [len(act.value or "") for act in meaning if act.slot == CALLER]
    is_odd = any(length not in USUAL_DIGITS for length in lengths)
    doubt = SENSELESS * is_senseless + POLAR * polar + UNASKED * unasked + TWICE * twice
    is_beside = prompt.type in ("confirm", "relax") and not polar and prompt.slot not in slots
    return doubt + ODD_LENGTH * is_odd + BESIDE * is_beside
