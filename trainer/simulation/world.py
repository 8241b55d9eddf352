"""From a catalogue and a task's settings to the arrays that simulated dialogues run on."""

import math
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import asdict, replace

from askwise.database.catalogue import Catalogue, Column
from askwise.runtime.dialogue.bitsets import pack
from askwise.runtime.dialogue.compiled import records
from askwise.runtime.dialogue.state import NO_MATCH, Domain, new_call, new_slot
from askwise.runtime.settings import Caller, Errors, Recognizer, TaskKind
from askwise.runtime.task import Task
from askwise.trainer.simulation import presets
from askwise.trainer.simulation.caller import MOVES, Callers, Temper, hand_set_habits
from askwise.trainer.simulation.dialogues import Weights, World
from askwise.trainer.simulation.recognizer import QUANTILES, Channel, Engine, Recognizers

S = TypeVar("S", Caller, Recognizer)

MOST_ROWS = 131_072  # a larger catalogue is simulated on a sample of this many


def build_world(catalogue: Catalogue, task: Task, rows: int = MOST_ROWS) -> World:
    """The world of a task, on a fixed sample of the catalogue if it has more than `rows` rows."""
    size, preset = len(catalogue), task.recognizer.preset
    sample = np.sort(np.random.default_rng(0).permutation(size)[:rows])
    sets, codes, first = [pack(np.ones(len(sample), bool))], [], [1]
    for column in catalogue.slots:
        options, answers = column.options()
        answers = answers[sample]
        if column.kind == "list":  # a row meets more options than the one it is filed under
            sets += [pack(column.meets(option)[sample]) for option in options]
        else:
            sets += list(_rows_by_code(answers, len(options)))
        codes.append(answers)
        first.append(len(sets))

    vocabularies = np.diff(first).tolist()
    recognizers = _recognizers(task.recognizer, catalogue.slots, vocabularies)
    errors = (recognizers.channels["substitution"] + recognizers.channels["deletion"]).mean(axis=0)
    callers = _callers(overlay(presets.callers(preset), task.caller), catalogue.slots, first)
    free = callers.dont_care * (1 - np.diff(callers.keenest, prepend=0))
    rates = zip(vocabularies, errors[:-2], free.mean(axis=0).clip(0.05, 0.97), strict=True)
    slots: Any = [new_slot(max(n, 2), error, dont_care, True) for n, error, dont_care in rates]
    return World(
        Domain(np.stack(sets), np.stack(codes)),
        callers,
        recognizers,
        Weights(**{name: float(weight) for name, weight in asdict(task.cost).items()}),
        new_call(),
        np.concatenate(slots, dtype=slots[0].dtype),
    )


def overlay(family: list[S], own: S) -> list[S]:
    """A family in which as many members as `own` is trusted for take what it sets."""
    changes = {name: value for name, value in asdict(own).items() if value not in (None, (), b"")}
    trusted = math.ceil(own.trust * len(family))
    return [replace(member, **changes) for member in family[:trusted]] + family[trusted:]


def _rows_by_code(codes: Any, options: int) -> Any:
    rows = np.flatnonzero(codes >= 0)
    sets = np.zeros((options, -(-len(codes) // 64)), np.uint64)
    np.bitwise_or.at(sets, (codes[rows], rows >> 6), np.uint64(1) << (rows & 63).astype(np.uint64))
    return sets


def _callers(family: list[Caller], columns: list[Column], first: list[int]) -> Callers:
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
    for name in ("altered", "relax", "change", "patience"):
        tempers[name] = [getattr(caller, name) for caller in family]
    tempers["habits"] = tables
    chances = [[one.slots.get(c.name, one.dont_care) for c in columns] for one in family]
    dont_care = np.array(chances, np.float32)
    keenest = (1.001 - dont_care).cumsum(axis=1)
    moves = habits.cumsum(axis=-1, dtype=np.float32)
    return Callers(tempers, dont_care, keenest / keenest[:, -1:], moves, np.array(first, np.int32))


def _recognizers(own: Recognizer, columns: list[Column], vocabularies: list[int]) -> Recognizers:
    family = presets.recognizers(own.preset)
    names = [column.name for column in columns] + ["@yes", "@no"]
    kinds: list[TaskKind] = [_kind(column) for column in columns] + ["yes_no", "yes_no"]
    # A preset's substitution rates are those of eight values. DSTC2's are an average already.
    sizes = [
        1.0 if own.preset == "phone" else math.log2(n + 1) / math.log2(9) for n in vocabularies
    ]
    sizes += [1.0, 1.0]
    channels = records(Channel, (len(family), len(names)))
    engines = records(Engine, len(family))
    for c, (name, kind) in enumerate(zip(names, kinds, strict=True)):
        for field in Errors.__struct_fields__:
            values = [_setting(preset, name, kind, kinds, field) for preset in family]
            scale = min(sizes[c], 2) if field == "substitution" else 1
            channels[field][:, c] = np.multiply(values, scale)
            if (setting := _setting(own, name, kind, kinds, field)) is not None:
                channels[field][: math.ceil(own.trust * len(family)), c] = setting
    family = overlay(family, own)
    for name in ("nbest", "confusion", "product", "recovery"):
        engines[name] = [getattr(recognizer, name) for recognizer in family]
    engines["recovery"] = 1 - (1 - engines["recovery"]) ** (1 / np.maximum(engines["nbest"] - 1, 1))
    engines["insertion"] = channels["insertion"].sum(axis=1)
    # Evenly spread over a family, and midway for a single recogniser.
    spread = (0.5 + np.outer([0.618, 0.414, 0.732], range(len(family)))) % 1
    engines["agreement"], engines["sharpness"] = 0.1 + 0.6 * spread[0], 1 + 3 * spread[1]
    engines["clutter"] = np.maximum(spread[2] - 0.5, 0) * 1.2 * (engines["insertion"] > 0)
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
