"""The task file: which table, what to ask, how to say it, and the world to train in."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from askwise.database import computers
from askwise.database.catalogue import Catalogue
from askwise.database.stock import read_catalogue
from askwise.runtime.settings import Caller, Cost, Recognizer, Settings


class ColumnSettings(Settings, frozen=True):
    """What the table cannot tell about one column."""

    label: str | None = None  # its name as said aloud; the catalogue's `Column.label` holds it
    aliases: tuple[str, ...] = ()  # other names that callers give it
    question: str | None = None  # how to ask for it
    synonyms: dict[str, tuple[str, ...]] = {}  # for a value, other ways to say it


class Task(Settings, frozen=True):
    """Everything that a user can set."""

    table: str | None = None  # relative to the task file; the built-in computers if unset
    noun: str | None = None  # what one row is
    slots: tuple[str, ...] | None = None  # the columns to ask about
    hidden: tuple[str, ...] = ()  # columns that stay out of the model
    operator: str | None = None  # where to transfer a call: a `tel:` or `sip:` URI
    columns: dict[str, ColumnSettings] = {}
    wordings: dict[str, str] = {}  # prompts to replace
    cost: Cost = Cost()
    caller: Caller = Caller()
    recognizer: Recognizer = Recognizer()


def load(
    source: str | Path | None = None, slots: Sequence[str] | None = None
) -> tuple[Catalogue, Task]:
    """Read a table or a task file. With neither, the built-in computers."""
    path = Path(source or computers.TASK)
    task = Task(table=path.name)
    if path.suffix == ".toml":
        task = msgspec.toml.decode(path.read_bytes(), type=Task)
    labels = {name: column.label for name, column in task.columns.items() if column.label}
    table = path.parent / task.table if task.table else None
    return read_catalogue(table, slots or task.slots, labels, task.noun), task
