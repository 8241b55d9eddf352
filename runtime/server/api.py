"""The JSON routes."""

import codecs
from collections.abc import Callable
from typing import Annotated, Any

from flask import Blueprint, Response, request
from msgspec import DecodeError, Meta, Struct, json, structs

from askwise.runtime.dialogue.acts import CallerAct, Hypothesis
from askwise.runtime.server.exchange import Exchange, Refused, Reply
from askwise.runtime.server.web import is_audio, json_response, read_body, shown_token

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


class StartRequest(Struct):
    """What is known of a call as it begins."""

    caller: Annotated[str, Meta(max_length=200)] | None = None  # a phone number


class TurnRequest(Struct):
    """An N-best list, best first. An empty one means that nothing was heard."""

    hypotheses: list[SentHypothesis]


def blueprint(exchange: Exchange, document: Callable[[Reply], str]) -> Blueprint:
    """`document` writes a reply as VoiceXML, for clients that ask to see that too."""
    routes = Blueprint("api", __name__)

    @routes.post(CALLS)
    def start() -> Response:
        sent = _decode(read_body() or b"{}", StartRequest)
        return answer(exchange.start(token=shown_token(), caller=sent.caller))

    @routes.post(f"{CALLS}/<ticket>")
    def reply(ticket: str) -> Response:
        if is_audio(request.environ):
            return answer(exchange.reply_to_audio(ticket, read_body()))
        sent = _decode(read_body(), TurnRequest)
        return answer(exchange.reply(ticket, [_hypothesis(entry) for entry in sent.hypotheses]))

    @routes.delete(f"{CALLS}/<ticket>")
    def hang_up(ticket: str) -> Response:
        exchange.hang_up(ticket)
        return Response(status=204)

    def answer(reply: Reply) -> Response:
        body = describe_turn(exchange, reply, request.script_root)
        if request.query_string and "voicexml" in request.args:
            body["voicexml"] = document(reply)
        return json_response(body)

    return routes


def describe_turn(exchange: Exchange, reply: Reply, prefix: str = "") -> dict[str, object]:
    """A reply as `openapi.TurnResponse` describes it, for routes under the path `prefix`."""
    turn = reply.turn
    return {
        "call": reply.call,
        "next": f"{prefix}{CALLS}/{reply.ticket}",
        "done": turn.done,
        "say": turn.say,
        "act": reply.view,
        "slots": turn.slots,
        "heard": turn.heard,
        "words": turn.hypotheses[0].text if turn.hypotheses else None,
        "matches": turn.matches,
        "rows": len(exchange.agent.model.catalogue),
        "outcome": turn.outcome,
        "chosen": turn.chosen,
    }


def _decode(body: bytes, kind: Any) -> Any:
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
