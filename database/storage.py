"""A catalogue inside a SQLite file.

`catalogue` holds the rows for people to read. Loading reads only `catalogue_columns`, which holds
the same cells dictionary-encoded, so that its time hardly depends on the number of rows.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import msgspec
import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import Catalogue, Column

if TYPE_CHECKING:
    from sqlite_utils import Database

_FIELDS = (
    'name, label, kind, role, unit, continuous, "values", texts, codes, numbers, cells, members'
)


def quote(name: str) -> str:
    """A name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def save_catalogue(catalogue: Catalogue, db: Database) -> None:
    """Write the catalogue's three tables to a database that does not have them."""
    columns = catalogue.columns.values()
    cells = (np.array([*c.written[0], None], object)[c.written[1]] for c in columns)
    with db.conn:
        db.conn.execute("create table catalogue_noun (noun text)")
        db.conn.execute("insert into catalogue_noun values (?)", [catalogue.noun])
        db.conn.execute(f"create table catalogue_columns ({_FIELDS})")
        db.conn.executemany(
            f"insert into catalogue_columns values (?{', ?' * _FIELDS.count(',')})",
            map(_encode, columns),
        )
        db.conn.execute(f"create table catalogue ({', '.join(map(quote, catalogue.columns))})")
        db.conn.executemany(
            f"insert into catalogue values (?{', ?' * (len(columns) - 1)})",
            zip(*cells, strict=True),
        )


def load_catalogue(db: Database) -> Catalogue:
    """Read what `save_catalogue` wrote."""
    columns = {}
    for row in db.execute(f"select {_FIELDS} from catalogue_columns order by rowid"):
        name, label, kind, role, unit, continuous, values, texts, codes, numbers, cells, pairs = row
        columns[name] = Column(
            name,
            label,
            kind,
            role,
            values=msgspec.json.decode(values, type=tuple[str, ...]),
            codes=_integers(codes),
            numbers=np.frombuffer(numbers, "<f8").astype(np.float64),
            unit=unit,
            continuous=bool(continuous),
            texts=msgspec.json.decode(texts, type=tuple[str, ...]),
            cells=None if cells is None else _integers(cells),
            members=None if pairs is None else _integers(pairs).reshape(-1, 2),
        )
    nouns = db.execute("select noun from catalogue_noun").fetchall()
    if not nouns or len({len(column.codes) for column in columns.values()}) != 1:
        raise ValueError("the stored catalogue is damaged")
    return Catalogue(columns, nouns[0][0])


def _encode(column: Column) -> list[object]:
    codes, cells, members = (
        None if array is None else array.astype("<i4").tobytes()
        for array in (column.codes, column.cells, column.members)
    )
    values, texts = (msgspec.json.encode(t).decode() for t in (column.values, column.texts))
    about = [column.name, column.label, column.kind, column.role, column.unit, column.continuous]
    return [*about, values, texts, codes, column.numbers.astype("<f8").tobytes(), cells, members]


def _integers(blob: bytes) -> NDArray[np.int32]:
    return np.frombuffer(blob, "<i4").astype(np.int32)
