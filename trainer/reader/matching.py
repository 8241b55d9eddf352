"""Learn the matcher of a shop's own answers: python -m askwise.trainer.reader.matching -o faq.npz

Each step takes one made-up shop, and leaves some of its entries out. Every question has to choose
its own entry from the rest, or else none of them.
"""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any, TypeAlias

import click
import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from askwise.runtime.language.understanding.encoder import START, STOP, encoder
from askwise.runtime.language.understanding.faq import NO_ENTRY, SHARPNESS, entry_words
from askwise.runtime.language.understanding.transformer import HIDDEN, WIDTH
from askwise.runtime.language.words import split
from askwise.runtime.task import Faq
from askwise.trainer.reader.faqs import MadeUpFaq, is_unlike_faq, read_faq, sample_entries
from askwise.trainer.reader.network import TrainableEncoder, autocast
from askwise.trainer.reader.noise import as_heard, texts_in
from askwise.trainer.reader.scenes import read_scene

Texts: TypeAlias = Sequence[Sequence[str]]  # the words of each

RANK = 16
LEARNING_RATE, WARM_UP = 6e-4, 20  # the rate rises for so many steps, and falls to 0 by the last
KEPT = 0.85  # the share of a shop's entries that a step keeps
QUESTIONS, OTHERS = 72, 12  # in a step. The others are wishes and commands
ADOPTED = 3  # questions with no answer that are given one
BARE_ANSWERS = (
    "Yes.",
    "Yes, we can do that.",
    "Sorry, no.",
    "Please ask our staff.",
    "It depends.",
)
AFTER_A_WISH = 0.06  # the share of questions that follow another sentence
AT_ONCE = 24  # sentences, which are of about one length


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), required=True)
@click.option("--steps", type=click.IntRange(min=1), default=1800)
@click.option("--seed", default=0)
def main(output: Path, steps: int, seed: int) -> None:
    torch.manual_seed(seed)
    rng = Random(seed)
    network = TrainableEncoder("cpu", RANK, {"importance": torch.zeros(WIDTH)}, {})
    shops = [read_faq(text) for text in texts_in("faqs")]
    sizes = [len(shop.unanswered) + sum(map(len, shop.answers.values())) for shop in shops]
    scenes = map(read_scene, texts_in("sentences"))
    others = [each.text for scene in scenes for each in scene.sentences if is_unlike_faq(each)]
    optimiser = torch.optim.Adam(network.learned.values(), fused=True)
    with click.progressbar(rng.choices(shops, sizes, k=steps)) as course:
        for step, shop in enumerate(course):
            share = min((step + 1) / WARM_UP, 1 - step / steps)
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * share
            optimiser.zero_grad()
            torch.autograd.backward(_loss(network, shop, others, rng))
            optimiser.step()
    with output.open("wb") as file:
        np.savez(file, **network.export())


def _loss(network: TrainableEncoder, shop: MadeUpFaq, others: Sequence[str], rng: Random) -> Any:
    entries, asked = sample_entries(shop, KEPT, rng)
    # Any question may have an entry, or the network would learn which ones seldom do.
    adopted = rng.sample(shop.unanswered, min(len(shop.unanswered), ADOPTED))
    asked = [(text, place) for text, place in asked if text not in adopted]
    asked = rng.sample(asked, min(len(asked), QUESTIONS))
    for text in adopted:
        entries.append(Faq((text,), rng.choice(BARE_ANSWERS)))
        asked.append((text, len(entries)))
    asked += [(text, 0) for text in rng.sample(others, OTHERS)]
    sentences = []
    for text, _ in asked:
        before = rng.choice(others) if rng.random() < AFTER_A_WISH else ""
        sentences.append(split(as_heard(f"{before} {text}", rng)))

    fits = _fits(network, sentences, [entry_words(each.ask[0], each.say) for each in entries])
    logits = SHARPNESS * functional.pad(fits, (1, 0), value=NO_ENTRY)
    return functional.cross_entropy(logits, torch.tensor([place for _, place in asked]))


def _fits(network: TrainableEncoder, sentences: Texts, entries: Texts) -> Any:
    """By sentence and entry, as `FaqMatcher` works them out."""
    said, is_said = _vectors(network, sentences)
    written, is_written = _vectors(network, entries)
    pairs = functional.normalize(said, dim=-1), functional.normalize(written, dim=-1)
    cosines = torch.einsum("sid,ejd->seij", *pairs)
    best = cosines.masked_fill(~is_written[None, :, None], -1).amax(-1)
    importance = (said @ network.learned["importance"]).masked_fill(~is_said, HIDDEN)
    return (best * importance.softmax(-1)[:, None]).sum(-1)


def _vectors(network: TrainableEncoder, texts: Texts) -> tuple[Any, Any]:
    """By text and word piece: its vector, and whether it is more than padding."""
    pieces = [[p for word in words for p in encoder().pieces(word)] for words in texts]
    ids = pad_sequence([torch.tensor([START, *each, STOP]) for each in pieces], batch_first=True)
    lengths = (ids != 0).sum(1)
    vectors = torch.zeros(*ids.shape, WIDTH)
    for places in lengths.argsort().split(AT_ONCE):
        longest = int(lengths[places].max())
        some = ids[places, :longest]
        with autocast("cpu"):
            found = network.vectors(
                some, torch.arange(longest), 0, HIDDEN * (some == 0)[:, None, None]
            )
        vectors[places, :longest] = found.float()
    return vectors, ids != 0


if __name__ == "__main__":
    main()
