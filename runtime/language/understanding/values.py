"""Every form by which callers may ask for a table's values."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from askwise.database.catalogue import Catalogue, Column
from askwise.runtime.language.english import Doubt, Symbol, english, expand
from askwise.runtime.language.names import topic_columns
from askwise.runtime.language.small_talk import small_talk
from askwise.runtime.language.spelling import (
    aloud,
    decoded,
    inflections,
    is_adjective,
    is_plural,
    is_weekdays,
    readings,
)
from askwise.runtime.language.words import PAUSE, split
from askwise.runtime.task import Task

MANY = 5_000  # a column with more values than this gets no plurals or short forms of them
MOST_SHARED = 50  # a word that more values than this hold, or every value, picks none of them
LINE = 3  # a word of its own that so many names share is a line of products

Form: TypeAlias = tuple[str, str, str]  # its words, the column and the value

_WHO = (("ogy", "ogist"), ("try", "trist"), ("apy", "apist"), ("ics", "ician"))  # "cardiologist"
_PLAIN = re.compile(r"[A-Za-z0-9 '-]*")
_CODE = re.compile(r"[A-Za-z]+\d+")  # such as "i7"
_TWO_NUMERALS = re.compile(r"\d\W+\d")


class Values:
    """Forms are kept without their spaces, so "think pad" and "V S one" need no entry."""

    def __init__(self, catalogue: Catalogue, task: Task, phrases: Container[str]) -> None:
        self.symbols: dict[str, Symbol] = {}
        self.forms: dict[str, dict[str, list[str]]] = {}  # by column and value, if it has not MANY
        self.derived: list[str] = []  # plurals and short forms
        self._columns, self._phrases = catalogue.columns, phrases
        self._ordinary = set(expand(english().words["other"]))
        self._everyday = set(small_talk())
        self._grades = {
            plain: grades
            for topic in english().topics.values()
            for plain, *grades in map(str.split, expand(f"{topic.more}, {topic.less}"))
        }
        groups = [[*expand(line)] for line in english().words["alike"].splitlines()]
        self._alike = {word: group for group in groups for word in group}
        self._ordinals = set(expand(",".join(english().ordinals.values())))
        columns = [column for column in catalogue.columns.values() if _worded(column)]
        self._synonyms: dict[str, dict[str | None, tuple[str, ...]]] = defaultdict(dict)
        for name in task.columns.keys() & catalogue.columns.keys():
            for value, ways in task.columns[name].synonyms.items():
                self._synonyms[name][catalogue.columns[name].find(value)] = ways
        self._add(form for column in columns for form in self._whole(column))
        self._add(form for column in columns for form in self._inflected(column))
        self._add(self._topical(catalogue))
        self._add(form for column in catalogue.columns.values() for form in self._implied(column))
        kinds = [column for column in columns if column.role != "name"]
        self._add((form for column in kinds for form in self._shortened(column)), partial=True)
        # "Indian restaurant" asks for a kind, although it is also the end of some row's name.
        self._ordinary.update(split(" ".join(v for each in kinds for v in self.forms[each.name])))
        names = [column for column in columns if column.role == "name"]
        self._add((form for column in names for form in self._shortened(column)), partial=True)

    def _add(self, forms: Iterable[Form], partial: bool = False) -> None:
        """Add forms, unless they read the same as some added before."""
        found: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for words, column, value in forms:
            key = "".join(split(words)).strip(PAUSE)
            if key and key not in self.symbols and (column, value) not in found[key][-1:]:
                found[key].append((column, value))
        for key, values in found.items():
            # Any word at all may be part of some row's name.
            slight = partial and key.isalpha() and self._columns[values[0][0]].role == "name"
            slight &= len(values) < LINE or key in self._everyday
            doubt = Doubt.SOME if slight or len(key) == 1 else Doubt.NONE
            self.symbols[key] = Symbol("value", doubt, values=tuple(values))

    def _whole(self, column: Column) -> Iterator[Form]:
        synonyms = self._synonyms[column.name]
        forms = self.forms[column.name] = {}
        few, codes = len(column.values) <= MANY, decoded(column.values)
        for value in _worded(column):
            ways = [value, *synonyms.get(value, ())]
            ways += [codes[value.lower()]] if value.lower() in codes else []
            if few or not _PLAIN.fullmatch(value):
                ways = list(dict.fromkeys(ways + [way for each in ways for way in readings(each)]))
            if few:
                forms[value] = ways
                # "20 5", said aloud, reads as 25.
                ways = ways + [aloud(way) for way in ways if _TWO_NUMERALS.search(way)]
            for way in ways:
                yield way, column.name, value

    def _inflected(self, column: Column) -> Iterator[Form]:
        """Plurals, "moderately" for "moderate", "cheaper" for "cheap" and "Italian" for "Italy"."""
        for value, ways in self.forms[column.name].items():
            proper = [way for way in self._synonyms[column.name].get(value, ()) if way.istitle()]
            nouns = [way for way in ways if not (way in proper and is_plural(way))]  # "Windows"
            forms = [form for way in nouns for form in inflections(way) if self._is_free(form)]
            if column.role != "name":
                forms += self._grades.get(value.lower(), ())
                forms += [word for way in ways for word in self._alike.get(way.lower(), ())]
                forms += [f"the {way}" for way in ways if way in self._ordinals]
                forms += [value.removesuffix(end) + who for end, who in _WHO if value.endswith(end)]
                forms += [f"{value}ly"] if is_adjective(value) and " " not in value else []
            self.derived += forms
            yield from ((form, column.name, value) for form in forms)

    def _topical(self, catalogue: Catalogue) -> Iterator[Form]:
        """As "free" is a price of 0, and "to London" the destination and not the origin."""
        for key, topic in english().topics.items():
            for column in topic_columns(catalogue, key) if topic.zero or topic.leads else ():
                if column.role != "answer" and (zero := column.find("0")):
                    yield from ((way, column.name, zero) for way in expand(topic.zero))
                for lead in expand(topic.leads):
                    for value, ways in self.forms.get(column.name, {}).items():
                        yield from ((f"{lead} {way}", column.name, value) for way in ways)

    def _implied(self, column: Column) -> Iterator[Form]:
        """As "unguided" is a no, and "the weekend" two of the days."""
        label, forms = column.label.lower(), []
        if column.polar and column.role != "answer" and label.isalpha():
            ways = f"un{label}, {label}less, {label} free" + f", self {label}" * label.endswith(
                "ed"
            )
            forms = [(way, column.find("no") or "no") for way in expand(ways)]
        elif column.role != "answer" and column.values and is_weekdays(column.values):
            for value in column.values:
                part = "weekend" if value[0] in "Ss" else "weekday"
                forms += [(part, value), (f"{part}s", value)]
        self.derived += [way for way, _ in forms]
        return ((way, column.name, value) for way, value in forms)

    def _shortened(self, column: Column) -> Iterator[Form]:
        """The start, the end or a word of a value stands for it: "Mercedes" for "Mercedes-Benz"."""
        holders: dict[str, list[str]] = defaultdict(list)
        for value in self.forms[column.name]:
            wholes = (value, *self._synonyms[column.name].get(value, ()))
            for part in dict.fromkeys(part for whole in wholes for part in _parts(whole)):
                holders[part].append(value)
        most = min(MOST_SHARED, max(len(column.values) - 1, 1))
        for part, values in holders.items():
            if len(values) <= most and self._is_free(part):
                kind = len(values) > 1 or (column.role != "name" and not is_plural(part))
                forms = [part, *inflections(part)] if kind else [part]
                self.derived += forms
                yield from ((form, column.name, value) for form in forms for value in values)

    def _is_free(self, form: str) -> bool:
        """Whether a form has a word of its own, so that it is no fragment of ordinary speech."""
        words = split(form)
        own = any(
            word.isalpha() and word[1:] and word not in self._phrases and word not in self._ordinary
            for word in words
        )
        whole = own and not {words[0], words[-1]} & {"and", "or", "the", "of"}
        return bool((whole and " ".join(words) not in self._phrases) or _CODE.fullmatch(form))


def _parts(value: str) -> Iterator[str]:
    words = re.findall(r"[^\s,;:/()-]+", value)
    if len(words) < 8 and words[:1] != ["non"]:
        for at in range(1, len(words)):
            yield from (" ".join(words[:at]), " ".join(words[at:]), words[at])


def _worded(column: Column) -> Sequence[str]:
    """The values that callers ask for by name. A column of numbers may end with a few."""
    if column.kind == "flag" or column.role == "answer":
        return ()
    return column.values[np.count_nonzero(~np.isnan(column.numbers)) :]
