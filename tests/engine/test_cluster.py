"""The connection to Dask, on a cluster of threads on the loopback address."""

import socket
import sys
from types import SimpleNamespace

import pytest

import forest_complexity as fc
from forest_complexity._runtime import cluster as connection
from forest_complexity._runtime.cluster import Cluster


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    import distributed

    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        processes=False,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path_factory.mktemp("dask")),
    ) as cluster:
        yield cluster.scheduler_address


def test_calls_run_and_their_errors_come_back(address):
    with Cluster(address) as cluster:
        assert cluster.threads() == 2
        assert cluster.submit(lambda x, key: x + key, 1, key=2).result() == 3
        assert isinstance(cluster.submit(divmod, 1, 0).exception(), ZeroDivisionError)


def test_a_worker_of_another_version_is_refused(address, monkeypatch):
    with Cluster(address) as early:
        monkeypatch.setattr(fc, "__version__", "0.0.1")  # what the worker sees
        with pytest.raises(ChildProcessError, match=r"has version 0\.0\.1"):
            early.submit(abs, 1).result()
    with pytest.raises(fc.InputError, match=r"tcp://127\.0\.0\.1:\d+: .* has version 0\.0\.1"):
        Cluster(address)


def test_a_worker_of_another_python_is_refused(address, monkeypatch):
    monkeypatch.setattr(connection, "sys", SimpleNamespace(version_info=(3, 99, 0)))
    with pytest.raises(fc.InputError, match=r"runs Python 3\.\d+, and this is Python 3\.99"):
        fc.compare("karate", "layering", scheduler=address)


def test_a_scheduler_that_does_not_answer_is_named():
    import dask

    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(fc.InputError, match="no Dask scheduler at"):
            Cluster(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_scheduler_without_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(fc.InputError, match=r"\[dask\]"):
        Cluster("unused")
