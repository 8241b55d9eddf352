"""The server's end of a hands-free call from the web phone."""

import os
from collections.abc import Callable
from urllib.parse import urlsplit

from askwise.runtime.line.stream import Stream
from askwise.runtime.line.switchboard import Switchboard
from askwise.runtime.server.api import describe_turn
from askwise.runtime.server.exchange import Exchange, Refused, Reply
from askwise.runtime.server.sockets import SocketHandler, WebSocket

STREAM = "/phone/stream"


def handler(
    exchange: Exchange, switchboard: Switchboard, document: Callable[[Reply], str]
) -> SocketHandler:
    """`document` writes a reply as VoiceXML, which the page shows beside the call."""

    def describe(reply: Reply) -> object:
        return describe_turn(exchange, reply) | {"voicexml": document(reply)}

    async def handle(socket: WebSocket) -> None:
        if not _is_from_own_page(socket.headers):
            return
        await socket.accept()
        stream = Stream(socket, describe)
        async with stream.started() as start:
            if start is None:
                return
            try:
                exchange.authorize(start.custom_parameters.get("token"))
                with switchboard.line() as is_free:
                    if not is_free:
                        raise Refused(503, "every line is busy; try again shortly")
                    await switchboard.converse(stream, None)
                await stream.finish()
            except Refused as refusal:
                await stream.send("refused", status=refusal.status, error=str(refusal))

    return handle


def _is_from_own_page(headers: dict[str, str]) -> bool:
    """A browser lets any site open a socket, so the server has to check which one did."""
    if "origin" not in headers:  # not a browser
        return True
    public_host = urlsplit(os.environ.get("ASKWISE_PUBLIC_URL", "")).netloc
    own_hosts = {headers.get("host"), headers.get("x-forwarded-host"), public_host} - {""}
    return headers["origin"].partition("://")[2] in own_hosts
