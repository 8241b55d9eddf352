"""Acts of one sentence that only make sense together."""

from collections.abc import Container, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Literal, TypeAlias

import numpy as np
from msgspec.structs import replace

from askwise.database.catalogue import Column, Constraint
from askwise.runtime.dialogue.acts import CallerAct, SystemAct
from askwise.runtime.dialogue.thresholds import CERTAIN_FROM
from askwise.runtime.language.english import UNKNOWN, word_set
from askwise.runtime.language.understanding.candidates import DOUBTFUL
from askwise.runtime.language.understanding.lexicon import fixed_phrases
from askwise.runtime.language.understanding.meaning import ActMaker
from askwise.runtime.language.understanding.prompt import wants_yes_or_no
from askwise.runtime.language.words import PAUSE, split

Chances: TypeAlias = dict[CallerAct, float]  # in the order of the sentence

REACH = 5  # words after a negation that it bears on
MOST_LISTED = 24  # values that may stand in for a wish with a gap in it


def with_additions(
    chances: Chances,
    alternatives: Container[CallerAct],
    columns: Mapping[str, Column],
    prompt: SystemAct,
    words: Sequence[str],
) -> Chances:
    """Mark the values that are wanted as well as others: "a garden and a lift", "HP too"."""
    adding = not word_set("additions").isdisjoint(words) or words[-1] in word_set("last_additions")
    held = {each.column for each in (*prompt.echo, *prompt.constraints) if each.values}
    one_will_do = not word_set("alternatives").isdisjoint(words)
    marked, told = {}, set()
    for act, chance in chances.items():
        if act.type == "inform" and act.slot and not act.op:
            listed = columns[act.slot].kind == "list" and not (one_will_do or act in alternatives)
            follows = act.slot in told or words[0] == "and"
            act = replace(
                act, also=(adding and act.slot in held) or (listed and (adding or follows))
            )
            told.add(act.slot)
        marked[act] = chance
    return marked


def with_absences(chances: Chances, columns: Mapping[str, Column], words: Sequence[str]) -> Chances:
    """A column may be named for what its rows lack, so that "without gluten" is a yes.

    A wish that names the thing, and neither its absence nor a refusal of it, is in doubt.
    """
    settled = {}
    for act, chance in chances.items():
        column = columns.get(act.slot or "") if act.type == "inform" else None
        if column and column.polar and (at := _thing_lacked(column, words)) is not None:
            refused = not word_set("negations").isdisjoint(words[max(at - REACH, 0) : at])
            yes = column.find("yes") or "yes"
            if refused != (act.value == yes):
                act, chance = replace(act, value=yes), min(chance, DOUBTFUL)
        settled[act] = chance
    return settled


def _thing_lacked(column: Column, words: Sequence[str]) -> int | None:
    """Where a sentence has what "gluten free" or "free entry" is without, and not the "free"."""
    label = split(column.label)
    if len(label) < 2 or "free" in words:
        return None
    if label[0] == "free":
        places = (at for at, word in enumerate(words) if word in word_set("charges"))
    elif label[-1] == "free" or label[0] in ("no", "non"):
        thing = label[0] if label[-1] == "free" else label[1]
        places = (at for at, word in enumerate(words) if word[:4] == thing[:4])
    else:
        return None
    return next(places, None)


def with_haste(chances: Chances, prompt: SystemAct, words: Sequence[str]) -> Chances:
    """A caller who asks "what is your cheapest?" wants an answer, and no more questions."""
    preferred = [act for act in chances if act.type == "prefer"]
    asks = words[0] in word_set("asking") or "just" in words
    if not (preferred and asks) or prompt.rows:
        return chances
    if any(word.endswith("est") for word in words):  # a superlative leaves no doubt
        chances = chances | dict.fromkeys(preferred, 1.0)
    return chances | {CallerAct("show"): 1.0}


def with_repetition(
    chances: Chances, prompt: SystemAct, words: Sequence[str], sought: str
) -> Chances:
    """A wish that is said again, to the question whether it was meant, is no longer in doubt.

    After a no, it was a wrong guess at the `sought` words, which the table therefore lacks.
    """
    if prompt.type != "confirm" or not prompt.constraints:
        return chances
    asked = prompt.constraints[0]
    if asked.negated:
        return _with_refusal_repeated(chances, asked, words)
    again = chances.keys() & {CallerAct("inform", asked.column, value) for value in asked.values}
    no = CallerAct("no")
    is_negative = any(fixed_phrases().get(word, UNKNOWN).kind in ("no", "refuse") for word in words)
    if words[0] == "no" and any(chances[act] <= DOUBTFUL for act in again):
        refusal = {no: 1.0} | ({CallerAct("unknown", value=sought): CERTAIN_FROM} if sought else {})
        return refusal | {act: chances[act] for act in chances if act not in {no, *again}}
    if not again or (is_negative and chances.get(no, 0) >= CERTAIN_FROM):
        return chances
    return {act: 1.0 if act in again else chance for act, chance in chances.items() if act != no}


def _with_refusal_repeated(chances: Chances, asked: Constraint, words: Sequence[str]) -> Chances:
    """To "Did you mean not red?", "no red" agrees, unlike "no, red"."""
    own = set(split(" ".join(asked.values)))
    refused = {after for word, after in pairwise(words) if word == "no"} & own
    if not refused:
        return chances
    others = {
        act: chance
        for act, chance in chances.items()
        if act.type not in ("yes", "no") and act.slot != asked.column
        if act.type == "deny" or refused.isdisjoint(split(act.value or ""))
    }
    return {CallerAct("deny", asked.column, value): 1.0 for value in asked.values} | others


def with_second_thoughts(chances: Chances, prompt: SystemAct, words: Sequence[str]) -> Chances:
    """To "Anything else?", a no or a goodbye keeps the pick, but not with "that's wrong"."""
    no = CallerAct("no")
    if prompt.type != "answer" or not chances.keys() & {no, CallerAct("bye")}:
        return chances
    if _kinds_of_phrase(words).isdisjoint({"refuse", "rethink"}):
        return chances
    others = {act: chance for act, chance in chances.items() if act.type not in ("no", "select")}
    return {CallerAct("back"): 1.0} | others


def with_plain_ends(chances: Chances, meaning: ActMaker, words: Sequence[str]) -> Chances:
    """A first "no," to a question that takes one, or a last "bye", counts in any sentence."""
    prompt = meaning.prompt
    opening: Literal["yes", "no"] = "yes" if words[0] == "yes" else "no"
    if not chances and prompt.slot and tuple(words[:2]) == (opening, PAUSE):
        answer = meaning.answer(opening)
        if answer.slot and "needless" in _kinds_of_phrase(words):
            return {CallerAct("dontcare", answer.slot): CERTAIN_FROM}
        if answer.slot or wants_yes_or_no(prompt):
            return {answer: CERTAIN_FROM}
    if words[-1] in ("bye", "goodbye") and words[-2:-1] != ["say"]:
        return chances | {CallerAct("bye"): max(chances.get(CallerAct("bye"), 0), CERTAIN_FROM)}
    return chances


def without_false_goodbye(chances: Chances, prompt: SystemAct, words: Sequence[str]) -> Chances:
    """Only after "Anything else?" does "yes, that's it" end the call.

    Nor does a pick end it without a word of farewell: "never mind, I'll take it".
    """
    if CallerAct("bye") not in chances:
        return chances
    agrees = prompt.type != "answer" and CallerAct("yes") in chances
    is_false = agrees and " ".join(words).endswith(tuple(word_set("finished")))
    picks = any(act.type == "select" for act in chances)
    is_false |= picks and "bye" not in _kinds_of_phrase(words)
    return {act: chance for act, chance in chances.items() if not is_false or act.type != "bye"}


def _kinds_of_phrase(words: Sequence[str]) -> set[str]:
    runs = (" ".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2))
    return {fixed_phrases().get(run, UNKNOWN).kind for run in runs}


def without_gaps(chances: Chances, column: Column) -> Chances:
    """Bounds can only give one stretch, unlike "March or October" or "not between 5 and 9".

    Such a wish becomes the values that meet it or, if they are many, its first stretch, in doubt.
    """
    bounds = [act for act in chances if act.slot == column.name and act.value and act.op]
    stretches = _stretches([act for act in bounds if act.op != "about"], column)
    if len(stretches) < 2:
        return chances
    meets = np.any(
        [np.all([_meeting(a, column) for a in each], axis=0) for each in stretches], axis=0
    )
    certainty = min(chances[act] for act in bounds)
    others = {act: chance for act, chance in chances.items() if act not in bounds}
    if 0 < meets.sum() <= MOST_LISTED:
        values = [column.values[at] for at in meets.nonzero()[0]]
        return others | {CallerAct("inform", column.name, value): certainty for value in values}
    return others | dict.fromkeys(stretches[0], min(certainty, DOUBTFUL))


def _stretches(bounds: list[CallerAct], column: Column) -> list[list[CallerAct]]:
    """Bounds in ascending order: a new stretch starts at a floor that is above a ceiling."""
    stretches: list[list[CallerAct]] = []
    for act in sorted(bounds, key=lambda act: (_number(act, column), act.op)):
        if not stretches or (act.op == "at_least" and stretches[-1][-1].op == "at_most"):
            stretches.append([])
        stretches[-1].append(act)
    return stretches


def _number(act: CallerAct, column: Column) -> float:
    return column.number(act.value or "") or 0


def _meeting(act: CallerAct, column: Column) -> list[bool]:
    beyond = (column.numbers - _number(act, column)) * (1 if act.op == "at_least" else -1)
    return list(beyond > 0 if act.strict else beyond >= 0)
