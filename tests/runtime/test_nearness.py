"""A caller's own words order the rows, and suggest one where the table's words find none."""

import pytest

from askwise.runtime import Agent, CallerAct, Hypothesis

FURNITURE = """\
name,category,price
Crescent Dining Chair,Chairs,$95
Tub Chair,Chairs,$145
Oak Rocking Chair,Chairs,$210
Velvet Wing Chair,Chairs,$320
Leather Club Chair,Chairs,$480
Swivel Desk Chair,Chairs,$120
Shino Stackable Chair,Chairs,$60
Baby High Chair,Chairs,$70
Seahorse Patio Sofa,Sofas,$900
Linen Corner Sofa,Sofas,$1400
Round Wicker Table,Tables,$180
Glass Coffee Table,Tables,$240
Raised Chicken Coop,Outdoor,$350
Triple Wheelie Bin Store,Outdoor,$260
Cedar Firewood Shed,Outdoor,$410
Five Shelf Bookcase,Storage,$130
"""
CHEMIST = """\
name,price
Paracetamol Tablets 500mg,$2
Paracetamol Suspension 60ml,$4
Calcium Liquid,$9
Iron Tonic Liquid,$7
Liquid Hand Soap,$3
Ibuprofen Gel,$6
Cough Syrup,$5
"""
CAFE = """\
Handle,Title,Option1 Name,Option1 Value,Variant Price
a,Cold Brew,Size,Small - 16oz,6
a,,,Large - 24oz,8
b,Hot Chocolate,Size,Small,4
b,,,Large,5
c,Flat White,,,4
"""


@pytest.fixture(scope="module")
def furniture(make_model):
    return Agent(make_model(FURNITURE))


def names(act):
    return [row["name"] for row in act["rows"]]


@pytest.mark.parametrize(
    "words, first",
    [
        ("I want some chairs that I can stack up", "Shino Stackable Chair"),
        ("a chair for feeding my toddler", "Baby High Chair"),
        ("I need a chair that spins round at my desk", "Swivel Desk Chair"),
    ],
)
def test_the_nearest_row_is_offered_first(furniture, ring, words, first):
    call = ring(furniture)
    call.say(words)
    assert names(call.show())[0] == first


def test_the_order_rules_out_no_row_and_repeats_none(furniture, ring):
    call = ring(furniture)
    call.say("I want some chairs that I can stack up")
    heard = names(call.show())
    heard += names(call.say("more")) + names(call.say("more"))
    assert sorted(heard) == sorted(line.split(",")[0] for line in FURNITURE.splitlines()[1:9])


def test_the_order_outlasts_a_later_wish(furniture, ring):
    call = ring(furniture)
    call.say("I need a chair that spins round at my desk")
    call.do(CallerAct("inform", "price", "400", "at_most"))
    assert names(call.show())[0] == "Swivel Desk Chair"


def test_a_preference_comes_before_nearness(furniture, ring):
    call = ring(furniture)
    call.say("I need a chair that spins round at my desk")
    call.do(CallerAct("prefer", "price", op="at_most"))
    assert names(call.show())[0] == "Shino Stackable Chair"


def test_faint_words_do_not_change_the_order(furniture, ring):
    call = ring(furniture)
    call.say("I need a chair that spins round at my desk")
    call.hear(Hypothesis(text="chairs that I can stack up", confidence=0.1))
    assert names(call.show())[0] == "Swivel Desk Chair"


def test_a_described_row_is_put_to_the_caller(furniture, ring):
    call = ring(furniture)
    act = call.say("my hens need a house to lay their eggs in")
    assert (act["type"], act["value"]) == ("confirm", "Raised Chicken Coop")
    assert call.turn.matches == 16


@pytest.mark.parametrize("words", ["do you sell bicycles", "what time do you close", "hello there"])
def test_far_words_suggest_nothing(furniture, ring, words):
    assert ring(furniture).say(words)["type"] != "confirm"


def test_what_a_thing_is_for_names_no_other_thing(furniture, ring):
    offer = ring(furniture).search("I'd like a table for the patio")
    assert set(names(offer)) == {"Round Wicker Table", "Glass Coffee Table"}


def test_of_words_that_no_name_has_together_the_thing_is_kept(make_model, ring):
    call = ring(Agent(make_model(CHEMIST)))
    call.say("I need paracetamol, the liquid kind")
    assert "liquid" in call.turn.say
    assert all(name.startswith("Paracetamol") for name in names(call.show()))


def test_a_variant_is_found_under_a_longer_value_of_its_own_column(make_model, ring):
    offer = ring(Agent(make_model(CAFE))).search("a small cold brew please")
    assert [row["Size"] for row in offer["rows"]] == ["Small - 16oz"]


def test_what_a_thing_is_for_narrows_it_where_a_name_has_both(make_model, ring):
    rows = "Nova 8 Gold,$200\nNova 9 Black,$300\nPink Case for Nova 8,$9\nPink Case for Nova 9,$9\n"
    call = ring(Agent(make_model(f"name,price\n{rows}Clear Case for Nova 8,$7\n")))
    assert names(call.search("a pink case for a Nova 8 please")) == ["Pink Case for Nova 8"]


@pytest.mark.parametrize("words", ["I'm looking for a restaurant", "I want somewhere to eat"])
def test_words_that_fit_any_row_suggest_none(make_model, ring, words):
    places = "Ma's Restaurant", "Pagan Restaurant", "Luce Kitchen", "Harbour Grill", "Cafe Uno"
    rows = "".join(f"{name},{city}\n" for name, city in zip(places, "ABABA", strict=True))
    call = ring(Agent(make_model(f"restaurant_name,zone\n{rows}")))
    assert call.say(words)["type"] != "confirm"
