"""Commands, help, silence and keys."""

import dataclasses

import pytest
from msgspec.structs import replace

from askwise.runtime import Agent, CallerAct, Hypothesis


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


def test_a_caller_who_presses_keys_is_given_keys(ring, agent):
    call = ring(agent)
    call.say("hello")
    assert call.hear(Hypothesis(keys="9"))["type"] == "ask"
    assert "press 1" in call.turn.say
