"""How to ask for a column."""

from askwise.database.catalogue import Column, Constraint
from askwise.database.units import DATE, UNITS, symbol
from askwise.runtime.language.english import english
from askwise.runtime.language.generation.descriptions import Describer
from askwise.runtime.language.generation.frames import PREPOSITIONS, is_relation
from askwise.runtime.language.generation.wordings import Wordings
from askwise.runtime.language.names import is_amount, unit_of
from askwise.runtime.language.spelling import is_adjective, is_plural
from askwise.runtime.task import Task

EXAMPLES = 3  # how many values to give as examples, or as what is in stock


def question_for(column: Column, task: Task, describer: Describer, say: Wordings) -> str:
    if column.name in task.columns and (question := task.columns[column.name].question):
        return question
    label = column.label
    if column.unit == DATE:
        return say("ask_number", label="date")
    if column.polar:
        wording = "ask_quality" if is_adjective(label) else "ask_flag"
        return say(wording, feature=describer.feature(column.name), label=label)
    if column.kind == "category" and column.find(label):  # "Furnished" heads "furnished"
        examples = describer.choices(examples_of(column))
        return say("ask_choice", examples=examples, label=label)
    if column.kind != "number" and label in ("origin", "destination"):
        return say(f"ask_{label}")
    if column.kind != "number":
        label = label.removesuffix(" available")
        if label in PREPOSITIONS:
            return say("ask_place", label=label)
        return say("ask_relation" if is_relation(label) else "ask", label=label)
    if label == "sleeps":
        return say("ask_sleeps")
    if column.name == describer.frames.price and not english().topics["salary"].covers(column):
        return say("ask_price", label=label)
    if len(label) > 3 and (unit := symbol(label)) and unit == unit_of(column):
        return say("ask_count", label=UNITS[unit].plural)
    counted = "ask_count" if is_plural(label) else "ask_number"
    return say("ask_amount" if is_amount(column) else counted, label=label)


def examples_of(column: Column) -> tuple[Constraint, ...]:
    if column.continuous:
        return tuple(column.options()[0][:EXAMPLES])
    return tuple(Constraint(column.name, (value,)) for value in column.values[:EXAMPLES])
