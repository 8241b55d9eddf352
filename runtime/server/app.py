"""The Flask app factory."""

from __future__ import annotations

import atexit
import os
import re
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, request
from threadpoolctl import threadpool_limits
from werkzeug.exceptions import HTTPException

from askwise.runtime.calllog.writer import CallLog
from askwise.runtime.line.settings import LineSettings
from askwise.runtime.picks.outbox import Outbox
from askwise.runtime.picks.webhook import Receiver, Sender
from askwise.runtime.server import api, lines, monitoring, openapi, phone, voice
from askwise.runtime.server.exchange import EXPIRY, Exchange, Refused
from askwise.runtime.server.secret import default_secret, default_webhook_secret
from askwise.runtime.server.sockets import SocketHandler
from askwise.runtime.server.web import MAX_BODY, json_response
from askwise.voicexml.platform import Platform

if TYPE_CHECKING:
    from askwise.runtime.model import Model

LOG = "calls.db"
PREFIX = re.compile(r"(/[\w.~%-]+)+", re.ASCII)


class App(Flask):
    """The routes. It lives under whatever path a reverse proxy names in X-Forwarded-Prefix."""

    def __init__(self, exchange: Exchange) -> None:
        super().__init__(__name__, static_folder=None)
        self.exchange = self.extensions["askwise"] = exchange
        self.config["MAX_CONTENT_LENGTH"] = MAX_BODY
        self.checks: dict[str, monitoring.Check] = {}  # for `/health`, by name
        self.resources = ExitStack()  # closed with the app, the latest first
        self.resources.callback(exchange.close)
        atexit.register(self.close)
        self.sockets: dict[str, SocketHandler] = {}  # by path; only `askwise serve` carries them

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if prefix := PREFIX.match(environ.get("HTTP_X_FORWARDED_PREFIX", "")):
            environ["SCRIPT_NAME"] = prefix[0]
        return self.wsgi_app(environ, start_response)

    def close(self) -> None:
        """Stop the work in the background, and leave the log whole in its one file."""
        atexit.unregister(self.close)
        self.resources.close()


def create_app(
    model: Model | str | Path,
    *,
    log: str | Path | None = LOG,
    secret: str | None = None,
    token: str | None = None,
    speech: bool | str = False,
    expiry: int = EXPIRY,
    webhook: str | None = None,
    shared: Path | None = None,
    platform: Platform | None = None,
    line: LineSettings | None = None,
) -> App:
    """A WSGI app that is ready to take calls. Given a model's path, it follows changes to the file.

    `secret` defaults to ASKWISE_SECRET, then to a file in this folder; `token` to ASKWISE_TOKEN.
    `speech` may name the recogniser's model. `expiry` is how many seconds a call may last.
    `webhook` is the URL that picks are posted to. `shared` is a folder for one server's workers.
    `platform` takes the place of the model's `[voicexml]` settings.
    `line` adds live calls, which need `speech` and the WebSockets of `askwise serve`.
    """
    # These come late, so that reading a log needs no compiler.
    from askwise.runtime import Agent, Model
    from askwise.runtime.server.reloading import ModelWatcher

    if platform:
        platform.check()

    threadpool_limits(1, "blas")  # its other threads would only spin, on the other workers' cores

    def make_agent(model: Model) -> Agent:
        agent = Agent(model, delivers=bool(webhook))
        agent.warm()
        return agent

    if isinstance(model, Model):
        watcher, agent, source = None, make_agent(model), ""
    else:
        watcher = ModelWatcher(Path(model), make_agent, shared)
        agent, source = watcher.first_agent(), str(Path(model).absolute())

    receiver = Receiver(webhook, default_webhook_secret()) if webhook else None
    exchange = Exchange(
        agent,
        secret or default_secret(),
        log=CallLog(log) if log else None,
        token=token or os.environ.get("ASKWISE_TOKEN"),
        expiry=expiry,
        picks=Sender(Outbox(log or LOG), receiver, source) if receiver else None,
    )
    app = App(exchange)
    if speech:
        from askwise.runtime.speech import Listener

        listener = Listener(agent.language) if speech is True else Listener(agent.language, speech)
        exchange.listen_with(lambda agent: listener.for_language(agent.language))
    _add_routes(app, bool(speech), platform, line)
    if watcher:
        app.checks["model"] = watcher.problem
        app.resources.callback(watcher.close)
        watcher.follow(exchange.replace_agent)
    return app


def _add_routes(
    app: App, speech: bool, platform: Platform | None, line: LineSettings | None
) -> None:
    exchange = app.exchange
    voice_routes = voice.VoiceRoutes(exchange, platform)
    app.register_blueprint(voice_routes.blueprint())
    app.register_blueprint(api.blueprint(exchange, voice_routes.document))
    app.register_blueprint(phone.blueprint(speech, hands_free=bool(line)))
    lines.install(app, line, voice_routes.document)
    app.register_blueprint(monitoring.blueprint(exchange, app.checks))
    app.register_error_handler(Refused, _refused)
    app.register_error_handler(HTTPException, _failed)

    @app.get("/openapi.json")
    def description() -> Response:
        return json_response(openapi.describe(request.script_root))


def _refused(error: Refused) -> Response:
    return json_response({"error": str(error)}, error.status)


def _failed(error: HTTPException) -> Response:
    response = json_response({"error": error.description}, error.code or 500)
    response.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
    return response
