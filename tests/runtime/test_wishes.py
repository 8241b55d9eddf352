"""What callers ask for, and the rows that it finds."""

import pytest

from askwise.runtime import Agent, CallerAct, Hypothesis


def test_bounds_and_exclusions_hold_for_every_row_offered(call):
    act, rows = call.search("not Apple, more than 16 gigs of memory, under $1,500"), []
    while act.get("note") != "no_more":
        rows += act["rows"]
        act = call.say("more")
    assert len({row["name"] for row in rows}) == len(rows) == act["matches"]
    for row in rows:
        assert row["brand"] != "Apple"
        assert int(row["ram_size"].split()[0]) > 16
        assert int(row["price"].strip("$").replace(",", "")) < 1500


@pytest.mark.parametrize(
    "policy", ["model", "rule_model"]
)  # the table cannot see what is in the way
def test_a_value_out_of_stock_is_relaxed_with_what_there_is(ring, policy, request):
    call = ring(Agent(request.getfixturevalue(policy)))
    act = call.search("a Dell with 12 gigs of memory")
    assert (act["type"], act["slot"], act["value"]) == ("relax", "ram_size", "12 GB")
    assert "16" in call.turn.say
    assert {row["brand"] for row in call.search("yes")["rows"]} == {"Dell"}


def test_refusing_to_relax_gives_no_match(call):
    act = call.search("a Dell with 12 gigs of memory")
    while act["type"] == "relax":
        act = call.search("no")
    assert act["type"] == "no_match"
    assert act["constraints"] == {"brand": "Dell", "ram_size": "12 GB"}
    assert call.search("16 gigs of memory")["type"] == "present"


@pytest.mark.parametrize(
    "act",
    [
        CallerAct("inform", "colour", "red"),
        CallerAct("inform", "brand"),
        CallerAct("inform", "brand", "Dell", "at_least"),
        CallerAct("deny", "ram_size", "8 GB", "at_least"),
        CallerAct("select", index=10**30),
        CallerAct("yes", slots=("brand",)),
    ],
)
def test_an_act_that_makes_no_sense_is_refused(agent, act):
    with pytest.raises(ValueError, match=r"slot|number|index"):
        agent.reply(agent.start().state, [Hypothesis((act,))])


def test_no_before_a_value_excludes_it_unless_it_puts_an_echo_right(call):
    call.say("a notebook")
    call.say("no Dell")
    assert call.slots["brand"][0] == "not Dell"


def test_a_row_asked_for_by_name_is_offered_without_questions(ring, agent):
    names = [agent.model.catalogue.row(row)["name"] for row in range(0, 350, 25)]
    assert [ring(agent).say(name)["rows"][0]["name"] for name in names] == names


def test_lists_and_times_are_searched_as_they_are_said(ring, make_model):
    rows = ["A1,pool; bar,09:30", "B2,pool,18:00", "C3,bar,19:15", "D4,bar; pool,21:00"]
    table = "\n".join(["code,extras,start time", *rows])
    agent = Agent(make_model(table, name="code", slots=("extras", "start time")))

    def found(text):
        return sorted(row["code"] for row in ring(agent).search(text)["rows"])

    assert found("a pool and a bar") == ["A1", "D4"]
    assert found("a pool or a bar, after 6 pm") == ["C3", "D4"]
    assert found("around seven o'clock") == ["C3"]
    assert found("B two") == ["B2"]


def test_a_value_can_join_the_one_held(call):
    call.say("a Dell")
    call.say("HP too")
    assert call.slots["brand"] == ("Dell or HP", "HIGH")


def test_nothing_more_is_asked_while_nothing_matches(ring, agent):
    call = ring(agent)
    call.say("an Apple with a Ryzen 7")
    while call.act["type"] != "no_match":
        assert call.act["type"] != "ask" or call.turn.matches
        call.say({"ask": "any", "confirm": "yes", "relax": "no"}[call.act["type"]])


@pytest.mark.parametrize(
    "text", ["over 8 and under 64 gigs of memory", "under 900 dollars", "Dell or HP", "not Apple"]
)
def test_a_client_can_send_back_a_value_as_the_system_wrote_it(ring, agent, text):
    first, second = ring(agent), ring(agent)
    first.say(text)
    [(slot, (value, _))] = first.slots.items()
    second.hear(Hypothesis((CallerAct("inform", slot, value),)))
    assert (second.slots, second.turn.matches) == (first.slots, first.turn.matches)


@pytest.mark.parametrize("slots", [("kind",), ("kind", "date")])
def test_dates_are_searched_as_they_are_said(ring, make_model, slots):
    rows = [f"{'ab'[day % 2]},2027-{5 + day // 10:02}-{day:02}" for day in range(1, 29)]
    agent = Agent(make_model("\n".join(["kind,date", *rows]), slots=slots))

    def found(*acts, text=None):
        call = ring(agent)
        call.hear(Hypothesis(acts or None, text=text))
        return call.turn.matches

    assert found(text="in June") == 10
    assert found(text="after the twenty fifth of July") == 3
    assert found(CallerAct("inform", "date", "2027-06-12")) == 1
    assert found(CallerAct("inform", "date", "2027-06-25")) == 0
    assert found(CallerAct("inform", "date", "2027-06-14", "about")) == 7


@pytest.mark.parametrize(
    ("turns", "slot", "held"),
    [
        (["a laptop", "no, not Dell"], "brand", "not Dell"),
        (["not Dell", "no, not HP either"], "brand", "not Dell or HP"),
        (["not Apple or Dell", "Dell"], "brand", "Dell"),
        (["not a desktop", "no, not a laptop"], "type", "not notebook"),
    ],
)
def test_exclusions_add_up_and_can_be_put_right(call, turns, slot, held):
    for text in turns:
        call.say(text)
    assert call.slots[slot][0] == held


def test_an_exclusion_that_changes_nothing_is_no_failure(call):
    call.say("an HP")
    assert "note" not in call.say("not Dell")
