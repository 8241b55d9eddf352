"""The words of a sentence that no candidate stands for. A wish among them must not be lost."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby, takewhile
from typing import TypeAlias

from askwise.database.catalogue import Catalogue
from askwise.database.inference.labels import stem
from askwise.database.units import symbol
from askwise.runtime.dialogue.thresholds import CERTAIN_FROM
from askwise.runtime.graph import Floats
from askwise.runtime.language.english import word_set
from askwise.runtime.language.understanding.candidates import USES, Candidate, Span
from askwise.runtime.language.understanding.choices import Choice
from askwise.runtime.language.understanding.lexicon import is_content, is_everyday, row_words
from askwise.runtime.language.understanding.meaning import LIKELY
from askwise.runtime.language.understanding.scorer import Scores
from askwise.runtime.language.words import PAUSE

# Scores some words again, with these candidates after those that the table gives.
Rescorer: TypeAlias = Callable[[Sequence[str], Sequence[Candidate]], Scores]

ASIDE = 0.7  # under this chance, words in a clause of their own are taken for small talk
PURPOSE_REACH = 3  # words after a "for"
HINTED = 0.15  # beside a wish, an unusual word so likely to be one is not dropped unsaid


class Unplaced:
    """`tagged` is the scorer's chance, for each word, that it is a wish with no candidate."""

    def __init__(
        self, catalogue: Catalogue, words: Sequence[str], tagged: Floats, score: Rescorer
    ) -> None:
        self._words, self._tagged, self._score = words, tagged.copy(), score
        self._nouns = row_words(catalogue)
        labels = (word for each in catalogue.columns.values() for word in each.label.split())
        self._known = {
            stem(word.lower()) for word in (*self._nouns, *labels, *word_set("refusing"))
        }
        breaks = word_set("conjunctions") | {PAUSE}
        self._clauses = list(accumulate(word in breaks for word in words))
        self.goods = goods_in(words)
        self._tagged[self.goods] = self._tagged[self.goods].clip(CERTAIN_FROM)

    def wishes(self, taken: list[Choice], labels: list[Span]) -> Iterator[tuple[Span, float]]:
        """The runs of words that are likely to be a wish, without a column's name at their end."""
        mentioned = [each.candidate.span for each in taken if each.candidate.kind != "column"]
        for run in _runs((self._tagged >= LIKELY).tolist()):
            content = [at for at in range(run.start, run.end) if is_content(self._words[at])]
            if content[1:] and Span(content[-1], content[-1] + 1) in labels:  # "halal food"
                content.pop()
            if not self._nouns.issuperset(self._words[at] for at in content):
                span = Span(content[0], content[-1] + 1)
                is_number = self._words[span.end - 1].isdigit()
                is_count = is_number and any(other.start == span.end for other in mentioned)
                if not is_count and not any(span.overlaps(other) for other in mentioned):
                    yield span, float(self._tagged[content].mean())

    def skipped(self, used: list[Span]) -> list[Span]:
        """The runs of unusual words that have no use."""
        flags = [
            word.isalpha() and not is_everyday(word) and not self._is_known(word)
            for word in self._words
        ]
        for span in used:
            flags[span.start : span.end] = [False] * len(span)
        return _runs(flags)

    def hint(self, span: Span, taken: list[Choice], fits: bool) -> float:
        """The chance that skipped words are part of a wish in their clause: "a new ute".

        They `fit` if some row that the caller wants has them in its name.
        """
        wanted = [each.candidate.span for each in taken if each.use == "want"]
        if not self._shares_clause(span, wanted):
            return 0
        chance = float(self._tagged[span.start : span.end].max())
        if chance >= HINTED:
            return chance
        fits &= not self.is_purpose(span, taken)
        return HINTED * (fits or any(self._stands_alone(span, each) for each in wanted))

    def refusal(self, span: Span) -> float:
        """The chance that skipped words are refused, which the scorer says only of a candidate."""
        if word_set("refusing").isdisjoint(self._words[: span.start]):
            return 0
        text = " ".join(["ingredients", *self._words[span.start : span.end]])
        supposed = Candidate("value", span, text, {"whole": 1, "list_column": 1})
        return float(self._score(self._words, [supposed]).uses[-1, USES.index("refuse")])

    def is_refused(self, span: Span) -> bool:
        """Whether a "no" that is no answer stands just before it: "I said no snake skin"."""
        return span.start > 1 and self._words[span.start - 1] in ("no", "without")

    def is_purpose(self, span: Span, taken: list[Choice]) -> bool:
        """Whether it says what a wish is for: "beef for burgers", unlike "I came for beef"."""
        wished = self._tagged >= LIKELY
        for each in taken:
            wished[each.candidate.span.start : each.candidate.span.end] |= each.use == "want"
        return any(
            self._words[at] == "for" and wished[at - 1] and self._words[at - 1] not in self._nouns
            for at in range(max(span.start - PURPOSE_REACH, 1), span.start)
            if self._clauses[at] == self._clauses[span.start]
        )

    def is_container(self, span: Span, taken: list[Choice]) -> bool:
        """As the "jar" is in "a jar of honey"."""
        contents = {each.candidate.span.start for each in taken if each.use == "want"}
        return span.end + 1 in contents and self._words[span.end] == "of"

    def is_aside(self, span: Span, chance: float, taken: list[Choice]) -> bool:
        """Whether some words are a doubtful wish, in a clause of their own beside surer ones."""
        others = [each.candidate.span for each in taken]
        return chance < ASIDE and bool(others) and not self._shares_clause(span, others)

    def _is_known(self, word: str) -> bool:
        return stem(word) in self._known or symbol(word) is not None

    def _shares_clause(self, span: Span, others: Sequence[Span]) -> bool:
        return any(self._clauses[each.start] == self._clauses[span.start] for each in others)

    def _stands_alone(self, noun: Span, wish: Span) -> bool:
        """Whether a noun is a wish without the one before it: "a port", from "a French port"."""
        if wish.end != noun.start:
            return False
        tagged = self._score([*self._words[: wish.start], *self._words[wish.end :]], ()).unplaced
        return bool(tagged[wish.start : wish.start + len(noun)].max() >= LIKELY)


def goods_in(words: Sequence[str], verbs: str = "selling") -> list[int]:
    """The places of the words after "do you sell", which are a wish and no question."""
    for at in range(1, len(words)):
        if words[at - 1] == "you" and words[at] in word_set(verbs):
            start = at + 1 + ("".join(words[at + 1 : at + 2]) in word_set("determiners"))
            return list(takewhile(lambda at: _is_goods(words[at]), range(start, len(words))))
    return []


def _is_goods(word: str) -> bool:
    return is_content(word) and word not in ("anything", "something")


def as_written(words: Sequence[str], text: str) -> str:
    """Some words with the capitals and hyphens that the caller's text gave them.

    A name keeps its first word, however common: "New Zealand".
    """
    run = r"[\W_]{0,3}".join(map(re.escape, words))
    written = re.search(rf"(?<=[a-z] )[A-Z][a-z]+ (?=[A-Z])(?i:{run})|(?i:{run})", text)
    return written[0] if written else " ".join(words)


def _runs(flags: Sequence[bool]) -> list[Span]:
    groups = (list(run) for flag, run in groupby(range(len(flags)), flags.__getitem__) if flag)
    return [Span(run[0], run[-1] + 1) for run in groups]
