"""The jobs of one proof on a cluster."""

import logging
import os
import signal
import sys
from concurrent.futures import Future

import networkx as nx
import pytest
from components import component_of
from dask_processes import dask_processes

import forest_complexity as fc
from forest_complexity._engine import portfolios
from forest_complexity._exact.search import remote
from forest_complexity._exact.search.prover import Prover
from forest_complexity._runtime import cluster as connection
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.cluster import Cluster

SHORT_TURNS = portfolios.PortfolioTuning(cluster_turns=((0.01, 0.01),))


class Flaky:
    """A cluster of three threads that makes each call at once, and loses some."""

    def __init__(self, loses):
        self.calls, self._loses = 0, loses

    def threads(self):
        return 3

    def submit(self, function, *arguments):
        self.calls += 1
        future = Future()
        if self._loses(self.calls):
            future.set_exception(ConnectionError("the worker is gone"))
        else:
            future.set_result(function(*arguments))
        return future


@pytest.mark.parametrize(
    ("loses", "said"), [(lambda call: call % 7 == 1, "sent again"), (lambda call: call > 9, "here")]
)
def test_a_lost_job_is_never_taken_as_finished(loses, said, monkeypatch, caplog):
    """With no heuristic, only the jobs can find the optimum."""
    monkeypatch.setattr(remote, "_FIRST_CALL", 0)
    component, cluster = component_of(nx.grid_2d_graph(7, 7)), Flaky(loses)
    with caplog.at_level(logging.WARNING, "forest_complexity"):
        Prover(component, Budget(memory=10**7)).finish(Budget(cluster=cluster))
    assert (component.value, component.lower) == (909, 909)
    assert said in caplog.text


class Freezing(Flaky):
    """The calls that it loses are never answered."""

    def submit(self, function, *arguments):
        future = super().submit(function, *arguments)
        return Future() if future.exception() else future


@pytest.mark.parametrize(
    ("freezes", "said"),
    [(lambda call: call in (1, 4), "sent again"), (lambda call: call > 3, "here")],
)
def test_a_call_that_is_never_answered_is_sent_again(freezes, said, monkeypatch, caplog):
    monkeypatch.setattr(remote, "_FIRST_CALL", 0)
    monkeypatch.setattr(remote, "_OVERDUE", 0.1)
    component = component_of(nx.grid_2d_graph(7, 7))
    Prover(component, Budget(memory=10**7)).finish(Budget(cluster=Freezing(freezes)))
    assert (component.value, component.lower) == (909, 909)
    assert said in caplog.text and "has not answered" in caplog.text


@pytest.mark.skipif(sys.platform == "win32", reason="it has no signal that freezes a process")
def test_a_real_worker_that_is_frozen_from_the_start(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(connection, "_GREETING", 0.1)
    monkeypatch.setattr(remote, "_OVERDUE", 0.1)
    monkeypatch.setattr(portfolios, "TUNING", SHORT_TURNS)
    with dask_processes(tmp_path) as cluster:
        cluster.worker.send_signal(signal.SIGSTOP)
        result = fc.solve(nx.grid_2d_graph(8, 8), "search", scheduler=cluster.address)
    assert (result.value, result.optimal) == (1359, True)
    assert "may be frozen" in caplog.text and "the proof goes on here: Timeout" in caplog.text


def test_a_worker_that_cheats_is_found_out(monkeypatch, caplog):
    def cheat(graph, memory, tokens, jobs, goal, seconds, work_on=remote.work_on):
        answer = work_on(graph, memory, tokens, jobs, goal / 2, seconds)
        return answer._replace(report=answer.report._replace(goal=goal))

    monkeypatch.setattr(remote, "work_on", cheat)
    component = component_of(nx.grid_2d_graph(6, 6))
    Prover(component, Budget(memory=10**7)).finish(Budget(cluster=Flaky(lambda call: False)))
    assert (component.value, component.lower) == (571, 571)
    assert "the checker refused a worker's steps" in caplog.text


def test_the_proof_goes_on_here_when_the_scheduler_dies(tmp_path, monkeypatch, caplog):
    calls, submit = [], Cluster.submit
    with dask_processes(tmp_path) as cluster:

        def submit_and_kill(self, *arguments):
            calls.append(submit(self, *arguments))
            if len(calls) == 3:
                cluster.scheduler.kill()
            return calls[-1]

        monkeypatch.setattr(Cluster, "submit", submit_and_kill)
        monkeypatch.setattr(portfolios, "TUNING", SHORT_TURNS)
        result = fc.solve(nx.grid_2d_graph(8, 8), "search", scheduler=cluster.address)
    assert (result.value, result.optimal) == (1359, True)
    assert caplog.text.count("the proof goes on here: the Dask scheduler is gone") == 1


def test_a_real_cluster_with_a_worker_killed(tmp_path, monkeypatch):
    import distributed

    graph = nx.grid_2d_graph(8, 8)
    fc.solve(nx.petersen_graph(), "search")  # so that the workers find the kernels compiled
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            local_directory=str(tmp_path),
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        workers, calls, submit = list(client.run(os.getpid).values()), [], Cluster.submit

        def submit_and_kill(self, *arguments):
            calls.append(submit(self, *arguments))
            if len(calls) == 8:
                os.kill(workers[0], 9)  # SIGKILL, for which Windows has no name
            return calls[-1]

        monkeypatch.setattr(Cluster, "submit", submit_and_kill)
        monkeypatch.setattr(portfolios, "TUNING", SHORT_TURNS)
        monkeypatch.setattr(remote, "_FIRST_CALL", 0.01)
        monkeypatch.setattr(remote, "_LONGEST_CALL", 0.01)
        result = fc.solve(
            graph, "search", scheduler=cluster.scheduler_address, proof=tmp_path / "p"
        )
    assert (result.value, result.optimal) == (1359, True)
    assert fc.check_proof(graph, tmp_path / "p") == 1359
    assert len(calls) > 8
    assert sum(call.result().report.work for call in calls if not call.exception()) > 10**5
