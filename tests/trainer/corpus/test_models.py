import re

import lxml.html
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from askwise.trainer import corpus
from askwise.trainer.corpus import network, picture
from askwise.trainer.corpus.dialogues import CallerLabel, Dialogue, Goal, SystemLabel, TurnPair
from askwise.trainer.corpus.kinds import Callers
from askwise.trainer.corpus.network import UNSEEN, Leaf, Node
from askwise.trainer.corpus.turns import Turns

slots = st.sampled_from([None, "a", "b"])
prompts = st.builds(SystemLabel, slot=slots, value=slots)
replies = st.builds(CallerLabel, slot=slots, value=slots)
turns = st.builds(TurnPair, st.lists(prompts, max_size=2), st.lists(replies, max_size=2))
goals = st.sampled_from([None, Goal(), Goal({"a": "b"}, ("b",))])
dialogues = st.builds(Dialogue, goal=goals, turns=st.lists(turns, min_size=1, max_size=4))
corpora = st.lists(dialogues, min_size=1, max_size=4)


def test_held_out_callers_are_predicted_better_than_by_a_bigram(fitted, dstc2):
    assert not {d.caller for d in dstc2[0]} & {d.caller for d in dstc2[1]}
    score = fitted.score(dstc2[1])
    assert score.perplexity < 0.8 * score.bigram_perplexity


def test_prediction_uses_nothing_from_its_own_turn_or_later(fitted, dstc2):
    """If it did, the chances of all the possible replies would not add up to one."""
    call = next(d for d in dstc2[1] if len(d.turns) > 5)
    total = 0.0
    for outcome in fitted.callers.nodes["acts"].outcomes:
        acts = {"nothing": [], UNSEEN: ["other"]}.get(outcome, outcome.split("+"))
        turn = replace(
            call.turns[3], caller=tuple(CallerLabel(act, "food", "thai") for act in acts)
        )
        changed = replace(call, turns=(*call.turns[:3], turn, *call.turns[4:]))
        total += np.exp(fitted.callers.predict(Turns.of([changed]))[3])
    assert total == pytest.approx(1, abs=0.002)


def test_simulated_dialogues_are_nearly_as_close_as_real_ones(fitted, dstc2):
    simulated = list(corpus.simulate(fitted))
    assert simulated[:20] == list(corpus.simulate(fitted, 20))
    real = corpus.compare(*dstc2).d_usr
    assert corpus.compare(simulated, dstc2[1]).d_usr < 1.5 * real
    deaf = [
        replace(d, turns=[replace(t, caller=d.turns[-1 - n].caller) for n, t in enumerate(d.turns)])
        for d in dstc2[0]
    ]
    assert corpus.compare(deaf, dstc2[0]).d_sys == 0
    assert corpus.compare(deaf, dstc2[1]).d_usr > 5 * real


@given(corpora, corpora)
def test_distance_is_symmetric_and_zero_for_the_same_data(first, second):
    assert corpus.compare(first, second) == corpus.compare(second, first)
    assert corpus.compare(first, first[::-1]).d_usr == 0 <= corpus.compare(first, second).d_usr


@given(corpora)
def test_any_corpus_gives_a_usable_model(calls):
    model = corpus.fit(calls)
    assert 1 <= model.score(list(corpus.simulate(model, 3))).perplexity < np.inf
    assert picture.page(model)
    np.testing.assert_allclose(model.habits()[1].sum(-1), 1)


def test_known_kinds_structure_and_parameters_are_recovered(fitted):
    def leaf(*chances):
        return Leaf([*chances, 1e-9])

    wary = network.Test("last_acts", "yes", leaf(0.1, 0.8, 0.1), leaf(0.8, 0.1, 0.1))
    brisk = network.Test("repeated", "yes", leaf(0.3, 0.3, 0.4), leaf(0.05, 0.05, 0.9))
    acts = Node(["yes", "no", "ack", UNSEEN], network.Test("kind", "1", wary, brisk))
    truth = replace(fitted, callers=Callers([0.7, 0.3], fitted.callers.nodes | {"acts": acts}))
    found = corpus.fit(list(corpus.simulate(truth, 150))).callers

    assert found.shares == pytest.approx([0.7, 0.3], abs=0.08)
    assert found.nodes["acts"].parents - {"prompt"} == {"kind", "last_acts", "repeated"}
    assert found.network(0)["acts"].parents - {"prompt"} == {"last_acts"}
    assert "repeated" in found.network(1)["acts"].parents
    fresh = Turns.of(list(corpus.simulate(truth, 20, seed=1)))
    chances = [np.exp(callers.log_likelihoods(fresh)[0]) for callers in (found, truth.callers)]
    assert np.abs(chances[0] - chances[1]).mean() < 0.03


def test_the_habits_of_real_callers(fitted, tmp_path):
    fitted.save(tmp_path / "callers.json")
    assert corpus.CorpusModel.load(tmp_path / "callers.json") == fitted
    shares, habits = corpus.CorpusModel.load(tmp_path / "callers.json").habits()
    assert habits.shape == (2, 6, 2, 3, 16, 16)
    usual, move = np.tensordot(shares, habits, 1), np.arange(16)
    assert usual[0, 0, 2, 0] @ (move // 4) == pytest.approx(1.3, abs=0.2)  # values in an opening
    assert usual[1, 0, 1, 4] @ (move % 2) == pytest.approx(0.85, abs=0.1)  # questions answered
    assert usual[4, 0, 0, 1] @ (move % 2) > 0.6  # `relax` is never seen, and is like `confirm`
    assert not usual[:, 0, ..., move & 2 > 0].any()  # nothing misheard, nothing corrected


def test_the_page_tells_the_kinds_apart_in_plain_words(fitted):
    page = lxml.html.fromstring(picture.page(fitted))
    assert "2 kinds of caller" in page.xpath("//p[@class='conclusion']")[0].text
    first, second = (set(each.xpath("li/text()")) for each in page.xpath("//ul[@class='traits']"))
    assert first and second and first.isdisjoint(second)
    assert page.xpath("//svg/path")
    assert not re.search("[=_≠]", page.body.text_content())


def test_calibration(dstc2, tmp_path):
    fitted = corpus.calibrate(dstc2[0])
    expected = {"substitution": 0.029, "deletion": 0.231, "insertion": 0.039}
    assert fitted.rates() == pytest.approx(expected, abs=0.02)
    score = corpus.brier(fitted.weights, dstc2[1])
    assert score.brier < 0.95 * score.raw_brier
    fitted.save(tmp_path / "recognizer.json")
    recognizer = corpus.load_recognizer(tmp_path / "recognizer.json")
    assert recognizer.slots["food"].deletion > recognizer.slots["pricerange"].deletion
    assert recognizer.slots["@no"].deletion > recognizer.slots["@yes"].deletion
    assert np.mean(recognizer.right) > np.mean(recognizer.wrong)
