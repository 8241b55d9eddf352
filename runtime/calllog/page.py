"""The calls page: what to do next, with the calls behind each line."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from askwise.runtime.calllog import overview
from askwise.runtime.calllog.reader import read_calls, read_glossaries
from askwise.runtime.calllog.records import Glossary
from askwise.runtime.calllog.summary import Summary
from askwise.runtime.calllog.transcript import CallTranscript, transcribe
from askwise.runtime.report import render

MOST_CALLS = 1000  # the latest calls on a page, besides those that its lines name


def transcripts(
    logs: Sequence[Path], prefix: str = "", among: Collection[str] | None = None, since: float = 0
) -> Iterator[CallTranscript]:
    """Each call in its own model's words, oldest first."""
    glossaries = read_glossaries(*logs)
    for call in read_calls(*logs, prefix=prefix, among=among, since=since):
        yield transcribe(call, glossaries.get(call.turns[-1].model, Glossary()))


def summary_page(logs: Sequence[Path], summary: Summary, top: int) -> str:
    sections = overview.sections(summary, top)
    shown = set(summary.ids[-MOST_CALLS:])
    for section in sections:
        for line in section.lines:
            shown.update(line.calls[-overview.LINKED :])
    calls = {call.call: call for call in transcripts(logs, among=shown)}
    return render(
        __package__,
        "summary.html",
        period=overview.period(summary),
        sentences=overview.conclusion(summary),
        warning=overview.warning(summary),
        figures=overview.figures(summary),
        sections=sections,
        how_to_fix=overview.HOW_TO_FIX,
        linked=overview.LINKED,
        calls=calls,
        left_out=summary.calls - len(calls),
        counted=overview.counted,
    )


def calls_page(calls: Sequence[CallTranscript], heading: str) -> str:
    """Only these calls, as for `--call` and `--find`."""
    latest = {call.call: call for call in calls[-MOST_CALLS:]}
    left_out = len(calls) - len(latest)
    return render(__package__, "calls.html", heading=heading, calls=latest, left_out=left_out)
