"""A system act as JSON clients and the call log see it."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from askwise.database.catalogue import Column, Constraint, Row
from askwise.runtime.dialogue.acts import Note, RemarkType, SystemAct, SystemActType


class ActView(Struct, frozen=True, omit_defaults=True, gc=False):
    """A system act, with each constraint in words: "Dell", "not Apple", "at least 16 GB"."""

    type: SystemActType
    slot: str | None = None
    value: str | None = None
    values: tuple[str, ...] = ()
    constraints: dict[str, str] = {}
    echo: dict[str, str] = {}
    rows: tuple[Row, ...] = ()
    matches: int = 0
    row: Row | None = None
    fields: tuple[str, ...] = ()
    note: Note | RemarkType | None = None
    question: "ActView | None" = None


def view(act: SystemAct, columns: Mapping[str, Column]) -> ActView:
    """A re-prompt is shown as the act that it re-asks."""
    if act.question and act.note == "not_understood":
        act = replace(act.question, note=act.note, remark=act.remark)

    fields: dict[str, Any] = {}
    if act.type == "no_match":
        fields["constraints"] = _in_words(act.constraints, columns)
    elif act.type == "present":
        fields["rows"] = act.rows
        fields["matches"] = act.matches
    elif act.type == "answer":
        fields["row"] = act.rows[0]
        fields["rows"] = act.rows if len(act.rows) > 1 else ()
        fields["fields"] = act.fields or tuple(act.rows[0])
    elif act.type != "help":
        stated = tuple(columns[each.column].describe(each) for each in act.constraints)
        fields["slot"] = act.slot
        fields["row"] = act.rows[0] if act.rows else None
        if act.type == "choose":
            fields["values"] = stated
        else:
            fields["value"] = act.value or next(iter(stated), None)
    return ActView(
        act.type,
        echo=_in_words(act.echo, columns),
        note=act.remark.type if act.remark else act.note,
        question=view(act.question, columns) if act.question else None,
        **fields,
    )


def _in_words(constraints: Sequence[Constraint], columns: Mapping[str, Column]) -> dict[str, str]:
    """A column may have both a wish and an exclusion."""
    words: dict[str, str] = {}
    for constraint in constraints:
        name = constraint.column
        text = columns[name].describe(constraint)
        words[name] = f"{words[name]} and {text}" if name in words else text
    return words
