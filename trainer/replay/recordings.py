"""Recorded calls: JSON Lines, or a server's call log."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Raw, Struct, json

from askwise.database.readers.text import decode
from askwise.runtime.calllog.reader import is_log, read_calls
from askwise.runtime.calllog.records import LoggedCall
from askwise.runtime.checking import blame
from askwise.runtime.dialogue.acts import CALLER, CallerAct, Hypothesis
from askwise.runtime.dialogue.views import ActView
from askwise.runtime.language.phone_numbers import MASK


class RecordedTurn(Struct, omit_defaults=True):
    prompt: ActView = ActView("greet")
    hypotheses: tuple[Hypothesis, ...] = ()
    acts: tuple[CallerAct, ...] | None = None  # what the caller meant
    goal: dict[str, str] | None = None  # and all that they want, after this turn


class RecordedCall(Struct, omit_defaults=True):
    turns: list[RecordedTurn]
    now: str | None = None  # ISO 8601; with no offset, it is the line's own time
    call: str | None = None  # an ID to name it by


class _Fields(Struct):
    """A recorded call, with whatever fields its turns have."""

    turns: list[dict[str, Raw]]


def read_recordings(*paths: str | Path) -> Iterator[RecordedCall]:
    """The calls of the logs, read together since a call may span several, then of the other files.

    A log's calls are labelled with what the server understood at the time.
    """
    logs = [path for path in paths if is_log(path)]
    yield from map(_from_log, read_calls(*logs))
    for path in paths:
        if path not in logs:
            yield from _read_lines(Path(path))


def _read_lines(path: Path) -> Iterator[RecordedCall]:
    for number, line in enumerate(decode(path.read_bytes()).split("\n"), 1):
        if line.strip():
            with blame(f"{path}, line {number}"):
                _check_form(line)
                call = json.decode(line, type=RecordedCall)
            yield call


def _check_form(line: str) -> None:
    """Refuse a call in another form, which would pass for one in which nothing was said."""
    fields = {name for turn in json.decode(line, type=_Fields).turns for name in turn}
    foreign = sorted(fields.difference(RecordedTurn.__struct_fields__))
    if "hypotheses" in fields or not foreign:
        return
    if "system" in fields:
        raise ValueError(
            "this is a dialogue for `askwise corpus` or `calibrate`, which holds acts and no words;"
            " replay takes a call log, or turns with `prompt` and `hypotheses`"
        )
    raise ValueError(f"its turns have `{foreign[0]}` but no `hypotheses`, so nothing was heard")


def _from_log(call: LoggedCall) -> RecordedCall:
    """Words that held a phone number are no longer what was said, so they keep their acts."""
    turns = []
    for prompt, turn in call.replies():
        if prompt.slot == CALLER:  # a phone number is not logged
            continue
        unread = [
            Hypothesis(text=each.text, tags=each.tags, confidence=each.confidence)
            if (each.text or each.tags) and MASK not in (each.text or "")
            else Hypothesis(each.acts or (), confidence=each.confidence)
            for each in turn.nbest
        ]
        turns.append(RecordedTurn(prompt, tuple(unread), turn.heard))
    began = datetime.fromtimestamp(call.turns[0].time, UTC)
    return RecordedCall(turns, began.isoformat(), call.call)
