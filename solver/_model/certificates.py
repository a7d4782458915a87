"""The three kinds of certificate: a forest approximation, an elimination and blocks of sources."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._errors import InputError, InvalidCertificate, show
from .._files import envelope, outputs
from .._files.atomic import FilePath
from .._files.envelope import kind_of
from . import certificate_files
from .certificate_files import Claims, Contents, plain_labels
from .door import Rows, is_number
from .forest_checker import require_value
from .graph import Ordering, Partition, grouped, is_label
from .matching import in_order
from .sources_checker import Model, evaluate_blocks
from .weights import Number, Weights, vertex_weights

if TYPE_CHECKING:
    import networkx as nx

# What forest and elimination certificates have in common: a value, weights and claims.


class CertificateBase:
    # At a million vertices, mappings would cost seconds. So the solver and `load` make a *packed*
    # certificate of arrays, and each attribute is unpacked when it is first asked for. The caller
    # may then edit it, so from there on the attribute counts.
    value: Number
    _labels: Sequence[Hashable]
    _weights: Weights | None  # in the order of `_labels`
    _claims: Claims | None = None
    _claimed_value: Number

    @classmethod
    def _packed(
        cls,
        labels: Sequence[Hashable],
        value: Number,
        weights: Weights | None,
        claims: Claims | None,
    ) -> Self:
        self = cls.__new__(cls)
        self._labels, self._weights, self._claims = labels, weights, claims
        self.value = self._claimed_value = value
        return self

    @cached_property
    def weights(self) -> Mapping[Any, Number] | None:
        if self._weights is None:
            return None
        return dict(zip(self._labels, self._weights.tolist(), strict=True))

    @property
    def claims(self) -> Claims | None:
        # A new value may come from other weights or another graph, of which nothing was claimed.
        return self._claims if self._claims and self.value == self._claimed_value else None


def own_weights(certificate: CertificateBase, labels: Sequence[Hashable]) -> Any:
    """Its weights or None: as labelled rows if they are in this order, else a mapping."""
    if "weights" not in vars(certificate):
        weights, own = certificate._weights, certificate._labels
        if weights is None or labels is own or labels == own:
            return None if weights is None else Rows([weights], labels)
    return certificate.weights


# The certificate of a bound by sources. docs/appendix/certificates.md states its format.

KIND, _VERSION = "sources certificate", 1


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
        outputs.require_kind(path, KIND)
        loss = partial(
            certificate_files.loss_by_worth,
            _worth(self),
            lambda held: _worth(blocks_from_fields(held)),
        )
        outputs.write(path, envelope.as_text(KIND, _VERSION, fields), KIND, loss)

    @staticmethod
    def load(path: FilePath) -> "SourceBlocks":
        """Read a file that `save` wrote. A damaged one raises `InputError`."""
        return certificate_files.load(path, blocks_from_fields)


def _worth(certificate: SourceBlocks) -> certificate_files.Worth:
    sources = {source for block in certificate.blocks for source in plain_labels(block)}
    return certificate_files.Worth((sources, certificate.weights), certificate.value)


def priced(model: Model, given: SourceBlocks, weights: Weights | None) -> SourceBlocks:
    """The same blocks, checked, with their value for these weights. Their own is never believed."""
    amounts = vertex_weights(model._variables, in_order(model._variables, weights))
    value = evaluate_blocks(model, given.blocks, given.cuts, given.order, amounts)
    pairs = zip(model._variables.labels, amounts.tolist(), strict=True)
    return replace(given, value=value, weights=None if weights is None else dict(pairs))


def blocks_from_fields(fields: Any) -> SourceBlocks:
    envelope.version_of(fields, KIND, _VERSION)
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


# The certificate of an elimination: blocks in order, and their value D.


class EliminationCertificate(CertificateBase):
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
    _ordering: Ordering

    def __init__(
        self, blocks: Iterable[Any], value: Number, weights: Mapping[Any, Number] | None = None
    ) -> None:
        vars(self).update(blocks=blocks, value=value, weights=weights)

    @cached_property
    def blocks(self) -> list[list[Hashable]]:
        return grouped(*self._ordering)

    def __repr__(self) -> str:
        labels, _, count = ordering_of(self)
        return f"EliminationCertificate(value={self.value}, vertices={len(labels)}, blocks={count})"

    def save(self, path: FilePath) -> None:
        """Write versioned JSON, atomically. Labels must be integers, strings or tuples of them.

        A better certificate in the file, or one for another problem, is moved to ``NAME.old``.
        Another kind of our files is refused.
        """
        certificate_files.save(path, self._contents())

    def _contents(self) -> Contents:
        ordering = ordering_of(self)
        return Contents(ordering, self.value, own_weights(self, ordering.labels), self.claims)

    @staticmethod
    def load(path: FilePath) -> "EliminationCertificate":
        """Read a file that `save` wrote. A damaged one, or a forest's, raises `InputError`."""
        ordering, value, weights, claims = certificate_files.load(path, certificate_files.contents)
        if not isinstance(ordering, Ordering):
            raise InputError(
                f"{os.fspath(path)}: it is a forest certificate, which Certificate.load reads"
            )
        return packed_ordering(ordering, value, weights, claims)


def packed_ordering(
    ordering: Ordering, value: Number, weights: Weights | None, claims: Claims | None = None
) -> EliminationCertificate:
    """The certificate of these arrays."""
    certificate = EliminationCertificate._packed(ordering.labels, value, weights, claims)
    certificate._ordering = ordering
    return certificate


def ordering_of(certificate: EliminationCertificate) -> Ordering:
    """The certificate's blocks as arrays, in its own vertex order."""
    if "blocks" in vars(certificate):
        return Ordering.from_lists(certificate.blocks)
    return certificate._ordering


# The certificate (φ, F, λ).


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

    _kind = certificate_files.FOREST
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
        certificate_files.save(path, self._contents())

    def _contents(self) -> Contents:
        partition = partition_of(self)
        return Contents(partition, self.value, own_weights(self, partition.labels), self.claims)

    @staticmethod
    def load(path: FilePath) -> "Certificate | Any":
        """Read a file that `save` wrote. A damaged one raises `InputError`.

        A file of another kind gives an `EliminationCertificate` or `SourceBlocks`.
        """
        return certificate_files.load(path, from_fields)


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
    if kind_of(fields) == KIND:
        return blocks_from_fields(fields)
    return from_contents(certificate_files.contents(fields))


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
