"""What the serving benchmarks share: real servers, calls to make, and a cheap way to make them."""

import random
import re
import selectors
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeAlias

import psutil
from msgspec import json, structs

from askwise.database.catalogue import Row
from askwise.runtime import Agent
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis, SystemAct

Script: TypeAlias = list[list[Hypothesis]]  # what is heard at each turn of one call
Line: TypeAlias = Generator[tuple[bytes, bytes], bytes, None]  # yields (path, body), gets answers

ASKWISE = (sys.executable, "-c", "from askwise.cli import main; main()")
LENGTH = re.compile(rb"content-length: (\d+)")


class Server:
    """A server in processes of its own. Its command prints its URL when it is ready."""

    def __init__(self, *command: object, folder: Path) -> None:
        self.process = psutil.Popen(list(map(str, command)), cwd=folder, stdout=subprocess.PIPE)
        self.port = int(re.findall(rb":(\d+)", self.process.stdout.readline())[0])
        self.worker = max(self.process.children(), key=lambda child: child.memory_info().rss)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()


def write_scripts(agent: Agent, count: int, words: bool = True) -> list[Script]:
    """Whole calls, each with its own goal, heard as 3-best lists of words or acts with mistakes.

    A turn is a pure function, so a server of the same model follows the same course.
    """
    rng, catalogue, scripts = random.Random(0), agent.model.catalogue, []

    def mishear(act: CallerAct) -> CallerAct:
        if act.type != "inform" or act.slot is None:
            return act
        return structs.replace(act, value=rng.choice(catalogue.columns[act.slot].values))

    for _ in range(count):
        row = catalogue.row(rng.randrange(len(catalogue)))
        goal = {slot.name: row[slot.name] for slot in catalogue.slots if row[slot.name]}
        turn, script = agent.start(), []
        while not turn.done:
            meant = _answer(turn.act, goal, rng)
            guesses = [meant, *([mishear(act) for act in meant] for _ in range(2))]
            wrong = rng.random() < 0.15
            top = rng.betavariate(3, 3) if wrong else rng.betavariate(6, 2)
            heard = [
                Hypothesis(text=agent.language.phrase(acts, rng), confidence=round(share, 3))
                if words
                else Hypothesis(tuple(acts), confidence=round(share, 3))
                for acts, share in zip(
                    guesses[::-1] if wrong else guesses,
                    (top, min(top, 1 - top) / 2, min(top, 1 - top) / 4),
                    strict=True,
                )
            ]
            script.append(heard)
            turn = agent.reply(turn.state, heard)
        scripts.append(script)
    return scripts


def _answer(prompt: SystemAct, goal: Row, rng: random.Random) -> list[CallerAct]:
    def inform(slot: str) -> CallerAct:
        return CallerAct("inform", slot, goal[slot])

    wrong = [c.column for c in prompt.echo if c.values and goal.get(c.column) not in c.values]
    match prompt.type:
        case "greet":
            return [inform(slot) for slot in rng.sample(list(goal), rng.randint(1, 2))]
        case "ask" | "choose" if prompt.slot in goal:
            return [inform(slot) for slot in (*wrong, prompt.slot) if slot in goal]
        case "confirm" if prompt.slot in goal:
            right = goal[prompt.slot] in prompt.constraints[0].values
            return [CallerAct("yes" if right else "no")]
        case "confirm" | "relax":
            return [CallerAct("yes")]
        case "present" if len(prompt.rows) > 1:
            return [CallerAct("select", index=1)]
    return [CallerAct("bye")]


def json_bodies(scripts: Iterable[Script]) -> list[list[bytes]]:
    return [[json.encode({"hypotheses": heard}) for heard in script] for script in scripts]


def json_line(calls: Iterator[list[bytes]], finished: Callable[[list[bytes]], object]) -> Line:
    """Make one call after another, and pass the answers of each to `finished`."""
    for bodies in calls:
        answers = [(yield b"/api/calls", b"")]
        for body in bodies:
            if b'"done":true' in answers[-1]:  # sooner than the script, with another release
                break
            start = answers[-1].index(b'"next":"') + 8
            answers.append((yield answers[-1][start : answers[-1].index(b'"', start)], body))
        finished(answers)


def drive(lines: Iterable[Line], ports: Sequence[int]) -> tuple[list[float], int]:
    """Run the lines at once until they end. Returns each request's seconds, and the retries.

    With several ports, each request goes to one at random, and again if it gets no answer.
    """
    selector, seconds, retries = selectors.DefaultSelector(), [], 0

    def send(line: Line, request: tuple[bytes, bytes], sock: socket.socket | None) -> None:
        path, body = request
        data = b"POST %b HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n" % (path, len(body))
        if sock and len(ports) > 1:
            close(sock)
            sock = None
        while sock is None:
            with suppress(ConnectionError):
                sock = socket.create_connection(("127.0.0.1", random.choice(ports)))
                selector.register(sock, selectors.EVENT_READ, [])
        selector.get_key(sock).data[:] = line, request, time.perf_counter(), b""
        with suppress(ConnectionError):
            sock.sendall(data + body)

    def close(sock: socket.socket) -> None:
        selector.unregister(sock)
        sock.close()

    for line in lines:
        if request := next(line, None):  # there may be fewer calls than lines
            send(line, request, None)
    while selector.get_map():
        for key, _ in selector.select():
            sock, (line, request, began, data) = key.fileobj, key.data
            chunk = b""
            with suppress(ConnectionError):
                chunk = sock.recv(65536)
            if not chunk:
                retries += 1
                close(sock)
                send(line, request, None)
                continue
            key.data[3] = data = data + chunk
            head, blank, body = data.partition(b"\r\n\r\n")
            if not blank or len(body) < int(LENGTH.findall(head)[0]):
                continue
            assert head.startswith(b"HTTP/1.1 200"), data
            seconds.append(time.perf_counter() - began)
            try:
                send(line, line.send(body), sock)
            except StopIteration:
                close(sock)
    return seconds, retries
