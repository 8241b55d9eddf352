"""Serve, log, retrain: what unlabelled calls through the real server are worth.

python benchmarks/retraining.py [--calls 20 2000] [--logged 100000] [--dialogues N] [--jobs N]
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

from _serving import ASKWISE, Line, Server, drive
from call_log import multiply
from msgspec import json

from askwise.cli._shared import print_table
from askwise.runtime import Model
from askwise.runtime.server import read_calls
from askwise.runtime.settings import Caller, Errors, Recognizer
from askwise.trainer import evaluate, train
from askwise.trainer.corpus import learn_from_calls
from askwise.trainer.evaluation import world_of
from askwise.trainer.simulation.presets import confidences
from askwise.trainer.simulation.rehearsal import Rehearsal

# Outside the default family: a low and narrow scale of confidence, slots that differ widely,
# and terse callers who seldom put an echo right.
RECOGNIZER = Recognizer(
    substitution=0.12,
    deletion=0.1,
    insertion=0.08,
    right=confidences(0, 0.7, 0.2, 0.7),
    wrong=confidences(-1.2, 0.7, 0.2, 0.7),
    preset="phone",
    slots={
        "brand": Errors(substitution=0.35),
        "ram_size": Errors(substitution=0.03),
        "@yes": Errors(substitution=0.02, deletion=0.05),
        "@no": Errors(substitution=0.03, deletion=0.15),
    },
    nbest=3,
    recovery=0.5,
    confusion=0.5,
    product=False,
)
CALLERS = Caller(
    dont_care=0.3, altered=0.1, opening=0.2, volunteer=0.1, answer=0.95, correct=0.4, relax=0.7,
    change=0.01, patience=15,
)  # fmt: skip


def phone(caller: Rehearsal, calls: int) -> Line:
    for _ in range(calls):
        caller.redial()
        turn = json.decode((yield b"/api/calls", b""))
        while not turn["done"] and (said := caller.reply(turn["act"])) is not None:
            body = json.encode({"hypotheses": caller.mishear(said)})
            turn = json.decode((yield turn["next"].encode(), body))


def take_calls(model: Model, calls: int, folder: Path, port: int) -> Path:
    log = folder / f"{calls}.db"
    model.save(folder / "default.askwise")
    caller = Rehearsal(model.catalogue, world_of(model, RECOGNIZER, CALLERS), seed=calls)
    command = *ASKWISE, "serve", "default.askwise", "--port", port, "--log", log
    with Server(*command, folder=folder) as server:
        drive([phone(caller, calls)], [server.port])
    return log


def quality(default: Model, logs: dict[int, Path], **sizes: int | None) -> None:
    world = {"recognizer": RECOGNIZER, "callers": CALLERS}
    models = {
        "Rule, tuned on the truth": train(learner="rule", **world, **sizes),
        "Default": default,
        **{
            f"After {calls:,} calls": train(from_calls=[log], tell=print, **sizes)
            for calls, log in logs.items()
        },
        "Told the truth": train(**world, **sizes),
    }
    scores = {name: evaluate(model, **world, **sizes) for name, model in models.items()}
    rule, *_, truth = (score.penalty.mean for score in scores.values())
    print_table(
        ("Policy", "Wrong offers", "Turns", "20 x wrong + turns", "To the rule", "To the truth"),
        [
            (name, f"{1 - s.success.mean:.1%}", f"{s.turns.mean:.2f}", f"{s.penalty:.2f}",
             f"{s.penalty.mean / rule:.3f}", f"{s.penalty.mean / truth:.3f}")
            for name, s in scores.items()
        ],
    )  # fmt: skip


def scale(model: Model, log: Path, calls: int) -> None:
    """Time learning from the log, copied until it holds this many calls."""
    turns = [len(call.turns) - 1 for call in read_calls(log)]
    multiply(log, sum(turns) * (calls // len(turns) - 1))
    started = time.perf_counter()
    lessons = learn_from_calls([log], model.catalogue)
    seconds = time.perf_counter() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{lessons.lines[0]} Learning took {seconds:.0f} s, and at most {megabytes:.0f} MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, nargs="+", default=[20, 2000], help="to retrain on")
    parser.add_argument("--logged", type=int, default=100_000, help="calls to time learning from")
    parser.add_argument("--dialogues", type=int, help="to train and to score each policy on")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--port", type=int, default=0)
    options = parser.parse_args()
    default = train(dialogues=options.dialogues, jobs=options.jobs)
    with tempfile.TemporaryDirectory() as scratch:
        logs = {n: take_calls(default, n, Path(scratch), options.port) for n in options.calls}
        quality(default, logs, dialogues=options.dialogues, jobs=options.jobs)
        scale(default, logs[max(logs)], options.logged)
