"""What a file holds, whatever its format."""

from typing import Literal, NamedTuple, TypeAlias

from askwise.database.readers.shops import ShopExport
from askwise.database.table import Table

# How delimited text stops: at a line's end, without one, or partway through a row's cells.
Ending: TypeAlias = Literal["line", "open", "short"]


class Source(NamedTuple):
    table: Table
    sheets: tuple[str, ...] = ()  # the sheets, tables or lists that were read
    skipped: tuple[str, ...] = ()  # those that were not
    decimal: str | None = "."  # what to take for the decimal mark where a column leaves doubt
    asides: tuple[str, ...] = ()  # how each heading, total or note among the rows begins
    ending: Ending | None = None
    shop: ShopExport | None = None  # if it is a web shop's export; `table` is then the shop's
