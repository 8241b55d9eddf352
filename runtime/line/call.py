"""Taking turns with a caller: the one loop behind SIP, Twilio's streams and the web phone.

It does no input or output and reads no clock. A channel hands it sound and keys, calls `tick`
every few milliseconds, and carries out the events that come back.
"""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Event as Flag
from typing import Protocol, TypeAlias

import numpy as np

from askwise.runtime.agent import Turn
from askwise.runtime.dialogue.acts import Hypothesis, SystemAct
from askwise.runtime.line.activity import FRAME, FRAME_SECONDS, SoundFrame, VoiceDetector
from askwise.runtime.line.playback import Playback, Voice, clauses
from askwise.runtime.line.settings import LONG_SILENCE, SILENCE
from askwise.runtime.line.utterance import (
    AFTER_ANSWER,
    AFTER_NONSENSE,
    AFTER_WISH,
    Answer,
    SpeechSegment,
    closing_pause,
    is_backchannel,
    is_yes,
    own_pause,
)
from askwise.runtime.speech.listener import Recognition
from askwise.runtime.speech.synthesis import Samples

# All in seconds.
LEAD_IN = 0.4  # of sound kept from before a voice starts
FIRST_PAUSE = 0.18  # of quiet, at which recognition starts
SHORTEST = 0.08  # of voice in any word
BRIEF = 0.5  # of voice: if less than this means nothing, a prompt that it stopped goes on
FIRST_WORDS = 0.4  # of talk over a prompt, after which it is recognised so far
INSISTENT = 1.2  # of talk that stops a prompt whatever the words are
GIVE_WAY = 0.6  # into a reply, before which any voice stops it: the caller had not finished
KEY_PAUSE = 3.0  # that ends a phone number
NO_PACKETS = 0.2  # after which a line that sends nothing counts as quiet

SURE = 0.5  # the confidence with which a word or two stop a prompt
MOST_KEYS = 32
_QUIET = SoundFrame(np.zeros(FRAME, np.int16), 0, False)


class TurnWorker(Protocol):
    """One call's slow work, which is done elsewhere so that the sound never waits."""

    def start(self) -> Future[Turn]: ...

    def recognize(
        self, sound: Samples, prompt: SystemAct, outdated: Flag
    ) -> Future[Recognition]: ...

    def reply(self, hypotheses: Sequence[Hypothesis], played: int | None) -> Future[Turn]: ...

    def take_back(self) -> None:
        """Make the next reply take the place of the last."""


@dataclass
class Play:
    """Sound to queue on the line."""

    samples: Samples


class Clear:
    """Drop the sound that is queued."""


Event: TypeAlias = Play | Clear | Turn  # a turn comes as its prompt begins


class LiveCall:
    """Listens all the time, and speaks each prompt until the caller has something to say."""

    def __init__(self, dialogue: TurnWorker, voice: Voice, now: float) -> None:
        self.turn: Turn | None = None
        self._dialogue, self._voice = dialogue, voice
        self._next: Future[Turn] | None = dialogue.start()
        self._playback = Playback(voice, "", now)
        self._interrupted = False  # whether the prompt was stopped, and may have to go on
        self._gives_way_until = now
        self._events: list[Event] = []

        self._detector = VoiceDetector()
        self._played_until = self._heard_until = self._active_at = self._now = now
        self._has_heard = False  # since the last tick
        self._remainder: Samples = np.zeros(0, np.int16)
        self._recent: deque[SoundFrame] = deque(maxlen=round(LEAD_IN / FRAME_SECONDS))
        self._utterance: SpeechSegment | None = None
        self._longest_pause = 0.0  # that the caller has made in mid-turn
        self._last: Answer | None = None  # the last turn, if it was spoken and understood
        self._keys: deque[str] = deque(maxlen=MOST_KEYS)
        self._typed: deque[Sequence[Hypothesis]] = deque(maxlen=MOST_KEYS)

    @property
    def finished(self) -> bool:
        """Whether the last turn has been spoken."""
        return bool(self.turn and self.turn.done and self._playback.finished)

    def hear(self, samples: Samples) -> None:
        """Take any amount of the caller's sound, at 8 kHz."""
        sound = np.concatenate([self._remainder, samples])
        whole = len(sound) - len(sound) % FRAME
        self._remainder, self._has_heard = sound[whole:], True
        for frame in sound[:whole].reshape(-1, FRAME):
            self._add(self._detector.judge(frame))

    def press(self, key: str) -> None:
        self._keys.append(key)
        self._active_at = self._now

    def hold(self) -> None:
        """Note that the caller has put us on hold, so that their silence is no answer."""
        self._active_at = self._now

    def type(self, hypotheses: Sequence[Hypothesis]) -> None:
        """Take an answer that needs no recognising."""
        self._typed.append(hypotheses)

    def tick(self, now: float) -> list[Event]:
        """Move on to this time. Raises what the dialogue's turns or the voice raised."""
        self._now = now
        if self._has_heard:
            self._heard_until, self._has_heard = now, False
        while self._heard_until + NO_PACKETS < now:  # some phones send nothing in a pause
            self._heard_until += FRAME_SECONDS
            self._add(_QUIET)
        if self._next and self._next.done():
            self._begin(self._next.result())
        if self.turn and not self._next and not self.turn.done:
            self._listen(self.turn)
        self._speak()
        events, self._events = self._events, []
        return events

    def close(self) -> None:
        self._playback.stop()
        self._drop_utterance()

    def _add(self, frame: SoundFrame) -> None:
        starts = frame.voiced and bool(self._recent) and self._recent[-1].voiced
        if starts and not self._utterance:
            self._utterance = SpeechSegment(self._recent, 0 if self._next else self._position())
            if self._last and (pause := self._now - self._last.ended) < AFTER_NONSENSE:
                self._utterance.continues, self._utterance.longest_pause = self._last, pause
        if self._utterance:
            self._utterance.add(frame)
        self._recent.append(frame)

    def _begin(self, turn: Turn) -> None:
        self.turn, self._next, self._interrupted = turn, None, False
        self._playback = Playback(self._voice, turn.say, self._now)
        self._events.append(turn)
        if turn.number:  # at the greeting, the voice may be the first of its echo
            self._gives_way_until = self._now + GIVE_WAY

    def _speak(self) -> None:
        if not self._playback.finished:
            self._active_at = self._now
        if frames := self._playback.send(self._now):
            self._events.append(Play(np.concatenate(frames)))
        while self._played_until + FRAME_SECONDS <= self._now:
            self._played_until += FRAME_SECONDS
            samples = self._playback.advance(self._played_until)
            self._detector.played(_QUIET.samples if samples is None else samples)

    def _listen(self, turn: Turn) -> None:
        prompt = turn.act.asking
        patience = LONG_SILENCE if turn.act.note == "waiting" else SILENCE
        if self._typed:
            self._answer(self._typed.popleft(), self._position())
        elif self._keys:
            self._take_keys(prompt)
        elif self._utterance:
            self._follow(self._utterance, turn)
        elif self._playback.finished and self._now - self._active_at > patience:
            self._answer([], None)

    def _take_keys(self, prompt: SystemAct) -> None:
        self._interrupt()
        if not prompt.asks_for_number:
            self._answer([Hypothesis(keys=self._keys.popleft())], self._position())
        elif "#" in self._keys or self._now - self._active_at > KEY_PAUSE:
            number = "".join(self._keys).partition("#")[0]
            self._keys.clear()
            self._answer([Hypothesis(keys=number or "#")], self._position())

    def _follow(self, utterance: SpeechSegment, turn: Turn) -> None:
        """Recognise at the first short pause, and wait longer only if the words are unfinished."""
        prompt = utterance.continues.prompt if utterance.continues else turn.act.asking
        if not self._playback.finished and self._barges_in(utterance, prompt):
            self._interrupt()
        if utterance.quiet < FIRST_PAUSE:
            return
        if utterance.voiced < SHORTEST:
            self._pass_over(turn)
            return
        if not utterance.recognition:
            sound = utterance.samples()
            utterance.recognition = self._dialogue.recognize(sound, prompt, utterance.outdated)
        if not utterance.recognition.done():
            return

        heard = utterance.recognition.result()
        pause = closing_pause(heard, prompt)
        utterance.thinking = pause > AFTER_WISH
        self._longest_pause = max(self._longest_pause, utterance.longest_pause)
        if not utterance.continues and self._is_aside(heard, utterance, turn):
            self._pass_over(turn)
        elif _is_doubtful(heard) and not self._playback.finished:
            if utterance.quiet >= AFTER_ANSWER:  # until then, it may be the start of a sentence
                self._pass_over(turn)
        elif utterance.quiet < max(pause, own_pause(self._longest_pause)):
            self._interrupt()
        elif utterance.continues and heard.acts == utterance.continues.acts:  # "..., please"
            self._pass_over(turn)
        elif heard.hypotheses:
            self._answer_speech(utterance, heard, prompt)
        elif self._interrupted and utterance.voiced < BRIEF:
            self._pass_over(turn)
        else:
            not_understood = Hypothesis((), text=heard.text or "(noise)", confidence=0)
            self._answer([not_understood], utterance.played)

    def _barges_in(self, utterance: SpeechSegment, prompt: SystemAct) -> bool:
        """Whether to stop the prompt for a caller who is still talking. Their first words tell."""
        if utterance.voiced < SHORTEST:
            return False
        if self._now < self._gives_way_until or utterance.spoken >= INSISTENT:
            return True
        if not utterance.first_words and utterance.spoken >= FIRST_WORDS:
            utterance.first_words = self._dialogue.recognize(utterance.samples(), prompt, Flag())
        if not utterance.first_words or not utterance.first_words.done():
            return False
        heard = utterance.first_words.result()
        return bool(heard.text) and not is_backchannel(heard) and not is_yes(heard)

    def _is_aside(self, heard: Recognition, utterance: SpeechSegment, turn: Turn) -> bool:
        """Whether the sound was not meant to take the turn."""
        if is_backchannel(heard) and not heard.hypotheses:
            return True
        if utterance.played is None:
            return False
        if is_yes(heard) and not utterance.played:  # it was meant for the question before
            return True
        before_question = any(utterance.played < clause.start for clause in clauses(turn.say))
        if before_question and is_yes(heard):
            return turn.act.type not in ("confirm", "relax")
        return is_backchannel(heard) and (before_question or not self._playback.finished)

    def _pass_over(self, turn: Turn) -> None:
        """Forget the utterance, and go on with the prompt if it was stopped."""
        self._drop_utterance()
        self._active_at = self._now
        if self._interrupted:
            self._playback = Playback(self._voice, turn.say, self._now, self._playback.said)
            self._interrupted = False

    def _answer_speech(
        self, utterance: SpeechSegment, heard: Recognition, prompt: SystemAct
    ) -> None:
        """A sentence that was answered too soon is answered again, as a whole."""
        played = utterance.played
        if utterance.continues:
            played = utterance.continues.played
            self._dialogue.take_back()
        self._answer(heard.hypotheses, played)
        ended = self._now - utterance.quiet
        self._last = Answer(utterance.samples(), heard.acts, prompt, played, ended)

    def _answer(self, hypotheses: Sequence[Hypothesis], played: int | None) -> None:
        self._last = None
        self._interrupt()
        self._drop_utterance()
        self._next = self._dialogue.reply(hypotheses, played)

    def _position(self) -> int | None:
        """How much of the prompt has been said, unless it was all said."""
        return self._playback.said if self._interrupted or not self._playback.finished else None

    def _interrupt(self) -> None:
        if not self._playback.finished:
            self._playback.stop()
            self._interrupted = True
            self._events.append(Clear())

    def _drop_utterance(self) -> None:
        if self._utterance:
            self._utterance.drop_recognition()
        self._utterance = None


def _is_doubtful(heard: Recognition) -> bool:
    return not heard.hypotheses or heard.hypotheses[0].confidence < SURE
