"""Between granian and the app: gather each request's body, then answer it in turn on one thread.

granian's own WSGI gateway reads a body on the thread that runs the app. With one thread, a client
that stalls mid-body stops every call. With many, turns fight over the interpreter, which costs half
as much again and spoils the tail latency. Its RSGI callbacks have neither fault.

Requests that are ready at the same moment are answered together, so their turns share one commit.
"""

import io
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import Any
from wsgiref.types import WSGIEnvironment

from granian.rsgi import HTTPProtocol, Scope, impl

from askwise.runtime.server.api import is_audio
from askwise.runtime.server.app import App
from askwise.runtime.server.exchange import MAX_AUDIO, MAX_BODY, MAX_RECORDINGS

MOST_TOGETHER = 32  # so that the first of a crowd does not wait for the last


class Gateway(impl.SyncRSGIApp):
    def __init__(self, app: Callable[..., Iterable[bytes]], *_: object) -> None:
        self.app = app
        self.recordings = ThreadPoolExecutor(MAX_RECORDINGS + 1)  # the last one turns them away
        log = app.exchange.log if isinstance(app, App) else None
        self._together = log.together if log else nullcontext
        self._ready: list[_Request] = []

    def on_request(self, proto: HTTPProtocol, scope: Scope) -> None:
        request = _Request(self, proto, _environ(scope))
        request.reader.read(request.gather, proto.close)

    def queue(self, request: "_Request") -> None:
        self._ready.append(request)
        if len(self._ready) == 1:  # a read past the end calls back after the others now waiting
            request.reader.read(self._answer_ready, self._answer_ready)
        elif len(self._ready) == MOST_TOGETHER:
            self._answer_ready()

    def _answer_ready(self, *_: object) -> None:
        requests, self._ready = self._ready, []
        _answer(requests, self._together())


class _Request:
    def __init__(self, gateway: Gateway, proto: HTTPProtocol, environ: WSGIEnvironment) -> None:
        self.gateway, self.proto, self.environ = gateway, proto, environ
        self.reader, self.body = proto.reader(), bytearray()

    def gather(self, data: bytes, ended: bool) -> None:
        self.body += data
        size, declared = len(self.body), int(self.environ.get("CONTENT_LENGTH", -1))
        audio, ended = is_audio(self.environ), ended or size == declared
        if not ended and max(size, declared) <= (MAX_AUDIO if audio else MAX_BODY):
            self.reader.read(self.gather, self.proto.close)
        elif audio or not ended:  # recognition is slow, and an oversized body is still being read
            self.discard(b"", ended)
            self.gateway.recordings.submit(_answer, [self], nullcontext())
        else:
            self.gateway.queue(self)

    def discard(self, _: bytes, ended: bool) -> None:
        """Read the rest of an oversized body, or the client would never read the refusal."""
        if not ended:
            self.reader.read(self.discard, self.proto.close)

    def respond(self) -> tuple[int, list[tuple[str, str]], bytes]:
        app, environ, head = self.gateway.app, self.environ, list[Any]()
        stream = environ["wsgi.input"] = io.BytesIO(self.body)
        if isinstance(app, App) and (turn := app.turn(environ)):
            return turn.status, turn.headers, turn.body
        stream.seek(0)
        body = b"".join(app(environ, lambda *start: head.extend(start)))
        return int(head[0][:3]), head[1], body


def _answer(requests: list[_Request], commit: AbstractContextManager[None]) -> None:
    try:
        with commit:
            responses = [request.respond() for request in requests]
        for request, response in zip(requests, responses, strict=True):
            request.proto.write_bytes(*response)
    finally:
        for request in requests:
            request.proto.close()


def install() -> None:
    """Put the gateway in this worker. granian has no option for it, hence its pinned version."""
    impl.SyncRSGIApp = Gateway  # type: ignore[misc]


def _environ(scope: Scope) -> WSGIEnvironment:
    environ: WSGIEnvironment = {
        "REQUEST_METHOD": scope.method,
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string,
        "wsgi.url_scheme": scope.scheme,
        "wsgi.errors": sys.stderr,
        "wsgi.input_terminated": True,
    }
    for name, value in scope.headers.items():
        key = name.upper().replace("-", "_")
        environ[key if name in ("content-type", "content-length") else f"HTTP_{key}"] = value
    return environ
