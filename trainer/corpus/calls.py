"""The recogniser and the callers behind a call log, learned with no transcription."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from askwise.database.catalogue import Catalogue
from askwise.runtime.server.log import read_calls
from askwise.runtime.server.records import Act, LoggedCall, LoggedTurn
from askwise.runtime.settings import Caller, Errors, Recognizer
from askwise.trainer.corpus.calibration import QUANTILES
from askwise.trainer.corpus.evidence import (
    NBEST,
    Options,
    assent,
    evidence,
    searching,
)
from askwise.trainer.corpus.explanations import DEFAULTS
from askwise.trainer.corpus.inference import STRENGTH, Inference, confidences, infer

MOST_CALLS = 10_000  # the latest are used: more would add little, and older ones may be stale
FEWEST_CALLS = 50  # so few say less than the default's wide family of recognisers and callers
PATIENCE = 5, 60  # turns: a policy trained for less would only learn to guess


class Lessons(NamedTuple):
    """What a log teaches. A setting that it cannot tell is left unset."""

    recognizer: Recognizer
    caller: Caller
    trust: float  # the share of training to do in this world, the rest being in the default one
    calls: int  # that were learned from
    lines: list[str]  # for the user


class Estimates:
    """EM's chances and expected counts, by name."""

    def __init__(self, inference: Inference) -> None:
        found = inference.chances
        self.own: dict[tuple[Hashable, Hashable, str | None], float] = {}
        self.counts: dict[Hashable, dict[Hashable, float]] = defaultdict(lambda: defaultdict(float))
        for event, chance, count in zip(found.events, found.chances, found.counts, strict=True):
            self.own[event.name, event.outcome, event.slot] = float(chance)
            self.counts[event.name][event.outcome] += float(count)

    def trials(self, name: Hashable) -> float:
        return sum(self.counts[name].values())

    def chance(self, name: str, outcome: Hashable = True, slot: str | None = None) -> float:
        count = self.counts[name][outcome] + STRENGTH * DEFAULTS[name][outcome]
        return round(self.own.get((name, outcome, slot), count / (self.trials(name) + STRENGTH)), 4)

    def errors(self, name: str, slot: str | None, insertion: float) -> Errors:
        return Errors(
            substitution=self.chance(name, "substitution", slot),
            deletion=self.chance(name, "deletion", slot),
            insertion=round(insertion, 4),
        )


def learn_from_calls(paths: Sequence[str | Path], catalogue: Catalogue) -> Lessons:
    """Fit the recogniser and the callers to the calls in some logs."""
    return learn_from(read_calls(*paths), catalogue)


def learn_from(logged: Iterable[LoggedCall], catalogue: Catalogue) -> Lessons:
    kept: deque[LoggedCall] = deque(maxlen=MOST_CALLS)
    total = 0
    for call in logged:
        total += 1
        heard = [turn.heard for _, turn in searching(call)]
        stayed = len(heard) > 1 or call.outcome in ("offered", "selected")
        if stayed and any(heard):  # not a wrong number or a dead line
            kept.append(call)
    searches = [list(searching(call)) for call in kept]
    replies = [pair for turns in searches for pair in turns]
    check_table(replies, catalogue)
    which = "are the latest, and enough" if len(kept) == MOST_CALLS else "can be learned from"
    heading = f"{len(kept):,} of {total:,} logged calls {which}."
    if len(kept) <= FEWEST_CALLS:
        line = f"It takes more than {FEWEST_CALLS} to improve on the default, so that stands."
        return Lessons(Recognizer(), Caller(), 0.0, len(kept), [f"{heading} {line}"])

    slots = [Options(column) for column in catalogue.slots]
    calls = [[list(evidence(turns, slot)) for slot in slots] for turns in searches]
    inference = infer(calls, slots)
    recognizer = fit_recognizer(inference, slots, replies, confidences(calls))
    caller = fit_caller(inference, len(slots), len(replies) - len(kept), patience(kept))
    trust = 1 - FEWEST_CALLS / len(kept)
    return Lessons(recognizer, caller, trust, len(kept), [heading, *tell(recognizer, caller)])


def check_table(replies: Sequence[tuple[Act, LoggedTurn]], catalogue: Catalogue) -> None:
    """Refuse another table's log. A column or two may have gone since the calls were taken."""
    slots = {column.name for column in catalogue.slots}
    asked = Counter(act.slot for act, _ in replies if act.slot)
    lacking = Counter({slot: count for slot, count in asked.items() if slot not in slots})
    if lacking.total() > asked.total() / 2:
        raise ValueError(
            f"the logged calls ask about {', '.join(sorted(lacking))}, which this table does not; "
            "give the table and the slots that they were about"
        )


def fit_recognizer(
    inference: Inference,
    slots: Sequence[Options],
    replies: Sequence[tuple[Act, LoggedTurn]],
    scores: dict[int, list[float]],
) -> Recognizer:
    found = Estimates(inference)
    names = [slot.column.name for slot in slots]
    errors = {n: found.errors("value", n, found.chance("insertion", True, n)) for n in names}
    unasked = [
        assent(turn.heard) for act, turn in replies if act.type in ("greet", "ask") and not act.echo
    ]
    for word in "yes", "no":
        insertion = unasked.count(word) / (len(unasked) + STRENGTH)
        errors[f"@{word}"] = found.errors("assent", f"@{word}", insertion)
    general = found.errors("value", None, min(1, sum(e.insertion or 0 for e in errors.values())))

    def quantiles(right: bool) -> tuple[float, ...] | None:
        """Of a lone concept's confidence: each score counts by its chance of being right."""
        if len(scores[1]) < FEWEST_CALLS:
            return None
        bins, name = inference.edges[1].searchsorted(scores[1]), ("confidence", right, 1)
        weights = [found.own.get((name, n, None), 0) for n in range(bins.max() + 1)]
        each = np.array(weights)[bins] / np.bincount(bins)[bins]
        places = np.clip(QUANTILES, 0.01, 0.99)
        return tuple(np.quantile(scores[1], places, weights=each, method="inverted_cdf").tolist())

    lengths = [len(turn.hypotheses) for _, turn in replies]
    one, two = (float(np.mean(scores[n] or [1])) for n in (1, 2))
    return Recognizer(
        substitution=general.substitution,
        deletion=general.deletion,
        insertion=general.insertion,
        right=quantiles(True),
        wrong=quantiles(False),
        slots=errors,
        nbest=int(np.clip(np.quantile(lengths, 0.95), 1, NBEST)),
        recovery=found.chance("recovery"),
        confusion=confusion(found, slots),
        product=abs(two - one**2) < abs(two - one) if scores[2] else None,
    )


def confusion(found: Estimates, slots: Sequence[Options]) -> float | None:
    """From how much more often than by chance two substitutions of one value are the same."""
    pairs = same = by_chance = 0.0
    for slot in (slot for slot in slots if len(slot.options) > 3):
        for wish in range(len(slot.options)):
            counts = np.array(list(found.counts["mistake", slot.column.name, wish].values()))
            both = max(counts.sum() * (counts.sum() - 1), 0)
            pairs, by_chance = pairs + both, by_chance + both / len(slot.options)
            same += np.maximum(counts * (counts - 1), 0).sum()
    if pairs - by_chance < 100:
        return None
    return round(math.sqrt(np.clip((same - by_chance) / (pairs - by_chance), 0, 1)), 4)


def fit_caller(inference: Inference, slots: int, later: int, patience: int | None) -> Caller:
    """Put EM's chances, which are for each slot, in the terms of the simulated caller.

    That caller has at least one wish, and says up to three in a turn. `later` is the number of
    turns after the openings.
    """
    found, goals = Estimates(inference), inference.goals
    dont_care = min(goals.dont_care * slots / max(slots - 1, 1), 1)
    wishes = slots * (1 - goals.dont_care)
    rng = np.random.default_rng(0)
    held, luck = 1 + rng.binomial(slots - 1, 1 - dont_care, 10_000), rng.random((3, 10_000))
    grid = np.linspace(0, 1, 21)
    said = [np.minimum((luck < chance).sum(0), held).mean() for chance in grid]
    untold = max(found.trials("volunteer") / max(later, 1), 1e-3)  # wishes, at a turn
    return Caller(
        dont_care=round(dont_care, 4),
        altered=round(min(goals.stray * wishes, 1), 4) if goals.whole else None,
        opening=round(float(np.interp(found.chance("opening") * wishes, said, grid)), 4),
        volunteer=round(min(found.chance("volunteer") * untold / -math.expm1(-untold), 1), 4),
        answer=found.chance("answer"),
        correct=found.chance("correct"),
        relax=found.chance("relax"),
        patience=patience,
    )


def patience(calls: Iterable[LoggedCall]) -> int | None:
    """The turn by which half of the callers still waiting for an offer hang up (Kaplan-Meier)."""
    lengths: Counter[int] = Counter()
    left: Counter[int] = Counter()
    for call in calls:
        waiting = [turn for turn in call.turns if turn.outcome == "searching"]
        last = waiting[-1] if waiting else call.turns[0]
        lengths[last.number] += 1
        left[last.number] += last is call.turns[-1] and last.act.type != "no_match"
    staying, remaining = 1.0, lengths.total()
    for number in sorted(lengths):
        staying *= 1 - left[number] / remaining
        if staying < 0.5 and remaining >= 10:
            return int(np.clip(number, *PATIENCE))
        remaining -= lengths[number]
    return None


def tell(recognizer: Recognizer, caller: Caller) -> Iterator[str]:
    yield (
        f"The recogniser swaps {recognizer.substitution:.0%} of values for others, and makes "
        f"something up in {recognizer.insertion:.0%} of turns."
    )
    lost = 1 - (caller.answer or 0) * (1 - (recognizer.deletion or 0))
    yield f"{lost:.0%} of answers are lost, or never given."
    swaps = {name: e.substitution or 0 for name, e in recognizer.slots.items() if name[0] != "@"}
    worst, best = max(swaps, key=swaps.__getitem__), min(swaps, key=swaps.__getitem__)
    if worst != best:
        yield f"It swaps {worst} most ({swaps[worst]:.0%}) and {best} least ({swaps[best]:.0%})."
    if recognizer.right and recognizer.wrong:
        right, wrong = np.mean(recognizer.right), np.mean(recognizer.wrong)
        yield f"Its confidence averages {right:.2f} when it is right and {wrong:.2f} when wrong."
    if recognizer.nbest != 1:
        yield f"{recognizer.recovery:.0%} of what it misses is lower in the N-best list."
    yield (
        f"Callers have no wish for {caller.dont_care:.0%} of slots, and correct "
        f"{caller.correct:.0%} of the wrong values that they hear."
    )
    if caller.patience:
        yield f"They hang up if there is no offer after about {caller.patience} turns."
