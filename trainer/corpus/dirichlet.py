"""Categorical distributions under a Dirichlet prior. The last axis is always the outcome."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
T = TypeVar("T")

STRENGTH = 20.0  # of a prior, in turns
STRENGTHS = np.array([[3.0], [12.0], [50.0], [200.0]])  # those that an estimate averages over


class Categorical(Generic[T]):
    """Draws one outcome at a time, many times faster than `pick` can."""

    def __init__(self, outcomes: Sequence[T], weights: Iterable[float]) -> None:
        self._outcomes, self._totals = outcomes, list(accumulate(weights))

    def draw(self, rng: np.random.Generator) -> T:
        return self._outcomes[bisect_left(self._totals, rng.random() * self._totals[-1])]


def pick(weights: Floats, rng: np.random.Generator) -> Ints:
    """Draw an outcome for each row, in proportion to its weights."""
    totals = weights.cumsum(-1)
    drawn: Ints = (totals < rng.random((*totals.shape[:-1], 1)) * totals[..., -1:]).sum(-1)
    return drawn


def smooth(
    counts: Floats, prior: Floats | None = None, strength: Floats | float = STRENGTH
) -> Floats:
    """The posterior mean of each row of counts, under a prior of this mean or else an even one."""
    usual = 1 / counts.shape[-1] if prior is None else prior
    mean: Floats = (counts + strength * usual) / (counts.sum(-1, keepdims=True) + strength)
    return mean


def estimate(counts: Floats, prior: Floats) -> Floats:
    """The same for one row, letting the counts say how far the prior is to be trusted.

    Half a turn is spread evenly too, since a caller may say anything at any time.
    """
    logs = bayesian_score(np.tile(counts, STRENGTHS.shape), prior, STRENGTHS)
    means = smooth(counts + 0.5 / len(counts), prior, STRENGTHS)
    mean: Floats = np.average(means, 0, np.exp(logs - logs.max()))
    return mean


def bayesian_score(counts: Floats, prior: Floats, strength: Floats | float = STRENGTH) -> Floats:
    """Each row's log marginal likelihood under that prior."""
    outcomes = _log_rising(strength * prior, counts).sum(-1)
    score: Floats = outcomes - _log_rising(strength, counts.sum(-1, keepdims=True))[..., 0]
    return score


def _log_rising(start: Floats | float, steps: Floats) -> Floats:
    """The log of the rising factorial. Most steps are nought, and are passed over."""
    logs, seen = np.zeros(steps.shape), steps > 1e-3
    logs[seen] = _log_gamma((start + steps)[seen])
    return np.where(seen, logs - _log_gamma(np.asarray(start)), 0)


def _log_gamma(values: Floats) -> Floats:
    return np.fromiter(map(math.lgamma, values.ravel().tolist()), float).reshape(values.shape)
