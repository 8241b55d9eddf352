"""What is learned from corpora: the system, the kinds of caller, and a bigram to measure by."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from askwise.trainer.corpus import files
from askwise.trainer.corpus.dialogues import Dialogue, symbol
from askwise.trainer.corpus.dirichlet import Floats
from askwise.trainer.corpus.habits import SHAPE, back_off, count_moves
from askwise.trainer.corpus.kinds import Callers, count_kinds, learn_callers
from askwise.trainer.corpus.network import Node, learn_bigram
from askwise.trainer.corpus.system import System, learn_system
from askwise.trainer.corpus.turns import Turns

FORMAT = "askwise corpus model"


class Errand(Struct, frozen=True):
    """The size of a goal, in one corpus."""

    corpus: str
    size: tuple[int, int] | None  # constraints and requests, if the corpus gives goals

    @classmethod
    def of(cls, dialogue: Dialogue) -> "Errand":
        goal = dialogue.goal
        return cls(dialogue.corpus, (len(goal.constraints), len(goal.requests)) if goal else None)


class Perplexities(Struct):
    """How well the caller's next set of acts is predicted. Lower is better."""

    perplexity: float
    bigram_perplexity: float
    dialogues: int
    turns: int
    unseen: float  # the share of turns whose acts training never showed; they count as one symbol


class CorpusModel(Struct):
    """Models of both sides of a dialogue."""

    system: System
    callers: Callers
    bigram: Node  # the caller's acts, given only the system's
    errands: Annotated[list[tuple[Errand, int]], Meta(min_length=1)]  # with how often each was seen
    moves: dict[int, Annotated[float, Meta(ge=0)]]  # the habits' counts, by place in the flat table

    def __post_init__(self) -> None:
        if not all(0 <= place < len(self.callers.shares) * np.prod(SHAPE) for place in self.moves):
            raise ValueError("`moves` does not fit the kinds of caller")

    @classmethod
    def load(cls, path: str | Path) -> "CorpusModel":
        return files.load(path, cls, FORMAT, "corpus fit")

    def save(self, path: str | Path) -> None:
        files.save(path, self, FORMAT)

    def score(self, dialogues: Sequence[Dialogue]) -> Perplexities:
        acts = [symbol(turn.caller) for dialogue in dialogues for turn in dialogue.turns]
        if not acts:
            raise ValueError("there are no dialogues to score")
        unseen = float(np.isin(acts, self.bigram.outcomes, invert=True).mean())
        turns = Turns.of(dialogues)
        logs = self.callers.predict(turns), self.bigram.log_likelihood(turns.table, "acts")
        own, bigram = np.exp(-np.mean(logs, axis=1)).tolist()
        return Perplexities(own, bigram, len(dialogues), len(turns.table), unseen)

    def habits(self) -> tuple[Floats, Floats]:
        """The kinds' shares and their table of moves, for the simulator."""
        shares = np.array(self.callers.shares)
        counts = np.zeros((len(shares), *SHAPE))
        counts.flat[list(self.moves)] = list(self.moves.values())
        return shares / shares.sum(), back_off(counts)


def fit(dialogues: Sequence[Dialogue], kinds: int | None = None, seed: int = 0) -> CorpusModel:
    """Learn the system and the callers. Held-out callers choose `kinds` unless it is given."""
    dialogues = [dialogue for dialogue in dialogues if dialogue.turns]
    if not dialogues:
        raise ValueError("there are no dialogues to learn from")
    rng, turns = np.random.default_rng(seed), Turns.of(dialogues)
    callers = learn_callers(turns, kinds or count_kinds(turns, rng), rng)
    counts = count_moves(callers, turns, rng).ravel().round(2)
    return CorpusModel(
        learn_system(turns),
        callers,
        learn_bigram(turns.table, "acts", "system"),
        Counter(map(Errand.of, dialogues)).most_common(),
        {place: float(counts[place]) for place in counts.nonzero()[0].tolist()},
    )
