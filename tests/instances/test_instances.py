import itertools
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from brute_force import brute_force

import forest_complexity as fc
from forest_complexity import instances
from forest_complexity._cli import main
from forest_complexity.instances import _generators, best_known, catalogue
from forest_complexity.instances._generators import Random
from forest_complexity.instances.catalogue import fingerprint, parse
from forest_complexity.instances.families import FAMILIES, SHIPPED, SUITES

TABLE = best_known.INSTANCES.read()
STORED = [entry for entry in TABLE.values() if entry.vertices <= best_known.LARGEST_STORED]


def edges(graph):
    return {frozenset(edge) for edge in graph.edges}


def test_random_numbers_are_splitmix64():
    random = Random(1234567)
    words = [*random.words(2).tolist(), *random.words(1).tolist()]
    assert words == [6457827717110365317, 3203168211198807973, 9817491932198370423]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tree:500:seed=7", "d6e68d37fe54ec16"),
        ("gnm:500:900:seed=7", "ca316e1ec571e45b"),
        ("gnm:30:400:seed=7", "4bf76753b0351d2b"),
        ("cubic:500:seed=7", "2ef4e022b4d0d2c5"),
        ("preferential:500:3:seed=7", "751a273e83d760e2"),
        ("delaunay:500:seed=7", "7956bd9910c89d02"),
        ("geometric:500:6:seed=7", "a344f2dbfb98ef84"),
        ("regions:500:6:seed=7", "3c4b01b000fa7633"),
        ("grid:9x9:shuffle=7", "a17f4c30ed6d42eb"),
        ("lesmis:shuffle=7", "685842f546ea7436"),
    ],
)
def test_seeded_instances_never_change(name, expected):
    assert fingerprint(catalogue.labelled(name)) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("path:1", nx.path_graph(1)),
        ("path:6", nx.path_graph(6)),
        ("star:6", nx.star_graph(5)),
        ("cycle:7", nx.cycle_graph(7)),
        ("grid:3x5", nx.grid_2d_graph(3, 5)),
        ("grid:1x4", nx.path_graph(4)),
        ("torus:3x4", nx.grid_2d_graph(3, 4, periodic=True)),
        ("m-dependent:9:3", nx.power(nx.path_graph(9), 3)),
        ("m-dependent:4:0", nx.empty_graph(4)),
        ("m-dependent:4:9", nx.complete_graph(4)),
        ("complete:5", nx.complete_graph(5)),
        ("bipartite:2x4", nx.complete_bipartite_graph(2, 4)),
        ("wheel:7", nx.wheel_graph(7)),
        ("fan:2", nx.path_graph(2)),
        ("fan:7", nx.full_join(nx.empty_graph(1), nx.path_graph(range(1, 7)))),
        ("ladder:10", nx.ladder_graph(5)),
        ("circle:9:3", nx.circulant_graph(9, [1, 2, 3])),
        ("circle:6:3", nx.complete_graph(6)),
        ("circle:4:0", nx.empty_graph(4)),
        ("hypercube:3", nx.hypercube_graph(3)),
        ("gnm:6:15", nx.complete_graph(6)),
    ],
)
def test_families_match_networkx(name, expected):
    graph, parsed = instances.load(name), parse(name)
    assert nx.is_isomorphic(graph, expected)
    assert FAMILIES[parsed.family].measure(*parsed.sizes) == (len(graph), len(graph.edges))


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_graphs_keep_their_labels(name):
    assert edges(instances.load(name)) == edges(getattr(nx, SHIPPED[name].function)())


@pytest.mark.parametrize("seed", range(4))
def test_random_families_are_what_they_say(seed):
    def load(name):
        return instances.load(f"{name}:seed={seed}")

    assert nx.is_tree(load("tree:50"))
    assert [len(load(f"gnm:30:{m}").edges) for m in (0, 100, 400)] == [0, 100, 400]
    assert {degree for _, degree in load("cubic:40").degree} == {3}
    hubs = load("preferential:2000:2")
    assert nx.is_connected(hubs) and max(degree for _, degree in hubs.degree) > 40
    assert nx.is_planar(load("delaunay:60"))
    for family in ("geometric", "regions"):
        assert 2 * len(load(f"{family}:2000:6").edges) / 2000 == pytest.approx(6, rel=0.1)


def test_geometric_joins_exactly_the_near_pairs():
    graph = instances.load("geometric:80:5")
    pos = dict(graph.nodes(data="pos"))
    pairs = itertools.combinations(graph, 2)
    radius = (5 / (80 * np.pi)) ** 0.5
    near = {frozenset(p) for p in pairs if np.hypot(*np.subtract(pos[p[0]], pos[p[1]])) <= radius}
    assert edges(graph) == near


def test_points_on_one_circle_get_no_diagonal():
    lattice = np.array(list(itertools.product(range(4), repeat=2))) * 2**22
    found = nx.Graph(zip(*_generators.triangulate(lattice), strict=True))
    assert edges(found) == edges(instances.load("grid:4x4"))


def test_a_wrong_diagonal_from_qhull_is_flipped(monkeypatch):
    import scipy.spatial

    delaunay, kite = scipy.spatial.Delaunay, np.array([(0, 5), (10, 0), (20, 5), (10, 10)])
    monkeypatch.setattr(scipy.spatial, "Delaunay", lambda points: delaunay(points * (1, 10)))
    found = nx.Graph(zip(*_generators.triangulate(kite), strict=True))
    assert found.has_edge(1, 3) and not found.has_edge(0, 2)


def test_a_shuffle_renumbers_vertices_and_their_coordinates():
    plain, shuffled = instances.load("grid:5x7"), instances.load("grid:5x7:shuffle=3")
    assert edges(plain) != edges(shuffled)
    drawn = [nx.relabel_nodes(g, dict(g.nodes(data="pos"))) for g in (plain, shuffled)]
    assert edges(drawn[0]) == edges(drawn[1])


def test_other_spellings_name_the_same_instance():
    assert str(parse("gnm:010,20,shuffle=1,seed=0")) == "gnm:10:20:shuffle=1"
    assert catalogue.is_name("grid:0") and not catalogue.is_name("grid.gr")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("karat", "did you mean karate"),
        (None, "unknown instance None"),
        ("grid:6", "write grid:RxC"),
        ("cycle:-4", "write cycle:N"),
        ("cycle:5:seed=1", "write cycle:N"),
        ("tree:5:seed=1:seed=2", "write tree:N"),
        ("karate:3", "write karate"),
        ("cycle:" + "9" * 5000, "write cycle:N"),
        ("cycle:2", "needs N ≥ 3"),
        ("cubic:7", "even N"),
        ("gnm:4:7", "M ≤ N"),
        ("hypercube:1000000000000", "D ≤ 21"),
        ("grid:1000000x1000000", "too large"),
        ("complete:100000", "too large"),
        ("regions:1000000:1000", "too large"),
    ],
    ids=lambda x: str(x)[:24],
)
def test_bad_names_are_refused(name, message):
    with pytest.raises(fc.InputError, match=message):
        instances.load(name)


@pytest.mark.parametrize(
    "name",
    [
        *(f"{family}:{n}" for family in ("path", "star", "tree", "complete") for n in (1, 2, 3, 6)),
        *(f"cycle:{n}" for n in range(3, 9)),
        *(f"m-dependent:6:{m}" for m in (0, 1, 2, 5, 8)),
        *(f"circle:{sizes}" for sizes in ("1:1", "2:1", "5:0", "7:1", "7:2", "4:9")),
        *(f"{family}:{n}" for family in ("ladder", "fan") for n in (2, 4, 6)),
        *(f"bipartite:{sides}" for sides in ("1x1", "5x2", "2x6", "3x3")),
        "grid:1x1",
        "grid:1x2",
        "grid:2x2",
    ],
)
def test_closed_forms_agree_with_brute_force(name):
    known = instances.known(name)
    assert known.optimal and known.value == brute_force(instances.load(name))
    assert known.paper is None or known.paper >= known.value


@pytest.mark.parametrize("name", ["cycle:4", "cycle:9", "grid:2x2", "grid:7x7", "path:9"])
def test_the_papers_value_is_that_of_its_layering(name):
    assert instances.known(name).paper == fc.solve(instances.load(name), "layering").value


def test_what_is_not_known_is_none():
    assert instances.known("grid:77x77")[1:3] == (None, False)
    assert instances.known("cubic:444") == (None, None, False, None)
    with pytest.raises(fc.InputError, match="no certificate is stored"):
        instances.certificate("cubic:444")


@pytest.mark.parametrize("entry", STORED, ids=lambda entry: entry.name)
def test_every_stored_certificate_gives_its_value(entry):
    graph = catalogue.labelled(entry.name)
    assert (graph.n, graph.m, fingerprint(graph)) == entry[1:4]
    assert fc.check(graph, instances.certificate(entry.name)) == entry.value
    assert entry.lower_bound <= instances.known(entry.name).value <= entry.value


def test_the_table_covers_the_suites_and_proves_the_small_one():
    for name in itertools.chain(*map(instances.suite, SUITES)):
        assert str(parse(name)) == name
        assert str(parse(name).unshuffled()) in TABLE
    assert all(instances.known(name).optimal for name in instances.suite("small"))
    assert len(list(best_known.FOLDER.glob("*.bags"))) == len(STORED)


def test_a_stored_certificate_follows_a_shuffle():
    name = "karate:shuffle=5"
    assert fc.check(instances.load(name), instances.certificate(name)) == TABLE["karate"].value


def test_no_method_reads_the_table():
    methods = [Path(fc.__file__).parent, Path(instances.__file__).parent.with_name("heuristics")]
    patterns = ["*.py", "_kernels/*.py", "_lower_bounds/**/*.py", "_exact/**/*.py"]
    files = {file for folder in methods for pattern in patterns for file in folder.glob(pattern)}
    for file in files - {Path(fc.__file__)}:
        imports = [line for line in file.read_text("utf-8").splitlines() if "import " in line]
        assert not any("instances" in line for line in imports if ">>>" not in line), file


def test_the_command_lists_and_writes(capsys, tmp_path):
    assert main(["instances"]) == 0
    listing = capsys.readouterr().out
    assert all(name in listing for name in [*FAMILIES, *SHIPPED, *SUITES])
    assert main(["instances", "cycle:5000", "small"]) == 0
    assert "39987" in capsys.readouterr().out
    assert main(["instances", "gnm:9:4", "--output", str(tmp_path / "g.gr")]) == 0
    written = nx.relabel_nodes(fc.read_graph(tmp_path / "g.gr"), lambda v: v - 1)
    assert len(written) == 9 and edges(written) == edges(instances.load("gnm:9:4"))
    assert main(["instances", "florentine", "--best", str(tmp_path / "c.json")]) == 0
    assert fc.check(instances.load("florentine"), tmp_path / "c.json") == 124
    assert main(["instances", "small", "--output", str(tmp_path / "g.gr")]) == 2


def test_an_update_keeps_only_what_is_better(tmp_path):
    def update(name, method):
        table = ["--table", str(tmp_path)]
        assert main(["instances", name, "--update", "--method", method, *table]) == 0
        entry = best_known.INSTANCES.read(tmp_path)["karate"]
        bags = best_known.read_bags(tmp_path, parse("karate"))
        assert best_known.certified(catalogue.labelled("karate"), bags).value == entry.value
        return entry

    first = update("karate", "layering")
    better = update("karate:shuffle=1", "tree-layering")
    assert better.value < first.value == 916
    assert better.value_by.startswith("tree-layering")
    assert update("karate", "layering") == better


def test_a_tie_names_its_method_only_where_the_table_names_none(tmp_path):
    def after(name, *flags, by):
        best_known.INSTANCES.enter(tmp_path, TABLE[name]._replace(value_by=by, lower_bound_by=by))
        assert main(["instances", name, *flags, "--table", str(tmp_path)]) == 0
        entry = best_known.INSTANCES.read(tmp_path)[name]
        return [x.removesuffix(f" {fc.__version__}") for x in entry[-2:]]

    assert after("cycle:100", "--update", by="auto 0.1.0") == ["tree-layering", "cycle"]
    assert after("cycle:5", "--update", by="lower_bound 0.1.0") == ["enumeration"] * 2
    assert after("cycle:100", "--update", by="A. Name") == ["A. Name"] * 2
    assert after("karate", "--update", "--method", "layering", by="auto 0.1.0")[0] == "auto 0.1.0"
    instances.certificate("karate").save(path := tmp_path / "c.json")
    assert after("karate", "--submit", str(path), by="auto 0.1.0")[0] == "auto 0.1.0"


def test_a_submitted_certificate_is_checked_and_credited(tmp_path):
    def submit(*more):
        return main(["instances", "karate", "--submit", str(path), "--table", str(tmp_path), *more])

    main(["instances", "karate", "--update", "--method", "layering", "--table", str(tmp_path)])
    path, (phi, forest, value) = tmp_path / "c.json", instances.certificate("karate")
    fc.Certificate(phi, forest, value - 1).save(path)
    assert submit() == 1
    fc.Certificate(phi, forest, 0, dict.fromkeys(phi, 0)).save(path)
    assert submit() == 1
    assert best_known.INSTANCES.read(tmp_path)["karate"].value == 916
    fc.Certificate({v + 1: bag for v, bag in phi.items()}, forest, value).save(path)
    assert submit("--by", "=A.\tName") == 0
    entry = best_known.INSTANCES.read(tmp_path)["karate"]
    assert (entry.value, entry.value_by) == (value, "'=A.\\tName")


@pytest.mark.parametrize(
    ("by", "status"),
    [("search, edges 0.3.0", 2), ("size recursion", 2), ("search", 0), ("packing 0.2.0", 0)],
)
def test_a_false_lower_bound_is_reported_unless_its_cause_is_known(by, status, tmp_path, capsys):
    false = TABLE["karate"]._replace(value=999, lower_bound=999, lower_bound_by=by)
    best_known.INSTANCES.enter(tmp_path, false)
    update = ["instances", "karate", "--update", "--method", "layering"]
    assert main([*update, "--table", str(tmp_path)]) == status
    assert ("above the checked value 916" in capsys.readouterr().err) == bool(status)
    entry = best_known.INSTANCES.read(tmp_path)["karate"]
    assert entry == false if status else entry.lower_bound <= 542 < entry.value == 916
