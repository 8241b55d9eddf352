"""How many of some callers' wordings about the built-in computers give exactly their acts.

    python benchmarks/wordings.py [FILE]

The set beside this file is model-written, without sight of the grammar or the code.
"""

import sys
from pathlib import Path

from msgspec import Struct, json

from askwise.database.catalogue import Catalogue, Constraint
from askwise.runtime.dialogue.acts import CallerAct, SystemAct
from askwise.runtime.language import Language
from askwise.runtime.task import load


class Wording(Struct):
    prompt: SystemAct
    text: str
    acts: list[CallerAct]


def completed(prompt: SystemAct, catalogue: Catalogue) -> SystemAct:
    stated = (Constraint(prompt.slot, (prompt.value,)),) if prompt.value else ()
    rows = tuple(map(catalogue.row, range(3))) if prompt.type == "present" else ()
    return SystemAct(prompt.type, prompt.slot, constraints=stated, rows=rows)


def meaning(acts: list[CallerAct], prompt: SystemAct, catalogue: Catalogue) -> set[tuple]:
    """Acts with each number as a number, and what they leave to the prompt filled in."""

    def plain(act: CallerAct) -> tuple:
        slot = act.slot or (prompt.slot if act.type == "dontcare" else None)
        number = slot and act.value and catalogue.columns[slot].number(act.value)
        index = len(prompt.rows) if act.index == -1 else act.index
        return act.type, slot, number or act.value, act.op, index

    return set(map(plain, acts))


def main(path: Path) -> None:
    catalogue, task = load()
    language, right = Language(catalogue, task), 0
    wordings = json.Decoder(Wording).decode_lines(path.read_bytes())
    for wording in wordings:
        prompt = completed(wording.prompt, catalogue)
        meant = meaning(wording.acts, prompt, catalogue)
        heard = meaning(list(language.parse(wording.text, prompt)), prompt, catalogue)
        right += heard == meant
        if heard != meant:
            print(f"{prompt.type} {wording.text!r}: lacks {meant - heard}, adds {heard - meant}")
    print(f"{right} of {len(wordings)} ({right / len(wordings):.1%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_suffix(".jsonl"))
