"""Every phrase that means something for one table, and the longest ones that a sentence holds."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from msgspec.structs import replace

from askwise.database.catalogue import Catalogue, Column
from askwise.database.units import CURRENCIES
from askwise.runtime.language.english import FILLER, UNKNOWN, Doubt, Symbol, english
from askwise.runtime.language.names import column_phrases, unit_phrases
from askwise.runtime.language.spelling import aloud, inflections, readings
from askwise.runtime.language.words import PAUSE, is_number, split
from askwise.runtime.task import Task

MANY = 5_000  # a column with more values than this gets no plurals or short forms of them
MOST_SHARED = 50  # a word that more values than this hold, or every value, picks none of them

_SLIGHT = ("unknown", "filler", "about", "describe", "help", "more")  # the slightest first
_CARRIERS = ("filler", "wish")
_YIELDING = (*_CARRIERS, "or_more", "or_less")
_PLAIN = re.compile(r"[A-Za-z0-9 ']*")
_TWO_NUMERALS = re.compile(r"\d\W+\d")


class Lexicon:
    """Fixed phrases match word for word. Values match however they are spaced ("think pad")."""

    def __init__(self, catalogue: Catalogue, task: Task) -> None:
        self.phrases: dict[str, Symbol] = {}  # as written, for the grammar
        self._symbols = {PAUSE: Symbol("pause")}
        self._prefixes: set[str] = set()
        for phrase, symbol in chain(english().symbols(), column_phrases(catalogue, task)):
            self._add(phrase, symbol)
        for key, symbol in list(self._symbols.items()):
            if key.count(" ") == 1 and len(key) > 6 and key[1] != " ":  # "atleast", "startover"
                self._symbols.setdefault(key.replace(" ", ""), symbol)

        self.forms: dict[str, dict[str, list[str]]] = {}  # by column and value, if it has not MANY
        self._values: dict[str, Symbol] = {}
        columns = [column for column in catalogue.columns.values() if _worded(column)]
        self._add_values(self._whole(column, task) for column in columns)
        self.short_forms: list[str] = []
        self._add_values(self._inflected(column) for column in columns)
        self._add_values((self._shortened(column) for column in columns), partial=True)
        self._keys = [*sorted(self._values), "\x7f"]

        self.units: dict[str, tuple[str, ...]] = {}
        for phrase, unit, used in unit_phrases(catalogue):
            key = " ".join(split(phrase))
            known = self._symbols.get(key, UNKNOWN)
            if used or (known.kind == "unknown" and key not in self._values):
                self.units[key] = tuple(dict.fromkeys((*self.units.get(key, ()), unit)))
        self._signs = {split(sign)[0]: (sign,) for sign in CURRENCIES}
        self._number_starts = {"a", "an", *self._signs}

    def _add(self, phrase: str, symbol: Symbol) -> None:
        """Of two phrases that read the same the first holds, unless it means little."""
        words = split(phrase)
        key = " ".join(words)
        slight = _SLIGHT[: 1 if symbol.kind != "column" else 2 if symbol.doubt else None]
        if words and self._symbols.get(key, UNKNOWN).kind in slight:
            self._symbols[key] = symbol
            self._prefixes.update(" ".join(words[:count]) for count in range(1, len(words)))
        self.phrases.setdefault(phrase, symbol)

    def _add_values(
        self, columns: Iterable[Iterable[tuple[str, str, str]]], partial: bool = False
    ) -> None:
        """Add forms of values. They yield to the forms added before."""
        found: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for forms in columns:
            for key, column, value in forms:
                if key and key not in self._values and found[key][-1:] != [(column, value)]:
                    found[key].append((column, value))
        for key, values in found.items():
            doubtful = len(key) == 1 or (partial and len(values) > 1 and key.isalpha())
            self._values[key] = Symbol("value", Doubt(doubtful), values=tuple(values))

    def _whole(self, column: Column, task: Task) -> Iterator[tuple[str, str, str]]:
        settings = task.columns.get(column.name)
        synonyms = (
            {column.find(value): ways for value, ways in settings.synonyms.items()}
            if settings
            else {}
        )
        forms = self.forms[column.name] = {}
        few = len(column.values) <= MANY
        for value in _worded(column):
            ways = [value, *synonyms.get(value, ())]
            if few or not _PLAIN.fullmatch(value):
                ways = list(
                    dict.fromkeys([*ways, *(way for each in ways for way in readings(each))])
                )
            if few:
                forms[value] = ways
            for way in ways:
                yield _key(way), column.name, value
                if _TWO_NUMERALS.search(way):  # "20 5", said aloud, reads as 25
                    yield _key(aloud(way)), column.name, value

    def _inflected(self, column: Column) -> Iterator[tuple[str, str, str]]:
        for value, ways in self.forms[column.name].items():
            for way in dict.fromkeys(form for each in ways for form in inflections(each)):
                if self._is_free(way):
                    self.short_forms.append(way)
                    yield _key(way), column.name, value

    def _shortened(self, column: Column) -> Iterator[tuple[str, str, str]]:
        """The start, the end or a word of a value stands for it: "Mercedes" for "Mercedes-Benz"."""
        holders: dict[str, list[str]] = defaultdict(list)
        for value in self.forms[column.name]:
            words = re.findall(r"[^\s,;:/()-]+", value)
            cuts = range(1, len(words)) if len(words) < 8 else ()
            parts = (part for at in cuts for part in (words[:at], words[at:], words[at : at + 1]))
            for part in set(map(" ".join, parts)):
                holders[part].append(value)
        for part, values in sorted(holders.items()):
            if len(values) <= min(MOST_SHARED, max(len(column.values) - 1, 1)) and self._is_free(
                part
            ):
                self.short_forms.append(part)
                key = _key(part)
                yield from ((key, column.name, value) for value in values)

    def _is_free(self, form: str) -> bool:
        """Whether a form has a word of its own, so that it is no fragment of ordinary speech."""
        words = split(form)
        if len(words) == 2 and words[1].isdigit() and words[0].isalpha() and " " not in form:
            return True  # a code, such as "i7"
        return (
            any(len(word) > 1 and word.isalpha() and word not in self._symbols for word in words)
            and " ".join(words) not in self._symbols
            and not {words[0], words[-1]} & {"and", "or", "the", "of"}
        )

    def scan(self, text: str) -> list[Symbol]:
        """The symbols of a sentence. One that may also be a value carries it in `values`."""
        words = split(text)
        count = len(words)
        words += ("", "", "")  # so that reading ahead needs no check
        phrases, prefixes, values, keys = self._symbols, self._prefixes, self._values, self._keys
        symbols = []
        at = 0
        while at < count:
            word = words[at]
            symbol, end = (
                self._phrase(words, at) if word in prefixes else (phrases.get(word), at + 1)
            )
            if end > at + 1 and symbol and (symbol.doubt or symbol.kind in _YIELDING):
                symbol, end = self._give_way(symbol, words, at, end)
            if word[0] <= "9" or word in self._number_starts:
                number, ahead = self._number(words, at)
                if number and (ahead > end or symbol is None):
                    symbol, end = number, ahead

            value, value_end = None, 0
            key, ahead = word, at + 1
            while ahead <= count and (nearest := keys[bisect_left(keys, key)]).startswith(key):
                if nearest == key:
                    value, value_end = values[key], ahead
                key, ahead = key + words[ahead], ahead + 1
            if value and (value_end > end or symbol is None):
                symbol, end = value, value_end
            elif value and symbol and value_end == end:
                symbol = replace(symbol, values=value.values)
            symbols.append(symbol or UNKNOWN)
            at = end
        return symbols

    def _phrase(self, words: list[str], at: int) -> tuple[Symbol | None, int]:
        """The longest fixed phrase that starts at `at`, and where it ends."""
        key, ahead = words[at], at + 1
        symbol, end = self._symbols.get(key), ahead
        while key in self._prefixes:
            key, ahead = f"{key} {words[ahead]}", ahead + 1
            if key in self._symbols:
                symbol, end = self._symbols[key], ahead
        return symbol, end

    def _give_way(self, symbol: Symbol, words: list[str], at: int, end: int) -> tuple[Symbol, int]:
        """A slight phrase leaves its last words to one that runs on: "I do" in "I do not care"."""
        for inner in range(at + 1, end):
            other, reach = self._phrase(words, inner)
            if other and reach > end and (symbol.doubt or other.kind not in _CARRIERS):
                return symbol if symbol.kind == "wish" else FILLER, inner
        return symbol, end

    def _number(self, words: list[str], at: int) -> tuple[Symbol | None, int]:
        """A number with its unit. Digits said in groups are one number: "two fifty six"."""
        units = self._signs.get(words[at], ())
        at += bool(units)
        if not is_number(digits := words[at]):
            # "A terabyte" is one of them.
            one = not units and len(words[at + 1]) > 3 and self.units.get(words[at + 1])
            return Symbol("number", number=1, units=one) if one else None, at + 2
        at += 1
        while is_number(group := words[at]) and _continues(digits, group):
            digits, at = digits + group, at + 1
        for length in (3, 2, 1):
            if found := self.units.get(" ".join(words[at : at + length])):
                # "2.4 gigs" may be gigahertz, but "4 gigs" is not taken so.
                clipped = "." in digits and words[at] in ("gig", "gigs")
                units, at = found + ("GHz",) * clipped, at + length
                break
        doubt = Doubt(not units and float(digits) == 1)  # as in "a small one"
        return Symbol("number", doubt, number=float(digits), units=units), at


def _worded(column: Column) -> Sequence[str]:
    """The values that callers ask for by name. A column of numbers may end with a few."""
    if column.kind == "flag" or column.role == "answer":
        return ()
    return column.values[np.count_nonzero(~np.isnan(column.numbers)) :]


def _key(form: str) -> str:
    return "".join(split(form))


def _continues(digits: str, group: str) -> bool:
    if digits == "0" or not digits.isdigit():
        return digits == "0"
    return len(digits) < 4 and (len(group) < 3 or (group.endswith("000") and len(group) == 3))
