"""Turns a second from one worker with the log on, beside a bare Flask route on the same server.

python benchmarks/serving.py [MODEL] [CALLS]
"""

import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from _serving import ASKWISE, Line, Script, Server, drive, json_bodies, json_line, write_scripts
from flask import Flask
from granian import Granian

from askwise.cli._shared import builtin_model, print_table
from askwise.runtime import Agent, Model

CONNECTIONS = 16
ROUNDS = 5


def bare_app(port: int) -> Flask:
    print(f"http://127.0.0.1:{port}", flush=True)
    app = Flask("bare")
    app.post("/")(lambda: "ok")
    return app


def serve_bare() -> None:
    """granian at its fastest for a Flask app: one thread, and no gateway of ours."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {"interface": "wsgi", "blocking_threads": 1, "runtime_mode": "st"}
    server = Granian("bare", port=port, log_level="error", **options)
    server.serve(target_loader=partial(bare_app, port), wrap_loader=False)


def bare_line(requests: Iterator[int]) -> Line:
    for _ in requests:
        yield b"/", b""


def voice_bodies(scripts: Iterable[Script]) -> list[list[bytes]]:
    def form(script: Script) -> Iterator[bytes]:
        for heard in script:
            nbest = "\n".join(f"{entry.confidence}\tvoice\t{entry.text}\t" for entry in heard)
            yield urlencode({"event": "", "nbest": nbest}).encode()

    return [list(form(script)) for script in scripts]


def voice_line(calls: Iterator[list[bytes]]) -> Line:
    for bodies in calls:
        document = yield b"/voice", b""
        for body in bodies:
            start = document.index(b'<submit next="') + 14
            document = yield b"/" + document[start : document.index(b'"', start)], body
        assert b"<submit" not in document, document


def measure(server: Server, lines: list[Line]) -> tuple[float, float, float]:
    """Turns a second, the worker's CPU microseconds a turn, and the 99th percentile in ms."""
    began, cpu = time.perf_counter(), sum(server.worker.cpu_times()[:2])
    seconds, _ = drive(lines, [server.port])
    elapsed, cpu = time.perf_counter() - began, sum(server.worker.cpu_times()[:2]) - cpu
    p99 = statistics.quantiles(seconds, n=100)[-1]
    return len(seconds) / elapsed, cpu / len(seconds) * 1e6, p99 * 1e3


def main(model: Path, calls: int) -> None:
    scripts = write_scripts(Agent(Model.load(model)), calls)
    results: dict[str, list[tuple[float, float, float]]] = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(sys.executable, Path(__file__).resolve(), "--bare", folder=Path(folder)) as bare,
        Server(*ASKWISE, "serve", model, "--port", 0, folder=Path(folder)) as askwise,
    ):
        for index in range(0, 2 * ROUNDS, 2):  # no call is made twice
            requests = iter(range(2 * calls))
            as_json = iter(json_bodies(scripts[index :: 2 * ROUNDS]))
            as_voice = iter(voice_bodies(scripts[index + 1 :: 2 * ROUNDS]))
            for name, server, lines in (
                ("Bare Flask route", bare, [bare_line(requests) for _ in range(CONNECTIONS)]),
                ("JSON", askwise, [json_line(as_json, len) for _ in range(CONNECTIONS)]),
                ("VoiceXML", askwise, [voice_line(as_voice) for _ in range(CONNECTIONS)]),
            ):
                results.setdefault(name, []).append(measure(server, lines))
    medians = {
        name: [*map(statistics.median, zip(*rounds, strict=True))]
        for name, rounds in results.items()
    }
    bare_rate = medians["Bare Flask route"][0]
    print_table(
        ("Route", "Turns a second", "Of bare", "CPU µs a turn", "p99 ms"),
        [
            (name, f"{rate:,.0f}", f"{rate / bare_rate:.0%}", f"{cpu:.0f}", f"{p99:.1f}")
            for name, (rate, cpu, p99) in medians.items()
        ],
    )


if __name__ == "__main__":
    if sys.argv[1:] == ["--bare"]:
        serve_bare()
    else:
        path = Path(sys.argv[1]).resolve() if sys.argv[1:] else builtin_model()
        main(path, int(sys.argv[2]) if sys.argv[2:] else 10_000)
