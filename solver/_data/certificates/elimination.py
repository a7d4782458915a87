"""The certificate of an elimination: blocks in order, and their value D."""

import os
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any

from ..errors import InputError
from ..files import FilePath
from ..partition import Ordering, grouped
from ..weights import Number, Weights
from . import file
from .base import CertificateBase, own_weights
from .file import Claims, Contents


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

    _kind = file.ELIMINATION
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
        file.save(path, self._contents())

    def _contents(self) -> Contents:
        ordering = ordering_of(self)
        return Contents(ordering, self.value, own_weights(self, ordering.labels), self.claims)

    @staticmethod
    def load(path: FilePath) -> "EliminationCertificate":
        """Read a file that `save` wrote. A damaged one, or a forest's, raises `InputError`."""
        ordering, value, weights, claims = file.load(path, file.contents)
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
