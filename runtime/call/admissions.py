"""Telling the caller where a search is not quite what they asked for.

`before` is the query as it was before this turn.
"""

from askwise.database.catalogue import Constraint
from askwise.database.groups import MARK, describing, is_described, mentioning
from askwise.database.inference.contents import FIGURE
from askwise.database.inference.roles import is_shelf
from askwise.runtime.call.conversation import Conversation
from askwise.runtime.call.weighing import Meaning
from askwise.runtime.dialogue.acts import CallerAct, Remark

DENIED_FROM = 0.7  # less certain words may be an aside, or a thing by another name
LONGEST = 60  # characters of the caller's own words that are said back


def lack_of(wish: CallerAct, meaning: Meaning, call: Conversation) -> Remark:
    """What to say of an `unknown` wish. Only a sure one is denied outright."""
    catalogue = call.stock.catalogue
    words, names = (wish.value or "")[:LONGEST], catalogue.columns.get(catalogue.name or "")
    if wish.slot:
        return Remark("unavailable", words)

    is_in_names = names is not None and bool(mentioning(names, words))
    has_rows = "wish" in meaning.kinds or call.state.offer.rows
    may_be_met = has_rows or is_in_names or FIGURE.search(words)
    if may_be_met and meaning.certainty("unknown") < DENIED_FROM:
        every = (act.value for act in meaning.of("unknown") if act.value)
        return Remark("passed_over", " or ".join(every)[:LONGEST])

    if not (words.isdigit() or is_in_names) and (gone := describing(catalogue.unavailable, words)):
        return Remark("unavailable", min(gone, key=len))

    informed = {act.slot for act in meaning.acts if act.type == "inform"}
    wished = [column for column in catalogue.columns.values() if column.name in informed]
    if names in wished:
        return Remark("unnamed", words)
    if not words.isdigit() and is_described(catalogue.columns.values(), words):
        return Remark("unsearchable", words)
    guesses_kind = any(map(is_shelf, wished)) and meaning.is_guessed("wish")
    return Remark("unnamed" if guesses_kind else "unknown", words)


def admit_release(call: Conversation, meaning: Meaning, before: tuple[Constraint, ...]) -> None:
    """The tracker lets go of a named row that fails a new wish, and looks for one that meets it."""
    name = call.stock.catalogue.name
    was_named = any(wish.column == name and not wish.negated for wish in before)
    if not (was_named and call.state.offered) or name in call.search.view():
        return
    has_new_wish = any(wish not in before for wish in call.search.query())
    spoken_of = [call.state.question.slot, *(act.slot for act in meaning.acts)]
    if has_new_wish and name not in spoken_of:
        call.remark = call.remark or Remark("released")


def admit_descriptions(call: Conversation, before: tuple[Constraint, ...]) -> None:
    """A description may leave a fact out, or name it in passing."""
    for column in call.stock.catalogue.in_prose:
        for wish in call.search.query():
            if wish.column == column.name and wish not in before:
                call.remark = call.remark or Remark("mentioned", " or ".join(wish.values))


def admit_no_change(call: Conversation, meaning: Meaning) -> None:
    """That a refused word is in no name or description does not show that a row is without it."""
    catalogue = call.stock.catalogue
    worded = {catalogue.name, *(column.name for column in catalogue.in_prose)}
    refusals = [act for act in meaning.of("wish") if act.type == "deny" and act.slot in worded]
    words = [act.value.removeprefix(MARK) for act in refusals if act.value]
    if words and catalogue.in_prose:
        call.remark = call.remark or Remark("mentioned", words[0])
    else:
        call.remark = call.remark or Remark("unchanged")
