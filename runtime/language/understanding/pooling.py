"""Candidates that come to one wish split the scorer's chance for it. Here it is put together."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.database.inference.roles import is_kind
from askwise.runtime.graph import Floats
from askwise.runtime.language.understanding.candidates import USES, Candidate
from askwise.runtime.language.understanding.choices import POSSIBLE
from askwise.runtime.language.understanding.meaning import LIKELY

SAME_ROWS = 0.8  # two values that share so much of their rows are one wish
NESTED = 0.95  # a value with so much of its rows among another's is a part of that
PATCHY = 0.5  # a column that fewer of the rows fill misses many that a value fits
_NONE, _WANT, _REFUSE = map(USES.index, ("none", "want", "refuse"))


def pooled(candidates: Sequence[Candidate], uses: Floats, catalogue: Catalogue) -> Floats:
    """Where two columns say the same, as "dog" is a kind and a species, one of them takes all."""
    uses = uses.copy()
    used = [
        at
        for at, each in enumerate(candidates)
        if each.values and (uses[at, _NONE] < 0.9 or each.column in catalogue.options)
    ]
    for first, second in combinations(sorted(used, key=lambda at: uses[at, _NONE]), 2):
        likelier, other = candidates[first], candidates[second]
        if likelier.column != other.column and likelier.span.overlaps(other.span):
            refused = bool(uses[first, 1:].argmax() + 1 == _REFUSE)
            taker = _taker(likelier, other, refused, catalogue)
            if taker is likelier:
                _merge(uses, first, second)
            elif taker is other:
                _merge(uses, second, first)
    return uses


def _taker(
    likelier: Candidate, other: Candidate, refused: bool, catalogue: Catalogue
) -> Candidate | None:
    """Which of two candidates stands for both, if either does."""
    rows = [_rows(each, catalogue.columns) for each in (likelier, other)]
    shared, sizes = np.all(rows, axis=0).sum(), np.sum(rows, axis=1)
    wider = likelier if sizes[0] >= sizes[1] else other
    names = {likelier.column, other.column}
    same_words = likelier.span == other.span and likelier.as_written and other.as_written
    is_open = same_words and not _is_pointed_at(likelier)  # nothing says which column is meant

    if is_open and names <= set(catalogue.options):  # a few products have "Black" as their size
        return wider
    shelves = [catalogue.columns[name] for name in names if is_kind(catalogue.columns[name])]
    is_patchy = len(shelves) == 2 and any((each.codes >= 0).mean() < PATCHY for each in shelves)
    if is_patchy and likelier.span == other.span and not _is_pointed_at(likelier):
        return wider
    if shared > SAME_ROWS * np.any(rows, axis=0).sum():
        return likelier
    if refused and are_one_word(likelier, other, catalogue):
        return likelier
    if same_words and catalogue.name in names and not refused:
        return likelier if 2 * shared >= sizes.min() else None
    # "No nuts" is about the allergens, and not just the flour. "Italy" is a few wines' region.
    return wider if shared >= NESTED * sizes.min() and (refused or is_open) else None


def _is_pointed_at(candidate: Candidate) -> bool:
    """Whether its column was asked about, or is named beside it."""
    return any(map(candidate.features.get, ("asked", "named_before", "named_after")))


def within_range(candidates: Sequence[Candidate], uses: Floats, catalogue: Catalogue) -> Floats:
    """A bare number goes to a column whose rows it parts: "under 30" is no wine's strength."""
    uses = uses.copy()
    numbers = [at for at, each in enumerate(candidates) if each.kind == "number"]
    inside = [at for at in numbers if _is_inside(candidates[at], catalogue)]
    for at in (at for at in numbers if at not in inside):
        number = candidates[at]
        others = [other for other in inside if candidates[other].span == number.span]
        if others and not (number.features.get("has_unit") or _is_pointed_at(number)):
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
