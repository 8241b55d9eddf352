"""The belief policy: an ear learned by maximum likelihood, and an actor by policy gradient.

Both learn from the same dialogues. The ear is told, for each candidate that it weighed, whether the
caller wanted it. The actor draws its actions by softmax and is moved toward those that cost less
than its critic expected (advantage actor-critic, with generalised advantage estimation).
"""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from askwise.runtime.dialogue.compiled import Floats, Records, compiled, entry
from askwise.runtime.dialogue.network import LAYERS, OUTPUTS, WIDTH, Note
from askwise.runtime.dialogue.policies.actor import COST_TO_GO
from askwise.runtime.dialogue.policy import BELIEF, GREEDY, Policy
from askwise.runtime.dialogue.state import NONE
from askwise.trainer.learners.descent import Descent
from askwise.trainer.learners.lesson import Lesson
from askwise.trainer.learners.rule import CHOICES, tune
from askwise.trainer.simulation.dialogues import Step, Weights, World
from askwise.trainer.simulation.runner import Seed, play

EAR, ACTOR = range(2)
PRIMER = Path(__file__).with_name("primer.npy")  # written by `primer.py`


class ActorCritic(NamedTuple):
    primed: bool = True  # start from the networks in PRIMER, and not from random ones
    chunks: int = 4  # jobs in an update
    chunk: int = 128  # dialogues in a job
    warm_up: float = 0.0  # the share of updates in which only the ear learns, with the rule acting
    rate: float = 0.006  # the size of a step, which falls to nothing by the end
    entropy: float = 0.02  # the bonus for keeping options open, which falls likewise
    critic: float = 0.25  # the weight of the critic's error beside the actor's
    trace: float = 0.6  # λ: 0 trusts the critic's next estimate, 1 only the whole return


FINE_TUNING = ActorCritic()
FROM_SCRATCH = ActorCritic(primed=False, warm_up=0.05, rate=0.02, entropy=0.08)


def learn_belief(lesson: Lesson, settings: ActorCritic = FINE_TUNING) -> Policy:
    if settings.primed:
        weights = np.load(PRIMER).astype(float)
    else:
        rng = np.random.default_rng(lesson.next_seed())
        weights = rng.normal(0, math.sqrt(1.5 / WIDTH), (2, LAYERS, WIDTH, WIDTH))
        weights[:, -1] *= 0.1
    descent, priors = Descent(weights.shape), lesson.priors()
    costs: list[float] = []
    chunk = min(settings.chunk, -(-lesson.budget // settings.chunks))
    updates = max(lesson.budget // (settings.chunks * chunk), 1)

    def current(kind: int) -> Policy:
        ear, actor = weights.astype(np.float32)
        return Policy(kind, priors, ear=ear, actor=actor)

    for update in range(updates):
        left = 1 - update / updates
        policy = current(BELIEF if update >= settings.warm_up * updates else GREEDY)
        now = settings._replace(entropy=settings.entropy * left)
        jobs = [(policy, lesson.next_seed(), chunk, now) for _ in range(settings.chunks)]
        gradients, spent = zip(*lesson.runner.map(_gradient, jobs), strict=True)
        rate = settings.rate * min(left, update / 40)  # small until the gradient's scale is known
        weights -= rate * descent.step(np.sum(gradients, axis=0, dtype=float))

        costs += spent
        point = update % max(updates // 40, 1) == 0
        lesson.spend(settings.chunks * chunk, float(np.mean(costs)) if point else None)
        costs = [] if point else costs
    return current(BELIEF)


def greedy_on(lesson: Lesson, policy: Policy) -> Policy:
    """The hand-written rule on a learned policy's belief, tuned: what the actor has to beat."""
    return tune(lesson, policy._replace(kind=GREEDY), CHOICES, lesson.budget)


def _gradient(
    world: World, policy: Policy, seed: Seed, dialogues: int, settings: ActorCritic
) -> tuple[Floats, float]:
    """The gradient of both networks' losses over some dialogues, and their mean cost."""
    gradient, cost = np.zeros((2, LAYERS, WIDTH, WIDTH), np.float32), 0.0
    errors = np.empty((LAYERS + 1, WIDTH), np.float32)
    for results, steps, notes in play(world, policy, seed, dialogues, 1.0, True, True):
        _ear_gradient(policy.ear, notes, errors, gradient[EAR])
        _actor_gradient(
            policy.actor, steps, notes, world.weights, settings, errors, gradient[ACTOR]
        )
        cost += float(results["cost"].sum())
    return gradient, cost / dialogues


@entry
def _ear_gradient(ear: Floats, notes: Records[Note], errors: Floats, gradient: Floats) -> None:
    """Cross-entropy of the slot's posterior against what the caller wanted.

    An output past its limit is pushed no further: nothing would check it, and it would run away.
    """
    for note in notes:
        error = note.chances[0] - note.wanted
        if note.option != NONE and error * note.excess >= 0:
            for output in range(OUTPUTS):
                errors[LAYERS, output] = error if output == 0 else 0.0
            _backpropagate(ear, note.units, errors, gradient)


@entry
def _actor_gradient(
    actor: Floats,
    steps: Records[Step],
    notes: Records[Note],
    weights: Weights,
    settings: ActorCritic,
    errors: Floats,
    gradient: Floats,
) -> None:
    """Go back through the steps. A decision is a run of notes that ends with the whole call's."""
    end, target = len(notes), 0.0
    unit = weights.turn + weights.satisfaction / 10  # of the critic's output
    for i in range(len(steps) - 1, -1, -1):
        target = (weights.satisfaction / unit if steps[i].last else target) + steps[i].cost / unit
        while end > 0 and notes[end - 1].step > i:
            end -= 1
        if end == 0 or notes[end - 1].step != i or notes[end - 1].slot != NONE:
            continue
        start, surprise, whole = end, 0.0, notes[end - 1]
        while start > 0 and notes[start - 1].step == i and notes[start - 1].option == NONE:
            start -= 1
            for chance in notes[start].chances:
                surprise -= chance * math.log(chance) if chance > 0 else 0.0
        expected = whole.units[LAYERS, COST_TO_GO]
        excess = target - expected

        for n in range(start, end):
            note, moved = notes[n], n == end - 1 or notes[n].taken != NONE
            for output in range(OUTPUTS):
                chance, error = note.chances[output], 0.0
                if chance > 0:
                    error = excess * ((output == note.taken) - chance)
                    error += settings.entropy * chance * (math.log(chance) + surprise)
                errors[LAYERS, output] = error
                moved |= chance > 1e-3
            if n == end - 1:
                errors[LAYERS, COST_TO_GO] = -settings.critic * excess
            if moved:
                _backpropagate(actor, note.units, errors, gradient)
        target = expected + settings.trace * excess


@compiled
def _backpropagate(layers: Floats, units: Floats, errors: Floats, gradient: Floats) -> None:
    """Add one run's gradient, given the errors of its outputs in `errors[LAYERS]`."""
    for layer in range(LAYERS - 1, -1, -1):
        below, blame, last = units[layer], errors[layer], layer == LAYERS - 1
        for i in range(WIDTH):
            blame[i] = 0.0
        for j in range(OUTPUTS if last else WIDTH):
            error = errors[layer + 1, j]
            if error != 0 and (last or (j > 0 and units[layer + 1, j] > 0)):
                weights, slope = layers[layer, j], gradient[layer, j]
                for i in range(len(weights)):
                    slope[i] += error * below[i]
                if layer > 0:
                    for i in range(len(weights)):
                        blame[i] += error * weights[i]
