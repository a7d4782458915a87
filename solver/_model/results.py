"""What `solve` and `eliminate` return, and what they report on the way."""

from dataclasses import dataclass, field
from typing import ClassVar, Generic, NamedTuple, TypeVar

from .._files.printed import Facts
from .certificates import Certificate, EliminationCertificate
from .forest_checker import TOLERANCE
from .weights import Number

C = TypeVar("C")


class Progress(NamedTuple):
    """The best value and lower bound for the whole graph, some seconds into a solve."""

    seconds: float
    value: Number
    lower_bound: Number


@dataclass(frozen=True, repr=False, eq=False)
class ResultBase(Generic[C]):
    """The fields that `Result` describes. Neither of the two kinds passes as the other."""

    _titles: ClassVar[tuple[str, str]]  # of the value and the lower bound, in the summary

    value: Number
    lower_bound: Number
    lower_bound_argument: str
    optimal: bool
    method: str
    seconds: float
    vertices: int
    edges: int
    effective_sample_size: float
    interrupted: bool
    certificate: C
    history: tuple[Progress, ...] = field(default=())
    _checksum: int | None = field(default=None, kw_only=True)  # of the graph that was solved
    _found_by: str = field(default="", kw_only=True)  # the heuristics or stages behind the value

    @property
    def gap(self) -> float:
        """(value − lower bound) / value: the most that a longer run could gain."""
        return 0.0 if self.optimal else (self.value - self.lower_bound) / self.value

    def summary(self) -> str:
        """The result as a few lines of text."""
        return Facts(self._rows()).terminal(indent=23)

    def _rows(self) -> list[tuple[str, str]]:
        ending = ", interrupted" if self.interrupted else ""
        return [
            (self._titles[0], number_text(self.value)),
            (self._titles[1], f"{number_text(self.lower_bound)} ({self.lower_bound_argument})"),
            ("gap", f"{self.gap:.2%}"),
            ("proved optimal", "yes" if self.optimal else "no"),
            ("effective sample size", f"{self.effective_sample_size:.6g}"),
            ("method", f"{self.method}, {self.seconds:.2f} s{ending}"),
        ]

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(value={self.value}, lower_bound={self.lower_bound}, "
            f"optimal={self.optimal}, method={self.method!r}, seconds={self.seconds:.2f})"
        )

    def _repr_html_(self) -> str:
        return Facts(self._rows()).html()


@dataclass(frozen=True, repr=False, eq=False)
class Result(ResultBase[Certificate]):
    """A checked answer, with ``lower_bound ≤ Λ ≤ value``.

    Attributes
    ----------
    value : int or float
        λ of the certificate: an exact ``int`` for integer weights.
    lower_bound : int or float
        No forest approximation has a smaller λ.
    lower_bound_argument : str
        The arguments that prove the lower bound, the one with the largest part first.
    optimal : bool
        Whether ``value`` is proved to be Λ: to a relative 10⁻⁹ for real weights and above 2⁵³.
    method : str
        The method that was asked for, or the name of the function.
    seconds : float
        The time taken, without the one-off compile.
    vertices, edges : int
        The size of the graph, with loops and repeats dropped.
    effective_sample_size : float
        n²/λ, or (total weight)²/λ: so many independent variables give a mean the same bound.
    interrupted : bool
        Whether Ctrl-C ended the solve.
    certificate : Certificate
        (φ, F, λ).
    history : tuple of Progress
        The improvements, in order. The last entry is the result.
    proof_bound : int, float or None
        The lower bound that the written proof file shows, or None if there is no such file.
    """

    _titles = "λ", "lower bound"

    proof_bound: Number | None = None
    _proof_is_cut: bool = field(default=False, kw_only=True)  # short, by a full disk

    def _rows(self) -> list[tuple[str, str]]:
        *rows, size, method = super()._rows()
        if self.proof_bound is not None:
            rows.append(("proof", self._proof_in_words(self.proof_bound)))
        return [*rows, size, method]

    def _proof_in_words(self, shown: Number) -> str:
        verdict = "so λ is optimal" if is_tight(self.value, shown) else "which is less than λ"
        return f"the proof file shows Λ ≥ {number_text(shown)}, {verdict}"


@dataclass(frozen=True, repr=False, eq=False)
class EliminationResult(ResultBase[EliminationCertificate]):
    """A checked elimination, with ``lower_bound ≤ Γ ≤ value``.

    It has the attributes of a `Result`, but all are about Γ and not Λ: ``value`` is the D of the
    blocks, and ``certificate`` is an `EliminationCertificate`.
    """

    _titles = "elimination value D", "lower bound on Γ"


def is_tight(value: Number, lower: Number) -> bool:
    """Whether a lower bound reaches a value: exactly for integers that floats hold exactly."""
    return value - lower <= (0 if isinstance(value, int) and value < 2**53 else TOLERANCE * value)


def number_text(value: Number) -> str:
    return str(value) if isinstance(value, int) else f"{value:.12g}"
