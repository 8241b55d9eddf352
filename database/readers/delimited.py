"""Read CSV and its kin, whichever separator and decimal mark they use."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from askwise.database.inference.numbers import decimal_marks
from askwise.database.readers.layout import HEAD, read_grid
from askwise.database.readers.source import Ending, Source
from askwise.database.readers.wordpress_headers import is_from_wordpress
from askwise.database.table import MAX_ROWS, check_size


def read_delimited(text: str) -> Source:
    """The table, with its decimal mark if the file shows which that is."""
    try:
        return _read(text)
    except ValueError:
        header = re.split(r'[",;|\t\r]', text.partition("\n")[0])
        if '\\"' not in text or not is_from_wordpress(header):
            raise
    return _read(text.replace('\\"', '\\""'))  # PHP does not double a quote after a backslash


def _read(text: str) -> Source:
    if re.match(r"\s*<(\?xml|!doctype|html|table)", text, re.IGNORECASE):
        raise ValueError("it is HTML or XML; save it as CSV or xlsx")
    if stated := re.match(r'"?sep=(.)"?[,;\t]*\r?\n', text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max("\t;,|", key=partial(_regularity, text[:200_000]))
    data = _mend_quotes(text.rstrip("\x1a"), re.escape(separator)).encode()
    done = 0
    widths: deque[int] = deque(maxlen=2)  # of the last rows

    def rows() -> Iterator[list[str]]:
        nonlocal done
        lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                done = reader.line_num
                widths.append(len(row))
                yield row
        except csv.Error as error:
            cause = "a quote is not closed, or not doubled inside a quoted cell"
            if "limit" in str(error):
                limit = f"{csv.field_size_limit():,} characters"
                cause = f"a cell has over {limit}, which is the limit, or its quote is never closed"
            raise ValueError(f"line {done + 1}: {cause}") from error

    if max(data.count(b"\n"), data.count(b"\r")) > MAX_ROWS + HEAD:  # counting is quicker
        check_size(sum(1 for _ in islice(filter(any, rows()), MAX_ROWS + HEAD + 1)) - HEAD)
    table, asides = read_grid(rows())
    marks = decimal_marks(text for cells in table.values() for text in cells.texts[:1000])
    if not marks and separator != ";":
        marks = {"."}
    ending: Ending = "line"
    if not data.endswith((b"\n", b"\r")):
        ending = "short" if widths[-1] < widths[0] and not asides else "open"
    decimal = marks.pop() if len(marks) == 1 else None
    return Source(table, decimal=decimal, asides=asides, ending=ending)


def _mend_quotes(text: str, separator: str) -> str:
    """Allow spaces after a closing quote, and a cell that starts with a quotation: "Big" TV."""
    if '" ' not in text:
        return text
    ends = rf"\r\n{separator}"
    text = re.sub(rf'" +(?=[{ends}]|\Z)', '"', text)
    quotation = rf'"(?<![^{ends}]")[^"{ends}]+" [^{ends}]+'
    whole_cell = rf'"(?<![^{ends}]")[^"]*+(?:""[^"]*+)*+"(?![^{ends}])'

    def quoted(cell: re.Match[str]) -> str:
        return cell[1] or '"' + cell[0].replace('"', '""') + '"'

    return (
        re.sub(f"({whole_cell})|{quotation}", quoted, text) if re.search(quotation, text) else text
    )


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows this separator splits into one width, and that width."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        widths.update(len(row) for row in islice(rows, HEAD) if len(row) > 1)
    width = max(widths, key=widths.__getitem__, default=0)
    return widths[width] + widths.total(), width
