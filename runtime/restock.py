"""Put today's rows into a trained model. A policy depends on no row or value, so it stays."""

from dataclasses import replace
from pathlib import Path

from askwise.database.matching import fold
from askwise.database.stock import restock_catalogue
from askwise.runtime.model import Model
from askwise.runtime.task import blame, read_source, read_task


def restock(model: Model, table: str | Path) -> Model:
    """The model with the rows of a table, or of a task file's table, in place of its own.

    Only the columns that the model has are read, so one that was hidden or absent stays out.
    """
    task = read_task(table)
    if Path(table).suffix.lower() != ".toml":
        task = read_task(table, sheets=model.task.sheets, decimal=model.task.decimal)
    for name in model.catalogue.columns:
        if fold(name) in map(fold, task.hidden):
            raise ValueError(f"{table} hides {name!r}, which the model holds; train it again")
    source = read_source(task)
    with blame(task.table):
        return replace(model, catalogue=restock_catalogue(model.catalogue, source))
