"""Picks as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime

from askwise.runtime.picks.outbox import StoredPick

HEADER = ("picked", "call", "caller", "delivered", "attempts", "error", "webhook-id")
# A spreadsheet would run these as formulas, or drop the zero of a phone number.
_NOT_KEPT_AS_TEXT = re.compile(r"\s*[=+@]|\s*-(?![\d.]+$)|[\t\r]|0\d+$")


def as_csv(picks: Sequence[StoredPick]) -> str:
    """A line for each pick: its delivery, and then the cells of its row."""
    columns = list({name: None for pick in picks for name in pick.row})
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)  # some locales split unquoted text at ";"
    names = [f"row {name}" if name in HEADER else name for name in columns]
    writer.writerow(map(_as_text, [*HEADER, *names]))
    for pick in picks:
        delivery = [
            _moment(pick.time),
            pick.call,
            pick.caller or "",
            _moment(pick.delivered) if pick.delivered else "",
            str(pick.attempts),
            pick.error or "",
            pick.id,
        ]
        cells = [pick.row.get(name, "") for name in columns]
        writer.writerow(map(_as_text, delivery + cells))
    return text.getvalue()


def _as_text(cell: str) -> str:
    return f"'{cell}" if _NOT_KEPT_AS_TEXT.match(cell) else cell


def _moment(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S} UTC"
