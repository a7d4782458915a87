"""The folder in which each row's certificate is kept."""

import hashlib
import logging
import os
import re
from pathlib import Path

from forest_complexity._data.align import in_order
from forest_complexity._data.certificates.forest import packed
from forest_complexity._data.errors import InputError, InvalidCertificate, show
from forest_complexity._data.files import FilePath, require_writable
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._data.weights import Weights
from forest_complexity._engine.check import check

from .rows import Row
from .task import Answer

_log = logging.getLogger("forest_complexity")
_LONGEST_PART = 60  # characters of a graph's or a method's name in a file's


class Evidence:
    def __init__(self, folder: FilePath) -> None:
        if not isinstance(folder, str | os.PathLike) or not os.fspath(folder):
            raise InputError(f"certificates must be the name of a folder, not {show(folder)}")
        self._folder = Path(folder)
        self.lacks_files = False
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"cannot keep certificates in {folder}: {cause}") from None
        require_writable(self._folder / "certificate.json")

    def save(self, answer: Answer, graph: LabelledGraph, weights: Weights | None) -> Row:
        """Write the certificate with the user's labels, and return the row with the file's name."""
        row = answer.row
        if answer.partition is None or row.value is None:
            return row
        partition, name = answer.partition._replace(labels=graph.labels), _file_name(row)
        try:
            packed(partition, row.value, weights, answer.claims).save(self._folder / name)
        except InputError as error:
            self.lacks_files = True
            _log.warning(
                "No certificate for %s on %s: %s", *map(show, (row.method, row.graph)), error
            )
            return row
        return row._replace(certificate=name)

    def backs(self, row: Row, graph: LabelledGraph, weights: Weights | None) -> bool:
        """Whether a saved row's certificate is here, and holds."""
        if row.certificate != _file_name(row):
            return False
        try:
            value = check(graph, self._folder / row.certificate, in_order(graph, weights))
            return value == row.value
        except (InputError, InvalidCertificate):
            return False


def _file_name(row: Row) -> str:
    """Plain on every system. The hash keeps rows apart, even where case does not count."""
    graph, method = (
        "-".join(re.findall("[A-Za-z0-9]+", name))[-_LONGEST_PART:].lstrip("-") or "x"
        for name in (row.graph, row.method)
    )
    digest = hashlib.sha256(ascii(row.request()).encode()).hexdigest()[:12]
    return f"{graph}_{method}_{str(row.seed)[-_LONGEST_PART:]}_{digest}.json"
