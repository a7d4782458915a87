"""The certificate (φ, F, λ)."""

import os
from collections.abc import Iterator, Mapping, Sized
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..envelope import kind_of
from ..errors import InputError, InvalidCertificate, show
from ..files import FilePath
from ..partition import Ordering, Partition, is_label
from ..weights import Number, Weights
from . import file, sources
from .base import CertificateBase, own_weights
from .elimination import EliminationCertificate, packed_ordering
from .file import Claims, Contents

if TYPE_CHECKING:
    import networkx as nx


class Certificate(CertificateBase):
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
    claims : named tuple or None
        The ``lower_bound`` on Λ, its ``argument`` and the ``version`` of the run that made it.
        Nothing checks these.

    Examples
    --------
    >>> import networkx as nx
    >>> import forest_complexity as fc
    >>> certificate = fc.Certificate({0: "a", 1: "b", 2: "c"}, nx.path_graph("abc"), 9)
    >>> fc.check(nx.path_graph(3), certificate)
    9
    """

    _kind = file.FOREST
    _partition: Partition

    def __init__(
        self,
        phi: Mapping[Any, Any],
        forest: "nx.Graph",
        value: Number,
        weights: Mapping[Any, Number] | None = None,
    ) -> None:
        vars(self).update(phi=phi, forest=forest, value=value, weights=weights)

    @cached_property
    def phi(self) -> Mapping[Any, Any]:
        labels, bags, nodes, _ = self._partition
        return dict(zip(labels, map(nodes.__getitem__, bags.tolist()), strict=True))

    @cached_property
    def forest(self) -> "nx.Graph":
        import networkx as nx

        _, _, nodes, edges = self._partition
        forest: nx.Graph = nx.Graph()
        forest.add_nodes_from(nodes)
        forest.add_edges_from((nodes[a], nodes[b]) for a, b in edges.tolist())
        return forest

    def __iter__(self) -> Iterator[Any]:
        return iter((self.phi, self.forest, self.value))

    def __repr__(self) -> str:
        if _is_packed(self):
            vertices, bags = len(self._partition.labels), len(self._partition.nodes)
        elif isinstance(self.phi, Sized) and isinstance(self.forest, Sized):
            vertices, bags = len(self.phi), len(self.forest)
        else:
            return f"Certificate({show(self.phi)}, {show(self.forest)}, {show(self.value)})"
        return f"Certificate(value={self.value}, vertices={vertices}, bags={bags})"

    def save(self, path: FilePath) -> None:
        """Write versioned JSON, atomically. Labels must be integers, strings or tuples of them.

        A better certificate in the file, or one for another problem, is moved to ``NAME.old``.
        Another kind of our files is refused.
        """
        file.save(path, self._contents())

    def _contents(self) -> Contents:
        partition = partition_of(self)
        return Contents(partition, self.value, own_weights(self, partition.labels), self.claims)

    @staticmethod
    def load(path: FilePath) -> "Certificate | Any":
        """Read a file that `save` wrote. A damaged one raises `InputError`.

        A file of another kind gives an `EliminationCertificate` or `SourceBlocks`.
        """
        return file.load(path, from_fields)


def packed(
    partition: Partition, value: Number, weights: Weights | None, claims: Claims | None = None
) -> Certificate:
    """The certificate of these arrays. Its nodes are numbered from 0."""
    numbered = partition._replace(nodes=range(len(partition.nodes)))
    return packed_with_names(numbered, value, weights, claims)


def packed_with_names(
    partition: Partition, value: Number, weights: Weights | None, claims: Claims | None = None
) -> Certificate:
    """The same, but its nodes keep their names."""
    certificate = Certificate._packed(partition.labels, value, weights, claims)
    certificate._partition = partition
    return certificate


def from_fields(fields: Any) -> Any:
    """A certificate of whichever of the three kinds the parsed JSON holds."""
    if kind_of(fields) == sources.KIND:
        return sources.from_fields(fields)
    return from_contents(file.contents(fields))


def from_contents(contents: Contents) -> Certificate | EliminationCertificate:
    answer, value, weights, claims = contents
    if isinstance(answer, Ordering):
        return packed_ordering(answer, value, weights, claims)
    return packed(answer, value, weights, claims)


def _is_packed(certificate: Certificate) -> bool:
    return not {"phi", "forest"} & vars(certificate).keys()


def as_certificate(certificate: Any) -> Certificate:
    """A forest certificate from itself, its path or a triple."""
    if isinstance(certificate, str | os.PathLike):
        certificate = Certificate.load(certificate)
    if isinstance(certificate, Certificate):
        return certificate
    if isinstance(certificate, EliminationCertificate):
        raise InputError(
            "this needs a forest certificate, and was given an elimination certificate: its blocks "
            "bound Γ, and say nothing about Λ"
        )
    if isinstance(certificate, sources.SourceBlocks):
        raise InputError("this needs a certificate for a graph, and was given blocks of sources")
    try:
        phi, forest, value = certificate
    except (TypeError, ValueError):
        raise InvalidCertificate(
            f"a certificate is a triple (φ, F, λ), not {show(certificate)}: certify makes one "
            "from a bare partition"
        ) from None
    return Certificate(phi, forest, value)


def partition_of(certificate: Certificate) -> Partition:
    """The certificate's φ and F as arrays, in its own vertex order."""
    if _is_packed(as_certificate(certificate)):
        return certificate._partition
    phi, forest = certificate.phi, certificate.forest
    if not callable(getattr(phi, "items", None)) or isinstance(phi, type):
        raise InvalidCertificate(f"φ must be a mapping from vertices to nodes, not {show(phi)}")
    if not (hasattr(forest, "nodes") and hasattr(forest, "edges")) or isinstance(forest, type):
        raise InvalidCertificate(f"F must be a networkx graph, not {show(forest)}")
    number = {node: i for i, node in enumerate(forest.nodes)}
    labels, bags = [], []
    for label, node in phi.items():
        if not (is_label(node) and node in number):
            raise InvalidCertificate(
                f"vertex {show(label)} is on {show(node)}, which is not a node of the forest"
            )
        labels.append(label)
        bags.append(number[node])
    edges = np.array([(number[a], number[b]) for a, b in forest.edges()], np.int64)
    return Partition(labels, np.array(bags, np.int64), list(number), edges.reshape(-1, 2))
