"""The certificate (φ, F, λ)."""

import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import certificate_file
from .errors import InvalidCertificate, show
from .files import FilePath
from .partition import Partition
from .weights import Number, Weights

if TYPE_CHECKING:
    import networkx as nx


class _Packed(NamedTuple):
    """A certificate as arrays. At a million vertices, mappings would cost seconds."""

    partition: Partition
    weights: Weights | None

    def phi(self) -> Mapping[Any, Any]:
        return dict(zip(self.partition.labels, self.partition.bags.tolist(), strict=True))

    def forest(self) -> "nx.Graph":
        import networkx as nx

        forest = nx.empty_graph(self.partition.nodes)
        forest.add_edges_from(self.partition.edges.tolist())
        return forest

    def weight_of(self) -> Mapping[Any, Number] | None:
        if self.weights is None:
            return None
        return dict(zip(self.partition.labels, self.weights.tolist(), strict=True))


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

    # The solver and `load` make a packed certificate, and each attribute is unpacked when it is
    # first asked for. The caller may then edit it, so from there on the attributes count.
    _packed: _Packed
    _unpacked: dict[str, Any]

    def __init__(
        self,
        phi: Mapping[Any, Any],
        forest: "nx.Graph",
        value: Number,
        weights: Mapping[Any, Number] | None = None,
    ) -> None:
        self.value = value
        self._unpacked = {"phi": phi, "forest": forest, "weights": weights}

    @property
    def phi(self) -> Mapping[Any, Any]:
        if "phi" not in self._unpacked:
            self.phi = self._packed.phi()
        return self._unpacked["phi"]

    @phi.setter
    def phi(self, phi: Mapping[Any, Any]) -> None:
        self._unpacked = self._unpacked | {"phi": phi}

    @property
    def forest(self) -> "nx.Graph":
        if "forest" not in self._unpacked:
            self.forest = self._packed.forest()
        return self._unpacked["forest"]

    @forest.setter
    def forest(self, forest: "nx.Graph") -> None:
        self._unpacked = self._unpacked | {"forest": forest}

    @property
    def weights(self) -> Mapping[Any, Number] | None:
        if "weights" not in self._unpacked:
            self.weights = self._packed.weight_of()
        return self._unpacked["weights"]

    @weights.setter
    def weights(self, weights: Mapping[Any, Number] | None) -> None:
        self._unpacked = self._unpacked | {"weights": weights}

    def __iter__(self) -> Iterator[Any]:
        return iter((self.phi, self.forest, self.value))

    def __repr__(self) -> str:
        if _is_packed(self):
            vertices, bags = len(self._packed.partition.labels), len(self._packed.partition.nodes)
        else:
            vertices, bags = len(self.phi), len(self.forest)
        return f"Certificate(value={self.value}, vertices={vertices}, bags={bags})"

    def save(self, path: FilePath) -> None:
        """Write versioned JSON, atomically. Labels must be integers, strings or tuples of them."""
        partition = partition_of(self)
        certificate_file.save(path, partition, self.value, own_weights(self, partition.labels))

    @staticmethod
    def load(path: FilePath) -> "Certificate":
        """Read a file that `save` wrote. A damaged one raises `InputError`."""
        return packed(*certificate_file.load(path))


def packed(partition: Partition, value: Number, weights: Weights | None) -> Certificate:
    """The certificate of these arrays. Its nodes are numbered from 0."""
    certificate = Certificate.__new__(Certificate)
    certificate._packed = _Packed(partition._replace(nodes=range(len(partition.nodes))), weights)
    certificate.value, certificate._unpacked = value, {}
    return certificate


def _is_packed(certificate: Certificate) -> bool:
    return not {"phi", "forest"} & certificate._unpacked.keys()


def own_weights(certificate: Certificate, labels: Sequence[Hashable]) -> Any:
    """Its weights or None: as an array if that is in the order of these labels, else a mapping."""
    if "weights" not in certificate._unpacked:
        partition, weights = certificate._packed
        if weights is None or labels is partition.labels or labels == partition.labels:
            return weights
    return certificate.weights


def as_certificate(certificate: Any) -> Certificate:
    if isinstance(certificate, Certificate):
        return certificate
    if isinstance(certificate, str | os.PathLike):
        return Certificate.load(certificate)
    try:
        phi, forest, value = certificate
    except (TypeError, ValueError):
        raise InvalidCertificate(
            f"a certificate is a triple (φ, F, λ), not {show(certificate)}"
        ) from None
    return Certificate(phi, forest, value)


def partition_of(certificate: Certificate) -> Partition:
    """The certificate's φ and F as arrays, in its own vertex order."""
    if _is_packed(certificate):
        return certificate._packed.partition
    phi, forest = certificate.phi, certificate.forest
    if not hasattr(phi, "items"):
        raise InvalidCertificate(f"φ must be a mapping from vertices to nodes, not {show(phi)}")
    if not (hasattr(forest, "nodes") and hasattr(forest, "edges")):
        raise InvalidCertificate(f"F must be a networkx graph, not {show(forest)}")
    number = {node: i for i, node in enumerate(forest.nodes)}
    labels, bags = [], []
    for label, node in phi.items():
        if node not in forest:
            raise InvalidCertificate(
                f"vertex {show(label)} is on {show(node)}, which is not a node of the forest"
            )
        labels.append(label)
        bags.append(number[node])
    edges = np.array([(number[a], number[b]) for a, b in forest.edges()], np.int64)
    return Partition(labels, np.array(bags, np.int64), list(number), edges.reshape(-1, 2))
