"""Monte Carlo control with exploring starts, as in Pietquin and Renals.

A dialogue takes a random action now and then. Its last such step is the exploring start: a state
that a real call can reach, with any action. From there on it follows the policy, so every later
visit gives a fair sample of the cost to go. After each round the table turns greedy again.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from askwise.runtime.dialogue.compiled import Floats, Records, entry
from askwise.runtime.dialogue.policies.tabular import table_column
from askwise.runtime.dialogue.policy import TABLE, Policy, table_shape
from askwise.runtime.dialogue.state import NONE
from askwise.trainer.learners.lesson import Lesson
from askwise.trainer.learners.rule import levels, mean_cost, tune
from askwise.trainer.simulation.dialogues import Step, World
from askwise.trainer.simulation.runner import Array, Seed, play

MOST_SLOTS = 9  # each one more triples the states
RANKS = 4  # actions kept for a state, since the best may not be allowed


@dataclass(frozen=True)
class MonteCarlo:
    rounds: int = 60  # of simulation and improvement
    chunks: int = 8  # jobs in a round
    explore: float = 0.15  # the chance of a random action at each step
    memory: float = 0.95  # the weight that returns keep from one round to the next
    caution: float = 6.0  # an action's cost is taken to be this much more, over √visits
    tuning: float = 0.1  # the share of the dialogues that go to the HIGH/LOW thresholds


def learn_table(lesson: Lesson, settings: MonteCarlo = MonteCarlo()) -> Policy:
    slots = int(np.asarray(lesson.runner.world.slots)["askable"].sum())
    if slots > MOST_SLOTS:
        raise ValueError(
            f"the table learner's state holds {MOST_SLOTS} slots, not {slots}:"
            " choose fewer with --slots, or use --learner belief"
        )
    dont_care = np.asarray(lesson.runner.world.slots)["dont_care"][:slots]
    figure_4 = Policy(TABLE, lesson.priors(), dont_care.argsort(kind="stable").astype(np.int32))
    grid = levels(lesson) | {"enough": (1.0, 4.0)}
    policy = tune(lesson, figure_4, grid, int(lesson.budget * settings.tuning))
    lesson.curve.clear()
    return improve(lesson, policy, settings)


def improve(lesson: Lesson, policy: Policy, settings: MonteCarlo) -> Policy:
    """Spend what is left of the lesson on a table. Where it has no entry, Figure 4 decides."""
    shape = table_shape(len(policy.order))
    totals, visits = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    size = max((lesson.budget - lesson.spent) // (settings.rounds * (settings.chunks + 1)), 1)
    for _ in range(settings.rounds):
        jobs = [
            (policy, lesson.next_seed(), size, settings.explore) for _ in range(settings.chunks)
        ]
        cost = lesson.runner.map(mean_cost, [(policy, lesson.next_seed(), size)])
        for steps in lesson.runner.map(_episodes, jobs):
            _credit(steps, totals, visits)
        table = np.full((shape[0], RANKS), NONE, np.int8)
        _rank(totals, visits, settings.caution, settings.memory, table)
        policy = policy._replace(table=table)
        lesson.spend(size * (settings.chunks + 1), next(cost))
    return policy


def _episodes(world: World, policy: Policy, seed: Seed, dialogues: int, explore: float) -> Array:
    batches = play(world, policy, seed, dialogues, explore, keep_steps=True)
    return np.concatenate([batch.steps.copy() for batch in batches])


@entry
def _credit(steps: Records[Step], totals: Floats, visits: Floats) -> None:
    """Add the cost to go of every step from each dialogue's exploring start onwards."""
    to_go, fair = 0.0, True
    for i in range(len(steps) - 1, -1, -1):
        step = steps[i]
        if step.last:
            to_go, fair = 0.0, True
        to_go += step.cost
        if fair and step.state != NONE and table_column(step.action, step.slot) < totals.shape[1]:
            column = table_column(step.action, step.slot)
            totals[step.state, column] += to_go
            visits[step.state, column] += 1
            fair = not step.explored


@entry
def _rank(
    totals: Floats, visits: Floats, caution: float, memory: float, table: NDArray[np.int8]
) -> None:
    """List each state's actions, cheapest first, and let old returns fade."""
    for state in range(len(table)):
        floor = -np.inf
        for rank in range(RANKS):
            least = np.inf
            for column in range(totals.shape[1]):
                n = visits[state, column]
                if n >= 3:
                    cost = totals[state, column] / n + caution / np.sqrt(n) + column * 1e-6
                    if floor < cost < least:
                        least, table[state, rank] = cost, column
            floor = least
            if least == np.inf:
                break
        for column in range(totals.shape[1]):
            if visits[state, column] > 100:
                totals[state, column] *= memory
                visits[state, column] *= memory
