"""The searching phase: the policy asks, and the tracker hears.

Wishes take the same way in every phase, through `offering.search`, since any may end in an offer.
"""

from msgspec.structs import replace

from askwise.runtime.call import offering
from askwise.runtime.call.conversation import Conversation
from askwise.runtime.call.weighing import Meaning
from askwise.runtime.dialogue.acts import SystemAct


def hear(call: Conversation, meaning: Meaning) -> SystemAct | None:
    act = offering.search(call, meaning)
    return act and (begin_again(call, meaning) or act)


def begin_again(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """A caller whose only wish the shop lacks is asked what else they want, not their budget."""
    is_empty = call.search.act().type == "ask" and not call.search.view()
    said = call.remark or (call.prompt.remark if meaning.kinds == {"no"} else None)
    if said and said.type in ("unknown", "unnamed") and is_empty:
        return replace(call.start_search(), resumed=True)
    return None


def select(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """One of the values just listed or, when a change has found nothing, one of the rows before."""
    state = call.state
    if state.bookmark and state.question.type in ("relax", "no_match"):
        call.go_to_bookmark()
        return offering.select(call, meaning)
    return hear(call, meaning) or too_early(call, meaning)


def go_back(call: Conversation, meaning: Meaning) -> SystemAct | None:
    if meaning.of("back")[0].slot:
        return offering.reopen(call, meaning)
    if not call.state.bookmark or not meaning.is_sure("back", call.audible):
        return None
    call.go_to_bookmark()
    return offering.list_again(call)


def show(call: Conversation, meaning: Meaning) -> SystemAct | None:
    if not meaning.is_sure("show", call.audible):
        return None
    call.search.show()
    return call.follow_search()


def too_early(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """The caller speaks of a row, and none has been offered."""
    question = call.state.question
    answers = question.type in ("confirm", "relax") and meaning.kinds & {"yes", "no"}
    if question.type == "greet" or answers:
        return None
    return replace(call.with_examples(call.resume()), note="nothing_offered")


def go_on(call: Conversation, meaning: Meaning) -> SystemAct | None:
    return None if call.state.question.type == "greet" else call.resume()


def make_do(call: Conversation, meaning: Meaning) -> SystemAct:
    """No line of the table took the turn. A wish may still lie low in the list."""
    if not meaning.acts and (act := offering.search(call, meaning)):
        return act
    if call.state.question.type != "greet":
        return call.try_again()
    call.search.proceed()  # a caller with nothing to say yet is asked a question
    act = call.follow_search()
    if meaning.acts or any(hypothesis.keys for hypothesis in meaning.hypotheses):
        return act
    call.state.failures += 1
    return replace(act, note="no_wish")
