"""The calls of the second and third Dialog State Tracking Challenges, in their own layout."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from askwise.trainer.corpus.dialogues import (
    CallerLabel,
    CallerType,
    Dialogue,
    Goal,
    NBestEntry,
    SystemLabel,
    SystemType,
    TurnPair,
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


class DstcPart(Struct, rename="kebab"):
    """A part of `log.json` or `label.json`, with only the fields that are used."""


class DstcAct(DstcPart):
    act: str
    slots: list[tuple[str, str | int | bool]]

    def pairs(self) -> list[tuple[str | None, str | None]]:
        """Its slots and values. A request is written as `slot=name`."""
        return [
            (str(value), None) if slot == "slot" else (slot, str(value))
            for slot, value in self.slots
        ] or [(None, None)]


class SluHypothesis(DstcPart):
    slu_hyp: list[DstcAct]
    score: float


class Live(DstcPart):
    slu_hyps: list[SluHypothesis]


class Input(DstcPart):
    live: Live


class Output(DstcPart):
    dialog_acts: list[DstcAct] = []


class LogTurn(DstcPart):
    output: Output
    input: Input


class LogFile(DstcPart):
    session_id: str
    turns: list[LogTurn]
    caller_id: str = ""


class Semantics(DstcPart):
    json: list[DstcAct]


class LabelTurn(DstcPart):
    semantics: Semantics


class Card(DstcPart):
    constraints: list[tuple[str, str | int | bool]]
    request_slots: list[str]


class Information(DstcPart):
    goal: Card


class LabelFile(DstcPart):
    turns: list[LabelTurn]
    task_information: Information


def read_call(path: Path) -> Dialogue:
    """The call in a `log.json` and the `label.json` beside it."""
    labels = path.with_name("label.json")
    log, label = (
        decode(path.read_bytes(), LogFile, path),
        decode(labels.read_bytes(), LabelFile, labels),
    )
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
            NBestEntry(tuple(replies(entry.slu_hyp, asked)), min(max(entry.score, 0), 1))
            for entry in logged.input.live.slu_hyps
        )
        turns.append(TurnPair(system, tuple(replies(labelled.semantics.json, asked)), heard))
    card = label.task_information.goal
    wishes = {slot: str(value) for slot, value in card.constraints if value != "dontcare"}
    goal = Goal(wishes, tuple(card.request_slots))
    return Dialogue(
        id=log.session_id, corpus="dstc", caller=log.caller_id, goal=goal, turns=tuple(turns)
    )


def prompts(acts: list[DstcAct], answering: bool) -> Iterator[SystemLabel]:
    for act in acts:
        kind = SYSTEM.get(act.act, "other")
        for slot, value in act.pairs():
            yield SystemLabel("answer" if answering and kind == "present" else kind, slot, value)


def replies(acts: list[DstcAct], asked: str | None) -> Iterator[CallerLabel]:
    for act in acts:
        for named, value in act.pairs():
            slot = asked if named == "this" else named
            if act.act == "inform" and value == "dontcare":
                yield CallerLabel("dontcare", slot)
            elif act.act != "null":
                yield CallerLabel(CALLER.get(act.act, "other"), slot, value)
