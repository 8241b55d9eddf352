"""Turns a second from one worker with the log on, beside a bare Flask route on the same server.

python benchmarks/serving.py [MODEL] [CALLS] [OTHER_ASKWISE OTHER_MODEL]

The last two name another release's `askwise` command and a model for it, to measure alongside.
"""

import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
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
            if b'<submit next="' not in document:
                break
            start = document.index(b'<submit next="') + 14
            document = yield b"/" + document[start : document.index(b'"', start)], body


def measure(server: Server, lines: list[Line]) -> tuple[float, float, float]:
    """Turns a second, the worker's CPU microseconds a turn, and the 99th percentile in ms."""
    began, cpu = time.perf_counter(), sum(server.worker.cpu_times()[:2])
    seconds, _ = drive(lines, [server.port])
    elapsed, cpu = time.perf_counter() - began, sum(server.worker.cpu_times()[:2]) - cpu
    p99 = statistics.quantiles(seconds, n=100)[-1]
    return len(seconds) / elapsed, cpu / len(seconds) * 1e6, p99 * 1e3


def main(model: Path, calls: int, other: Sequence[Path]) -> None:
    agent = Agent(Model.load(model))
    in_acts = write_scripts(agent, calls, words=False)
    in_words = write_scripts(agent, calls // 5)
    commands = {"": (*ASKWISE, "serve", model)}
    if other:
        commands[", other release"] = (other[0], "serve", other[1])

    results: dict[str, list[tuple[float, float, float]]] = {}
    with ExitStack() as stack:

        def start(*command: object) -> Server:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            return stack.enter_context(Server(*command, folder=folder))

        def run(name: str, server: Server, line: Callable[[], Line]) -> None:
            lines = [line() for _ in range(CONNECTIONS)]
            results.setdefault(name, []).append(measure(server, lines))

        bare = start(sys.executable, Path(__file__).resolve(), "--bare")
        servers = {name: start(*command, "--port", 0) for name, command in commands.items()}
        for index in range(ROUNDS):  # no call is made twice
            run("Bare Flask route", bare, partial(bare_line, iter(range(2 * calls))))
            words = in_words[index::ROUNDS]
            for name, server in servers.items():
                as_acts = iter(json_bodies(in_acts[index::ROUNDS]))
                as_json = iter(json_bodies(words[::2]))
                as_voice = iter(voice_bodies(words[1::2]))
                run(f"JSON acts{name}", server, partial(json_line, as_acts, len))
                run(f"JSON words{name}", server, partial(json_line, as_json, len))
                run(f"VoiceXML{name}", server, partial(voice_line, as_voice))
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
        count = int(sys.argv[2]) if sys.argv[2:] else 2_000
        main(path, count, [Path(name).absolute() for name in sys.argv[3:]])
