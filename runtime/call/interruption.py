"""What a caller has heard, when they speak over a prompt."""

from collections.abc import Callable

from msgspec.structs import replace

from askwise.runtime.call.conversation import Conversation
from askwise.runtime.dialogue.acts import SystemAct


def note_what_was_heard(
    call: Conversation, prompt: SystemAct, say: Callable[[SystemAct], str], played: int | None
) -> None:
    """`played` is how many characters of the prompt were heard, or None for all of them."""
    if call.state.closing and played is not None:
        words = say(prompt)
        question_starts = words.rfind(". ", 0, words.rfind("?"))
        call.cut_short = played < question_starts
    listing, rows = prompt.asking, call.state.offer.rows
    if listing.type != "present" or prompt.note == "waiting":
        return
    begun = len(rows)
    if played is not None:
        # What is said from a row onwards is the same as the list taken up again at that row.
        rest = replace(listing, note=None, remark=None, resumed=True)
        whole = len(say(prompt))
        starts = [whole - len(say(replace(rest, told=told))) for told in range(len(rows) + 1)]
        begun = max(listing.told, sum(start < played for start in starts[:-1]))
        if begun > listing.told and played < starts[-1]:
            call.being_read = rows[begun - 1]
    call.state.offer = replace(call.state.offer, unheard=len(rows) - begun)
