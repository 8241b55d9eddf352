"""Cells that hold several items, such as "wifi; pool"."""

import re
from collections import defaultdict
from collections.abc import Sequence

from askwise.database.column import Column
from askwise.database.inference.contents import mean_words
from askwise.database.inference.headers import meaning_of
from askwise.database.inference.labels import label_of, singular
from askwise.database.inference.vocabulary import listed, plain_words, vocabulary
from askwise.database.table import ITEM, Cells

_JOINT = re.compile(r" ?[/&+] ?| and ")
_ALLERGEN = frozenset({"allergen", "allergens"})
_ABSENT = re.compile(r"(?i)\b\w+[ -]free\b(?![ -]range)|\b(no|without|free from|free of) \w+")
_ALLERGEN_JOINT = re.compile(r"(?i)[][,;|/&+()\x1f]|\b(?:and|may contain|contains|traces? of)\b")


def split_lists(name: str, cells: Cells, like: Column | None) -> list[list[str]] | None:
    """Each cell's items, if the cells are lists."""
    texts, joined = cells.texts, "\n".join(cells.texts)
    words = plain_words(label_of(name)[0])
    if not _ALLERGEN.isdisjoint(words) and "free" not in words and mean_words(texts) < 10:
        return _allergens(texts)
    kinds = 3 * len(texts) < len(cells.codes)  # and not names or addresses
    if kinds and _promises_lists(name) and "," in joined and ITEM not in joined:
        items = [_split(text, ",") for text in texts]
        if all(item[0].isalpha() and len(item.split()) <= 3 for each in items for item in each):
            return _split_further(items)
    for mark in filter(joined.__contains__, (ITEM, ";", "|", ",", "/")):
        if mark == ITEM or _are_lists(
            [_split(text, mark) for text in texts[:2000]], mark, like, kinds
        ):
            return _split_further([_split(text, mark) for text in texts])
    return None


def _promises_lists(name: str) -> bool:
    """As "Subjects" does, even if each one always comes in the same company."""
    label = label_of(name)[0]
    return singular(label) != label and meaning_of(name).ends_in("sort", "taste", "amenity")


def _split_further(cells: list[list[str]]) -> list[list[str]]:
    """An item that is only other items joined, as "wifi & pool" is, is those items."""
    known = {item.lower() for items in cells for item in items}

    def parts(item: str) -> list[str]:
        pieces = _JOINT.split(item)
        return pieces if all(piece.lower() in known for piece in pieces) else [item]

    return [[part for item in items for part in parts(item)] for items in cells]


def _allergens(texts: Sequence[str]) -> list[list[str]]:
    """All that each cell names, however it is written, and all that a caller may mean by that.

    A food with almonds has nuts, and one with "nuts" may have the almonds that another names.
    """
    cells = [[piece.strip(" .'\"") for piece in _ALLERGEN_JOINT.split(text)] for text in texts]
    cells = [[piece for piece in pieces if piece] for pieces in cells]
    spellings = {_allergen(piece): piece for pieces in cells for piece in pieces}
    for pieces in cells:
        present = [_ABSENT.sub("", piece) for piece in pieces]
        words = {singular(word) for piece in present for word in plain_words(piece)}
        implied = words & spellings.keys()
        for group, kinds in vocabulary("cells")["allergens"].items():
            if _allergen(group) in words:
                implied |= listed(kinds) & spellings.keys()
            if words & listed(kinds):
                implied.add(_allergen(group))
                spellings.setdefault(_allergen(group), group)
        pieces += [spellings[each] for each in sorted(implied - set(map(_allergen, pieces)))]
    return cells


def _allergen(words: str) -> str:
    return singular(words.lower())


def _are_lists(cells: list[list[str]], mark: str, like: Column | None, kinds: bool) -> bool:
    """The items of lists are short, and come again in other company."""
    parts = [item.lower() for items in cells if len(items) > 1 for item in items]
    if like and like.kind != "list" and any(like.find(mark.join(c)) for c in cells if len(c) > 1):
        return False
    if like and like.kind == "list" and any(map(like.find, parts)):
        return True
    places = defaultdict(list)
    for items in cells:
        for place, item in enumerate(items):
            places[item.lower()].append(place if len(items) > 1 else -1)
    figures = 2 * sum(part[0].isdigit() for part in parts) > len(parts)
    thousands = any(part[:3] == "000" for part in parts)
    if figures and (mark == "/" or (mark == "," and thousands)):  # dates, sizes and sums
        return False
    if not parts or sum(len(part.split()) for part in parts) > 4 * len(parts):
        return False
    again = sum(len(places[part]) > 1 for part in parts) / len(parts)
    moves = any(len(set(seen)) > 1 for seen in places.values())  # unlike those of "Austin, TX"
    alone = kinds and any(-1 in at and max(at) > 0 for at in places.values())  # "Malbec, Merlot"
    return (alone and mark == ",") or (again > 0.25 if mark in ";|" else again > 0.6 and moves)


def _split(text: str, mark: str) -> list[str]:
    if mark == ITEM:
        return text.split(mark)
    bracketed = text[0] == "[" and text[-1] == "]"  # as Python and JSON write a list
    items = text[1:-1].split(mark) if bracketed else text.split(mark)
    return [word for item in items if (word := item.strip(" '\"" if bracketed else " "))]
