"""The closing phase: answers to the questions that `checkout` puts."""

from msgspec.structs import replace

from askwise.database.catalogue import Constraint
from askwise.runtime.call import changing, checkout, commands, offering
from askwise.runtime.call.conversation import Conversation
from askwise.runtime.call.refiling import as_option_of
from askwise.runtime.call.weighing import Meaning
from askwise.runtime.dialogue.acts import CALLER, INTENT, Remark, SystemAct
from askwise.runtime.dialogue.thresholds import EXPECTED_FROM, PHONE_DIGITS

WITHOUT_A_NUMBER = SystemAct("confirm", CALLER)
PLAIN_YES = {"yes", "select", "okay", "bye"}  # with anything else, a yes has a condition


def agree(call: Conversation, meaning: Meaning, kind: str = "yes") -> SystemAct | None:
    question = _question(call)
    if question.type == "ask" or call.cut_short or not meaning.kinds <= PLAIN_YES:
        return call.resume()
    if not _is_clear(call, meaning, kind):
        return call.try_again()
    if question.slot == INTENT:
        return checkout.accept(call)
    call.state.caller = question.value
    return checkout.finish(call)


def refuse(call: Conversation, meaning: Meaning) -> SystemAct | None:
    question = _question(call)
    if not meaning.is_sure("no", call.audible, lightly=True):
        return call.try_again()
    if question.asks_for_number:
        return checkout.wait_for(call, WITHOUT_A_NUMBER)
    if question.slot == CALLER and question.value:
        return checkout.wait_for(call, SystemAct("ask", CALLER, attempt=1))
    return _withdraw(call)


def go_back(call: Conversation, meaning: Meaning) -> SystemAct | None:
    if not meaning.is_sure("back", call.audible):
        return call.try_again()
    act = _withdraw(call)
    return offering.reopen(call, meaning) if meaning.of("back")[0].slot else act


def leave(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """A caller who says "yes, thanks, goodbye" has still said yes."""
    question, kinds = _question(call), meaning.kinds
    if kinds & {"yes", "select", "wish"}:
        act = hear(call, meaning) if "wish" in kinds else None
        act = act or (select(call, meaning) if "select" in kinds else agree(call, meaning))
        if call.state.closing or call.state.ending or "wish" in kinds:
            return act
    elif kinds & {"no", "back"}:
        _withdraw(call)
    elif question.slot == CALLER and question != WITHOUT_A_NUMBER:
        return checkout.wait_for(call, WITHOUT_A_NUMBER)
    return commands.leave(call, meaning.without("yes", "no", "select", "back"))


def select(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """One of the variants just listed, another row, or "book it" for a yes."""
    question, act = _question(call), meaning.of("select")[0]
    if wish := act.among(question.available):
        return _narrow(call, meaning, "select", [wish])
    meant = {offering.row_meant(call, each) for each in meaning.of("select")}
    if meant != {call.state.offer.focus}:
        _withdraw(call)
        return offering.select(call, meaning)
    return None if meaning.kinds & {"request", "no"} else agree(call, meaning, "select")


def answer(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """A question about the pick leaves it waiting. One about another row sets it aside."""
    focus, requests = call.state.offer.focus, meaning.of("request")
    if all(not act.op and offering.row_meant(call, act) == focus for act in requests):
        act = SystemAct("answer", fields=offering.fields_asked(meaning), question=call.resume())
        return offering.about_variant(call, meaning, act)
    _withdraw(call)
    return offering.answer(call, meaning)


def hear(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """A phone number, a variant, or else a change of the search."""
    question, catalogue, wishes = _question(call), call.stock.catalogue, meaning.of("wish")
    if wishes[0].slot == CALLER:
        return _take_number(call, wishes[0].value or "")
    if "request" in meaning.kinds:
        return None
    if wishes[0].type == "dontcare" and wishes[0].slot in (None, question.slot):
        if question.available:
            return _narrow(call, meaning, "wish", [question.available[0]])
        return refuse(call, meaning) if "no" in meaning.kinds else call.try_again()
    if wishes[0].type == "prefer" and wishes[0].slot == question.slot and question.available:
        return _narrow(call, meaning, "wish", [_extreme(call, question, wishes[0].op)])
    named = offering.plain_wishes(call, meaning)
    if named and all(wish.column in catalogue.options for wish in named):
        listed = [_as_listed(each, question) for each in named]
        pairs = zip(named, listed, strict=True)  # "Blue black" is put to a caller who said "black"
        is_shade = any(said.values[1:] and said.values[0] not in own.values for said, own in pairs)
        return _narrow(call, meaning, "wish", listed, doubtful=is_shade)
    if meaning.confidence("wish") < call.audible:
        return call.try_again()
    resumed = _withdraw(call)
    return changing.change(call, meaning) or resumed


def _extreme(call: Conversation, question: SystemAct, op: str | None) -> Constraint:
    """The listed variant that "the short one" or "the biggest" means."""
    column = call.stock.catalogue.columns[question.slot or ""]
    ascending = sorted(question.available, key=lambda each: column.index(each.values[0]) or 0)
    return ascending[-1] if op == "at_least" else ascending[0]


def _as_listed(wish: Constraint, question: SystemAct) -> Constraint:
    """The listed variants that hold a wish's words: "With Pot Feet", for "with feet"."""
    listed = [v for each in question.available if each.column == wish.column for v in each.values]
    said = [set(value.casefold().split()) for value in wish.values]
    holding = [each for each in listed if any(w <= set(each.casefold().split()) for w in said)]
    same = [value for value in wish.values if value in listed]
    return replace(wish, values=tuple(same or holding or wish.values))


def _question(call: Conversation) -> SystemAct:
    return call.state.closing or call.state.question


def _is_clear(call: Conversation, meaning: Meaning, kind: str) -> bool:
    """What is passed on cannot be undone, so it needs a loud yes at the top of the list."""
    if not call.shop.takes_picks:
        return meaning.is_sure(kind, call.audible, lightly=True)
    at_top = meaning.of(kind)[0] in (meaning.hypotheses[0].acts or ())
    return at_top and meaning.is_sure(kind, EXPECTED_FROM * call.scale)


def _narrow(
    call: Conversation,
    meaning: Meaning,
    kind: str,
    wishes: list[Constraint],
    doubtful: bool = False,
) -> SystemAct:
    """Keep the variants that meet the wishes, if there are any."""
    state, row = call.state, call.state.offer.focus
    if row is None or meaning.confidence(kind) < call.audible:
        return call.try_again()
    wishes = [as_option_of(call, row, wish) for wish in wishes]
    changed = {wish.column for wish in wishes}
    variant = (*(each for each in state.variant if each.column not in changed), *wishes)
    if not call.stock.variants(row, state.question.constraints + variant):
        call.remark = Remark("no_variant")
        return call.resume()
    sure = meaning.is_sure(kind, EXPECTED_FROM) and not doubtful
    return checkout.begin(call, row, sure, variant)


def _take_number(call: Conversation, number: str) -> SystemAct:
    if len(number.lstrip("+")) in PHONE_DIGITS:
        return checkout.wait_for(call, SystemAct("confirm", CALLER, number))
    checkout.wait_for(call, SystemAct("ask", CALLER))
    act = call.try_again()
    return act if call.state.ending else replace(act, note="bad_number")


def _withdraw(call: Conversation) -> SystemAct:
    """Drop the pick that was being closed. One that stood before it still stands."""
    offer = call.state.offer
    chosen = None if call.shop.takes_picks or offer.chosen == offer.focus else offer.chosen
    call.hold(replace(offer, focus=chosen, chosen=chosen, refused=len(offer.rows) == 1))
    return call.resume()
