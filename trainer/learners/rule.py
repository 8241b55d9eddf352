"""Tuning the hand-written rule: a search over its thresholds, one at a time, in the simulator."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from askwise.runtime.dialogue.policy import RULE, Policy
from askwise.trainer.learners.lesson import Lesson
from askwise.trainer.simulation.dialogues import World
from askwise.trainer.simulation.runner import Seed, outcomes

SWEEPS = 2
CONFIDENCES = (0.45, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 1.0)
CHANCES = (0.0, 0.7, 0.8, 0.9, 0.95, 0.98, 1.01)
LEVELS = {
    "high": CONFIDENCES,
    "unasked": CONFIDENCES,
    "least": (0.0, 0.25, 0.45, 0.7),
    "assent": (0.0, 0.3, 0.5, 0.7),
}
CHOICES = {
    "risk": (0.0, 0.02, 0.04, 0.07, 0.1, 0.15),
    "unechoed": CHANCES,
    "sure": CHANCES,
    "suspect": CHANCES,
    "tries": (1.0, 2.0, 3.0),
    "breadth": (0.0, 0.3, 1.0, 3.0),
    "close": (0.3, 0.7, 0.9),
}


def learn_rule(lesson: Lesson) -> Policy:
    return tune(lesson, Policy(RULE, lesson.priors()), levels(lesson) | CHOICES, lesson.budget)


def levels(lesson: Lesson) -> dict[str, Sequence[float]]:
    """The confidences to try as thresholds, scaled to the highest that this world gives."""
    top = float(lesson.runner.world.recognizers.channels["right"].max())
    scale = top if top < 0.9 else 1.0
    return {name: [scale * value for value in values] for name, values in LEVELS.items()}


def tune(
    lesson: Lesson, policy: Policy, grid: Mapping[str, Sequence[float]], budget: int
) -> Policy:
    """Set each threshold in turn to its cheapest value, by a heat and then a final of two.

    The rivals in a race meet the same callers.
    """
    dialogues = max(budget // (SWEEPS * sum(len(values) + 4 for values in grid.values())), 1)
    for name in list(grid) * SWEEPS:
        thresholds = [policy.thresholds._replace(**{name: value}) for value in grid[name]]
        rivals = [policy._replace(thresholds=these) for these in thresholds]
        costs = _race(lesson, rivals, dialogues)
        finalists = np.argsort(costs, kind="stable")[:2]
        costs = (
            costs[finalists] + 2 * _race(lesson, [rivals[i] for i in finalists], 2 * dialogues)
        ) / 3
        if dialogues >= 500:  # fewer cannot tell thresholds apart, and the defaults are sound
            policy = rivals[finalists[costs.argmin()]]
        lesson.spend(dialogues * (len(rivals) + 4), costs.min())
    return policy


def _race(lesson: Lesson, rivals: list[Policy], dialogues: int) -> NDArray[np.float64]:
    seed = lesson.next_seed()
    return np.array([*lesson.runner.map(mean_cost, [(p, seed, dialogues) for p in rivals])])


def mean_cost(world: World, policy: Policy, seed: Seed, dialogues: int) -> float:
    return float(outcomes(world, policy, seed, dialogues)["cost"].mean(dtype=np.float64))
