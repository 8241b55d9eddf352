"""Read a table from CSV, TSV, Excel, JSON or SQLite. A file's content tells which, not its name."""

import re
import sqlite3
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from askwise.database.matching import fold, resolve
from askwise.database.readers.delimited import read_delimited
from askwise.database.readers.records import find_tables, parse_json
from askwise.database.storage import quote
from askwise.database.table import (
    NoTable,
    Table,
    check_size,
    height,
    stack,
    tabulate,
    text_of,
)

MAX_BYTES = 500_000_000
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


class Source(NamedTuple):
    """What a file holds."""

    table: Table
    sheets: tuple[str, ...] = ()  # the sheets, tables or lists that were read
    skipped: tuple[str, ...] = ()  # those that were not
    decimal: str | None = "."  # what to take for the decimal mark where a column leaves doubt


def read_file(path: Path, sheets: Collection[str] = ()) -> Source:
    """The table in a file. `sheets` chooses among several."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB, which is the limit")
    with path.open("rb") as file:
        data = file.read(16)
        if data == b"SQLite format 3\0":
            with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
                return read_database(db, sheets)
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            from askwise.database.readers.workbook import open_sheets

            with open_sheets(path) as parts:
                return _choose(parts, sheets)
        text = decode(data + file.read())
    if re.match(r"\s*(\{|\[\s*[\[{\]])", text) or path.suffix.lower() in (".json", ".jsonl"):
        return _choose(find_tables(parse_json(text)), sheets)
    table, decimal = read_delimited(text)
    return Source(table, decimal=decimal)


def decode(data: bytes) -> str:
    """Text in Unicode or in the Western Windows encoding, which covers Latin-1."""
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    if not encoding["encoding"]:
        raise ValueError("it is not text, a workbook or a SQLite database")
    try:
        return data.decode(encoding["encoding"]).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        raise ValueError("its text is in an unknown encoding; save it as UTF-8") from error


def read_database(db: sqlite3.Connection, sheets: Collection[str] = ()) -> Source:
    """The table in a SQLite database. A view is read only if `sheets` names it."""

    def read(name: str) -> Table:
        check_size(db.execute(f"select count(*) from {quote(name)}").fetchone()[0])
        rows = db.execute(f"select * from {quote(name)}")
        return tabulate([c[0] for c in rows.description], ([*map(text_of, row)] for row in rows))

    try:
        names = [
            name
            for name, kind in db.execute("select name, type from sqlite_master order by rowid")
            if (kind == "table" and not name.startswith("sqlite_")) or (kind == "view" and sheets)
        ]
        return _choose({name: partial(read, name) for name in names}, sheets)
    except sqlite3.Error as error:
        raise ValueError(f"the database cannot be read: {error}") from error


def _choose(parts: Mapping[str, Callable[[], Table]], sheets: Collection[str]) -> Source:
    """The sheets that are asked for, or else the main one and those with much the same columns."""
    tables, empty = {}, NoTable("it is empty")
    for name in [resolve(name, parts, "sheet") for name in sheets] or parts:
        try:
            tables[name] = parts[name]()
        except ValueError as error:
            where = f"sheet {name!r}: " * (len(parts) > 1)
            if sheets or not isinstance(error, NoTable):
                raise ValueError(f"{where}{error}") from error
            empty = NoTable(f"{where}{error}") if "empty" in str(empty) else empty
    if not tables:
        raise empty
    if not sheets:
        size = {name: height(table) * (len(table) - 0.99) for name, table in tables.items()}
        columns = {name: set(map(fold, table)) for name, table in tables.items()}
        main = columns[max(size, key=size.__getitem__)]
        alike = [name for name, own in columns.items() if len(own & main) >= 0.6 * len(own | main)]
        small = sum(size[name] for name in alike) / 3
        if rivals := [
            n for n in tables if n not in alike and size[n] > small and len(columns[n]) > 2
        ]:
            raise ValueError(
                f"{alike[0]!r} and {rivals[0]!r} have different columns, so either may be the "
                "catalogue; choose with `askwise init --sheet NAME`, or `sheets` in a task file"
            )
        tables = {name: tables[name] for name in alike}
    return Source(stack(tables), tuple(tables), tuple(name for name in parts if name not in tables))
