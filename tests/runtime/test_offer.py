"""The call after its first offer."""

import pytest

from askwise.runtime import CallerAct, Hypothesis

SECOND = CallerAct("select", index=2)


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


@pytest.mark.parametrize(
    ("top", "rival", "taken"), [(0.8, 0.15, False), (0.9, 0.02, True), (0.9, 0.5, True)]
)
def test_a_pick_is_checked_if_another_row_has_a_fair_chance(ring, agent, top, rival, taken):
    """The last list's scores are no chances, so its rival is far behind."""
    call = ring(agent)
    rows = call.search("a Dell")["rows"]
    third = Hypothesis((CallerAct("select", index=3),), confidence=rival)
    act = call.hear(Hypothesis((SECOND,), confidence=top), third)
    assert (act["row"], call.turn.outcome == "selected") == (rows[1], taken)


@pytest.mark.parametrize("has_picked", [False, True])
def test_a_faint_goodbye_ends_the_call_only_where_one_was_invited(ring, agent, has_picked):
    call = ring(agent)
    call.search("a Dell")
    if has_picked:
        call.do(SECOND)
    call.do(CallerAct("bye"), confidence=0.7)
    assert call.turn.done == has_picked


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


def test_a_pick_may_come_with_a_question(call):
    rows = call.search("a Dell")["rows"]
    assert list(call.do(SECOND, CallerAct("request", "price"))["fields"]) == ["price"]
    call.say("goodbye")
    assert (call.turn.outcome, call.turn.chosen) == ("selected", rows[1])


def test_naming_a_row_on_offer_picks_it(call):
    rows = call.search("a Dell")["rows"]
    call.do(CallerAct("inform", "name", rows[2]["name"]))
    assert (call.turn.outcome, call.turn.chosen) == ("selected", rows[2])


def test_a_question_with_a_value_in_it_changes_neither_search_nor_pick(call):
    rows, slots = call.search("a Dell")["rows"], call.slots
    call.do(SECOND)
    call.do(CallerAct("request", "hdd_size"), CallerAct("inform", "hdd_size", "512 GB"))
    assert (call.act["type"], call.slots, call.turn.chosen) == ("answer", slots, rows[1])


@pytest.mark.parametrize("kind", ["yes", "select"])
def test_a_faint_yes_picks_nothing(call, kind):
    call.search("a Dell")
    call.do(SECOND, confidence=0.01)
    assert call.do(CallerAct(kind), confidence=0.01)["type"] == "confirm"
    assert call.turn.chosen is None


def test_a_pick_low_in_the_list_counts(call):
    rows = call.search("a Dell")["rows"]
    call.hear(Hypothesis((), confidence=0.9), Hypothesis((SECOND,), confidence=0.8))
    assert call.turn.chosen == rows[1]


def test_two_picks_that_sound_alike_are_not_guessed_between(call):
    call.search("a Dell")
    third = CallerAct("select", index=3)
    act = call.hear(Hypothesis((SECOND,), confidence=0.9), Hypothesis((third,), confidence=0.85))
    assert (act["type"], call.turn.chosen) == ("confirm", None)


def test_a_faint_change_that_is_never_confirmed_undoes_no_pick(ring, agent):
    call = ring(agent)
    rows = call.search("a Dell")["rows"]
    call.do(SECOND)
    call.do(CallerAct("inform", "brand", "HP"), confidence=0.35)
    call.say("goodbye")
    assert (call.turn.outcome, call.turn.chosen) == ("selected", rows[1])


def test_the_cheapest_that_is_asked_after_is_of_all_the_matches(call):
    offer, catalogue = call.search("a Dell"), call.agent.model.catalogue
    dells = [row for row in map(catalogue.row, range(len(catalogue))) if row["brand"] == "Dell"]
    price = catalogue.columns["price"].number
    row = call.do(CallerAct("request", "price", op="at_most"))["row"]
    assert price(row["price"]) == min(price(dell["price"]) for dell in dells)
    assert call.turn.say.startswith(f"Of the {offer['matches']} that match, the cheapest is")
    assert call.turn.chosen is None


def test_when_nothing_is_cheaper_the_budget_is_kept(call):
    budget = CallerAct("inform", "price", "$900", "at_most")
    call.do(
        CallerAct("inform", "brand", "Dell"), budget, CallerAct("prefer", "price", op="at_most")
    )
    rows, slots = call.show()["rows"], call.slots
    call.do(CallerAct("inform", "price", rows[0]["price"], "at_most", strict=True))
    assert call.turn.say.startswith("That is the cheapest")
    assert (call.act["rows"], call.slots) == (rows, slots)


@pytest.mark.parametrize("acts", [(), (CallerAct("okay"),), (CallerAct("operator"),)])
def test_a_list_is_read_again_only_when_asked_for(call, acts):
    call.search("a Dell")
    call.do(*acts)
    assert "First," not in call.turn.say
    call.do(CallerAct("repeat"))
    assert "First," in call.turn.say


def test_asking_for_a_person_in_vain_keeps_the_pick(call):
    rows = call.search("a Dell")["rows"]
    call.do(SECOND)
    assert (call.do(CallerAct("operator"))["row"], call.turn.chosen) == (rows[1], rows[1])


def test_second_thoughts_about_a_column_bring_its_question(call):
    call.search("a Dell")
    call.do(SECOND)
    assert call.do(CallerAct("back", "brand"))["slot"] == "brand"
    assert {row["brand"] for row in call.search("HP")["rows"]} == {"HP"}


def test_more_goes_through_every_match_once(call):
    offer = call.search("a Dell desktop")
    rows = list(offer["rows"])
    while call.do(CallerAct("more")).get("note") == "more":
        rows += call.act["rows"]
    assert len(rows) == len({tuple(row.values()) for row in rows}) == offer["matches"]


def speak_over(call, word, act):
    played = call.turn.say.index(word) + len(word) + 3
    call.turn = call.agent.reply(call.turn.state, [Hypothesis((act,))], played=played)
    return call.act


def test_that_one_is_the_row_being_read(call):
    rows = call.search("a Dell")["rows"]
    act = speak_over(call, "Second,", CallerAct("select"))
    assert (act["type"], act["row"]) == ("confirm", rows[1])


@pytest.mark.parametrize("kind", ["okay", "more"])
def test_a_list_that_was_cut_off_goes_on_from_there(call, kind):
    rows = call.search("a Dell")["rows"]
    assert speak_over(call, "First,", CallerAct(kind))["rows"] == rows
    assert call.turn.say.startswith("Second,")


def test_a_row_that_was_never_heard_is_read_back_before_it_is_picked(call):
    rows = call.search("a Dell")["rows"]
    act = speak_over(call, "First,", CallerAct("select", index=3))
    assert (act["type"], act["row"], call.turn.chosen) == ("confirm", rows[2], None)
