"""From a caller's words, and the prompt that they answer, to acts."""

from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from askwise.database.catalogue import Catalogue
from askwise.database.units import DATE
from askwise.runtime.dialogue.acts import CallerAct, SystemAct
from askwise.runtime.language.english import english, word_set
from askwise.runtime.language.understanding.exact import ExactMatcher
from askwise.runtime.language.understanding.lexicon import Lexicon
from askwise.runtime.language.understanding.meaning import Reading
from askwise.runtime.language.understanding.other_row import with_other_row_placed
from askwise.runtime.language.words import PAUSE, SCALES, split
from askwise.runtime.task import Task

if TYPE_CHECKING:
    from askwise.runtime.graph import Floats
    from askwise.runtime.language.understanding.learned import LearnedReader

MOST_WORDS = 100  # of one turn; half a minute of speech is about 75
MOST_CHARACTERS = 20 * MOST_WORDS
MOST_SCORED = 10  # hypotheses of one turn; below them, only exact answers count


class Reader:
    """An exact matcher first, and a learned reader behind it."""

    def __init__(self, catalogue: Catalogue, task: Task, lexicon: Lexicon) -> None:
        self._catalogue, self._task, self._lexicon = catalogue, task, lexicon
        self._exact = ExactMatcher(catalogue, lexicon)
        columns = catalogue.columns.values()
        self._has_first_days = any((c.unit, c.sense) == (DATE, "minimum") for c in columns)

    def read(self, text: str, prompt: SystemAct, today: date, rank: int = 0) -> list[Reading]:
        """The likeliest reading, and then any rival. `rank` is the place in an N-best list."""
        words = sentence(text, prompt) if len(text) <= MOST_CHARACTERS else []
        if len(words) > MOST_WORDS:  # to read a part could turn a refusal into a wish
            return [Reading()]
        words = _with_today(words) if self._has_first_days else words
        if (placed := with_other_row_placed(words, prompt)) is None:
            beyond = len(prompt.listed) + 1  # a place that the list lacks brings "Which one?"
            return [Reading((CallerAct("request", index=beyond),))]
        words = placed
        if (acts := self._exact.match(words, prompt)) is not None:
            return [Reading(tuple(acts))]
        if rank >= MOST_SCORED:
            return [Reading()]
        return self._learned.read(text, words, prompt, today, best=rank == 0)

    def nearness(self, words: str) -> "Floats | None":
        """The cosine of each row's name with some words, where there are both."""
        return self._learned.nearness.of_rows(words) if words else None

    @cached_property
    def _learned(self) -> "LearnedReader":
        """It takes a second to import and load, which many commands never need."""
        from askwise.runtime.language.understanding.learned import LearnedReader

        return LearnedReader(self._catalogue, self._task, self._lexicon)


def _with_today(words: list[str]) -> list[str]:
    """The scorer knows "available today", and not "available now"."""
    ends = word_set("conjunctions") | word_set("closers") | {PAUSE, "in", "with", "under"}
    pairs = zip(words, [*words[1:], PAUSE], strict=False)
    return [
        "today" if word in word_set("at_once") and after in ends else word for word, after in pairs
    ]


def sentence(text: str, prompt: SystemAct) -> list[str]:
    """A turn's words, with the numbers that a recogniser wrote as other words put right."""
    homophones = english().homophones
    said = text.lower().split()
    for at, word in enumerate(said):
        if word in homophones:
            before = said[at - 1] if at else ""
            after = said[at + 1] if said[at + 1 :] else ""
            follows = before in word_set("before_numbers") or not before
            last = not after or after in word_set("closers")
            alone = last and (before or prompt.type != "greet") and word != "free"
            if follows and (after in SCALES or alone):
                said[at] = homophones[word]
    words = split(" ".join(said))
    while words[-1:] == [PAUSE]:
        words.pop()
    return words
