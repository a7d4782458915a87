"""The performance profile of `plot.methods`."""

import matplotlib.pyplot as plt
import pytest

import forest_complexity as fc
from forest_complexity._compare.rows import Row

ROWS = [
    Row("g", "a", value=10, seconds=4.0, fingerprint="g"),
    Row("h", "a", value=30, seconds=1.0, fingerprint="h"),
    Row("g", "_$b$", value=10, seconds=1.0, fingerprint="g"),
    Row("h", "_$b$", error="crashed", fingerprint="h"),
    Row("g", "c", value=15, seconds=0.1, fingerprint="g"),
    Row("h", "c", value=20, seconds=9.0, fingerprint="h"),
]


@pytest.mark.parametrize(
    ("profile", "curves"),
    [
        (True, [[(1, 0.5), (1.5, 1)], [(1, 0.5)], [(1, 0.5), (1.5, 1)]]),
        ("seconds", [[(1, 0), (4, 0.5)], [(1, 0.5)], [(1, 0.5)]]),
    ],
)
def test_each_curve_is_the_share_of_rows_within_a_factor(profile, curves):
    ax = fc.plot.methods(fc.Comparison(ROWS), profile=profile)
    assert [list(map(tuple, line.get_xydata()[:-1])) for line in ax.lines] == curves
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["a", "_$b$", "c"]
    plt.close(ax.figure)


def test_an_unknown_profile_is_refused():
    with pytest.raises(fc.InputError, match="profile must be"):
        fc.plot.methods(fc.Comparison(ROWS), profile="memory")
