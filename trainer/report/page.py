"""What a report says, and in what order."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from markupsafe import Markup
from msgspec.structs import replace

from askwise.runtime import output, report
from askwise.runtime.agent import Agent
from askwise.runtime.model import Model
from askwise.runtime.settings import Caller, Recognizer
from askwise.trainer.evaluation import WRONG_OFFER, Estimate, Score, usual_dialogues
from askwise.trainer.report import calls, study
from askwise.trainer.report.charts import Axis, exact, flows, heat_map, plot
from askwise.trainer.report.transcript import transcript
from askwise.trainer.simulation.dialogues import World
from askwise.trainer.simulation.sources import CallerSource, RecognizerSource, with_world

WRONG, TURNS = Axis("Wrong first offers", percent=True), Axis("Turns a call", from_zero=False)
CURVES = {
    "belief": "It starts from networks that already hold a good call, so a flat curve is usual. "
    "Trying other actions adds to the cost.",
    "table": "Each point is the table of that moment, on new callers.",
    "rule": "A rule learns only its thresholds: each point is the best value of one of them.",
}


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
    lead = next(iter(models))
    task = with_world(models[lead].task, recognizer, callers)
    world = {"recognizer": task.recognizer, "caller": task.caller, "cost": task.cost}
    models = {n: dataclasses.replace(m, task=replace(m.task, **world)) for n, m in models.items()}
    first, count = models[lead], dialogues or usual_dialogues(models[lead])

    workers: dict[str, Any] = {"jobs": jobs, "cluster": cluster}
    entrants = {name: study.enter(model, count) for name, model in models.items()}
    if len(models) == 1:
        fewer = entrants[lead]._replace(dialogues=dialogues or max(count // 4, study.FEWEST))
        entrants |= study.baselines(first, fewer, seed, **workers)
    standings = study.standings(entrants, seed, lambda done: progress(0.2 + 0.7 * done), **workers)
    parts = [
        Markup("<style>{}</style>").format(
            Markup(files(__package__).joinpath("style.css").read_text("utf-8"))
        ),
        *_results({name: standing.score for name, standing in standings.items()}, models),
        _confidences(entrants[lead].world),
        *_rising_errors(standings, first, entrants[lead].world),
    ]
    for name, model in models.items():
        parts += _behaviour(name, model, entrants[name], seed, len(models) == 1)
    title = f"askwise: {lead if len(models) == 1 else f'{len(models)} models compared'}"
    page = report.page(title, _setting(list(models.values()), count, seed), *parts)
    output.write(path, output.HTML, page.encode(errors="replace"))
    progress(1.0)
    return {name: standings[name].score for name in models}


def _setting(models: list[Model], dialogues: int, seed: int) -> str:
    task, preset = models[0].task, models[0].task.recognizer.preset
    sizes = {f"{len(m.catalogue):,} rows and {len(m.catalogue.slots)} slots" for m in models}
    recognizer = (
        "a wide family of recognisers" if preset == "wide" else f"the “{preset}” recogniser"
    )
    if task.recognizer != Recognizer(preset=preset):
        recognizer = "a recogniser with its own settings"
    callers = (
        "learned" if task.caller.shares else "built-in" if task.caller == Caller() else "custom"
    )
    return (
        f"{dialogues:,} simulated calls for each model (seed {seed}), on a catalogue of"
        f" {' or '.join(sorted(sizes))}, with {recognizer} and {callers} callers. Models on one"
        " catalogue meet the same callers, and none from training."
        " Every ±, band and cross is a 95% interval."
    )


def _wrong(score: Score) -> Estimate:
    return Estimate(1 - score.success.mean, 1 - score.success.high, 1 - score.success.low)


def _results(scores: Mapping[str, Score], models: Mapping[str, Model]) -> Iterator[Markup]:
    note = (
        "A first offer is right if it holds a row that meets every wish the caller still has; a"
        f" call with no offer counts as wrong. The penalty is turns plus {WRONG_OFFER} times the"
        " share of wrong offers, and the cost is the task's own. Lower is better."
    )
    if len(models) == 1:
        own, rule = next(iter(scores.values())), scores[study.RULE]
        headline = {
            "Right first offers": f"{own.success:.1%}",
            "Turns a call": f"{own.turns:.2f}",
            "Wrong offers: rule → model": f"{_wrong(rule).mean:.1%} → {_wrong(own).mean:.1%}",
            "Turns: rule → model": f"{rule.turns.mean:.2f} → {own.turns.mean:.2f}",
        }
        yield report.figures(headline)
        note += (
            f" The baselines were tuned quickly for this page, and scored on {rule.dialogues:,}"
            " calls. For a fully tuned one, train with --learner rule and evaluate both models."
        )
    header = ["Policy", "Learner", WRONG.title, "Turns", "Confirmations", "Penalty", "Cost"]
    rows = [
        [
            name,
            models[name].learner if name in models else "quickly tuned",
            f"{_wrong(s):.1%}",
            *(f"{estimate:.2f}" for estimate in (s.turns, s.checks, s.penalty, s.cost)),
        ]
        for name, s in scores.items()
    ]
    yield report.section("Results", note, report.table(header, rows), wide=True)
    points = {name: [(s.turns, _wrong(s))] for name, s in scores.items()}
    note = "Nearer the lower left is better. An interval may be smaller than its dot."
    yield report.section("Wrong offers against turns", note, plot(points, TURNS, WRONG))


def _confidences(world: World) -> Markup:
    series = {
        f"{name.capitalize()} values": [
            exact(edge / study.BINS, share) for i, share in enumerate(shares) for edge in (i, i + 1)
        ]
        for name, shares in study.confidences(world).items()
    }
    note = "The more the two overlap, the less a confidence says about whether to confirm."
    axes = Axis("Confidence"), Axis("Share of values", percent=True)
    chart = plot(series, *axes, fill=True) if series else Markup()
    return report.section("The recogniser's confidence", note, chart)


def _rising_errors(
    standings: Mapping[str, study.Standing], model: Model, world: World
) -> Iterator[Markup]:
    calls = next(iter(standings.values())).sweep[0].dialogues
    rows = study.sample_rows(model)
    sample = f", on {rows:,} of the rows" * (rows < len(model.catalogue))
    charts: list[tuple[Axis, Callable[[Score], Estimate], str]] = [
        (
            WRONG,
            _wrong,
            f"The results above are at an error rate of {study.error_rate(world):.0%}.",
        ),
        (TURNS, lambda s: s.turns, f"No policy is retuned. {calls:,} calls a point{sample}."),
    ]
    for axis, measure, note in charts:
        series = {
            name: [
                (Estimate(rate, rate, rate), measure(score))
                for rate, score in zip(study.ERROR_RATES, standing.sweep, strict=True)
            ]
            for name, standing in standings.items()
        }
        chart = plot(series, Axis("Values misheard or lost", percent=True), axis)
        yield report.section(f"{axis.title} as recognition worsens", note, chart)


def _behaviour(
    name: str, model: Model, entrant: study.Entrant, seed: int, alone: bool
) -> Iterator[Markup]:
    yield Markup('<h2 class="wide">How {} behaves</h2>').format(name)
    curve = [exact(*point) for point in model.training.curve]
    axes = Axis("Dialogues simulated"), Axis("Cost of a call", from_zero=False)
    note = f"The mean cost during training. {CURVES.get(model.learner, '')}"
    chart = plot({name: curve}, *axes) if curve else Markup('<p class="none">None was kept.</p>')
    yield report.section("Learning curve", note, chart)

    agent, count = Agent(model), min(max(entrant.dialogues // 20, 200), entrant.dialogues)
    rehearsed = calls.rehearse(agent, entrant.world, min(count, 500), seed)
    note = f"What it did after the greeting, in each situation, over {len(rehearsed):,} calls."
    diagram = flows(calls.strategy(rehearsed), calls.SITUATIONS, list(calls.ACTIONS.values()))
    yield report.section("Strategy", note, diagram)

    shares = study.questions(entrant, count, seed)
    earliest = sorted(
        zip(model.catalogue.slots, shares.tolist(), strict=True), key=lambda pair: -sum(pair[1][:3])
    )
    header = ["Turn after the greeting", *map(str, range(1, study.TURNS)), f"{study.TURNS}+"]
    note = f"The share of {count:,} calls in which each slot was asked for at each turn."
    chart = heat_map(header, [(column.label, row) for column, row in earliest])
    yield report.section("Which question is asked when", note, chart, wide=True)

    note = (
        f"Of {len(rehearsed):,} further calls, {sum(call.success for call in rehearsed):,}"
        " succeeded. Here is the one of median length of each kind. The callers are simulated,"
        " and their words are generated from what they meant."
    )
    transcripts = (transcript(agent, call) for call in calls.samples(rehearsed))
    fold = Markup('<details {}><summary>Transcripts</summary><div class="calls">{}</div></details>')
    columns = fold.format("open" * alone, Markup().join(transcripts))
    yield report.section("Sample calls", note, columns, wide=True)
