"""Put a table's questions to synthesised callers, and note what the recogniser hears."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import cycle, islice
from typing import NamedTuple

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.runtime.dialogue.acts import CallerAct, SystemAct
from askwise.runtime.speech.listener import CORES, Listener
from askwise.trainer.corpus.calibration import align
from askwise.trainer.corpus.dialogues import Dialogue
from askwise.trainer.corpus.views import labelled_turn
from askwise.trainer.speech.channel import VOICES, synthesize, telephone

UTTERANCES = 400
SNR = 15.0  # decibels


class Confusion(NamedTuple):
    """One value that was taken for another, or lost."""

    slot: str
    said: str
    heard: str | None
    times: int
    out_of: int


def drill(
    listener: Listener,
    *,
    utterances: int = UTTERANCES,
    snr: float = SNR,
    voices: Sequence[str] = VOICES,
    seed: int = 0,
    progress: Callable[[float], None] = lambda share: None,
) -> list[Dialogue]:
    """Labelled dialogues of one turn each, for `corpus.calibrate`. A seed gives the same ones."""
    language, rng = listener.language, random.Random(seed)
    script = [
        (prompt, acts, language.phrase(acts, rng), rng.choice(voices), rng.getrandbits(32))
        for prompt, acts in islice(_exchanges(language.catalogue, rng), utterances)
    ]

    def perform(line: int) -> Dialogue:
        prompt, acts, text, voice, noise = script[line]
        hypotheses = listener.hear(telephone(synthesize(text, voice), snr, noise), prompt)
        turn = labelled_turn(prompt, acts, language.read(hypotheses, prompt, datetime.now(UTC)))
        return Dialogue(id=text, corpus="synthesised", caller=voice, turns=(turn,))

    dialogues = []
    with ThreadPoolExecutor(CORES) as pool:
        for dialogue in pool.map(perform, range(utterances)):
            dialogues.append(dialogue)
            progress(len(dialogues) / utterances)
    return dialogues


def confusions(dialogues: Sequence[Dialogue]) -> list[Confusion]:
    """The mistakes, most frequent first."""
    outcomes = [each for call in dialogues for turn in call.turns for each in align(turn)]
    said = Counter((each.slot, each.said) for each in outcomes)
    mistakes = Counter(
        (each.slot, each.said, each.heard)
        for each in outcomes
        if each.said and each.heard != each.said
    )
    found = [Confusion(*mistake, times, said[mistake[:2]]) for mistake, times in mistakes.items()]
    return sorted(found, key=lambda each: (-each.times, each.out_of))


def _exchanges(
    catalogue: Catalogue, rng: random.Random
) -> Iterator[tuple[SystemAct, list[CallerAct]]]:
    """Round after round: an opening, an answer for each slot, and a confirmation.

    Each slot goes through its values in turn, so that a rare one is tried as a common one is.
    """
    slots = catalogue.slots
    values = {slot.name: cycle(rng.sample(slot.values, len(slot.values))) for slot in slots}

    def inform(slot: Column) -> CallerAct:
        return CallerAct("inform", slot.name, next(values[slot.name]))

    while True:
        for slot in slots:
            yield SystemAct("ask", slot.name), [inform(slot)]
        wishes = rng.sample(slots, min(rng.randint(1, 3), len(slots)))
        yield SystemAct("greet"), [inform(slot) for slot in wishes]
        for answer in (CallerAct("yes"), CallerAct("no")):
            slot = rng.choice(slots)
            stated = Constraint(slot.name, (rng.choice(slot.values),))
            yield SystemAct("confirm", slot.name, constraints=(stated,)), [answer]
