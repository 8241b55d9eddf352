"""Following the model's file, so that a restock reaches a running server."""

import logging
import os
import shutil
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from askwise.runtime.agent import Agent
from askwise.runtime.model import Model

POLL = 0.5  # seconds between looks at the file

logger = logging.getLogger("askwise")


class ModelWatcher:
    """Makes an agent from a model's file, and another whenever the file changes.

    If a new file cannot be used, the last good model stays. A copy of that is kept in the folder
    `shared`, for a worker that starts while the file is broken.
    """

    def __init__(self, path: Path, make: Callable[[Model], Agent], shared: Path | None) -> None:
        self._path = path.absolute()  # not resolved: a link may be pointed at a new file
        self._make = make
        self._backup = shared / "last-good.askwise" if shared else None
        self._seen = self._stamp()
        self._broken = False
        self._stopped = threading.Event()

    def first_agent(self) -> Agent:
        try:
            agent = self._make(Model.load(self._path))
        except (OSError, ValueError) as error:
            if not (self._backup and self._backup.exists()):
                raise
            self._report(error)
            return self._make(Model.load(self._backup))
        self._keep_copy()
        return agent

    def follow(self, use: Callable[[Agent], None]) -> None:
        """Pass each new agent to `use`, from a thread of its own."""
        self._start_thread(use)
        if hasattr(os, "register_at_fork"):  # as `gunicorn --preload` does; threads do not survive
            os.register_at_fork(after_in_child=partial(self._start_thread, use))

    def problem(self) -> str | None:
        if self._broken:
            return "The model file cannot be used, so the last good model is still serving."
        return None

    def close(self) -> None:
        self._stopped.set()

    def _start_thread(self, use: Callable[[Agent], None]) -> None:
        if not self._stopped.is_set():
            threading.Thread(target=self._watch, args=[use], daemon=True).start()

    def _watch(self, use: Callable[[Agent], None]) -> None:
        while not self._stopped.wait(POLL):
            stamp = self._stamp()
            if stamp == self._seen:
                continue
            self._seen = stamp
            try:
                use(self._make(Model.load(self._path)))
            except Exception as error:  # whatever a new model does, calls go on with the old
                self._report(error)
                continue
            if self._broken:
                logger.warning("The model %s can be used again", self._path)
            self._broken = False
            self._keep_copy()

    def _keep_copy(self) -> None:
        if self._backup is None:
            return
        draft = self._backup.with_suffix(f".{os.getpid()}")
        try:
            shutil.copyfile(self._path, draft)
            if self._stamp() == self._seen:  # so the copy is of the model that was just loaded
                draft.replace(self._backup)
        except OSError as error:
            logger.warning("No spare copy of the model could be kept: %s", error)
        finally:
            draft.unlink(missing_ok=True)

    def _report(self, error: Exception) -> None:
        self._broken = True
        expected = isinstance(error, OSError | ValueError)
        logger.error(
            "THE NEW MODEL CANNOT BE USED, so the last good one goes on serving: %s",
            error,
            exc_info=None if expected else error,
        )

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
