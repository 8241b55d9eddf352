"""Talk about the rows on offer: more of them, a question about one, a pick, second thoughts."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from askwise.runtime.call.evidence import pick
from askwise.runtime.call.search import Search
from askwise.runtime.dialogue.acts import CallerAct, SystemAct
from askwise.runtime.dialogue.state import OFFERED


class Offer(Struct, frozen=True, array_like=True):
    """The rows that one search has offered, and what the caller has made of them."""

    rows: tuple[int, ...] = ()  # on offer now
    earlier: tuple[int, ...] = ()  # offered before them
    focus: int | None = None  # the row being talked about
    chosen: int | None = None  # the row that the caller picked, and has not gone back on
    refused: bool = False  # the caller wanted others, and there were none

    @property
    def result(self) -> int | None:
        """The row that the call has come to, if it has come to one."""
        only = len(self.rows) == 1 and not self.refused
        return self.rows[0] if only and self.chosen is None else self.chosen


def browse(
    offer: Offer,
    acts: Sequence[CallerAct],
    listing: SystemAct,
    prompt: SystemAct,
    search: Search,
) -> tuple[Offer, SystemAct | None]:
    """The offer after some acts, and the reply if they make sense. `listing` presents the rows."""
    types, answering = {act.type for act in acts}, prompt.type == "answer"
    again = replace(listing, attempt=1)
    if acts == (CallerAct("dontcare"),):
        if answering and offer.focus is not None:
            return offer, None
        acts = (CallerAct("select", index=1),)
    elif types == {"yes"} and not answering:
        acts = (CallerAct("select"),)

    meant = offer.rows[0] if len(offer.rows) == 1 else offer.focus
    picks = {pick(offer.rows, act) if act.index else meant for act in acts if act.type == "select"}
    if "request" in types and None not in picks:
        fields = tuple(dict.fromkeys(a.slot for a in acts if a.type == "request" and a.slot))
        focus = None if len(picks) > 1 else next(iter(picks), offer.focus)
        return replace(offer, focus=focus), SystemAct("answer", fields=fields)
    if len(picks) > 1 or None in picks:  # "the first or the second", "that one", "the fifth"
        return offer, again
    for row in picks:
        return replace(offer, focus=row, chosen=row), SystemAct("answer", note="selected")

    if "back" in types and answering:
        if len(offer.rows) > 1:
            return Offer(offer.rows, offer.earlier), again
    elif "back" in types:
        earlier = Offer(offer.earlier[-OFFERED:], offer.earlier[:-OFFERED])
        return (earlier, listing) if earlier.rows else (offer, again)
    if types & {"more", "no", "back"}:
        shown = offer.earlier + offer.rows
        ranked, seen = search.rows(len(shown) + OFFERED), set(shown)
        refused = {pick(offer.rows, replace(act, type="select")) for act in acts if act.index}
        kept = [row for row in offer.rows if refused and row not in refused]  # "not the first"
        if rows := (kept + [row for row in ranked if row not in seen])[:OFFERED]:
            earlier_rows = tuple(row for row in shown if row not in kept)
            return Offer(tuple(rows), earlier_rows), replace(listing, note="more", attempt=0)
        return Offer(offer.rows, offer.earlier, refused=True), replace(listing, note="no_more")
    return offer, replace(prompt, attempt=1, note=None) if "yes" in types else None
