"""Keeping compiled code on disk, so that only the first run waits for the compiler."""

import hashlib
import inspect
import os
import pickletools
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba

from askwise.runtime.cache import cache_folder

ROOM = 20_000_000  # bytes that must be free, since numba fails if it cannot finish a file
PICKLES = {".nbi": 2, ".nbc": 1}  # how many numba writes in an index, and in a file of code


def cached_jit(function: Callable[..., Any], **options: Any) -> Any:
    """`numba.njit`, with a cache on disk where one can be kept."""
    folder = _folder(Path(inspect.getfile(function)).parent)
    if folder is None or not _can_cache(folder, function):
        return numba.njit(function, **options)
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # numba could not make its own folders within this one
        return numba.njit(function, **options)
    finally:
        numba.config.CACHE_DIR = usual


@cache
def _folder(package: Path) -> Path | None:
    """A folder named after the code, since numba misses a change in a callee's file.

    Damaged files are removed from it, so that their functions are compiled again.
    """
    home = os.environ.get("NUMBA_CACHE_DIR") or cache_folder()
    if home is None:
        return None
    folder = Path(home, "compiled", _digest(package))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in folder.rglob("*.nb[ic]"):
            if not _is_whole(file):
                file.unlink(missing_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def _digest(package: Path) -> str:
    core = Path(__file__).parent
    digest = hashlib.sha256()
    for file in sorted({*package.rglob("*.py"), *core.rglob("*.py")}):
        code = file.read_bytes()
        if file.name in ("compiled.py", "thresholds.py") or b"compiled import" in code:
            digest.update(code)
    return digest.hexdigest()[:16]


def _is_whole(file: Path) -> bool:
    """Whether its pickles can be read to their ends. Nothing in them is run."""
    try:
        with file.open("rb") as stream:
            for _ in range(PICKLES[file.suffix]):
                for _ in pickletools.genops(stream):
                    pass
    except (OSError, ValueError, MemoryError):  # a damaged length can ask for any amount
        return False
    return True


def _can_cache(folder: Path, function: Callable[..., Any]) -> bool:
    """On a full disk, only what is in the cache already."""
    if shutil.disk_usage(folder).free >= ROOM:
        return True
    return any(folder.rglob(f"*.{function.__qualname__}-*.nbc"))
