"""The Flask app factory."""

from __future__ import annotations

import atexit
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Request, Response, request
from werkzeug.exceptions import HTTPException
from werkzeug.routing import MapAdapter

from askwise.runtime.server import api, openapi, phone, voice
from askwise.runtime.server.exchange import EXPIRY, MAX_BODY, Exchange, Refused
from askwise.runtime.server.recorder import CallLog
from askwise.runtime.server.tickets import default_secret

if TYPE_CHECKING:
    from askwise.runtime.model import Model

LOG = "calls.db"
PREFIX = re.compile(r"(/[\w.~%-]+)+", re.ASCII)


class App(Flask):
    """Lives under whatever path a reverse proxy names in X-Forwarded-Prefix."""

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if prefix := PREFIX.match(environ.get("HTTP_X_FORWARDED_PREFIX", "")):
            environ["SCRIPT_NAME"] = prefix[0]
        return self.wsgi_app(environ, start_response)

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        """Spare each turn the parsing of its Host header, unless a setting depends on that."""
        if request is None or self.config["TRUSTED_HOSTS"] or self.config["SERVER_NAME"]:
            return super().create_url_adapter(request)
        host = request.environ.get("HTTP_HOST", "")
        where = request.root_path, "", request.scheme, request.path
        return MapAdapter(self.url_map, host, *where, request.method)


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

    app = App(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY
    app.extensions["askwise"] = exchange
    app.register_blueprint(api.blueprint(exchange, voice.Voice(agent).document))
    app.register_blueprint(voice.blueprint(exchange))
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
    response = api.json_response({"error": str(error)}, error.status)
    if error.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _failed(error: HTTPException) -> Response:
    response = api.json_response({"error": error.description}, error.code or 500)
    response.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
    return response
