"""Calls about a timetable, a forecourt, a menu and a clothes shop, with no task file."""

from itertools import product

import pytest

from askwise.runtime import Agent, CallerAct

CLASSES = {"Spin": 12, "Mat Pilates": 15, "Hatha Yoga": 14, "Boxing": 20}
TIMES = ("7:00 AM", "12:15 PM", "6:30 PM")
GYM = "Class,Day,Start Time,Instructor,Room,Price\n" + "".join(
    f"{name},{day},{time},{('Ana', 'Ben', 'Cy')[at % 5 % 3]},Studio {1 + at % 2},${CLASSES[name]}\n"
    for at, (name, day, time) in enumerate(product(CLASSES, ("Mon", "Tue", "Thu"), TIMES))
)
CARS = """\
Year,Make,Model,Body,Color,Fuel,Mileage,Price
2018,Ford,Ranger,Pickup,Silver,Diesel,69895,$20195
2020,Ford,Ranger,Pickup,Blue,Diesel,58195,$19795
2022,Nissan,Leaf,Hatchback,Silver,Electric,38943,$29395
2018,Nissan,Leaf,Hatchback,Blue,Electric,74060,$22195
2019,Nissan,Leaf,Hatchback,Red,Electric,56580,$19995
2015,Honda,Odyssey,Minivan,Black,Gas,89370,$14795
2014,Toyota,Corolla,Sedan,White,Gas,135685,$10995
2016,Toyota,Corolla,Sedan,Red,Gas,99100,$12995
2017,Honda,Odyssey,Minivan,White,Gas,70370,$17795
2019,Toyota,Corolla,Sedan,Black,Gas,45685,$16995
2021,Honda,Odyssey,Minivan,Blue,Gas,31370,$26795
"""
MENU = """\
Item,Category,Protein,Spice,Vegetarian,GF,Allergens,Description,Price
Satay,Starters,Chicken,Mild,N,Y,Peanuts,Grilled on skewers and served with a rich sauce,8.50
Spring Rolls,Starters,Tofu,Mild,Y,N,Soy,Crisp rolls that come with a sweet chili dip,6.50
Tom Kha,Soups,Chicken,Mild,N,Y,Fish,A coconut broth with mushrooms and fresh lime,8.95
Tom Yum,Soups,Shrimp,Hot,N,Y,Shellfish,A clear and sour broth with plenty of lemongrass,9.95
Massaman,Curries,Beef,Mild,N,Y,Peanuts,Cooked slowly with potatoes and sweet onions,16.95
Jungle Curry,Curries,Beef,Hot,N,N,Soy,A thin country sauce with young green peppercorns,15.95
Panang,Curries,Tofu,Medium,Y,Y,Soy,A thick red sauce that is finished with lime leaves,14.95
Pad See Ew,Noodles,Beef,Mild,N,N,"Soy, Egg",Wide ribbons that are fried with broccoli,13.95
"""
CLOTHES = """\
Handle,Title,Vendor,Type,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant Price
a,Logo Tee,Trailco,Top,Color,White,Size,S,22
a,,,,,White,,M,22
a,,,,,White,,L,22
b,Wool Beanie,Alpina,Hat,Color,Red,Size,One Size,18
b,,,,,Grey,,One Size,18
c,Cabin Fleece,Northpeak,Fleece,Color,Navy,Size,M,49
c,,,,,Grey,,L,49
"""


@pytest.fixture(scope="module")
def agents(make_model):
    tables = {"gym": GYM, "cars": CARS, "menu": MENU, "clothes": CLOTHES}
    return {name: Agent(make_model(table)) for name, table in tables.items()}


def test_a_timetable_offers_its_classes_by_name_and_time(talk):
    call = talk("gym")
    call.search("Mat Pilates on Tuesday")
    assert call.turn.say.count("a Mat Pilates class, at ") == 3
    assert "in Studio" in talk("gym", "boxing on Monday at 7 am", "show me", "yes").turn.say


def test_a_column_that_settles_the_price_is_still_asked_about(agents):
    assert "Class" in [slot.name for slot in agents["gym"].model.catalogue.slots]


@pytest.mark.parametrize(
    ("answer", "time"), [("Tuesday evening", "6:30 PM"), ("Monday lunchtime", "12:15 PM")]
)
def test_the_part_of_a_day_is_not_lost_beside_the_day(talk, answer, time):
    rows = talk("gym", "boxing").search(answer)["rows"]
    assert [row["Start Time"] for row in rows] == [time]


def test_rows_without_names_are_called_by_make_and_model_though_all_are_alike(talk):
    call = talk("cars")
    call.search("an electric car")
    assert call.turn.say.count("Nissan Leaf") == 3


@pytest.mark.parametrize("line", ["how much was the other one", "and the other one, how much?"])
def test_the_other_one_is_the_row_that_was_not_just_spoken_of(talk, line):
    call = talk("cars")
    rows = call.search("a pickup")["rows"]
    call.say("what mileage is the second one")
    assert call.say(line)["row"] == rows[0]


@pytest.mark.parametrize("line", ["how much is the other one", "I'll take the other one"])
def test_the_other_one_of_three_is_asked_about(talk, line):
    call = talk("cars")
    call.search("an electric car")
    call.say("how much is the second one")
    assert (call.say(line)["type"], call.turn.outcome) == ("present", "offered")


def test_a_question_with_no_answer_still_says_which_row_is_meant(talk):
    call = talk("cars")
    rows = call.search("an electric car")["rows"]
    call.say("does the third one have a warranty")
    call.say("Never mind. I'll take that one anyway")
    assert (call.act["row"], call.turn.done) == (rows[2], False)


@pytest.mark.parametrize("line", ["Yes, and no pickup either", "yes but no pickup"])
def test_a_refusal_that_follows_a_yes_is_a_refusal(talk, line):
    call = talk("cars")
    call.do(CallerAct("deny", "Body", "Minivan"), confidence=0.4)
    call.say(line)
    assert CallerAct("deny", "Body", "Pickup") in call.turn.heard


def test_nobody_is_asked_which_allergens_they_would_like(agents):
    assert "Allergens" not in [slot.name for slot in agents["menu"].model.catalogue.slots]


def test_an_allergy_is_the_last_wish_that_a_caller_is_asked_to_give_up(talk):
    call = talk("menu")
    wishes = CallerAct("inform", "Category", "Curries"), CallerAct("inform", "Spice", "Mild")
    call.do(CallerAct("deny", "Allergens", "Peanuts"), *wishes)
    assert call.act["type"] == "relax"
    assert call.act["slot"] != "Allergens"


@pytest.mark.parametrize(
    ("line", "is_warned"),
    [
        ("I'm vegan, what can I have?", True),
        ("a halal curry", True),
        ("a vegetarian curry", False),
        ("a curry, I don't have any allergies", False),
        ("a gluten free soup", False),
    ],
)
def test_a_diet_that_no_column_holds_is_said_to_be_so(talk, line, is_warned):
    assert ("unknown" in {act.type for act in talk("menu", line).turn.heard}) == is_warned


@pytest.mark.parametrize(
    ("table", "lines", "said"),
    [
        ("menu", ["Tom Kha", "does it have mushrooms"], "broth with mushrooms"),
        ("menu", ["Tom Kha", "what's in it"], "broth with mushrooms"),
        ("menu", ["noodles with no peanuts", "and definitely no peanuts"], "are Soy, Egg"),
        ("clothes", ["the Logo Tee in white", "does it come in white"], "The color is White"),
        ("clothes", ["a red hat"], "Red, by Alpina"),
    ],
    ids=str,
)
def test_a_row_is_told_as_a_person_would(talk, table, lines, said):
    assert said in talk(table, *lines).turn.say


def test_a_value_that_was_just_suggested_is_taken_without_a_check(talk):
    call = talk("clothes", "a navy hat", "I'll have the red one then")
    assert (call.act["type"], call.act["rows"][0]["Color"]) == ("present", "Red")


def test_sizes_keep_their_order_beside_one_size(talk):
    heard = talk("clothes", "a top in medium or larger").turn.heard
    assert {act.value for act in heard if act.slot == "Size"} == {"M", "L"}
