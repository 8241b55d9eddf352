"""Joining live audio to an app: the sockets of Twilio and of the web phone, and SIP."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from askwise.runtime.line.settings import LineSettings, SipSettings
from askwise.runtime.server import twilio
from askwise.runtime.server.exchange import Reply

if TYPE_CHECKING:
    from askwise.runtime.server.app import App


def install(app: App, settings: LineSettings | None, document: Callable[[Reply], str]) -> None:
    """Add the Twilio route and, with `settings`, live calls. These need the app's listener."""
    if settings is None:
        app.register_blueprint(twilio.TwilioRoutes(app.exchange).blueprint())
        return
    from askwise.runtime.line.switchboard import Switchboard  # late, since these need the extra
    from askwise.runtime.server.phone import hands_free
    from askwise.runtime.speech.synthesis import Synthesizer

    voice = Synthesizer(settings.voice)
    app.resources.callback(voice.close)
    switchboard = Switchboard(app.exchange, voice, settings.max_calls)
    app.extensions["askwise.switchboard"] = switchboard
    app.exchange.per_model(switchboard.rehearse)

    routes = twilio.TwilioRoutes(app.exchange, switchboard)
    app.register_blueprint(routes.blueprint())
    app.sockets[twilio.STREAM] = routes.stream
    app.sockets[hands_free.STREAM] = hands_free.handler(app.exchange, switchboard, document)


@contextmanager
def answer_sip(settings: SipSettings, app: App) -> Iterator[None]:
    """Take SIP calls meanwhile. Only one process can, since it holds the port."""
    from askwise.runtime.line.sip import SipService

    service = SipService(settings, app.extensions["askwise.switchboard"])
    app.checks["sip"] = lambda: service.trouble
    with service.running():
        yield
