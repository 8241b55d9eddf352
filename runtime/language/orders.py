"""Categories that come in an order: "Monday to Friday", "medium or larger", "B or better"."""

from collections.abc import Iterator
from functools import cache
from itertools import product

from askwise.database.catalogue import Column
from askwise.runtime.language.english import english, word_set
from askwise.runtime.language.spelling import decoded, is_calendar

MOST_STEPS = 26


def order_of(column: Column) -> list[str]:
    """A category's values from least to most, if English has an order for all of them."""
    return [value for _, values in _steps(column) for value in values]


def other_words(column: Column) -> Iterator[tuple[str, str]]:
    """Ways to say the values of an order, each with its value: "upscale" for "Expensive"."""
    for words, values in _steps(column):
        yield from product(words, values)


def _steps(column: Column) -> list[tuple[list[str], list[str]]]:
    """The steps of the order that fits a column, each with its words and the column's values."""
    if column.kind != "category" or not 1 < len(column.values) <= MOST_STEPS:
        return []
    codes = decoded(column.values)
    values = {codes.get(value.lower(), value).lower(): value for value in column.values}
    ordered = [value for value in column.values if value.lower() not in word_set("unordered")]
    for order in _orders():
        steps = [(words, [values[word] for word in words if word in values]) for words in order]
        if sum(len(held) for _, held in steps) == len(ordered) > 1:
            return steps
    return []


@cache
def _orders() -> list[list[list[str]]]:
    lines = english().words["orders"].splitlines()
    return [[step.split(" | ") for step in line.split(", ")] for line in lines]


def along(order: list[str], value: str, bound: str) -> list[str]:
    """The values on one side of `value`."""
    at = order.index(value)
    sides = {"at_least": at, "over": at + 1, "at_most": at + 1, "under": at}
    if bound not in sides:
        return [value]
    return order[sides[bound] :] if bound in ("at_least", "over") else order[: sides[bound]]


def stretch(order: list[str], first: str, last: str) -> list[str]:
    """The values from one to another. Days and months go round: "Friday to Monday"."""
    start, end = order.index(first), order.index(last)
    if start > end and is_calendar(order):
        return order[start:] + order[: end + 1]
    return order[min(start, end) : max(start, end) + 1]
