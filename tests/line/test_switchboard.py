"""What happens to one call when a part fails, and the settings of SIP."""

import asyncio
import io
from concurrent.futures import Future, ThreadPoolExecutor
from unittest.mock import AsyncMock

import numpy as np
import pytest
import soundfile
import soxr

from askwise.runtime import Agent
from askwise.runtime.calllog.writer import CallLog
from askwise.runtime.dialogue.acts import Hypothesis
from askwise.runtime.line.dialogue import ServedDialogue
from askwise.runtime.line.settings import SipSettings
from askwise.runtime.line.switchboard import Switchboard
from askwise.runtime.server import Exchange, read_calls
from askwise.trainer.speech import synthesize

OPERATOR = "sip:desk@example.com"


class Voice:
    def __init__(self, works=True):
        self.works = works

    def speak(self, text, due=0):
        sound = Future()
        if self.works:
            sound.set_result(np.zeros(160, np.int16))
        else:
            sound.set_exception(OSError("Piper stopped"))
        return sound


class Channel:
    """Does one step of its script after each prompt, and then hangs up."""

    def __init__(self, *script):
        self.script, self.turns, self.steps = script, [], 0

    def deliver(self, call):
        if self.steps < min(len(self.turns), len(self.script)):
            self.script[self.steps](call)
            self.steps += 1
        return len(self.turns) <= len(self.script) or self.turns[-1].done

    async def show(self, reply):
        self.turns.append(reply.turn)

    async def play(self, samples):
        pass

    async def clear(self):
        pass


@pytest.fixture
def exchange(make_model):
    model = make_model("name,colour\nA,red\nB,green\n", slots=("colour",), operator=OPERATOR)
    return Exchange(Agent(model), "a secret for these tests alone")


def fail(*_):
    raise RuntimeError("out of order")


def test_a_failed_recogniser_costs_one_turn(exchange):
    samples, rate = soundfile.read(
        io.BytesIO(synthesize("I would like to have a red one, if you please", "rms")),
        dtype="int16",
    )
    exchange.listen_with(lambda _: type("Listener", (), {"recognize": fail})())
    channel = Channel(lambda call: call.hear(np.pad(soxr.resample(samples, rate, 8000), 12_000)))
    assert asyncio.run(Switchboard(exchange, Voice()).converse(channel, None)) is None
    assert (channel.turns[1].hypotheses[0].confidence, channel.turns[1].done) == (0, False)


def test_a_failed_turn_is_apologised_for_and_goes_to_the_operator(exchange):
    exchange.reply = fail
    channel = Channel(lambda call: call.press("1"))
    assert asyncio.run(Switchboard(exchange, Voice()).converse(channel, None)) == OPERATOR
    assert channel.turns[1].act.note == "giving_up"


def test_an_answer_that_is_taken_back_leaves_nothing_in_the_call(exchange, tmp_path):
    exchange.log = CallLog(tmp_path / "calls.db")
    with ThreadPoolExecutor(1) as threads:
        dialogue = ServedDialogue(exchange, None, threads, threads)
        dialogue.start().result()
        dialogue.reply([Hypothesis(text="red")], None).result()
        dialogue.take_back()
        turn = dialogue.reply([Hypothesis(text="green")], None).result()
    exchange.close()
    [call] = read_calls(tmp_path / "calls.db")
    assert (turn.number, turn.slots["colour"].value) == (1, "green")
    assert [each.hypotheses[0].text for each in call.turns[1:]] == ["green"]


def test_a_call_with_no_voice_goes_to_the_operator(exchange):
    call = Switchboard(exchange, Voice(works=False)).converse(Channel(lambda call: None), None)
    assert asyncio.run(call) == OPERATOR


@pytest.mark.parametrize("works", [True, False])
def test_an_apology_is_played_if_the_voice_works(exchange, works):
    transport = AsyncMock()
    asyncio.run(Switchboard(exchange, Voice(works)).apologize(transport))
    assert transport.play.called == works


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["5060"], "an IP address and a port"),
        (["127.0.0.1:70000"], "an IP address and a port"),
        (["pbx.example.com:5060"], "an IP address and a port"),
        (["127.0.0.1:5060", "pbx.example.com"], "USER@HOST"),
        (["127.0.0.1:5060", "a@b;regint=0"], "USER@HOST"),
        (["127.0.0.1:5060", None, ("everyone",)], "--sip-allow: 'everyone'"),
    ],
)
def test_a_malformed_sip_setting_is_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        SipSettings(*settings)
