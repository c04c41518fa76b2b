"""The kernel cache only ever saves time, and Ctrl-C is heard while a kernel compiles."""

import importlib
import signal
import sys

import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile

import skmanifoldcheck
from skmanifoldcheck import _jit

HELPER = """
from skmanifoldcheck._jit import inlined

@inlined
def helper(x):
    return x + {}
"""
KERNEL = """
from skmanifoldcheck._jit import kernel
from skmanifoldcheck.trial_helper import helper

@kernel
def first(values):
    return helper(values[0])
"""
ONES = np.ones(1)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Install a kernel whose helper adds a number, and import it as a new process would."""
    monkeypatch.setattr(skmanifoldcheck, "__path__", [*skmanifoldcheck.__path__, str(tmp_path)])
    monkeypatch.setattr(_jit, "_PACKAGE", tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "_jit.py").touch()
    (tmp_path / "trial_kernel.py").write_text(KERNEL)

    def forget():
        _jit._source.cache_clear()
        for name in ("kernel", "helper"):
            sys.modules.pop(f"skmanifoldcheck.trial_{name}", None)

    def load(added):
        forget()
        (tmp_path / "trial_helper.py").write_text(HELPER.format(added))
        importlib.invalidate_caches()
        return importlib.import_module("skmanifoldcheck.trial_kernel").first

    yield load
    forget()


def test_a_changed_helper_gives_a_fresh_kernel(start, tmp_path):
    assert start(1)(ONES) == 2
    cached = start(1)
    assert cached(ONES) == 2 and cached.stats.cache_hits
    assert start(5)(ONES) == 6
    assert len(list(tmp_path.rglob("*.nb[ic]"))) == 2


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_an_empty_cache_file_is_replaced(start, tmp_path, suffix):
    start(1)(ONES)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(b"")
    assert start(1)(ONES) == 2
    mended = start(1)
    assert mended(ONES) == 2 and mended.stats.cache_hits


def test_a_full_disk_stops_nothing(start, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", full)
    assert start(1)(ONES) == 2


def test_ctrl_c_in_a_destructor_stops_the_compiler(start):
    class Interrupted:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    kernel, before = start(1), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), _jit.on_compile(lambda: bool(Interrupted())):
            kernel(ONES)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert kernel(ONES) == 2
