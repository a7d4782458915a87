"""Exported models are read back and solved by code that is not ours."""

import re

import networkx as nx
import pytest
from brute_force import brute_force, random_case, value_of
from ortools.linear_solver.python import model_builder

import forest_complexity as fc

suffixes = pytest.mark.parametrize("suffix", [".mps", ".lp"])


def solved(path):
    """The optimum, and the value of each variable by name."""
    if path.suffix.lower() == ".mps":
        model, solver = model_builder.Model(), model_builder.Solver("scip")
        assert model.import_from_mps_file(str(path))
        assert solver.solve(model) == model_builder.SolveStatus.OPTIMAL
        return solver.objective_value, {v.name: solver.value(v) for v in model.get_variables()}
    # OR-Tools cannot read CPLEX LP, but SciPy's copy of HiGHS can.
    highs = pytest.importorskip("scipy.optimize._highspy._core")._Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("mip_rel_gap", 0.0)
    assert highs.readModel(str(path)).name == "kOk"
    highs.run()
    assert highs.getModelStatus().name == "kOptimal"
    values = zip(highs.getLp().col_names_, highs.getSolution().col_value, strict=True)
    return highs.getInfo().objective_function_value, dict(values)


@suffixes
@pytest.mark.parametrize("seed", range(8))
def test_the_optimum_is_the_forest_complexity(tmp_path, suffix, seed):
    graph, weights = random_case(seed, least=4, most=6)
    fc.write_model(graph, tmp_path / f"m{suffix}", weights)
    optimum, _ = solved(tmp_path / f"m{suffix}")
    assert optimum == pytest.approx(float(brute_force(graph, weights)), rel=1e-8)


@suffixes
def test_names_tell_the_partition_and_hold_no_label(tmp_path, suffix):
    label = "x\nEND secret"
    graph = nx.Graph({label: [], "p": ["q"]})
    nx.add_cycle(graph, "abcdef")
    path = tmp_path / f"M{suffix.upper()}"
    fc.write_model(graph, path)
    assert "secret" not in path.read_text()
    optimum, values = solved(path)
    bags = [
        min(u for u in range(9) if u == v or values.get(f"same_{u}_{v}", 0) > 0.5) for v in range(9)
    ]
    edges = nx.convert_node_labels_to_integers(graph).edges
    assert round(optimum) == value_of(edges, [1] * 9, bags) == 1 + 4 + 35


@suffixes
@pytest.mark.parametrize("n", [0, 3])
def test_a_graph_without_edges(tmp_path, suffix, n):
    fc.write_model(nx.empty_graph(n), tmp_path / f"m{suffix}")
    assert solved(tmp_path / f"m{suffix}")[0] == n


@suffixes
def test_costs_keep_every_digit(tmp_path, suffix):
    fc.write_model(nx.path_graph(2), tmp_path / f"m{suffix}", [1234567, 7654321])
    assert re.search(rf" {2 * 1234567 * 7654321}\s", (tmp_path / f"m{suffix}").read_text())


@pytest.mark.parametrize(
    ("n", "name", "cause"),
    [(3, "m.txt", "must end in .mps or .lp"), (3, "no/m.lp", "folder"), (500, "m.lp", "rows")],
)
def test_refusals_write_nothing(tmp_path, n, name, cause):
    with pytest.raises(fc.InputError, match=cause):
        fc.write_model(nx.path_graph(n), tmp_path / name)
    assert not list(tmp_path.iterdir())
