"""`askwise console`"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from askwise.cli._shared import FILE, builtin_model, recognizer_option
from askwise.voicexml.typed import SYNTAX

if TYPE_CHECKING:
    from askwise.runtime import Hypothesis, Turn


@click.command(epilog=f"Type one line for each turn:\n\n{SYNTAX}")
@click.argument("model", type=FILE, required=False)
@recognizer_option
@click.option("--seed", type=click.IntRange(min=0), help="The recogniser's random seed.")
def console(model: Path | None, recognizer: str | None, seed: int | None) -> None:
    """Talk to MODEL, or to the built-in one, in the terminal or through a pipe.

    With --recognizer, a simulated recogniser stands between you and the system.
    """
    from askwise.runtime import Agent, Hypothesis, Model

    agent = Agent(Model.load(model or builtin_model()))
    line = None
    if recognizer:
        from askwise.trainer.evaluation import world_of
        from askwise.trainer.simulation.rehearsal import Rehearsal

        line = Rehearsal(agent.model.catalogue, world_of(agent.model, recognizer), seed)
    turn = agent.start()
    _show(turn)
    while not turn.done and (heard := _listen()) is not None:
        if line and heard and heard[0].text:
            heard = line.mishear(agent.language.parse(heard[0].text, agent.prompt(turn.state)))
            click.secho(f"        heard: {_tell(heard[0] if heard else Hypothesis())}", dim=True)
        turn = agent.reply(turn.state, heard)
        _show(turn)


def _listen() -> list[Hypothesis] | None:
    """The next line as an N-best list, or None once the caller hangs up."""
    from msgspec import convert

    from askwise.runtime import Hypothesis
    from askwise.voicexml.typed import read_line

    while True:
        try:
            typed = input("Caller: ")
        except EOFError:
            typed = "/hangup"
        if not sys.stdin.isatty() or typed == "/hangup":
            click.echo(typed)
        try:
            return convert(read_line(typed), list[Hypothesis] | None, from_attributes=True)
        except ValueError as error:
            click.echo(f"Error: {error}", err=True)


def _show(turn: Turn) -> None:
    click.echo(click.style("System: ", bold=True) + turn.say)
    if turn.slots and not turn.done:
        slots = ", ".join(f"{name} = {s.value} ({s.level})" for name, s in turn.slots.items())
        click.secho(f"        {slots}; rows: {turn.matches:,}", dim=True)


def _tell(hypothesis: Hypothesis) -> str:
    acts = (" ".join(filter(None, (a.type, a.slot, a.value))) for a in hypothesis.acts or ())
    return f"{', '.join(acts)} @{hypothesis.confidence:.2f}" if hypothesis.acts else "nothing"
