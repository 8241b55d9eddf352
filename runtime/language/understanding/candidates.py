"""What a sentence may be about, and what a caller can do with each such thing."""

from typing import Literal, TypeAlias, get_args

from msgspec import Struct

Kind: TypeAlias = Literal["column", "value", "number", "day", "period", "row", "faq"]

# What the caller does with a candidate.
Use: TypeAlias = Literal[
    "none",  # it is not meant, or is only mentioned in passing
    "want",  # of a column: to have it, as in "with wifi"
    "refuse",
    "at_least", "over", "at_most", "under", "about",
    "pick",  # take the row that is this or has it
    "refer",  # ask or say something about that row
    # The rest are for columns.
    "ask",
    "drop",
    "lowest", "highest",  # "nothing too pricey"
    "lower", "higher",  # than the rows on offer
    "which_lowest", "which_highest",
    "pick_lowest", "pick_highest",
    "options",  # "what colours are there?"
    "other",  # "a different brand"
    "lacks",  # the caller names a value that the column does not have
]  # fmt: skip

# What a sentence does as a whole. Most are the caller acts of the same name.
Intent: TypeAlias = Literal[
    "yes", "no", "more", "back", "repeat", "help", "restart", "operator", "bye",
    "wait", "okay", "show", "dontcare",
    "take",  # "book it"
    "describe",  # "tell me more"
    "question",  # one that no column answers
]  # fmt: skip

DOUBTFUL = 0.6  # the most certainty of a wish that is not quite what was said
GUESS = 0.8  # and of one that the words do not settle, so that it is put to the caller
USES: tuple[Use, ...] = get_args(Use)
INTENTS: tuple[Intent, ...] = get_args(Intent)
MENTION_USES: tuple[Use, ...] = USES[: USES.index("ask")]
COLUMN_USES: tuple[Use, ...] = ("none", "want", "refuse", *USES[USES.index("ask") :])


class Span(Struct, frozen=True, order=True):
    """A run of a sentence's words."""

    start: int
    end: int

    def __len__(self) -> int:
        return self.end - self.start

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


class Candidate(Struct):
    """One thing that some words may stand for."""

    kind: Kind
    span: Span
    text: str  # what the network reads of it
    features: dict[str, float]  # by the names in `inputs.FEATURES`
    column: str = ""
    values: tuple[str, ...] = ()  # several where the words fit several: "a Ryzen"
    number: float = 0  # in the column's unit; a period's start; a row's or an entry's place
    until: float = 0  # where a day or a period has ended
    chance: float = 1  # that the words stand for it, apart from what the scorer makes of them

    @property
    def as_written(self) -> bool:
        """Whether it is a value in the table's own words, which are no ordinary English."""
        features = self.features
        family = features.get("part") == 1 and features.get("shared")  # "a MacBook"
        matched = 1 in (features.get("whole"), features.get("form")) or bool(family)
        return self.kind == "value" and matched and not features.get("ordinary")

    @property
    def is_keyword(self) -> bool:
        """Whether it is some words of rows' names, as they are written there."""
        return self.kind == "value" and self.features.get("name") == self.features.get("part") == 1

    @property
    def is_label(self) -> bool:
        """Whether it is a column that the sentence names."""
        return self.kind == "column" and self.features.get("whole") == 1

    @property
    def uses(self) -> tuple[Use, ...]:
        return COLUMN_USES if self.kind == "column" else MENTION_USES
