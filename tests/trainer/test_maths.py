"""The gradients, the posterior and the primer, each against a plain statement of what it is."""

import itertools

import numpy as np
import pytest

from askwise.runtime.dialogue import state
from askwise.runtime.dialogue.bitsets import pack
from askwise.runtime.dialogue.compiled import records
from askwise.runtime.dialogue.manager import ACT, GREEDILY, advance
from askwise.runtime.dialogue.network import HIDDEN, LAYERS, OUTPUTS, SHAPE, Pass
from askwise.runtime.dialogue.policies.actor import COST_TO_GO
from askwise.runtime.dialogue.policy import GREEDY, Policy, Thresholds
from askwise.trainer.evaluation import world_of
from askwise.trainer.learners.belief import FINE_TUNING, PRIMER, actor_loss, gradient_of
from askwise.trainer.learners.gradients import ActorLoss, estimate_advantages
from askwise.trainer.learners.primer import probe
from askwise.trainer.simulation.dialogues import Step
from askwise.trainer.simulation.runner import play

SEED, CALLS = (7,), 6


def outputs(layers, inputs):
    units = inputs.astype(float)
    for layer in layers[:-1]:
        units = np.maximum(units @ layer[:, : units.shape[1]].T, 0)
        units[:, 0] = 1
    return units @ layers[-1][:OUTPUTS, :HIDDEN].T


def assert_is_gradient(gradient, loss, layers):
    rng, layers = np.random.default_rng(0), layers.astype(float)
    for layer in range(LAYERS):
        direction = np.zeros(SHAPE)
        direction[layer] = rng.normal(size=SHAPE[1:])
        slope = (loss(layers + 1e-7 * direction) - loss(layers - 1e-7 * direction)) / 2e-7
        assert abs(slope) > 0.01
        assert (gradient * direction).sum() == pytest.approx(slope, rel=0.01, abs=0.02)


@pytest.fixture(scope="module")
def rollout(model):
    world = world_of(model, "paper")
    [(_, steps, passes)] = play(world, model.policy, SEED, CALLS, 1.0, True, True)
    gradient, _ = gradient_of(world, model.policy, SEED, CALLS, FINE_TUNING)
    return steps, passes, gradient, actor_loss(world, FINE_TUNING)


def test_the_observation_networks_gradient_is_that_of_cross_entropy(model, rollout):
    steps, passes, gradient, _ = rollout
    turns = [passes[step.first_pass :][: step.weighed] for step in steps]
    slots = [turn[turn["slot"] == s] for turn in turns for s in set(turn["slot"])]

    def loss(layers):
        total = 0
        for runs in slots:
            chances, wanted = runs["chances"][:, 0].astype(float), runs["wanted"]
            inputs = runs["units"][:, 0]
            moved = outputs(layers, inputs) - outputs(model.policy.observer.astype(float), inputs)
            free = (chances - wanted) * runs["excess"] >= 0  # not pushing against a limit
            shift = moved[:, 0] * free
            total += np.log(1 + (chances * np.expm1(shift)).sum()) - shift[wanted].sum()
        return total

    assert_is_gradient(gradient[0], loss, model.policy.observer)


def test_the_actors_gradient_is_that_of_its_three_losses(model, rollout):
    steps, passes, gradient, settings = rollout
    advantages = np.empty(len(steps), np.float32)
    estimate_advantages(steps, passes, settings, advantages)

    def loss(layers):
        total = 0
        for step, advantage in zip(steps, advantages.tolist(), strict=True):
            if step.scored:
                runs = passes[step.first_pass + step.weighed :][: step.scored]
                allowed = runs["chances"] > 0
                ran = (
                    allowed.any(axis=1, keepdims=True)
                    | (np.arange(len(runs)) == len(runs) - 1)[:, None]
                )
                scores = outputs(layers, np.where(ran, runs["units"][:, 0], 0))
                logs = scores[allowed] - np.logaddexp.reduce(scores[allowed])
                taken = (runs["taken"][:, None] == np.arange(OUTPUTS))[allowed]
                target = float(runs[-1]["units"][LAYERS, COST_TO_GO]) - advantage
                total -= advantage * logs[taken].sum()
                total += settings.entropy * (np.exp(logs) * logs).sum()
                total += settings.critic * (scores[-1, COST_TO_GO] - target) ** 2 / 2
        return total

    assert_is_gradient(gradient[1], loss, model.policy.actor)


def test_an_advantage_is_the_discounted_sum_of_the_critics_errors():
    steps, passes = records(Step, 4), records(Pass, 3)
    steps["cost"], steps["last"] = [1, 2, 1, 6], [False, False, False, True]
    steps["scored"], steps["first_pass"] = [1, 0, 1, 1], [0, 1, 1, 2]  # the second was no decision
    passes["units"][:, LAYERS, COST_TO_GO] = [4, 3, 1]
    advantages = np.empty(4, np.float32)
    estimate_advantages(steps, passes, ActorLoss(2.0, 0.5, 0.0, 0.0), advantages)
    first, second, third = 4 - (1.5 + 3), 3 - (0.5 + 1), 1 - 3
    expected = [first + second / 2 + third / 4, 0, second + third / 2, third]
    assert advantages.tolist() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_the_posterior_is_the_sum_over_every_row_and_goal(seed):
    codes = np.array([[0, 0, 1, 1, 2, 2], [0, 1, 0, 0, 1, 2], [0, 0, 0, 1, 1, 1]], np.int32)
    values = [(s, v) for s in range(3) for v in range(codes[s].max() + 1)]
    meets = np.array([np.ones(6, bool), *(codes[s] == v for s, v in values)])
    options = records(state.Option, len(meets))
    options["stock"], options["order"] = meets.mean(axis=1), state.NONE
    sets, no_orders = np.stack([pack(rows) for rows in meets]), np.zeros((0, 0), np.int32)
    domain = state.Domain(sets, options, no_orders, codes, np.arange(6, dtype=np.int32))

    rng, stray, dont_care = np.random.default_rng(seed), 0.1, [0.2, 0.5, 0.7]
    slots, ratios = records(state.Slot, 3), []
    for s in range(3):
        own = [option for option, (slot, _) in enumerate(values, 1) if slot == s]
        slots[s] = state.new_slot(len(own), 0.1, dont_care[s], True)[0]
        heard = [state.ANY, *rng.permutation(own)[: rng.integers(3)]]
        slots[s].candidates[: len(heard)] = heard
        slots[s].evidence[: len(heard)] = evidence = rng.normal(0, 2, len(heard))
        ratios.append(dict.fromkeys(own, 1) | dict(zip(heard, np.exp(evidence), strict=True)))
    candidates = slots["candidates"].copy()

    def prior(s, option, row):
        if option == state.ANY:
            return dont_care[s]
        return (1 - dont_care[s]) * (
            stray * meets[option].mean() + (1 - stray) * meets[option, row]
        )

    by_row, by_option = np.zeros(6), np.zeros((3, len(meets)))
    for row, *goal in itertools.product(range(6), *ratios):
        joint = np.prod([prior(s, wish, row) * ratios[s][wish] for s, wish in enumerate(goal)])
        by_row[row] += joint
        by_option[range(3), goal] += joint

    call = state.new_call()[0]
    call.action = state.GREET
    dialogue = state.new_dialogue(call, slots, np.zeros(0, np.int32), 1, 0)
    policy, nothing = Policy(GREEDY, Thresholds(stray=stray)), records(state.Concept, 0)
    advance(policy, domain, dialogue, nothing, records(Pass, 30), GREEDILY, ACT)
    weights = dialogue.weights[:6]
    assert weights / weights.sum() == pytest.approx(by_row / by_row.sum(), rel=1e-4)
    for s, listed in enumerate(candidates):
        heard = listed[listed != state.NONE]
        found = dialogue.prospects[s].chances[: len(heard)]
        assert found == pytest.approx(by_option[s, heard] / by_row.sum(), rel=1e-4)


def test_the_primer_was_trained_with_this_tracker_and_simulator():
    """If this fails, train it again: see `askwise.trainer.learners.primer`."""
    with np.load(PRIMER) as primer:
        costs = probe(primer["observer"], primer["actor"])
        # Another processor may round differently, and tip a few calls.
        assert np.isclose(costs, primer["probe"], atol=1e-3).mean() >= 0.99
