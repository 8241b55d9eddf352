"""From the caller's acts to the concepts that the core takes: values become sets of values."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from askwise.database.catalogue import Column, Constraint
from askwise.database.units import CLOCK, DATE
from askwise.runtime.dialogue.acts import COLUMN, INTENT, CallerAct, Hypothesis, SystemAct
from askwise.runtime.dialogue.state import ANY, DENY, INFORM, NO, NONE, YES

if TYPE_CHECKING:
    from askwise.runtime.call.search import Search

T = TypeVar("T")

HYPOTHESES = 5  # that the core weighs; no simulated list is longer
ALTERNATIVES = 64  # in "Dell or HP or ...", in the rows that "a ThinkPad" names, and in exclusions
LISTED = 9  # the longest list to select from
ABOUT = 0.1  # "about 1000" is within this share of it
SOON = {CLOCK: 0.5, DATE: 3}  # and "about six o'clock" within so many hours, or days
PLAIN = 0.8  # from this confidence up, a denial or a command is taken at its word


def checked(acts: Sequence[CallerAct], columns: Mapping[str, Column]) -> tuple[CallerAct, ...]:
    """A client's acts. One may treat a question about the call as though it were about a slot."""
    kept = [act for act in acts if act.slot not in (INTENT, COLUMN)]
    kept += [CallerAct("request", act.value) for act in acts if act.slot == COLUMN and act.value]
    for act in kept:
        _check(act, columns)
    return tuple(kept)


def _check(act: CallerAct, columns: Mapping[str, Column]) -> None:
    """Refuse an act that lacks a field or that this catalogue cannot make sense of."""
    for name in (act.slot, *act.slots):
        if name is not None and name not in columns:
            raise ValueError(f"there is no slot {name!r}; the slots are {', '.join(columns)}")
    if act.type in ("inform", "deny"):
        if not (act.slot or act.slots) or not (act.value or "").strip():
            raise ValueError(f"an act of type {act.type} needs a slot and a value")
    elif act.slots:
        raise ValueError(f"an act of type {act.type} takes no `slots`")
    if (act.type == "select" or act.index) and act.index not in (-1, *range(1, LISTED + 1)):
        raise ValueError(f"the index of a select is from 1 to {LISTED}, or -1 for the last")
    if act.type == "prefer" and not (act.op and act.slot and columns[act.slot].kind == "number"):
        raise ValueError("an act of type prefer needs an `op` and a slot that holds numbers")
    if act.op and act.type == "deny":
        raise ValueError("an act of type deny takes no `op`; inform the slot's opposite bound")
    if act.op and act.slot and act.value:
        column = columns[act.slot]
        if column.kind != "number" or column.number(act.value) is None:
            raise ValueError(f"{act.op} needs a number, and {act.slot} = {act.value!r} is not one")


def pick(listed: Sequence[T], act: CallerAct) -> T | None:
    """What a `select` picks from a list, if the list is that long."""
    if act.type != "select" or not act.index or not listed or not -1 <= act.index <= len(listed):
        return None
    return listed[act.index - (act.index > 0)]


def concepts(
    search: Search, hypotheses: Sequence[Hypothesis], question: SystemAct
) -> list[tuple[int, int, int, int, float]]:
    """The fields of a `Concept` for each thing said. This may add slots, or clear some."""
    heard = []
    for rank, hypothesis in enumerate(hypotheses[:HYPOTHESES]):
        plain = rank == 0 and hypothesis.confidence >= PLAIN
        for act, s, option in _read(search, hypothesis.acts or (), question, rank == 0, plain):
            heard.append((act, rank, s, option, hypothesis.confidence))
    for said in (hypotheses[0].acts or ()) if hypotheses else ():
        if said.type == "prefer":
            search.order = said
    return heard


def _read(
    search: Search, acts: Sequence[CallerAct], question: SystemAct, top: bool, plain: bool
) -> list[tuple[int, int, int]]:
    found: list[tuple[int, int, int]] = []
    wanted: dict[str, Constraint] = {}
    denied: dict[str, list[Constraint]] = {}
    columns = search.index.columns
    for act in acts:
        name = act.slot or question.slot
        if act.type in ("yes", "no"):
            found.append((YES if act.type == "yes" else NO, NONE, NONE))
        elif act.type == "select":
            listed = question.constraints if question.type == "choose" else question.available
            if choice := pick(listed, act):
                wanted[choice.column] = choice
        elif name is None or act.slots:
            continue
        elif act.type == "dontcare":
            wanted.setdefault(name, Constraint(name))
        elif act.type == "prefer":  # it orders the offer, so there is no need to ask about it
            wanted.setdefault(name, search.held(name) or Constraint(name))
        elif act.type == "inform":
            wish = _constraint(columns[name], act)
            adds = wish.bounded or act.also
            earlier = wanted.get(name) or (search.held(name) if adds else None)
            wanted[name] = _combine(earlier, wish) if earlier else wish
        elif act.type == "deny":
            denied.setdefault(name, []).append(_constraint(columns[name], act))

    for name, unwanted in denied.items():
        heard = [wish for wish in unwanted if wish in search.options or search.held(name)]
        found += [(DENY, search.slot(name), search.option(wish)) for wish in heard]
        if top and not (name in wanted and wanted[name].values):
            found += _exclude(search, name, unwanted, question, plain)
    for name, wish in wanted.items():
        found.append((INFORM, search.slot(name, wish.negated), search.option(wish)))
        if top and name not in denied:
            _make_way(search, wish, question)
    return found


def _constraint(column: Column, act: CallerAct) -> Constraint:
    text = act.value or ""
    value, number = column.find(text), column.number(text) if column.kind == "number" else None
    if number is None and value is None and (described := column.read(text)):
        return described
    if number is None or math.isnan(number):
        indifferent = value is None and text.lower() in ("any", "dontcare")
        every = act.also and column.kind == "list" and not indifferent
        return Constraint(column.name, () if indifferent else (value or text,), every=every)
    if act.op == "at_least":
        return Constraint(column.name, low=number, strict_low=act.strict)
    if act.op == "at_most":
        return Constraint(column.name, high=number, strict_high=act.strict)
    # On a continuous column a round number is a rough wish, and any other an exact one.
    rough = column.continuous and (value is None or float(f"{number:.2g}") == number >= 100)
    if column.unit == DATE and value is None and not act.op:
        return Constraint(column.name, low=number, high=int(number) + 1, strict_high=True)
    if (soon := SOON.get(column.unit)) and (act.op == "about" or (rough and value is None)):
        return Constraint(column.name, low=max(number - soon, 0), high=number + soon)
    if act.op == "about" or (rough and not soon):
        low, high = (float(f"{number + side * ABOUT * abs(number):.3g}") for side in (-1, 1))
        return Constraint(column.name, low=low, high=high)
    return Constraint(column.name, (value or column.spell(number),))


def _combine(old: Constraint, new: Constraint) -> Constraint:
    """Values add up to alternatives, and a floor and a ceiling to a range. Else the later wins."""
    if old.values and new.values and (old.every == new.every or not old.values[1:]):
        return replace(new, values=tuple(dict.fromkeys(old.values + new.values))[-ALTERNATIVES:])
    if new.high == math.inf and old.low < new.low < old.high:
        return replace(new, high=old.high, strict_high=old.strict_high)
    if new.low == -math.inf and old.low < new.high < old.high:
        return replace(new, low=old.low, strict_low=old.strict_low)
    return new


def _exclude(
    search: Search, name: str, unwanted: list[Constraint], question: SystemAct, plain: bool
) -> list[tuple[int, int, int]]:
    """Rule values out. If the caller is only putting a mishearing right, the slot stays open."""
    values = tuple(value for wish in unwanted for value in wish.values)
    held, earlier = search.held(name), search.held(name, exclusions=True)
    found = []
    if not values:
        return []
    if held and set(values) & set(held.values):
        if not plain:
            return []
        search.clear(name)
        if rest := tuple(value for value in held.values if value not in values):
            return [(INFORM, search.slot(name), search.option(replace(held, values=rest)))]
    elif held and held.values and held in search.query():
        return []
    elif question.type == "ask" and question.slot == name:
        found.append((INFORM, search.slot(name), ANY))
    exclusion = Constraint(name, values[:ALTERNATIVES], negated=True)
    if earlier and earlier != exclusion:
        both = _combine(earlier, exclusion)  # unless that leaves nothing: then one was misheard
        if earlier in search.query() and search.index.columns[name].allows(both).any():
            exclusion = both
        search.clear(name, exclusions=True)
    return [*found, (INFORM, search.slot(name, exclusions=True), search.option(exclusion))]


def _make_way(search: Search, wish: Constraint, question: SystemAct) -> None:
    """Drop what a new wish overrules: an exclusion of it, or a named row that it does not fit."""
    excluded = search.held(wish.column, exclusions=True)
    answers_question = question.type == "ask" and question.slot == wish.column
    dropped = search.option(wish) == ANY and not answers_question
    if excluded and not wish.negated and (dropped or set(wish.values) & set(excluded.values)):
        search.clear(wish.column, exclusions=True)
    if question.type == "present":
        for held in question.constraints:
            column, other = search.index.columns[held.column], search.index.columns[wish.column]
            named = column is not other and column.role == "name" and len(held.values) == 1
            if named and not (column.meets(held) & other.meets(wish)).any():
                search.clear(held.column)
