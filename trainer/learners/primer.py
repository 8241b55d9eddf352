"""Makes the networks that the belief learner starts from.

They see no slot names and no values, so what they learn on one catalogue holds for the next. A
long run over many made-up catalogues therefore gives every user a better policy than half a minute
from scratch could. After a change to the networks' inputs or to the simulator, run this again:

    python -m askwise.trainer.learners.primer
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from askwise.database.catalogue import Catalogue, Column, Kind
from askwise.runtime.task import Task, load
from askwise.trainer.learners.belief import FROM_SCRATCH, PRIMER, learn_belief
from askwise.trainer.learners.lesson import Lesson
from askwise.trainer.simulation.dialogues import World
from askwise.trainer.simulation.runner import Runner
from askwise.trainer.simulation.world import build_world

T = TypeVar("T")

DIALOGUES = 10_000_000
CATALOGUES = 40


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
    for name in map(str, range(rng.integers(2, 12))):
        scores = traits @ rng.normal(size=2) + noise * rng.normal(size=rows)
        shares = rng.dirichlet(np.full(int(np.exp(rng.uniform(np.log(2), np.log(30)))), 2.0))
        bands = np.searchsorted(np.quantile(scores, shares.cumsum()[:-1]), scores)
        values, codes = np.unique(bands, return_inverse=True)
        kind: Kind = "number" if rng.random() < 0.4 else "category"
        texts, numbers = tuple(map(str, values)), values.astype(float)
        columns[name] = Column(name, name, kind, "ask", texts, codes.astype(np.int32), numbers)
    return Catalogue(columns, "item")


def main() -> None:
    rng, computers = np.random.default_rng(0), build_world(*load())
    worlds = [computers] * 7 + [build_world(made_up(rng), Task()) for _ in range(CATALOGUES)]
    with ThreadPoolExecutor(2) as threads:
        rotation = Rotation(
            [worlds[0], *(worlds[i] for i in rng.permutation(len(worlds)))], threads
        )
        policy = learn_belief(Lesson(rotation, 0, DIALOGUES), FROM_SCRATCH._replace(chunks=8))
    np.save(PRIMER, np.stack([policy.ear, policy.actor]))


if __name__ == "__main__":
    main()
