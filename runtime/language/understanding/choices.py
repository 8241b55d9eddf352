"""Which uses of a sentence's candidates are taken, given the scorer's chances."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from askwise.runtime.language.understanding.candidates import USES, Candidate, Use
from askwise.runtime.language.understanding.meaning import LIKELY
from askwise.runtime.language.understanding.scorer import Scores

# The least chances for a use to be taken. A wish in the table's own words is better asked about
# than lost, and a guess is better lost.
AS_WRITTEN, GUESSED = 0.02, 0.6
CHECK = 0.3  # the weight of the scorer, beside the matcher, on one of the shop's own answers
POINTED = 0.2  # for words that fit just one of the rows on offer
POSSIBLE = 0.3  # from this chance up, a use may be part of the rival reading
FAINT = 0.1  # and from this one, it casts doubt on another use of its words
KINSHIP = 24  # the log odds that a cosine of 1 with a column's values is worth
AKIN = 0.45  # from this cosine up, words belong to a column whatever the scorer says
_NONE, _WANT = map(USES.index, ("none", "want"))


class Choice(NamedTuple):
    candidate: Candidate
    use: Use
    chance: float
    meant: bool  # whether the candidate is likely to have some use, if not surely this one


def choices(candidates: Sequence[Candidate], scores: Scores, searching: bool) -> Iterator[Choice]:
    wants = zip(candidates, scores.uses[:, _WANT], strict=True)
    told = [each for each, chance in wants if chance >= GUESSED]
    used = zip(candidates, 1 - scores.uses[:, _NONE], strict=True)
    told += [each for each, chance in used if each.kind == "number" and chance >= GUESSED]
    for candidate, row in zip(candidates, scores.uses.tolist(), strict=True):
        chances = dict(zip(USES, row, strict=True))
        lacks, chances["lacks"] = chances["lacks"], 0  # `lacking_column` weighs that use
        # Whether a bound takes in its own number is too slight a doubt to ask the caller about.
        for loose, strict in (("at_least", "over"), ("at_most", "under")):
            stronger, weaker = sorted((loose, strict), key=chances.__getitem__, reverse=True)
            chances[stronger] += chances[weaker]
            chances[weaker] = 0
        likeliest = max(candidate.uses[1:], key=chances.__getitem__)
        offered = candidate.features.get("in_one_row") or candidate.features.get("in_several_rows")
        seeks = searching or (not offered and chances[likeliest] >= FAINT)
        untold = seeks and likeliest in ("want", "refuse") and _is_untold(candidate, told)
        if candidate.kind == "faq":
            chances[likeliest] = candidate.chance ** (1 - CHECK) * chances[likeliest] ** CHECK
            meant = chances[likeliest] >= POSSIBLE
        elif untold and _is_worth_asking(candidate, chances[likeliest], scores, alone=not told):
            meant = True
            chances[likeliest] = max(chances[likeliest], LIKELY)  # so that it is confirmed
        elif likeliest in ("pick", "refer") and candidate.features.get("in_one_row"):
            meant = 1 - chances["none"] >= POINTED
            chances[likeliest] = max(chances[likeliest], LIKELY * meant)
        elif candidate.kind == "number":  # the doubt may only be about its column
            same = [each.kind == "number" and each.span == candidate.span for each in candidates]
            unused = scores.uses[same, _NONE]
            leads = chances["none"] <= max(unused.min(), LIKELY)
            meant = bool(leads and (1 - unused).sum() >= LIKELY)
            chances[likeliest] = max(chances[likeliest], POSSIBLE * meant)
        elif _is_guess(candidate, likeliest):
            meant = chances[likeliest] >= GUESSED
        else:
            meant = chances["none"] + lacks < LIKELY
        ceiling = 1 if candidate.kind == "faq" else candidate.chance
        for use in candidate.uses[1:]:
            needs_belief = use == "ask" or (use == "refuse" and _is_guess(candidate, use))
            if chances[use] >= FAINT and (meant or not needs_belief):
                chance = min(chances[use], ceiling)
                yield Choice(candidate, use, chance, meant and chance >= POSSIBLE)


def lacking_column(
    candidates: Sequence[Candidate], scores: Scores, kinship: Mapping[str, float]
) -> tuple[str, float]:
    """The column that would hold some words if the table had them, or none, and how surely."""
    chances = scores.uses[:, USES.index("lacks")].tolist()
    lacks = {c.column: p for c, p in zip(candidates, chances, strict=True) if _is_worded(c)}
    if not lacks:
        return "", 1
    name = max(lacks, key=lambda name: math.log(lacks[name] + 1e-6) + KINSHIP * kinship[name])
    total = min(sum(lacks.values()), 1)
    if any(each.column == name and each.features.get("name") for each in candidates):
        fits = lacks[name] >= POSSIBLE  # any strange word is like a name
    else:
        fits = total >= POSSIBLE or kinship[name] >= AKIN
    return (name, max(total, LIKELY * (lacks[name] >= POSSIBLE))) if fits else ("", 1)


def _is_worded(candidate: Candidate) -> bool:
    """Whether it is a column whose values are words."""
    kinds = {"category_column", "list_column", "text_column"}
    return candidate.kind == "column" and not kinds.isdisjoint(candidate.features)


def _is_untold(candidate: Candidate, told: Sequence[Candidate]) -> bool:
    """Whether no surer wish has its words or its column. Those of a name or a list may add up."""
    several = candidate.features.get("name") or candidate.features.get("list_column")
    return not any(
        other.span.overlaps(candidate.span) or (other.column == candidate.column and not several)
        for other in told
    )


def _is_worth_asking(candidate: Candidate, chance: float, scores: Scores, alone: bool) -> bool:
    """Whether a value is in the table's own words, or is the likeliest sense of a wish."""
    if candidate.is_keyword and candidate.chance < 1:  # the thesaurus fits some name to most words
        return chance >= POSSIBLE
    if candidate.as_written or candidate.kind == "period":  # the "evening" of "Tuesday evening"
        return chance >= AS_WRITTEN
    if candidate.is_keyword:  # beside another wish it may well be idle, as in "Thai cuisine"
        return chance >= (FAINT if alone else POSSIBLE)
    if candidate.features.get("part") == 1 and not candidate.features.get("ordinary"):
        return chance >= FAINT
    unplaced = float(scores.unplaced[candidate.span.start : candidate.span.end].mean())
    least = GUESSED if "synonym" in candidate.features else LIKELY
    return candidate.kind == "value" and chance > unplaced and chance + unplaced >= least


def _is_guess(candidate: Candidate, use: Use) -> bool:
    """Whether only the meaning of some words speaks for a wish or a question."""
    if candidate.kind != "column":
        return "synonym" in candidate.features
    return "whole" not in candidate.features and use in ("want", "refuse", "ask")


def conflict(one: Choice, other: Choice) -> bool:
    """A candidate has one use, and some words stand for one thing."""
    if one.candidate is other.candidate:
        return True
    if all(each.use == "want" and each.candidate.is_keyword for each in (one, other)):
        return False  # they narrow each other
    kinds = {one.candidate.kind, other.candidate.kind}
    if "faq" in kinds:
        return False
    if "column" in kinds:  # "no accidents" is about the column, or about a value with that word
        same_wish = one.candidate.column == other.candidate.column and len(kinds) > 1
        if not (same_wish and {one.use, other.use} <= {"want", "refuse"}):
            return False
    return one.candidate.span.overlaps(other.candidate.span)


def _agree(one: Choice, other: Choice) -> bool:
    """Whether both come to much the same rows: a name, and all the names that hold it."""
    first, second = one.candidate, other.candidate
    are_names = first.features.get("name") and second.features.get("name")
    return bool(are_names and one.use == other.use and set(first.values) & set(second.values))


def compatible(ranked: list[Choice]) -> list[Choice]:
    kept: list[Choice] = []
    for choice in ranked:
        if not any(conflict(choice, other) for other in kept):
            kept.append(choice)
    return kept


def contested(choice: Choice, others: list[Choice]) -> Choice:
    """A choice's chance, shared with the others that claim its words."""
    opposed = (other for other in others if conflict(choice, other) and not _agree(choice, other))
    rivals = sum(other.chance for other in opposed)
    share = choice.chance / max(choice.chance + rivals, 1)
    return choice._replace(chance=min(share, max(1 - rivals, LIKELY)))
