"""What forest and elimination certificates have in common: a value, weights and claims."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from ..door import Rows
from ..weights import Number, Weights
from .file import Claims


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
