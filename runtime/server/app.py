"""The Flask app factory."""

from __future__ import annotations

import atexit
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from askwise.runtime.calllog.writer import CallLog
from askwise.runtime.server import api, openapi, phone, voice
from askwise.runtime.server.exchange import EXPIRY, Exchange, Refused
from askwise.runtime.server.secret import default_secret
from askwise.runtime.server.sockets import SocketHandler
from askwise.runtime.server.web import MAX_BODY, json_response

if TYPE_CHECKING:
    from askwise.runtime.model import Model

LOG = "calls.db"
PREFIX = re.compile(r"(/[\w.~%-]+)+", re.ASCII)


class App(Flask):
    """The routes. It lives under whatever path a reverse proxy names in X-Forwarded-Prefix."""

    def __init__(self, exchange: Exchange) -> None:
        super().__init__(__name__, static_folder=None)
        self.exchange = self.extensions["askwise"] = exchange
        # These two are for the gateway of `askwise serve`. Other WSGI servers ignore them.
        self.sockets: dict[str, SocketHandler] = {}  # by path
        self.slow_paths: set[str] = set()  # answered in threads, so that they hold up no turn

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if prefix := PREFIX.match(environ.get("HTTP_X_FORWARDED_PREFIX", "")):
            environ["SCRIPT_NAME"] = prefix[0]
        return self.wsgi_app(environ, start_response)


def create_app(
    model: Model | str | Path,
    *,
    log: str | Path | None = LOG,
    secret: str | None = None,
    token: str | None = None,
    speech: bool | str = False,
    expiry: int = EXPIRY,
) -> App:
    """A WSGI app that is ready to take calls.

    `secret` defaults to ASKWISE_SECRET, then to a file in this folder; `token` to ASKWISE_TOKEN.
    `speech` may name the recogniser's model. `expiry` is how many seconds a call may last.
    """
    from askwise.runtime import Agent, Model  # late, so that reading a log needs no compiler

    agent = Agent(model if isinstance(model, Model) else Model.load(model))
    secret, token = secret or default_secret(), token or os.environ.get("ASKWISE_TOKEN")
    exchange = Exchange(agent, secret, CallLog(log) if log else None, token, expiry)
    if speech:
        from askwise.runtime.speech import Listener

        listener = Listener(agent.language) if speech is True else Listener(agent.language, speech)
        exchange.listen_with(lambda _: listener)
    if exchange.log:
        atexit.register(exchange.log.close)
    agent.warm()

    app = App(exchange)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY
    voice_routes = voice.VoiceRoutes(exchange)
    app.register_blueprint(voice_routes.blueprint())
    app.register_blueprint(api.blueprint(exchange, voice_routes.document))
    app.register_blueprint(phone.blueprint(bool(speech)))
    app.register_error_handler(Refused, _refused)
    app.register_error_handler(HTTPException, _failed)

    @app.get("/health")
    def health() -> Response:
        log = "off" if exchange.log is None else "failing" if exchange.log.trouble else "ok"
        return json_response(
            openapi.Health("ok", exchange.agent.model.fingerprint, bool(speech), log)
        )

    @app.get("/openapi.json")
    def description() -> Response:
        return json_response(openapi.describe(request.script_root))

    return app


def _refused(error: Refused) -> Response:
    return json_response({"error": str(error)}, error.status)


def _failed(error: HTTPException) -> Response:
    response = json_response({"error": error.description}, error.code or 500)
    response.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
    return response
