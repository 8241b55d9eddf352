"""What every learner is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from askwise.runtime.dialogue.policy import Policy, Thresholds
from askwise.trainer.simulation.runner import TRAINING, Runner, Seed


class Gain(NamedTuple):
    """How much less a call costs than with the policy that training started from."""

    mean: float
    margin: float  # half of its 95% interval
    dialogues: int  # with fresh callers, that it was measured on


@dataclass
class Lesson:
    """One run of training. A learner is a function from a lesson to a policy."""

    runner: Runner
    seed: int
    budget: int  # how many dialogues to simulate
    progress: Callable[[float], None] = lambda share: None
    spent: int = 0
    curve: list[tuple[int, float]] = field(default_factory=list)
    gain: Gain | None = None  # if the learner has measured it
    _draws: int = 0

    def next_seed(self) -> Seed:
        self._draws += 1
        return TRAINING, self.seed, self._draws

    def spend(self, dialogues: int, cost: float | None = None) -> None:
        """Count dialogues, and perhaps add the mean cost of a call to the learning curve."""
        self.spent += dialogues
        if cost is not None:
            self.curve.append((self.spent, round(float(cost), 4)))
        self.progress(min(self.spent / self.budget, 1.0))

    def priors(self) -> Thresholds:
        """Default thresholds, with what this world's callers are like on average."""
        world = self.runner.world
        wishes = (1 - np.asarray(world.slots)["dont_care"]).sum()
        stray = float(np.asarray(world.callers.tempers)["altered"].mean() / wishes)
        return Thresholds(stray=min(max(stray, 0.02), 0.5))


Learner: TypeAlias = Callable[[Lesson], Policy]
