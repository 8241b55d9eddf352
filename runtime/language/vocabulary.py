"""Everything that a caller can say about one table, in speakable words, sorted by what it is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from askwise.database.catalogue import Catalogue, Column
from askwise.runtime.language.english import english, expand
from askwise.runtime.language.generation.descriptions import Describer
from askwise.runtime.language.names import unit_of, unit_phrases
from askwise.runtime.language.small_talk import small_talk
from askwise.runtime.language.spelling import aloud, inflections, is_plural, readings
from askwise.runtime.language.understanding.lexicon import Lexicon
from askwise.runtime.language.understanding.values import MANY
from askwise.runtime.language.words import CONTRACTIONS, NUMBER_WORDS
from askwise.runtime.task import Task

AMOUNTS = 500  # of a column, that show which numbers are likely
_SPEAKABLE = re.compile(r"[a-z' ]*[a-z][a-z' ]*")
_PART_ENDS = re.compile(r"(?:(?<=hundred)|(?<=thousand)|(?<=million)) | (?=point)")
_TOKEN = re.compile(r"\w[\w'.-]*\w|\w")


def speakable(phrases: Iterable[str]) -> list[str]:
    """The phrases that are all letters, in lower case, once each."""
    tidied = (" ".join(phrase.lower().split()) for phrase in phrases)
    return list(dict.fromkeys(filter(_SPEAKABLE.fullmatch, tidied)))


class Vocabulary:
    """It comes from the lexicon that the reader uses, so the two cannot drift apart."""

    def __init__(
        self, catalogue: Catalogue, task: Task, lexicon: Lexicon, describer: Describer
    ) -> None:
        self.catalogue = catalogue
        self._task, self._lexicon, self._describer = task, lexicon, describer

    def ways(self, column: Column, value: str) -> list[str]:
        """The ways to say a value, best first."""
        forms = self._lexicon.values.forms.get(column.name, {}).get(value)
        forms = forms or readings(self._describer.value(column.name, value))
        return list(dict.fromkeys(aloud(form) for form in forms if form in readings(form)))

    @cached_property
    def values(self) -> dict[str, list[list[str]]]:
        """For each column that can be searched, the ways to say each of its values."""
        columns = self.catalogue.columns.values()
        return {each.name: self._values(each) for each in columns if each.role != "answer"}

    def _values(self, column: Column) -> list[list[str]]:
        if column.continuous or column.kind == "flag":
            return []  # any number may be said, and a flag goes by its column's name
        if len(column.values) > MANY:  # too many to list, but their words make up any of them
            words = dict.fromkeys(word for value in column.values for word in value.split())
            parts = (aloud(way) for word in words if not word.isdigit() for way in readings(word))
            return [[word] for word in speakable(" ".join(parts).split())]
        found = [speakable(self.ways(column, value)) for value in column.values]
        return [ways for ways in found if ways]

    def bare_numbers(self, column: Column) -> list[str]:
        """Once a column is asked about, "sixteen" will do for "sixteen gigabytes"."""
        return speakable(_number_alone(ways[0]) for ways in self.values.get(column.name, ()))

    def number_parts(self, column: Column) -> list[str]:
        """The parts of a column's amounts, each as often as it comes up: "two thousand"."""
        amounts = np.nanquantile(column.amounts(), np.linspace(0, 1, AMOUNTS), method="nearest")
        usual = [float(f"{amount:.2g}") for amount in amounts[::2]]  # people name round sums
        said = (aloud(f"{amount:.2f}".rstrip("0").rstrip(".")) for amount in (*amounts, *usual))
        return [part for words in said for part in speakable(_PART_ENDS.split(words))]

    @cached_property
    def variants(self) -> list[str]:
        """Plurals and short forms of values."""
        forms = self._lexicon.values.derived
        return speakable(aloud(way) for form in forms for way in readings(form)[:1])

    @cached_property
    def kinds(self) -> dict[str, list[str]]:
        """The lexicon's phrases, by kind: "yes", "help", "column", "filler" and so on."""
        kinds = defaultdict(list)
        for phrase, symbol in self._lexicon.phrases.items():
            kinds[symbol.kind].append(phrase)
        return {kind: speakable(phrases) for kind, phrases in kinds.items()}

    def label(self, column: Column) -> list[str]:
        """A column's name and its aliases."""
        settings = self._task.columns.get(column.name)
        names = [column.label, *(settings.aliases if settings else ())]
        return speakable(aloud(way) for name in names for way in readings(name))

    def units(self, columns: Sequence[Column]) -> list[str]:
        """The words that follow these columns' numbers: "gigs", "dollars", "bedrooms"."""
        numeric = [column for column in columns if column.kind == "number"]
        used = {unit_of(column) for column in numeric}
        for column in numeric:  # a disk is in gigabytes and in terabytes
            used.update(value.rpartition(" ")[2] for value in column.values[:50])
        words = [phrase for phrase, unit, _ in self._units if unit in used and len(phrase) > 2]
        for label in (column.label for column in numeric if is_plural(column.label)):
            words += [label, *inflections(label)]
        return speakable(words)

    @cached_property
    def _units(self) -> list[tuple[str, str, bool]]:
        return list(unit_phrases(self.catalogue))

    @cached_property
    def questions(self) -> list[str]:
        """The shop's own questions."""
        asked = (question for entry in self._task.faq for question in entry.ask)
        return speakable(aloud(way) for question in asked for way in readings(question)[:1])

    @cached_property
    def known(self) -> list[str]:
        """Every phrase that the reader knows, but for the values."""
        phrases = [p for kind, each in self.kinds.items() if kind != "unknown" for p in each]
        units = [phrase for phrase, _, used in self._units if used and len(phrase) > 2]
        return speakable([*phrases, *NUMBER_WORDS, *CONTRACTIONS, *units])

    @cached_property
    def asides(self) -> list[str]:
        """Words that mean nothing here. A sentence with a word that the grammar lacks is lost."""
        units = [phrase for phrase, _, _ in self._units]
        other = expand(english().words["other"])
        owners = [f"{ways[0]}'s" for each in self.values.values() for ways in each[:100]]
        return speakable([*self.kinds.get("unknown", ()), *other, *small_talk(), *units, *owners])

    @cached_property
    def written(self) -> list[str]:
        """Words as they are typed into a text-mode browser: "16", "i7", "dont"."""
        words = [str(number) for number in range(101)]
        words += [word.replace("'", "") for word in CONTRACTIONS]
        for column in self.catalogue.columns.values():
            if column.role != "answer":
                words += _TOKEN.findall(" ".join(self._written(column)).lower())
        return list(dict.fromkeys(words))

    def _written(self, column: Column) -> Iterator[str]:
        if column.continuous:
            least, most = column.numbers[0] / 4, np.nanmax(column.numbers) * 2
            rounded = (step * 10**power for power in range(1, 7) for step in range(10, 100, 5))
            yield from (str(number) for number in rounded if least <= number <= most)
        elif len(column.values) <= MANY:
            forms = self._lexicon.values.forms.get(column.name, {})
            yield from (form for value in column.values for form in forms.get(value, [value]))


def _number_alone(way: str) -> str:
    words = way.split()
    while words and words[-1] not in NUMBER_WORDS:
        words.pop()
    return " ".join(words)
