"""A graph among decoy columns: the reader gives that graph, or says something."""

import random
import re
import string
from typing import NamedTuple

import networkx as nx
import pandas as pd
import pytest

from forest_complexity import InputError, read_graph

TRIALS = 150
FLAG = re.compile("--columns|--header|--format adjlist")
END_HEADINGS = [("source", "target"), ("u", "v"), ("plot1", "plot2"), ("IN_FID", "NEAR_FID")]
END_HEADINGS += [("land", "grenze"), ("county", "neighbor")]


class Column(NamedTuple):
    kind: str
    heading: str
    cells: list


def random_edges(rng):
    n = rng.randint(6, 40)
    graph = rng.choice(
        [
            nx.gnm_random_graph(n, 2 * n, seed=rng.randrange(99)),
            nx.gnm_random_graph(n, n, seed=rng.randrange(99)),
            nx.random_labeled_tree(n, seed=rng.randrange(99)),
            nx.convert_node_labels_to_integers(nx.grid_2d_graph(3, n // 2)),
            rng.choice([nx.path_graph, nx.cycle_graph, nx.star_graph])(n),
        ]
    )
    edges = list(graph.edges)
    if rng.random() < 0.3:
        edges = sorted(edges + [(v, u) for u, v in edges])
    if rng.random() < 0.3:
        rng.shuffle(edges)
    return edges


def words(rng, count):
    found = {"".join(rng.choices(string.ascii_lowercase, k=6)).title() for _ in range(2 * count)}
    return rng.sample(sorted(found), count)


def random_table(rng):
    """The columns in their order, with the ends under the kinds 'tail' and 'head'."""
    edges = random_edges(rng)
    n, rows = max(map(max, edges)) + 1, range(len(edges))
    label = rng.choice(
        [range(n), range(1, n + 1), rng.sample(range(10**4, 10**5), n), words(rng, n)]
    )
    name, start = words(rng, n), rng.randint(0, 1)
    x, y = ([round(rng.uniform(1, 90), 4) + 0.00001 for _ in range(n)] for _ in "xy")

    def of_ends(kinds, headings, value):
        return [Column(kinds[i], headings[i], [value[e[i]] for e in edges]) for i in (0, 1)]

    decoys = [
        [Column("row", rng.choice(["OBJECTID", "id", "nr"]), [start + i for i in rows])],
        [Column("constant", "Field1", [rng.choice([0, 1, 2020, "pd"])] * len(edges))],
        [Column("time", "time", [54000 + 20 * (i // 2) for i in rows])],
        [Column("time", "day", [f"2020-03-{rng.randint(10, 28)}" for _ in rows])],
        [Column("weight", "weight", [rng.randint(1, 5) for _ in rows])],
        [Column("length", "km", [rng.randint(10, 999) / 10 + 0.01 for _ in rows])],
        of_ends(["name"] * 2, ["name", "other_name"], name),
        of_ends(["x"] * 2, ["x1", "x2"], x) + of_ends(["y"] * 2, ["y1", "y2"], y),
    ]
    columns = of_ends(["tail", "head"], rng.choice(END_HEADINGS), label)
    columns += [column for group in rng.sample(decoys, rng.randint(1, 3)) for column in group]
    rng.shuffle(columns)
    return columns


def written(columns, header, rng, path):
    rows = list(zip(*(column.cells for column in columns), strict=True))
    headings = [column.heading for column in columns]
    if rng.random() < 0.25:
        return pd.DataFrame(rows, columns=headings if header else None)
    gap = rng.choice(",;\t ")
    path.write_text("".join(gap.join(map(str, row)) + "\n" for row in [headings] * header + rows))
    return path


def edge_set(edges):
    return {frozenset(map(str, edge)) for edge in edges}


def edges_of(columns, kinds):
    return edge_set(zip(*(column.cells for column in columns if column.kind in kinds), strict=True))


def why_no_reader_could_tell(columns, found):
    """The reason why a silent reading other than the one meant cannot be blamed, if any."""
    for kind in ("name", "x", "y"):
        if found == edges_of(columns, [kind]):
            return "a name or a coordinate of each end gives the same graph under other labels"
    if any(set(x.cells) <= {0, 1} for x in columns if x.kind in ("tail", "head")):
        return "the hub of a star is 0 or 1 in every row, just as the weight of an unweighted graph"
    return None


@pytest.mark.parametrize("header", [True, False])
def test_the_graph_is_read_or_something_is_said(header, tmp_path, caplog):
    silent = 0
    for seed in range(TRIALS):
        rng = random.Random(seed)
        columns = random_table(rng)
        source = written(columns, header, rng, tmp_path / "table.txt")
        meant, kinds = edges_of(columns, ["tail", "head"]), [column.kind for column in columns]

        caplog.clear()
        ends = [kinds.index("tail"), kinds.index("head")]
        said = [columns[i].heading if header and seed % 2 else str(i + 1) for i in ends]
        assert edge_set(read_graph(source, columns=said, header=header).edges) == meant, seed
        assert not caplog.text, seed

        try:
            found = edge_set(read_graph(source).edges)
        except InputError as error:
            assert FLAG.search(str(error)), seed
            continue
        if caplog.text:
            assert FLAG.search(caplog.text), seed
        else:
            assert found == meant or why_no_reader_could_tell(columns, found), seed
            silent += 1
    assert silent > TRIALS // (4 if header else 40)  # a reader that always asks would pass too
