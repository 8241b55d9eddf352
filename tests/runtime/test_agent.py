"""Calls with each learner's policy, through `Agent`."""

import dataclasses
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from askwise.runtime import Agent, CallerAct, Hypothesis


def test_a_clear_value_is_high_and_is_echoed(call):
    assert call.act == {"type": "greet"}
    act = call.say("a Dell notebook")
    assert call.slots == {"brand": ("Dell", "HIGH"), "type": ("notebook", "HIGH")}
    assert act["echo"]["brand"] == "Dell"


def test_a_doubtful_value_is_not_queried_until_it_is_confirmed(ring, agent):
    call = ring(agent)
    assert call.say("dell", 0.3) == {"type": "confirm", "slot": "brand", "value": "Dell"}
    assert call.slots == {"brand": ("Dell", "LOW")}
    assert call.turn.matches == 350
    call.say("yes")
    assert call.slots == {"brand": ("Dell", "HIGH")}
    assert call.turn.matches < 350


def test_no_policy_offers_before_a_low_value_is_put_to_the_caller(call):
    acts = [call.say("dell", 0.3)]
    assert call.slots["brand"] == ("Dell", "LOW")
    while call.act["type"] == "ask" and "brand" not in call.act.get("echo", {}):
        acts.append(call.say("any"))
    assert acts[-1]["type"] == "confirm"


def test_two_close_hypotheses_give_a_choice(ring, agent):
    call = ring(agent)
    act = call.hear(Hypothesis(text="dell", confidence=0.4), Hypothesis(text="hp", confidence=0.38))
    assert (act["type"], set(act["values"])) == ("choose", {"Dell", "HP"})
    call.say("the second one")
    assert call.slots["brand"] == (act["values"][1], "HIGH")


@pytest.mark.parametrize("correction", ["no, I said HP", "not Dell, HP", "actually an HP"])
def test_a_correction_replaces_the_value(call, correction):
    call.say("a Dell")
    call.say(correction)
    assert call.slots["brand"] == ("HP", "HIGH")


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


def test_a_value_that_fits_two_slots_is_asked_about(call):
    assert set(call.say("128 gigs")["values"]) == {"ram_size", "hdd_size"}
    call.say("storage")
    assert call.slots == {"hdd_size": ("128 GB", "HIGH")}


@pytest.mark.parametrize(("text", "obeyed"), [("goodbye", "bye"), ("start over", "greet")])
def test_a_doubtful_command_is_confirmed_first(call, text, obeyed):
    question = call.say("a Dell")
    assert call.say(text, 0.4)["type"] == "confirm"
    assert call.say("no") == question
    call.say(text, 0.4)
    assert call.say("yes")["type"] == obeyed


def test_a_doubtful_no_to_anything_else_does_not_end_the_call(call):
    call.search("a Dell")
    call.say("the first one")
    assert call.say("no", 0.3) == {"type": "confirm", "slot": "@intent", "value": "bye"}
    answer = call.hear(Hypothesis((CallerAct("no"), CallerAct("dontcare", "@intent"))))
    assert answer["row"] == call.turn.chosen


def test_a_faint_guess_from_low_in_the_list_is_not_said_back(call):
    guess = Hypothesis(text="a notebook with 32 gigs of memory", confidence=0.005)
    act = call.hear(Hypothesis(text="a notebook", confidence=0.64), guess)
    assert "ram_size" not in act.get("echo", {})


@pytest.mark.parametrize(("operator", "ending"), [(None, "bye"), ("tel:+15550100", "transfer")])
def test_silence_escalates_to_help_then_the_keypad_then_the_end(ring, model, operator, ending):
    call = ring(Agent(dataclasses.replace(model, task=replace(model.task, operator=operator))))
    question, prompts = call.say("a Dell"), []
    while not call.turn.done:
        prompts.append(call.turn.say)
        assert (call.act["type"], call.act["slot"]) == (question["type"], question["slot"])
        call.hear()
    assert len(set(prompts[:4])) == 4
    assert ["press 1" in prompt for prompt in prompts] == [False, False, False, True, True]
    assert call.act["type"] == ending


def test_a_key_answers_the_question(call):
    slot = call.say("hello")["slot"]
    for _ in range(2):
        call.hear()
    first = call.turn.act.available[0].values[0]
    call.hear(Hypothesis(keys="1"))
    assert call.slots[slot] == (first, "HIGH")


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


SAYINGS = [
    "dell", "hp or acer", "not apple", "a mac", "ryzen 5", "16 gigs", "128 gigs", "at least 1 TB",
    "under 900 dollars", "a thinkpad", "any", "any brand", "yes", "no", "more", "the second one",
    "how much", "memory", "repeat", "help", "start over", "operator", "what lovely weather",
]  # fmt: skip
hypotheses = st.builds(
    Hypothesis, text=st.sampled_from(SAYINGS), confidence=st.sampled_from([0, 0.2, 0.6, 0.9, 1])
)


@given(st.lists(st.lists(hypotheses, max_size=3), min_size=1, max_size=12))
def test_any_call_ends_and_offers_keep_to_the_high_values(ring, each_agent, script):
    call, columns = ring(each_agent), each_agent.model.catalogue.columns
    for number in range(60):
        before, heard = call.turn.state, script[number % len(script)]
        call.hear(*heard)
        assert each_agent.reply(before, heard) == call.turn
        if call.turn.done:
            break
        for row in call.turn.act.rows:
            for name, (value, level) in call.slots.items():
                if level == "HIGH" and value in columns[name].values:
                    assert row[name] == value
                elif level == "HIGH" and value.startswith("not "):
                    assert row[name] not in value[4:].split(" or ")
    assert call.turn.done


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


@pytest.mark.parametrize("confidence", [0.4, 0.6, 0.85])
def test_a_confirmed_value_is_not_doubted_for_being_out_of_stock(call, confidence):
    act, confirmed = call.say("an Apple with a Core i9 and 4 gigs of memory", confidence), []
    while act["type"] in ("ask", "confirm"):
        assert act["slot"] not in confirmed
        confirmed += [act["slot"]] * (act["type"] == "confirm")
        act = call.say("yes" if act["type"] == "confirm" else "any", confidence)
    assert act["type"] in ("relax", "present")


def test_a_caller_can_ask_what_there_is(call):
    call.say("a Mac")
    assert call.say("what brands do you have")["type"] == "help"
    assert call.turn.say.startswith("I have Apple.")


def test_a_question_about_one_value_loses_no_other(call):
    assert call.say("a Dell with 128 gigs")["type"] == "choose"
    assert call.say("a desktop")["type"] == "choose"
    call.say("the storage")
    assert {name: value for name, (value, _) in call.slots.items()} == {
        "hdd_size": "128 GB",
        "brand": "Dell",
        "type": "desktop",
    }


def test_a_long_call_holds_only_values_that_were_heard_for_their_slot(ring, agent):
    rng, slots = random.Random(0), agent.model.catalogue.slots
    for _ in range(60):
        call, heard = ring(agent), {slot.name: {"any"} for slot in slots}
        while not call.turn.done:
            slot, lists = rng.choice(slots), []
            for value in rng.choices(slot.values, k=3):
                heard[slot.name].add(value)
                acts = (CallerAct("inform", slot.name, value),)
                lists.append(Hypothesis(acts, confidence=0.95 / (1 + 3 * len(lists))))
            call.hear(*lists)
            assert all(value in heard[name] for name, (value, _) in call.slots.items())


@pytest.mark.parametrize("confidence", [0.9, 1])
@pytest.mark.parametrize("objection", ["no, I said HP", "no", "not Dell"])
def test_an_objection_to_one_value_drops_no_other(call, objection, confidence):
    call.say("a Dell under 700 dollars", confidence)
    call.say(objection, confidence)
    assert call.slots["price"][0] == "under $700"


def test_a_doubtful_correction_is_not_passed_over(ring, agent):
    for confidence in (0.1, 0.3, 0.5, 0.7, 0.85):
        call = ring(agent)
        call.say("a Dell")
        act = call.say("actually HP", confidence)
        assert act.get("slot") == "brand" or "brand" in act["echo"]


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


def test_a_caller_who_presses_keys_is_given_keys(ring, agent):
    call = ring(agent)
    call.say("hello")
    assert call.hear(Hypothesis(keys="9"))["type"] == "ask"
    assert "press 1" in call.turn.say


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


@pytest.mark.parametrize("confidence", [0.9, 0.97, 1])
def test_a_clear_wish_is_never_dropped_however_wide(call, confidence):
    brands = call.agent.model.catalogue.columns["brand"].values
    for count in range(1, len(brands)):
        again = type(call)(call.agent)
        again.say(" or ".join(brands[:count]), confidence)
        assert again.slots["brand"][0] == " or ".join(brands[:count])


@given(st.integers())
def test_no_mix_of_acts_breaks_a_call(ring, each_agent, seed):
    rng, call, slots = random.Random(seed), ring(each_agent), each_agent.model.catalogue.slots

    def act():
        slot, kind = rng.choice(slots), rng.choice(["inform", "inform", "deny", "dontcare", ""])
        bare = CallerAct(rng.choice(["yes", "no", "no", "more", "back", "request"]))
        bare = rng.choice([bare, bare, bare, CallerAct("select", index=rng.randint(1, 3))])
        return (
            CallerAct(kind, slot.name, rng.choice(slot.values))
            if kind and rng.random() < 0.6
            else bare
        )

    while not call.turn.done:
        lists = [[act() for _ in range(rng.randint(0, 3))] for _ in range(rng.randint(0, 2))]
        call.hear(*(Hypothesis(tuple(acts), confidence=rng.random()) for acts in lists))
        assert all(value != "any" or level == "HIGH" for value, level in call.slots.values())
        assert call.turn.say.endswith((".", "?"))


def test_an_exclusion_that_changes_nothing_is_no_failure(call):
    call.say("an HP")
    assert "note" not in call.say("not Dell")
