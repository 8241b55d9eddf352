"""The simulated caller, recogniser and cost."""

import dataclasses
import os
import subprocess
import sys

import numpy as np
import pytest
from msgspec.structs import replace

from askwise.runtime import Agent, CallerAct
from askwise.runtime.settings import Caller, Cost, Errors, Recognizer
from askwise.runtime.task import load
from askwise.trainer import evaluate, train
from askwise.trainer.evaluation import world_of
from askwise.trainer.simulation.presets import PLAIN_CALLER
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
    steady = replace(PLAIN_CALLER, change=0, answer=1)
    caller = Rehearsal(model.catalogue, world_of(model, callers=steady), seed=0)
    kinds = set()
    for _ in range(200):
        caller.redial()
        goal = caller.goal
        for act in caller.reply({"type": "ask", "slot": "brand"}):
            assert goal.get(act.slot) == act.value
            kinds.add((act.type, act.slot == "brand"))
    assert kinds == {("inform", True), ("dontcare", True), ("inform", False)}


def test_callers_have_wishes_of_every_form_and_bring_up_unasked_columns(model):
    caller, said = Rehearsal(model.catalogue, world_of(model), seed=0), []
    for _ in range(1500):
        caller.redial()
        said.append(caller.reply({"type": "greet"}))
    acts = [act for turn in said for act in turn]
    assert {(act.type, act.op) for act in acts} >= {
        ("inform", None), ("inform", "at_least"), ("inform", "at_most"), ("deny", None),
        ("prefer", "at_most"),
    }  # fmt: skip
    assert any(sum(act.slot == "brand" for act in turn) == 2 for turn in said)
    assert "price" in {act.slot for act in acts}


def test_a_call_goes_on_after_a_wrong_offer_unless_the_pick_counts_for_nothing(model):
    whole = evaluate(model, dialogues=3_000)
    assert whole.picked.low > whole.success.high
    assert whole.length.mean > whole.turns.mean + 1
    short = dataclasses.replace(model, task=replace(model.task, cost=Cost(pick=0)))
    cut = evaluate(short, dialogues=3_000)
    assert (cut.success, cut.turns, cut.length) == (whole.success, whole.turns, whole.turns)


def test_a_normalized_list_holds_chances(model):
    recognizer = Recognizer(preset="phone", nbest=10, normalized=True, right=(0.3, 0.9))
    lists = [each for each in hear(model, recognizer, [DELL], times=200) if each]
    sums = [sum(hypothesis.confidence for hypothesis in each) for each in lists]
    assert {len(each) for each in lists} == {10}
    assert max(sums) < 1.01 and np.median(sums) > 0.95


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"recognizer": Recognizer(substitution=1.5)}, "recognizer.substitution: Expected"),
        ({"recognizer": Recognizer(preset="fone")}, "did you mean 'phone'"),
        ({"recognizer": Recognizer(slots={"brnd": Errors()})}, "did you mean 'brand'"),
        ({"recognizer": Recognizer(substitution=0.7, deletion=0.7)}, "add up to more than 1"),
        ({"recognizer": Recognizer(0.7, kinds={"words": Errors(deletion=0.7)})}, "kinds.words"),
        ({"recognizer": Caller()}, "expected a Recognizer"),
        ({"callers": Caller(notice=-3)}, "caller.notice: Expected"),
        ({"callers": Caller(slots={"brnd": 0.1})}, "did you mean 'brand'"),
        ({"dialogues": 0}, "at least one dialogue"),
    ],
)
def test_settings_from_python_are_checked_as_a_task_files_are(model, settings, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(model, **settings)
    with pytest.raises(ValueError, match=cause):
        train(**settings)


def test_a_task_that_was_changed_in_python_is_checked(model):
    with pytest.raises(ValueError, match=r"cost\.row"):
        train((model.catalogue, replace(model.task, cost=Cost(row=-1))))


def test_a_task_files_sections_describe_the_world_as_python_does(model, tmp_path):
    (path := tmp_path / "world.toml").write_text("""
        recognizer = {preset = "phone", slots = {Brand.substitution = 0.6, "@no".deletion = 0.9}}
        caller = {notice = 0.25, slots = {BRAND = 0}}
    """)
    slots = {"brand": Errors(substitution=0.6), "@no": Errors(deletion=0.9)}
    recognizer = Recognizer(preset="phone", slots=slots)
    caller = Caller(notice=np.float32(0.25), slots={"brand": 0})
    from_file = evaluate(model, recognizer=path, callers=path, dialogues=300)
    assert from_file == evaluate(model, recognizer=recognizer, callers=caller, dialogues=300)
    assert load(path)[1].recognizer == recognizer


def test_weights_that_make_an_endless_call_pay_are_refused():
    with pytest.raises(ValueError, match="endless call"):
        Cost(turn=1, confidence=1)


def test_a_served_policy_does_as_well_as_it_did_in_simulation(each_model):
    agent, calls, turns, successes = Agent(each_model), 800, 0, 0
    caller = Rehearsal(each_model.catalogue, world_of(each_model, "phone"), seed=0)
    for _ in range(calls):
        caller.redial()
        turn = agent.start()
        while (said := caller.reply(agent.describe(turn.act))) is not None:
            turn = agent.reply(turn.state, caller.mishear(said))
        turns, successes = turns + turn.number, successes + any(map(caller.accepts, turn.act.rows))
    simulated = evaluate(each_model, recognizer="phone", dialogues=10_000)
    assert successes / calls == pytest.approx(simulated.success.mean, abs=0.035)
    assert turns / calls == pytest.approx(simulated.turns.mean, abs=0.3)


def test_the_core_gives_the_same_calls_with_the_compiler_off(each_model, tmp_path):
    each_model.save(path := tmp_path / "model")
    script = (
        "import sys; from askwise.runtime import Model; from askwise.trainer import evaluate;"
        "print(round(evaluate(Model.load(sys.argv[1]), dialogues=3, jobs=1).cost.mean, 2))"
    )
    plain = subprocess.check_output(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", script, path],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
    )
    assert float(plain) == pytest.approx(evaluate(each_model, dialogues=3).cost.mean, abs=0.011)
