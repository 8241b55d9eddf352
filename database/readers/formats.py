"""Read a table from CSV, TSV, Excel, JSON or SQLite. A file's content tells which, not its name."""

import codecs
import re
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from functools import partial
from pathlib import Path

from askwise.database.readers.delimited import read_delimited
from askwise.database.readers.records import find_tables, parse_json
from askwise.database.readers.sheets import Parts, choose_sheets
from askwise.database.readers.shopify import read_shopify
from askwise.database.readers.source import Source
from askwise.database.readers.woocommerce import read_woocommerce
from askwise.database.storage import quote
from askwise.database.table import (
    Sheet,
    check_size,
    tabulate,
    text_of,
)

MAX_BYTES = 500_000_000
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_REFUSED = ("cp1250", "cp1251", "cp1253", "cp1254", "cp1257", "mac-roman", "cp932", "gb18030")
_SURE = 0.55  # of the likeliest encoding's score; Windows-1252 is by far the commonest old one
_MOJIBAKE = re.compile("Ã[\xa0-\xbf\u0152-\u2122]|Â[\xa0-\xbf]|â€")


def read_file(
    path: Path, sheets: Collection[str] = (), former: Collection[str] | None = None
) -> Source:
    """The table in a file. `sheets` chooses among several.

    Where the file is new stock, `former` names the sheets that were read before.
    """
    source = _read(path, partial(choose_sheets, sheets=sheets, former=former), views=bool(sheets))
    shop = read_shopify(source.table) or read_woocommerce(source.table)
    return source._replace(table=shop.table, shop=shop) if shop else source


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


def decode(data: bytes) -> str:
    """Text in Unicode or in the Western Windows encoding, which covers Latin-1."""
    import chardet

    guesses = chardet.detect_all(
        data, True, max_bytes=len(data) + 1, include_encodings=_ENCODINGS + _REFUSED
    )
    if not guesses[0]["encoding"]:
        raise ValueError("it is not text, a workbook or a SQLite database")
    likely = [
        g["encoding"] or "" for g in guesses if g["confidence"] >= _SURE * guesses[0]["confidence"]
    ]
    known = [name for name in likely if codecs.lookup(name).name in _ENCODINGS]
    if not known:
        raise ValueError(f"its letters are in doubt, and may be {likely[0]}; save it as UTF-8")
    try:
        text = data.decode(known[0]).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        raise ValueError("its text is in an unknown encoding; save it as UTF-8") from error
    if not known[0].lower().startswith("utf") and (garbled := _MOJIBAKE.search(text)):
        line = text.count("\n", 0, garbled.start()) + 1
        raise ValueError(f"line {line} is in UTF-8 and others are not; save all of it as UTF-8")
    return text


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
