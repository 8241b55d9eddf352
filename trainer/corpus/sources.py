"""Reading any source of dialogues into the one form."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import cast

from askwise.runtime.calllog.reader import is_log, read_calls
from askwise.runtime.calllog.records import LoggedCall
from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.dialogue.views import ActView
from askwise.trainer.corpus import dstc, sgd
from askwise.trainer.corpus.dialogues import (
    CallerType,
    Dialogue,
    Heard,
    Prompt,
    Reply,
    Turn,
    read_lines,
)

BOUNDS = {
    "at_least": ("at least", "more than"),
    "at_most": ("at most", "under"),
    "about": ("about",) * 2,
}
SGD_FILES = "dialogues_*.json"
# The caller's acts that corpora know by another name, or not at all.
RENAMED = {"prefer": "inform", "okay": "ack", "show": "more"}
RENAMED |= dict.fromkeys(("back", "wait", "faq", "unknown"), "other")


def read_dialogues(*sources: str | Path) -> list[Dialogue]:
    """Read DSTC2/3 or SGD folders, call logs and JSON Lines. Calls with no reply are left out."""
    paths = list(dict.fromkeys(map(Path, sources)))
    logs = [path for path in paths if path.is_file() and is_log(path)]  # a call may span several
    dialogues = []
    for path in paths:
        if path in logs[1:]:
            continue
        read = map(from_log, read_calls(*logs)) if path in logs else read_source(path)
        if not (found := [dialogue for dialogue in read if dialogue.turns]):
            raise ValueError(
                f"{path} holds no dialogues: "
                "give an unpacked DSTC2/3 or SGD folder, a call log or JSON Lines"
            )
        dialogues += found
    return dialogues


def read_source(source: Path) -> list[Dialogue]:
    if source.match(SGD_FILES):
        return list(sgd.read_file(source))
    if not source.is_dir():
        return read_lines(source)
    folders = {path.parent for name in ("log.json", "label.json") for path in source.rglob(name)}
    calls = [dstc.read_call(folder / "log.json") for folder in sorted(folders)]
    files = sorted(source.rglob(SGD_FILES))
    return calls + [dialogue for path in files for dialogue in sgd.read_file(path)]


def from_log(call: LoggedCall) -> Dialogue:
    """One of our own calls. Nobody labelled it, so the top hypothesis stands for the caller."""
    turns = []
    for before, turn in pairwise(call.turns):
        if turn.number == before.number + 1:
            asked = (before.act.question or before.act).slot
            heard = tuple(
                Heard(replies(entry.acts or (), asked), entry.confidence)
                for entry in turn.hypotheses
            )
            turns.append(Turn(tuple(prompts(before.act)), heard[0].acts if heard else (), heard))
    return Dialogue(id=call.call, corpus="askwise", labelled=False, turns=tuple(turns))


def prompts(act: ActView) -> Iterator[Prompt]:
    yield from (Prompt("echo", *pair) for pair in act.echo.items())
    pairs = [
        *((act.slot, value) for value in act.values),
        *act.constraints.items(),
        *((field, None) for field in act.fields),
    ]
    yield from (Prompt(act.type, *pair) for pair in pairs or [(act.slot, act.value)])
    if act.question:
        yield from prompts(act.question)


def replies(acts: Sequence[CallerAct], asked: str | None) -> tuple[Reply, ...]:
    return tuple(
        Reply(
            cast(CallerType, RENAMED.get(act.type, act.type)),
            act.slot or (asked if act.type == "dontcare" else None),
            f"{BOUNDS[act.op][act.strict]} {act.value}" if act.op and act.value else act.value,
        )
        for act in acts
    )
