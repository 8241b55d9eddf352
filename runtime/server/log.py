"""The call log: one SQLite row for each answered turn, committed before the answer is sent."""

from __future__ import annotations

import heapq
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from msgspec import json
from sqlite_utils import Database

from askwise.database.catalogue import Row
from askwise.runtime.dialogue.acts import Hypothesis
from askwise.runtime.server.records import Act, LoggedCall, LoggedTurn, Slot
from askwise.runtime.server.tickets import Ticket

if TYPE_CHECKING:
    from askwise.runtime.agent import Turn

APPLICATION_ID = int.from_bytes(b"askL")
FORMAT = 1
COLUMNS = {
    "call": str, "number": int, "id": int, "parent": int, "time": float, "model": str,
    "outcome": str, "done": int, "hung_up": int, "matches": int,
    "hypotheses": str, "act": str, "slots": str, "say": str, "chosen": str,
}  # fmt: skip
Record: TypeAlias = tuple[Any, ...]
logger = logging.getLogger("askwise")


def is_log(path: str | Path) -> bool:
    """Whether a file is a call log, going by its header."""
    with Path(path).open("rb") as file:
        return file.read(72)[68:] == b"askL"


class CallLog:
    def __init__(self, path: str | Path) -> None:
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._lock = threading.Lock()
        self._db.execute(f"pragma application_id = {APPLICATION_ID}")
        db = Database(self._db)
        db.table("turns").create(COLUMNS, pk=("call", "number", "id"), if_not_exists=True)
        self._db.executescript("pragma journal_mode = wal; pragma synchronous = normal")

    def add(self, ticket: Ticket, parent: int, turn: Turn, act: dict[str, Any]) -> None:
        record = (
            ticket.call, ticket.number, ticket.turn, parent, time.time(), ticket.model,
            turn.outcome, turn.done, False, turn.matches,
            _text(turn.hypotheses), _text(act), _text(turn.slots), turn.say, _text(turn.chosen),
        )  # fmt: skip
        with self._lock:
            self._db.execute(f"insert or ignore into turns values ({'?,' * 14}?)", record)

    def hang_up(self, ticket: Ticket) -> None:
        with self._lock:
            self._db.execute("update turns set hung_up = 1 where call = ?", (ticket.call,))


def _text(value: object) -> str:
    return json.encode(value).decode()


def read_calls(*paths: str | Path) -> Iterator[LoggedCall]:
    """Each call in one log or several, oldest first. A turn found in two logs counts once."""
    hypotheses, act = json.Decoder(tuple[Hypothesis, ...]).decode, json.Decoder(Act).decode
    slots, chosen = json.Decoder(dict[str, Slot]).decode, json.Decoder(Row | None).decode
    with ExitStack() as stack:
        dbs = [stack.enter_context(closing(sqlite3.connect(path))) for path in paths]
        rows = heapq.merge(*(db.execute("select * from turns order by 1, 2, 3") for db in dbs))
        for call, group in groupby(rows, itemgetter(0)):
            records = {r[1]: r for r in group}.values()
            turns = [
                LoggedTurn(
                    r[1], r[4], r[5], hypotheses(r[10]), act(r[11]), r[13], slots(r[12]),
                    r[9], r[6], bool(r[7]), chosen(r[14]),
                )
                for r in records
            ]  # fmt: skip
            yield LoggedCall(call, turns, [], any(r[8] for r in records))
