"""The ways to name a recogniser or callers: settings, a preset, a task file or a fitted model."""

from collections.abc import Collection
from pathlib import Path
from typing import TypeAlias, cast, get_args

from msgspec.structs import replace

from askwise.database.catalogue import Catalogue
from askwise.runtime.checking import blame, checked
from askwise.runtime.settings import Caller, Preset, Recognizer
from askwise.runtime.task import Task, caller_for, is_task_file, read_written, recognizer_for
from askwise.trainer import corpus

RecognizerSource: TypeAlias = Recognizer | corpus.Calibration | str | Path | None
CallerSource: TypeAlias = Caller | corpus.CorpusModel | str | Path | None


def with_world(
    catalogue: Catalogue, task: Task, recognizer: RecognizerSource, callers: CallerSource
) -> Task:
    """The task, with whichever of the two is given in place of its own."""
    if recognizer:
        task = replace(task, recognizer=_recognizer(recognizer, catalogue.columns))
    if callers:
        task = replace(task, caller=_caller(callers, task.caller, catalogue.columns))
    return task


def _recognizer(source: RecognizerSource, columns: Collection[str]) -> Recognizer:
    """A calibration may come from another task, so only it may name slots that the table lacks."""
    if isinstance(source, corpus.Calibration):
        return source.recognizer
    if not isinstance(source, str | Path):
        recognizer = checked(source, Recognizer, "recognizer")
        recognizer.check()
        return recognizer_for(recognizer, columns)
    if source in get_args(Preset):
        return Recognizer(preset=cast(Preset, source))
    if not Path(source).exists():
        presets = ", ".join(get_args(Preset))
        raise ValueError(f"the recogniser {source} is neither a file nor one of {presets}")
    if not is_task_file(source):
        return corpus.load_recognizer(source)
    recognizer = read_written(source).recognizer
    with blame(source):
        return recognizer_for(recognizer, columns)


def _caller(source: CallerSource, own: Caller, columns: Collection[str]) -> Caller:
    if isinstance(source, corpus.CorpusModel):
        shares, habits = source.habits()
        return replace(own, shares=tuple(shares.tolist()), habits=habits.astype("<f4").tobytes())
    if not isinstance(source, str | Path):
        return caller_for(checked(source, Caller, "caller"), columns)
    if not is_task_file(source):
        return _caller(corpus.CorpusModel.load(source), own, columns)
    caller = read_written(source).caller
    with blame(source):
        return caller_for(caller, columns)
