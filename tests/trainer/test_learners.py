"""What each learner achieves, and that a seed fixes it."""

import dataclasses
import re
from functools import partial

import numpy as np
import pytest

from askwise.runtime import Agent
from askwise.runtime.dialogue.policy import RULE, Policy
from askwise.runtime.settings import Caller, Recognizer
from askwise.runtime.task import load
from askwise.trainer import evaluate, train
from askwise.trainer.evaluation import compare
from askwise.trainer.learners.belief import FINE_TUNING, FROM_SCRATCH, learn_belief


def with_policy(model, **changes):
    return dataclasses.replace(model, policy=model.policy._replace(**changes))


@pytest.mark.parametrize("learner", ["belief", "table", "rule"])
def test_a_seed_gives_the_same_model_for_any_number_of_jobs(learner):
    one, three, other = (
        train(learner=learner, dialogues=2_000, seed=seed, jobs=jobs).fingerprint
        for seed, jobs in [(1, 1), (1, 3), (2, 1)]
    )
    assert one == three != other


def test_a_seed_gives_the_same_score_for_any_number_of_jobs(model):
    one, three = (evaluate(model, dialogues=2_000, jobs=jobs) for jobs in (1, 3))
    assert one == three
    assert one.success.low < one.success.mean < one.success.high


def test_the_table_beats_figure_4_in_the_order_of_fewest_errors_and_in_others(table_model):
    learned, rng = evaluate(table_model, dialogues=40_000).cost, np.random.default_rng(0)
    easiest = np.argsort(list(table_model.training.errors.values()))
    for order in [easiest, *(rng.permutation(7) for _ in range(5))]:
        fixed = with_policy(table_model, table=Policy(0).table, order=order.astype(np.int32))
        assert learned.high < evaluate(fixed, dialogues=40_000).cost.low


def test_tuning_improves_the_rule(rule_model):
    untuned = train(learner="rule", dialogues=100)
    assert evaluate(rule_model).cost.high < evaluate(untuned).cost.low


@pytest.mark.parametrize("recognizer", ["wide", "phone", "paper"])
def test_the_belief_beats_the_rule(model, rule_model, recognizer):
    scores = compare({"belief": model, "rule": rule_model}, recognizer=recognizer, dialogues=12_000)
    assert scores["belief"].penalty.high < scores["rule"].penalty.low


def test_the_belief_is_learned_from_random_weights_too():
    model = train(learner=partial(learn_belief, settings=FROM_SCRATCH), dialogues=40_000)
    (_, first), *_, (_, last) = model.training.curve
    assert last < first - 5
    assert evaluate(model, dialogues=4_000).success.mean > 0.75


def test_training_says_what_it_gained_and_keeps_what_is_better():
    blind = Recognizer(preset="paper", substitution=0.45, right=(0.2, 0.3), wrong=(0.8, 0.9))
    told = []
    model = train(recognizer=blind, dialogues=40_000, tell=told.append)
    gain = float(re.search(r"costs ([\d.]+) ± [\d.]+ turns less", told[0])[1])
    primer = train(recognizer=blind, dialogues=1)
    before, after = (evaluate(each, dialogues=4_000).cost.mean for each in (primer, model))
    assert gain > 5
    assert before - after == pytest.approx(gain, abs=1)


def test_training_stops_when_it_stops_gaining():
    idle = partial(learn_belief, settings=FINE_TUNING._replace(rate=0.0))
    told = []
    model = train(recognizer="perfect", learner=idle, dialogues=400_000, tell=told.append)
    assert model.training.dialogues < 200_000
    assert "gained nothing" in told[0]


def test_the_first_question_is_about_what_callers_care_about():
    catalogue, task = load()
    for favourite in "ram_size", "brand":
        columns = {
            name: dataclasses.replace(column, interest=0.95 if name == favourite else 0.1)
            for name, column in catalogue.columns.items()
        }
        agent = Agent(train((dataclasses.replace(catalogue, columns=columns), task), dialogues=1))
        assert agent.reply(agent.start().state, []).act.slot == favourite


def test_with_no_errors_and_all_in_stock_offers_are_nearly_always_right(each_model):
    score = evaluate(each_model, recognizer="perfect", callers=Caller(altered=0), dialogues=5_000)
    assert score.success.mean > 0.95


def test_a_learner_can_be_any_function():
    def hasty(lesson):
        return Policy(RULE, lesson.priors()._replace(risk=1.0))

    assert evaluate(train(learner=hasty), dialogues=2_000).turns.mean < 2.5


def test_the_table_learner_names_the_learner_for_more_slots(make_model):
    names = list("abcdefghijkl")
    rows = [",".join(f"{n}{(i * (k + 2)) % 5}" for k, n in enumerate(names)) for i in range(30)]
    with pytest.raises(ValueError, match="--learner belief"):
        make_model("\n".join([",".join(names), *rows]), learner="table", slots=names)
