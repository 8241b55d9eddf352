"""What an N-best list means, taken as a whole.

The search weighs wishes itself. This decides what kind of turn it is, and how far a command or a
pick can be trusted.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress

from msgspec import Struct
from msgspec.structs import replace

from askwise.runtime.dialogue.acts import WISHES, CallerAct, Hypothesis
from askwise.runtime.dialogue.thresholds import (
    ANSWERED_FROM,
    CERTAIN_FROM,
    NOISE_SHARE,
    RIVAL_CHANCE,
    RIVAL_SHARE,
    SUMS_TO_ONE,
)

ANSWERS = frozenset({"yes", "no", "select", "more", "back"})


def kind_of(act: CallerAct) -> str:
    """The line of the table of phases that an act belongs to."""
    if act.type in WISHES:
        return "wish"
    if act.type == "request" and act.value and not act.slot:
        return "unanswerable"
    return act.type


class Meaning(Struct, frozen=True):
    """The acts that the list speaks for most, with the list."""

    acts: tuple[CallerAct, ...]
    hypotheses: tuple[Hypothesis, ...]
    insisted: bool = False  # it answers a question that had to be put again

    @property
    def kinds(self) -> set[str]:
        return set(map(kind_of, self.acts))

    def of(self, kind: str) -> list[CallerAct]:
        return [act for act in self.acts if kind_of(act) == kind]

    def without(self, *kinds: str) -> "Meaning":
        """The same turn with some kinds of act taken out of every hypothesis."""
        hypotheses = []
        for hypothesis in self.hypotheses:
            acts = hypothesis.acts or ()
            kept = [kind_of(act) not in kinds for act in acts]
            certainty = tuple(compress(hypothesis.certainty, kept))
            acts = tuple(compress(acts, kept))
            hypotheses.append(replace(hypothesis, acts=acts, certainty=certainty))
        acts = tuple(act for act in self.acts if kind_of(act) not in kinds)
        return replace(self, acts=acts, hypotheses=tuple(hypotheses))

    def confidence(self, kind: str) -> float:
        """The recogniser's, over all the hypotheses that hold these acts."""
        return _total(self._holding(kind), self.hypotheses)

    def certainty(self, kind: str) -> float:
        """The reader's, in the least sure of these acts."""
        return _certainty(self._holding(kind)[0], self.of(kind))

    def is_guessed(self, kind: str) -> bool:
        """Whether the reader is sure of none of these acts."""
        top = self._holding(kind)[0]
        return all(_certainty(top, [act]) < CERTAIN_FROM for act in self.of(kind))

    def is_sure(self, kind: str, confidence: float, lightly: bool = False) -> bool:
        """Whether these acts were heard well, read without doubt, and have no close rival.

        Some recognisers put a close rival in every list, so a second answer needs no lead over it.
        Nor does a top hypothesis that is taken `lightly`, because it is easily undone.
        """
        acts, holding = self.of(kind), self._holding(kind)
        certain = ANSWERED_FROM if kind == "faq" else CERTAIN_FROM
        if not acts or self.certainty(kind) < certain:
            return False
        leads = self.insisted or (lightly and holding[0] is self.hypotheses[0])
        others = [] if leads else [each for each in self.hypotheses if each not in holding]
        rivals = [each for each in others if _rivals(kind, each, holding[0])]
        support = _total(holding, self.hypotheses)
        against = _total(map(_discounted, rivals), self.hypotheses)
        is_weighty = kind == "select" and _are_chances(self.hypotheses)
        tolerated = RIVAL_CHANCE if is_weighty else RIVAL_SHARE
        return support >= confidence and against < tolerated * support

    def _holding(self, kind: str) -> list[Hypothesis]:
        acts = set(self.of(kind))
        return [each for each in self.hypotheses if acts.issubset(each.acts or ())]


def weigh(hypotheses: Sequence[Hypothesis], insisted: bool) -> Meaning:
    """Hypotheses with the same acts count together. Those with none count for nothing."""
    groups: defaultdict[frozenset[CallerAct], list[Hypothesis]] = defaultdict(list)
    for hypothesis in hypotheses:
        if hypothesis.acts and hypothesis.confidence >= NOISE_SHARE * hypotheses[0].confidence:
            groups[frozenset(hypothesis.acts)].append(hypothesis)
    if not groups:
        return Meaning((), tuple(hypotheses))
    best = max(groups.values(), key=lambda group: _total(map(_discounted, group), hypotheses))
    return Meaning(best[0].acts or (), tuple(hypotheses), insisted)


def _rivals(kind: str, hypothesis: Hypothesis, best: Hypothesis) -> bool:
    """An answer is rivalled only by another answer, and a command by anything else that was said.

    A second reading of the same words holds only what it reads otherwise.
    """
    kinds = set(map(kind_of, hypothesis.acts or ()))
    if hypothesis.text and hypothesis.text == best.text and kind != "wish":
        kinds.discard("wish")
    return bool(kinds & ANSWERS if kind in ANSWERS else kinds)


def _total(some: Iterable[Hypothesis], whole: Sequence[Hypothesis]) -> float:
    """Scores add up where they are shares of 1. On any other scale, the best speaks for all."""
    scores = [hypothesis.confidence for hypothesis in some]
    return sum(scores) if _are_chances(whole) else max(scores, default=0)


def _are_chances(hypotheses: Sequence[Hypothesis]) -> bool:
    return sum(hypothesis.confidence for hypothesis in hypotheses) <= SUMS_TO_ONE


def _certainty(hypothesis: Hypothesis, acts: Sequence[CallerAct]) -> float:
    pairs = zip(hypothesis.acts or (), hypothesis.certainty, strict=False)
    return min((chance for act, chance in pairs if act in acts), default=1)


def _discounted(hypothesis: Hypothesis) -> Hypothesis:
    """A reading counts for less, the less sure the reader is of it."""
    certainty = min(hypothesis.certainty, default=1)
    return replace(hypothesis, confidence=hypothesis.confidence * certainty)
