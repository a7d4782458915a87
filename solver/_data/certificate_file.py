"""Certificates as JSON. docs/certificates.md states the format."""

import gc
import json
import math
import os
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError, InvalidCertificate, show
from .files import FilePath, write_atomically
from .graph import LabelledGraph
from .partition import Partition
from .weights import Number, Weights, vertex_weights

_FORMAT = "forest-complexity certificate"
_VERSION = 1

_MOST_BYTES = 500 * 10**6
_DEEPEST_LABEL = 32
_BLOCK = 2**20


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Millions of new lists would set off Python's cycle collector again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_collector_paused()
def save(path: FilePath, partition: Partition, value: Any, weights: Any) -> None:
    if weights is not None:
        weights = _validated(weights, partition.labels)
    fields = {
        "format": _FORMAT,
        "version": _VERSION,
        "value": _plain_value(value),
        "bags": _by_bag(plain_labels(partition.labels), partition),
        "forest": partition.edges.tolist(),
        "weights": None if weights is None else _by_bag(weights.tolist(), partition),
    }
    try:
        lines = [f'"{key}": {json.dumps(x, separators=(",", ":"))}' for key, x in fields.items()]
    except ValueError:
        raise InputError("cannot save an integer of thousands of digits") from None
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    _require_size(len(text))
    write_atomically(path, text)


@_collector_paused()
def load(path: FilePath) -> tuple[Partition, Number, Weights | None]:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a certificate is loaded from a path, not from {show(path)}")
    try:
        return _certificate(_parse(_read(Path(path))))
    except InputError as error:
        raise InputError(f"{os.fspath(path)}: {error}") from None


def plain_labels(labels: Sequence[Any]) -> Sequence[Hashable]:
    """The labels as Python's own integers, strings and tuples, which is all that a file holds."""
    kinds = set(map(type, labels))
    if kinds <= {int, str}:
        return labels
    if kinds <= {tuple, list} and set(map(type, chain.from_iterable(labels))) <= {int, str}:
        return list(map(tuple, labels))
    return [_plain(label, label, _DEEPEST_LABEL) for label in labels]


def _plain(part: Any, label: Any, room: int) -> Hashable:
    if isinstance(part, str):
        return str.__str__(part)
    if isinstance(part, Integral) and not isinstance(part, bool | np.timedelta64):
        return int(part)
    if not isinstance(part, tuple | list):
        raise InputError(
            f"a certificate file cannot hold the label {show(label)}: it takes integers, strings "
            f"and tuples of them, not {type(part).__name__}"
        )
    if not room:
        raise InputError(f"the label {show(label)} is nested more than {_DEEPEST_LABEL} deep")
    return tuple(_plain(inner, label, room - 1) for inner in part)


def _plain_value(value: Any) -> Number:
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    raise InputError(f"the value λ must be a finite number, not {show(value)}")


def _validated(weights: Any, labels: Sequence[Hashable]) -> Weights:
    return vertex_weights(LabelledGraph.from_links(labels, [], []), weights)


def _by_bag(items: Sequence[Any], partition: Partition) -> list[list[Any]]:
    ordered = [items[i] for i in np.argsort(partition.bags, kind="stable").tolist()]
    ends = np.bincount(partition.bags, minlength=len(partition.nodes)).cumsum().tolist()
    return [ordered[first:last] for first, last in pairwise([0, *ends])]


def _require_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise InputError(f"a certificate file may be at most {_MOST_BYTES // 10**6} MB")


def _read(path: Path) -> bytearray:
    """Read in blocks, as a pipe does not tell its size."""
    data = bytearray()
    try:
        with path.open("rb") as file:
            _require_size(os.fstat(file.fileno()).st_size)
            while block := file.read(_BLOCK):
                if not data and b"{" not in block:
                    raise InputError("not a certificate: it does not hold a JSON object")
                data += block
                _require_size(len(data))
    except OSError as error:
        raise InputError(f"cannot read the certificate: {error.strerror or error}") from None
    if not data:
        raise InputError("not a certificate: the file is empty")
    return data


def _parse(data: bytearray) -> Any:
    try:
        return json.loads(data, object_pairs_hook=_object)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        cause = f"the JSON is damaged or cut short at {place} ({error.msg})"
    except UnicodeDecodeError as error:
        cause = f"byte {error.start + 1} is not {error.encoding} text"
    except RecursionError:
        cause = "the JSON is nested too deeply"
    except ValueError:
        cause = "it has an integer of thousands of digits"
    raise InputError(f"cannot read the certificate: {cause}")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON readers differ on a repeated key, so two checkers could see two certificates."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise InputError(f"the key {show(_repeated([key for key, _ in pairs]))} is there twice")
    return fields


def _repeated(items: Sequence[Hashable]) -> Hashable:
    return Counter(items).most_common(1)[0][0]


def _certificate(fields: Any) -> tuple[Partition, Number, Weights | None]:
    _require_header(fields)
    bags = _lists(fields, "bags")
    sizes = list(map(len, bags))
    labels = plain_labels(list(chain.from_iterable(bags)))
    # φ as a mapping would keep one of the two places in silence.
    if len(set(labels)) < len(labels):
        raise InvalidCertificate(f"vertex {show(_repeated(labels))} is in more than one place")
    nodes = range(len(bags))
    edges = _edges(_lists(fields, "forest"), nodes)
    partition = Partition(labels, np.repeat(np.arange(len(bags)), sizes), nodes, edges)
    weights = None if fields.get("weights") is None else _weights(fields, sizes, labels)
    return partition, _plain_value(fields["value"]), weights


def _require_header(fields: Any) -> None:
    if not isinstance(fields, dict) or fields.get("format") != _FORMAT:
        raise InputError(f'not a certificate: it has no "format": "{_FORMAT}"')
    version = fields.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f'"version" must be a whole number from 1 up, not {show(version)}')
    if version > _VERSION:
        raise InputError(
            f"the certificate has format version {show(version)}, and this release reads up to "
            f"{_VERSION}: upgrade forest-complexity"
        )
    for key in ("value", "bags", "forest"):
        if key not in fields:
            raise InputError(f'the certificate has no "{key}"')


def _lists(fields: dict[str, Any], key: str) -> list[list[Any]]:
    rows = fields[key]
    if not isinstance(rows, list):
        raise InputError(f'"{key}" must be a list of lists, not {show(rows)}')
    for i, row in enumerate(rows):
        if not isinstance(row, list):
            raise InputError(f'entry {i} of "{key}" must be a list, not {show(row)}')
    return rows


def _edges(rows: list[list[Any]], nodes: range) -> NDArray[np.int64]:
    for row in rows:
        whole = len(row) == 2 and type(row[0]) is type(row[1]) is int
        if not (whole and row[0] in nodes and row[1] in nodes):
            raise InputError(
                f"the forest edge {show(row)} must be two bag numbers, 0 to {len(nodes) - 1}"
            )
    edges = np.array(rows, np.int64).reshape(-1, 2)
    # F as a networkx graph would merge a repeated edge in silence.
    keys = np.sort(edges.min(axis=1) * len(nodes) + edges.max(axis=1))
    twice = keys[1:][keys[1:] == keys[:-1]]
    if len(twice):
        a, b = divmod(int(twice[0]), len(nodes))
        raise InvalidCertificate(f"the forest has a cycle: its edge from {a} to {b} is there twice")
    return edges


def _weights(fields: dict[str, Any], sizes: list[int], labels: Sequence[Hashable]) -> Weights:
    rows = _lists(fields, "weights")
    if list(map(len, rows)) != sizes:
        raise InputError('"weights" must have the shape of "bags": one number for each vertex')
    values = list(chain.from_iterable(rows))
    for label, value in zip(labels, values, strict=True):
        if type(value) not in (int, float):
            raise InputError(f"the weight of vertex {show(label)} is {show(value)}, not a number")
    # An array is validated much faster, but it would round huge integers.
    return _validated(np.array(values) if max(values, default=0) < 2**53 else values, labels)
