"""Whatever a user is invited to print can be printed to a file on Windows."""

import io
from contextlib import redirect_stdout

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity import bounds, dependency


@pytest.fixture(scope="module")
def printers():
    graph = nx.cycle_graph(4)
    model = dependency.m_dependent(6, 1)
    result, ranking = fc.solve(graph), bounds.rank(model, 1, "sum")
    comparison = fc.Comparison([row._replace(graph="東京") for row in rows()])
    interval = bounds.mean_interval([0, 1, 1, 0, 1, 1], model, 0, 1)
    with pytest.raises(fc.InvalidCertificate, match="φ") as refusal:
        fc.check(graph, (None, nx.Graph(), 1))
    constants = bounds.kernel_constants(sigma=1, kappa=1, alpha=1)
    things = [result, ranking, *ranking, comparison, interval, constants]
    return [
        result.summary,
        fc.eliminate(graph).summary,
        comparison.to_text,
        comparison.to_markdown,
        refusal.value.__str__,
        *(thing.__str__ for thing in things),
        *(thing.__repr__ for thing in things),
    ]


def rows():
    return fc.compare("cycle:4", "layering", reference=False).rows


def printed(printer, encoding):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)) as stream:
        print(printer(), flush=True)
    return stream.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize("encoding", ["cp1252", "cp1251", "cp932", "ascii"])
def test_our_symbols_are_spelled_out_where_they_are_lacking(printers, encoding):
    for printer in printers:
        assert "\\" not in printed(printer, encoding).replace(r"\u6771\u4eac", "")


def test_columns_stay_aligned_and_utf8_keeps_the_symbols(printers):
    assert printed(printers[0], "cp1252").startswith(f"{'lambda':23}16")
    assert printed(printers[0], "utf-8").startswith(f"{'λ':23}16")


def test_a_saved_table_does_not_depend_on_standard_output(tmp_path):
    comparison = fc.Comparison(rows())
    for name in ("t.txt", "t.md"):
        printed(lambda name=name: comparison.save(tmp_path / name), "ascii")
        assert "λ" in (tmp_path / name).read_text("utf-8")
