"""Forests and eliminations as JSON. docs/appendix/certificates.md states the formats."""

import math
import os
import sys
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, InvalidCertificate, show
from .._files import envelope, outputs
from .._files.atomic import FilePath
from .door import Rows, as_float, is_number
from .forest_checker import TOLERANCE
from .graph import LabelledGraph, Ordering, Partition, collector_paused, grouped
from .weights import Number, Weights, vertex_weights

T = TypeVar("T")

FOREST, ELIMINATION = "certificate", "elimination certificate"
_VERSION = 1  # of both formats

_DEEPEST_LABEL = 32


class Claims(NamedTuple):
    """What the run that made a certificate says beyond it. No checker can confirm this."""

    lower_bound: Number
    argument: str
    version: str

    def is_above(self, value: Number) -> bool:
        """Whether a checked value shows the lower bound to be false."""
        return self.lower_bound > value * (1 if isinstance(value, int) else 1 + TOLERANCE)


class Contents(NamedTuple):
    answer: Partition | Ordering
    value: Number
    weights: Any  # an array once loaded, and anything that `solve` takes when saved
    claims: Claims | None


class Worth(NamedTuple):
    """What decides whether one certificate may replace another of its kind."""

    problem: Any  # as much of it as a file tells
    value: Number
    lower_bound: Number = 0


def save(path: FilePath, contents: Contents) -> None:
    kind = FOREST if isinstance(contents.answer, Partition) else ELIMINATION
    outputs.require_kind(path, kind)
    outputs.write(path, as_text(contents), kind, partial(loss, contents))


def loss(new: Contents, path: Path) -> str | None:
    """What would be lost if this took the place of the certificate in the file."""
    return loss_by_worth(_worth(new), lambda fields: _worth(contents(fields)), path)


def loss_by_worth(new: Worth, worth_of: Callable[[Any], Worth], path: Path) -> str | None:
    try:
        held = load(path, worth_of)
    except (InputError, InvalidCertificate, MemoryError):
        return "a certificate that cannot be read"  # a later release may have written it
    if held.problem != new.problem:
        return "a certificate for another problem"
    if held.value < new.value:
        return f"a better certificate (value {held.value})"
    if held.lower_bound > new.lower_bound:
        return f"a certificate that claims a higher lower bound ({held.lower_bound})"
    return None


def _worth(contents: Contents) -> Worth:
    answer, value, weights, claims = contents
    amounts = _validated(weights, answer.labels).tolist()
    problem = dict(zip(plain_labels(answer.labels), amounts, strict=True))
    return Worth(problem, value, claims.lower_bound if claims else 0)


@collector_paused()
def as_text(contents: Contents) -> str:
    answer, value, weights, claims = contents
    if isinstance(answer, Partition):
        kind, numbers, size = FOREST, answer.bags, len(answer.nodes)
    else:
        kind, numbers, size = ELIMINATION, answer.blocks, answer.size
    if weights is not None:
        weights = grouped(_validated(weights, answer.labels).tolist(), numbers, size)
    groups = grouped(plain_labels(answer.labels), numbers, size)
    fields: dict[str, Any] = {"value": _plain_value(value)}
    if isinstance(answer, Partition):
        fields |= {"bags": groups, "forest": answer.edges.tolist(), "weights": weights}
    else:
        fields |= {"blocks": groups, "weights": weights}
    if claims is not None:
        fields["claims"] = claims._asdict()
    return envelope.as_text(kind, _VERSION, fields)


def load(path: FilePath, reader: Callable[[Any], T]) -> T:
    """``reader`` makes something of the parsed JSON."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a certificate is loaded from a path, not from {show(path)}")
    with envelope.errors_naming(os.fspath(path)):
        data = envelope.read(path)
    return from_bytes(data, os.fspath(path), reader)


def from_bytes(data: bytes | bytearray, name: str, reader: Callable[[Any], T]) -> T:
    """The same for a file that has been read. ``name`` is what errors call it."""
    with collector_paused(), envelope.errors_naming(name):
        return reader(envelope.parse(data))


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
    if is_number(value) and abs(as_float(value)) < sys.float_info.max:
        return as_float(value)
    raise InputError(f"the value must be a finite number, not {show(value)}")


def _validated(weights: Any, labels: Sequence[Hashable]) -> Weights:
    """An array is in the order of the labels."""
    rows = Rows([weights], labels) if isinstance(weights, np.ndarray) else weights
    return vertex_weights(LabelledGraph.from_links(labels, [], []), rows)


def contents(fields: Any) -> Contents:
    kind = ELIMINATION if envelope.kind_of(fields) == ELIMINATION else FOREST
    envelope.version_of(fields, kind, _VERSION)
    key = "bags" if kind == FOREST else "blocks"
    for needed in ("value", "bags", "forest") if kind == FOREST else ("value", "blocks"):
        if needed not in fields:
            raise InputError(f'the certificate has no "{needed}"')
    groups = envelope.lists(fields, key)
    sizes = list(map(len, groups))
    labels = plain_labels(list(chain.from_iterable(groups)))
    # φ or the weights as a mapping would keep one of the two places in silence.
    if len(set(labels)) < len(labels):
        twice = envelope.repeated(labels)
        raise InvalidCertificate(f"vertex {show(twice)} is in more than one place")
    numbers, nodes = np.repeat(np.arange(len(groups)), sizes), range(len(groups))
    answer: Partition | Ordering = Ordering(labels, numbers, len(groups))
    if key == "bags":
        answer = Partition(labels, numbers, nodes, _edges(envelope.lists(fields, "forest"), nodes))
    weights = None if fields.get("weights") is None else _weights(fields, key, labels)
    return Contents(answer, _plain_value(fields["value"]), weights, _claims(fields.get("claims")))


def _claims(entry: Any) -> Claims | None:
    """Anything else under that key is someone's own note, as a file may have any other keys."""
    match entry:
        case {"lower_bound": int() | float() as lower, "argument": str(why), "version": str(by)}:
            if not isinstance(lower, bool) and 0 <= lower < math.inf:
                return Claims(lower, why, by)
    return None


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


def _weights(fields: dict[str, Any], key: str, labels: Sequence[Hashable]) -> Weights:
    rows = envelope.lists(fields, "weights")
    if list(map(len, rows)) != list(map(len, fields[key])):
        raise InputError(f'"weights" must have the shape of "{key}": one number for each vertex')
    values = list(chain.from_iterable(rows))
    for label, value in zip(labels, values, strict=True):
        if type(value) not in (int, float):
            raise InputError(f"the weight of vertex {show(label)} is {show(value)}, not a number")
    # An array is validated much faster, but it would round huge integers.
    array = np.array(values, None if max(values, default=0) < 2**53 else object)
    return _validated(array, labels)
