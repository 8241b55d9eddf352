"""The ways to name a recogniser or callers: as settings, a preset, a fitted model or its file."""

from pathlib import Path
from typing import TypeAlias, cast, get_args

from msgspec.structs import replace

from askwise.runtime.settings import Caller, Preset, Recognizer
from askwise.runtime.task import Task
from askwise.trainer import corpus

RecognizerSource: TypeAlias = Recognizer | corpus.Calibration | str | Path | None
CallerSource: TypeAlias = Caller | corpus.CorpusModel | str | Path | None


def with_world(task: Task, recognizer: RecognizerSource, callers: CallerSource) -> Task:
    """The task, with whichever of the two is given in place of its own."""
    if recognizer in get_args(Preset):
        recognizer = Recognizer(preset=cast(Preset, recognizer))
    elif isinstance(recognizer, str | Path):
        if not Path(recognizer).exists():
            presets = ", ".join(get_args(Preset))
            raise ValueError(f"the recogniser {recognizer} is neither a file nor one of {presets}")
        recognizer = corpus.load_recognizer(recognizer)
    elif isinstance(recognizer, corpus.Calibration):
        recognizer = recognizer.recognizer
    if isinstance(callers, str | Path):
        callers = corpus.CorpusModel.load(callers)
    if isinstance(callers, corpus.CorpusModel):
        shares, habits = callers.habits()
        callers = replace(
            task.caller, shares=tuple(shares.tolist()), habits=habits.astype("<f4").tobytes()
        )
    return replace(task, recognizer=recognizer or task.recognizer, caller=callers or task.caller)
