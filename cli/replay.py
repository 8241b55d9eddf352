"""`askwise replay`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askwise.cli._shared import FILE, json_option, print_json, print_table

if TYPE_CHECKING:
    from askwise.trainer.replay import ReplayScore

MARK = b'{"turns":['  # how the file that it writes begins


@click.command()
@click.argument("model", type=FILE)
@click.argument("calls", metavar="CALLS...", type=FILE, nargs=-1, required=True)
@click.option("-o", "--output", type=FILE, help="Write what was heard and held at each turn here.")
@click.option("--misses", type=click.IntRange(min=0), default=20, help="How many misses to list.")
@json_option
def replay(
    model: Path, calls: tuple[Path, ...], output: Path | None, misses: int, as_json: bool
) -> None:
    """Read recorded calls again, and score them where they have labels.

    CALLS is JSON Lines with one call a line, or a call log. The labels of a log are what the
    server understood at the time, so its misses are what MODEL would change. Give the logs of all
    replicas together.
    """
    import msgspec

    from askwise.runtime.checking import blame
    from askwise.runtime.model import Model
    from askwise.runtime.output import protect, write
    from askwise.trainer.replay import Player, ReplayScore, read_recordings

    if output:
        protect(output, MARK, model, *calls)
    loaded = Model.load(model)
    player, score, results = Player(loaded), ReplayScore(loaded.catalogue), []
    files = ", ".join(map(str, calls))
    for number, call in enumerate(read_recordings(*calls), 1):
        name = call.call or str(number)
        with blame(f"{files}, call {name}"):
            turns = player.play(call)
        score.add(name, call.turns, turns)
        if output:
            results.append({"turns": turns})
    if output:
        write(output, MARK, msgspec.json.Encoder().encode_lines(results), private=True)
    if as_json:
        print_json({**score.summary(), "misses": msgspec.to_builtins(score.misses)})
    else:
        _report(score, misses)


def _report(score: ReplayScore, most: int) -> None:
    summary = score.summary()
    click.echo(f"Calls: {score.calls:,}. Turns: {score.turns:,}.")
    if score.with_acts:
        click.echo(f"Read as labelled: {summary['right']:.1%} of {score.with_acts:,} turns.")
        click.echo(
            f"With a wish that is not in the labels: {summary['false_wishes']:.1%}, "
            f"and {summary['silent_false_wishes']:.1%} with no doubt."
        )
    if score.with_goals:
        click.echo(f"Whole goal right: {summary['joint_goal']:.1%} of {score.with_goals:,} turns.")
    if listed := score.misses[:most]:
        rows = [(miss.call, miss.turn, miss.said, miss.expected, miss.got) for miss in listed]
        print_table(("Call", "Turn", "Said", "Labelled", "Read"), rows)
    if len(score.misses) > most:
        click.echo(f"And {len(score.misses) - most:,} more misses; --misses lists more.")
