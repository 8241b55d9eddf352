"""Propose, then score: the reader for every sentence that is more than an exact answer."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from msgspec import msgpack
from msgspec.structs import replace

from askwise.database.catalogue import Catalogue
from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.language.understanding.candidates import Candidate
from askwise.runtime.language.understanding.inputs import encode
from askwise.runtime.language.understanding.interpretation import Interpretation
from askwise.runtime.language.understanding.lexicon import Lexicon
from askwise.runtime.language.understanding.meaning import Reading
from askwise.runtime.language.understanding.prompt import situation
from askwise.runtime.language.understanding.proposer import FEWER_COLUMNS, MOST_COLUMNS, Proposer
from askwise.runtime.language.understanding.scorer import Scores, scorer
from askwise.runtime.language.understanding.unplaced import Unplaced
from askwise.runtime.task import Task

REMEMBERED = 2_000  # readings: callers say the same things, and a live call reads each turn twice


class LearnedReader:
    """Raises ValueError if the pretrained encoder cannot be had."""

    def __init__(self, catalogue: Catalogue, task: Task, lexicon: Lexicon) -> None:
        self._catalogue = catalogue
        self._proposer, self._scorer = Proposer(catalogue, task, lexicon), scorer()
        self.nearness = self._proposer.meanings.nearness
        self._remembered = lru_cache(REMEMBERED)(self._read)

    def read(
        self, text: str, words: Sequence[str], prompt: SystemAct, today: date, best: bool
    ) -> list[Reading]:
        """Only the recogniser's `best` hypothesis is read in full, and may have a rival reading."""
        encoded_prompt = msgpack.encode(replace(prompt, keys=()))
        return self._remembered(text, tuple(words), encoded_prompt, today, best)

    def _read(
        self, text: str, words: Sequence[str], encoded_prompt: bytes, today: date, best: bool
    ) -> list[Reading]:
        prompt = msgpack.decode(encoded_prompt, type=SystemAct)
        columns = MOST_COLUMNS if best else FEWER_COLUMNS

        def propose(words: Sequence[str]) -> list[Candidate]:
            return self._proposer.propose(words, prompt, today, columns)

        def score(words: Sequence[str], candidates: Sequence[Candidate]) -> Scores:
            return self._scorer(encode(words, candidates, situation(prompt)))

        def rescore(words: Sequence[str], added: Sequence[Candidate]) -> Scores:
            return score(words, [*propose(words), *added])

        candidates = propose(words)
        scores = score(words, candidates)
        unplaced = Unplaced(self._catalogue, words, scores.unplaced, rescore)
        meanings = self._proposer.meanings
        interpretation = Interpretation(
            self._catalogue, meanings, prompt, text, words, unplaced, score
        )
        readings = interpretation.readings(candidates, scores)
        return readings if best else readings[:1]
