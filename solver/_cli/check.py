"""The command ``check``: the verdict on a certificate, a partition or a proof."""

import argparse
import json
import sys
from typing import Any

from .._engine.check import certify, check
from .._errors import InputError, InvalidCertificate, printable
from .._input.vertex_files import read_answer
from .._model.certificate_files import Claims
from .._model.certificates import EliminationCertificate, own_weights
from .._model.graph import LabelledGraph
from .._model.results import is_tight, number_text
from .._model.weights import Number
from .._release import is_trusted
from .inputs import load_graph, load_weights

_WEIGHTS_IN_WORDS = {
    "unit": "",
    "file": ", with the given weights",
    "certificate": ", with the certificate's own weights (--weights checks it against yours)",
}


def run_check(arguments: argparse.Namespace) -> None:
    if arguments.certificate is None and arguments.proof is None:
        raise InputError("give a certificate, or a proof with --proof, or both")
    if arguments.certificate == "-" and "-" in (arguments.graph, arguments.weights):
        raise InputError("only one of the files can come from standard input")
    if arguments.certificate == arguments.graph:  # an edge list could pass for labels and bags
        raise InputError(f"{arguments.graph}: not a certificate, but the graph itself")
    graph = load_graph(arguments)
    weights = load_weights(arguments, graph)
    size = {"vertices": graph.n, "edges": graph.m}
    try:
        verdict, claims = _verdict(arguments, graph, weights)
    except InvalidCertificate as error:
        if arguments.json:
            print(json.dumps({"valid": False, "reason": str(error), **size}))
        raise
    if arguments.json:
        unchecked = {} if claims is None else {"unchecked_claims": claims._asdict()}
        print(json.dumps(verdict | size | unchecked))
        return
    print(f"valid: {_in_words(verdict)}{_WEIGHTS_IN_WORDS[verdict['weights']]}")
    if claims is not None:  # standard output holds only what was checked
        least = "Γ" if "complexity" in verdict else "Λ"
        print(_claims_in_words(claims, least, verdict["value"]), file=sys.stderr)


def _verdict(
    arguments: argparse.Namespace, graph: LabelledGraph, weights: Any
) -> tuple[dict[str, Any], Claims | None]:
    """The fields of the JSON, and what the certificate claims beyond them."""
    verdict: dict[str, Any] = {"valid": True, "weights": "unit" if weights is None else "file"}
    claims = None
    if arguments.certificate is not None:
        answer = read_answer(arguments.certificate, graph)
        certificate = certify(graph, answer, weights) if isinstance(answer, dict) else answer
        verdict["value"], claims = check(graph, certificate, weights), certificate.claims
        if weights is None and (weights := own_weights(certificate, graph.labels)) is not None:
            verdict["weights"] = "certificate"
        if isinstance(certificate, EliminationCertificate):
            verdict["complexity"] = "elimination"
    if arguments.proof is not None:
        from .._engine.proof_files import check_proof

        if "complexity" in verdict:
            raise InputError("a proof is about Λ, so check it apart from an elimination")
        verdict["lower_bound"] = lower = check_proof(graph, arguments.proof, weights)
        if "value" in verdict:
            verdict["optimal"] = is_tight(verdict["value"], lower)
        claims = None if claims is None or is_tight(claims.lower_bound, lower) else claims
    return verdict, claims


def _in_words(verdict: dict[str, Any]) -> str:
    value, lower = (number_text(verdict.get(key, 0)) for key in ("value", "lower_bound"))
    if "lower_bound" not in verdict:
        return f"{'elimination value D' if 'complexity' in verdict else 'λ'} = {value}"
    if "value" not in verdict:
        return f"Λ ≥ {lower}"
    return f"Λ = {value}" if verdict["optimal"] else f"{lower} ≤ Λ ≤ {value}"


def _claims_in_words(claims: Claims, least: str, value: Number) -> str:
    lower, argument, version = claims
    claim = f"{least} ≥ {number_text(lower)} ({argument}), by version {version}"
    if claims.is_above(value):
        return printable(f"claimed, and false as it is above the value: {claim}")
    if least == "Λ" and not is_trusted(argument, version):
        return printable(f"claimed by a search that was unsound, so solve again: {claim}")
    return printable(f"claimed, and not checked: {claim}")
