"""Running an app on granian: claim the port, start the workers, and leave none behind."""

import atexit
import gc
import logging
import multiprocessing
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeAlias

from filelock import FileLock, Timeout
from granian import Granian
from granian.constants import Interfaces, RuntimeModes
from granian.log import LogLevels

from askwise.runtime.server.app import App
from askwise.runtime.server.gateway import Gateway
from askwise.runtime.server.metrics import SHARED_FOLDER

Service: TypeAlias = Callable[[App], AbstractContextManager[object]]

POSIX = os.name == "posix"
CONNECTIONS = 4096
GRACE = 10  # seconds for turns in progress, once told to stop
SWITCH_SECONDS = 0.0005  # the most that a turn waits, each time, for a thread that loads a model
TO_STDERR = {"class": "logging.StreamHandler", "formatter": "generic"}


def run(
    factory: Callable[..., App],
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int = 1,
    ready: Callable[[str], None] = print,
    service: Service | None = None,
) -> None:
    """Serve until SIGINT or SIGTERM, and call `ready` with the URL once calls can be taken.

    Each worker is a new process that calls `factory(shared=folder)`. Exactly one of them also
    enters `service`, before any of them answers a request. Both must be picklable.
    """
    reports, report = multiprocessing.Pipe(duplex=False)
    failures: list[str] = []
    with (
        _claim(host, port) as (address, port),
        tempfile.TemporaryDirectory(prefix="askwise-", dir=_temporary()) as folder,
    ):
        os.environ[SHARED_FOLDER] = folder  # for the workers, which read it as they start
        server = _granian(address, port, workers)

        def watch() -> None:
            loaded = 0
            with suppress(EOFError):
                while (failure := reports.recv()) is None:
                    loaded += 1
                    if loaded == server.workers:  # on Windows, granian runs only one
                        ready(_url_once_open(address, port))
                failures.append(failure)
                server.signal_handler_interrupt()

        threading.Thread(target=watch, daemon=True).start()
        start_worker = partial(_start_worker, factory, service, Path(folder), report)
        server.serve(target_loader=start_worker, wrap_loader=False)
    if failures:
        raise ValueError(failures[0])


def _temporary() -> str:
    try:
        return tempfile.gettempdir()
    except FileNotFoundError:  # a read-only container, where this is still open for writing
        return "/dev/shm"


def _granian(address: str, port: int, workers: int) -> Any:
    server = Granian(
        "askwise",
        address,
        port,
        interface=Interfaces.ASGI,
        workers=workers,
        runtime_mode=RuntimeModes.st,
        backlog=CONNECTIONS,
        backpressure=CONNECTIONS,
        respawn_failed_workers=True,
        respawn_interval=0,
        workers_kill_timeout=GRACE,
        log_level=LogLevels.error,
        log_dictconfig={"handlers": {"console": TO_STDERR, "access": TO_STDERR}},
    )
    if POSIX:  # granian would reload on SIGHUP, and so outlive its terminal
        server.on_startup(partial(signal.signal, signal.SIGHUP, signal.getsignal(signal.SIGHUP)))
    return server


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


def _start_worker(
    factory: Callable[..., App], service: Service | None, folder: Path, report: Connection
) -> Gateway:
    """`folder` is where this server's workers keep what they share."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C while loading is for the main process
    # The app is closed by then. Granian's threads would abort if they met a dismantled interpreter.
    atexit.register(os._exit, 0)
    threading.Thread(target=_follow_parent, args=[folder], daemon=True).start()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    try:
        app = factory(shared=folder)
        if service:
            _enter_in_one_worker(partial(service, app), folder, app.resources)
    except (OSError, ValueError) as error:
        name = getattr(error, "filename", None)
        report.send(f"{name}: {error.args[1]}" if name else str(error))
        threading.Event().wait()  # to be stopped: granian would start a failed worker again
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()  # a full collection over the model would stall every call
    report.send(None)
    return Gateway(app)


def _enter_in_one_worker(
    service: Callable[[], AbstractContextManager[object]], folder: Path, resources: ExitStack
) -> None:
    """The first worker starts the service while the others wait. If it dies, its successor does."""
    with FileLock(folder / "starting.lock"):
        try:
            resources.enter_context(FileLock(folder / "service.lock", 0, thread_local=False))
        except Timeout:
            return
        resources.enter_context(service())


def _follow_parent(folder: Path) -> None:
    """After `kill -9` of the main process, free the port at once. The log has every answer."""
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)
