"""The call log's file: its schema, and how to make and open it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlite_utils import Database

APPLICATION_ID = int.from_bytes(b"askL")
FORMAT = 1
TURNS = {
    "call": str, "number": int, "id": int, "parent": int, "time": float, "model": str,
    "outcome": str, "done": int, "matches": int,
    "hypotheses": str, "act": str, "slots": str, "say": str, "chosen": str,
}  # fmt: skip
TABLES = {
    "turns": (TURNS, ("call", "number", "id")),
    "hangups": ({"call": str, "time": float}, ("call",)),
}
# SQLite takes the bare columns from the row that has the maximum.
CALLS = """select call, max(number) as turns, time as ended, model, outcome, done, chosen
from turns group by call"""


def call_prefix(moment: float) -> str:
    """How the id of a call that starts then begins. Ids sort by time, so the log only appends."""
    return f"{max(int(moment), 0):08x}"


def spare(path: Path) -> Path:
    """The log that takes turns while this one cannot be written."""
    path = path.resolve()
    return path.with_name(f"{path.name}-spare")


def with_spare(path: Path) -> list[Path]:
    """Rows move from the spare to the log, so reading in this order misses none."""
    return [spare(path), path] if has_spare(path) else [path]


def has_spare(path: Path) -> bool:
    return spare(path).exists() and spare(path).stat().st_size > 0  # a full disk leaves it empty


def connect(path: Path, patience: float = 5) -> sqlite3.Connection:
    """Open a file that exists, waiting up to `patience` seconds whenever it is locked."""
    uri = f"{path.resolve().as_uri()}?mode=rw"
    return sqlite3.connect(uri, patience, isolation_level=None, check_same_thread=False, uri=True)


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection to a call log, with any failure put in one line."""
    path.stat()
    try:
        with closing(connect(path)) as db:
            _check(path, db)
            yield db
    except sqlite3.Error as error:
        raise ValueError(f"cannot use {path} as a call log: {error}") from error


def create(path: Path) -> None:
    """Make an empty log that only its owner can read, unless there is a log there already."""
    with suppress(FileExistsError):
        os.close(os.open(path.resolve(), os.O_CREAT | os.O_EXCL, 0o600))
    if not path.is_file():
        raise ValueError(f"{path} is not a regular file, so it cannot be a call log")
    with closing(connect(path, 1)) as db:
        if _blank(db):
            db.execute("pragma page_size = 8192")  # a commit's time goes by pages, not bytes
            with db:
                db.execute("begin immediate")
                if _blank(db):  # still: several workers start at once
                    path.chmod(0o600)
                    _lay_out(Database(db))
        _check(path, db)
        db.execute("pragma journal_mode = wal")


def copy_ahead(path: Path, db: sqlite3.Connection) -> int:
    """Copy the write-ahead log into the file while others write. Returns its pages.

    Before SQLite 3.51.3, a writer that starts that log afresh just as the copy begins can lose
    rows. While a reader is open, the log either cannot start afresh or is not copied.
    """
    with closing(connect(path)) as reader:
        reader.executescript("begin; select 1 from sqlite_master")
        return int(db.execute("pragma wal_checkpoint(passive)").fetchone()[1])


def _blank(db: sqlite3.Connection) -> bool:
    return db.execute("select 1 from sqlite_master").fetchone() is None


def _lay_out(db: Database) -> None:
    db.execute(f"pragma application_id = {APPLICATION_ID}")
    db.execute(f"pragma user_version = {FORMAT}")
    for name, (columns, key) in TABLES.items():
        db.execute(db.create_table_sql(name, columns, pk=key))
    db.execute(f"create view calls as {CALLS}")


def _check(path: Path, db: sqlite3.Connection) -> None:
    if db.execute("pragma application_id").fetchone()[0] != APPLICATION_ID:
        raise ValueError(f"{path} is not a call log")
    if db.execute("pragma user_version").fetchone()[0] > FORMAT:
        raise ValueError(f"{path} is the call log of a newer askwise; upgrade to use it")
