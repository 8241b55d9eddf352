"""From a user's file to a catalogue."""

import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from askwise.database.catalogue import Catalogue
from askwise.database.columns import understand
from askwise.database.computers import write_computers
from askwise.database.formats import read_database, read_table
from askwise.database.labels import noun_of
from askwise.database.roles import assign_roles


def read_catalogue(
    path: Path | None, slots: Collection[str] | None, labels: Mapping[str, str], noun: str | None
) -> Catalogue:
    if path:
        table, title = read_table(path)
    else:
        with closing(sqlite3.connect(":memory:")) as db:
            write_computers(db)
            table, title = read_database(db)
    columns = [understand(name, cells) for name, cells in table.items()]
    roles = assign_roles(columns, slots)
    return Catalogue(
        {
            c.name: replace(c, role=roles[c.name], label=labels.get(c.name, c.label))
            for c in columns
        },
        noun or noun_of(path.stem if path else title),
    )
