"""Reading any source of dialogues into the one form."""

from pathlib import Path

from askwise.runtime.calllog.reader import is_log, read_calls
from askwise.trainer.corpus import dstc, sgd
from askwise.trainer.corpus.dialogues import Dialogue, read_lines
from askwise.trainer.corpus.views import from_log

SGD_FILES = "dialogues_*.json"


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
