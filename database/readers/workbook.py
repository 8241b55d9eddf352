"""Read the sheets of an Excel or OpenDocument workbook, as they are shown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from askwise.database.readers.layout import read_grid
from askwise.database.readers.looks import Look, read_looks
from askwise.database.table import Sheet, check_size, text_of

MAX_UNPACKED = 2_000_000_000


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Callable[[], Sheet]]]:
    """How to read each visible sheet."""
    try:
        with path.open("rb") as file:
            looks = {}
            if is_zipfile(file):
                with ZipFile(file) as archive:
                    _check_unpacked(archive)
                    looks = read_looks(archive)
            file.seek(0)
            with CalamineWorkbook.from_filelike(file) as book:
                yield {
                    sheet.name: partial(_read, book, sheet.name, looks.get(sheet.name))
                    for sheet in book.sheets_metadata
                    if sheet.visible == SheetVisibleEnum.Visible
                }
    except (CalamineError, BadZipFile, KeyError, ParseError) as error:
        raise ValueError(f"the workbook is damaged or has a password ({error})") from error


def _check_unpacked(archive: ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise ValueError(f"it unpacks to over {MAX_UNPACKED // 10**9} GB, which is the limit")


def _read(book: CalamineWorkbook, name: str, look: Look | None) -> Sheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), None
    check_size(sheet.height - 100)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    width = len(rows[0]) if rows else 0
    for row, column, show in look.formats if look else ():
        if row < len(rows) and column < width and type(rows[row][column]) in (int, float):
            rows[row][column] = show(rows[row][column])
    for (top, left), (bottom, _) in merged or ():
        for cells in rows[top + 1 : bottom + 1] if left < width else ():
            cells[left] = rows[top][left]  # a cell merged down a column belongs to each row
    for hidden in look.hidden if look else ():
        for cells in rows:
            cells[hidden] = [""] * len(cells[hidden])
    return read_grid([*map(text_of, cells)] for cells in rows)
