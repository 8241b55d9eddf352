"""What the routes share: reading a request, and answering it."""

from wsgiref.types import WSGIEnvironment

from flask import Response, request
from msgspec import json
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.wsgi import get_content_length, get_input_stream

MAX_BODY = 256 * 1024  # bytes
MAX_AUDIO = 12 * 1024 * 1024  # bytes


def shown_token() -> str | None:
    """The shared token as the request shows it: in a Bearer header, or in the URL."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    return request.args.get("token")


def is_audio(environ: WSGIEnvironment) -> bool:
    return str(environ.get("CONTENT_TYPE", "")).lower().startswith("audio/")


def body_limit(environ: WSGIEnvironment) -> int:
    return MAX_AUDIO if is_audio(environ) else MAX_BODY


def read_body() -> bytes:
    """The request's body, whatever its Content-Type. This is faster than `request.get_data`."""
    environ = request.environ
    limit = body_limit(environ)
    if (get_content_length(environ) or 0) <= limit:
        body = get_input_stream(environ).read(limit + 1)
        if len(body) <= limit:
            return body
    raise too_large(limit)


def too_large(limit: int) -> RequestEntityTooLarge:
    return RequestEntityTooLarge(f"the body is over the limit of {limit:,} bytes")


def uncached(body: bytes | str, content_type: str, status: int = 200) -> Response:
    """A response that no cache may keep."""
    response = Response(body, status, content_type=content_type)
    response.headers.add("Cache-Control", "no-store")
    if status == 401:
        response.headers.add("WWW-Authenticate", "Bearer")
    return response


def json_response(body: object, status: int = 200) -> Response:
    return uncached(json.encode(body), "application/json", status)
