"""Graph files as other programs write them, for the tests of the readers."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse

ODD_NAMES = [
    "plot#1",
    "007",
    "7",
    "NA",
    "Río Frío",
    "Mühle, Alte",
    'the "Mill"',
    "东村",
    "a;b",
    "#x",
]


def random_graph(seed):
    """On the vertices 0 to n − 1, with at least one edge, and often with islands."""
    random = np.random.default_rng(seed)
    n = int(random.integers(5, 70 if seed % 4 == 0 else 12))
    return nx.gnm_random_graph(n, int(random.integers(1, 2 * n)), seed=seed)


def same(left, right):
    return set(left) == set(right) and {*map(frozenset, left.edges)} == {
        *map(frozenset, right.edges)
    }


def _lines(*rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()


def _through(write, *arguments, **options):
    file = io.BytesIO()
    write(*arguments, file, **options)
    return file.getvalue()


def _links(graph):
    return [*graph.edges, *((v, v) for v in nx.isolates(graph))]


def _sparse(graph):
    return nx.to_scipy_sparse_array(graph)


def _gal(g):
    return _lines([0, len(g), "map", "ID"], *(r for v in g for r in ([v, len(g[v])], g[v])))


def _gwt(g):
    return _lines([0, len(g), "map", "ID"], *((u, v, 0.5) for u in g for v in g[u]))


def _inla(g):
    return _lines([len(g)], *([v, len(g[v]), *g[v]] for v in g))


def _metis(g):
    return _lines([len(g), g.size()], *(g[v] for v in g))


def _weighted_metis(g):
    rows = ([4, 5, *(x for u in g[v] for x in (u, 9))] for v in g)
    return _lines(["% weights"], [len(g), g.size(), "011", 2], *rows)


def _dimacs(kind, tag):
    return lambda g: _lines(["c x"], ["p", kind, len(g), g.size()], *((*tag, *e) for e in g.edges))


def _market(convert):
    return lambda g: _through(lambda file: scipy.io.mmwrite(file, convert(_sparse(g))))


def _edge_table(**options):
    return lambda g: (
        pd.DataFrame(_links(g), columns=["Source", "Target"]).to_csv(**options).encode()
    )


def _matrix(**options):
    return lambda g: nx.to_pandas_adjacency(g).to_csv(**options).encode()


def _odd(vertex):
    return ODD_NAMES[vertex] if vertex < len(ODD_NAMES) else f"v{vertex}"


def _from_one(vertex):
    return vertex + 1


# File name: the label of each vertex, and the writer.
WRITERS = {
    "a.gal": (lambda v: f"0{v}", _gal),
    "a.gwt": (lambda v: str(v + 1), _gwt),
    "inla.graph": (_from_one, _inla),
    "inla-from-zero.graph": (int, _inla),
    "metis.graph": (_from_one, _metis),
    "weighted.graph": (_from_one, _weighted_metis),
    "pace.gr": (_from_one, _dimacs("tw", "")),
    "a.col": (_from_one, _dimacs("edge", "e")),
    "paths.gr": (_from_one, _dimacs("sp", "a")),
    "sparse.mtx": (_from_one, _market(lambda matrix: matrix)),
    "dense.mtx": (_from_one, _market(lambda matrix: matrix.toarray())),
    "a.graphml": (_odd, lambda g: _through(nx.write_graphml, g)),
    "a.gml": (_odd, lambda g: _through(nx.write_gml, g)),
    "a.net": (lambda v: f"plot {v}", lambda g: _through(nx.write_pajek, g)),
    "a.g6": (int, lambda g: nx.to_graph6_bytes(g, header=False)),
    "a.s6": (int, lambda g: nx.to_sparse6_bytes(g, header=False)),
    "numbers.txt": (str, lambda g: _lines(*_links(g))),
    "names.edgelist": (
        lambda v: f"p#{v}",
        lambda g: _through(nx.write_edgelist, nx.Graph(_links(g))),
    ),
    "edges.csv": (_odd, _edge_table(index=False)),
    "indexed.csv": (str, _edge_table()),
    "edges.tsv": (_odd, _edge_table(index=False, sep="\t")),
    "matrix.csv": (_odd, _matrix()),
    "numbered-matrix.csv": (str, _matrix(sep=";", decimal=",")),
    "headed-matrix.csv": (_odd, _matrix(index=False)),
    "bare-matrix.csv": (int, _matrix(index=False, header=False)),
    "matrix.txt": (int, lambda g: _through(lambda file: np.savetxt(file, _sparse(g).toarray()))),
    "a.npz": (int, lambda g: _through(lambda file: scipy.sparse.save_npz(file, _sparse(g)))),
}


def written(name, seed):
    """A seeded graph with the labels that the format gives back, and its file's content."""
    label, write = WRITERS[name]
    graph = nx.relabel_nodes(random_graph(seed), label)
    return graph, write(graph)
