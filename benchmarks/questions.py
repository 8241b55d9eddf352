"""Whether a default model's first two questions are about slots that people in SGD gave.

    python benchmarks/questions.py SGD_FOLDER [train|dev] [DIALOGUES]

The tables and the slots given are those of `interest.py`. Each caller says nothing to the greeting,
and then answers from a row of the table.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

from interest import UNSEEN, read_services, search_intents

from askwise.cli._shared import print_table
from askwise.runtime import Agent, CallerAct, Hypothesis
from askwise.trainer import train

CALLERS = 30


def first_questions(agent: Agent, row: int) -> list[str]:
    cells, asked = agent.model.catalogue.row(row), []
    turn = agent.reply(agent.start().state, [])
    while turn.act.type == "ask" and len(asked) < 2:
        name = turn.act.slot
        asked.append(name)
        answer = CallerAct("inform" if cells[name] else "dontcare", name, cells[name] or None)
        turn = agent.reply(turn.state, [Hypothesis((answer,))])
    return asked


def main(corpus: Path, split: str = "dev", dialogues: str | None = None) -> None:
    intents = search_intents(corpus / split)
    if split == "dev":
        intents = {name: intents[name] for name in UNSEEN}
    lines, shares = [], []
    for name, service in read_services(corpus / split, intents).items():
        with tempfile.TemporaryDirectory() as folder:
            (table := Path(folder, "table.json")).write_text(json.dumps([*service.rows.values()]))
            agent = Agent(train(table, dialogues=dialogues and int(dialogues)))
        size = len(agent.model.catalogue)
        rows = [n * size // CALLERS for n in range(CALLERS)]
        asked = [slot for row in rows for slot in first_questions(agent, row)]
        rates = [mean(slot in given for given in service.given) for slot in asked]
        shares.append([mean(rate > 0 for rate in rates), mean(rates)])
        commonest = ", ".join(slot for slot, _ in Counter(asked).most_common(3))
        lines.append([name, commonest, *(f"{share:.0%}" for share in shares[-1])])
    lines.append(["Mean", "", *(f"{mean(each):.0%}" for each in zip(*shares, strict=True))])
    print_table(["Service", "Asked", "Given by anyone", "In the same dialogue"], lines)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
