"""The Flask app factory."""

from __future__ import annotations

import atexit
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from askwise.runtime.calllog.writer import CallLog
from askwise.runtime.server import api, openapi, phone, voice
from askwise.runtime.server.exchange import EXPIRY, MAX_BODY, Exchange, Refused
from askwise.runtime.server.tickets import default_secret

if TYPE_CHECKING:
    from askwise.runtime.model import Model

LOG = "calls.db"
PREFIX = re.compile(r"(/[\w.~%-]+)+", re.ASCII)


class App(Flask):
    """Lives under whatever path a reverse proxy names in X-Forwarded-Prefix."""

    def __init__(self, exchange: Exchange) -> None:
        super().__init__(__name__, static_folder=None)
        self.exchange = self.extensions["askwise"] = exchange
        self._voice = voice.VoiceRoutes(exchange)
        self._api = api.Api(exchange, self._voice.voice.document)
        self.register_blueprint(self._api.blueprint())
        self.register_blueprint(self._voice.blueprint())

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self.wsgi_app(_mounted(environ), start_response)

    def turn(self, environ: WSGIEnvironment) -> api.Answer | None:
        """A good turn's answer, without the quarter of its time that Flask's dispatch takes.

        None leaves the request to the routes. They may answer it afresh: a turn is a pure function.
        """
        hooked = self.before_request_funcs or self.after_request_funcs
        if environ["REQUEST_METHOD"] != "POST" or hooked or api.is_audio(environ):
            return None
        path = _mounted(environ)["PATH_INFO"]
        route, _, ticket = path.rpartition("/")
        with suppress(Exception):
            if route == api.CALLS:
                return self._api.reply(environ, ticket)
            if path in (api.CALLS, voice.VOICE):
                return self._api.start(environ) if path == api.CALLS else self._voice.turn(environ)
        return None


def _mounted(environ: WSGIEnvironment) -> WSGIEnvironment:
    if prefix := PREFIX.match(environ.get("HTTP_X_FORWARDED_PREFIX", "")):
        environ["SCRIPT_NAME"] = prefix[0]
    return environ


def create_app(
    model: Model | str | Path,
    *,
    log: str | Path | None = LOG,
    secret: str | None = None,
    token: str | None = None,
    speech: bool | str = False,
    expiry: int = EXPIRY,
) -> Flask:
    """A WSGI app that is ready to take calls.

    `secret` defaults to ASKWISE_SECRET, then to a file in this folder; `token` to ASKWISE_TOKEN.
    `speech` may name the recogniser's model. `expiry` is how many seconds a call may last.
    """
    from askwise.runtime import Agent, Model  # late, so that reading a log needs no compiler

    agent = Agent(model if isinstance(model, Model) else Model.load(model))
    listener = None
    if speech:
        from askwise.runtime.speech import Listener

        listener = Listener(agent.language) if speech is True else Listener(agent.language, speech)
    secret, token = secret or default_secret(), token or os.environ.get("ASKWISE_TOKEN")
    exchange = Exchange(agent, secret, CallLog(log) if log else None, token, expiry, listener)
    if exchange.log:
        atexit.register(exchange.log.close)
    agent.warm()

    app = App(exchange)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY
    app.register_blueprint(phone.blueprint(bool(speech)))
    app.register_error_handler(Refused, _refused)
    app.register_error_handler(HTTPException, _failed)

    @app.get("/health")
    def health() -> Response:
        log = "off" if exchange.log is None else "failing" if exchange.log.trouble else "ok"
        return api.json_response(openapi.Health("ok", exchange.model, bool(speech), log))

    @app.get("/openapi.json")
    def description() -> Response:
        return api.json_response(openapi.describe(request.script_root))

    return app


def _refused(error: Refused) -> Response:
    return api.json_response({"error": str(error)}, error.status)


def _failed(error: HTTPException) -> Response:
    response = api.json_response({"error": error.description}, error.code or 500)
    response.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
    return response
