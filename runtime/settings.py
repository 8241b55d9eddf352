"""The settings of the simulated world, as they stand in a task file and in a model."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Weight: TypeAlias = Annotated[float, Meta(ge=0, le=1e6)]
Quantiles: TypeAlias = Annotated[tuple[Share, ...], Meta(min_length=1)]
TaskKind: TypeAlias = Literal["yes_no", "numbers", "words"]
Preset: TypeAlias = Literal["wide", "phone", "paper", "perfect"]
ASSENTS = ("@yes", "@no")  # a recogniser counts these as slots
ROUNDING = 0.001  # how far above 1 fitted chances may add up


class Settings(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A section of a task file."""


class Cost(Settings, frozen=True):
    """The weights of the terms of a call's cost."""

    turn: Weight = 1.0  # for each turn that the caller has to take
    access: Weight = 0.05  # for each look at the catalogue
    row: Weight = 0.02  # for each row presented
    confidence: Weight = 0.05  # earned for each turn, times the recogniser's confidence
    satisfaction: Weight = 20.0  # earned if the first offer meets the caller's goal
    pick: Weight = 10.0  # for a call with no right pick; at 0 a call ends at its first offer

    def __post_init__(self) -> None:
        if self.confidence >= self.turn:
            raise ValueError("`confidence` must be less than `turn`, or an endless call would pay")


class Caller(Settings, frozen=True):
    """The simulated caller. What is left unset varies from call to call, or is the preset's."""

    dont_care: Share | None = None  # of slots, on which the caller has no wish
    slots: dict[str, Share] = {}  # the same for particular slots
    focus: Weight | None = None  # how much more the interesting columns are cared about
    unasked: Share | None = None  # chance of a wish for a column that is never asked about
    budget: Share | None = None  # further chance of one for the price, which they may not bring up
    bounds: Share | None = None  # of wishes for a number: "at least" or "at most"
    preferences: Share | None = None  # of the same: "the cheapest"
    alternatives: Share | None = None  # of wishes: "Dell or HP"
    exclusions: Share | None = None  # of wishes: "not Apple"
    altered: Share | None = None  # of goals: one value is changed, so many are out of stock
    opening: Share | None = None  # chance of each of up to three values in reply to the greeting
    volunteer: Share | None = None  # the same, at any other turn
    answer: Share | None = None  # chance of answering the question that was asked
    silent: Share | None = None  # chance, at each turn, of saying nothing
    stumped: Share | None = None  # the same, at a question about what they have no wish for
    notice: Share | None = None  # chance of noticing a wrong value that is repeated in passing
    tolerant: Share | None = None  # chance of letting a value pass where they have no wish
    correct: Share | None = None  # chance of giving the right value on hearing a wrong one
    relax: Share | None = None  # chance of being willing to drop a constraint
    change: Share | None = None  # chance, at each turn, of a change of mind
    persist: Share | None = None  # chance of staying on after an offer that does not suit
    explain: Share | None = None  # chance of then saying what is wrong with it
    patience: Annotated[int, Meta(ge=1, le=60)] | None = None  # turns before hanging up
    trust: Share = 1.0  # the share of calls to which these settings apply, under `wide`
    # Learned callers, which take the place of `opening`, `volunteer`, `answer` and `correct`.
    shares: tuple[Share, ...] = ()  # of calls, for each kind of caller
    habits: bytes = b""  # each kind's table of moves, as little-endian float32


class Errors(Settings, frozen=True):
    """How one kind of recognition task, or one slot, is misheard."""

    substitution: Share | None = None  # chance that a concept becomes another of its kind
    deletion: Share | None = None  # chance that it is lost
    insertion: Share | None = None  # chance, at each turn, of one that was never said
    right: Quantiles | None = None  # the confidence of right concepts, at evenly spaced quantiles
    wrong: Quantiles | None = None  # the same for wrong ones


class Recognizer(Errors, frozen=True):
    """The simulated recogniser: a preset, and whatever differs from it.

    A slot's own errors come before its kind's, those before the general ones, and the preset last.
    """

    preset: Preset = "wide"
    kinds: dict[TaskKind, Errors] = {}
    slots: dict[str, Errors] = {}
    nbest: Annotated[int, Meta(ge=1, le=10)] | None = None  # the most hypotheses in a list
    recovery: Share | None = None  # chance that a missed concept is lower in the list
    confusion: Share | None = None  # chance that a substitution is the value's one usual mistake
    agreement: Share | None = None  # chance that a lower hypothesis repeats a right concept
    persistence: Share | None = None  # the same for a wrong one
    clutter: Share | None = None  # chance that a lower hypothesis has one more concept, made up
    falloff: Weight | None = None  # the mean drop in log confidence to the next wrong hypothesis
    normalized: bool | None = None  # whether a list's scores sum to 1
    product: bool | None = None  # is an utterance's confidence its concepts' product, or their mean
    trust: Share = 1.0  # the share of calls to which these settings apply, under `wide`

    def check(self) -> None:
        """Refuse errors that add up to more than all. A stored model is not held to this."""
        _check_sum("recognizer", self, self)
        for kind, errors in self.kinds.items():
            _check_sum(f"recognizer.kinds.{kind}", errors, self)
        for slot, errors in self.slots.items():
            # Without the table, there is no telling which kind's errors a slot would take.
            _check_sum(f"recognizer.slots.{slot}", errors, Errors() if self.kinds else self)


def _check_sum(key: str, own: Errors, general: Errors) -> None:
    substitution = general.substitution if own.substitution is None else own.substitution
    deletion = general.deletion if own.deletion is None else own.deletion
    if (substitution or 0) + (deletion or 0) > 1 + ROUNDING:
        raise ValueError(
            f"{key}: substitution ({substitution}) and deletion ({deletion}) add up to more than 1"
        )
