"""The OpenAPI description of the JSON routes, drawn from the types that they read and write."""

from importlib.metadata import version
from typing import Any

from msgspec import Struct, json

from askwise.database.catalogue import Row
from askwise.runtime.calllog.records import LoggedSlot
from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.dialogue.views import ActView
from askwise.runtime.server import exchange, web
from askwise.runtime.server.api import StartRequest, TurnRequest
from askwise.runtime.server.monitoring import Health

ERRORS = {
    400: "The body is malformed or past a limit. The call can go on.",
    401: "The shared token is missing or wrong.",
    403: "The ticket was altered, or sealed with another secret.",
    404: "There is no such route.",
    408: "The body did not arrive in time.",
    410: "The call has ended or expired.",
    413: f"The body is over {web.MAX_BODY} bytes, or {web.MAX_AUDIO} for audio.",
    415: "The body is audio, and the server was started without --speech.",
    429: "Too many recordings are waiting.",
}


class TurnResponse(Struct):
    """The system's turn. Post what the caller says next to `next`, until it is `done`."""

    call: str
    next: str
    done: bool
    say: str
    act: ActView
    slots: dict[str, LoggedSlot]
    heard: list[CallerAct]
    words: str | None
    matches: int
    rows: int
    outcome: str
    chosen: Row | None
    voicexml: str = ""


class Error(Struct):
    error: str


def describe(root: str) -> dict[str, Any]:
    """The description, for a server whose routes are under the path `root`."""
    (start, heard, turn, health, error), schemas = json.schema_components(
        [StartRequest, TurnRequest, TurnResponse, Health, Error],
        ref_template="#/components/schemas/{name}",
    )
    schemas["TurnRequest"]["properties"]["hypotheses"]["maxItems"] = exchange.MAX_HYPOTHESES
    entry = schemas["SentHypothesis"]["properties"]
    entry["text"]["maxLength"] = entry["keys"]["maxLength"] = exchange.MAX_TEXT
    entry["acts"]["maxItems"] = exchange.MAX_ACTS
    schemas["SentHypothesis"]["anyOf"] = [
        {"required": [name], "properties": {name: {"type": kind}}}
        for name, kind in (("text", "string"), ("acts", "array"), ("keys", "string"))
    ]

    def answers(success: dict[str, Any], *statuses: int) -> dict[str, Any]:
        return success | {str(status): _content(ERRORS[status], error) for status in statuses}

    turns = {"200": _content("The system's turn.", turn)}
    voicexml = _parameter("voicexml", "query", "If present, the turn also holds its VoiceXML.")
    body = _content("What was heard.", heard)
    body["content"]["audio/wav"] = {"schema": {"type": "string", "format": "binary"}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "askwise", "version": version("askwise")},
        "servers": [{"url": root or "/"}],
        "paths": {
            "/api/calls": {
                "post": {
                    "operationId": "start",
                    "summary": "Start a call",
                    "parameters": [voicexml],
                    "requestBody": _content("What is known of the call.", start),
                    "security": [{}, {"bearer": []}, {"query": []}],
                    "responses": answers(turns, 400, 401, 408, 413),
                }
            },
            "/api/calls/{ticket}": {
                "parameters": [_parameter("ticket", "path", "This path is a turn's `next`.")],
                "post": {
                    "operationId": "reply",
                    "summary": "Say what was heard; the same body gives the same turn",
                    "parameters": [voicexml],
                    "requestBody": body | {"required": True},
                    "responses": answers(turns, 400, 403, 404, 408, 410, 413, 415, 429),
                },
                "delete": {
                    "operationId": "hangUp",
                    "summary": "Log that the caller hung up",
                    "responses": answers({"204": {"description": "Logged."}}, 403, 404, 410),
                },
            },
            "/health": {
                "get": {
                    "operationId": "health",
                    "summary": "Whether calls can be taken",
                    "responses": {"200": _content("They can.", health)},
                }
            },
        },
        "components": {
            "schemas": schemas,
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "query": {"type": "apiKey", "in": "query", "name": "token"},
            },
        },
    }


def _content(description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _parameter(name: str, place: str, description: str) -> dict[str, Any]:
    return {
        "name": name,
        "in": place,
        "description": description,
        "required": place == "path",
        "schema": {"type": "string"},
    }
