"""How a table was understood, for a person to check before training."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from jellyfish import metaphone
from msgspec import Struct

from askwise.database.catalogue import Catalogue, Column, Constraint, Kind, Role, Sense
from askwise.database.inference import contents
from askwise.database.inference.headers import meaning_of
from askwise.database.inference.labels import is_sayable
from askwise.runtime.checking import blame
from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.language import Language
from askwise.runtime.task import ColumnSettings, Task, read_source, read_task, understand

_WISHES = 3  # in the sample call
_CODE = re.compile(r"_|[a-z][A-Z][a-z]+[A-Z]|^[A-Z]+\d\w*$|^[^aeiouyAEIOUY\W\d]{3,}$")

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
    interest: float  # how likely a caller is to have a wish for it
    sense: Sense = "exact"
    question: str | None = None  # for a slot
    bands: list[str] = []  # for a continuous slot: the answers that its question tells apart
    sound_alike: list[list[str]] = []


class Inspection(Struct):
    rows: int
    noun: str
    slots: dict[str, tuple[str, ...]]  # the values of each column that is asked about
    columns: dict[str, ColumnReport]  # every column that callers can hear
    price: str | None  # the column that the customer pays
    identifiers: list[str]  # the columns that go with a pick, and are never spoken
    hidden: list[str]  # the columns that are not in the model
    withheld: dict[str, str]  # the same, with the reason for each
    left_out: dict[str, int]  # how many rows are not offered, by the reason
    disclosure: list[str]  # all that in sentences
    sample_call: list[tuple[str, str]]  # who speaks, and what they say
    unspeakable: list[str]  # what may sound wrong, and how to put it right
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
        price=catalogue.price,
        identifiers=list(catalogue.unspoken),
        hidden=list(catalogue.omissions.columns),
        withheld=catalogue.omissions.columns,
        left_out=catalogue.omissions.rows,
        disclosure=disclosure(catalogue),
        sample_call=_sample_call(catalogue, language),
        unspeakable=list(_unspeakable(catalogue, task)),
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
    return lines + rows_left_out(catalogue)


def rows_left_out(catalogue: Catalogue) -> list[str]:
    return [
        f"Left out: {count:,} {'row' if count == 1 else 'rows'} ({reason})."
        for reason, count in catalogue.omissions.rows.items()
    ]


def _sample_call(catalogue: Catalogue, language: Language) -> list[tuple[str, str]]:
    """A caller who wants a well-described row, and is asked what callers most often care about."""
    asked = sorted(catalogue.slots, key=lambda column: -column.interest)[:_WISHES]
    goal = int(np.argmax(sum(column.codes >= 0 for column in asked)))
    call = [("System", language.say(SystemAct("greet")))]
    matching = np.ones(len(catalogue), np.bool_)
    echo: tuple[Constraint, ...] = ()
    for column in asked:
        answers, codes = column.options()
        if codes[goal] >= 0 and matching.sum() > 1:
            wish = answers[codes[goal]]
            if echo:  # the first wish answers the greeting
                call.append(("System", language.say(SystemAct("ask", slot=column.name, echo=echo))))
            call.append(("Caller", column.describe(wish)))
            matching &= column.meets(wish)
            echo = (wish,)
    if not echo:
        call.append(("Caller", "What do you have?"))
    found = np.flatnonzero(matching)
    if catalogue.products is not None:
        found = found[np.unique(catalogue.products[found], return_index=True)[1]]
    rows = tuple(map(catalogue.row, found[:3].tolist()))
    offer = SystemAct("present", rows=rows, matches=len(found), echo=echo)
    return [*call, ("System", language.say(offer))]


def _unspeakable(catalogue: Catalogue, task: Task) -> Iterator[str]:
    if catalogue.noun == "item" and not task.noun:
        yield 'A row is called "an item". Set `noun`.'
    if catalogue.price and not catalogue.columns[catalogue.price].unit:
        yield f"{catalogue.price} has no currency. Set its `unit`."
    if catalogue.price and (blank := (catalogue.columns[catalogue.price].written[1] < 0).sum()):
        yield f"Rows that are offered with no price, as {catalogue.price} is empty or 0: {blank:,}."
    if catalogue.price and (free := (catalogue.columns[catalogue.price].amounts() == 0).sum()):
        yield f"{catalogue.price} is 0 on {free:,} rows. If they are not free, use [rows]."
    for name, column in catalogue.columns.items():
        own = task.columns.get(name, ColumnSettings())
        if column.kind == "number" and (unread := _told_only(column)):
            examples = ", ".join(map(repr, unread[:3]))
            yield f"{name} has cells that are told, but that no search finds: {examples}."
        elif column.kind != "number" and not catalogue.price and meaning_of(name).is_only("price"):
            yield f"{name} is not read as sums of money, so callers cannot give a budget."
        if not own.label and not is_sayable(column.label):
            yield f'{name} is said as "{column.label}". Give it a `label`.'
        if column.kind in ("category", "list") and not column.polar and not own.synonyms:
            codes = [value for value in contents.sample(column.values) if _CODE.search(value)]
            if 3 * len(codes) > len(contents.sample(column.values)):
                examples = ", ".join(codes[:3])
                yield (
                    f"{name} holds codes such as {examples}. "
                    "Give them `synonyms`, or hide it and train again."
                )


def _told_only(column: Column) -> list[str]:
    texts, codes = column.written
    return [texts[code] for code in np.unique(codes[(column.codes < 0) & (codes >= 0)]).tolist()]


def _report(column: Column, language: Language) -> ColumnReport:
    values = column.values
    ranged = column.kind == "number" and (column.continuous or len(values) > 10)
    ranged = ranged and column.highs is None
    report = ColumnReport(
        column.label,
        column.kind,
        column.role,
        column.unit,
        distinct=len(values),
        empty=int((column.codes < 0).sum()),
        interest=column.interest,
        sense=column.sense,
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
