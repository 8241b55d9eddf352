"""The scripts behind docs/paper.md measure what they say."""

import importlib.util
from pathlib import Path

import numpy as np
import pytest

from askwise.runtime import Agent, Hypothesis
from askwise.runtime.dialogue import state
from askwise.runtime.dialogue.policy import TABLE, Policy, table_shape
from askwise.runtime.task import load
from askwise.trainer import train
from askwise.trainer.simulation.runner import play, running
from askwise.trainer.simulation.sources import with_world
from askwise.trainer.simulation.world import build_world

FIGURE_4 = Policy(TABLE, order=np.arange(7, dtype=np.int32))


def script(name, **constants):
    path = Path(__file__).parents[2] / "benchmarks" / f"{name}.py"
    spec = importlib.util.spec_from_file_location(name, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    vars(module).update(constants)
    return module


@pytest.fixture(scope="module")
def runner():
    catalogue, task = load()
    with running(build_world(catalogue, with_world(catalogue, task, "paper", None))) as runner:
        yield runner


def test_only_the_tables_own_entries_count_as_learned(runner):
    table = np.full((table_shape(7)[0], 1), 3 + 3 * 2, np.int8)  # always ask for the third slot
    made = script("paper", CALLS=300).decisions(runner, FIGURE_4._replace(table=table), 0)
    asked = (made.steps["action"] == state.ASK) & (made.steps["slot"] == 2)
    assert asked.any() and (made.learned == asked).all()
    confirms = np.flatnonzero(made.steps["action"] == state.CONFIRM)
    assert (made.levels[confirms, made.steps["slot"][confirms]] == state.LOW).all()
    assert (made.result[made.steps["action"] == state.RELAX] == state.EMPTY).any()


def test_as_published_nothing_is_echoed_and_the_table_sees_only_levels(runner):
    bare = FIGURE_4._replace(thresholds=FIGURE_4.thresholds._replace(published=1.0, greets=0.0))
    steps = next(play(runner.world, bare, (0,), 200, keep_steps=True)).steps
    rows = steps["state"][steps["state"] != state.NONE]
    assert len(set(rows)) > 50 and not (rows % 8).any()
    agent = Agent(
        train(learner=lambda _: bare._replace(thresholds=bare.thresholds._replace(greets=1.0)))
    )
    assert agent.reply(agent.start().state, [Hypothesis(text="a Dell")]).act.echo == ()


def test_halving_finds_the_cheapest_rival(runner):
    wary = FIGURE_4._replace(thresholds=FIGURE_4.thresholds._replace(high=1.01, unasked=1.01))
    assert script("figure4", ROUND=6_000).best(runner, [wary] * 5 + [FIGURE_4]) is FIGURE_4
