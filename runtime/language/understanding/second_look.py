"""A second look at doubtful wishes that are in the table's own words.

The scorer's doubt can be about the sentence ("it's black ice out there") or about the table, as
when "black" is one word of a long name, or in a column that few rows fill. Only the first is worth
a question. So the words are scored again as if the table were tidy, and as if it lacked them.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from askwise.runtime.dialogue.thresholds import CERTAIN_FROM
from askwise.runtime.language.understanding.candidates import USES, Candidate, Span
from askwise.runtime.language.understanding.choices import POSSIBLE, Choice
from askwise.runtime.language.understanding.scorer import Scores

Score: TypeAlias = Callable[[Sequence[str], Sequence[Candidate]], Scores]

EXACT = 0.9  # the usual cosine of a value with its own words in a sentence


def with_second_look(
    taken: list[Choice],
    candidates: Sequence[Candidate],
    scores: Scores,
    words: Sequence[str],
    score: Score,
) -> list[Choice]:
    """The same choices, with those made surer that are wishes however the table is."""
    doubtful = [each for each in taken if _is_about_table(each, candidates, scores)]
    if not doubtful:
        return taken
    spans = [each.candidate.span for each in doubtful]
    others = [each for each in candidates if _can_stay(each, spans)]
    tidy = score(words, [*others, *(_as_plain_value(span, words) for span in spans)])
    lacking = score(words, others)

    settled = list(taken)
    for choice, span, uses in zip(doubtful, spans, tidy.uses[len(others) :], strict=True):
        chance = float(uses[USES.index(choice.use)])
        if choice.use == "want":
            chance = min(chance, float(lacking.unplaced[span.start : span.end].max()))
        if chance >= CERTAIN_FROM:
            settled[taken.index(choice)] = choice._replace(chance=chance)
    return settled


def _as_plain_value(span: Span, words: Sequence[str]) -> Candidate:
    """Some words as the whole of a value, in a column that could hold anything."""
    text = " ".join(["features", *words[span.start : span.end]])
    return Candidate("value", span, text, {"whole": 1, "list_column": 1, "cosine": EXACT})


def _is_about_table(choice: Choice, candidates: Sequence[Candidate], scores: Scores) -> bool:
    """Whether a doubt may be the table's doing. Which column or row is meant is for the caller."""
    own = choice.candidate
    is_literal = own.kind == "value" and own.chance == 1 and "misspelt" not in own.features
    if choice.use not in ("want", "refuse") or choice.chance >= CERTAIN_FROM or not is_literal:
        return False
    is_one_row = own.features.get("shared") == 0
    if own.is_keyword and len(own.span) == 1 and is_one_row:
        return False  # one word of one name
    chances = scores.uses[:, USES.index(choice.use)].tolist()
    return not any(
        chance >= POSSIBLE or (own.is_keyword and other.as_written)
        for other, chance in zip(candidates, chances, strict=True)
        if other.kind != "column" and other.column != own.column and other.span.overlaps(own.span)
    )


def _can_stay(candidate: Candidate, spans: list[Span]) -> bool:
    if candidate.kind == "column":
        return True
    return "synonym" not in candidate.features and not any(map(candidate.span.overlaps, spans))
