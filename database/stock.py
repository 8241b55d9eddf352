"""From a table to a catalogue: for the first time, or as new stock for an old catalogue."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from askwise.database.catalogue import Catalogue
from askwise.database.inference.columns import understand
from askwise.database.inference.roles import assign_roles, price_of
from askwise.database.matching import fold
from askwise.database.readers.formats import Source


def build_catalogue(
    source: Source,
    noun: str,
    slots: Collection[str] | None,
    labels: Mapping[str, str],
    units: Mapping[str, str],
    naming: str | None = None,
) -> Catalogue:
    """Understand each column and give it a role. `labels` and `units` overrule the header's."""
    columns = [
        understand(name, cells, source.decimal, units.get(name, ""))
        for name, cells in source.table.items()
    ]
    columns = assign_roles(columns, slots, noun, naming)
    labelled = {c.name: replace(c, label=labels.get(c.name, c.label)) for c in columns}
    return Catalogue(labelled, noun, price_of(columns))


def restock_catalogue(old: Catalogue, source: Source) -> Catalogue:
    """The source's rows in the old catalogue's columns. Any other column is never looked at."""
    table = {fold(name): cells for name, cells in source.table.items()}
    columns = {}
    for name, like in old.columns.items():
        if fold(name) not in table:
            raise ValueError(f"it lacks the model's column {name!r}; add it, or train again")
        column = understand(name, table[fold(name)], source.decimal, like=like)
        if like.role == "ask" and not column.values:
            raise ValueError(f"column {name!r} is empty, and the model asks about it")
        if like.kind == "number" != column.kind and like.role != "answer" and column.values:
            odd = next((v for v in column.values if like.number(v) is None), column.values[0])
            held = f"numbers in {like.unit}" if like.unit else "numbers"
            raise ValueError(f"column {name!r} held {held}, and now it holds {odd!r}")
        columns[name] = replace(column, role=like.role, label=like.label, interest=like.interest)
    return Catalogue(columns, old.noun, old.price, identity=old.key_columns)
