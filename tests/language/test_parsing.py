from pathlib import Path

import pytest

from askwise.database.catalogue import Constraint
from askwise.runtime.dialogue.acts import COLUMN, SystemAct

OPS = {("at_least", False): ">=", ("at_least", True): ">", ("about", False): "~"}
OPS |= {("at_most", False): "<=", ("at_most", True): "<", (None, False): "="}


def written(acts):
    """Acts as wordings.txt writes them."""
    forms = []
    for act in acts:
        slot, value = act.slot or "|".join(act.slots), (act.value or "").replace(" ", "")
        forms.append(
            {
                "inform": f"{slot}{OPS[act.op, act.strict]}{value}",
                "deny": f"{slot}!={value}",
                "request": f"{slot}?",
                "dontcare": f"{slot}*",
                "select": f"#{act.index}",
            }.get(act.type, act.type)
        )
    return " ".join(forms) or "-"


def prompt_of(catalogue, kind, *fields):
    if kind in ("present", "answer"):
        return SystemAct(kind, rows=tuple(catalogue.row(int(row)) for row in fields))
    if kind == "column":
        readings = tuple(Constraint(name, fields[:1]) for name in fields[1:])
        return SystemAct("choose", COLUMN, constraints=readings)
    options = tuple(Constraint(fields[0], (value,)) for value in fields[1:])
    return SystemAct(kind, *fields[:1], constraints=options)


def scenes():
    found = {}
    for line in Path(__file__).with_name("wordings.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            cases = found[line.strip("[]")] = []
        elif line and not line.startswith("# ") and line != "#":
            acts, _, texts = line.partition(": ")
            cases += [(text, acts) for text in texts.split(" | ")]
    return found


@pytest.mark.parametrize("scene", scenes())
def test_wordings_give_their_acts(tables, scene):
    table, *fields = scene.split()
    catalogue, _, language = tables[table]
    prompt = prompt_of(catalogue, *fields)
    heard = {text: (written(language.parse(text, prompt)), acts) for text, acts in scenes()[scene]}
    assert {text: pair for text, pair in heard.items() if pair[0] != pair[1]} == {}
