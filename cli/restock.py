"""`askwise restock`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askwise.cli._shared import FILE, json_option, print_json

if TYPE_CHECKING:
    from askwise.runtime.model import Model

SHOWN = 10  # new values, for one column


@click.command()
@click.argument("model", type=FILE)
@click.argument("table", type=FILE)
@click.option("-o", "--output", type=FILE, help="Write here, and leave MODEL as it is.")
@click.option(
    "--force",
    is_flag=True,
    help="Take a file that is cut short or has lost most rows, or a task file's older table.",
)
@json_option
def restock(model: Path, table: Path, output: Path | None, force: bool, as_json: bool) -> None:
    """Put a table's rows, or a task file's rows and wordings, in a model without retraining."""
    from askwise.runtime import restock as library
    from askwise.runtime.inspection import rows_left_out
    from askwise.runtime.model import Model
    from askwise.runtime.task import is_task_file

    old = Model.load(model)
    new = library.restock(old, table, force)
    new.save(output or model)
    added = {}
    for slot, before in zip(new.catalogue.slots, old.catalogue.slots, strict=True):
        if not slot.continuous and (values := [v for v in slot.values if not before.find(v)]):
            added[slot.name] = values
    rows, held = len(new.catalogue), len(old.catalogue)
    read = library.table_of(new)
    if as_json:
        counts = {"table": read, "rows": rows, "rows_before": held}
        print_json(counts | {"new_values": added, "left_out": new.catalogue.omissions.rows})
        return
    source = read or "the built-in computers"
    click.echo(f"{output or model} now holds {rows:,} rows from {source}, in place of {held:,}.")
    if is_task_file(table):
        click.echo(_words_taken(new, table))
    for line in rows_left_out(new.catalogue):
        click.echo(line)
    for name, values in added.items():
        more = f" and {len(values) - SHOWN:,} more" if len(values) > SHOWN else ""
        click.echo(f"New in {name}: {', '.join(values[:SHOWN])}{more}")


def _words_taken(model: Model, task_file: Path) -> str:
    from askwise.database.matching import fold
    from askwise.runtime.task import read_written

    task, spoken = read_written(task_file), set(map(fold, model.catalogue.columns))
    columns = [settings for name, settings in task.columns.items() if fold(name) in spoken]
    synonyms = sum(len(ways) for column in columns for ways in column.synonyms.values())
    return (
        f"It took its FAQ answers ({len(task.faq):,}), synonyms ({synonyms:,})"
        f" and wordings ({len(task.wordings):,}) from {task_file}."
    )
