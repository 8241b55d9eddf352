"""Simulated callers put through the agent that a server runs, and what can be told from them."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from askwise.runtime.agent import Agent, Turn
from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.dialogue.state import OFFERED
from askwise.trainer.simulation.dialogues import World
from askwise.trainer.simulation.rehearsal import Rehearsal

MANY = 20  # rows
SITUATIONS = (
    "A value is in doubt",
    "Nothing matches",
    f"Over {MANY} match",
    f"{OFFERED + 1} to {MANY} match",
    f"1 to {OFFERED} match",
)
ACTIONS = {
    "confirm": "Confirm a value",
    "choose": "Offer a choice",
    "relax": "Ask to drop a wish",
    "no_match": "Say there is none",
    "ask": "Ask a question",
    "present": "Make the offer",
}


class Call(NamedTuple):
    """One call, up to its first offer."""

    turns: list[Turn]
    said: list[tuple[CallerAct, ...]]  # in reply to each turn but the last
    goal: dict[str, str]
    last_goal: dict[str, str]  # after any change of mind, and without the wishes that were dropped
    success: bool

    @property
    def mishearings(self) -> int:
        return sum(acts != turn.heard for acts, turn in zip(self.said, self.turns[1:], strict=True))


def rehearse(agent: Agent, world: World, count: int, seed: int) -> list[Call]:
    caller, calls = Rehearsal(agent.model.catalogue, world, seed), []
    for _ in range(count):
        turns, said, goal = [agent.start()], [], caller.goal
        while (acts := caller.reply(agent.describe(turns[-1].act))) is not None:
            said.append(acts)
            turns.append(agent.reply(turns[-1].state, caller.mishear(acts)))
        success = any(map(caller.accepts, turns[-1].act.rows))
        calls.append(Call(turns, said, goal, caller.goal, success))
        caller.redial()
    return calls


def strategy(calls: Sequence[Call]) -> dict[tuple[str, str], int]:
    """How often each situation led to each action. Putting a prompt again is no decision."""
    turns = (turn for call in calls for turn in call.turns[1:] if turn.heard)
    return Counter((_situation(t), ACTIONS[t.act.type]) for t in turns if t.act.type in ACTIONS)


def _situation(turn: Turn) -> str:
    doubt = any(slot.level == "LOW" for slot in turn.slots.values())
    tests = doubt, turn.matches == 0, turn.matches > MANY, turn.matches > OFFERED, True
    return SITUATIONS[tests.index(True)]


def samples(calls: Sequence[Call]) -> dict[str, Call]:
    """The call of median length of each kind that there is."""
    kinds: dict[str, list[Call]] = {
        "Success: all heard right": [],
        "Success: in spite of mishearing": [],
        "Failure: a wrong offer": [],
        "Failure: no offer": [],
    }
    for call in sorted(calls, key=lambda call: len(call.turns)):
        kind = call.mishearings > 0 if call.success else 2 if call.turns[-1].act.rows else 3
        list(kinds.values())[kind].append(call)
    return {title: these[len(these) // 2] for title, these in kinds.items() if these}


def transcript(agent: Agent, title: str, call: Call) -> Markup:
    rng, last = random.Random(0), call.turns[-1]

    def say(acts: Sequence[CallerAct]) -> str:
        return ", ".join(agent.language.phrase((act,), rng) for act in acts) or "(says nothing)"

    lines = [Markup("<li>{}</li>").format(call.turns[0].say)]
    for acts, turn in zip(call.said, call.turns[1:], strict=True):
        style, note = "", f"confidence {turn.hypotheses[0].confidence:.2f}" if turn.heard else ""
        if turn.heard != acts:
            heard = turn.heard and f"heard as “{say(turn.heard)}”, {note}"
            style, note = "bad", heard or "not recognised"
        template = Markup('<li class="caller">{}<small class="{}">{}</small></li><li>{}</li>')
        lines.append(template.format(say(acts), style, note, turn.say))

    def spell(values: Mapping[str, str]) -> str:
        columns = agent.model.catalogue.columns
        return "; ".join(f"{columns[name].label}: {values[name]}" for name in values) or "anything"

    ending = ["The caller hung up."] * (not last.act.rows and not last.done)
    if call.last_goal != call.goal:
        ending.append(f"By the end, wanted {spell(call.last_goal)}.")
    if last.act.rows and not call.success:
        offered = {name: last.act.rows[0][name] or "not given" for name in call.last_goal}
        ending.append(f"The first one offered has {spell(offered)}.")
    card = Markup('<article><h3 class="{}">{}</h3><p>Wanted {}.</p><ol>{}</ol><p>{}</p></article>')
    style = "good" if call.success else "bad"
    return card.format(style, title, spell(call.goal), Markup().join(lines), " ".join(ending))
