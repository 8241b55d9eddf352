"""The calls of the second and third Dialog State Tracking Challenges, in their own layout."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from askwise.trainer.corpus.dialogues import (
    CallerType,
    Dialogue,
    Goal,
    Heard,
    Prompt,
    Reply,
    SystemType,
    Turn,
)
from askwise.trainer.corpus.files import decode

SYSTEM: dict[str, SystemType] = {
    "welcomemsg": "greet", "request": "ask", "expl-conf": "confirm", "confirm-domain": "confirm",
    "impl-conf": "echo", "select": "choose", "canthelp": "no_match", "offer": "present",
    "inform": "present", "reqmore": "prompt", "repeat": "repeat", "bye": "bye",
    "canthelp.exception": "no_match", "canthelp.missing_slot_value": "answer",
}  # fmt: skip
CALLER: dict[str, CallerType] = {
    "inform": "inform", "deny": "deny", "affirm": "yes", "negate": "no", "request": "request",
    "confirm": "check", "reqalts": "more", "reqmore": "more", "repeat": "repeat", "help": "help",
    "restart": "restart", "hello": "hello", "ack": "ack", "thankyou": "thanks", "bye": "bye",
}  # fmt: skip


class Part(Struct, rename="kebab"):
    """A part of `log.json` or `label.json`, with only the fields that are used."""


class Act(Part):
    act: str
    slots: list[tuple[str, str | int | bool]]

    def pairs(self) -> list[tuple[str | None, str | None]]:
        """Its slots and values. A request is written as `slot=name`."""
        return [
            (str(value), None) if slot == "slot" else (slot, str(value))
            for slot, value in self.slots
        ] or [(None, None)]


class Hypothesis(Part):
    slu_hyp: list[Act]
    score: float


class Live(Part):
    slu_hyps: list[Hypothesis]


class Input(Part):
    live: Live


class Output(Part):
    dialog_acts: list[Act] = []


class LogTurn(Part):
    output: Output
    input: Input


class Log(Part):
    session_id: str
    turns: list[LogTurn]
    caller_id: str = ""


class Semantics(Part):
    json: list[Act]


class LabelTurn(Part):
    semantics: Semantics


class Card(Part):
    constraints: list[tuple[str, str | int | bool]]
    request_slots: list[str]


class Information(Part):
    goal: Card


class Label(Part):
    turns: list[LabelTurn]
    task_information: Information


def read_call(path: Path) -> Dialogue:
    """The call in a `log.json` and the `label.json` beside it."""
    labels = path.with_name("label.json")
    log, label = decode(path.read_bytes(), Log, path), decode(labels.read_bytes(), Label, labels)
    if len(log.turns) != len(label.turns):
        raise ValueError(f"{labels}: {len(label.turns)} turns, but its log has {len(log.turns)}")
    turns, on_offer = [], None
    for logged, labelled in zip(log.turns, label.turns, strict=True):
        acts = logged.output.dialog_acts
        offer = next((act.slots for act in acts if act.act == "offer"), None)
        # The system names the venue in every answer, so only a new name is an offer.
        system = tuple(prompts(acts, answering=offer is not None and offer == on_offer))
        on_offer = offer or on_offer
        asked = next((act.slot for act in system if act.type in ("ask", "confirm", "choose")), None)
        heard = tuple(
            Heard(tuple(replies(entry.slu_hyp, asked)), min(max(entry.score, 0), 1))
            for entry in logged.input.live.slu_hyps
        )
        turns.append(Turn(system, tuple(replies(labelled.semantics.json, asked)), heard))
    card = label.task_information.goal
    wishes = {slot: str(value) for slot, value in card.constraints if value != "dontcare"}
    goal = Goal(wishes, tuple(card.request_slots))
    return Dialogue(
        id=log.session_id, corpus="dstc", caller=log.caller_id, goal=goal, turns=tuple(turns)
    )


def prompts(acts: list[Act], answering: bool) -> Iterator[Prompt]:
    for act in acts:
        kind = SYSTEM.get(act.act, "other")
        for slot, value in act.pairs():
            yield Prompt("answer" if answering and kind == "present" else kind, slot, value)


def replies(acts: list[Act], asked: str | None) -> Iterator[Reply]:
    for act in acts:
        for named, value in act.pairs():
            slot = asked if named == "this" else named
            if act.act == "inform" and value == "dontcare":
                yield Reply("dontcare", slot)
            elif act.act != "null":
                yield Reply(CALLER.get(act.act, "other"), slot, value)
