"""How near each row's name is, in meaning, to what a caller said.

The table's words can filter rows, but cannot tell that "somewhere to keep my chickens" is a coop,
or which of twenty chairs is one "that I can stack". Nearness never rules a row out. It orders the
rows that match, and suggests a name where nothing else does.
"""

from collections.abc import Set

import numpy as np

from askwise.database.catalogue import Catalogue
from askwise.runtime.graph import Floats
from askwise.runtime.language.understanding.encoder import encoder, normalised
from askwise.runtime.language.understanding.values import MANY

MOST_NEAR = 2  # names that are suggested
NEAR = 0.45  # the least cosine of such a name
PARTICULAR = 0.1  # and the least by which it beats the cosine of the rows in general
AS_NEAR = 0.05  # a second name is within this of the first


class Nearness:
    """A table with no names, or with over MANY, has no row that is nearer than another."""

    def __init__(self, catalogue: Catalogue) -> None:
        column = catalogue.columns[catalogue.name] if catalogue.name else None
        self._column = column if column and len(column.values) <= MANY else None
        self._names = self._column.values if self._column else ()
        self._vectors = encoder().meanings(self._names)
        general = [encoder().meaning(catalogue.noun)]
        if self._column and self._names:
            general.append(encoder().meaning(self._column.label))
            general.append(normalised(self._vectors.sum(axis=0)))
        self._general = np.array(general)

    def of_rows(self, words: str) -> Floats | None:
        """Each row's cosine."""
        if self._column is None:
            return None
        return np.append(self._of_names(words), np.float32(0))[self._column.codes]

    def names_like(self, words: str) -> list[str]:
        """The names that mean nearly the same: "Pet Cushion" for "dog bed".

        Words that are as near to any row, as "a place to eat" is to restaurants, are like no name.
        """
        cosines = self._of_names(words)
        general = round(float((self._general @ encoder().meaning(words)).max()), 2)
        least = max(NEAR, general + PARTICULAR, cosines.max(initial=0) - AS_NEAR)
        nearest = (-cosines).argsort(kind="stable")[:MOST_NEAR]
        return [self._names[at] for at in nearest if cosines[at] >= least]

    def nearest(self, words: str, names: Set[str]) -> str | None:
        """The one of these names that is nearest to the words."""
        places = [at for at, name in enumerate(self._names) if name in names]
        return self._names[places[self._of_names(words)[places].argmax()]] if places else None

    def _of_names(self, words: str) -> Floats:
        """Rounding hides the last bits, in which two kinds of processor may differ."""
        return np.round(self._vectors @ encoder().meaning(words), 2)
