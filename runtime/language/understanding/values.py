"""Every form by which callers may ask for a table's values."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from askwise.database.catalogue import Catalogue, Column
from askwise.database.groups import mentioning
from askwise.database.inference.roles import are_tags, has_shades, is_kind
from askwise.database.inference.spellings import in_plain_words, is_slip_for
from askwise.database.matching import NO, YES, fold
from askwise.database.units import UNITS, symbol
from askwise.runtime.language.english import Doubt, Symbol, english, expand
from askwise.runtime.language.names import topic_columns
from askwise.runtime.language.orders import other_words
from askwise.runtime.language.small_talk import small_talk
from askwise.runtime.language.spelling import (
    aloud,
    decoded,
    inflections,
    is_adjective,
    is_plural,
    is_weekdays,
    readings,
    unabbreviated,
    with_units,
    without_humps,
)
from askwise.runtime.language.thesaurus import kinds_of, synonyms, terms
from askwise.runtime.language.understanding.candidates import Span
from askwise.runtime.language.words import PAUSE, is_number, split
from askwise.runtime.task import Task

MANY = 5_000  # a column with more values than this gets no plurals or short forms of them
MOST_SHARED = 50  # values that one word may stand for, one by one
LINE = 3  # a word of its own that so many names share is a line of products

Form: TypeAlias = tuple[str, str, str]  # its words, the column and the value

_WHO = (("ogy", "ogist"), ("try", "trist"), ("apy", "apist"), ("ics", "ician"))  # "cardiologist"
_PLAIN = re.compile(r"[A-Za-z0-9 '-]*")
_CODE = re.compile(r"[A-Za-z]+\d+|[B-HJ-Z] \d+")  # such as "i7", or the "F 150" of "F-150"
_COLOUR = re.compile(r"colou?r$", re.IGNORECASE)
_MEASURE = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?) ?([A-Za-z]{1,3})\b")
_SCALED = re.compile(r"(UK|US|EUR?|AU) ?(\d+(?:\.5)?)")  # a size
_TWO_NUMERALS = re.compile(r"\d\W+\d")


class Values:
    """Forms are kept without their spaces, so "think pad" and "V S one" need no entry.

    A symbol's `grade` says what its form is: the whole value, a form of it, a part or its initials.
    """

    def __init__(self, catalogue: Catalogue, task: Task, phrases: Container[str]) -> None:
        self.symbols: dict[str, Symbol] = {}
        self.forms: dict[str, dict[str, list[str]]] = {}  # by column and value, if it has not MANY
        self.derived: list[str] = []  # plurals and short forms
        self._columns, self._phrases = catalogue.columns, phrases
        self._options = catalogue.options
        self._ordinary = set(expand(english().words["other"]))
        self._of_kinds: dict[str, set[str]] = {}  # the words of each column that names kinds
        self._everyday = set(small_talk())
        self._grades = {
            plain: grades
            for topic in english().topics.values()
            for plain, *grades in map(str.split, expand(f"{topic.more}, {topic.less}"))
        }
        self._ordinals = set(expand(",".join(english().ordinals.values())))
        columns = [column for column in catalogue.columns.values() if _worded(column)]
        self._synonyms: dict[str, dict[str | None, tuple[str, ...]]] = defaultdict(dict)
        for name in task.columns.keys() & catalogue.columns.keys():
            for value, ways in task.columns[name].synonyms.items():
                self._add_synonyms(catalogue.columns[name], value, ways)
        tags = list(filter(are_tags, columns))
        columns = [column for column in columns if column not in tags]
        self._add("whole", (form for column in columns for form in self._whole(column)))
        self._add("whole", self._unavailable(catalogue))
        self._add("form", (form for column in columns for form in self._inflected(column)))
        self._add("form", self._zeros(catalogue))
        self._add("form", (f for each in catalogue.columns.values() for f in self._implied(each)))
        self._add("whole", (form for column in tags for form in self._whole(column)))
        self._add("form", (form for column in tags for form in self._inflected(column)))
        options = [column for column in columns if column.name in catalogue.options]
        kinds = [column for column in columns if column.role != "name" and column not in options]
        self._add("part", (form for column in kinds for form in self._shortened(column)))
        # "Indian restaurant" asks for a kind, although it is also the end of some row's name.
        self._of_kinds |= {c.name: set(split(" ".join(self.forms[c.name]))) for c in kinds}
        self._ordinary.update(*self._of_kinds.values())
        names = [column for column in columns if column.role == "name"]
        self._add("part", (form for each in options + names for form in self._shortened(each)))
        self._add("part", (form for column in names for form in self._measures(column)))
        self._add("initials", (form for each in kinds + options for form in self._initials(each)))
        general = [column for column in kinds + options if column.label != "brand"]
        self._add("form", self._related(kinds_of, general, "whole", "form"), guessed=True)
        self._add("part", self._related(synonyms, columns, "part"), guessed=True)
        colours = [column for column in columns if _COLOUR.search(column.label)]
        self._add("part", self._related(kinds_of, colours, "part"), guessed=True)
        self.keys = sorted(self.symbols)

    def find(self, words: Sequence[str]) -> Iterator[tuple[Span, Symbol]]:
        """Every run of words that is a form."""
        for start in range(len(words)):
            key = ""
            for end in range(start + 1, len(words) + 1):
                key += words[end - 1]
                if not self.starting_with(key, most=1):
                    break
                if key in self.symbols:
                    yield Span(start, end), self.symbols[key]

    def starting_with(self, start: str, most: int) -> list[str]:
        first = bisect_left(self.keys, start)
        last = bisect_left(self.keys, start + "\x7f", first, min(first + most, len(self.keys)))
        return self.keys[first:last]

    def _add_synonyms(self, column: Column, value: str, ways: tuple[str, ...]) -> None:
        """A synonym that is itself a value makes the two one, whichever the caller says."""
        known = self._synonyms[column.name]
        for own, others in [(value, ways), *((way, (value,)) for way in ways if column.find(way))]:
            known[column.find(own)] = known.get(column.find(own), ()) + others

    def _add(self, grade: str, forms: Iterable[Form], guessed: bool = False) -> None:
        """Add forms, unless they read the same as some added before."""
        found: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for words, column, value in forms:
            key = "".join(split(words)).strip(PAUSE)
            if key and key not in self.symbols and (column, value) not in found[key][-1:]:
                found[key].append((column, value))
        for key, values in found.items():
            # Any word at all may be part of some row's name.
            named = self._columns[values[0][0]].role == "name"
            grouped = grade == "part" and self._columns[values[0][0]].find(values[0][1]) is None
            slight = grade == "part" and key.isalpha() and named
            common = key in self._everyday or key in self._ordinary
            slight &= (len(values) < LINE and not grouped) or common
            doubt = Doubt.SOME if slight or len(key) == 1 else Doubt.NONE
            self.symbols[key] = Symbol(
                "value", doubt, values=tuple(values), grade=grade, guessed=guessed
            )

    def _whole(self, column: Column) -> Iterator[Form]:
        own = self._synonyms[column.name]
        forms = self.forms[column.name] = {}
        few, codes = len(column.values) <= MANY, decoded(column.values)
        rare = _used_once(column)
        scales = {each[1] for each in map(_SCALED.fullmatch, column.values[:MANY]) if each}
        for value in _worded(column):
            ways = [value, *own.get(value, ())]
            ways += [value.partition(" (")[0]] if few and value.endswith(")") else []  # "Mint (M)"
            if few and (words := without_humps(value)) != value:  # it may end in the column's name
                ways.append(words.removesuffix(f" {column.label.split()[-1].title()}"))
            ways += _measure_in(value) if few and column.name in self._options else []
            if scaled := _SCALED.fullmatch(value):
                ways += [f"size {scaled[2]}", f"{scaled[2]} {scaled[1]}"]
                ways += [scaled[2]] if len(scales) == 1 else []
            if few and (plain := in_plain_words(column.name, value)) != value:
                ways.insert(0, plain)
            if few and (plain := unabbreviated(value, column.role == "name")) != value:
                ways.insert(0, plain)
            ways += [codes[value.lower()]] if value.lower() in codes else []
            if few or not _PLAIN.fullmatch(value):
                ways = list(dict.fromkeys(ways + [way for each in ways for way in readings(each)]))
            ways += [way[2:] for way in ways if few and way[:2] == "1 " and symbol(way[2:])]
            if few:
                forms[value] = ways
                # "20 5", said aloud, reads as 25.
                ways = ways + [aloud(way) for way in ways if _TWO_NUMERALS.search(way)]
            for way in ways:
                yield way, column.name, value
            if few and column.role != "name":  # one list may have both "VW" and "Volkswagen"
                twins = [*filter(None, map(column.find, synonyms(value)))]
                twins += [each for each in rare if is_slip_for(each, value)]
                yield from ((value, column.name, twin) for twin in twins)
            if few and has_shades(column):
                yield from (
                    (value, column.name, each)
                    for each in sorted(mentioning(column, value))
                    if each != value
                )
            elif few and (is_kind(column) or column.label == "tags"):
                yield from ((value, column.name, each) for each in _sorts_of(column, value))

    def _inflected(self, column: Column) -> Iterator[Form]:
        """Plurals, "moderately" for "moderate", "cheaper" for "cheap" and "Italian" for "Italy"."""
        others = [(way, value) for way, value in other_words(column) if way[0].isalpha()]
        self.derived += [way for way, _ in others]
        yield from ((way, column.name, value) for way, value in others)
        for value, ways in self.forms[column.name].items():
            proper = [way for way in self._synonyms[column.name].get(value, ()) if way.istitle()]
            nouns = [way for way in ways if not (way in proper and is_plural(way))]  # "Windows"
            forms = [form for way in nouns for form in inflections(way) if self._is_free(form)]
            if column.role != "name":
                forms += self._grades.get(value.lower(), ())
                forms += [word for way in ways for word in synonyms(way)]
                forms += [f"the {way}" for way in ways if way in self._ordinals]
                forms += [value.removesuffix(end) + who for end, who in _WHO if value.endswith(end)]
                forms += [f"{value}ly"] if is_adjective(value) and " " not in value else []
            self.derived += forms
            yield from ((form, column.name, value) for form in forms)

    def _related(
        self, look_up: Callable[[str], list[str]], columns: Sequence[Column], *grades: str
    ) -> Iterator[Form]:
        """What the thesaurus gives for those of its terms that are forms of these grades."""
        names = {column.name for column in columns}
        for term in terms():
            known = self.symbols.get(term.replace(" ", ""))
            if known and known.grade in grades and not known.guessed:
                values = [pair for pair in known.values if pair[0] in names]
                words = look_up(term) if values else []
                self.derived += words
                yield from ((word, *pair) for word in words for pair in values)

    def _unavailable(self, catalogue: Catalogue) -> Iterator[Form]:
        """Rows that cannot be sold are still asked for by name."""
        if catalogue.name:
            yield from ((name, catalogue.name, name) for name in catalogue.unavailable)

    def _zeros(self, catalogue: Catalogue) -> Iterator[Form]:
        """As "free" is a price of 0, and "direct" no stops."""
        for key, topic in english().topics.items():
            for column in topic_columns(catalogue, key) if topic.zero else ():
                if column.role != "answer" and (zero := column.find("0")):
                    yield from ((way, column.name, zero) for way in expand(topic.zero))

    def _initials(self, column: Column) -> Iterator[Form]:
        """As "LA" is Los Angeles."""
        for value in self.forms[column.name]:
            initials = "".join(word[0] for word in split(value) if word.isalpha())
            if 1 < len(initials) < 5 and initials not in self._phrases:
                yield initials, column.name, value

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
            wholes += (with_units(value),) if column.role != "name" else ()
            parts = (part for whole in wholes for part in _parts(whole, column.role == "name"))
            for part in dict.fromkeys(parts):
                holders[part].append(value)
        most = min(MOST_SHARED, max(len(column.values) - 1, 1))
        for part, values in holders.items():
            if column.role == "name" and MOST_SHARED < len(values) < len(column.values):
                values = [part]  # the search takes such a word for all the names that hold it
            if len(values) <= most and (self._is_free(part) or self._is_keyword(column, part)):
                kind = len(holders[part]) > 1 or not is_plural(part)
                forms = [part, *inflections(part)] if kind else [part]
                forms += synonyms(part) if part.isupper() else ()  # "AWD"
                self.derived += forms
                yield from ((form, column.name, value) for form in forms for value in values)

    def _measures(self, column: Column) -> Iterator[Form]:
        for name in self.forms[column.name]:
            yield from ((way, column.name, name) for way in _measures_in(name))

    def _is_keyword(self, column: Column, part: str) -> bool:
        """Whether it is a common word, such as "coffee", that several rows are called by.

        So are two kinds of one column that a name joins, as in "poker table".
        """
        word = part.lower()
        if column.role != "name":
            return False
        said = word.split()
        if holders := [name for name, words in self._of_kinds.items() if words.issuperset(said)]:
            return len(said) > 1 and all(self._columns[name].kind != "list" for name in holders)
        is_own = word.strip(".'\"") not in self._phrases and len(word) > 2
        return is_own and len(said) == 1 and len(mentioning(column, word)) > 1

    def _is_free(self, form: str) -> bool:
        """Whether a form has a word of its own, so that it is no fragment of ordinary speech."""
        words = split(form)
        own = any(
            word.isalpha() and word[1:] and word not in self._phrases and word not in self._ordinary
            for word in words
        )
        whole = own and not {words[0], words[-1]} & {"and", "or", "the", "of"}
        return bool((whole and " ".join(words) not in self._phrases) or _CODE.fullmatch(form))


def _used_once(column: Column) -> list[str]:
    """The values of a short list that only one row has, and which may therefore be slips."""
    if column.kind != "category" or len(column.values) > MOST_SHARED:
        return []
    counts = np.bincount(column.codes[column.codes >= 0], minlength=len(column.values))
    return [column.values[at] for at in (counts == 1).nonzero()[0]]


def _measure_in(variant: str) -> list[str]:
    """The measure that ends a variant's name, if one does: "20 ounces" in "Regular - 20oz"."""
    *name, number, unit = ["", "", *split(with_units(variant))]
    return [f"{number} {unit}"] if any(name) and is_number(number) and symbol(unit) else []


def _sorts_of(column: Column, kind: str) -> list[str]:
    """The values that end in a kind: a "wall sculpture" is a sculpture."""
    ending = f" {kind.lower()}"
    return sorted(each for each in mentioning(column, kind) if each.lower().endswith(ending))


def _measures_in(name: str) -> Iterator[str]:
    """The ways to say each measure in a name: "28 centimeters" for "Pan 28cm"."""
    for number, written in _MEASURE.findall(name):
        if unit := UNITS.get(symbol(written, like="kg") or ""):
            yield from (f"{number} {way}" for way in (unit.singular, unit.plural, *unit.spellings))


def _parts(value: str, is_name: bool) -> Iterator[str]:
    """Starts, ends and single words. Of a long value only a name's single words count."""
    words = re.findall(r"[^\s,;:/()-]+", value)
    if len(words) < 8 and words[:1] != ["non"]:
        for at in range(1, len(words)):
            yield from (" ".join(words[:at]), " ".join(words[at:]), words[at])
    elif is_name:
        yield from words


def _worded(column: Column) -> Sequence[str]:
    """The values that callers ask for by name. A column of numbers may end with a few."""
    if column.kind == "flag" or column.role == "answer":
        return ()
    if column.polar:  # its yes and no are said by naming the column
        return [value for value in column.values if fold(value) not in YES | NO]
    if column.sense == "range":  # "two to four"
        return [value for value in column.values if column.number(value) is None]
    return column.values[np.count_nonzero(~np.isnan(column.numbers)) :]
