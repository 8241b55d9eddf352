"""Where the way that a sentence is put overrules the scorer, or casts doubt on it."""

from collections.abc import Mapping, Sequence
from itertools import combinations, filterfalse, takewhile

from msgspec.structs import replace

from askwise.database.catalogue import Catalogue, Column
from askwise.database.heads import ends_in
from askwise.database.inference.labels import singular
from askwise.database.meeting import column_saying
from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.dialogue.thresholds import CERTAIN_FROM
from askwise.runtime.language.english import UNKNOWN, word_set
from askwise.runtime.language.understanding.candidates import DOUBTFUL, GUESS, Span, Use
from askwise.runtime.language.understanding.choices import AKIN, Choice
from askwise.runtime.language.understanding.lexicon import fixed_phrases, is_everyday
from askwise.runtime.language.words import PAUSE, is_number, split

REACH = 4  # words of a phrase that sets a limit
_LIMITS: tuple[Use, ...] = ("at_most", "at_least", "under", "over")


def with_one_value_each(
    taken: list[Choice], columns: Mapping[str, Column], words: Sequence[str]
) -> list[Choice]:
    """A guess is no alternative to a value that was named, unless it is put as one.

    "Chairs that are stackable" are chairs, however like "folding tables" the last word is.
    """
    wanted = [
        each
        for each in taken
        if each.use == "want" and each.candidate.kind == "value"
        if columns[each.candidate.column].kind != "list"
    ]
    joints = word_set("alternatives") | {"and", PAUSE}
    guesses = []
    for first, second in combinations(wanted, 2):
        one, other = first.candidate, second.candidate
        if one.column == other.column and joints.isdisjoint(words[one.span.end : other.span.start]):
            if other.as_written and "synonym" in one.features:
                guesses.append(first)
            if one.as_written and "synonym" in other.features:
                guesses.append(second)
    return [each for each in taken if each not in guesses]


def with_far_guesses_described(
    taken: list[Choice], catalogue: Catalogue, words: Sequence[str]
) -> list[Choice]:
    """Descriptions that have the caller's own word beat a value that is only a little like it."""
    settled = []
    for choice in taken:
        guess = choice.candidate
        said = " ".join(filterfalse(is_everyday, words[guess.span.start : guess.span.end]))
        is_far = "synonym" in guess.features and guess.features.get("cosine", 1) < AKIN
        if is_far and (column := column_saying(catalogue, said)):
            choice = choice._replace(candidate=replace(guess, column=column, values=(said,)))
        settled.append(choice)
    return settled


def with_unnamed_flags_doubted(
    taken: list[Choice], columns: Mapping[str, Column], prompt: SystemAct
) -> list[Choice]:
    """Opposites are near in meaning, so "deciduous" is only a guess about `Evergreen`."""
    settled = []
    for choice in taken:
        candidate = choice.candidate
        is_flag = candidate.kind == "column" and columns[candidate.column].polar
        is_named = "whole" in candidate.features or candidate.column == prompt.slot
        if is_flag and not is_named and choice.use in ("want", "refuse"):
            choice = choice._replace(chance=min(choice.chance, GUESS))
        settled.append(choice)
    return settled


def with_flags_had(
    taken: list[Choice], columns: Mapping[str, Column], words: Sequence[str]
) -> list[Choice]:
    """A yes/no column has no lowest: "the one with the hot tub" is a wish for one."""
    settled = []
    for choice in taken:
        own = choice.candidate
        if own.is_label and columns[own.column].polar and choice.use.startswith("pick_"):
            clause = _clause_before(own.span.start, words)
            use: Use = "want" if word_set("negations").isdisjoint(clause) else "refuse"
            choice = choice._replace(use=use, chance=CERTAIN_FROM)
        settled.append(choice)
    return settled


def without_labels_wanted(taken: list[Choice]) -> list[Choice]:
    """The "parking" of "parking on site" only says which column the value is of."""
    wanted = [each for each in taken if each.use == "want"]
    valued = {each.candidate.column for each in wanted if each.candidate.as_written}
    labels = [
        each for each in wanted if each.candidate.is_label and each.candidate.column in valued
    ]
    return [each for each in taken if each not in labels]


def with_own_counts(taken: list[Choice], words: Sequence[str]) -> list[Choice]:
    """A "two seater" is not every `3 Seater` and `4 Seater`, but a value that the table lacks."""
    settled = []
    for choice in taken:
        own, at = choice.candidate, choice.candidate.span.start
        is_counted = own.features.get("part") and at and is_number(words[at - 1])
        if is_counted and _have_other_counts(own.values, words[at - 1]):
            span = Span(at - 1, own.span.end)
            said = " ".join(words[span.start : span.end])
            choice = choice._replace(candidate=replace(own, span=span, values=(said,)))
        settled.append(choice)
    return settled


def _have_other_counts(values: Sequence[str], count: str) -> bool:
    """Whether each value starts with a number of its own, and none with this one."""
    counts = {split(value)[0] for value in values if value[0].isdigit()}
    return len(counts) == len(values) > 0 and count not in counts


def with_plain_refusals(taken: list[Choice], words: Sequence[str]) -> list[Choice]:
    """A value that follows "not too", "and no" or the like is not wanted."""
    settled = []
    for choice in taken:
        first, second = ["", "", *words[: choice.candidate.span.start]][-2:]
        is_negated = first in word_set("negations") and second in word_set("degrees")
        is_negated |= first in word_set("before_refusals") and second in ("no", "not")
        is_word = choice.candidate.kind == "value" and choice.use == "want"
        settled.append(choice._replace(use="refuse") if is_word and is_negated else choice)
    return settled


def with_invited_values_believed(taken: list[Choice], prompt: SystemAct) -> list[Choice]:
    """After "I do have grey or red", "grey is fine" needs no check."""
    invited = {(each.column, value) for each in prompt.available for value in each.values}
    settled = []
    for choice in taken:
        own = choice.candidate
        is_invited = own.as_written and (own.column, *own.values) in invited
        if is_invited and choice.use == "want" and choice.chance >= GUESS:
            choice = choice._replace(chance=max(choice.chance, CERTAIN_FROM))
        settled.append(choice)
    return settled


def with_hedged_bounds(taken: list[Choice], words: Sequence[str]) -> list[Choice]:
    """A rough amount that is also a limit is that limit: "up to about 50", "roughly 50 at most"."""
    settled = []
    for choice in taken:
        limit = _limit_beside(choice.candidate.span, words) if choice.use == "about" else None
        settled.append(choice._replace(use=limit) if limit else choice)
    return settled


def with_negated_bounds_doubted(taken: list[Choice], words: Sequence[str]) -> list[Choice]:
    """A "below" that is read as it stands, after a "not", may have been meant the other way."""
    settled = []
    for choice in taken:
        clause = _clause_before(choice.candidate.span.start, words)
        if choice.use in ("under", "over") and _is_negated(choice.use, clause):
            choice = choice._replace(chance=min(choice.chance, DOUBTFUL))
        settled.append(choice)
    return settled


def without_limits_named(taken: list[Choice], words: Sequence[str]) -> list[Choice]:
    """A row with "60 HP" in its name is not what "at least sixty horsepower" asks for."""
    return [
        each
        for each in taken
        if not (each.candidate.is_keyword and is_limit(each.candidate.span, words))
    ]


def is_limit(span: Span, words: Sequence[str]) -> bool:
    """Whether some words start with a number that is a bound, or the end of a range."""
    if not is_number(words[span.start]):
        return False
    *_, first, joint = "", "", *words[: span.start]
    if is_number(first) and (joint == "to" or (joint == "and" and "between" in words)):
        return True
    return _limit_beside(Span(span.start + 1, span.end), words) is not None


def with_passing_words_doubted(
    taken: list[Choice], catalogue: Catalogue, words: Sequence[str]
) -> list[Choice]:
    """A caller who wants "saddles" is not sure to want the one row called `Saddle Up Boots`."""
    settled = []
    for choice in taken:
        candidate = choice.candidate
        said = words[candidate.span.start]
        is_one_word = candidate.is_keyword and len(candidate.span) == len(candidate.values) == 1
        if is_one_word and choice.use == "want" and singular(said) != said:
            name = candidate.values[0]
            is_row = catalogue.columns[candidate.column].find(name) is not None
            if is_row and said not in split(name) and not ends_in(name, [said]):
                choice = choice._replace(candidate=replace(candidate, chance=DOUBTFUL))
                choice = choice._replace(chance=min(choice.chance, DOUBTFUL))
        settled.append(choice)
    return settled


def _limit_beside(amount: Span, words: Sequence[str]) -> Use | None:
    """The longest phrase for a limit that comes before the amount's hedge, or ends its clause."""
    hedge = amount.start - 1
    runs = [words[start:hedge] for start in range(max(hedge - REACH, 0), hedge)]
    runs.append(list(takewhile(lambda word: word != PAUSE, words[amount.end :])))
    kinds = [fixed_phrases().get(" ".join(run), UNKNOWN).kind for run in runs]
    return next((limit for kind in kinds for limit in _LIMITS if limit == kind), None)


def _clause_before(at: int, words: Sequence[str]) -> list[str]:
    breaks = word_set("conjunctions") | {PAUSE}
    return list(takewhile(lambda word: word not in breaks, reversed(words[:at])))[::-1]


def _is_negated(bound: str, clause: list[str]) -> bool:
    """Whether a clause ends in a word for that bound, and has a negation which is no answer."""
    endings = (" ".join(clause[-length:]) for length in (1, 2))
    is_plain = any(fixed_phrases().get(each, UNKNOWN).kind == bound for each in endings)
    return is_plain and not (word_set("negations") - {"no"}).isdisjoint(clause)
