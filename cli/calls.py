"""`askwise calls`"""

from __future__ import annotations

import codecs
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from askwise.cli._shared import FILE, json_option, print_json, print_table
from askwise.cli._terminal import plain

if TYPE_CHECKING:
    from askwise.runtime.calllog.summary import Summary

SHORT_ID = 12  # characters that tell a call from the others of its second


@click.command()
@click.argument("logs", metavar="[LOG]...", nargs=-1, type=FILE)
@click.option("--call", metavar="ID", help="Show one call's transcript. The ID's start will do.")
@click.option("--find", metavar="WORDS", help="List the calls that hold these words, or this date.")
@click.option(
    "--since",
    metavar="WHEN",
    help='Only calls from this date or time on, as in "2027-01-02 14:30", or of so many days.',
)
@click.option("--report", type=FILE, metavar="FILE.html", help="Also write an HTML page.")
@click.option("--picks", type=FILE, metavar="FILE.csv", help="Write the picks as CSV; - prints it.")
@click.option("--top", type=click.IntRange(1), default=15, help="Entries to show of long lists.")
@click.option(
    "--prune",
    type=click.FloatRange(0, 36500),
    metavar="DAYS",
    help="First erase the calls that are older than this, and their picks.",
)
@click.option("--undelivered-too", is_flag=True, help="Let --prune erase undelivered picks.")
@json_option
def calls(
    logs: tuple[Path, ...],
    call: str | None,
    find: str | None,
    since: str | None,
    report: Path | None,
    picks: Path | None,
    top: int,
    prune: float | None,
    undelivered_too: bool,
    as_json: bool,
) -> None:
    """Summarise logged calls, and show what to do next. LOG defaults to calls.db.

    Give the logs of all replicas together: a turn that is in two of them counts once.
    """
    from askwise.runtime import output
    from askwise.runtime.calllog.since import read_since

    logs = logs or (Path("calls.db"),)
    if sum(option is not None for option in (call, find, picks, prune)) > 1:
        raise click.UsageError("Give only one of --call, --find, --picks and --prune.")
    if picks and (report or as_json):
        raise click.UsageError("--picks writes CSV, so it takes neither --report nor --json.")
    if since is not None and (call is not None or prune is not None):
        raise click.UsageError("--since goes with neither --call nor --prune.")
    if report:
        output.protect(report, output.HTML, *logs)
    start = 0 if since is None else read_since(since, logs)
    if prune is not None:
        _prune(logs, prune, undelivered_too)

    if picks:
        _write_picks(logs, start, picks)
    elif call is not None:
        _show_call(logs, call, top, report, as_json)
    elif find is not None:
        _find_calls(logs, start, find, top, report, as_json)
    else:
        _summarize(logs, start, top, report, as_json)


def _prune(logs: Sequence[Path], days: float, undelivered_too: bool) -> None:
    from askwise.runtime.calllog.overview import counted
    from askwise.runtime.calllog.pruning import overdue_picks, prune_calls
    from askwise.runtime.calllog.reader import read_calls

    next(read_calls(*logs), None)  # nothing is erased unless every log opens
    for log in logs:
        erased = prune_calls(log, days, undelivered_too)
        click.echo(f"Erased {counted(erased, 'call')} from {log}.", err=True)
        if kept := overdue_picks(log, days):
            click.echo(
                f"Kept {counted(kept, 'call whose pick has', 'calls whose picks have')} not "
                "reached the webhook. To erase those too, add --undelivered-too.",
                err=True,
            )


def _write_picks(logs: Sequence[Path], since: float, target: Path) -> None:
    from askwise.runtime import output
    from askwise.runtime.calllog.reader import read_calls
    from askwise.runtime.picks import spreadsheet
    from askwise.runtime.picks.outbox import read_picks

    next(read_calls(*logs), None)  # a mistyped log is an error, not an empty list
    picks = [pick for pick in read_picks(*logs) if pick.time >= since]
    text = spreadsheet.as_csv(picks)
    if str(target) == "-":
        click.echo(text, nl=False)
    else:  # without the byte order mark, Excel would not read it as UTF-8
        mark = codecs.BOM_UTF8 + f'"{spreadsheet.HEADER[0]}"'.encode()
        output.write(target, mark, codecs.BOM_UTF8 + text.encode(), private=True)
    if not picks:
        click.echo("There are no picks. Only a server with --webhook takes them.", err=True)


def _show_call(logs: Sequence[Path], id: str, top: int, report: Path | None, as_json: bool) -> None:
    import msgspec

    from askwise.runtime.calllog import page
    from askwise.runtime.calllog.reader import read_calls

    found = list(page.transcripts(logs, prefix=id))
    if not found:
        raise ValueError(f"no call's ID starts with {id}")
    if len(found) > 1:
        choices = [f"  {each.call}  {each.began}  {plain(each.opening)}" for each in found[-top:]]
        more = [f"  and {len(found) - top:,} more"] if len(found) > top else []
        raise ValueError(
            "\n".join([f"{len(found):,} calls' IDs start with {id}:", *choices, *more])
        )

    (call,) = found
    heading = " ".join([f"Call {call.call}, {call.began}. {call.outcome}.", *call.notes])
    if report:
        _write_page(report, page.calls_page(found, heading))
    if as_json:
        print_json(msgspec.to_builtins(next(read_calls(*logs, prefix=id))))
        return
    click.echo(plain(heading))
    for turn in call.turns:
        if turn.number:
            click.echo(f"{click.style('Caller:', bold=True)} {plain(turn.words)}")
        for reading in turn.readings:
            click.secho(f"        {plain(reading)}", dim=True)
        click.echo(f"{click.style('System:', bold=True)} {plain(turn.say)}")
        if turn.slots:
            click.secho(f"        Wanted so far: {plain(', '.join(turn.slots))}", dim=True)


def _find_calls(
    logs: Sequence[Path], since: float, words: str, top: int, report: Path | None, as_json: bool
) -> None:
    from askwise.runtime.calllog import page
    from askwise.runtime.calllog.overview import counted

    found = [call for call in page.transcripts(logs, since=since) if call.mentions(words)]
    heading = f"{counted(len(found), 'call holds', 'calls hold')} “{words}”."
    if report:
        _write_page(report, page.calls_page(found, heading))
    if as_json:
        print_json({"calls": len(found), "found": [call.call for call in found]})
        return
    click.echo(heading)
    rows = [(call.call[:SHORT_ID], call.began, call.opening, call.outcome) for call in found[-top:]]
    if rows:
        print_table(("Call", "Began", "First words", "End"), (map(plain, row) for row in rows))
    _print_more(len(found) - top)


def _summarize(
    logs: Sequence[Path], since: float, top: int, report: Path | None, as_json: bool
) -> None:
    from askwise.runtime.calllog import overview, page
    from askwise.runtime.calllog.summary import summarize_calls

    summary = summarize_calls(*logs, since=since)
    if warning := overview.warning(summary):
        click.secho(f"Warning: {warning}", fg="yellow", err=True)
    if report:
        _write_page(report, page.summary_page(logs, summary, top))
    if as_json:
        print_json(overview.as_dict(summary, top))
    else:
        _print_summary(summary, top)


def _print_summary(summary: Summary, top: int) -> None:
    from askwise.runtime.calllog import overview

    click.echo("\n".join(map(plain, overview.conclusion(summary))))
    if summary.calls:
        click.echo(overview.period(summary))
        figures = overview.figures(summary)
        print_table(list(figures), [list(figures.values())])
    sections = overview.sections(summary, top)
    for section in sections:
        click.secho(section.title, bold=True)
        click.echo(f"  {'Calls':>7}  Latest")
        for line in section.lines:
            click.echo(f"  {len(line.calls):>7,}  {line.calls[-1][:SHORT_ID]}  {plain(line.text)}")
            for advice in [line.fix.advice, *line.fix.toml.splitlines()] if line.fix else []:
                click.secho(" " * 27 + plain(advice), dim=True)
        _print_more(section.more)
        click.echo()
    if any(section.lines[0].fix for section in sections):
        click.echo(overview.HOW_TO_FIX)
    if sections:
        click.echo("To read a call, add --call ID. To search the calls, add --find WORDS.")


def _print_more(count: int) -> None:
    if count > 0:
        click.echo(f"  and {count:,} more, which a larger --top shows")


def _write_page(path: Path, page: str) -> None:
    from askwise.runtime import output

    output.write(path, output.HTML, page.encode(), private=True)
