"""Blocks of sources: the optimiser against brute force, and the checker against the definition."""

import _thread
import itertools
import json
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import shapely

import forest_complexity as fc
from forest_complexity import bounds, dependency
from forest_complexity._kernels import clock
from forest_complexity._model.certificates import SourceBlocks, priced
from forest_complexity._runtime.budget import Budget
from forest_complexity.bounds._witnesses import source_blocks, source_moves
from forest_complexity.bounds._witnesses.source_blocks import System
from forest_complexity.dependency import _sources

SAMPLE = Path(__file__).parent.parent / "samples" / "sources-certificate-version-1.json"
SETS = {"a": ["x"], "b": ["x", ("y", 1)], "c": [3], "d": []}
NAMED = dependency.shared_sources(SETS, sources=True)
DISCS = dependency.discs({"a": (0, 0), "b": (1.5, 0), "c": (5, 0)}, 1, sources=True)


def best(model, weights=None, **options):
    return bounds.sources(
        model, 1 if weights is None else weights, **{"workers": 1} | options
    ).certificate


@pytest.fixture
def alone(monkeypatch):
    """The optimiser with no elimination to start from, as on a large graph."""
    monkeypatch.setattr(source_blocks, "_elimination", lambda *_: None)


def one_source_an_edge(graph):
    sets = {v: [frozenset(edge) for edge in graph.edges(v)] for v in graph}
    return dependency.shared_sources(sets, sources=True)


def table(users, items):
    return dependency.groups(*np.mgrid[:users, :items].reshape(2, -1), sources=True)


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [[items[0]], *rest]
        yield from ([*rest[:i], [items[0], *x], *rest[i + 1 :]] for i, x in enumerate(rest))


def by_definition(sets, weights, blocks):
    pairs = list(zip(sets, weights, strict=True))
    loads = [sum(c for own, c in pairs if own & set(block)) for block in blocks]
    return sum(load**2 for load in loads) + sum(c**2 for own, c in pairs if not own)


@pytest.mark.parametrize(
    ("model", "weights", "least"),
    [
        (one_source_an_edge(nx.cycle_graph(7)), None, 28),
        (one_source_an_edge(nx.grid_2d_graph(3, 3)), None, 48),
        (one_source_an_edge(nx.grid_2d_graph(32, 32)), None, 7936),
        (one_source_an_edge(nx.cycle_graph(6)), np.arange(1, 7), 308),
        (one_source_an_edge(nx.complete_graph(12)), None, 144),
        (table(3, 3), None, 54),
        (table(3, 4), None, 84),
        (table(4, 4), None, 128),
    ],
)
def test_least_values(model, weights, least, alone):
    assert best(model, weights).value == least


@pytest.mark.parametrize("seed", range(30))
def test_against_brute_force(seed, alone, monkeypatch):
    if seed % 3 == 0:
        monkeypatch.setattr(source_blocks, "_CACHED_READS", 0)
    random = np.random.default_rng(seed)
    sets = [set(np.flatnonzero(random.random(7) < 0.3).tolist()) for _ in range(5 + seed % 9)]
    weights = random.integers(0, 6, len(sets)) * (1, 0.37)[seed % 2]
    model, sources = dependency.shared_sources(sets, sources=True), sorted(set().union(*sets))
    found = best(model, weights, seed=seed)
    assert sorted(itertools.chain(*found.blocks)) == sources
    assert found.value == found.check(model)
    weights = weights if len(set(weights) - {0}) > 1 else np.sign(weights)  # equal ones count as 1
    assert found.value == pytest.approx(by_definition(sets, weights.tolist(), found.blocks))
    least = min(by_definition(sets, weights.tolist(), blocks) for blocks in partitions(sources))
    assert found.value == pytest.approx(least)


def models(random, n):
    points = random.random((n, 2))
    yield dependency.windows(n, 2, sources=True)
    yield dependency.moving_average(nx.gnm_random_graph(n, n, seed=1), 1, sources=True)
    yield dependency.groups(*random.integers(5, size=(2, n)), sources=True)
    yield dependency.discs(random.random((n, 5)), 0.4, sources=True)
    yield dependency.regions(np.hstack([points, points + 0.3]), sources=True)
    yield dependency.regions(shapely.linestrings(random.random((n, 2, 2))), sources=True)


def test_the_start_alone_is_never_above_the_elimination(monkeypatch):
    monkeypatch.setattr(source_blocks, "_improve", lambda system, best, budget: best)
    monkeypatch.setattr(_sources, "_TILE_READS", 0)
    monkeypatch.setattr(_sources, "_TILE_READS_EACH", 0)
    random = np.random.default_rng(0)
    for model in models(random, 12):
        for weights in (None, random.integers(0, 4, 12)):
            assert best(model, weights).value <= fc.eliminate(model.graph, weights).value


def test_tiles_beat_the_elimination_on_crowded_discs(monkeypatch, alone):
    monkeypatch.setattr(_sources, "_TILE_READS", 0)
    model = dependency.discs(np.random.default_rng(0).random((300, 2)) * 12, 1, sources=True)
    found = best(model)
    assert found.check(model) < 0.7 * fc.eliminate(model.graph, time_limit=0).value
    assert len(found.cuts) < len(_sources.fine_tiles(model._shapes())[0].tiles)


def test_whole_tiles_are_the_best_that_the_cuts_offer(monkeypatch):
    monkeypatch.setattr(_sources, "_TILE_READS", 0)
    random = np.random.default_rng(0)
    model = dependency.discs(random.normal(0, 6, (80, 2)), 1, sources=True)
    cuts, (tiles, readers) = _sources.fine_tiles(model._shapes())
    weights, cut_of = random.integers(1, 9, 80), {x: k for k, x in enumerate(cuts.tiles.tolist())}

    def least(tile):
        if tile not in cut_of:
            read = readers.toarray()[np.equal(tiles, tile)].any(axis=0)
            return read, weights[read].sum() ** 2
        (below, low), (above, high) = (least(2 * cut_of[tile] + half) for half in (1, 2))
        return below | above, min(low + high, weights[below | above].sum() ** 2)

    system = System(readers, weights.astype(float))
    blocks = source_blocks.whole_tiles(cuts, np.array(tiles), system, Budget())
    assert system.value(blocks) == least(0)[1] < system.value(system.apart())


@pytest.mark.parametrize(
    ("model", "weights", "value"),
    [
        (dependency.shared_sources([], sources=True), None, 0),
        (dependency.shared_sources([[], []], sources=True), [2, 3], 13),
        (dependency.discs([], 1, sources=True), None, 0),
        (dependency.discs([(0, 0)] * 3, 0, sources=True), None, 9),
        (dependency.discs([0, 1e90, 1e100], 0, sources=True), None, 3),
        (DISCS, [0, 0, 0], 0),
        (DISCS, [0, 1, 1], 2),
        (NAMED, [10**30, 1, 0, 0], (10**30 + 1) ** 2),
    ],
)
@pytest.mark.filterwarnings("error")
def test_edge_cases(model, weights, value):
    assert best(model, weights).value == value <= best(model, weights, time_limit=0).value


def test_a_seed_repeats_on_any_number_of_workers(alone):
    model = dependency.moving_average(nx.grid_2d_graph(9, 9), 2, sources=True)
    first, second, other = best(model, seed=4), best(model, seed=4, workers=2), best(model, seed=5)
    assert first == second and first.blocks != other.blocks


def test_the_time_limit_and_ctrl_c_stop_the_kernel(monkeypatch, alone):
    model, wander, calls = dependency.windows(200, 3, sources=True), source_moves.wander, []
    monkeypatch.setattr(source_moves, "wander", lambda *given: calls.append(wander(*given)))
    monkeypatch.setattr(clock, "now", lambda: len(calls))  # each call takes a second
    assert best(model, time_limit=20).value < 200 * 7**2 and 10 < len(calls) <= 20

    def interrupt(system, found, budget):
        _thread.interrupt_main()
        assert budget.stop.wait(30)
        return found

    monkeypatch.setattr(source_blocks, "_improve", interrupt)
    with pytest.raises(KeyboardInterrupt):
        best(model)


def test_ctrl_c_in_the_elimination_reaches_the_caller(monkeypatch):
    result = replace(fc.eliminate(NAMED.graph), interrupted=True)
    monkeypatch.setattr(source_blocks, "eliminate", lambda *_: result)
    with pytest.raises(KeyboardInterrupt):
        best(NAMED)


def test_the_kernel_keeps_true_loads_and_hosts_cover_their_guests():
    random = np.random.default_rng(0)
    matrix = dependency.shared_sources(random.random((9, 60)) < 0.4, sources=True)._readers()
    system = System(matrix, random.integers(1, 9, 9).astype(float))
    state = source_blocks._empty_state(system, system.apart(), random)
    source_moves.place(system.reading, state, 0, system.sources)
    for heat in (5.0, 0.5, 0.0):
        source_moves.wander(system.reading, state, heat, 50_000)
        assert (state.loads**2).sum() == system.value(state.block_of)
        assert np.count_nonzero(state.slots["sources"]) == system.merged(state.block_of).reads
    host, rows = source_blocks._hosts(system, Budget()), matrix.toarray()
    assert (rows[host] >= rows).all()
    kept = rows[np.unique(host)]
    assert (kept[:, None] >= kept).all(axis=2).sum() == len(kept) < len(rows)


def test_a_walk_keeps_the_readers_of_a_source_together():
    chains = [{i, i + 1} for i in np.random.default_rng(0).permutation(90).tolist() if i % 30]
    system = System(dependency.shared_sources(chains, sources=True)._readers(), np.ones(87))
    sources, variables = system.walk()
    assert sorted(sources) == list(range(90)) and sorted(variables) == list(range(87))
    rows = system.matrix[sources][:, variables].toarray()
    assert max(np.ptp(np.flatnonzero(row)) for row in rows) <= 2


def test_with_no_time_the_best_start_is_kept():
    model = dependency.shared_sources([[0, 1], [1, 2], [2, 0], [3, 4], [4, 5]], sources=True)
    system = System(model._readers(), np.ones(5))
    starts = [np.array([0, 1, 2, 3, 3, 3]), np.zeros(6, int)]
    assert system.value(source_blocks.search(system, starts, Budget().within(0))) == 13


@pytest.mark.parametrize(
    ("model", "fields", "message"),
    [
        (NAMED, {"blocks": [["x"], [3]]}, r"\('y', 1\) is read, but is in no block"),
        (NAMED, {"blocks": [["x", ("y", 1)], [3, "x"]]}, "'x' is in more than one place"),
        (NAMED, {"blocks": [["x", ("y", 1), 3, "z"]]}, "unknown source 'z'"),
        (NAMED, {"blocks": [[("y", [1])]]}, "unknown source"),
        (NAMED, {"blocks": ["x"]}, "list of lists"),
        (NAMED, {"blocks": None}, "list of lists"),
        (NAMED, {"blocks": [["x", ("y", 1)], [3]], "value": 5}, "says 5, but its blocks give 6"),
        (NAMED, {"blocks": [[0]], "cuts": []}, "named sources"),
        (NAMED, {"blocks": [list("abcd")], "order": list("abcd")}, "named sources"),
        (DISCS, {"blocks": [[0]]}, "does not part it"),
        (DISCS, {"blocks": [[0]], "cuts": [], "order": []}, "not by both"),
        (DISCS, {"blocks": [[1]], "cuts": [(0, 0, 3.0)]}, "source 2 is read"),
        (DISCS, {"blocks": [[0, 1, 2]], "cuts": [(0, 0, 3.0)]}, "unknown source 0"),
        (DISCS, {"blocks": [], "cuts": [(1, 0, 3.0)]}, "no earlier cut"),
        (DISCS, {"blocks": [], "cuts": [(0, 0, 3.0), (0, 1, 0.0)]}, "cut before"),
        (DISCS, {"blocks": [], "cuts": [(0, 2, 3.0)]}, "axis from 0 to 1"),
        (DISCS, {"blocks": [], "cuts": [(0, 0, np.nan)]}, "finite position"),
        (DISCS, {"blocks": [], "cuts": [(0.5, 0, 1)]}, "cut 0 is not"),
        (DISCS, {"blocks": [], "cuts": [(0, 0)]}, "each cut must"),
        (DISCS, {"blocks": [["a", "b"]], "order": ["a", "b"]}, "'c' is missing from the order"),
        (DISCS, {"blocks": [], "order": list("abca")}, "'a' is in more than one place"),
        (DISCS, {"blocks": [], "order": 7}, "order must be a list"),
    ],
)
def test_the_checker_names_the_fault(model, fields, message):
    with pytest.raises(fc.InvalidCertificate, match=message):
        SourceBlocks(**{"value": 0} | fields).check(model)


def test_space_is_priced_by_the_definition():
    assert SourceBlocks([[1], [2]], 13, cuts=[(0, 0, 0.7)]).check(DISCS) == 13
    assert SourceBlocks([["a"], ["b"], ["c"]], 6, order=["b", "a", "c"]).check(DISCS) == 6
    certificate = SourceBlocks([["a"], ["b"], ["c"]], -1, order=["b", "a", "c"])
    assert priced(DISCS, certificate, np.array([2, 3, 0])).value == 2**2 + 5**2


@pytest.mark.parametrize("model", [NAMED, DISCS])
def test_a_certificate_saves_and_loads(model, tmp_path):
    path, weights = tmp_path / "blocks.json", np.linspace(0.5, 2, len(model))
    for certificate in (best(model), best(model, weights), best(model, weights, time_limit=0)):
        certificate.save(path)
        assert SourceBlocks.load(path) == certificate
        assert SourceBlocks.load(path).check(model) == certificate.value
        assert fc.check(model, path) == certificate.value
        assert (
            bounds.sources(model, weights, result=path).denominator
            == priced(model, certificate, weights).value
        )
    with pytest.raises(fc.InputError, match="against a Sources"):
        certificate.check(model.graph)


def test_one_check_takes_all_three_kinds(tmp_path):
    model = table(3, 3)
    for call, value in [(bounds.forest, 81), (bounds.elimination, 81), (bounds.sources, 54)]:
        certificate, path = call(model, 1).certificate, tmp_path / f"{call.__name__}.json"
        certificate.save(path)
        assert fc.check(model, certificate) == fc.check(model, path) == certificate.value <= value
        with pytest.raises(fc.InvalidCertificate, match=r"^wrong"):
            fc.check(model, path, weights=[2] * 9)
    with pytest.raises(fc.InputError, match="sources=True"):
        fc.check(model.graph, path)
    with pytest.raises(fc.InputError, match="was given blocks of sources"):
        fc.solve(model.graph, initial=path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_version_1_opens(encoding, tmp_path):
    (path := tmp_path / "saved again.json").write_text(SAMPLE.read_text(), encoding, newline="\r\n")
    assert fc.check(DISCS, path) == 11.25
    assert (
        bounds.sources(DISCS, 1, result=path).certificate.blocks == SourceBlocks.load(path).blocks
    )
    assert SourceBlocks.load(SAMPLE).check(DISCS) == 11.25


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "forest-complexity certificate"}, "not a sources certificate"),
        ({"version": 2}, "format version 2"),
        ({"value": "3"}, "must be a number"),
        ({"blocks": [1]}, "entry 0"),
        ({"blocks": [[1.5]]}, "cannot hold"),
        ({"cuts": [[0, 0]]}, "a list of 3"),
        ({"order": "abc"}, "must be a list"),
        ({"weights": [["a", 1], ["a", 2]]}, "there twice"),
        (None, "cannot read the certificate"),
    ],
)
def test_a_damaged_file_is_refused(change, message, tmp_path):
    text, path = SAMPLE.read_text(), tmp_path / "blocks.json"
    path.write_text(json.dumps(json.loads(text) | change) if change else text[:-9])
    with pytest.raises(fc.InputError, match=f"blocks.json: .*{message}"):
        SourceBlocks.load(path)
