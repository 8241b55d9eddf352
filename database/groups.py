"""A group of values stands as the words that they share, so its size costs a call nothing.

"A Falcon" may name hundreds of rows. The wish keeps the one word, which also outlasts a restock.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from askwise.database.catalogue import Column, Constraint
from askwise.database.inference.contents import FIGURE, unit_of
from askwise.database.inference.labels import WORD, singular, stem
from askwise.database.prose import BOTH, ENDING

MOST_SPELT_OUT = 8  # values of a category that are kept as they are
MOST_WORDS = 4  # in the name of a group
SPOKEN_WORD = re.compile(r"(?:\d+\.(?=\d))?[^\W_]+(?:['\u2019][^\W_]+)?")
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
JOINTS = ("a", "an", "the", "of", "and", "with", "for", "in")  # no group's name ends in one
MARK = "any "  # before the words, where they could be taken for a value


def abbreviate(column: Column, values: Sequence[str]) -> tuple[str, ...]:
    """The same values, with each group among them replaced by its words."""
    values = tuple(dict.fromkeys(values))
    few = len(values) <= (1 if _named(column) else MOST_SPELT_OUT)
    if few or column.kind in ("number", "list") or column.prose:
        return values
    chosen = all_members(column, values)
    covered: set[str] = set()
    short = []
    for value in values:
        if value not in covered:
            words, group = _largest_group(column, value, chosen)
            short.append(words)
            covered |= group
    return tuple(short)


def members(column: Column, text: str) -> frozenset[str]:
    """The column's values that a value, or the words of a group, stand for."""
    if value := column.find(text):
        return frozenset([value])
    if column.prose:
        return column.prose.saying(text.removeprefix(MARK))
    if text.startswith(MARK):
        return mentioning(column, text.removeprefix(MARK))
    return mentioning(column, text) if _named(column) else frozenset()


def all_members(column: Column, texts: Iterable[str]) -> frozenset[str]:
    """The column's values that any of several values or groups stand for."""
    return frozenset[str]().union(*(members(column, text) for text in texts))


def spelt_out(column: Column, constraint: Constraint) -> Constraint:
    """The same constraint, with each group replaced by its values."""
    if not constraint.values or column.kind in ("number", "list"):
        return constraint
    groups = (members(column, value) or [value] for value in constraint.values)
    return replace(constraint, values=tuple(value for group in groups for value in group))


def namesakes(column: Column, name: str) -> str | None:
    """The group of all the names that hold this one, unless it is alone."""
    return MARK + name if len(mentioning(column, name)) > len(members(column, name)) > 0 else None


def both(column: Column, first: Sequence[str], second: Sequence[str]) -> tuple[str, ...]:
    """What two groups of names have in common, if that is some of each and all of neither."""
    if not _named(column) or len(first) != 1 or len(second) != 1:
        return ()
    groups = members(column, first[0]), members(column, second[0])
    joint = BOTH if column.prose else " "
    words = joint.join(text.removeprefix(MARK) for text in (*first, *second))
    common = members(column, words)
    return (words,) if common and all(common < group for group in groups) else ()


def sized(column: Column, things: Sequence[str], sizes: Sequence[str]) -> tuple[str, ...]:
    """A group of names with a measure, such as "5 kg". That narrows a wish, if only to nothing."""
    if column.role != "name" or len(things) != 1 or FIGURE.search(things[0]):
        return ()
    measures = [size.removeprefix(MARK) for size in sizes if not column.find(size)]
    is_sized = any(map(unit_of, measures)) and all(map(FIGURE.search, sizes))
    joined = (f"{things[0].removeprefix(MARK)} {each}" for each in filter(unit_of, measures))
    return tuple(joined) if is_sized else ()


def describing(texts: Iterable[str], words: str) -> list[str]:
    """The texts that have each of the words, with or without an ending."""
    for word in WORD.findall(words):
        pattern = re.compile(rf"(?i)\b{re.escape(singular(word))}{ENDING}")
        texts = filter(pattern.search, texts)
    return list(texts) if WORD.search(words) else []


def is_described(columns: Iterable[Column], words: str) -> bool:
    """Whether a column that is only told holds the words."""
    told = (column for column in columns if column.role == "answer")
    texts = (column.prose.shortlist(words) if column.prose else column.values for column in told)
    return any(describing(each, words) for each in texts)


def descriptions(columns: Iterable[Column]) -> list[Column]:
    """The columns that tell of a row in prose."""
    return [c for c in columns if c.role == "answer" and c.label.endswith("description")]


def _named(column: Column) -> bool:
    return column.role == "name" or column.kind == "text"


def _largest_group(
    column: Column, value: str, chosen: frozenset[str]
) -> tuple[str, frozenset[str]]:
    """The words of a value that name most of the chosen values and no other; or else the value."""
    best, largest = value, members(column, value)
    for words in _phrases(value) if len(largest) == 1 else ():
        group = mentioning(column, words)
        enough = len(largest) + (len(words.split()) > 2)  # "Santa Fe", not "Fe", but no longer
        if len(group) >= max(enough, 2) and group <= chosen:
            plain = _named(column) and column.find(words) is None
            best, largest = words if plain else MARK + words, group
    return best, largest


def _phrases(value: str) -> Iterator[str]:
    """The runs of words in a value, shortest first."""
    words = list(SPOKEN_WORD.finditer(value))
    for length in range(MOST_WORDS):
        for first, last in zip(words, words[length:], strict=False):
            phrase = value[first.start() : last.end()]
            if "(" not in phrase and last[0].lower() not in JOINTS:
                yield phrase


def mentioning(column: Column, words: str) -> frozenset[str]:
    """The values that hold all the words, in any order, and in the singular or the plural."""
    by_stem, nothing = column.values_by_stem, frozenset[str]()
    sets = [by_stem.get(stem(word), nothing) for word in WORD.findall(words.casefold())]
    holders = frozenset.intersection(*sorted(sets, key=len)) if sets else nothing
    if numbers := _numbers(words):  # "1.5" is neither in "1 Ton 5 Star" nor a "5"
        return frozenset(value for value in holders if numbers <= _numbers(value))
    return holders


def _numbers(text: str) -> set[float]:
    return set(map(float, _NUMBER.findall(text)))
