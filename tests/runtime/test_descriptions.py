"""Facts that a shop keeps only in its descriptions."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from askwise.runtime import Agent, CallerAct

SOUPS = """\
name,size,description,price
Harvest Soup,Small,Pumpkin simmered with ginger and a little coriander.,$4
Garlic Broth,Small,A clear broth that is made fresh every morning.,$5
Fisher Soup,Large,Haddock and leeks with plenty of garlic and tarragon.,$9
Miller Soup,Large,"Barley and carrots. No garlic, celery or tarragon.",$7
Shepherd Soup,Large,Mutton with smoked Spanish paprika and ginger. Gluten-free.,$8
Monk Soup,Small,Lentils and celery. It is free from gluten and dairy.,$6
Baker Soup,Small,Onions under a crust of bread that contains gluten.,$5.50
"""
TRUCKS = """\
name,description,price
Hauler Diesel,A long bed and a tow hitch for heavy work.,$61000
Rancher XL,One owner from new. It has the diesel engine and a short bed.,$28000
Rancher S,A petrol engine and cloth seats make it cheap to run.,$24000
Courier Diesel,A high roof and a sliding door on each side.,$52000
"""


@pytest.fixture(scope="module")
def soups(make_model):
    return Agent(make_model(SOUPS))


def names(call):
    """Every row that the search has found."""
    found = set()
    call.show()
    while call.act["type"] == "present" and call.turn.act.note != "no_more":
        found |= {row["name"].split()[0] for row in call.act["rows"]}
        call.do(CallerAct("more"))
    return found


@pytest.mark.parametrize(
    "sentence, expected",
    [
        ("I would like something with tarragon", {"Fisher"}),
        ("do you have anything with ginger", {"Harvest", "Shepherd"}),
        ("I want one with smoked paprika", {"Shepherd"}),
        ("have you got anything gluten free", {"Shepherd", "Monk"}),
        ("I want one without gluten", {"Shepherd", "Monk"}),
        ("a small one, but nothing with coriander", {"Garlic", "Monk", "Baker"}),
        ("a large one without tarragon", {"Miller", "Shepherd"}),
        ("a large one, no garlic", {"Miller", "Shepherd"}),
    ],
)
def test_descriptions_are_searched_for_what_they_affirm(soups, ring, sentence, expected):
    call = ring(soups)
    call.say(sentence)
    assert names(call) == expected


def test_the_caller_is_told_once_that_the_search_goes_by_descriptions(soups, ring):
    call = ring(soups)
    call.say("do you have anything with ginger")
    assert call.turn.say.startswith("For ginger, I can only go by the descriptions.")
    assert call.turn.say.count("ginger") == 1
    call.say("a small one")
    assert "descriptions" not in call.turn.say


def test_a_second_fact_narrows_the_first(soups, ring):
    call = ring(soups)
    call.say("do you have anything with ginger")
    call.say("I want one with paprika")
    assert names(call) == {"Shepherd"}


def test_a_negation_that_refuses_nothing_rules_nothing_out(soups, ring):
    call = ring(soups)
    call.say("I have not had haddock in years, but I would like a large one")
    assert "Fisher" in names(call)


def test_a_word_of_some_names_is_sought_in_descriptions_before_a_row_is_denied(make_model, ring):
    call = ring(Agent(make_model(TRUCKS)))
    call.say("I need a diesel for under 30,000 dollars")
    assert [row["name"] for row in call.show()["rows"]] == ["Rancher XL"]


@given(st.sampled_from(["ginger", "celery", "gluten free"]) | st.text("agr (.*-\\", min_size=1))
def test_a_wish_and_its_refusal_part_the_rows(soups, ring, words):
    assume(words.strip())
    wanted, refused = ring(soups), ring(soups)
    wanted.do(CallerAct("inform", "description", words))
    refused.do(CallerAct("deny", "description", words))
    assert wanted.turn.matches + refused.turn.matches == 7
