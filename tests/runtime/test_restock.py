import json

import pytest
from click.testing import CliRunner

from askwise.cli import main
from askwise.runtime import Agent, Hypothesis, Model
from askwise.runtime.restock import restock

OLD = """name,brand,code,disk,price,margin
Fox,Trek,007,256 GB,$300,secret
Owl,Giant,120,512 GB,$450,secret
Elk,Trek,007,512 GB,$520,secret
"""
NEW = """Price;Brand;name;code;disk;margin;supplier
$610,50;Cube;Yak;120;1 TB;secret;secret
$450;Giant;Owl;340;2 TB;secret;secret
"""


@pytest.fixture(scope="module")
def old(make_model):
    return make_model(OLD, slots=["brand", "disk"], hidden=["margin"])


@pytest.fixture
def run(old, tmp_path):
    old.save(tmp_path / "model")

    def run(table):
        (tmp_path / "new.csv").write_text(table)
        paths = [str(tmp_path / name) for name in ("model", "new.csv")]
        return CliRunner().invoke(main, ["restock", *paths, "--json"])

    return run


def test_new_rows_and_values_are_offered_with_the_same_columns(old, run, tmp_path):
    report = json.loads(run(NEW).stdout)
    assert report["new_values"] == {"brand": ["Cube"], "disk": ["1 TB", "2 TB"]}
    new = Model.load(tmp_path / "model")
    assert [(c.name, c.kind, c.role, c.unit) for c in new.catalogue.columns.values()] == [
        (c.name, c.kind, c.role, c.unit) for c in old.catalogue.columns.values()
    ]
    agent = Agent(new)
    turn = agent.reply(agent.start().state, [Hypothesis(text="a cube with one terabyte")])
    assert [(row["name"], row["price"]) for row in turn.act.rows] == [("Yak", "$610.50")]


def test_hidden_and_new_columns_stay_out_of_the_file(run, tmp_path):
    assert run(NEW).exit_code == 0
    stored = (tmp_path / "model").read_bytes()
    assert not [word for word in (b"secret", b"margin", b"supplier") if word in stored]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (NEW.replace("Brand", "Maker"), "lacks the model's column 'brand'"),
        (
            NEW.replace("1 TB", "big").replace("2 TB", "huge"),
            "held numbers in GB, and now it holds 'big'",
        ),
        (NEW.replace("$", "€"), "held numbers in $, and now it holds '€"),
        (NEW.replace("Cube", "").replace("Giant", ""), "'brand' is empty"),
        (NEW.splitlines()[0], "no rows"),
    ],
)
def test_bad_stock_leaves_the_model_as_it_was(old, run, tmp_path, table, cause):
    assert cause in run(table).stderr
    assert Model.load(tmp_path / "model").fingerprint == old.fingerprint


def test_a_task_file_cannot_hide_what_the_model_holds(old, tmp_path):
    (tmp_path / "task.toml").write_text('table = "new.csv"\nhidden = ["Price"]')
    with pytest.raises(ValueError, match="hides 'price'"):
        restock(old, tmp_path / "task.toml")


def test_new_dates_are_read_as_the_old_ones_were(make_model, tmp_path):
    old = make_model("kind,date\na,01/03/2027\nb,25/03/2027\na,26/03/2027\n", slots=["kind"])
    (new := tmp_path / "new.csv").write_text("kind,date\na,01/04/2027\nb,02/04/2027\n")
    assert restock(old, new).catalogue.columns["date"].find("2027-04-02") == "02/04/2027"
