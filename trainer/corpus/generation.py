"""Dialogues between the learned system and the learned callers, about a made-up task.

The models choose the kinds of act. The caller's goal supplies the slots and values, so a generated
dialogue has the same variables as a real one, and can be fitted and scored like one.
"""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from askwise.trainer.corpus.dialogues import (
    CallerLabel,
    CallerType,
    Dialogue,
    Goal,
    SystemLabel,
    SystemType,
    TurnPair,
)
from askwise.trainer.corpus.dirichlet import Categorical
from askwise.trainer.corpus.model import CorpusModel
from askwise.trainer.corpus.system import END
from askwise.trainer.corpus.variables import QUESTIONS, History

LONGEST = 100  # turns
WANTED, OTHER, MISHEARD = "wanted", "other", "misheard"  # the only values that a slot needs


def simulate(model: CorpusModel, count: int = 1000, seed: int = 0) -> Iterator[Dialogue]:
    rng = np.random.default_rng(seed)
    errands = Categorical([errand for errand, _ in model.errands], [n for _, n in model.errands])
    shares = model.callers.shares
    kinds = Categorical([str(kind + 1) for kind in range(len(shares))], shares)
    for number in range(count):
        errand, kind = errands.draw(rng), kinds.draw(rng)
        goal = errand.size and Goal(
            {f"slot{n + 1}": WANTED for n in range(errand.size[0])},
            tuple(f"field{n + 1}" for n in range(errand.size[1])),
        )
        history = History(errand.corpus, goal)
        turns: list[TurnPair] = []
        state = model.system.starts.draw(rng)
        while state != END and len(turns) < LONGEST:
            system = tuple(prompts(model.system.states[state].emissions.draw(rng), history))
            context = history.hear(system) | {"kind": kind}
            caller = tuple(replies(model.callers.draw(context, rng), history))
            state = model.system.step(state, context | history.say(caller), rng)
            turns.append(TurnPair(system, caller))
        yield Dialogue(id=str(number + 1), corpus=errand.corpus, goal=goal, turns=tuple(turns))


def unused(history: History, count: int = 1) -> list[str]:
    """Slots that are neither in the goal nor spoken of yet."""
    taken = len({*history.wishes, *history.said} - {None})
    return [f"slot{taken + n + 1}" for n in range(count)]


def prompts(intention: dict[str, str], history: History) -> Iterator[SystemLabel]:
    """Give the system's intention its slots and values."""
    if intention["system"] == "nothing":
        return
    misheard = intention["misheard"] == "yes"
    for kind in cast(list[SystemType], intention["system"].split("+")):
        if kind in QUESTIONS:
            slot = topic(intention["topic"], history)
            value = MISHEARD if misheard else history.wish(slot)
            yield SystemLabel(kind, slot, None if kind == "ask" else value)
        elif kind in ("present", "answer"):
            offer = history.offers + 1 if kind == "present" else history.offers
            yield SystemLabel(kind, "name", f"offer{offer}")
            asked = sorted(filter(None, history.requested)) if kind == "answer" else []
            for slot in asked:
                yield SystemLabel(kind, slot, "told")
            if misheard or not asked:
                yield from restated(kind, misheard, history)
        elif kind in ("no_match", "echo"):
            yield from restated(kind, misheard, history) or [SystemLabel(kind)]
        else:
            yield SystemLabel(kind)


def topic(sort: str, history: History) -> str | None:
    """A slot for the system to ask about: one that was `said`, one that is `wanted`, or another."""
    if sort == "none":
        return None
    slots: Sequence[str | None] = []
    if sort == "said":
        slots = [slot for slot, value in reversed(history.said.items()) if value]
    elif sort == "wanted":
        slots = [slot for slot in history.wishes if slot not in history.said]
    return (slots or unused(history))[0]


def restated(kind: SystemType, misheard: bool, history: History) -> list[SystemLabel]:
    """The caller's values as the system repeats them. It is the latest that it may have wrong."""
    stated = {slot: value for slot, value in reversed(history.said.items()) if value}
    if misheard and (stated or history.wishes):
        stated[next(iter(stated or history.wishes))] = MISHEARD
    return [SystemLabel(kind, slot, value) for slot, value in stated.items()]


def replies(choices: dict[str, str], history: History) -> Iterator[CallerLabel]:
    """Give the caller's acts their slots and values, from the goal."""
    if choices["acts"] == "nothing":
        return
    question = history.question
    asked = question.slot if question and question.type in ("ask", "choose") else None
    for kind in cast(list[CallerType], choices["acts"].split("+")):
        if kind == "inform":
            yield from wishes(choices, asked, history)
        elif kind == "request":
            fields = history.unanswered() or ["field1", "field2", "field3"]
            for slot in fields[: max(int(choices["asks"]), 1)]:
                yield CallerLabel(kind, slot)
        else:
            yield CallerLabel(kind, asked if kind == "dontcare" else None)


def wishes(choices: dict[str, str], asked: str | None, history: History) -> list[CallerLabel]:
    """The answer, any corrections, and any further values. There is always at least one."""
    slots: list[str | None] = []
    if asked and choices["answer"] == "yes":
        slots.append(asked)
    if choices["correct"] == "yes":
        slots += sorted(history.wrong, key=str)
    if extra := max(int(choices["extra"]), 0 if slots else 1):
        known = [slot for slot, value in history.said.items() if value and history.goal]
        spare = dict.fromkeys([*history.unsaid(), *known, *unused(history, 4)])
        slots += [slot for slot in spare if slot != asked and slot not in history.wrong][:extra]
    astray = slots[-1] if choices["strays"] == "yes" else None
    return [
        CallerLabel("inform", slot, OTHER if slot == astray else WANTED)
        for slot in dict.fromkeys(slots)
    ]
