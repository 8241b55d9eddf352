import json
import re

import pytest
from click.testing import CliRunner

from askwise.cli import main
from askwise.runtime.inspection import inspect
from askwise.runtime.task import load
from askwise.runtime.template import write_task

BIKES = """name,Brand,"frame ""size"".cm",colour,margin
Fox,Trek,15,red,secret one
Owl,Giant,50,bread,secret two
Elk,Trek,54,red,secret two
"""
FAQ = "[[faq]]\nask = ['Open?']\nsay = "


@pytest.fixture
def task(tmp_path):
    """The path of a task file with this text, beside a small table."""
    (tmp_path / "bikes.csv").write_text(BIKES)

    def task(text="", encoding="utf-8"):
        (tmp_path / "task.toml").write_text(f'table = "bikes.csv"\n{text}', encoding)
        return tmp_path / "task.toml"

    return task


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_settings_reach_the_catalogue(task, encoding):
    text = (
        'noun = "vélo"\nslots = ["brand"]\n[columns.BRAND]\nlabel = "maker"\nsynonyms.trek = ["T"]'
    )
    catalogue, settings = load(task(text, encoding))
    assert (catalogue.noun, [c.label for c in catalogue.slots]) == ("vélo", ["maker"])
    assert settings.columns["Brand"].synonyms == {"Trek": ("T",)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("slot = []", "no key 'slot'; did you mean 'slots'?"),
        ('slots = ["color"]', "slots: there is no column 'color'; did you mean 'colour'?"),
        ('hidden = ["margins"]', "hidden: there is no column 'margins'; did you mean 'margin'?"),
        ('hidden = ["margin"]\nslots = ["margin"]', "'margin' is hidden"),
        ("[columns.Net cost]", "in `[columns.Net cost]`. Put text"),
        ('[wordings]\nhidden = ["margin"]', "'hidden' belongs at the top"),
        ('hidden = "margin"', "hidden: Expected `array`"),
        ("[columns.brnd]", "columns: there is no column 'brnd'; did you mean 'Brand'?"),
        ('[columns.Brand]\nlable = "x"', "Brand: there is no key 'lable'; did you mean 'label'"),
        ("[columns.Brand.synonyms]\nTrec = []", "no value 'Trec'; did you mean 'Trek'?"),
        ('[columns.Brand]\nunit = "kg"', "columns.Brand.unit: its cells are not numbers"),
        ("[cost]\nturns = 1", "cost: there is no key 'turns'; did you mean 'turn'?"),
        ("[cost]\nturn = -1", "cost.turn: Expected `float` >= 0"),
        ("[cost]\nconfidence = 2", "cost: `confidence` must be less"),
        ('[cost]\nhidden = ["margin"]', "cost: 'hidden' belongs at the top of the file"),
        ('[recognizer]\npreset = "fone"', "preset: there is no choice 'fone'; did you mean"),
        ("[recognizer]\nsubstitution = 0.7\ndeletion = 0.7", "add up to more than 1"),
        ("[recognizer.kinds.number]", "did you mean 'numbers'?"),
        ("[recognizer.slots.color]", "recognizer.slots: there is no column 'color'"),
        ('[wordings]\ngreeting = "Hi"', "wordings.greeting"),
        ('operator = "555"', "operator: expected a URI"),
        ("transfer_picks = true", "transfer_picks: set `operator` too"),
        ('timezone = "Europe/Londn"', "no time zone 'Europe/Londn'; did you mean 'Europe/London'"),
        ('price = "colour"', "price: the cells of 'colour' are not numbers"),
        ('hidden = ["margin"]\nshown = ["margin"]', "shown: 'margin' is hidden"),
        ("[rows]\ncolor = 'red'", "rows: there is no column 'color'"),
        ("[rows]\nhidden = ['colour']", "'hidden' belongs at the top"),
        ("[[faq]]\nask = ['Open?']", "faq (entry 1): Object missing required field `say`"),
        (f"{FAQ}'Yes.'\n{FAQ}''", "faq (entry 2).say: it is empty; fill it in"),
        ("[[faq]]\nask = []\nsay = 'Yes.'", "faq (entry 1).ask: it is empty"),
        ("[[faq]]\nasks = ['Open?']", "faq (entry 1): there is no key 'asks'; did you mean 'ask'"),
        ('slots = ["brand", 2]', "got `int` (entry 2)"),
        ("[columns.Brand]\n[columns.Brand]\n", "move its lines under the first"),
        ("[columns.Brand.synonyms]\nTrek = []\nTrek = []\n", "put all its words in one list"),
        ("[columns.Brand]\nsynonyms.No.7 = []", 'with a dot in quotes: "No.7"'),
        ("[voicexml.properties]\ncom.cisco.asr = 'a'", 'with a dot in quotes: "com.cisco.asr"'),
        ("[voicexml.properties]\ntimeout = 6", "properties.timeout: expected a time with its unit"),
        ("[voicexml.properties]\nfetchtimeout = '6 sec'", "fetchtimeout: expected a time"),
        ("[voicexml.properties]\nmaxnbest = 0", "maxnbest: expected a whole number from 1 to 100"),
        ("noun = bike", "line 2"),
    ],
)  # fmt: skip
def test_a_mistake_is_reported_with_its_key(task, text, message):
    with pytest.raises(ValueError, match=rf"task\.toml: .*{re.escape(message)}"):
        inspect(task(text))


def test_a_task_file_without_a_table_changes_the_built_in_task(tmp_path):
    (tmp_path / "task.toml").write_text("[cost]\nturn = 2\n[columns.brand]\nlabel = 'badge'")
    catalogue, task = load(tmp_path / "task.toml")
    assert (len(catalogue.slots), catalogue.noun, task.cost.turn) == (7, "computer", 2)
    assert [catalogue.columns[name].label for name in ("ram_size", "brand")] == ["memory", "badge"]


@pytest.mark.parametrize("text", ["", "# Nothing yet.\n"])
def test_an_empty_task_file_is_an_error(tmp_path, text):
    (tmp_path / "task.toml").write_text(text)
    with pytest.raises(ValueError, match="it sets nothing"):
        load(tmp_path / "task.toml")


def test_a_table_beyond_memory_gets_one_line(task, monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr("csv.reader", exhausted)
    result = CliRunner().invoke(main, ["inspect", str(task())])
    assert result.stderr.endswith("bikes.csv: it needs more memory than is free\n")


def test_a_unit_can_be_given(task):
    catalogue, _ = load(task("""[columns.'frame "size".cm']\nunit = "inches" """))
    assert catalogue.columns['frame "size".cm'].find("127 cm") == "50"


def test_a_hidden_column_is_gone_even_by_name(task):
    text = 'hidden = ["Margin"]\n[columns.margin]\nlabel = "x"\n[recognizer.slots.margin]'
    assert not re.search("margin|secret", repr(load(task(text))), re.IGNORECASE)
    assert inspect(task(text)).hidden == ["margin"]


def test_inspect(task):
    result = CliRunner().invoke(main, ["inspect", str(task()), "--json", "--slots", "brand"])
    report = json.loads(result.stdout)
    assert (report["rows"], report["slots"]) == (3, {"Brand": ["Trek", "Giant"]})
    assert report["columns"]['frame "size".cm']["sound_alike"] == [["15", "50"]]
    shown = CliRunner().invoke(main, ["inspect", str(task())]).stdout
    assert report["columns"]["Brand"]["question"] in shown
    assert "15 / 50" in shown
    assert "Withheld (a cost or margin): margin." in shown


@pytest.mark.parametrize(
    "name", ["drive_wheel_configuration", "Shade of the " + "very " * 15 + "top"]
)
def test_inspect_breaks_no_column_name_on_a_narrow_screen(tmp_path, name):
    rows = "Gull,red,red,5\nTern,blue,green,7\nSkua,red,green,9\n"
    (table := tmp_path / "kayaks.csv").write_text(f"name,ext_col,{name},price\n{rows}")
    arguments = ["inspect", str(table), "--slots", name]
    shown = CliRunner().invoke(main, arguments, env={"COLUMNS": "80"}).stdout
    assert sum(line.startswith(f"  {name} ") for line in shown.splitlines()) == 2
    assert '(said as "exterior color")' in " ".join(shown.split())
    assert "needs a new `askwise train`" in shown


def test_the_sample_caller_answers_the_greeting_with_a_wish(tmp_path):
    rows = "Gull,sea,5\nTern,river,7\nSkua,sea,9\n"
    (table := tmp_path / "kayaks.csv").write_text(f"name,type,price\n{rows}")
    call = inspect(table, ["type"]).sample_call
    assert call[1] == ("Caller", "sea")
    assert sum("What kind" in words for _, words in call) == 1


def test_inspect_gives_a_sample_call_and_flags_what_may_sound_wrong(tmp_path):
    rows = "Gull,red,HX_1,5\nTern,blue,HX_2,7\nSkua,red,HX_2,9\n"
    (table := tmp_path / "kayaks.csv").write_text(f"name,color,grade,dflt\n{rows}")
    report = inspect(table)
    assert ("Caller", "red") in report.sample_call
    assert "Gull" in report.sample_call[-1][1]
    assert [line.split()[0] for line in report.unspeakable] == ["grade", "dflt"]


@pytest.mark.parametrize("source", ["table", "task", "built in"])
def test_init_round_trips_with_its_examples_off_or_on(task, tmp_path, source):
    edited = task(
        'hidden = ["margin"]\n[recognizer]\nkinds.words.right = [0.5, 1]\nproduct = false'
    )
    path = {"table": tmp_path / "bikes.csv", "task": edited, "built in": None}[source]
    (tmp_path / "out").mkdir()
    write_task(path, output := tmp_path / "out/new.toml")
    assert inspect(output) == inspect(path)
    assert load(output)[1].recognizer == load(path)[1].recognizer
    output.write_text(re.sub(r"(?m)^# (?!table)(?=\S+ = |\[\[)", "", output.read_text()))
    assert inspect(output) == inspect(path)
    assert load(output)[1].operator
    write_task(output, again := tmp_path / "again.toml")
    assert load(again)[1] == load(output)[1]


def test_init_for_a_table_with_no_names(tmp_path):
    (table := tmp_path / "hats.csv").write_text("colour,size\n" + "red,S\nblue,M\n" * 3)
    write_task(table, tmp_path / "hats.toml")
    assert len(load(tmp_path / "hats.toml")[0]) == 6


def test_init_replaces_a_file_only_when_forced(task, tmp_path):
    command = ["init", str(tmp_path / "bikes.csv"), "-o", str(path := task("# mine"))]
    assert "--force" in CliRunner().invoke(main, command).stderr
    assert "# mine" in path.read_text()
    assert CliRunner().invoke(main, [*command, "--force", "--hide", "margin"]).exit_code == 0
    assert "margin" not in load(path)[0].columns


def test_init_on_a_full_disk_leaves_nothing(task, tmp_path):
    table = task().with_name("bikes.csv")
    before = set(tmp_path.iterdir())
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    inspect(table)  # so that no import has a cache file to write
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            write_task(table, tmp_path / "new.toml")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert set(tmp_path.iterdir()) == before
