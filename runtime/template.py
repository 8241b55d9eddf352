"""Write a task file: what askwise made of a table, with the other settings as comments."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from askwise.database.catalogue import Catalogue, Column
from askwise.runtime.checking import blame
from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.language import Language
from askwise.runtime.output import replace_file
from askwise.runtime.task import Task, is_task_file, read_source, read_task, understand

_KEYS = {
    "table": "The stock, relative to this file.",
    "sheets": "The sheets to read as one catalogue.",
    "decimal": "The decimal mark.",
    "noun": "What one row is.",
    "name": "The column that a row is called by.",
    "price": "The column that the customer pays. Once it is set, no sale price replaces it.",
    "slots": "The columns to ask about. Callers can bring up any other category or number.",
    "hidden": "Columns to withhold, from the next `askwise train` on. Callers can hear these:",
    "shown": "Columns that callers may hear after all. These are not spoken:",
    "operator": "Where to transfer a caller who asks for a person.",
    "transfer_picks": "Whether a caller who takes a row is put through to the operator.",
    "timezone": 'The time zone of the line, which gives "today" its meaning.',
}
_SECTIONS = {
    "rows": "Which rows to offer. A column that is named here is judged by this alone.",
    "wordings": "Prompts to replace.",
    "voicexml": "The settings of your voice platform.",
    "cost": "What training minimises.",
    "caller": "The simulated caller.",
    "recognizer": "The simulated recogniser. Presets: wide, phone, paper, perfect.",
}
_FAQ = {"ask": ["When are you open?"], "say": "Nine to five, Monday to Saturday."}


def write_task(
    table: str | Path | None,
    output: str | Path,
    force: bool = False,
    hide: Sequence[str] = (),
    show: Sequence[str] = (),
    **keys: Any,
) -> None:
    """Write a task file that means what `table` means now. `keys` are further settings."""
    output = Path(output)
    if not is_task_file(output):
        raise ValueError(f"{output}: a task file's name must end in .toml")
    if output.exists() and not force:
        raise ValueError(
            f"{output} exists already; choose another name, or replace it with --force"
        )
    written = read_task(table, **keys)
    written = replace(written, hidden=(*written.hidden, *hide), shown=(*written.shown, *show))
    catalogue, task = understand(written, read_source(written), table)
    with blame(table):
        language = Language(catalogue, task)
    settings = msgspec.to_builtins(task) | {
        "noun": catalogue.noun,
        "slots": [column.name for column in catalogue.slots],
        "hidden": written.hidden,
        "shown": written.shown,
        "rows": msgspec.to_builtins(written.rows),
    }
    for column in catalogue.columns.values():
        if column.role == "name":
            settings["name"] = column.name
    if written.table:
        relative = os.path.relpath(Path(written.table).absolute(), output.resolve().parent)
        settings["table"] = Path(relative).as_posix()
    lines = [
        *_keys(settings, catalogue),
        *_faq(settings.get("faq", [])),
        *_columns(settings.get("columns", {}), catalogue, language),
        *_sections(settings, catalogue, task, language),
    ]
    replace_file(output, "\n".join([*lines, ""]).encode())


def _keys(settings: Mapping[str, Any], catalogue: Catalogue) -> Iterator[str]:
    yield "# An askwise task. Check it with `askwise inspect`, and pass it to `askwise train`."
    yield '# A line with "#" before it is an example: remove the "#" to use it.'
    examples = {
        "table": "stock.csv",
        "name": "title",
        "price": catalogue.price,
        "operator": "tel:+15550100",
        "transfer_picks": True,
        "timezone": "Europe/London",
    }
    listed = {
        "hidden": list(catalogue.columns),
        "shown": [*catalogue.omissions.columns, *catalogue.unspoken],
    }
    for key, comment in _KEYS.items():
        if key in settings or examples.get(key):
            yield f"\n# {comment}"
            if key in listed:
                yield f"# {', '.join(listed[key]) or '(none)'}"
            own = {key: settings[key]} if key in settings else {}
            yield from _entries(own, {key: examples.get(key)})


def _faq(entries: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    yield "\n# Your own answers to other questions. Repeat the three lines for each."
    for entry in entries:
        yield from ("[[faq]]", *_assignments(entry), "")
    if not entries:
        yield from ("# [[faq]]", *_entries({}, _FAQ), "")


def _columns(own: Mapping[str, Any], catalogue: Catalogue, language: Language) -> Iterator[str]:
    yield "# How to say a column and ask for it, and other names for it and its values."
    for name, column in catalogue.columns.items():
        if column.role == "ask" or name in own:
            yield f"[columns.{_key(name)}]"
            yield from _entries(own.get(name, {}), _column_examples(column, language))
            yield ""


def _column_examples(column: Column, language: Language) -> dict[str, Any]:
    examples: dict[str, Any] = {"label": column.label, "aliases": []}
    if column.role == "ask":
        examples["question"] = language.say(SystemAct("ask", slot=column.name))
    if column.kind == "number" and not column.unit:
        examples["unit"] = ""
    if column.kind in ("category", "list") and column.values:
        examples["synonyms"] = {column.values[0]: []}
    return examples


def _sections(
    settings: Mapping[str, Any], catalogue: Catalogue, task: Task, language: Language
) -> Iterator[str]:
    examples: dict[str, dict[str, Any]] = {
        "rows": {catalogue.slots[0].name: {"not": ["a value to leave out"]}},
        "wordings": {"greet": language.say(SystemAct("greet"))},
        "voicexml": {"language": task.voicexml.language},
        "cost": asdict(task.cost),
        "caller": {"patience": 20},
        "recognizer": {"preset": task.recognizer.preset, "substitution": 0.1},
    }
    for key, comment in _SECTIONS.items():
        yield f"# {comment}\n[{key}]"
        yield from _entries(settings.get(key, {}), examples[key])
        yield ""


def _entries(values: Mapping[str, Any], examples: Mapping[str, Any]) -> Iterator[str]:
    """A line for each value, and a commented one for each example that no value replaces."""
    yield from _assignments(values)
    unset = {key: example for key, example in examples.items() if key not in values}
    yield from (f"# {line}" for line in _assignments(unset))


def _assignments(values: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, dict) and value:
            yield from _assignments(value, f"{prefix}{_key(key)}.")
        else:  # JSON writes strings, numbers, arrays and an empty table as TOML does
            yield f"{prefix}{_key(key)} = {json.dumps(value, ensure_ascii=False)}"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)
