"""What people put in a list for themselves: ditto marks, and remarks that no caller should hear."""

import re

import numpy as np

from askwise.database.inference import contents
from askwise.database.inference.availability import may_name_rows
from askwise.database.inference.vocabulary import listed, vocabulary
from askwise.database.table import Cells, Table

_REMARK = re.compile(r" ?\([^()]*\)| [-\u2013\u2014] .*")
_REFERRAL = re.compile(r"(ask|ring|call|see|check with) [A-Z][a-z]+")
_SIGNS = ("(", " - ", "\u2013", "\u2014", "ask ", "ring ", "call ", "see ", "check ")  # of either
_LONGEST = 100  # characters; a longer cell is prose, and is judged as a whole


def with_dittos_filled(table: Table) -> Table:
    """A ditto stands for the cell above it."""
    words = vocabulary("cells")["typed"]
    plain = listed(words["dittos"])
    filled = {}
    for name, cells in table.items():
        names_rows = may_name_rows(name, cells)
        filled[name] = _filled(
            cells, plain if names_rows else plain | listed(words["titled_dittos"])
        )
    return filled


def without_asides(table: Table) -> Table:
    """Without the likes of "(lockbox 4471)" and "(paid Dave £40)" after a short cell."""
    return {name: _without_asides(cells) for name, cells in table.items()}


def _filled(cells: Cells, marks: frozenset[str]) -> Cells:
    if marks.isdisjoint(cells.texts):
        return cells
    is_ditto = cells.test(marks.__contains__)
    if is_ditto[0]:  # with nothing above, "Same" is a value
        return cells
    rows = np.arange(len(cells.codes))
    return cells.take(np.maximum.accumulate(np.where(is_ditto, 0, rows)))


def _without_asides(cells: Cells) -> Cells:
    def plain(text: str) -> str:
        if _REFERRAL.fullmatch(text):
            return "on request"
        if len(text) > _LONGEST:
            return text
        return _REMARK.sub(lambda found: "" if contents.is_aside(found[0]) else found[0], text)

    joined = "\n".join(cells.texts)
    return cells.rewrite(plain) if any(sign in joined for sign in _SIGNS) else cells
