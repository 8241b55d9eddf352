import json
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families
from schemathesis.specs.openapi.checks import positive_data_acceptance
from threadpoolctl import threadpool_info, threadpool_limits

from askwise.runtime import Agent, Hypothesis
from askwise.runtime.server import Exchange, create_app, read_calls
from askwise.runtime.server.exchange import Refused
from askwise.runtime.server.secret import default_secret

shared_fixtures = settings(suppress_health_check=list(HealthCheck))


def inform(slot, value, **more):
    return {"acts": [{"type": "inform", "slot": slot, "value": value}], **more}


def test_a_call_reaches_an_offer_and_ends(client):
    turn = client.start()
    assert (turn["act"]["type"], turn["slots"], turn["heard"]) == ("greet", {}, [])
    assert turn["matches"] == 32
    turn = client.say(turn, "red wool size 10")
    assert {"type": "inform", "slot": "colour", "value": "red"} in turn["heard"]
    assert turn["slots"]["fabric"] == {"value": "wool", "level": "HIGH"}
    assert (turn["act"]["type"], turn["matches"]) == ("present", 1)
    turn = client.say(turn, {"acts": [{"type": "bye"}]})
    assert turn["done"]
    assert client.post(turn, "hello").status_code == 410


def test_any_replica_gives_the_same_turn(connect):
    one, two = connect(log="a.db"), connect(log="b.db")
    start = one.start()
    answers = [client.post(start, "red").data for client in (one, two, one)]
    assert len(set(answers)) == 1
    assert two.say(json.loads(answers[0]), "wool")["call"] == start["call"]


def test_another_model_starts_again_with_an_apology(connect, make_model):
    turn = connect().call("red")
    other = connect(make_model("name,colour\na,black\nb,red\nc,red\nd,white\ne,black"))
    again = other.say(turn, "wool")
    assert again["act"]["note"] == "interrupted"
    assert (again["call"], again["slots"], again["heard"]) == (turn["call"], {}, [])
    assert other.say(turn, "wool") == again
    assert other.say(again, "black")["slots"]["colour"]["value"] == "black"


def test_a_call_expires(connect, monkeypatch):
    client = connect(expiry=60)
    turn, now = client.start(), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 59)
    turn = client.say(turn, "red")
    monkeypatch.setattr(time, "time", lambda: now + 62)
    response = client.post(turn, "wool")
    assert response.status_code == 410
    assert "expired" in response.json["error"]


def test_any_change_to_a_ticket_is_refused(shop):
    agent = Agent(shop)
    exchange = Exchange(agent, "a secret for tests")
    ticket = exchange.start().ticket

    @given(st.integers(0, len(ticket)), st.integers(0, 3), st.text(st.characters(), max_size=3))
    @settings(max_examples=500)
    def check(place, length, text):
        altered = ticket[:place] + text + ticket[place + length :]
        if altered != ticket:
            with pytest.raises(Refused, match="altered"):
                exchange.reply(altered, [])

    check()
    with pytest.raises(Refused, match="another secret"):
        Exchange(agent, "another secret entirely").reply(ticket, [])


def test_servers_in_one_folder_share_a_private_secret(monkeypatch):
    with ThreadPoolExecutor(8) as pool:
        (secret,) = set(pool.map(lambda _: default_secret(), range(8)))
    (file,) = Path().iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    file.unlink()
    assert default_secret() != secret
    monkeypatch.setenv("ASKWISE_SECRET", "from the environment")
    assert default_secret() == "from the environment"


def test_a_token_closes_the_call_routes(connect):
    client = connect(token="sesame")
    for route in ("/api/calls", "/voice"):
        assert client.http.post(route).status_code == 401
        assert client.http.post(f"{route}?token=sésame").status_code == 401
        assert client.http.post(f"{route}?token=sesame").status_code == 200
    assert "<submit" not in client.http.post("/voice?ticket=forged").text
    assert client.post(connect(log=None).start(), "red").status_code == 403
    assert len(list(read_calls("calls.db"))) == 2
    turn = client.http.post("/api/calls", headers={"Authorization": "Bearer sesame"}).json
    assert client.say(turn, "red")["slots"]
    assert client.http.get("/health").status_code == 200


@pytest.mark.parametrize(
    ("prefix", "root"), [("/shop/", "/shop"), ("/a/b", "/a/b"), ("//elsewhere", ""), ("", "")]
)
def test_next_is_under_the_proxys_prefix(client, prefix, root):
    turn = client.http.post("/api/calls", headers={"X-Forwarded-Prefix": prefix}).json
    assert turn["next"].startswith(f"{root}/api/calls/")


def test_plain_meanings_are_accepted(client):
    start = client.start()
    for size in (10, 10.0, "10"):
        assert client.say(start, inform("size", size))["slots"]["size"]["value"] == "10"
    padded = client.say(start, {"text": "red", "confidence": None, "rank": 1}, "", {"acts": []})
    assert padded["slots"]["colour"]["value"] == "red"
    body = b'\xef\xbb\xbf{"hypotheses": [{"text": "red"}]}\r\n'
    for kind in (None, "text/plain", "application/x-www-form-urlencoded"):
        assert client.http.post(start["next"], data=body, content_type=kind).json["slots"]
    assert client.say(start)["heard"] == []


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "JSON"),
        (b"{}", 400, "hypotheses"),
        (b'{"hypotheses": [{"text": "\xff"}]}', 400, "JSON"),
        (b'{"deep": ' + b"[" * 100_000, 400, "JSON"),
        (b" " * 300_000, 413, "limit"),
        ([{"txt": "red"}], 400, "needs `text`"),
        ([{"text": "red", "confidence": 62}], 400, "confidence"),
        ([{"acts": [{"type": "dance"}]}], 400, "dance"),
        ([{"acts": [{"type": "inform", "slot": "colour"}]}], 400, "value"),
        ([inform("flavour", "red")], 400, "flavour"),
        ([{"text": "red"}] * 101, 400, "100 hypotheses"),
        ([{"text": "red " * 501}], 400, "2000 characters"),
        ([{"acts": [{"type": "yes"}] * 51}], 400, "50 acts"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_names_its_cause_and_the_call_goes_on(client, body, status, cause):
    turn = client.start()
    data = body if isinstance(body, bytes) else json.dumps({"hypotheses": body})
    response = client.http.post(turn["next"], data=data)
    assert response.status_code == status
    assert cause in response.json["error"]
    assert client.say(turn, "red")["slots"]
    assert [len(call.turns + call.replaced) for call in read_calls("calls.db")] == [2]


def test_no_route_serves_a_file(client):
    client.call("red")
    for path in ("/calls.db", "/static/calls.db", "/phone/../calls.db", "/.askwise-secret"):
        response = client.http.get(path)
        assert (response.status_code, list(response.json)) == (404, ["error"])


words = st.sampled_from(["red", "silk", "10", "-1e999", "nan", "", "colour", "size", "name"])
acts = st.fixed_dictionaries(
    {"type": st.sampled_from(["inform", "deny", "dontcare", "request", "select", "yes", "no"])},
    optional={
        "slot": st.sampled_from(["colour", "fabric", "size", "name", "@intent", "", None]),
        "value": words | st.text() | st.integers() | st.floats(),
        "op": st.sampled_from(["at_least", "at_most", "about"]),
        "index": st.integers(),
        "slots": st.lists(words, max_size=3),
    },
)
texts = st.text() | st.lists(words).map(" ".join)
entries = st.fixed_dictionaries(
    {"confidence": st.floats(0, 1)},
    optional={"text": texts, "keys": st.text("0123*#x"), "acts": st.lists(acts, max_size=3)},
)


@given(st.lists(st.lists(entries, max_size=3), min_size=1, max_size=6))
@settings(shared_fixtures, max_examples=100)
def test_no_call_brings_a_server_error_or_an_unreadable_log(client, script):
    turn, answered = client.start(), 1
    for hypotheses in script:
        response = client.post(turn, *hypotheses)
        assert response.status_code in (200, 400, 410)
        if response.status_code == 200:
            turn, answered = response.json, answered + 1
    (call,) = read_calls("calls.db", prefix=turn["call"])
    assert len(call.turns) == answered


def test_the_routes_match_their_description(client):
    schema = schemathesis.openapi.from_wsgi("/openapi.json", client.http.application)
    modes = schemathesis.GenerationMode
    statuses = set()

    @given(st.one_of([schema.as_strategy(generation_mode=mode) for mode in modes]), st.booleans())
    @settings(shared_fixtures, max_examples=160)
    def check(case, genuine):
        if genuine and case.meta.generation.mode.is_positive and "ticket" in case.path:
            case.path_parameters["ticket"] = client.exchange.start().ticket
        # Which slots exist depends on the model, so a body can fit the schema and be refused.
        statuses.add(case.call_and_validate(excluded_checks=[positive_data_acceptance]).status_code)

    check()
    assert {200, 204, 400, 403} <= statuses


def test_metrics_count_calls_and_are_closed_by_the_token(connect):
    client = connect(token="sesame")
    assert client.http.get("/metrics").status_code == 401
    first, second = (client.http.post("/api/calls?token=sesame").json for _ in range(2))
    client.say(client.say(first, "red wool size 10"), {"acts": [{"type": "bye"}]})
    client.http.delete(client.say(second, "something private")["next"])
    text = client.http.get("/metrics", headers={"Authorization": "Bearer sesame"}).text
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert (samples["askwise_calls_total",], samples["askwise_turn_seconds_count",]) == (2, 3)
    assert samples["askwise_outcomes_total", "offered"] == 1
    assert samples["askwise_outcomes_total", "hung_up"] == 1
    assert samples["askwise_picks_undelivered",] == 0
    assert "private" not in text


def test_every_turn_of_a_call_has_the_clock_of_its_start(client, monkeypatch):
    clocks, agent, began = [], client.exchange.agent, time.time()
    reply = agent.reply
    monkeypatch.setattr(agent, "reply", lambda *given: clocks.append(given[2]) or reply(*given))
    monkeypatch.setattr(time, "time", lambda: began)
    turn = client.start()
    monkeypatch.setattr(time, "time", lambda: began + 3000)
    client.say(client.say(turn, "red"), "wool")
    assert [clock.timestamp() for clock in clocks] == [int(began)] * 2


def test_a_fault_in_a_turn_is_logged_and_run_only_once(client, monkeypatch, caplog):
    turn, runs = client.start(), []
    monkeypatch.setattr(client.exchange.agent, "reply", lambda *_: runs.append(1) or 1 / 0)
    assert client.post(turn, "red").status_code == 500
    assert (runs, "ZeroDivisionError" in caplog.text) == ([1], True)


class Ears:
    def hear(self, wav, prompt):
        if not wav.startswith(b"RIFF"):
            raise ValueError("this is not a WAV file")
        return [Hypothesis(text="red" if prompt.type == "greet" else "wool", confidence=0.9)]


def test_audio_is_recognised_and_not_kept(client):
    def send(turn, wav):
        return client.http.post(turn["next"], data=wav, content_type="audio/wav")

    start, wav = client.start(), b"RIFF" + b"sound" * 100_000
    refusal = send(start, wav)
    assert refusal.status_code == 415
    assert "--speech" in refusal.json["error"]

    client.exchange.listen_with(lambda _: Ears())
    assert send(start, b"").json == {"error": "this is not a WAV file"}
    assert send(start, wav * 30).status_code == 413
    assert send(send(start, wav).json, wav).json["heard"][0]["value"] == "wool"
    client.exchange.log.close()
    assert not any(b"sound" in file.read_bytes() for file in Path().iterdir())


def test_a_server_keeps_its_sums_to_one_core(shop_path):
    with threadpool_limits(2, "blas"):
        create_app(shop_path, log=None, secret="a secret that is long enough").close()
        pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    assert {pool["num_threads"] for pool in pools} == {1}
