"""What calamine does not tell of a workbook: its hidden columns and its number formats."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import IO, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element, XMLPullParser, fromstring, iterparse
from zipfile import ZipFile

from askwise.database.table import MAX_COLUMNS, MAX_ROWS, check_size, text_of
from askwise.database.units import symbol

Show: TypeAlias = Callable[[float], str]

_PEEK = 200_000  # bytes at the top of a sheet, which describe its columns
_CHUNK = 4_000_000
_BUILT_IN = dict.fromkeys(map(str, (2, 4, 7, 8, 39, 40, 43, 44)), "0.00") | {
    "9": "0%",
    "10": "0.00%",
}
_DECORATION = re.compile(r"\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].|General|[\\\"#?0.,()]")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


class Look(NamedTuple):
    """How one sheet is shown."""

    hidden: list[slice]  # columns
    formats: list[tuple[int, int, Show]]  # the row and column of each cell whose format matters


def read_looks(archive: ZipFile) -> dict[str, Look]:
    """The look of each sheet of an xlsx or ods file."""
    if "content.xml" in archive.namelist():
        with archive.open("content.xml") as content:
            return _open_document_looks(content)

    def find(part: str, path: str) -> list[Element]:
        present = part in archive.namelist()
        return fromstring(archive.read(part)).findall(path) if present else []

    codes = dict(_BUILT_IN)
    for code in find("xl/styles.xml", "{*}numFmts/*"):
        codes[code.get("numFmtId", "")] = code.get("formatCode", "")
    styles = {}
    for index, style in enumerate(find("xl/styles.xml", "{*}cellXfs/*")):
        if show := _shower(codes.get(style.get("numFmtId", ""), "")):
            styles[str(index).encode()] = show
    parts = {r.get("Id"): r.get("Target", "") for r in find("xl/_rels/workbook.xml.rels", "*")}
    looks = {}
    for sheet in find("xl/workbook.xml", "{*}sheets/*"):
        part = next(parts[value] for key, value in sheet.items() if key.endswith("}id"))
        with archive.open(part[1:] if part.startswith("/") else f"xl/{part}") as xml:
            hidden = _hidden_columns(xml.read(_PEEK))
            xml.seek(0)
            looks[sheet.attrib["name"]] = Look(hidden, list(_formatted_cells(xml, styles)))
    return looks


def _shower(code: str) -> Show | None:
    """How to write a number whose format matters: a code, a percentage, money, a unit, decimals."""
    code = code.split(";")[0]
    if re.fullmatch("00+", code):
        return lambda number: text_of(number).zfill(len(code))
    decimals = re.search(r"\.([0#]+)", code)
    places = max(len(decimals[1]) if decimals else 0, 2)  # pence are kept, even if not shown
    unit = _DECORATION.sub(r"\1", code).strip()
    if code.endswith("%"):
        return partial(_show, "%", places, 100.0)
    if symbol(unit) or "[$" in code.replace("[$-", ""):
        return partial(_show, unit, places, 1.0)
    return partial(_show, "", places, 1.0) if decimals and not unit else None


def _show(unit: str, places: int, factor: float, number: float) -> str:
    digits = text_of(round(number * factor * (1 + 1e-14), places))  # a half rounds up, as in Excel
    if unit in ("$", "€", "£", "¥", "₹", ""):
        return unit + digits
    return f"{digits}%" if unit == "%" else f"{digits} {unit}"


def _hidden_columns(top: bytes) -> list[slice]:
    parser: XMLPullParser[Element] = XMLPullParser()
    parser.feed(top)
    hidden = []
    for event in parser.read_events():
        if not isinstance(element := event[-1], Element):
            continue
        tag = element.tag.rpartition("}")[2]
        corner = re.search(r"([A-Z]+)(\d+)$", element.get("ref", ""))
        if tag == "dimension" and corner:  # calamine sets memory aside for the whole rectangle
            width = _column(corner[1].encode()) + 1
            if width > MAX_COLUMNS and width * int(corner[2]) > 10**8:
                check_size(0, width)
        elif tag == "col" and element.get("hidden") in ("1", "true"):
            hidden.append(slice(int(element.attrib["min"]) - 1, int(element.attrib["max"])))
    return hidden


def _formatted_cells(xml: IO[bytes], styles: dict[bytes, Show]) -> Iterator[tuple[int, int, Show]]:
    """A pattern finds them many times sooner than an XML parser would."""
    pattern = re.compile(rb' r="([A-Z]+)(\d+)"(?: t="\w+")? s="(%b)"[^>/]*>' % b"|".join(styles))
    rest = b""
    while styles and (chunk := xml.read(_CHUNK)):
        whole, _, rest = (rest + chunk).rpartition(b"<")
        for letters, row, style in pattern.findall(whole):
            yield int(row) - 1, _column(letters), styles[style]


@cache
def _column(letters: bytes) -> int:
    """The index of a column such as "AB"."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _open_document_looks(content: IO[bytes]) -> dict[str, Look]:
    looks = {}
    look, row, column = Look([], []), 0, 0
    for _, element in iterparse(content):
        if element.tag == f"{_TABLE}table-column":
            stop = column + _repeats(element, "columns")
            if element.get(f"{_TABLE}visibility", "visible") != "visible":
                look.hidden.append(slice(column, stop))
            column = stop
        elif element.tag == f"{_TABLE}table-row":
            rows = range(row, min(row + _repeats(element, "rows"), 2 * MAX_ROWS))
            for place, show in _open_document_formats(element):
                look.formats.extend((each, place, show) for each in rows)
            check_size(len(look.formats) // 50)
            row = rows.stop
            element.clear()
        elif element.tag == f"{_TABLE}table":
            looks[element.get(f"{_TABLE}name", "")] = look
            look, row, column = Look([], []), 0, 0
    return looks


def _open_document_formats(row: Element) -> Iterator[tuple[int, Show]]:
    """Each cell holds its text as shown, which tells the unit."""
    column = 0
    for cell in row:
        stop = column + _repeats(cell, "columns")
        kind = cell.get(f"{_OFFICE}value-type")
        if kind in ("currency", "percentage", "float"):
            shown = "".join(cell[-1].itertext()) if len(cell) else ""
            unit = re.sub(r"[-+\d.,()\s]", "", shown) or cell.get(f"{_OFFICE}currency", "")
            if kind == "currency" or symbol(unit):
                places = max(len(re.split("[.,]", shown)[-1].rstrip(f" {unit}")), 2)
                show = partial(_show, unit, places, 100.0 if kind == "percentage" else 1.0)
                yield from ((place, show) for place in range(column, min(stop, MAX_COLUMNS)))
        column = stop


def _repeats(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}-repeated", 1))
