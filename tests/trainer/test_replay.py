import json

import pytest
from click.testing import CliRunner

from askwise.cli import main
from askwise.runtime.server import create_app

ASK = {"type": "ask", "slot": "brand"}


def turn(prompt, text, confidence=1.0, **labels):
    return {"prompt": prompt, "hypotheses": [{"text": text, "confidence": confidence}], **labels}


def wish(slot, value):
    return {"type": "inform", "slot": slot, "value": value}


@pytest.fixture
def replay(model_path, tmp_path):
    def run(*calls, source=tmp_path / "calls.jsonl"):
        if calls:
            source.write_text("\n".join(map(json.dumps, calls)) + "\n\n", encoding="utf-8-sig")
        output = tmp_path / "out.jsonl"
        arguments = ["replay", str(model_path), str(source), "-o", str(output), "--json"]
        result = CliRunner().invoke(main, arguments)
        if result.exit_code:
            return result.stderr, None
        return json.loads(result.stdout), list(map(json.loads, output.read_text().splitlines()))

    return run


def test_each_turn_gives_what_was_heard_and_the_slots(replay):
    turns = [turn(ASK, "Dell"), turn({"type": "ask", "slot": "ram_size"}, "I don't care")]
    summary, (call, empty) = replay({"now": "2019-03-01T09:00", "turns": turns}, {"turns": []})
    assert summary == {"calls": 2, "turns": 2, "misses": []}
    assert call["turns"][0]["heard"] == [wish("brand", "Dell")]
    slots = call["turns"][1]["slots"]
    assert {name: slot["value"] for name, slot in slots.items()} == {
        "brand": "Dell",
        "ram_size": "any",
    }
    assert empty == {"turns": []}


def test_labels_are_scored_and_the_misses_listed(replay):
    right = turn(ASK, "dell", acts=[wish("brand", "DELL")], goal={"brand": "Dell"})
    wrong = turn(ASK, "Acer", acts=[wish("brand", "Asus")], goal={"brand": "Asus"})
    summary, _ = replay({"turns": [right]}, {"turns": [wrong]})
    assert (summary["right"], summary["false_wishes"], summary["joint_goal"]) == (0.5, 0.5, 0.5)
    assert summary["misses"] == [
        {"call": "2", "turn": 1, "said": "Acer", "expected": "brand=Asus", "got": "brand=Acer"}
    ]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ({"turns": 3}, "line 1: Expected `array`"),
        ({"now": "Tuesday", "turns": []}, "call 1: now"),
        ({"turns": [turn({"type": "ask", "slot": "hue"}, "red")]}, "turn 1: there is no slot"),
        ({"turns": [turn(ASK, "Dell", goal={"Brand": "Dell"})]}, "there is no slot 'Brand'"),
        ({"turns": [{"system": [ASK], "caller": []}]}, "line 1: this is a dialogue for `askwise"),
        ({"turns": [{"prompt": ASK, "hypothesis": []}]}, "`hypothesis` but no `hypotheses`"),
    ],
)
def test_a_bad_recording_is_named(replay, call, cause):
    assert cause in replay(call)[0]


def test_a_log_replayed_with_its_own_model_has_no_misses(replay, model, tmp_path):
    app = create_app(model, log=tmp_path / "calls.db", secret="only for this test")
    client = app.test_client()
    reply = client.post("/api/calls").json
    script = ["a Dell, and not too dear", "just show me", "how much is the second one"]
    for text in [*script, "I'll take the last one", "goodbye"]:
        reply = client.post(reply["next"], json={"hypotheses": [{"text": text}]}).json
    app.close()
    summary, _ = replay(source=tmp_path / "calls.db")
    assert (summary["turns"], summary["misses"]) == (5, [])


def test_a_call_that_spans_two_logs_is_replayed_whole(model, model_path, tmp_path):
    logs = [str(tmp_path / name) for name in ("a.db", "b.db")]
    one, two = apps = [create_app(model, log=log, secret="only for this test") for log in logs]
    reply = one.test_client().post("/api/calls").json
    for app, text in (two, "a Dell"), (one, "up to one thousand two hundred dollars"):
        reply = app.test_client().post(reply["next"], json={"hypotheses": [{"text": text}]}).json
    for app in apps:
        app.close()
    result = CliRunner().invoke(main, ["replay", str(model_path), *logs, "--json"])
    summary = json.loads(result.stdout)
    assert (summary["calls"], summary["turns"], summary["misses"]) == (1, 2, [])


def test_another_kind_of_file_is_not_written_over(replay, tmp_path):
    (tmp_path / "out.jsonl").write_text('table = "stock.csv"')
    assert "another kind of file" in replay({"turns": []})[0]
