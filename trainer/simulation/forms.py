"""The wishes that simulated callers can have for a column, in each of the forms of `goals`."""

import numpy as np

from askwise.database.catalogue import Column, Constraint
from askwise.runtime.call.wishes import Wish

MOST_VALUES = 64  # of a column whose values callers pair and rule out


def forms_of(column: Column) -> list[list[Wish]]:
    """Exact, either, except, at least, at most and preferred. No wish is listed twice."""
    name, answers = column.name, column.options()[0]
    listed = not column.continuous and 3 <= len(answers) <= MOST_VALUES
    values = column.values if listed else ()
    pairs = zip(values, (*values[1:], *values[:1]), strict=True)

    floors = ceilings = [float(number) for number in column.numbers if not np.isnan(number)][1:-1]
    if column.continuous:
        ceilings = [band.high for band in answers[:-1]]
        floors = ceilings[:-1]
    if column.kind != "number":
        floors = ceilings = []
    anything = Constraint(name)
    preferences = [Wish(anything, order="at_most"), Wish(anything, order="at_least")]
    return [
        [Wish(answer) for answer in answers],
        [Wish(Constraint(name, pair)) for pair in pairs],
        [Wish(anything, (value,)) for value in values],
        [Wish(Constraint(name, low=floor)) for floor in floors],
        [Wish(Constraint(name, high=ceiling)) for ceiling in ceilings],
        preferences if column.kind == "number" else [],
    ]
