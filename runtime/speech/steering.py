"""What a question leads the recogniser to expect, drawn from the one definition of the language."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cached_property, partial
from itertools import chain, zip_longest
from math import inf, log
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import Column
from askwise.runtime.dialogue.acts import CALLER, CallerAct, CallerActType, SystemAct
from askwise.runtime.graph import Floats
from askwise.runtime.language import Language
from askwise.runtime.language.spelling import aloud, article
from askwise.runtime.language.understanding.lexicon import is_everyday

Entry: TypeAlias = tuple[Sequence[int], float]  # a phrase's tokens, and its weight
Meanings: TypeAlias = Sequence[Sequence[str]]  # for each, the ways to say it

# What a phrase gains a transcript, in nats.
ASKED = 5.8  # a value that was asked for
OPENING = 2.0  # any value, in reply to the greeting
CORRECTION = 4.8  # one in place of the value being confirmed; or a reply to an offer
YES_NO = 3.0
DIGIT = 1.2  # each, of a phone number. More than a word costs, and the search never ends
ON_OFFER = 3.0  # a word of the name of a row that has just been read out
VALUE = 1.3
NAME = 0.3  # added to VALUE or OPENING, for a word of any row's name
COMMAND = 0.0
CARRIER = 0.5
KNOWN = -1.0
ARTICLE = 1.5  # less if it starts with "a" or "an"
CROWDING = 0.15  # and this times log(n) less, for being one of n

NAMES = 60  # tokens of names, among the examples that Whisper reads before each recording
CONTEXT = 160  # and the most tokens in all
LONGEST_NAME = 50  # characters that are shown of a row on offer
MOST_VALUES = 5_000  # of a column with more, only the words count, as KNOWN

COMMANDS: tuple[CallerActType, ...] = (
    "yes", "no", "dontcare", "more", "back", "repeat", "help", "restart", "operator", "bye",
)  # fmt: skip
# What listeners say while another talks, and speakers while they think, as Whisper spells it.
MURMURS = ("mm-hmm", "mm hmm", "mhm", "uh-huh", "uh huh", "hmm", "mm", "um", "uh", "er", "okay")
ASIDES = ("hold on", "hang on", "one moment", "just a second", "let me think", "sorry", "thanks")
POLITENESS = (
    "hello",
    "hi",
    "please",
    "I think",
    "or more",
    "or less",
    "I'll take",
    "do you have",
    "something",
)
# Whisper reads these before a reply to an offer, and before a phone number.
# No place follows "I'll take the", or Whisper would hear that place whichever was said.
OFFER_REPLIES = " First, second or third? How much is it? Say that again. I'll take that one."
# Digits are spelt out. As numerals, one token holds several, and Whisper miscounts them.
NUMBER_REPLIES = " My number is oh two zero, seven nine four six, one three five eight. And yours?"
DIGITS = (*map(aloud, "0123456789"), "oh", "double", "triple")
NUMBER_CHECKS = " No, it's oh two zero, seven nine four six. Yes, that's right. Is that right?"
BEFORE_DIGITS = ("it's", "it is", "my number is", "that's", "no it's")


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
        self._tokenize, self._name = tokenize, language.catalogue.name or ""
        entries = partial(_entries, tokenize)

        def usual(acts: Iterable[CallerAct]) -> Meanings:
            rng = random.Random(0)
            return [sorted({language.phrase([act], rng) for _ in range(40)}) for act in acts]

        columns = language.catalogue.columns
        listed = {name: _values(language, c) for name, c in columns.items() if _listed(c)}
        polar = usual([CallerAct("yes"), CallerAct("no")])
        picks = [CallerAct("select", index=index) for index in (1, 2, 3, -1)]
        requests = [CallerAct("request", name) for name in columns]
        onward = usual([*picks, *requests, CallerAct("more")])
        leaving = usual([CallerAct("bye")])

        yes_no = entries(polar, YES_NO)
        self._yes_no = Trie(yes_no)
        self._offers = {
            "present": yes_no + entries(onward, CORRECTION),
            "answer": yes_no + entries([*onward, *leaving], CORRECTION),
        }
        self._asks, self._checks = {}, {}
        for name, column in columns.items():
            values = polar if column.kind == "flag" else listed.get(name, [])
            self._asks[name] = Trie(entries([*values, *usual([CallerAct("dontcare")])], ASKED))
            self._checks[name] = Trie(yes_no + entries(listed.get(name, []), CORRECTION))

        self._examples = {name: _examples(language, tokenize, name) for name in ("", *listed)}
        self._number_examples = tokenize(NUMBER_REPLIES)
        crowding = CROWDING * log(len(listed) or 1)
        wishes = [entry for values in listed.values() for entry in entries(values, -crowding)]
        names = columns[self._name].values[:MOST_VALUES] if self._name else ()
        wishes += entries(_rare_words(names), NAME)
        self._opening = Trie([(tokens, weight + OPENING) for tokens, weight in wishes])
        commands = [*usual([*picks, *map(CallerAct, COMMANDS)]), MURMURS, ASIDES]
        known = [phrase for phrase in language.phrases() if not re.search(r"\d", phrase)]
        self._number = {
            Sort.VALUE: Trie(entries([DIGITS], DIGIT)),
            Sort.COMMAND: Trie(entries(commands, COMMAND)),
            Sort.CARRIER: Trie(entries([BEFORE_DIGITS], CARRIER)),
        }
        self._always = {
            Sort.VALUE: Trie([(tokens, weight + VALUE) for tokens, weight in wishes]),
            Sort.COMMAND: self._number[Sort.COMMAND],
            Sort.CARRIER: Trie(entries([[each] for each in _carriers(language, listed)], CARRIER)),
            Sort.KNOWN: Trie(entries([known], KNOWN)),
        }

    def context(self, prompt: SystemAct) -> list[int]:
        """The tokens of some replies that might be given."""
        if prompt.asks_for_number:
            return self._number_examples
        if prompt.slot == CALLER:
            return self._tokenize(NUMBER_CHECKS)
        if prompt.type in ("present", "answer"):
            names = "".join(f" {name}." for name in self._on_offer(prompt))
            return [*self._examples[""], *self._tokenize(names + OFFER_REPLIES)][-CONTEXT:]
        return self._examples.get(prompt.slot or "", self._examples[""])

    def __call__(self, prompt: SystemAct) -> dict[Sort, Trie]:
        if prompt.asks_for_number:
            return self._number
        if prompt.slot == CALLER:  # "no, it's five five five..."
            return {Sort.ANSWER: self._yes_no, **self._number}
        if prompt.type in ("confirm", "relax"):
            answers = self._checks.get(prompt.slot or "", self._yes_no)
        elif prompt.type in self._offers:
            on_offer = _entries(self._tokenize, _rare_words(self._on_offer(prompt)), ON_OFFER)
            answers = Trie(self._offers[prompt.type] + on_offer)
        elif prompt.slot in self._asks:
            answers = self._asks[prompt.slot]
        else:
            return {**self._always, Sort.VALUE: self._opening}
        return {Sort.ANSWER: answers, **self._always}

    def _on_offer(self, prompt: SystemAct) -> list[str]:
        return [row[self._name][:LONGEST_NAME] for row in prompt.listed if row.get(self._name)]


def _entries(tokenize: Callable[[str], list[int]], meanings: Meanings, gain: float) -> list[Entry]:
    found: list[Entry] = []
    for way in chain.from_iterable(meanings):
        weight = gain - ARTICLE if way.startswith(("a ", "an ")) else gain
        weight -= CROWDING * log(len(meanings))
        for form in dict.fromkeys([way, _capital(way)]):
            found.append((tokenize(f" {form}"), weight))
    return found


def _rare_words(names: Iterable[str]) -> Meanings:
    """The words of some rows' names that Whisper would not think of: "Prosecco", "hydrangea"."""
    words = {word for name in names for word in re.findall(r"[A-Za-z]{4,}", name)}
    rare = sorted(word for word in words if not is_everyday(word.lower()))
    return [[word.title(), word.lower()] for word in rare if len(rare) <= MOST_VALUES]


def _examples(language: Language, tokenize: Callable[[str], list[int]], slot: str) -> list[int]:
    """Text that shows Whisper the topic: names, the slot's first, then replies and a question.

    The order matters: straight after a list of names, Whisper hears a name in anything.
    """
    rng, columns = random.Random(0), list(filter(_listed, language.catalogue.columns.values()))
    wishes = [
        CallerAct("inform", column.name, column.values[-1 if column.kind == "number" else 0])
        for column in columns[:7]
    ]
    # After "I'd like" Whisper expects what followed it here. A number is long enough to rule out.
    wishes.sort(key=lambda act: language.catalogue.columns[act.slot or ""].kind != "number")
    first, second = (language.phrase(wishes[at::2], rng) for at in (0, 1))
    replies = "".join(f" {_capital(each)}." for each in (first, "no thanks", second) if each)
    ways = {
        column.name: _in_turn(language.spoken(column.name).values())
        for column in columns
        if column.kind != "number" or column.name == slot
    }
    shown = set(re.findall(r"\w+", replies.lower()))
    names: list[str] = []
    for name in chain(ways.get(slot, []), _in_turn(ways.values())):
        if len(tokenize(", ".join(names))) >= NAMES:
            break
        if not shown.issuperset(words := re.findall(r"\w\w+", name.lower())):
            names.append(name)
            shown.update(words)
    listing = f" {_capital(', '.join(names))}." if names else ""
    return tokenize(f"{listing}{replies} What would you like?")[-CONTEXT:]


def _in_turn(lists: Iterable[Sequence[str]]) -> list[str]:
    """The first of each list, then the second of each, and so on."""
    return [each for rank in zip_longest(*lists) for each in rank if each]


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _listed(column: Column) -> bool:
    """Whether callers ask for the column's values by name."""
    named = column.role in ("ask", "filter") and column.kind != "flag" and not column.continuous
    return named and 0 < len(column.values) <= MOST_VALUES


def _values(language: Language, column: Column) -> Meanings:
    """An article is part of the phrase, since "a Dell" is heard as one word."""
    spoken = [_written(*each) for each in language.spoken(column.name).items()]
    return [ways if column.kind == "number" else [*ways, *map(article, ways)] for ways in spoken]


def _written(value: str, ways: Sequence[str]) -> list[str]:
    """The ways to say a value, and each as Whisper may write it: "64 gigabytes", "Core i7"."""
    forms = list(ways)
    for letter, numeral in re.findall(r"([A-Za-z]?)(\d+(?:\.\d*[1-9])?)[.0]*", value):
        words = re.compile(rf"{' ?' * len(letter)}\b{aloud(numeral)}\b")
        forms += [words.sub(numeral, form) for form in forms[-len(ways) :]]
    return list(dict.fromkeys(forms))


def _carriers(language: Language, values: Mapping[str, Meanings]) -> list[str]:
    """The names of the columns, and the runs of words that the language puts around values."""
    rng, columns = random.Random(0), language.catalogue.columns
    acts = [CallerAct("inform", name, columns[name].values[0]) for name in values]
    ways = sorted((way for each in values.values() for way in each[0]), key=len, reverse=True)
    value = re.compile("|".join(rf"\b{re.escape(way)}\b" for way in ways))
    found = {*POLITENESS, *(column.label for column in columns.values())}
    for _ in range(100 if acts else 0):
        sentence = language.phrase(rng.choices(acts, k=rng.randint(1, 2)), rng)
        found.update(each.strip() for each in value.split(sentence))
    return sorted(found - {""})
