"""The phrases that mean something for one table, and where a sentence holds them."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from askwise.database.catalogue import Catalogue
from askwise.database.inference.labels import plural
from askwise.runtime.language.english import UNKNOWN, Symbol, english, word_set
from askwise.runtime.language.names import column_phrases
from askwise.runtime.language.understanding.candidates import Span
from askwise.runtime.language.understanding.dates import date_phrases
from askwise.runtime.language.understanding.numbers import Numbers
from askwise.runtime.language.understanding.quantities import Quantities
from askwise.runtime.language.understanding.values import Values
from askwise.runtime.language.words import PAUSE, split
from askwise.runtime.task import Task

LONGEST_NAME = 6  # words


class Lexicon:
    """Each part is built when it is first needed."""

    def __init__(self, catalogue: Catalogue, task: Task) -> None:
        self._catalogue, self._task = catalogue, task

    @cached_property
    def phrases(self) -> dict[str, Symbol]:
        """Every phrase but the values, as written, for the grammars."""
        phrases = dict.fromkeys(date_phrases(self._catalogue), Symbol("period"))
        for phrase, symbol in (*english().symbols(), *column_phrases(self._catalogue, self._task)):
            phrases.setdefault(phrase, symbol)
        return phrases

    @cached_property
    def values(self) -> Values:
        return Values(self._catalogue, self._task, fixed_phrases().keys() | self.names.keys())

    @cached_property
    def names(self) -> dict[str, Symbol]:
        """The phrases that point to a column: "price", "how much", "cheaper"."""
        names: dict[str, Symbol] = {}
        for phrase, symbol in column_phrases(self._catalogue, self._task):
            if symbol.columns:
                names.setdefault(" ".join(split(phrase)), symbol)
        return names

    @cached_property
    def numbers(self) -> Numbers:
        meaningful = {key for key, symbol in fixed_phrases().items() if symbol.kind != "unknown"}
        return Numbers(self._catalogue, meaningful.union(self.names, self.values.symbols))

    @cached_property
    def quantities(self) -> Quantities:
        return Quantities(self._catalogue)

    def find_names(self, words: Sequence[str]) -> Iterator[tuple[Span, Symbol]]:
        for start in range(len(words)):
            for end in range(start + 1, min(start + LONGEST_NAME, len(words)) + 1):
                if symbol := self.names.get(" ".join(words[start:end])):
                    yield Span(start, end), symbol


@cache
def fixed_phrases() -> dict[str, Symbol]:
    """The phrases that no table changes, by their words as `split` gives them."""
    phrases: dict[str, Symbol] = {}
    for phrase, symbol in english().symbols():
        phrases.setdefault(" ".join(split(phrase)), symbol)
    return phrases


def row_words(catalogue: Catalogue) -> frozenset[str]:
    """The words for any row: "garden pot", "pot" and their plurals."""
    nouns = {catalogue.noun.lower(), catalogue.noun.lower().rpartition(" ")[2]}
    return frozenset([*nouns, *map(plural, nouns)])


def is_everyday(word: str) -> bool:
    """Whether a word is so common that the owner need not hear of it being skipped."""
    return word in _everyday_words()


@cache
def _everyday_words() -> frozenset[str]:
    return word_set("other").union(*(phrase.split() for phrase in fixed_phrases()))


def is_grammar(word: str) -> bool:
    """Whether a word has a use in any call, as "not", "more" and "nice" do."""
    return word in word_set("small") or fixed_phrases().get(word, UNKNOWN) is not UNKNOWN


def is_content(word: str) -> bool:
    return word != PAUSE and word not in word_set("small")
