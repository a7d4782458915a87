"""The certificate (φ, F, λ)."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ._files import FilePath
from ._weights import Number, Weights

if TYPE_CHECKING:
    import networkx as nx


class Numbered(NamedTuple):
    """A certificate's (φ, F) as arrays: ``labels[i]`` lies on node ``bags[i]`` of ``nodes``."""

    labels: Sequence[Hashable]
    bags: NDArray[np.integer]
    nodes: Sequence[Hashable]
    edges: NDArray[np.integer]  # one row of two node numbers for each edge of F


class Certificate:
    """A forest approximation and its value. It unpacks as ``phi, forest, value``.

    Making or loading one proves nothing: `check` does.

    Attributes
    ----------
    phi : mapping
        The node of the forest on which each vertex lies.
    forest : networkx.Graph
        The forest F.
    value : int or float
        λ(φ, F).
    weights : mapping or None
        The weight of each vertex, or None if all are 1.

    Examples
    --------
    >>> import networkx as nx
    >>> import forest_complexity as fc
    >>> certificate = fc.Certificate({0: "a", 1: "b", 2: "c"}, nx.path_graph("abc"), 9)
    >>> fc.check(nx.path_graph(3), certificate)
    9
    """

    _arrays: Numbered
    _weight_array: Weights | None = None

    def __init__(
        self,
        phi: Mapping[Any, Any],
        forest: "nx.Graph",
        value: Number,
        weights: Mapping[Any, Number] | None = None,
    ) -> None:
        self.phi, self.forest, self.value, self.weights = phi, forest, value, weights

    @classmethod
    def _from_arrays(cls, arrays: Numbered, value: Number, weights: Weights | None) -> Self:
        """A certificate that builds φ, F and the weights when they are first asked for."""
        self = cls.__new__(cls)
        self._arrays, self.value, self._weight_array = arrays, value, weights
        return self

    @cached_property
    def phi(self) -> Mapping[Any, Any]:
        return dict(zip(self._arrays.labels, self._arrays.bags.tolist(), strict=True))

    @cached_property
    def forest(self) -> "nx.Graph":
        import networkx as nx

        forest = nx.empty_graph(self._arrays.nodes)
        forest.add_edges_from(self._arrays.edges.tolist())
        return forest

    @cached_property
    def weights(self) -> Mapping[Any, Number] | None:
        if self._weight_array is None:
            return None
        return dict(zip(self._arrays.labels, self._weight_array.tolist(), strict=True))

    def _untouched(self) -> bool:
        """Whether the arrays still speak for it: nothing that could be edited was handed out."""
        handed_out = vars(self)
        return all(handed_out.get(name) is None for name in ("phi", "forest", "weights"))

    def __iter__(self) -> Iterator[Any]:
        return iter((self.phi, self.forest, self.value))

    def __repr__(self) -> str:
        if self._untouched():
            vertices, bags = len(self._arrays.labels), len(self._arrays.nodes)
        else:
            vertices, bags = len(self.phi), len(self.forest)
        return f"Certificate(value={self.value}, vertices={vertices}, bags={bags})"

    def save(self, path: FilePath) -> None:
        """Write versioned JSON, atomically. Labels must be integers, strings or tuples of them."""
        from ._certificate_file import save

        save(self, path)

    @staticmethod
    def load(path: FilePath) -> "Certificate":
        """Read a file that `save` wrote. A damaged one raises `InputError`."""
        from ._certificate_file import load

        return load(path)
