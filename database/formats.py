"""Read a table from CSV, TSV, Excel, JSON or SQLite."""

import csv
import io
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from askwise.database.catalogue import fold
from askwise.database.storage import quote
from askwise.database.table import Table, TooLarge, check_size, stack, tabulate, text_of

MAX_BYTES = 500_000_000
Parts: TypeAlias = Mapping[str, Callable[[], Table]]  # how to read each sheet or table of a file


def read_table(path: Path, sheets: Iterable[str] | None = None) -> tuple[Table, str]:
    """The file's table, and its own name for it if it has one."""
    if path.stat().st_size > MAX_BYTES:
        raise TooLarge(f"it is larger than {MAX_BYTES // 10**6} MB, which is the limit")
    with path.open("rb") as file:
        magic = file.read(16)
    if magic == b"SQLite format 3\0":
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            return read_database(db, sheets)
    text = decode(path.read_bytes())
    return _delimited(text), ""


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig")


def read_database(db: sqlite3.Connection, sheets: Iterable[str] | None = None) -> tuple[Table, str]:
    def read(name: str) -> Table:
        rows = db.execute(f"select * from {quote(name)}")
        return tabulate(([*map(text_of, row)] for row in rows), [c[0] for c in rows.description])

    names = [n for (n,) in db.execute("select name from sqlite_master where type = 'table'")]
    return stack({name: read(name) for name in names}), ""


def _delimited(text: str) -> Table:
    return tabulate(csv.reader(io.StringIO(text, newline="")))
