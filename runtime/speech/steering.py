"""What a question leads the recogniser to expect, drawn from the one definition of the language."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from math import inf, log
from typing import TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import Column
from askwise.runtime.dialogue.acts import CallerAct, CallerActType, SystemAct
from askwise.runtime.language import Language
from askwise.runtime.language.spelling import article
from askwise.runtime.speech.audio import Floats

Entry: TypeAlias = tuple[Sequence[int], float]  # a phrase's tokens, and its weight
Meanings: TypeAlias = Sequence[Sequence[str]]  # for each, the ways to say it

# What a phrase costs a transcript, in nats.
ASKED = 0.7  # a value that was asked for
OPENING = 1.5  # any value, in reply to the greeting
CORRECTION = 2.2  # one in place of the value being confirmed; or a reply to an offer
YES_NO = 3.1  # dear, since Whisper hears these in anything
VALUE = 2.8
COMMAND = 4.2
CARRIER = 3.2
KNOWN = 1.9
ARTICLE = 1.5  # more if it starts with "a" or "an"
CROWDING = 0.6  # and this times log(n) more, for being one of n

MOST_VALUES = 5_000  # of a column with more, only the words count, as KNOWN


class Sort(IntEnum):
    """What a stretch of a sentence is."""

    ANSWER = 0  # to the question just asked
    VALUE = 1  # any that callers ask for
    COMMAND = 2  # a usual way to say "help", "no" and so on
    CARRIER = 3  # the usual words around values: "I'd like", "of memory"
    KNOWN = 4  # any other phrase of the language
    FREE = 5  # any word at all


class Trie:
    """The phrases that begin with some tokens. A branch is built when a search first takes it."""

    def __init__(self, entries: Sequence[Entry], depth: int = 0) -> None:
        self._entries, self._depth = entries, depth
        self.best = max((weight for _, weight in entries), default=-inf)
        self.whole = max((w for tokens, w in entries if len(tokens) == depth), default=-inf)

    @cached_property
    def branches(self) -> tuple[NDArray[np.intp], Floats, list["Trie"]]:
        """The tokens that can come next, the weight of each one's best phrase, and its trie."""
        groups = defaultdict(list)
        for entry in self._entries:
            if len(entry[0]) > self._depth:
                groups[entry[0][self._depth]].append(entry)
        tries = [Trie(group, self._depth + 1) for group in groups.values()]
        return np.array(list(groups), np.intp), np.array([t.best for t in tries], "f"), tries


class Steering:
    """The phrases to listen for after each question about one catalogue."""

    def __init__(self, language: Language, tokenize: Callable[[str], list[int]]) -> None:
        def entries(meanings: Meanings, cost: float) -> list[Entry]:
            return [
                (tokenize(f" {form}"), -cost - extra - CROWDING * log(len(meanings)))
                for ways in meanings
                for way in ways
                for extra in [ARTICLE if way.startswith(("a ", "an ")) else 0]
                for form in dict.fromkeys([way, way[:1].upper() + way[1:]])
            ]

        def usual(acts: Iterable[CallerAct]) -> Meanings:
            rng = random.Random(0)
            return [sorted({language.phrase([act], rng) for _ in range(40)}) for act in acts]

        columns = language.catalogue.columns
        listed = {name: _values(language, c) for name, c in columns.items() if _listed(c)}
        polar = usual([CallerAct("yes"), CallerAct("no")])
        picks = [CallerAct("select", index=index) for index in (1, 2, 3, -1)]
        requests = [CallerAct("request", name) for name in columns]
        onward = usual([*picks, *requests, CallerAct("more"), CallerAct("bye")])

        self._yes_no = Trie(yes_no := entries(polar, YES_NO))
        self._offer = Trie(yes_no + entries(onward, CORRECTION))
        self._asks, self._checks = {}, {}
        for name, column in columns.items():
            values = polar if column.kind == "flag" else listed.get(name, [])
            self._asks[name] = Trie(entries([*values, *usual([CallerAct("dontcare")])], ASKED))
            self._checks[name] = Trie(yes_no + entries(listed.get(name, []), CORRECTION))

        crowding = CROWDING * log(len(listed) or 1)
        wishes = [entry for values in listed.values() for entry in entries(values, crowding)]
        self._opening = Trie([(tokens, weight - OPENING) for tokens, weight in wishes])
        commands = usual([*picks, *map(CallerAct, get_args(CallerActType))])
        known = [[phrase] for phrase in language.phrases() if not re.search(r"\d", phrase)]
        self._always = {
            Sort.VALUE: Trie([(tokens, weight - VALUE) for tokens, weight in wishes]),
            Sort.COMMAND: Trie(entries(commands, COMMAND)),
            Sort.CARRIER: Trie(entries([[each] for each in _carriers(language, listed)], CARRIER)),
            Sort.KNOWN: Trie(entries(known, KNOWN)),
        }

    def __call__(self, prompt: SystemAct) -> dict[Sort, Trie]:
        if prompt.type in ("confirm", "relax"):
            answers = self._checks.get(prompt.slot or "", self._yes_no)
        elif prompt.type in ("present", "answer"):
            answers = self._offer
        else:
            answers = self._asks.get(prompt.slot or "", self._opening)
        return {Sort.ANSWER: answers, **self._always}


def _listed(column: Column) -> bool:
    """Whether callers ask for the column's values by name."""
    named = column.role in ("ask", "filter") and column.kind != "flag" and not column.continuous
    return named and 0 < len(column.values) <= MOST_VALUES


def _values(language: Language, column: Column) -> Meanings:
    """An article is part of the phrase, since "a Dell" is heard as one word."""
    spoken = language.spoken(column.name).values()
    return [ways if column.kind == "number" else [*ways, *map(article, ways)] for ways in spoken]


def _carriers(language: Language, values: Mapping[str, Meanings]) -> list[str]:
    """The names of the columns, and the runs of words that the language puts around values."""
    rng, columns = random.Random(0), language.catalogue.columns
    acts = [CallerAct("inform", name, columns[name].values[0]) for name in values]
    ways = sorted((way for each in values.values() for way in each[0]), key=len, reverse=True)
    value = re.compile("|".join(rf"\b{re.escape(way)}\b" for way in ways))
    found = {column.label for column in columns.values()}
    for _ in range(100 if acts else 0):
        sentence = language.phrase(rng.choices(acts, k=rng.randint(1, 2)), rng)
        found.update(each.strip() for each in value.split(sentence))
    return sorted(found - {""})
