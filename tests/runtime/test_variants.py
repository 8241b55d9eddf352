"""Calls about products that come in several sizes or styles."""

import pytest

from askwise.runtime import Agent, CallerAct

PRINTS = """\
Handle,Title,Body (HTML),Type,Option1 Name,Option1 Value,Variant Price
fern,Fern Study,It is printed on bamboo paper and can be hung in a bathroom.,Poster,Size,30x45,35
fern,,,,,76x60,83
owl,Night Owl,A soft cotton top with an owl that glows in the dark at night.,Top,Style,T-Shirt,28
owl,,,,,Hoodie,48
pads,Felt Pads,They stop a frame from marking the wall behind it for years.,Fixing,Pack,Buy 1,2
pads,,,,,Buy 6 and save,9
"""


@pytest.fixture(scope="module")
def prints(make_model):
    return Agent(make_model(PRINTS))


def offered(ring, agent, title, *more):
    call = ring(agent)
    call.do(CallerAct("inform", "Title", title), *more)
    call.show()
    return call


@pytest.mark.parametrize("picked", [False, True])
def test_a_question_is_answered_for_the_variant_that_it_names(prints, ring, picked):
    call = offered(ring, prints, "Fern Study")
    if picked:
        call.say("yes")
    slots = call.slots
    call.do(CallerAct("request", "Variant Price"), CallerAct("inform", "Size", "76x60"))
    assert "is 83. That's for 76 by 60." in call.turn.say
    assert call.slots == slots


def test_a_price_that_a_budget_has_narrowed_says_what_it_is_for(prints, ring):
    call = offered(
        ring, prints, "Fern Study", CallerAct("inform", "Variant Price", "50", "at_most")
    )
    call.do(CallerAct("request", "Variant Price"))
    assert "is 35. That's for 30 by 45." in call.turn.say


@pytest.mark.parametrize(
    ("title", "words", "price"),
    [("Fern Study", "seventy six by sixty", "83"), ("Felt Pads", "six", "9")],
)
def test_a_listed_variant_is_chosen_as_it_is_said(prints, ring, title, words, price):
    call = offered(ring, prints, title)
    call.say("yes")
    call.say(words)
    assert call.turn.chosen["Variant Price"] == price


def test_a_refused_option_leaves_the_products_that_lack_it(prints, ring):
    call = ring(prints)
    call.do(CallerAct("deny", "Style", "T-Shirt"))
    assert call.turn.matches == 3


def test_a_row_is_found_by_its_description(prints, ring):
    call = ring(prints)
    call.say("I am looking for something with bamboo paper")
    assert "I can only go by the descriptions" in call.turn.say
    offer = call.show()
    assert [row["Title"] for row in offer["rows"]] == ["Fern Study"]


def test_a_value_that_is_itself_a_refusal_is_wanted(make_model, ring):
    rows = "seat,Regal Seat,Cushion,With Cushion,90\nseat,,,Without Cushion,70\nlow,Stool,,,20\n"
    call = ring(Agent(make_model(f"Handle,Title,Option1 Name,Option1 Value,Variant Price\n{rows}")))
    offer = call.search("the Regal seat, without the cushion")
    assert [row["Variant Price"] for row in offer["rows"]] == ["70"]


def test_a_measure_finds_the_variant_that_has_a_name_before_it(make_model, ring):
    rows = "latte,Latte,Cup,Small - 16oz,5\nlatte,,,Regular - 20oz,6\ncola,Cola,Cup,20 Oz,3\n"
    call = ring(Agent(make_model(f"Handle,Title,Option1 Name,Option1 Value,Variant Price\n{rows}")))
    offer = call.search("a twenty ounce latte")
    assert [row["Variant Price"] for row in offer["rows"]] == ["6"]
