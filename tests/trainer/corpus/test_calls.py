import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from askwise.runtime import Agent
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis
from askwise.runtime.dialogue.policy import RULE, Policy, Thresholds
from askwise.runtime.server import CallLog, Exchange
from askwise.runtime.settings import Caller, Errors, Recognizer
from askwise.runtime.task import load
from askwise.trainer import train
from askwise.trainer.corpus import learn_from_calls
from askwise.trainer.evaluation import world_of
from askwise.trainer.simulation.presets import PLAIN_CALLER, confidences
from askwise.trainer.simulation.rehearsal import Rehearsal

RECOGNIZER = Recognizer(
    substitution=0.1,
    deletion=0.1,
    insertion=0.05,
    right=confidences(0, 0.7, 0.2, 0.7),
    wrong=confidences(-1.2, 0.7, 0.2, 0.7),
    preset="phone",
    slots={"brand": Errors(substitution=0.35)},
    nbest=3,
    recovery=0.5,
    product=False,
)
CALLER = replace(PLAIN_CALLER, dont_care=0.3, opening=0.3, answer=0.95, correct=0.7, change=0)


def take_calls(model, path, count, recognizer=RECOGNIZER, habits=CALLER):
    log = CallLog(path)
    exchange = Exchange(Agent(model), "s" * 32, log)
    caller = Rehearsal(model.catalogue, world_of(model, recognizer, habits), seed=1)
    for _ in range(count):
        caller.redial()
        reply = exchange.start()
        while (said := caller.reply(exchange.agent.describe(reply.turn.act))) is not None:
            reply = exchange.reply(reply.ticket, caller.mishear(said))
    log.close()
    return [path]


def test_the_recogniser_and_the_callers_are_recovered_without_labels(model, tmp_path):
    lessons = learn_from_calls(take_calls(model, tmp_path / "calls.db", 700), model.catalogue)
    recognizer, caller = lessons.recognizer, lessons.caller
    assert recognizer.slots["brand"].substitution == pytest.approx(0.35, abs=0.08)
    assert recognizer.slots["ram_size"].substitution == pytest.approx(0.1, abs=0.05)
    assert recognizer.deletion == pytest.approx(0.1, abs=0.05)
    assert (recognizer.nbest, recognizer.product) == (3, False)
    assert np.median(recognizer.right) == pytest.approx(np.median(RECOGNIZER.right), abs=0.02)
    assert np.median(recognizer.wrong) == pytest.approx(np.median(RECOGNIZER.wrong), abs=0.03)
    assert caller.opening == pytest.approx(0.3, abs=0.06)
    assert caller.dont_care == pytest.approx(0.3, abs=0.08)  # unasked slots can hardly show it
    assert caller.correct == pytest.approx(0.7, abs=0.15)
    assert lessons.trust > 0.9
    assert any("brand most" in line for line in lessons.lines)
    for settings in recognizer, caller:  # as a model file holds them
        assert msgspec.json.decode(msgspec.json.encode(settings), type=type(settings)) == settings


def test_errors_that_nobody_challenges_are_not_taken_as_right(model, tmp_path):
    blind = Recognizer(0.2, 0, 0, (1.0,), (1.0,), preset="perfect")
    meek = replace(PLAIN_CALLER, correct=0, patience=6, change=0)
    paths = take_calls(model, tmp_path / "calls.db", 2000, blind, meek)
    lessons = learn_from_calls(paths, model.catalogue)
    found = lessons.recognizer  # a third of the errors are taken for lost answers
    assert found.substitution + found.deletion == pytest.approx(0.2, abs=0.03)
    assert found.substitution > 0.12
    assert lessons.caller.correct < 0.15
    assert lessons.caller.patience == 6


def test_the_forms_of_wishes_and_echoes_let_pass_are_learned(model, tmp_path):
    habits = replace(CALLER, bounds=0.5, exclusions=0.2, notice=0.3, correct=0.9)
    paths = take_calls(model, tmp_path / "calls.db", 500, habits=habits)
    caller = learn_from_calls(paths, model.catalogue).caller
    assert caller.bounds > 0.3 and caller.exclusions > 0.08 and caller.alternatives < 0.02
    assert caller.notice < 0.6 and caller.correct > 0.6


def test_a_few_calls_change_nothing(model, tmp_path):
    lessons = learn_from_calls(take_calls(model, tmp_path / "calls.db", 20), model.catalogue)
    assert lessons[:4] == (Recognizer(), Caller(), 0, 20)


@pytest.mark.parametrize("helps", [True, False])
def test_a_retrained_model_is_kept_only_if_it_is_better(model, tmp_path, helps):
    careful, reckless = Policy(RULE), Policy(RULE, Thresholds(high=0, unasked=0, risk=1))
    retrained, usual = (careful, reckless) if helps else (reckless, careful)
    policies, told = iter([retrained, usual]), []
    paths = take_calls(model, tmp_path / "calls.db", 100)
    kept = train(learner=lambda _: next(policies), from_calls=paths, tell=told.append)
    assert kept.policy is careful
    assert (kept.task != model.task) == helps == ("no sure gain" not in told[-1])


def test_bands_of_numbers_and_another_tables_log(make_model, tmp_path):
    rng = np.random.default_rng(0)
    stock = "name,colour,price\n" + "".join(
        f"hat {n},{rng.choice(['red', 'blue', 'green'])},{rng.integers(10, 900)}\n"
        for n in range(300)
    )
    hats = make_model(stock, slots=["colour", "price"])
    paths = take_calls(hats, tmp_path / "calls.db", 300, Recognizer(preset="perfect"))
    lessons = learn_from_calls(paths, hats.catalogue)
    assert lessons.recognizer.slots["price"].substitution < 0.03
    with pytest.raises(ValueError, match=r"ask about .*price, which this table does not"):
        learn_from_calls(paths, load()[0])


@pytest.mark.parametrize("acts", [[CallerAct("help")], [CallerAct("inform", "brand", "Dell")]])
def test_callers_who_hang_up_at_once_teach_nothing(agent, tmp_path, acts):
    log = CallLog(tmp_path / "calls.db")
    exchange = Exchange(agent, "s" * 32, log)
    for _ in range(60):
        exchange.reply(exchange.start().ticket, [Hypothesis(tuple(acts))])
    log.close()
    lessons = learn_from_calls([tmp_path / "calls.db"], agent.model.catalogue)
    assert lessons.trust == 0


def test_slots_that_nobody_cares_about_are_no_sign_of_errors_and_are_not_asked(model, tmp_path):
    first = {"ram_size": 1, "hdd_size": 1, "processor_type": 1, "processor_speed": 1, "brand": 0.1}
    clear = Recognizer(0, 0, 0, (0.6, 1.0), (0.6, 1.0), preset="perfect")
    paths = take_calls(model, tmp_path / "calls.db", 300, clear, replace(CALLER, slots=first))
    lessons = learn_from_calls(paths, model.catalogue)
    assert lessons.recognizer.substitution < 0.05
    assert {name: lessons.caller.slots[name] for name in first} == pytest.approx(first, abs=0.15)
    agent = Agent(train(from_calls=paths, dialogues=20_000))
    assert agent.reply(agent.start().state, []).act.slot == "brand"


@pytest.mark.parametrize("restarts", [0, 0.3])
def test_favourites_bounds_and_restarts_are_no_sign_of_errors(make_model, tmp_path, restarts):
    rng, styles = np.random.default_rng(0), ["road", "city", "cargo", "mountain"]
    rows = [
        (
            ["Trek", "Giant", "Cube"][n % 3],
            styles[n % 4],
            int(300 * (n % 4) + rng.integers(200, 600)),
        )
        for n in range(200)
    ]
    stock = "brand,style,price\n" + "".join(f"{a},{b},${c}\n" for a, b, c in rows)
    bikes, log = make_model(stock), CallLog(tmp_path / "calls.db")
    exchange = Exchange(Agent(bikes), "s" * 32, log)
    for number in range(400):
        (brand, style, price), reply = rows[number % 200], exchange.start()
        brand = "Trek" if rng.random() < 0.7 else brand
        budget = f"under {price // 100 * 100 + 300} dollars" if rng.random() < 0.5 else "any"
        answers = {None: brand, "brand": brand, "style": style, "price": budget}
        for text in ["Cube", "start over"] * (rng.random() < restarts):
            reply = exchange.reply(reply.ticket, [Hypothesis(text=text)])
        while reply.turn.act.type in ("greet", "ask"):
            reply = exchange.reply(reply.ticket, [Hypothesis(text=answers[reply.turn.act.slot])])
    log.close()
    assert learn_from_calls([log.path], bikes.catalogue).recognizer.substitution < 0.02
