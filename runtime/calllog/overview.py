"""A summary laid out for people, as a conclusion and sections, and for programs, as JSON."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from askwise.runtime.calllog.summary import Summary, Tally
from askwise.runtime.calllog.transcript import OUTCOMES
from askwise.runtime.calllog.unknown_words import Fix, fix_for_question, fix_for_word

LINKED = 20  # the latest calls that a line names
HOW_TO_FIX = (
    "Add a fix to your task file, under its [heading] if that is there already. Then run "
    "“askwise restock MODEL task.toml”. Running servers take it up within seconds."
)


class Finding(NamedTuple):
    text: str
    calls: Sequence[str]  # their IDs, oldest first
    fix: Fix | None = None


class Section(NamedTuple):
    title: str
    note: str
    lines: list[Finding]
    more: int  # lines that were left out


def conclusion(summary: Summary) -> list[str]:
    """How the calls went and what to do first, in a few sentences."""
    sentences = []
    if summary.undelivered:
        waiting = counted(len(summary.undelivered), "pick has", "picks have")
        sentences.append(f"{waiting} not reached your webhook.")
    if not summary.calls:
        return [*sentences, "No calls since then." if summary.since else "No calls yet."]

    chose = summary.choices
    sentences.append(f"Of {counted(summary.calls, 'call')}, {chose:,} ended with a choice.")
    candidates = [
        (len(calls), f"{advice.format(text)} ({counted(len(calls), 'call')}).")
        for tally, advice in (
            (summary.no_stock, "The search that most often found nothing is “{}”"),
            (summary.unknown_wishes, "The commonest wish that your table lacks is “{}”"),
            (summary.questions, "The first question to add an answer for is “{}”"),
            (summary.not_understood, "The first words to teach it are “{}”"),
        )
        for text, calls in tally.ranked()[:1]
    ]
    candidates.sort(key=lambda candidate: -candidate[0])
    return sentences + [sentence for _, sentence in candidates[:2]]


def warning(summary: Summary) -> str | None:
    if not summary.partial:
        return None
    calls = counted(summary.partial, "call has", "calls have")
    return (
        f"{calls} turns in a log that was not read, so these figures are not reliable. "
        "Give the logs of all replicas, and any rotated log, together."
    )


def period(summary: Summary) -> str:
    if summary.first is None or summary.last is None:
        return ""
    moment = summary.glossary.moment
    going_on = f"; {summary.in_progress:,} may still be in progress" if summary.in_progress else ""
    return f"Calls from {moment(summary.first)} to {moment(summary.last)}{going_on}."


def figures(summary: Summary) -> dict[str, str]:
    return {
        "Calls": f"{summary.calls:,}",
        "Caller turns": f"{summary.turns:,}",
        "Reached an offer": _share(summary.offers, summary.calls),
        "Chose one": _share(summary.choices, summary.calls),
        "Not understood": _share(summary.failures, summary.turns),
        "Silent turns": _share(summary.silences, summary.turns),
    }


def sections(summary: Summary, top: int) -> list[Section]:
    """The sections that have anything in them, most pressing first, each cut to `top` lines."""

    def teach(word: str) -> Fix:
        return fix_for_word(word, summary.clues[word], summary.glossary)

    def section(
        title: str, note: str, tally: Tally, fix: Callable[[str], Fix] | None = None
    ) -> Section:
        shown = tally.ranked()[:top]
        lines = [Finding(text, calls, fix(text) if fix else None) for text, calls in shown]
        return Section(title, note, lines, len(tally) - len(lines))

    endings = Tally({OUTCOMES.get(name, name): calls for name, calls in summary.endings.items()})
    everything = [
        section(
            "Picks that have not been delivered",
            "A server with the webhook keeps trying. “askwise calls --picks picks.csv” lists them.",
            _undelivered(summary),
        ),
        section(
            "Wanted, and not in stock",
            "Searches that no row met, and things that your table does not list at all.",
            _wanted(summary),
        ),
        section(
            "Wishes that your table says nothing about",
            "If one of these is another word for something that you have, teach it.",
            summary.unknown_wishes,
            teach,
        ),
        section(
            "Questions that got no answer",
            "Give your own answer, and callers will hear it at any point of a call.",
            summary.questions,
            fix_for_question,
        ),
        section(
            "Words that were not understood",
            "Whole answers, and words that were skipped within an answer.",
            summary.not_understood,
            teach,
        ),
        section(
            "Already taught",
            "These failed in earlier calls. The model of the latest call has them.",
            summary.taught,
        ),
        section(
            "Where callers gave up",
            "The last prompt before a hang-up, or before the end of a call that had no offer.",
            summary.hang_ups,
        ),
        section(
            "Probably misheard",
            "Values that the caller then corrected. Some are changes of mind.",
            _misheard(summary),
        ),
        section("How calls ended", "Every call is on one of these lines.", endings),
    ]
    return [section for section in everything if section.lines]


def as_dict(summary: Summary, top: int) -> dict[str, Any]:
    tallies = {
        "hang_ups": summary.hang_ups.ranked(),
        "no_stock": summary.no_stock.ranked()[:top],
        "unknown_wishes": summary.unknown_wishes.ranked()[:top],
        "questions": summary.questions.ranked()[:top],
        "not_understood": summary.not_understood.ranked()[:top],
        "taught": summary.taught.ranked()[:top],
    }
    misheard = Counter({mishearing: len(calls) for mishearing, calls in summary.misheard.items()})
    corrected = Counter(mishearing.slot for mishearing in misheard.elements())
    return {
        "calls": summary.calls,
        "turns": summary.turns,
        "silences": summary.silences,
        "in_progress": summary.in_progress,
        "partial": summary.partial,
        "first": summary.first,
        "last": summary.last,
        "models": summary.models,
        "outcomes": summary.outcomes,
        "offers": summary.offers,
        "choices": summary.choices,
        "lengths": dict(sorted(summary.lengths.items())),
        "picks": len(summary.picks),
        "undelivered_picks": len(summary.undelivered),
        **{name: {text: len(calls) for text, calls in lines} for name, lines in tallies.items()},
        "examples": {
            name: {text: calls[-LINKED:] for text, calls in lines}
            for name, lines in tallies.items()
        },
        "misheard_slots": {
            slot: {"heard": heard, "corrected": corrected[slot]}
            for slot, heard in summary.heard.items()
        },
        "misheard_values": [
            {"slot": slot, "heard": heard, "meant": meant or None, "count": count}
            for (slot, heard, meant), count in misheard.most_common(top)
        ],
        "latest": summary.ids[::-1][:top],
    }


def counted(count: int, one: str, several: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def _wanted(summary: Summary) -> Tally:
    unlisted = {f"{wish} (not listed)": calls for wish, calls in summary.unknown_wishes.items()}
    return Tally(summary.no_stock | unlisted)


def _undelivered(summary: Summary) -> Tally:
    tally = Tally()
    for pick in summary.undelivered:
        cause = pick.error or "no attempt has finished yet"
        tally.add(cause[0].upper() + cause[1:], pick.call)
    return tally


def _misheard(summary: Summary) -> Tally:
    tally = Tally()
    for (slot, heard, meant), calls in summary.misheard.items():
        outcome = f"corrected to {meant}" if meant else "denied"
        for call in calls:
            tally.add(f"{summary.glossary.label(slot)}: heard {heard}, {outcome}", call)
    return tally


def _share(part: int, whole: int) -> str:
    return f"{part / (whole or 1):.0%}"
