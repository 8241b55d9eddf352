"""Saying one prompt: a clause at a time, so that the first sound need not wait for the last."""

import re
from collections import deque
from concurrent.futures import Future
from typing import NamedTuple, Protocol

import numpy as np

from askwise.runtime.line.activity import FRAME, FRAME_SECONDS
from askwise.runtime.speech.synthesis import RATE, Samples

AHEAD = 0.8  # seconds of sound sent before their time, so that a busy server does not stutter
CHARACTERS_PER_SECOND = 15
SHORT, LONG = 12, 45  # characters: a sentence over LONG is cut at commas, in parts over SHORT
SENTENCE_PAUSE, CLAUSE_PAUSE = 0.3, 0.1  # seconds

_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|Mt|No|vs))(?<!\bMrs)[.?!]\s+")
_CLAUSE_END = re.compile(r"[,;:]\s+|\s+(?=with \d)")  # short clauses recur, and are remembered


class Voice(Protocol):
    def speak(self, text: str, due: float = ...) -> Future[Samples]: ...


class Clause(NamedTuple):
    start: int  # in the prompt's text
    text: str  # with the space after it


class _PromptFrame(NamedTuple):
    samples: Samples
    said: int  # characters, once it has been played


def clauses(text: str) -> list[Clause]:
    found, start = [], 0
    for stop in [*(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]:
        if stop - start > LONG:
            for comma in _CLAUSE_END.finditer(text, start, stop):
                if min(comma.end() - start, stop - comma.end()) > SHORT:
                    found.append(Clause(start, text[start : comma.end()]))
                    start = comma.end()
        found.append(Clause(start, text[start:stop]))
        start = stop
    return [clause for clause in found if clause.text.strip()]


class Playback:
    """Keeps time for a prompt. With `start`, it begins at the clause that holds that character."""

    def __init__(self, voice: Voice, text: str, now: float, start: int = 0) -> None:
        wanted = [each for each in clauses(text) if each.start + len(each.text) > start]
        self.said = wanted[0].start if wanted else len(text)  # characters played so far
        self._coming: deque[tuple[Clause, Future[Samples]]] = deque()
        for clause in wanted:
            due = now + (clause.start - self.said) / CHARACTERS_PER_SECOND
            self._coming.append((clause, voice.speak(clause.text.strip(), due)))
        self._unsent: deque[_PromptFrame] = deque()
        self._sent: deque[tuple[float, _PromptFrame]] = deque()  # each with its time
        self._free = now  # when the far end runs out of sound

    @property
    def finished(self) -> bool:
        return not (self._coming or self._unsent or self._sent)

    def send(self, now: float) -> list[Samples]:
        """The frames to put on the line. Raises what the voice raised."""
        while self._coming and self._coming[0][1].done():
            clause, sound = self._coming.popleft()
            self._unsent += _frames(clause, sound.result(), is_last=not self._coming)
        frames = []
        self._free = max(self._free, now)
        while self._unsent and self._free < now + AHEAD:
            frame = self._unsent.popleft()
            self._sent.append((self._free, frame))
            self._free += FRAME_SECONDS
            frames.append(frame.samples)
        return frames

    def advance(self, until: float) -> Samples | None:
        """Count the next frame as played and give it, if its time has come."""
        if not self._sent or self._sent[0][0] > until:
            return None
        samples, self.said = self._sent.popleft()[1]
        return samples

    def stop(self) -> None:
        for _, sound in self._coming:
            sound.cancel()
        self._coming.clear()
        self._unsent.clear()
        self._sent.clear()


def _frames(clause: Clause, sound: Samples, is_last: bool) -> list[_PromptFrame]:
    pause = SENTENCE_PAUSE if clause.text.rstrip()[-1] in ".?!" else CLAUSE_PAUSE
    padded = np.pad(sound, (0, 0 if is_last else int(pause * RATE)))
    frames = np.pad(padded, (0, -len(padded) % FRAME)).reshape(-1, FRAME)
    shares = np.minimum(np.arange(1, len(frames) + 1) * FRAME / max(len(sound), 1), 1)
    said = clause.start + (shares * len(clause.text)).astype(int)
    return list(map(_PromptFrame, frames, said.tolist()))
