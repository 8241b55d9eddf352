"""What logged calls add up to: how they ended, and what the shop could do better."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import DecodeError

from askwise.runtime.calllog.corrections import Mishearing, mishearings
from askwise.runtime.calllog.demand import unmet_wishes
from askwise.runtime.calllog.leaving import point_of_leaving
from askwise.runtime.calllog.reader import CALL, read_glossaries, read_records
from askwise.runtime.calllog.records import Glossary
from askwise.runtime.calllog.steps import COLUMNS, CallStep, decode_steps
from askwise.runtime.calllog.unknown_words import Clue, taught_words, unknowns
from askwise.runtime.dialogue.acts import CALLER
from askwise.runtime.picks.outbox import StoredPick, read_picks

QUIET_SECONDS = 300  # a call with no ending and no turn for this long has been left


class Tally(dict[str, list[str]]):
    """For each line of a report, the IDs of its calls, oldest first. A call counts once."""

    def add(self, line: str, call: str) -> None:
        calls = self.setdefault(line, [])
        if call not in calls[-1:]:
            calls.append(call)

    def ranked(self) -> list[tuple[str, list[str]]]:
        return sorted(self.items(), key=lambda entry: (-len(entry[1]), entry[0]))


@dataclass
class Summary:
    calls: int = 0
    turns: int = 0  # caller turns in all
    silences: int = 0  # turns with nothing heard
    failures: int = 0  # turns with something heard, and nothing understood
    offers: int = 0  # calls that reached one
    choices: int = 0  # calls that ended with a row chosen, be it before a transfer
    in_progress: int = 0  # calls that may still be going on
    partial: int = 0  # calls with some turns in a log that was not read
    since: float = 0  # the Unix time before which calls were left out
    first: float | None = None  # when the first call began, in Unix time
    last: float | None = None
    glossary: Glossary = field(default_factory=Glossary)  # of the latest call's model
    models: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)  # caller turns -> calls
    heard: Counter[str] = field(default_factory=Counter)  # slot -> values heard for it
    misheard: defaultdict[Mishearing, list[str]] = field(default_factory=lambda: defaultdict(list))
    endings: Tally = field(default_factory=Tally)  # by outcome
    hang_ups: Tally = field(default_factory=Tally)  # by the prompt at which the caller gave up
    no_stock: Tally = field(default_factory=Tally)
    unknown_wishes: Tally = field(default_factory=Tally)
    not_understood: Tally = field(default_factory=Tally)  # whole answers, and words within them
    questions: Tally = field(default_factory=Tally)  # that got no answer
    taught: Tally = field(default_factory=Tally)  # of those three, what the latest model knows
    taught_in_vain: set[str] = field(default_factory=set)  # a model that had them failed on them
    clues: defaultdict[str, Counter[Clue]] = field(default_factory=lambda: defaultdict(Counter))
    picks: list[StoredPick] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)  # of every call, oldest first

    @property
    def outcomes(self) -> Counter[str]:
        return Counter({outcome: len(calls) for outcome, calls in self.endings.items()})

    @property
    def undelivered(self) -> list[StoredPick]:
        return [pick for pick in self.picks if not pick.delivered]


def summarize_calls(*paths: str | Path, since: float = 0) -> Summary:
    """Summarise one log or several, in one pass.

    Calls that began before the Unix time `since` are left out, but no undelivered pick is.
    """
    picks = [pick for pick in read_picks(*paths) if pick.time >= since or not pick.delivered]
    summary = Summary(since=since, picks=picks)
    try:
        glossaries = read_glossaries(*paths)
        for line, replaced, hung_up in read_records(paths, COLUMNS, since=since):
            call, steps = line[0][CALL], decode_steps(line)
            summary.glossary = glossaries.get(steps[-1].model, summary.glossary)
            summary.turns += len(replaced)
            _count_turns(summary, call, steps)
            _count_ending(summary, call, steps, hung_up)
            _count_findings(summary, call, steps)
    except DecodeError as error:
        raise ValueError(f"the call log is damaged: {error}") from error
    _set_aside_taught(summary)
    return summary


def _count_turns(summary: Summary, call: str, steps: Sequence[CallStep]) -> None:
    answers = steps[1:] if steps[0].number == 0 else steps
    summary.calls += 1
    summary.ids.append(call)
    summary.turns += len(answers)
    summary.lengths[len(answers)] += 1
    summary.models[steps[-1].model] += 1
    summary.first = summary.first or steps[0].time
    summary.last = max(summary.last or 0, steps[-1].time)
    for step in answers:
        for act in step.acts:
            if act.type == "inform" and act.slot and act.slot != CALLER:
                summary.heard[act.slot] += 1
        if not step.acts and step.act.note != "interrupted":
            summary.failures += step.heard
            summary.silences += not step.heard


def _count_ending(summary: Summary, call: str, steps: Sequence[CallStep], hung_up: bool) -> None:
    last = steps[-1]
    summary.endings.add(ending(last.outcome, hung_up), call)
    summary.offers += any(step.outcome in ("offered", "selected") for step in steps)
    summary.choices += last.outcome == "selected" or last.act.note == "selected"
    if len(steps) != last.number + 1:
        summary.partial += 1
        return

    heard: Sequence[CallStep] = ()  # up to the prompt at which the caller gave up, if they did
    if last.done:
        in_vain = last.outcome in ("bye", "gave_up")
        handed_over = last.outcome == "transferred" and last.act.note == "giving_up"
        heard = steps[:-1] if in_vain or handed_over else ()
    elif not hung_up and last.time > time.time() - QUIET_SECONDS:
        summary.in_progress += 1
    elif last.outcome != "selected" or (last.act.question or last.act).slot == CALLER:
        heard = steps
    if heard:
        summary.hang_ups.add(point_of_leaving(heard, summary.glossary), call)


def _count_findings(summary: Summary, call: str, steps: Sequence[CallStep]) -> None:
    misheard = mishearings(steps)
    for mishearing in misheard:
        summary.misheard[mishearing].append(call)
    for wishes in unmet_wishes(steps, misheard, summary.glossary):
        summary.no_stock.add(wishes, call)
    tallies = {
        "word": summary.not_understood,
        "wish": summary.unknown_wishes,
        "question": summary.questions,
    }
    for kind, text, clue in unknowns(steps, summary.glossary):
        if text:
            tallies[kind].add(text, call)
        if text in taught_words(summary.glossary.taught):
            summary.taught_in_vain.add(text)
        if clue:
            summary.clues[text][clue] += 1


def _set_aside_taught(summary: Summary) -> None:
    """What the owner has since taught the model needs no fix, unless it went on failing."""
    for text in taught_words(summary.glossary.taught) - summary.taught_in_vain:
        tallies = summary.unknown_wishes, summary.questions, summary.not_understood
        for call in sorted(call for tally in tallies for call in tally.pop(text, ())):
            summary.taught.add(text, call)


def ending(outcome: str, hung_up: bool) -> str:
    """The outcome of a call whose last turn had this one."""
    if outcome != "searching":
        return outcome
    return "hung_up" if hung_up else "unfinished"
