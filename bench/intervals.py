"""The width and coverage of the intervals, beside the usual standard errors.

    python bench/intervals.py coverage --graphs FOLDER [--runs 400] [--only WORD]
    python bench/intervals.py ratios|risks [--runs 400]
    python bench/intervals.py scale [--variables 1000000]

FOLDER has your copies of us-counties-queen and germany-districts. Without it the maps are left out.
"Truth" is the central 95% range of the simulated estimates. No valid interval has an expected width
below the "Floor". It exits with 1 if our interval covers less than 95%.
"""

import argparse
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import statsmodels.api as sm
from floor import floor
from harness import peak_megabytes
from public import copies
from scipy import signal, sparse, special, stats

from forest_complexity import bounds, dependency
from forest_complexity._runtime.budget import Budget
from forest_complexity.bounds._evidence import ShareLimit, Wealth, merged
from forest_complexity.bounds._witnesses.checkers import Floats
from forest_complexity.bounds._witnesses.variables import Variables, read

_LEVEL, _Z = math.log(40), 1.959964
rng = np.random.default_rng(0)


class Case(NamedTuple):
    """``draw`` gives values in [0, 1] whose means are all ``truth``. ``error`` is the usual one."""

    name: str
    model: Any
    draw: Callable[[], Any]
    truth: float
    error: Callable[[Floats, Floats], float]
    weights: str | None = None
    influence: bool = False
    floor: float | None = None


def robust(kind: str, **options: Any) -> Callable[[Floats, Floats], float]:
    """The standard error of a weighted mean, from statsmodels."""

    def error(x: Floats, a: Floats) -> float:
        fit = sm.WLS(x, np.ones(len(x)), a * len(x) + 1e-12).fit(cov_type=kind, cov_kwds=options)
        return math.sqrt(max(float(fit.cov_params()[0, 0]), 0))

    return error


def share(g: Any) -> Any:
    return special.expit(0.9 + 0.8 * g)


def mean_of(function: Callable[[Any], Any]) -> float:
    return float(stats.norm.expect(function))


def kinds(name: str, model: Any, field: Callable[[], Floats], error: Any) -> Iterator[Case]:
    """Three kinds of value, driven by a field of standard normal variables."""
    rare = stats.norm.isf(0.02)
    yield Case(f"{name}, shares", model, lambda: share(field()), mean_of(share), error)
    yield Case(f"{name}, 2% events", model, lambda: np.where(field() > rare, 1.0, 0.0), 0.02, error)
    yield Case(f"{name}, fair coins", model, lambda: (field() > 0) * 1.0, 0.5, error)


def standardised(mix: Any) -> Callable[[], Floats]:
    mix = sparse.diags_array(1 / np.sqrt((mix * mix).sum(axis=1))) @ mix
    return lambda: mix @ rng.normal(size=mix.shape[1])


def regions(borders: Any, count: int) -> Any:
    """Connected regions to cluster by, as an analyst would by state."""
    seeds = rng.choice(borders.shape[0], count, replace=False)
    return sparse.csgraph.dijkstra(borders, indices=seeds, unweighted=True).argmin(axis=0)


def on_maps(folder: Path) -> Iterator[Case]:
    for name, graph in copies(folder):
        if name not in ("us-counties-queen", "germany-districts"):
            continue
        n = graph.n
        borders = sparse.csr_array((np.ones(graph.m), (graph.tails, graph.heads)), shape=(n, n))
        borders = borders + borders.T
        error = robust("cluster", groups=regions(borders, 48 if n > 1000 else 16))
        rows = sparse.diags_array(1 / np.maximum(borders.sum(axis=1), 1)) @ borders
        rho = 0.8 if n > 1000 else 0.9
        model = dependency.autoregression(rows, coefficient=rho)
        field = standardised(np.linalg.inv(np.eye(n) - rho * rows))
        shares, _, coins = kinds(f"{name}, autoregression {rho}", model, field, error)
        if n < 1000:
            yield coins
            yield coins._replace(name=f"{coins.name}, as a neighbour graph", model=borders)
            continue
        yield shares
        reads = dependency.moving_average(borders, 1, sources=True)
        field = standardised(borders + sparse.eye_array(n))
        yield from kinds(f"{name}, moving average", reads, field, error)
        spins = ising(borders, 0.1)
        yield Case(f"{name}, Ising 0.1", math.tanh(0.1) * borders, spins, 0.5, error, None, True)


def ising(borders: Any, coupling: float) -> Callable[[], Floats]:
    """A Gibbs sampler, which updates an independent set at a time, with 20 sweeps for a draw."""
    spins = rng.choice([-1.0, 1.0], borders.shape[0])
    classes = [sorted(x) for x, _ in bounds.janson(borders, 1).certificate.classes]
    steps = [(members, borders[members]) for members in map(np.array, classes)]

    def draw() -> Any:
        for members, rows in steps * 20:
            up = rng.random(len(members)) < special.expit(2 * coupling * (rows @ spins))
            spins[members] = 2.0 * up - 1
        return (spins + 1) / 2

    return draw


def crossed(name: str, users: Any, items: Any, weights: str | None = None) -> Case:
    def loss(g: Any) -> Any:
        return special.expit(-2 + 0.6 * g)

    def draw() -> Any:
        own = [rng.normal(size=ids.max() + 1)[ids] for ids in (users, items)]
        return loss(0.4 * own[0] + 0.3 * own[1] + math.sqrt(0.75) * rng.normal(size=len(users)))

    def mean_at(shift: Any) -> Any:
        nodes, masses = np.polynomial.hermite_e.hermegauss(8)
        return loss(nodes + shift[:, None]) @ masses / masses.sum()

    model = dependency.groups(users, items, sources=True)
    error = robust("cluster", groups=np.column_stack([users, items]))
    covariances = 0.16 * portion(users) + 0.09 * portion(items) + 0.75 / len(users)
    least = None if weights else floor(users, mean_at, covariances)  # its rivals have unequal means
    return Case(name, model, draw, mean_of(loss), error, weights, floor=least)


def portion(ids: Any) -> Any:
    """For each row, the share of all rows that have its id."""
    return np.bincount(ids)[ids] / len(ids)


def clustered(count: int, rate: float) -> Case:
    ids = np.repeat(np.arange(count), 1 + rng.poisson(24, count))

    def draw() -> Any:
        hidden = 0.3 * rng.normal(size=count)[ids] + math.sqrt(0.91) * rng.normal(size=len(ids))
        return (hidden > stats.norm.isf(rate)) * 1.0

    model, error = dependency.groups(ids, sources=True), robust("cluster", groups=ids)
    covariances = 0.09 * portion(ids) + 0.91 / len(ids)
    least = floor(ids, lambda shift: special.ndtr(special.ndtri(rate) + shift), covariances)
    return Case(f"{count} clusters, {rate:.0%} errors", model, draw, rate, error, floor=least)


def auc() -> Case:
    sick, well = np.divmod(np.arange(200 * 800), 800)

    def draw() -> Any:
        return (rng.normal(2, 1, 200)[sick] > rng.normal(0, 1, 800)[well]) * 1.0

    error = robust("cluster", groups=np.column_stack([sick, well]))
    model = dependency.groups(sick, well, sources=True)
    covariances = (portion(sick) + portion(well)) / 2
    least = floor(sick, lambda shift: special.ndtr(math.sqrt(2) + shift), covariances)
    return Case("AUC 0.92, 200 × 800", model, draw, special.ndtr(math.sqrt(2)), error, floor=least)


def in_time(n: int = 10_000) -> Iterator[Case]:
    def field() -> Floats:
        noise = rng.normal(size=n) * np.r_[1, np.full(n - 1, math.sqrt(1 - 0.81))]
        return np.asarray(signal.lfilter([1], [1, -0.9], noise))

    def chain() -> Any:
        return (np.cumsum(rng.random(n) < 0.1) + rng.integers(2)) % 2 * 1.0

    error = robust("HAC", maxlags=int(4 * (n / 100) ** (2 / 9)))  # Newey and West's rule
    yield next(kinds("Gaussian AR(1) 0.9", dependency.gaussian(0.9 ** np.arange(n)), field, error))
    yield Case("Chain, flip 0.1", 0.8 * sparse.eye_array(n, k=-1), chain, 0.5, error, None, True)


def cases(folder: Path | None) -> Iterator[Case]:
    yield crossed("20,000 ratings", rng.integers(943, size=20_000), rng.integers(1682, size=20_000))
    chances = (np.arange(1, k + 1) ** -0.5 for k in (943, 1682))
    users, items = (rng.choice(len(p), 20_000, p=p / p.sum()) for p in chances)
    yield crossed("Skewed ratings", users, items)
    yield crossed("Skewed ratings, balanced", users, items, "balanced")
    yield from (clustered(500, 0.03), clustered(500, 0.3), clustered(20, 0.01), auc())
    yield from in_time()
    yield from on_maps(folder) if folder else ()


def repeatable(case: Case) -> tuple[Callable[[Floats], tuple[float, float]], Floats]:
    """Our interval with its weights found once, and the shares."""
    first = case.draw()
    n = len(first)
    if case.influence:
        t = bounds.influence(case.model, 1 / n).deviation(0.05, 2)
        return lambda x: (x.mean() - t, x.mean() + t), np.full(n, 1 / n)
    public = bounds.mean_interval(first, case.model, 0, 1, weights=case.weights)
    a = np.array(list(public.weights.values()))
    w = np.array(list(public.bound.certificate.weights.values()))
    components = Variables(read(case.model, fields=True), a, Budget()).components

    def ends(values: Floats) -> tuple[float, float]:
        x, *rest = merged(values[a > 0], a[a > 0], w, components)
        below, above = (Wealth(y, rest[0], rest[1], _LEVEL).lower_end() for y in (x, 1 - x))
        return below, 1 - above

    assert np.allclose(ends(first), (public.low, public.high))
    return ends, a


def tallied(rows: Any, truth: float) -> tuple[str, bool]:
    """Each run gives a row of intervals, ours first. Their cells, and whether ours covers."""
    lows, highs = np.array(rows).T
    covered = ((lows <= truth) & (truth <= highs)).mean(axis=1)
    cells = [f"{w:.3f} ({p:.1%})" for w, p in zip((highs - lows).mean(1), covered, strict=True)]
    return " | ".join(cells), covered[0] >= 0.95


def central(estimates: list[float]) -> str:
    return f"{np.ptp(np.quantile(estimates, [0.025, 0.975])):.3f}"


def coverage(folder: Path | None, runs: int, only: str) -> bool:
    print("| Case | Truth | Floor | Ours | Usual errors |\n|---|--:|--:|--:|--:|")
    valid = True
    for case in (case for case in cases(folder) if only in case.name):
        ours, a = repeatable(case)
        means, rows = [], []
        for _ in range(runs):
            means.append(mean := a @ (x := case.draw()))
            usual = _Z * case.error(x, a)
            rows.append([ours(x), (mean - usual, mean + usual)])
        cells, covers = tallied(rows, case.truth)
        least = "" if case.floor is None else f"{case.floor:.3f}"
        print(f"| {case.name} | {central(means)} | {least} | {cells} |", flush=True)
        valid &= covers or case.name.endswith("neighbour graph")  # a false model
    return valid


def uniforms(n: int = 3000) -> Iterator[tuple[str, Any, Callable[[int], Any]]]:
    """Models, each with a way to draw k independent copies of its n uniform variables."""
    ids = rng.integers(300, size=n)
    users, items = (300 * rng.random(n) ** 1.5).astype(int), rng.integers(400, size=n)

    def rated(k: int) -> Any:
        own = rng.normal(size=(k, 300))[:, users], rng.normal(size=(k, 400))[:, items]
        return special.ndtr(0.96 * own[0] + 0.28 * own[1])

    def series(k: int) -> Any:
        noise = rng.normal(size=(k, n)) * np.r_[1, np.full(n - 1, 0.6)]
        return special.ndtr(signal.lfilter([1], [1, -0.8], noise))

    def chain(k: int) -> Any:
        fresh = np.where(rng.random((k, n)) < 0.5, np.arange(n), 0)
        return np.take_along_axis(rng.random((k, n)), np.maximum.accumulate(fresh, axis=1), 1)

    clusters = dependency.groups(ids, sources=True)
    yield "300 clusters of equal rows", clusters, lambda k: rng.random((k, 300))[:, ids]
    yield "300 users by 400 items", dependency.groups(users, items, sources=True), rated
    yield "Gaussian AR(1) 0.8", dependency.gaussian(0.8 ** np.arange(n)), series
    yield "Chain, stay 0.5", dependency.influences(0.5 * sparse.eye_array(n, k=-1)), chain


def ratios(runs: int) -> bool:
    """A precision of 0.8, where 40% of the rows are flagged."""
    print("| Case | Truth | `ratio_interval` |\n|---|--:|--:|")
    valid = True
    for name, model, draw in uniforms():
        found = [bounds.ratio_interval(u < 0.32, u < 0.4, model) for u in draw(runs)]
        cells, covers = tallied([[(x.low, x.high)] for x in found], 0.8)
        print(f"| {name} | {central([x.estimate for x in found])} | {cells} |", flush=True)
        valid &= covers
    return valid


def risks(runs: int) -> bool:
    """The learner picks among 100 functions, with independent losses and the risk 0.05."""
    print("| Case | `size=100` | `kl=` | `finite_class` |\n|---|--:|--:|--:|")
    valid = True
    for name, model, draw in uniforms():
        gap, rows = bounds.finite_class(model, 100, 0, 1).deviation(0.05), []
        for _ in range(runs):
            errors = (draw(100) < 0.05).mean(axis=1)
            posterior = special.softmax(-300 * errors)
            kl = special.rel_entr(posterior, 1 / 100).sum()
            best = bounds.risk_interval(errors.min(), model, size=100)
            mixed = bounds.risk_interval(posterior @ errors, model, kl=kl)
            rows.append([[(0, high)] for high in (best.high, mixed.high, errors.min() + gap)])
        cells, covers = zip(*(tallied(x, 0.05) for x in zip(*rows, strict=True)), strict=True)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        valid &= all(covers)
    return valid


def scale(n: int) -> None:
    def timed(name: str, call: Callable[[], Any]) -> Any:
        started = time.perf_counter()
        answer, seconds = call(), time.perf_counter() - started
        print(f"{name:<44}{seconds:>7.2f} s{peak_megabytes():>7.0f} MB at the peak", flush=True)
        return answer

    x, a, w = rng.beta(2, 5, n), np.full(n, 1 / n), 1 / rng.uniform(2, 9, n)
    bounds.quantile_interval(x[:99], dependency.groups(range(99), sources=True), 0.5)  # imports
    ends = timed("mean, given w", lambda: [Wealth(y, a, w, _LEVEL).lower_end() for y in (x, 1 - x)])
    assert ends[0] < 2 / 7 < 1 - ends[1]
    timed(
        "quantile, given w", lambda: (np.sort(x), list(map(ShareLimit(a, w, _LEVEL), (0.1, 0.9))))
    )
    series = dependency.gaussian(0.9 ** np.arange(n))
    timed("mean_interval on a series", lambda: bounds.mean_interval(x, series, 0, 1))
    timed("quantile_interval on a series", lambda: bounds.quantile_interval(x, series, 0.9))
    chain = timed("influence", lambda: bounds.influence(0.8 * sparse.eye_array(n, k=-1), 1))
    assert 24 * n < chain.denominator < 25.001 * n
    path = sparse.eye_array(math.isqrt(n), k=1) + sparse.eye_array(math.isqrt(n), k=-1)
    grid = sparse.kronsum(path, path)
    timed(
        "a grid's autoregression, and sums",
        lambda: bounds.sums(dependency.autoregression(0.2 * grid), 1),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["coverage", "ratios", "risks", "scale"])
    parser.add_argument("--graphs", type=Path, metavar="FOLDER")
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--only", default="", metavar="WORD", help="in the names of the cases")
    parser.add_argument("--variables", type=int, default=10**6)
    arguments = parser.parse_args()
    if arguments.part == "scale":
        scale(arguments.variables)
    elif arguments.part == "coverage":
        raise SystemExit(not coverage(arguments.graphs, arguments.runs, arguments.only))
    else:
        raise SystemExit(not (ratios if arguments.part == "ratios" else risks)(arguments.runs))
