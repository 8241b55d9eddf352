import os
import resource
import shutil
import sqlite3
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
from click.testing import CliRunner

from askwise.cli import main
from askwise.runtime import sqlite_files
from askwise.runtime.server import read_calls, summarize_calls

# SQLite would mistake a renamed file for the one that this process has open, so another reads it.
COUNT = """import sqlite3, sys
print(*sqlite3.connect(sys.argv[1]).execute("select count(*) from turns").fetchone())"""


def calls(*arguments):
    return CliRunner().invoke(main, ["calls", *arguments])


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


def test_a_locked_log_drops_no_call_and_loses_no_turn(client, caplog, wait_until):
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


def test_a_full_disk_drops_no_call_and_loses_no_turn(client, caplog, wait_until):
    turn = client.call("red")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        client.say(client.say(turn, "wool"), "10")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "held in memory" in caplog.text
    wait_until(lambda: summarize_calls("calls.db").turns == 3)


def test_a_renamed_log_keeps_its_turns_and_a_new_one_begins(connect, wait_until):
    workers = [connect(), connect()]
    turns = [worker.call("red") for worker in workers]
    with closing(sqlite3.connect("calls.db")) as reader:
        reader.execute("begin")
        reader.execute("select * from turns").fetchall()
        turns = [worker.say(turn, "wool") for worker, turn in zip(workers, turns, strict=True)]
        Path("calls.db").rename("old.db")
        workers.append(connect())
        for worker in workers:
            worker.call("blue")
    wait_until(lambda: subprocess.check_output([sys.executable, "-c", COUNT, "old.db"]) == b"6\n")
    assert summarize_calls("calls.db").turns == 3
    assert {worker.health()["log"] for worker in workers} == {"ok"}


def test_rotating_under_load_loses_no_turn(connect):
    workers = [connect(), connect()]
    with ThreadPoolExecutor() as pool:
        busy = [pool.submit(lambda w=w: [w.call("red") for _ in range(40)]) for w in workers]
        for number in count():
            if all(future.done() for future in busy):
                break
            with suppress(FileNotFoundError):
                Path("calls.db").rename(f"calls{number}.db")
            time.sleep(0.03)
    for worker in workers:
        worker.http.application.close()
    logs = [log for log in Path().glob("*.db") if log.stat().st_size]
    assert [len(call.turns) for call in read_calls(*logs)] == [2] * 80


def test_turns_reach_the_disk_while_a_reader_holds_the_log(client, monkeypatch, wait_until):
    turn, synced = client.call("red"), []
    with closing(sqlite3.connect("calls.db")) as reader:
        reader.execute("begin")
        reader.execute("select * from turns").fetchall()
        monkeypatch.setattr(os, "fsync", lambda file: synced.append(os.fstat(file).st_ino))
        client.say(turn, "wool")
        wait_until(lambda: Path("calls.db-wal").stat().st_ino in synced)


def test_pruning_leaves_no_copy_that_another_writer_left(client, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: 1e9)
        client.call("something private")
    client.call("red")
    with closing(sqlite3.connect("calls.db")) as db:
        db.executescript(
            "pragma secure_delete = off; create table copy as select * from turns; drop table copy"
        )
    calls("--prune", "30")
    assert not any(b"something private" in file.read_bytes() for file in Path().iterdir())


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\my shop.db"), "file:////server/share/my%20shop.db"),
        (PureWindowsPath(r"C:\shop\a?#.db"), "file:///C:/shop/a%3F%23.db"),
        (PurePosixPath("/srv/100%.db"), "file:///srv/100%25.db"),
    ],
)
def test_a_file_has_a_uri_that_sqlite_takes(path, uri):
    assert sqlite_files.uri(path) == uri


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
    before = list(read_calls(shutil.copy(path, "old.db")))
    assert calls("old.db", "--report", "old.html").exit_code == 0
    connect(log="old.db").call("red")
    chose, left, new = read_calls("old.db")
    assert [chose, left] == before
    assert summarize_calls("old.db").glossary.name == "name"
    assert [(h.text, h.confidence) for h in chose.turns[1].hypotheses] == [
        ("red", 0.3),
        ("black", 0.1),
    ]
    assert (chose.whole, chose.outcome) == (True, "selected")
    assert chose.turns[-1].chosen["colour"] == "red"
    assert (left.hung_up, len(new.turns)) == (True, 2)
