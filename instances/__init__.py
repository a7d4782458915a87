"""Graphs by name, suites of them, and the best that is known of their Λ."""

from typing import TYPE_CHECKING, NamedTuple

from forest_complexity._errors import InputError, show

from .catalogue import build, expand, is_range, parse, renumbering
from .families import FAMILIES, SUITES, ClosedForms

if TYPE_CHECKING:
    import networkx as nx

    from forest_complexity._model.certificates import Certificate

__all__ = ["Known", "certificate", "known", "load", "suite"]


class Known(NamedTuple):
    """What is known of an instance's Λ. A field is None where nothing is.

    Attributes
    ----------
    value : int or None
        The best known λ, from the table or a closed form.
    lower_bound : int or None
        The best known lower bound.
    optimal : bool
        Whether ``value`` is proved to be Λ.
    paper : int or None
        The paper's formula for a tree, a cycle, a square grid or an m-dependent sequence.

    Examples
    --------
    >>> import forest_complexity as fc
    >>> fc.instances.known("cycle:4")
    Known(value=16, lower_bound=16, optimal=True, paper=19)
    """

    value: int | None
    lower_bound: int | None
    optimal: bool
    paper: int | None


def load(name: str) -> "nx.Graph":
    """The graph with this name. Vertices that have natural coordinates have them as ``pos``.

    Parameters
    ----------
    name
        Such as ``karate``, ``grid:6x6``, ``gnm:100:300:seed=2`` or ``cycle:100:shuffle=1``.
        The command ``forest-complexity instances`` lists them all.

    Examples
    --------
    >>> import forest_complexity as fc
    >>> print(fc.instances.load("grid:6x6"))
    Graph named 'grid:6x6' with 36 nodes and 60 edges
    """
    import networkx as nx

    built = build(parse(name))
    graph: nx.Graph = nx.Graph(name=str(parse(name)))
    graph.add_nodes_from(built.attributes.items() if built.attributes else built.labels)
    label = built.labels.__getitem__
    ends = (map(label, vertices.tolist()) for vertices in (built.tails, built.heads))
    graph.add_edges_from(zip(*ends, strict=True))
    return graph


def suite(name: str) -> list[str]:
    """The names of the instances in the suite ``paper``, ``small``, ``medium`` or ``large``.

    A range such as ``wheel:5..9`` or ``gnm:20:30:seed=1..10`` is a suite too, of up to 10,000.

    Examples
    --------
    >>> import forest_complexity as fc
    >>> fc.instances.suite("small")[:2]
    ['kite', 'petersen']
    >>> fc.instances.suite("grid:2..3x4")
    ['grid:2x4', 'grid:3x4']
    """
    if is_range(name):
        return list(map(str, expand(name)))
    if not isinstance(name, str) or name not in SUITES:
        raise InputError(
            f"unknown suite {show(name)}: choose from {', '.join(SUITES)}, "
            "or give a range such as wheel:5..9"
        )
    return SUITES[name].split()


def known(name: str) -> Known:
    """The best known value and lower bound of an instance, and the paper's value.

    Examples
    --------
    >>> import forest_complexity as fc
    >>> fc.instances.known("cycle:1000000").value
    7999987
    """
    from .best_known import INSTANCES

    parsed = parse(name).unshuffled()
    family = FAMILIES.get(parsed.family)
    paper, optimum = family.closed_forms(*parsed.sizes) if family else ClosedForms()
    if optimum is not None:
        return Known(optimum, optimum, True, paper)
    entry = INSTANCES.read().get(str(parsed))
    if entry is None:
        return Known(paper, None, False, paper)
    return Known(entry.value, entry.lower_bound, entry.value == entry.lower_bound, paper)


def certificate(name: str) -> "Certificate":
    """The checked certificate behind the table's value, for up to 10,000 vertices.

    Examples
    --------
    >>> import forest_complexity as fc
    >>> fc.check(fc.instances.load("petersen"), fc.instances.certificate("petersen"))
    98
    """
    from .best_known import FOLDER, INSTANCES, LARGEST_STORED, certified, read_bags

    parsed = parse(name)
    entry = INSTANCES.read().get(str(parsed.unshuffled()))
    if entry is None or entry.vertices > LARGEST_STORED:
        raise InputError(
            f"no certificate is stored for {parsed}: the instances of the suites have one, up to "
            f"{LARGEST_STORED:,} vertices"
        )
    graph = build(parsed)
    return certified(graph, read_bags(FOLDER, parsed)[renumbering(parsed, graph.n).argsort()])
