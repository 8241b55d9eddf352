"""The JSON routes."""

import codecs
from collections.abc import Callable, Iterable
from typing import Annotated, TypeVar
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Blueprint, Response, request
from msgspec import DecodeError, Meta, Struct, json, structs
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.wsgi import get_content_length, get_input_stream

from askwise.runtime.dialogue.acts import CallerAct, Hypothesis
from askwise.runtime.server.exchange import MAX_AUDIO, MAX_BODY, Exchange, Refused, Reply

T = TypeVar("T")


class SentAct(CallerAct, frozen=True):
    """One thing that the caller meant."""

    value: str | int | float | None = None  # type: ignore[assignment]


class SentHypothesis(Struct):
    """One entry of an N-best list. It holds `text`, `acts` or the `keys` pressed."""

    text: str | None = None
    acts: list[SentAct] | None = None
    keys: str | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None

    def __post_init__(self) -> None:
        if self.text is None and self.acts is None and self.keys is None:
            raise ValueError("a hypothesis needs `text`, `acts` or `keys`")


class Heard(Struct):
    """An N-best list, best first. An empty one means that nothing was heard."""

    hypotheses: list[SentHypothesis]


def blueprint(exchange: Exchange, document: Callable[[Reply], str]) -> Blueprint:
    """`document` writes a reply as VoiceXML, for clients that ask to see that too."""
    routes = Blueprint("api", __name__)

    @routes.post("/api/calls")
    def start() -> Response:
        _decode(read_body().strip() or b"{}", object)
        return answer(exchange.start(token=shown_token()))

    @routes.post("/api/calls/<ticket>")
    def reply(ticket: str) -> Response:
        if is_audio(request.environ):
            return answer(exchange.hear(ticket, read_body(MAX_AUDIO)))
        heard = _decode(read_body(), Heard)
        return answer(exchange.reply(ticket, [_hypothesis(sent) for sent in heard.hypotheses]))

    @routes.delete("/api/calls/<ticket>")
    def hang_up(ticket: str) -> Response:
        exchange.hang_up(ticket)
        return Response(status=204)

    def answer(reply: Reply) -> Response:
        turn, environ = reply.turn, request.environ
        body: dict[str, object] = {  # described by `openapi.Turn`
            "call": reply.call,
            "next": f"{environ.get('SCRIPT_NAME', '')}/api/calls/{reply.ticket}",
            "done": turn.done,
            "say": turn.say,
            "act": reply.act,
            "slots": turn.slots,
            "heard": turn.heard,
            "words": turn.hypotheses[0].text if turn.hypotheses else None,
            "matches": turn.matches,
            "outcome": turn.outcome,
            "chosen": turn.chosen,
        }
        if environ.get("QUERY_STRING") and "voicexml" in request.args:
            body["voicexml"] = document(reply)
        return json_response(body)

    return routes


def shown_token() -> str | None:
    """The shared token as this request shows it: in a Bearer header, or in the URL."""
    scheme, _, token = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    return str(token.strip()) if scheme.lower() == "bearer" else request.args.get("token")


def read_body(limit: int = MAX_BODY) -> bytes:
    """The request's body, in a fraction of the time that `request.get_data` takes."""
    environ = request.environ
    if (get_content_length(environ) or 0) <= limit:
        body = get_input_stream(environ).read(limit + 1)
        if len(body) <= limit:
            return body
    raise RequestEntityTooLarge(f"the body is over the limit of {limit:,} bytes")


def is_audio(environ: WSGIEnvironment) -> bool:
    return str(environ.get("CONTENT_TYPE", "")).lower().startswith("audio/")


def respond(body: bytes, content_type: str, status: int = 200) -> Response:
    """An answer that no cache may keep."""
    response = _Whole([body], status, content_type=content_type)
    response.headers.add("Content-Length", len(body))
    response.headers.add("Cache-Control", "no-store")
    return response


def json_response(body: object, status: int = 200) -> Response:
    return respond(json.encode(body), "application/json", status)


class _Whole(Response):
    """Hands the server a list, which it sends at once; an iterator it would stream."""

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        start_response(self.status, self.headers.to_wsgi_list())
        return [] if environ["REQUEST_METHOD"] == "HEAD" else list(self.iter_encoded())


def _decode(body: bytes, kind: type[T]) -> T:
    try:
        return json.decode(body.removeprefix(codecs.BOM_UTF8), type=kind)
    except (DecodeError, UnicodeError, RecursionError) as error:
        raise Refused(400, f"bad JSON body: {error}") from error


def _hypothesis(sent: SentHypothesis) -> Hypothesis:
    acts = None if sent.acts is None else tuple(map(_act, sent.acts))
    confidence = 1.0 if sent.confidence is None else sent.confidence
    return Hypothesis(acts, keys=sent.keys, text=sent.text, confidence=confidence)


def _act(sent: SentAct) -> CallerAct:
    fields = structs.asdict(sent)
    if isinstance(sent.value, int | float):
        fields["value"] = str(sent.value).removesuffix(".0")
    return CallerAct(**fields)
