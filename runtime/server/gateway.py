"""Between an ASGI server and the Flask app: gather each request's body, then run the app.

A WSGI server reads a body on the thread that runs the app. With one thread, a client that stalls
stops every call; with many, turns fight over the interpreter. Here the event loop waits for bodies,
and runs the app only on whole requests. It also carries WebSockets, which WSGI cannot.
"""

import asyncio
import io
import sys
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import Any, NamedTuple, NoReturn
from wsgiref.types import WSGIEnvironment

from werkzeug.exceptions import HTTPException, RequestTimeout
from werkzeug.wsgi import get_content_length

from askwise.runtime.server.app import App
from askwise.runtime.server.exchange import MAX_RECORDINGS
from askwise.runtime.server.sockets import Message, Receive, Send, WebSocket
from askwise.runtime.server.web import body_limit, is_audio, too_large

BODY_SECONDS = 10  # to send a body
SLOWEST_UPLOAD = 16_000  # bytes a second: each such amount received earns a further second
MOST_DISCARDED = 64 * 1024 * 1024  # bytes of an oversized body that are read and dropped
LONGEST_TOGETHER = 0.002  # seconds of turns in one commit, while their answers and live audio wait


class WholeResponse(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: bytes


class Gateway:
    """An ASGI application. It closes the Flask app when the server stops."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._pool = ThreadPoolExecutor(MAX_RECORDINGS + 1)  # the last thread turns recordings away
        self._waiting: deque[tuple[WSGIEnvironment, asyncio.Future[WholeResponse]]] = deque()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._http(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._websocket(WebSocket(scope, receive, send))
        else:
            await self._lifespan(receive, send)

    async def _http(self, scope: Message, receive: Receive, send: Send) -> None:
        environ = _environ(scope)
        body = await _read_body(environ, receive)
        if body is None:
            return  # the client left, so there is nobody to answer
        environ["wsgi.input"] = body

        if is_audio(environ):
            loop = asyncio.get_running_loop()
            response = await loop.run_in_executor(self._pool, self._run_app, environ)
        else:
            response = await self._queue(environ)

        headers = [
            (name.lower().encode(), text.encode("latin-1")) for name, text in response.headers
        ]
        if isinstance(body, _Unreadable):
            headers.append((b"connection", b"close"))
        await send({"type": "http.response.start", "status": response.status, "headers": headers})
        await send({"type": "http.response.body", "body": response.body})

    def _queue(self, environ: WSGIEnvironment) -> asyncio.Future[WholeResponse]:
        """Answer a request together with the others that are ready, so that they share a commit."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._answer_waiting)
        response: asyncio.Future[WholeResponse] = loop.create_future()
        self._waiting.append((environ, response))
        return response

    def _answer_waiting(self) -> None:
        log = self._app.exchange.log
        until = time.monotonic() + LONGEST_TOGETHER
        futures, responses = [], []
        try:
            with log.together() if log else nullcontext():
                while self._waiting and time.monotonic() < until:
                    environ, future = self._waiting.popleft()
                    futures.append(future)
                    responses.append(self._run_app(environ))
        except Exception as error:
            for future in futures:
                future.set_exception(error)
        else:
            for future, response in zip(futures, responses, strict=True):
                future.set_result(response)
        finally:
            if self._waiting:
                asyncio.get_running_loop().call_soon(self._answer_waiting)

    def _run_app(self, environ: WSGIEnvironment) -> WholeResponse:
        head: list[Any] = []
        body = io.BytesIO()

        def start_response(status: str, headers: list[tuple[str, str]], _: object = None) -> Any:
            head[:] = int(status[:3]), headers
            return body.write

        chunks = self._app(environ, start_response)
        try:
            body.writelines(chunks)
        finally:
            if hasattr(chunks, "close"):
                chunks.close()
        return WholeResponse(head[0], head[1], body.getvalue())

    async def _websocket(self, socket: WebSocket) -> None:
        try:
            if handler := self._app.sockets.get(socket.path):
                await handler(socket)
        finally:
            await socket.close()

    async def _lifespan(self, receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await asyncio.to_thread(self._app.close)
        await send({"type": "lifespan.shutdown.complete"})


class _Unreadable(io.RawIOBase):
    """In place of a body that did not arrive, so that each route reports that in its own way."""

    def __init__(self, error: HTTPException) -> None:
        self._error = error

    def readinto(self, buffer: object) -> NoReturn:
        raise self._error


async def _read_body(environ: WSGIEnvironment, receive: Receive) -> io.IOBase | None:
    """An oversized body is read to its end too, or the client would never read the refusal.

    Errors are returned and not raised: a traceback would keep `receive`, and so the socket, alive.
    """
    limit = body_limit(environ)
    declared = get_content_length(environ) or 0
    began = asyncio.get_running_loop().time()
    chunks = []
    size = 0
    while max(size, declared) <= MOST_DISCARDED:
        try:
            async with asyncio.timeout_at(began + BODY_SECONDS + min(size, limit) / SLOWEST_UPLOAD):
                message = await receive()
        except TimeoutError:
            return _Unreadable(RequestTimeout("the request's body did not arrive in time"))
        if message["type"] == "http.disconnect":
            return None
        size += len(message["body"])
        if size <= limit:
            chunks.append(message["body"])
        if not message.get("more_body"):
            break
    if max(size, declared) > limit:
        return _Unreadable(too_large(limit))
    return io.BytesIO(b"".join(chunks))


def _environ(scope: Message) -> WSGIEnvironment:
    host, port = scope["server"]
    environ: WSGIEnvironment = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
        "wsgi.input_terminated": True,
    }
    for name, value in scope["headers"]:
        key = name.decode("latin-1").upper().replace("-", "_")
        if key not in ("CONTENT_TYPE", "CONTENT_LENGTH"):
            key = f"HTTP_{key}"
        environ[key] = value.decode("latin-1")
    return environ
