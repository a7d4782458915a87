"""No fault of the kernels' cache fails a call, and the clock leaves the cache's time out."""

import errno
import importlib.util
import sys
import time

import pytest
from numba.core.caching import IndexDataCacheFile

from forest_complexity._kernels import clock, compiler, jit

SOURCE = (
    "from forest_complexity._kernels.jit import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n"
)


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """A function that gives the same kernel as a new process would see it."""
    (tmp_path / "toy.py").write_text(SOURCE)

    def load():
        spec = importlib.util.spec_from_file_location("toy", tmp_path / "toy.py")
        monkeypatch.setitem(sys.modules, "toy", importlib.util.module_from_spec(spec))
        spec.loader.exec_module(sys.modules["toy"])
        return sys.modules["toy"].twice

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    jit._source.cache_clear()
    return load


def full_disk(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


def cut_short(data):
    return data[: len(data) // 2]


def with_a_hole(data):
    return data[:300] + bytes(500) + data[800:]


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", cut_short, with_a_hole])
def test_a_damaged_file_is_compiled_again_and_mended(fresh, tmp_path, ending, damage):
    fresh()(1)
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(damage(file.read_bytes()))
    assert fresh()(4) == 8
    mended = fresh()
    assert (mended(5), mended.compiled().stats.cache_hits.total()) == (10, 1)


def test_a_full_disk_costs_only_a_warning(fresh, monkeypatch, caplog):
    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", full_disk)
    assert fresh()(4) == 8
    assert "No space left on device. Set NUMBA_CACHE_DIR" in caplog.text


def test_a_half_finished_save_never_gives_the_code_of_other_types(fresh, tmp_path, monkeypatch):
    fresh()(1)
    next(tmp_path.rglob("*.nbi")).unlink()
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", lambda *arguments: None)
        fresh()(0.25)
    assert fresh()(0.25) == 0.5


def test_the_clock_stands_still_while_a_kernel_loads(fresh, monkeypatch):
    readings = []

    def load(*arguments):
        readings.append(clock.now())
        time.sleep(0.01)
        readings.append(clock.now())

    monkeypatch.setattr(IndexDataCacheFile, "load", load)
    fresh()(1)
    assert readings[0] == readings[1] < clock.now()


def test_with_no_cache_folder_the_message_says_how_to_name_one(monkeypatch, caplog):
    monkeypatch.setattr(compiler, "uncached", ["twice"])
    monkeypatch.setattr(compiler, "_say", compiler._say.__wrapped__)
    compiler._announce()
    assert "NUMBA_CACHE_DIR" in caplog.text
    assert "once" not in caplog.text
