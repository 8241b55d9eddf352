"""Words of a sentence that one row's name has all of, which is seldom chance.

The scorer judges "eyebrows" and "threaded" each by itself, and may take either for something else
or for nothing. That a row is called `Eyebrow Threading` says more than it can.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from askwise.database.catalogue import Catalogue, Column
from askwise.database.groups import mentioning
from askwise.database.inference.labels import stem
from askwise.database.inference.roles import is_shelf
from askwise.runtime.dialogue.thresholds import CERTAIN_FROM
from askwise.runtime.graph import Floats
from askwise.runtime.language.english import word_set
from askwise.runtime.language.understanding.candidates import DOUBTFUL, Candidate, Span
from askwise.runtime.language.understanding.choices import Choice
from askwise.runtime.language.understanding.lexicon import is_everyday, is_grammar, row_words
from askwise.runtime.language.understanding.meaning import LIKELY
from askwise.runtime.language.understanding.values import MOST_SHARED
from askwise.runtime.language.words import PAUSE, is_number

REACH = 4  # words after a refusing one, which are not wanted
SHORTEST = 3  # letters of a word, or of half a compound
MOST_HOLDERS = 2_000  # names with a word; one that more have tells none apart


class Hit(NamedTuple):
    """A word of the sentence, as some names write it."""

    at: int
    word: str
    names: frozenset[str]


def with_name_covered(
    taken: list[Choice],
    catalogue: Catalogue,
    words: Sequence[str],
    candidates: Sequence[Candidate],
    tagged: Floats,
) -> list[Choice]:
    """`tagged` is each word's chance to be a wish with no candidate."""
    column = catalogue.columns.get(catalogue.name or "")
    if column is None or not word_set("alternatives").isdisjoint(words):
        return taken
    spoken_for = [each.span for each in candidates if each.is_label]
    spoken_for += [each.candidate.span for each in taken if not _may_be_name(each, catalogue)]
    free = _free_places(words, spoken_for, catalogue)
    hits = _best_cover([hit for at in free for hit in _hits(column, at, words[at])], column)
    covered = {hit.at for hit in hits}
    named = [each for each in taken if each.use == "want" and each.candidate.column == column.name]
    things = [each for each in named if not is_number(words[each.candidate.span.start])]
    if len(hits) < 2 or any(each.chance > LIKELY and _places(each) - covered for each in things):
        return taken
    chance = _chance(covered, taken, [at for at in free if not is_everyday(words[at])], tagged)
    if not chance:
        return taken

    others = [each for each in taken if covered.isdisjoint(_places(each))]
    whole = [each for each in named if _places(each) == covered]  # the scorer had joined them
    values = (each for each in candidates if each.as_written and each.column != column.name)
    if whole and any(each.span.start in covered for each in values):  # "Thai cuisine"
        return taken
    parts = [each.candidate for each in whole] or _parts(hits, column)
    chance = max([chance, *(each.chance for each in whole)])
    found = [Choice(part, "want", min(chance, part.chance), meant=True) for part in parts]
    return sorted(others + found, key=lambda choice: choice.candidate.span)


def _chance(covered: set[int], taken: list[Choice], unusual: list[int], tagged: Floats) -> float:
    """How surely the words are a wish. They are none if they lie apart, or beside a sure one."""
    believed = [each for each in taken if each.use == "want" and each.chance > LIKELY]
    wished = {at for each in believed for at in _places(each)}
    wished.update((tagged >= LIKELY).nonzero()[0].tolist())
    if covered.isdisjoint(wished):
        is_phrase = max(covered) - min(covered) < len(covered)
        is_alone = all(each.chance < CERTAIN_FROM for each in taken)
        return DOUBTFUL if is_phrase and is_alone else 0
    beside = {at + side for at in wished for side in (-1, 0, 1)}
    is_whole = wished.intersection(unusual) <= covered
    if is_whole and covered <= beside:
        return CERTAIN_FROM
    is_known = any(each.chance >= CERTAIN_FROM and _places(each) <= covered for each in taken)
    return 0 if is_known else DOUBTFUL


def _parts(hits: list[Hit], column: Column) -> list[Candidate]:
    """A candidate for each word, with the names that have them all."""
    names = sorted(frozenset.intersection(*(hit.names for hit in hits)))
    values = names if len(names) <= MOST_SHARED else [" ".join(hit.word for hit in hits)]
    spans = dict.fromkeys(Span(hit.at, hit.at + 1) for hit in hits)
    features = {"name": 1.0, "part": 1.0}
    return [Candidate("value", span, "", features, column.name, tuple(values)) for span in spans]


def _free_places(words: Sequence[str], spoken_for: list[Span], catalogue: Catalogue) -> list[int]:
    """The words that have no other use, and are not refused."""
    refused = [
        Span(at, at + 1 + REACH)
        for at, word in enumerate(words)
        if word in word_set("refusing") and words[at + 1 : at + 2] != [PAUSE]
    ]
    used = {at for span in (*spoken_for, *refused) for at in range(span.start, span.end)}
    nouns = row_words(catalogue)
    return [
        at
        for at, word in enumerate(words)
        if at not in used and word not in (PAUSE, "1")
        if word not in nouns and not is_grammar(word)
    ]


def _may_be_name(choice: Choice, catalogue: Catalogue) -> bool:
    candidate = choice.candidate
    if choice.use != "want" or candidate.kind not in ("value", "number"):
        return False
    if candidate.kind == "number":
        return choice.chance < CERTAIN_FROM
    column = catalogue.columns[candidate.column]
    is_doubtful_shelf = is_shelf(column) and choice.chance < CERTAIN_FROM
    is_exact = 1 in (candidate.features.get("whole"), candidate.features.get("form"))
    return column.role == "name" or is_doubtful_shelf or not is_exact or candidate.chance < 1


def _hits(column: Column, at: int, word: str) -> Iterator[Hit]:
    """The word in any of its forms, or else its halves: "waxing" for "wax", "hair cut"."""
    by_stem = column.values_by_stem
    root = re.sub(r"(?<=[a-z]{3})(ed|ing)$", "", word)
    forms = [form for form in (word, root, f"{root}ing", f"{root}ed") if stem(form) in by_stem]
    if forms and (len(word) >= SHORTEST or word.isdigit()):
        yield Hit(at, forms[0], frozenset[str]().union(*(by_stem[stem(form)] for form in forms)))
    for cut in range(SHORTEST, len(word) - SHORTEST + 1) if not forms else ():
        halves = word[:cut], word[cut:]
        if mentioning(column, " ".join(halves)):
            yield from (Hit(at, half, mentioning(column, half)) for half in halves)
            return


def _best_cover(hits: list[Hit], column: Column) -> list[Hit]:
    """Those that the best name has. A rare word counts for more than a common one."""
    hits = list({stem(hit.word): hit for hit in hits}.values())
    scores = Counter[str]()
    for hit in hits:
        weight = round(100 * math.log(1 + len(column.values) / len(hit.names)))
        scores.update(dict.fromkeys(hit.names if len(hit.names) <= MOST_HOLDERS else (), weight))
    best = max(scores, key=lambda name: (scores[name], name), default="")
    return [hit for hit in hits if best in hit.names]


def _places(choice: Choice) -> set[int]:
    return set(range(choice.candidate.span.start, choice.candidate.span.end))
