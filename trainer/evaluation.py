"""Scoring a model in simulation."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from askwise.runtime.dialogue.policy import Policy
from askwise.runtime.model import Model
from askwise.runtime.settings import Caller, Recognizer
from askwise.runtime.task import Task
from askwise.trainer.simulation.dialogues import World
from askwise.trainer.simulation.runner import EVALUATION, Array, Runner, outcomes, running
from askwise.trainer.simulation.sources import CallerSource, RecognizerSource, with_world
from askwise.trainer.simulation.world import build_world

Z = 1.96  # for 95% intervals
FEWEST_CALLS = 30  # under this, the intervals cannot be trusted
WRONG_OFFER = 20  # turns that a wrong first offer counts for in `Score.penalty`


class Estimate(NamedTuple):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} ± {(self.high - self.low) / 2:{spec}}"


class Score(NamedTuple):
    """How a policy did up to the first offer of each call, and then up to the pick."""

    dialogues: int
    success: Estimate  # the first offer held a row that met every wish the caller still had
    turns: Estimate  # of the caller
    checks: Estimate  # confirmations and choices
    cost: Estimate  # the task's terms, over the whole call
    penalty: Estimate  # 20 times the share of wrong first offers, plus turns
    picked: Estimate  # the caller came to pick a row that met those wishes
    length: Estimate  # the caller's turns in all, with the pick

    def as_json(self) -> dict[str, Any]:
        estimates = {name: getattr(self, name) for name in MEASURES}
        means = {name: estimate.mean for name, estimate in estimates.items()}
        intervals = {name: estimate[1:] for name, estimate in estimates.items()}
        return {"dialogues": self.dialogues, **means, "intervals": intervals}


MEASURES = Score._fields[1:]


def evaluate(
    model: Model,
    *,
    dialogues: int | None = None,
    seed: int = 0,
    recognizer: RecognizerSource = None,
    callers: CallerSource = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Score:
    """Score a model in the world it was trained in, or with another recogniser or caller.

    For a seed, all models meet the same callers, and none that any training met.
    """
    if dialogues is not None and dialogues < 1:
        raise ValueError("there must be at least one dialogue")
    with running(world_of(model, recognizer, callers), jobs, cluster) as runner:
        return score(runner, model.policy, dialogues or usual_dialogues(model), seed, progress)


def compare(
    models: Mapping[str, Model],
    *,
    recognizer: RecognizerSource = None,
    callers: CallerSource = None,
    progress: Callable[[float], None] = lambda share: None,
    **options: Any,
) -> dict[str, Score]:
    """Score several models with the first one's recogniser, callers and cost. See `evaluate`."""
    if not models:
        raise ValueError("there are no models to compare")
    first = next(iter(models.values()))
    options["dialogues"] = options.get("dialogues") or usual_dialogues(first)
    scores: dict[str, Score] = {}
    for name, model in in_one_world(models, recognizer, callers).items():
        scores[name] = evaluate(
            model,
            progress=lambda share: progress((len(scores) + share) / len(models)),
            **options,
        )
    return scores


def in_one_world(
    models: Mapping[str, Model], recognizer: RecognizerSource, callers: CallerSource
) -> dict[str, Model]:
    """The models, with the first one's cost, and its recogniser and callers unless given others."""
    first = next(iter(models.values()))
    task = with_world(first.catalogue, first.task, recognizer, callers)
    world = {"recognizer": task.recognizer, "caller": task.caller, "cost": task.cost}
    return {
        name: dataclasses.replace(model, task=replace(model.task, **world))
        for name, model in models.items()
    }


def name_callers(task: Task) -> str:
    """The recogniser's preset chooses the callers, and the task's `caller` alters them."""
    if task.caller.shares:
        return "learned callers"
    named = {"wide": "many different callers", "paper": "the plain caller"}
    name = named.get(task.recognizer.preset, "the usual caller")
    return name if task.caller == Caller() else f"{name} (with custom settings)"


def name_calls(count: int) -> str:
    return "1 simulated call" if count == 1 else f"{count:,} simulated calls"


def name_recognizer(recognizer: Recognizer) -> str:
    if recognizer != Recognizer(preset=recognizer.preset):
        return "a recogniser with its own settings"
    if recognizer.preset == "wide":
        return "many different recognisers (“wide”)"
    return f"the “{recognizer.preset}” recogniser"


def same_table(models: Iterable[Model]) -> bool:
    """Whether the models' tables are alike enough for their scores to be compared."""
    return len({(len(model.catalogue), *model.catalogue.columns) for model in models}) == 1


def usual_dialogues(model: Model) -> int:
    """Enough for tight intervals, and fewer on a large catalogue, where each takes longer."""
    work = (len(model.catalogue) + 1_500) * len(model.catalogue.slots)
    return min(max(round(1_300_000_000 // work, -3), 2_000), 100_000)


def world_of(
    model: Model, recognizer: RecognizerSource = None, callers: CallerSource = None
) -> World:
    """A world in which the policy still goes by the rates that it was trained with."""
    task = with_world(model.catalogue, model.task, recognizer, callers)
    rates = model.training.errors, model.training.dont_care
    return build_world(model.catalogue, task, rates=rates)


def score(
    runner: Runner,
    policy: Policy,
    dialogues: int,
    seed: int = 0,
    progress: Callable[[float], None] = lambda share: None,
) -> Score:
    words = runner.world.domain.sets.shape[1]
    longest = min(max(150_000 // words, 50), 20_000)  # so that no job takes long
    chunk = min(longest, math.ceil(dialogues / 16))
    starts = range(0, dialogues, chunk)
    jobs = [(policy, (EVALUATION, seed, at), min(chunk, dialogues - at)) for at in starts]
    sums = np.zeros((2, len(MEASURES)))
    for done, moments in enumerate(runner.map(_moments, jobs), 1):
        sums += moments
        progress(done / len(jobs))
    means, squares = sums / dialogues
    margins = Z * np.sqrt(np.maximum(squares - means**2, 0) / max(dialogues - 1, 1))
    bounded = np.column_stack([means, means - margins, means + margins])
    result = Score(dialogues, *map(Estimate._make, bounded.tolist()))
    return result._replace(
        success=_wilson(result.success.mean, dialogues),
        picked=_wilson(result.picked.mean, dialogues),
    )


def _moments(world: World, *arguments: Any) -> Array:
    """The sums, and the sums of squares, of what `Score` estimates."""
    results = outcomes(world, *arguments)
    penalty = WRONG_OFFER * ~results["success"] + results["turns"].astype(float)
    table = np.array([penalty if name == "penalty" else results[name] for name in MEASURES], float)
    return np.stack([table.sum(axis=1), np.einsum("ij,ij->i", table, table)])


def _wilson(share: float, n: int) -> Estimate:
    """The interval of a share, which stays between 0 and 1."""
    centre = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    margin = Z * math.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return Estimate(share, max(centre - margin, 0.0), min(centre + margin, 1.0))
