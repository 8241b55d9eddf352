"""One live call's dealings with the server's exchange and recogniser, done in threads."""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from typing import Any, Protocol

import numpy as np
from msgspec.structs import replace

from askwise.runtime.agent import Agent, Turn
from askwise.runtime.dialogue.acts import Hypothesis, SystemAct
from askwise.runtime.speech.audio import resample
from askwise.runtime.speech.listener import Listener, Recognition
from askwise.runtime.speech.synthesis import RATE, Samples

logger = logging.getLogger(__name__)


class TurnService(Protocol):
    """What a line needs of the server's exchange. Each reply has a `ticket` and a `turn`."""

    token: str | None

    @property
    def agent(self) -> Agent: ...

    @property
    def listener(self) -> Listener | None: ...

    def start(self, *, token: str | None, caller: str | None) -> Any: ...

    def reply(self, ticket: str, hypotheses: Sequence[Hypothesis], played: int | None) -> Any: ...

    def hang_up(self, ticket: str) -> None: ...


class ServedDialogue:
    """Turns have threads of their own, so that they do not queue behind recognition."""

    def __init__(
        self, exchange: TurnService, caller: str | None, turns: Executor, recognitions: Executor
    ) -> None:
        self.last_reply: Any = None
        self._reply_before: Any = None
        self._exchange, self._caller = exchange, caller
        self._turns, self._recognitions = turns, recognitions
        self._pending: Future[Turn] = Future()

    def start(self) -> Future[Turn]:
        self._pending = self._turns.submit(self._start)
        return self._pending

    def reply(self, hypotheses: Sequence[Hypothesis], played: int | None) -> Future[Turn]:
        self._reply_before = self.last_reply
        self._pending = self._turns.submit(self._reply, hypotheses, played)
        return self._pending

    def take_back(self) -> None:
        """A ticket may be answered twice, and the log then follows the later answer."""
        self.last_reply = self._reply_before

    def recognize(
        self, sound: Samples, prompt: SystemAct, outdated: threading.Event
    ) -> Future[Recognition]:
        return self._recognitions.submit(self._recognize, sound, prompt, outdated)

    def hang_up(self) -> None:
        """Log that the caller has left, after any turn that is being answered."""
        self._pending.add_done_callback(lambda _: self._hang_up())

    def _start(self) -> Turn:
        self.last_reply = self._exchange.start(token=self._exchange.token, caller=self._caller)
        turn: Turn = self.last_reply.turn
        return turn

    def _reply(self, hypotheses: Sequence[Hypothesis], played: int | None) -> Turn:
        try:
            self.last_reply = self._exchange.reply(self.last_reply.ticket, hypotheses, played)
        except Exception as error:
            is_refusal = isinstance(error, ValueError)  # such as that of a call that has expired
            logger.warning("A live call was ended: %s", error, exc_info=not is_refusal)
            self.last_reply = replace(self.last_reply, turn=self._apology(self.last_reply.turn))
        turn: Turn = self.last_reply.turn
        return turn

    def _apology(self, last: Turn) -> Turn:
        agent = self._exchange.agent
        act = SystemAct("transfer" if agent.model.task.operator else "bye", note="giving_up")
        return replace(last, act=act, say=agent.language.say(act), hypotheses=(), done=True)

    def _recognize(
        self, sound: Samples, prompt: SystemAct, outdated: threading.Event
    ) -> Recognition:
        """A recogniser's failure costs one turn, in which nothing was understood."""
        try:
            assert self._exchange.listener
            samples = resample(sound.astype(np.float32) / 2**15, RATE)
            return self._exchange.listener.recognize(samples, prompt, outdated)
        except Exception:
            logger.exception("The recogniser failed")
            return Recognition()

    def _hang_up(self) -> None:
        if self.last_reply and not self.last_reply.turn.done:
            try:
                self._exchange.hang_up(self.last_reply.ticket)
            except ValueError as error:
                logger.warning("A hang-up was not logged: %s", error)
