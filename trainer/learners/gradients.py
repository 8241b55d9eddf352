"""The gradients of the belief policy's two networks, from the passes that simulated calls left.

Each loss first writes its derivative by the outputs into the passes' `errors`, and
`backpropagate` does the rest.
"""

import math
from typing import NamedTuple

import numpy as np

from askwise.runtime.dialogue.compiled import Floats, Records, compiled, entry
from askwise.runtime.dialogue.network import HIDDEN, LAYERS, OUTPUTS, Pass, fan_in
from askwise.runtime.dialogue.policies.actor import COST_TO_GO
from askwise.trainer.simulation.dialogues import Step

NEGLIGIBLE = 1e-4  # a pass whose errors sum to less is skipped


class ActorLoss(NamedTuple):
    unit: float  # the cost that one unit of the critic's output stands for
    trace: float  # λ: 0 trusts the critic's next estimate, 1 only the whole return
    entropy: float  # the bonus for keeping options open
    critic: float  # the weight of the critic's error beside the actor's


@entry
def add_gradients(
    observer: Floats,
    actor: Floats,
    steps: Records[Step],
    passes: Records[Pass],
    loss: ActorLoss,
    advantages: Floats,
    blame: Floats,
    gradient: Floats,
) -> None:
    """Add to `gradient[0]` and `gradient[1]`. `advantages` and `blame` are room to work in."""
    estimate_advantages(steps, passes, loss, advantages)
    for i in range(len(steps)):
        first, middle = steps[i].first_pass, steps[i].first_pass + steps[i].weighed
        for record in passes[first:middle]:
            _observer_errors(record)
            _backpropagate(observer, record, blame, gradient[0])
        decision = passes[middle : middle + steps[i].scored]
        if len(decision):
            _actor_errors(decision, advantages[i], loss)
        for record in decision:
            _backpropagate(actor, record, blame, gradient[1])


@entry
def estimate_advantages(
    steps: Records[Step], passes: Records[Pass], loss: ActorLoss, advantages: Floats
) -> None:
    """How much less each decision cost than the critic expected (Schulman and others, 2016).

    A step that the actor did not choose only adds its cost to the decision before it.
    """
    target = 0.0  # the λ-return from the next step on
    for i in range(len(steps) - 1, -1, -1):
        step = steps[i]
        target = step.cost / loss.unit + (0.0 if step.last else target)
        advantages[i] = 0.0
        if step.scored:
            whole_call = passes[step.first_pass + step.weighed + step.scored - 1]
            expected = whole_call.units[LAYERS, COST_TO_GO]
            advantages[i] = expected - target
            target = loss.trace * target + (1 - loss.trace) * expected


@compiled
def _observer_errors(record: Pass) -> None:
    """Cross-entropy of the slot's posterior against what the caller wanted, by the log ratio.

    An output past its limit is pushed no further: nothing would check it, and it would run away.
    """
    error = record.chances[0] - record.wanted
    record.errors[:] = 0.0
    record.errors[0] = error if error * record.excess >= 0 else 0.0


@compiled
def _actor_errors(decision: Records[Pass], advantage: float, loss: ActorLoss) -> None:
    """-advantage * log P(action) - entropy bonus + the critic's squared error, halved."""
    entropy = 0.0
    for record in decision:
        for chance in record.chances:
            entropy -= chance * math.log(chance) if chance > 0 else 0.0
    for record in decision:
        for output in range(OUTPUTS):
            chance, error = record.chances[output], 0.0
            if chance > 0:
                error = -advantage * ((output == record.taken) - chance)
                error += loss.entropy * chance * (math.log(chance) + entropy)
            record.errors[output] = error
    decision[len(decision) - 1].errors[COST_TO_GO] = loss.critic * advantage


@compiled
def _backpropagate(layers: Floats, record: Pass, blame: Floats, gradient: Floats) -> None:
    """Add one pass's gradient. `blame[layer]` takes the loss's derivative by that layer's units."""
    size = np.float32(0)
    for output in range(OUTPUTS):
        blame[LAYERS, output] = record.errors[output]
        size += abs(record.errors[output])
    if size < NEGLIGIBLE:
        return
    for layer in range(LAYERS - 1, -1, -1):
        below, blamed, width = record.units[layer], blame[layer], fan_in(layers, layer)
        last = layer == LAYERS - 1
        blamed[:] = 0.0
        for j in range(OUTPUTS if last else HIDDEN):
            error = blame[layer + 1, j]
            active = last or (j > 0 and record.units[layer + 1, j] > 0)
            if error != 0 and active:
                weights, slope = layers[layer, j], gradient[layer, j]
                for i in range(width):
                    slope[i] += error * below[i]
                for i in range(width if layer > 0 else 0):
                    blamed[i] += error * weights[i]
