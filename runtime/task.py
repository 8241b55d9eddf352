"""The task file: which table, what to ask, how to say it, and the world to train in."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import msgspec
from msgspec import Meta, field
from msgspec.structs import replace

from askwise.database.catalogue import Catalogue, Column
from askwise.database.computers import TASK, read_computers
from askwise.database.matching import fold, resolve, unknown
from askwise.database.readers.formats import read_file
from askwise.database.readers.source import Source
from askwise.database.readers.text import decode
from askwise.database.row_filter import Condition, Value, seal
from askwise.database.stock import Choices, build_catalogue
from askwise.database.units import split_quantity
from askwise.runtime.checking import blame, convert, parse
from askwise.runtime.settings import ASSENTS, Caller, Cost, Recognizer, Settings
from askwise.voicexml.platform import Platform

T = TypeVar("T")


class ColumnSettings(Settings, frozen=True):
    """What the table cannot tell about one column."""

    label: str | None = None  # its name as said aloud; the catalogue's `Column.label` holds it
    unit: str | None = None  # of numbers that are written without one; `Column.unit` holds it
    aliases: tuple[str, ...] = ()  # other names that callers give it
    question: str | None = None  # how to ask for it
    synonyms: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by value


class Faq(Settings, frozen=True):
    """One of the shop's own answers."""

    ask: Annotated[tuple[str, ...], Meta(min_length=1)]  # ways to put the question
    say: Annotated[str, Meta(min_length=1)]


class Task(Settings, frozen=True):
    """Everything that a user can set."""

    table: str | None = None  # relative to the task file; the built-in computers if unset
    sheets: tuple[str, ...] = ()  # the sheets or tables to read, where the file has several
    decimal: Literal[".", ","] | None = None  # the decimal mark, where the numbers leave doubt
    noun: str | None = None  # what one row is
    name: str | None = None  # the column that a row is called by
    price: str | None = None  # the column that the customer pays
    slots: tuple[str, ...] | None = None  # the columns to ask about
    hidden: tuple[str, ...] = ()  # columns that stay out of the model
    shown: tuple[str, ...] = ()  # columns that callers may hear, though they look private
    operator: str | None = None  # where to transfer a call: a `tel:` or `sip:` URI
    transfer_picks: bool = False  # whether a caller who takes a row is put through to `operator`
    timezone: str | None = None  # of the line, such as "Europe/London"; UTC if unset
    faq: tuple[Faq, ...] = ()
    rows: dict[str, Value | tuple[Value, ...] | Condition] = field(default_factory=dict)  # to offer
    columns: dict[str, ColumnSettings] = field(default_factory=dict)
    wordings: dict[str, str] = field(default_factory=dict)  # prompts to replace
    voicexml: Platform = Platform()  # the voice platform's settings
    cost: Cost = Cost()
    caller: Caller = Caller()
    recognizer: Recognizer = Recognizer()

    def __post_init__(self) -> None:
        if self.operator and not re.fullmatch(r"tel:\+?[\d().-]+(;\S+)?|sips?:\S+", self.operator):
            raise ValueError(
                'operator: expected a URI like "tel:+15550100" or "sip:desk@example.com"'
            )
        if self.transfer_picks and not self.operator:
            raise ValueError("transfer_picks: set `operator` too, which is where the call goes")
        if self.timezone is not None:
            try:
                ZoneInfo(self.timezone)
            except (ZoneInfoNotFoundError, ValueError, OSError):
                with blame("timezone"):
                    unknown(self.timezone, sorted(available_timezones()), "time zone")


def load(
    path: str | Path | None = None, slots: Sequence[str] | None = None
) -> tuple[Catalogue, Task]:
    """The catalogue and the task of a table or a task file; by default, the built-in computers.

    The task is fit to store in a model: it does not mention the withheld columns.
    """
    task = read_task(path, slots=slots.split(",") if isinstance(slots, str) else slots)
    return understand(task, read_source(task), path)


def is_task_file(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".toml"


def read_task(path: str | Path | None, **changes: Any) -> Task:
    """A task file's settings, or the defaults for a table, and then the changes that are not None.

    Its `table` is a path from the working folder.
    """
    path = Path(path) if path else None
    if path and not is_task_file(path):
        task = Task(table=str(path))
    else:
        task = read_written(path) if path else Task()
        if path and task.table:
            task = replace(task, table=str(path.parent / Path(task.table).expanduser()))
        else:
            task = _over_built_in(task)
    return replace(task, **{key: value for key, value in changes.items() if value is not None})


def read_written(path: str | Path) -> Task:
    """Only what a task file itself sets, with nothing from the built-in task."""
    with blame(path):
        settings = parse(decode(Path(path).read_bytes()))
        if not settings:
            raise ValueError('it sets nothing; name a table in it, as `table = "stock.csv"`')
        task = convert(settings, Task)
        task.voicexml.check()
        task.recognizer.check()
    return task


def read_source(task: Task, former: Collection[str] | None = None) -> Source:
    """All that the task's table holds. `former` names the sheets that older stock came from."""
    if not task.table:
        return read_computers()
    with blame(task.table):
        source = read_file(Path(task.table), task.sheets, former)
    return source._replace(decimal=task.decimal or source.decimal)


def understand(task: Task, source: Source, path: str | Path | None) -> tuple[Catalogue, Task]:
    """Check the task against its table, and apply it. `path` is the file to name in an error."""
    with blame(path):
        task = in_tables_words(task, source)
    with blame(task.table):
        catalogue = build_catalogue(source, choices_of(task, source))
    with blame(path):
        if task.price and not catalogue.price:
            cells = source.table[task.price].texts
            odd = next((f", such as {cell!r}" for cell in cells if not split_quantity(cell)), "")
            raise ValueError(f"price: the cells of {task.price!r} are not numbers{odd}")
        return catalogue, fit_to_store(task, catalogue, source)


def in_tables_words(task: Task, source: Source) -> Task:
    """The task with each column's name as the table spells it, and its row filter sealed."""

    def one(key: str, name: str) -> str:
        with blame(key):
            return resolve(name, source.table, "column")

    columns = list(source.table)
    with blame("rows"):
        rows = seal(task.rows, source.table)
    task = replace(
        task,
        name=task.name and one("name", task.name),
        price=task.price and one("price", task.price),
        slots=task.slots and tuple(_by_column("slots", dict.fromkeys(task.slots), columns)),
        hidden=tuple(one("hidden", name) for name in task.hidden),
        shown=tuple(one("shown", name) for name in task.shown),
        rows=dict(rows),
        columns=_by_column("columns", task.columns, columns),
        caller=caller_for(task.caller, columns),
        recognizer=recognizer_for(task.recognizer, columns),
    )
    spoken = {"slots": task.slots, "shown": task.shown, "name": [task.name], "price": [task.price]}
    for key, names in spoken.items():
        if both := [name for name in task.hidden if name in (names or ())]:
            raise ValueError(f"{key}: {both[0]!r} is hidden, so callers cannot hear it")
    if task.name in (task.slots or ()):
        raise ValueError(f"name: {task.name!r} cannot also be asked about")
    return task


def caller_for(caller: Caller, columns: Collection[str]) -> Caller:
    return replace(caller, slots=_by_column("caller.slots", caller.slots, columns))


def recognizer_for(recognizer: Recognizer, columns: Collection[str]) -> Recognizer:
    slots = _by_column("recognizer.slots", recognizer.slots, [*columns, *ASSENTS])
    return replace(recognizer, slots=slots)


def choices_of(task: Task, source: Source) -> Choices:
    """What a task in the table's words settles about the catalogue."""
    sheet = source.sheets if len(source.sheets) == 1 else ()
    return Choices(
        title=" ".join([Path(task.table or "").stem, *sheet]),
        noun=task.noun,
        name=task.name,
        price=task.price,
        slots=task.slots,
        shown=task.shown,
        hidden=task.hidden,
        rows=task.rows,
        labels={name: column.label for name, column in task.columns.items() if column.label},
        units={name: column.unit for name, column in task.columns.items() if column.unit},
    )


def fit_to_store(
    task: Task, catalogue: Catalogue, source: Source, before: Task | None = None
) -> Task:
    """The task without a word about any withheld column, and with its synonyms checked.

    A synonym may be for a value that has sold out, which the model's task `before` may still know.
    """

    def spoken(entries: Mapping[str, T]) -> dict[str, T]:
        kept = {*catalogue.columns, *ASSENTS}
        return {name: entry for name, entry in entries.items() if name in kept}

    columns = {}
    for name, settings in spoken(task.columns).items():
        former = before.columns[name].synonyms if before and name in before.columns else {}
        absent = [*former, *source.table[name].texts] if settings.synonyms else []
        columns[name] = _check(settings, catalogue.columns[name], absent)
    return replace(
        task,
        table=task.table and Path(task.table).name,
        hidden=(),
        columns=columns,
        caller=replace(task.caller, slots=spoken(task.caller.slots)),
        recognizer=replace(task.recognizer, slots=spoken(task.recognizer.slots)),
    )


def _by_column(key: str, entries: Mapping[str, T], columns: Collection[str]) -> dict[str, T]:
    """The entries under the names as the columns spell them. Any other name is refused."""
    with blame(key):
        return {resolve(name, columns, "column"): entry for name, entry in entries.items()}


def _over_built_in(task: Task) -> Task:
    base = msgspec.toml.decode(TASK.read_bytes(), type=Task)
    slots = tuple(name for name in base.slots or () if name not in map(fold, task.hidden))
    return replace(
        task,
        noun=task.noun or base.noun,
        slots=task.slots or slots,
        columns=base.columns | task.columns,
    )


def _check(settings: ColumnSettings, column: Column, absent: Collection[str]) -> ColumnSettings:
    if settings.unit and column.kind != "number":
        raise ValueError(
            f"columns.{column.name}.unit: its cells are not numbers in {settings.unit}"
        )
    with blame(f"columns.{column.name}.synonyms"):
        synonyms = {
            column.find(value) or resolve(value, [*column.values, *absent], "value"): others
            for value, others in settings.synonyms.items()
        }
    return replace(settings, synonyms=synonyms)
