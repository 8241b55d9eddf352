"""The JSON routes."""

import codecs
from collections.abc import Callable
from typing import Annotated, NamedTuple, TypeVar
from urllib.parse import parse_qsl
from wsgiref.types import WSGIEnvironment

from flask import Blueprint, Response, request
from msgspec import DecodeError, Meta, Struct, json, structs
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.wsgi import get_content_length, get_input_stream

from askwise.runtime.dialogue.acts import CallerAct, Hypothesis
from askwise.runtime.server.exchange import MAX_AUDIO, MAX_BODY, Exchange, Refused, Reply

T = TypeVar("T")

CALLS = "/api/calls"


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


class Answer(NamedTuple):
    """A whole response, which no cache may keep."""

    body: bytes
    content_type: str = "application/json"
    status: int = 200

    @property
    def headers(self) -> list[tuple[str, str]]:
        challenge = [("www-authenticate", "Bearer")] * (self.status == 401)
        return [("content-type", self.content_type), ("cache-control", "no-store"), *challenge]

    def response(self) -> Response:
        return Response(self.body, self.status, self.headers)


class Api:
    """`document` writes a reply as VoiceXML, for clients that ask to see that too."""

    def __init__(self, exchange: Exchange, document: Callable[[Reply], str]) -> None:
        self._exchange, self._document = exchange, document

    def start(self, environ: WSGIEnvironment) -> Answer:
        _decode(read_body(environ).strip() or b"{}", object)
        return self._answer(environ, self._exchange.start(token=shown_token(environ)))

    def reply(self, environ: WSGIEnvironment, ticket: str) -> Answer:
        if is_audio(environ):
            return self._answer(environ, self._exchange.hear(ticket, read_body(environ, MAX_AUDIO)))
        hypotheses = [_hypothesis(sent) for sent in _decode(read_body(environ), Heard).hypotheses]
        return self._answer(environ, self._exchange.reply(ticket, hypotheses))

    def blueprint(self) -> Blueprint:
        routes = Blueprint("api", __name__)

        @routes.post(CALLS)
        def start() -> Response:
            return self.start(request.environ).response()

        @routes.post(f"{CALLS}/<ticket>")
        def reply(ticket: str) -> Response:
            return self.reply(request.environ, ticket).response()

        @routes.delete(f"{CALLS}/<ticket>")
        def hang_up(ticket: str) -> Response:
            self._exchange.hang_up(ticket)
            return Response(status=204)

        return routes

    def _answer(self, environ: WSGIEnvironment, reply: Reply) -> Answer:
        turn = reply.turn
        body: dict[str, object] = {  # described by `openapi.Turn`
            "call": reply.call,
            "next": f"{environ.get('SCRIPT_NAME', '')}{CALLS}/{reply.ticket}",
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
        if "voicexml" in _query(environ):
            body["voicexml"] = self._document(reply)
        return Answer(json.encode(body))


def shown_token(environ: WSGIEnvironment) -> str | None:
    """The shared token as a request shows it: in a Bearer header, or in the URL."""
    scheme, _, token = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    return str(token.strip()) if scheme.lower() == "bearer" else _query(environ).get("token")


def _query(environ: WSGIEnvironment) -> dict[str, str]:
    query = environ.get("QUERY_STRING")
    return dict(parse_qsl(query, keep_blank_values=True)) if query else {}


def read_body(environ: WSGIEnvironment, limit: int = MAX_BODY) -> bytes:
    """A request's body, in a fraction of the time that `request.get_data` takes."""
    if (get_content_length(environ) or 0) <= limit:
        body = get_input_stream(environ).read(limit + 1)
        if len(body) <= limit:
            return body
    raise RequestEntityTooLarge(f"the body is over the limit of {limit:,} bytes")


def is_audio(environ: WSGIEnvironment) -> bool:
    return str(environ.get("CONTENT_TYPE", "")).lower().startswith("audio/")


def json_response(body: object, status: int = 200) -> Response:
    return Answer(json.encode(body), status=status).response()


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
