"""Whole calls, made by following the served documents."""

import gzip
import random
import re
import subprocess
import sys
from urllib.parse import parse_qs, quote

import pytest
from flask import Flask, Response
from hypothesis import given, settings
from hypothesis import strategies as st
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from askwise.runtime.calllog.reader import read_calls
from askwise.runtime.server import create_app
from askwise.voicexml.browser import web
from askwise.voicexml.results import RecognitionResult

ASKWISE = [sys.executable, "-c", "from askwise.cli import main; main()"]
OPERATOR = "sip:desk@pbx.test"
MAKES = ["O'Neil & Sons", "<b>", "]]>", 'Say "cheese"', "back\\slash", "Škoda"]


def serve(model, **settings):
    return create_app(model, **{"log": None, "secret": "a secret for these tests alone"} | settings)


@pytest.fixture(scope="module")
def app(model):
    return serve(model)


@pytest.fixture(scope="module")
def shop(make_model):
    """A shop with an operator, whose values and column names are hard to write in a document."""
    rows = [
        f'{name} {number},"{make.replace(chr(34), 2 * chr(34))}",{colour}'
        for number, make in enumerate(MAKES, 1)
        for name, colour in [("Poppy", "red"), ("Sky", "blue")]
    ]
    table = "\n".join(["name,make,2nd colour-way", *rows])
    return serve(make_model(table, slots=("make", "2nd colour-way"), operator=OPERATOR))


@pytest.fixture(scope="module")
def server(rule, tmp_path_factory):
    """The real server: its URL, and its call log."""
    folder = tmp_path_factory.mktemp("served")
    rule.save(folder / "model.askwise")
    command = [*ASKWISE, "serve", "model.askwise", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://[\d.:]+", process.stdout.readline())[0], folder / "calls.db"
        finally:
            process.terminate()


def latest(log):
    return max(read_calls(log), key=lambda call: call.turns[0].time)


def submit_url(document):
    return "/" + re.search(r'<submit next="([^"]+)"', document)[1].replace("&amp;", "&")


def test_a_call_to_the_real_server_confirms_a_low_value_before_using_it(dial, server, rule):
    url, log = server

    def last_turn():
        return latest(log).turns[-1]

    def caller():
        yield "dell @0.3"
        doubt = last_turn()
        assert (doubt.act.type, doubt.act.value) == ("confirm", "Dell")
        assert doubt.slots["brand"].level == "LOW"
        assert doubt.matches == len(rule.catalogue)
        yield "/press 1"
        assert last_turn().matches < len(rule.catalogue)
        while last_turn().act.type != "present":
            yield "any"
        assert {row["brand"] for row in last_turn().act.rows} == {"Dell"}
        yield "the second one"
        yield "goodbye"

    call = dial(web.fetch, url=f"{url}/voice", script=caller())
    assert (call.ending.how, call.events) == ("exit", [])
    assert (last_turn().outcome, last_turn().say) == ("selected", call.prompts[-1])


def test_dial_works_through_a_pipe_and_hangs_up_at_its_end(server):
    url, log = server
    typed = "hp @0.9 | dell @0.1\n\nxyzzy\n/press *\n"
    result = subprocess.run([*ASKWISE, "dial", url], input=typed, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert re.findall(r"^\((.*)\)", result.stdout, re.M) == ["noinput", "nomatch", "you hung up"]
    call = latest(log)
    assert call.hung_up
    assert re.findall("System: (.*)", result.stdout) == [turn.say for turn in call.turns]
    assert [(h.text, h.confidence) for h in call.turns[1].hypotheses] == [
        ("hp", 0.9),
        ("dell", 0.1),
    ]
    assert call.turns[-1].act.type == "help"


def test_dial_goes_on_after_a_mistyped_line(server):
    url, log = server
    typed = "dell @40\n/press\ndell @0.4\n"
    result = subprocess.run([*ASKWISE, "dial", url], input=typed, capture_output=True, text=True)
    assert "not @40" in result.stderr
    assert "as in /press 1" in result.stderr
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "(you hung up)")
    assert [turn.hypotheses[0].confidence for turn in latest(log).turns[1:]] == [0.4]


def test_dial_says_in_one_line_why_it_cannot_call(server):
    result = subprocess.run(
        [*ASKWISE, "dial", f"{server[0]}/health"], capture_output=True, text=True
    )
    assert result.returncode == 1
    assert re.fullmatch(r"Error: .*is application/json, not .*\n", result.stderr)


@settings(max_examples=8)
@given(st.integers(), st.booleans())
def test_random_callers_reach_an_end(dial, app, shop, seed, operator):
    server, rng = shop if operator else app, random.Random(seed)
    language = server.extensions["askwise"].agent.language

    def caller():
        for _ in range(100):
            nbest = [
                RecognitionResult(language.sample(rng), confidence=round(rng.random(), 2))
                for _ in range(rng.randint(1, 3))
            ]
            others = ["", "xyzzy", "yes", "no", "any", "more", f"/press {rng.randint(1, 7)}"]
            yield nbest if rng.random() < 0.5 else rng.choice(others)

    call = dial(server, script=caller())
    assert call.ending.how in ("exit", "transfer")
    assert set(call.events) <= {"noinput", "nomatch", "connection.disconnect.transfer"}


def test_silence_leads_to_the_keypad_and_then_to_a_person_or_a_polite_end(dial, app, shop):
    polite, transferred = dial(app, *[""] * 9), dial(shop, *[""] * 9)
    assert any("press" in prompt.lower() for prompt in polite.prompts)
    assert polite.ending.how == "exit"
    assert (transferred.ending.how, transferred.ending.to) == ("transfer", OPERATOR)


@pytest.mark.parametrize("make", MAKES)
def test_any_value_can_be_said_and_comes_back_from_a_subdialog(dial, shop, make):
    said = shop.extensions["askwise"].agent.language.spoken("make")[make][0]
    call = dial(shop, said, "red", "yes", "goodbye", url="http://ivr.test/voice?subdialog=1")
    row = {"name": f"Poppy {MAKES.index(make) + 1}", "make": make, "2nd colour-way": "red"}
    assert call.ending.returned["row"] == row


@pytest.mark.parametrize(
    ("lines", "last"), [(["škoda blue", "goodbye"], "Ordering Sky 6"), (["škoda"], None)]
)
def test_a_host_page_behind_a_path_prefix_gets_the_row_or_the_hang_up(dial, shop, lines, last):
    page = """<vxml xmlns="http://www.w3.org/2001/vxml" version="2.1"><form>
      <subdialog name="search" src="ivr/shop/voice?subdialog=1">
        <filled>
          <prompt>Ordering <value expr="search.row.name"/></prompt>
        </filled>
      </subdialog></form></vxml>"""
    host = Flask("host")
    host.get("/menu")(lambda: Response(page, mimetype="application/voicexml+xml"))
    host.wsgi_app = DispatcherMiddleware(host.wsgi_app, {"/ivr/shop": shop})
    call = dial(host, *lines, url="http://ivr.test/menu")
    if last:
        assert call.prompts[-1] == last
    else:
        assert call.events == ["connection.disconnect.hangup"] * 2  # ours, and then the host's


@pytest.mark.parametrize("confidence", ["1", "", "95", "NaN"])
def test_a_platform_may_have_any_confidence_scale_and_post_in_the_query(dial, shop, confidence):
    def platform(url, form, media_type):
        if form:
            nbest = confidence + "\tVOICE\t" + parse_qs(form.decode())["nbest"][0].split("\t", 2)[2]
            return url, shop.test_client().post(f"{url}&event=&nbest={quote(nbest)}").data
        return url, shop.test_client().get(url).data

    goodbye = ["goodbye", "yes"] if confidence == "95" else ["goodbye"]  # a doubtful one is checked
    call = dial(platform, "škoda blue", *goodbye, url="http://ivr.test/voice?subdialog=1")
    assert call.ending.returned["row"]["name"] == "Sky 6"


def test_turns_are_never_cached_and_the_grammar_always_is(app, shop):
    client = app.test_client()
    first = client.post("/voice")
    grammar = "/" + re.search(r'<grammar src="([^"]+)"', first.text)[1]
    assert first.cache_control.no_store
    fetched = client.get(grammar)
    assert fetched.cache_control.immutable
    again = client.get(grammar, headers={"If-None-Match": fetched.headers["ETag"]})
    assert (again.status_code, again.data) == (304, b"")
    assert client.get(grammar.replace("open-", "open-0")).status_code == 404


def test_a_grammar_is_compressed_only_for_a_platform_that_asks(app):
    client = app.test_client()
    grammar = "/" + re.search(r'<grammar src="([^"]+)"', client.get("/voice").text)[1]
    plain, refused, packed = (
        client.get(grammar, headers=headers)
        for headers in ({}, {"Accept-Encoding": "gzip;q=0"}, {"Accept-Encoding": "deflate, gzip"})
    )
    assert [each.content_encoding for each in (plain, refused, packed)] == [None, None, "gzip"]
    assert gzip.decompress(packed.data) == plain.data == refused.data
    assert packed.content_length < plain.content_length / 4
    assert "Accept-Encoding" in plain.vary
    again = {"Accept-Encoding": "gzip", "If-None-Match": packed.headers["ETag"]}
    assert client.get(grammar, headers=again).status_code == 304


def test_a_grammar_of_the_model_before_a_restock_is_still_served(app, shop):
    def grammar_url(server):
        document = server.test_client().get("/voice").text
        return "/" + re.search(r'<grammar src="([^"]+)"', document)[1]

    stale = shop.test_client().get(grammar_url(app))
    assert stale.data == shop.test_client().get(grammar_url(shop)).data
    assert stale.cache_control.no_cache


def test_nuance_is_told_to_skip_words_that_it_cannot_pronounce(agent, validate):
    meta = validate(agent.language.grammar()).find("{*}meta")
    assert dict(meta.attrib) == {"name": "swirec_enable_robust_compile", "content": "1"}


def test_head_starts_no_call(model, tmp_path):
    client = serve(model, log=tmp_path / "calls.db").test_client()
    assert client.head("/voice").mimetype == "application/voicexml+xml"
    client.get("/voice")
    assert len(list(read_calls(tmp_path / "calls.db"))) == 1


def test_a_token_is_needed_to_start_and_is_not_passed_on(dial, model, validate):
    app = serve(model, token="sesame")
    refused = app.test_client().get("/voice")
    assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
    for response in (refused, app.test_client().get("/voice?ticket=forged")):
        assert validate(response.data).find(".//{*}field") is None
    call = dial(app, "dell", "goodbye", url="http://ivr.test/voice?token=sesame")
    assert call.ending.how == "exit"
    assert [url for url, _ in call.requests if "sesame" in url] == [call.requests[0][0]]


def test_a_lost_call_starts_again_once_and_then_ends(dial, app, model, agent):
    stranger = serve(model, secret="another secret, as on a replica set up wrongly")
    replicas = iter([app, stranger, app])
    last = [app]

    def balancer(url, form, media_type):
        if "voicexml" in media_type:
            last[0] = next(replicas)
        client = last[0].test_client()
        return url, client.open(url, method="POST" if form else "GET", data=form).data

    call = dial(balancer, *["dell"] * 5)
    assert call.prompts[:2] == [agent.start().say, agent.start("interrupted").say]
    assert (len(call.prompts), call.ending.how) == (3, "exit")


def test_a_fault_in_the_server_hands_the_call_to_the_operator(dial, shop, monkeypatch, caplog):
    monkeypatch.setattr(shop.extensions["askwise"].agent, "reply", lambda *_: 1 / 0)
    assert dial(shop, "red").ending.to == OPERATOR
    assert "ZeroDivisionError" in caplog.text


fields = st.text() | st.sampled_from(["0.5", "voice", "dtmf", "1", "dell", "x" * 3000])
bodies = st.one_of(
    st.binary(),
    st.just(b"nbest=" + b"x" * 300_000),
    st.lists(st.tuples(fields, fields, fields, fields).map("\t".join)).map(
        lambda lines: {"nbest": "\n".join(lines)}
    ),
)


@given(bodies)
def test_whatever_is_submitted_the_call_goes_on(app, validate, body):
    client = app.test_client()
    response = client.post(submit_url(client.get("/voice").text), data=body)
    assert response.status_code == 200
    assert validate(response.data).find(".//{*}field") is not None
    assert "restarted" not in response.text


@given(st.dictionaries(st.sampled_from(["ticket", "event", "nbest", "subdialog"]), st.text()))
def test_whatever_is_asked_for_is_answered_aloud(app, validate, query):
    response = app.test_client().get("/voice", query_string=query)
    assert response.status_code == 200
    assert validate(response.data).findtext(".//{*}prompt")
