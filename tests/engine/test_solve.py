"""The interface of `solve`."""

import _thread
import math
import os
import subprocess
import sys
import threading
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from brute_force import brute_force

import forest_complexity as fc
from forest_complexity._engine import warm_up

PATH = nx.path_graph("abc")


def test_labels_come_back_and_the_graph_is_left_alone():
    graph = nx.MultiDiGraph([(1, "1"), ("1", 1), ("1", (2, "x")), (1, 1)])
    graph.add_node(frozenset([3]))
    before = graph.copy()
    result = fc.solve(graph)
    phi, forest, value = result.certificate
    assert list(phi) == list(graph)
    assert nx.is_forest(forest)
    assert (value, result.vertices, result.edges) == (10, 4, 2)
    assert nx.utils.graphs_equal(graph, before)


def test_phi_and_forest_are_built_when_asked_for():
    certificate = fc.solve(PATH).certificate
    assert fc.check(PATH, certificate) == 9
    assert "phi" not in vars(certificate)
    assert certificate.phi is certificate.phi


def test_result_reads_well():
    result = fc.solve(nx.cycle_graph(100))
    assert result.effective_sample_size == 100**2 / 787
    assert result.lower_bound_argument == "cycle"
    assert repr(result).startswith("Result(value=787, lower_bound=787, optimal=True")
    assert "787 (cycle)" in result.summary()
    assert "<td>787</td>" in result._repr_html_()


@pytest.mark.parametrize(
    "weights",
    [
        [3, 1, 2],
        (w for w in (3, 1, 2)),
        np.array([3.0, 1, 2]),
        {"c": 2, "a": np.int8(3), "b": 1},
        pd.Series({"c": 2, "a": 3, "b": 1}),
        "size",
    ],
)
def test_ways_to_give_weights(weights):
    graph = PATH.copy()
    nx.set_node_attributes(graph, {"a": 3, "b": 1, "c": 2}, "size")
    result = fc.solve(graph, weights=weights)
    assert (result.value, type(result.value)) == (26, int)
    assert result.certificate.weights == {"a": 3, "b": 1, "c": 2}


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, -1, 1], "'b' has the negative value -1"),
        ([1, 1, math.nan], "'c' has NaN"),
        ([math.inf, 1, 1], "'a' has an infinite"),
        ([1, None, 1], "'b' has None"),
        ([1, "2", 1], "'b' has '2'"),
        ([1, 10**400, 1], "'b' has a value above"),
        ([1e-200] * 3, "too small"),
        ([1, 1], "2 entries"),
        ({"a": 1, "b": 1}, "'c' is missing"),
        ({"a": 1, "b": 1, "c": 1, "d": 1}, "'d' is not a vertex"),
        ("size", "'a' has no attribute 'size'"),
        (np.ones((3, 1)), "one dimension"),
        (np.ma.array([1, 1, 1], mask=[0, 1, 0]), "masked"),
        ({1, 2, 3}, "must be a mapping"),
        (2, "must be a mapping"),
    ],
)
def test_bad_weights(weights, cause):
    with pytest.raises(fc.InputError, match=cause):
        fc.solve(PATH, weights=weights)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("method", "best"),
        ("time_limit", -1),
        ("time_limit", math.nan),
        ("time_limit", "5"),
        ("seed", -1),
        ("seed", 1.5),
        ("workers", 0),
        ("memory_limit", 10),
        ("on_progress", 3),
    ],
)
def test_bad_options_are_named(name, value):
    with pytest.raises(fc.InputError, match=name):
        fc.solve(PATH, **{name: value})


@pytest.mark.parametrize("unit", [10**6 + 1, 10**15 + 1, 10**40 + 1, 0.1, 1e-100, 1e100])
def test_weights_of_any_magnitude(unit):
    graph, weights = nx.house_graph(), [unit * k for k in (1, 2, 3, 4, 5)]
    weights[0] += isinstance(unit, int)  # so that no common factor is left
    optimum = brute_force(graph, weights)
    result = fc.solve(graph, weights=weights)
    assert result.optimal
    assert Fraction(result.lower_bound) <= optimum
    assert result.value == (optimum if isinstance(unit, int) else pytest.approx(float(optimum)))


def test_equal_real_weights_are_the_unweighted_problem():
    result = fc.solve(nx.cycle_graph(1000), weights=[0.01] * 1000)
    assert result.optimal
    assert result.value == pytest.approx(0.7987)


def test_like_components_share_an_answer_and_unlike_ones_do_not():
    graph = nx.disjoint_union_all([nx.star_graph(5)] * 4)
    weights = [10, 1, 1, 1, 1, 1] * 2 + [1] * 12
    result = fc.solve(graph, weights=weights)
    assert (result.value, result.optimal) == (2 * 225 + 2 * 21, True)


def test_initial_is_checked_and_priced_again():
    first = fc.solve(nx.cycle_graph(6), weights=[1, 2, 3, 4, 5, 6])
    assert fc.solve(nx.cycle_graph(6), "blocks", initial=first).value == 35
    with pytest.raises(fc.InvalidCertificate, match="only 2 of its 6 vertices"):
        fc.solve(nx.path_graph(2), initial=first)


def test_progress_improves_on_the_callers_thread_and_ends_with_the_result():
    heard = []
    result = fc.solve(
        fc.instances.load("delaunay:150"),
        on_progress=lambda progress: heard.append((progress, threading.current_thread())),
    )
    assert {thread for _, thread in heard} == {threading.current_thread()}
    assert tuple(progress for progress, _ in heard) == result.history
    _, values, lowers = zip(*result.history, strict=True)
    assert list(values) == sorted(values, reverse=True)
    assert list(lowers) == sorted(lowers)
    assert len(values) > 3
    assert (values[-1], lowers[-1]) == (result.value, result.lower_bound)


HARD = nx.random_regular_graph(3, 120, seed=1)


@pytest.mark.parametrize("method", ["auto", "local", "search"])
def test_on_progress_and_ctrl_c_end_a_search(method):
    stopped = fc.solve(HARD, method, time_limit=1e6, on_progress=lambda progress: True)
    sent = []

    def press_ctrl_c(progress):
        if not sent:
            sent.append(_thread.interrupt_main())

    interrupted = fc.solve(HARD, method, time_limit=1e6, on_progress=press_ctrl_c)
    assert (stopped.interrupted, interrupted.interrupted) == (False, True)
    for result in (stopped, interrupted):
        assert result.lower_bound < fc.check(HARD, result.certificate) == result.value


def test_an_error_in_on_progress_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        fc.solve(HARD, time_limit=1e6, on_progress=lambda progress: 1 / 0)


def test_importing_loads_nothing_heavy():
    code = "import sys, forest_complexity; print({'numpy', 'numba', 'ortools'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_with_no_cache_folder_it_compiles_in_memory_and_says_so():
    code = "import forest_complexity as fc; print(fc.solve({0: [1]}, 'layering').value)"
    code = f"from forest_complexity._kernels import jit; jit.stop_interpreting(); {code}"
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | nowhere, capture_output=True, text=True
    )
    assert done.stdout == "5\n"
    assert "Compiling" in done.stderr


@pytest.mark.parametrize("executable", [sys.executable, "/missing/python", ""])
def test_the_second_compiler_is_optional_and_ends_by_itself(executable, monkeypatch):
    started, popen = [], subprocess.Popen

    def record(*arguments, **options):
        started.append(popen(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", record)
    monkeypatch.setattr(sys, "executable", executable)
    warm_up._start_second_compiler(1, "advance")
    assert [process.wait() for process in started] == [0] * Path(executable).is_file()
