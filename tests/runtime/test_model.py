"""The model file."""

import dataclasses
import resource
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from askwise.runtime import Agent, Hypothesis, Model


def change(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


@pytest.fixture
def copy(model_path, tmp_path):
    return shutil.copy(model_path, tmp_path / "copy.askwise")


def test_a_model_comes_back_as_it_was_saved(each_model, tmp_path):
    each_model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    assert (loaded.fingerprint, loaded.task) == (each_model.fingerprint, each_model.task)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_any_sqlite_tool_can_read_the_catalogue(model_path):
    with closing(sqlite3.connect(model_path)) as db:
        assert db.execute("select count(*) from catalogue").fetchone() == (350,)


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("formats/*.sqlite")), ids=str)
def test_a_model_of_each_released_format_holds_a_call(path):
    agent = Agent(Model.load(path))
    turn = agent.reply(agent.start().state, [Hypothesis(text="a red one")])
    while turn.act.type != "present":
        answer = "any" if turn.act.type == "ask" else "yes"
        turn = agent.reply(turn.state, [Hypothesis(text=answer)])
    assert {row["colour"] for row in turn.act.rows} == {"red"}


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.999])
def test_a_truncated_file_is_refused(copy, kept):
    data = copy.read_bytes()
    copy.write_bytes(data[: int(len(data) * kept)])
    with pytest.raises(ValueError, match=r"copy\.askwise is truncated or damaged"):
        Model.load(copy)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("pragma user_version = 99", "from a newer askwise"),
        ("pragma application_id = 0", "not an askwise model"),
        ("delete from about", "damaged"),
        ("update policy set npy = (select npy from policy where name = 'order')", "damaged"),
    ],
)
def test_a_newer_foreign_or_damaged_file_is_refused(copy, statement, message):
    change(copy, statement)
    with pytest.raises(ValueError, match=message):
        Model.load(copy)


def test_a_file_of_another_kind_is_not_overwritten(model, tmp_path):
    (table := tmp_path / "stock.csv").write_text("a,b\n")
    with pytest.raises(ValueError, match="will not be overwritten"):
        model.save(table)
    assert table.read_text() == "a,b\n"


def test_a_save_that_fails_leaves_the_previous_model(model, copy):
    before = copy.read_bytes()
    with pytest.raises(AttributeError):
        dataclasses.replace(model, catalogue=None).save(copy)
    assert copy.read_bytes() == before
    assert list(copy.parent.iterdir()) == [copy]


def test_a_full_disk_is_named_and_leaves_the_previous_model(model, copy):
    before = copy.read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError) as failure:
            model.save(copy)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert failure.value.filename == str(copy)
    assert copy.read_bytes() == before
    assert list(copy.parent.iterdir()) == [copy]


def test_a_save_sweeps_up_after_one_that_was_killed_and_keeps_the_mode(model, copy):
    copy.with_name(f".{copy.name}.0badf00d.part").write_bytes(b"half")
    copy.chmod(0o640)
    model.save(copy)
    assert list(copy.parent.iterdir()) == [copy]
    assert copy.stat().st_mode & 0o777 == 0o640
