"""From confidences to HIGH and LOW: echoes, confirmations and corrections."""

import pytest

from askwise.runtime import Hypothesis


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


@pytest.mark.parametrize(
    "texts", [("Ryzen 7", "Ryzen"), ("Dell or HP", "Dell or Acer"), ("Dell", "Acer or HP")]
)
def test_a_list_of_values_is_no_side_of_a_choice(ring, agent, texts):
    call = ring(agent)
    first = Hypothesis(text=texts[0], confidence=0.35)
    act = call.hear(first, Hypothesis(text=texts[1], confidence=0.3))
    assert act["type"] == "confirm"
    value, level = call.slots[act["slot"]]
    assert level == "LOW"
    call.say("yes")
    assert call.slots[act["slot"]] == (value, "HIGH")


@pytest.mark.parametrize("correction", ["no, I said HP", "not Dell, HP", "actually an HP"])
def test_a_correction_replaces_the_value(call, correction):
    call.say("a Dell")
    call.say(correction)
    assert call.slots["brand"] == ("HP", "HIGH")


def test_a_faint_guess_from_low_in_the_list_is_not_said_back(call):
    guess = Hypothesis(text="a notebook with 32 gigs of memory", confidence=0.005)
    act = call.hear(Hypothesis(text="a notebook", confidence=0.64), guess)
    assert "ram_size" not in act.get("echo", {})


@pytest.mark.parametrize("confidence", [0.4, 0.6, 0.85])
def test_a_confirmed_value_is_not_doubted_for_being_out_of_stock(call, confidence):
    act, confirmed = call.say("an Apple with a Core i9 and 4 gigs of memory", confidence), []
    while act["type"] in ("ask", "confirm"):
        assert act["slot"] not in confirmed
        confirmed += [act["slot"]] * (act["type"] == "confirm")
        act = call.say("yes" if act["type"] == "confirm" else "any", confidence)
    assert act["type"] in ("relax", "present")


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


@pytest.mark.parametrize("confidence", [0.9, 0.97, 1])
def test_a_clear_wish_is_never_dropped_however_wide(call, confidence):
    brands = call.agent.model.catalogue.columns["brand"].values
    for count in range(1, len(brands)):
        again = type(call)(call.agent)
        again.say(" or ".join(brands[:count]), confidence)
        assert again.slots["brand"][0] == " or ".join(brands[:count])
