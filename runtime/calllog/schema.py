"""The call log's file: its tables, its spare, and how to open it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from askwise.runtime.sqlite_files import FileKind, connect

_FORMAT_1 = (
    """create table turns (
        call text, number integer, id integer, parent integer, time float, model text,
        outcome text, done integer, matches integer,
        hypotheses text, act text, slots text, say text, chosen text,
        primary key (call, number, id))""",
    "create table hangups (call text primary key, time float)",
    # SQLite takes the bare columns from the row that has the maximum.
    """create view calls as
        select call, max(number) as turns, time as ended, model, outcome, done, chosen
        from turns group by call""",
)
# Format 2 also holds kinds of act that a reader of format 1 would take for damage.
_FORMAT_2 = ("create table models (model text primary key, glossary text)",)

CALL_LOG = FileKind("a call log", int.from_bytes(b"askL"), [_FORMAT_1, _FORMAT_2])
INSERT = {
    table: f"insert or ignore into {table} values ({', '.join('?' * columns)})"
    for table, columns in {"turns": 14, "hangups": 2, "models": 2}.items()
}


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


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection to a call log of any format, with any failure put in one line."""
    path.stat()
    try:
        with closing(connect(path)) as db:
            if not CALL_LOG.format_of(db, path):
                raise ValueError(f"{path} is not a call log")
            yield db
    except sqlite3.Error as error:
        raise ValueError(f"cannot use {path} as a call log: {error}") from error
