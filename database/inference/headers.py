"""What a header means, by the kinds of its words. `headers.toml` lists them."""

from functools import cache, lru_cache
from typing import NamedTuple

from askwise.database.inference.labels import singular, words_of, written_out
from askwise.database.inference.vocabulary import Phrases, vocabulary
from askwise.database.units import symbol

# The kinds of header that name something which customers ask about.
PUBLIC = (
    "name", "thing", "description", "sort", "place", "location", "landmark",
    "size", "capacity", "minimum",
    "maximum",
    "brand", "taste", "credit", "when", "schedule", "rating", "amenity", "measure", "designation",
)  # fmt: skip


class HeaderMeaning(NamedTuple):
    """A header as a row of terms, each with its kinds. An unknown word is a term of no kind."""

    terms: tuple[frozenset[str], ...]

    def has(self, *kinds: str) -> bool:
        """Whether any term is of one of these kinds."""
        return any(not term.isdisjoint(kinds) for term in self.terms)

    def ends_in(self, *kinds: str) -> bool:
        """Whether the last term that matters is of one of these kinds."""
        for term in reversed(self.terms):
            if not term.isdisjoint(kinds):
                return True
            if "filler" not in term:
                break
        return False

    def without(self, kind: str) -> "HeaderMeaning":
        return HeaderMeaning(tuple(frozenset() if kind in term else term for term in self.terms))

    def is_only(self, *kinds: str) -> bool:
        """Whether it has terms of these kinds, and no others that matter."""
        allowed = (*kinds, "filler")
        return self.has(*kinds) and all(not term.isdisjoint(allowed) for term in self.terms)


@lru_cache(4096)
def meaning_of(header: str) -> HeaderMeaning:
    words = [
        word.lower()
        for word in written_out(words_of(header.replace("#", " no ")))
        if word.isalpha()
    ]
    words = ["number" if word == "no" else word for word in words]
    pieces = [piece for word in words for piece in _known_pieces(word)]
    pieces = [piece for piece in pieces if piece in _phrases() or not symbol(piece)]  # no units
    terms = _phrases().read(pieces)
    turn = next((place for place, term in enumerate(terms) if "of" in term), 0)
    return HeaderMeaning((*terms[turn:], *terms[:turn]))


def _known_pieces(word: str) -> tuple[str, ...]:
    """A word in the singular, or the two known words that it runs together: "ownerphone"."""
    known = _phrases()
    if word in known:
        return (word,)
    word = singular(word)
    if word not in known:
        for cut in range(4, min(len(word) - 1, 16)):
            first, second = word[:cut], word[cut:]
            if first in known and second in known and (len(second) > 3 or second == "id"):
                return first, second
    return (word,)


@cache
def _phrases() -> Phrases:
    return Phrases(vocabulary("headers"))
