"""Read a table from CSV, TSV, Excel, JSON or SQLite. A file's content tells which, not its name."""

import re
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from functools import partial
from pathlib import Path

from askwise.database.inference.margins import with_dittos_filled
from askwise.database.readers.delimited import read_delimited
from askwise.database.readers.records import find_tables, parse_json
from askwise.database.readers.sheets import Parts, choose_sheets
from askwise.database.readers.shopify import read_shopify
from askwise.database.readers.shops import with_named_options
from askwise.database.readers.source import Source
from askwise.database.readers.square import read_square
from askwise.database.readers.text import decode
from askwise.database.readers.wix import read_wix
from askwise.database.readers.woocommerce import read_woocommerce
from askwise.database.readers.wordpress import read_wordpress
from askwise.database.storage import quote
from askwise.database.table import (
    Sheet,
    check_size,
    tabulate,
    text_of,
)

MAX_BYTES = 500_000_000
_SHOPS = (read_shopify, read_wordpress, read_woocommerce, read_wix, read_square)


def read_file(
    path: Path, sheets: Collection[str] = (), former: Collection[str] | None = None
) -> Source:
    """The table in a file. `sheets` chooses among several.

    Where the file is new stock, `former` names the sheets that were read before.
    """
    source = _read(path, partial(choose_sheets, sheets=sheets, former=former), views=bool(sheets))
    shop = next(filter(None, (read(source.table) for read in _SHOPS)), None)
    table = shop.table if shop else with_dittos_filled(with_named_options(source.table))
    return source._replace(table=table, shop=shop)


def _read(path: Path, choose: Callable[[Parts], Source], views: bool) -> Source:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB, which is the limit")
    with path.open("rb") as file:
        data = file.read(16)
        if data == b"SQLite format 3\0":
            with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
                return read_database(db, choose, views)
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            from askwise.database.readers.workbook import open_sheets

            with open_sheets(path) as parts:
                return choose(parts)
        text = decode(data + file.read())
    if re.match(r"\s*(\{|\[\s*[\[{\]])", text) or path.suffix.lower() in (".json", ".jsonl"):
        return choose(find_tables(parse_json(text)))
    return read_delimited(text)


def read_database(
    db: sqlite3.Connection, choose: Callable[[Parts], Source] = choose_sheets, views: bool = False
) -> Source:
    """The table in a SQLite database."""

    def read(name: str) -> Sheet:
        check_size(db.execute(f"select count(*) from {quote(name)}").fetchone()[0])
        rows = db.execute(f"select * from {quote(name)}")
        header = [column[0] for column in rows.description]
        return Sheet(tabulate(header, ([*map(text_of, row)] for row in rows)))

    try:
        names = [
            name
            for name, kind in db.execute("select name, type from sqlite_master order by rowid")
            if (kind == "table" and not name.startswith("sqlite_")) or (kind == "view" and views)
        ]
        return choose({name: partial(read, name) for name in names})
    except sqlite3.Error as error:
        raise ValueError(f"the database cannot be read: {error}") from error
