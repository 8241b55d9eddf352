"""Put today's rows into a trained model. A policy depends on no row or value, so it stays."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from askwise.database.catalogue import Catalogue
from askwise.database.inference.labels import label_of
from askwise.database.readers.source import Source
from askwise.database.restocking import former_sheets, restock_catalogue, sign_of_damage
from askwise.runtime.checking import blame
from askwise.runtime.language import Language
from askwise.runtime.model import Model, Restocked
from askwise.runtime.task import (
    Task,
    choices_of,
    fit_to_store,
    in_tables_words,
    is_task_file,
    read_source,
    read_task,
)

_TRAINED = ("name", "slots", "cost", "caller", "recognizer")  # settings that only training reads


def restock(model: Model, table: str | Path, force: bool = False) -> Model:
    """The model with a table's rows in place of its own, or with a task file's rows and settings.

    A column that was withheld or absent stays out. `force` takes a file that looks incomplete,
    and a task file that names a table which the model has moved on from.
    """
    is_task = is_task_file(table)
    task = read_task(table) if is_task else structs.replace(model.task, table=str(table))
    if is_task and not task.table and (held := table_of(model)):
        raise ValueError(f'{table}: it names no table; add `table = "{held}"`')
    if is_task and not force and (sign := sign_of_old_stock(model, task)):
        raise ValueError(f"{table}: {sign}, or restock with --force to go back")
    source = read_source(task, former_sheets(model.catalogue) if task.table else None)
    if not force and (sign := sign_of_damage(model.catalogue, source)):
        raise ValueError(f"{task.table}: {sign}; if it is whole, restock with --force")
    if is_task:
        return _with_task(model, task, source, table)
    with blame(table):
        catalogue = restock_catalogue(model.catalogue, source, choices_of(task, source))
    return replace(model, catalogue=catalogue, restocked=_record(model, Path(table)))


def table_of(model: Model) -> str | None:
    """The name of the file that the model's rows came from. The built-in computers have none."""
    return model.restocked.table if model.restocked else model.task.table


def sign_of_old_stock(model: Model, task: Task) -> str | None:
    """Why a task file's table would undo a restock, and what to do about it."""
    latest, named = model.restocked, Path(task.table or "")
    if not latest or named.name not in latest.replaced or _place(named) == latest.place:
        return None
    newer = latest.table if latest.table != named.name else f"another folder's {latest.table}"
    return (
        f"it names {named}, but the model has since been restocked from {newer},"
        " so the old rows and prices would come back. Set its `table` to the newer file"
    )


def _record(model: Model, table: Path) -> Restocked:
    replaced = set(model.restocked.replaced if model.restocked else ())
    if held := table_of(model):
        replaced.add(held)
    return Restocked(table.name, _place(table), tuple(sorted(replaced)))


def _place(table: Path) -> str:
    return hashlib.blake2b(os.fsencode(table.resolve()), digest_size=8).hexdigest()


def _with_task(model: Model, written: Task, source: Source, path: str | Path) -> Model:
    with blame(path):
        task = in_tables_words(written, source)
        _check_columns(task, model)
    choices = choices_of(task, source)
    with blame(task.table):
        catalogue = restock_catalogue(model.catalogue, source, choices)
    catalogue = _renamed(catalogue, task, model.task)
    with blame(path):
        task = fit_to_store(task, catalogue, source, before=model.task)
        task = structs.replace(task, **{key: getattr(model.task, key) for key in _TRAINED})
        Language(catalogue, task)  # it refuses a bad wording here, and not in a running server
    return replace(model, catalogue=catalogue, task=task, restocked=None)


def _check_columns(task: Task, model: Model) -> None:
    """Refuse what the task file asks for and only training can do."""
    held = {*model.catalogue.columns, *model.catalogue.unspoken}
    for name in task.hidden:
        if name in held:
            raise ValueError(f"it hides {name!r}, which the model holds; train it again")
    for name in task.shown:
        if name not in model.catalogue.columns:
            raise ValueError(f"it shows {name!r}, which the model lacks; train it again")
    if task.price and task.price != model.catalogue.price:
        raise ValueError(f"its price, {task.price!r}, is not the model's; train it again")
    for name, settings in task.columns.items():
        before = model.task.columns.get(name)
        if name in held and settings.unit != (before and before.unit):
            raise ValueError(f"it changes the unit of {name!r}; train it again")


def _renamed(catalogue: Catalogue, task: Task, before: Task) -> Catalogue:
    """The catalogue with the task's noun and labels. One that it has stopped giving is inferred."""
    columns = dict(catalogue.columns)
    for name, column in columns.items():
        if name in task.columns and (label := task.columns[name].label):
            columns[name] = replace(column, label=label)
        elif name in before.columns and before.columns[name].label:
            columns[name] = replace(column, label=label_of(name, column.kind == "number")[0])
    return replace(catalogue, columns=columns, noun=task.noun or catalogue.noun)
