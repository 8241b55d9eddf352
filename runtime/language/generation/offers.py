"""What the system says about rows: an offer, and the answer to a question."""

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.database.groups import descriptions
from askwise.database.inference.typed import typed_answer
from askwise.database.units import CLOCK, DATE, symbol
from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.language.generation.cells import is_prose, sentences_with
from askwise.runtime.language.generation.descriptions import Describer, is_deed, thing_in
from askwise.runtime.language.generation.frames import counted_things, is_relation
from askwise.runtime.language.generation.listing import BRIEF, FULL, Listing
from askwise.runtime.language.generation.wordings import Wordings
from askwise.runtime.language.names import unit_of
from askwise.runtime.language.spelling import is_adjective, is_plural, listed

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


class Offers:
    def __init__(self, catalogue: Catalogue, describer: Describer, say: Wordings) -> None:
        self._columns = catalogue.columns
        self._describe = describer
        self._say = say
        self._descriptions = [each.name for each in descriptions(self._columns.values())]
        self._options = catalogue.options
        self._listing = Listing(catalogue, describer)

    def present(self, act: SystemAct) -> str:
        """The rows that the caller has not heard yet, and the question."""
        matches = f"{act.matches:,}"
        if len(act.rows) == 1:
            if act.note == "no_more":
                return self._say("present_last")
            if act.told:
                return self._say("present_it")
            return self._say("present_one", row=self.rows(act, BRIEF), matches=matches)
        first_time = not (act.note or act.attempt or act.resumed or act.told)
        found = self._say("found", matches=matches) if first_time else ""
        more = act.matches > len(act.rows) and act.note != "no_more"
        wording = "present_some" if more and not act.keypad else "present_all"
        return self._say(wording, found=found, rows=self.rows(act, BRIEF))

    def rows(self, act: SystemAct, most: int) -> str:
        """One row by itself, or several by their places. `most` columns tell of each."""
        rows = self._listing(act.rows, act.varying, act.constraints, most)
        if len(rows) == 1:
            return rows[0]
        places = list(zip(ORDINALS, rows, strict=False))[act.told :]
        return " ".join(self._say("row", ordinal=place, row=row) for place, row in places)

    def best(self, name: str, highest: bool) -> str:
        """A superlative: "the cheapest", "the one with the highest rating"."""
        if name == self._describe.frames.price:
            return self._say.clause("dearest" if highest else "cheapest")
        if self._columns[name].label == "size":
            return self._say.clause("largest" if highest else "smallest")
        if self._columns[name].unit in (CLOCK, DATE):
            return self._say.clause("latest" if highest else "earliest")
        return self._say.clause("most" if highest else "least", label=self._columns[name].label)

    def answer(self, act: SystemAct) -> str:
        if act.note in ("lowest", "highest"):
            name = act.fields[0]
            best = self.best(name, act.note == "highest")
            wording = "extreme" if act.matches > 1 else "describe"
            row = self.rows(act, BRIEF)
            told = self._say(wording, matches=f"{act.matches:,}", best=best, row=row)
            return (
                told if name == self._describe.frames.price else f"{told} {self._field(name, act)}"
            )
        fields = [self._field(name, act) for name in act.fields]
        if fields and act.note not in ("selected", "described"):
            return " ".join([*fields, self._variant(act)])
        rows = self.rows(act, BRIEF if fields else FULL)
        if len(act.rows) == 1:
            rows = self._say("selected" if act.note == "selected" else "describe", row=rows)
        if len(act.rows) == 1 and not fields and act.note != "selected":
            filled = [name for name in self._descriptions if act.rows[0][name]]
            fields = [self._field(name, act) for name in filled[:1]]
        return " ".join([rows, *fields])

    def _variant(self, act: SystemAct) -> str:
        """Which variant a price is for, since the caller may have asked about another."""
        if self._describe.frames.price not in act.fields or len(act.rows) > 1:
            return ""
        row, varying = act.rows[0], act.varying[0] if act.varying else {}
        settled = [name for name in self._options if row[name] and name not in varying]
        variant = listed(self._describe.value(name, row[name]) for name in settled)
        return self._say("answer_variant", variant=variant) if variant else ""

    def _values(self, name: str, act: SystemAct) -> list[str]:
        """Each row's cell in words. Where a product's variants differ, all of theirs."""
        values = []
        for row, varying in zip(act.rows, act.varying or [{}] * len(act.rows), strict=True):
            cells = varying.get(name, (row[name],))
            if act.value:
                cells = tuple(sentences_with(act.value, cell) for cell in cells)
            said = [self._describe.value(name, cell) for cell in cells if cell]
            if name == self._describe.frames.price and len(said) > 1:
                said = [f"{said[0]} to {said[-1]}"]
            values.append(listed(said, "or"))
        return values

    def _field(self, name: str, act: SystemAct) -> str:
        column, values = self._columns[name], self._values(name, act)
        label, value, frames = column.label, values[0], self._describe.frames
        wording = "answer_plural" if is_plural(label) else "answer"
        single = len(act.rows) == 1 and not any(name in each for each in act.varying)
        if len(set(values)) > 1:
            places = zip(ORDINALS, values, strict=False)
            value = listed([f"{each or 'not listed'} for the {place}" for place, each in places])
        elif not value:
            return self._say("answer_missing", label=label)
        elif column.role == "name" and single:
            return "" if act.note == "described" else self._say("describe", row=value.rstrip("."))
        elif column.polar and (answer := typed_answer(value)):
            told = self._yes_or_no(column, answer.main)
            return f"{told.rstrip('.')}, {answer.remark}." if answer.remark else told
        elif column.polar and single:
            return self._say("answer_other", label=label, value=value)
        elif single and self._is_text(name, act.rows[0][name] if act.value else value):
            return self._say("answer_text", label=label, value=value.rstrip(".!?"))
        elif single:
            fact = self._describe.wish(Constraint(name, (act.rows[0][name],)), True)
            place = (
                frames[name].place if column.kind == "number" and name in frames.phrasings else ""
            )
            if place == "aside" and not frames[name].before.endswith("ing "):  # "weighing"
                return self._say("answer_place", label="", value=fact)
            if place == "feature" or value.lower() == "none" or _is_count(column):
                return self._say("answer_count", label=label, value=fact)

        if is_relation(label):
            wording = "answer_relation" if is_plural(label.split()[0]) else "answer_place"
        elif value.lower().endswith(label.lower()):  # "unfurnished"
            wording, label = "answer_place", ""
        elif value.lower().startswith(f"the {label.lower()} "):  # the cell is a sentence itself
            wording = "answer_text"
        return self._say(wording, label=label, value=value.removesuffix("."))

    def _is_text(self, name: str, cell: str) -> bool:
        """Whether it is read as it stands, and not after "The description is"."""
        return name in self._descriptions or is_prose(cell)

    def _yes_or_no(self, column: Column, answer: str) -> str:
        if is_deed(column.label):
            deed = self._describe.feature(column.name, answer == "yes").removeprefix("that ")
            return self._say("answer_does", deed=deed)
        if (thing := column.label.removesuffix(" allowed")) != column.label:
            verb = "are" if is_plural(thing) else "is"
            return self._say(f"answer_allowed_{answer}", thing=thing, verb=verb)
        if is_adjective(column.label):
            feature = self._describe.feature(column.name, answer == "yes")
            return self._say("answer_quality", feature=feature, label=column.label)
        feature, thing = self._describe.feature(column.name), thing_in(column.label)
        return self._say(f"answer_{answer}", feature=feature, thing=thing, label=column.label)


def _is_count(column: Column) -> bool:
    if column.kind != "number" or column.sense == "minimum":
        return False
    return (
        is_plural(column.label)
        or bool(counted_things(column))
        or symbol(column.label) == unit_of(column)
    )
