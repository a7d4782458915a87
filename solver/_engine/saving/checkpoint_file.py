"""A checkpoint as JSON. docs/appendix/proof-files.md states the format."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from forest_complexity._core.open_proof import Filed, OpenProof
from forest_complexity._data.certificates import file as certificate_file
from forest_complexity._data.certificates.file import Contents, plain_labels
from forest_complexity._data.envelope import errors_naming, version_of
from forest_complexity._data.errors import InputError
from forest_complexity._data.files import FilePath, write_atomically
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._data.trust import is_trusted
from forest_complexity._data.weights import Weights

# Of an older version, only the certificate is kept. The search of version 1 was unsound.
_KIND, _VERSION = "checkpoint", 2


class Standing(NamedTuple):
    """How far the proof for one component has come."""

    lower: float
    argument: str
    open_proof: OpenProof | None
    filed: Filed


class Saved(NamedTuple):
    certificate: Contents  # its claims hold the lower bound
    components: dict[str, Standing]  # by the digest of their arrays
    spool: tuple[int, str] | None  # the size and digest of the records that spans refer to


def identify(graph: LabelledGraph, weights: Weights) -> dict[str, str]:
    """Digests of the graph and of its weights, which do not depend on the order of the vertices."""
    names = [json.dumps(label) for label in plain_labels(graph.labels)]
    order = sorted(range(graph.n), key=names.__getitem__)
    rank = np.argsort(order)
    ends = np.sort([rank[graph.tails], rank[graph.heads]], axis=0)
    edges = np.sort(ends[0] * graph.n + ends[1]).astype("<i8")
    numbers = [int(x) if x == int(x) else x for x in weights[order].tolist()]
    return {
        "graph": _digest([[names[v] for v in order], hashlib.sha256(edges.tobytes()).hexdigest()]),
        "weights": _digest(numbers),
    }


def save(path: FilePath, identity: dict[str, str], saved: Saved, is_last: bool) -> None:
    fields: dict[str, Any] = {
        "format": f"forest-complexity {_KIND}",
        "version": _VERSION,
        **identity,
    }
    fields["certificate"] = json.loads(certificate_file.as_text(saved.certificate))
    fields["components"] = {
        key: [lower, argument, proof, [filed.lower, filed.spans]]
        for key, (lower, argument, proof, filed) in saved.components.items()
    }
    fields["spool"] = saved.spool
    fields["checksum"] = _digest(fields)
    write_atomically(path, json.dumps(fields, separators=(",", ":")) + "\n", is_last=is_last)


def load(path: FilePath, identity: dict[str, str]) -> Saved | None:
    """What was saved, or None if there is no file yet, or an empty one."""
    name = os.fspath(path)
    try:
        data = Path(path).read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"{name}: cannot read the checkpoint: {error.strerror}") from None
    if not data:
        return None
    with errors_naming(name):
        fields = _checked(data, identity)
        certificate = certificate_file.contents(fields["certificate"])
    if fields["version"] < _VERSION:
        is_sound = certificate.claims and is_trusted(certificate.claims.argument, None)
        return Saved(certificate if is_sound else certificate._replace(claims=None), {}, None)
    components = {}
    for key, standing in fields["components"].items():
        lower, argument, proof, filed = _as_tuples(standing)
        components[key] = Standing(lower, argument, proof and OpenProof(*proof), Filed(*filed))
    return Saved(certificate, components, _as_tuples(fields["spool"]))


def _as_tuples(content: Any) -> Any:
    return tuple(map(_as_tuples, content)) if isinstance(content, list) else content


def _checked(data: bytes, identity: dict[str, str]) -> dict[str, Any]:
    advice = "Name another file, or delete this one to start afresh"
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is no checkpoint, or a damaged one ({error}). {advice}") from None
    version_of(fields, _KIND, _VERSION)
    if fields.pop("checksum", None) != _digest(fields):
        raise InputError(f"the checkpoint is damaged: its checksum does not match. {advice}")
    for key, other in (("graph", "another graph"), ("weights", "other weights")):
        if fields[key] != identity[key]:
            raise InputError(f"the checkpoint is for {other}. {advice}")
    return fields


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
