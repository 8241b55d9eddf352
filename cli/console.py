"""`askwise console`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askwise.cli._shared import FILE, builtin_model, recognizer_option
from askwise.cli._terminal import Terminal, plain
from askwise.voicexml.typed import SYNTAX

if TYPE_CHECKING:
    from askwise.runtime import Hypothesis


@click.command(epilog=f"Type one line for each turn:\n\n{SYNTAX}")
@click.argument("model", type=FILE, required=False)
@recognizer_option
@click.option("--seed", type=click.IntRange(min=0), help="The recogniser's random seed.")
def console(model: Path | None, recognizer: str | None, seed: int | None) -> None:
    """Talk to MODEL, or to the built-in one, in the terminal or through a pipe.

    With --recognizer, a simulated recogniser stands between you and the system.
    """
    from msgspec import convert

    from askwise.runtime import Agent, Hypothesis, Model

    agent, terminal, line = Agent(Model.load(model or builtin_model())), Terminal(), None
    if recognizer:
        from askwise.trainer.evaluation import world_of
        from askwise.trainer.simulation.rehearsal import Rehearsal

        line = Rehearsal(agent.model.catalogue, world_of(agent.model, recognizer), seed)
    turn = agent.start()
    terminal.hear(turn.say)
    while not turn.done and (typed := terminal.answer()) is not None:
        heard = convert(typed, list[Hypothesis], from_attributes=True)
        if line and heard and heard[0].text:
            heard = line.mishear(agent.language.parse(heard[0].text, agent.prompt(turn.state)))
            _aside(f"heard: {' | '.join(map(_spell, heard)) or 'nothing'}")
        turn = agent.reply(turn.state, heard)
        terminal.hear(turn.say)
        if turn.slots and not turn.done:
            slots = ", ".join(f"{name} = {s.value} ({s.level})" for name, s in turn.slots.items())
            _aside(f"{slots}; rows: {turn.matches:,}")
    terminal.check_script()


def _aside(text: str) -> None:
    click.secho(f"        {plain(text)}", dim=True)


def _spell(hypothesis: Hypothesis) -> str:
    acts = (" ".join(filter(None, (a.type, a.slot, a.value))) for a in hypothesis.acts or ())
    return f"{', '.join(acts) or 'nothing'} @{hypothesis.confidence:.2f}"
