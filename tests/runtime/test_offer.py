"""The call after its first offer."""

import pytest


def test_the_call_goes_on_after_the_offer(call):
    rows = call.search("a Dell")["rows"]
    answer = call.say("how much is the second one")
    assert (answer["row"], list(answer["fields"])) == (rows[1], ["price"])
    assert {row["brand"] for row in call.search("make it a Lenovo")["rows"]} == {"Lenovo"}
    call.search("forget the brand")
    assert call.slots["brand"] == ("any", "HIGH")
    chosen = call.say("the first one")["row"]
    assert call.say("goodbye")["type"] == "bye"
    assert (call.turn.done, call.turn.outcome, call.turn.chosen) == (True, "selected", chosen)


@pytest.mark.parametrize(
    ("then", "stands"),
    [
        ("how much is the third one", True),
        ("I'll take it", True),
        ("never mind", True),
        ("actually no, I don't want it", False),
        ("cancel that", False),
        ("no, that's wrong", False),
        ("start over", False),
        ("make it an HP", False),
    ],
)
def test_a_choice_stands_until_the_caller_goes_back_on_it(ring, agent, then, stands):
    call = ring(agent)
    rows = call.search("a Dell")["rows"]
    call.say("the second one")
    call.say(then)
    call.say("goodbye")
    assert (call.turn.outcome == "selected", call.turn.chosen == rows[1]) == (stands, stands)


def test_the_cheapest_are_offered_first_to_one_who_prefers_them(call):
    rows = call.search("the cheapest Dell you have")["rows"] + call.say("more")["rows"]
    catalogue = call.agent.model.catalogue
    dells = [row for row in map(catalogue.row, range(len(catalogue))) if row["brand"] == "Dell"]
    price = catalogue.columns["price"].number
    assert [price(row["price"]) for row in rows] == sorted(price(r["price"]) for r in dells)[:6]


@pytest.mark.parametrize(
    "text", ["is the third one in stock", "is the second one good", "the first or the second"]
)
def test_a_question_is_no_choice(call, text):
    call.search("a Dell")
    call.say(text)
    assert (call.turn.outcome, call.turn.chosen) == ("offered", None)


def test_a_question_carries_over_to_the_next_row(call):
    rows = call.search("a Dell")["rows"]
    call.say("how much is the second one")
    answer = call.say("and the third")
    assert (answer["row"], list(answer["fields"])) == (rows[2], ["price"])


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_doubtful_pick_is_confirmed(call, answer):
    rows = call.search("a Dell")["rows"]
    assert call.say("the second one", 0.3)["row"] == rows[1]
    assert (call.act["type"], call.turn.chosen) == ("confirm", None)
    call.say(answer)
    assert call.turn.chosen == (rows[1] if answer == "yes" else None)


def test_the_only_row_is_not_returned_once_it_is_refused(ring, agent):
    call = ring(agent)
    [row] = call.search("the Dell Latitude 130")["rows"]
    assert call.turn.chosen == row
    call.say("no")
    call.say("goodbye")
    assert call.turn.chosen is None


@pytest.mark.parametrize("away", ["more", "the first one", "make it an HP", "under 5 dollars"])
def test_go_back_returns_to_the_offer(call, away):
    rows, slots = call.search("a Dell")["rows"], call.slots
    call.say(away)
    assert call.say("go back")["rows"] == rows
    assert (call.slots, call.turn.chosen) == (slots, None)


def test_a_row_can_still_be_taken_when_a_change_finds_nothing(call):
    rows = call.search("a Dell")["rows"]
    assert call.search("under 5 dollars")["type"] == "relax"
    call.say("never mind, I'll take the third one")
    assert call.turn.chosen == rows[2]


def test_a_product_line_outlasts_a_refinement(call):
    call.search("a MacBook")
    assert all("MacBook" in row["name"] for row in call.search("16 gigs of memory")["rows"])


def test_the_cheapest_in_stock_is_not_just_the_cheapest_offered(call):
    call.search("a Dell")
    first = call.say("the cheapest one you have")["rows"][0]
    assert first == type(call)(call.agent).search("the cheapest Dell")["rows"][0]


@pytest.mark.parametrize("search", ["a Dell", "the Dell Latitude 130"])
@pytest.mark.parametrize("text", ["not the cheapest", "I'm not sure", "any", "I don't know"])
def test_doubt_and_refusal_pick_nothing(call, search, text):
    call.search(search)
    call.say(text)
    assert call.turn.outcome == "offered"


@pytest.mark.parametrize(("text", "taken"), [("yes please, bye", True), ("no thanks, bye", False)])
def test_an_answer_counts_when_it_comes_with_goodbye(call, text, taken):
    call.search("the Dell Latitude 130")
    call.say(text)
    assert (call.turn.outcome == "selected", bool(call.turn.chosen)) == (taken, taken)


def test_a_doubtful_pick_outlasts_silence(call):
    rows = call.search("a Dell")["rows"]
    call.say("the second one", 0.4)
    assert call.hear()["row"] == rows[1]
    call.say("yes")
    assert call.turn.chosen == rows[1]


@pytest.mark.parametrize(("noise", "confidence"), [("what else", 0.1), ("HP", 0.2), ("HP", 0.35)])
def test_noise_undoes_no_pick(call, noise, confidence):
    rows = call.search("a Dell")["rows"]
    call.say("the second one")
    if call.say(noise, confidence)["type"] == "confirm":
        call.say("no")
        assert call.turn.chosen == rows[1]
    assert confidence > 0.3 or call.turn.chosen == rows[1]


def test_cheaper_keeps_the_floor(call):
    call.search("between 500 and 1000 dollars")
    call.say("cheaper")
    assert call.slots["price"][0].startswith("at least $500 and under")


def test_one_row_can_be_turned_down(call):
    rows = call.search("a Dell")["rows"]
    left = call.say("not the first one")["rows"]
    assert (left[:2], rows[0] in left) == (rows[1:], False)


def test_the_cheapest_is_of_the_list_while_one_row_is_talked_about(call):
    rows, price = call.search("a Dell")["rows"], call.agent.model.catalogue.columns["price"].number
    call.say("how much is the most expensive one")
    call.say("the cheapest")
    assert call.turn.chosen == min(rows, key=lambda row: price(row["price"]))


def test_going_back_twice_keeps_rows_and_wishes_together(call):
    rows, slots = call.search("a Dell")["rows"], call.slots
    call.search("under 5 dollars")
    call.say("the first one, and any memory")
    assert (call.say("go back")["rows"], call.slots) == (rows, slots)
