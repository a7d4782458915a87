"""Checking a certificate that the user gives, and pricing it again."""

import os
from dataclasses import replace
from typing import Any

from forest_complexity._data.errors import InvalidCertificate, show
from forest_complexity._data.weights import vertex_weights
from forest_complexity.dependency import Sources, internal

from .certificate import SourceBlocks
from .definition import evaluate


def priced(model: Sources, certificate: Any, weights: Any) -> SourceBlocks:
    """The same blocks with their value for these weights. Their own value is never believed."""
    if isinstance(certificate, str | os.PathLike):
        certificate = SourceBlocks.load(certificate)
    if not isinstance(certificate, SourceBlocks):
        raise InvalidCertificate(f"blocks of sources are needed, not {show(certificate)}")
    amounts = vertex_weights(internal.variables_of(model), weights)
    value = evaluate(model, certificate.blocks, certificate.cuts, certificate.order, amounts)
    labels = internal.labels_of(model)
    own = None if weights is None else dict(zip(labels, amounts.tolist(), strict=True))
    return replace(certificate, value=value, weights=own)
