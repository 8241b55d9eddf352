"""What a row's name says that it is: a "Chair Cushion" is a cushion, and no chair."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from askwise.database.catalogue import Catalogue, Constraint
from askwise.database.groups import mentioning
from askwise.database.inference.labels import WORD, stem
from askwise.database.inference.roles import is_kind

_ADDITION = re.compile(r"(?i)(,| [-|(]| (with|in|for) ).*")  # after the thing's own name


def ends_in(name: str, things: Iterable[str]) -> bool:
    """Whether a name says that its row is one of these things."""
    own = WORD.findall(_ADDITION.sub("", name).lower())
    lasts = {stem(word) for thing in things for word in WORD.findall(thing.lower())[-1:]}
    return bool(own) and stem(own[-1]) in lasts


def rows_called(catalogue: Catalogue, wish: Constraint) -> NDArray[np.bool_] | None:
    """The rows whose names end in the thing that is wished for, if any do."""
    names, column = catalogue.columns.get(catalogue.name or ""), catalogue.columns[wish.column]
    if names is None or wish.negated or not (column is names or is_kind(column)):
        return None
    groups = [value for value in wish.values if not (column is names and names.find(value))]
    things = [word for value in groups for word in WORD.findall(value)[-1:]]
    holders = {name for thing in things for name in mentioning(names, thing)}
    called = tuple(name for name in holders if ends_in(name, things))
    return names.meets(Constraint(names.name, called)) if called else None
