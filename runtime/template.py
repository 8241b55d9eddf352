"""Write a task file: what askwise made of a table, with the other settings as comments."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from askwise.database.catalogue import Catalogue
from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.language import Language
from askwise.runtime.task import Task, blame, read_source, read_task, understand

_COMMENTS = {
    "table": "The stock, relative to this file.",
    "noun": "What one row is.",
    "name": "The column that a row is called by.",
    "slots": "The columns to ask about. Callers can bring up any other category or number.",
    "hidden": "Columns to leave out of the model. Callers can hear all the others:",
    "operator": "Where to transfer a caller who asks for a person.",
    "columns": "How to say a column and ask for it, and other names for it and its values.",
    "wordings": "Prompts to replace.",
    "cost": "What training minimises.",
    "caller": "The simulated caller.",
    "recognizer": "The simulated recogniser. Presets: wide, phone, paper, perfect.",
}


def write_task(
    table: str | Path | None,
    output: str | Path,
    force: bool = False,
    hide: Sequence[str] = (),
    **keys: Any,
) -> None:
    """Write a task file that means what `table` means now. `keys` are further settings."""
    output = Path(output)
    if output.suffix.lower() != ".toml":
        raise ValueError(f"{output}: a task file's name must end in .toml")
    if output.exists() and not force:
        raise ValueError(
            f"{output} exists already; choose another name, or replace it with --force"
        )
    written = read_task(table, **keys)
    written = replace(written, hidden=(*written.hidden, *hide))
    catalogue, task = understand(written, read_source(written), table)
    with blame(table):
        language = Language(catalogue, task)
    settings = msgspec.to_builtins(task) | {
        "noun": catalogue.noun,
        "slots": [column.name for column in catalogue.slots],
        "hidden": written.hidden,
    }
    for column in catalogue.columns.values():
        if column.role == "name":
            settings["name"] = column.name
    if written.table:
        settings["table"] = Path(
            os.path.relpath(Path(written.table).absolute(), output.resolve().parent)
        ).as_posix()
    text = "\n".join(_lines(settings, catalogue, task, language))
    output.write_text(text + "\n", encoding="utf-8")


def _lines(
    settings: dict[str, Any], catalogue: Catalogue, task: Task, language: Language
) -> Iterator[str]:
    yield "# An askwise task. Check it with `askwise inspect`, and pass it to `askwise train`."
    yield '# A line with "#" before it is an example: remove the "#" to use it.'
    for key in ("table", "sheets", "decimal", "noun", "name", "slots", "hidden", "operator"):
        if key in _COMMENTS:
            yield f"\n# {_COMMENTS[key]}"
        if key == "hidden":
            yield f"# {', '.join(catalogue.columns)}"
        example = {"table": "stock.csv", "name": "title", "operator": "tel:+15550100"}.get(key)
        yield from _entries(
            {key: settings[key]} if key in settings else {}, {key: example} if example else {}
        )
    yield f"\n# {_COMMENTS['columns']}"
    own = settings.get("columns", {})
    for name, column in catalogue.columns.items():
        if column.role == "ask" or name in own:
            examples: dict[str, Any] = {"label": column.label, "aliases": []}
            if column.role == "ask":
                examples["question"] = language.say(SystemAct("ask", slot=name))
            if column.kind == "number" and not column.unit:
                examples["unit"] = ""
            if column.kind in ("category", "list") and column.values:
                examples["synonyms"] = {column.values[0]: []}
            yield f"[columns.{_key(name)}]"
            yield from _entries(own.get(name, {}), examples)
            yield ""
    sections: dict[str, dict[str, Any]] = {
        "wordings": {"greet": language.say(SystemAct("greet"))},
        "cost": asdict(task.cost),
        "caller": {"patience": 20},
        "recognizer": {"preset": task.recognizer.preset, "substitution": 0.1},
    }
    for key, examples in sections.items():
        yield f"# {_COMMENTS[key]}\n[{key}]"
        yield from _entries(settings.get(key, {}), examples)
        yield ""


def _entries(values: Mapping[str, Any], examples: Mapping[str, Any]) -> Iterator[str]:
    """A line for each value, and a commented one for each example that no value replaces."""
    yield from _assignments(values)
    yield from (
        f"# {line}" for line in _assignments({k: v for k, v in examples.items() if k not in values})
    )


def _assignments(values: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _assignments(value, f"{prefix}{_key(key)}.")
        else:  # JSON writes strings, numbers and arrays as TOML does
            yield f"{prefix}{_key(key)} = {json.dumps(value, ensure_ascii=False)}"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)
