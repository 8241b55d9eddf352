"""Telling the caller where a search is not quite what they asked for.

`before` is the query as it was before this turn.
"""

from askwise.database.catalogue import Constraint
from askwise.runtime.call.conversation import Conversation
from askwise.runtime.call.weighing import Meaning
from askwise.runtime.dialogue.acts import Remark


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
