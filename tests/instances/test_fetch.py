"""bench/fetch.py, against a server on this machine that has one small graph in every format."""

import lzma
import runpy
import sys
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.io import savemat

from forest_complexity._input.read import as_labelled, read_labelled
from forest_complexity.instances import best_known
from forest_complexity.instances._forms import form
from forest_complexity.instances.catalogue import fingerprint

SCRIPT = Path(__file__).parents[2] / "bench" / "fetch.py"
# A triangle with a tail, and an island.
GRAPH = nx.Graph({0: [1, 2], 1: [2], 2: [3], 3: [], 4: []})
PACE = b"p tw 5 4\n1 2\n1 3\n2 3\n3 4\n"
CASE = """mpc.bus = [\n 10 3;\n 20 1; % a [remark]\n 30 1;\n 40 1;\n 50 1;\n];
mpc.branch = [\n 10 20 0.1;\n 20 10 0.2;\n 10 30 1;\n 20 30 1;\n% 40 50 1;\n 30 40 1;\n];"""


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("g.gml", "\n".join(nx.generate_gml(GRAPH)))


def squares(path):
    import geopandas
    from shapely import box

    boxes = [box(x, y, x + 1, y + 1) for x, y in [(0, 0), (0, 1), (1, 0), (2, 0), (9, 9)]]
    geopandas.GeoDataFrame(geometry=boxes, crs=3857).to_file(path)


def r_objects(path):
    lists = [np.array(x, np.int32) for x in ([2, 3], [1, 3], [1, 2, 4], [3], [0])]
    pytest.importorskip("rdata").write_rda(path, {"other": lists[:2], "g.nb": lists})


ORIGINALS = {
    "g.gr.xz": lambda path: path.write_bytes(lzma.compress(PACE)),
    "g.cites": lambda path: path.write_text("30\t100\n9\t8\n30\t9\n8\t30\n200\t200\n"),
    "g.zip!g.gml": zipped,
    "g.m": lambda path: path.write_text(CASE),
    "g.mat": lambda path: savemat(path, {"A": 2.0 * nx.to_scipy_sparse_array(GRAPH)}),
    "g.shp": squares,
    "g.gpkg": squares,
    "g.rda": r_objects,
}


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """Runs the script with a table that has the graph under each of the paths, by their names."""
    (tmp_path / "site/owner/repo/HEAD").mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    graph = as_labelled(GRAPH)
    row = best_known.PUBLIC.read()["petersen"]._replace(
        repository="owner/repo",
        credit="A. Name [object g.nb]",
        fingerprint=fingerprint(graph),
        forms=form(graph),
    )

    def run(**paths):
        best_known.PUBLIC.enter(tmp_path, *(row._replace(name=k, path=x) for k, x in paths.items()))
        flags = ["--table", str(tmp_path), "--server", f"http://127.0.0.1:{server.server_port}"]
        monkeypatch.setattr(sys, "argv", [str(SCRIPT), str(tmp_path / "out"), *flags])
        runpy.run_path(str(SCRIPT), run_name="__main__")

    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield run
        server.shutdown()


@pytest.mark.parametrize("path", ORIGINALS)
def test_each_kind_of_original_gives_the_graph(path, fetch, tmp_path):
    ORIGINALS[path](tmp_path / "site/owner/repo/HEAD" / path.partition("!")[0])
    fetch(g=path)
    assert fingerprint(read_labelled(tmp_path / "out/g.gr")) == fingerprint(as_labelled(GRAPH))
    assert "c A. Name" in (tmp_path / "out/g.gr").read_text()


def test_a_wrong_or_missing_graph_is_not_written_and_the_others_are(fetch, tmp_path, capsys):
    site = tmp_path / "site/owner/repo/HEAD"
    (site / "wrong.gr").write_bytes(PACE.replace(b"3 4", b"4 5"))
    (site / "moved.gr").write_bytes(PACE.replace(b"3 4", b"1 5"))
    for news in ("fetched, in another order", "was there already"):
        with pytest.raises(SystemExit, match=r"wrong: a, b$"):
            fetch(a="wrong.gr", b="gone.gr", c="moved.gr")
        printed = capsys.readouterr().out
        assert "not the table's graph" in printed and "404" in printed and news in printed
        assert [path.name for path in (tmp_path / "out").iterdir()] == ["c.gr"]
