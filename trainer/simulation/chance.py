"""Random numbers. Each dialogue has its own seed, so every policy can meet the same callers."""

from typing import Annotated

import numpy as np

from askwise.runtime.dialogue.compiled import Floats, compiled


class Dice:
    """Marsaglia's xorshift generator. Its seed is never 0."""

    seed: Annotated[np.uint64, "u8"]


@compiled
def uniform(dice: Dice) -> float:
    """A number from 0 up to 1."""
    seed = dice.seed
    seed ^= seed << np.uint64(13)
    seed ^= seed >> np.uint64(7)
    seed ^= seed << np.uint64(17)
    dice.seed = seed
    return float(np.int64(seed >> np.uint64(11))) * 2.0**-53


@compiled
def below(dice: Dice, limit: int) -> int:
    """A whole number from 0 up to `limit`."""
    return int(uniform(dice) * limit)


@compiled
def draw(dice: Dice, cumulative: Floats) -> int:
    """An index, by cumulative probabilities."""
    luck, index = uniform(dice), 0
    for i in range(len(cumulative) - 1):
        index += cumulative[i] <= luck
    return index
