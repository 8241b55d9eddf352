"""From a picked row to a pick that is passed on: variants, the read-back and the phone number."""

import dataclasses

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from askwise.runtime import Agent, CallerAct, Hypothesis

YES, NO, BYE, BACK = map(CallerAct, ("yes", "no", "bye", "back"))
SECOND = CallerAct("select", index=2)


@pytest.fixture(scope="module")
def shop(model):
    return Agent(model, delivers=True)


@pytest.fixture
def pick(ring, shop):
    """A call in which the caller has just named the second row."""

    def start(agent=shop, caller=None):
        call = ring(agent)
        call.turn = agent.start(caller=caller)
        call.do(CallerAct("inform", "brand", "Dell"))
        call.row = call.show()["rows"][1]
        call.do(SECOND)
        return call

    return start


def test_with_nothing_set_up_no_booking_is_suggested(pick, agent):
    call = pick(agent, "+15550100")
    assert "I can't order or reserve it" in call.turn.say
    call.do(BYE)
    assert (call.turn.chosen, call.turn.pick) == (call.row, None)


def test_a_pick_is_read_back_with_its_price_and_then_passed_on(pick):
    call = pick(caller="+15550100")
    assert call.row["name"] in call.turn.say
    assert f"{call.row['price'][1:]} dollars" in call.turn.say
    assert (call.turn.chosen, call.turn.pick) == (None, None)
    call.do(YES)
    assert (call.turn.pick.row, call.turn.pick.caller) == (call.row, "+15550100")
    assert (call.turn.done, call.turn.outcome) == (True, "selected")


@pytest.mark.parametrize(
    "heard",
    [
        [Hypothesis((YES,), confidence=0.5)],
        [Hypothesis((YES,), certainty=(0.7,))],
        [Hypothesis((YES,), confidence=0.9), Hypothesis((NO,), confidence=0.8)],
        [Hypothesis((CallerAct("okay"),))],
        [Hypothesis((CallerAct("request", "ram_size"),))],
        [],
    ],
)
def test_anything_short_of_a_clear_yes_leaves_the_question_standing(pick, heard):
    call = pick(caller="+15550100")
    call.hear(*heard)
    assert call.turn.pick is None
    call.do(YES)
    assert call.turn.pick.row == call.row


def test_a_caller_who_leaves_without_a_yes_is_told_that_nothing_was_passed_on(pick):
    call = pick(caller="+15550100")
    call.do(BYE)
    assert (call.turn.done, call.turn.pick, call.turn.outcome) == (True, None, "offered")
    assert call.turn.say.startswith("I haven't passed anything on.")


@pytest.mark.parametrize(
    ("heard", "number"),
    [
        (Hypothesis(keys="5550100199#"), "5550100199"),
        (Hypothesis(text="it's (555) 010-0199, thanks"), "5550100199"),
        (Hypothesis(text="oh double seven double oh nine hundred one two three"), "07700900123"),
        (Hypothesis(text="plus one, five five five, oh one forty two"), "+15550142"),
        (Hypothesis(text="five five five to one for ate oh"), "55521480"),
        (Hypothesis(tags="five+five+five+oh+one+nine+nine+"), "5550199"),
        (Hypothesis((CallerAct("inform", "@caller", "555-0199"),)), "5550199"),
    ],
)
def test_a_number_is_asked_for_checked_and_kept_out_of_the_log(pick, heard, number):
    call = pick()
    assert call.do(YES) == {"type": "ask", "slot": "@caller"}
    assert call.hear(heard) == {"type": "confirm", "slot": "@caller", "value": number}
    assert "".join(filter(str.isdigit, call.turn.say)) == number.lstrip("+")
    logged = call.turn.redacted()
    kept = msgspec.json.encode([logged.say, logged.act.value, logged.hypotheses]).decode()
    assert not any(each in kept for each in ("5", "7", "five", "seven"))
    call.do(YES)
    assert call.turn.pick.caller == number


def test_a_number_given_unasked_is_kept_out_of_the_log(call):
    dell = CallerAct("inform", "brand", "Dell")
    call.hear(Hypothesis((dell,), text="a Dell, and ring me back on 555 010 0199"))
    assert call.turn.redacted().hypotheses[0].text == "a Dell, and ring me back on [phone number]"


def logged_words(call, text, prices):
    acts = tuple(CallerAct("inform", "price", price, "at_most") for price in prices)
    call.hear(Hypothesis(acts, text=text))
    return call.turn.redacted().hypotheses[0].text


@pytest.mark.parametrize(
    ("text", "prices"),
    [
        ("up to one thousand two hundred dollars", ["$1,200"]),
        ("under a thousand two hundred and fifty", ["$1,250"]),
        ("between five hundred and one thousand two hundred", ["$500", "$1,200"]),
        ("twelve to fifteen hundred", ["$1,200", "$1,500"]),
        ("one million two hundred and fifty thousand", ["$1,250,000"]),
        ("one thousand two hundred for two", ["$1,200"]),
        ("between 500 and 1,000", ["$500", "$1,000"]),
        ("is it one thousand two hundred pounds", []),
    ],
)
def test_a_price_is_logged_as_it_was_said(call, text, prices):
    assert logged_words(call, text, prices) == text


@pytest.mark.parametrize(
    ("text", "misread"),
    [
        ("one eight hundred five five five oh one nine nine", []),
        ("oh eight hundred double five double six", ["$800"]),
        ("triple five twelve hundred", ["$1,200"]),
        ("five five five one thousand", ["$1,000"]),
        ("three hundred one two three four", ["$301"]),
        ("five hundred twelve thirty four", ["$512"]),
        ("two hundred five thousand", []),
        ("555 1200", ["$1,200"]),
        ("5550100 pound", []),
    ],
)
def test_a_number_is_not_logged_though_part_of_it_passes_for_a_price(call, text, misread):
    assert logged_words(call, text, misread).startswith("[phone number]")


def test_a_wrong_or_short_number_is_asked_for_again(pick):
    call = pick()
    call.do(YES)
    assert call.say("555 01")["note"] == "bad_number"
    call.say("555 0100")
    assert call.do(NO)["type"] == "ask"
    call.say("555 0101")
    call.say("no, it's 555 0102")
    call.do(YES)
    assert call.turn.pick.caller == "5550102"


@pytest.mark.parametrize("declines", [NO, BYE])
@pytest.mark.parametrize("then", [YES, NO])
def test_a_caller_who_gives_no_number_decides_what_happens(pick, declines, then):
    call = pick()
    call.do(YES)
    assert call.do(declines) == {"type": "confirm", "slot": "@caller"}
    call.do(then)
    assert (call.turn.pick is not None, call.turn.done) == (then == YES, then == YES)


def test_a_pick_can_put_the_caller_through(pick, model):
    task = replace(model.task, operator="tel:+15550100", transfer_picks=True)
    call = pick(Agent(dataclasses.replace(model, task=task)))
    assert "put you through" in call.turn.say
    assert (call.do(YES)["type"], call.turn.chosen, call.turn.pick) == ("transfer", call.row, None)


def test_a_pick_that_could_not_be_stored_is_not_said_to_be(pick, shop):
    call = pick(caller="+15550100")
    call.do(YES)
    turn = shop.undelivered(call.turn)
    assert turn.pick is None
    assert "nothing has been passed on" in turn.say


MOVES = [YES, YES, NO, BYE, BACK, SECOND, CallerAct("select"), CallerAct("more"), CallerAct("wait")]
MOVES += [CallerAct("request", "price", index=1), CallerAct("inform", "brand", "HP")]
MOVES += [CallerAct("inform", "@caller", "5550100"), CallerAct("restart"), CallerAct("help")]
turns = st.tuples(st.sets(st.sampled_from(MOVES), max_size=2), st.sampled_from([0.1, 0.5, 1, 1]))


@given(st.lists(turns, max_size=25), st.sampled_from([None, "+15550100"]))
def test_only_a_row_that_was_read_back_and_agreed_to_is_passed_on(ring, shop, script, caller):
    call, agreed = ring(shop), None
    call.turn = shop.start(caller=caller)
    call.show()
    for acts, confidence in script:
        asked = call.turn.act.asking
        call.do(*sorted(acts, key=MOVES.index), confidence=confidence)
        if asked.then and confidence == 1 and {"yes", "select"} & {act.type for act in acts}:
            agreed = asked.rows[0]
        if call.turn.done:
            break
        assert call.turn.pick is None
    if call.turn.pick:
        assert call.turn.pick.row == agreed
        assert not acts & {NO, BACK}
    assert ("taken that down" in call.turn.say) == bool(call.turn.pick)


@pytest.mark.parametrize(
    "heard",
    [
        [Hypothesis((YES, CallerAct("unknown", value="a bag")))],
        [Hypothesis((YES, CallerAct("request", value="is there a bag")))],
        [Hypothesis((), confidence=0.9), Hypothesis((YES,), confidence=0.8)],
    ],
)
def test_a_yes_with_a_condition_or_from_low_in_the_list_passes_nothing_on(pick, heard):
    call = pick(caller="+15550100")
    assert (call.hear(*heard)["type"], call.turn.pick) == ("confirm", None)


@pytest.mark.parametrize(("heard_to", "counts"), [("That's the", False), ("Shall I", True)])
def test_a_yes_counts_only_once_the_price_has_been_heard(pick, shop, heard_to, counts):
    turn = pick(caller="+15550100").turn
    played = turn.say.index(heard_to) + len(heard_to)
    assert bool(shop.reply(turn.state, [Hypothesis((YES,))], played=played).pick) == counts


@pytest.mark.parametrize("other", [CallerAct("select", index=4), CallerAct("select")])
def test_a_row_that_was_turned_down_is_not_passed_on_by_a_later_yes(pick, other):
    call = pick(caller="+15550100")
    call.do(NO, other)
    call.do(YES)
    assert call.turn.pick is None


@pytest.mark.parametrize("aside", [CallerAct("inform", "brand", "Dell"), CallerAct("more"), BACK])
def test_a_caller_who_leaves_a_pick_before_giving_a_number_is_told(pick, aside):
    call = pick()
    call.do(YES)
    call.do(aside)
    assert call.turn.say.startswith("I haven't passed anything on.")
    assert call.turn.outcome == "offered"


@pytest.mark.parametrize(
    "heard",
    [
        Hypothesis((CallerAct("unknown", value="call 555 010 0199"),)),
        Hypothesis((), text="555/010\u20130199"),
    ],
)
def test_a_number_is_kept_out_of_the_log_however_it_comes(ring, agent, heard):
    call = ring(agent)
    call.hear(heard)
    assert "0199" not in str(call.turn.redacted().hypotheses) + call.turn.redacted().say


def test_a_second_yes_counts_on_a_line_that_always_offers_a_rival(pick):
    call = pick(caller="+15550100")
    for _ in range(2):
        call.hear(Hypothesis((YES,), confidence=0.9), Hypothesis((NO,), confidence=0.85))
    assert call.turn.pick.row == call.row
