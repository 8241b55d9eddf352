"""Everything that a sentence may be about, tied to its words. The scorer says which are meant."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import TypeAlias

from askwise.database.catalogue import Catalogue, Column
from askwise.database.inference.labels import singular
from askwise.database.units import CLOCK, DATE
from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.language.english import Doubt, Symbol, word_set
from askwise.runtime.language.orders import order_of
from askwise.runtime.language.understanding.candidates import Candidate, Span
from askwise.runtime.language.understanding.dates import ordinals
from askwise.runtime.language.understanding.faq import FaqMatcher
from askwise.runtime.language.understanding.lexicon import Lexicon, fixed_phrases
from askwise.runtime.language.understanding.likeness import Meanings, Sense
from askwise.runtime.language.understanding.meaning import absences
from askwise.runtime.language.understanding.mentions import Mentions
from askwise.runtime.language.understanding.numbers import Amount, dimensions_in
from askwise.runtime.language.understanding.on_offer import named_rows, places, with_own_variants
from askwise.runtime.language.understanding.prompt import asked_columns
from askwise.runtime.language.understanding.times import Times
from askwise.runtime.task import Task

Names: TypeAlias = list[tuple[Span, Symbol]]  # the phrases of a sentence that point to columns

MOST_COLUMNS = 12  # that one sentence is read against
FEWER_COLUMNS = 3  # for a recogniser's lower hypotheses
MOST_MENTIONS = 32
MOST_COUNTED = 100
SPARSE = 0.1  # of the rows
BEFORE, AFTER = 3, 2  # within so many words of a mention, a column's name is next to it


class Proposer:
    def __init__(self, catalogue: Catalogue, task: Task, lexicon: Lexicon) -> None:
        self._catalogue, self._columns, self._lexicon = catalogue, catalogue.columns, lexicon
        self._faq = FaqMatcher(task.faq)
        self.meanings = Meanings(catalogue, lexicon.values)
        self._mentions = Mentions(catalogue, lexicon.values, self.meanings)
        self._times = Times(catalogue)
        filled = {name: (column.codes >= 0).mean() for name, column in self._columns.items()}
        self._sparse = {name for name, share in filled.items() if share < SPARSE}
        prices = self._prices = lexicon.quantities.prices
        self._traits = {name: _traits(column, prices) for name, column in self._columns.items()}

    def propose(
        self, words: Sequence[str], prompt: SystemAct, today: date, columns: int = MOST_COLUMNS
    ) -> list[Candidate]:
        """`columns` limits those that the sentence is read against without naming them."""
        sense, asked = Sense(words), asked_columns(prompt)
        names = list(self._lexicon.find_names(words))
        mentions = self._mentions.find(words, sense, asked)
        mentions = with_own_variants(self._catalogue, words, prompt, mentions)
        amounts = list(self._amounts(words, mentions, names))
        # The night in "ninety a night" belongs to the price, and names no column of nights.
        rates = [amount.span for amount in amounts if amount.per]
        names = [name for name in names if not any(rate.holds(name[0]) for rate in rates)]
        for amount in amounts:
            beside = [symbol for span, symbol in names if _side(amount.span, span)]
            named = {name for symbol in beside for name in symbol.columns}
            near = self._likeness_beside(amount.span, sense)
            numbers = self._lexicon.quantities.propose(amount, named.union(asked), near, today.year)
            if _is_size(amount, words):
                numbers = [each for each in numbers if each.column not in self._prices]
            if _is_count(amount, words, mentions):
                expected = named.union(asked if prompt.type == "ask" else ())
                numbers = [n for n in numbers if n.column in expected or self._may_count(n)]
            mentions += numbers
        mentions += list(named_rows(self._catalogue, words, prompt, mentions))
        mentions += self._times.find(words, today)
        del mentions[MOST_MENTIONS:]
        self._note_neighbours(mentions, names, sense)
        found = [*mentions, *self._likely_columns(sense, names, asked, columns)]
        found = [each for each in found if not self._is_far_fetched(each, prompt, asked)]
        for candidate in found:
            candidate.features |= self._traits[candidate.column]
            candidate.features |= self._in_prompt(candidate, prompt, asked)
        return [*found, *places(words, prompt), *self._faq.propose(words)]

    def _is_far_fetched(
        self, candidate: Candidate, prompt: SystemAct, asked: Sequence[str]
    ) -> bool:
        """A column that few rows fill has to be named, asked about, or filled in a row on offer."""
        name = candidate.column
        if candidate.kind == "value" or name not in self._sparse or name in asked:
            return False
        named = {"whole", "part", "form", "named_before", "named_after"} & candidate.features.keys()
        return not named and not any(row.get(name) for row in prompt.listed)

    def _may_count(self, number: Candidate) -> bool:
        """Whether a column might count things that it does not name, unlike a price."""
        column = self._columns[number.column]
        typical = column.numbers[len(column.values) // 2]
        is_small = column.sense == "capacity" or not typical > MOST_COUNTED
        return column.name not in self._prices and is_small

    def _amounts(
        self, words: Sequence[str], mentions: list[Candidate], names: Names
    ) -> Iterator[Amount]:
        written = [m.span for m in mentions if not {"misspelt", "synonym"} & m.features.keys()]
        inside = {at for span in written for at in range(span.start + 1, span.end)}  # "Core i7"
        yield from self._lexicon.numbers.find(words, inside)
        for span, _ in names:  # "the second floor"
            for start in range(max(span.start - 2, 0), span.start):
                if number := ordinals().get(" ".join(words[start : span.start])):
                    yield Amount(Span(start, span.start), number, inferred=True)
                    return

    def _likeness_beside(self, mention: Span, sense: Sense) -> dict[str, float]:
        """For each column, the greatest cosine of its name with a phrase next to a mention."""
        beside = [bool(_side(mention, span)) for span in sense.spans]
        cosines = self.meanings.of_labels @ sense.of_spans[beside].T
        return dict(zip(self._columns, cosines.max(axis=1, initial=0).tolist(), strict=True))

    def _note_neighbours(self, mentions: list[Candidate], names: Names, sense: Sense) -> None:
        """Tell each mention whether the words beside it name its column, or are like its name."""
        cosines = (self.meanings.of_labels @ sense.of_spans.T).tolist()
        by_column = dict(zip(self._columns, cosines, strict=True))
        for mention in mentions:
            features = mention.features
            for span, symbol in names:
                if mention.column in symbol.columns and (side := _side(mention.span, span)):
                    features[f"named_{side}"] = 1
            for span, cosine in zip(sense.spans, by_column[mention.column], strict=True):
                if len(span) == 1 and (side := _side(mention.span, span)):
                    features[f"cosine_{side}"] = max(features.get(f"cosine_{side}", 0), cosine)

    def _likely_columns(
        self, sense: Sense, names: Names, asked: Sequence[str], most: int
    ) -> list[Candidate]:
        by_label = sense.nearest(self.meanings.of_labels)
        by_values = sense.nearest(self.meanings.of_columns)
        overall = (self.meanings.of_labels @ sense.whole).tolist()
        ranked = []
        for place, (name, column) in enumerate(self._columns.items()):
            span, cosine = by_label[place]
            features = {"cosine": cosine, "cosine_values": by_values[place][1]}
            features["cosine_sentence"] = overall[place]
            rank = max(features.values()) + 0.1 * self._traits[name]["price"]
            if own := [(at, symbol) for at, symbol in names if name in symbol.columns]:
                span, symbol = max(own, key=lambda each: (len(each[0]), -each[1].doubt))
                features |= _naming(
                    symbol, inner=any(at != span and at.holds(span) for at, _ in names)
                )
            expected = bool(own) or name in asked
            ranked.append((expected, rank, Candidate("column", span, column.label, features, name)))
        ranked.sort(key=lambda each: each[:2], reverse=True)
        count = min(max(most, sum(expected for expected, _, _ in ranked)), MOST_MENTIONS)
        return [candidate for _, _, candidate in ranked[:count]]

    def _in_prompt(
        self, candidate: Candidate, prompt: SystemAct, asked: Sequence[str]
    ) -> dict[str, float]:
        name, column = candidate.column, self._columns[candidate.column]
        stated = prompt.echo + (() if prompt.rows else prompt.constraints)
        stated = tuple(constraint for constraint in stated if constraint.column == name)
        values = set(candidate.values)
        if candidate.kind == "number":
            values = {column.spell(candidate.number)}
        holding = sum(column.find(row.get(name, "")) in values for row in prompt.listed)
        return {
            "asked": name in asked,
            "column_stated": bool(stated),
            "value_stated": any(values.intersection(each.values) for each in stated),
            "in_one_row": holding == 1,
            "in_several_rows": holding > 1,
        }


def _is_size(amount: Amount, words: Sequence[str]) -> bool:
    """Whether it can be no price: "forty by fifty", "do you have it in a ten?"."""
    start = amount.span.start
    fitted = list(words[max(start - 2, 0) : start]) == ["in", "a"] and not amount.units
    return fitted or any(span.overlaps(amount.span) for span in dimensions_in(words))


def _is_count(amount: Amount, words: Sequence[str], mentions: list[Candidate]) -> bool:
    """Whether it says how many there are of something: "seven seats", "a 30 piece set"."""
    start, end = amount.span.start, amount.span.end
    if amount.units or amount.number > MOST_COUNTED or not words[end:]:
        return False
    if any(each.kind == "value" and each.span.holds(Span(start, end + 1)) for each in mentions):
        return True
    is_bound = start > 0 and words[start - 1] in word_set("before_numbers")  # "under 50 cedis"
    things = singular(words[end]) != words[end] and words[end] not in fixed_phrases()
    things |= any(each.span.start == end and "synonym" not in each.features for each in mentions)
    return words[end] == "people" or (things and not is_bound)


def _side(mention: Span, other: Span) -> str:
    """Which side of a mention some words are on, if they are next to it."""
    if other.start < mention.start:
        return "before" if mention.start - other.end < BEFORE else ""
    return "after" if other.start - mention.end < AFTER and other != mention else ""


def _naming(symbol: Symbol, inner: bool) -> dict[str, float]:
    """The features of a phrase that points to a column."""
    plain = symbol.kind == "column" and symbol.doubt == Doubt.NONE
    return {
        "whole": plain,
        "part": symbol.kind == "column" and not plain,
        "form": symbol.kind != "column",
        "shared": len(symbol.columns) > 1,
        "inside_longer": inner,
        "direction": symbol.number,
    }


def _traits(column: Column, prices: Sequence[str]) -> dict[str, float]:
    yes_or_no = column.polar or (len(column.values) <= 3 and absences(column))
    return {
        "flag" if yes_or_no else column.kind + "_column": 1,
        "name": column.role == "name",
        "only_told": column.role == "answer",
        "price": column.name in prices[:1],
        "ordered": bool(order_of(column)),
        "clock": column.unit == CLOCK,
        "date": column.unit == DATE,
        "minimum": column.sense == "minimum",
        "capacity": column.sense == "capacity",
    }
