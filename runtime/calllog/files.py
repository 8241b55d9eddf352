"""One file of the call log, held open for writing: the log itself, or its spare."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import Any, TypeAlias

from askwise.runtime.calllog import schema
from askwise.runtime.sqlite_files import connect

Entry: TypeAlias = tuple[str, Sequence[Any]]  # a table, and a row for it

PATIENCE = 0.5  # seconds that a turn waits for a lock, before turns go to the spare log
WAL_PAGES = 5_000  # how long the write-ahead log may grow before it is started afresh
MOVED_AT_ONCE = 500  # rows, from the spare to the log


class OpenLog:
    """A commit reaches the operating system at once, and the disk at the next `sync`."""

    def __init__(self, path: Path) -> None:
        schema.CALL_LOG.create(path)
        self.path = path.resolve()
        self._identity = self.path.stat()
        self._db = connect(self.path, PATIENCE)
        self._db.executescript("pragma synchronous = normal; pragma wal_autocheckpoint = 0")

    @property
    def moved(self) -> bool:
        """Whether the file has been renamed or removed, as when a log is rotated."""
        try:
            return not os.path.samestat(self._identity, self.path.stat())
        except FileNotFoundError:
            return True

    def insert(self, entries: Iterable[Entry]) -> None:
        with self._db:
            self._db.execute("begin")
            for table, row in entries:
                self._db.execute(schema.INSERT[table], row)

    def sync(self, writing: AbstractContextManager[object]) -> None:
        """Put recent turns safely on the disk, and copy them from the write-ahead log to the file.

        Under steady load the copy never catches up, so now and then it takes the lock `writing`.
        """
        with closing(connect(self.path, 0)) as db:
            pages = self._copy_ahead(db)
            # A checkpoint syncs too, but not while a reader holds it back.
            with Path(f"{self.path}-wal").open("r+b") as write_ahead_log:
                os.fsync(write_ahead_log.fileno())
            if pages > WAL_PAGES:
                self._copy_ahead(db)
                with writing:
                    db.execute("pragma wal_checkpoint(restart)")

    def close(self) -> bool:
        """False if the file has to stay open for now.

        The write-ahead log of a moved file keeps its old name, so only the connections that are
        open can bring its turns into the file, and a reader can hold that back.
        """
        if self.moved:
            blocked, _, _ = self._db.execute("pragma wal_checkpoint(full)").fetchone()
            if blocked:
                return False
        self._db.close()
        return True

    def _copy_ahead(self, db: sqlite3.Connection) -> int:
        """Checkpoint while others write. Returns the pages in the write-ahead log.

        Before SQLite 3.51.3, a writer that starts that log afresh just as the copy begins can lose
        rows. While a reader is open, the log either cannot start afresh or is not copied.
        """
        with closing(connect(self.path)) as reader:
            reader.executescript("begin; select 1 from sqlite_master")
            return int(db.execute("pragma wal_checkpoint(passive)").fetchone()[1])


def check_writable(path: Path) -> None:
    schema.CALL_LOG.create(path)
    with closing(connect(path, 0)) as db:
        db.execute(f"pragma user_version = {schema.CALL_LOG.format}")


def empty_spare(path: Path) -> None:
    """Move the rows of a log's spare into the log."""
    if not schema.has_spare(path):
        return
    schema.CALL_LOG.create(path)
    schema.CALL_LOG.create(schema.spare(path))
    with (
        closing(connect(path, PATIENCE)) as db,
        closing(connect(schema.spare(path), PATIENCE)) as spare,
    ):
        for table, insert in schema.INSERT.items():
            batch = f"select rowid from {table} limit {MOVED_AT_ONCE}"
            while spare.execute(batch).fetchall():
                with spare, db:  # the log commits first, so a crash here loses nothing
                    db.execute("begin immediate")
                    spare.execute("begin immediate")
                    rows = f"from {table} where rowid in ({batch})"
                    db.executemany(insert, spare.execute(f"select * {rows}"))
                    spare.execute(f"delete {rows}")
