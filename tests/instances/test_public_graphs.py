"""The table of public graphs, and the forms by which a copy is known."""

import random
import runpy
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._input.read import as_labelled
from forest_complexity.instances import best_known
from forest_complexity.instances._forms import form, forms

SAMPLE = Path(__file__).parent.parent / "samples" / "public-version-1"
COPIES = {
    "frucht": nx.frucht_graph(),
    "tutte": nx.tutte_graph(),
    "chvatal": nx.chvatal_graph(),
    "hoffman-singleton": nx.hoffman_singleton_graph(),
    "karate": nx.karate_club_graph(),
    "wheel-100": nx.wheel_graph(100),
    "complete-bipartite-25-20": nx.complete_bipartite_graph(25, 20),
    "pace-ex070": nx.grid_2d_graph(4, 12, periodic=True),
}


def shuffled(graph, seed):
    copy = nx.Graph()
    copy.add_nodes_from(random.Random(seed).sample(list(graph), len(graph)))
    copy.add_edges_from(graph.edges)
    return as_labelled(copy)


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_is_known_in_any_order(name):
    assert {best_known.recognise(shuffled(COPIES[name], seed)).name for seed in range(10)} == {name}


@pytest.mark.parametrize("name", ["frucht", "tutte", "hoffman-singleton", "karate"])
def test_another_graph_with_the_same_degrees_is_not(name):
    other = nx.double_edge_swap(COPIES[name].copy(), seed=1)
    assert not nx.could_be_isomorphic(other, COPIES[name]) or not nx.vf2pp_is_isomorphic(
        other, COPIES[name]
    )
    assert best_known.recognise(as_labelled(other)) is None


def test_no_two_small_graphs_share_a_form():
    graphs = nx.graph_atlas_g()[1:209]  # all of up to 6 vertices, connected or not
    assert len({form(as_labelled(graph)) for graph in graphs}) == len(graphs)
    assert all(form(shuffled(graph, 0)) == form(as_labelled(graph)) for graph in graphs)


def test_the_table_lists_the_forms_of_a_graph_with_several():
    row = best_known.PUBLIC.read()["tutte"]
    assert forms(as_labelled(nx.tutte_graph())) == row.forms.split()


def test_the_table_is_possible_and_credited(capsys):
    rows = best_known.PUBLIC.read().values()
    assert len(rows) == 93
    for row in rows:
        assert row.vertices + 2 * row.edges <= row.lower_bound <= row.value <= row.layering
        assert all(row)
    assert main(["instances", "--public"]) == 0
    assert "pysal/libpysal libpysal/examples/columbus/columbus.gal" in capsys.readouterr().out


def test_only_what_is_checked_and_better_is_entered(tmp_path):
    table = shutil.copytree(SAMPLE, tmp_path / "table")  # it has karate at 916, with 190
    graph = shuffled(nx.karate_club_graph(), 0)
    best, other = fc.solve(graph), fc.solve(nx.path_graph(34))
    with pytest.raises(fc.InputError, match="so it is false"):
        best_known.enter_public(table, graph, replace(best, lower_bound=543))
    with pytest.raises(fc.InvalidCertificate):
        best_known.enter_public(table, graph, other)
    with pytest.raises(fc.InputError, match="none of"):
        best_known.enter_public(table, as_labelled(nx.path_graph(34)), best)
    assert best_known.PUBLIC.read(table)["karate"].value == 916
    for method in ("auto", "layering"):
        best_known.enter_public(table, graph, fc.solve(graph, method))
        row = best_known.PUBLIC.read(table)["karate"]
        assert (row.value, row.lower_bound) == (542, 542)
        assert row.lower_bound_by == f"search {fc.__version__}"
        assert row.value_by.split()[0] in ("search", "local", "dissection", "blocks")


def test_the_rows_of_a_benchmark_refresh_the_table(tmp_path, monkeypatch, capsys):
    table = shutil.copytree(SAMPLE, tmp_path / "table")
    nx.write_graphml(nx.karate_club_graph(), tmp_path / "club.graphml")
    script, rows = Path(__file__).parents[2] / "bench" / "graphs.py", tmp_path / "kept/rows.jsonl"
    command = [str(x) for x in (script, tmp_path, "--table", table)]
    monkeypatch.syspath_prepend(script.parent)  # as Python does for a script
    for flags, value in [(["--keep", str(rows.parent)], 916), (["--update"], 542)]:
        monkeypatch.setattr(sys, "argv", command + flags)
        runpy.run_path(str(script), run_name="__main__")
        assert "proved 1 of 1" in capsys.readouterr().out
        assert best_known.PUBLIC.read(table)["karate"].value == value
    assert "karate" in rows.read_text()
