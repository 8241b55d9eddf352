"""Keeping compiled code on disk, so that only the first run waits for the compiler."""

import hashlib
import inspect
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path


def cached_jit(function: Callable[..., Any], **options: Any) -> Any:
    """`numba.njit` with a cache on disk, where one can be kept."""
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_folder(Path(inspect.getfile(function)).parent)
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # no folder can be written, as in a read-only container
        return numba.njit(function, **options)
    finally:
        numba.config.CACHE_DIR = usual


@cache
def _cache_folder(package: Path) -> str:
    """A folder named after the code, since numba misses a change in a callee's file."""
    files = sorted({*package.rglob("*.py"), *Path(__file__).parent.rglob("*.py")})
    sources = [file.read_bytes() for file in files]
    digest = hashlib.sha256(b"".join(code for code in sources if b"compiled import" in code))
    for name in ("compiled.py", "thresholds.py"):
        digest.update(Path(__file__).with_name(name).read_bytes())
    home = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("askwise") / "compiled"
    return str(Path(home, digest.hexdigest()[:16]))
