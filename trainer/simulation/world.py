"""From a catalogue and a task's settings to the arrays that simulated dialogues run on."""

import math
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import asdict, replace

from askwise.database.catalogue import Catalogue, Column
from askwise.runtime.call.index import CatalogueIndex, tracked
from askwise.runtime.dialogue.compiled import Floats, Ints, layout, records
from askwise.runtime.dialogue.state import NO_MATCH, NONE, Slot, new_call
from askwise.runtime.settings import Caller, Errors, Recognizer, TaskKind
from askwise.runtime.task import Task
from askwise.trainer.simulation import presets
from askwise.trainer.simulation.caller import MOVES, hand_set_habits
from askwise.trainer.simulation.dialogues import CostWeights, World
from askwise.trainer.simulation.forms import forms_of
from askwise.trainer.simulation.goals import EXACT, FORMS, Population, Temper
from askwise.trainer.simulation.recognizer import (
    QUANTILES,
    ErrorRates,
    Recognizers,
    RecognizerTraits,
)

S = TypeVar("S", Caller, Recognizer)
Rates = tuple[dict[str, float], dict[str, float]]  # of errors and of "don't care", by column

MOST_ROWS = 131_072  # a larger catalogue is simulated on a sample of this many


def build_world(
    catalogue: Catalogue, task: Task, rows: int = MOST_ROWS, rates: Rates | None = None
) -> World:
    """The world of a task, on a fixed sample of the catalogue if it has more than `rows` rows.

    The policy goes by `rates`, or by default by this world's own.
    """
    columns = tracked(catalogue)
    forms = [form for column in columns for form in forms_of(column)]
    starts = np.cumsum([1, *map(len, forms)], dtype=np.int32)
    first = np.stack([starts[s * FORMS : (s + 1) * FORMS + 1] for s in range(len(columns))])

    vocabularies = (first[:, EXACT + 1] - first[:, EXACT]).tolist()
    recognizers = _recognizers(task.recognizer, columns, vocabularies)
    family = overlay(presets.callers(task.recognizer.preset), task.caller)
    callers = _callers(family, catalogue, columns, first)

    sample = np.sort(np.random.default_rng(0).permutation(len(catalogue))[:rows])
    index = CatalogueIndex(catalogue, *(rates or _rates(catalogue, callers, recognizers)), sample)
    slots: Any = np.frombuffer(bytearray().join(map(index.blank, index.names)), layout(Slot))
    return World(
        index.domain([wish for form in forms for wish in form]),
        callers,
        recognizers,
        CostWeights(**{name: float(weight) for name, weight in asdict(task.cost).items()}),
        new_call(),
        slots,
    )


def overlay(family: list[S], own: S) -> list[S]:
    """A family in which as many members as `own` is trusted for take what it sets."""
    changes = {name: value for name, value in asdict(own).items() if value not in (None, (), b"")}
    trusted = math.ceil(own.trust * len(family))
    return [replace(member, **changes) for member in family[:trusted]] + family[trusted:]


def _rates(catalogue: Catalogue, callers: Population, recognizers: Recognizers) -> Rates:
    """What the asked columns and the price are like, on average over a world."""
    errors = (recognizers.channels["substitution"] + recognizers.channels["deletion"]).mean(axis=0)
    free = callers.dont_care * (1 - np.diff(callers.keenest, prepend=0))
    names = [column.name for column in catalogue.slots]
    shares = free.mean(axis=0).clip(0.05, 0.97).tolist()
    dont_care = dict(zip(names, shares, strict=False))
    if catalogue.price and callers.budget != NONE:
        dont_care[catalogue.price] = shares[callers.budget]
    return dict(zip(names, errors.tolist(), strict=False)), dont_care


def _callers(
    family: list[Caller], catalogue: Catalogue, columns: list[Column], first: Ints
) -> Population:
    shares = family[0].shares
    if shares:
        habits = np.frombuffer(family[0].habits, "<f4")
        habits = habits.reshape(len(shares), NO_MATCH + 1, 2, 3, MOVES, MOVES)
        family = family * (presets.FAMILY // len(family))
        places = (np.arange(len(family)) + 0.5) / len(family) * sum(shares)
        tables = np.cumsum(shares).searchsorted(places)
    else:
        habits = np.stack([hand_set_habits(caller) for caller in family])
        tables = np.arange(len(family))
    tempers = records(Temper, len(family))
    for name in tempers.dtype.names:
        tempers[name] = tables if name == "habits" else [getattr(one, name) for one in family]

    asked = np.array([c.role == "ask" and c.name not in catalogue.options for c in columns])
    asked |= not asked.any()
    priced = np.array([column.name == catalogue.price for column in columns]) & ~asked
    dont_care = _dont_care(family, columns, asked, priced)
    keenest = ((1.001 - dont_care) * asked).cumsum(axis=1)
    # The more callers care about a column, the fewer will drop their wish for it.
    keenness = (1.001 - dont_care) / (1.001 - dont_care[:, asked]).mean(axis=1, keepdims=True)
    relax = np.array([[one.relax] for one in family], np.float32) ** np.where(asked, keenness, 1)
    return Population(
        tempers,
        dont_care,
        (keenest / keenest[:, -1:]).astype(np.float32),
        relax.astype(np.float32),
        habits.cumsum(axis=-1, dtype=np.float32),
        first,
        int(priced.argmax()) if priced.any() else NONE,
    )


def _dont_care(family: list[Caller], columns: list[Column], asked: Any, priced: Any) -> Floats:
    """By [caller, slot]. The odds of a wish rise with the column's interest."""
    interest = np.array([column.interest for column in columns])
    usual, focus, unasked, budget = (
        np.array([[getattr(one, name)] for one in family])
        for name in ("dont_care", "focus", "unasked", "budget")
    )
    keen = (1 - usual) * np.exp(focus * (interest - interest[asked].mean()))
    unasked = np.minimum(unasked + budget * priced, 1)
    chances: Floats = np.where(asked, usual / (usual + keen), 1 - unasked).astype(np.float32)
    for row, one in zip(chances, family, strict=True):
        row[:] = [one.slots.get(c.name, chance) for c, chance in zip(columns, row, strict=True)]
    return chances


def _recognizers(own: Recognizer, columns: list[Column], vocabularies: list[int]) -> Recognizers:
    family = presets.recognizers(own.preset)
    names = [column.name for column in columns] + ["@yes", "@no"]
    kinds: list[TaskKind] = [_kind(column) for column in columns] + ["yes_no", "yes_no"]
    # A preset's substitution rates are those of eight values. DSTC2's are an average already.
    sizes = [
        1.0 if own.preset == "phone" else math.log2(n + 1) / math.log2(9) for n in vocabularies
    ]
    sizes += [1.0, 1.0]
    channels = records(ErrorRates, (len(family), len(names)))
    engines = records(RecognizerTraits, len(family))
    for c, (name, kind) in enumerate(zip(names, kinds, strict=True)):
        for field in Errors.__struct_fields__:
            values = [_setting(preset, name, kind, kinds, field) for preset in family]
            scale = min(sizes[c], 2) if field == "substitution" else 1
            channels[field][:, c] = np.multiply(values, scale)
            if (setting := _setting(own, name, kind, kinds, field)) is not None:
                channels[field][: math.ceil(own.trust * len(family)), c] = setting
    family = overlay(family, own)
    for name in set(engines.dtype.names) - {"insertion", "falloff"}:
        engines[name] = [getattr(recognizer, name) for recognizer in family]
    engines["insertion"] = channels["insertion"].sum(axis=1)
    engines["clutter"] *= engines["insertion"] > 0
    # Unless it is set, it is evenly spread over a family, and midway for a single recogniser.
    spread = 1 + 3 * ((0.5 + 0.414 * np.arange(len(family))) % 1)
    engines["falloff"] = [one.falloff or usual for one, usual in zip(family, spread, strict=True)]
    return Recognizers(engines, channels)


def _setting(
    recognizer: Recognizer, name: str, kind: TaskKind, kinds: list[TaskKind], field: str
) -> Any:
    """The most particular setting for a slot. Slots share out their kind's insertions."""
    layers = (recognizer.slots.get(name), recognizer.kinds.get(kind), recognizer)
    for errors, sharers in zip(layers, (1, kinds.count(kind), len(kinds)), strict=True):
        value = getattr(errors, field, None)
        if isinstance(value, tuple):
            if len(value) == QUANTILES:
                return value
            return np.interp(np.linspace(0, len(value) - 1, QUANTILES), range(len(value)), value)
        if value is not None:
            return value / sharers if field == "insertion" else value
    return None


def _kind(column: Column) -> TaskKind:
    return "numbers" if column.kind == "number" else "yes_no" if column.kind == "flag" else "words"
