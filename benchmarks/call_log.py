"""A worker's memory over 50,000 turns, and the time to read a log of a million.

python benchmarks/call_log.py [MODEL]
"""

import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

from _serving import ASKWISE, Server, drive, json_bodies, json_line, write_scripts

from askwise.cli._shared import builtin_model, print_table
from askwise.runtime import Agent, Model
from askwise.runtime.server import read_calls

STEP = 10_000  # turns between looks at the worker's memory


def serve(model: Path, folder: Path) -> None:
    bodies = json_bodies(write_scripts(Agent(Model.load(model)), 2000, words=False))
    calls, turns, rows = cycle(bodies), 0, []
    with Server(*ASKWISE, "serve", model, "--port", 0, folder=folder) as server:
        while turns < 5 * STEP:
            batch = islice(calls, STEP * len(bodies) // sum(len(call) + 1 for call in bodies) + 50)
            turns += len(drive([json_line(batch, len) for _ in range(16)], [server.port])[0])
            rows.append((f"{turns:,}", f"{server.worker.memory_info().rss / 1e6:.0f}"))
    print_table(("Turns served", "Worker's MB"), rows)


def multiply(log: Path, turns: int) -> None:
    """Copy the logged calls under new ids, until the log holds this many caller turns."""
    with closing(sqlite3.connect(log)) as db, db:
        rows, callers = db.execute("select count(*), sum(number > 0) from turns").fetchone()
        rest = ", ".join(
            name for _, name, *_ in db.execute("pragma table_info(turns)").fetchall()[1:]
        )
        for copy in range(turns // callers):
            rename = f"select 'f{copy:03x}' || call, {rest} from turns where rowid <= {rows}"
            db.execute(f"insert into turns {rename}")


def read(log: Path) -> None:
    began = time.perf_counter()
    summary = json.loads(subprocess.check_output([*ASKWISE, "calls", log, "--json"]))
    summarised = time.perf_counter()
    calls = sum(1 for _ in islice(read_calls(log), 100_000))
    print_table(
        ("Job", "Size", "Seconds"),
        [
            ("askwise calls", f"{summary['turns']:,} caller turns", f"{summarised - began:.1f}"),
            ("read_calls", f"{calls:,} calls", f"{time.perf_counter() - summarised:.1f}"),
        ],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        serve(Path(sys.argv[1]).resolve() if sys.argv[1:] else builtin_model(), Path(name))
        multiply(Path(name, "calls.db"), 1_000_000)
        read(Path(name, "calls.db"))
