"""Categories that come in an order: "Monday to Friday", "medium or larger", "B or better"."""

from askwise.database.catalogue import Column
from askwise.runtime.language.english import english, expand
from askwise.runtime.language.spelling import decoded, is_calendar

MOST_STEPS = 26


def order_of(column: Column) -> list[str]:
    """A category's values from least to most, if English has an order for all of them."""
    if column.kind != "category" or not 1 < len(column.values) <= MOST_STEPS:
        return []
    codes = decoded(column.values)
    words = {value: codes.get(value.lower(), value).lower() for value in column.values}
    for line in english().words["orders"].splitlines():
        steps = [*expand(line)]
        if set(words.values()) <= set(steps):
            return sorted(words, key=lambda value: steps.index(words[value]))
    return []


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
