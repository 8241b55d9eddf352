"""How soon every worker serves a restocked model, and how long turns take meanwhile.

python benchmarks/reloading.py [ROWS] [WORKERS]
"""

import json
import random
import sys
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from _serving import ASKWISE, Server

from askwise.cli._shared import print_table
from askwise.runtime.restock import restock
from askwise.trainer import train

COLOURS = ("red", "green", "blue", "black", "white", "grey")
KINDS = ("chair", "table", "lamp", "shelf", "sofa", "desk", "bed")
TURN = json.dumps(
    {"hypotheses": [{"acts": [{"type": "inform", "slot": "colour", "value": "red"}]}]}
)


def write_table(path: Path, rows: int) -> Path:
    rng = random.Random(0)
    lines = [
        f"Oslo {row},{rng.choice(COLOURS)},{rng.choice(KINDS)},${rng.randrange(20, 2000)}"
        for row in range(rows)
    ]
    path.write_text("\n".join(["name,colour,kind,price", *lines]))
    return path


def main(folder: Path, rows: int = 100_000, workers: int = 2) -> None:
    path = folder / "shop.askwise"
    model = train(write_table(folder / "old.csv", rows), learner="rule", dialogues=200)
    model.save(path)
    restocked = restock(model, write_table(folder / "new.csv", rows + 1))

    options = "--port", 0, "--workers", workers
    with Server(*ASKWISE, "serve", path, *options, folder=folder) as server:

        def post(url: str, body: str = "") -> Any:
            """On a new connection, so that it may reach any worker."""
            with closing(HTTPConnection("127.0.0.1", server.port)) as line:
                line.request("POST", url, body)
                return json.load(line.getresponse())

        def timed_turn() -> tuple[float, bool]:
            """Its seconds, and whether the old rows answered it."""
            began = time.perf_counter()
            turn = post(greeting["next"], TURN)
            return time.perf_counter() - began, turn["rows"] == rows

        greeting = post("/api/calls")
        before = [timed_turn()[0] for _ in range(200)][50:]
        restocked.save(path)
        saved = last_old = time.perf_counter()
        during = []
        while time.perf_counter() < last_old + 1:
            seconds, old = timed_turn()
            during.append(seconds)
            last_old = time.perf_counter() if old else last_old

    print_table(
        ("Rows", "Seconds to switch", "Slowest turn before, ms", "Slowest turn meanwhile, ms"),
        [(rows, f"{last_old - saved:.1f}", round(max(before) * 1e3), round(max(during) * 1e3))],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), *map(int, sys.argv[1:]))
