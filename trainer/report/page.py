"""What a report says. `templates/evaluate.html` lays it out."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from askwise.runtime import output
from askwise.runtime.agent import Agent
from askwise.runtime.model import Model
from askwise.runtime.report import render
from askwise.trainer.evaluation import (
    WRONG_OFFER,
    Estimate,
    Score,
    in_one_world,
    name_callers,
    name_calls,
    name_recognizer,
    same_table,
    usual_dialogues,
)
from askwise.trainer.report import calls, study
from askwise.trainer.report.charts import Axis, Plot, exact
from askwise.trainer.report.transcript import SampleCall, transcript
from askwise.trainer.report.verdict import verdict, verdict_on
from askwise.trainer.simulation.dialogues import World
from askwise.trainer.simulation.sources import CallerSource, RecognizerSource

WRONG = Axis("Wrong first offers", percent=True)
TURNS = Axis("Turns a call", from_zero=False)
ERRORS = Axis("Values misheard or lost", percent=True)


class Behaviour(NamedTuple):
    """How one model goes about a call."""

    learner: str
    curve: Plot | None
    rehearsed: int  # calls behind `strategy` and `transcripts`
    strategy: dict[str, dict[str, float]]  # by situation, the share of each action
    asked: int  # calls behind `questions`
    questions: list[tuple[str, list[float]]]  # by slot, the share of calls at each turn
    transcripts: list[SampleCall]


def write_report(
    models: Mapping[str, Model],
    path: str | Path,
    *,
    dialogues: int | None = None,
    seed: int = 0,
    recognizer: RecognizerSource = None,
    callers: CallerSource = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> dict[str, Score]:
    """Write a page on some named models, and return their scores as `evaluation.compare` does.

    A model on its own is set beside hand-written baselines, which are tuned on the spot and,
    unless `dialogues` is given, scored on a quarter as many calls.
    """
    output.protect(path, output.HTML)
    if not models:
        raise ValueError("a report needs at least one model")
    models = in_one_world(models, recognizer, callers)
    lead = next(iter(models))
    first, count = models[lead], dialogues or usual_dialogues(models[lead])

    workers: dict[str, Any] = {"jobs": jobs, "cluster": cluster}
    entrants = {name: study.enter(model, count) for name, model in models.items()}
    if len(models) == 1:
        fewer = entrants[lead]._replace(dialogues=dialogues or max(count // 4, study.FEWEST))
        entrants |= study.baselines(first, fewer, seed, **workers)
    standings = study.standings(entrants, seed, lambda done: progress(0.2 + 0.7 * done), **workers)
    scores = {name: standing.score for name, standing in standings.items()}
    points = {name: [(score.turns, _wrong(score))] for name, score in scores.items()}
    page = render(
        "askwise.trainer.report",
        "evaluate.html",
        verdict=verdict(scores) if len(models) > 1 else verdict_on(lead, scores),
        setting=_setting(list(models.values()), count, seed),
        same_table=same_table(models.values()),
        scores=scores,
        weights=first.task.cost,
        wrong_offer=WRONG_OFFER,
        trade_off=Plot(points, TURNS, WRONG),
        confidences=_confidences(entrants[lead].world),
        error_rate=study.error_rate(entrants[lead].world),
        sweep_calls=standings[lead].sweep[0].dialogues,
        sweep_rows=study.sample_rows(first),
        wrong_by_errors=_by_error_rate(standings, WRONG, _wrong),
        turns_by_errors=_by_error_rate(standings, TURNS, lambda score: score.turns),
        actions=list(calls.ACTIONS.values()),
        models={name: _behaviour(model, entrants[name], seed) for name, model in models.items()},
    )
    output.write(path, output.HTML, page.encode(errors="replace"))
    progress(1.0)
    return {name: scores[name] for name in models}


def _setting(models: list[Model], dialogues: int, seed: int) -> str:
    task = models[0].task
    sizes = sorted({len(model.catalogue) for model in models})
    rows = " or ".join(f"{size:,}" for size in sizes)
    return (
        f"{name_calls(dialogues)} for each model (seed {seed}) about a table of {rows} rows,"
        f" with {name_callers(task)} and {name_recognizer(task.recognizer)}."
    )


def _wrong(score: Score) -> Estimate:
    return Estimate(1 - score.success.mean, 1 - score.success.high, 1 - score.success.low)


def _confidences(world: World) -> Plot | None:
    series = {
        f"{name.capitalize()} values": [
            exact(edge / study.BINS, share) for i, share in enumerate(shares) for edge in (i, i + 1)
        ]
        for name, shares in study.confidences(world).items()
    }
    axes = Axis("Confidence"), Axis("Share of values", percent=True)
    return Plot(series, *axes, fill=True) if series else None


def _by_error_rate(
    standings: Mapping[str, study.Performance], axis: Axis, measure: Callable[[Score], Estimate]
) -> Plot:
    series = {
        name: [
            (Estimate(rate, rate, rate), measure(score))
            for rate, score in zip(study.ERROR_RATES, standing.sweep, strict=True)
        ]
        for name, standing in standings.items()
    }
    return Plot(series, ERRORS, axis)


def _behaviour(model: Model, entrant: study.Entrant, seed: int) -> Behaviour:
    curve = [exact(*point) for point in model.training.curve]
    axes = Axis("Dialogues simulated"), Axis("Cost of a call", from_zero=False)
    agent = Agent(model)
    count = min(max(entrant.dialogues // 20, 200), entrant.dialogues)
    rehearsed = calls.rehearse(agent, entrant.world, min(count, 500), seed)
    labels = [column.label for column in model.catalogue.slots]
    questions = zip(labels, study.questions(entrant, count, seed).tolist(), strict=True)
    return Behaviour(
        learner=model.learner,
        curve=Plot({"Cost": curve}, *axes) if curve else None,
        rehearsed=len(rehearsed),
        strategy=calls.strategy(rehearsed),
        asked=count,
        questions=sorted(questions, key=lambda question: -sum(question[1][:3])),
        transcripts=[transcript(agent, call) for call in calls.samples(rehearsed)],
    )
