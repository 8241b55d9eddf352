"""Give an act the rows and the keys that the call's state leaves out."""

from msgspec.structs import replace

from askwise.runtime.call.conversation import Conversation
from askwise.runtime.call.keypad import answer_keys, keys
from askwise.runtime.dialogue.acts import CALLER, INTENT, SystemAct


def complete(call: Conversation, act: SystemAct, with_keys: bool = True) -> SystemAct:
    act = _with_rows(call, act)
    if act.type == "relax":
        rest = tuple(each for each in call.search.query() if each.column != act.slot)
        act = replace(act, rest=rest)
    if act.question:
        question = complete(call, act.question, with_keys)
        return replace(act, question=question, keys=question.keys)
    if not with_keys:
        return act
    if act.type == "ask" and act.slot and act.slot != CALLER:
        answers = act.available or call.search.matches.examples(act.slot)
        return replace(act, keys=answer_keys(call.stock.catalogue.columns[act.slot], answers))
    return replace(act, keys=keys(act))


def _with_rows(call: Conversation, act: SystemAct) -> SystemAct:
    offer, stock, shop = call.state.offer, call.stock, call.shop
    reads_back = (act.slot, act.value) == (INTENT, "select")
    if act.type not in ("present", "answer") and not reads_back:
        return act

    listed = tuple(map(stock.row, offer.rows))
    named = act.constraints if act.type == "answer" else ()
    if named and offer.subject and (variants := stock.variants(offer.subject, named)):
        differing = stock.varying(offer.subject, named)
        return replace(act, rows=(stock.row(variants[0]),), varying=(differing,), offered=listed)
    if act.type == "present" or offer.focus is None:
        varying = tuple(stock.varying(row, call.state.question.constraints) for row in offer.rows)
        return replace(act, rows=listed, varying=varying)

    varying = (stock.varying(offer.focus, call.wishes),)
    act = replace(act, rows=(stock.row(offer.focus),), varying=varying, offered=listed)
    if reads_back and shop.takes_picks:
        return replace(act, then="put_through" if shop.transfers_picks else "pass_on")
    return act
