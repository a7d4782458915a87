"""What the rest of the package may use of the instances. It is no public interface."""

from forest_complexity._model.graph import LabelledGraph

from ._families import FAMILIES, SHIPPED, SUITES
from ._names import Name, as_pace, build, fingerprint, is_name, is_range, parse
from ._public import PublicGraph, read_public, recognise, write_public
from ._table import FOLDER, Entry, read_table, table_path, write_table
from ._update import Change, enter_certificate, enter_public, enter_public_lower_bound, enter_result

__all__ = [
    "FAMILIES",
    "FOLDER",
    "SHIPPED",
    "SUITES",
    "Change",
    "Entry",
    "Name",
    "PublicGraph",
    "as_pace",
    "build",
    "enter_certificate",
    "enter_public",
    "enter_public_lower_bound",
    "enter_result",
    "fingerprint",
    "is_name",
    "is_range",
    "labelled",
    "parse",
    "read_public",
    "read_table",
    "recognise",
    "table_path",
    "write_public",
    "write_table",
]


def labelled(name: str) -> LabelledGraph:
    """The instance as arrays, without the cost of a networkx graph."""
    return build(parse(name))
