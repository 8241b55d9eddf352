"""Calls with each learner's policy, through `Agent`."""

import dataclasses
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from askwise.runtime import Agent, CallerAct, Hypothesis


class Call:
    def __init__(self, agent):
        self.agent, self.turn = agent, agent.start()

    def hear(self, *hypotheses):
        self.turn = self.agent.reply(self.turn.state, hypotheses)
        return self.act

    def say(self, text, confidence=1.0):
        return self.hear(Hypothesis(text=text, confidence=confidence))

    def search(self, text):
        """Say something, then stand by it until the search ends."""
        self.say(text)
        while self.act["type"] in ("ask", "confirm"):
            self.say("any" if self.act["type"] == "ask" else "yes")
        return self.act

    @property
    def act(self):
        return self.agent.describe(self.turn.act)

    @property
    def slots(self):
        return {name: (slot.value, slot.level) for name, slot in self.turn.slots.items()}


@pytest.fixture(scope="module")
def each_agent(each_model):
    return Agent(each_model)


@pytest.fixture
def call(each_agent):
    return Call(each_agent)


def test_a_clear_value_is_high_and_is_echoed(call):
    assert call.act == {"type": "greet"}
    act = call.say("a Dell notebook")
    assert call.slots == {"brand": ("Dell", "HIGH"), "type": ("notebook", "HIGH")}
    assert act["echo"]["brand"] == "Dell"


def test_a_doubtful_value_is_not_queried_until_it_is_confirmed(agent):
    call = Call(agent)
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


def test_two_close_hypotheses_give_a_choice(agent):
    call = Call(agent)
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
    while "note" not in act:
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
def test_a_value_out_of_stock_is_relaxed_with_what_there_is(policy, request):
    call = Call(Agent(request.getfixturevalue(policy)))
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
    assert call.hear(Hypothesis((CallerAct("no"), CallerAct("dontcare", "@intent"))))["rows"]


def test_a_faint_guess_from_low_in_the_list_is_not_said_back(call):
    guess = Hypothesis(text="a notebook with 32 gigs of memory", confidence=0.005)
    act = call.hear(Hypothesis(text="a notebook", confidence=0.64), guess)
    assert "ram_size" not in act.get("echo", {})


@pytest.mark.parametrize(("operator", "ending"), [(None, "bye"), ("tel:+15550100", "transfer")])
def test_silence_escalates_to_help_then_the_keypad_then_the_end(model, operator, ending):
    call = Call(Agent(dataclasses.replace(model, task=replace(model.task, operator=operator))))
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
def test_any_call_ends_and_offers_keep_to_the_high_values(each_agent, script):
    call, columns = Call(each_agent), each_agent.model.catalogue.columns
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


@pytest.mark.parametrize(
    ("then", "stands"),
    [
        ("how much is the third one", True),
        ("I'll take it", True),
        ("never mind", True),
        ("actually no, I don't want it", False),
        ("cancel that", False),
        ("start over", False),
        ("make it an HP", False),
    ],
)
def test_a_choice_stands_until_the_caller_goes_back_on_it(agent, then, stands):
    call = Call(agent)
    rows = call.search("a Dell")["rows"]
    call.say("the second one")
    call.say(then)
    call.say("goodbye")
    assert (call.turn.outcome == "selected", call.turn.chosen == rows[1]) == (stands, stands)


def test_no_before_a_value_excludes_it_unless_it_puts_an_echo_right(call):
    call.say("a notebook")
    call.say("no Dell")
    assert call.slots["brand"][0] == "not Dell"


def test_a_row_asked_for_by_name_is_offered_without_questions(agent):
    names = [agent.model.catalogue.row(row)["name"] for row in range(0, 350, 25)]
    assert [Call(agent).say(name)["rows"][0]["name"] for name in names] == names


def test_lists_and_times_are_searched_as_they_are_said(make_model):
    rows = ["A1,pool; bar,09:30", "B2,pool,18:00", "C3,bar,19:15", "D4,bar; pool,21:00"]
    table = "\n".join(["code,extras,start time", *rows])
    agent = Agent(make_model(table, name="code", slots=("extras", "start time")))

    def found(text):
        return sorted(row["code"] for row in Call(agent).search(text)["rows"])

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


def test_the_cheapest_are_offered_first_to_one_who_prefers_them(call):
    rows = call.search("the cheapest Dell you have")["rows"] + call.say("more")["rows"]
    catalogue = call.agent.model.catalogue
    dells = [row for row in map(catalogue.row, range(len(catalogue))) if row["brand"] == "Dell"]
    price = catalogue.columns["price"].number
    assert [price(row["price"]) for row in rows] == sorted(price(r["price"]) for r in dells)[:6]


def test_a_caller_can_ask_what_there_is(call):
    call.say("a Mac")
    assert call.say("what brands do you have")["type"] == "help"
    assert call.turn.say.startswith("I have Apple.")


def test_a_question_about_one_value_loses_no_other(call):
    assert call.say("a Dell with 128 gigs")["type"] == "choose"
    call.say("a desktop")
    assert {name: value for name, (value, _) in call.slots.items()} == {
        "brand": "Dell",
        "type": "desktop",
    }


def test_a_long_call_holds_only_values_that_were_heard_for_their_slot(agent):
    rng, slots = random.Random(0), agent.model.catalogue.slots
    for _ in range(60):
        call, heard = Call(agent), {slot.name: {"any"} for slot in slots}
        while not call.turn.done:
            slot, lists = rng.choice(slots), []
            for value in rng.choices(slot.values, k=3):
                heard[slot.name].add(value)
                acts = (CallerAct("inform", slot.name, value),)
                lists.append(Hypothesis(acts, confidence=0.95 / (1 + 3 * len(lists))))
            call.hear(*lists)
            assert all(value in heard[name] for name, (value, _) in call.slots.items())
