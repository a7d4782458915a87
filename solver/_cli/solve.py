"""The commands ``solve``, ``eliminate`` and ``export``, and how a command saves a certificate."""

import argparse
import copy
import json
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .._engine.check import check
from .._engine.eliminate import eliminate
from .._engine.options import Options
from .._engine.saving import steps_file
from .._engine.solve import solve
from .._errors import InputError, InvalidCertificate, printable
from .._files import outputs
from .._files.outputs import guard, require_apart
from .._input.read import describe
from .._model import certificate_files
from .._model.certificates import Certificate, EliminationCertificate, own_weights
from .._model.graph import LabelledGraph
from .._model.results import ResultBase, number_text
from .._model.weights import vertex_weights
from .._release import is_trusted
from .inputs import load_graph, load_weights, solver_options
from .terminal import live_progress

_JSON_FIELDS = (
    "vertices",
    "edges",
    "value",
    "lower_bound",
    "lower_bound_argument",
    "gap",
    "optimal",
    "effective_sample_size",
    "method",
    "seconds",
    "interrupted",
)


def run_solve(arguments: argparse.Namespace) -> None:
    options = solver_options(arguments)
    options |= {"checkpoint": arguments.checkpoint, "scheduler": arguments.scheduler}
    options["proof"] = arguments.proof
    files = {"--checkpoint": arguments.checkpoint, "--proof": arguments.proof}
    files["the proof's steps"] = steps = steps_file(arguments.checkpoint, arguments.proof)
    guard(files, [arguments.graph, arguments.weights, arguments.initial])
    require_apart(files | {"--output": arguments.output})
    graph, weights, output = _load_input(arguments, Certificate)
    with live_progress(steps=steps) as on_progress:
        result = solve(
            graph, weights=weights, initial=arguments.initial, on_progress=on_progress, **options
        )
    shown = result.proof_bound
    _report(result, arguments, output, {} if shown is None else {"proof_bound": shown})
    if arguments.proof is not None and shown is None:
        raise InputError(f"{arguments.proof} was not written")
    if result._proof_is_cut:
        raise InputError(f"{arguments.proof} was cut short, for want of room on the disk")


def run_eliminate(arguments: argparse.Namespace) -> None:
    limits = {name: getattr(arguments, name) for name in ("time_limit", "seed", "workers")}
    Options.checked(**limits)  # so that a slip costs no reading of the graph
    graph, weights, output = _load_input(arguments, EliminationCertificate)
    with live_progress("D") as on_progress:
        result = eliminate(
            graph, weights, initial=arguments.initial, on_progress=on_progress, **limits
        )
    _report(result, arguments, output, {"complexity": "elimination"})


def run_export(arguments: argparse.Namespace) -> None:
    from .._exact.models.export import require_model_path, write_model

    guard({"--output": arguments.output}, [arguments.graph, arguments.weights])
    require_model_path(arguments.output)
    graph = load_graph(arguments)
    weights = load_weights(arguments, graph)
    print(describe(graph), flush=True)
    write_model(graph, arguments.output, weights)


def _load_input(
    arguments: argparse.Namespace, kind: Any
) -> tuple[LabelledGraph, Any, "CertificateOutput | None"]:
    """Read the graph and its weights, say what was read, and refuse now what could not be saved.

    ``kind`` is the class of the certificate that the command makes.
    """

    inputs = [arguments.graph, arguments.weights]
    guard({"--output": arguments.output}, inputs, {"--output": kind._kind})
    graph = load_graph(arguments)
    weights, output = load_weights(arguments, graph), None
    if arguments.output is not None:
        output = CertificateOutput(arguments.output, kind, graph, weights, [arguments.initial])
    print(describe(graph), file=sys.stderr if arguments.json else sys.stdout, flush=True)
    return graph, weights, output


def _report(
    result: ResultBase[Any],
    arguments: argparse.Namespace,
    output: "CertificateOutput | None",
    more: dict[str, Any],
) -> None:
    """Print and save the result. ``more`` adds to the fields of its JSON."""
    fields = {name: getattr(result, name) for name in _JSON_FIELDS} | more
    try:
        print(json.dumps(fields) if arguments.json else result.summary(), flush=True)
    finally:  # a closed pipe must not cost the certificate
        if output is not None:
            output.save(result.certificate)


class CertificateOutput:
    """The file for a certificate of the class ``kind``. Make it before the work, after `guard`.

    It may be one of the answers that the command ``reads`` only if that is the same kind of
    certificate for the same graph and weights. Then nothing in it gets worse.
    """

    def __init__(
        self, path: str, kind: Any, graph: LabelledGraph, weights: Any, reads: Iterable[Any]
    ) -> None:
        certificate_files.plain_labels(graph.labels)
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
        if claims.is_above(best.value):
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
