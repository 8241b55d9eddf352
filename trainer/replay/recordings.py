"""Recorded calls: JSON Lines, or a server's call log."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from msgspec import DecodeError, Struct, json

from askwise.database.readers.text import decode
from askwise.runtime.calllog.reader import is_log, read_calls
from askwise.runtime.calllog.records import LoggedCall
from askwise.runtime.dialogue.acts import CALLER, CallerAct, Hypothesis
from askwise.runtime.dialogue.views import ActView


class RecordedTurn(Struct, omit_defaults=True):
    prompt: ActView = ActView("greet")
    hypotheses: tuple[Hypothesis, ...] = ()
    acts: tuple[CallerAct, ...] | None = None  # what the caller meant
    goal: dict[str, str] | None = None  # and all that they want, after this turn


class RecordedCall(Struct, omit_defaults=True):
    turns: list[RecordedTurn]
    now: str | None = None  # ISO 8601; with no offset, it is the line's own time
    call: str | None = None  # an ID to name it by


def read_recordings(path: str | Path) -> Iterator[RecordedCall]:
    """A log's calls are labelled with what the server understood at the time."""
    if is_log(path):
        yield from map(_from_log, read_calls(path))
        return
    for number, line in enumerate(decode(Path(path).read_bytes()).split("\n"), 1):
        if line.strip():
            try:
                yield json.decode(line, type=RecordedCall)
            except DecodeError as error:
                raise ValueError(f"{path}, line {number}: {error}") from error


def _from_log(call: LoggedCall) -> RecordedCall:
    turns = []
    for prompt, turn in call.replies():
        if prompt.slot == CALLER:  # a phone number is not logged
            continue
        unread = [
            Hypothesis(text=each.text, tags=each.tags, confidence=each.confidence)
            if each.text or each.tags
            else Hypothesis(each.acts or (), confidence=each.confidence)
            for each in turn.nbest
        ]
        turns.append(RecordedTurn(prompt, tuple(unread), turn.heard))
    began = datetime.fromtimestamp(call.turns[0].time, UTC)
    return RecordedCall(turns, began.isoformat(), call.call)
