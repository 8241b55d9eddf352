"""Read the sheets of an Excel or OpenDocument workbook."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from openpyxl.reader.excel import ExcelReader
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from askwise.database.layout import HEAD, read_grid
from askwise.database.table import MAX_COLUMNS, MAX_ROWS, Table, check_size, text_of
from askwise.database.units import symbol

MAX_UNPACKED = 2_000_000_000


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Callable[[], Table]]]:
    """How to read each visible sheet."""
    try:
        with path.open("rb") as file:
            formats = _number_formats(file)
            file.seek(0)
            with CalamineWorkbook.from_filelike(file) as book:
                yield {
                    sheet.name: partial(_read_sheet, book, sheet.name, formats[sheet.name])
                    for sheet in book.sheets_metadata
                    if sheet.visible == SheetVisibleEnum.Visible
                }
    except (CalamineError, zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise ValueError(f"the workbook is damaged or has a password ({error})") from error


def _read_sheet(book: CalamineWorkbook, name: str, formats: dict[int, str]) -> Table:
    sheet = book.get_sheet_by_name(name)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:  # a cell merged down a column belongs to each row
            if left < len(row):
                row[left] = rows[top][left]
    for column, code in formats.items():
        if show := _shower(code):
            for row in rows:
                if column < len(row) and type(row[column]) in (int, float):
                    row[column] = show(row[column])
    return read_grid([*map(text_of, row)] for row in rows)


def _shower(code: str) -> Callable[[float], str] | None:
    """How to write a number whose format adds meaning: a percentage, a code, money or a unit."""
    code = code.split(";")[0]
    if re.fullmatch("00+", code):
        return lambda number: text_of(number).zfill(len(code))
    if code.endswith("%"):
        return lambda number: f"{text_of(number * 100.0)}%"
    extra = re.sub(r"\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].|General|[\\\"#?0.,()]", r"\1", code).strip()
    if not symbol(extra):
        return None
    pattern = f"{extra}{{}}" if extra in "$€£¥₹" else f"{{}} {extra}"
    return lambda number: pattern.format(text_of(number))


def _number_formats(file: IO[bytes]) -> defaultdict[str, dict[int, str]]:
    """For each sheet of an xlsx file, the columns whose first numbers share one format.

    Calamine reads cells quickly but not their formats, and it sets memory aside for a sheet's
    whole rectangle. So openpyxl looks at the first rows and the size beforehand.
    """
    formats: defaultdict[str, dict[int, str]] = defaultdict(dict)
    if file.read(2) != b"PK":
        return formats
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise ValueError(f"it unpacks to over {MAX_UNPACKED // 10**9} GB, which is the limit")
        if "xl/workbook.xml" not in archive.namelist():
            return formats
    with warnings.catch_warnings(action="ignore"):
        reader = _FormatReader(file, read_only=True, data_only=True, keep_links=False)
        reader.read()
        with closing(reader.wb) as book:
            for sheet in book.worksheets:
                rows, columns = min(sheet.max_row or 0, MAX_ROWS), sheet.max_column or 0
                check_size(rows, min(columns, MAX_COLUMNS) if rows * columns < 10**8 else columns)
                seen = defaultdict(set)
                for row in sheet.iter_rows(max_row=2 * HEAD):
                    for column, cell in enumerate(row):
                        if type(cell.value) in (int, float):
                            seen[column].add(cell.number_format)
                formats[sheet.title] = {c: each.pop() for c, each in seen.items() if len(each) == 1}
    return formats


class _FormatReader(ExcelReader):
    """Skips the workbook's strings, which are slow to read and have no number format."""

    def read_strings(self) -> None:
        self.shared_strings = defaultdict(str)  # type: ignore[assignment]
