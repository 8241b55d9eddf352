"""`askwise train`"""

import time
from pathlib import Path
from typing import Any

import click

from askwise.cli._shared import (
    FILE,
    json_option,
    print_json,
    progress_bar,
    simulation_options,
    slots_option,
)


@click.command()
@click.argument("table", type=FILE, required=False)
@click.option("-o", "--output", type=FILE, required=True, help="The model file to write.")
@slots_option
@click.option(
    "--learner",
    type=click.Choice(["belief", "table", "rule"]),
    default="belief",
    help="A policy learned on a belief, the paper's table, or a tuned hand-written rule.",
)
@click.option(
    "--from-calls",
    metavar="LOG",
    type=FILE,
    multiple=True,
    help="Learn the recogniser and the callers from a call log. May be repeated.",
)
@simulation_options
@json_option
def train(table: Path | None, output: Path, as_json: bool, **options: Any) -> None:
    """Learn a policy for TABLE, or for the built-in computers, and write one model file."""
    started = time.perf_counter()
    from askwise import trainer
    from askwise.runtime.inspection import disclosure
    from askwise.runtime.model import check_target

    check_target(output)
    if table and output.exists():
        _refuse_old_stock(table, output)
    learned: list[str] = []
    with progress_bar("Training") as progress:
        model = trainer.train(table, progress=progress, tell=learned.append, **options)
    model.save(output)
    dialogues, seconds = model.training.dialogues, time.perf_counter() - started
    withheld = list(disclosure(model.catalogue))
    if as_json:
        facts = {"learner": model.learner, "dialogues": dialogues, "seconds": round(seconds, 2)}
        print_json(facts | {"learned": learned, "disclosure": withheld})
    else:
        for line in *withheld, *learned:
            click.echo(line)
        click.echo(
            f"Wrote {output}: a {model.learner} policy for {len(model.catalogue):,} rows,"
            f" from {dialogues:,} dialogues in {seconds:.1f} s."
        )


def _refuse_old_stock(table: Path, output: Path) -> None:
    """Training from a task file would undo a restock of the model that it replaces."""
    from askwise.runtime.model import Model
    from askwise.runtime.restock import sign_of_old_stock
    from askwise.runtime.task import is_task_file, read_task

    if not is_task_file(table):
        return
    try:
        replaced = Model.load(output)
    except ValueError:  # training mends a damaged model
        return
    if sign := sign_of_old_stock(replaced, read_task(table)):
        raise ValueError(f"{table}: {sign}, or train to another file")
