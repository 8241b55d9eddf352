"""Running an app on granian: claim the port, start the workers, and leave none behind."""

import atexit
import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from flask import Flask
from granian import Granian
from granian.constants import Interfaces, PyRuntimes, RuntimeModes
from granian.log import LogLevels

from askwise.runtime.server import gateway

POSIX = os.name == "posix"
CONNECTIONS = 4096
GRACE = 10  # seconds for turns in progress, once told to stop
TO_STDERR = {"class": "logging.StreamHandler", "formatter": "generic"}


class _Server(Granian):  # type: ignore[misc, valid-type]
    def startup(self, *args: Any) -> None:
        # Workers inherit this, so Ctrl-C while they load does not bring a traceback from each.
        self.on_startup(partial(signal.signal, signal.SIGINT, signal.SIG_IGN))
        hang_up = signal.getsignal(signal.SIGHUP) if POSIX else None
        super().startup(*args)
        signal.signal(signal.SIGINT, self.signal_handler_interrupt)
        if POSIX:  # granian would reload on SIGHUP, and so outlive its terminal
            signal.signal(signal.SIGHUP, hang_up)


def run(
    factory: Callable[[], Flask],
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int = 1,
    ready: Callable[[str], None] = print,
) -> None:
    """Serve until SIGINT or SIGTERM, and call `ready` with the URL once calls can be taken.

    Each worker is a new process that calls `factory`, which must therefore be picklable.
    """
    reports, report = multiprocessing.Pipe(duplex=False)
    failures: list[str] = []
    with _claim(host, port) as (address, port):
        server = _Server(
            "askwise",
            address,
            port,
            interface=Interfaces.RSGI,
            py_runtime=PyRuntimes.threading,
            websockets=False,
            workers=workers,
            blocking_threads=1,
            runtime_mode=RuntimeModes.st,
            backlog=CONNECTIONS,
            backpressure=CONNECTIONS,
            respawn_failed_workers=True,
            respawn_interval=0,
            workers_kill_timeout=GRACE,
            log_level=LogLevels.error,
            log_dictconfig={"handlers": {"console": TO_STDERR, "access": TO_STDERR}},
        )

        def watch() -> None:
            loaded = 0
            with suppress(EOFError):
                while (failure := reports.recv()) is None:
                    if (loaded := loaded + 1) == server.workers:  # on Windows, granian runs one
                        ready(_url_once_open(address, port))
                failures.append(failure)
                server.signal_handler_interrupt()

        threading.Thread(target=watch, daemon=True).start()
        server.serve(target_loader=partial(_start_worker, factory, report), wrap_loader=False)
    if failures:
        raise ValueError(failures[0])


@contextmanager
def _claim(host: str, port: int) -> Iterator[tuple[str, int]]:
    """Make sure that the port is ours alone.

    On Linux granian binds with SO_REUSEPORT, so two servers would share a port without a word,
    each taking half of the calls. A plain bind finds a server that is listening, and a named
    socket stands for one whose workers are still loading.
    """
    with ExitStack() as stack:
        try:
            family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, POSIX)
                probe.bind(address)
                bound = probe.getsockname()[:2]
            if sys.platform == "linux":
                stack.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0askwise {bound}")
        except OSError as error:
            raise OSError(f"cannot listen on {host} port {port}: {error.strerror}") from error
        yield bound


def _url_once_open(address: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    while True:
        with suppress(OSError), socket.create_connection((host, port)):
            return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        time.sleep(0.01)


def _start_worker(factory: Callable[[], Flask], report: Connection) -> Flask:
    threading.Thread(target=_follow_parent, daemon=True).start()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    try:
        app = factory()
    except (OSError, ValueError) as error:
        name = getattr(error, "filename", None)
        report.send(f"{name}: {error.args[1]}" if name else str(error))
        threading.Event().wait()  # to be stopped: granian would start a failed worker again
    gateway.install()
    gc.freeze()  # a full collection over the model would stall every call
    if POSIX:  # a SIGTERM that lands on another thread is seen only when this one wakes
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.setitimer(signal.ITIMER_REAL, 0.25, 0.25)
        atexit.register(signal.setitimer, signal.ITIMER_REAL, 0)
    report.send(None)
    return app


def _follow_parent() -> None:
    """After `kill -9` of the main process, free the port at once. The log has every answer."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
