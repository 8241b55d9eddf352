"""Which row "the other one" is, after talk of one of those on offer."""

from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.language.words import PAUSE

PLACES = ("first", "second", "third")


def with_other_row_placed(words: list[str], prompt: SystemAct) -> list[str] | None:
    """The same words with the row's place for "other". None if it could be either of two."""
    listed = zip(PLACES, prompt.listed, strict=False)
    others = [place for place, row in listed if row not in prompt.rows]
    padded = [*words, PAUSE]
    for at in range(1, len(words)) if others else ():
        if padded[at - 1 : at + 1] == ["the", "other"] and padded[at + 1] in ("1", PAUSE):
            return None if others[1:] else [*words[:at], *others, *words[at + 1 :]]
    return words
