"""`train`, `evaluate` and `console`, and how every command fails."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from askwise.cli import main

ASKWISE = Path(sys.executable).with_name("askwise")


def run(*arguments, input=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)


def test_a_csv_is_trained_and_evaluated_in_json(data, tmp_path):
    table, model = data / "tables" / "cars93.csv", tmp_path / "cars"
    options = "--slots", "Type,Origin,AirBags", "--learner", "table", "--dialogues", 50_000
    trained = json.loads(run("train", table, "-o", model, *options, "--json").stdout)
    assert 45_000 < trained["dialogues"] <= 50_000
    score = json.loads(run("evaluate", model, "--dialogues", 3_000, "--json").stdout)
    assert score["dialogues"] == 3_000
    assert score["intervals"]["success"][0] < score["success"] < score["intervals"]["success"][1]


def test_models_are_compared_side_by_side(model_path, rule_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rule_model.save("old")
    shutil.copy(model_path, "new")
    lines = run("evaluate", "new", "old", "--dialogues", 500).stdout.splitlines()
    assert [line.split()[:2] for line in lines if "±" in line] == [
        ["new", "belief"],
        ["old", "rule"],
    ]


def test_evaluate_says_whose_recogniser_and_callers_it_used(model_path, rule_model, tmp_path):
    rule_model.save(old := tmp_path / "old")
    options = old, model_path, "--dialogues", 100
    assert run("evaluate", *options).stdout.splitlines()[:3] == [
        "100 simulated calls, with 95% intervals. A lower cost is better.",
        f"Recogniser: many different recognisers (“wide”), from {old}.",
        f"Callers: many different callers, from {old}.",
    ]
    given = run("evaluate", *options, "--recognizer", "phone").stdout
    assert "Recogniser: the “phone” recogniser, from --recognizer phone." in given
    (world := tmp_path / "world.toml").write_text("caller.notice = 0.4")
    given = run("evaluate", *options, "--recognizer", "paper").stdout
    assert "Callers: the plain caller, from --recognizer paper." in given
    given = run("evaluate", *options, "--callers", world).stdout
    assert f"callers (with custom settings), from {old} and --callers {world}." in given


def test_one_call_names_no_best_policy(model_path, rule_model, tmp_path):
    rule_model.save(old := tmp_path / "old")
    said = run("evaluate", old, model_path, "--dialogues", 1).stdout
    assert said.startswith("1 simulated call, too few")
    assert said.endswith("It takes at least 30 calls (--dialogues) to compare policies.\n")


def test_the_console_works_through_a_pipe(model_path):
    output = run("console", model_path, input="dell @0.3\nyes\nbye\nunread\n").stdout
    assert output.index("brand = Dell (LOW)") < output.index("brand = Dell (HIGH)")
    assert output.endswith("Goodbye.\n")


def test_the_console_can_mishear(model_path):
    options = "--recognizer", "paper", "--seed", 0
    output = run("console", model_path, *options, input="dell\n" * 8).stdout
    heard = [line for line in output.splitlines() if "heard:" in line]
    assert any("Dell @0." in line for line in heard)
    assert any(line.count("Dell") <= line.count("|") for line in heard)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate", "missing"], "missing: No such file"),
        (["console", __file__], "is not an askwise model"),
        (["train", "-o", "nowhere/model"], "is not a folder"),
        (["train", "-o", "model", "--learner", "magic"], "'magic' is not one of"),
        (["train", "-o", "model", "--jobs", "0"], "--jobs"),
        (["train", "-o", "model", "--slots", "bran"], "brand"),
        (["train", "-o", "model", "--recognizer", "fone"], "phone"),
    ],
)
def test_a_failure_is_one_clear_line(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(*arguments)
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_ctrl_c_during_training_leaves_the_previous_model(model_path, tmp_path):
    path = shutil.copy(model_path, tmp_path / "model")
    screen, terminal = pty.openpty()
    command = [ASKWISE, "train", "-o", path, "--dialogues", "100000000", "--jobs", "1"]
    training = subprocess.Popen(
        command,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        # A background job ignores Ctrl-C, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        shown = b""
        while shown.count(b"Training") < 20:
            shown += os.read(screen, 4096)
        training.send_signal(signal.SIGINT)
        assert training.wait(60) != 0
    finally:
        training.kill()
        training.wait()
    assert b"Traceback" not in os.read(screen, 65536)
    assert path.read_bytes() == model_path.read_bytes()
    assert list(tmp_path.iterdir()) == [path]


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from askwise.cli import main; main(['--help'], standalone_mode=False);"
        "assert not {'numpy', 'flask', 'numba', 'rich'} & set(sys.modules)"
    )
    assert b"Commands:" in subprocess.check_output([sys.executable, "-c", script])
