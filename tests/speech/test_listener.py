"""These run the real recogniser, which is downloaded the first time."""

import io

import numpy as np
import pytest
import soundfile

from askwise.database.catalogue import Constraint
from askwise.runtime import Agent
from askwise.runtime.dialogue.acts import CALLER, CallerAct, Hypothesis, SystemAct
from askwise.runtime.hub import fetch
from askwise.runtime.language.phone_numbers import find_number
from askwise.runtime.server import create_app
from askwise.runtime.speech import DEFAULT_MODEL, Listener
from askwise.runtime.speech.audio import resample
from askwise.runtime.speech.synthesis import Synthesizer
from askwise.trainer import corpus, train
from askwise.trainer.speech import confusions, drill, synthesize, telephone

CONFIRM = SystemAct("confirm", "brand", constraints=(Constraint("brand", ("Dell",)),))


@pytest.fixture(scope="module")
def app(model):
    return create_app(model, log=None, secret="a secret for the speech tests", speech=True)


@pytest.fixture(scope="module")
def listener(app):
    return app.extensions["askwise"].listener


def test_a_spoken_sentence_fills_its_slots_and_a_bad_body_does_not_end_the_call(app):
    client = app.test_client()
    route = client.post("/api/calls").json["next"]
    refusal = client.post(route, data=b"not audio", content_type="audio/wav")
    assert (refusal.status_code, refusal.json) == (400, {"error": "the audio is not a WAV file"})

    wav = telephone(synthesize("a Dell notebook with sixteen gigs of memory", "rms"), 30, 0)
    heard = client.post(route, data=wav, content_type="audio/wav").json["heard"]
    assert {act["value"] for act in heard} == {"Dell", "notebook", "16 GB"}


@pytest.mark.parametrize(
    ("text", "prompt", "act"),
    [
        ("yes", CONFIRM, CallerAct("yes")),
        ("no", CONFIRM, CallerAct("no")),
        ("Lenovo", CONFIRM, CallerAct("inform", "brand", "Lenovo")),
        ("two terabytes", SystemAct("ask", "hdd_size"), CallerAct("inform", "hdd_size", "2 TB")),
    ],
)
def test_an_answer_is_heard_through_noise(listener, text, prompt, act):
    wav = telephone(synthesize(text, "rms"), 10, 0)
    hypotheses = listener.hear(wav, prompt)
    meanings = [listener.language.parse(each.text, prompt) for each in hypotheses]
    confidences = [each.confidence for each in hypotheses]
    assert meanings[0] == (act,)
    assert len(set(meanings)) == len(meanings)
    assert confidences == sorted(confidences, reverse=True)
    assert 0.5 < confidences[0] <= sum(confidences) < 1


@pytest.mark.parametrize("level", [0, 0.1])
def test_silence_and_noise_give_nothing(listener, level):
    wav = io.BytesIO()
    soundfile.write(wav, np.random.default_rng(0).normal(0, level, 16000), 8000, format="WAV")
    assert listener.hear(wav.getvalue(), CONFIRM) == []


def test_unrelated_speech_gives_nothing(listener):
    assert listener.hear(synthesize("the train was late this morning", "rms"), CONFIRM) == []


def test_a_folder_without_a_model_is_named(listener, tmp_path):
    with pytest.raises(ValueError, match=r"cannot load the Whisper model .*config\.json"):
        Listener(listener.language, tmp_path)
    with pytest.raises(ValueError, match="it is no folder"):
        Listener(listener.language, tmp_path / "missing")


def test_a_listener_for_another_table_hears_its_values(listener, make_model):
    model = make_model("name,fruit\nA,mango\nB,papaya\nC,lemon\n", slots=("fruit",))
    other = listener.for_language(Agent(model).language)
    [best, *_] = other.hear(synthesize("papaya", "rms"), SystemAct("ask", "fruit"))
    assert "papaya" in best.text.lower()


@pytest.mark.parametrize(
    ("text", "number", "snr"),
    [
        ("five five five, zero one three, two nine four eight", "5550132948", 20),
        ("three zero three, five five five, zero one six six", "3035550166", 15),
        ("my number is two one two, two one two, oh one four eight", "2122120148", 15),
    ],
)
def test_a_phone_number_is_heard(listener, text, number, snr):
    wav = telephone(synthesize(text, "rms"), snr, 0)
    [best, *_] = listener.hear(wav, SystemAct("ask", CALLER))
    assert find_number(best.text) == number


@pytest.mark.parametrize("voice", ["rms", "slt"])
def test_a_number_that_is_read_back_can_be_agreed_to_or_corrected(listener, voice):
    def hear(text):
        wav = telephone(synthesize(text, voice), 20, 0)
        return listener.hear(wav, SystemAct("confirm", CALLER, "1855550194"))[0].text

    assert find_number(hear("no, it's seven one eight, five five five, zero one nine four")) == (
        "7185550194"
    )
    for word in ("yes", "no"):
        assert listener.language.parse(hear(word), CONFIRM) == (CallerAct(word),)


def test_a_row_on_offer_is_heard_by_its_name(listener, make_model):
    table = "Name,Type,Price\nLa Marca Prosecco,Fizz,17\nFreixenet Cava,Fizz,12\nRioja,Red,14\n"
    agent = Agent(make_model(table))
    offer = agent.reply(agent.start().state, [Hypothesis((CallerAct("show"),))])
    wav = telephone(synthesize("I'll take the Prosecco", "slt"), 15, 0)
    [best, *_] = listener.for_language(agent.language).hear(wav, offer.act)
    assert "prosecco" in best.text.lower()


def test_the_voice_is_understood_and_remembers_what_it_has_said(listener):
    voice = Synthesizer()
    sound = voice.speak("A Lenovo with 16GB.").result()
    assert voice.speak("A Lenovo with 16GB.").result() is sound
    voice.close()
    heard = listener.recognize(resample(np.pad(sound / 2**15, 2000), 8000), SystemAct("greet"))
    assert {act.value for act in heard.acts} == {"Lenovo", "16 GB"}


def test_a_voice_that_cannot_be_had_is_named():
    with pytest.raises(ValueError, match="cannot load the voice alice: it is no file"):
        Synthesizer("alice")


def test_weights_of_another_version_are_refused(listener):
    with pytest.raises(ValueError, match="is not the version"):
        fetch(DEFAULT_MODEL, "config.json", {f"{DEFAULT_MODEL}/config.json": "0" * 64})


def test_a_drill_gives_a_recogniser_to_train_with_and_its_confusions(listener):
    clear, drowned = (drill(listener, utterances=3, snr=snr, voices=["rms"]) for snr in (30, -20))
    assert confusions(clear) == []
    assert {each.slot for each in confusions(drowned)} == {"type", "pc_mac", "processor_type"}
    fitted = corpus.calibrate(clear + drowned)
    assert fitted.rates()["deletion"] == 0.5
    model = train(learner="rule", dialogues=200, recognizer=fitted.recognizer)
    assert model.task.recognizer.deletion == 0.5


@pytest.mark.parametrize("voice", ["awb", "slt"])
def test_a_short_pick_in_noise_does_not_end_the_call(listener, agent, voice):
    offer = agent.reply(agent.start().state, [Hypothesis((CallerAct("show"),))])
    for take, text in enumerate(["The third.", "The first."] * 4):
        heard = listener.hear(telephone(synthesize(text, voice), 8, take), offer.act)
        assert not agent.reply(offer.state, heard).done
