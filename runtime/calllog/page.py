"""A summary or a call laid out for people and programs: as tables, as JSON and as a page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from askwise.runtime import report
from askwise.runtime.calllog.records import LoggedCall
from askwise.runtime.calllog.summary import Summary
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis

OUTCOMES = {
    "selected": "chose a row",
    "offered": "heard an offer",
    "bye": "said goodbye before an offer",
    "hung_up": "hung up before an offer",
    "unfinished": "left before an offer, or still talking",
    "transferred": "went to an operator",
    "gave_up": "were given up on",
}


class Table(NamedTuple):
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    bars: Sequence[float] = ()
    wide: bool = False


def headline(summary: Summary) -> dict[str, str]:
    offered = summary.outcomes["offered"] + summary.outcomes["selected"]
    return {
        "Calls": f"{summary.calls:,}",
        "Caller turns": f"{summary.turns:,}",
        "Turns a call": f"{summary.turns / (summary.calls or 1):.1f}",
        "Reached an offer": _share(offered, summary.calls),
        "Not understood": _share(summary.not_understood.total(), summary.turns),
        "Silent turns": _share(summary.silences, summary.turns),
    }


def period(summary: Summary) -> str:
    if summary.first is None or summary.last is None:
        return "No calls yet."
    return f"{_moment(summary.first)} to {_moment(summary.last)}; model {', '.join(summary.models)}"


def tables(summary: Summary, top: int) -> list[Table]:
    """The summary's tables, with the `top` commonest entries of the long ones."""
    outcomes = [(OUTCOMES.get(name, name), n) for name, n in summary.outcomes.most_common()]
    lengths = Counter[str]()
    for turns, calls in sorted(summary.lengths.items()):
        lengths[str(turns) if turns < 15 else "15 or more"] += calls
    slots = _misheard_slots(summary).most_common()
    values = summary.misheard.most_common(top)
    return [
        _counts("Outcomes", "How each call ended.", "Callers who", outcomes, summary.calls),
        _counts("Length", "Caller turns in a call.", "Turns", [*lengths.items()], summary.calls),
        _counts(
            "Where callers hang up",
            "The last prompt of calls that were not brought to a close.",
            "Prompt",
            summary.hang_ups.most_common(top),
            summary.calls,
        ),
        Table(
            "Misheard slots",
            "How often the caller corrected a value that was heard.",
            ("Slot", "Heard", "Corrected", "Share"),
            [
                (slot, f"{summary.heard[slot]:,}", f"{n:,}", _share(n, summary.heard[slot]))
                for slot, n in slots
            ],
            [n / summary.heard[slot] for slot, n in slots],
        ),
        Table(
            "Misheard values",
            "What was heard, and what the caller gave in its place.",
            ("Slot", "Heard", "Corrected to", "Times"),
            [(slot, heard, meant or "?", f"{n:,}") for (slot, heard, meant), n in values],
            [n for _, n in values],
        ),
        _counts(
            "Words not understood",
            "Add those that name a value to the task file, as synonyms.",
            "Words",
            summary.not_understood.most_common(top),
            summary.turns,
            "Turns",
        ),
        _counts(
            "Searches with no stock",
            "What callers wanted and no row had.",
            "Search",
            summary.no_stock.most_common(top),
            summary.calls,
        )._replace(wide=True),
        Table("Latest calls", "To read one: --call ID.", ("ID",), [(c,) for c in summary.latest]),
    ]


def as_dict(summary: Summary, top: int) -> dict[str, Any]:
    corrected = _misheard_slots(summary)
    return {
        "calls": summary.calls,
        "turns": summary.turns,
        "silences": summary.silences,
        "first": summary.first,
        "last": summary.last,
        "models": summary.models,
        "outcomes": summary.outcomes,
        "lengths": dict(sorted(summary.lengths.items())),
        "hang_ups": dict(summary.hang_ups.most_common()),
        "misheard_slots": {
            slot: {"heard": heard, "corrected": corrected[slot]}
            for slot, heard in summary.heard.items()
        },
        "misheard_values": [
            {"slot": slot, "heard": heard, "meant": meant or None, "count": count}
            for (slot, heard, meant), count in summary.misheard.most_common(top)
        ],
        "not_understood": dict(summary.not_understood.most_common(top)),
        "no_stock": dict(summary.no_stock.most_common(top)),
        "latest": summary.latest,
    }


def transcript(call: LoggedCall) -> Table:
    rows = [
        (
            str(turn.number),
            "\n".join(map(_hypothesis, turn.hypotheses)) or ("(nothing)" if turn.number else ""),
            turn.say,
            "\n".join(f"{name}: {slot.value} ({slot.level})" for name, slot in turn.slots.items()),
        )
        for turn in call.turns
    ]
    facts = [_moment(call.turns[0].time), f"model {call.turns[-1].model}", call.outcome]
    if call.hung_up:
        facts.append("the caller hung up")
    if call.replaced:
        facts.append(f"{len(call.replaced)} more answered, then replaced by the client")
    if not call.whole:
        facts.append("the missing turns are in another log")
    return Table(f"Call {call.call}", "; ".join(facts), ("Turn", "Heard", "Said", "Slots"), rows)


def as_page(title: str, note: str, figures: Mapping[str, str], parts: Sequence[Table]) -> str:
    cards = (
        report.section(title, note, report.table(header, rows, bars), wide=wide)
        for title, note, header, rows, bars, wide in parts
    )
    return report.page(title, note, *[report.figures(figures)] * bool(figures), *cards)


def _counts(
    title: str,
    note: str,
    label: str,
    counts: Sequence[tuple[str, int]],
    total: int,
    unit: str = "Calls",
) -> Table:
    rows = [(name, f"{count:,}", _share(count, total)) for name, count in counts]
    return Table(title, note, (label, unit, "Share"), rows, [count for _, count in counts])


def _misheard_slots(summary: Summary) -> Counter[str]:
    slots = Counter[str]()
    for (slot, _, _), count in summary.misheard.items():
        slots[slot] += count
    return slots


def _hypothesis(entry: Hypothesis) -> str:
    words = entry.text or entry.keys
    acts = ", ".join(map(_act, entry.acts or ())) or "not understood"
    return (f"“{words}” → " if words else "") + f"{acts} @{entry.confidence:.2f}"


def _act(act: CallerAct) -> str:
    parts = (act.type, act.slot, act.op, act.value, act.index)
    return " ".join(str(part) for part in parts if part is not None)


def _share(part: int, whole: int) -> str:
    return f"{part / (whole or 1):.1%}"


def _moment(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC"
