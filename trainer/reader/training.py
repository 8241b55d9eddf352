"""The training loop, and the calibration that follows it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from msgspec import Struct
from torch.nn import functional

from askwise.trainer.reader.batches import Arrays, batches, padded
from askwise.trainer.reader.examples import Sources
from askwise.trainer.reader.network import HEAD_SIZES, Tensors, TrainableScorer
from askwise.trainer.reader.targets import IGNORED

FEW_EXAMPLES = 200_000  # a shorter run sees no sentence often enough to need dropout
RELATIONS_PACE = 8  # biases of attention have much further to move than weights


class Schedule(Struct, frozen=True):
    examples: int  # each is seen once
    batch_size: int = 64
    learning_rate: float = 1e-3
    warm_up: float = 0.04  # the share of the steps in which the rate rises; it then falls to 0
    workers: int = 1  # processes that make examples
    seed: int = 0
    start: Path | None = None  # weights to go on from


class Checkpoint(Struct):
    weights: dict[str, Any]  # the arrays that `Scorer` takes
    examples: int  # seen so far
    right: float  # the share of held-out sentences in which every target is met


def train(sgd_folder: Path, settings: Schedule) -> Iterator[Checkpoint]:
    """The weights after each tenth of the examples. A GPU is used if there is one."""
    torch.manual_seed(settings.seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    held_out = sorted(Sources(sgd_folder).held_out(), key=lambda example: len(example.inputs.ids))
    checks = [_on(device, padded(held_out[at : at + 32])) for at in range(0, len(held_out), 32)]
    network = TrainableScorer(device, np.load(settings.start) if settings.start else {})
    others = [each for name, each in network.learned.items() if name != "relations"]
    groups = [{"params": others}, {"params": [network.learned["relations"]]}]
    optimiser = torch.optim.Adam(groups, fused=True)
    steps = max(settings.examples // settings.batch_size, 1)
    stream = batches(sgd_folder, settings.batch_size, settings.workers, settings.seed)
    dropout = 0.1 if settings.examples > FEW_EXAMPLES else 0
    for step, arrays in zip(range(1, steps + 1), stream, strict=False):
        share = min(step / (settings.warm_up * steps), 1 - (step - 1) / steps)
        for group, pace in zip(optimiser.param_groups, (1, RELATIONS_PACE), strict=True):
            group["lr"] = settings.learning_rate * share * pace
        batch = _on(device, arrays)
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            logits = network.logits(batch, dropout)
        loss = sum(_loss(name, logits[name], batch) for name in HEAD_SIZES)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(others, 1.0)
        optimiser.step()
        if step * 10 // steps > (step - 1) * 10 // steps:
            yield _checkpoint(network, checks, step * settings.batch_size)


def _on(device: str, arrays: Arrays) -> Tensors:
    return Tensors(*(torch.from_numpy(array).to(device, non_blocking=True) for array in arrays))


def _loss(head: str, logits: Any, batch: Tensors) -> Any:
    """The negative log likelihood of one head's targets, for each example."""
    targets = getattr(batch, head)
    if head == "uses":
        losses = functional.cross_entropy(logits.transpose(1, 2), targets, reduction="none")
    else:
        losses = functional.binary_cross_entropy_with_logits(
            logits, targets.clamp(0).float(), reduction="none"
        )
    return (losses * (targets != IGNORED)).sum() / len(targets)


def _checkpoint(network: TrainableScorer, checks: list[Tensors], seen: int) -> Checkpoint:
    """Each head is scaled so that its chances are true on tables that it has not seen."""
    with torch.no_grad():
        results = [(network.logits(batch), batch) for batch in checks]
    weights = network.export()
    for name in HEAD_SIZES:
        losses = {
            scale: sum(float(_loss(name, logits[name] * scale, batch)) for logits, batch in results)
            for scale in (step / 20 for step in range(6, 25))
        }
        for part in ("weight", "bias"):
            weights[f"{name}.{part}"] *= min(losses, key=losses.__getitem__)
    right = torch.cat([_all_right(logits, batch) for logits, batch in results])
    return Checkpoint(weights, seen, float(right.float().mean()))


def _all_right(logits: Any, batch: Tensors) -> Any:
    wrong = 0
    for name in HEAD_SIZES:
        said = logits[name].argmax(-1) if name == "uses" else logits[name] > 0
        targets = getattr(batch, name)
        wrong = wrong + ((said != targets) & (targets != IGNORED)).sum(1)
    return torch.eq(wrong, 0)
