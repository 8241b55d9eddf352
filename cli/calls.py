"""`askwise calls`"""

from __future__ import annotations

import re
from itertools import islice
from pathlib import Path

import click

from askwise.cli._shared import FILE, json_option, print_json, print_table

CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # callers' words must not drive a terminal


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True, type=FILE)
@click.option("--call", metavar="ID", help="Show one call's transcript. The ID's start will do.")
@click.option("--report", type=FILE, metavar="FILE.html", help="Also write an HTML report.")
@click.option("--top", type=click.IntRange(1), default=15, help="Entries to show of long lists.")
@click.option(
    "--prune",
    type=click.FloatRange(0, 36500),
    metavar="DAYS",
    help="First erase the calls that are older than this.",
)
@json_option
def calls(
    logs: tuple[Path, ...],
    call: str | None,
    report: Path | None,
    top: int,
    prune: float | None,
    as_json: bool,
) -> None:
    """Summarise logged calls.

    Give the logs of all replicas together: a turn that is in two of them counts once.
    """
    import msgspec

    from askwise.runtime import output
    from askwise.runtime.calllog import page as views
    from askwise.runtime.server import prune_calls, read_calls, summarize_calls

    if report:
        output.protect(report, output.HTML, *logs)
    if prune is not None and call:
        raise click.UsageError("Give --prune or --call, not both.")
    next(read_calls(*logs), None)  # nothing is erased unless every log opens
    if prune is not None:
        for log in logs:
            click.echo(f"Erased {prune_calls(log, prune):,} calls from {log}.", err=True)
    if call:
        found = list(islice(read_calls(*logs, prefix=call), 2))
        if len(found) != 1:
            raise ValueError(f"{'more than one' if found else 'no'} call's ID starts with {call}")
        result, tables = msgspec.to_builtins(found[0]), [views.transcript(found[0])]
        note, figures = "", {}
    else:
        summary = summarize_calls(*logs)
        result, tables = views.as_dict(summary, top), views.tables(summary, top)
        note, figures = views.period(summary), views.headline(summary)
    if report:
        page = views.as_page("askwise calls", note, figures, tables)
        output.write(report, output.HTML, page.encode(), private=True)
    if as_json:
        print_json(result)
        return
    click.echo(note or tables[0].note)
    if figures:
        print_table(list(figures), [list(figures.values())])
    for table in tables:
        if table.rows:
            rows = ([CONTROLS.sub("\ufffd", cell) for cell in row] for row in table.rows)
            print_table(table.header, rows, table.title)
