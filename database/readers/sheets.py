"""Which of a file's sheets, tables or lists make up the catalogue."""

from collections.abc import Callable, Collection, Mapping
from typing import TypeAlias

from askwise.database.inference.availability import is_unsellable_title
from askwise.database.inference.labels import singular
from askwise.database.matching import fold, resolve
from askwise.database.readers.source import Source
from askwise.database.table import NoTable, Sheet, height, stack

Parts: TypeAlias = Mapping[str, Callable[[], Sheet]]  # how to read each sheet

_HOW = "choose with `askwise init --sheet NAME`, or `sheets` in a task file"


def choose_sheets(
    parts: Parts, sheets: Collection[str] = (), former: Collection[str] | None = None
) -> Source:
    """The sheets that are asked for, or else the main one and those with much the same columns.

    New stock keeps to the `former` sheets, but one lone sheet may change its name.
    """
    chosen = [resolve(name, parts, "sheet") for name in sheets]
    if not chosen and former:
        known = {singular(fold(name)) for name in former}
        chosen = [name for name in parts if singular(fold(name)) in known]
    on_sale = [name for name in parts if not is_unsellable_title(name)]
    read = _read_each(parts, chosen or on_sale or parts, required=bool(sheets))
    if not chosen:
        read = {name: read[name] for name in _alike(read)}
        if former is not None and len(read) > 1:
            raise ValueError(f"the model has read none of {', '.join(read)} before; {_HOW}")
    return Source(
        stack({name: sheet.table for name, sheet in read.items()}),
        sheets=tuple(read),
        skipped=tuple(name for name in parts if name not in read),
        asides=tuple(aside for sheet in read.values() for aside in sheet.asides),
    )


def _read_each(parts: Parts, names: Collection[str], required: bool) -> dict[str, Sheet]:
    """Those of the sheets that hold a table."""
    read, empty = {}, NoTable("it is empty")
    for name in names:
        try:
            read[name] = parts[name]()
        except ValueError as error:
            where = f"sheet {name!r}: " * (len(parts) > 1)
            if required or not isinstance(error, NoTable):
                raise ValueError(f"{where}{error}") from error
            empty = NoTable(f"{where}{error}") if "empty" in str(empty) else empty
    if not read:
        raise empty
    return read


def _alike(read: Mapping[str, Sheet]) -> list[str]:
    size = {name: height(table) * (len(table) - 0.99) for name, (table, _) in read.items()}
    columns = {name: set(map(fold, table)) for name, (table, _) in read.items()}
    main = columns[max(size, key=size.__getitem__)]
    alike = [name for name, own in columns.items() if len(own & main) >= 0.6 * len(own | main)]
    small = sum(size[name] for name in alike) / 3
    for name in read:
        if name not in alike and size[name] > small and len(columns[name]) > 2:
            raise ValueError(
                f"{alike[0]!r} and {name!r} have different columns, so either may be the "
                f"catalogue; {_HOW}"
            )
    return alike
