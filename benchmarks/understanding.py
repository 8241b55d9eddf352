"""How well people's own words are read, on tables and corpora that the reader was not trained on.

    python benchmarks/understanding.py sgd SGD/dev [--misses]
    python benchmarks/understanding.py woz WOZ [--misses]

docs/results/language.md gives the method.
"""

import csv
import json
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from askwise.database.catalogue import Catalogue, Column, Row
from askwise.runtime.dialogue.acts import Hypothesis, SystemAct
from askwise.runtime.dialogue.views import ActView
from askwise.runtime.language import Language
from askwise.runtime.task import load
from askwise.trainer.reader import sgd

SERVICES = {
    "Flights_3": "SearchOnewayFlight",
    "Hotels_4": "SearchHotel",
    "Media_2": "FindMovies",
    "Movies_2": "FindMovies",
    "Restaurants_2": "FindRestaurants",
    "Services_4": "FindProvider",
    "Travel_1": "FindAttractions",
}
SURE = 0.85  # the certainty under which the tracker holds a wish as LOW
WISHES = ("inform", "deny", "dontcare", "prefer")
WOZ_SLOTS = {"food": "food", "area": "area", "price range": "pricerange"}


def written(rows: list[Row], path: Path) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, sorted({name for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
    return path


def opening_turns(
    dialogue: sgd.SgdDialogue, key: sgd.Key
) -> Iterator[tuple[SystemAct, sgd.SgdTurn]]:
    """The caller's turns from the start of a dialogue, for as long as they keep to the intent."""
    prompt, results = SystemAct("greet"), []
    for turn in dialogue.turns:
        frame = turn.frames[0]
        if turn.speaker == "USER":
            if turn.frames[1:] or (frame.service, frame.state.active_intent) != key:
                return
            yield prompt, turn
            continue
        results = frame.service_results or results
        asked = [action.slot for action in frame.actions if action.act == "REQUEST"]
        if rows := sgd.offered_rows(frame, results):
            prompt = SystemAct("present", rows=rows)
        elif len(asked) == 1:
            prompt = SystemAct("ask", asked[0])
        elif asked or prompt.type != "present":
            prompt = SystemAct("greet")


def plain(column: Column, value: str | None) -> str:
    return column.find(value) or value if value else "dontcare"


def judged(
    catalogue: Catalogue, prompt: SystemAct, frame: sgd.SgdFrame, top: Hypothesis
) -> Counter:
    """What one turn adds to the counts. Nothing, if the table lacks what it is labelled with."""
    columns, labelled = catalogue.columns, {action.act for action in frame.actions}
    wishes = {(a.slot, a.canonical_values[0]) for a in frame.actions if a.act == "INFORM"}
    requests = {action.slot for action in frame.actions if action.act == "REQUEST"}
    if not requests | {slot for slot, _ in wishes} <= columns.keys():
        return Counter()
    if any(value != "dontcare" and not columns[slot].find(value) for slot, value in wishes):
        return Counter()
    wishes = {(slot, plain(columns[slot], value), "inform") for slot, value in wishes}
    heard = {}
    for act, certainty in zip(top.acts, top.certainty or [1] * len(top.acts), strict=True):
        slot = act.slot or prompt.slot
        if act.type in WISHES and slot:
            kind = act.op or ("inform" if act.type == "dontcare" else act.type)
            heard[slot, plain(columns[slot], act.value), kind] = certainty
    types = {act.type for act in top.acts}
    asked = {act.slot for act in top.acts if act.type == "request" and act.slot}
    right = heard.keys() == wishes and (bool(wishes) or asked == requests)
    right &= "REQUEST_ALTS" not in labelled or "more" in types
    right &= "SELECT" not in labelled or bool(types & {"select", "yes"})
    false = [certainty for wish, certainty in heard.items() if wish not in wishes]
    return Counter(
        turns=1,
        right=right,
        false_turns=bool(false),
        false=len(false),
        false_low=sum(certainty < SURE for certainty in false),
        true=len(heard) - len(false),
        true_low=sum(certainty < SURE for wish, certainty in heard.items() if wish in wishes),
    )


def measure_sgd(folder: Path, scratch: Path, show: bool) -> None:
    dialogues, total, now = sgd.read_dialogues(folder), Counter(), datetime(2019, 3, 1, 9)
    rows = sgd.result_rows(dialogues)
    for key in SERVICES.items():
        catalogue, task = load(written(rows[key], scratch / "results.csv"))
        language, counts = Language(catalogue, task), Counter()
        for prompt, turn in (each for d in dialogues for each in opening_turns(d, key)):
            prompt = prompt if prompt.slot in (None, *catalogue.columns) else SystemAct("greet")
            top = language.read([Hypothesis(text=turn.utterance)], prompt, now)[0]
            result = judged(catalogue, prompt, turn.frames[0], top)
            counts.update(result)
            if show and result["turns"] > result["right"]:
                labels = [(a.act, a.slot, *a.canonical_values) for a in turn.frames[0].actions]
                acts = [(a.type, a.slot, a.value, a.op) for a in top.acts]
                meant, got = (
                    "; ".join(" ".join(filter(None, a)) for a in x) for x in (labels, acts)
                )
                print(f"  {prompt.type}: {turn.utterance} | {meant} | {got} {top.certainty}")
        report(key[0], counts)
        total.update(counts)
    report("All", total)


def report(name: str, counts: Counter) -> None:
    turns = counts["turns"]
    print(
        f"{name}: {turns} turns, {counts['right'] / turns:.1%} right, "
        f"{counts['false_turns'] / turns:.1%} with a false wish. LOW: {counts['false_low']} of "
        f"{counts['false']} false wishes, {counts['true_low']} of {counts['true']} true ones"
    )


def measure_woz(folder: Path, scratch: Path, show: bool) -> None:
    from askwise.trainer import train
    from askwise.trainer.replay import Player, RecordedCall, RecordedTurn

    kept = ("name", "address", "phone", "postcode", *WOZ_SLOTS.values())
    venues = json.loads((folder / "restaurant_db.json").read_text("utf-8"))
    table = written(
        [{k: row.get(k, "") for k in kept} for row in venues], scratch / "restaurants.csv"
    )
    player, right, turns = Player(train(table, dialogues=20_000)), 0, 0
    for dialogue in json.loads((folder / "woz_validate_en.json").read_text("utf-8")):
        recorded = [
            RecordedTurn(woz_prompt(turn["system_acts"]), (Hypothesis(text=turn["transcript"]),))
            for turn in dialogue["dialogue"]
        ]
        was_right = True
        for turn, result in zip(
            dialogue["dialogue"], player.play(RecordedCall(recorded)), strict=True
        ):
            stated = [each["slots"][0] for each in turn["belief_state"] if each["act"] == "inform"]
            goal = {
                WOZ_SLOTS[slot]: woz_value(value) for slot, value in stated if slot in WOZ_SLOTS
            }
            slots = result.slots.keys() & WOZ_SLOTS.values()
            held = {name: result.slots[name].value.lower() for name in slots}
            if show and was_right and held != goal:
                print(f"  {turn['system_acts']} {turn['transcript']} | {goal} | {held}")
            was_right = held == goal
            right, turns = right + was_right, turns + 1
    print(f"WOZ 2.0: joint goal accuracy {right / turns:.1%} over {turns} turns")


def woz_prompt(acts: list) -> ActView:
    if len(acts) == 1 and isinstance(acts[0], list) and acts[0][0] in WOZ_SLOTS:
        return ActView("confirm", WOZ_SLOTS[acts[0][0]], woz_value(acts[0][1]))
    asked = [WOZ_SLOTS[act] for act in acts if isinstance(act, str) and act in WOZ_SLOTS]
    return ActView("ask", asked[0]) if asked else ActView("greet")


def woz_value(value: str) -> str:
    return {"dontcare": "any", "center": "centre"}.get(value, value)


if __name__ == "__main__":
    measure = {"sgd": measure_sgd, "woz": measure_woz}[sys.argv[1]]
    with TemporaryDirectory() as scratch:
        measure(Path(sys.argv[2]), Path(scratch), "--misses" in sys.argv)
