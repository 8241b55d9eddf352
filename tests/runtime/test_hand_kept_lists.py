"""Calls about lists that were typed by hand, and wishes that a table cannot meet."""

import math
from datetime import UTC, datetime

import pytest

from askwise.runtime import Agent, CallerAct, Hypothesis
from askwise.runtime.inspection import inspect

LETS = """\
Property,Area,Bedrooms,Pets,Available,Viewings,Rent
Mill Cottage,Village,3,Yes (cats only),Now,Mon-Fri,£950 pcm
The Annexe,Village,1,No,2027-06-01,Sat or Sun,£150 pw
Elm House,Town,approx 4,Yes,2099-03-01,Sat,£1.8k
Oak Flat,Town,2,No (ask us),2099-04-01,Daily,£700 pcm
Ash Flat,Town,2,Y,immediately,Wed,£725 per month
"""
PLANTS = """\
Name,Type,Evergreen,Qty,Price
Lavender Hidcote,Shrub,yes,4,£7.99
Hydrangea Annabelle,Shrub,no,4,£18.99
Buddleia Black Knight,Shrub,no,0,£11.99
Choisya Sundance,Shrub,yes,3,£14.99
Clematis Montana,Climber,no,9,£15.99
Primrose,Perennial,no,90,99p
Hosta Halcyon,Perennial,no,9,£8.99
Salvia Caradonna,Perenial,no,9,£5.99
"""
MOTORS = """\
Handle,Title,Body (HTML),Vendor,Type,Option1 Name,Option1 Value,Variant Price
a,Wake 60HP Workhorse,It pushes a heavy boat all day long without any fuss.,Wake,Outboard Motor,Shaft,15 inch,6000
a,,,,,,20 inch,6100
b,Drift Quiet Portable,It is light enough to carry down to the water alone.,Drift,Outboard Motor,Shaft,15 inch,800
b,,,,,,20 inch,850
c,Drift Saddle Mount Bracket,It holds a small engine on the side of a canoe.,Drift,Outboard Motor,,,90
d,Wake Medium Duty,It suits a family boat on a lake or a slow river.,Wake,Outboard Motor,,,2500
"""  # noqa: E501
CLOTHES = """\
Name,Category,Price
Long Sleeve Top,Tops,20
Striped Long Sleeve Top,Tops,25
Slip Maxi,Dresses,60
Cotton Chinos,Pants,40
Linen Culottes,Pants,45
"""


@pytest.fixture(scope="module")
def agents(make_model):
    tables = {"lets": LETS, "plants": PLANTS, "motors": MOTORS, "clothes": CLOTHES}
    return {name: Agent(make_model(table)) for name, table in tables.items()}


@pytest.mark.parametrize(
    ("table", "lines", "said"),
    [
        ("lets", ["Mill Cottage"], "at 950 pounds per month"),
        ("lets", ["The Annexe"], "150 pounds per week"),
        ("lets", ["Elm House", "how many bedrooms"], "about 4"),
        ("lets", ["Mill Cottage", "what days are viewings"], "Monday to Friday"),
        ("lets", ["Mill Cottage", "are pets allowed"], ", cats only."),
        ("lets", ["Oak Flat", "are pets allowed"], "are not allowed, "),
        ("plants", ["Primrose"], "at 99 pence"),
    ],
    ids=str,
)
def test_a_cell_is_told_with_what_qualifies_it(agents, ring, table, lines, said):
    call = ring(agents[table])
    for line in lines:
        call.say(line)
    assert said in call.turn.say


def test_a_caller_who_wished_for_a_yes_hears_its_condition(agents, ring):
    call = ring(agents["lets"])
    call.do(CallerAct("inform", "Pets", "yes"))
    assert len(call.show()["rows"]) == 3
    assert "(cats only)" in call.turn.say


def test_now_is_a_day_where_rows_are_available_from_one(agents, ring):
    rows = ring(agents["lets"]).search("I need one that is available now")["rows"]
    assert {"Mill Cottage", "Ash Flat"} <= {row["Property"] for row in rows}
    assert not any(row["Available"].startswith("2099") for row in rows)


@pytest.mark.parametrize("line", ["one that's available on July 5th", "I need it in July"])
def test_what_is_available_from_a_day_is_so_afterwards(agents, line):
    agent = agents["lets"]
    turn = agent.start()
    for text in (line, "yes"):
        turn = agent.reply(turn.state, [Hypothesis(text=text)], datetime(2027, 1, 1, tzinfo=UTC))
        if turn.act.type != "confirm":
            break
    assert turn.matches == 3


def test_no_other_wish_is_questioned_while_one_that_nothing_meets_is_kept(agents, ring):
    call = ring(agents["lets"])
    call.do(CallerAct("inform", "Area", "Harbour"), CallerAct("inform", "Pets", "yes"))
    assert (call.act["type"], call.act["slot"]) == ("relax", "Area")
    assert call.say("no")["type"] == "no_match"


def test_inspect_names_the_cells_that_no_search_finds(tmp_path):
    (path := tmp_path / "lets.csv").write_text(LETS)
    assert any("'£150 pw'" in line for line in inspect(path).unspeakable)


def test_a_word_that_is_only_near_a_flag_is_checked(agents, ring):
    call = ring(agents["plants"])
    call.say("a deciduous shrub")
    assert call.slots.get("Evergreen") != ("yes", "HIGH")


def test_a_slip_in_one_cell_does_not_hide_its_row(agents, ring):
    call = ring(agents["plants"])
    call.say("perennial")
    assert (call.turn.matches, "Perenial" in call.turn.say.partition(".")[0]) == (3, False)


def test_a_measure_narrows_a_wish_for_a_name_and_does_not_replace_it(make_model, ring):
    names = "Dune Basmati", "Hill Basmati", "Dune Jasmine 5kg", "Hill Sona 5kg", "Brown Rice 1kg"
    rows = [f"{name},{('dry', 'sack')[at % 2]},{at + 2}" for at, name in enumerate(names)]
    call = ring(Agent(make_model("\n".join(["Name,Pack,Price", *rows, ""]))))
    call.do(CallerAct("inform", "Name", "Basmati"))
    call.do(CallerAct("inform", "Name", "5kg"))
    assert (call.act["type"], call.turn.matches) == ("relax", 0)


def test_an_allergy_rules_out_what_contains_or_may_contain_the_thing(make_model, ring):
    nuts = {"Korma": "Y - almonds", "Masala": "may contain", "Madras": "N", "Dal": "N", "Naan": "Y"}
    rows = [f"{dish},{cell},{at + 5}" for at, (dish, cell) in enumerate(nuts.items())]
    call = ring(Agent(make_model("\n".join(["Dish,Contains nuts,Price", *rows, ""]))))
    call.say("I'm allergic to nuts")
    assert {row["Dish"] for row in call.show()["rows"]} == {"Madras", "Dal"}


def test_a_misspelt_word_of_one_name_finds_it(agents, ring):
    rows = ring(agents["plants"]).search("do you have any lavendar")["rows"]
    assert [row["Name"] for row in rows] == ["Lavender Hidcote"]


@pytest.mark.parametrize(
    ("table", "line", "said"),
    [
        ("plants", "do you have buddleia", "Buddleia Black Knight is unavailable"),
        ("clothes", "do you sell jeans", "nothing called jeans"),
        ("clothes", "some chinos and I'm a size ten", "can't search for size 10"),
        ("motors", "a Drift with at least 200 horsepower", "can't search for 200 horsepower"),
        ("motors", "I need a 60 horsepower Drift", "can't search for 60 horsepower"),
        ("motors", "at least sixty horsepower", "can't search for 60 horsepower"),
    ],
)
def test_what_the_search_cannot_go_by_is_said(agents, ring, table, line, said):
    call = ring(agents[table])
    call.say(line)
    assert said in call.turn.say


def test_a_feature_in_another_things_name_does_not_replace_the_thing(agents, ring):
    act = ring(agents["clothes"]).do(
        CallerAct("inform", "Category", "Dresses"), CallerAct("inform", "Name", "long sleeve")
    )
    assert act["type"] == "relax"


def test_a_plural_that_one_name_has_in_passing_is_checked(agents, ring):
    assert ring(agents["motors"]).say("do you sell saddles")["type"] != "present"


def test_a_question_about_a_row_is_no_wish_for_another(agents, ring):
    call = ring(agents["motors"])
    call.search("the Drift Quiet Portable")
    before = call.slots
    call.say("does it come in medium")
    assert call.slots == before


def test_a_word_that_is_true_of_every_row_is_not_checked(agents, ring):
    call = ring(agents["motors"])
    call.say("I need a motor under a thousand")
    assert "Type" not in call.slots


def test_the_shortest_variant_can_be_asked_for(agents, ring):
    call = ring(agents["motors"])
    call.search("the Drift Quiet Portable")
    assert call.say("yes")["slot"] == "Shaft"
    call.do(CallerAct("prefer", "Shaft", op="at_least"))
    assert call.turn.chosen["Shaft"] == "20 inch"


def test_a_size_that_a_named_product_lacks_leads_to_those_that_it_has(agents, ring):
    call = ring(agents["motors"])
    call.search("the Drift Quiet Portable")
    act = call.do(CallerAct("inform", "Shaft", "25 inch"))
    assert (act["note"], act["slot"]) == ("no_variant", "Shaft")


def test_thats_it_agrees_to_an_offer_and_does_not_end_the_call(agents, ring):
    call = ring(agents["plants"])
    call.search("Primrose")
    call.say("yes that's it")
    assert (call.turn.outcome, call.turn.done) == ("selected", False)


def test_a_comparison_that_no_column_settles_is_owned_up_to(agents, ring):
    call = ring(agents["clothes"])
    call.search("pants")
    call.say("actually is there a warmer one")
    assert call.act["note"] in ("passed_over", "unanswerable")


def test_a_refusal_that_changes_nothing_is_not_said_to_be_met(agents, ring):
    call = ring(agents["motors"])
    call.search("the Wake Medium Duty")
    call.do(CallerAct("deny", "Title", "any canoe"))
    assert "only go by the descriptions" in call.turn.say


@pytest.mark.parametrize("confidence", [90, -1, math.nan])
def test_a_confidence_on_another_scale_is_refused(agents, confidence):
    agent = agents["plants"]
    with pytest.raises(ValueError, match="from 0 to 1"):
        agent.reply(agent.start().state, [Hypothesis(text="a shrub", confidence=confidence)])
