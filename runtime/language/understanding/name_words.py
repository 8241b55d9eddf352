"""From a word that some rows' names hold, to all the words and rows that the caller means by it."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from askwise.database.catalogue import Catalogue, Constraint
from askwise.database.groups import members, mentioning
from askwise.database.inference.labels import stem
from askwise.database.inference.roles import are_tags
from askwise.runtime.language.english import Symbol
from askwise.runtime.language.understanding.candidates import Span
from askwise.runtime.language.understanding.lexicon import is_content, is_grammar
from askwise.runtime.language.understanding.numbers import dimensions_in
from askwise.runtime.language.understanding.values import MOST_SHARED
from askwise.runtime.language.words import split

OUTNUMBERS = 3  # names take a word from another column if they have so many times its rows


class NameWords:
    def __init__(self, catalogue: Catalogue) -> None:
        self._columns = catalogue.columns
        self._name = catalogue.name or ""

    def widened(
        self, words: Sequence[str], span: Span, symbol: Symbol, matched: Container[int]
    ) -> tuple[Span, Symbol]:
        """A match of a tag, or of part of some values. `matched` are the words of any match."""
        tagged = are_tags(self._columns[symbol.values[0][0]])
        if not self._name or symbol.guessed or not (symbol.grade == "part" or tagged):
            return span, symbol
        holders = self._holders(words, span)
        others = [pair for pair in symbol.values if pair[0] != self._name]
        rows = sum(self._columns[n].meets(Constraint(n, (value,))).sum() for n, value in others)
        if tagged:
            named = self._columns[self._name].meets(Constraint(self._name, tuple(holders)))
            if not holders or named.sum() < rows:
                return span, symbol
        elif len(holders) <= OUTNUMBERS * rows:
            return span, symbol
        if longer := self._with_neighbours(words, span, matched):
            values = ((self._name, min(self._holders(words, longer))),)
            return longer, Symbol("value", values=values, grade="part")
        renamed = replace(symbol, values=((self._name, min(holders)),), grade="part")
        return span, renamed if others else symbol

    def dimensions(self, words: Sequence[str]) -> Iterator[tuple[Span, Symbol]]:
        """The names with "40x50" in them, for "forty by fifty"."""
        for span in dimensions_in(words) if self._name else ():
            first, second = re.escape(words[span.start]), re.escape(words[span.end - 1])
            size = re.compile(rf"(?i)(?<![\d.]){first}\D{{0,4}}(x|\u00d7|\*|by) ?{second}(?!\.?\d)")
            names = list(filter(size.search, self._columns[self._name].values))
            if 0 < len(names) <= MOST_SHARED:
                values = tuple((self._name, name) for name in names)
                yield span, Symbol("value", values=values, grade="part")

    def all_holding(self, said: str, values: list[str]) -> list[str]:
        """Words of a name stand for every name that has them, in any order."""
        column = self._columns[self._name]
        holders = mentioning(column, said)
        if not holders or not all(members(column, value) <= holders for value in values):
            return values
        return sorted(holders) if len(holders) <= MOST_SHARED else [said]

    def _with_neighbours(
        self, words: Sequence[str], span: Span, matched: Container[int]
    ) -> Span | None:
        """Take in words too common to count alone: "pH down", "thank you card", "cat mug"."""
        start, end = span.start, span.end
        if start > 1 and start - 2 not in matched and self._is_run(words, Span(start - 2, end)):
            return Span(start - 2, end)
        if start and start - 1 not in matched and not is_grammar(words[start - 1]):
            longer = Span(start - 1, end)
            if words[start - 1].isalpha() and self._holders(words, longer):
                return longer
        if start and words[start - 1].isdigit() and self._is_run(words, Span(start - 1, end)):
            return Span(start - 1, end)  # "7 seater"
        if end < len(words) and is_content(words[end]):
            return Span(start, end + 1) if self._is_run(words, Span(start, end + 1)) else None
        return None

    def _is_run(self, words: Sequence[str], span: Span) -> bool:
        """Whether some name has these words, one after the other."""
        run = " ".join(map(stem, words[span.start : span.end]))
        names = islice(sorted(self._holders(words, span)), MOST_SHARED)
        return any(f" {run}" in " ".join(["", *map(stem, split(name))]) for name in names)

    def _holders(self, words: Sequence[str], span: Span) -> frozenset[str]:
        return mentioning(self._columns[self._name], " ".join(words[span.start : span.end]))
