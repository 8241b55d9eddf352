"""Wishes for words of rows' names, where many shops keep the kind, the colour and all the rest."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from msgspec.structs import replace

from askwise.database.catalogue import Catalogue, Column
from askwise.database.groups import (
    JOINTS,
    MARK,
    SPOKEN_WORD,
    abbreviate,
    all_members,
    mentioning,
    namesakes,
)
from askwise.database.inference.labels import WORD, singular, stem
from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.dialogue.thresholds import CERTAIN_FROM
from askwise.runtime.language.english import word_set
from askwise.runtime.language.understanding.candidates import DOUBTFUL, Candidate
from askwise.runtime.language.understanding.choices import Choice
from askwise.runtime.language.understanding.combining import Chances
from askwise.runtime.language.understanding.meaning import LIKELY
from askwise.runtime.language.understanding.nearness import Nearness
from askwise.runtime.language.understanding.pooling import are_one_word
from askwise.runtime.language.words import is_number

REACH = 3  # words before a value, in which it may be negated


def with_absences_wanted(
    taken: list[Choice], columns: Mapping[str, Column], words: Sequence[str]
) -> list[Choice]:
    """To refuse "sugar" is to want the values that say "sugar free", if most with the word do."""
    settled = []
    for choice in taken:
        candidate = choice.candidate
        if choice.use == "refuse" and _holds_its_negation(candidate, words):
            choice = choice._replace(use="want")
        elif choice.use == "refuse" and candidate.features.get("part") == 1:
            column, thing = columns[candidate.column], singular(_said(candidate, words))
            lacking = re.compile(rf"(?i)\bnon?[ -]{re.escape(thing)}|{re.escape(thing)}s?[ -]free")
            holders = sorted(mentioning(column, thing))
            found = {value: match[0] for value in holders if (match := lacking.search(value))}
            if 2 * len(found) > len(holders):
                named = column.role == "name"
                values = {phrase.lower() for phrase in found.values()} if named else found
                wanted = replace(candidate, values=tuple(sorted(values)))
                choice = choice._replace(candidate=wanted, use="want")
        settled.append(choice)
    return settled


def with_refusals_spread(
    taken: list[Choice], candidates: Sequence[Candidate], catalogue: Catalogue
) -> list[Choice]:
    """Marble may be one product's colour and in another's name, and "no marble" refuses both."""
    return taken + [
        choice._replace(candidate=other)
        for choice in taken
        for other in candidates
        if choice.use == "refuse" and other.column == catalogue.name != choice.candidate.column
        if are_one_word(choice.candidate, other, catalogue)
    ]


def with_words_refused(
    taken: list[Choice], catalogue: Catalogue, words: Sequence[str]
) -> list[Choice]:
    """To refuse a word of some names or variants is to refuse it in the descriptions too."""
    settled = []
    for choice in taken:
        candidate = choice.candidate
        is_filed = candidate.column in (catalogue.name, *catalogue.options)
        is_word = candidate.features.get("part") == 1 or _has_namesakes(candidate, catalogue, words)
        is_word &= is_filed and choice.use == "refuse"
        if is_word and _is_held_by_all(candidate, catalogue.columns[candidate.column], words):
            near = words[max(candidate.span.start - REACH, 0) : candidate.span.start]
            is_plain = not word_set("refusing").isdisjoint(near)
            chance = max(choice.chance, CERTAIN_FROM * is_plain)
            refused = replace(candidate, values=(MARK + _said(candidate, words),))
            choice = choice._replace(candidate=refused, chance=chance)
        settled.append(choice)
    return settled


def joined(
    taken: list[Choice], column: Column | None, words: Sequence[str], nearness: Nearness
) -> tuple[list[Choice], Chances]:
    """Words of names ask for the rows that have them all: "a hybrid Tucson".

    If no row has, those of the name that is nearest in meaning are kept, and an `unknown` act
    tells the caller.
    """
    if column is None or not word_set("alternatives").isdisjoint(words):
        return taken, {}
    parts = [each for each in taken if each.use == "want" and each.candidate.column == column.name]
    if not any("part" in e.candidate.features or e.candidate.features.get("shared") for e in parts):
        return taken, {}
    things = [each for each in parts if "of" not in words[each.candidate.span.end :][:1]] or parts
    containers = [each for each in parts if each not in things]  # as in "a bottle of water"

    def holders(choice: Choice) -> frozenset[str]:
        worded = mentioning(column, _said(choice.candidate, words)) if parts[1:] else ()
        return all_members(column, choice.candidate.values).union(worded)

    nearest = None
    if things[1:]:
        nearest = nearness.nearest(_all_said(parts, words), set().union(*map(holders, things)))
    things_first = sorted(things, key=partial(_standing, words), reverse=True)
    things_first.sort(key=lambda each: nearest not in holders(each))
    kept: list[Choice] = []
    names = frozenset(column.values)
    for each in [*things_first, *containers]:
        if common := names & holders(each):
            kept.append(each)
            names = common
    unmet = [e for e in things if e not in kept and (e.chance > LIKELY or e is things[-1])]
    if not kept or (unmet and _are_several(parts, words)):
        return taken, {}
    keywords = [_keyword(each.candidate, column, words) for each in kept]
    is_group = all(keywords) and len(mentioning(column, " ".join(keywords))) > 1
    values = (_group(column, " ".join(keywords)),) if is_group else tuple(sorted(names))
    candidate = replace(kept[0].candidate, values=values)
    whole = Choice(candidate, "want", min(each.chance for each in kept), meant=True)
    return [whole, *(each for each in taken if each not in parts)], _admission(unmet, parts, words)


def _admission(unmet: list[Choice], parts: list[Choice], words: Sequence[str]) -> Chances:
    """Words that stand together are said back whole. Otherwise just those that were left out."""
    if not unmet:
        return {}
    spans = pairwise(each.candidate.span for each in parts)
    if all(second.start <= first.end for first, second in spans):
        return {CallerAct("unknown", value=_all_said(parts, words)): CERTAIN_FROM}
    return {CallerAct("unknown", value=_all_said(unmet, words)): DOUBTFUL}


def _all_said(choices: list[Choice], words: Sequence[str]) -> str:
    said = (word for each in choices for word in _said(each.candidate, words).split())
    return " ".join(dict.fromkeys(said))


def _standing(words: Sequence[str], choice: Choice) -> tuple[bool, float, int]:
    """A measure never says what a thing is. Of words that are as likely, the later does."""
    start = choice.candidate.span.start
    return not is_number(words[start]), round(choice.chance, 1), start


def _holds_its_negation(candidate: Candidate, words: Sequence[str]) -> bool:
    """Whether the only negation near some words is the value's own: "Without Cushion"."""
    negations = word_set("negations")
    near = words[max(candidate.span.start - REACH, 0) : candidate.span.end]
    negative = [value for value in candidate.values if value.lower().split()[0] in negations]
    is_only_one = sum(word in negations for word in near) == 1
    return bool(negative) and len(negative) == len(candidate.values) and is_only_one


def _has_namesakes(candidate: Candidate, catalogue: Catalogue, words: Sequence[str]) -> bool:
    """Whether it is a name that others hold, as "diet cola" does "cola", and is not on offer."""
    if candidate.column != catalogue.name or candidate.features.get("in_one_row"):
        return False
    return namesakes(catalogue.columns[candidate.column], _said(candidate, words)) is not None


def _is_held_by_all(candidate: Candidate, column: Column, words: Sequence[str]) -> bool:
    """Whether its values have the very words that were said, and not others like them."""
    holders = mentioning(column, _said(candidate, words))
    return bool(holders) and all_members(column, candidate.values) <= holders


def _said(candidate: Candidate, words: Sequence[str]) -> str:
    return " ".join(words[candidate.span.start : candidate.span.end])


def _keyword(candidate: Candidate, column: Column, words: Sequence[str]) -> str:
    """The table's own words for the names that a candidate stands for, if they share any."""
    names = all_members(column, candidate.values)
    is_group = column.find(candidate.values[0]) is None
    said = _said(candidate, words)
    if not is_group and 2 * len(names & mentioning(column, said)) > len(names):
        return said
    first, *rest = abbreviate(column, candidate.values)
    return "" if rest else first.removeprefix(MARK)


def _group(column: Column, words: str) -> str:
    """The words as a name has them, and marked if they could be taken for just one of the names."""
    stems = {stem(word.lower()) for word in WORD.findall(words)}
    name = min(mentioning(column, words))
    example = {stem(WORD.findall(word.lower())[0]): word for word in SPOKEN_WORD.findall(name)}
    kept = [word for each, word in example.items() if each in stems]
    if len(kept) == len(stems):  # the 80 of "80mg" is no word of its own
        words = " ".join(kept[:-1] if kept[1:] and kept[-1].lower() in JOINTS else kept)
    return MARK + words if column.find(words) else words


def _are_several(wanted: Sequence[Choice], words: Sequence[str]) -> bool:
    """Whether they are different things, as in "a mug and a plate"."""
    spans = pairwise(each.candidate.span for each in wanted)
    between = {word for first, second in spans for word in words[first.end : second.start]}
    return "and" in between or not word_set("articles").isdisjoint(between)
