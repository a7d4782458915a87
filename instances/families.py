"""The families of graphs that we generate or that networkx ships, and the suites of them."""

from collections.abc import Callable
from typing import NamedTuple

from forest_complexity._proofs.referee import best_star, chain, wheel_or_fan

from . import _generators as make


class ClosedForms(NamedTuple):
    """The paper's value for a member of a family, and its Λ where a formula gives that."""

    paper: int | None = None  # at least Λ
    optimum: int | None = None


def tree(n: int) -> ClosedForms:
    return ClosedForms(4 * n - 3, min(4 * n - 3, n * n))  # one bag is better for K₂


def cycle(n: int) -> ClosedForms:
    return ClosedForms(8 * n - 13 - n % 2, chain(n, 2))


def complete(n: int) -> ClosedForms:
    return ClosedForms(optimum=n * n)


def bipartite(left: int, right: int) -> ClosedForms:
    return ClosedForms(optimum=best_star(min(left, right), max(left, right), left + right).value)


def grid(rows: int, columns: int) -> ClosedForms:
    if min(rows, columns) == 1:
        return tree(rows * columns)
    paper = (2 * rows * (4 * rows * rows - 1) - 3) // 3 if rows == columns else None
    return ClosedForms(paper, chain(rows * columns, 2) if min(rows, columns) == 2 else None)


def m_dependent(n: int, m: int) -> ClosedForms:
    if m == 0:
        return ClosedForms(optimum=n)  # the paper's 4mn is false here
    return ClosedForms(4 * m * n, chain(n, m))


class Family(NamedTuple):
    """The functions take the sizes in order, and a seeded ``generate`` a `Random` after them."""

    sizes: str
    about: str
    generate: Callable[..., make.Links]
    measure: Callable[..., tuple[int, int]]  # vertices, and edges or an estimate of them
    closed_forms: Callable[..., ClosedForms] = lambda *sizes: ClosedForms()
    least: tuple[int, ...] = (1,)  # of the first sizes, and alike for each; others may be 0
    rule: tuple[str, Callable[..., bool]] | None = None  # any further demand, in words and as code
    seeded: bool = False

    def form(self) -> str:
        """What follows the family's own word in a name."""
        return f":{self.sizes}" + "[:seed=S]" * self.seeded


def _pairs(n: int) -> int:
    return n * (n - 1) // 2


def _as_tree(n: int) -> tuple[int, int]:
    return n, n - 1


def _by_degree(n: int, degree: int) -> tuple[int, int]:
    return n, min(n * degree // 2, _pairs(n))


FAMILIES = {
    "path": Family("N", "a path", make.path, _as_tree, tree),
    "star": Family("N", "a centre and N − 1 leaves", make.star, _as_tree, tree),
    "cycle": Family("N", "a cycle", make.cycle, lambda n: (n, n), cycle, least=(3,)),
    "grid": Family(
        "RxC",
        "a grid of R rows and C columns",
        make.grid,
        lambda r, c: (r * c, 2 * r * c - r - c),
        grid,
        least=(1, 1),
    ),
    "m-dependent": Family(
        "N:M",
        "a sequence in which vertices up to M apart are joined",
        make.m_dependent,
        lambda n, m: (n, _pairs(n) - _pairs(max(n - m, 0))),
        m_dependent,
    ),
    "circle": Family(
        "N:M",
        "a ring in which vertices up to M apart are joined",
        make.circle,
        lambda n, m: (n, min(n * m, _pairs(n))),
        lambda n, m: ClosedForms(optimum=chain(n, 2 * m) if m else n),
    ),
    "ladder": Family(
        "N",
        "two paths of N/2 vertices, joined by rungs",
        lambda n: make.grid(2, n // 2),
        lambda n: (n, 3 * n // 2 - 2),
        lambda n: ClosedForms(optimum=chain(n, 2)),
        least=(2,),
        rule=("an even N", lambda n: n % 2 == 0),
    ),
    "complete": Family("N", "a complete graph", make.complete, lambda n: (n, _pairs(n)), complete),
    "bipartite": Family(
        "AxB",
        "a complete bipartite graph",
        make.bipartite,
        lambda a, b: (a + b, a * b),
        bipartite,
        least=(1, 1),
    ),
    "wheel": Family(
        "N",
        "a hub joined to a cycle of N − 1",
        make.wheel,
        lambda n: (n, 2 * n - 2),
        lambda n: ClosedForms(optimum=wheel_or_fan(n, is_wheel=True).value),
        least=(4,),
    ),
    "fan": Family(
        "N",
        "a hub joined to a path of N − 1",
        make.fan,
        lambda n: (n, 2 * n - 3),
        lambda n: ClosedForms(optimum=wheel_or_fan(n, is_wheel=False).value),
        least=(2,),
    ),
    "torus": Family(
        "RxC", "a grid that wraps round", make.torus, lambda r, c: (r * c, 2 * r * c), least=(3, 3)
    ),
    "hypercube": Family(
        "D",
        "the cube of dimension D",
        make.hypercube,
        lambda d: (2**d, d * 2**d // 2),
        rule=("D ≤ 21", lambda d: d <= 21),
    ),
    "tree": Family("N", "a uniformly random tree", make.tree, _as_tree, tree, seeded=True),
    "gnm": Family(
        "N:M",
        "M uniformly random edges",
        make.gnm,
        lambda n, m: (n, m),
        rule=("M ≤ N(N − 1)/2", lambda n, m: m <= _pairs(n)),
        seeded=True,
    ),
    "cubic": Family(
        "N",
        "a uniformly random graph of degree 3",
        make.cubic,
        lambda n: (n, 3 * n // 2),
        least=(4,),
        rule=("an even N", lambda n: n % 2 == 0),
        seeded=True,
    ),
    "preferential": Family(
        "N:K",
        "preferential attachment, with up to K edges for each new vertex",
        make.preferential,
        lambda n, k: (n, n * k),
        least=(1, 1),
        seeded=True,
    ),
    "delaunay": Family(
        "N",
        "the Delaunay triangulation of random points",
        make.delaunay,
        lambda n: (n, 3 * n),
        least=(3,),
        seeded=True,
    ),
    "geometric": Family(
        "N:D",
        "random points, joined within the distance that gives degree about D",
        make.geometric,
        _by_degree,
        seeded=True,
    ),
    "regions": Family(
        "N:D",
        "random rectangles, joined if they overlap, with degree about D",
        make.regions,
        _by_degree,
        seeded=True,
    ),
}


class Shipped(NamedTuple):
    function: str  # in networkx
    about: str


SHIPPED = {
    "karate": Shipped("karate_club_graph", "Zachary's karate club"),
    "florentine": Shipped("florentine_families_graph", "marriages between Florentine families"),
    "davis": Shipped("davis_southern_women_graph", "Davis's southern women and their events"),
    "lesmis": Shipped("les_miserables_graph", "Knuth's characters of Les Misérables"),
    "kite": Shipped("krackhardt_kite_graph", "Krackhardt's kite"),
    "petersen": Shipped("petersen_graph", "the Petersen graph"),
    "chvatal": Shipped("chvatal_graph", "the Chvátal graph"),
    "frucht": Shipped("frucht_graph", "the Frucht graph"),
    "heawood": Shipped("heawood_graph", "the Heawood graph"),
    "pappus": Shipped("pappus_graph", "the Pappus graph"),
    "desargues": Shipped("desargues_graph", "the Desargues graph"),
    "tutte": Shipped("tutte_graph", "the Tutte graph"),
    "hoffman-singleton": Shipped("hoffman_singleton_graph", "the Hoffman–Singleton graph"),
    "icosahedron": Shipped("icosahedral_graph", "the icosahedron"),
    "dodecahedron": Shipped("dodecahedral_graph", "the dodecahedron"),
}


SUITES = {
    "paper": """
        path:100 star:100 tree:100 tree:1000 cycle:5 cycle:6 cycle:100 cycle:101 cycle:1000
        grid:4x4 grid:6x6 grid:10x10 grid:32x32
        m-dependent:12:4 m-dependent:100:2 m-dependent:1000:10 regions:100:4 regions:1000:4
    """,
    "small": """
        kite petersen chvatal frucht icosahedron heawood florentine pappus dodecahedron karate
        cycle:7 grid:3x3 grid:4x4 grid:5x5 m-dependent:12:4 bipartite:3x12 wheel:16 hypercube:4
        tree:30 gnm:20:30 cubic:20 preferential:25:2 delaunay:20 geometric:30:6 regions:30:6
    """,
    "medium": """
        davis tutte hoffman-singleton lesmis grid:6x6 grid:8x8 grid:16x16:shuffle=1
        grid:32x32:shuffle=1 torus:12x12 hypercube:6 wheel:100 m-dependent:500:7:shuffle=1
        gnm:100:150 gnm:1000:1500 cubic:100 cubic:1000 preferential:100:2 preferential:1000:2
        delaunay:50 delaunay:200 delaunay:1000 geometric:200:8 geometric:1000:8
        regions:200:6 regions:1000:6
    """,
    "large": """
        grid:64x64:shuffle=1 grid:100x100:shuffle=1 torus:100x100 gnm:10000:15000 cubic:10000
        preferential:10000:2 delaunay:10000 geometric:10000:8 regions:10000:6
        grid:256x256:shuffle=1 preferential:100000:2 delaunay:100000 regions:100000:6
        grid:1000x1000:shuffle=1
    """,
}
