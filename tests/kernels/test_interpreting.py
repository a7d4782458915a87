"""Easy graphs are answered without numba, and no answer depends on which mode has run."""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

import forest_complexity as fc
from forest_complexity._exact.search.crew import Audit, as_piece
from forest_complexity._exact.search.lane import Lane
from forest_complexity._kernels import jit
from forest_complexity._kernels.arrays import from_edges
from forest_complexity._proofs.referee import Refused
from forest_complexity._runtime.budget import Budget

PLENTY = 10**9
NO_CACHE = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
COMMAND = "from forest_complexity._cli import main; assert main({!r}.split()) == 0"
KARATE = "import forest_complexity as fc, networkx as nx; graph = nx.karate_club_graph()\n"


def run(code, folder, **environment):
    """What a new process prints, whether it has imported numba, and the steps it interpreted."""
    code = (
        f"from forest_complexity._kernels import jit; import sys; steps = jit.steps_left\n{code}\n"
        "print('numba' in sys.modules, int(steps - jit.steps_left))"
    )
    options = {"cwd": folder, "env": os.environ | environment, "encoding": "utf-8"}
    *words, has_numba, steps = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-c", code], **options
    ).split()
    return " ".join(words), has_numba == "True", int(steps)


@pytest.mark.parametrize(
    "code",
    [
        COMMAND.format("solve karate"),
        COMMAND.format("solve karate --proof k.proof")
        + "\n"
        + COMMAND.format("check karate --proof k.proof"),
        KARATE + "print(fc.bounds.forest(graph, 1))",
        KARATE + "print(fc.lower_bound(graph))",
    ],
    ids=["solve", "proof", "bound", "lower bound"],
)
def test_the_karate_club_needs_no_numba(code, tmp_path):
    printed, has_numba, steps = run(code, tmp_path, **NO_CACHE)
    assert "542" in printed and not has_numba
    assert 1000 < steps < 12_000


def test_a_harder_graph_goes_on_in_compiled_code_beside_the_users_own(tmp_path):
    code = (
        "import numba, networkx as nx, forest_complexity as fc\n"
        "settings = dict(vars(numba.config)); twice = numba.njit(lambda x: 2 * x)\n"
        "result = fc.solve(nx.dodecahedral_graph(), workers=1)\n"
        "print(twice(result.value), result.optimal, settings == vars(numba.config), jit.steps_left)"
    )
    assert run(code, tmp_path)[0] == "650 True True 0"


def weighted(graph, most, seed):
    rng = random.Random(seed)
    return {v: rng.randint(most // 3 + 1, most) for v in graph}


@pytest.mark.parametrize("most", [1, 5, 2**31, 2**48, 10**30])
@pytest.mark.parametrize("seed", range(6))
def test_both_modes_give_the_same_answer_and_proof(seed, most, monkeypatch, tmp_path):
    graph = nx.disjoint_union(nx.gnm_random_graph(11 + seed, 18 + seed, seed), nx.wheel_graph(7))
    weights = weighted(graph, most, seed)

    def outcome(steps):
        monkeypatch.setattr(jit, "steps_left", steps)
        path = tmp_path / f"{steps}.proof"
        results = [
            fc.solve(graph, weights=weights, workers=1, proof=proof) for proof in (None, path)
        ]
        assert (jit.steps_left > 0) == (steps == PLENTY)
        answers = [(r.value, r.lower_bound, r.optimal, dict(r.certificate.phi)) for r in results]
        return answers, path.read_bytes()

    assert outcome(PLENTY) == outcome(0) == outcome(40 + 30 * seed)


@pytest.mark.parametrize("most", [1, 2**44])
@pytest.mark.parametrize("side", [6, 9, 12])
def test_sets_of_every_width_take_the_same_steps_across_a_change_of_mode(side, most, monkeypatch):
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
    weights = np.array(list(weighted(grid, most, side).values()), float)
    graph = from_edges(*np.array(grid.edges, np.int32).T, weights)

    def records(steps):
        monkeypatch.setattr(jit, "steps_left", steps)
        lane, audit, found = Lane(graph, 10**8, 10**6), Audit(graph, None, None), []
        lane.assign([()])
        for _ in range(4):
            report = lane.advance(weights.sum() ** 2 / 2, 700, Budget())
            audit.accept(0, report)
            found.append(report[:4])
        return found, audit.standing()

    assert records(PLENTY) == records(0) == records(2500)


def test_both_modes_refuse_the_same_damaged_steps(monkeypatch):
    graph = from_edges(*np.array(nx.petersen_graph().edges, np.int32).T, np.ones(10))
    lane, rng = Lane(graph, 10**8), random.Random(0)
    lane.assign([()])
    sound = lane.advance(98, 1000, Budget()).records[1][1]

    def verdict(written, steps):
        monkeypatch.setattr(jit, "steps_left", steps)
        try:
            return as_piece(graph).follow(0, (), written)
        except Refused as error:
            return str(error)

    verdicts = set()
    for _ in range(300):
        damaged = bytearray(sound)
        damaged[rng.randrange(len(sound))] ^= 1 << rng.randrange(8)
        verdicts.add(compiled := verdict(bytes(damaged), 0))
        assert verdict(bytes(damaged), PLENTY) == compiled
    assert len(verdicts) > 20


def test_threads_may_cross_the_change_of_mode_together(monkeypatch):
    def value(seed):
        return fc.solve(nx.gnm_random_graph(14, 24, seed), workers=2).value

    compiled = list(map(value, range(8)))
    monkeypatch.setattr(jit, "steps_left", 3000)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(value, range(8))) == compiled
    assert jit.steps_left == 0


def test_a_kernel_that_is_not_marked_is_never_interpreted(monkeypatch):
    def wrapped(x):
        return x * x

    monkeypatch.setattr(jit, "steps_left", PLENTY)
    assert jit.kernel(wrapped)(2**32) == 0 == jit.steps_left
