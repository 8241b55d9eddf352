"""Whether a caller's first sentence is enough to be offered a row that they want.

    python benchmarks/openings.py MODEL SENTENCES.json [MODEL SENTENCES.json ...]

SENTENCES is a list of {"text": ..., "rows": [...]}, with the sellable rows that would do, from 0.
The caller answers each check truthfully, and meets any other question with "just show me".
"""

import json
import sys
from collections import Counter
from pathlib import Path

from askwise.database.catalogue import Catalogue, Constraint
from askwise.database.groups import describing
from askwise.database.meeting import rows_meeting
from askwise.runtime import Agent, CallerAct, Hypothesis, Model
from askwise.runtime.dialogue.acts import SystemAct

MOST_TURNS = 7
ADMISSIONS = ("unknown", "unavailable", "unnamed", "unsearchable", "passed_over")


def is_wanted(catalogue: Catalogue, wish: Constraint, text: str, rows: list[int]) -> bool:
    """A caller for whom no row would do agrees only to amounts, refusals and their own words."""
    if rows:
        return bool(rows_meeting(catalogue, wish)[rows].any())
    is_worded = catalogue.columns[wish.column].kind != "number" and not wish.negated
    return not (is_worded and wish.values) or any(describing([text], v) for v in wish.values)


def answer(catalogue: Catalogue, act: SystemAct, text: str, rows: list[int]) -> list[CallerAct]:
    wanted = [each for each in act.constraints if is_wanted(catalogue, each, text, rows)]
    if act.type == "confirm":
        return [CallerAct("yes" if len(wanted) == len(act.constraints) else "no")]
    if act.type == "choose":
        informs = [CallerAct("inform", act.slot, v) for each in wanted[:1] for v in each.values]
        return informs or [CallerAct("no")]
    return [CallerAct("show")]


def call(agent: Agent, text: str, rows: list[int]) -> Counter:
    catalogue = agent.model.catalogue
    turn = agent.reply(agent.start().state, [Hypothesis(text=text)])
    checks, told = 0, False
    for _ in range(MOST_TURNS):
        act = turn.act
        is_empty = act.type in ("no_match", "relax")
        is_check = act.type in ("confirm", "choose")
        told |= is_empty or bool(act.remark and act.remark.type in ADMISSIONS)
        if act.type == "present" or is_empty or (told and not rows and not is_check):
            break
        checks += is_check
        turn = agent.reply(turn.state, [Hypothesis(tuple(answer(catalogue, act, text, rows)))])

    counts = Counter(sentences=1, checked=checks > 0)
    if not rows:
        return counts + Counter(lacking=1, told=told)
    names = {catalogue.row(row).get(catalogue.name) for row in rows}
    found = act.type == "present" and any(row.get(catalogue.name) in names for row in act.rows)
    return counts + Counter(stocked=1, found=found, unwarned=not (found or told))


def main(*paths: str) -> None:
    counts = Counter()
    for model, sentences in zip(paths[::2], paths[1::2], strict=True):
        agent = Agent(Model.load(model))
        for each in json.loads(Path(sentences).read_text("utf-8")):
            counts += call(agent, each["text"], each["rows"])
    print(f"Of {counts['stocked']} wishes that some row meets, {counts['found']} had one in the")
    print(f"first offer, and {counts['unwarned']} had none and no warning.")
    print(f"Of {counts['lacking']} that none meets, {counts['told']} were told so.")
    print(f"Of all {counts['sentences']}, {counts['checked']} were followed by a check.")


if __name__ == "__main__":
    main(*sys.argv[1:])
