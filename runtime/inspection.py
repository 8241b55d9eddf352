"""How a table was understood, for a person to check before training."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from jellyfish import metaphone
from msgspec import Struct

from askwise.database.catalogue import Catalogue, Column, Kind, Role
from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.language import Language
from askwise.runtime.task import blame, read_source, read_task, understand

# What a telephone line blurs: most names of letters rhyme, and "fifteen" is close to "fifty".
_RHYMES = {
    letter: sound
    for sound, letters in {"kee": "bcdegptvz", "jay": "ajk", "em": "mn", "ess": "fs"}.items()
    for letter in letters
}


class ColumnReport(Struct, omit_defaults=True):
    label: str
    kind: Kind
    role: Role
    unit: str
    distinct: int
    empty: int  # how many rows have no value
    examples: list[str]  # the commonest values, or the ends of a range of numbers
    question: str | None = None  # for a slot
    bands: list[str] = []  # for a continuous slot: the answers that its question tells apart
    sound_alike: list[list[str]] = []


class Inspection(Struct):
    rows: int
    noun: str
    slots: dict[str, tuple[str, ...]]  # the values of each column that is asked about
    columns: dict[str, ColumnReport]  # every column that callers can hear
    hidden: list[str]
    sheets: tuple[str, ...]
    skipped_sheets: tuple[str, ...]


def inspect(path: str | Path | None = None, slots: Sequence[str] | None = None) -> Inspection:
    """Read a table or a task file as training would, and report on it."""
    written = read_task(path, slots=slots)
    source = read_source(written)
    catalogue, task = understand(written, source, path)
    with blame(path):
        language = Language(catalogue, task)
    return Inspection(
        rows=len(catalogue),
        noun=catalogue.noun,
        slots={column.name: column.values for column in catalogue.slots},
        columns={name: _report(column, language) for name, column in catalogue.columns.items()},
        hidden=[name for name in source.table if name not in catalogue.columns],
        sheets=tuple(filter(None, source.sheets)),
        skipped_sheets=source.skipped,
    )


def disclosure(catalogue: Catalogue) -> list[str]:
    """Lines that tell the owner what callers can hear, and what was kept from them and why."""
    lines = [f"Callers can hear: {', '.join(catalogue.columns)}."]
    if catalogue.price:
        lines.append(f"The customer pays: {catalogue.price}.")
    if catalogue.unspoken:
        lines.append(f"Sent with a pick, and never spoken: {', '.join(catalogue.unspoken)}.")
    by_reason = defaultdict(list)
    for name, reason in catalogue.omissions.columns.items():
        by_reason[reason].append(name)
    lines += [f"Withheld ({reason}): {', '.join(names)}." for reason, names in by_reason.items()]
    for reason, count in catalogue.omissions.rows.items():
        lines.append(f"Left out: {count:,} {'row' if count == 1 else 'rows'} ({reason}).")
    return lines


def _report(column: Column, language: Language) -> ColumnReport:
    values = column.values
    ranged = column.kind == "number" and (column.continuous or len(values) > 10)
    report = ColumnReport(
        column.label,
        column.kind,
        column.role,
        column.unit,
        distinct=len(values),
        empty=int((column.codes < 0).sum()),
        examples=[values[0], values[np.nanargmax(column.numbers)]] if ranged else list(values[:10]),
    )
    if column.role == "ask":
        report.question = language.say(SystemAct("ask", slot=column.name))
        if column.continuous:
            report.bands = [column.describe(band) for band in column.options()[0]]
    if column.role in ("ask", "filter") and not column.continuous:
        report.sound_alike = sound_alike(language.spoken(column.name))
    return report


def sound_alike(spoken: Mapping[str, Sequence[str]]) -> list[list[str]]:
    """Groups of values that a recogniser is likely to confuse, given the ways to say each."""
    groups: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for value, ways in spoken.items():
        for way in ways:
            groups[_sound(way)][value] = None
    return [list(group) for group in dict.fromkeys(tuple(g) for g in groups.values() if len(g) > 1)]


def _sound(phrase: str) -> str:
    """Each word's consonants by Metaphone and its first vowel, less what the line blurs."""
    words = [_RHYMES.get(word, word.replace("teen", "ty")) for word in phrase.lower().split()]
    words = [word for word, _ in groupby(words)]
    consonants = "".join(map(metaphone, words)).translate(str.maketrans("BM", "PN"))
    return consonants + "".join(re.findall(r"\b[^aeiouy ]*([aeiouy])", " ".join(words)))
