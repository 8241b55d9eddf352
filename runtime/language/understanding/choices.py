"""Which uses of a sentence's candidates are taken, given the scorer's chances."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.runtime.graph import Floats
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
SAME_ROWS = 0.8  # two values that share so much of their rows are one wish
NESTED = 0.95  # a value with so much of its rows among another's is a part of that
KINSHIP = 24  # the log odds that a cosine of 1 with a column's values is worth
AKIN = 0.45  # from this cosine up, words belong to a column whatever the scorer says
_NONE, _WANT, _REFUSE = map(USES.index, ("none", "want", "refuse"))


class Choice(NamedTuple):
    candidate: Candidate
    use: Use
    chance: float
    meant: bool  # whether the candidate is likely to have some use, if not surely this one


def pooled(candidates: Sequence[Candidate], uses: Floats, catalogue: Catalogue) -> Floats:
    """Where two columns say the same ("dog" as a kind and as a species), the likelier takes all.

    A refusal goes to the wider of two: "no nuts" is about the allergens, and not just the flour.
    So does a wish in the words of both, as "Italy" may be a country, and a few rows' region.
    """
    uses, columns = uses.copy(), catalogue.columns
    used = [
        at
        for at, each in enumerate(candidates)
        if each.values and (uses[at, _NONE] < 0.9 or each.column in catalogue.options)
    ]
    for first, second in combinations(sorted(used, key=lambda at: uses[at, _NONE]), 2):
        one, other = candidates[first], candidates[second]
        if one.column != other.column and one.span.overlaps(other.span):
            rows = [_rows(one, columns), _rows(other, columns)]
            shared, sizes = np.all(rows, axis=0).sum(), np.sum(rows, axis=1)
            refused = uses[first, 1:].argmax() + 1 == _REFUSE
            same_rows = shared > SAME_ROWS * np.any(rows, axis=0).sum()
            alike = one.span == other.span and one.as_written and other.as_written
            nested = shared >= NESTED * sizes.min() and (refused or alike)
            wider = (first, second) if sizes[0] >= sizes[1] else (second, first)
            if alike and {one.column, other.column} <= set(catalogue.options):
                _merge(uses, *wider)
            elif same_rows or (refused and are_one_word(one, other, catalogue)):
                _merge(uses, first, second)
            elif alike and catalogue.name in (one.column, other.column) and not refused:
                if 2 * shared >= sizes.min():
                    _merge(uses, first, second)
            elif nested:
                _merge(uses, *wider)
    return uses


def within_range(candidates: Sequence[Candidate], uses: Floats, catalogue: Catalogue) -> Floats:
    """A bare number goes to a column whose rows it parts: "under 30" is no wine's strength."""
    uses = uses.copy()
    told = {"has_unit", "asked", "named_before", "named_after"}
    numbers = [at for at, each in enumerate(candidates) if each.kind == "number"]
    inside = [at for at in numbers if _is_inside(candidates[at], catalogue)]
    for at in (at for at in numbers if at not in inside):
        others = [other for other in inside if candidates[other].span == candidates[at].span]
        if others and not any(map(candidates[at].features.get, told)):
            _merge(uses, min(others, key=lambda other: uses[other, _NONE]), at)
    return uses


def _is_inside(number: Candidate, catalogue: Catalogue) -> bool:
    column = catalogue.columns[number.column]
    highs = column.numbers if column.highs is None else column.highs
    return column.sense != "exact" or bool(column.numbers[0] <= number.number <= np.nanmax(highs))


def are_one_word(one: Candidate, other: Candidate, catalogue: Catalogue) -> bool:
    """Whether two candidates are the same words in a shop's names or options."""
    filed = {one.column, other.column} <= {catalogue.name, *catalogue.options}
    written = {"misspelt", "synonym"}.isdisjoint([*one.features, *other.features])
    return filed and written and one.span == other.span and bool(one.values and other.values)


def _merge(uses: Floats, kept: int, dropped: int) -> None:
    uses[kept, 1:] += uses[dropped, 1:]
    uses[kept, 1:] /= max(uses[kept, 1:].sum(), 1)
    uses[kept, _NONE] = 1 - uses[kept, 1:].sum()
    uses[dropped] = np.arange(len(USES)) == _NONE


def without_inner(
    candidates: Sequence[Candidate], uses: Floats, columns: Mapping[str, Column]
) -> Floats:
    """A wish for a word of a name that was said is for that name: "cake" in "unicorn cake"."""
    uses = uses.copy()
    for place, outer in enumerate(candidates):
        is_name = outer.values and outer.features.get("name")
        if not is_name or "synonym" in outer.features:
            continue
        inner = [
            at
            for at, each in enumerate(candidates)
            if each.values and each.span != outer.span and outer.span.holds(each.span)
        ]
        is_faint = uses[place, _WANT] < POSSIBLE or any(
            len(candidates[at].span) > 1 for at in inner
        )
        if "misspelt" in outer.features and is_faint:
            continue
        if any(_is_kind_of(outer, candidates[at], columns) for at in inner):
            continue
        chance = uses[[place, *inner], _WANT].max()
        if inner and chance >= LIKELY and uses[place, _NONE] + uses[place, _WANT] >= chance:
            uses[place, _NONE] -= chance - uses[place, _WANT]
            uses[place, _WANT] = chance
            uses[inner] = np.arange(len(USES)) == _NONE
    return uses


def _is_kind_of(name: Candidate, kind: Candidate, columns: Mapping[str, Column]) -> bool:
    """Whether some names only say what kind their rows are: "Thai cuisine", unlike "cake stand"."""
    if not (kind.as_written and name.features.get("shared")) or kind.span.end == name.span.end:
        return False
    named, of_kind = _rows(name, columns), _rows(kind, columns)
    return kind.column != name.column and bool(2 * of_kind[named].sum() > named.sum())


def _rows(candidate: Candidate, columns: Mapping[str, Column]) -> NDArray[np.bool_]:
    return columns[candidate.column].meets(Constraint(candidate.column, candidate.values))


def choices(candidates: Sequence[Candidate], scores: Scores, searching: bool) -> Iterator[Choice]:
    wants = zip(candidates, scores.uses[:, _WANT], strict=True)
    told = [each for each, chance in wants if chance >= GUESSED]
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
        elif untold and _is_worth_asking(candidate, chances[likeliest], scores):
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


def _is_worth_asking(candidate: Candidate, chance: float, scores: Scores) -> bool:
    """Whether a value is in the table's own words, or is the likeliest sense of a wish."""
    if candidate.as_written:
        return chance >= AS_WRITTEN
    if candidate.is_keyword:
        is_phrase = len(candidate.span) > 1 and chance >= AS_WRITTEN
        return is_phrase or chance >= FAINT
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
