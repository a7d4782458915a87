"""Check a saved certificate against a graph."""

import argparse
import json

from forest_complexity._data.errors import InvalidCertificate

from .inputs import add_graph, add_weights, load_graph, load_weights

_WEIGHTS_IN_WORDS = {
    "unit": "",
    "file": ", with the given weights",
    "certificate": ", with the certificate's own weights (--weights checks it against yours)",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_graph(parser)
    parser.add_argument("certificate", metavar="CERT", help="a file saved by solve --output")
    add_weights(parser, default="the certificate's own")
    parser.add_argument("--json", action="store_true", help="print the verdict as one JSON object")


def run(arguments: argparse.Namespace) -> None:
    from forest_complexity._data.certificate import Certificate, own_weights, partition_of
    from forest_complexity._data.result import number_text
    from forest_complexity._engine.check import check

    graph = load_graph(arguments)
    weights = load_weights(arguments, graph)
    size = {"vertices": graph.n, "edges": graph.m}
    try:
        certificate = Certificate.load(arguments.certificate)
        value = check(graph, certificate, weights)
    except InvalidCertificate as error:
        if arguments.json:
            print(json.dumps({"valid": False, "reason": str(error), **size}))
        raise
    weighted = own_weights(certificate, partition_of(certificate).labels) is not None
    own = "certificate" if weighted else "unit"
    source = own if weights is None else "file"
    if arguments.json:
        print(json.dumps({"valid": True, "value": value, "weights": source, **size}))
    else:
        print(f"valid: λ = {number_text(value)}{_WEIGHTS_IN_WORDS[source]}")
