"""A call during one turn: its state, and the moves that every phase needs."""

from collections.abc import Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from askwise.database.catalogue import Constraint
from askwise.runtime.call.search import Index, Search
from askwise.runtime.call.state import CallState, Offer, Phase
from askwise.runtime.call.stock import Quote, Stock
from askwise.runtime.dialogue.acts import (
    CALLER,
    INTENT,
    QUOTING,
    CallerAct,
    Note,
    Remark,
    SystemAct,
)
from askwise.runtime.dialogue.state import OFFERED
from askwise.runtime.dialogue.thresholds import (
    ASSENT_FROM,
    HELP_AT,
    KEYPAD_AT,
    LEAST_SCALE,
    STALLS,
)

gist = attrgetter("type", "slot", "value", "constraints", "fields")  # what makes two prompts one


class Shop(Struct, frozen=True):
    """What all the calls of one agent share."""

    index: Index
    stock: Stock
    has_operator: bool
    transfers_picks: bool
    delivers_picks: bool

    @property
    def takes_picks(self) -> bool:
        return self.transfers_picks or self.delivers_picks


class Conversation:
    def __init__(self, shop: Shop, state: CallState | None = None) -> None:
        self.shop = shop
        self.stock = shop.stock
        self.search = Search(shop.index, state.search if state else None)
        self.state = state or CallState(self.search.memory(), SystemAct("greet"))
        self.remark: Remark | None = None  # to say before this turn's act
        self.being_read: Quote | None = None  # the row that the caller spoke over
        self.cut_short = False  # whether the caller spoke before a read-back was over
        self.pick: Quote | None = None  # the row that this turn passes on

    @property
    def prompt(self) -> SystemAct:
        """What was last said."""
        return self.state.prompt or self.state.question

    @property
    def scale(self) -> float:
        """What a clear answer scores on this call's recogniser."""
        return max(self.state.best, LEAST_SCALE)

    @property
    def audible(self) -> float:
        """The confidence under which a "yes", or the like, changes nothing."""
        return ASSENT_FROM * self.scale

    @property
    def wishes(self) -> tuple[Constraint, ...]:
        """What the variants of a product have to meet."""
        return self.state.question.constraints + self.state.variant

    @property
    def result(self) -> Quote | None:
        """The row that the call has come to: the one picked, or the only one on offer."""
        offer = self.state.offer
        if offer.chosen or offer.refused or len(offer.rows) != 1:
            return offer.chosen
        return None if self.stock.varying(offer.rows[0], self.wishes) else offer.rows[0]

    def start_search(self, note: Note | None = None) -> SystemAct:
        self.search = Search(self.shop.index)
        self.state.bookmark = None
        self.search.proceed()
        self.state.question = self.search.act()
        self.hold(Offer())
        return replace(self.state.question, note=note)

    def follow_search(self) -> SystemAct:
        """Say what the policy has just decided."""
        state, act = self.state, self.search.act()
        rows = self.quotes(self.search.offer(), act.constraints)
        if act.type == "present" and not rows:  # every match has been turned down
            rows = self.quotes(self.search.matches.first(OFFERED), act.constraints)
        unchanged = gist(act) == gist(state.question) and rows == state.offer.rows
        if unchanged and act.type != "present":
            attempt = 1 if act.echo else state.question.attempt + 1
            act = replace(self.with_examples(act), attempt=attempt)
        state.question = act
        self.hold(Offer(rows, opening=tuple(quote.key for quote in rows)))
        return act

    def quotes(self, rows: Sequence[int], wishes: tuple[Constraint, ...]) -> tuple[Quote, ...]:
        """Each product once, as its cheapest variant that meets the wishes."""
        return tuple(dict.fromkeys(self.stock.cheapest_variant(row, wishes) for row in rows))

    def hold(self, offer: Offer) -> None:
        """Put rows on offer. That ends any pick that was being closed."""
        state = self.state
        if state.closing and state.closing.slot == CALLER:  # they had already said yes
            self.remark = self.remark or Remark("not_passed_on")
        state.offer, state.closing, state.variant = offer, None, ()
        state.offered |= bool(offer.rows)

    def focus(self, quote: Quote | None) -> None:
        self.state.offer = replace(self.state.offer, focus=quote)

    def is_as_bookmarked(self) -> bool:
        """Whether the search is as it was at the bookmark, but for what is still in doubt."""
        bookmark = self.state.bookmark
        if bookmark is None:
            return False
        act = self.search.act()
        in_doubt = act.slot if act.type in ("confirm", "choose") else None
        changes = set(self.search.query()) ^ set(bookmark.question.constraints)
        if any(change.column != in_doubt for change in changes):
            return False
        return self.search.order == Search(self.shop.index, bookmark.search).order

    def go_to_bookmark(self) -> None:
        """Give up a change of the search, and return to the offer before it."""
        state, bookmark = self.state, self.state.bookmark
        if bookmark:
            self.search = Search(self.shop.index, bookmark.search)
            state.question, state.prompt, state.bookmark = bookmark.question, None, None
            self.hold(bookmark.offer)

    def check(self, command: CallerAct) -> SystemAct:
        """Ask whether the caller meant a command."""
        self.state.command = command
        return SystemAct("confirm", INTENT, command.type, entry=command.index or 0)

    def resume(self) -> SystemAct:
        """Put the standing question again, without what the caller has heard already."""
        state, offer = self.state, self.state.offer
        if state.command:
            return replace(self.check(state.command), resumed=True)
        if state.closing:
            return replace(state.closing, resumed=True)
        if offer.chosen or offer.focus:
            return SystemAct("answer", resumed=True)
        return replace(state.question, resumed=True, told=offer.told)

    def try_again(self) -> SystemAct:
        """After silence or a failure to understand: examples, then help, the keypad, the end."""
        state = self.state
        state.failures += 1
        if state.failures >= STALLS:
            return self.give_up()
        act = replace(self.with_examples(self.resume()), attempt=self.prompt.asking.attempt + 1)
        if state.failures == HELP_AT and not state.closing:
            return SystemAct("help", question=act, note="not_understood")
        return replace(act, note="not_understood", keypad=state.failures >= KEYPAD_AT)

    def with_examples(self, act: SystemAct) -> SystemAct:
        if act.type != "ask" or act.slot in (None, CALLER) or self.state.closing:
            return act
        return replace(act, available=self.search.matches.examples(act.slot or ""))

    def give_up(self) -> SystemAct:
        ending = "transferred" if self.shop.has_operator else "gave_up"
        return replace(self.end(ending), note="giving_up")

    def end(self, ending: str) -> SystemAct:
        """End the call. A caller whose pick is unfinished is told so."""
        if self.remark and self.remark.type in QUOTING:
            self.remark = None
        if self.state.closing and self.shop.delivers_picks and not self.pick:
            self.remark = Remark("not_passed_on")
        if self.state.phase == Phase.SEARCHING and self.is_as_bookmarked():
            self.go_to_bookmark()  # a change that was never confirmed undoes no pick
        self.state.ending = ending
        return SystemAct("transfer" if ending == "transferred" else "bye")
