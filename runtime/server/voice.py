"""The VoiceXML routes. A voice browser drops a call on an HTTP error, so every fault is spoken.

Every turn is served at `/voice` and names the next by a relative URL, so the routes work under any
path prefix with no setting.
"""

from __future__ import annotations

import hashlib
import logging
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import unquote_plus

from flask import Blueprint, Response, abort, request
from werkzeug.exceptions import HTTPException

from askwise.runtime.dialogue.acts import Hypothesis, SystemAct
from askwise.runtime.server.exchange import Exchange, Refused, Reply
from askwise.runtime.server.web import read_body, shown_token, uncached
from askwise.voicexml import documents
from askwise.voicexml.results import read_nbest

if TYPE_CHECKING:
    from askwise.runtime.agent import Agent

VOICE = "/voice"
SUBMITTED = {"ticket", "event", "nbest", "subdialog", "restarted"}

logger = logging.getLogger(__name__)


class Voice:
    """Turns an agent's replies into documents."""

    def __init__(self, agent: Agent) -> None:
        self.grammar = agent.language.grammar()
        self.grammar_name = f"{hashlib.sha256(self.grammar).hexdigest()[:32]}.grxml"
        self._operator = agent.model.task.operator
        self._apology = agent.language.say(SystemAct("bye", note="giving_up"))
        self._handover = agent.language.say(SystemAct("transfer", note="giving_up"))

    def document(self, reply: Reply, subdialog: bool = False, restarted: bool = False) -> str:
        turn = reply.turn
        if turn.act.type == "transfer" and self._operator:
            return self._transfer(turn.say, self._operator, subdialog)
        if turn.done:
            returns = {"outcome": turn.outcome, "row": turn.chosen, "call": reply.call}
            return documents.ending(turn.say, returns if subdialog else None)
        options = "&subdialog=1" * subdialog + "&restarted=1" * restarted
        return documents.question(
            turn.say,
            grammar=f"voice/{self.grammar_name}",
            keys=[key for key, _ in turn.act.keys],
            submit=f"voice?ticket={reply.ticket}{options}",
            apology=self._apology,
            subdialog=subdialog,
        )

    def failure(self, subdialog: bool, transfer: bool = True) -> str:
        """The end of a call that the server cannot go on with."""
        if transfer and self._operator:
            return self._transfer(self._handover, self._operator, subdialog)
        returns = {"outcome": "gave_up", "row": None, "call": None}
        return documents.ending(self._apology, returns if subdialog else None)

    def _transfer(self, say: str, operator: str, subdialog: bool) -> str:
        return documents.transfer(say, to=operator, apology=self._apology, subdialog=subdialog)


class VoiceRoutes:
    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._voices = exchange.per_model(Voice)

    @property
    def voice(self) -> Voice:
        return self._voices.current

    def document(self, reply: Reply) -> str:
        """A reply as VoiceXML, for the JSON routes."""
        return self.voice.document(reply)

    def turn(self) -> Response:
        if request.method == "HEAD":  # some platforms probe so before their first fetch
            return _answer("")
        values = _submitted()
        subdialog = values.get("subdialog", "0").lower() not in ("0", "false", "no")
        try:
            return _answer(self._document(values, subdialog))
        except Refused as refusal:
            # Only a stranger's first fetch gets an error status: no caller is listening to it yet.
            stranger = refusal.status == 401 and "ticket" not in values
            logger.warning("A voice call was ended: %s", refusal)
            document = self.voice.failure(subdialog, transfer=refusal.status != 401)
            return _answer(document, 401 if stranger else 200)
        except Exception:
            logger.exception("A voice call was ended by a fault")
            return _answer(self.voice.failure(subdialog))

    def blueprint(self) -> Blueprint:
        routes = Blueprint("voice", __name__)

        @routes.route(VOICE, methods=["GET", "POST"])
        def turn() -> Response:
            return self.turn()

        @routes.get(f"{VOICE}/<name>")
        def grammar(name: str) -> Response:
            """Open to all, since platforms fetch it bare; only a call reveals its name."""
            voice = self.voice
            if name != voice.grammar_name:
                abort(404, "this server's model has no such grammar")
            headers = {"Cache-Control": "max-age=31536000, immutable", "ETag": f'"{name}"'}
            response = Response(voice.grammar, headers=headers, content_type=documents.GRAMMAR_TYPE)
            if request.if_none_match.contains_weak(name):  # once `grammarmaxage` has run out
                response.status_code = 304
            return response

        return routes

    def _document(self, values: dict[str, str], subdialog: bool) -> str:
        exchange, write = self._exchange, self.voice.document
        ticket, event = values.get("ticket"), values.get("event", "")
        if ticket is None:
            if "nbest" in values:  # to greet again would be to greet for ever
                raise Refused(400, "a turn came without its ticket; does a proxy drop the query?")
            return write(exchange.start(token=shown_token()), subdialog)
        if event.startswith("connection.disconnect"):
            with suppress(Refused):
                exchange.hang_up(ticket)
            return documents.hung_up(subdialog)
        if event.startswith("error"):
            logger.warning("The voice browser reported %.100r", event)
        restarted = "restarted" in values
        try:
            return write(self._reply(ticket, values.get("nbest", ""), event), subdialog, restarted)
        except Refused:
            if restarted:  # replicas with different secrets would restart the call for ever
                raise
        return write(exchange.start("interrupted", shown_token()), subdialog, True)

    def _reply(self, ticket: str, nbest: str, event: str) -> Reply:
        """Answer what was heard. A result that cannot be used counts as not understood."""
        hypotheses = [
            Hypothesis(None, heard.tags, heard.keys, heard.text, heard.confidence)
            for heard in read_nbest(nbest)
        ]
        if not hypotheses and event in ("nomatch", "maxspeechtimeout"):  # speech, and no silence
            hypotheses = [Hypothesis((), text=f"({event})", confidence=0)]
        try:
            return self._exchange.reply(ticket, hypotheses)
        except Refused:
            return self._exchange.reply(ticket, [])


def _submitted() -> dict[str, str]:
    """The values in the body and in the query, where some browsers put those of a POST too."""
    try:
        body = read_body()
    except HTTPException:  # too large, or cut short
        body = b""
    fields = f"{body.decode(errors='replace')}&{request.query_string.decode(errors='replace')}"
    fields = fields.replace("%09", "\t").replace("%0A", "\n")  # most of the escapes, at C's speed
    pairs = [field.partition("=") for field in fields.split("&")]
    return {name: unquote_plus(value) for name, _, value in pairs if name in SUBMITTED}


def _answer(document: str, status: int = 200) -> Response:
    return uncached(document, f"{documents.MEDIA_TYPE}; charset=utf-8", status)
