"""A wish while rows are on offer: it points at one of them, or else changes the search."""

from askwise.runtime.call import checkout, offering
from askwise.runtime.call.conversation import Conversation
from askwise.runtime.call.state import Bookmark
from askwise.runtime.call.stock import Quote
from askwise.runtime.call.weighing import Meaning
from askwise.runtime.dialogue.acts import CallerAct, Remark, SystemAct
from askwise.runtime.dialogue.thresholds import NOISE_SHARE


def change(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """Wishes after an offer change the search, unless they only point at a row or ask about it."""
    state, kinds = call.state, meaning.kinds
    if meaning.acts == (CallerAct("dontcare"),) and call.prompt.asking.type != "ask":
        return (
            call.resume() if state.offer.focus else offering.suggest(call, meaning)
        )  # "any of them"
    if row := _row_described(call, meaning):
        if "no" in kinds and state.offer.rows == (row,):  # "no, I mean a real saddle"
            return None
        if "request" in kinds and "select" not in kinds:
            call.focus(row)
            return None
        return offering.take(call, meaning, row, "wish")
    if "request" in kinds and state.offer.subject and not _names_a_row(call, meaning):
        return None
    if act := _variant_in_focus(call, meaning):
        return act
    if act := _variants_instead(call, meaning):
        return act
    if meaning.confidence("wish") < NOISE_SHARE * state.best:
        return call.try_again()
    if remark := _nothing_beyond(call, meaning):
        if act := offering.offer_namesakes(call):
            return act
        call.remark = remark
        return call.resume()

    return offering.search(call, meaning, Bookmark(state.search, state.question, state.offer))


def _names_a_row(call: Conversation, meaning: Meaning) -> bool:
    return any(
        wish.column == call.stock.catalogue.name for wish in offering.plain_wishes(call, meaning)
    )


def _row_described(call: Conversation, meaning: Meaning) -> Quote | None:
    """The one row on offer that is meant by "the Latitude 120" or "the second, in medium"."""
    wishes, selects = offering.plain_wishes(call, meaning), meaning.of("select")
    if not wishes or not (selects or _names_a_row(call, meaning)):
        return None
    if meaning.kinds.isdisjoint({"select", "request"}) and any(each.values[1:] for each in wishes):
        return None  # "a Latitude" asks for all of them
    pointed = [row for act in selects if (row := offering.row_meant(call, act))]
    fitting = [
        row
        for row in pointed or call.state.offer.rows
        if call.stock.variants(row, (*call.state.question.constraints, *wishes))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _variant_in_focus(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """After talk of one row, "do you have that in large?" is about that row, if it comes so."""
    row, variant = call.state.offer.focus, offering.options_named(call, meaning)
    if row is None or not variant or len(variant) < len(offering.plain_wishes(call, meaning)):
        return None
    if meaning.confidence("wish") < call.audible or not call.stock.variants(row, variant):
        return None
    return checkout.begin(call, row, sure=False, variant=variant)


def _variants_instead(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """A caller who named a product, and wants a size that it lacks, hears those that it has."""
    row, variant = call.state.offer.subject, offering.options_named(call, meaning)
    is_named = call.stock.catalogue.name in call.search.view()
    if not (row and variant and is_named) or len(variant) < len(
        offering.plain_wishes(call, meaning)
    ):
        return None
    columns = call.stock.catalogue.columns
    varying = map(columns.__getitem__, call.stock.varying(row, call.state.question.constraints))
    sizes = {each.name for each in varying if each.kind == "number" or "size" in each.label.lower()}
    if any(wish.column not in sizes for wish in variant) or call.stock.variants(row, variant):
        return None
    if call.search.matches.count() > 1 or not meaning.is_sure("wish", call.audible):
        return None
    call.remark = Remark("no_variant")
    return checkout.begin(call, row, sure=False)


def _nothing_beyond(call: Conversation, meaning: Meaning) -> Remark | None:
    """To "something cheaper" when nothing is, say so. Dropping the budget would offer dearer."""
    act, *others = meaning.of("wish")
    if others or not (act.strict and act.slot and act.value):
        return None
    highest, column = act.op == "at_least", call.stock.catalogue.columns[act.slot]
    extreme = call.stock.extreme(act.slot, highest, call.state.question.constraints)
    if extreme is None:
        return None
    cell = call.stock.row(extreme)[act.slot]
    on_offer = any(call.stock.row(row)[act.slot] == cell for row in call.state.offer.rows)
    if not on_offer or column.number(cell) != column.number(act.value):
        return None
    return Remark("no_higher" if highest else "no_lower", act.slot)
