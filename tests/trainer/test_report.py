import json

import lxml.html
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from askwise.cli import main
from askwise.runtime import Agent
from askwise.runtime.settings import Recognizer
from askwise.trainer.evaluation import Estimate, Score, compare, world_of
from askwise.trainer.report import calls, study, write_report
from askwise.trainer.report.charts import Axis, Plot, exact
from askwise.trainer.report.verdict import verdict, verdict_on

MARKUP = "<script>alert(1)</script>"
SHOP = "name,colour,size,fabric\n" + "".join(
    f"Shirt {colour} {size} {fabric},{colour},{size},{fabric}\n"
    for colour in ("red", "green", "blue")
    for size in ("small", "large")
    for fabric in ("wool", "silk", "linen")
)


@pytest.fixture(scope="module")
def shop(make_model):
    return make_model(SHOP)


def read(path):
    return lxml.html.fromstring(path.read_text("utf-8"))


def test_one_model_is_shown_beside_baselines(model_path, tmp_path, monkeypatch):
    monkeypatch.setattr(study, "RULE_TUNING", 100)
    monkeypatch.setattr(study, "GREEDY_TUNING", 100)
    path = tmp_path / "report.html"
    command = ["evaluate", str(model_path), "--dialogues", "300", "--json"]
    plain = CliRunner().invoke(main, command)
    reported = CliRunner().invoke(main, [*command, "--report", str(path)])
    assert reported.exit_code == 0, reported.output
    assert reported.stdout == plain.stdout

    page = read(path)
    rows = page.xpath("//section[h2='Results']//tbody/tr")
    assert [row[0].text for row in rows] == [model_path.name, study.RULE, study.GREEDY]
    assert rows[0][1].text.startswith(f"{json.loads(plain.stdout)['success']:.1%} ± ")
    headline = page.xpath("//p[@class='conclusion']")[0].text.strip()
    success = json.loads(plain.stdout)["success"]
    assert headline.startswith(f"This model's first offer is right in {success:.1%} of calls")
    assert len(page.xpath("//figure")) == 5
    assert {h3.text.split(":")[0] for h3 in page.xpath("//h3")} == {"Success", "Failure"}
    assert not page.xpath("//*[@src or @href]")
    assert str(model_path.parent) not in page.text_content()


def test_several_models_score_as_they_do_without_a_report(shop, make_model, tmp_path):
    models = {"rule": shop, "table": make_model(SHOP, learner="table")}
    options = {"dialogues": 100, "seed": 3, "recognizer": "phone"}
    assert write_report(models, tmp_path / "a.html", **options) == compare(models, **options)
    write_report(models, tmp_path / "b.html", jobs=1, **options)
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
    assert len(read(tmp_path / "a.html").xpath("//section[h2='Strategy']")) == 2


def test_users_text_stays_text(make_model, tmp_path):
    table = SHOP.replace("red", MARKUP).replace("fabric", "<img src=x> {0}")
    model = make_model(table, wordings={"greet": f"Hello {MARKUP}"})
    write_report({MARKUP: model, "</style></svg>{}": model}, tmp_path / "r.html", dialogues=50)
    page = read(tmp_path / "r.html")
    assert not page.xpath("//script | //img")
    assert f"How {MARKUP} behaves" in page.text_content()


def test_a_single_call_with_a_perfect_recogniser_makes_a_page(shop, tmp_path):
    write_report({"a": shop, "b": shop}, tmp_path / "r.html", dialogues=1, recognizer="perfect")
    assert len(read(tmp_path / "r.html").xpath("//article")) == 2


def test_a_report_destroys_nothing(shop, tmp_path):
    shop.save(path := tmp_path / "shop.askwise")
    before = path.read_bytes()
    with pytest.raises(ValueError, match="another kind of file"):
        write_report({"shop": shop}, path)
    assert path.read_bytes() == before
    with pytest.raises(ValueError, match="no such folder"):
        write_report({"shop": shop}, tmp_path / "missing" / "r.html")


@pytest.mark.parametrize("preset", ["wide", "paper", "phone", "perfect"])
def test_the_error_rates_on_the_axis_are_the_ones_simulated(shop, preset):
    world = world_of(shop, preset)
    before = study.error_rate(world)
    for rate in study.ERROR_RATES:
        assert study.error_rate(study.with_error_rate(world, rate)) == pytest.approx(rate, abs=2e-3)
    assert study.error_rate(world) == before


def test_confidences_are_those_of_the_recogniser(shop):
    shares = study.confidences(world_of(shop, Recognizer(right=(0.5, 1.0), wrong=(0.12,))))
    assert shares["right"][study.BINS // 2 :] == pytest.approx(2 / study.BINS, abs=0.01)
    assert shares["wrong"][int(0.12 * study.BINS)] == 1


def test_the_strategy_shows_that_the_rule_checks_whatever_is_in_doubt(shop):
    rehearsed = calls.rehearse(Agent(shop), world_of(shop, "paper"), 100, seed=0)
    in_doubt = set(calls.strategy(rehearsed)[calls.SITUATIONS[0]])
    assert in_doubt == {calls.ACTIONS["confirm"], calls.ACTIONS["choose"]}


def score(success, turns, margin):
    def about(mean, scale=1):
        return Estimate(mean, mean - margin * scale, mean + margin * scale)

    cost = about(turns - 20 * success)
    return Score(1000, about(success, 0.1), about(turns), about(1), cost, cost, about(1), about(5))


def test_the_verdict_names_a_winner_only_beyond_the_noise():
    scores = {"a": (0.9, 4.0), "b": (0.95, 4.5), "c": (0.5, 3.0)}
    clear = verdict({name: score(*each, 0.01) for name, each in scores.items()})
    assert clear.startswith("The best policy is b.")
    assert "a, it makes 50 fewer wrong offers in 1,000 calls and takes 0.50 more turns" in clear
    close = verdict({name: score(*each, 0.3) for name, each in scores.items()})
    assert close.startswith("There is no clear winner: these calls cannot tell b from a.")


@pytest.mark.parametrize(
    ("baseline", "standing"),
    [
        (0.8, "It beats the best baseline: it makes 100 fewer"),
        (0.9, "It does about as well as"),
        (0.95, "The best baseline beats it: rule makes 50 fewer"),
    ],
)
def test_the_verdict_on_one_model_leads_with_its_own_figures(baseline, standing):
    successes = {"mine": 0.9, "rule": baseline, "worst": 0.5}
    told = verdict_on("mine", {name: score(each, 4, 0.01) for name, each in successes.items()})
    assert told.startswith("This model's first offer is right in 90.0% of calls")
    assert standing in told


numbers = st.floats(-1e7, 1e7).map(lambda number: round(number, 4))


@given(st.lists(st.tuples(numbers, numbers), min_size=2, max_size=8), st.booleans())
def test_a_line_stays_within_its_axes(points, from_zero):
    axis = Axis("x", from_zero=from_zero)
    for point in Plot({"a": [exact(*point) for point in points]}, axis, axis).line("a").split():
        x, y = map(float, point.split(","))
        assert 0 <= x <= 100 and 0 <= y <= 100
