"""What the caller and the system mean by a turn, apart from the words."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from askwise.database.catalogue import Constraint, Row

CallerActType: TypeAlias = Literal[
    "inform", "deny", "dontcare", "prefer", "request", "select",
    "yes", "no", "more", "back", "repeat", "help", "restart", "operator", "bye",
    "wait",  # "hold on"
    "okay",  # "mm hmm": the caller is listening, and neither agrees nor asks
    "show",  # "just show me", "what do you recommend"
    "faq",  # one of the shop's own questions; `index` counts the task's entries from 1
    "unknown",  # a wish for something that no column holds; `value` has its words
]  # fmt: skip
SystemActType: TypeAlias = Literal[
    "greet", "ask", "confirm", "choose", "relax", "no_match", "present", "answer",
    "help", "transfer", "bye",
]  # fmt: skip
Note: TypeAlias = Literal[
    "not_understood",  # nothing was heard, or nothing in it could be used
    "restarted",  # the caller asked for a new search
    "interrupted",  # the call's state was lost, so it starts again with an apology
    "no_wish",  # the answer to the greeting held nothing to search by
    "more",  # these are further rows for the same search
    "no_more",  # every matching row has been offered
    "nothing_offered",  # the caller asked about a row before there was one
    "selected",  # the caller picked a row
    "no_operator",  # the caller asked for a person, and the task names none
    "giving_up",  # the call is going nowhere, so it ends
]

# Two questions are about the call and not about a column. These stand in their `slot`.
INTENT = "@intent"  # `confirm`: was `value` meant: "bye", "restart", "operator" or "select"?
COLUMN = "@column"  # `choose`: which column of `constraints` did the caller's value belong to?


class CallerAct(Struct, frozen=True, omit_defaults=True):
    """One thing that the caller meant."""

    type: CallerActType
    slot: str | None = None
    # The column's own value; any other number as the column spells it; for a value that the column
    # lacks, or a `request` that no column answers, the caller's words.
    value: str | None = None
    op: Literal["at_least", "at_most", "about"] | None = None
    strict: bool = False  # "more than" or "under": the bound itself is left out
    # `select`: from 1; -1 for the last; none for the row just told of. `more`: a row turned down
    index: int | None = None
    slots: tuple[str, ...] = ()  # with no `slot`: the columns that `value` fits equally well
    also: bool = False  # an item of a list that is wanted as well as the others, not in their place


class Hypothesis(Struct, frozen=True, omit_defaults=True):
    """One entry of an N-best list: acts, or the grammar's tags, keys or text that give acts."""

    acts: tuple[CallerAct, ...] | None = None
    tags: str | None = None
    keys: str | None = None
    text: str | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] = 1.0  # the recogniser's
    certainty: tuple[float, ...] = ()  # the reader's chance for each act; none if it has no doubt
    skipped: tuple[str, ...] = ()  # runs of words that the reader could not place


class SystemAct(Struct, frozen=True, omit_defaults=True):
    """What the system does with its turn."""

    type: SystemActType
    slot: str | None = None  # `ask`, `confirm`, `choose`, `relax`
    value: str | None = None  # `confirm` of INTENT
    constraints: tuple[Constraint, ...] = ()  # `confirm`, `relax`: one; `choose`, `no_match`: more
    echo: tuple[Constraint, ...] = ()  # repeated in passing, for the caller to correct
    available: tuple[Constraint, ...] = ()  # in stock for `slot`: examples, or what to have instead
    rows: tuple[Row, ...] = ()  # `present`: up to three; `answer`: those asked about
    offered: tuple[Row, ...] = ()  # `answer` about one row: the list that it is from
    matches: int = 0  # `present`: how many rows meet the constraints
    fields: tuple[str, ...] = ()  # `answer`: the columns asked for
    question: "SystemAct | None" = None  # `help`: the act to put again after the help
    note: Note | None = None  # what to say first
    attempt: int = 0  # how many times running this has been put before
    keys: tuple[tuple[str, CallerAct], ...] = ()  # what each key means at this turn
    keypad: bool = False  # whether to read the keys out

    @property
    def listed(self) -> tuple[Row, ...]:
        """The rows that "the first one" and "the cheapest" are counted among."""
        return self.offered or self.rows
