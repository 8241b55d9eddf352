"""Sentences that hold more than the wish, on tables that file the same word in several places."""

import pytest

from askwise.runtime import Agent, CallerAct, Hypothesis

WINES = """\
name,region,country,vintage,price
Alba,Piedmont,Italy,2019,$62
Borgo,Tuscany,Italy,2021,$35
Campo,Italy,Italy,2022,$12
Duna,Tuscany,Italy,2020,$55
Eira,Douro,Portugal,2018,$24
Fonte,Douro,Portugal,2023,$18
Gala,Rioja,Spain,2017,$80
"""
BAKES = """\
Handle,Title,Option1 Name,Option1 Value,Variant Price
scone,Scones,Flavour,Plain,2
big,Giant Scones,Flavour,Cherry,4
big,,,Date & Walnut,4
bun,Bun Box,Flavour,Cherry,9
bun,,,Lemon,9
lunch,Lunch Deal,Flavour,Toasted Cheese Bun,7
lunch,,,Ham Baguette,8
choc,Hot Chocolate,Size,Regular,3
cider,Hot Cider,Size,Regular,3
"""
MEAT = """\
name,type,price
Lamb Leg,Lamb,$40
Lamb Shoulder,Lamb,$31
Lamb Rack,Lamb,$48
Minced Beef,Beef,$9
Beef Brisket,Beef,$35
Roast Potato Tray,Sides,$6
Hash Brown Patties,Sides,$5
"""
DINERS = """\
name,food,area,price range
Luigi City Centre,italian,centre,cheap
Grill City Centre,british,centre,expensive
Lotus,thai,centre,moderate
Olive,greek,north,expensive
Anchor,british,south,cheap
"""
SALON = """\
name,price
Eyebrow Threading,$5
Eyebrow Tint,$9
Upper Lip Threading,$4
Upper Lip Hot Wax,$7
Full Legs Waxing,$25
Half Legs Waxing,$15
Legs Massage,$30
Dry Hair Cut,$35
Hair Colour,$60
Zolapin 5mg x28,$3
Zolapin 10mg x28,$4
Refill Pads x5,$6
"""
NURSERY = """\
name,type,price
Meyer Lemon,fruit,$30
China Lemon,fruit,$25
Pine,tree,$60
Cedar,tree,$15
Red Rose,creeper,$12
Mint Ice Gum,snack,$2
"""
TRIPS = """\
name,price
Grand Canyon Flight,$450
Lake Cruise,$1000
Desert Trek,$1400
"""


@pytest.fixture(scope="module")
def shops(make_model):
    tables = {"wines": WINES, "bakes": BAKES, "meat": MEAT, "trips": TRIPS, "diners": DINERS}
    tables |= {"salon": SALON, "nursery": NURSERY}
    return {name: Agent(make_model(table)) for name, table in tables.items()}


def test_a_word_of_two_columns_goes_to_the_one_whose_rows_hold_the_others(shops, ring):
    call = ring(shops["wines"])
    call.say("I would like something from Italy")
    assert call.slots == {"country": ("Italy", "HIGH")}


@pytest.mark.parametrize(
    "sentence, slots",
    [
        ("I am looking for a place in the city centre", {"area": "centre"}),
        ("somewhere that serves creative food", {"food": "creative"}),
        ("I want something that is not very costly", {"price range": "not expensive"}),
        ("nothing too expensive please", {"price range": "not expensive"}),
    ],
)
def test_a_value_goes_by_the_words_around_it(shops, ring, sentence, slots):
    call = ring(shops["diners"])
    call.say(sentence)
    assert {name: value for name, (value, _) in call.slots.items()} == slots


@pytest.mark.parametrize("bound, name", [("over twenty", "Eira"), ("under forty", "Fonte")])
def test_a_bare_bound_is_not_lost_between_two_columns(shops, ring, bound, name):
    call = ring(shops["wines"])
    call.say("something from Portugal")
    call.say(bound)
    assert "price" in call.slots
    assert name in [row["name"] for row in call.show()["rows"]]


@pytest.mark.parametrize(
    "sentence",
    [
        "don't bother me with anything below fifty dollars",
        "I wouldn't even look at a bottle that costs less than fifty dollars",
        "I never buy anything under fifty dollars",
    ],
)
def test_a_negated_bound_is_never_reversed_in_silence(shops, ring, sentence):
    call = ring(shops["wines"])
    call.say(sentence)
    value, level = call.slots["price"]
    assert level == "LOW" or value.startswith(("at least", "more than"))


@pytest.mark.parametrize(
    "sentence, name",
    [("some minced beef for burgers", "Minced Beef"), ("a lamb leg for a barbecue", "Lamb Leg")],
)
def test_what_a_thing_is_for_is_no_second_thing(shops, ring, sentence, name):
    call = ring(shops["meat"])
    call.say(sentence)
    assert [row["name"] for row in call.show()["rows"]] == [name]


@pytest.mark.parametrize(
    "sentence, names",
    [
        ("I'd like to get my eyebrows threaded", {"Eyebrow Threading"}),
        ("can I book a leg wax please", {"Full Legs Waxing", "Half Legs Waxing"}),
        ("I need a haircut", {"Dry Hair Cut"}),
        ("I need a refill of zolapin five milligrams", {"Zolapin 5mg x28"}),
        ("zolapin, the ten milligram ones", {"Zolapin 10mg x28"}),
    ],
)
def test_words_that_one_name_has_all_of_find_it_in_any_form(shops, ring, sentence, names):
    call = ring(shops["salon"])
    call.say(sentence)
    assert "Sorry" not in call.turn.say
    assert {row["name"] for row in call.show()["rows"]} == names


@pytest.mark.parametrize(
    "sentence, names",
    [
        ("I'm after a lemon tree", {"Meyer Lemon", "China Lemon"}),
        ("I'm looking for a climbing rose", {"Red Rose"}),
        ("have you got any chewing gum", {"Mint Ice Gum"}),
    ],
)
def test_a_thing_is_not_denied_for_a_word_beside_it(shops, ring, sentence, names):
    call = ring(shops["nursery"])
    call.say(sentence)
    assert {row["name"] for row in call.show()["rows"]} == names


def test_the_caller_hears_that_a_named_row_is_of_another_kind(shops, ring):
    call = ring(shops["nursery"])
    call.do(CallerAct("inform", "name", "Lemon"), CallerAct("inform", "type", "tree"))
    assert call.turn.say.startswith("What I have by that name isn't listed as tree. I found 2")


def test_a_budget_is_given_up_before_the_thing_itself(make_model, ring):
    call = ring(Agent(make_model(NURSERY, learner="belief", dialogues=2000)))
    call.do(CallerAct("inform", "name", "Lemon"), CallerAct("inform", "price", "$20", "at_most"))
    assert (call.act["type"], call.act["slot"]) == ("relax", "price")
    refusing = ring(call.agent)
    refusing.turn = call.turn
    assert refusing.say("no").get("slot") != "price" or refusing.act["type"] == "no_match"
    call.say("yes")
    assert {row["name"] for row in call.show()["rows"]} == {"Meyer Lemon", "China Lemon"}


def test_after_a_thing_that_the_shop_lacks_the_search_begins_again(shops, ring):
    call = ring(shops["nursery"])
    call.say("um")
    call.say("do you sell garden benches")
    assert "nothing listed for" in call.turn.say
    assert call.act["type"] == "greet"


def test_a_question_about_the_difference_tells_the_rows_apart(shops, ring):
    call = ring(shops["nursery"])
    call.say("a tree")
    call.show()
    call.say("what's the difference between them")
    assert "60 dollars" in call.turn.say
    assert "Sorry" not in call.turn.say


def test_the_thing_counts_and_not_what_it_comes_in(make_model, ring):
    rows = "Cola bottle,$2\nLime bottle,$2\nLife Water,$1\nTaza Water,$3\nCola can,$1\n"
    call = ring(Agent(make_model(f"name,price\n{rows}")))
    call.say("just a bottle of water please")
    assert {row["name"] for row in call.show()["rows"]} == {"Life Water", "Taza Water"}


def test_a_misheard_value_is_put_to_the_caller_and_not_denied(make_model, ring):
    rows = "A,Veuve Clicquot,$60\nB,Bollinger,$70\nC,Veuve Clicquot,$90\nD,Krug,$200\nE,Krug,$9\n"
    call = ring(Agent(make_model(f"name,producer,price\n{rows}")))
    call.say("I would like one made by verve clicko")
    assert call.slots == {"producer": ("Veuve Clicquot", "LOW")}


def test_anything_is_no_thing_that_the_shop_lacks(shops, ring):
    call = ring(shops["wines"])
    call.say("do you stock anything from Spain")
    assert [act.type for act in call.turn.heard] == ["inform"]


def test_an_option_is_met_under_its_longer_name(make_model, ring):
    table = (
        "Handle,Title,Option1 Name,Option1 Value,Variant Price\n"
        "sun,Sun,Size,size-7,99\nsun,,,size-8,99\n"
        "leaf,Leaf,Ring size,size-7,55\nleaf,,,size-10,55\n"
        "wave,Wave,Ring size,size-5,40\nwave,,,size-6,40\n"
    )
    call = ring(Agent(make_model(table)))
    call.do(CallerAct("inform", "Size", "size-7"))
    rows = call.show()["rows"]
    assert {row["Title"] for row in rows} == {"Sun", "Leaf"}
    call.do(CallerAct("select", index=[row["Title"] for row in rows].index("Leaf") + 1))
    assert call.turn.chosen["Ring size"] == "size-7"


def test_a_pick_of_the_cheapest_says_when_it_is_only_of_those_read_out(shops, ring):
    call = ring(shops["wines"])
    call.do(CallerAct("prefer", "price", op="at_least"))
    assert "Campo" not in {row["name"] for row in call.show()["rows"]}
    call.say("the cheapest one please")
    assert call.turn.say.startswith("I'm going by the ones that I read out")
    assert call.turn.chosen["name"] == "Duna"


def test_after_a_wrong_suggestion_the_search_begins_again(shops, ring):
    call = ring(shops["nursery"])
    call.say("have you got any chewing gum")
    assert call.say("no")["type"] == "greet"


@pytest.mark.parametrize("words, value", [("zone one", "Zone 1"), ("the east one", "Far East")])
def test_a_last_one_is_a_number_only_where_a_value_has_it(make_model, ring, words, value):
    areas = ("Zone 1", "Zone 2", "Far East", "Docks")
    rows = "".join(f"Lot {'ABCDEFGH'[at]},{area},${at + 1}\n" for at, area in enumerate(areas * 2))
    call = ring(Agent(make_model(f"name,area,price\n{rows}")))
    put = tuple(CallerAct("inform", "area", area) for area in areas[:3])
    assert call.hear(Hypothesis(put, certainty=(0.6,) * 3))["type"] == "confirm"
    call.say(words)
    assert call.turn.heard == (CallerAct("inform", "area", value),)


def test_either_agrees_to_both_of_the_values_that_were_put(shops, ring):
    call = ring(shops["wines"])
    both = tuple(CallerAct("inform", "country", each) for each in ("Portugal", "Spain"))
    call.hear(Hypothesis(both, certainty=(0.6, 0.6)))
    assert call.act["type"] == "confirm"
    call.say("either is fine")
    assert call.turn.matches == 3


def test_a_caller_who_asks_for_the_cheapest_is_asked_nothing_more(shops, ring):
    call = ring(shops["wines"])
    call.say("what is your cheapest wine")
    while call.act["type"] == "confirm":
        call.say("yes")
    assert call.act["rows"][0]["name"] == "Campo"


def test_a_brand_takes_in_the_names_that_start_with_it(make_model, ring):
    rows = "Corvel Day,Corvel,$4\nCorvel Night,Our Shop,$5\nCase for Corvel,Tusk,$6\nBalm,Tusk,$2\n"
    call = ring(Agent(make_model(f"name,brand,price\n{rows}")))
    call.do(CallerAct("inform", "brand", "Corvel"))
    assert {row["name"] for row in call.show()["rows"]} == {"Corvel Day", "Corvel Night"}


@pytest.mark.parametrize("shop, thing", [("bakes", "croissants"), ("wines", "lawn mowers")])
def test_a_thing_that_the_shop_lacks_is_denied_without_a_question(shops, ring, shop, thing):
    call = ring(shops[shop])
    call.say(f"do you sell {thing}")
    assert call.turn.say.startswith(f"Sorry, I have nothing listed for {thing}. What kind of")


@pytest.mark.parametrize(
    "sentences, title",
    [
        (["have you got cherry scones"], "Giant Scones"),
        (["a bun", "I want the toasted cheese bun"], "Lunch Deal"),
        (["I'd like a hot cocoa"], "Hot Chocolate"),
    ],
)
def test_a_row_is_not_denied_for_where_its_words_stand(shops, ring, sentences, title):
    call = ring(shops["bakes"])
    for sentence in sentences:
        call.say(sentence)
    assert [row["Title"] for row in call.show()["rows"]] == [title]


@pytest.mark.parametrize(
    "sentence, slots",
    [("we want to see the Grand Canyon", {"name"}), ("no more than a grand please", {"price"})],
)
def test_grand_is_a_sum_only_where_it_names_nothing(shops, ring, sentence, slots):
    call = ring(shops["trips"])
    call.say(sentence)
    assert set(call.slots) == slots
