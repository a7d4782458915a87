"""The optimum or the lower bound that the methods are measured against."""

import json
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._compare import rows, task

OUT_OF_REACH = nx.random_regular_graph(3, 300, seed=0)


@pytest.fixture
def solves(monkeypatch):
    """The method and the time limit of each solve of a row or a reference."""
    seen, run = [], task.run

    def recorded(each):
        seen.append((each.row.method, each.row.time_limit))
        return run(each)

    monkeypatch.setattr(task, "run", recorded)
    return seen


def compare(graphs, methods="layering", **options):
    with ThreadPoolExecutor(1) as executor:
        return fc.compare(graphs, methods, executor=executor, **options)


def test_a_heuristic_alone_is_measured_against_the_optimum():
    graphs = [nx.complete_graph(8), nx.wheel_graph(9)]
    comparison = fc.compare(graphs, "layering", jobs=1)
    for graph, row in zip(graphs, comparison.rows, strict=True):
        optimum = fc.solve(graph, "search").value
        assert (row.best, row.best_lower_bound, row.gap_to) == (optimum, optimum, "optimum")
        assert row.gap > 0 and not row.optimal
    assert [line.method for line in comparison.summary] == ["layering"]


def test_out_of_reach_it_gives_a_range_and_takes_no_methods_time(monkeypatch, solves):
    monkeypatch.setattr(rows, "_MOST_UNTIMED", 100)
    monkeypatch.setattr(rows, "_SECONDS", 0.05)
    monkeypatch.setattr(task, "solve", slowed(task.solve))
    comparison = compare(OUT_OF_REACH, seeds=2)
    assert solves == [("layering", None), ("layering", None), ("auto", 0.05)]
    for row in comparison.rows:
        assert row.lower_bound <= row.best_lower_bound < row.best <= row.value
        assert row.gap_to == "best known"
        assert f"{row.best_lower_bound}–{row.best}" in str(comparison)
    assert comparison.summary[0].seconds == 2


def slowed(solve):
    """A row reports one second, and the reference a thousand."""

    def slow(graph, method, *arguments, **options):
        result = solve(graph, method, *arguments, **options)
        object.__setattr__(result, "seconds", 1000.0 if method == "auto" else 1.0)
        return result

    return slow


def test_it_is_skipped_where_it_would_add_nothing(solves):
    compare(["karate", "cubic:100", "cycle:4", nx.path_graph(5), "no such file"])
    compare(nx.wheel_graph(9), ["layering", "search"])
    compare(OUT_OF_REACH, reference=False)
    assert [method for method, _ in solves] == ["layering"] * 5 + ["search", "layering"]


def test_a_results_file_keeps_it_until_more_is_asked(tmp_path, solves):
    results = tmp_path / "results.jsonl"
    for seconds in (False, 0.02, 0.02, 0.01, True, 0.03):
        comparison = compare(OUT_OF_REACH, results=results, reference=seconds)
        assert fc.Comparison.load(results).rows == comparison.rows
        assert len(results.read_text().splitlines()) == 2
    assert [limit for _, limit in solves] == [None, 0.02, None, 0.03]
    (row,) = comparison.rows
    assert row.lower_bound < row.best_lower_bound < row.best < row.value


def test_a_failed_reference_costs_no_row(monkeypatch, caplog):
    def solve(graph, method, *arguments, **options):
        return fc.solve(graph, {"layering": "layering"}[method], *arguments, **options)

    monkeypatch.setattr(task, "solve", solve)
    (row,) = compare(nx.wheel_graph(9)).rows
    assert (row.value, row.error, row.gap_to) == (81, None, "best known")
    assert "No reference" in caplog.text


def test_the_command_can_turn_it_off(capsys):
    assert main(["compare", "cubic:12", "--methods", "layering", "--no-reference", "--json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)["rows"]
    assert (row["gap"], row["gap_to"]) == (0, "best known")
