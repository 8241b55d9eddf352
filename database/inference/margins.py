"""What people put in a list for themselves: ditto marks, and remarks that no caller should hear."""

import re

import numpy as np

from askwise.database.inference import contents
from askwise.database.inference.vocabulary import listed, vocabulary
from askwise.database.table import Cells, Table

_REMARK = re.compile(r" ?\([^()]*\)| [-\u2013] .*")
_LONGEST = 100  # characters; a longer cell is prose, and is judged as a whole


def with_dittos_filled(table: Table) -> Table:
    """A ditto stands for the cell above it."""
    return {name: _filled(cells) for name, cells in table.items()}


def without_asides(table: Table) -> Table:
    """Without the likes of "(lockbox 4471)" and "(paid Dave £40)" after a short cell."""
    return {name: _without_asides(cells) for name, cells in table.items()}


def _filled(cells: Cells) -> Cells:
    marks = listed(vocabulary("cells")["typed"]["dittos"])
    if marks.isdisjoint(cells.texts):
        return cells
    is_ditto = cells.test(marks.__contains__)
    if is_ditto[0]:  # with nothing above, "Same" is a value
        return cells
    rows = np.arange(len(cells.codes))
    return cells.take(np.maximum.accumulate(np.where(is_ditto, 0, rows)))


def _without_asides(cells: Cells) -> Cells:
    def plain(text: str) -> str:
        if len(text) > _LONGEST or not ("(" in text[1:] or " - " in text or " \u2013 " in text):
            return text
        return _REMARK.sub(lambda found: "" if contents.is_aside(found[0]) else found[0], text)

    joined = "\n".join(cells.texts)
    return cells.rewrite(plain) if "(" in joined or " - " in joined or "\u2013" in joined else cells
