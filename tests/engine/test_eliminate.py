"""The interface of `eliminate`, and the values of Γ that are known."""

import _thread
import random

import networkx as nx
import pytest

import forest_complexity as fc

HARD = nx.random_regular_graph(3, 120, seed=1)
NO_TREE = nx.empty_graph(8)
NO_TREE.add_edges_from(divmod(pair, 10) for pair in (1, 5, 16, 26, 27, 34, 36, 37, 45, 56))


def m_dependent(n, m):
    return nx.power(nx.path_graph(n), m)


def least_squares(n, kappa):
    """The least sum of squares of any number k of integers with the total n + (k − 1)κ."""
    splits = ((k, *divmod(n + (k - 1) * kappa, k)) for k in range(1, n + 1))
    return min(extra * (low + 1) ** 2 + (k - extra) * low**2 for k, low, extra in splits)


@pytest.mark.parametrize(
    ("graph", "weights", "gamma", "forest"),
    [
        (nx.path_graph(10), None, 36, 37),
        (nx.cycle_graph(6), None, 32, 35),
        (nx.cycle_graph(7), None, 41, 42),
        (nx.grid_2d_graph(3, 3), None, 61, 69),
        (nx.grid_2d_graph(4, 4), None, 150, 167),
        (nx.petersen_graph(), None, 96, 98),
        (nx.wheel_graph(14), None, 133, 154),
        (m_dependent(12, 4), None, 128, 139),
        (nx.cycle_graph(6), range(1, 7), 344, 378),
        (nx.star_graph(5), [10, 1, 1, 1, 1, 1], 225, 225),
        (NO_TREE, [1, 1, 1, 4, 4, 4, 3, 1], 337, 342),
    ],
)
def test_known_values_of_both_complexities(graph, weights, gamma, forest):
    result = fc.eliminate(graph, weights, workers=1)
    assert (result.value, result.lower_bound, result.optimal) == (gamma, gamma, True)
    assert fc.check(graph, result.certificate) == gamma
    assert fc.solve(graph, weights=weights, workers=1).value == forest


@pytest.mark.parametrize(
    ("graph", "gamma"),
    [
        *((nx.random_labeled_tree(n, seed=n), 4 * (n - 1)) for n in (2, 9, 15)),
        *((nx.cycle_graph(n), 8 * n - 16 + n % 2) for n in (4, 5, 12, 13)),
        *((nx.complete_graph(n), n * n) for n in (1, 7, 40)),
        *((m_dependent(n, m), least_squares(n, m)) for n, m in [(14, 2), (13, 3)]),
        (nx.Graph(), 0),
    ],
)
def test_closed_forms_of_gamma(graph, gamma):
    result = fc.eliminate(graph, workers=1)
    assert result.lower_bound <= result.value == gamma


def test_the_mean_on_a_cycle():
    assert fc.eliminate(nx.cycle_graph(10), [0.1] * 10).value == pytest.approx(0.64)


def test_gamma_adds_over_components_and_zero_weights_cost_nothing():
    parts = [nx.cycle_graph(6), nx.petersen_graph(), nx.petersen_graph(), nx.empty_graph(2)]
    graph = nx.disjoint_union_all(parts)
    assert fc.eliminate(graph).value == 32 + 2 * 96 + 2
    assert fc.eliminate(nx.wheel_graph(7), [0] + [1] * 6).value == 32


def test_no_output_speaks_of_lambda():
    result = fc.eliminate(nx.cycle_graph(6))
    assert not isinstance(result, fc.Result)
    assert repr(result).startswith("EliminationResult(value=32")
    for text in (result.summary(), result._repr_html_()):
        assert "Γ" in text
        assert not {"λ", "Λ"} & set(text)


@pytest.mark.parametrize(
    "use",
    [
        lambda graph, given: fc.solve(graph, initial=given),
        fc.certify,
        lambda graph, given: fc.bounds.forest(graph, 1, result=given),
    ],
)
def test_an_elimination_is_refused_where_a_forest_is_needed(use, tmp_path):
    graph = nx.cycle_graph(6)
    result = fc.eliminate(graph)
    result.certificate.save(tmp_path / "c.json")
    for given in (result, result.certificate, tmp_path / "c.json"):
        with pytest.raises(fc.InputError, match="elimination"):
            use(graph, given)


def test_every_kind_of_initial_is_priced_again_and_never_lost(tmp_path):
    rng = random.Random(0)
    weights = [rng.randint(1, 5) for _ in HARD]
    good, forest = fc.eliminate(HARD, weights, workers=1), fc.solve(HARD, "local", weights)
    good.certificate.save(tmp_path / "e.json")
    forest.certificate.save(tmp_path / "f.json")
    blocks = good.certificate.blocks
    positions = {v: i / 2 for i, block in enumerate(blocks) for v in block}
    lie = fc.EliminationCertificate(blocks, 1)
    for given in (good, good.certificate, tmp_path / "e.json", blocks, positions, lie):
        assert 1 < fc.eliminate(HARD, weights, 0, initial=given).value <= good.value
    for given in (forest, forest.certificate, tuple(forest.certificate), tmp_path / "f.json"):
        assert fc.eliminate(HARD, weights, 0, initial=given).value <= forest.value


@pytest.mark.parametrize(
    ("initial", "message"),
    [
        ([[0], [1, 0]], "vertex 0 is in more than one place"),
        ([2, 0, 1], "block 0 must list its vertices"),
        ({0: "a", 1: "b", 2: "c"}, "position 'a', which is not a number"),
        ([[0], ["a", "b"]], "for another graph"),
    ],
)
def test_a_bad_start_is_refused(initial, message):
    with pytest.raises(fc.InvalidCertificate, match=message):
        fc.eliminate(nx.path_graph(3), initial=initial)


def test_the_blocks_repeat_on_any_number_of_workers():
    graph = nx.disjoint_union_all([nx.random_regular_graph(3, n, seed=n) for n in (8, 30, 40, 90)])
    one, two = (fc.eliminate(graph, seed=3, workers=k).certificate.blocks for k in (1, 2))
    assert one == two


def test_progress_and_ctrl_c_end_an_elimination():
    heard = []

    def press_ctrl_c(progress):
        if not heard:
            _thread.interrupt_main()
        heard.append(progress)

    stopped = fc.eliminate(HARD, time_limit=1e6, on_progress=lambda progress: True)
    interrupted = fc.eliminate(HARD, time_limit=1e6, on_progress=press_ctrl_c)
    assert (stopped.interrupted, interrupted.interrupted) == (False, True)
    for result in (stopped, interrupted):
        assert result.lower_bound < fc.check(HARD, result) == result.history[-1].value
