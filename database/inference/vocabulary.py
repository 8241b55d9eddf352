"""The word lists beside this module, and how to find their phrases in a text."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def vocabulary(name: str) -> dict[str, Any]:
    """One of the files `headers`, `cells` and `labels`."""
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


@cache
def listed(phrases: str) -> frozenset[str]:
    """The phrases of a list, which commas part."""
    return frozenset(" ".join(phrase.split()) for phrase in phrases.split(","))


def plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


class Phrases:
    """Phrases, each of one or more kinds."""

    def __init__(self, lists: Mapping[str, str]) -> None:
        kinds = defaultdict(set)
        for kind, phrases in lists.items():
            for phrase in listed(phrases):
                kinds[tuple(phrase.split())].add(kind)
        self._kinds = {words: frozenset(found) for words, found in kinds.items()}
        self._longest = max(map(len, kinds))

    def __contains__(self, word: str) -> bool:
        return (word,) in self._kinds

    def read(self, words: Sequence[str]) -> list[frozenset[str]]:
        """The kinds of each phrase in turn, the longest first. An unknown word has none."""
        terms = []
        start = 0
        while start < len(words):
            stop = min(len(words), start + self._longest)
            while stop > start + 1 and tuple(words[start:stop]) not in self._kinds:
                stop -= 1
            terms.append(self._kinds.get(tuple(words[start:stop]), frozenset()))
            start = stop
        return terms

    def kinds(self, text: str) -> frozenset[str]:
        """The kinds of all the phrases in a text."""
        return frozenset().union(*self.read(plain_words(text)))
