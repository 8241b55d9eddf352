"""The tracker on real N-best lists: joint goal accuracy on the DSTC2 training calls.

    python benchmarks/tracking.py DSTC2 WOZ [--studied]

The table is WOZ's list of restaurants, with one more row for each food that only the ontology has.
A third of the callers are held out. The simulated lists were compared with the others, which
`--studied` scores.
"""

import csv
import json
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from askwise.database.catalogue import Constraint
from askwise.runtime.call.search import Index, Search
from askwise.runtime.dialogue.acts import Hypothesis, SystemAct
from askwise.runtime.language import Language
from askwise.trainer import train

SLOTS = ("food", "area", "pricerange")


class RecordedTurn(NamedTuple):
    prompt: SystemAct
    heard: tuple[Hypothesis, ...]
    goal: dict[str, str]


def write_table(dstc: Path, woz: Path, path: Path) -> Path:
    venues = json.loads((woz / "restaurant_db.json").read_text("utf-8"))
    ontology = json.loads((dstc / "scripts/config/ontology_dstc2.json").read_text("utf-8"))
    missing = sorted(set(ontology["informable"]["food"]) - {row.get("food") for row in venues})
    venues += [venues[n] | {"name": f"venue {n}", "food": food} for n, food in enumerate(missing)]
    with path.open("w", newline="", encoding="utf-8") as file:
        names = ("name", "address", "phone", "postcode", *SLOTS)
        writer = csv.DictWriter(file, names, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(venues)
    return path


def prompt_of(acts: list[dict]) -> SystemAct:
    def stated(kind: str) -> tuple[Constraint, ...]:
        pairs = [pair for act in acts if act["act"] == kind for pair in act["slots"]]
        return tuple(Constraint(s, (v,) * (v != "dontcare")) for s, v in pairs if s in SLOTS)

    kinds, echo = {act["act"] for act in acts}, stated("impl-conf")
    if checked := stated("expl-conf"):
        return SystemAct("confirm", checked[0].column, constraints=checked[:1], echo=echo)
    asked = [act["slots"][0][1] for act in acts if act["act"] == "request"]
    if asked := asked or [each.column for each in stated("select")]:
        return SystemAct("ask", asked[0], echo=echo)
    if "canthelp" in kinds:
        return SystemAct("no_match", constraints=stated("canthelp"))
    if "offer" in kinds:
        row = {s: v for act in acts if act["act"] in ("offer", "inform") for s, v in act["slots"]}
        return SystemAct("present", rows=({s: row.get(s, "") for s in ("name", *SLOTS)},))
    return SystemAct("greet")


def read_calls(dstc: Path, language: Language, held_out: bool) -> Iterator[list[RecordedTurn]]:
    for path in sorted(dstc.glob("data/**/log.json")):
        log = json.loads(path.read_bytes())
        if (zlib.crc32(log["caller-id"].encode()) % 3 == 0) != held_out:
            continue
        labels, turns = json.loads(path.with_name("label.json").read_bytes()), []
        for turn, label in zip(log["turns"], labels["turns"], strict=True):
            prompt = prompt_of(turn["output"]["dialog-acts"])
            listed = [
                Hypothesis(text=entry["asr-hyp"], confidence=min(2.718281828 ** entry["score"], 1))
                for entry in turn["input"]["live"]["asr-hyps"]
            ]
            heard = language.read(listed, prompt, datetime(2013, 3, 1))
            goal = {s: v.replace("dontcare", "any") for s, v in label["goal-labels"].items()}
            turns.append(RecordedTurn(prompt, heard, {s: goal[s] for s in SLOTS if s in goal}))
        yield turns


def score(index: Index, calls: list[list[RecordedTurn]]) -> dict[str, float]:
    right, turns = Counter[str](), 0
    for call in calls:
        search, last = Search(index), {}
        for prompt, heard, goal in call:
            search.track(heard, prompt)
            views = {name: view for name, view in search.view().items() if name in SLOTS}
            right["The tracker"] += goal == {name: view.value for name, view in views.items()}
            high = {name: view.value for name, view in views.items() if view.level == "HIGH"}
            right["Its HIGH values alone"] += goal == high
            for act in (heard[0].acts or ()) if heard else ():
                if (
                    act.type in ("inform", "dontcare")
                    and (name := act.slot or prompt.slot) in SLOTS
                ):
                    last[name] = act.value or "any"
            right["The last value in a top hypothesis"] += goal == last
            turns += 1
    return {name: count / turns for name, count in right.items()} | {"turns": turns}


if __name__ == "__main__":
    dstc, woz = map(Path, sys.argv[1:3])
    with TemporaryDirectory() as scratch:
        model = train(write_table(dstc, woz, Path(scratch, "restaurants.csv")), slots=SLOTS)
    language = Language(model.catalogue, model.task)
    calls = list(read_calls(dstc, language, held_out="--studied" not in sys.argv))
    shares = score(Index(model), calls)
    print(f"{len(calls):,} calls, {shares.pop('turns'):,} turns")
    for name, share in shares.items():
        print(f"{name}: {share:.1%}")
