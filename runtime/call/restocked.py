"""When the stock has changed since the caller heard of a row, they are told before it counts."""

from msgspec.structs import replace

from askwise.runtime.call import checkout, offering
from askwise.runtime.call.conversation import Conversation
from askwise.runtime.call.state import Offer
from askwise.runtime.call.weighing import Meaning
from askwise.runtime.dialogue.acts import Remark, SystemAct

_ABOUT_A_ROW = ("select", "request")


def catch_up(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """None if the turn can go on as though nothing had changed."""
    state, offer = call.state, call.state.offer
    if state.bookmark and _is_stale(call, state.bookmark.offer):
        state.bookmark = None
    if not _is_stale(call, offer):
        return None

    kinds = meaning.kinds
    pointed = [offering.row_meant(call, act) for act in meaning.acts if act.type in _ABOUT_A_ROW]
    row = next(iter(pointed), offer.chosen or offer.subject)
    today = call.stock.requote(row) if row else None
    picked = offer.chosen or state.closing

    if row and today == row and offer.chosen in (None, row) and (pointed or picked):
        return None  # it is the other rows that have changed, and the caller is not asking for them
    if kinds & {"restart", "operator"} or ("bye" in kinds and not (picked or pointed)):
        call.search.refresh()
        call.follow_search()
        call.hold(replace(state.offer, unheard=len(state.offer.rows), refused=True))
        return None
    if row and today and (picked or kinds & {"select", "yes"}) and "wish" not in kinds:
        variant = state.variant
        call.remark = Remark("repriced" if today != row else "restocked")
        call.hold(Offer((today,), opening=(today.key,)))
        return checkout.begin(call, today, sure=False, variant=variant)

    call.remark = Remark("gone" if row and not today else "restocked")
    state.bookmark = None
    call.hold(Offer())
    if act := offering.search(call, meaning.without("select", "request", "yes", "no")):
        return act
    call.search.refresh()
    return call.follow_search()


def _is_stale(call: Conversation, offer: Offer) -> bool:
    return any(call.stock.requote(quote) != quote for quote in offer.quotes)
