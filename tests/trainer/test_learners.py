"""What each learner achieves, and that a seed fixes it."""

import dataclasses
from functools import partial

import numpy as np
import pytest

from askwise.runtime.dialogue.policy import RULE, Policy
from askwise.runtime.settings import Caller
from askwise.trainer import evaluate, train
from askwise.trainer.evaluation import compare
from askwise.trainer.learners.belief import FROM_SCRATCH, learn_belief


def with_policy(model, **changes):
    return dataclasses.replace(model, policy=model.policy._replace(**changes))


@pytest.mark.parametrize("learner", ["belief", "table", "rule"])
def test_a_seed_gives_the_same_model_for_any_number_of_jobs(learner):
    one, three, other = (
        train(learner=learner, dialogues=5_000, seed=seed, jobs=jobs).fingerprint
        for seed, jobs in [(1, 1), (1, 3), (2, 1)]
    )
    assert one == three != other


def test_a_seed_gives_the_same_score_for_any_number_of_jobs(model):
    one, three = (evaluate(model, dialogues=2_000, jobs=jobs) for jobs in (1, 3))
    assert one == three
    assert one.success.low < one.success.mean < one.success.high


def test_the_table_beats_figure_4_in_the_order_of_fewest_errors_and_in_others(table_model):
    learned, rng = evaluate(table_model).cost, np.random.default_rng(0)
    easiest = np.argsort(list(table_model.training.errors.values()))
    for order in [easiest, *(rng.permutation(7) for _ in range(5))]:
        fixed = with_policy(table_model, table=Policy(0).table, order=order.astype(np.int32))
        assert learned.high < evaluate(fixed).cost.low


def test_tuning_improves_the_rule(rule_model):
    untuned = train(learner="rule", dialogues=100)
    assert evaluate(rule_model).cost.high < evaluate(untuned).cost.low


@pytest.mark.parametrize("recognizer", ["wide", "phone", "paper"])
def test_the_belief_beats_the_rule(model, rule_model, recognizer):
    scores = compare({"belief": model, "rule": rule_model}, recognizer=recognizer, dialogues=50_000)
    assert scores["belief"].penalty.high < scores["rule"].penalty.low


def test_the_belief_is_learned_from_random_weights_too():
    model = train(learner=partial(learn_belief, settings=FROM_SCRATCH), dialogues=60_000)
    (_, first), *_, (_, last) = model.training.curve
    assert last < first - 5
    assert evaluate(model, dialogues=10_000).success.mean > 0.8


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
