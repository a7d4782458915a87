"""One file for each inequality: its statement, when it applies, its witness and its public call."""

from importlib import import_module

from .._call import Theorem

# The files that end in a `Theorem`. A ranking makes its bounds in this order, so that each search
# starts from those before it. Among equal bounds the earlier is ranked first.
TABLE = [
    "hoeffding",
    "mcdiarmid",
    "m_dependent",
    "janson",
    "sums",
    "tree",
    "forest",
    "elimination",
    "sources",
]


def theorems() -> dict[str, Theorem]:
    return {name: import_module(f".{name}", __name__).THEOREM for name in TABLE}
