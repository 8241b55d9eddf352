"""What each act does in each phase of a call."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from msgspec.structs import replace

from askwise.runtime.call import asides, changing, closing, commands, offering, restocked, searching
from askwise.runtime.call.conversation import Conversation, gist
from askwise.runtime.call.state import Phase
from askwise.runtime.call.weighing import Meaning, weigh
from askwise.runtime.dialogue.acts import Hypothesis, SystemAct
from askwise.runtime.dialogue.thresholds import MOST_IDLE, MOST_TURNS

# A handler gives the system's act, or None to leave the turn to the lines below it.
Handler: TypeAlias = Callable[[Conversation, Meaning], SystemAct | None]


def _always(handler: Handler) -> tuple[Handler, ...]:
    return (handler,) * len(Phase)


# A sentence may hold several acts. Their lines are tried from the top.
TABLE: dict[str, tuple[Handler, ...]] = {
    # act       searching             offering           chosen             closing
    "faq":      _always(asides.answer_faq),
    "quantity": _always(asides.decline_quantity),
    "unknown":  _always(asides.admit_lack),
    "unanswerable": _always(asides.admit_ignorance),
    "operator": _always(commands.transfer),
    "restart":  _always(commands.restart),
    "bye":      (commands.leave,       commands.leave,    commands.leave,    closing.leave),
    "wish":     (searching.hear,       changing.change,   changing.change,   closing.hear),
    "back":     (searching.go_back,    offering.go_back,  offering.go_back,  closing.go_back),
    "select":   (searching.select,     offering.select,   offering.select,   closing.select),
    "help":     _always(asides.give_help),
    "request":  (searching.too_early,  offering.answer,   offering.answer,   closing.answer),
    "repeat":   _always(asides.repeat),
    "more":     (searching.too_early,  offering.more,     offering.more,     offering.more),
    "show":     (searching.show,       offering.suggest,  offering.suggest,  offering.suggest),
    "wait":     _always(asides.wait),
    "no":       (searching.hear,       offering.refuse,   commands.leave,    closing.refuse),
    "yes":      (searching.hear,       offering.agree,    offering.agree,    closing.agree),
    "okay":     (searching.go_on,      asides.go_on,      asides.go_on,      asides.go_on),
}  # fmt: skip


def respond(call: Conversation, hypotheses: Sequence[Hypothesis]) -> SystemAct:
    """The next act, given an N-best list whose acts are filled in."""
    state, last = call.state, call.prompt
    offer, failures = state.offer, state.failures
    state.turns += 1
    keyed = bool(hypotheses and hypotheses[0].keys)
    if hypotheses and hypotheses[0].acts and not keyed:
        state.best = max(state.best, hypotheses[0].confidence)

    if hypotheses and hypotheses[0].keys == "":  # the channel can hear nothing but keys
        state.keys_only = True
        act = call.resume()
    else:
        heard = asides.mark_unavailable(call, hypotheses)
        act = _take(call, weigh(heard, insisted=last.asking.attempt > 0))

    if state.failures == failures:
        state.failures = 0
    stuck = gist(act.asking) == gist(last.asking) and state.offer == offer
    state.idle = state.idle + 1 if stuck and not (call.remark or act.note == "waiting") else 0
    if not state.ending and (state.turns >= MOST_TURNS or state.idle > MOST_IDLE):
        act = call.give_up()
    keeps_keying = keyed and act.type == "ask"
    if not state.ending and (state.keys_only or keeps_keying):
        act = _by_keypad(call, act)
    return replace(act, remark=call.remark) if call.remark else act


def _take(call: Conversation, meaning: Meaning) -> SystemAct:
    if call.state.command:
        if act := commands.settle(call, meaning, call.state.command):
            return act
        meaning = meaning.without("no")
    if act := restocked.catch_up(call, meaning):
        return act

    kinds = meaning.kinds
    for kind, handlers in TABLE.items():
        if kind in kinds and (act := handlers[call.state.phase](call, meaning)):
            return act

    if call.state.phase == Phase.SEARCHING and (act := searching.begin_again(call, meaning)):
        return act
    if call.remark or (call.prompt.note == "waiting" and not kinds):
        return call.resume()
    if call.state.phase == Phase.SEARCHING:
        return searching.make_do(call, meaning)
    return call.try_again()


def _by_keypad(call: Conversation, act: SystemAct) -> SystemAct:
    """Read the keys out. No key answers the greeting, so it gives way to the first question."""
    if act.question:
        return replace(act, question=_by_keypad(call, act.question))
    if act.type == "greet":
        call.search.proceed()
        act = replace(call.follow_search(), note=act.note)
    return replace(call.with_examples(act), keypad=True)
