"""The caller's own words for the thing that they want, by which the matching rows are ordered."""

from askwise.database.catalogue import Catalogue
from askwise.database.groups import mentioning
from askwise.database.inference.roles import is_shelf
from askwise.runtime.call.conversation import Conversation
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis
from askwise.runtime.language.words import split

LONGEST = 120  # characters, since they travel in a URL


def note_words(call: Conversation, heard: Hypothesis) -> None:
    """A sentence about the thing takes the place of the last. A bare value needs no words kept."""
    is_about_thing = any(_may_be_in_names(act, call.stock.catalogue) for act in heard.acts or ())
    if (is_about_thing or heard.skipped) and heard.confidence >= call.audible:
        words = split(heard.text) if heard.text and heard.certainty else []
        call.search.order_by(" ".join(words)[:LONGEST])


def _may_be_in_names(act: CallerAct, catalogue: Catalogue) -> bool:
    """Names can tell one sort of chair from another. They say nothing of a notebook's speed."""
    if catalogue.name is None or act.type not in ("inform", "unknown"):
        return False
    column = catalogue.columns.get(act.slot or "")
    if column is None or column.role == "name" or column.prose:
        return True
    return is_shelf(column) and bool(mentioning(catalogue.columns[catalogue.name], act.value or ""))
