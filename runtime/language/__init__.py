"""What the system says and what callers may say."""

import random
from collections.abc import Mapping, Sequence
from datetime import datetime
from urllib.parse import unquote_plus
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from askwise.database.catalogue import Catalogue
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis, SystemAct
from askwise.runtime.language.generation.descriptions import Describer
from askwise.runtime.language.generation.prompts import Speaker
from askwise.runtime.language.grammar import Grammars
from askwise.runtime.language.sentences import Sentences
from askwise.runtime.language.understanding.lexicon import Lexicon
from askwise.runtime.language.understanding.reader import Reader
from askwise.runtime.language.vocabulary import Vocabulary
from askwise.runtime.task import Task
from askwise.voicexml.grammar import phrase_loop

__all__ = ["Language"]


class Language:
    """English for one catalogue. It keeps nothing about a call, so threads can share it.

    Raises ValueError for a bad key or placeholder in the task's wordings.
    """

    def __init__(self, catalogue: Catalogue, task: Task) -> None:
        describer = Describer(catalogue, task)
        self._speaker = Speaker(catalogue, task, describer)
        lexicon = Lexicon(catalogue, task)
        self._vocabulary = Vocabulary(catalogue, task, lexicon, describer)
        self._sentences = Sentences(self._vocabulary, lexicon, describer)
        self.grammars = Grammars(self._vocabulary)
        self._reader = Reader(catalogue, task, lexicon)
        self.nearness = self._reader.nearness  # of each row's name to some words
        self._zone = ZoneInfo(task.timezone or "UTC")
        self.catalogue = catalogue

    def say(self, act: SystemAct) -> str:
        """The words for a system act."""
        return self._speaker.say(act)

    def parse(self, text: str, prompt: SystemAct | None = None) -> tuple[CallerAct, ...]:
        """The acts in a caller's words, said in reply to `prompt`."""
        now = datetime.now(self._zone)
        return self.read([Hypothesis(text=text)], prompt or SystemAct("greet"), now)[0].acts or ()

    def read(
        self, hypotheses: Sequence[Hypothesis], prompt: SystemAct, now: datetime
    ) -> tuple[Hypothesis, ...]:
        """An N-best list with acts for its words, best first. Entries that have acts are kept.

        If the best entry's words may also mean something else, a last entry holds those acts.
        """
        prompt = prompt.question or prompt
        read, rivals = [], []
        for rank, hypothesis in enumerate(hypotheses):
            if hypothesis.acts is None:
                text = unquote_plus(hypothesis.tags) if hypothesis.tags else hypothesis.text or ""
                readings = self._reader.read(text, prompt, now.date(), rank)
                hypothesis, *others = (replace(hypothesis, **each._asdict()) for each in readings)
                rivals += others
            read.append(hypothesis)
        return (*read, *rivals)

    def interpret(self, tags: str, prompt: SystemAct | None = None) -> tuple[CallerAct, ...]:
        """The acts in an interpretation from `grammar`."""
        return self.parse(self.grammars.transcript(tags), prompt)

    def grammar(self, prompt: SystemAct | None = None) -> bytes:
        """The SRGS grammar for replies to `prompt`. The same table and task give the same bytes."""
        return phrase_loop(self.grammars.weights(self.grammars.key(prompt)))

    def phrases(self) -> list[str]:
        """The words of each phrase in the grammar, less its small talk."""
        return self.grammars.phrases()

    def sample(self, rng: random.Random) -> str:
        """A sentence drawn from the grammar. It need not make sense."""
        return self._sentences.sample(rng)

    def phrase(self, acts: Sequence[CallerAct], rng: random.Random) -> str:
        """One way that a caller would say these acts, in speakable words."""
        return self._sentences.phrase(acts, rng)

    def spoken(self, column_name: str) -> Mapping[str, Sequence[str]]:
        """For each value of a column, the ways to say it."""
        column = self.catalogue.columns[column_name]
        return {value: self._vocabulary.ways(column, value) for value in column.values}
