"""The state of a dialogue, and what it is about.

The core knows a constraint only as an *option*: an index into `Domain.sets`, whose entry is the
bitset of the rows that meet it. "Dell", "not Apple" and "at least 16 GB" all look alike here.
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

# What the system does. Up to NO_MATCH these are prompts that a caller answers before any offer.
GREET, ASK, CONFIRM, CHOOSE, RELAX, NO_MATCH, OFFER, QUERY, GIVE_UP, START = range(10)
# What a caller's concept does. "Don't care" is INFORM with the option ANY.
INFORM, DENY, YES, NO = range(4)
UNKNOWN, LOW, HIGH = range(3)
# What the last query found. It goes STALE when a HIGH value changes.
STALE, EMPTY, FEW, MANY = range(4)

NONE = -1  # no option, slot or row
ANY = 0  # the option that every row meets
CANDIDATES = 6  # the options that the belief weighs for one slot; the first is always ANY
OFFERED = 3  # the most rows in one offer
SHORTLIST = 32  # the most rows that are weighed against each other for an offer


class Concept:
    """One act of one hypothesis."""

    act: Byte
    rank: Byte  # of its hypothesis in the N-best list, from 0
    slot: Int
    option: Int
    confidence: Float  # of its hypothesis


class Slot:
    """What is known about one thing that the caller may want."""

    vocabulary: Int  # how many values it has
    error: Float  # how often they were misheard or lost in training
    dont_care: Float  # how often callers had no wish for it in training
    askable: Flag  # if not, the slot exists because the caller brought it up
    level: Byte
    owed: Flag  # the value is LOW, and has to be put to the caller before any offer
    tied: Flag  # the last turn left its value in contention, with another or with the catalogue
    fresh: Flag  # the caller has not heard the value back yet
    echoed: Flag  # the last prompt repeated the value in passing
    promised: Flag  # the caller has heard the value back as taken, so it is never dropped unsaid
    mentioned: Flag  # the caller has been heard to speak of it
    asks: Byte
    checks: Byte  # confirmations and choices put for this value
    relaxes: Byte  # requests to drop this value; a refusal uses them all up
    value: Int  # the likeliest option
    rival: Int  # the next likeliest
    refused: Int  # the last option that the caller rejected
    said: Int  # the last option that a top hypothesis gave or agreed to
    confidence: Float  # of that hypothesis
    agreed: Flag  # it was a firm "yes" to that option, or a clear change after an offer
    chance: Float  # of the value: its confidence, or its posterior
    rival_chance: Float
    any_chance: Float  # that the caller does not care
    candidates: Annotated[Ints, f"{CANDIDATES}i4"]
    evidence: Annotated[Floats, f"{CANDIDATES}f4"]  # each candidate's log likelihood ratio


class Call:
    """What is known about the dialogue as a whole."""

    action: Byte
    result: Byte
    greeted: Flag
    pinned: Flag  # no more questions: one row is left, or a few after a name or the like
    stalls: Byte  # turns running at which nothing was heard
    slot: Int  # the one that the action is about
    turns: Int
    matches: Int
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
    notes: Int  # how many runs of a network this turn has noted
    rows: Annotated[Ints, f"{SHORTLIST}i4"]
    weights: Annotated[Floats, f"{SHORTLIST}f4"]
    codes: Annotated[Ints, f"{SHORTLIST}i4"]
    nearest: Annotated[Ints, f"{SHORTLIST}i4"]
    served: Annotated[Floats, f"{SHORTLIST}f4"]
    suits: Annotated[Floats, f"({SHORTLIST},{SHORTLIST})f4"]


class Prospect:
    """What the catalogue says about one slot at this turn."""

    miss: Float  # its share of `Outlook.miss`
    spread: Float  # the chance that two matching rows differ in it
    freed: Int  # when nothing matches: how many rows would, without it


class Domain(NamedTuple):
    """The catalogue in numbers."""

    sets: Bits  # [option, word]: the rows that meet each option
    codes: Ints  # [askable slot, row]: equal where two rows give the same answer; NONE if empty


class Dialogue(NamedTuple):
    """The state, in `call` and `slots`, and the room that one turn works in."""

    call: Call
    slots: Records[Slot]
    outlook: Outlook
    prospects: Records[Prospect]
    matching: Bits  # the rows that meet every HIGH value
    weights: Floats  # [row]: how likely each row is to be the one that the caller has in mind
    fits: Floats  # [slot, row]: how well each row explains what was heard about each slot


def new_call() -> Records[Call]:
    calls: Records[Call] = records(Call, 1)
    calls[0].action, calls[0].slot, calls[0].least_confidence = START, NONE, 1.0
    return calls


def new_slot(vocabulary: int, error: float, dont_care: float, askable: bool) -> Records[Slot]:
    slots: Records[Slot] = records(Slot, 1)
    slot = slots[0]
    slot.vocabulary, slot.askable = vocabulary, askable
    slot.error, slot.dont_care = error, dont_care
    slot.value = slot.rival = slot.refused = slot.said = slot.candidates[1:] = NONE
    return slots


def new_dialogue(call: Call, slots: Records[Slot], words: int) -> Dialogue:
    """Room to work on a state, for a catalogue whose bitsets have so many words."""
    return Dialogue(
        call,
        slots,
        records(Outlook, 1)[0],
        records(Prospect, len(slots)),
        np.empty(words, np.uint64),
        np.empty(words * 64, np.float32),
        np.empty((len(slots), words * 64), np.float32),
    )


@compiled
def constrains(slot: Slot) -> bool:
    """Whether queries use the slot's value."""
    return slot.level == HIGH and slot.value != ANY


@compiled
def settle(call: Call, slot: Slot, value: int, level: int, chance: float) -> None:
    """Give a slot its value and level."""
    before = slot.value if constrains(slot) else ANY
    if value != slot.value:
        slot.fresh, slot.promised, slot.checks, slot.relaxes = value > ANY, False, 0, 0
    slot.value, slot.level, slot.chance, slot.owed = value, level, chance, level == LOW
    if before != (value if constrains(slot) else ANY):
        call.result, call.pinned = STALE, False
