import csv
import json
from pathlib import Path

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


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('hidden = ["Price"]', "hides 'price'"),
        ('shown = ["margin"]', "shows 'margin'"),
        ('[wordings]\ngreet = "Hi {there}"', "wordings.greet"),
    ],
)
def test_a_task_file_that_needs_training_or_is_wrong_is_refused(old, tmp_path, line, cause):
    (tmp_path / "new.csv").write_text(OLD)
    (tmp_path / "task.toml").write_text(f'table = "new.csv"\n{line}')
    with pytest.raises(ValueError, match=cause):
        restock(old, tmp_path / "task.toml")


def test_a_task_files_words_and_settings_need_no_training(old, tmp_path):
    (tmp_path / "new.csv").write_text(OLD)
    (tmp_path / "task.toml").write_text("""
        table = "new.csv"
        operator = "tel:+15550100"
        timezone = "Asia/Tokyo"
        faq = [{ask = ["When do you open?"], say = "At nine."}]
        voicexml.language = "en-GB"
        wordings.greet = "Quay Cycles."
        columns.Brand = {label = "maker", synonyms.trek = ["the American one"]}
        columns.margin.aliases = ["secret"]
        cost.turn = 5
    """)
    new = restock(old, tmp_path / "task.toml")
    task = new.task
    assert (task.operator, task.timezone) == ("tel:+15550100", "Asia/Tokyo")
    assert (task.faq[0].say, task.voicexml.language) == ("At nine.", "en-GB")
    assert (task.cost, new.policy) == (old.task.cost, old.policy)
    assert {name: column.synonyms for name, column in task.columns.items()} == {
        "brand": {"Trek": ("the American one",)}
    }
    assert new.catalogue.columns["brand"].label == "maker"
    assert Agent(new).start().say == "Quay Cycles."


BOATS = "name,color,depot,status,price\n" + "".join(
    f"Boat {i},{['red', 'blue'][i % 2]},{'Inland' if i % 3 == 2 else 'Quayside'},active,{i + 1}49\n"
    for i in range(12)
)


@pytest.fixture(scope="module")
def boats(make_model):
    return make_model(BOATS, hidden=["depot"], rows={"depot": "Quayside"})


@pytest.fixture
def stocked(boats, tmp_path):
    def stocked(table, model=boats, **options):
        (tmp_path / "new.csv").write_text(table)
        return restock(model, tmp_path / "new.csv", **options)

    return stocked


def test_the_row_filter_is_kept_though_its_words_are_in_no_model(boats, stocked, tmp_path):
    boats.save(path := tmp_path / "model")
    assert not [word for word in (b"depot", b"quayside") if word in path.read_bytes().lower()]
    new = stocked(BOATS.replace("active,149", "sold,149"), Model.load(path)).catalogue
    assert (len(new), new.unavailable) == (7, ("Boat 0",))
    with pytest.raises(ValueError, match="row filter"):
        stocked(BOATS.replace("depot", "yard"))


@pytest.mark.parametrize(
    "table",
    [BOATS[: BOATS.index("Boat 5")], BOATS[: BOATS.index("Boat 11") - 2], BOATS[:-10]],
    ids=["most rows", "in a last cell", "in a row"],
)
def test_a_file_that_is_cut_short_is_taken_only_by_force(stocked, table):
    with pytest.raises(ValueError, match="--force"):
        stocked(table)
    assert len(stocked(table, force=True).catalogue) > 3


def test_a_last_line_needs_no_ending_unless_its_cell_is_cut(stocked, make_model):
    whole = make_model(BOATS)
    assert len(stocked(BOATS[:-1], whole).catalogue) == 12
    assert len(stocked(BOATS[: BOATS.index("\nBoat 11")], whole).catalogue) == 11
    with pytest.raises(ValueError, match="cut off"):
        stocked(BOATS[:-2], whole)


def test_a_sale_that_starts_later_changes_the_price(stocked):
    table = BOATS.replace("price\n", "price,sale price\n").replace(",249\n", ",249,199\n")
    assert stocked(table).catalogue.columns["price"].amounts()[:2].tolist() == [149, 199]


def test_no_new_sheet_is_taken_in(boats, tmp_path):
    def book(*titles):
        rows = list(csv.DictReader(BOATS.splitlines()))
        (path := tmp_path / "new.json").write_text(json.dumps(dict.fromkeys(titles, rows)))
        return path

    monday = restock(boats, book("Monday"))
    assert len(restock(monday, book("Ideas", "Monday")).catalogue) == len(boats.catalogue)
    assert len(restock(monday, book("Tuesday")).catalogue) == len(boats.catalogue)
    with pytest.raises(ValueError, match="read none of Ideas, Tuesday before"):
        restock(monday, book("Ideas", "Tuesday"))


@pytest.mark.parametrize("lead", ["sku", "name", "trim"])
def test_a_key_finds_its_row_after_a_new_order_price_and_count(make_model, stocked, lead):
    def table(rows, rise):
        cells = {"sku": "K-{}", "name": "Boat {}", "trim": "{}"}[lead]
        lines = [f"{cells.format(i % 3 if lead == 'trim' else i)},{'abcd'[i % 4]}" for i in rows]
        lines = [f"{line},{i + rise},{i + rise}00" for i, line in zip(rows, lines, strict=True)]
        return "\n".join([f"{lead.replace('trim', 'size')},color,stock,price", *lines, ""])

    old = make_model(table(range(12), 1))
    new = stocked(table(range(11, 1, -1), 2), old).catalogue
    found = [new.locate(old.catalogue.key(row)) for row in range(12)]
    assert found == [None, None, *range(9, -1, -1)]


def test_new_dates_are_read_as_the_old_ones_were(make_model, tmp_path):
    old = make_model("kind,date\na,01/03/2027\nb,25/03/2027\na,26/03/2027\n", slots=["kind"])
    (new := tmp_path / "new.csv").write_text("kind,date\na,01/04/2027\nb,02/04/2027\n")
    assert restock(old, new).catalogue.columns["date"].find("2027-04-02") == "02/04/2027"


def test_goods_that_all_lost_their_price_are_refused(make_model, tmp_path):
    table = "name,sku,colour,price\nFox,A1,red,{}\nOwl,A2,blue,{}\nElk,A3,red,{}\n"
    (tmp_path / "new.csv").write_text(table.format(0, 0, 0))
    with pytest.raises(ValueError, match="gives no row a price"):
        restock(make_model(table.format(5, 7, 9)), tmp_path / "new.csv")


def test_restock_says_what_it_took_from_a_task_file(old, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old.save("model")
    (tmp_path / "new.csv").write_text(OLD)
    (tmp_path / "task.toml").write_text("""
        table = "new.csv"
        faq = [{ask = ["When do you open?"], say = "At nine."}]
        columns.brand.synonyms.Trek = ["the American one", "Treck"]
    """)
    said = CliRunner().invoke(main, ["restock", "model", "task.toml"]).stdout
    assert "It took its FAQ answers (1), synonyms (2) and wordings (0) from task.toml." in said
    assert "It took" not in CliRunner().invoke(main, ["restock", "model", "new.csv"]).stdout


def test_the_built_in_synonyms_are_not_counted_as_a_task_files(model_path, tmp_path):
    (task := tmp_path / "task.toml").write_text('operator = "tel:+15550100"')
    arguments = ["restock", str(model_path), str(task), "-o", str(tmp_path / "new")]
    said = CliRunner().invoke(main, arguments).stdout
    assert "350 rows from the built-in computers" in said
    assert "synonyms (0)" in said


@pytest.fixture
def shop(old, tmp_path, monkeypatch):
    """Runs a command in a shop whose model came from stock.csv. `write` makes the files."""
    monkeypatch.chdir(tmp_path)
    old.save("model")
    write("stock.csv", OLD)
    return lambda *arguments: CliRunner().invoke(main, arguments)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)


def first_price():
    return Model.load("model").catalogue.row(0)["price"]


@pytest.mark.parametrize(
    ("restocks", "named"),
    [
        (["nov.csv"], "stock.csv"),
        (["nov.csv", "dec.csv"], "stock.csv"),
        (["nov.csv", "dec.csv"], "nov.csv"),
        (["downloads/stock.csv"], "stock.csv"),
    ],
)
def test_a_task_file_brings_back_old_stock_only_by_force(shop, old, restocks, named):
    for table in restocks:
        write(table, OLD.replace("$300", "$350"))
        assert f"rows from {Path(table).name}," in shop("restock", "model", table).stdout
    assert Model.load("model").state_fingerprint == old.state_fingerprint
    write(named, OLD)
    write("task.toml", f'table = "{named}"')
    refusal = shop("restock", "model", "task.toml").stderr
    assert f"it names {named}" in refusal
    assert f"{Path(restocks[-1]).name}, so the old rows" in refusal
    assert first_price() == "$350"
    assert shop("restock", "model", "task.toml", "--force").exit_code == 0
    assert first_price() == "$300"
    assert shop("restock", "model", "task.toml").exit_code == 0


@pytest.mark.parametrize(
    ("restocked", "named"),
    [("nov.csv", "nov.csv"), ("nov.csv", "dec.csv"), ("stock.csv", "stock.csv")],
)
def test_a_task_file_may_name_the_latest_table_or_a_new_one(shop, restocked, named):
    write(restocked, OLD)
    shop("restock", "model", restocked)
    write(named, OLD.replace("$300", "$375"))
    write("task.toml", f'table = "{named}"')
    assert json.loads(shop("restock", "model", "task.toml", "--json").stdout)["table"] == named
    assert first_price() == "$375"


def test_training_over_a_restocked_model_refuses_old_stock(shop):
    write("nov.csv", OLD)
    write("task.toml", 'table = "stock.csv"')
    shop("restock", "model", "nov.csv")
    training = "train", "task.toml", "-o", "model", "--learner", "rule", "--dialogues", "200"
    assert "restocked from nov.csv" in shop(*training).stderr
    write("task.toml", 'table = "nov.csv"')
    assert shop(*training).exit_code == 0
