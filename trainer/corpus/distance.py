"""How unlike two sets of dialogues are: the distance between an HMM trained on each.

A state is a system turn, named by its leading act, so the two HMMs' states correspond and training
is counting. The distance is the sum, over states, of the symmetric Kullback-Leibler divergences of
the transition rows and of the observation rows.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from askwise.trainer.corpus.dialogues import Dialogue, symbol
from askwise.trainer.corpus.dirichlet import smooth
from askwise.trainer.corpus.variables import leading

Pairs = list[tuple[str, str]]
SMOOTHING = 20  # turns


class Distance(Struct):
    d_sys: float  # observing the system's acts
    d_usr: float  # observing the caller's acts


def compare(first: Sequence[Dialogue], second: Sequence[Dialogue]) -> Distance:
    if not first or not second:
        raise ValueError("there are no dialogues to compare")
    transitions, system, caller = map(divergence, events(first), events(second))
    return Distance(transitions + system, transitions + caller)


def events(dialogues: Sequence[Dialogue]) -> tuple[Pairs, Pairs, Pairs]:
    """Each state with the next, with the system's acts, and with the caller's."""
    transitions: Pairs = []
    system: Pairs = []
    caller: Pairs = []
    for dialogue in dialogues:
        states = [leading(symbol(turn.system)) for turn in dialogue.turns]
        transitions += pairwise(["start", *states, "end"])
        for state, turn in zip(states, dialogue.turns, strict=True):
            system.append((state, symbol(turn.system)))
            caller.append((state, symbol(turn.caller)))
    return transitions, system, caller


def divergence(first: Pairs, second: Pairs) -> float:
    """Each row is smoothed toward the mean of the two, so a rare state adds little noise."""
    rows, columns = (
        np.unique(part, return_inverse=True)[1] for part in zip(*first, *second, strict=True)
    )
    counts = np.zeros((2, rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (np.repeat([0, 1], [len(first), len(second)]), rows, columns), 1)
    overall = smooth(counts.sum(1, keepdims=True), strength=1).mean(0)
    p, q = smooth(counts, smooth(counts, overall, 1).mean(0), SMOOTHING)
    return float(((p - q) * (np.log(p) - np.log(q))).sum() / 2)
