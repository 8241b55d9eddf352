"""The Schema-Guided Dialogue corpus (Rastogi et al. 2020, CC BY-SA 4.0) as scenes.

There is a scene for each intent of each service. Its table is the distinct results of that intent.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TypeAlias

from msgspec import Struct, json

from askwise.database.catalogue import Constraint, Row
from askwise.runtime.dialogue.acts import INTENT, SystemAct
from askwise.trainer.reader.scenes import Label, Scene, Sentence, table_of

Key: TypeAlias = tuple[str, str]  # a service and one of its intents

TODAY = date(2019, 3, 1)
_INTENTS = {
    "AFFIRM": "yes", "AFFIRM_INTENT": "yes", "NEGATE": "no", "NEGATE_INTENT": "no",
    "REQUEST_ALTS": "more", "GOODBYE": "bye", "THANK_YOU": "okay",
}  # fmt: skip
# The corpus labels "at least three" as three.
_BOUND = re.compile(r"at least|or (more|higher|better|above|less)|minimum|more than|up to|above")


class Action(Struct):
    act: str
    slot: str
    values: list[str]
    canonical_values: list[str]


class ServiceCall(Struct):
    method: str


class State(Struct):
    active_intent: str


class SgdFrame(Struct):
    service: str
    actions: list[Action]
    state: State | None = None
    service_call: ServiceCall | None = None
    service_results: list[Row] = []


class SgdTurn(Struct):
    speaker: str
    utterance: str
    frames: list[SgdFrame]


class SgdDialogue(Struct):
    turns: list[SgdTurn]


def read_dialogues(folder: Path) -> list[SgdDialogue]:
    """One split. Raises ValueError if the folder holds none."""
    paths = sorted(folder.glob("dialogues_*.json"))
    if not paths:
        raise ValueError(f"{folder} holds no dialogues_NNN.json of the Schema-Guided Dialogue set")
    return [
        each for path in paths for each in json.decode(path.read_bytes(), type=list[SgdDialogue])
    ]


def result_rows(dialogues: list[SgdDialogue]) -> dict[Key, list[Row]]:
    distinct: dict[Key, dict[object, Row]] = defaultdict(dict)
    for frame in (frame for each in dialogues for turn in each.turns for frame in turn.frames):
        for row in frame.service_results if frame.service_call else ():
            assert frame.service_call
            distinct[frame.service, frame.service_call.method][tuple(row.items())] = row
    return {key: list(rows.values()) for key, rows in distinct.items()}


def offered_rows(frame: SgdFrame, results: list[Row]) -> tuple[Row, ...]:
    """The rows of the latest results that a system turn offers."""
    offers = {a.slot: a.canonical_values for a in frame.actions if a.act == "OFFER"}
    rows: dict[object, Row] = {}
    for row in results if offers else ():
        if all(row.get(slot) in values for slot, values in offers.items()):
            rows.setdefault(tuple(row[slot] for slot in offers), row)
    return tuple(rows.values())[:3]


def sgd_scenes(folder: Path) -> list[Scene]:
    dialogues = read_dialogues(folder)
    scenes = {
        key: Scene(table_of(rows), "result", [], TODAY)
        for key, rows in result_rows(dialogues).items()
    }
    for dialogue in dialogues:
        for key, sentence in _sentences(dialogue):
            if key in scenes:
                scenes[key].sentences.append(sentence)
    return [scene for scene in scenes.values() if scene.sentences]


def _sentences(dialogue: SgdDialogue) -> Iterator[tuple[Key, Sentence]]:
    prompt, intent = SystemAct("greet"), ""
    results: list[Row] = []
    for turn in dialogue.turns:
        frame = turn.frames[0]
        if turn.speaker == "SYSTEM":
            results = frame.service_results or results
            prompt = _prompt(frame, results, prompt)
        elif frame.state and len(turn.frames) == 1:
            if frame.state.active_intent != "NONE":
                intent = frame.state.active_intent
            if not _BOUND.search(turn.utterance):
                yield (frame.service, intent), _sentence(turn.utterance, frame, prompt)


def _prompt(frame: SgdFrame, results: list[Row], last: SystemAct) -> SystemAct:
    acts = [action.act for action in frame.actions]
    first = frame.actions[0]
    if rows := offered_rows(frame, results):
        return SystemAct("present", rows=rows)
    if acts == ["REQUEST"]:
        return SystemAct("ask", first.slot)
    if "CONFIRM" in acts:
        stated = tuple(Constraint(a.slot, tuple(a.canonical_values)) for a in frame.actions)
        return SystemAct("confirm", first.slot, constraints=stated)
    if "OFFER_INTENT" in acts:
        return SystemAct("confirm", INTENT, "select")
    if "REQUEST" in acts:
        return SystemAct("greet")
    return SystemAct("answer", rows=last.rows[:1] or tuple(results[:1]))


def _sentence(text: str, frame: SgdFrame, prompt: SystemAct) -> Sentence:
    labels, acts = [], {action.act for action in frame.actions}
    for action in frame.actions:
        value, words = (*action.canonical_values, "")[0], (*action.values, "")[0]
        if action.act == "INFORM" and value == "dontcare":
            labels.append(Label("drop", action.slot))
        elif action.act == "INFORM":
            labels.append(Label("want", action.slot, value, words))
        elif action.act == "REQUEST":
            labels.append(Label("ask", action.slot))
        elif action.act == "SELECT":
            labels.append(Label("pick", action.slot, value, words) if value else Label("take"))
        elif action.act in _INTENTS and (action.act != "THANK_YOU" or len(acts) == 1):
            labels.append(Label(_INTENTS[action.act]))
    unsure = ["okay"]
    if acts & {"SELECT", "INFORM_INTENT", "AFFIRM_INTENT", "AFFIRM"} and prompt.type != "greet":
        unsure += ["take", "yes"]
    if acts & {"THANK_YOU", "NEGATE", "NEGATE_INTENT", "SELECT"} and "INFORM" not in acts:
        unsure.append("bye")
    if acts & {"REQUEST_ALTS", "GOODBYE"}:
        unsure.append("no")
    return Sentence(text, tuple(labels), prompt, tuple(unsure))
