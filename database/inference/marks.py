"""What people type into a name or a note to say that its row has gone."""

import re

import numpy as np

from askwise.database.inference import contents
from askwise.database.inference.headers import meaning_of
from askwise.database.inference.vocabulary import vocabulary
from askwise.database.table import Cells, Mask

_LONGEST_NAME = 200  # characters
_MARKS = "sold out|sold|reserved|adopted|discontinued|out of stock|let agreed|under offer"
_DASH = " [-\u2013\u2014] "
_SET_OFF = vocabulary("cells")["status"]["marks"]
_FULL = re.compile(rf"(?:{_DASH}| ?\()FULL\)?$")  # of a class, though not of a breakfast
_MARK = re.compile(
    rf"^\W*(?:{_MARKS.upper()})(?: ?[-:*!]+ *|\W+(?=.*[a-z]))"  # "SOLD Otter", "**SOLD** OTTER"
    rf"|^[(\[*]+(?i:{_MARKS})[])*]+ *"  # "(Sold) Otter"
    rf"|(?:{_DASH}| ?[(\[*]{{1,3}})(?i:{_MARKS})[])*! ]*$"  # "Otter - sold"
    rf"|(?<=[a-z\d]) (?:{_MARKS.upper()})$"  # "Otter SOLD"
    rf"|(?:{_DASH}| ?[(\[])(?x:{_SET_OFF})[])!]*$"  # "Otter (on hold)"
)
BAN = re.compile(
    r"(?i)\b(?:(?:do not|don'?t) (?:sell|rent|let|hire|book)|not for sale)"
    r"(?: yet)?(?: ?[-:,.;!*(]|$)"  # unlike "do not sell to children"
)
_HINTS = (*_MARKS.split("|"), "(", "[", " - ", "\u2013", "\u2014")  # each mark has one


def may_name_rows(name: str, cells: Cells) -> bool:
    """Whether it is headed as names are, or has a few words of their own for nearly all rows."""
    meaning = meaning_of(name)
    if meaning.ends_in("name", "thing"):
        return True
    is_varied = len(cells.texts) >= 0.8 * len(cells.codes) and contents.mean_words(cells.texts) < 8
    return is_varied and not meaning.has("note", "description", "record", "amenity", "person")


def without_mark(name: str) -> str:
    """A row's name without the "SOLD" that someone typed into it."""
    return _FULL.sub("", _MARK.sub("", name))


def marked(names: Cells, is_timetable: bool) -> Mask:
    joined = "\n".join(names.texts).lower()
    hints = [hint for hint in _HINTS if hint in joined]

    def is_marked(name: str) -> bool:
        if len(name) > _LONGEST_NAME or not any(hint in name.lower() for hint in hints):
            return False
        return bool(_MARK.search(name) or (is_timetable and _FULL.search(name)))

    return names.test(is_marked) if hints else np.zeros(len(names.codes), np.bool_)
