"""How people speak of common columns and words, read from `en/phrasings.toml`."""

import re
from importlib.resources import files
from typing import Literal, TypeAlias

from msgspec import Struct, toml

from askwise.database.catalogue import Column

Place: TypeAlias = Literal["modifier", "brand", "type", "head", "feature", "aside"]


class Phrasing(Struct, frozen=True, forbid_unknown_fields=True):
    """One kind of column. The file explains the fields."""

    labels: str
    place: Place
    holds: Literal["words", "numbers"] = "words"
    nouns: tuple[str, ...] = ()
    sense: str | None = None
    unitless: bool | None = None
    wish: str = "{value}"
    fact: str | None = None
    question: str | None = None
    telling: bool = False
    maker: bool = False
    breadth: int = 0

    def fits(self, column: Column, noun: str) -> bool:
        if (self.holds == "numbers") != (column.kind == "number") or column.polar:
            return False
        if self.sense not in (None, column.sense) or self.unitless == bool(column.unit):
            return False
        if self.nouns and noun not in self.nouns:
            return False
        pattern = self.labels.replace("{noun}", re.escape(noun))
        return bool(re.fullmatch(rf"(?:{pattern})(?: \d)?", column.label, re.IGNORECASE))


class Phrasings(Struct, frozen=True, forbid_unknown_fields=True):
    general_nouns: frozenset[str]
    vague_nouns: frozenset[str]
    empty_endings: frozenset[str]
    single_parts: frozenset[str]
    empty_values: frozenset[str]
    verbs: frozenset[str]
    firm_words: frozenset[str]
    uncounted: str
    percentages: str
    places_with_the: str
    joining_words: frozenset[str]
    short_words: frozenset[str]
    initials: frozenset[str]
    open_questions: frozenset[str]
    silent_h: tuple[str, ...]
    said_with_y_or_w: tuple[str, ...]
    abbreviations: dict[str, str]
    columns: tuple[Phrasing, ...]

    def of(self, column: Column, noun: str) -> Phrasing | None:
        return next((each for each in self.columns if each.fits(column, noun)), None)


PHRASINGS = toml.decode(
    files("askwise.runtime.language.en").joinpath("phrasings.toml").read_bytes(), type=Phrasings
)
