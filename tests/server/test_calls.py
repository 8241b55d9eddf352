import json
import os
import resource
import shutil
import sqlite3
import stat
import time
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from lxml import html

from askwise.cli import main
from askwise.runtime.server import read_calls, summarize_calls

BYE = {"acts": [{"type": "bye"}]}


def calls(*arguments):
    return CliRunner().invoke(main, ["calls", *arguments])


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_log_has_all_that_was_heard_and_said(client):
    start = client.start()
    turn = client.say(
        start, {"text": "red", "confidence": 0.8}, {"text": "green", "confidence": 0.1}
    )
    assert client.http.delete(turn["next"]).status_code == 204
    (call,) = read_calls("calls.db")
    greeting, answer = call.turns
    assert (call.call, call.hung_up, greeting.say) == (start["call"], True, start["say"])
    heard = [(entry.text, entry.acts[0].value, entry.confidence) for entry in answer.hypotheses]
    assert heard == [("red", "red", 0.8), ("green", "green", 0.1)]
    assert (answer.act.type, answer.matches) == (turn["act"]["type"], turn["matches"])
    assert answer.slots["colour"].level == turn["slots"]["colour"]["level"]
    assert answer.model == client.http.get("/health").json["model"]
    assert {stat.S_IMODE(file.stat().st_mode) for file in Path().iterdir()} == {0o600}


def test_a_retry_counts_once_and_another_answer_counts_too(connect):
    one, two = connect(log="a.db"), connect(log="b.db")
    start = one.start()
    red = one.say(start, "red")
    two.say(start, "red")
    one.say(start, "red")
    two.say(start, "blue")
    two.say(red, "wool")
    (call,) = read_calls("a.db", "b.db", "a.db")
    assert [turn.heard[0].value for turn in call.turns[1:]] == ["red", "wool"]
    assert [turn.heard[0].value for turn in call.replaced] == ["blue"]
    assert call.whole
    assert not next(read_calls("b.db")).whole
    assert summarize_calls("a.db", "b.db").turns == 3


def test_a_locked_log_drops_no_call_and_loses_no_turn(client, caplog):
    turn = client.call("red")
    with closing(sqlite3.connect("calls.db")) as other:
        other.execute("begin exclusive")
        client.say(client.say(turn, "wool"), "10")
        assert "CANNOT BE WRITTEN: database is locked" in caplog.text
        assert client.http.get("/health").json["log"] == "failing"
        assert summarize_calls("calls.db").turns == 3  # on the disk already
    wait_until(lambda: client.http.get("/health").json["log"] == "ok")
    client.exchange.log.close()
    shutil.copy("calls.db", "alone.db")
    assert summarize_calls("alone.db").turns == 3


def test_a_full_disk_drops_no_call_and_loses_no_turn(client, caplog):
    turn = client.call("red")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        client.say(client.say(turn, "wool"), "10")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "held in memory" in caplog.text
    wait_until(lambda: summarize_calls("calls.db").turns == 3)


def test_the_summary_shows_what_went_wrong(client):
    client.call("red wool size 10", BYE)
    client.call("red", "not red", "blue", "Mauve  please")
    client.http.delete(client.call("green silk")["next"])
    client.say(client.start())
    summary = json.loads(calls("calls.db", "--json").stdout)
    assert (summary["calls"], summary["turns"], summary["silences"]) == (4, 8, 1)
    assert sum(summary["outcomes"].values()) == 4
    assert (summary["outcomes"]["unfinished"], summary["outcomes"]["hung_up"]) == (2, 1)
    assert sum(summary["hang_ups"].values()) == 3
    assert summary["misheard_values"] == [
        {"slot": "colour", "heard": "red", "meant": "blue", "count": 1}
    ]
    assert summary["misheard_slots"]["fabric"] == {"heard": 2, "corrected": 0}
    assert summary["not_understood"] == {"mauve please": 1}
    assert summary["no_stock"] == {"colour: green, fabric: silk": 1}


def test_callers_words_stay_text(client):
    words = "<script>alert('[bold]x')</script>\x1b[2j"
    call = client.call(words)["call"]
    for arguments in ((), ("--call", call[:12])):
        printed = calls("calls.db", "--report", "report.html", *arguments).stdout
        assert "<script>" in printed
        assert "\x1b" not in printed
        page = html.parse("report.html").getroot()
        assert words[:-4] in page.text_content()
        assert not page.xpath("//script | //*[@src or @href]")


def test_pruning_erases_old_calls_only(client, monkeypatch):
    with monkeypatch.context() as patch:
        then = time.time() - 40 * 86400
        patch.setattr(time, "time", lambda: then)
        client.call("something private")
    recent = client.call("red")
    assert "Erased 1 call" in calls("calls.db", "--prune", "30").stderr
    client.say(recent, "wool")
    assert [(c.call, len(c.turns)) for c in read_calls("calls.db")] == [(recent["call"], 3)]
    assert not any(b"something private" in file.read_bytes() for file in Path().iterdir())


@pytest.mark.parametrize("mistake", [["none.db"], ["--report", "stock.csv"], ["--call", "0"]])
def test_a_mistake_erases_and_overwrites_nothing(client, mistake):
    client.call("red")
    Path("stock.csv").write_text("a,b\n")
    assert calls("calls.db", *mistake, "--prune", "0").exit_code != 0
    assert (len(list(read_calls("calls.db"))), Path("stock.csv").read_text()) == (1, "a,b\n")


def test_an_empty_log_has_a_summary(client):
    assert "No calls yet" in calls("calls.db", "--report", "report.html").stdout


def test_a_file_that_is_no_log_gets_one_line_and_is_left_alone(connect, shop_path):
    client = connect()
    client.call("red")
    client.exchange.log.close()
    Path("cut.db").write_bytes(Path("calls.db").read_bytes()[:5000])
    Path("notes.txt").write_text("not a database at all")
    with closing(sqlite3.connect("calls.db")) as db:
        db.execute("pragma user_version = 99")
    causes = {
        "calls.db": "newer askwise",
        "cut.db": "malformed",
        "notes.txt": "not a database",
        str(shop_path): "not a call log",
    }
    for name, cause in causes.items():
        before, result = Path(name).read_bytes(), calls(name)
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
        assert cause in result.stderr
        with pytest.raises(ValueError, match=cause):
            connect(log=name)
        assert Path(name).read_bytes() == before
    os.mkfifo("pipe")
    with pytest.raises(ValueError, match="not a regular file"):
        connect(log="pipe")
    assert "No such file" in calls("missing.db").stderr
    assert not Path("missing.db").exists()


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("formats/*.sqlite")), ids=str)
def test_a_log_of_each_released_format_is_read_whole_and_written_to(path, connect):
    connect(log=shutil.copy(path, "old.db")).call("red")
    chose, left, new = read_calls("old.db")
    assert [(h.text, h.confidence) for h in chose.turns[1].hypotheses] == [
        ("red", 0.3),
        ("black", 0.1),
    ]
    assert (chose.whole, chose.outcome) == (True, "selected")
    assert chose.turns[-1].chosen["colour"] == "red"
    assert (left.hung_up, len(new.turns)) == (True, 2)
