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
    said = [slot for slot, value in reversed(history.said.items()) if value]
    misheard = intention["misheard"] == "yes"
    stated: dict[str | None, str | None] = {slot: history.said[slot] for slot in said}
    stated |= dict.fromkeys([*said, *history.wishes][:misheard], MISHEARD)
    wanted = [slot for slot in history.wishes if slot not in history.said]
    topics: dict[str, Sequence[str | None]] = {"said": said, "wanted": wanted, "none": [None]}
    topic = [*topics.get(intention["topic"], ()), *unused(history)][0]
    for kind in cast(list[SystemType], intention["system"].split("+")):
        if kind in QUESTIONS:
            value = None if kind == "ask" else MISHEARD if misheard else history.wish(topic)
            yield SystemLabel(kind, topic, value)
        elif kind in ("present", "answer"):
            yield SystemLabel(kind, "name", f"offer{history.offers + (kind == 'present')}")
            asked = sorted(filter(None, history.requested)) if kind == "answer" else []
            yield from (SystemLabel(kind, slot, "told") for slot in asked)
            yield from (
                SystemLabel(kind, *pair) for pair in stated.items() if misheard or not asked
            )
        elif kind in ("no_match", "echo") and stated:
            yield from (SystemLabel(kind, *pair) for pair in stated.items())
        elif cast(str, kind) != "nothing":
            yield SystemLabel(kind)


def replies(choices: dict[str, str], history: History) -> Iterator[CallerLabel]:
    """Give the caller's acts their slots and values, from the goal."""
    question = history.question
    asked = question.slot if question and question.type in ("ask", "choose") else None
    for kind in cast(list[CallerType], choices["acts"].split("+")):
        if kind == "inform":
            slots: list[str | None] = [asked] if asked and choices["answer"] == "yes" else []
            slots += sorted(history.wrong, key=str) if choices["correct"] == "yes" else []
            known = [slot for slot, value in history.said.items() if value and history.goal]
            spare = dict.fromkeys([*history.unsaid(), *known, *unused(history, 4)])
            further = [slot for slot in spare if slot != asked and slot not in history.wrong]
            slots += further[: max(int(choices["extra"]), not slots)]
            astray = slots[-1] if choices["strays"] == "yes" else None
            for slot in dict.fromkeys(slots):
                yield CallerLabel(kind, slot, OTHER if slot == astray else WANTED)
        elif kind == "request":
            fields = history.unanswered() or ["field1", "field2", "field3"]
            yield from (CallerLabel(kind, slot) for slot in fields[: max(int(choices["asks"]), 1)])
        elif cast(str, kind) != "nothing":
            yield CallerLabel(kind, asked if kind == "dontcare" else None)
