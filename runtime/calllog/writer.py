"""Writing the call log. A turn is committed before it is answered, and never waits for the disk."""

from __future__ import annotations

import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import json

from askwise.runtime.calllog import schema

if TYPE_CHECKING:
    from askwise.runtime.agent import Turn
    from askwise.runtime.model import Model

PATIENCE = 0.5  # seconds that a turn waits for a lock, before turns go to the spare log
HELD = 20_000  # rows kept in memory while neither log can be written
BATCH = 32  # rows in a transaction, so that one that fails is quick however many are held
WAL_PAGES = 5_000
FAILURES = (sqlite3.Error, OSError, ValueError)
PASSING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)  # no bar to starting
INSERT = {
    table: f"insert or ignore into {table} values ({', '.join('?' * len(columns))})"
    for table, (columns, _) in schema.TABLES.items()
}
logger = logging.getLogger("askwise")


class Place(NamedTuple):
    """Where a turn stands in its call."""

    call: str
    number: int
    id: int  # tells apart the answers to one prompt
    parent: int  # the `id` of the turn before


class CallLog:
    """Appends to a log that other workers share. Writing a turn twice stores it once.

    While the log is locked or broken, rows go to a spare log beside it, and if the disk is full
    they wait in memory. A timer moves them back, and does all the waiting for the disk.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).absolute()
        self.trouble: str | None = None  # why the log cannot be written just now
        self._db: sqlite3.Connection | None = None  # opened late, so that a server may fork first
        self._rows: deque[tuple[str, Sequence[Any]]] = deque(maxlen=HELD)
        self._lock = threading.Lock()
        self._tidying = threading.Lock()
        self._timer: threading.Timer | None = None
        self._next_alarm = 0.0
        self._gatherer: int | None = None  # the thread that is in `together`
        try:
            schema.create(self.path)
        except sqlite3.Error as error:
            if error.sqlite_errorcode & 0xFF not in PASSING:
                raise ValueError(f"cannot use {path} as a call log: {error}") from error

    def add(self, place: Place, model: Model, turn: Turn, act: dict[str, Any]) -> None:
        row = (
            *place, time.time(), model.fingerprint,
            turn.outcome, int(turn.done), turn.matches,
            _text(turn.hypotheses), _text(act), _text(turn.slots), turn.say,
            turn.chosen and _text(turn.chosen),
        )  # fmt: skip
        self._write("turns", row)

    def hang_up(self, call: str) -> None:
        self._write("hangups", (call, time.time()))

    @contextmanager
    def together(self) -> Iterator[None]:
        """What this thread adds is committed at the end, in little more time than one turn."""
        self._gatherer = threading.get_ident()
        try:
            yield
        finally:
            self._gatherer = None
            self._commit()

    def close(self) -> None:
        """Leave everything in the one file, if it can be written."""
        if timer := self._timer:
            timer.cancel()
        if self._db or self.trouble:
            self._tidy()
        with self._lock:
            self._switch(self.trouble)
            if self._rows:
                logger.error("%d turns never reached the call log %s", len(self._rows), self.path)

    def _write(self, table: str, row: Sequence[Any]) -> None:
        with self._lock:
            self._rows.append((table, row))
        if self._gatherer != threading.get_ident():
            self._commit()

    def _commit(self) -> None:
        with self._lock:
            if self._rows:
                self._flush()
                self._schedule()

    def _flush(self) -> None:
        try:
            db = self._db or self._open()
            while rows := list(islice(self._rows, BATCH)):
                with db:
                    db.execute("begin")
                    for table, row in rows:
                        db.execute(INSERT[table], row)
                for _ in rows:
                    self._rows.popleft()
        except FAILURES as error:
            if not self.trouble:
                self._switch(str(error))
                self._flush()
                self._alarm()

    def _open(self) -> sqlite3.Connection:
        path = schema.spare(self.path) if self.trouble else self.path
        schema.create(path)
        self._db = schema.connect(path, PATIENCE)
        self._db.executescript("pragma synchronous = normal; pragma wal_autocheckpoint = 0")
        return self._db

    def _switch(self, trouble: str | None) -> None:
        """Write to the spare log from now on if there is trouble, and else to the log."""
        if self._db:
            self._db.close()
        self._db, self.trouble = None, trouble

    def _schedule(self) -> None:
        if self._timer is None:
            self._timer = threading.Timer(1, self._tidy)
            self._timer.daemon = True
            self._timer.start()

    def _tidy(self) -> None:
        """Take back what went to the spare log, and put recent turns safely on the disk."""
        self._timer = None
        try:
            with self._tidying:
                if self.trouble:
                    self._recover()
                self._take_back()
                self._checkpoint(self.path)
        except FAILURES as error:
            with self._lock:
                self._switch(str(error))
                self._flush()
                self._alarm()
                self._schedule()
            with suppress(*FAILURES):
                self._checkpoint(schema.spare(self.path))

    def _recover(self) -> None:
        schema.create(self.path)
        with closing(schema.connect(self.path, 0)) as db:
            db.execute(f"pragma user_version = {schema.FORMAT}")  # a write, to see if one works
        with self._lock:
            self._switch(None)
            self._flush()
            if self.trouble:
                raise OSError(self.trouble)
        self._next_alarm = 0
        logger.warning("the call log %s can be written again", self.path)

    def _take_back(self) -> None:
        if not schema.has_spare(self.path):
            return
        with (
            closing(schema.connect(self.path, PATIENCE)) as db,
            closing(schema.connect(schema.spare(self.path), PATIENCE)) as spare,
        ):
            spare.execute("pragma secure_delete = on")
            for table in schema.TABLES:
                batch = f"select rowid from {table} limit 500"
                while spare.execute(batch).fetchall():
                    with spare, db:  # the log commits first, so a crash here loses nothing
                        db.execute("begin immediate")
                        spare.execute("begin immediate")
                        rows = f"from {table} where rowid in ({batch})"
                        db.executemany(INSERT[table], spare.execute(f"select * {rows}"))
                        spare.execute(f"delete {rows}")

    def _checkpoint(self, path: Path) -> None:
        """Copy the write-ahead log while turns go on.

        Under steady load that never catches up, so now and then turns pause for its last pages.
        """
        with closing(schema.connect(path, 0)) as db:
            if schema.copy_ahead(path, db) > WAL_PAGES:
                schema.copy_ahead(path, db)
                with self._lock:
                    db.execute("pragma wal_checkpoint(restart)")

    def _alarm(self) -> None:
        if time.monotonic() < self._next_alarm:
            return
        self._next_alarm = time.monotonic() + 10
        fate = f"are kept in {schema.spare(self.path)}"
        if self._rows:
            fate = f"are held in memory ({len(self._rows)} so far; past {HELD} they are lost)"
        logger.error(
            "THE CALL LOG %s CANNOT BE WRITTEN: %s. Calls go on, and their turns %s.",
            self.path, self.trouble, fate,
        )  # fmt: skip


def _text(value: object) -> str:
    return json.encode(value).decode()
