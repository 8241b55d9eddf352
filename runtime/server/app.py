"""The Flask app factory."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from flask import Flask, Response
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix

from askwise.runtime.server import api
from askwise.runtime.server.exchange import EXPIRY, MAX_BODY, Exchange, Refused
from askwise.runtime.server.log import CallLog
from askwise.runtime.server.tickets import default_secret

if TYPE_CHECKING:
    from askwise.runtime.model import Model


def create_app(
    model: Model | str | Path,
    *,
    log: str | Path | None = "calls.db",
    secret: str | None = None,
    token: str | None = None,
    speech: bool | str = False,
    expiry: int = EXPIRY,
) -> Flask:
    """A WSGI app that is ready to take calls. `speech` may name the recogniser's model."""
    from askwise.runtime.agent import Agent
    from askwise.runtime.model import Model

    agent = Agent(model if isinstance(model, Model) else Model.load(model))
    listener = None
    if speech:
        from askwise.runtime.speech import Listener

        listener = Listener(agent.language) if speech is True else Listener(agent.language, speech)
    calls = CallLog(log) if log else None
    exchange = Exchange(agent, secret or default_secret(), calls, token, expiry, listener)
    agent.warm()

    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY
    app.extensions["askwise"] = exchange
    app.wsgi_app = ProxyFix(app.wsgi_app, x_for=0, x_proto=0, x_prefix=1)  # type: ignore[method-assign]
    app.register_blueprint(api.blueprint(exchange))
    if find_spec("askwise.runtime.server.voice"):
        from askwise.runtime.server import voice

        app.register_blueprint(voice.blueprint(exchange))

    @app.get("/health")
    def health() -> Response:
        return api.json_response({"status": "ok", "speech": bool(speech)})

    @app.errorhandler(Refused)
    def refused(error: Refused) -> Response:
        return api.json_response({"error": str(error)}, error.status)

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> Response:
        return api.json_response({"error": error.description}, error.code or 500)

    return app
