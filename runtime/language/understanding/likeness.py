"""Values that a sentence does not hold as written: misspelt, cut short, alike in sound or sense."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from statistics import fmean

import numpy as np
from jellyfish import metaphone
from rapidfuzz import fuzz, process

from askwise.database.catalogue import Catalogue
from askwise.runtime.graph import Floats
from askwise.runtime.language.english import Symbol, word_set
from askwise.runtime.language.understanding.candidates import Span
from askwise.runtime.language.understanding.encoder import encoder, normalised
from askwise.runtime.language.understanding.lexicon import is_everyday
from askwise.runtime.language.understanding.nearness import Nearness
from askwise.runtime.language.understanding.values import MANY, Values
from askwise.runtime.language.words import PAUSE, split

LONGEST = 3  # words of a phrase that is compared
SPELT_ALIKE, SOUNDS_ALIKE = 80, 60  # the least `fuzz.ratio`, and that where the sound is the same
LONG_ENOUGH = 9  # letters, from which words are seldom so alike by chance
MISHEARD = 70  # the least mean of both, for a value to be put in place of "we have none"
MOST_COMPARED = 3000  # forms that one phrase's spelling is compared with
MOST_MEANINGS = 1200  # values that are compared by meaning, from the smallest columns up
KIN = 3  # values of a column that a value which it lacks is compared with
FEW_NAMES = 60  # in so short a list, the names tend to say what the rows are


def phrases(words: Sequence[str]) -> list[Span]:
    """The short runs of words that could name something."""
    content = [word not in word_set("small") and word != PAUSE for word in words]
    return [
        Span(start, end)
        for start in range(len(words))
        for end in range(start + 1, min(start + LONGEST, len(words)) + 1)
        if content[start] and content[end - 1] and PAUSE not in words[start:end]
    ]


class Spellings:
    def __init__(self, values: Values) -> None:
        self._values = values

    def find(self, words: Sequence[str], span: Span) -> Iterator[tuple[Symbol, float]]:
        """The forms that are nearly these words, each with a likeness from 0 to 1."""
        said, symbols = "".join(words[span.start : span.end]), self._values.symbols
        if len(said) < 3 or said in symbols or said[0].isdigit():
            return
        for length in (1, 2, 4):  # in a large table, the first letters have to be right
            keys = self._values.starting_with(said[:length], MOST_COMPARED)
            if len(keys) < MOST_COMPARED:
                break
        if best := process.extractOne(said, keys, scorer=fuzz.ratio, score_cutoff=SPELT_ALIKE):
            yield symbols[best[0]], best[1] / 100
        for key in self._by_sound.get(metaphone(said), ()):
            if (ratio := fuzz.ratio(said, key)) >= SOUNDS_ALIKE:
                yield symbols[key], (ratio + 100) / 200
        if len(said) > 3 or not is_everyday(said):  # "San Fran"
            for key in self._values.starting_with(said, most=2):
                if symbols[key].grade == "whole":
                    yield symbols[key], fuzz.ratio(said, key) / 100

    @cached_property
    def _by_sound(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key in self._values.keys if len(self._values.keys) < 4 * MANY else ():
            if key.isalpha() and len(key) > 2:
                keys[metaphone(key)].append(key)
        return keys


def sounding_like(values: Sequence[str], words: str) -> str | None:
    """The value that a recogniser may have written as these words: "verve clicko"."""
    said = "".join(split(words))
    if not said.isalpha() or len(said) < LONG_ENOUGH or len(values) > MANY:
        return None

    def likeness(value: str) -> float:
        own = "".join(split(value))
        return (fuzz.ratio(said, own) + fuzz.ratio(metaphone(said), metaphone(own))) / 2

    shortlist = process.extract(said, values, scorer=fuzz.ratio, processor=str.lower, limit=KIN)
    best = max((value for value, _, _ in shortlist), key=likeness, default=None)
    return best if best and likeness(best) >= MISHEARD else None


class Meanings:
    """The vectors of a table's column names and values."""

    def __init__(self, catalogue: Catalogue, values: Values) -> None:
        self.values: list[tuple[str, str]] = []  # each with its column
        for name in sorted(values.forms, key=lambda name: len(values.forms[name])):
            fits = len(self.values) + len(values.forms[name]) <= MOST_MEANINGS
            if fits and (
                catalogue.columns[name].role != "name" or len(values.forms[name]) <= FEW_NAMES
            ):
                self.values += [(name, value) for value in values.forms[name]]
        self.of_values = encoder().meanings([value for _, value in self.values])
        self._catalogue = catalogue
        self._names, columns = list(catalogue.columns), catalogue.columns.values()
        self.of_labels = encoder().meanings([column.label for column in columns])
        # What a column's values have in common is near "Toshiba", even if it has none.
        self.of_columns = np.zeros_like(self.of_labels)
        for place, column in enumerate(columns):
            if column.kind in ("category", "list") and column.values:
                examples = encoder().meanings(column.values[:8])
                self.of_columns[place] = normalised(examples.sum(axis=0))

    @cached_property
    def nearness(self) -> Nearness:
        return Nearness(self._catalogue)

    def kinship(self, words: str) -> dict[str, float]:
        """How like each column's nearest values some words are: "Toshiba" is like "Sony"."""
        vector = encoder().meaning(words)
        cosines = defaultdict(list)
        for (name, _), cosine in zip(self.values, (self.of_values @ vector).tolist(), strict=True):
            cosines[name].append(cosine)
        overall = dict(zip(self._names, (self.of_columns @ vector).tolist(), strict=True))
        return overall | {name: fmean(nlargest(KIN, each)) for name, each in cosines.items()}


class Sense:
    """The vectors of one sentence and of its phrases."""

    def __init__(self, words: Sequence[str]) -> None:
        vectors, self.whole = encoder().word_vectors(words)
        self.spans = phrases(words) or [Span(0, len(words))]
        sums = [vectors[span.start : span.end].sum(axis=0) for span in self.spans]
        self.of_spans = normalised(np.array(sums))

    def nearest(self, vectors: Floats) -> list[tuple[Span, float]]:
        """For each vector, the phrase that is most like it, and their cosine."""
        cosines = vectors @ self.of_spans.T
        best = zip(cosines.argmax(axis=1).tolist(), cosines.max(axis=1).tolist(), strict=True)
        return [(self.spans[place], cosine) for place, cosine in best]
