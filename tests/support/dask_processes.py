"""A real Dask cluster on the loopback address, whose processes a test may kill."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace


@contextmanager
def dask_processes(folder):
    """Yields the ``address``, and the processes of the ``scheduler`` and of its one ``worker``."""
    import distributed

    file = folder / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(role, *flags):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *shared, *flags]
            process = stack.enter_context(
                subprocess.Popen(
                    [*command, "--scheduler-file", file], cwd=folder, stderr=subprocess.DEVNULL
                )
            )
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        worker = start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", folder)
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=120)
        yield SimpleNamespace(address=address, scheduler=scheduler, worker=worker)
