"""Words and questions that the system did not know, and the task-file lines that teach them."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Literal, NamedTuple

from rapidfuzz import fuzz, process, utils

from askwise.runtime.calllog.records import Glossary
from askwise.runtime.calllog.steps import CallStep
from askwise.runtime.language.phone_numbers import MASK

ALIKE = 80  # of 100: how like a value a word must be spelled for that value to be suggested
NO_WORDS = ("(nomatch)", "(maxspeechtimeout)")  # a voice platform heard speech, and gave no text
_QUESTION = re.compile(
    r"(?:what|when|where|who|why|how|which|do|does|did|is|are|can|could|will|would|have you)\b.* "
)
_WISH = re.compile(r"(?:do you (?:have|sell|stock)|have you got|i want|i need|i'd like) (.+)")
_PADDING = re.compile(r"^(?:(?:a|an|the|some|any|um|uh|er) )+| please$")
_PUNCTUATION = re.compile(r"[.,;:!?…]+(?=\s|$)|[\"“”¿¡]")


class Clue(NamedTuple):
    """What a call tells of a word's meaning: the column being asked about, or the value itself."""

    column: str
    value: str | None = None


class Unknown(NamedTuple):
    kind: Literal["word", "wish", "question"]
    text: str
    clue: Clue | None = None


class Fix(NamedTuple):
    advice: str
    toml: str


def unknowns(steps: Sequence[CallStep], glossary: Glossary) -> Iterator[Unknown]:
    """All that was not known in one call."""
    for step, following in zip_longest(steps, steps[1:]):
        if MASK in step.words:  # a phone number is no word to teach
            continue
        if step.words and not step.acts and step.words not in NO_WORDS:
            yield _whole_answer(step, following)
        else:
            yield from _parts_of_answer(step, following, glossary)


def _whole_answer(step: CallStep, following: CallStep | None) -> Unknown:
    text = normalized(step.words)
    if wish := _WISH.fullmatch(text):
        return Unknown("wish", _bare(wish[1]), _clue(step, following))
    if (step.words.rstrip().endswith("?") and " " in text) or _QUESTION.match(text):
        return Unknown("question", text)
    return Unknown("word", _bare(text), _clue(step, following))


def _parts_of_answer(
    step: CallStep, following: CallStep | None, glossary: Glossary
) -> Iterator[Unknown]:
    explained = []
    for act in step.acts:
        if act.slot:
            explained.append(glossary.label(act.slot))  # as "memory" is in "16 gigs of memory"
        elif act.value and act.type == "unknown":
            explained.append(act.value)
            if step.act.note != "unavailable":
                yield Unknown("wish", _bare(normalized(act.value)), _clue(step, following))
        elif act.value and act.type == "request":
            question = step.words if step.words and len(step.acts) == 1 else act.value
            explained.append(question)
            yield Unknown("question", normalized(question))
    for run in map(normalized, step.skipped):
        if not any(f" {run} " in f" {normalized(words)} " for words in explained):
            yield Unknown("word", _bare(run), _clue(step, following))


def normalized(words: str) -> str:
    """So that "Chromebook." and "chromebook" are one entry."""
    printable = "".join(char if char.isprintable() else " " for char in words)
    return " ".join(_PUNCTUATION.sub("", printable).lower().replace("\u2019", "'").split())


@lru_cache(16)
def taught_words(taught: tuple[str, ...]) -> frozenset[str]:
    """A glossary's taught phrases, as they would stand among the unknown ones."""
    phrases = [normalized(phrase) for phrase in taught]
    return frozenset([*phrases, *map(_bare, phrases)])


def _bare(text: str) -> str:
    return _PADDING.sub("", text)


def fix_for_question(question: str) -> Fix:
    """An empty `say` is refused, so no placeholder can ever be read to a caller."""
    return Fix("Write your answer after say:", f'[[faq]]\nask = [{_string(question)}]\nsay = ""')


def fix_for_word(word: str, clues: Counter[Clue], glossary: Glossary) -> Fix:
    ranked = [clue for clue, _ in clues.most_common() if clue.column in glossary.values]
    rephrased = [clue for clue in ranked if clue.value in glossary.values[clue.column]]
    if rephrased:
        guess = rephrased[0]
        advice = f"If it means {guess.value}, which a caller said next:"
    elif alike := _spelled_alike(word, glossary):
        guess = alike
        advice = f"If it means {guess.value}:"
    elif ranked:
        guess = Clue(ranked[0].column)
        advice = f"If it means one {glossary.label(guess.column)}, put that in place of VALUE:"
    else:
        guess = Clue("COLUMN")
        advice = "If it means a value in your table, fill in COLUMN and VALUE:"
    line = f"synonyms.{_key(guess.value or 'VALUE')} = [{_string(word)}]"
    return Fix(advice, f"[columns.{_key(guess.column)}]\n{line}")


def _clue(step: CallStep, following: CallStep | None) -> Clue | None:
    """A caller who is not understood often says the same again in other words."""
    asked = step.prompt.slot if step.prompt and step.prompt.type == "ask" else None
    understood = {act.slot for act in step.acts if act.slot}
    if asked in understood or _QUESTION.match(normalized(step.words)):
        asked = None  # these words were about something else
    given = [act for act in following.acts if act.type == "inform"] if following else []
    if following and len(given) == 1 and given[0].slot:
        next_asked = following.prompt.slot if following.prompt else None
        tries_again = not understood and not step.skipped and given[0].slot != next_asked
        if given[0].slot == asked or tries_again:
            return Clue(given[0].slot, given[0].value)
    return Clue(asked) if asked else None


def _spelled_alike(word: str, glossary: Glossary) -> Clue | None:
    values = {
        Clue(column, value): value for column, known in glossary.values.items() for value in known
    }
    best = process.extractOne(
        word, values, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=ALIKE
    )
    return best[2] if best else None


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)


def _string(text: str) -> str:
    """JSON's strings are TOML's too."""
    return json.dumps(text, ensure_ascii=False)
