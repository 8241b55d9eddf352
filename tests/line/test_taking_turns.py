"""The loop that takes turns, on a simulated clock, with a recogniser that knows the script."""

import io
from concurrent.futures import Future
from functools import cache

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from askwise.runtime.dialogue.acts import CALLER, CallerAct, Hypothesis, SystemAct
from askwise.runtime.line.call import Clear, LiveCall, Play
from askwise.runtime.line.playback import clauses
from askwise.runtime.speech.listener import Recognition
from askwise.trainer.speech import synthesize

ROWS = "I have three. First, a red wool scarf. Second, a green silk scarf. Which would you like?"
QUESTION = "Which colour would you like?"
THANKS = "Thank you. What else?"
ASK, PRESENT = SystemAct("ask", "colour"), SystemAct("present")
RED, SILK = CallerAct("inform", "colour", "red"), CallerAct("inform", "fabric", "silk")


@cache
def spoken(text, voice="rms"):
    samples, rate = soundfile.read(io.BytesIO(synthesize(text, voice)))
    sound = soxr.resample(samples, rate, 8000)
    loud = np.flatnonzero(np.abs(sound) > 0.03 * np.abs(sound).max())
    sound = sound[loud[0] : loud[-1]]
    return (2500 * sound / sound.std()).astype(np.int16)


def done(result):
    future = Future()
    future.set_result(result)
    return future


class Scene:
    """A caller, a line and the system's slow parts, which here take no time."""

    def __init__(self, turn, noise=0, echo=None):
        self.turn, self.noise, self.echo = turn, noise, echo
        self.now, self.rng = 0.0, np.random.default_rng(0)
        self.out = np.zeros(8000 * 90)  # what the caller hears, by time
        self.queued = 0
        self.words, self.replies, self.clears, self.texts = Recognition(), [], [], []
        self.taken_back = []
        self.call = LiveCall(self, self, 0.0)

    def start(self):
        return done(self.turn)

    def speak(self, text, due=0):
        self.texts.append(text)
        return done(spoken(text, "slt"))

    def recognize(self, sound, prompt, outdated):
        self.recognized, self.prompt = len(sound) / 8000, prompt
        return done(self.words)

    def reply(self, hypotheses, played):
        self.replies.append((self.now, list(hypotheses), played))
        act = SystemAct("ask", "fabric")
        return done(replace(self.turn, act=act, say=THANKS, number=len(self.replies)))

    def take_back(self):
        self.taken_back.append(self.replies.pop())

    def play(self, sound, packets=True):
        for frame in np.pad(sound, (0, -len(sound) % 160)).reshape(-1, 160):
            at = round(self.now * 8000)
            frame = frame + self.rng.normal(0, self.noise, 160)
            if self.echo and at >= (delay := int(self.echo[0] * 8000)):
                frame += self.echo[1] * self.out[at - delay : at - delay + 160]
            if packets:
                self.call.hear(frame.clip(-32e3, 32e3).astype(np.int16))
            self.now += 0.02
            for event in self.call.tick(self.now):
                self.carry_out(event, at + 160)
        return self.now

    def carry_out(self, event, at):
        if isinstance(event, Play):
            first = max(self.queued, at)
            self.queued = first + len(event.samples)
            self.out[first : self.queued] = event.samples
        elif isinstance(event, Clear):
            self.out[at:], self.queued = 0, at
            self.clears.append(self.now)

    def wait(self, seconds, packets=True):
        return self.play(np.zeros(int(seconds * 8000)), packets)

    def say(self, text, *acts, sound=None):
        hypotheses = [Hypothesis(text=text, confidence=0.9)] if acts else []
        self.words = Recognition(text, hypotheses, frozenset(acts))
        return self.play(spoken(text) if sound is None else sound)

    def heard(self):
        return [[each.text or each.keys for each in reply[1]] for reply in self.replies]


@pytest.fixture
def scene(agent):
    def scene(act=ASK, say=QUESTION, done=False, **line):
        return Scene(replace(agent.start(), act=act, say=say, done=done), **line)

    return scene


@pytest.mark.parametrize("noise", [0, 440])
@pytest.mark.parametrize("packets", [True, False])
def test_a_plain_answer_is_taken_after_a_short_pause(scene, noise, packets):
    call = scene(noise=noise)
    call.wait(2.5)
    ended = call.say("red please", RED)
    call.wait(2, packets)
    [(when, _, played)] = call.replies
    assert 0.1 < when - ended < (0.62 if packets else 0.87)
    assert (call.heard(), played) == ([["red please"]], None)


@pytest.mark.parametrize(
    ("start", "acts", "pause"),
    [
        ("I would like a", [], 1.5),
        ("a red one with", [RED], 1.5),
        ("the weather today", [], 0.7),
        ("no", [CallerAct("no")], 0.4),
    ],
)
def test_a_pause_in_the_middle_of_a_sentence_does_not_end_the_turn(scene, start, acts, pause):
    call = scene(noise=440)
    call.wait(2.5)
    call.say(start, *acts)
    call.wait(pause)
    call.say("a red scarf", RED)
    call.wait(1)
    assert call.heard() == [["a red scarf"]]


def test_words_that_were_heard_badly_are_given_time_to_go_on(scene):
    call = scene()
    call.wait(2.5)
    call.say("let's go with", RED)
    call.words = call.words._replace(hypotheses=[Hypothesis(text="red", confidence=0.4)])
    call.wait(0.8)
    call.say("a red scarf", RED)
    call.wait(1)
    assert call.heard() == [["a red scarf"]]


def test_a_caller_who_was_cut_short_is_given_longer_from_then_on(scene):
    call = scene()
    for _ in range(2):
        call.wait(3)
        call.say("red", RED)
        call.wait(0.7)
        call.say("red please", RED)
    call.wait(1.2)
    assert call.heard() == [["red"], ["red please"]]


def cut_short(call):
    """Say a word, and wait until its answer has just begun. Gives when the word began."""
    began = call.wait(2.5)
    call.say("red", RED)
    while not call.replies:
        call.wait(0.02)
    call.wait(0.1)
    return began


def test_a_caller_who_goes_on_as_the_reply_begins_is_given_way_to_and_heard_whole(scene):
    call = scene()
    began = cut_short(call)
    went_on = call.now
    ended = call.say("red and silk", RED, SILK, sound=spoken("and silk"))
    call.wait(1.2)
    assert call.clears[0] - went_on < 0.3
    assert (call.heard(), len(call.taken_back)) == ([["red and silk"]], 1)
    assert (call.prompt, call.replies[0][2]) == (ASK, None)
    assert call.recognized > ended - began


def test_words_that_add_nothing_to_a_cut_sentence_are_no_turn(scene):
    call = scene()
    cut_short(call)
    call.say("red please", RED, sound=spoken("please"))
    call.wait(4)
    assert (call.heard(), call.taken_back) == ([["red"]], [])
    assert call.texts.count("What else?") == 2


@pytest.mark.parametrize("key", [None, "1"])
def test_a_turn_is_not_taken_back_after_a_long_pause_or_a_key(scene, key):
    call = scene()
    cut_short(call)
    call.call.press(key) if key else call.wait(0.6)
    call.wait(0.04)
    call.say("silk please", SILK)
    call.wait(1.2)
    assert (call.heard()[0], call.heard()[-1], call.taken_back) == (["red"], ["silk please"], [])


def test_a_voice_that_loses_its_pitch_at_the_end_is_heard_out(scene):
    call = scene(noise=200)
    call.wait(2.5)
    creak = np.random.default_rng(0).normal(0, 2000, 4000)
    ended = call.say("red please", RED, sound=np.concatenate([spoken("red"), creak]))
    call.wait(1)
    assert call.replies[0][0] - ended > 0.3


def test_a_stall_of_the_server_is_not_taken_for_a_pause(scene):
    call = scene()
    call.wait(2.5)
    first, second = np.split(spoken("I would like a red one"), [4800])
    call.say("I would", RED, sound=first)
    call.now += 1
    call.say("I would like a red one", RED, sound=second[:160])
    assert call.replies == []


def test_a_yes_that_is_said_again_while_waiting_does_not_answer_the_next_question(scene):
    call = scene(SystemAct("confirm", "colour"))
    slow = Future()
    call.reply = lambda *heard: call.replies.append(heard) or slow
    for _ in range(2):
        call.wait(2.5)
        call.say("yes", CallerAct("yes"))
    slow.set_result(replace(call.turn, say="Did you say silk?", number=1))
    call.wait(3)
    assert len(call.replies) == 1
    assert call.texts[-1] == "Did you say silk?"


@pytest.mark.parametrize("echo", [None, (0.2, 0.25)])
@pytest.mark.parametrize("text", ["that one", "I will take that one please"])
def test_barge_in_stops_the_prompt_and_tells_how_much_was_heard(scene, text, echo):
    call = scene(PRESENT, ROWS, noise=200, echo=echo)
    began = call.wait(
        sum(len(spoken(c.text.strip(), "slt")) for c in clauses(ROWS)[:2]) / 8000 + 0.4
    )
    call.say(text, CallerAct("select"))
    call.wait(1)
    [(_, _, played)] = call.replies
    assert call.clears[0] - began < 0.6
    assert ROWS.index("wool") < played < ROWS.index("green")


@pytest.mark.parametrize(("gap", "is_one_sentence"), [(0.25, True), (0.4, True), (1.2, False)])
def test_first_words_over_a_prompt_are_kept_through_a_short_gap(scene, gap, is_one_sentence):
    call = scene(PRESENT, ROWS, noise=100)
    began = call.wait(1.5)
    call.say("not")
    call.wait(gap)
    ended = call.say("the red one", RED)
    call.wait(1)
    assert len(call.replies) == 1
    assert (call.recognized > ended - began + 0.3) == is_one_sentence


def cough():
    burst = np.convolve(np.random.default_rng(1).normal(size=3000), np.hanning(6), "same")
    return 9000 * burst / burst.std() * np.exp(-np.arange(3000) / 1200)


def hum(seconds):
    time = np.arange(int(seconds * 8000)) / 8000
    return sum(3000 / n * np.sin(2 * np.pi * 130 * n * time) for n in range(1, 8))


@pytest.mark.parametrize(
    ("text", "acts", "sound"),
    [
        ("no", [CallerAct("no")], np.tile(cough(), 3)),
        ("Mm-hmm.", [], hum(0.8)),
        ("okay", [CallerAct("okay")], None),
        ("yeah", [CallerAct("yes")], None),
    ],
    ids=["coughs", "mm hmm", "okay", "yeah"],
)
def test_a_listeners_noises_do_not_stop_the_prompt(scene, text, acts, sound):
    call = scene(PRESENT, ROWS, noise=100)
    call.wait(1.5)
    call.say(text, *acts, sound=sound)
    call.wait(6)
    assert (call.clears, call.replies) == ([], [])


def test_after_a_long_murmur_the_prompt_goes_on_from_the_sentence_that_was_cut(scene):
    call = scene(PRESENT, ROWS)
    call.wait(0.6)
    call.say("Hmm.", sound=hum(1.4))
    call.wait(6)
    said = [clause.text.strip() for clause in clauses(ROWS)]
    assert (call.texts, call.replies) == (said + said[1:], [])


@pytest.mark.parametrize("echo", [(0.04, 0.5), (0.23, 0.3), (0.6, 0.1)])
@pytest.mark.parametrize("noise", [0, 300])
def test_the_echo_of_a_prompt_is_not_taken_for_the_caller(scene, echo, noise):
    call = scene(PRESENT, ROWS, echo=echo, noise=noise)
    call.say("red", RED, sound=np.zeros(8000 * 9))
    assert (call.clears, call.replies) == ([], [])


@pytest.mark.parametrize(("note", "seconds"), [(None, 6), ("waiting", 45)])
def test_silence_is_a_turn_and_a_caller_who_asked_for_time_gets_it(scene, note, seconds):
    call = scene(replace(ASK, note=note), noise=440)
    call.wait(seconds + 3)
    [(when, hypotheses, _)] = call.replies
    assert (hypotheses, when > seconds + 1) == ([], True)


def test_words_that_mean_nothing_are_told_from_silence(scene):
    call = scene()
    call.wait(2.5)
    call.say("the weather today")
    call.wait(1.5)
    assert call.replies[0][1] == [Hypothesis((), text="the weather today", confidence=0)]


def test_keys_interrupt_and_each_is_a_turn(scene):
    call = scene(PRESENT, ROWS)
    call.wait(1)
    call.call.press("4")
    call.call.press("1")
    call.wait(0.2)
    assert call.heard() == [["4"], ["1"]]
    assert 0 < call.replies[0][2] < ROWS.index("red")


@pytest.mark.parametrize("ending", ["#", ""])
def test_a_phone_numbers_keys_are_one_turn(scene, ending):
    call = scene(SystemAct("ask", CALLER))
    for key in "5550100" + ending:
        call.wait(1)
        call.call.press(key)
    call.wait(0.1 if ending else 3.5)
    assert call.heard() == [["5550100"]]


def test_the_goodbye_is_said_whole(scene):
    call = scene(SystemAct("bye"), "Thank you for calling. Goodbye.", done=True)
    call.say("wait a moment", CallerAct("wait"))
    assert not call.call.finished
    call.wait(2)
    assert (call.call.finished, call.clears, call.replies) == (True, [], [])


def test_a_caller_who_never_pauses_is_answered(scene):
    call = scene()
    call.say("red", RED, sound=np.tile(spoken("a red one and a green one"), 16)[: 8000 * 21])
    assert call.heard() == [["red"]]


@settings(max_examples=20)
@given(st.lists(st.integers(1, 900), min_size=1))
def test_the_size_of_packets_does_not_matter(agent, sizes):
    call = Scene(replace(agent.start(), act=ASK, say=""))
    call.words = Recognition("red", [Hypothesis(text="red")], frozenset([RED]))
    for packet in np.split(np.pad(spoken("red"), 4000), np.cumsum(sizes)):
        call.call.hear(packet)
    call.wait(0.2)
    assert call.heard() == [["red"]]


@given(st.text("ab ,.?;", max_size=150))
def test_clauses_lose_no_word(text):
    found = clauses(text)
    assert "".join(clause.text for clause in found).split() == text.split()
    assert all(text[clause.start :].startswith(clause.text) for clause in found)
