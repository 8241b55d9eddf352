"""From a table to a model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from askwise.database.catalogue import Catalogue
from askwise.runtime.language import Language
from askwise.runtime.model import Model, Training
from askwise.runtime.task import Task, load
from askwise.trainer.learners.belief import learn_belief
from askwise.trainer.learners.lesson import Learner, Lesson
from askwise.trainer.learners.rule import learn_rule
from askwise.trainer.learners.table import learn_table
from askwise.trainer.simulation.runner import running
from askwise.trainer.simulation.sources import CallerSource, RecognizerSource, with_world
from askwise.trainer.simulation.world import build_world


class Course(NamedTuple):
    """A learner, and what it is given by default."""

    learn: Learner
    dialogues: int
    rows: int  # it trains on a sample of a larger catalogue: no policy depends on particular rows


COURSES = {
    "belief": Course(learn_belief, 400_000, 1_024),
    "table": Course(learn_table, 4_000_000, 8_192),
    "rule": Course(learn_rule, 2_000_000, 8_192),
}


def train(
    table: str | Path | tuple[Catalogue, Task] | None = None,
    *,
    slots: Sequence[str] | None = None,
    learner: str | Learner = "belief",
    seed: int = 0,
    dialogues: int | None = None,
    recognizer: RecognizerSource = None,
    callers: CallerSource = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Model:
    """Learn a policy for a table, a task file, or by default the built-in computers.

    `recognizer` and `callers` take the place of the task's. A seed gives the same model for any
    number of `jobs`, and on a `cluster`, which is the address of a Dask scheduler.
    """
    if isinstance(learner, str) and learner not in COURSES:
        raise ValueError(f"there is no learner {learner!r}; there are {', '.join(COURSES)}")
    course = COURSES[learner] if isinstance(learner, str) else Course(learner, 400_000, 8_192)
    catalogue, task = table if isinstance(table, tuple) else load(table, slots)
    task = with_world(task, recognizer, callers)
    Language(catalogue, task)  # a mistake in the wordings should not wait for the first call

    world = build_world(catalogue, task, course.rows)
    with running(world, jobs, cluster) as runner:
        lesson = Lesson(runner, seed, dialogues or course.dialogues, progress)
        policy = course.learn(lesson)
    names, errors = [c.name for c in catalogue.slots], np.asarray(world.slots)["error"].tolist()
    training = Training(seed, lesson.spent, lesson.curve, dict(zip(names, errors, strict=True)))
    return Model(catalogue, task, policy, training)
