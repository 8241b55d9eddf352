"""From the scorer's chances to caller acts: the likeliest reading, and a rival if there is one."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from askwise.database.catalogue import Catalogue
from askwise.runtime.dialogue.acts import CallerAct, SystemAct
from askwise.runtime.language.english import word_set
from askwise.runtime.language.understanding.candidates import USES, Candidate, Span, Use
from askwise.runtime.language.understanding.combining import (
    with_additions,
    with_second_thoughts,
    without_gaps,
)
from askwise.runtime.language.understanding.lexicon import is_everyday
from askwise.runtime.language.understanding.meaning import LIKELY, ActMaker, Reading, intended
from askwise.runtime.language.understanding.scorer import Scores

# The least chances for a use to be taken. A wish in the table's own words is better asked about
# than lost, and a guess is better lost.
AS_WRITTEN, GUESSED, FAQ = 0.02, 0.6, 0.4
POSSIBLE = 0.25  # from this chance up, a use may be part of the rival reading


class Choice(NamedTuple):
    candidate: Candidate
    use: Use
    chance: float
    meant: bool  # whether the candidate is likely to have some use, if not surely this one


class Interpretation:
    """One sentence's."""

    def __init__(
        self, catalogue: Catalogue, prompt: SystemAct, text: str, words: Sequence[str]
    ) -> None:
        self._columns, self._prompt = catalogue.columns, prompt
        self._text, self._words = text, words
        self._meaning = ActMaker(catalogue, prompt)

    def readings(self, candidates: Sequence[Candidate], scores: Scores) -> list[Reading]:
        """The rival reading holds only the acts in which it differs."""
        found = _choices(candidates, scores, searching=not self._prompt.rows)
        choices = sorted(found, key=lambda choice: -choice.chance)
        best = _compatible([choice for choice in choices if choice.meant])
        runners_up = [choice for choice in choices if choice not in best]
        first = self._reading([_contested(each, runners_up) for each in best], scores)
        if not runners_up:
            return [first]
        second = self._reading(_compatible([_contested(runners_up[0], best), *best]), scores)
        chances = dict(zip(second.acts, second.certainty, strict=True))
        own = {act: chance for act, chance in chances.items() if act not in first.acts}
        return [first, Reading(tuple(own), tuple(own.values()))] if own else [first]

    def _reading(self, choices: list[Choice], scores: Scores) -> Reading:
        choices = sorted(choices, key=lambda choice: choice.candidate.span)
        mentioned = [each.candidate.span for each in choices if each.candidate.kind != "column"]
        unplaced = list(self._unplaced(scores, mentioned))
        row = next(self._rows_referred_to(choices), None)
        chances: dict[CallerAct, float] = {}
        for candidate, use, chance, _ in choices:
            acts = self._meaning.acts(candidate, use, row)
            if use == "lacks" and unplaced:
                span, tagged = unplaced.pop(0)
                acts = [CallerAct("inform", candidate.column, self._as_written(span))]
                chance = min(chance, tagged)
                mentioned.append(span)
            for act in acts:
                chances[act] = max(chance, chances.get(act, 0))
        for span, chance in unplaced:
            chances[CallerAct("unknown", value=self._as_written(span))] = chance
        chances = with_additions(chances, self._columns, self._prompt, self._words)
        for name in dict.fromkeys(act.slot for act in chances if act.slot and act.op):
            chances = without_gaps(chances, self._columns[name])
        said = " ".join(self._text.split())
        chances = intended(scores.intents, chances, self._meaning, said, row)
        chances = with_second_thoughts(chances, self._prompt, self._words)
        used = [*mentioned, *(span for span, _ in unplaced), *(c.candidate.span for c in choices)]
        # Rounding hides the last bits, in which two kinds of processor may differ.
        certainty = tuple(round(chance, 2) for chance in chances.values())
        about_table = any(act.slot or act.type == "unknown" for act in chances)
        return Reading(tuple(chances), certainty, self._skipped(used) if about_table else ())

    def _rows_referred_to(self, choices: list[Choice]) -> Iterator[int]:
        for candidate, use, *_ in choices:
            if use == "refer" and (place := self._meaning.place(candidate)):
                yield place

    def _unplaced(self, scores: Scores, mentioned: list[Span]) -> Iterator[tuple[Span, float]]:
        """The runs of words that are a wish for something that was not proposed."""
        tagged = enumerate(scores.unplaced >= LIKELY)
        for is_wish, run in groupby(tagged, key=lambda each: each[1]):
            places = [at for at, _ in run if is_wish]
            content = [at for at in places if self._words[at] not in word_set("small") | {","}]
            if content:
                span = Span(content[0], content[-1] + 1)
                if not any(span.overlaps(other) for other in mentioned):
                    yield span, float(scores.unplaced[content].mean())

    def _skipped(self, used: list[Span]) -> tuple[str, ...]:
        def is_skipped(at: int) -> bool:
            in_use = any(span.start <= at < span.end for span in used)
            return not in_use and self._words[at].isalpha() and not is_everyday(self._words[at])

        runs = groupby(range(len(self._words)), key=is_skipped)
        return tuple(" ".join(self._words[at] for at in run) for skipped, run in runs if skipped)

    def _as_written(self, span: Span) -> str:
        """Some words with the capitals and hyphens that the caller's text gave them."""
        words = self._words[span.start : span.end]
        written = re.search(r"[\W_]{0,3}".join(map(re.escape, words)), self._text, re.IGNORECASE)
        return written[0] if written else " ".join(words)


def _choices(candidates: Sequence[Candidate], scores: Scores, searching: bool) -> Iterator[Choice]:
    for candidate, row in zip(candidates, scores.uses.tolist(), strict=True):
        chances = dict(zip(USES, row, strict=True))
        # Whether a bound takes in its own number is too slight a doubt to ask the caller about.
        for loose, strict in (("at_least", "over"), ("at_most", "under")):
            stronger, weaker = sorted((loose, strict), key=chances.__getitem__, reverse=True)
            chances[stronger] += chances[weaker]
            chances[weaker] = 0
        likeliest = max(candidate.uses[1:], key=chances.__getitem__)
        if candidate.kind == "faq":
            meant = chances[likeliest] >= FAQ
        elif _is_guess(candidate, likeliest):
            meant = chances[likeliest] >= GUESSED
        elif searching and candidate.as_written and likeliest == "want":
            meant = chances[likeliest] >= AS_WRITTEN
            chances[likeliest] = max(chances[likeliest], LIKELY * meant)  # so that it is confirmed
        else:
            meant = chances["none"] < LIKELY
        for use in candidate.uses[1:]:
            if chances[use] >= POSSIBLE:
                yield Choice(candidate, use, chances[use], meant)


def _is_guess(candidate: Candidate, use: Use) -> bool:
    """Whether only the meaning of some words speaks for a wish."""
    unnamed = candidate.kind == "column" and "whole" not in candidate.features
    return (
        use == "lacks" or "synonym" in candidate.features or (unnamed and use in ("want", "refuse"))
    )


def _conflict(one: Choice, other: Choice) -> bool:
    """A candidate has one use, and some words stand for one thing."""
    if one.candidate is other.candidate:
        return True
    kinds = {one.candidate.kind, other.candidate.kind}
    if "faq" in kinds:
        return kinds == {"faq"}
    if "column" in kinds:  # "no accidents" is about the column, or about a value with that word
        same_wish = one.candidate.column == other.candidate.column and len(kinds) > 1
        if not (same_wish and {one.use, other.use} <= {"want", "refuse"}):
            return False
    return one.candidate.span.overlaps(other.candidate.span)


def _compatible(choices: list[Choice]) -> list[Choice]:
    kept: list[Choice] = []
    for choice in choices:
        if not any(_conflict(choice, other) for other in kept):
            kept.append(choice)
    return kept


def _contested(choice: Choice, others: list[Choice]) -> Choice:
    """A choice's chance, shared with the others that claim its words."""
    total = choice.chance + sum(other.chance for other in others if _conflict(choice, other))
    return choice._replace(chance=choice.chance / max(total, 1))
