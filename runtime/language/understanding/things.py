"""The thing that a sentence asks for, as opposed to what else it says of it."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.database.groups import MARK, describing, members
from askwise.database.inference.labels import stem
from askwise.database.inference.roles import is_shelf
from askwise.database.meeting import rows_meeting
from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.dialogue.thresholds import CERTAIN_FROM
from askwise.runtime.language.english import word_set
from askwise.runtime.language.understanding.candidates import DOUBTFUL
from askwise.runtime.language.understanding.choices import Choice
from askwise.runtime.language.understanding.combining import Chances
from askwise.runtime.language.understanding.lexicon import is_content, is_everyday
from askwise.runtime.language.understanding.meaning import LIKELY
from askwise.runtime.language.understanding.nearness import Nearness
from askwise.runtime.language.understanding.unplaced import Unplaced, goods_in
from askwise.runtime.language.words import is_number, split

LIKE_GOODS = 0.4  # the least cosine of such words with some row's name


def without_wider_names(found: Chances, told: Chances, names: Column | None) -> Chances:
    """A stray word that a wanted name has too is part of that wish, and no alternative to it."""

    def named(act: CallerAct) -> frozenset[str]:
        if names is None or (act.type, act.slot) != ("inform", names.name):
            return frozenset()
        return members(names, act.value or "")

    wanted = frozenset[str]().union(*map(named, told))
    return {act: chance for act, chance in found.items() if wanted.isdisjoint(named(act))}


def idle_purposes(
    taken: list[Choice], catalogue: Catalogue, unplaced: Unplaced, words: Sequence[str]
) -> list[Choice]:
    """A table for the patio is no `Patio Sofa`. What a thing is for can only narrow that thing."""
    wanted = [
        each
        for each in taken
        if each.use == "want" and each.candidate.values
        if _is_name_or_shelf(catalogue.columns[each.candidate.column])
    ]
    purposes = [each for each in wanted if unplaced.is_purpose(each.candidate.span, wanted)]
    things = [each for each in wanted if each not in purposes]

    def rows(choice: Choice) -> NDArray[np.bool_]:
        """With all that have one of its words: a "Case for Nova 8" is not filed as a Nova."""
        own = choice.candidate
        groups = [MARK + word for word in words[own.span.start : own.span.end] if is_content(word)]
        return _rows(catalogue, own.column, own.values) | _rows(catalogue, catalogue.name, groups)

    keywords = [each for each in purposes if each.candidate.column == catalogue.name]
    if not keywords:
        return []
    of_things = np.zeros(len(catalogue), np.bool_)
    for each in things:
        of_things |= rows(each)
    return [each for each in keywords if not (rows(each) & of_things).any()]


def unmatched_measures(
    taken: list[Choice], catalogue: Catalogue, words: Sequence[str]
) -> list[Choice]:
    """One maker puts "150 HP" in its names. That does not show that another has no such motor."""
    wanted = [each for each in taken if each.use == "want" and each.candidate.values]
    makers = [
        each.candidate
        for each in wanted
        if catalogue.columns[each.candidate.column].label == "brand"
    ]
    if not makers:
        return []
    theirs = _rows(catalogue, makers[0].column, makers[0].values)
    return [
        each
        for each in wanted
        if each.candidate.is_keyword and is_number(words[each.candidate.span.start])
        if not (theirs & _rows(catalogue, catalogue.name, each.candidate.values)).any()
    ]


def with_goods_asked_for(chances: Chances, nearness: Nearness, words: Sequence[str]) -> Chances:
    """To a baker, "do you make doughnuts?" is a wish, and "do you have parking?" a question."""
    goods = " ".join(words[at] for at in goods_in(words, "having"))
    is_unanswerable = all(act.type == "request" and not act.slot for act in chances)
    cosines = nearness.of_rows(goods) if goods and chances and is_unanswerable else None
    if cosines is None or cosines.max() < LIKE_GOODS:
        return chances
    return {CallerAct("unknown", value=goods): max(chances.values())}


def without_side_guesses(chances: Chances, catalogue: Catalogue, words: Sequence[str]) -> Chances:
    """Once the thing is known, a guess at where else the shop files it is not worth a question.

    The caller's words still put the rows in order.
    """
    wishes = {
        act: catalogue.columns[act.slot] for act in chances if act.type == "inform" and act.slot
    }
    sure = [
        act for act in wishes if chances[act] >= CERTAIN_FROM and _is_name_or_shelf(wishes[act])
    ]
    if not (catalogue.name and sure and word_set("alternatives").isdisjoint(words)):
        return chances
    is_named = any(act.slot == catalogue.name for act in sure)
    known = _rows(catalogue, sure[0].slot, [act.value for act in sure if act.slot == sure[0].slot])

    def is_needless(act: CallerAct, column: Column) -> bool:
        if column.prose:
            in_names = _rows(catalogue, catalogue.name, [f"{MARK}{act.value}"])
            return chances[act] <= LIKELY or bool(in_names[known].all())
        if chances[act] >= CERTAIN_FROM or not _is_name_or_shelf(column):
            return False
        if column.role == "name" and is_named:
            return "and" not in words
        is_said = set(map(stem, split(act.value or ""))) <= set(map(stem, words))
        is_implied = bool(_rows(catalogue, act.slot, [act.value])[known].all())
        return is_implied or (is_shelf(column) and not is_said)

    needless = [act for act, column in wishes.items() if is_needless(act, column)]
    return {act: chance for act, chance in chances.items() if act not in needless}


def with_suggestion(
    chances: Chances, catalogue: Catalogue, nearness: Nearness, rest: Sequence[str]
) -> Chances:
    """A sentence that names nothing may still describe a row, which is then put to the caller.

    So may one whose last noun is unknown, after a doubtful word of some names: "a hot cocoa".
    `rest` is the sentence without its amounts.
    """
    unknown = split(" ".join(act.value or "" for act in chances if act.type == "unknown"))
    unusual = [
        word for word in rest if word in unknown or (word.isalpha() and not is_everyday(word))
    ]
    if not unusual:
        return chances
    noun = unusual[-1]

    def is_replaced(act: CallerAct) -> bool:
        is_question = act.type == "request" and not act.slot
        is_name = act.type == "inform" and act.slot == catalogue.name
        is_beside = is_name and noun in unknown and not describing([act.value or ""], noun)
        return (is_question or is_beside) and chances[act] < CERTAIN_FROM

    def leaves_open(act: CallerAct) -> bool:
        is_amount = act.type == "inform" and catalogue.columns[act.slot or ""].kind == "number"
        return is_amount or act.type in ("request", "unknown")

    kept = {act: chance for act, chance in chances.items() if not is_replaced(act)}
    names = nearness.names_like(" ".join(rest)) if all(map(leaves_open, kept)) else []
    if not names:
        return chances
    return kept | {CallerAct("inform", catalogue.name, name): DOUBTFUL for name in names}


def _is_name_or_shelf(column: Column) -> bool:
    return column.role == "name" or is_shelf(column)


def _rows(
    catalogue: Catalogue, name: str | None, values: Iterable[str | None]
) -> NDArray[np.bool_]:
    return rows_meeting(catalogue, Constraint(name or "", tuple(filter(None, values))))
