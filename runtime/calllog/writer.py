"""Writing the call log. A turn is committed before it is answered, and never waits for the disk."""

from __future__ import annotations

import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import json

from askwise.runtime.calllog import schema
from askwise.runtime.calllog.files import Entry, OpenLog, check_writable, empty_spare
from askwise.runtime.calllog.records import Glossary
from askwise.runtime.dialogue.views import ActView

if TYPE_CHECKING:
    from askwise.runtime.agent import Turn
    from askwise.runtime.model import Model

HELD = 20_000  # rows kept in memory while neither log can be written
BATCH = 32  # rows in a transaction, so that one that fails is quick however many are held
SYNC_SECONDS = 1
ALARM_SECONDS = 10
FAILURES = (sqlite3.Error, OSError, ValueError)
PASSING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)  # no bar to starting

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
        self._file: OpenLog | None = None  # opened late, so that a server may fork first
        self._closing: list[OpenLog] = []
        self._waiting: deque[Entry] = deque(maxlen=HELD)
        self._model: tuple[str, str] | None = None  # the row of `models` for the latest turn
        self._writing = threading.Lock()
        self._tidying = threading.Lock()
        self._timer: threading.Timer | None = None
        self._next_alarm = 0.0
        self._gatherer: int | None = None  # the thread that is in `together`
        try:
            schema.CALL_LOG.create(self.path)
        except sqlite3.Error as error:
            if error.sqlite_errorcode & 0xFF not in PASSING:
                raise ValueError(f"cannot use {path} as a call log: {error}") from error

    def add(self, place: Place, model: Model, turn: Turn, act: ActView) -> None:
        if self._model is None or self._model[0] != model.fingerprint:
            glossary = Glossary.of(model.catalogue, model.task)
            self._model = model.fingerprint, _text(glossary)
            self._write(("models", self._model))
        row = (
            *place, time.time(), model.fingerprint, turn.outcome, int(turn.done), turn.matches,
            _text(turn.hypotheses), _text(act), _text(turn.slots), turn.say,
            turn.chosen and _text(turn.chosen),
        )  # fmt: skip
        self._write(("turns", row))

    def hang_up(self, call: str) -> None:
        self._write(("hangups", (call, time.time())))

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
        with self._writing:
            in_use = self._file or self._closing or self.trouble
        if in_use:
            self._tidy()
        with self._tidying, self._writing:
            if self._timer:
                self._timer.cancel()
                self._timer = None
            self._let_go()
            self._close_finished()
            if self._waiting:
                logger.error(
                    "%d turns never reached the call log %s", len(self._waiting), self.path
                )

    def _write(self, entry: Entry) -> None:
        with self._writing:
            self._waiting.append(entry)
        if self._gatherer != threading.get_ident():
            self._commit()

    def _commit(self) -> None:
        with self._writing:
            if self._waiting:
                self._flush()
                self._schedule()

    # The methods from here to `_tidy` need the lock `_writing`.

    def _flush(self) -> None:
        try:
            file = self._open()
            while entries := list(islice(self._waiting, BATCH)):
                file.insert(entries)
                for _ in entries:
                    self._waiting.popleft()
        except FAILURES as error:
            if not self.trouble:
                self._turn_to_spare(error)

    def _open(self) -> OpenLog:
        if self._file and self._file.moved:
            self._let_go()
        if self._file is None:
            self._file = OpenLog(schema.spare(self.path) if self.trouble else self.path)
            if self._model:
                self._file.insert([("models", self._model)])
        return self._file

    def _let_go(self) -> None:
        file, self._file = self._file, None
        if file and not _try_to_close(file):
            self._closing.append(file)

    def _close_finished(self) -> None:
        self._closing = [file for file in self._closing if not _try_to_close(file)]

    def _turn_to_spare(self, error: Exception) -> None:
        if not self.trouble:
            self._let_go()
        self.trouble = str(error)
        self._flush()
        self._alarm()

    def _alarm(self) -> None:
        if time.monotonic() < self._next_alarm:
            return
        self._next_alarm = time.monotonic() + ALARM_SECONDS
        fate = f"are kept in {schema.spare(self.path)}"
        if self._waiting:
            fate = f"are held in memory ({len(self._waiting)} so far; past {HELD} they are lost)"
        logger.error(
            "THE CALL LOG %s CANNOT BE WRITTEN: %s. Calls go on, and their turns %s.",
            self.path, self.trouble, fate,
        )  # fmt: skip

    def _schedule(self) -> None:
        if self._timer is None:
            self._timer = threading.Timer(SYNC_SECONDS, self._on_timer)
            self._timer.daemon = True
            self._timer.start()

    def _on_timer(self) -> None:
        self._timer = None
        self._tidy()

    def _tidy(self) -> None:
        """Put recent turns safely on the disk, and take back what went to the spare log."""
        with self._tidying:
            for step in (self._sync, self._recover):
                try:
                    step()
                except FAILURES as error:
                    with self._writing:
                        self._turn_to_spare(error)
        with self._writing:
            if self.trouble or self._closing:
                self._schedule()

    def _sync(self) -> None:
        with self._writing:
            self._close_finished()
            file = self._open() if self._file else None
        if file:
            file.sync(self._writing)

    def _recover(self) -> None:
        if self.trouble:
            check_writable(self.path)
            with self._writing:
                self._let_go()
                self.trouble = None
                self._flush()
                if self.trouble:
                    return
                self._next_alarm = 0
                self._schedule()
            logger.warning("the call log %s can be written again", self.path)
        empty_spare(self.path)


def _try_to_close(file: OpenLog) -> bool:
    try:
        return file.close()
    except sqlite3.Error as error:
        logger.error("the last turns have not reached the log that was %s: %s", file.path, error)
        return False


def _text(value: object) -> str:
    return json.encode(value).decode()
