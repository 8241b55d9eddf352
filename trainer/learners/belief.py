"""The belief policy: an observation network by maximum likelihood, an actor by policy gradient.

Both learn from the same calls. The observation network is told, for each candidate that it weighed,
whether the caller wanted it. The actor draws its actions by softmax and is moved toward those that
cost less than its critic expected (advantage actor-critic).
"""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.runtime.dialogue.compiled import Floats
from askwise.runtime.dialogue.network import HIDDEN, INPUTS, LAYERS, SHAPE
from askwise.runtime.dialogue.policy import BELIEF, GREEDY, Policy
from askwise.trainer.learners.descent import Descent
from askwise.trainer.learners.gradients import ActorLoss, add_gradients
from askwise.trainer.learners.lesson import Gain, Lesson
from askwise.trainer.learners.rule import CHOICES, tune
from askwise.trainer.simulation.dialogues import World
from askwise.trainer.simulation.runner import Seed, outcomes, play

PRIMER = Path(__file__).with_name("primer.npz")  # written by `primer.py`
POINTS = 20  # on the learning curve, for each round
RAMP = 40  # updates with smaller steps, until the gradient's scale is known
FEWEST_JUDGED = 2_000  # calls, under which a comparison of two policies would be noise
MOST_JUDGED = 16_000
MEASUREMENTS = 5  # before and after each round, and twice at the end
FEWEST_TO_TELL = 20_000  # a round of fewer calls may gain nothing where a longer one gains much


class ActorCritic(NamedTuple):
    primed: bool = True  # start from the networks in PRIMER, and not from random ones
    chunks: int = 4  # jobs in an update
    chunk: int = 128  # calls in a job
    warm_up: float = 0.0  # the share of updates in which the rule acts, and the actor rests
    rate: float = 0.004  # the size of a step, which falls to nothing by the end of a round
    entropy: float = 0.02  # the bonus for keeping options open, which falls likewise
    critic: float = 0.25  # the weight of the critic's error beside the actor's
    trace: float = 0.6  # λ: 0 trusts the critic's next estimate, 1 only the whole return
    trial: float = 0.1  # the share of the learning that shows whether there is more to gain
    boldness: float = 4.0  # if there is, the rest takes steps so many times as large
    judged: float = 0.06  # the share of the calls that go to each measurement of the gain


FINE_TUNING = ActorCritic()
FROM_SCRATCH = ActorCritic(primed=False, warm_up=0.05, rate=0.02, entropy=0.08, judged=0)


def learn_belief(lesson: Lesson, settings: ActorCritic = FINE_TUNING) -> Policy:
    """Train in a short round and, if there may be more to gain, a long one. Keep what gains."""
    best = start = first_policy(lesson, settings.primed)
    judged = min(int(settings.judged * lesson.budget), MOST_JUDGED)
    if judged < FEWEST_JUDGED:
        return descend(lesson, start, lesson.budget, settings)

    learning = lesson.budget - MEASUREMENTS * judged
    trial = int(settings.trial * learning)
    bolder = settings._replace(rate=settings.rate * settings.boldness)
    seed = lesson.next_seed()
    least = _costs(lesson, best, seed, judged)
    for dialogues, manner in (trial, settings), (learning - trial, bolder):
        policy = descend(lesson, best, dialogues, manner)
        costs = _costs(lesson, policy, seed, judged)
        gain = _gain(least, costs)
        if gain.mean > 0:
            best, least = policy, costs
        if gain.mean <= gain.margin and dialogues >= FEWEST_TO_TELL:
            break

    # Those callers chose the policy, so fresh ones say what it gained.
    seed = lesson.next_seed()
    before = _costs(lesson, start, seed, judged)
    lesson.gain = _gain(before, before if best is start else _costs(lesson, best, seed, judged))
    return best


def first_policy(lesson: Lesson, primed: bool) -> Policy:
    if primed:
        with np.load(PRIMER) as primer:
            observer, actor = primer["observer"], primer["actor"]
    else:
        rng = np.random.default_rng(lesson.next_seed())
        observer, actor = rng.normal(0, math.sqrt(1.3 / HIDDEN), (2, *SHAPE)).astype(np.float32)
        for network in observer, actor:
            network[1:, :, HIDDEN:] = 0  # only the first layer has so many inputs
            network[-1] *= 0.1
    return Policy(BELIEF, lesson.priors(), observer=observer, actor=actor)


def descend(lesson: Lesson, policy: Policy, dialogues: int, settings: ActorCritic) -> Policy:
    """One round of gradient descent on both networks."""
    weights = np.stack([policy.observer, policy.actor]).astype(float)
    descent, costs = Descent(weights.shape), list[float]()
    chunk = min(settings.chunk, -(-dialogues // settings.chunks))
    updates = max(dialogues // (settings.chunks * chunk), 1)

    for update in range(updates):
        left = 1 - update / updates

        # Roll out calls, and take the gradient of both losses on them.
        acting = policy if update >= settings.warm_up * updates else policy._replace(kind=GREEDY)
        now = settings._replace(entropy=settings.entropy * left)
        jobs = [(acting, lesson.next_seed(), chunk, now) for _ in range(settings.chunks)]
        gradients, spent = zip(*lesson.runner.map(gradient_of, jobs), strict=True)

        # Take a step.
        rate = settings.rate * min(left, (update + 1) / min(RAMP, 4 + updates / 4))
        weights -= rate * descent.step(np.sum(gradients, axis=0, dtype=float))
        observer, actor = weights.astype(np.float32)
        policy = policy._replace(observer=observer, actor=actor)

        # Add to the learning curve.
        costs += spent
        point = update % max(updates // POINTS, 1) == 0
        lesson.spend(settings.chunks * chunk, float(np.mean(costs)) if point else None)
        costs = [] if point else costs
    return policy


def greedy_on(lesson: Lesson, policy: Policy) -> Policy:
    """The hand-written rule on a learned policy's belief, tuned: what the actor has to beat."""
    return tune(lesson, policy._replace(kind=GREEDY), CHOICES, lesson.budget)


def actor_loss(world: World, settings: ActorCritic) -> ActorLoss:
    unit = world.weights.turn + world.weights.satisfaction / 10
    return ActorLoss(unit, settings.trace, settings.entropy, settings.critic)


def gradient_of(
    world: World, policy: Policy, seed: Seed, dialogues: int, settings: ActorCritic
) -> tuple[Floats, float]:
    """The gradient of both networks' losses over some calls, and the calls' mean cost."""
    gradient, cost = np.zeros((2, *SHAPE), np.float32), 0.0
    loss, blame = actor_loss(world, settings), np.empty((LAYERS + 1, INPUTS), np.float32)
    calls = play(world, policy, seed, dialogues, explore=1.0, keep_steps=True, keep_passes=True)
    for results, steps, passes in calls:
        advantages = np.empty(len(steps), np.float32)
        networks = policy.observer, policy.actor
        add_gradients(*networks, steps, passes, loss, advantages, blame, gradient)
        cost += float(results["cost"].sum())
    return gradient, cost / dialogues


def _gain(before: NDArray[np.float64], after: NDArray[np.float64]) -> Gain:
    """From the costs of the same callers' calls under two policies."""
    gains = before - after
    return Gain(float(gains.mean()), float(1.96 * gains.std() / math.sqrt(len(gains))), len(gains))


def _costs(lesson: Lesson, policy: Policy, seed: Seed, dialogues: int) -> NDArray[np.float64]:
    """The cost of each of some calls."""
    parts = 8
    jobs = [(policy, (*seed, part), dialogues // parts) for part in range(parts)]
    results = np.concatenate(list(lesson.runner.map(outcomes, jobs)))
    lesson.spend(len(results))
    return results["cost"].astype(float)
