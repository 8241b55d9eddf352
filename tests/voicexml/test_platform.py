"""Served documents under a platform's own settings, and on a platform that fails."""

import logging
from urllib.parse import urlsplit

import pytest

from askwise.runtime.calllog.reader import read_calls
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis
from askwise.runtime.server import create_app
from askwise.runtime.server.voice import VoiceRoutes
from askwise.voicexml.platform import Platform

SHIRTS = "name,colour,size\n" + "".join(
    f"Shirt {colour} {size} {number},{colour},{size}\n"
    for colour in ("red", "green", "blue")
    for size in ("small", "large")
    for number in (1, 2)
)


@pytest.fixture(scope="module")
def shirts(make_model):
    return make_model(SHIRTS, slots=("colour", "size"))


def serve(model, log=None, token=None, **platform):
    platform = Platform(**platform) if platform else None
    return create_app(model, log=log, token=token, secret="for these tests", platform=platform)


class Recorder:
    """Fetches from an app, and keeps each document. It can refuse to fetch grammars."""

    def __init__(self, app, validate, grammars=True):
        self.client, self.validate, self.grammars = app.test_client(), validate, grammars
        self.documents = []

    def __call__(self, url, form, media_type):
        if "srgs" in media_type and not self.grammars:
            raise OSError("the recogniser cannot reach the server")
        path = "?".join(urlsplit(url)[2:4])
        body = self.client.open(path, method="POST" if form else "GET", data=form).data
        if "voicexml" in media_type:
            self.documents.append(self.validate(body))
        return url, body


def properties(document):
    return {found.get("name"): found.get("value") for found in document.iter("{*}property")}


def voice_grammars(document):
    return [found.get("src") for found in document.iterfind(".//{*}grammar[@mode='voice']")]


def test_the_task_files_settings_reach_every_document(make_model, dial, validate):
    awkward = 'a "b" <c> & d'
    settings = {
        "language": "en-GB",
        "application": "https://ivr.test/root.vxml?a=1&b=2",
        "properties": {"com.cisco.asr-server": awkward, "bargein": False, "maxnbest": 2},
    }
    site = Recorder(serve(make_model(SHIRTS, voicexml=settings)), validate)
    assert dial(site, "red", "goodbye").ending.how == "exit"
    wanted = {"com.cisco.asr-server": awkward, "bargein": "false", "maxnbest": "2"}
    for document in site.documents:
        assert document.get("application") == settings["application"]
        assert document.get("{http://www.w3.org/XML/1998/namespace}lang") == "en-GB"
        assert properties(document).items() >= wanted.items()
    assert b'xml:lang="en-GB"' in site.client.get(voice_grammars(site.documents[0])[0]).data


@pytest.mark.parametrize(("settings", "count"), [({}, 5), ({"maxnbest": 8}, 8)])
def test_maxnbest_sets_how_many_results_arrive(shirts, tmp_path, dial, validate, settings, count):
    app = serve(shirts, log=tmp_path / "calls.db", properties=settings)
    sizes = ("", "small", "large")
    typed = [f"{size} {colour} @0.5" for size in sizes for colour in ("red", "green", "blue")]
    dial(Recorder(app, validate), " | ".join(typed))
    (call,) = read_calls(tmp_path / "calls.db")
    assert len(call.turns[1].nbest) == count


def test_a_time_without_its_unit_is_refused(shirts):
    with pytest.raises(ValueError, match='such as "6s" or "500ms", not 6'):
        serve(shirts, properties={"timeout": 6})


def test_each_question_has_its_own_grammar_and_pace(shirts, dial, validate):
    site = Recorder(serve(shirts), validate)
    dial(site, "red @0.3", "yes")
    opening, confirming, asking = site.documents[:3]
    assert len({voice_grammars(each)[0] for each in (opening, confirming, asking)}) == 3
    pauses = [properties(each)["incompletetimeout"] for each in (confirming, asking, opening)]
    assert [int(pause.removesuffix("ms")) for pause in pauses] == [500, 800, 1200]


def test_a_caller_who_asks_for_time_is_given_it(shirts, validate):
    exchange = serve(shirts).extensions["askwise"]
    routes = VoiceRoutes(exchange, Platform(properties={"timeout": "3s"}))
    first = exchange.start()
    second = exchange.reply(first.ticket, [Hypothesis((CallerAct("wait"),))])
    documents = [validate(routes.document(reply)) for reply in (first, second)]
    assert [properties(each)["timeout"] for each in documents] == ["3s", "30s"]


def test_open_transcription_takes_words_that_no_grammar_has(shirts, dial, validate):
    site = Recorder(serve(shirts, transcription="builtin:speech/transcribe"), validate)
    call = dial(site, "a large red one for my xylophonist")
    assert voice_grammars(site.documents[0]) == ["builtin:speech/transcribe"]
    assert "nomatch" not in call.events
    assert "Shirt red large" in call.prompts[1]


@pytest.mark.parametrize(("scale", "read", "warned"), [(1000, 0.095, False), (1, 0.7, True)])
def test_confidences_are_read_on_the_stated_scale(shirts, tmp_path, caplog, scale, read, warned):
    app = serve(shirts, log=tmp_path / "calls.db", confidence_scale=scale)
    ticket = app.extensions["askwise"].start().ticket
    with caplog.at_level(logging.WARNING):
        app.test_client().post(f"/voice?ticket={ticket}", data={"nbest": "95\tvoice\tred\tred"})
    (call,) = read_calls(tmp_path / "calls.db")
    assert call.turns[1].hypotheses[0].confidence == read
    assert ("confidence_scale" in caplog.text) == warned


@pytest.mark.parametrize(
    ("scale", "sent", "warnings"),
    [
        (1000, [95, 100, 80, 95, 95], 1),
        (100, [0.95, 0.9, 1], 1),
        (1000, [950, 900, 800, 50, 60, 40], 0),
        (1, [0.05, 0.05, 0.05], 0),
    ],
)
def test_a_scale_that_is_far_too_high_is_logged_once(shirts, caplog, scale, sent, warnings):
    app = serve(shirts, confidence_scale=scale)
    for confidence in sent:
        ticket = app.extensions["askwise"].start().ticket
        nbest = f"{confidence}\tvoice\tred\tred"
        app.test_client().post(f"/voice?ticket={ticket}", data={"nbest": nbest})
    assert caplog.text.count("Set confidence_scale") == warnings


def test_the_text_browser_keeps_to_the_stated_scale(shirts, tmp_path, dial, validate):
    app = serve(shirts, log=tmp_path / "calls.db", confidence_scale=100)
    dial(Recorder(app, validate), "red @0.9")
    (call,) = read_calls(tmp_path / "calls.db")
    assert call.turns[1].hypotheses[0].confidence == pytest.approx(0.9)


def test_when_the_grammar_fails_the_call_goes_on_by_keypad(shirts, dial, validate):
    site = Recorder(serve(shirts), validate, grammars=False)
    call = dial(site, *["/press 1"] * 3)
    assert "press 1" in call.prompts[1].lower()
    assert "Shirt" in call.prompts[3]
    assert [event.partition(":")[0] for event in call.events].count("error.badfetch") == 1
    for document in site.documents[1:-1]:
        assert not voice_grammars(document)
        assert properties(document)["inputmodes"] == "dtmf"


@pytest.fixture
def callers(monkeypatch):
    """Makes an app note the caller's number with which each call starts."""

    def watch(app):
        agent, numbers = app.extensions["askwise"].agent, []
        start = agent.start

        def noting(note=None, caller=None):
            numbers.append(caller)
            return start(note, caller)

        monkeypatch.setattr(agent, "start", noting)
        return numbers

    return watch


def test_a_caller_id_starts_the_call_and_is_in_no_document(shirts, callers):
    app = serve(shirts)
    numbers = callers(app)
    queries = {
        "ANI=5550100123": "5550100123",
        "caller=+15550100123": "+15550100123",
        "session.connection.remote.uri=sip:%2B15550100123@10.0.0.1": "+15550100123",
        "session.callerid=tel:555-010-0123;x=y": "5550100123",
        "ani=sip:anonymous@10.20.30.40": None,
    }
    for query in queries:
        assert "5550100123" not in app.test_client().get(f"/voice?{query}").text
    assert numbers == list(queries.values())


def test_the_platform_can_be_asked_for_the_caller_id(shirts, callers, dial):
    app = serve(shirts, token="sesame", caller_id=True)
    numbers = callers(app)

    def platform(url, form, media_type):
        path = "?".join(urlsplit(url)[2:4])
        body = app.test_client().open(path, method="POST" if form else "GET", data=form).data
        session = b"<script>var session = {connection: {remote: {uri: 'tel:+15550100'}}};"
        return url, body.replace(b"<script>", session)

    call = dial(platform, "red", url="http://ivr.test/voice?token=sesame")
    assert numbers == ["+15550100"]
    assert not any("5550100" in url or "sesame" in url for url, _ in call.requests[1:])
    assert app.test_client().get("/voice").status_code == 401
