"""From a table to a model."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from askwise.database.catalogue import Catalogue
from askwise.runtime.call.index import tracked
from askwise.runtime.checking import checked
from askwise.runtime.dialogue.policy import Policy
from askwise.runtime.language import Language
from askwise.runtime.model import Model, Training
from askwise.runtime.settings import Caller, Cost, Recognizer
from askwise.runtime.task import Task, load
from askwise.trainer.corpus import LogFit, learn_from_calls
from askwise.trainer.evaluation import Score, compare, usual_dialogues
from askwise.trainer.learners.belief import learn_belief
from askwise.trainer.learners.lesson import Gain, Learner, Lesson
from askwise.trainer.learners.rule import learn_rule
from askwise.trainer.learners.table import learn_table
from askwise.trainer.simulation.dialogues import World
from askwise.trainer.simulation.runner import running
from askwise.trainer.simulation.sources import CallerSource, RecognizerSource, with_world
from askwise.trainer.simulation.world import build_world


class Course(NamedTuple):
    """A learner, and what it is given by default."""

    learn: Learner
    dialogues: int
    rows: int  # it trains on a sample of a larger catalogue: no policy depends on particular rows
    whole_calls: bool = True  # if not, a call ends at its first offer

    def budget(self, world: World) -> int:
        """Fewer dialogues where each has more slots and rows to weigh, so the wait is the same."""
        slots, rows = world.domain.codes.shape
        return int(self.dialogues * min(7 / slots * 2_500 / (2_100 + rows), 1))


COURSES = {
    "belief": Course(learn_belief, 800_000, 1_024),
    "table": Course(learn_table, 4_000_000, 8_192, whole_calls=False),
    "rule": Course(learn_rule, 2_000_000, 2_048),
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
    from_calls: str | Path | Sequence[str | Path] = (),
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
    tell: Callable[[str], None] = lambda line: None,
) -> Model:
    """Learn a policy for a table, a task file, or by default the built-in computers.

    `recognizer` and `callers` take the place of the task's. With `from_calls`, both are learned
    from those call logs and used if that gives a better model, and `tell` is given what was learned
    and what to expect. A seed gives the same model for any number of `jobs`, and on a `cluster`:
    the address of a Dask scheduler.
    """
    if isinstance(learner, str) and learner not in COURSES:
        raise ValueError(f"there is no learner {learner!r}; there are {', '.join(COURSES)}")
    if dialogues is not None and dialogues < 1:
        raise ValueError("there must be at least one dialogue")
    if from_calls and (recognizer or callers):
        raise ValueError("training from calls learns the recogniser and the callers: give neither")
    course = COURSES[learner] if isinstance(learner, str) else Course(learner, 400_000, 8_192)
    catalogue, task = (
        _with_checked_world(*table) if isinstance(table, tuple) else load(table, slots)
    )
    task = with_world(catalogue, task, recognizer, callers)
    Language(catalogue, task)  # a mistake in the wordings should not wait for the first call

    fit = partial(_fit, catalogue, course, seed, dialogues, jobs, cluster)
    if not from_calls:
        return fit(task, progress, tell)

    logs = [from_calls] if isinstance(from_calls, str | Path) else from_calls
    log_fit = learn_from_calls(logs, catalogue)
    for line in log_fit.lines:
        tell(line)
    if not log_fit.trust:
        return fit(task, progress)
    recognizer = replace(log_fit.recognizer, trust=log_fit.trust)
    callers = replace(log_fit.caller, trust=log_fit.trust)
    learned = replace(task, recognizer=recognizer, caller=callers)
    new = fit(learned, lambda share: progress(share / 2))
    old = fit(task, lambda share: progress((1 + share) / 2))
    return _better(new, old, log_fit, tell, jobs=jobs, cluster=cluster)


def _with_checked_world(catalogue: Catalogue, task: Task) -> tuple[Catalogue, Task]:
    """Check the world of a task that may have been changed since it was loaded."""
    recognizer = checked(task.recognizer, Recognizer, "recognizer")
    recognizer.check()
    caller = checked(task.caller, Caller, "caller")
    cost = checked(task.cost, Cost, "cost")
    return catalogue, replace(task, recognizer=recognizer, caller=caller, cost=cost)


def _fit(
    catalogue: Catalogue,
    course: Course,
    seed: int,
    dialogues: int | None,
    jobs: int | None,
    cluster: str | None,
    task: Task,
    progress: Callable[[float], None],
    tell: Callable[[str], None] = lambda line: None,
) -> Model:
    """Run one learner in one task's world."""
    world = build_world(catalogue, task, course.rows)
    if not course.whole_calls:
        world = world._replace(weights=world.weights._replace(pick=0.0))
    with running(world, jobs, cluster) as runner:
        lesson = Lesson(runner, seed, dialogues or course.budget(world), progress)
        policy = course.learn(lesson)
    if not isinstance(policy, Policy):
        raise ValueError(f"a learner returns a Policy, not {policy!r}")
    if lesson.gain:
        tell(_gained(lesson.gain))
    progress(1.0)

    slots = list(zip(tracked(catalogue), world.slots, strict=True))
    errors = {column.name: float(slot.error) for column, slot in slots if slot.askable}
    dont_care = {column.name: float(slot.dont_care) for column, slot in slots}
    training = Training(seed, lesson.spent, lesson.curve, errors, dont_care)
    return Model(catalogue, task, policy, training)


def _gained(gain: Gain) -> str:
    callers = f"On {gain.dialogues:,} fresh callers"
    if gain.mean <= gain.margin:
        return (
            "The policy that askwise comes with already suits this table."
            f" {callers}, more training gained nothing sure."
        )
    return (
        f"{callers}, a call costs {gain.mean:.2f} ± {gain.margin:.2f} turns less than with the"
        " policy that askwise comes with."
    )


def _better(
    new: Model, old: Model, log_fit: LogFit, tell: Callable[[str], None], **workers: Any
) -> Model:
    """The retrained model, if it gains more in the calls' world than it risks in the task's own."""
    models, dialogues = {"old": old, "new": new}, usual_dialogues(old) // 2
    before, after = compare(
        models,
        recognizer=log_fit.recognizer,
        callers=log_fit.caller,
        dialogues=dialogues,
        **workers,
    ).values()
    gain = before.cost.mean - after.cost.high  # beyond the noise of simulation
    if gain > 0:
        # The less that the risk weighs, the fewer dialogues it takes to measure it well enough.
        weight = (1 - log_fit.trust) / log_fit.trust
        usual = compare(models, dialogues=math.ceil(dialogues * min(weight, 1)), **workers)
        if gain > weight * (usual["new"].cost.mean - usual["old"].cost.mean):
            tell(f"Expect {_outlook(after)}. Without the calls it would be {_outlook(before)}.")
            return new
    tell(f"Retraining brings no sure gain, so the calls are not used. Expect {_outlook(before)}.")
    return old


def _outlook(score: Score) -> str:
    return f"{1 - score.success.mean:.1%} wrong first offers after {score.turns.mean:.2f} turns"
