"""The task file: which table, what to ask, how to say it, and the world to train in."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta, field
from msgspec.structs import fields, replace

from askwise.database.catalogue import Catalogue, Column
from askwise.database.computers import TASK, read_computers
from askwise.database.inference.labels import noun_of
from askwise.database.matching import fold, resolve, unknown
from askwise.database.readers.formats import Source, decode, read_file
from askwise.database.stock import build_catalogue
from askwise.runtime.settings import Caller, Cost, Recognizer, Settings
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
    slots: tuple[str, ...] | None = None  # the columns to ask about
    hidden: tuple[str, ...] = ()  # columns that stay out of the model
    operator: str | None = None  # where to transfer a call: a `tel:` or `sip:` URI
    transfer_picks: bool = False  # whether a caller who takes a row is put through to `operator`
    timezone: str | None = None  # of the line, such as "Europe/London"; UTC if unset
    faq: tuple[Faq, ...] = ()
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


def load(
    path: str | Path | None = None, slots: Sequence[str] | None = None
) -> tuple[Catalogue, Task]:
    """The catalogue and the task of a table or a task file; by default, the built-in computers.

    The task is fit to store in a model: it does not mention the hidden columns.
    """
    task = read_task(path, slots=slots.split(",") if isinstance(slots, str) else slots)
    return understand(task, read_source(task), path)


def read_task(path: str | Path | None, **changes: Any) -> Task:
    """A task file's settings, or the defaults for a table, and then the changes that are not None.

    Its `table` is a path from the working folder.
    """
    path = Path(path) if path else None
    if path and path.suffix.lower() != ".toml":
        task = Task(table=str(path))
    else:
        with blame(path):
            settings = _parse(decode(path.read_bytes())) if path else {}
            task = _convert(settings, Task, "")
        if path and task.table:
            task = replace(task, table=str(path.parent / Path(task.table).expanduser()))
        else:
            task = _over_built_in(task)
    return replace(task, **{key: value for key, value in changes.items() if value is not None})


def read_source(task: Task) -> Source:
    """All that the task's table holds, hidden columns included."""
    if not task.table:
        return read_computers()
    with blame(task.table):
        source = read_file(Path(task.table), task.sheets)
    return source._replace(decimal=task.decimal or source.decimal)


def understand(task: Task, source: Source, path: str | Path | None) -> tuple[Catalogue, Task]:
    """Check the task against its table, and apply it. `path` is the file to name in an error."""

    def named(key: str, entries: Mapping[str, T]) -> dict[str, T]:
        with blame(path), blame(key):
            return {resolve(name, source.table, "column"): entries[name] for name in entries}

    hidden = named("hidden", dict.fromkeys(task.hidden))
    slots = task.slots and tuple(named("slots", dict.fromkeys(task.slots)))
    columns, errors = (
        named("columns", task.columns),
        named("recognizer.slots", task.recognizer.slots),
    )
    indifference = named("caller.slots", task.caller.slots)
    if both := hidden.keys() & set(slots or ()):
        raise ValueError(f"{path}: slots: {min(both)!r} is hidden, so it cannot be asked about")
    with blame(path), blame("name"):
        naming = task.name and resolve(task.name, source.table, "column")
    if naming in (*hidden, *(slots or ())):
        raise ValueError(f"{path}: name: {naming!r} cannot also be hidden or asked about")
    shown = {name: cells for name, cells in source.table.items() if name not in hidden}
    labels = {name: column.label for name, column in columns.items() if column.label}
    units = {name: column.unit for name, column in columns.items() if column.unit}
    title = " ".join([Path(task.table or "").stem, *source.sheets * (len(source.sheets) == 1)])
    with blame(task.table):
        noun = task.noun or noun_of(title, list(shown))
        source = source._replace(table=shown)
        catalogue = build_catalogue(source, noun, slots, labels, units, naming)
    with blame(path):
        columns = {n: _check(c, catalogue.columns[n]) for n, c in columns.items() if n in shown}
    return catalogue, replace(
        task,
        table=task.table and Path(task.table).name,
        slots=slots,
        hidden=(),
        columns=columns,
        caller=replace(task.caller, slots={n: c for n, c in indifference.items() if n in shown}),
        recognizer=replace(task.recognizer, slots={n: e for n, e in errors.items() if n in shown}),
    )


@contextmanager
def blame(where: object) -> Iterator[None]:
    """Put a file's name or a key, if there is one, before the message of a ValueError."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{where}: {error}" if where else str(error)) from error


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip()[:80] if place else ""
        hint = "Put text, and any name with a space or a sign, in straight quotes; write \\ as /"
        raise ValueError(f"{error}{f' in `{line}`' * bool(line)}. {hint}") from error


def _over_built_in(task: Task) -> Task:
    base = msgspec.toml.decode(TASK.read_bytes(), type=Task)
    slots = tuple(name for name in base.slots or () if name not in map(fold, task.hidden))
    return replace(
        task,
        noun=task.noun or base.noun,
        slots=task.slots or slots,
        columns=base.columns | task.columns,
    )


def _check(settings: ColumnSettings, column: Column) -> ColumnSettings:
    if settings.unit and column.kind != "number":
        raise ValueError(
            f"columns.{column.name}.unit: its cells are not numbers in {settings.unit}"
        )
    with blame(f"columns.{column.name}.synonyms"):
        synonyms = {
            column.find(value) or unknown(value, column.values, "value"): others
            for value, others in settings.synonyms.items()
        }
    return replace(settings, synonyms=synonyms)


def _convert(value: Any, kind: Any, key: str) -> Any:
    """As `msgspec.convert`, but an error gives the whole key and the nearest valid one."""
    section = isinstance(kind, type) and issubclass(kind, msgspec.Struct)
    if isinstance(value, dict) and (section or get_origin(kind) is dict):
        if section:
            kinds = {each.name: each.type for each in fields(kind)}
        else:
            names, inner = get_args(kind)
            kinds = dict.fromkeys(get_args(names) or value, inner)
        for name, part in value.items():
            with blame(key):
                foreign = name not in kinds or key == "wordings"
                if foreign and name in Task.__struct_fields__ and kind is not Task:
                    raise ValueError(
                        f"{name!r} belongs at the top of the file, above any [section]"
                    )
                if name not in kinds:
                    unknown(name, kinds, "key")
            _convert(part, kinds[name], f"{key}.{name}".lstrip("."))
    with blame(key):
        if get_origin(kind) is Literal and value not in get_args(kind):
            unknown(str(value), get_args(kind), "choice")
        return msgspec.convert(value, kind)
