"""A wish while rows are on offer: it points at one of them, or else changes the search."""

from askwise.database.catalogue import Constraint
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
    wishes = offering.plain_wishes(call, meaning)
    if row := _row_described(call, meaning, wishes):
        if "no" in kinds and state.offer.rows == (row,):  # "no, I mean a real saddle"
            return None
        if "request" in kinds and "select" not in kinds:
            call.focus(row)
            return None
        return offering.take(call, meaning, row, "wish")
    if "request" in kinds and state.offer.subject and not _names_a_row(call, wishes):
        return None
    if wishes and all(wish.column in call.stock.catalogue.options for wish in wishes):
        variant = tuple(wishes)
        act = _variant_in_focus(call, meaning, variant) or _other_sizes(call, meaning, variant)
        if act:
            return act
    if meaning.confidence("wish") < NOISE_SHARE * state.best:
        return call.try_again()
    if remark := _nothing_beyond(call, meaning):
        if act := offering.offer_namesakes(call):
            return act
        call.remark = remark
        return call.resume()

    return offering.search(call, meaning, Bookmark(state.search, state.question, state.offer))


def _names_a_row(call: Conversation, wishes: list[Constraint]) -> bool:
    return any(wish.column == call.stock.catalogue.name for wish in wishes)


def _row_described(call: Conversation, meaning: Meaning, wishes: list[Constraint]) -> Quote | None:
    """The one row on offer that is meant by "the Latitude 120" or "the second, in medium"."""
    selects = meaning.of("select")
    if not wishes or not (selects or _names_a_row(call, wishes)):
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


def _variant_in_focus(
    call: Conversation, meaning: Meaning, variant: tuple[Constraint, ...]
) -> SystemAct | None:
    """After talk of one row, "do you have that in large?" is about that row, if it comes so."""
    row = call.state.offer.focus
    is_heard = meaning.confidence("wish") >= call.audible
    if not (row and is_heard and call.stock.variants(row, variant)):
        return None
    return checkout.begin(call, row, sure=False, variant=variant)


def _other_sizes(
    call: Conversation, meaning: Meaning, variant: tuple[Constraint, ...]
) -> SystemAct | None:
    """A caller who named a product, and wants a size that it lacks, hears those that it has."""
    row = call.state.offer.subject
    if not row or call.stock.catalogue.name not in call.search.view():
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
