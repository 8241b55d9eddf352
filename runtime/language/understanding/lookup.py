"""A last look in the table for words that the reader could not place.

A caller is told that the shop lacks something only if no cell holds their words.
"""

from collections.abc import Iterable, Set
from typing import NamedTuple

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.database.groups import MARK, abbreviate, is_described, members, mentioning
from askwise.database.inference.roles import are_tags, is_kind, is_own_brand
from askwise.database.meeting import column_saying, rows_meeting
from askwise.database.prose import FREE
from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.dialogue.thresholds import CERTAIN_FROM
from askwise.runtime.language.understanding.candidates import DOUBTFUL
from askwise.runtime.language.understanding.combining import Chances
from askwise.runtime.language.understanding.lexicon import row_words
from askwise.runtime.language.understanding.likeness import Meanings, sounding_like
from askwise.runtime.language.understanding.meaning import LIKELY
from askwise.runtime.language.understanding.pooling import PATCHY
from askwise.runtime.language.understanding.values import MOST_SHARED

WELL_FILLED = 0.9  # of the rows. What such a column lacks, the shop lacks


class Lack(NamedTuple):
    """The column that would hold some words if the table had them."""

    column: Column | None = None
    chance: float = 1
    is_meant: bool = False  # it was asked about, or is named beside the words
    is_akin: bool = False  # its values are much like the words


class Lookup:
    """For one sentence. `told` are the columns that it has wishes for already."""

    def __init__(self, catalogue: Catalogue, meanings: Meanings, told: Set[str]) -> None:
        self._catalogue, self._meanings, self._told = catalogue, meanings, told
        self._columns = list(catalogue.columns.values())
        self._knows_thing = any(_names_things(catalogue.columns[name]) for name in told)

    def wished(self, words: str, chance: float, lack: Lack) -> Chances:
        """A wish that no candidate stood for."""
        column, unknown = lack.column, CallerAct("unknown", value=words)
        doubtful = min(chance, DOUBTFUL)
        if words.isdigit() and not _is_numbered(column):
            return {unknown: doubtful}
        if acts := _in_values(self._columns, words, column):
            return {act: doubtful for act in acts if not self._is_true_of_all(act)}
        for each in (each for each in self._columns if each.kind == "category"):
            if value := sounding_like(each.values, words):
                return {CallerAct("inform", each.name, value): doubtful}
        is_no_size = _is_numbered(column) and not (lack.is_akin or words[0].isdigit())
        if column is None or _is_vague(column) or is_no_size:
            return self.described(words) or self._nearest(words) or {unknown: chance}

        certainty = min(chance, max(lack.chance, LIKELY))
        lacking = {CallerAct("inform", column.name, words): certainty}
        is_thing, is_full = _names_things(column), (column.codes >= 0).mean() >= WELL_FILLED
        if is_thing:  # a row's name or description may say what its kind does not
            is_plain = lack.is_akin and certainty >= CERTAIN_FROM and not self._knows_thing
            is_lacking = lack.is_meant or is_plain or self._catalogue.name is None
        else:
            is_lacking = lack.is_meant or lack.chance >= LIKELY
        if is_lacking and is_full and not is_thing and (lack.is_meant or lack.is_akin):
            return lacking
        is_loose = is_thing and not lack.is_meant
        if found := self.described(words) or (is_loose and self._nearest(words)):
            return found
        is_patchy = (column.codes >= 0).mean() < PATCHY and not lack.is_meant
        if is_lacking and not is_patchy and not is_described(self._columns, words):
            return lacking
        return {unknown: chance}

    def purpose(self, words: str, lack: Lack) -> Chances:
        """What a thing is wanted for. If no cell speaks of that, the thing may suit it even so."""
        acts = _in_values(self._columns, words, lack.column)
        found = dict.fromkeys(acts, DOUBTFUL) or self.described(words, DOUBTFUL)
        return found or {CallerAct("unknown", value=words): DOUBTFUL}

    def narrows(self, words: str, wishes: Iterable[CallerAct]) -> bool:
        """Whether some row has the words in its name, and meets one of the wishes."""
        catalogue = self._catalogue
        if catalogue.name is None or not mentioning(catalogue.columns[catalogue.name], words):
            return False
        named = rows_meeting(catalogue, Constraint(catalogue.name, (MARK + words,)))
        return any(
            (named & rows_meeting(catalogue, Constraint(act.slot, (act.value,)))).any()
            for act in wishes
            if act.type == "inform" and act.slot and act.value
            if _names_things(catalogue.columns[act.slot])
        )

    def passed_over(self, words: str, chance: float) -> Chances:
        """Words that may be part of a wish."""
        untold = [c for c in self._columns if c.role == "name" or c.name not in self._told]
        if acts := _in_values(untold, words, None):
            return {act: LIKELY for act in acts if not self._is_true_of_all(act)}
        return self.described(words, LIKELY) or {CallerAct("unknown", value=words): chance}

    def described(self, words: str, chance: float = CERTAIN_FROM) -> Chances:
        """A wish for what descriptions say. The caller is told that the search goes by them."""
        column = None if words.isdigit() else column_saying(self._catalogue, words)
        return {CallerAct("inform", column, words): chance} if column else {}

    def avoided(self, words: str, chance: float) -> Chances:
        """A refusal. Where descriptions mostly say "free of" the thing, it asks for those rows."""
        free, holding = self._count(words + FREE), self._count(words)
        if free > holding:
            return self.described(words + FREE, chance)
        if holding:
            return {CallerAct("deny", column_saying(self._catalogue, words), words): chance}
        return {CallerAct("unknown", value=words): DOUBTFUL}

    def _is_true_of_all(self, wish: CallerAct) -> bool:
        """As "a motor" is, where every row is an `Outboard Motor`."""
        constraint = Constraint(wish.slot or "", (wish.value or "",))
        return bool(rows_meeting(self._catalogue, constraint).all())

    def _count(self, words: str) -> int:
        return sum(len(members(column, words)) for column in self._catalogue.in_prose)

    def _nearest(self, words: str) -> Chances:
        """The names with the last of the words, as "gum" is of "chewing gum", or else like them.

        Beside a thing that the shop has, strange words are more likely its use than another thing.
        """
        if self._knows_thing:
            return {}
        things = list(filter(_names_things, self._columns))
        last = words.split()[-1]
        if last.lower() in row_words(self._catalogue):
            return {}
        acts = _in_values(things, last, None) or [
            CallerAct("inform", self._catalogue.name, name)
            for name in self._meanings.nearness.names_like(words)
        ]
        why = {CallerAct("unknown", value=words): CERTAIN_FROM} if acts else {}
        return why | dict.fromkeys(acts, DOUBTFUL)


def _names_things(column: Column) -> bool:
    return column.role == "name" or is_kind(column)


def _is_vague(column: Column) -> bool:
    is_loose = column.label in ("option", "tags") or is_own_brand(column)
    return column.role in ("answer", "name") or is_loose


def _is_numbered(column: Column | None) -> bool:
    """Whether a bare number could be one of its values, as a size could and a colour could not."""
    values = column.values[:MOST_SHARED] if column else ()
    numbered = [value for value in values if value[0].isdigit() or value[-1].isdigit()]
    return 2 * len(numbered) > len(values)


def _in_values(columns: list[Column], words: str, likely: Column | None) -> list[CallerAct]:
    """Wishes for the values that hold the words: the `likely` column's, or else the most.

    Tags are the last resort.
    """
    found = {
        column: values
        for column in columns
        if column.role != "answer" and column.kind not in ("number", "flag")
        if (values := mentioning(column, words))
    }
    if not found or words.isdigit():
        return []
    column = max(found, key=lambda c: (not are_tags(c), c is likely, len(found[c])))
    named = abbreviate(column, sorted(found[column]))[:MOST_SHARED]
    return [CallerAct("inform", column.name, value) for value in named]
