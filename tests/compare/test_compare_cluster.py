"""A real Dask cluster on the loopback address is lost in mid-run."""

import pytest
from dask_processes import dask_processes

import forest_complexity as fc
from forest_complexity._compare import pool
from forest_complexity._compare.results_file import ResultsFile
from forest_complexity._runtime import cluster as connection


@pytest.mark.parametrize(
    ("victim", "cause"),
    [("scheduler", "the Dask scheduler is gone"), ("worker", "every Dask worker is gone")],
)
def test_local_processes_finish_the_rows(victim, cause, tmp_path, monkeypatch, caplog):
    append, results = ResultsFile.append, tmp_path / "results.jsonl"
    monkeypatch.setattr(pool, "_LARGEST_BATCH", 1)
    monkeypatch.setattr(connection, "_RESTART", 0.3)
    with dask_processes(tmp_path) as cluster:

        def append_and_kill(self, row):
            append(self, row)
            if row.graph == "cycle:8":
                getattr(cluster, victim).kill()

        monkeypatch.setattr(ResultsFile, "append", append_and_kill)
        rows = fc.compare(
            "cycle:6..13", "layering", scheduler=cluster.address, results=results
        ).rows
    assert [row.value for row in rows] == [8 * n - 13 - n % 2 for n in range(6, 14)]
    assert set(fc.Comparison.load(results).rows) == set(rows)
    said = [x.getMessage() for x in caplog.records if x.name == "forest_complexity"]
    assert said == [f"Local processes finish the remaining rows, as {cause}."]
