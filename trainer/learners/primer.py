"""Makes the networks that the belief learner starts from.

They see no slot names and no values, so what they learn on one catalogue holds for the next. A
long run over many made-up catalogues therefore gives every user a better policy than half a minute
from scratch could. After a change to the tracker or the simulator a test fails until this has been
run again, from random weights or, after a small change, from the present ones:

    python -m askwise.trainer.learners.primer [--resume] [--dialogues N]
"""

import argparse
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from askwise.database.catalogue import Catalogue, Column, Kind, Role
from askwise.runtime.dialogue.compiled import Floats
from askwise.runtime.dialogue.policy import BELIEF, Policy
from askwise.runtime.task import Task
from askwise.trainer.learners.belief import FROM_SCRATCH, PRIMER, descend, first_policy
from askwise.trainer.learners.lesson import Lesson
from askwise.trainer.simulation.dialogues import World
from askwise.trainer.simulation.runner import EVALUATION, Runner, outcomes
from askwise.trainer.simulation.world import build_world

T = TypeVar("T")

DIALOGUES = 10_000_000
CATALOGUES = 61
PROBES = 1_000  # calls


class Rotation(Runner):
    """Gives each job the next of several worlds."""

    def __init__(self, worlds: list[World], executor: ThreadPoolExecutor) -> None:
        super().__init__(worlds[0], executor, None)
        self._worlds = itertools.cycle(worlds)

    def map(self, job: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        jobs = [(next(self._worlds), *these) for these in arguments]
        results: Iterator[T] = self._executor.map(lambda these: job(*these), jobs)
        return results


def made_up(rng: np.random.Generator) -> Catalogue:
    """A catalogue of any shape, whose columns follow two hidden traits more or less closely."""
    rows, columns = int(np.exp(rng.uniform(np.log(25), np.log(1000)))), {}
    traits, noise = rng.normal(size=(rows, 2)), rng.uniform(0.3, 2.5)
    asked = rng.choice([2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 7, 8, 10])
    for place in range(asked + rng.integers(3)):
        scores = traits @ rng.normal(size=2) + noise * rng.normal(size=rows)
        most = 90 if rng.random() < 0.15 else 14
        shares = rng.dirichlet(np.full(int(np.exp(rng.uniform(np.log(2), np.log(most)))), 2.0))
        bands = np.searchsorted(np.quantile(scores, shares.cumsum()[:-1]), scores)
        values, codes = np.unique(bands, return_inverse=True)
        kind: Kind = "number" if rng.random() < 0.4 else "category"
        role: Role = "ask" if place < asked else "filter"
        name, texts, numbers = str(place), tuple(map(str, values)), values.astype(float)
        interest = rng.uniform(0.35, 0.9)
        column = Column(name, name, kind, role, texts, codes.astype(np.int32), numbers)
        columns[name] = dataclasses.replace(column, interest=interest)
    numeric = [name for name, column in columns.items() if column.kind == "number"]
    return Catalogue(columns, "item", numeric[-1] if numeric else None)


def probe(observer: Floats, actor: Floats) -> Floats:
    """The cost of each of some fixed calls. It changes if the tracker or the simulator does."""
    world = build_world(made_up(np.random.default_rng(2)), Task())
    policy = Policy(BELIEF, observer=observer, actor=actor)
    costs: Floats = outcomes(world, policy, (EVALUATION, 0), PROBES)["cost"]
    return costs


def main(dialogues: int, resume: bool, jobs: int) -> None:
    rng = np.random.default_rng(0)
    worlds = [build_world(made_up(rng), Task()) for _ in range(CATALOGUES)]
    settings = FROM_SCRATCH._replace(chunks=8)
    if resume:
        settings = settings._replace(warm_up=0.0, rate=0.01, entropy=0.03)
    with ThreadPoolExecutor(jobs) as threads:
        lesson = Lesson(Rotation(worlds, threads), dialogues, dialogues)
        policy = descend(lesson, first_policy(lesson, resume), dialogues, settings)
    costs = probe(policy.observer, policy.actor)
    np.savez_compressed(PRIMER, observer=policy.observer, actor=policy.actor, probe=costs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train the primer.")
    parser.add_argument("--dialogues", type=int, default=DIALOGUES)
    parser.add_argument("--resume", action="store_true", help="start from the present primer")
    parser.add_argument("--jobs", type=int, default=2)
    main(**vars(parser.parse_args()))
