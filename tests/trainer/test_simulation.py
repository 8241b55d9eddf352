"""The simulated caller, recogniser and cost."""

import os
import subprocess
import sys

import numpy as np
import pytest

from askwise.runtime import Agent, CallerAct
from askwise.runtime.settings import Caller, Cost, Errors, Recognizer
from askwise.trainer import evaluate
from askwise.trainer.evaluation import world_of
from askwise.trainer.simulation.rehearsal import Rehearsal

DELL = CallerAct("inform", "brand", "Dell")


def hear(model, recognizer, acts, times=4000):
    line = Rehearsal(model.catalogue, world_of(model, recognizer), seed=0)
    return [line.mishear(acts) for _ in range(times)]


def test_the_phone_preset_has_the_figures_of_real_calls(model):
    lists = hear(model, "phone", [DELL], times=15_000)
    tops = [hypotheses[0] for hypotheses in lists if hypotheses]
    right = [top.confidence for top in tops if top.acts == (DELL,)]
    wrong = [
        top.confidence
        for top in tops
        if [a.slot for a in top.acts] == ["brand"] and top.acts != (DELL,)
    ]
    missed = [others for others in lists if not others or DELL not in others[0].acts]
    lower = [any(DELL in entry.acts for entry in hypotheses) for hypotheses in missed]
    assert len(missed) / len(lists) == pytest.approx(0.231 + 0.029, abs=0.02)
    assert np.mean(right) == pytest.approx(0.95, abs=0.01)
    assert np.mean(wrong) == pytest.approx(0.84, abs=0.03)
    assert np.mean(lower) == pytest.approx(0.32, abs=0.05)


def test_the_paper_preset_only_substitutes_and_multiplies_confidences(model):
    alone = [hypotheses[0] for hypotheses in hear(model, "paper", [DELL])]
    assert all([act.slot for act in top.acts] == ["brand"] for top in alone)
    assert 0.15 < np.mean([top.acts != (DELL,) for top in alone]) < 0.25
    constant = Recognizer(preset="paper", right=(0.5,), wrong=(0.5,))
    pairs = hear(model, constant, [DELL, CallerAct("yes")], times=20)
    assert {hypotheses[0].confidence for hypotheses in pairs} == {0.25}


def test_a_slots_errors_come_before_its_kinds_and_the_general_ones(model):
    recognizer = Recognizer(
        preset="perfect",
        deletion=1,
        kinds={"words": Errors(deletion=0)},
        slots={"type": Errors(deletion=1)},
    )
    said = [DELL, CallerAct("inform", "type", "desktop"), CallerAct("inform", "ram_size", "8 GB")]
    assert hear(model, recognizer, said, times=1)[0][0].acts == (DELL,)


def test_callers_stay_true_to_their_goal(model):
    caller = Rehearsal(model.catalogue, world_of(model, callers=Caller(change=0, answer=1)), seed=0)
    kinds = set()
    for _ in range(200):
        caller.redial()
        goal = caller.goal
        for act in caller.reply({"type": "ask", "slot": "brand"}):
            assert goal.get(act.slot) == act.value
            kinds.add((act.type, act.slot == "brand"))
    assert kinds == {("inform", True), ("dontcare", True), ("inform", False)}


def test_weights_that_make_an_endless_call_pay_are_refused():
    with pytest.raises(ValueError, match="endless call"):
        Cost(turn=1, confidence=1)


def test_a_served_policy_does_as_well_as_it_did_in_simulation(each_model):
    agent, calls, turns, successes = Agent(each_model), 1200, 0, 0
    caller = Rehearsal(each_model.catalogue, world_of(each_model, "phone"), seed=0)
    for _ in range(calls):
        caller.redial()
        turn = agent.start()
        while (said := caller.reply(agent.describe(turn.act))) is not None:
            turn = agent.reply(turn.state, caller.mishear(said))
        turns, successes = turns + turn.number, successes + any(map(caller.accepts, turn.act.rows))
    simulated = evaluate(each_model, recognizer="phone", dialogues=10_000)
    assert successes / calls == pytest.approx(simulated.success.mean, abs=0.03)
    assert turns / calls == pytest.approx(simulated.turns.mean, abs=0.3)


def test_the_core_gives_the_same_calls_with_the_compiler_off(each_model, tmp_path):
    each_model.save(path := tmp_path / "model")
    script = (
        "import sys; from askwise.runtime import Model; from askwise.trainer import evaluate;"
        "print(round(evaluate(Model.load(sys.argv[1]), dialogues=8, jobs=1).cost.mean, 2))"
    )
    plain = subprocess.check_output(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", script, path],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
    )
    assert float(plain) == pytest.approx(evaluate(each_model, dialogues=8).cost.mean, abs=0.011)
