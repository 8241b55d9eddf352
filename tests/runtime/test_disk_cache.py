"""Compiled code is cached where it can be, and a cache that is damaged is made again."""

import importlib.util
import shutil
import sys
import tempfile
from types import SimpleNamespace

import pytest

from askwise.runtime.cache import cache_folder
from askwise.runtime.dialogue import disk_cache


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Calls a compiled function as a new process would, and says if it came from the cache."""
    source = tmp_path / "source" / "double.py"
    source.parent.mkdir()
    source.write_text("def double(x):\n    return 2 * x\n")
    spec = importlib.util.spec_from_file_location("double", source)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    monkeypatch.setitem(sys.modules, "double", module)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def forget():
        cache_folder.cache_clear()
        disk_cache._folder.cache_clear()

    def run():
        forget()
        double = disk_cache.cached_jit(module.double)
        assert double(21) == 42
        return bool(double.stats.cache_hits)

    yield run
    forget()


@pytest.mark.parametrize(("suffix", "kept"), [("nbi", 0), ("nbi", 0.5), ("nbc", 0.5)])
def test_a_damaged_cache_is_made_again(run, tmp_path, suffix, kept):
    assert [run(), run()] == [False, True]
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * kept)])
    assert [run(), run()] == [False, True]


def test_an_account_with_no_home_gets_a_private_temporary_cache(run, tmp_path, monkeypatch):
    (tmp_path / "cache").write_text("a file, so no folder can be made here")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert [run(), run()] == [False, True]
    cache_folder().chmod(0o777)
    assert not run()


def test_a_full_disk_is_read_from_and_not_written_to(run, tmp_path, monkeypatch):
    with monkeypatch.context() as full:
        full.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        run()
        assert not list(tmp_path.rglob("*.nbc"))
    run()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    assert run()
