"""The JSON routes."""

import codecs
from typing import Annotated

import msgspec
from flask import Blueprint, Response, request
from msgspec import Meta, Struct, json, structs

from askwise.runtime.dialogue.acts import CallerAct, Hypothesis
from askwise.runtime.server.exchange import MAX_AUDIO, Exchange, Refused, Reply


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


def blueprint(exchange: Exchange) -> Blueprint:
    routes = Blueprint("api", __name__)

    @routes.post("/api/calls")
    def start() -> Response:
        return _answer(exchange.start(token=shown_token()))

    @routes.post("/api/calls/<ticket>")
    def reply(ticket: str) -> Response:
        if request.mimetype.startswith("audio/"):
            request.max_content_length = MAX_AUDIO
            return _answer(exchange.hear(ticket, request.get_data()))
        return _answer(exchange.reply(ticket, _read(request.get_data())))

    @routes.delete("/api/calls/<ticket>")
    def hang_up(ticket: str) -> Response:
        exchange.hang_up(ticket)
        return Response(status=204)

    return routes


def shown_token() -> str | None:
    """The shared token as this request shows it: in a Bearer header, or in the URL."""
    return (request.authorization and request.authorization.token) or request.args.get("token")


def json_response(body: object, status: int = 200) -> Response:
    headers = {"Cache-Control": "no-store"}
    return Response(json.encode(body), status, headers, content_type="application/json")


def _read(body: bytes) -> list[Hypothesis]:
    try:
        heard = json.decode(body.removeprefix(codecs.BOM_UTF8), type=Heard)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refused(400, f'the body is not JSON like {{"hypotheses": […]}}: {error}') from error
    return [
        Hypothesis(
            acts=None if entry.acts is None else tuple(map(_act, entry.acts)),
            keys=entry.keys,
            text=entry.text,
            confidence=1.0 if entry.confidence is None else entry.confidence,
        )
        for entry in heard.hypotheses
    ]


def _act(sent: SentAct) -> CallerAct:
    fields = structs.asdict(sent)
    if isinstance(sent.value, int | float):
        fields["value"] = str(sent.value).removesuffix(".0")
    return CallerAct(**fields)


def _answer(reply: Reply) -> Response:
    turn = reply.turn
    return json_response(
        {
            "call": reply.call,
            "next": f"{request.script_root}/api/calls/{reply.ticket}",
            "done": turn.done,
            "say": turn.say,
            "act": reply.act,
            "slots": turn.slots,
            "heard": turn.heard,
            "matches": turn.matches,
            "outcome": turn.outcome,
            "chosen": turn.chosen,
        }
    )
