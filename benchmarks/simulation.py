"""Simulated dialogues a second, and how long the commands take, on the built-in computers.

    python benchmarks/simulation.py ["PEER COMMAND WITH {n}"]

The peer is any shell command that simulates {n} dialogues. Its start-up is taken out by running it
at two sizes.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from askwise.cli._shared import print_table
from askwise.runtime import Model
from askwise.trainer.evaluation import score, world_of
from askwise.trainer.simulation.runner import running

ASKWISE = str(Path(sys.executable).with_name("askwise"))
DIALOGUES = {"table": 1_000_000, "rule": 150_000, "belief": 50_000}


def rate(path: Path, dialogues: int, jobs: int, rounds: int = 3) -> float:
    model, seconds = Model.load(path), []
    with running(world_of(model), jobs) as runner:
        score(runner, model.policy, 2)
        for _ in range(rounds):
            began = time.perf_counter()
            score(runner, model.policy, dialogues)
            seconds.append(time.perf_counter() - began)
    return dialogues / min(seconds)


def rate_without_jit(path: Path, dialogues: int) -> float:
    command = [sys.executable, __file__, "--rate", path, str(dialogues)]
    return float(subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}))


def timed(command: str, **environment: str) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    began, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(
        command, shell=True, stdin=quiet, stdout=quiet, env=os.environ | environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def main(folder: Path, peer: str | None) -> None:
    rows = []
    for learner in DIALOGUES:
        command = f"{ASKWISE} train --learner {learner} -o {folder / learner}"
        cache = {"NUMBA_CACHE_DIR": str(folder / f"cache-{learner}")}
        (cold, most), (warm, usual) = timed(command, **cache), timed(command, **cache)
        rows.append(
            [
                f"train --learner {learner}",
                f"{warm:.1f}",
                f"{cold:.1f}",
                f"{usual:.0f}",
                f"{most:.0f}",
            ]
        )
    for command in (f"console {folder / 'belief'}", f"evaluate {folder / 'belief'}", "--help"):
        seconds, megabytes = min(timed(f"{ASKWISE} {command}", **cache) for _ in range(3))
        rows.append([command.split()[0], f"{seconds:.2f}", "", f"{megabytes:.0f}", ""])
    imports = min(timed(f"{sys.executable} -c 'import numpy, flask'") for _ in range(3))
    rows.append(["(import numpy, flask)", f"{imports[0]:.2f}", "", "", ""])
    print_table(["Command", "Seconds", "First time", "MB", "First time"], rows)

    theirs = None
    if peer:
        theirs = 200 / (timed(peer.format(n=220))[0] - timed(peer.format(n=20))[0])
        print(f"The peer simulates {theirs:.1f} dialogues a second.")
    rows = []
    for learner, dialogues in DIALOGUES.items():
        one, two = (rate(folder / learner, dialogues, jobs) for jobs in (1, 2))
        plain = rate_without_jit(folder / learner, dialogues // 2_000)
        ratios = f"{two / one:.2f}", f"{one / plain:,.0f}", f"{one / theirs:,.0f}" if theirs else ""
        rows.append([learner, f"{one:,.0f}", f"{two:,.0f}", *ratios])
    print_table(["Policy", "One core", "Two", "Two / one", "To JIT off", "To the peer"], rows)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--rate"]:
        print(rate(Path(sys.argv[2]), int(sys.argv[3]), jobs=1, rounds=1))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch), *sys.argv[1:2] or [None])
