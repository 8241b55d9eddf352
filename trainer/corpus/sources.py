"""Reading any source of dialogues into the one form."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.server.log import is_log, read_calls
from askwise.runtime.server.records import Act, LoggedCall
from askwise.trainer.corpus import dstc, sgd
from askwise.trainer.corpus.dialogues import Dialogue, Heard, Prompt, Reply, Turn, read_lines

SGD_FILES = "dialogues_*.json"


def read_dialogues(*sources: str | Path) -> list[Dialogue]:
    """Read DSTC2/3 or SGD folders, call logs and JSON Lines. Calls with no reply are left out."""
    dialogues = []
    for source in map(Path, sources):
        found = [dialogue for dialogue in read_source(source) if dialogue.turns]
        if not found:
            raise ValueError(
                f"{source} holds no dialogues: "
                "give an unpacked DSTC2/3 or SGD folder, a call log or JSON Lines"
            )
        dialogues += found
    return dialogues


def read_source(source: Path) -> list[Dialogue]:
    if source.match(SGD_FILES):
        return list(sgd.read_file(source))
    if not source.is_dir():
        return list(map(from_log, read_calls(source))) if is_log(source) else read_lines(source)
    calls = [dstc.read_call(path) for path in sorted(source.rglob("log.json"))]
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


def prompts(act: Act) -> Iterator[Prompt]:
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
            "inform" if act.type == "prefer" else "more" if act.type == "back" else act.type,
            act.slot or (asked if act.type == "dontcare" else None),
            f"{act.op.replace('_', ' ')} {act.value}" if act.op and act.value else act.value,
        )
        for act in acts
    )
