"""How to ask for a column."""

from askwise.database.catalogue import Column, Constraint
from askwise.database.units import DATE, UNITS, symbol
from askwise.runtime.language.generation.descriptions import Describer, is_deed
from askwise.runtime.language.generation.frames import (
    PREPOSITIONS,
    counted_things,
    is_choice,
    is_relation,
)
from askwise.runtime.language.generation.wordings import Wordings
from askwise.runtime.language.names import is_amount, unit_of
from askwise.runtime.language.orders import order_of
from askwise.runtime.language.spelling import is_adjective, is_plural
from askwise.runtime.task import Task

EXAMPLES = 3  # how many values to give as examples, or as what is in stock


def question_for(column: Column, task: Task, describer: Describer, say: Wordings) -> str:
    """The task's own question, or else the usual one for this kind of column."""
    if column.name in task.columns and (question := task.columns[column.name].question):
        return question
    phrasing = describer.frames.phrasings.get(column.name)
    if phrasing and phrasing.question and column.values:
        examples = describer.choices(examples_of(column))
        return say(phrasing.question, examples=examples)
    if column.polar:
        wording = (
            "ask_quality"
            if is_adjective(column.label) and not is_deed(column.label)
            else "ask_flag"
        )
        return say(wording, feature=describer.feature(column.name), label=column.label)
    if column.kind == "number":
        return _for_number(column, describer, say)

    label = column.label.removesuffix(" available")
    if is_choice(column):
        return say("ask_choice", examples=describer.choices(examples_of(column)), label=label)
    if label in PREPOSITIONS:
        return say("ask_place", label=label)
    return say("ask_relation" if is_relation(label) else "ask", label=label)


def _for_number(column: Column, describer: Describer, say: Wordings) -> str:
    label = column.label
    if column.unit == DATE:
        return say("ask_number", label="date")
    if column.name == describer.frames.price:
        return say("ask_price", label=label)
    if len(label) > 3 and (unit := symbol(label)) and unit == unit_of(column):
        return say("ask_count", label=UNITS[unit].plural)
    if is_amount(column):
        return say("ask_amount", label=label)
    things = counted_things(column) or (label if is_plural(label) else "")
    return say("ask_count", label=things) if things else say("ask_number", label=label)


def examples_of(column: Column) -> tuple[Constraint, ...]:
    if column.continuous:
        return tuple(column.options()[0][:EXAMPLES])
    commonest = column.values[:EXAMPLES]
    in_order = [value for value in order_of(column) if value in commonest]
    return tuple(Constraint(column.name, (value,)) for value in in_order or commonest)
