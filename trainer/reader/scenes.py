"""A scene is a table with labelled sentences about it. Text files hold scenes in this notation:

    [table tent]
    model,brand,price
    Ridge 2,Coleman,$129

    [ask brand]
    brand=Coleman; price<200 :: a Colman under 200 bucks | Coleman, for less than two hundred

docs/language.md lists the headings and the acts.
"""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import TypeAlias, cast

from msgspec import Struct

from askwise.database.catalogue import Constraint, Row
from askwise.runtime.dialogue.acts import SystemAct, SystemActType
from askwise.runtime.language.understanding.candidates import INTENTS
from askwise.runtime.task import Task

Table: TypeAlias = dict[str, list[str]]  # cells by header

TODAY = date(2027, 1, 1)  # in the written scenes
_SIGNS = {
    "=": "want", "!=": "refuse", ">=": "at_least", ">": "over", "<=": "at_most", "<": "under",
    "~": "about", "*": "drop", "-": "lowest", "+": "highest", "<<": "lower", ">>": "higher",
    "?": "ask", "-?": "which_lowest", "+?": "which_highest", "??": "options", "!": "other",
}  # fmt: skip
_ALONE = {"*": "dontcare", "#": "take", "?": "describe", "?=": "question"}
_ROWS = {"#": "pick", "@": "refer", "#!": "refuse"}
_ROW = re.compile(r"(#!|#|@)(-?\d)")
_WITH_VALUE = re.compile(r"([#@]?)(.+?)(!=|>=|<=|=|>|<|~)(.+)")
_WITHOUT_VALUE = re.compile(r"(#?)(.+?)(<<|>>|-\?|\+\?|\?\?|[*+?!-])")


class Label(Struct, frozen=True):
    """One thing that a sentence does."""

    use: str  # a `Use` or an `Intent`, or "unknown" or "faq"
    column: str = ""
    value: str = ""  # a cell; with no column, a row's or an entry's place, or unknown words
    words: str = ""  # how the sentence says the value, where that is known


class Sentence(Struct, frozen=True):
    text: str
    labels: tuple[Label, ...]
    prompt: SystemAct = SystemAct("greet")
    unsure: tuple[str, ...] = ()  # intents that the labels say nothing about


class Scene(Struct):
    table: Table
    noun: str
    sentences: list[Sentence]
    today: date = TODAY
    task: Task = Task()
    options: tuple[str, ...] = ()  # the columns in which a product's variants differ


def rows_of(table: Mapping[str, Sequence[str]]) -> list[Row]:
    return [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=False)]


def table_of(rows: Sequence[Row]) -> Table:
    return {name: [row.get(name, "") for row in rows] for name in rows[0]}


def read_labels(acts: str) -> tuple[Label, ...]:
    """Raises ValueError for an act that is not in the notation."""
    return tuple(_read_label(act.strip()) for act in acts.split("; ") if act.strip() != "-")


def read_sections(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each [heading] with the lines under it, less comments."""
    _, *parts = re.split(r"^\[([^\[\]]+)\]$", text, flags=re.MULTILINE)
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        lines = [line for line in body.splitlines() if line.strip()]
        yield heading, [line for line in lines if not re.match("# (?!::)", line)]


def read_sentences(heading: str, lines: Sequence[str], rows: Sequence[Row]) -> Iterator[Sentence]:
    prompt = _read_prompt(heading, rows)
    for line in lines:
        acts, _, texts = line.partition(" :: ")
        labels = read_labels(acts)
        yield from (Sentence(text.strip(), labels, prompt) for text in texts.split(" | "))


def read_scene(text: str) -> Scene:
    (title, lines), *sections = read_sections(text)
    rows = list(csv.DictReader(lines, restval=""))
    sentences = [each for section in sections for each in read_sentences(*section, rows)]
    return Scene(table_of(rows), title.removeprefix("table "), sentences)


def _read_prompt(heading: str, rows: Sequence[Row]) -> SystemAct:
    kind, _, rest = heading.partition(" ")
    if kind in ("present", "answer"):
        return SystemAct(cast(SystemActType, kind), rows=tuple(rows[: int(rest or 1)]))
    if stated := _WITH_VALUE.fullmatch(rest):
        constraint = Constraint(stated[2], (stated[4],))
        return SystemAct(cast(SystemActType, kind), stated[2], constraints=(constraint,))
    return SystemAct(cast(SystemActType, kind), rest or None)


def _read_label(act: str) -> Label:
    if act in _ALONE or act in INTENTS:
        return Label(_ALONE.get(act, act))
    if row := _ROW.fullmatch(act):
        return Label(_ROWS[row[1]], value=row[2])
    if not act.endswith(("<<", ">>")) and (match := _WITH_VALUE.fullmatch(act)):
        mark, column, sign, value = match.groups()
        if column == "unknown":
            return Label("unknown", value=value)
        return Label(_ROWS[mark] if mark else _SIGNS[sign], column, value)
    if match := _WITHOUT_VALUE.fullmatch(act):
        mark, column, sign = match.groups()
        return Label("pick_" * bool(mark) + _SIGNS[sign], column)
    raise ValueError(f"{act!r} is no act")
