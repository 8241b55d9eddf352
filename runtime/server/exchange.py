"""One turn of a served call, whatever carries it: check the ticket, run the agent, log, sign."""

from __future__ import annotations

import hashlib
import hmac
import secrets
import threading
import time
from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from msgspec import Struct, json, structs

from askwise.runtime.calllog.schema import call_prefix
from askwise.runtime.calllog.writer import CallLog
from askwise.runtime.dialogue.acts import Hypothesis, Note
from askwise.runtime.server.tickets import Signer, Ticket

if TYPE_CHECKING:
    from askwise.runtime.agent import Agent, Turn
    from askwise.runtime.speech import Listener

MAX_BODY = 256 * 1024  # bytes
MAX_AUDIO = 12 * 1024 * 1024  # bytes
MAX_HYPOTHESES = 100
MAX_ACTS = 50  # in one hypothesis
MAX_TEXT = 2000  # characters in one hypothesis
MAX_RECORDINGS = 48  # being recognised or waiting, in one worker
EXPIRY = 2 * 60 * 60  # seconds from the start of a call


class Refused(ValueError):
    """A request that cannot be answered, with the HTTP status that says why."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Reply(Struct):
    call: str
    ticket: str  # to send back with the caller's answer
    turn: Turn
    act: dict[str, Any]  # `turn.act` as JSON clients and the log see it


class Exchange:
    """Keeps nothing about a call, so a retry, a restart or another replica gives the same reply."""

    def __init__(
        self,
        agent: Agent,
        secret: str,
        log: CallLog | None = None,
        token: str | None = None,
        expiry: int = EXPIRY,
        listener: Listener | None = None,
    ) -> None:
        self.agent, self.log, self.listener = agent, log, listener
        self._token, self._expiry = token or None, expiry
        self._signer = Signer(secret, self._token)
        self.model = agent.model.fingerprint[:16]
        self._author = self.model, version("askwise")  # state from any other means nothing here
        self._greeting = agent.start()
        self._recordings = threading.Semaphore(MAX_RECORDINGS)

    def start(self, note: Note | None = None, token: str | None = None) -> Reply:
        """Begin a call. Only this needs the shared token: later turns show their ticket."""
        if self._token and not hmac.compare_digest(
            self._token.encode(), (token or "").encode(errors="replace")
        ):
            raise Refused(401, "this server needs its token, as a Bearer header or as ?token=")
        now = time.time()
        call = call_prefix(now) + secrets.token_hex(8)
        turn = self.agent.start(note) if note else self._greeting
        ticket = Ticket(call, int(now + 1 + self._expiry), *self._author, 0, 0, turn.state)
        return self._answer(ticket, 0, turn)

    def reply(self, ticket: str, hypotheses: Sequence[Hypothesis]) -> Reply:
        """Answer what was heard."""
        last = self._open(ticket)
        _check_limits(hypotheses)
        if (last.model, last.release) == self._author:
            try:
                turn = self.agent.reply(last.state, hypotheses)
            except ValueError as error:
                raise Refused(400, str(error)) from error
        else:
            unread = tuple(structs.replace(entry, acts=()) for entry in hypotheses)
            turn = structs.replace(self.agent.start("interrupted"), hypotheses=unread)
        request = json.encode((last.turn, self.model, hypotheses))
        identity = int.from_bytes(hashlib.blake2b(request, digest_size=6).digest())
        new = Ticket(last.call, last.expires, *self._author, last.number + 1, identity, turn.state)
        return self._answer(new, last.turn, turn)

    def hear(self, ticket: str, wav: bytes) -> Reply:
        """Answer a recording, which is recognised and then forgotten."""
        last = self._open(ticket)
        if self.listener is None:
            raise Refused(415, "this server takes no audio; start it with --speech, or send JSON")
        if (last.model, last.release) != self._author:
            return self.reply(ticket, [])
        if not self._recordings.acquire(blocking=False):
            raise Refused(429, "too many recordings are waiting; send this one again shortly")
        try:
            hypotheses = self.listener.hear(wav, self.agent.prompt(last.state))
        except ValueError as error:
            raise Refused(400, str(error)) from error
        finally:
            self._recordings.release()
        return self.reply(ticket, hypotheses)

    def hang_up(self, ticket: str) -> None:
        """Note that the caller left at this turn."""
        last = self._verify(ticket)
        if self.log and last.state:
            self.log.hang_up(last)

    def _verify(self, text: str) -> Ticket:
        ticket = self._signer.verify(text)
        if ticket is None:
            raise Refused(403, "this call's ticket was altered, or signed with another secret")
        if ticket.expires < time.time():
            raise Refused(410, "this call has expired; start another")
        return ticket

    def _open(self, text: str) -> Ticket:
        ticket = self._verify(text)
        if not ticket.state:
            raise Refused(410, "this call has ended; start another")
        return ticket

    def _answer(self, ticket: Ticket, parent: int, turn: Turn) -> Reply:
        act = self.agent.describe(turn.act)
        if self.log:
            self.log.add(ticket, parent, turn, act)
        return Reply(ticket.call, self._signer.sign(ticket), turn, act)


def _check_limits(hypotheses: Sequence[Hypothesis]) -> None:
    if len(hypotheses) > MAX_HYPOTHESES:
        raise Refused(400, f"a turn takes at most {MAX_HYPOTHESES} hypotheses")
    for entry in hypotheses:
        texts = [entry.text, entry.tags, entry.keys]
        if entry.acts:
            if len(entry.acts) > MAX_ACTS:
                raise Refused(400, f"a hypothesis takes at most {MAX_ACTS} acts")
            texts += [act.value for act in entry.acts]
        for text in texts:
            if text and len(text) > MAX_TEXT:
                raise Refused(400, f"a hypothesis takes at most {MAX_TEXT} characters of text")
