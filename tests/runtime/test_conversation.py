"""Commands, help, silence, keys and good manners."""

import dataclasses

import pytest
from msgspec.structs import replace

from askwise.runtime import Agent, CallerAct, Hypothesis
from askwise.runtime.task import Faq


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


def test_a_caller_who_presses_keys_is_given_keys(ring, agent):
    call = ring(agent)
    call.say("hello")
    assert call.hear(Hypothesis(keys="9"))["type"] == "ask"
    assert "press 1" in call.turn.say


def test_a_key_works_the_first_time_that_a_question_is_put(call):
    slot = call.say("hello")["slot"]
    meant = dict(call.turn.act.keys)["1"]
    call.hear(Hypothesis(keys="1"))
    assert call.slots[slot] == (meant.value, "HIGH")


def test_the_key_for_a_count_is_its_own_digit(ring, make_model):
    rows = "".join(
        f"Flat {name},{beds}\n" for name, beds in zip("ABCDEFGHIJKL", "234567" * 2, strict=True)
    )
    call = ring(Agent(make_model("name,bedrooms\n" + rows, slots=["bedrooms"])))
    assert call.hear()["slot"] == "bedrooms"
    call.hear(Hypothesis(keys="3"))
    assert call.slots == {"bedrooms": ("3", "HIGH")}


@pytest.mark.parametrize("command", ["bye", "restart"])
@pytest.mark.parametrize("answer", ["yes", "again"])
def test_a_faint_yes_confirms_no_command(call, command, answer):
    call.do(CallerAct(command), confidence=0.1)
    act = call.do(CallerAct("yes" if answer == "yes" else command), confidence=0.02)
    assert (act["type"], act["value"], call.turn.done) == ("confirm", command, False)


@pytest.mark.parametrize(
    ("scores", "ends"),
    [
        ({"": 0.9, "bye": 0.85}, True),  # the top one means nothing
        ({"": 0.5, "bye": 0.4}, False),
        ({"bye": 0.9, "help": 0.88}, False),  # a close rival
    ],
)
def test_a_command_is_weighed_over_the_whole_list(call, scores, ends):
    call.say("a Dell")
    act = call.hear(
        *(
            Hypothesis((CallerAct(kind),) if kind else (), confidence=score)
            for kind, score in scores.items()
        )
    )
    assert act["type"] == ("bye" if ends else "confirm")


def test_transcripts_that_mean_the_same_count_together(call):
    heard = [Hypothesis(text=text, confidence=0.3) for text in ("goodbye", "bye", "bye bye")]
    assert call.hear(*heard)["type"] == "bye"


def test_a_command_that_the_reader_doubts_is_confirmed(call):
    assert call.hear(Hypothesis((CallerAct("bye"),), certainty=(0.6,)))["type"] == "confirm"


@pytest.mark.parametrize("kind", ["wait", "okay"])
def test_a_caller_who_is_thinking_is_no_failure(call, kind):
    question = call.say("a Dell")
    for _ in range(6):
        act = call.do(CallerAct(kind))
        assert (act["type"], act["slot"]) == (question["type"], question["slot"])
        assert "Sorry" not in call.turn.say


def test_silence_after_hold_on_is_not_blamed_on_the_caller(call):
    call.say("a Dell")
    call.do(CallerAct("wait"))
    assert call.turn.say == "Of course. Take your time."
    assert "note" not in call.hear()
    assert call.turn.say.endswith("?")


def test_just_show_me_brings_an_offer(call):
    call.say("a Dell")
    assert {row["brand"] for row in call.show()["rows"]} == {"Dell"}


@pytest.mark.parametrize(
    ("aside", "said"),
    [
        (CallerAct("faq", index=1), "Nine to five. "),
        (CallerAct("unknown", value="a porch"), "Sorry, I have nothing listed for a porch. "),
        (CallerAct("request", value="a touchscreen"), "Sorry, I don't have that information. "),
    ],
)
@pytest.mark.parametrize("steps", range(4))
def test_the_call_goes_on_where_it_was_after_an_aside(ring, model, aside, said, steps):
    faq = (Faq(("When are you open?",), "Nine to five."),)
    call = ring(Agent(dataclasses.replace(model, task=replace(model.task, faq=faq))))
    moves = [lambda: call.say("a Dell"), call.show, lambda: call.do(CallerAct("select", index=2))]
    for move in moves[:steps]:
        move()
    before = call.turn
    call.do(aside)
    assert call.turn.say.startswith(said)
    assert not {"Hello.", "First,"} & set(call.turn.say.split())
    assert (call.turn.act.type, call.turn.slots, call.turn.chosen) == (
        before.act.type,
        before.slots,
        before.chosen,
    )


def test_a_wish_beside_an_aside_counts(call):
    call.do(CallerAct("unknown", value="a porch"), CallerAct("inform", "brand", "Dell"))
    assert call.slots == {"brand": ("Dell", "HIGH")}
    assert call.turn.say.startswith("Sorry, I have nothing listed for a porch. A Dell.")


def test_a_call_can_be_held_by_keys_alone(call):
    call.hear(Hypothesis(keys=""))
    while call.turn.outcome != "selected":
        assert "press 1" in call.turn.say
        assert "Sorry" not in call.turn.say
        call.hear(Hypothesis(keys="1"))
    assert call.hear(Hypothesis(keys="9"))["type"] == "bye"


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_doubtful_match_of_the_shops_own_question_is_confirmed(ring, model, answer):
    faq = (Faq(("When are you open?",), "Nine to five."),)
    call = ring(Agent(dataclasses.replace(model, task=replace(model.task, faq=faq))))
    call.hear(Hypothesis((CallerAct("faq", index=1),), certainty=(0.5,)))
    assert call.turn.say == "Is your question this: When are you open?"
    assert call.do(CallerAct(answer))["type"] == "greet"
    assert call.turn.say.startswith("Nine to five." if answer == "yes" else "Sorry, I don't have")


def test_typed_wishes_that_the_reader_is_sure_of_are_not_confirmed(call):
    wishes = (CallerAct("inform", "brand", "Apple"), CallerAct("inform", "ram_size", "4 GB"))
    call.hear(Hypothesis(wishes, certainty=(0.9, 0.9)))
    assert call.slots == {"brand": ("Apple", "HIGH"), "ram_size": ("4 GB", "HIGH")}


def test_families_of_names_can_be_ruled_out_one_after_another(ring, make_model):
    families = [family for family in ("Falcon", "Heron", "Otter") for _ in range(40)]
    rows = "".join(f"{family} {n},${100 + n}\n" for n, family in enumerate(families))
    call = ring(Agent(make_model("Name,Price\n" + rows)))
    call.say("not a Falcon")
    call.say("not a Heron")
    assert call.turn.matches == 40
