"""Every command and route, on an input of the usual size and on ones ten and a hundred times it.

    python benchmarks/commands.py

The size is a table's rows, a log's calls and a corpus's dialogues. Code is compiled beforehand.
"""

import json
import subprocess
import tempfile
import time
from collections import defaultdict
from http.client import HTTPConnection
from pathlib import Path

from _serving import ASKWISE, Server, drive, json_bodies, json_line, write_scripts
from tables import stock, write

from askwise.cli._shared import print_table
from askwise.runtime import Agent, Model

SIZES = 350, 3_500, 35_000
COMMANDS = [
    "inspect stock.csv",
    "init stock.csv --force",
    "train stock.csv -o model",
    "restock model stock.csv",
    "evaluate model",
    "evaluate model --report report.html",
    "console model",
    "serve",
    "calls calls.db --report calls.html",
    "train stock.csv --from-calls calls.db -o retrained",
    "corpus convert calls.db -o calls.jsonl",
    "corpus fit calls.jsonl -o callers.json",
    "corpus score callers.json calls.jsonl",
    "corpus simulate callers.json -n {size} -o simulated.jsonl",
    "corpus compare calls.jsonl simulated.jsonl",
    "calibrate labelled.jsonl -o recognizer.json",
]


def run(command: str, folder: Path) -> float:
    began = time.perf_counter()
    subprocess.run(
        [*ASKWISE, *command.split()], cwd=folder, input=b"", capture_output=True, check=True
    )
    return time.perf_counter() - began


def serve(folder: Path, calls: int) -> dict[str, float]:
    """Time the start, `dial` and each route, and leave a log of so many calls."""
    bodies = json_bodies(write_scripts(Agent(Model.load(folder / "model")), calls))
    began = time.perf_counter()
    with Server(*ASKWISE, "serve", "model", "--port", 0, folder=folder) as server:
        times = {"serve, until it is ready": time.perf_counter() - began}
        line = HTTPConnection("127.0.0.1", server.port)
        line.request("GET", "/voice")
        grammar = line.getresponse().read().decode().partition('<grammar src="')[2].split('"')[0]
        for route in ("/", "/health", "/openapi.json", "/voice", f"/{grammar}"):
            began = time.perf_counter()
            for _ in range(20):
                line.request("GET", route)
                line.getresponse().read()
            times[f"GET {route.replace(grammar, 'the grammar')}"] = (
                time.perf_counter() - began
            ) / 20
        seconds, _ = drive([json_line(iter(bodies), len)], [server.port])
        times["POST a turn"] = sum(seconds) / len(seconds)
        times["dial"] = run(f"dial http://127.0.0.1:{server.port}/voice", folder)
    return times


def label(folder: Path) -> None:
    """Pass the logged calls off as labelled ones, for `calibrate` to read."""
    with (folder / "calls.jsonl").open() as lines:
        labelled = [json.dumps(json.loads(line) | {"labelled": True}) for line in lines]
    (folder / "labelled.jsonl").write_text("\n".join(labelled))


def main() -> None:
    times = defaultdict(list)
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            write((folder := Path(name)) / "stock.csv", stock(size, 40))
            for command in COMMANDS:
                if command.startswith("calibrate"):
                    label(folder)
                if command == "serve":
                    timed = serve(folder, size)
                else:
                    timed = {command: run(command.format(size=size), folder)}
                for job, seconds in timed.items():
                    times[job].append(f"{seconds:.2g}" if seconds < 1 else f"{seconds:.1f}")
    print_table(["Seconds", *(f"{size:,}" for size in SIZES)], [[k, *v] for k, v in times.items()])


if __name__ == "__main__":
    main()
