"""One stretch of a caller's speech, and how long a pause must be to end it."""

import re
from collections.abc import Iterable
from concurrent.futures import Future
from threading import Event
from typing import NamedTuple

import numpy as np

from askwise.runtime.dialogue.acts import CallerAct, SystemAct
from askwise.runtime.language.english import word_set
from askwise.runtime.line.activity import FRAME_SECONDS, SoundFrame
from askwise.runtime.speech.listener import Recognition
from askwise.runtime.speech.synthesis import Samples

CONSONANT = 0.16  # seconds of sound with no pitch that can end a word
CREAK = 0.6  # and of loud sound with none, as when a voice sinks at the end of a sentence
LOUD = 1 / 60  # of the caller's greatest power
BACKGROUND = 1 / 160  # of the caller's greatest power: a fainter voice is someone else's
LONGEST = 20.0  # seconds that a caller may talk, after which they are taken to have finished
TAIL = 0.3  # seconds of the closing pause that the recogniser is given

# Seconds of quiet that end a turn.
AFTER_ANSWER = 0.52  # the words answer a narrow question
AFTER_WISH = 0.65  # they make sense, but the caller was free to say more
AFTER_NONSENSE = 1.0  # or are heard badly, as the start of a sentence often is
AFTER_FRAGMENT = 1.8  # they break off in the middle of a sentence

LEEWAY = 1.25  # times a caller's own longest pause is waited for too, up to AFTER_NONSENSE
WELL_HEARD = 0.7  # the confidence in words that are taken to be all there is

WHOLE_NUMBER = 10  # digits: with fewer, a caller has more likely stopped between two groups
_MURMUR = r"m+|m*h+m+|u+h+|u+m+|e+r+m?|huh|ah+|oh"
_BACKCHANNEL = re.compile(rf"(?:(?:{_MURMUR}|ok|okay|i see|all right|alright)\b ?)+")
_BREAKS_OFF = re.compile(rf"\b(?:{_MURMUR}|{'|'.join(sorted(word_set('unfinished')))})$")
_DIGIT = re.compile(r"\d|\b(?:oh|zero|one|two|three|four|five|six|seven|eight|nine|double)\b")


class Answer(NamedTuple):
    """Speech that was taken for a whole turn."""

    sound: Samples
    acts: frozenset[CallerAct]
    prompt: SystemAct
    played: int | None
    ended: float  # the time of its last word


class SpeechSegment:
    """Grows a frame at a time. Its `recognition` is dropped whenever the caller goes on."""

    def __init__(self, before: Iterable[SoundFrame], played: int | None) -> None:
        self.played = played  # how much of the prompt had been said, if it was still being said
        self.continues: Answer | None = None  # what the caller was cut short in
        self.voiced = 0.0  # seconds
        self.quiet = 0.0  # seconds since the last speech
        self.longest_pause = 0.0  # that the caller went on after, unless they were `thinking`
        self.thinking = False  # whether the present pause follows words that are plainly not all
        self.recognition: Future[Recognition] | None = None
        self.first_words: Future[Recognition] | None = None
        self.outdated = Event()  # tells a recogniser that its work is not wanted any more
        self._frames = [frame.samples for frame in before]
        self._speech_start = self._speech_end = len(self._frames)
        self._unvoiced = 0.0
        self._loudest = 0.0

    @property
    def spoken(self) -> float:
        """The seconds from its first speech to its last."""
        return (self._speech_end - self._speech_start) * FRAME_SECONDS

    def add(self, frame: SoundFrame) -> None:
        if self.spoken >= LONGEST or self.quiet >= LONGEST:
            self.quiet += FRAME_SECONDS
            return
        self._frames.append(frame.samples)
        is_near = frame.power > BACKGROUND * self._loudest
        if frame.voiced and is_near:
            self._loudest = max(self._loudest, frame.power)
            self.voiced += FRAME_SECONDS
            self._unvoiced = 0
        else:
            self._unvoiced += FRAME_SECONDS
        is_consonant = self._unvoiced <= CONSONANT and not self.quiet
        is_creak = self._unvoiced <= CREAK and frame.power > LOUD * self._loudest
        if is_near and (frame.voiced or is_consonant or is_creak):
            if not self.thinking:
                self.longest_pause = max(self.longest_pause, self.quiet)
            self.quiet, self.thinking, self._speech_end = 0, False, len(self._frames)
            self.drop_recognition()
        else:
            self.quiet += FRAME_SECONDS

    def samples(self) -> Samples:
        earlier = [self.continues.sound] if self.continues else []
        own = self._frames[: self._speech_end + round(TAIL / FRAME_SECONDS)]
        return np.concatenate(earlier + own)

    def drop_recognition(self) -> None:
        if self.recognition:
            self.recognition.cancel()
            self.outdated.set()
            self.recognition, self.outdated = None, Event()


def is_backchannel(heard: Recognition) -> bool:
    """Whether the caller only shows that they are listening, as with "mm hmm"."""
    only_okay = bool(heard.acts) and all(act.type == "okay" for act in heard.acts)
    return only_okay or bool(_BACKCHANNEL.fullmatch(_words(heard.text)))


def is_yes(heard: Recognition) -> bool:
    return {act.type for act in heard.acts} == {"yes"}


def closing_pause(heard: Recognition, prompt: SystemAct) -> float:
    """The seconds of quiet after these words that mean that the caller has finished."""
    words = _words(heard.text)
    if prompt.asks_for_number and (digits := _DIGIT.findall(words)):
        return AFTER_WISH if len(digits) >= WHOLE_NUMBER else AFTER_FRAGMENT
    if _BREAKS_OFF.search(words):
        return AFTER_FRAGMENT
    if not heard.hypotheses or heard.hypotheses[0].confidence < WELL_HEARD:
        return AFTER_NONSENSE
    says_no = {act.type for act in heard.acts} == {"no"}  # a correction often follows
    return AFTER_WISH if prompt.type in ("greet", "no_match") or says_no else AFTER_ANSWER


def own_pause(longest: float) -> float:
    """The least quiet that ends the turn of a caller who has paused for so long in mid-turn."""
    return min(LEEWAY * longest, AFTER_NONSENSE)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", text.lower()))
