"""Every phrase that means something for one table, and the longest ones that a sentence holds."""

from bisect import bisect_left
from functools import lru_cache
from itertools import chain

from msgspec.structs import replace

from askwise.database.catalogue import Catalogue
from askwise.runtime.language.english import FILLER, UNKNOWN, Doubt, Symbol, english
from askwise.runtime.language.names import column_phrases
from askwise.runtime.language.understanding.numbers import STARTS, Numbers
from askwise.runtime.language.understanding.periods import period_phrases
from askwise.runtime.language.understanding.values import Values
from askwise.runtime.language.words import PAUSE, split
from askwise.runtime.task import Task

# The kinds that a column's name may displace, the slightest first.
_SLIGHT = ("unknown", "filler", "about", "describe", "help", "more", "in_stock")
_COMMANDS = ("bye", "operator", "restart")  # "one stop" must not end a call about flights
_PRONOUNS = ("it", "he", "she", "him", "her")
_CARRIERS = ("filler", "wish")
_YIELDING = (*_CARRIERS, "or_more", "or_less", "other")
_CACHED, _SHORT = 16_384, 100  # how many sentences are remembered, and of how many characters


class Lexicon:
    """Fixed phrases match word for word. Values match however they are spaced ("think pad")."""

    def __init__(self, catalogue: Catalogue, task: Task) -> None:
        self.phrases: dict[str, Symbol] = {}  # as written, for the grammar
        self._symbols = {PAUSE: Symbol("pause")}
        self._prefixes: set[str] = set()
        sources = period_phrases(catalogue), english().symbols(), column_phrases(catalogue, task)
        for phrase, symbol in chain(*sources):
            self._add(phrase, symbol)
        for key, symbol in list(self._symbols.items()):
            if key.count(" ") == 1 and len(key) > 6 and key[1] != " ":  # "atleast", "startover"
                self._symbols.setdefault(key.replace(" ", ""), symbol)

        self.values = Values(catalogue, task, self._symbols)
        self._values = self.values.symbols
        self._keys = [*sorted(self._values), "\x7f"]

        self._numbers = Numbers(catalogue, self._symbols, self._values)
        self._simple = {  # words that begin nothing longer
            word: symbol
            for word, symbol in self._symbols.items()
            if not (" " in word or word in self._prefixes or word in STARTS)
            and not (
                word[0].isdigit() or self._keys[bisect_left(self._keys, word)].startswith(word)
            )
        }
        self._remembered = lru_cache(_CACHED)(self._scan)  # callers say the same few things

    def _add(self, phrase: str, symbol: Symbol) -> None:
        words = split(phrase)
        for pronoun in _PRONOUNS if "it" in words else _PRONOUNS[:1]:  # "is she" is as "is it"
            self._register([pronoun if word == "it" else word for word in words], symbol)
        self.phrases.setdefault(phrase, symbol)

    def _register(self, words: list[str], symbol: Symbol) -> None:
        """Of two phrases that read the same the first holds, unless it means little."""
        key = " ".join(words)
        slight = _SLIGHT[: 1 if symbol.kind != "column" else 2 if symbol.doubt else None]
        known = self._symbols.get(key, UNKNOWN)
        outranks = symbol.kind == "column" and not symbol.doubt and known.kind in _COMMANDS
        if words and (known.kind in slight or (outranks and known.doubt)):
            self._symbols[key] = symbol
            self._prefixes.update(" ".join(words[:count]) for count in range(1, len(words)))

    def scan(self, text: str) -> tuple[Symbol, ...]:
        """The symbols of a sentence. One that may also be a value carries it in `values`."""
        return self._remembered(text) if len(text) <= _SHORT else self._scan(text)

    def _scan(self, text: str) -> tuple[Symbol, ...]:
        words = split(text)
        count = len(words)
        words += ("", "", "", "")  # so that reading ahead needs no check
        phrases, prefixes, values, keys = self._symbols, self._prefixes, self._values, self._keys
        simple, symbols = self._simple, []
        at = 0
        while at < count:
            word = words[at]
            if symbol := simple.get(word):
                symbols.append(symbol)
                at += 1
                continue
            symbol, end = (
                self._phrase(words, at) if word in prefixes else (phrases.get(word), at + 1)
            )
            if end > at + 1 and symbol and (symbol.doubt or symbol.kind in _YIELDING):
                symbol, end = self._give_way(symbol, words, at, end)
            if word[0] <= "9" or word in STARTS:
                number, ahead = self._numbers.read(words, at)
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
        return tuple(symbols)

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
            if not other or reach <= end or (other.doubt == Doubt.MUCH and not symbol.doubt):
                continue
            if symbol.doubt or other.kind not in _CARRIERS:
                return symbol if symbol.kind == "wish" else FILLER, inner
        return symbol, end
