"""A corpus as a table of variables with a row for each turn, and its division by caller."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from askwise.trainer.corpus.dialogues import Dialogue
from askwise.trainer.corpus.dirichlet import Ints
from askwise.trainer.corpus.variables import variables


@dataclass(frozen=True)
class Table:
    """Turns by variable, dictionary-encoded."""

    values: dict[str, list[str]]
    codes: dict[str, Ints]

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, str]]) -> "Table":
        values, codes = {}, {}
        for name in rows[0]:
            places: dict[str, int] = {}
            codes[name] = np.array([places.setdefault(row[name], len(places)) for row in rows])
            values[name] = list(places)
        return cls(values, codes)

    def __len__(self) -> int:
        return len(next(iter(self.codes.values())))

    def take(self, rows: Ints) -> "Table":
        return Table(self.values, {name: column[rows] for name, column in self.codes.items()})

    def put(self, name: str, values: Sequence[str], codes: Ints) -> "Table":
        return Table(self.values | {name: list(values)}, self.codes | {name: codes})

    def index(self, name: str, places: Mapping[str, int], otherwise: int = -1) -> Ints:
        """A variable under another coding."""
        coding = np.array([places.get(value, otherwise) for value in self.values[name]])
        return coding[self.codes[name]]


@dataclass(frozen=True)
class Turns:
    """The variables of a corpus, with its dialogues end to end."""

    table: Table
    lengths: Ints  # of each dialogue
    caller: Ints  # of each turn

    @classmethod
    def of(cls, dialogues: Sequence[Dialogue]) -> "Turns":
        table = Table.of([row for dialogue in dialogues for row in variables(dialogue)])
        lengths = np.array([len(dialogue.turns) for dialogue in dialogues])
        return cls(table, lengths, number_callers(dialogues).repeat(lengths))

    @property
    def starts(self) -> Ints:
        return np.append(0, self.lengths.cumsum()[:-1])


def hold_out(
    dialogues: Sequence[Dialogue], share: float, seed: int = 0
) -> tuple[list[Dialogue], list[Dialogue]]:
    """Split off a share of the callers: (the rest, those held out)."""
    if not 0 < share < 1:
        raise ValueError(f"the share to hold out is between 0 and 1, not {share}")
    callers = number_callers(dialogues)
    count = callers.max() + 1
    held = (np.random.default_rng(seed).permutation(count) < round(share * count))[callers]
    return list(compress(dialogues, ~held)), list(compress(dialogues, held))


def number_callers(dialogues: Sequence[Dialogue]) -> Ints:
    """Number each dialogue's caller. A dialogue that names none has a caller of its own."""
    names = [dialogue.caller or f"#{number}" for number, dialogue in enumerate(dialogues)]
    return np.unique(names, return_inverse=True)[1]
