from pathlib import Path

import pytest

from askwise.database.catalogue import Constraint
from askwise.runtime.dialogue.acts import COLUMN, SystemAct
from askwise.runtime.language import Language
from askwise.runtime.task import load

OPS = {("at_least", False): ">=", ("at_least", True): ">", ("about", False): "~"}
OPS |= {("at_most", False): "<=", ("at_most", True): "<", (None, False): "="}


def written(acts):
    """Acts as wordings.txt writes them."""
    forms = []
    for act in acts:
        slot, value = act.slot or "|".join(act.slots), (act.value or "").replace(" ", "")
        slot = slot.rpartition(" ")[2]
        forms.append(
            {
                "inform": f"{slot}{'+' * act.also}{OPS[act.op, act.strict]}{value}",
                "deny": f"{slot}!={value}",
                "prefer": f"{slot}{'+' if act.op == 'at_least' else '-'}",
                "request": f"{slot}?",
                "dontcare": f"{slot}*",
                "select": f"#{act.index or ''}",
            }.get(act.type, act.type)
        )
    return " ".join(forms) or "-"


def prompt_of(catalogue, kind, *fields):
    if kind in ("present", "answer"):
        return SystemAct(kind, rows=tuple(catalogue.row(int(row)) for row in fields))
    if kind == "column":
        readings = tuple(Constraint(name, fields[:1]) for name in fields[1:])
        return SystemAct("choose", COLUMN, constraints=readings)
    options = tuple(Constraint(fields[0], (value,)) for value in fields[1:])
    return SystemAct(kind, *fields[:1], constraints=options)


def scenes():
    found = {}
    for line in Path(__file__).with_name("wordings.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            cases = found[line.strip("[]")] = []
        elif line and not line.startswith("# ") and line != "#":
            acts, _, texts = line.partition(": ")
            cases += [(text, acts) for text in texts.split(" | ")]
    return found


@pytest.mark.parametrize("scene", scenes())
def test_wordings_give_their_acts(tables, scene):
    table, *fields = scene.split()
    catalogue, _, language = tables[table]
    prompt = prompt_of(catalogue, *fields)
    heard = {text: (written(language.parse(text, prompt)), acts) for text, acts in scenes()[scene]}
    assert {text: pair for text, pair in heard.items() if pair[0] != pair[1]} == {}


@pytest.mark.parametrize(
    ("table", "text", "acts"),
    [
        ("cars93", "a van that seats seven", "Type=Van Passengers=7"),
        ("cars93", "25 mpg in the city or better", "MPG.city>=25"),
        ("cars93", "more than 150 hp, with air bags", "Horsepower>150 AirBags!=None"),
        ("cars93", "a Mercedes under 40 thousand dollars", "Manufacturer=Mercedes-Benz Price<40"),
        ("cars93", "lighter than 3000 pounds", "Weight<3000"),
        (
            "cars93",
            "between two thousand five hundred and three thousand pounds",
            "Weight>=2500 Weight<=3000",
        ),
        ("cars93", "three liters", "EngineSize=3.0"),
        ("computers-1995", '8 megs of RAM, a 15" screen and no CD', "ram=8 screen=15 cd=no"),
        ("diamonds", "half a carat, color I, V V S one", "carat=0.5 color=I clarity=VVS1"),
        ("diamonds", "if I may, a very good cut", "cut=VeryGood"),
    ],
)
def test_public_tables(data, table, text, acts):
    language = Language(*load(data / "tables" / f"{table}.csv"))
    assert written(language.parse(text)) == acts


def test_a_kind_is_not_taken_for_part_of_a_name(tmp_path):
    rows = "Spice Indian Restaurant,indian,restaurant\nThe Eagle,english,pub\nRaj,indian,pub\n"
    (path := tmp_path / "venues.csv").write_text("name,food,type\n" + rows)
    language = Language(*load(path, ["food", "type"]))
    assert written(language.parse("an Indian restaurant")) == "food=indian type=restaurant"
    assert written(language.parse("the Spice")) == "name=SpiceIndianRestaurant"


def test_pronouns_are_alike_in_fixed_phrases_but_not_in_values(tmp_path):
    (path := tmp_path / "gifts.csv").write_text("range,weight\nFor Him,1 kg\nFor Her,2 kg\n")
    catalogue, task = load(path, ["range"])
    language, offer = Language(catalogue, task), SystemAct("answer", rows=(catalogue.row(0),))
    assert written(language.parse("something for her")) == "range=ForHer"
    assert written(language.parse("I'll take him", offer)) == "#"


@pytest.mark.parametrize("table", ["computers", "flats", "trips", "walks"])
def test_what_the_system_says_of_a_value_can_be_said_back(tables, table):
    catalogue, _, language = tables[table]
    for column in catalogue.columns.values():
        for value in column.values[:10] if column.role in ("ask", "filter") else ():
            wish = Constraint(column.name, (value,))
            asked = language.say(SystemAct("confirm", column.name, constraints=(wish,)))
            acts = language.parse(asked.removeprefix("Did you say "), SystemAct("ask", column.name))
            assert (column.name, value) in [(a.slot, column.find(a.value or "")) for a in acts], (
                asked
            )
