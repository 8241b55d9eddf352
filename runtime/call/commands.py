"""Ending the call, starting again and asking for a person. A doubtful one is confirmed first."""

from msgspec.structs import replace

from askwise.runtime.call import offering
from askwise.runtime.call.conversation import Conversation
from askwise.runtime.call.state import Phase
from askwise.runtime.call.weighing import Meaning
from askwise.runtime.dialogue.acts import CallerAct, CallerActType, Remark, SystemAct
from askwise.runtime.dialogue.thresholds import COMMAND_FROM, EXPECTED_FROM


def transfer(call: Conversation, meaning: Meaning) -> SystemAct | None:
    if meaning.is_sure("operator", COMMAND_FROM) or not call.shop.has_operator:
        return _obey(call, "operator")
    return _doubt(call, meaning, "operator")


def restart(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """Any wishes in the same sentence go to the new search."""
    if not meaning.is_sure("restart", COMMAND_FROM):
        return _doubt(call, meaning, "restart")
    act = _obey(call, "restart")
    return None if "wish" in meaning.kinds else act


def leave(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """A goodbye, or "no" to "Anything else?". An answer in the same breath still counts."""
    kinds = meaning.kinds
    gives_up = meaning.of("wish") == [CallerAct("dontcare")]  # "forget it, goodbye"
    denied = call.state.question.type in ("relax", "no_match") or "no" in kinds
    gives_up |= denied and "bye" in kinds  # "I only wanted a dosa, goodbye"
    if "request" in kinds or ("wish" in kinds and not gives_up):  # they are not done yet
        return None
    searching = call.state.phase == Phase.SEARCHING
    kind = "bye" if "bye" in kinds else "no"
    is_invited = call.prompt.asking.type == "answer" or call.state.phase == Phase.CHOSEN
    if not meaning.is_sure(kind, EXPECTED_FROM if is_invited else COMMAND_FROM):
        return _doubt(call, meaning, "bye")
    if not searching and kind == "bye":
        act = offering.last_word(call, meaning)
        if act and call.state.closing:
            return act
    return _obey(call, "bye")


def settle(call: Conversation, meaning: Meaning, command: CallerAct) -> SystemAct | None:
    """Take the answer to "Would you like to end the call?". None if the caller has moved on."""
    kinds, again = meaning.kinds, command in meaning.acts
    if meaning.is_sure(command.type if again else "yes", call.audible):
        call.state.command = None
        if command.type == "faq":
            call.remark = Remark("faq", index=command.index or 0)
            return call.resume()
        return _obey(call, command.type)
    if not kinds or "yes" in kinds or again:
        return call.try_again()
    if kinds <= {"repeat", "help", "wait", "okay"}:
        return None
    call.state.command = None
    if command.type == "faq" and kinds == {"no"}:
        call.remark = Remark("unanswerable")
    return call.resume() if kinds == {"no"} else None


def _doubt(call: Conversation, meaning: Meaning, command: CallerActType) -> SystemAct | None:
    """Ask about a command, unless the sentence holds something better to go on."""
    if meaning.kinds & {"wish", "select", "request", "more"}:
        return None
    return call.check(CallerAct(command))


def _obey(call: Conversation, command: str) -> SystemAct:
    if command == "restart":
        return call.start_search("restarted")
    if command == "bye":
        return call.end("bye")
    if call.shop.has_operator:
        return call.end("transferred")
    return replace(call.resume(), note="no_operator")
