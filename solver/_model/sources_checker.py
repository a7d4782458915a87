"""The value of blocks of sources, from the definition. It imports no optimiser and no kernel."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InvalidCertificate, show
from .graph import LabelledGraph
from .weights import Number, Weights

Listing = tuple[Sequence[Hashable], Any]  # sources, and a Boolean matrix of them by the variables


class Model(ABC):
    """What the checker needs of a `dependency.Sources`."""

    _variables: LabelledGraph  # it has their labels and attributes, and no edges

    @property
    @abstractmethod
    def _labelled_graph(self) -> LabelledGraph: ...

    @abstractmethod
    def _sources(self, cuts: Any = None, order: Any = None) -> Listing:
        """Its named sources, or the parts into which these cuts or this order divide space."""


def evaluate_blocks(model: Model, blocks: Any, cuts: Any, order: Any, weights: Weights) -> Number:
    """Σ over blocks of the squared weight of their readers, after checking the blocks."""
    if not (_lists(type(blocks)) and all(map(_lists, set(map(type, blocks))))):
        raise InvalidCertificate(f"the blocks must be a list of lists, not {show(blocks)}")
    names, readers = _sources(model, cuts, order)
    block_of = _places(blocks, names, "source", "blocks")
    sources, variables = readers.nonzero()
    if (block_of[sources] < 0).any():
        missing = names[sources[block_of[sources].argmin()]]
        raise InvalidCertificate(f"the source {show(missing)} is read, but is in no block")
    n = max(len(weights), 1)
    reads = np.sort(block_of[sources] * n + variables)
    reads = reads[np.diff(reads, prepend=-1) > 0]
    loads = np.zeros(len(blocks), weights.dtype)
    np.add.at(loads, reads // n, weights[reads % n])
    # A variable's own noise joins a block that it reads. If it reads none, that is one more block.
    alone = np.bincount(variables, minlength=len(weights)) == 0
    squares = (load * load for load in [*loads.tolist(), *weights[alone].tolist()])
    return math.fsum(squares) if weights.dtype.kind == "f" else sum(squares)


def _lists(kind: type) -> bool:
    """Whether values of this type list things. A string is one name."""
    return issubclass(kind, Collection) and not issubclass(kind, str | bytes)


def _sources(model: Model, cuts: Any, order: Any) -> Listing:
    if cuts is not None and order is not None:
        raise InvalidCertificate("a certificate parts space by cuts or by an order, not by both")
    if cuts is not None:
        return model._sources(cuts=_as_cuts(cuts))
    if order is not None:
        if not _lists(type(order)):
            raise InvalidCertificate(f"the order must be a list of variables, not {show(order)}")
        labels = model._variables.labels
        places = _places([[label] for label in order], labels, "variable", "order")
        if (places < 0).any():
            missing = labels[int(places.argmin())]
            raise InvalidCertificate(f"the variable {show(missing)} is missing from the order")
        return model._sources(order=np.argsort(places))
    return model._sources()


def _places(lists: Any, names: Sequence[Hashable], what: str, where: str) -> NDArray[np.int64]:
    """The list that each name is in, or −1."""
    number = {name: i for i, name in enumerate(names)}
    places = [-1] * len(names)
    for place, members in enumerate(lists):
        for name in members:
            try:
                own = number[name]
            except (KeyError, TypeError):
                raise InvalidCertificate(
                    f"unknown {what} {show(name)}: it is in the {where} but not in the model"
                ) from None
            if places[own] >= 0:
                raise InvalidCertificate(f"the {what} {show(name)} is in more than one place")
            places[own] = place
    return np.array(places, np.int64)


def _as_cuts(cuts: Any) -> tuple[NDArray[Any], ...]:
    rule = "each cut must be a tile's number, an axis and a position"
    try:
        table = np.array(cuts, np.float64).reshape(len(cuts), 3)
    except (TypeError, ValueError, OverflowError):
        raise InvalidCertificate(rule) from None
    numbers = table[:, :2]
    bad = ~((np.abs(numbers) < 2**53) & (numbers == np.floor(numbers))).all(axis=1)
    if bad.any():
        raise InvalidCertificate(f"{rule}, and cut {int(bad.argmax())} is not")
    return table[:, 0].astype(np.int64), table[:, 1].astype(np.int64), table[:, 2]
