"""What the caller and the system mean by a turn, apart from the words."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias, TypeVar

from msgspec import Meta, Struct

from askwise.database.catalogue import Constraint, Row

T = TypeVar("T")

CallerActType: TypeAlias = Literal[
    "inform", "deny", "dontcare", "prefer", "request", "select",
    "yes", "no", "more", "back", "repeat", "help", "restart", "operator", "bye",
    "wait",  # "hold on"
    "okay",  # "mm hmm": the caller is listening, and neither agrees nor asks
    "show",  # "just show me", "what do you recommend"
    "faq",  # one of the shop's own questions; `index` counts the task's entries from 1
    "quantity",  # "I'll take two", where no column counts them; `value` has the number
    "unknown",  # a wish for something that no column holds; `value` has its words
]  # fmt: skip
SystemActType: TypeAlias = Literal[
    "greet", "ask", "confirm", "choose", "relax", "no_match", "present", "answer",
    "help", "transfer", "bye",
]  # fmt: skip

# How the call came to an act.
Note: TypeAlias = Literal[
    "not_understood",  # nothing was heard, or nothing in it could be used
    "restarted",  # the caller asked for a new search
    "interrupted",  # the call's state was lost, so it starts again with an apology
    "no_wish",  # the answer to the greeting held nothing to search by
    "waiting",  # the caller asked for time, so the act stands but is not said
    "more",  # these are further rows for the same search
    "no_more",  # every matching row has been offered
    "nothing_offered",  # the caller asked about a row before there was one
    "lowest",  # this answers which of all the matches has the lowest number
    "highest",
    "described",  # this answer turns to another row, so it says which
    "selected",  # the caller picked a row
    "bad_number",  # what the caller gave is too short or too long for a phone number
    "passed_on",  # the pick goes to the webhook
    "no_operator",  # the caller asked for a person, and the task names none
    "giving_up",  # the call is going nowhere, so it ends
]
RemarkType: TypeAlias = Literal[
    "faq",  # the shop's own answer
    "unknown",  # no column holds what the caller wished for
    "passed_over",  # nor these words, which may have been part of a wish
    "unsearchable",  # only a column that cannot be searched does
    "mentioned",  # the search goes by what descriptions say of the words
    "filed_otherwise",  # the rows that the caller named are not listed as what they asked for
    "released",  # the row that the caller named fails their new wish, so the search is wider
    "unnamed",  # no name holds the words, and the rows that follow are the nearest
    "unanswerable",  # no column answers what the caller asked
    "quantity",  # a pick has none
    "unavailable",  # the row that the caller named cannot be sold
    "no_variant",  # the product does not come in what the caller asked for
    "considering",  # the row that the question is about
    "of_those_read",  # "the cheapest" was taken from the list, and an unread match is cheaper
    "unchanged",  # a wish left the rows on offer as they were
    "no_lower",  # no match has a lower number than those on offer
    "no_higher",
    "repriced",  # the row's price has changed since the caller heard it
    "gone",  # the row has left the stock since the caller heard of it
    "restocked",  # some row on offer has gone or changed
    "not_passed_on",  # the call ends, or moves on, with a pick unfinished
    "undelivered",  # the pick could not be stored
]

# Two kinds of question are about the call and not about a column. These stand in their `slot`.
INTENT = "@intent"  # `confirm`: was this meant: "bye", "restart", "operator", "faq" or "select"?
CALLER = "@caller"  # `ask`, `confirm`: the caller's phone number

# The remarks that hold the caller's own words.
QUOTING = ("unknown", "passed_over", "unsearchable", "mentioned", "filed_otherwise", "unnamed")
WISHES = frozenset({"inform", "deny", "dontcare", "prefer"})


class CallerAct(Struct, frozen=True, omit_defaults=True):
    """One thing that the caller meant."""

    type: CallerActType
    slot: str | None = None
    # The column's own value; any other number as the column spells it; for a value that the column
    # lacks, or a `request` that no column answers, the caller's words; for a `request` of a
    # description, the word that was asked about or the sentence that answers.
    value: str | None = None
    op: Literal["at_least", "at_most", "about"] | None = None
    strict: bool = False  # "more than" or "under": the bound itself is left out
    # The row that a `select` takes, a `request` asks about or a `more` turns down: from 1, or -1
    # for the last. With none, it is the row just told of.
    index: int | None = None
    slots: tuple[str, ...] = ()  # only in call logs of format 1: the columns that `value` fitted
    also: bool = False  # an item of a list that is wanted as well as the others, not in their place

    def among(self, listed: Sequence[T]) -> T | None:
        """What `index` points at in a list, if the list is that long."""
        if not self.index or not listed or not -1 <= self.index <= len(listed):
            return None
        return listed[-1] if self.index == -1 else listed[self.index - 1]


class Hypothesis(Struct, frozen=True, omit_defaults=True):
    """One entry of an N-best list: acts, or the grammar's tags, keys or text that give acts."""

    acts: tuple[CallerAct, ...] | None = None
    tags: str | None = None
    keys: str | None = None
    text: str | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] = 1.0  # the recogniser's
    certainty: tuple[float, ...] = ()  # the reader's chance for each act; none if it has no doubt
    skipped: tuple[str, ...] = ()  # runs of words that the reader could not place


class Remark(Struct, frozen=True, array_like=True):
    """Something to tell the caller before the act, which leaves the call where it was."""

    type: RemarkType
    about: str = ""  # the caller's words, or a column
    index: int = 0  # of a `faq` entry, from 1


class SystemAct(Struct, frozen=True, omit_defaults=True):
    """What the system does with its turn."""

    type: SystemActType
    slot: str | None = None  # `ask`, `confirm`, `choose`, `relax`
    # `confirm`: a command, a phone number, or the `op` of a preference; `answer`: a word sought
    value: str | None = None
    constraints: tuple[Constraint, ...] = ()  # `confirm`, `relax`: one; `choose`, `no_match`: more
    echo: tuple[Constraint, ...] = ()  # repeated in passing, for the caller to correct
    rest: tuple[Constraint, ...] = ()  # `relax`: the other wishes
    available: tuple[Constraint, ...] = ()  # in stock for `slot`: examples, or what to have instead
    rows: tuple[Row, ...] = ()  # `present`: up to three; `answer`: those asked about
    varying: tuple[dict[str, tuple[str, ...]], ...] = ()  # for each row, where its variants differ
    offered: tuple[Row, ...] = ()  # an act about one row: the list that it is from
    told: int = 0  # `present`: how many of the rows the caller has heard already
    matches: int = 0  # `present`: how many rows meet the constraints
    fields: tuple[str, ...] = ()  # `answer`: the columns asked for
    entry: int = 0  # `confirm` of "faq": which of the task's entries, from 1
    then: Literal["pass_on", "put_through"] | None = None  # what "yes" to a pick brings about
    question: "SystemAct | None" = None  # `help`, `answer`: the act that still stands
    note: Note | None = None
    remark: Remark | None = None
    resumed: bool = False  # the caller has heard this before, echo and all
    attempt: int = 0  # how many times running this has been put in vain
    keys: tuple[tuple[str, CallerAct], ...] = ()  # what each key means at this turn
    keypad: bool = False  # whether to read the keys out

    @property
    def listed(self) -> tuple[Row, ...]:
        """The rows that "the first one" and "the cheapest" are counted among."""
        return self.offered or self.rows

    @property
    def asks_for_number(self) -> bool:
        """Whether it asks for the caller's phone number."""
        return self.type == "ask" and self.slot == CALLER

    @property
    def asking(self) -> "SystemAct":
        """The act that the caller's next words answer."""
        return self.question or self
