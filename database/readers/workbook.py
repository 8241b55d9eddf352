"""Read the sheets of an Excel or OpenDocument workbook, as they are shown."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, XMLPullParser, fromstring
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from askwise.database.readers.layout import read_grid
from askwise.database.table import MAX_COLUMNS, Table, check_size, text_of
from askwise.database.units import symbol

MAX_UNPACKED = 2_000_000_000
_PEEK = 200_000  # bytes at the top of a sheet that show how its columns are formatted


class Look(NamedTuple):
    """How a sheet shows its columns."""

    formats: dict[int, str]  # Excel's number formats, for the columns that keep to one
    hidden: list[range]


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Callable[[], Table]]]:
    """How to read each visible sheet."""
    try:
        with path.open("rb") as file:
            looks = _looks(file) if file.read(2) == b"PK" else {}
            file.seek(0)
            with CalamineWorkbook.from_filelike(file) as book:
                yield {
                    sheet.name: partial(
                        _read, book, sheet.name, looks.get(sheet.name, Look({}, []))
                    )
                    for sheet in book.sheets_metadata
                    if sheet.visible == SheetVisibleEnum.Visible
                }
    except (CalamineError, BadZipFile, KeyError, ParseError) as error:
        raise ValueError(f"the workbook is damaged or has a password ({error})") from error


def _read(book: CalamineWorkbook, name: str, look: Look) -> Table:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), None
    check_size(sheet.height - 100)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    width = len(rows[0]) if rows else 0
    for (top, left), (bottom, _) in merged or ():
        for row in rows[top + 1 : bottom + 1] if left < width else ():
            row[left] = rows[top][left]  # a cell merged down a column belongs to each row
    for column, code in look.formats.items():
        if column < width and (show := _shower(code)):
            for row in rows:
                if type(row[column]) in (int, float):
                    row[column] = show(row[column])
    for columns in look.hidden:
        for row in rows:
            row[columns.start : columns.stop] = [""] * len(row[columns.start : columns.stop])
    return read_grid([*map(text_of, row)] for row in rows)


def _shower(code: str) -> Callable[[float], str] | None:
    """How to write a number whose format adds meaning: a percentage, a code, money or a unit."""
    code = code.split(";")[0]
    if re.fullmatch("00+", code):
        return lambda number: text_of(number).zfill(len(code))
    if code.endswith("%"):
        return lambda number: f"{text_of(number * 100.0)}%"
    unit = re.sub(r"\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].|General|[\\\"#?0.,()]", r"\1", code).strip()
    if not symbol(unit):
        return None
    pattern = f"{unit}{{}}" if unit in "$€£¥₹" else f"{{}} {unit}"
    return lambda number: pattern.format(text_of(number))


def _looks(file: IO[bytes]) -> dict[str, Look]:
    """Look at the top of each sheet of an xlsx file, for what calamine does not tell."""
    with ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise ValueError(f"it unpacks to over {MAX_UNPACKED // 10**9} GB, which is the limit")

        def find(part: str, path: str) -> list[Element]:
            present = part in archive.namelist()
            return fromstring(archive.read(part)).findall(path) if present else []

        codes: dict[str | None, str] = {"9": "0%", "10": "0%"}  # built in
        for code in find("xl/styles.xml", "{*}numFmts/*"):
            codes[code.get("numFmtId")] = code.get("formatCode", "")
        styles = [codes.get(xf.get("numFmtId"), "") for xf in find("xl/styles.xml", "{*}cellXfs/*")]
        parts = {r.get("Id"): r.get("Target", "") for r in find("xl/_rels/workbook.xml.rels", "*")}
        looks = {}
        for sheet in find("xl/workbook.xml", "{*}sheets/*"):
            part = next(parts[value] for key, value in sheet.items() if key.endswith("}id"))
            with archive.open(part[1:] if part.startswith("/") else f"xl/{part}") as xml:
                looks[sheet.attrib["name"]] = _look(xml.read(_PEEK), dict(enumerate(styles)))
        return looks


def _look(top: bytes, styles: dict[int, str]) -> Look:
    parser: Any = XMLPullParser()
    parser.feed(top)
    seen, hidden = defaultdict(set), []
    for _, element in parser.read_events():
        tag = element.tag.rpartition("}")[2]
        if tag == "dimension":  # calamine sets memory aside for the whole rectangle
            column, row = _place(element.get("ref", "").rpartition(":")[2])
            if column > MAX_COLUMNS and column * row > 10**8:
                check_size(0, column)
        elif tag == "col" and element.get("hidden") in ("1", "true"):
            hidden.append(range(int(element.attrib["min"]) - 1, int(element.attrib["max"])))
        elif tag == "c" and element.get("t", "n") == "n" and len(element) and element.get("r"):
            seen[_place(element.get("r"))[0] - 1].add(styles.get(int(element.get("s", 0)), ""))
    for codes in seen.values():  # a cell left plain is in the same unit, but it is no hundredth
        codes -= set() if any("%" in code for code in codes) else {""}
    return Look({column: codes.pop() for column, codes in seen.items() if len(codes) == 1}, hidden)


def _place(reference: str) -> tuple[int, int]:
    """The column and the row of a cell such as "AB12", from 1."""
    letters = re.findall("[A-Z]", reference)
    column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    return column, int(re.sub(r"\D", "", reference) or 0)
