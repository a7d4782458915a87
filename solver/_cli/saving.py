"""Saving a certificate, perhaps over the one that the command started from."""

import copy
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .._engine.check import check
from .._errors import InputError, InvalidCertificate, printable
from .._files import outputs
from .._model import certificate_files
from .._model.certificates import Certificate, own_weights
from .._model.forest_checker import TOLERANCE
from .._model.graph import LabelledGraph
from .._model.results import number_text
from .._model.weights import vertex_weights
from .._release import is_trusted


class CertificateOutput:
    """The file for a certificate of the class ``kind``. Make it before the work, after `guard`.

    It may be one of the answers that the command ``reads`` only if that is the same kind of
    certificate for the same graph and weights. Then nothing in it gets worse.
    """

    def __init__(
        self, path: str, kind: Any, graph: LabelledGraph, weights: Any, reads: Iterable[Any]
    ) -> None:
        certificate_files.plain_labels(graph.labels)
        outputs.require_kind(path, kind._kind)
        self._path, self._kind, self._graph, self._weights = path, kind, graph, weights
        self._is_input = any(outputs.replaces(path, source) for source in reads)
        if self._is_input:
            self._held()

    def save(self, certificate: Any) -> None:
        if self._is_input:
            # It is read again, as another run may have written it meanwhile. If that leaves it
            # with work on another problem, it is treated as any other file.
            with suppress(InputError):
                certificate = self._no_worse(certificate, self._held())
        if certificate is not None:
            contents = certificate._contents()
            loss = partial(self._loss, contents)
            outputs.write(self._path, certificate_files.as_text(contents), self._kind._kind, loss)

    def _loss(self, new: certificate_files.Contents, path: Path) -> str | None:
        """Two graphs may have the same labels and weights, which is all that a file tells."""
        if lost := certificate_files.loss(new, path):
            return lost
        try:
            check(self._graph, path)
        except (InputError, InvalidCertificate):
            return "a certificate for another problem"
        return None

    def _held(self) -> Any:
        """The certificate in the file, which must be for this problem."""
        try:
            held: Any = Certificate.load(self._path)
        except InputError:
            raise self._refusal("no certificate") from None
        if type(held) is not self._kind:
            raise self._refusal("another kind of certificate")
        try:
            check(self._graph, held)
        except (InputError, InvalidCertificate) as error:
            raise self._refusal(f"does not hold for this graph ({error})") from None
        own = vertex_weights(self._graph, own_weights(held, self._graph.labels))
        if not np.array_equal(own, vertex_weights(self._graph, self._weights)):
            raise self._refusal("a certificate for other weights")
        return held

    def _no_worse(self, new: Any, held: Any) -> Any:
        """The better answer with the better claim, or None if the file has both already."""
        best, claims = copy.copy(new if new.value <= held.value else held), held.claims
        best._claims = new.claims
        if not claims or (new.claims and new.claims.lower_bound >= claims.lower_bound):
            return best
        lower, trusted = number_text(claims.lower_bound), is_trusted(*claims[1:])
        if claims.lower_bound > best.value * (1 if isinstance(best.value, int) else 1 + TOLERANCE):
            if trusted:
                raise self._refusal(f"claims a lower bound of {lower}, so it is for another graph")
            self._say(f"loses its lower bound of {lower} from {claims.version}, which was false")
            return best
        # The claim keeps its version, so it gains no trust by being copied.
        doubt = "" if trusted else f", but is from {claims.version} and may be false"
        self._say(f"keeps its lower bound of {lower}, which is above this run's{doubt}")
        best._claims = claims
        return best if new.value < held.value else None

    def _refusal(self, why: str) -> InputError:
        return InputError(
            f"cannot write {self._path}: it is an input of this run, and {why}. Name another file"
        )

    def _say(self, news: str) -> None:
        print(printable(f"{self._path} {news}."), file=sys.stderr)
