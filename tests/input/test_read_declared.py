"""What a reader records of its own guesses, for the bounds and for matching data to vertices."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

import forest_complexity as fc
from forest_complexity._input.read import as_labelled, read_labelled

ROWS = "1,2\n2,3\n3,4\n4,5\n5,1\n"
WIDE = ROWS.replace("\n", ",0.5\n")
PAIRS = pd.DataFrame({"pupil": [1, 2, 3, 4, 5], "school": [2, 3, 4, 5, 1]})


@pytest.mark.parametrize(
    ("text", "options", "guessed"),
    [
        (ROWS, {}, None),
        ("source,target\n" + ROWS, {}, None),
        ("node1,node2\n" + ROWS, {}, None),
        ("from,to,weight\n" + WIDE, {}, None),
        ("pupil,school\n" + ROWS, {"columns": "pupil,school"}, None),
        ("pupil,school\n" + ROWS, {"format": "edgelist"}, None),
        ("pupil,school\n" + ROWS, {}, "table"),
        ("start,end\n" + ROWS, {}, "table"),
        ("rater1,rater2\n" + ROWS, {}, "table"),
        (WIDE, {}, "table"),
        (WIDE, {"format": "edgelist"}, "table"),
    ],
)
def test_ends_of_a_file(tmp_path, text, options, guessed):
    (path := tmp_path / "a.csv").write_text(text)
    for graph in read_labelled(path, **options), as_labelled(fc.read_graph(path, **options)):
        assert (graph.guessed, graph.incidental_order) == (guessed, True)


@pytest.mark.parametrize(
    ("frame", "guessed"),
    [
        (PAIRS, "table"),
        (PAIRS.set_axis([0, 1], axis=1), "table"),
        (PAIRS.assign(mark=0.5).set_index(["pupil", "school"]), "table"),
        (PAIRS.assign(mark=0.5).set_index(["pupil", "school"])["mark"], "table"),
        (PAIRS.set_axis(["source", "target"], axis=1), None),
        (
            PAIRS.set_axis(["focal", "neighbor"], axis=1)
            .assign(w=1)
            .set_index(["focal", "neighbor"]),
            None,
        ),
    ],
)
def test_ends_of_a_frame(frame, guessed):
    graph = as_labelled(frame)
    assert (graph.guessed, graph.incidental_order) == (guessed, True)


@pytest.mark.parametrize(("entry", "guessed"), [(1, None), (0.5, "matrix"), (2, "matrix")])
@pytest.mark.parametrize("symmetric", [False, True])
def test_matrix_in_every_container(tmp_path, entry, guessed, symmetric):
    matrix = np.eye(6, k=-1)
    matrix[5, 4] = entry
    matrix += symmetric * matrix.T
    np.savetxt(tmp_path / "a.txt", matrix)
    io.mmwrite(tmp_path / "dense.mtx", matrix)
    io.mmwrite(tmp_path / "sparse.mtx", sparse.coo_array(matrix))
    sparse.save_npz(tmp_path / "a.npz", sparse.csr_array(matrix))
    held = [matrix, sparse.csr_array(matrix), pd.DataFrame(matrix), np.vectorize(Fraction)(matrix)]
    for given in [*held, *tmp_path.iterdir()]:
        graph = as_labelled(given)
        assert (graph.guessed, graph.incidental_order) == (guessed, False), given
    assert as_labelled(fc.read_graph(tmp_path / "a.txt")).guessed is None


@pytest.mark.parametrize(("text", "incidental"), [("b a\na b\n", False), ("b c a\n", True)])
def test_neighbours_without_rows_have_no_order(tmp_path, text, incidental):
    (path := tmp_path / "a.adjlist").write_text(text)
    graph = read_labelled(path)
    assert (graph.guessed, graph.incidental_order) == (None, incidental)
