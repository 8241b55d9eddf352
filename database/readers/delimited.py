"""Read CSV and its kin, whichever separator and decimal mark they use."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from askwise.database.inference.numbers import decimal_marks
from askwise.database.readers.layout import HEAD, read_grid
from askwise.database.table import MAX_ROWS, Table, check_size


def read_delimited(text: str) -> tuple[Table, str | None]:
    """The table, and its decimal mark if the file shows which that is."""
    if re.match(r"\s*<(\?xml|!doctype|html|table)", text, re.IGNORECASE):
        raise ValueError("it is HTML or XML; save it as CSV or xlsx")
    if stated := re.match(r'"?sep=(.)"?[,;\t]*\r?\n', text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max("\t;,|", key=partial(_regularity, text[:200_000]))
    data = re.sub(rf'" +(?=[\r\n{re.escape(separator)}]|\Z)', '"', text).rstrip("\x1a").encode()
    done = 0

    def rows() -> Iterator[list[str]]:
        nonlocal done
        lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                done = reader.line_num
                yield row
        except csv.Error as error:
            cause = "a quote is not closed, or not doubled inside a quoted cell"
            raise ValueError(f"line {done + 1}: {cause} ({error})") from error

    if max(data.count(b"\n"), data.count(b"\r")) > MAX_ROWS + HEAD:  # counting is quicker
        check_size(sum(1 for _ in islice(filter(any, rows()), MAX_ROWS + HEAD + 1)) - HEAD)
    table = read_grid(rows())
    marks = decimal_marks(text for cells in table.values() for text in cells.texts[:1000])
    if not marks and separator != ";":
        marks = {"."}
    return table, marks.pop() if len(marks) == 1 else None


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows this separator splits into one width, and that width."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        widths.update(len(row) for row in islice(rows, HEAD) if len(row) > 1)
    width = max(widths, key=widths.__getitem__, default=0)
    return widths[width] + widths.total(), width
