"""The command ``check``: the verdict on a certificate, a partition or a proof."""

import argparse
import json
import math
import sys
from contextlib import suppress
from fractions import Fraction
from typing import Any

from .._engine.check import certify, check, renamed_by_order
from .._errors import InputError, InvalidCertificate, printable
from .._input.vertex_files import read_answer
from .._model.certificate_files import Claims
from .._model.certificates import EliminationCertificate, own_weights
from .._model.forest_checker import TOLERANCE
from .._model.graph import LabelledGraph
from .._model.results import is_tight, number_text
from .._model.weights import Number, rounded_down, vertex_weights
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
        verdict, words, claims = _verdict(arguments, graph, weights)
    except InvalidCertificate as error:
        if arguments.json:
            print(json.dumps({"valid": False, "reason": str(error), **size}))
        raise
    if arguments.json:
        unchecked = {} if claims is None else {"unchecked_claims": claims._asdict()}
        print(json.dumps(verdict | size | unchecked))
        return
    print(f"valid: {words}{_WEIGHTS_IN_WORDS[verdict['weights']]}")
    if verdict.get("matched") == "order":
        print("matched by order, as the labels differ from the graph's", file=sys.stderr)
    if verdict.get("value", 0) > verdict.get("upper_bound", math.inf) * (1 + TOLERANCE):
        value = number_text(verdict["value"])
        print(f"the certificate has λ = {value}, and the proof's partition less", file=sys.stderr)
    if claims is not None:  # standard output holds only what was checked
        least = "Γ" if "complexity" in verdict else "Λ"
        print(_claims_in_words(claims, least, verdict["value"]), file=sys.stderr)


def _verdict(
    arguments: argparse.Namespace, graph: LabelledGraph, weights: Any
) -> tuple[dict[str, Any], str, Claims | None]:
    """The fields of the JSON, the same in words, and what the certificate claims beyond them."""
    verdict: dict[str, Any] = {"valid": True, "weights": "unit" if weights is None else "file"}
    words, claims, ways = "", None, {"label"}
    if arguments.certificate is not None:
        answer = read_answer(arguments.certificate, graph)
        certificate = certify(graph, answer, weights) if isinstance(answer, dict) else answer
        if (renamed := renamed_by_order(graph, certificate)) is not None:
            with suppress(InvalidCertificate):  # the labels then say better what is wrong
                check(graph, renamed, weights)
                certificate = renamed
                ways.add("order")
        verdict["value"], claims = check(graph, certificate, weights), certificate.claims
        if weights is None and (weights := own_weights(certificate, graph.labels)) is not None:
            verdict["weights"] = "certificate"
        words = f"λ = {number_text(verdict['value'])}"
        if isinstance(certificate, EliminationCertificate):
            verdict["complexity"] = "elimination"
            words = f"elimination value D = {number_text(verdict['value'])}"
    if arguments.proof is not None:
        from .._engine.proof_files import checked_ends

        if "complexity" in verdict:
            raise InputError("a proof is about Λ, so check it apart from an elimination")
        amounts = vertex_weights(graph, weights)
        is_whole = amounts.dtype.kind != "f"
        ends = checked_ends(graph, amounts, arguments.proof, matched=ways.add)
        verdict["lower_bound"] = lower = rounded_down(ends.lower, is_whole)
        if ends.upper is not None:
            upper = int(ends.upper) if is_whole else math.nextafter(ends.upper, math.inf)
            verdict["upper_bound"] = upper
        if "value" in verdict:
            # With real weights, a certificate's value has been rounded.
            most = Fraction(verdict["value"]) * Fraction(1 if is_whole else 1 + TOLERANCE)
            ends = ends._replace(upper=min(most, ends.upper or most))
        if ends.upper is not None:
            value = verdict["value" if "value" in verdict else "upper_bound"]
            verdict["optimal"] = is_tight(value, lower)
        words = ends.verdict()
        claims = None if claims is None or is_tight(claims.lower_bound, lower) else claims
    if "order" in ways:
        verdict["matched"] = "order"
    return verdict, words, claims


def _claims_in_words(claims: Claims, least: str, value: Number) -> str:
    lower, argument, version = claims
    claim = f"{least} ≥ {number_text(lower)} ({argument}), by version {version}"
    if claims.is_above(value):
        return printable(f"claimed, and false as it is above the value: {claim}")
    if least == "Λ" and not is_trusted(argument, version):
        return printable(f"claimed by a search that was unsound, so solve again: {claim}")
    return printable(f"claimed, and not checked: {claim}")
