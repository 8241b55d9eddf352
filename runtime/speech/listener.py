"""A recording in, and what the caller may have meant out."""

import math
from collections import defaultdict
from pathlib import Path

from threadpoolctl import threadpool_limits

from askwise.runtime.dialogue.acts import CallerAct, Hypothesis, SystemAct
from askwise.runtime.language import Language
from askwise.runtime.speech.audio import has_speech, read_wav
from askwise.runtime.speech.search import Search
from askwise.runtime.speech.steering import Steering
from askwise.runtime.speech.whisper import Whisper

DEFAULT_MODEL = "openai/whisper-base.en"
NBEST = 5
SHARPNESS = 0.6  # scores are scaled by this to give odds: Whisper is overconfident
UNHEARD = -3.0  # the score of all that the search did not find
LEAST = 0.01  # confidence that is worth listing


class Listener:
    """Recognises callers' answers about one catalogue. Threads can share it.

    `model` is a Whisper model's name on the Hugging Face hub, or a folder that holds its files.
    """

    def __init__(self, language: Language, model: str | Path = DEFAULT_MODEL) -> None:
        threadpool_limits(1, "blas")  # a recording takes one core, and leaves the rest to others
        whisper = Whisper(model)
        self.language = language
        self._search, self._expect = Search(whisper), Steering(language, whisper.tokens)

    def hear(self, wav: bytes, prompt: SystemAct) -> list[Hypothesis]:
        """An N-best list for the reply to `prompt`, with one hypothesis for each meaning.

        It is empty for silence, noise and unrelated speech. Raises ValueError for a body that is
        empty, overlong or not audio.
        """
        samples = read_wav(wav)
        found = self._search(samples, self._expect(prompt)) if has_speech(samples) else []
        return self._weigh(found, prompt)

    def _weigh(self, found, prompt):
        top = max([UNHEARD, *(each.score for each in found)])
        odds: dict[frozenset[CallerAct], float] = defaultdict(float)
        texts: dict[frozenset[CallerAct], str] = {}
        for each in found:
            meaning = frozenset(self.language.parse(each.text, prompt))
            odds[meaning] += math.exp(SHARPNESS * (each.score - top))
            texts.setdefault(meaning, each.text.strip())
        return [
            Hypothesis(text=texts[m], confidence=odds[m] / sum(odds.values()))
            for m in sorted(odds, key=odds.get, reverse=True)
            if m
        ][:5]
