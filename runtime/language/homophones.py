"""Spell a recogniser's words by their neighbours, since "to" and "two" are one sound to it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from askwise.runtime.language.english import expand
from askwise.runtime.language.usual import usual
from askwise.runtime.language.words import CARDINALS

DIGITS = (*list(CARDINALS)[:10], "oh", "double")
SHORTEST_CODE = 4  # so many digits running are a phone number or a code, and hold no "to" or "for"


class Context(NamedTuple):
    """The words around a sound that call for one spelling of it."""

    spelling: str
    before: list[str]
    after: list[str]


class Homophones:
    """The result depends only on the sounds, never on the spellings that the recogniser chose.

    `values` are the ways to say a table's values, and `units` the words that follow its numbers.
    """

    def __init__(self, values: Iterable[str], units: Iterable[str]) -> None:
        data = usual().homophones
        groups = [line.split() for line in expand(data.sounds)]
        # A sound goes by its usual spelling.
        self._sound_of = {spelling: group[0] for group in groups for spelling in group}
        self._classes = {self._sound(word): "UNIT" for word in units}
        self._classes |= {self._sound(word): "#" for word in CARDINALS}
        self._contexts: dict[str, list[Context]] = defaultdict(list)
        for spelling, patterns in data.contexts:
            for pattern in expand(patterns):
                before, _, after = pattern.partition("_")
                context = Context(spelling, self._sounds(before), self._sounds(after))
                self._contexts[self._sound(spelling)].append(context)

        self._digits = {self._sound(word): word for word in DIGITS}
        self._values: dict[str, str] = {}  # the spelling of each sound that is a whole value
        self._pairs: dict[tuple[str, str], tuple[str, str]] = {}  # two words running in a value
        for value in values:
            self._learn(value.split())

    def _learn(self, words: list[str]) -> None:
        start = self._sound(words[0])
        self._classes.setdefault(start, "VALUE")
        if self._sound_of.keys().isdisjoint(words):
            return
        if len(words) == 1 and start not in self._digits:  # a column "to" must not hide "two"
            self._values.setdefault(start, words[0])
        for first, second in pairwise(words):
            self._pairs.setdefault((self._sound(first), self._sound(second)), (first, second))

    def respell(self, text: str) -> str:
        sounds = ["^", *self._sounds(text.lower()), "$"]
        words = []
        inside = range(1, len(sounds) - 1)
        for are_digits, run in groupby(inside, lambda at: sounds[at] in self._digits):
            places = list(run)
            if are_digits and len(places) >= SHORTEST_CODE:
                words += [self._digits[sounds[at]] for at in places]
            else:
                words += [self._spelling(sounds, at) for at in places]
        return " ".join(words)

    def _sound(self, word: str) -> str:
        return self._sound_of.get(word, word)

    def _sounds(self, text: str) -> list[str]:
        return [self._sound(word) for word in text.split()]

    def _spelling(self, sounds: list[str], at: int) -> str:
        before, sound, after = sounds[at - 1 : at + 2]
        if sound not in self._sound_of:
            return sound
        if pair := self._pairs.get((sound, after)):
            return pair[0]
        if pair := self._pairs.get((before, sound)):
            return pair[1]
        if (before, after) == ("^", "$") and sound in self._values:
            return self._values[sound]
        for context in self._contexts.get(sound, ()):
            start, end = max(at - len(context.before), 0), at + 1 + len(context.after)
            if self._fit(context.before, sounds[start:at]) and self._fit(
                context.after, sounds[at + 1 : end]
            ):
                return context.spelling
        return self._values.get(sound, sound)

    def _fit(self, pattern: Sequence[str], sounds: Sequence[str]) -> bool:
        return len(pattern) == len(sounds) and all(
            wanted in (sound, self._classes.get(sound))
            for wanted, sound in zip(pattern, sounds, strict=True)
        )
