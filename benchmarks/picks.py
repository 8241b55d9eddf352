"""Picks against a webhook that refuses, hangs and dies, while the server is killed twice.

python benchmarks/picks.py [MODEL] [PICKS] [WORKERS] [HANG_SECONDS]
"""

import json
import random
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import psutil
from _serving import ASKWISE, Server
from standardwebhooks.webhooks import Webhook

from askwise.cli._shared import builtin_model, print_table
from askwise.runtime import Model

CALLERS = 8  # at once
PATIENCE = 900  # seconds for the last pick to arrive


class Shop:
    """A webhook. Three in ten of its first answers are bad, and it can be switched off."""

    def __init__(self, hang: float) -> None:
        self.hang = hang
        self.signer: Webhook | None = None
        self.ids: dict[str, set[str]] = defaultdict(set)  # by call, of every post
        self.taken: dict[str, dict[str, Any]] = {}  # by call
        self.posts = 0
        self.port = 0
        self._random = random.Random(0)
        self.switch_on()

    def switch_on(self) -> None:
        shop = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"]))
                if status := shop.receive(body, dict(self.headers)):
                    with suppress(ConnectionError):
                        self.send_response(status)
                        self.end_headers()

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def switch_off(self) -> None:
        self._server.shutdown()
        self._server.socket.close()

    def receive(self, body: bytes, headers: dict[str, str]) -> int | None:
        """The status to answer with, or None to close the line without one."""
        if not body or self.signer is None:  # the sender was killed in mid-post
            return None
        pick = self.signer.verify(body, headers)
        first = pick["call"] not in self.ids
        self.posts += 1
        self.ids[pick["call"]].add(headers["Webhook-Id"])
        mood = self._random.choice(["refuse", "hang", "die", *["take"] * 7]) if first else "take"
        if mood == "take":
            self.taken[pick["call"]] = pick
            return 204
        time.sleep(self.hang if mood == "hang" else 0)
        return 500 if mood == "refuse" else None


class Callers:
    """Each asks for a row by name. Every sixth takes the pick back when it is read back."""

    def __init__(self, model: Model, port: int) -> None:
        self._names = next(c for c in model.catalogue.columns.values() if c.role == "name")
        self._port = port
        self.told: dict[str, tuple[str, str]] = {}  # by call: the row's name, and the number
        self.took_back: set[str] = set()
        self.slowest = 0.0

    def call(self, index: int) -> None:
        column, number = self._names.name, f"+1555{index:07}"
        name = self._names.values[index % len(self._names.values)]
        turn = self._post("/api/calls", {"caller": number})
        turn = self._say(turn, {"type": "inform", "slot": column, "value": name})
        while turn["act"].get("value") != "select":
            kinds = {"present": "select", "confirm": "yes"}
            turn = self._say(turn, {"type": kinds.get(turn["act"]["type"], "show"), "index": 1})
        if index % 6 == 5:
            self._say(self._say(turn, {"type": "no"}), {"type": "bye"})
            self.took_back.add(turn["call"])
        else:
            assert self._say(turn, {"type": "yes"})["act"]["note"] == "passed_on"
            self.told[turn["call"]] = name, number

    def agrees_with(self, pick: dict[str, Any]) -> bool:
        return self.told.get(pick["call"]) == (pick["row"][self._names.name], pick["caller"])

    def _say(self, turn: dict[str, Any], act: dict[str, Any]) -> Any:
        return self._post(turn["next"], {"hypotheses": [{"acts": [act]}]})

    def _post(self, path: str, body: object) -> Any:
        """As a client should: send the same again until there is an answer."""
        while True:
            began = time.perf_counter()
            line = HTTPConnection("127.0.0.1", self._port)
            with closing(line), suppress(OSError, HTTPException):
                line.request("POST", path, json.dumps(body))
                answer = json.load(line.getresponse())
                self.slowest = max(self.slowest, time.perf_counter() - began)
                return answer
            time.sleep(0.05)


def main(model: Path, folder: Path, picks: int = 500, workers: int = 2, hang: int = 20) -> None:
    shop = Shop(hang)

    def start(port: int) -> Server:
        webhook = f"http://127.0.0.1:{shop.port}/"
        options = "--port", port, "--workers", workers, "--webhook", webhook
        return Server(*ASKWISE, "serve", model, *options, folder=folder)

    def kill(server: Server) -> None:
        for process in (server.process, *server.process.children()):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.process.wait()

    server = start(0)
    shop.signer = Webhook((folder / ".askwise-webhook-secret").read_text().strip())
    callers = Callers(Model.load(model), server.port)
    try:
        with ThreadPoolExecutor(CALLERS) as pool:
            calls = [pool.submit(callers.call, index) for index in range(picks * 6 // 5)]
            calls[len(calls) // 5].result()
            kill(server)
            server = start(server.port)
            calls[len(calls) * 2 // 5].result()
            shop.switch_off()
            calls[len(calls) * 3 // 5].result()
            kill(server)
            server = start(server.port)
            shop.switch_on()
            for call in calls:
                call.result()
        ended = time.monotonic()
        while callers.told.keys() - shop.taken.keys() and time.monotonic() < ended + PATIENCE:
            time.sleep(0.1)
    finally:
        kill(server)

    faults = {
        "Lost": len(callers.told.keys() - shop.taken.keys()),
        "Wrong": sum(not callers.agrees_with(pick) for pick in shop.taken.values()),
        "Under two IDs": sum(len(ids) > 1 for ids in shop.ids.values()),
        "Posted though taken back": len(callers.took_back & shop.ids.keys()),
    }
    counts = {
        "Picks": len(callers.told),
        "Taken back": len(callers.took_back),
        "Posts received": shop.posts,
        "Seconds from the last call to the last pick": round(time.monotonic() - ended),
        "Slowest turn, ms": round(callers.slowest * 1000),
    }
    print_table(("", "Count"), (counts | faults).items())
    assert not any(faults.values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        path = Path(sys.argv[1]).resolve() if sys.argv[1:] else builtin_model()
        main(path, Path(name), *map(int, sys.argv[2:]))
