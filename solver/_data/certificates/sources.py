"""The certificate of a bound by sources. docs/appendix/certificates.md states its format."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from .. import envelope, outputs
from ..align import in_order
from ..checker import require_value
from ..errors import InputError, show
from ..files import FilePath
from ..scalars import is_number
from ..sources_checker import Model, evaluate_blocks
from ..weights import Number, Weights, vertex_weights
from . import file
from .file import plain_labels

KIND, _VERSION = "sources certificate", 1


@dataclass(repr=False)
class SourceBlocks:
    """A model's sources parted into blocks. Making or loading one proves nothing: `check` does.

    Attributes
    ----------
    blocks : list of lists
        The sources of each block.
    value : int or float
        The sum over the blocks of the squared weight of their readers.
    weights : mapping or None
        The weight of each variable, or None if all are 1.
    cuts, order : list or None
        For discs and regions, one of these parts space into sources. A cut is a tile's number, an
        axis and a position, and the sources are tiles. An order lists the variables, and the source
        named after a variable is what its region adds to those before it.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> model = dependency.shared_sources([["a"], ["a", "b"], ["c"]], sources=True)
    >>> SourceBlocks([["a", "b"], ["c"]], 5).check(model)
    5
    """

    blocks: list[list[Hashable]]
    value: Number
    weights: Mapping[Any, Number] | None = None
    cuts: list[tuple[int, int, float]] | None = None
    order: list[Hashable] | None = None

    def __repr__(self) -> str:
        sources, blocks = sum(map(len, self.blocks)), len(self.blocks)
        return f"SourceBlocks(value={self.value}, sources={sources}, blocks={blocks})"

    def check(self, model: Any, weights: Any = None) -> Number:
        """The same as ``check(model, certificate, weights)``: it returns the checked value."""
        if not isinstance(model, Model):
            raise InputError(
                "blocks of sources are checked against a Sources, and not only its graph: give the "
                "builder sources=True"
            )
        amounts = vertex_weights(model._variables, self.weights if weights is None else weights)
        value = evaluate_blocks(model, self.blocks, self.cuts, self.order, amounts)
        require_value(self.value, value, "value", "blocks")
        return value

    def save(self, path: FilePath) -> None:
        """Write versioned JSON, atomically. Names must be integers, strings or tuples of them.

        A better certificate in the file, or one for another problem, is moved to ``NAME.old``.
        Another kind of our files is refused.
        """
        fields = {
            "value": self.value,
            "blocks": [plain_labels(block) for block in self.blocks],
            "cuts": self.cuts,
            "order": None if self.order is None else plain_labels(self.order),
            "weights": None,
        }
        if self.weights is not None:
            labels = plain_labels(list(self.weights))
            fields["weights"] = list(zip(labels, self.weights.values(), strict=True))
        outputs.require_kind(path, KIND)
        loss = partial(file.loss_by_worth, _worth(self), lambda held: _worth(from_fields(held)))
        outputs.write(path, envelope.as_text(KIND, _VERSION, fields), KIND, loss)

    @staticmethod
    def load(path: FilePath) -> "SourceBlocks":
        """Read a file that `save` wrote. A damaged one raises `InputError`."""
        return file.load(path, from_fields)


def _worth(certificate: SourceBlocks) -> file.Worth:
    sources = {source for block in certificate.blocks for source in plain_labels(block)}
    return file.Worth((sources, certificate.weights), certificate.value)


def priced(model: Model, given: SourceBlocks, weights: Weights | None) -> SourceBlocks:
    """The same blocks, checked, with their value for these weights. Their own is never believed."""
    amounts = vertex_weights(model._variables, in_order(model._variables, weights))
    value = evaluate_blocks(model, given.blocks, given.cuts, given.order, amounts)
    pairs = zip(model._variables.labels, amounts.tolist(), strict=True)
    return replace(given, value=value, weights=None if weights is None else dict(pairs))


def from_fields(fields: Any) -> SourceBlocks:
    envelope.version_of(fields, KIND, _VERSION)
    if not is_number(fields.get("value")):
        raise InputError(f'"value" must be a number, not {show(fields.get("value"))}')
    blocks = [list(plain_labels(block)) for block in envelope.lists(fields, "blocks")]
    certificate = SourceBlocks(blocks, fields["value"])
    if fields.get("cuts") is not None:
        certificate.cuts = list(map(tuple, envelope.lists(fields, "cuts", 3)))
    if (order := fields.get("order")) is not None:
        if not isinstance(order, list):
            raise InputError(f'"order" must be a list, not {show(order)}')
        certificate.order = list(plain_labels(order))
    if fields.get("weights") is not None:
        rows = envelope.lists(fields, "weights", 2)
        pairs = zip(plain_labels([x for x, _ in rows]), [w for _, w in rows], strict=True)
        certificate.weights = envelope.mapping(list(pairs))
    return certificate
