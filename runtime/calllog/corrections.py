"""Which values were misheard. Nobody transcribes calls, so the caller's corrections must tell."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from askwise.runtime.calllog.steps import CallStep
from askwise.runtime.dialogue.acts import CALLER, CallerAct

NO_STOCK = ("no_match", "relax")
_INSISTS = re.compile(r"\bi (?:said|meant|asked for)\b|\bdidn't say\b", re.IGNORECASE)
_CONCEDES = re.compile(r"\b(?:then|instead|about|try)\b", re.IGNORECASE)


class Mishearing(NamedTuple):
    slot: str
    heard: str
    meant: str  # empty if the caller gave nothing in its place


class _Held(NamedTuple):
    """The last value that was heard for a slot."""

    value: str
    op: str | None
    step: CallStep
    searched: bool = False  # the caller has since been told that nothing matches


def mishearings(steps: Sequence[CallStep]) -> list[Mishearing]:
    corrections = _Corrections()
    for step in steps:
        for act in step.acts:
            corrections.hear(act, step)
        if step.act.type == "present" or step.act.note in ("restarted", "interrupted"):
            corrections.forget()  # from here on, a new value is a change of mind
        elif step.act.type in NO_STOCK:
            corrections.note_empty_search()
    corrections.forget()
    return corrections.found


class _Corrections:
    def __init__(self) -> None:
        self.found: list[Mishearing] = []
        self._held: dict[str, _Held] = {}
        self._rejected: dict[str, str] = {}  # values turned down, with none in their place yet

    def hear(self, act: CallerAct, step: CallStep) -> None:
        prompt = step.prompt
        if act.type == "inform" and act.slot and act.slot != CALLER and act.value:
            self._replace(act.slot, _Held(act.value, act.op, step), act.also)
        elif act.type == "deny" and act.slot in self._held:
            if self._held[act.slot].value == act.value:
                self._reject(act.slot, step)
        elif act.type == "no" and prompt and prompt.type == "confirm":
            self._reject(prompt.slot, step)
        elif act.type == "no" and prompt and prompt.type == "ask" and len(prompt.echo) == 1:
            self._reject(next(iter(prompt.echo)), step)

    def note_empty_search(self) -> None:
        self._held = {slot: held._replace(searched=True) for slot, held in self._held.items()}

    def forget(self) -> None:
        self.found += [Mishearing(slot, value, "") for slot, value in self._rejected.items()]
        self._held.clear()
        self._rejected.clear()

    def _replace(self, slot: str, new: _Held, also: bool) -> None:
        old = self._held.get(slot)
        self._held[slot] = new
        wrong = self._rejected.pop(slot, None)
        replaces = old and old.step is not new.step and old.op == new.op and not also
        if old and replaces and (not old.searched or _corrects(slot, old, new)):
            wrong = old.value
        if wrong is not None and wrong != new.value:
            self.found.append(Mishearing(slot, wrong, new.value))

    def _reject(self, slot: str | None, step: CallStep) -> None:
        if slot in self._held and self._held[slot].step is not step:
            self._rejected[slot] = self._held.pop(slot).value


def _corrects(slot: str, old: _Held, new: _Held) -> bool:
    """After "I have no match", a new value is a second choice unless there is a sign otherwise."""
    if _INSISTS.search(new.step.words):
        return True
    if _CONCEDES.search(new.step.words):
        return False
    if any(
        act.type == "no" or (act.type, act.value) == ("deny", old.value) for act in new.step.acts
    ):
        return True
    return any((act.slot, act.value) == (slot, new.value) for act in old.step.rivals())
