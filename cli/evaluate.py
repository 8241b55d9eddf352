"""`askwise evaluate`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from askwise.cli._shared import (
    FILE,
    json_option,
    print_json,
    print_table,
    progress_bar,
    simulation_options,
)

if TYPE_CHECKING:
    from askwise.runtime.task import Task


@click.command()
@click.argument("models", metavar="MODEL...", type=FILE, nargs=-1, required=True)
@simulation_options
@click.option("--report", type=FILE, metavar="FILE.html", help="Also write a page of charts.")
@json_option
def evaluate(
    models: tuple[Path, ...],
    recognizer: str | None,
    callers: Path | None,
    report: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score models in simulation.

    Success and turns count up to each call's first offer; the cost covers the whole call.
    Every model meets the recogniser and callers that the first was trained with, unless you give
    others. A report on one model sets it beside hand-written baselines.
    """
    from askwise.runtime import Model
    from askwise.trainer.evaluation import compare, in_one_world, same_table
    from askwise.trainer.report import write_report
    from askwise.trainer.report.verdict import verdict

    loaded = in_one_world({str(path): Model.load(path) for path in models}, recognizer, callers)
    with progress_bar("Evaluating") as progress:
        if report:
            by_file = {Path(name).name: model for name, model in loaded.items()}
            shown = by_file if len(by_file) == len(loaded) else loaded
            written = write_report(shown, report, progress=progress, **options)
            scores = dict(zip(loaded, written.values(), strict=True))
        else:
            scores = compare(loaded, progress=progress, **options)
    if report:
        click.echo(f"Wrote {report}.", err=True)
    if as_json:
        results = {name: score.as_json() for name, score in scores.items()}
        print_json(results[str(models[0])] if len(results) == 1 else {"models": results})
        return
    dialogues = next(iter(scores.values())).dialogues
    _print_heading(models[0], loaded[str(models[0])].task, dialogues, recognizer, callers)
    print_table(
        ["Model", "Learner", "Success", "Turns", "Cost"],
        [
            [name, loaded[name].learner, f"{s.success:.1%}", f"{s.turns:.2f}", f"{s.cost:.2f}"]
            for name, s in scores.items()
        ],
    )
    if not same_table(loaded.values()):
        click.echo("The models hold different tables, so their scores do not compare.", err=True)
    elif len(scores) > 1:
        click.echo(verdict(scores))


def _print_heading(
    model: Path, task: Task, dialogues: int, recognizer: str | None, callers: Path | None
) -> None:
    """Say which recogniser and callers the models met, and where each came from."""
    from askwise.runtime.settings import Caller
    from askwise.trainer.evaluation import FEWEST_CALLS, name_callers, name_calls, name_recognizer

    intervals = "with 95% intervals" if dialogues >= FEWEST_CALLS else "too few for sound intervals"
    click.echo(f"{name_calls(dialogues)}, {intervals}. A lower cost is better.")
    preset_from = f"--recognizer {recognizer}" if recognizer else str(model)
    settings_from = f"--callers {callers}" if callers else str(model)
    callers_from = preset_from
    if settings_from != preset_from and (callers or task.caller != Caller()):
        callers_from = f"{preset_from} and {settings_from}"
    click.echo(f"Recogniser: {name_recognizer(task.recognizer)}, from {preset_from}.")
    click.echo(f"Callers: {name_callers(task)}, from {callers_from}.")
