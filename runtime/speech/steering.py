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
from askwise.runtime.speech.audio import Floats

Entry: TypeAlias = tuple[Sequence[int], float]  # a phrase's tokens, and its weight
Meanings: TypeAlias = Sequence[Sequence[str]]  # for each, the ways to say it

CROWDING = 0.6  # a phrase that is one of n weighs this times -log(n)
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
        def trie(*groups: Meanings) -> Trie:
            """Each group is as likely as another, and so is each meaning within it."""
            return Trie(
                [
                    (tokenize(f" {form}"), -CROWDING * log(len(groups) * len(meanings)))
                    for meanings in groups
                    for ways in meanings
                    for way in ways
                    for form in dict.fromkeys([way, way[:1].upper() + way[1:]])
                ]
            )

        def usual(acts: Iterable[CallerAct]) -> Meanings:
            rng = random.Random(0)
            return [sorted({language.phrase([act], rng) for _ in range(40)}) for act in acts]

        columns = language.catalogue.columns
        values = {
            name: list(language.spoken(name).values()) for name in columns if _listed(columns[name])
        }
        yes_no, indifferent = [CallerAct("yes"), CallerAct("no")], usual([CallerAct("dontcare")])
        picks = [CallerAct("select", index=index) for index in (1, 2, 3, -1)]
        requests = [CallerAct("request", name) for name in columns]
        self._yes_no = trie(usual(yes_no))
        self._offer = trie(usual([*yes_no, *picks, *requests, CallerAct("more"), CallerAct("bye")]))
        self._slots = {name: trie([*each, *indifferent]) for name, each in values.items()}
        for column in language.catalogue.slots:
            answers = yes_no if column.kind == "flag" else []
            self._slots.setdefault(column.name, trie([*usual(answers), *indifferent]))
        self._always = {
            Sort.VALUE: trie(*values.values()),
            Sort.COMMAND: trie(usual([*picks, *map(CallerAct, get_args(CallerActType))])),
            Sort.CARRIER: trie([[each] for each in _carriers(language, values)]),
            Sort.KNOWN: trie([[each] for each in language.phrases() if not re.search(r"\d", each)]),
        }

    def __call__(self, prompt: SystemAct) -> dict[Sort, Trie]:
        if prompt.type in ("confirm", "relax"):
            answers = self._yes_no
        elif prompt.type in ("present", "answer"):
            answers = self._offer
        else:
            answers = self._slots.get(prompt.slot or "", self._always[Sort.VALUE])
        return {Sort.ANSWER: answers, **self._always}


def _listed(column: Column) -> bool:
    """Whether callers ask for the column's values by name."""
    named = column.role in ("ask", "filter") and column.kind != "flag" and not column.continuous
    return named and 0 < len(column.values) <= MOST_VALUES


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
