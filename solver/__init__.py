"""The forest complexity Λ(G) of a dependency graph, with certificates.

A *forest approximation* (φ, F) maps the vertices of G to the nodes of a forest F, so that the ends
of every edge land on one node or on adjacent ones. With w(B) the weight of the vertices on node B,

    λ(φ, F) = Σ over edges AB of F (w(A) + w(B))²  +  Σ over trees of F (least w in the tree)²

and Λ(G) is the least λ. `eliminate` solves the elimination complexity Γ(G), which is never larger.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._release import __version__ as __version__

if TYPE_CHECKING:
    from . import bounds, dependency, instances, plot
    from ._compare import Comparison, compare
    from ._engine.check import certify, check
    from ._engine.command import Command
    from ._engine.eliminate import eliminate
    from ._engine.proof_files import check_proof
    from ._engine.solve import lower_bound, solve
    from ._errors import InputError, InvalidCertificate
    from ._exact.models.export import write_model
    from ._input.read import read_graph
    from ._input.write import write_graph
    from ._model.certificates import Certificate, EliminationCertificate
    from ._model.results import EliminationResult, Progress, Result

__all__ = [
    "Certificate",
    "Command",
    "Comparison",
    "EliminationCertificate",
    "EliminationResult",
    "InputError",
    "InvalidCertificate",
    "Progress",
    "Result",
    "bounds",
    "certify",
    "check",
    "check_proof",
    "compare",
    "dependency",
    "eliminate",
    "instances",
    "lower_bound",
    "plot",
    "read_graph",
    "solve",
    "write_graph",
    "write_model",
]

# Names load on first use, so that importing the package costs no NumPy, numba or OR-Tools.
_HOMES = {
    "Certificate": "_model.certificates",
    "Command": "_engine.command",
    "Comparison": "_compare",
    "EliminationCertificate": "_model.certificates",
    "EliminationResult": "_model.results",
    "InputError": "_errors",
    "InvalidCertificate": "_errors",
    "Progress": "_model.results",
    "Result": "_model.results",
    "certify": "_engine.check",
    "check": "_engine.check",
    "check_proof": "_engine.proof_files",
    "compare": "_compare",
    "eliminate": "_engine.eliminate",
    "lower_bound": "_engine.solve",
    "read_graph": "_input.read",
    "solve": "_engine.solve",
    "write_graph": "_input.write",
    "write_model": "_exact.models.export",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    if name in __all__:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
