"""1,000 concurrent calls over two replicas, while each is killed in turn and started again.

python benchmarks/replicas.py [MODEL]
"""

import resource
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, takewhile
from pathlib import Path

from _serving import ASKWISE, Server, drive, json_bodies, json_line, write_scripts
from msgspec import json

from askwise.cli._shared import builtin_model, print_table
from askwise.runtime import Agent, Model
from askwise.runtime.server import read_calls

LINES = 1000


def main(model: Path, folder: Path) -> None:
    bodies = json_bodies(write_scripts(Agent(Model.load(model)), 2 * LINES, words=False))
    logs = [folder / "a.db", folder / "b.db"]

    def start(log: Path, port: int) -> Server:
        return Server(*ASKWISE, "serve", model, "--port", port, "--log", log, folder=folder)

    def kill_each() -> None:
        for index, log in enumerate(logs):
            time.sleep(2)
            servers[index].process.kill()
            servers[index].worker.kill()
            servers[index].process.wait()
            servers[index] = start(log, servers[index].port)

    servers = [start(log, 0) for log in logs]
    finished: list[list[bytes]] = []
    try:
        with ThreadPoolExecutor() as pool:
            killing = pool.submit(kill_each)
            calls = takewhile(lambda _: not killing.done(), cycle(bodies))
            lines = [json_line(calls, finished.append) for _ in range(LINES)]
            _, retries = drive(lines, [server.port for server in servers])
            killing.result()
    finally:
        for server in servers:
            server.process.kill()

    answered = Counter(
        (turn["call"], number, turn["say"])
        for answers in finished
        for number, turn in enumerate(map(json.decode, answers))
    )
    logged = Counter(
        (call.call, turn.number, turn.say)
        for call in read_calls(*logs)
        for turn in call.turns + call.replaced
    )
    # A greeting that was logged as its server died belongs to a call that nobody then made.
    extra = sum(count for (_, number, _), count in (logged - answered).items() if number)
    missing = (answered - logged).total()
    print_table(
        ("Calls completed", "Turns answered", "Requests retried", "Not logged", "Logged twice"),
        [(f"{len(finished):,}", f"{answered.total():,}", f"{retries:,}", missing, extra)],
    )
    assert missing == extra == 0


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1]).resolve() if sys.argv[1:] else builtin_model(), Path(name))
