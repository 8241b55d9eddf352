"""Days of the week and months as people write them: "Tues", "Mon-Fri", "Sat & Sun", "Nov-Feb"."""

import calendar
import re
from collections.abc import Mapping, Sequence

from askwise.database.inference.vocabulary import vocabulary

MOSTLY = 0.7  # of the distinct cells
_FEW = 300  # distinct cells
_LONGEST = 200  # characters
_REMARK = re.compile(r" \((?!(except|not|excl\.?) [A-Z]).*\)$| only$")
_DAYS, _MONTHS = tuple(calendar.day_name), tuple(calendar.month_name)[1:]
_BETWEEN = re.compile(r" ?[,;/&+\x1f] ?(?:and )?| (?:and|or) ")
_THROUGH = re.compile(r" ?[-\u2013] ?| (?:to|through|thru|till) ")
_EXCEPT = re.compile(r" \(?(?:except|but|not|excl\.?) ")
_INITIALS = re.compile(r"Th|Tu|Sa|Su|[MTWRF]")  # as in "MWF" and "TTh"
_BY_INITIAL = dict(zip(("M", "Tu", "W", "Th", "F", "Sa", "Su"), _DAYS, strict=True))
_BY_INITIAL |= {"T": "Tuesday", "R": "Thursday"}


def days_or_months(texts: Sequence[str]) -> list[list[str]] | None:
    """The days or the months that each text names. Any other text stands for itself."""
    if not 1 < len(texts) <= _FEW or max(map(len, texts)) > _LONGEST:
        return None
    words = vocabulary("cells")["cycles"]
    for cycle, groups in ((_DAYS, words["days"]), (_MONTHS, words["months"])):
        named = [_named(text, cycle, groups) for text in texts]
        # A lone "Sun" may be a place in the garden, and "M" and "F" may be sexes.
        written = {_one(word, cycle) for text in texts for word in re.findall(r"\w{3,}", text)}
        is_plain = len(written - {""}) > 1 or (cycle is _DAYS and "MWF" in texts)
        if is_plain and sum(map(bool, named)) >= MOSTLY * len(texts):
            return [each or [text] for each, text in zip(named, texts, strict=True)]
    return None


def _named(text: str, cycle: Sequence[str], groups: Mapping[str, str]) -> list[str]:
    wanted, *excepted = _EXCEPT.split(_REMARK.sub("", text).rstrip(")."), maxsplit=1)
    parts = [_stretch(part, cycle, groups) for part in _BETWEEN.split(wanted)]
    left_out = _named(excepted[0], cycle, groups) if excepted else []
    if not all(parts) or (excepted and not left_out):
        return []
    return list(dict.fromkeys(name for part in parts for name in part if name not in left_out))


def _stretch(part: str, cycle: Sequence[str], groups: Mapping[str, str]) -> list[str]:
    if cycle is _DAYS and "".join(initials := _INITIALS.findall(part)) == part:
        return [_BY_INITIAL[initial] for initial in initials]
    ends = [_one(end, cycle) for end in _THROUGH.split(groups.get(part.lower(), part))]
    if not all(ends) or len(ends) > 2:
        return []
    start, last = cycle.index(ends[0]), cycle.index(ends[-1])
    return [*cycle, *cycle][start : start + (last - start) % len(cycle) + 1]


def _one(word: str, cycle: Sequence[str]) -> str:
    """The name that a word shortens, or is the plural of."""
    if cycle is _DAYS and word in _BY_INITIAL:
        return _BY_INITIAL[word]
    start = word.title().rstrip(".").removesuffix("s")
    return next((name for name in cycle if len(start) > 2 and name.startswith(start)), "")
