"""The three kinds of certificate: a forest approximation, an elimination and blocks of sources.

At a million vertices, mappings would cost seconds. So the solver and `load` make a *packed* forest
or elimination, which holds arrays, and each attribute is unpacked when it is first asked for. The
caller may then edit that attribute, so from there on it counts, and the arrays do not.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import numpy as np

from .._errors import InputError, InvalidCertificate, show
from .._files import envelope, outputs
from .._files.atomic import FilePath
from . import certificate_files
from .certificate_files import Claims, Contents, Worth, loss_by_worth, plain_labels
from .door import Rows, is_number
from .forest_checker import require_value
from .graph import Ordering, Partition, grouped, is_label
from .matching import in_order
from .sources_checker import Model, evaluate_blocks
from .weights import Number, Weights, vertex_weights

if TYPE_CHECKING:
    import networkx as nx

A = TypeVar("A", Partition, Ordering)

_SOURCES, _SOURCES_VERSION = "sources certificate", 1


class CertificateBase(ABC, Generic[A]):
    """What forests and eliminations have in common: an answer, its value, weights and claims."""

    value: Number
    _answer: A
    _labels: Sequence[Hashable]
    _weights: Weights | None  # in the order of `_labels`
    _claims: Claims | None = None
    _claimed_value: Number

    @classmethod
    def _packed(
        cls, answer: A, value: Number, weights: Weights | None, claims: Claims | None = None
    ) -> Self:
        self = cls.__new__(cls)
        self._answer, self._labels = answer, answer.labels
        self._weights, self._claims = weights, claims
        self.value = self._claimed_value = value
        return self

    @abstractmethod
    def _arrays(self) -> A:
        """The answer as it now stands, in its own vertex order."""

    @cached_property
    def weights(self) -> Mapping[Any, Number] | None:
        if self._weights is None:
            return None
        return dict(zip(self._labels, self._weights.tolist(), strict=True))

    @property
    def claims(self) -> Claims | None:
        # A new value may come from other weights or another graph, of which nothing was claimed.
        return self._claims if self._claims and self.value == self._claimed_value else None

    def save(self, path: FilePath) -> None:
        """Write versioned JSON, atomically. Labels must be integers, strings or tuples of them.

        A better certificate in the file, or one for another problem, is moved to ``NAME.old``.
        Another kind of our files is refused.
        """
        certificate_files.save(path, self._contents())

    def _contents(self) -> Contents:
        answer = self._arrays()
        return Contents(answer, self.value, own_weights(self, answer.labels), self.claims)


def own_weights(certificate: CertificateBase[Any], labels: Sequence[Hashable]) -> Any:
    """Its weights or None: as labelled rows if they are in this order, else a mapping."""
    if "weights" not in vars(certificate):
        weights, own = certificate._weights, certificate._labels
        if weights is None or labels is own or labels == own:
            return None if weights is None else Rows([weights], labels)
    return certificate.weights


class Certificate(CertificateBase[Partition]):
    """A forest approximation and its value. It unpacks as ``phi, forest, value``.

    Making or loading one proves nothing: `check` does.

    Attributes
    ----------
    phi : mapping
        The node of the forest on which each vertex lies.
    forest : networkx.Graph
        The forest F.
    bags : list of lists
        The vertices on each node, in the forest's order. It is made anew from φ at each use.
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

    _kind = certificate_files.FOREST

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
        labels, bags, nodes, _ = self._answer
        return dict(zip(labels, map(nodes.__getitem__, bags.tolist()), strict=True))

    @cached_property
    def forest(self) -> "nx.Graph":
        import networkx as nx

        _, _, nodes, edges = self._answer
        forest: nx.Graph = nx.Graph()
        forest.add_nodes_from(nodes)
        forest.add_edges_from((nodes[a], nodes[b]) for a, b in edges.tolist())
        return forest

    @property
    def bags(self) -> list[list[Hashable]]:
        labels, bags, nodes, _ = self._arrays()
        return grouped(labels, bags, len(nodes))

    def _is_packed(self) -> bool:
        return not {"phi", "forest"} & vars(self).keys()

    def _arrays(self) -> Partition:
        if self._is_packed():
            return self._answer
        phi, forest = self.phi, self.forest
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

    def __iter__(self) -> Iterator[Any]:
        return iter((self.phi, self.forest, self.value))

    def __repr__(self) -> str:
        if self._is_packed():
            vertices, bags = len(self._answer.labels), len(self._answer.nodes)
        elif isinstance(self.phi, Sized) and isinstance(self.forest, Sized):
            vertices, bags = len(self.phi), len(self.forest)
        else:
            return f"Certificate({show(self.phi)}, {show(self.forest)}, {show(self.value)})"
        return f"Certificate(value={self.value}, vertices={vertices}, bags={bags})"

    @staticmethod
    def load(path: FilePath) -> "Certificate | Any":
        """Read a file that `save` wrote. A damaged one raises `InputError`.

        A file of another kind gives an `EliminationCertificate` or `SourceBlocks`.
        """
        return certificate_files.load(path, from_fields)


class EliminationCertificate(CertificateBase[Ordering]):
    """An ordered partition and its value D. It shows that Γ ≤ D, and says nothing about Λ.

    Making or loading one proves nothing: `check` does.

    Attributes
    ----------
    blocks : list of lists
        The labels in each block, in the order in which the blocks are revealed.
    value : int or float
        D = Σ over blocks (weight of the block + weight of its rim)².
    weights : mapping or None
        The weight of each vertex, or None if all are 1.
    claims : named tuple or None
        The ``lower_bound`` on Γ, its ``argument`` and the ``version`` of the run that made it.
        Nothing checks these.

    Examples
    --------
    >>> import networkx as nx
    >>> import forest_complexity as fc
    >>> fc.check(nx.path_graph(3), fc.EliminationCertificate([[0], [1, 2]], 8))
    8
    """

    _kind = certificate_files.ELIMINATION

    def __init__(
        self, blocks: Iterable[Any], value: Number, weights: Mapping[Any, Number] | None = None
    ) -> None:
        vars(self).update(blocks=blocks, value=value, weights=weights)

    @cached_property
    def blocks(self) -> list[list[Hashable]]:
        return grouped(*self._answer)

    def _arrays(self) -> Ordering:
        return Ordering.from_lists(self.blocks) if "blocks" in vars(self) else self._answer

    def __repr__(self) -> str:
        labels, _, count = self._arrays()
        return f"EliminationCertificate(value={self.value}, vertices={len(labels)}, blocks={count})"

    @staticmethod
    def load(path: FilePath) -> "EliminationCertificate":
        """Read a file that `save` wrote. A damaged one, or a forest's, raises `InputError`."""
        ordering, value, weights, claims = certificate_files.load(path, certificate_files.contents)
        if not isinstance(ordering, Ordering):
            raise InputError(
                f"{os.fspath(path)}: it is a forest certificate, which Certificate.load reads"
            )
        return packed_ordering(ordering, value, weights, claims)


@dataclass(repr=False)
class SourceBlocks:
    """A model's sources parted into blocks. Making or loading one proves nothing: `check` does.

    Attributes
    ----------
    blocks : list of lists
        The sources of each block.
    value : int or float
        The sum over the blocks of the squared weight of their readers.
    weights : mapping or None
        The weight of each variable, or None if all are 1.
    cuts, order : list or None
        For discs and regions, one of these parts space into sources. A cut is a tile's number, an
        axis and a position, and the sources are tiles. An order lists the variables, and the source
        named after a variable is what its region adds to those before it.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> model = dependency.shared_sources([["a"], ["a", "b"], ["c"]], sources=True)
    >>> SourceBlocks([["a", "b"], ["c"]], 5).check(model)
    5
    """

    blocks: list[list[Hashable]]
    value: Number
    weights: Mapping[Any, Number] | None = None
    cuts: list[tuple[int, int, float]] | None = None
    order: list[Hashable] | None = None

    def __repr__(self) -> str:
        sources, blocks = sum(map(len, self.blocks)), len(self.blocks)
        return f"SourceBlocks(value={self.value}, sources={sources}, blocks={blocks})"

    def check(self, model: Any, weights: Any = None) -> Number:
        """The same as ``check(model, certificate, weights)``: it returns the checked value."""
        if not isinstance(model, Model):
            raise InputError(
                "blocks of sources are checked against a Sources, and not only its graph: give the "
                "builder sources=True"
            )
        amounts = vertex_weights(model._variables, self.weights if weights is None else weights)
        value = evaluate_blocks(model, self.blocks, self.cuts, self.order, amounts)
        require_value(self.value, value, "value", "blocks")
        return value

    def save(self, path: FilePath) -> None:
        """Write versioned JSON, atomically. Names must be integers, strings or tuples of them.

        A better certificate in the file, or one for another problem, is moved to ``NAME.old``.
        Another kind of our files is refused.
        """
        fields = {
            "value": self.value,
            "blocks": [plain_labels(block) for block in self.blocks],
            "cuts": self.cuts,
            "order": None if self.order is None else plain_labels(self.order),
            "weights": None,
        }
        if self.weights is not None:
            labels = plain_labels(list(self.weights))
            fields["weights"] = list(zip(labels, self.weights.values(), strict=True))
        outputs.require_kind(path, _SOURCES)
        loss = partial(loss_by_worth, _worth(self), lambda held: _worth(_source_blocks(held)))
        outputs.write(path, envelope.as_text(_SOURCES, _SOURCES_VERSION, fields), _SOURCES, loss)

    @staticmethod
    def load(path: FilePath) -> "SourceBlocks":
        """Read a file that `save` wrote. A damaged one raises `InputError`."""
        return certificate_files.load(path, _source_blocks)


def _worth(certificate: SourceBlocks) -> Worth:
    sources = {source for block in certificate.blocks for source in plain_labels(block)}
    return Worth((sources, certificate.weights), certificate.value)


def priced(model: Model, given: SourceBlocks, weights: Weights | None) -> SourceBlocks:
    """The same blocks, checked, with their value for these weights. Their own is never believed."""
    amounts = vertex_weights(model._variables, in_order(model._variables, weights))
    value = evaluate_blocks(model, given.blocks, given.cuts, given.order, amounts)
    pairs = zip(model._variables.labels, amounts.tolist(), strict=True)
    return replace(given, value=value, weights=None if weights is None else dict(pairs))


def _source_blocks(fields: Any) -> SourceBlocks:
    envelope.version_of(fields, _SOURCES, _SOURCES_VERSION)
    if not is_number(fields.get("value")):
        raise InputError(f'"value" must be a number, not {show(fields.get("value"))}')
    blocks = [list(plain_labels(block)) for block in envelope.lists(fields, "blocks")]
    certificate = SourceBlocks(blocks, fields["value"])
    if fields.get("cuts") is not None:
        certificate.cuts = list(map(tuple, envelope.lists(fields, "cuts", 3)))
    if (order := fields.get("order")) is not None:
        if not isinstance(order, list):
            raise InputError(f'"order" must be a list, not {show(order)}')
        certificate.order = list(plain_labels(order))
    if fields.get("weights") is not None:
        rows = envelope.lists(fields, "weights", 2)
        pairs = zip(plain_labels([x for x, _ in rows]), [w for _, w in rows], strict=True)
        certificate.weights = envelope.mapping(list(pairs))
    return certificate


# From arrays and files to certificates, and back.

packed_ordering = EliminationCertificate._packed
packed_with_names = Certificate._packed


def packed(
    partition: Partition, value: Number, weights: Weights | None, claims: Claims | None = None
) -> Certificate:
    """As `packed_with_names`, but the nodes of the forest are numbered from 0."""
    numbered = partition._replace(nodes=range(len(partition.nodes)))
    return packed_with_names(numbered, value, weights, claims)


def from_fields(fields: Any) -> Any:
    """A certificate of whichever of the three kinds the parsed JSON holds."""
    if envelope.kind_of(fields) == _SOURCES:
        return _source_blocks(fields)
    return from_contents(certificate_files.contents(fields))


def from_contents(contents: Contents) -> Certificate | EliminationCertificate:
    answer, value, weights, claims = contents
    if isinstance(answer, Ordering):
        return packed_ordering(answer, value, weights, claims)
    return packed(answer, value, weights, claims)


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
    if isinstance(certificate, SourceBlocks):
        raise InputError("this needs a certificate for a graph, and was given blocks of sources")
    try:
        phi, forest, value = certificate
    except (TypeError, ValueError):
        raise InvalidCertificate(
            f"a certificate is a triple (φ, F, λ), not {show(certificate)}: certify makes one "
            "from a bare partition"
        ) from None
    return Certificate(phi, forest, value)


def partition_of(certificate: Any) -> Partition:
    """φ and F as arrays, in their own vertex order, from whatever `as_certificate` takes."""
    return as_certificate(certificate)._arrays()


def ordering_of(certificate: EliminationCertificate) -> Ordering:
    return certificate._arrays()
