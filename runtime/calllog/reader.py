"""Reading call logs."""

import heapq
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeAlias

from msgspec import DecodeError, json

from askwise.database.catalogue import Row
from askwise.runtime.calllog import schema
from askwise.runtime.calllog.records import Glossary, LoggedCall, LoggedSlot, LoggedTurn
from askwise.runtime.dialogue.acts import Hypothesis
from askwise.runtime.dialogue.views import ActView
from askwise.runtime.picks.outbox import Outbox
from askwise.runtime.sqlite_files import connect

Record: TypeAlias = tuple[Any, ...]
CALL, NUMBER, ID, PARENT, TIME = range(5)  # how every record begins

read_hypotheses = json.Decoder(tuple[Hypothesis, ...]).decode
read_act = json.Decoder(ActView).decode
read_slots = json.Decoder(dict[str, LoggedSlot]).decode
read_row = json.Decoder(Row).decode


def is_log(path: str | Path) -> bool:
    try:
        with closing(connect(Path(path))) as db:
            (application_id,) = db.execute("pragma application_id").fetchone()
    except sqlite3.Error:
        return False
    return bool(application_id == schema.CALL_LOG.application_id)


def read_calls(
    *paths: str | Path, prefix: str = "", among: Collection[str] | None = None, since: float = 0
) -> Iterator[LoggedCall]:
    """Each call in one log or several, oldest first. A turn found in two logs counts once.

    `prefix` keeps the calls whose id starts with it, and `among` those whose id it holds.
    `since` keeps those that began at that Unix time or later.
    """
    columns = "model, hypotheses, act, say, slots, matches, outcome, done, chosen"
    try:
        for line, replaced, hung_up in read_records(paths, columns, prefix, since):
            if among is not None and line[0][CALL] not in among:
                continue
            turns = [_turn(*record) for record in line]
            yield LoggedCall(line[0][CALL], turns, [_turn(*r) for r in replaced], hung_up)
    except DecodeError as error:
        raise ValueError(f"the call log is damaged: {error}") from error


def read_records(
    paths: Sequence[str | Path], columns: str, prefix: str = "", since: float = 0
) -> Iterator[tuple[list[Record], list[Record], bool]]:
    """For each call: the turns that it went on from, the others, and whether the caller hung up."""
    query = f"""select call, number, id, parent, time, {columns} from turns
        where call between ? and ? order by call, number, id"""
    with ExitStack() as stack:
        cursors, hangups = [], set[str]()
        for file in log_files(paths):
            db = stack.enter_context(schema.opened(file))
            hangups.update(call for (call,) in db.execute("select call from hangups"))
            cursors.append(db.execute(query, (prefix, prefix + "~")))
        merged = stack.enter_context(closing(heapq.merge(*cursors)))
        for call, group in groupby(merged, itemgetter(CALL)):
            line, replaced = _untangle(list(group))
            if line[0][TIME] >= since:
                yield line, replaced, call in hangups


def read_glossaries(*paths: str | Path) -> dict[str, Glossary]:
    """The words of each model that answered calls, by fingerprint. Format 1 holds none."""
    glossaries = {}
    for file in log_files(paths):
        with schema.opened(file) as db:
            if schema.CALL_LOG.format_of(db, file) >= 2:
                for model, text in db.execute("select model, glossary from models"):
                    glossaries[model] = json.decode(text, type=Glossary)
    return glossaries


def log_files(paths: Sequence[str | Path]) -> Iterator[Path]:
    """Each log and its spare. A server that keeps only picks has neither, which is no error."""
    for path in map(Path, paths):
        if path.exists() or not Outbox(path).path.exists():
            yield from schema.with_spare(path)


def _untangle(records: list[Record]) -> tuple[list[Record], list[Record]]:
    """A client may answer one prompt twice. The call is what led to its furthest, latest turn."""
    if len(set(map(itemgetter(NUMBER), records))) == len(records):
        return records, []
    line: list[Record] = []
    replaced: list[Record] = []
    for _, group in groupby(reversed(records), itemgetter(NUMBER)):
        answers = {record[ID]: record for record in group}
        latest = max(answers.values(), key=itemgetter(TIME))
        parent = line[-1][PARENT] if line else None
        line.append(answers.pop(parent if parent in answers else latest[ID]))
        replaced.extend(answers.values())
    return line[::-1], replaced[::-1]


def _turn(*record: Any) -> LoggedTurn:
    _, number, _, _, when, model, heard, act, say, slots, matches, outcome, done, chosen = record
    return LoggedTurn(
        number, when, model, read_hypotheses(heard), read_act(act), say, read_slots(slots),
        matches, outcome, bool(done), chosen and read_row(chosen),
    )  # fmt: skip
