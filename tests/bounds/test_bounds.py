"""The value, the refusals and the display of each bound."""

import math
import re
from fractions import Fraction
from functools import partial

import networkx as nx
import numpy as np
import pytest

import forest_complexity as fc
from forest_complexity import bounds, dependency

pytestmark = pytest.mark.filterwarnings("ignore:the .* bound is vacuous")

QUICK = {"method": "tree-layering"}


def beta(i):
    return 0.5 / i


def two_paths():
    return nx.disjoint_union(nx.path_graph(3), nx.path_graph(2))


@pytest.mark.parametrize(
    ("make", "x", "tail", "deviation"),
    [
        (lambda: bounds.hoeffding(100, 2), 0.5, 0.0439369336234, 0.489549366136),
        (lambda: bounds.azuma((3, 1, 2)), 3, 0.27645304663, 4.57931500498),
        (lambda: bounds.mcdiarmid((1, 2, 3, 4)), 5, 0.188875602838, 6.70343077113),
        (lambda: bounds.uniform(1000, -2, 2), 0.2, 0.00673794699909, 0.154809102408),
        (
            lambda: bounds.uniform(nx.empty_graph(1000), -2, 2),
            0.2,
            0.00673794699909,
            0.154809102408,
        ),
        (lambda: bounds.uniform(nx.cycle_graph(100), 0, 1), 0.3, 0.101553811859, 0.343339576752),
        (lambda: bounds.janson(nx.cycle_graph(5), range(1, 6)), 12, 0.12312619739, 14.3511878884),
        (lambda: bounds.tree(two_paths(), range(1, 6)), 12, 0.112836187317, 14.0612350117),
        (lambda: bounds.forest(nx.cycle_graph(100), 0.01), 0.3, 0.101553811859, 0.343339576752),
        (lambda: bounds.forest(nx.cycle_graph(6), range(1, 7)), 20, 0.120464266162, 23.7948187575),
        (lambda: bounds.m_dependent(1000, 2, 1), 150, 0.00357369393415, 109.377588355),
        (lambda: bounds.stability(nx.cycle_graph(1000), beta, 1), 0, 1, 0.331138777090),
        (lambda: bounds.stability(nx.empty_graph(1000), beta, 1), 0, 1, 0.117106826806),
        (lambda: bounds.m_dependent_stability(1000, 2, beta, 1), 0, 1, 0.333419778628),
        (lambda: bounds.m_dependent_stability(1000, 0, beta, 1), 0, 1, 0.117106826806),
    ],
)
def test_reference_values(make, x, tail, deviation):
    bound = make()
    assert bound.tail(x) == pytest.approx(tail, rel=1e-10)
    assert bound.deviation(0.05) == pytest.approx(deviation, rel=1e-10)
    assert bound.tail(bound.deviation(0.05, sides=2)) == pytest.approx(0.025)
    assert all(hypothesis[:20] in str(bound) for hypothesis in bound.hypotheses)
    assert_plain_latex(bound.latex())


def assert_plain_latex(text):
    assert text.isascii()
    assert text.count("{") == text.count("}")
    assert all(line.count("$") % 2 == 0 for line in text.splitlines())
    assert not re.search(r"[_^%&#<>|]", re.sub(r"\$.*?\$", "", text))


def test_tail_at_its_extremes():
    bound = bounds.m_dependent_stability(1000, 2, beta, 1)
    assert bound.tail([-math.inf, 0, bound.offset, math.inf]).tolist() == [1, 1, 1, 0]
    assert bounds.mcdiarmid([1]).log_tail(1e6) == -2e12
    assert math.isfinite(bound.deviation(5e-324, sides=2))
    constant = bounds.forest(nx.path_graph(3), 0)
    assert (constant.tail(0), constant.tail(1e-300), constant.deviation(0.5)) == (1, 0, 0)


def test_c_may_be_a_number_a_sequence_a_mapping_or_an_attribute():
    graph = nx.path_graph("abc")
    c = {"c": 3, "a": 1, "b": 2}
    nx.set_node_attributes(graph, c, "size")
    for given in (c, [1, 2, 3], np.array([1.0, 2, 3]), "size"):
        assert bounds.tree(graph, given).denominator == 35
    assert bounds.tree(graph, Fraction(1, 2)).denominator == 9 / 4
    assert bounds.mcdiarmid(c).denominator == 14
    assert bounds.m_dependent(3, 1, c).denominator == 9 * 9
    assert bounds.m_dependent(3, 0, c).denominator == 14
    assert bounds.m_dependent(1e12, 1, 1e-12).denominator == pytest.approx(4e-12)


PATH = nx.path_graph(3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        *[
            (lambda d=d: bounds.hoeffding(9, 1).deviation(d), "^delta")
            for d in (0, 1, math.nan, "a")
        ],
        (lambda: bounds.hoeffding(9, 1).deviation(0.1, 3), "^sides"),
        (lambda: bounds.hoeffding(9, 1).tail(math.nan), "^x"),
        (lambda: bounds.hoeffding(0, 1), "^n "),
        (lambda: bounds.hoeffding(2.5, 1), "^n "),
        (lambda: bounds.hoeffding(9, -1), "^sigma"),
        (lambda: bounds.hoeffding(9, 1e-200), "^sigma"),
        (lambda: bounds.azuma([1, -1]), "^lengths"),
        (lambda: bounds.mcdiarmid([1, math.inf]), "^c"),
        (lambda: bounds.mcdiarmid(1), "^c is one number"),
        (lambda: bounds.m_dependent(3, 1, [1, 1]), "^c has 2"),
        (lambda: bounds.m_dependent(3, -1, 1), "^m "),
        (lambda: bounds.forest(PATH, -1), "^c "),
        (lambda: bounds.forest(PATH, None), "^c "),
        (lambda: bounds.forest(PATH, [1, 1]), "^c has 2"),
        (lambda: bounds.janson(PATH, {0: 1, 1: 1}), "^c: .* missing"),
        (lambda: bounds.janson(PATH, 1, time_limit=-1), "^time_limit"),
        (lambda: bounds.rank(PATH, 1, method="magic"), "unknown method"),
        (lambda: bounds.forest(PATH, 1, result=fc.solve(PATH), method="blocks"), "^result="),
        (lambda: bounds.tree(nx.cycle_graph(3), 1), "^graph has a cycle"),
        (lambda: bounds.uniform(9, 1, 0), "^high"),
        (lambda: bounds.uniform(9, 0, 1, seed=1), "^seed= needs a graph"),
        (lambda: bounds.uniform(nx.Graph(), 0, 1), "^graph has no vertices"),
        (lambda: bounds.excess_risk(9, 0, 1, -1), "^expected_supremum"),
        (lambda: bounds.stability(PATH, lambda i: i - 2, 1), r"^beta\(1\)"),
        (lambda: bounds.stability(PATH, 0.1, 0), "^loss_bound"),
        (lambda: bounds.rank(PATH, 1, "mean"), "^statistic"),
        (lambda: bounds.rank(PATH, 1, delta=2), "^delta"),
        (lambda: bounds.kernel_constants(sigma=1, kappa=1, alpha=0), "^alpha"),
        (lambda: bounds.sample_size(lambda n: 0.1, 0.1, 0.05), r"^bound\(1\)"),
    ],
)
def test_errors_name_the_argument(call, message):
    with pytest.raises(fc.InputError, match=message):
        call()


def test_a_result_is_checked_and_priced_again():
    graph, c = nx.cycle_graph(6), [1, 2, 3, 4, 5, 6]
    result = fc.solve(graph, method="layering")
    bound = bounds.forest(graph, c, result=result)
    assert bound.denominator == fc.check(graph, bound.certificate, c) >= 378
    phi, forest, _ = result.certificate
    assert bounds.forest(graph, 2, result=(phi, forest, 1)).denominator == 35 * 4
    for other, c in [(nx.complete_graph(6), 1), (nx.cycle_graph(7), 1), (nx.path_graph(5), 1)]:
        with pytest.raises(fc.InvalidCertificate):
            bounds.forest(other, c, result=result)


def test_a_bound_takes_the_value_and_not_the_lower_bound():
    graph = nx.karate_club_graph()
    result = fc.solve(graph, method="layering")
    assert result.lower_bound < result.value == bounds.forest(graph, 1, result=result).denominator
    assert bounds.forest(graph, 1, method="layering").denominator == result.value


def test_a_variable_with_no_effect_is_deleted():
    wheel, c = nx.wheel_graph(6), [0, 1, 1, 0, 1, 1]
    bound = bounds.forest(wheel, c)
    assert bound.denominator == 13 == fc.check(wheel.subgraph([1, 2, 4, 5]), bound.certificate)
    assert bounds.forest(wheel, c, result=bound.certificate).denominator == 13
    assert bounds.forest(wheel, c, initial=fc.solve(wheel)).denominator == 13
    assert bounds.tree(wheel, c).denominator == 13
    assert bounds.janson(wheel, c).denominator == 8
    star = nx.star_graph(5)
    assert bounds.forest(star, [0, 1, 1, 1, 1, 1], result=fc.solve(star)).denominator == 5


def test_a_weighted_tree_is_not_its_own_best_approximation():
    star, c = nx.star_graph(5), [10, 1, 1, 1, 1, 1]
    assert (bounds.tree(star, c).denominator, bounds.forest(star, c).denominator) == (606, 225)


def test_the_m_dependent_bound_has_a_checked_value_under_4mn():
    for n, m in [(1, 1), (2, 5), (6, 5), (11, 5), (19, 9), (30, 2)]:
        found = bounds.forest(dependency.m_dependent(n, m), 1)
        assert found.denominator == bounds.m_dependent(n, m, 1).denominator < 4 * m * n


def test_stability_offsets():
    assert bounds.stability(nx.cycle_graph(1000), beta, 1, **QUICK).offset == pytest.approx(
        0.00300601202405, rel=1e-10
    )
    assert bounds.m_dependent_stability(3, 5, beta, 1).offset == 2 * 3 * beta(1)
    assert bounds.m_dependent_stability(9, 1, lambda i: i, 1).offset == 2 * 3 * 9
    star = nx.star_graph(99)
    hub, leaf = sum(map(beta, range(1, 101))), beta(100) + beta(99)
    assert bounds.stability(star, beta, 1, **QUICK).offset == 100
    assert bounds.stability(star, beta, 1, by_degree=True, **QUICK).offset == pytest.approx(
        2 * (hub + 99 * leaf) / 100
    )
    assert bounds.stability(PATH, 0.3, 1, by_degree=True).offset == pytest.approx(2 * 7 * 0.3 / 3)


def test_a_vacuous_bound_says_so():
    bound = bounds.forest(nx.cycle_graph(6), range(1, 7))
    with pytest.warns(UserWarning, match="vacuous"):
        bound.deviation(0.05)
    assert "says nothing" in str(bound)
    assert "says nothing" not in bound.summary(delta=0.5)
    stable = bounds.m_dependent_stability(1000, 2, beta, 1)
    assert not stable.is_vacuous(0.05)
    assert stable.is_vacuous(0.05, training_error=0.7)


def test_printed_figures_are_rounded_up():
    bound = bounds.hoeffding(100, 2)  # the deviation is 0.48954936…
    assert "Z ≤ 0.48955 " in str(bound)
    assert "D = 0.16" in bound._repr_html_()
    assert r"4 \times 10^{-9}" in bounds.hoeffding(10**9, 1).latex()


def test_rank_orders_explains_and_marks():
    ranking = bounds.rank(nx.cycle_graph(6), range(1, 7), "sum")
    assert ranking[0].theorem == "sums"
    assert [(b.theorem, b.denominator) for b in ranking[1:4]] == [
        ("Janson", 182),
        ("elimination", 344),
        ("forest", 378),
    ]
    assert set(ranking.excluded) == {"Hoeffding", "McDiarmid", "tree", "sources"}
    assert ranking.vacuous == ("elimination", "forest", "m-dependent")
    assert "vacuous" in repr(ranking)
    assert "the graph has a cycle" in ranking._repr_html_()
    assert bounds.rank(nx.cycle_graph(6), 1).excluded["Janson"] == "it holds for sums only"
    assert bounds.rank(nx.empty_graph(9), 0.1)[0].theorem == "McDiarmid"
    assert bounds.rank(nx.Graph(), 1, "sum")[0].denominator == 0
    for bound in bounds.rank(PATH, [1, 0, 2], "sum"):
        assert_plain_latex(bound.latex(sides=2))


def test_janson_does_not_always_win():
    ranking = bounds.rank(nx.lollipop_graph(10, 90), 1, "sum", **QUICK)
    assert (ranking[0].theorem, ranking[3].theorem) == ("sums", "Janson")
    grid, c = nx.grid_2d_graph(32, 32), 1 / 1024
    both = bounds.janson(grid, c), bounds.forest(grid, c, method="layering")
    assert [round(bound.deviation(0.05), 3) for bound in both] == [0.054, 0.353]


def test_a_declared_range_makes_a_bound_vacuous():
    graph = nx.path_graph(20)
    model = dependency.windows(20, 1, sources=True)
    calls = [bounds.forest, bounds.tree, bounds.janson, bounds.sums, bounds.elimination]
    for make in [
        *(lambda call=call, **x: call(graph, 1, **x) for call in calls),
        lambda **x: bounds.sources(model, 1, **x),
        lambda **x: bounds.hoeffding(1, 1, **x),
        lambda **x: bounds.azuma(1, n=20, **x),
        lambda **x: bounds.mcdiarmid(1, n=20, **x),
        lambda **x: bounds.m_dependent(20, 1, 1, **x),
    ]:
        assert not make().is_vacuous(0.05)
        assert make(ceiling=1).is_vacuous(0.05)
    assert bounds.forest(graph, 1, ceiling=99).ceiling == 20
    ranking = bounds.rank(graph, 1, "sum", ceiling=1)
    assert len(ranking.vacuous) == len(ranking)
    with pytest.raises(fc.InputError, match=r"^ceiling"):
        bounds.forest(graph, 1, ceiling=0)


@pytest.mark.parametrize(
    ("make", "size"),
    [
        (lambda: bounds.hoeffding(100, 2), 100),
        (lambda: bounds.mcdiarmid([1, 3]), 1.6),
        (lambda: bounds.m_dependent(1000, 2, 0.1), 1000**2 / 7987),
        (lambda: bounds.janson(nx.cycle_graph(6), 0.3), 3),
        (lambda: bounds.forest(nx.cycle_graph(6), 0.3), 36 / 35),
        (lambda: bounds.stability(nx.cycle_graph(6), beta, 9), 36 / 35),
        (lambda: bounds.m_dependent_stability(1000, 2, beta, 1), 125),
        (lambda: bounds.uniform(50, 0, 3), 50),
        (lambda: bounds.excess_risk(nx.empty_graph(50), 0, 3, 0), 50),
    ],
)
def test_effective_sample_size_and_the_flat_record(make, size):
    record = make().record(0.1, 2)
    assert record["effective_sample_size"] == pytest.approx(size)
    assert record["deviation"] == make().deviation(0.1, 2)
    assert {type(x) for x in record.values()} <= {str, float, int, bool}
    assert f"size is {size:.6g}." in str(make())


def test_a_ranking_as_latex_and_as_records():
    ranking = bounds.rank(nx.cycle_graph(6), 1e-9, "sum", delta=1e-5, sides=2)
    assert_plain_latex(ranking.latex().replace(" & ", " "))
    assert r"forest & $3.5 \times 10^{-17}$ & " in ranking.latex()
    assert [x["theorem"] for x in ranking.records()] == [bound.theorem for bound in ranking]
    assert {x["sides"] for x in ranking.records()} == {2}


def test_stability_takes_the_loss_bound_of_its_learner():
    ridge = bounds.ridge_constants(n=4, label_bound=1, kappa=1, alpha=1)
    for call in (partial(bounds.stability, PATH), partial(bounds.m_dependent_stability, 3, 1)):
        assert (call(ridge).numbers["M"], call(ridge, 10).numbers["M"]) == (9, 10)
        with pytest.raises(fc.InputError, match="loss can reach 9"):
            call(ridge, 1)
        with pytest.raises(fc.InputError, match=r"^loss_bound is needed"):
            call(bounds.kernel_constants(sigma=1, kappa=1, alpha=1))


def test_excess_risk():
    half = math.sqrt(math.log(2 / 0.05) / (2 * 500))
    assert bounds.excess_risk(500, 0, 1, 0.1).deviation(0.05, 2) == pytest.approx(0.1 + 2 * half)
    bound = bounds.excess_risk(nx.cycle_graph(100), -1, 1, 0.1)
    assert bound.denominator == pytest.approx(4 * (math.sqrt(787) / 100 + math.sqrt(2 / 100)) ** 2)
    assert_plain_latex(bound.latex())


def test_ridge_constants_cover_the_case_that_breaks_the_quoted_one():
    n, alpha = 10**4, 100
    slopes = [(n - 1) * 0.1 / ((n - 1) * 0.01 + extra + alpha) for extra in (0, 1)]
    moved = (slopes[0] + 1) ** 2 - (slopes[1] + 1) ** 2
    learner = bounds.ridge_constants(n=n, label_bound=1, kappa=1, alpha=alpha)
    assert 2 / alpha < moved <= learner.beta
    assert (slopes[0] + 1) ** 2 <= learner.loss_bound
    bound = bounds.m_dependent_stability(n, 1, learner, learner.loss_bound)
    assert set(learner.hypotheses) < set(bound.hypotheses)
    assert_plain_latex(bound.latex())
    with pytest.raises(fc.InputError, match="at most 10000 points"):
        bounds.m_dependent_stability(n + 1, 1, learner, learner.loss_bound)


def test_kernel_constant_is_attained():
    # With the absolute loss and far labels, each point moves the slope by κ/(2α).
    kappa, alpha = 3, 50
    slopes = np.linspace(0, 1, 100_001)
    fits = [slopes[(n * abs(kappa * slopes - 9) + alpha * slopes**2).argmin()] for n in (4, 5)]
    learner = bounds.kernel_constants(sigma=1, kappa=kappa, alpha=alpha)
    assert kappa * (fits[1] - fits[0]) == pytest.approx(learner.beta)


def shaped(deviation):
    """A function from n to a bound whose deviation at δ = e⁻² is this function of n."""
    return lambda n: bounds.mcdiarmid([deviation(n)])


def test_sample_size_reference():
    assert (
        bounds.sample_size(lambda n: bounds.m_dependent_stability(n, 2, beta, 1), 0.1, 0.05)
        == 10885
    )
    assert bounds.sample_size(lambda n: bounds.hoeffding(n, 1), 1e-5, 0.05, sides=2) == math.ceil(
        2 * math.log(40) / 1e-10
    )


@pytest.mark.parametrize(
    "deviation",
    [
        lambda n: 0.5,
        lambda n: 0.5 if n == 7 else 900 / n,
        lambda n: min(3 + n, 900 / n),
        lambda n: (500 + 9 * (n % 16)) / n,
        lambda n: 0.999 + abs(n - 777) / 1000,
    ],
)
def test_sample_size_is_the_least_where_the_deviation_is_not_monotone(deviation):
    least = next(n for n in range(1, 1000) if deviation(n) <= 1.00001)
    assert bounds.sample_size(shaped(deviation), 1.00001, math.exp(-2)) == least


def test_sample_size_with_a_constant_beta():
    def bound(n):
        return bounds.m_dependent_stability(n, 2, 1e-4, 1)

    floor = bound(2500).deviation(0.05)
    n = bounds.sample_size(bound, floor * 1.00001, 0.05)
    assert bound(n).deviation(0.05) <= floor * 1.00001 < bound(n - 1).deviation(0.05)
    with pytest.raises(fc.InputError, match=r"no n up to .* is enough.* at n = 2,500"):
        bounds.sample_size(bound, floor * 0.999, 0.05)


def test_sample_size_keeps_to_its_range():
    def bound(n):
        assert 50 <= n <= 500
        return bounds.hoeffding(n, 1)

    assert bounds.sample_size(bound, 9, 0.05, smallest=50, largest=500) == 50
    with pytest.raises(fc.InputError, match="no n up to 500"):
        bounds.sample_size(bound, 0.01, 0.05, smallest=50, largest=500)
