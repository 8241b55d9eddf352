"""The state of a dialogue, and what it is about.

The core knows a wish only as an *option*: an index into `Domain.sets`, whose entry is the bitset of
the rows that meet it. "Dell", "not Apple", "at least 16 GB" and "the cheapest" all look alike here.
"""

from typing import Annotated, NamedTuple

import numpy as np

from askwise.runtime.dialogue.compiled import (
    Bits,
    Byte,
    Flag,
    Float,
    Floats,
    Int,
    Ints,
    Records,
    compiled,
    records,
)

# What the system does. Up to OFFER these are prompts that a caller answers.
GREET, ASK, CONFIRM, CHOOSE, RELAX, NO_MATCH, OFFER, QUERY, GIVE_UP, START = range(10)
# What a caller's concept does. "Don't care" is INFORM with the option ANY. NOTHING stands for a
# hypothesis that holds nothing for the search, since its score still says something of the others.
INFORM, DENY, YES, NO, NOTHING = range(5)
# How well a concept was heard. TYPED is a confidence of exactly 1, as text and keys have.
NOISE, FAINT, FIRM, CLEAR, TYPED = range(5)
UNKNOWN, LOW, HIGH = range(3)
# What the last query found. It goes STALE when the wishes in the query change.
STALE, EMPTY, FEW, MANY = range(4)

NONE = -1  # no option, slot or row
ANY = 0  # the option that every row meets
CANDIDATES = 6  # the options that the belief weighs for one slot; the first is always ANY
OFFERED = 3  # the most rows in one offer
MOST_REFUSED = 3 * OFFERED  # rows that are remembered as turned down
SHORTLIST = 32  # the most rows that are weighed against each other for an offer


class Option:
    """What the core knows of a wish besides its rows."""

    stock: Float  # the share of the rows that meet it
    order: Int  # if it prefers some rows to others, its entry in `Domain.orders`; else NONE
    names: Flag  # it asks for one product by name


class Concept:
    """One act of one hypothesis."""

    act: Byte
    rank: Byte  # of its transcript in the N-best list, from 0
    top: Flag  # it is from the first hypothesis, and not from a rival reading of the same words
    builds: Flag  # the option is what the slot held, with something added
    partial: Flag  # the option only rules out a value that was misheard, so the slot stays open
    slot: Int
    option: Int
    confidence: Float  # the recogniser's, in the transcript
    certainty: Float  # the reader's, in this act


class Mention:
    """One concept, merged over all the hypotheses that hold it."""

    act: Byte
    said: Flag  # the top hypothesis holds it, or most of the list does
    builds: Flag
    partial: Flag
    doubtful: Flag  # the reader is not sure of it
    strength: Byte
    repeats: Byte  # how many lower hypotheses hold it
    slot: Int
    option: Int
    support: Float  # the sum of its scores if they are chances, and else the best of them
    lower: Float  # the sum of its scores below the top
    confidence: Float  # its support, as it would have been had it been said alone


class Slot:
    """What is known about one thing that the caller may want."""

    # What training found. These never change during a call.
    vocabulary: Int  # how many values it has
    error: Float  # how often they were misheard or lost
    dont_care: Float  # how often callers had no wish for it
    askable: Flag  # if not, it counts only when the caller brings it up
    budget: Flag  # it is a price that is not asked about, where a lower value suits too

    # The wish that the search goes by.
    held: Int  # the option last accepted
    suspended: Flag  # it is in doubt, and stays out of the query until that is settled
    narrows: Flag  # it is in the query, and some row fails it
    agreed: Flag  # the caller has said "yes" to it
    relaxes: Byte  # requests to drop it; a refusal uses them all up
    since: Byte  # the turn at which it was last accepted

    # The value under discussion: the held one if HIGH, and else one that may take its place.
    value: Int
    level: Byte
    chance: Float  # its confidence, or its posterior
    owed: Flag  # it has to be put to the caller before any offer
    urgent: Flag  # it has to be put to them before anything else
    fresh: Flag  # the caller has not heard it back yet
    checks: Byte  # confirmations and choices put for it
    rival: Int  # the next likeliest option
    rival_chance: Float
    any_chance: Float  # that the caller does not care

    # What the caller last said of the slot, and what the system did.
    said: Int  # the option
    strength: Byte  # how well that was heard
    unsure: Flag  # it counts only once the caller has confirmed or repeated it
    binding: Flag  # it is put to the caller however unlikely it is
    tied: Flag  # another value scored nearly as well
    partial: Flag  # as in `Concept`
    refused: Int  # the last option that the caller rejected
    mentioned: Flag  # some hypothesis has spoken of the slot
    stated: Int  # the option that the last prompt named
    echoed: Flag  # it did so in passing
    asks: Byte

    # The belief's evidence. Unused places are at the end, and hold NONE.
    candidates: Annotated[Ints, f"{CANDIDATES}i4"]
    evidence: Annotated[Floats, f"{CANDIDATES}f4"]  # each candidate's log likelihood ratio


class Call:
    """What is known about the dialogue as a whole."""

    action: Byte
    slot: Int  # the one that the action is about
    result: Byte
    matches: Int
    pinned: Flag  # no more questions: one row is left, or a few after a name or the like
    greeted: Flag
    hurried: Flag  # the caller wants to hear what there is, with no more questions
    standing: Flag  # an offer was made, and neither a change nor a refusal has followed it
    offers: Byte
    refusals: Byte  # offers turned down since the query last changed
    stalls: Byte  # turns running at which nothing was heard

    # What the call has shown of the caller and of the line.
    turns: Int
    misses: Byte  # questions that no answer was heard to
    corrections: Byte  # turns at which the caller contradicted a prompt
    scored: Int  # turns that had a confidence; the next three describe those confidences
    total_confidence: Float
    least_confidence: Float
    most_confidence: Float


class Outlook:
    """What an offer made now would be, and what it would risk. Worked out afresh at each turn."""

    offer: Annotated[Ints, f"{OFFERED}i4"]
    miss: Float  # the chance that it misses a wish that the caller has not told yet
    repeated: Flag  # nothing was heard, so the last question is put again
    state: Int  # the row of the table that was followed
    weighed: Int  # how many passes of the observation network this turn has left
    scored: Int  # how many passes of the actor follow them

    # The shortlist that the offer is chosen from.
    rows: Annotated[Ints, f"{SHORTLIST}i4"]
    weights: Annotated[Floats, f"{SHORTLIST}f4"]  # the chance that the caller has each in mind
    codes: Annotated[Ints, f"{SHORTLIST}i4"]  # each one's answer for the slot at hand
    nearest: Annotated[Ints, f"{SHORTLIST}i4"]  # the offered row that is likeliest to do instead
    served: Annotated[Floats, f"{SHORTLIST}f4"]  # the chance that it does
    suits: Annotated[Floats, f"({SHORTLIST},{SHORTLIST})f4"]


class Prospect:
    """What the catalogue says about one slot at this turn."""

    chances: Annotated[Floats, f"{CANDIDATES}f4"]  # each candidate's posterior
    miss: Float  # its share of `Outlook.miss`
    spread: Float  # the chance that two matching rows differ in it
    freed: Int  # when nothing matches: how many rows would, without it


class Domain(NamedTuple):
    """The catalogue in numbers."""

    sets: Bits  # [option, word]: the rows that meet each option
    options: Records[Option]
    orders: Ints  # [order, place]: the rows, as each preference sorts them
    codes: Ints  # [slot, row]: equal where two rows give the same answer; NONE if empty
    products: Ints  # [row]: equal for the variants of one product


class DialogueState(NamedTuple):
    """The state, in `call` and `slots`, and the room that one turn works in."""

    call: Call
    slots: Records[Slot]
    refused: Ints  # the rows that the caller has turned down, oldest first, and then NONE
    mentions: Records[Mention]
    outlook: Outlook
    prospects: Records[Prospect]
    matching: Bits  # the rows that meet the query
    weights: Floats  # [row]: how likely each row is to be the one that the caller has in mind
    fits: Floats  # [slot, row]: how well each row explains what was heard about each slot


def new_call() -> Records[Call]:
    calls: Records[Call] = records(Call, 1)
    calls[0].action, calls[0].slot, calls[0].least_confidence = START, NONE, 1.0
    return calls


def new_slot(vocabulary: int, error: float, dont_care: float, askable: bool) -> Records[Slot]:
    slots: Records[Slot] = records(Slot, 1)
    slot = slots[0]
    slot.vocabulary, slot.askable = max(vocabulary, 2), askable
    slot.error, slot.dont_care = error, dont_care
    slot.held = slot.value = slot.rival = slot.said = slot.refused = slot.stated = NONE
    slot.candidates[1:] = NONE
    return slots


def new_dialogue(
    call: Call, slots: Records[Slot], refused: Ints, words: int, concepts: int
) -> DialogueState:
    """Room to work on a state, for bitsets of so many words and lists of so many concepts."""
    return DialogueState(
        call,
        slots,
        refused,
        records(Mention, concepts),
        records(Outlook, 1)[0],
        records(Prospect, len(slots)),
        np.empty(words, np.uint64),
        np.empty(words * 64, np.float32),
        np.empty((len(slots), words * 64), np.float32),
    )


@compiled
def constrains(slot: Slot) -> bool:
    """Whether the query uses the wish that the slot holds."""
    return slot.held > ANY and not slot.suspended


@compiled
def is_open(slot: Slot) -> bool:
    """Whether the caller may have a wish for the slot that they have not told."""
    return slot.held == NONE or slot.suspended or (slot.partial and slot.said == slot.held)
