"""What people put in a list for themselves: ditto marks, and remarks that no caller should hear."""

import re

import numpy as np

from askwise.database.inference import contents
from askwise.database.inference.marks import may_name_rows
from askwise.database.inference.vocabulary import listed, vocabulary
from askwise.database.table import Cells, Table
from askwise.database.units import symbol

_REMARK = re.compile(r" ?\([^()\n]{1,80}\)| [-\u2013\u2014] [^\n]{1,80}$", re.MULTILINE)
_REFERRAL = re.compile(r"^(?:ask|ring|call|check with) [A-Z][a-z]+$", re.MULTILINE)
_PERSON = re.compile(r" ?\(M(rs?|iss|s)\.? [A-Z][a-z]+\)")
_PROSE = 15  # words in a cell; such a column is judged as a whole


def with_dittos_filled(table: Table) -> Table:
    """A ditto stands for the cell above it."""
    return {name: _filled(name, cells) for name, cells in table.items()}


def without_asides(table: Table) -> Table:
    """Without the likes of "(lockbox 4471)" and "(paid Dave £40)" after a short cell."""
    return {name: _without_asides(name, cells) for name, cells in table.items()}


def _filled(name: str, cells: Cells) -> Cells:
    marks = listed(vocabulary("cells")["typed"]["dittos"]).intersection(cells.texts)
    if not marks:
        return cells
    others = [text for text in cells.texts if text not in marks]
    dittos = {mark for mark in marks if not _is_value(mark, others, may_name_rows(name, cells))}
    is_ditto = cells.test(dittos.__contains__)
    rows = np.arange(len(cells.codes))
    return cells.take(np.maximum.accumulate(np.where(is_ditto, 0, rows)))


def _is_value(mark: str, others: list[str], names_rows: bool) -> bool:
    """A book may be called "Ditto", a delivery may be the "same" day, and a unit may be inches."""
    if mark == "Ditto":
        return names_rows
    if mark == "same":
        return contents.share(str.islower, others) > 0.5
    return contents.share(symbol, others) > 0.5


def _without_asides(name: str, cells: Cells) -> Cells:
    if contents.mean_words(cells.texts) > _PROSE:
        return cells
    joined, names_rows = "\n".join(cells.texts), may_name_rows(name, cells)
    asides = {remark for remark in set(_REMARK.findall(joined)) if _is_aside(remark, names_rows)}
    if not asides and not _REFERRAL.search(joined):
        return cells

    def plain(text: str) -> str:
        text = _REMARK.sub(lambda found: "" if found[0] in asides else found[0], text)
        return _REFERRAL.sub("on request", text)

    return cells.rewrite(plain)


def _is_aside(remark: str, in_name: bool) -> bool:
    """A name may well end in a part number, or in "(Mr Happy)"."""
    if re.search(vocabulary("cells")["private"]["in_passing"], remark):
        return True
    if contents.hold_asides([remark]) or contents.EMAIL.search(remark):
        return True
    if in_name:
        return "(" in remark and bool(contents.PHONE.search(remark))
    return bool(contents.PHONE.search(remark) or _PERSON.fullmatch(remark))
