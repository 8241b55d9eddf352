"""The moment that `askwise calls --since` names."""

import re
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from askwise.runtime.calllog.reader import read_glossaries
from askwise.runtime.calllog.records import Glossary

DAY = 86_400  # seconds


def read_since(text: str, logs: Sequence[Path]) -> float:
    """The Unix time of so many days ago, or of a date or a time in the zone of the logs' line."""
    if re.fullmatch(r"[0-9]{1,5}(\.[0-9]+)?", text):
        return max(time.time() - float(text) * DAY, 0)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(
            f'--since takes days, a date or a time, as in 7, 2027-01-02 or "2027-01-02 14:30",'
            f" not {text!r}"
        ) from None
    *_, latest = Glossary(), *read_glossaries(*logs).values()
    return moment.replace(tzinfo=moment.tzinfo or latest.zone).timestamp()
