"""A worker ends with all that it started, and a pool outlives its workers."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from forest_complexity._runtime import workers
from forest_complexity._runtime.workers import Workers

# Every process shares the script's standard error, so `run` returns only when all have ended.
SCRIPT = """
import os, sys
from forest_complexity._runtime.workers import Worker
sleeper = [sys.executable, "-c", "import time; time.sleep(300)"]
start = f"import subprocess; subprocess.Popen({sleeper!r})"
nested = f"from {Worker.__module__} import Worker; Worker.kept = Worker()\\n"
nested += f"Worker.kept.call(exec, {start!r})"
worker = Worker()
worker.call(exec, {"start": start, "nested": nested}[sys.argv[1]], {})
print("started", flush=True)
eval(sys.argv[2])
"""


@pytest.mark.parametrize("how", ["start", "nested"])
@pytest.mark.parametrize("ending", ["worker.close()", "os._exit(0)", "worker.call(os._exit, 3)"])
def test_no_program_outlives_its_worker(how, ending):
    command = [sys.executable, "-c", SCRIPT, how, ending]
    assert subprocess.run(command, capture_output=True, timeout=60).stdout.strip() == b"started"


def test_a_pool_reuses_a_worker_and_replaces_a_dead_one():
    with closing(Workers()) as pool:
        first = pool.call(os.getpid)
        assert pool.call(os.getpid) == first != os.getpid()
        with pytest.raises(ChildProcessError, match="status 3"):
            pool.call(os._exit, 3)
        assert pool.call(os.getpid) != first
    with pytest.raises(ChildProcessError, match="has ended"):
        pool.call(os.getpid)


def test_an_idle_worker_ends(monkeypatch):
    timers = []
    after = workers._after
    monkeypatch.setattr(workers, "_after", lambda _, *x: timers.append(after(0, *x)) or timers[-1])
    with closing(Workers()) as pool:
        first = pool.call(os.getpid)
        timers[0].join()
        assert pool.call(os.getpid) != first
