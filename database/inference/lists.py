"""Cells that hold several items, such as "wifi; pool"."""

from collections import defaultdict

from askwise.database.column import Column
from askwise.database.table import ITEM, Cells


def split_lists(cells: Cells, like: Column | None) -> list[list[str]] | None:
    """Each cell's items, if the cells are lists."""
    texts, joined = cells.texts, "\n".join(cells.texts)
    kinds = 3 * len(texts) < len(cells.codes)  # and not names or addresses
    for mark in filter(joined.__contains__, (ITEM, ";", "|", ",", "/")):
        if mark == ITEM or _are_lists(
            [_split(text, mark) for text in texts[:2000]], mark, like, kinds
        ):
            return [_split(text, mark) for text in texts]
    return None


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
