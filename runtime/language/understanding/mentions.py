"""The values that a sentence may name, from the surest kind of match to the faintest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from askwise.database.catalogue import Catalogue, Constraint
from askwise.database.inference.roles import is_kind
from askwise.runtime.language.english import Doubt, Symbol, word_set
from askwise.runtime.language.orders import order_of, stretch
from askwise.runtime.language.understanding.candidates import DOUBTFUL, GUESS, Candidate, Span
from askwise.runtime.language.understanding.encoder import encoder
from askwise.runtime.language.understanding.lexicon import (
    fixed_phrases,
    is_content,
    is_everyday,
    row_words,
)
from askwise.runtime.language.understanding.likeness import Meanings, Sense, Spellings
from askwise.runtime.language.understanding.name_words import NameWords
from askwise.runtime.language.understanding.values import Values
from askwise.runtime.language.words import is_number, split

MOST_MISSPELT = 2
CLOSE = 0.9  # a misspelling with less likeness is put to the caller
LIKE = 0.85  # from this likeness, a strange word may be one of a single name's
PER_WORD = 0.15  # added to a likeness, since several words are seldom alike by chance
MOST_SYNONYMS, NEAR = 7, 0.33  # values proposed by meaning, and the least cosine
RARE, NEARLY_ALL = 0.2, 0.9  # of the rows
FEW = 4  # of a column with so few values, the caller may mean any by other words


class Mentions:
    def __init__(self, catalogue: Catalogue, values: Values, meanings: Meanings) -> None:
        self._columns, self._values, self._meanings = catalogue.columns, values, meanings
        self._names, self._options = NameWords(catalogue), catalogue.options
        self._constant = {name for name, column in self._columns.items() if not column.codes.any()}
        self._spellings = Spellings(values)
        self._nouns = row_words(catalogue)
        self._orders = {name: order_of(column) for name, column in self._columns.items()}
        self._places = {pair: place for place, pair in enumerate(meanings.values)}

    def find(self, words: Sequence[str], sense: Sense, asked: Sequence[str]) -> list[Candidate]:
        matches = [*self._values.find(words), *self._names.dimensions(words)]
        matched = {at for span, _ in matches for at in range(span.start, span.end)}
        found: list[Candidate] = []
        for span, symbol in matches:
            if not any(_outranks(*other, span, symbol) for other in matches):
                span, symbol = self._names.widened(words, span, symbol, matched)
                found += self._candidates(words, span, symbol, {symbol.grade: 1})
        found = [each for each in found if each.column in asked or not self._is_noun(words, each)]
        found = [
            each for each in found if each.column in asked or not self._is_article(words, each)
        ]
        found = [each for each in found if not _is_pronoun(words, each.span)]
        found = [each for each in found if not self._restates(words, each, found)]
        ranges = self._ranges(words, found)
        if word_set("changes").isdisjoint(words):  # unlike "change Monday to Thursday"
            found = [each for each in found if not any(r.span.holds(each.span) for r in ranges)]
        found += ranges
        sure = [each.span for each in found if each.as_written]
        misspelt = self._misspelt(words, sense.spans, sure, found)
        kinds = [each for each in misspelt if self._columns[each.column].role != "name"]
        found = [each for each in found if not any(_narrows(m, each) for m in kinds)] + misspelt
        nearest = sense.nearest(self._meanings.of_values)
        synonyms = self._synonyms(nearest, asked, sure, found)
        found += [each for each in synonyms if not self._is_label(words, each)]
        found = [each for each in found if not _has_other_numbers(words, each)]
        found = [each for each in found if not self._is_idle(each)]
        for candidate in found:
            place = self._places.get((candidate.column, candidate.values[0]))
            if place is not None:
                candidate.features["cosine"] = nearest[place][1]
        return found

    def _candidates(
        self, words: Sequence[str], span: Span, symbol: Symbol, features: dict[str, float]
    ) -> Iterator[Candidate]:
        """One for each column that has such a value."""
        by_column = defaultdict(list)
        for name, value in symbol.values:
            by_column[name].append(value)
        said = " ".join(words[span.start : span.end])
        is_multiple = said[0] == "x" and "".join(words[: span.start][-1:]).isdigit()  # "5XL"
        ordinary = said in fixed_phrases() or symbol.doubt != Doubt.NONE
        for name, values in by_column.items():
            is_name = self._columns[name].role == "name"
            if is_name and symbol.grade == "part" and "misspelt" not in features:
                values = self._names.all_holding(said, values)
            known = symbol.grade in ("whole", "form") and "misspelt" not in features
            shared = len(values) > 1 or (symbol.grade == "part" and values[0].lower() in said)
            text = f"{self._columns[name].label} {said if known or shared else values[0]}"
            own = features | {"ordinary": ordinary, "shared": shared}
            chance = DOUBTFUL if symbol.guessed or is_multiple else 1
            yield Candidate("value", span, text, own, name, tuple(values), chance=chance)

    def _restates(self, words: Sequence[str], name: Candidate, found: list[Candidate]) -> bool:
        """Whether words of some names are only a longer way to say a value: "city centre"."""
        is_part = self._columns[name.column].role == "name" and "part" in name.features
        if not is_part or len(name.span) < 2:
            return False
        last = Span(name.span.end - 1, name.span.end)
        traits = [each for each in found if each.span == last and each.column != name.column]
        is_trait = any(
            each.as_written and not is_kind(self._columns[each.column]) for each in traits
        )
        return is_trait and all(map(is_everyday, words[name.span.start : last.start]))

    def _is_idle(self, candidate: Candidate) -> bool:
        """Whether it is a loose match for what nearly every row has, such as the shop's name."""
        if candidate.features.get("whole") == 1:
            return False
        column = self._columns[candidate.column]
        if "part" not in candidate.features or not is_kind(column):
            return candidate.column in self._constant
        return bool(column.meets(Constraint(column.name, candidate.values)).mean() >= NEARLY_ALL)

    def _is_label(self, words: Sequence[str], candidate: Candidate) -> bool:
        """Whether its words only name its column or any row: "parking" is no guess at "Garage"."""
        said = set(words[candidate.span.start : candidate.span.end]) - word_set("small")
        return said <= self._nouns.union(self._columns[candidate.column].label.lower().split())

    def _is_noun(self, words: Sequence[str], candidate: Candidate) -> bool:
        """Whether it is the word for every row, which some happen to have in a value."""
        if " ".join(words[candidate.span.start : candidate.span.end]) not in self._nouns:
            return False
        if "part" in candidate.features:
            return True
        rows = self._columns[candidate.column].meets(Constraint(candidate.column, candidate.values))
        return bool(rows.mean() < RARE)

    def _is_article(self, words: Sequence[str], candidate: Candidate) -> bool:
        """Whether it is the "a" of "a vase", where some product's variants go by letters."""
        start, end = candidate.span.start, candidate.span.end
        articles = word_set("articles")
        if candidate.column not in self._options or " ".join(words[start:end]) not in articles:
            return False
        label = self._columns[candidate.column].label.lower().split()
        is_named = start > 0 and words[start - 1] in label
        return not is_named and any(map(is_content, words[end : end + 1]))

    def _ranges(self, words: Sequence[str], found: list[Candidate]) -> list[Candidate]:
        """Stretches of values that have an order: "Monday to Thursday"."""
        ranges = []
        for first, last in pairwise(each for each in found if self._orders[each.column]):
            order, between = self._orders[first.column], words[first.span.end : last.span.start]
            joined = len(between) == 1 and between[0] in word_set("range_joints")
            if joined and {first.values[0], last.values[0]} <= set(order):
                values = tuple(stretch(order, first.values[0], last.values[0]))
                span = Span(first.span.start, last.span.end)
                features = {"form": 1.0, "shared": 1.0, "inferred": 1.0, "ordinary": 0.0}
                ranges.append(replace(first, span=span, features=features, values=values))
        return ranges

    def _misspelt(
        self, words: Sequence[str], spans: list[Span], sure: list[Span], found: list[Candidate]
    ) -> list[Candidate]:
        near = [
            (likeness, span, symbol)
            for span in spans
            if not any(other.holds(span) for other in sure)
            if " ".join(words[span.start : span.end]) not in word_set("small")
            for symbol, likeness in self._spellings.find(words, span)
            if not symbol.guessed
        ]
        near.sort(key=lambda each: (-each[0] - PER_WORD * len(each[1]), each[2].grade != "whole"))
        known = {(each.column, each.values) for each in found}
        added: list[Candidate] = []
        for likeness, span, symbol in near:
            features = {"misspelt": 1, "likeness": (likeness - 0.8) * 5, symbol.grade: 0.5}
            for candidate in self._candidates(words, span, symbol, features):
                slight = candidate.features["ordinary"] and symbol.grade != "whole"
                slight = slight and not (likeness >= LIKE and _is_strange(words, span))
                if (candidate.column, candidate.values) not in known and not slight:
                    known.add((candidate.column, candidate.values))
                    added.append(replace(candidate, chance=1 if likeness >= CLOSE else DOUBTFUL))
            if len(added) >= MOST_MISSPELT:
                break
        return added

    def _synonyms(
        self,
        nearest: list[tuple[Span, float]],
        asked: Sequence[str],
        sure: list[Span],
        found: list[Candidate],
    ) -> list[Candidate]:
        known = {(each.column, each.values[0]) for each in found if len(each.values) == 1}
        told = {each.column for each in found if each.as_written}
        parts = [each for each in found if each.features.get("part") == 1]
        wanting = set(asked) - told  # the reply probably holds a value of these
        ranked = []
        for (name, value), (span, cosine) in zip(self._meanings.values, nearest, strict=True):
            few = len(self._columns[name].values) <= FEW and name not in told
            rank = cosine + 0.25 * (name in wanting) + 0.1 * few
            longer = (each.span for each in parts if each.column == name and each.span != span)
            is_inner = any(other.holds(span) for other in longer)
            if rank >= NEAR and (name, value) not in known and not is_inner:
                ranked.append((rank, name, value, span))
        ranked.sort(reverse=True)
        added: list[Candidate] = []
        for _, name, value, span in ranked:
            if len(added) < MOST_SYNONYMS and not any(span.overlaps(other) for other in sure):
                nearest_one = all(each.column != name for each in added)
                features = {"synonym": 1.0, "nearest": nearest_one}
                text = f"{self._columns[name].label} {value}"
                added.append(Candidate("value", span, text, features, name, (value,), chance=GUESS))
        return added


def _has_other_numbers(words: Sequence[str], candidate: Candidate) -> bool:
    """Whether it is a guess such as "5 inch" for "six inch"."""
    if {"misspelt", "synonym"}.isdisjoint(candidate.features):
        return False
    said, own = set(filter(is_number, words)), split(candidate.values[0])
    is_about_them = any(map(is_number, own[:2]))
    return bool(said) and is_about_them and said.isdisjoint(own)


def _is_strange(words: Sequence[str], span: Span) -> bool:
    """Whether it is one word, which the encoder's vocabulary lacks."""
    return len(span) == 1 and len(encoder().pieces(words[span.start])) > 1


def _is_pronoun(words: Sequence[str], span: Span) -> bool:
    """As in "a small one"."""
    before = words[max(span.start - 2, 0) : span.start]
    is_one = list(words[span.start : span.end]) == ["1"]
    return is_one and len(before) == 2 and before[0] in word_set("pointers")


def _narrows(longer: Candidate, family: Candidate) -> bool:
    """Whether more words name one of a family's values: "San Fran", of all those with "San"."""
    holds = longer.span != family.span and longer.span.holds(family.span)
    one_of_them = longer.column == family.column and set(longer.values) < set(family.values)
    return holds and one_of_them and family.features.get("part") == 1


def _outranks(outer: Span, longer: Symbol, span: Span, symbol: Symbol) -> bool:
    """Whether a longer match leaves no room for one inside it: "York" in "New York"."""
    if outer == span or not outer.holds(span):
        return False
    own_column = {name for name, _ in symbol.values} <= {name for name, _ in longer.values}
    return own_column or symbol.grade != "whole" or symbol.doubt != Doubt.NONE
