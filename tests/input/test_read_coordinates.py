"""Coordinates under a header, in any order."""

import pytest

from forest_complexity._input.read import as_labelled
from forest_complexity._input.vertex_files import read_coordinates


@pytest.mark.parametrize(
    "text",
    [
        "y,x,id\n2,1.5,1\n4,3,0\n",
        "Plots\nid;name;Lat;Lon\n1;ash;2;1,5\n0;elm;4;3\n",
        ",id,x,y\n0,1,1.5,2\n1,0,3,4\n",
    ],
)
def test_the_header_says_which_is_x(text, tmp_path):
    (tmp_path / "xy.csv").write_text(text)
    assert read_coordinates(tmp_path / "xy.csv", as_labelled({0: [1]})) == [[3, 4], [1.5, 2]]
