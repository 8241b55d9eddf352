"""All that a call remembers between turns."""

from enum import IntEnum

from lz4 import block
from msgspec import Struct, msgpack

from askwise.database.catalogue import Constraint
from askwise.runtime.call.search import Memory
from askwise.runtime.call.stock import Quote
from askwise.runtime.dialogue.acts import CallerAct, SystemAct


class Phase(IntEnum):
    SEARCHING = 0  # the policy is asking what the caller wants
    OFFERING = 1  # rows are on offer
    CHOSEN = 2  # the caller has picked one
    CLOSING = 3  # a pick waits for a variant, a clear yes or a phone number


class Offer(Struct, frozen=True, array_like=True):
    """The rows that one search has offered, and what the caller has made of them."""

    rows: tuple[Quote, ...] = ()  # on offer now
    opening: tuple[int, ...] = ()  # the keys of the rows that the policy offered first
    passed: int = 0  # how many rows were offered before these
    unheard: int = 0  # how many of `rows` the caller cut off
    focus: Quote | None = None  # the row being talked about
    chosen: Quote | None = None  # the row that the caller picked, and has not gone back on
    refused: bool = False  # the caller wanted others, and there were none

    @property
    def told(self) -> int:
        """How many of `rows` the caller has heard."""
        return len(self.rows) - self.unheard

    @property
    def subject(self) -> Quote | None:
        """The row that "it" means."""
        return self.focus or (self.rows[0] if len(self.rows) == 1 else None)

    @property
    def quotes(self) -> set[Quote]:
        return {quote for quote in (*self.rows, self.focus, self.chosen) if quote}


class Bookmark(Struct, frozen=True, array_like=True):
    """An offer that the caller left by changing the search, and may go back to."""

    search: Memory
    question: SystemAct
    offer: Offer


class CallState(Struct, array_like=True):
    """Acts are kept without their rows, which `offer` gives, so the state stays small.

    The question that stands is about `command` if there is one, else `closing`, else `question`.
    `prompt` is that question as it was last put, with any help or answer before it.
    """

    search: Memory
    question: SystemAct  # where the search stands: its last question, or its offer
    prompt: SystemAct | None = None  # what was last said, if it was something else
    offer: Offer = Offer()
    bookmark: Bookmark | None = None
    closing: SystemAct | None = None  # the question that a pick waits on
    variant: tuple[Constraint, ...] = ()  # what the caller has said of the pick's options
    command: CallerAct | None = None  # a doubtful command or faq that waits for a yes
    caller: str | None = None  # their phone number
    turns: int = 0
    failures: int = 0  # turns running that gave nothing
    idle: int = 0  # turns running that led back to the same prompt
    best: float = 0  # the highest confidence of speech so far
    keys_only: bool = False  # the channel's recogniser has failed
    offered: bool = False  # whether the call has had any offer
    ending: str | None = None  # "bye", "gave_up" or "transferred"

    @property
    def phase(self) -> Phase:
        if self.closing:
            return Phase.CLOSING
        if self.offer.chosen:
            return Phase.CHOSEN
        return Phase.OFFERING if self.question.type == "present" else Phase.SEARCHING

    @property
    def outcome(self) -> str:
        if self.ending == "transferred":
            return self.ending
        if self.offer.chosen:
            return "selected"
        return "offered" if self.offered else self.ending or "searching"


_DECODER = msgpack.Decoder(CallState)
_LARGE = 2_000  # bytes


def pack(state: CallState) -> bytes:
    """A large state is worth the slower compression, since it travels in a URL."""
    encoded = msgpack.encode(state)
    mode = "high_compression" if len(encoded) > _LARGE else "default"
    packed: bytes = block.compress(encoded, mode=mode)
    return packed


def unpack(packed: bytes) -> CallState:
    return _DECODER.decode(block.decompress(packed))
