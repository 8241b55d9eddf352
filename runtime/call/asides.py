"""What a caller can say at any time without moving the call on."""

from collections.abc import Sequence

from msgspec.structs import replace

from askwise.database.matching import fold
from askwise.runtime.call.admissions import lack_of
from askwise.runtime.call.conversation import Conversation
from askwise.runtime.call.state import Phase
from askwise.runtime.call.weighing import Meaning
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis, Remark, SystemAct


def mark_unavailable(call: Conversation, hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """A row that cannot be sold is nothing to search for, so its name becomes an `unknown`."""

    def marked(act: CallerAct) -> CallerAct:
        column = call.stock.catalogue.columns.get(act.slot or "")
        if act.type != "inform" or column is None or column.role != "name":
            return act
        name = call.stock.unavailable.get(fold(act.value or ""))
        return CallerAct("unknown", act.slot, name) if name else act

    if not call.stock.unavailable:
        return list(hypotheses)
    return [replace(each, acts=tuple(map(marked, each.acts or ()))) for each in hypotheses]


def answer_faq(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """A near miss is put to the caller, so that they never hear the wrong entry's answer.

    That goes before a doubtful wish, such as the "laptop" of "can you ship a laptop to me?".
    """
    asked = meaning.of("faq")[0]
    if meaning.is_sure("faq", call.audible):
        call.remark = Remark("faq", index=asked.index or 0)
    elif meaning.kinds <= {"faq", "unanswerable", "okay", "wish"} and meaning.is_guessed("wish"):
        return call.check(asked)
    return None


def admit_lack(call: Conversation, meaning: Meaning) -> None:
    wish = meaning.of("unknown")[0]
    if not call.remark and wish.value and meaning.confidence("unknown") >= call.audible:
        call.remark = lack_of(wish, meaning, call)


def decline_quantity(call: Conversation, meaning: Meaning) -> None:
    if meaning.confidence("quantity") >= call.audible:
        call.remark = call.remark or Remark("quantity")


def admit_ignorance(call: Conversation, meaning: Meaning) -> None:
    if meaning.confidence("unanswerable") >= call.audible:
        call.remark = call.remark or Remark("unanswerable")
        row = meaning.of("unanswerable")[0].among(call.state.offer.rows)
        if row and call.state.phase == Phase.OFFERING:  # "it" now means that row
            call.focus(row)


def give_help(call: Conversation, meaning: Meaning) -> SystemAct:
    """General help, or what is in stock of one column. The standing question follows."""
    name = meaning.of("help")[0].slot
    question = call.with_examples(call.resume())
    if name is None or call.stock.catalogue.columns[name].role not in ("ask", "filter"):
        return SystemAct("help", question=question)
    available = call.search.matches.examples(name)
    return SystemAct("help", name, available=available, question=replace(question, attempt=0))


def repeat(call: Conversation, meaning: Meaning) -> SystemAct:
    """Say the last prompt again, and a list from its start."""
    prompt = call.prompt
    if prompt.remark:
        call.remark = prompt.remark
        return prompt
    if prompt.note == "not_understood":
        prompt = prompt.asking
    note = prompt.note if prompt.type == "answer" and not prompt.resumed else None
    return replace(prompt, note=note, told=0, resumed=False)


def wait(call: Conversation, meaning: Meaning) -> SystemAct:
    return replace(call.resume(), note="waiting")


def go_on(call: Conversation, meaning: Meaning) -> SystemAct:
    return call.resume()
