"""What a bound says: the form of a statement, phrases that theorems share, and their notation.

Sentences are written once, with Unicode mathematics between dollar signs and braces for grouping,
and are then shown as text or as LaTeX. They are all our own: no label or file name of the user's
reaches them.
"""

import re
from collections.abc import Iterable
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from typing import NamedTuple


class Statement(NamedTuple):
    theorem: str
    source: str
    quantity: str
    formula: str
    hypotheses: tuple[str, ...]  # the first says how the variables may depend on each other


PAPER = (
    "Zhang, Liu, Wang and Wang, McDiarmid-Type Inequalities for Graph-Dependent Variables and "
    "Stability Bounds (2019)"
)
MCDIARMID = "McDiarmid, On the method of bounded differences (1989)"
OUR_PROOFS = "as in docs/appendix/bounds-proofs.md of forest-complexity"
HOLDER = f"Hölder's inequality and Hoeffding's lemma, {OUR_PROOFS}"

CENTRED = "$f(X) − E f(X)$"
CENTRED_SUM = "the sum of the variables, less its mean"
SUPREMUM = "the supremum over the class of risk less training error"

INDEPENDENT = "The $n$ variables are independent."
GRAPH = "Any two sets of variables with no edge of the graph between them are independent."
SOURCES = (
    "Each variable is a function of the sources that it reads and of noise of its own, and all of "
    "these are mutually independent. This is stronger than having a dependency graph."
)
SEQUENCE = "For each $i$, the variables up to $i$ are independent of those after $i + m$."
FIELD = (
    "Each variable is a function of its own part of a Gaussian field and of noise of its own, and "
    "the absolute correlations of the field are at most those of the model."
)
INFLUENCES = (
    "Changing variable $j$ moves the law of variable $i$ by at most $B(i, j)$ in total variation. "
    "That is its law given all the earlier variables, for all their values, even those that cannot "
    "occur together. If the states are finite and all outcomes are possible, it may instead be its "
    "law given all the others."
)
EQUATIONS = "Each variable has an equation $X_i = F_i(X, ε_i)$, and the $ε_i$ are independent."
DIFFERENCES = (
    "Changing variable $i$ changes $f$ by at most $c_i$, for all values in the variables' ranges, "
    "even those that cannot occur together."
)
INTERVALS = "Variable $i$ lies in a fixed interval of length $c_i$."
LOSS = "The loss of every function in the class lies in $[a, b]$."
RISK = "All points have one distribution, and risk is the mean loss on an independent point of it."


def resting_on(statement: Statement, other: Statement) -> Statement:
    """A statement about a dependency graph, with the other's hypothesis on dependence instead."""
    if other.hypotheses[0] == GRAPH:
        return statement
    return statement._replace(
        source=statement.source.replace(HOLDER, other.source),
        hypotheses=(other.hypotheses[0], *statement.hypotheses[1:]),
    )


Value = int | float | Fraction

DIGITS = 6

_MACROS = {
    "α": "alpha",
    "β": "beta",
    "γ": "gamma",
    "δ": "delta",
    "κ": "kappa",
    "λ": "lambda",
    "ρ": "rho",
    "σ": "sigma",
    "ε": "varepsilon",
    "χ": "chi",
    "Γ": "Gamma",
    "Λ": "Lambda",
    "Δ": "Delta",
    "Σ": "sum",
    "√": "sqrt",
    "·": "cdot",
    "≤": "le",
    "≥": "ge",
    "…": "dots",
    "‖": "Vert",
    "∞": "infty",
}
_SYMBOLS = str.maketrans(
    {symbol: f"\\{macro} " for symbol, macro in _MACROS.items()} | {"²": "^2", "−": "-"}
)


def as_text(sentence: str) -> str:
    return sentence.translate(str.maketrans("{}", "()", "$"))


def as_latex(sentence: str) -> str:
    """ASCII that needs no package."""
    sentence = sentence.replace("ö", r"\"o")
    return re.sub(r"\$.*?\$", lambda match: _mathematics(match[0]), sentence)


def as_latex_list(rows: Iterable[tuple[str, str]]) -> str:
    """Each row is a heading and a sentence. A row with no heading continues the one before."""
    items = (
        f"\\item[{name.capitalize()}] {as_latex(text)}" if name else as_latex(text)
        for name, text in rows
    )
    return "\n".join([r"\begin{description}", *items, r"\end{description}"])


def _mathematics(formula: str) -> str:
    formula = re.sub(r"\b(exp|ln|min|max|deg)\b", r"\\\1", formula)
    formula = re.sub(r"\b([EP])\b", r"\\mathbf{\1}", formula)
    formula = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", formula)
    return formula.translate(_SYMBOLS)


def figure(value: Value, digits: int = DIGITS, rounding: str = ROUND_CEILING) -> str:
    """A few digits, rounded up so that a quoted inequality still holds. Exact values stay exact."""
    if isinstance(value, int) or (isinstance(value, Fraction) and value.denominator < 1000):
        return str(value)
    # Going through 14 digits first keeps the noise in a float's last bits from being rounded up.
    clean = Decimal(f"{float(value):.{max(digits, 14)}g}")
    return f"{float(Context(prec=digits, rounding=rounding).plus(clean)):.{digits}g}"
