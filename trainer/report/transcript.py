"""A simulated call, put into words for the page."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from askwise.runtime.agent import Agent
from askwise.runtime.dialogue.acts import CallerAct
from askwise.trainer.report.calls import RehearsedCall


class TranscriptLine(NamedTuple):
    """A reply of the caller's, and what the system said to it."""

    said: str
    misheard: bool
    heard: str  # empty if nothing was recognised
    confidence: float
    answer: str


class SampleCall(NamedTuple):
    call: RehearsedCall
    wanted: str
    lines: list[TranscriptLine]
    wanted_at_last: str  # empty unless it changed
    offered: str  # what the first row had in place of that, if the offer was wrong


def transcript(agent: Agent, call: RehearsedCall) -> SampleCall:
    rng, columns = random.Random(0), agent.model.catalogue.columns

    def say(acts: Sequence[CallerAct]) -> str:
        return agent.language.phrase(acts, rng)

    def spell(values: Mapping[str, str]) -> str:
        return "; ".join(f"{columns[name].label}: {values[name]}" for name in values) or "anything"

    lines = []
    for acts, turn in zip(call.said, call.turns[1:], strict=True):
        confidence = turn.hypotheses[0].confidence if turn.heard else 0.0
        lines.append(
            TranscriptLine(say(acts), turn.heard != acts, say(turn.heard), confidence, turn.say)
        )
    wanted_at_last = spell(call.last_goal) if call.last_goal != call.goal else ""
    offered, rows = "", call.turns[-1].act.rows
    if rows and not call.success:
        offered = spell({name: rows[0][name] or "not given" for name in call.last_goal})
    return SampleCall(call, spell(call.goal), lines, wanted_at_last, offered)
