import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from askwise.cli import main
from askwise.runtime import Agent
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis
from askwise.runtime.server import CallLog, Exchange
from askwise.trainer import corpus
from askwise.trainer.corpus.dialogues import CallerLabel, SystemLabel, symbol

LINE = '{"turns": [{"system": [{"type": "greet"}], "caller": [{"type": "bye"}]}]}'


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_every_corpus_is_read_whole_and_survives_json_lines(corpora, tmp_path):
    for name, count in {"dstc2-train": 1612, "dstc3-seed": 11, "sgd-sample": 963}.items():
        dialogues = corpus.read_dialogues(corpora / name)
        assert len(dialogues) == count
        turns = [turn for dialogue in dialogues for turn in dialogue.turns]
        assert "other" not in {act.type for turn in turns for act in turn.system + turn.caller}
        corpus.write_dialogues(dialogues, tmp_path / "all.jsonl")
        assert corpus.read_dialogues(tmp_path / "all.jsonl") == dialogues


def test_dstc_offers_answers_and_dont_care(dstc2):
    call = next(d for d in dstc2[0] + dstc2[1] if d.id == "voip-d0341706f2-20130329_052605")
    assert [symbol(turn.system) for turn in call.turns[:3]] == ["greet", "present", "answer"]
    indifferent = [t for d in dstc2[0] for t in d.turns if symbol(t.caller) == "dontcare"]
    assert {turn.caller[0].slot for turn in indifferent} >= {"area", "food", "pricerange"}


def test_a_call_log_is_a_source(make_model, tmp_path):
    stock = "name,colour,size\n" + "".join(
        f"hat {n},{['red', 'blue'][n % 2]},{['small', 'large', 'huge'][n % 3]}\n" for n in range(60)
    )
    log = CallLog(tmp_path / "calls.db")
    exchange = Exchange(Agent(make_model(stock)), "s" * 32, log)
    red = Hypothesis((CallerAct("inform", "colour", "red"),), confidence=0.9)
    exchange.reply(exchange.reply(exchange.start().ticket, [red]).ticket, [])
    log.close()
    (call,) = corpus.read_dialogues(tmp_path / "calls.db")
    assert call.turns[0].system == (SystemLabel("greet"),)
    assert [turn.caller for turn in call.turns] == [(CallerLabel("inform", "colour", "red"),), ()]
    with pytest.raises(ValueError, match="--from-calls"):
        corpus.calibrate([call])


@pytest.mark.parametrize("damage", ["truncate", "remove", "drop a turn"])
def test_a_malformed_call_is_reported_with_its_file(corpora, tmp_path, damage):
    folder = shutil.copytree(corpora / "dstc3-seed", tmp_path / "calls")
    label = sorted(folder.rglob("label.json"))[3]
    content = json.loads(label.read_text())
    content["turns"].pop()
    label.write_text(json.dumps(content)[: 100 if damage == "truncate" else None])
    if damage == "remove":
        label.unlink()
    result = run("corpus", "fit", folder, "-o", tmp_path / "model.json")
    assert result.exit_code == 1
    assert str(label) in result.stderr and result.stderr.count("\n") == 1
    assert not (tmp_path / "model.json").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{LINE}\n{LINE.replace('bye', 'farewell')}", "line 2.*farewell"),
        ('{"version": 99, "something": "new"}', "newer askwise"),
        ('{"version": 99, "turns": []}', "newer askwise"),
        ("\n", "no dialogues"),
    ],
)
def test_bad_json_lines(tmp_path, text, cause):
    (tmp_path / "calls.jsonl").write_text(text)
    with pytest.raises(ValueError, match=f"calls.jsonl.*{cause}"):
        corpus.read_dialogues(tmp_path / "calls.jsonl")


def test_reading_a_corpus_does_not_import_the_compiler():
    script = "import sys, askwise.trainer.corpus; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_the_commands_work_on_one_dialogue_saved_by_windows(tmp_path):
    calls, model, out = tmp_path / "calls.jsonl", tmp_path / "model.json", tmp_path / "out.jsonl"
    calls.write_text(f"{LINE}\r\n\r\n", encoding="utf-8-sig")
    assert run("corpus", "fit", calls, "-o", model, "--report", tmp_path / "a.html").exit_code == 0
    assert "one kind of caller" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert run("corpus", "simulate", model, "-n", 5, "-o", out).exit_code == 0
    assert json.loads(run("corpus", "score", model, out, "--json").stdout)["dialogues"] == 5
    distance = json.loads(run("corpus", "compare", calls, out, "--json").stdout)
    assert distance.keys() == {"d_sys", "d_usr"}
    assert "given twice" in run("corpus", "fit", calls, "-o", calls).stderr
    with pytest.raises(ValueError, match="not written by `askwise calibrate`"):
        corpus.load_recognizer(model)


@pytest.mark.parametrize(("kinds", "told"), [(1, "only one kind"), (2, "Nothing stands out")])
def test_kinds_that_are_alike_are_said_to_be(tmp_path, kinds, told):
    (calls := tmp_path / "calls.jsonl").write_text(f"{LINE}\n" * 20)
    options = "--kinds", kinds, "-o", tmp_path / "model.json", "--report", tmp_path / "a.html"
    assert told in run("corpus", "fit", calls, *options).stdout
    assert told in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_an_output_destroys_no_call_log_and_no_link(tmp_path):
    calls, log, link = tmp_path / "calls.jsonl", tmp_path / "calls.db", tmp_path / "link.jsonl"
    calls.write_text(LINE)
    CallLog(log).close()
    before = log.read_bytes()
    assert "will not be replaced" in run("corpus", "convert", calls, "-o", log).stderr
    assert log.read_bytes() == before
    link.symlink_to(tmp_path / "out.jsonl")
    assert run("corpus", "convert", calls, "-o", link).exit_code == 0
    assert link.is_symlink() and len(corpus.read_dialogues(tmp_path / "out.jsonl")) == 1


def test_a_call_that_spans_replicas_is_one_dialogue_and_stays_private(agent, tmp_path):
    logs = [CallLog(tmp_path / f"{name}.db") for name in "ab"]
    replicas = [Exchange(agent, "s" * 32, log) for log in logs]
    reply = replicas[0].start()
    for number, text in enumerate(["a Dell", "a laptop", "16 gigs of memory"], 1):
        reply = replicas[number % 2].reply(reply.ticket, [Hypothesis(text=text)])
    for log in logs:
        log.close()
    run("corpus", "convert", *(log.path for log in logs), "-o", out := tmp_path / "calls.jsonl")
    assert [len(call.turns) for call in corpus.read_dialogues(out)] == [3]
    assert out.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("command", [("corpus", "convert"), ("corpus", "fit"), ("calibrate",)])
def test_no_output_replaces_a_table(tmp_path, command):
    (calls := tmp_path / "calls.jsonl").write_text(LINE)
    (table := tmp_path / "stock.csv").write_text("a,b\n")
    assert "will not be replaced" in run(*command, calls, "-o", table).stderr
    assert table.read_text() == "a,b\n"
