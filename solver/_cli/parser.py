"""The commands and their flags.

``--help`` and a mistyped flag must be answered at once, so this file imports nothing heavy. It only
names the function behind each command, whose module is loaded when that command is run.
"""

import argparse
import re
from contextlib import suppress
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any, NoReturn

from .._engine.options import METHODS
from .._errors import printable, show
from .._files.atomic import write_atomically
from .._files.outputs import require_kind
from .._release import __version__


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, printable(f"error: {message} (see {self.prog} --help)") + "\n")


class _CommandParser(Parser):
    """Lets flags stand between the other arguments, as in ``check GRAPH --json CERT``."""

    _is_parsing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        # The intermixed parser calls this method in its turn, and would drop a "--".
        if self._is_parsing or "--" in args:
            return super().parse_known_args(args, namespace)
        self._is_parsing = True
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._is_parsing = False


def build_parser() -> Parser:
    """What it parses has as ``run`` the name of the command's function, as ``module:function``."""
    parser = Parser(
        prog="forest-complexity",
        description="Solve the forest complexity of a dependency graph, check it, and use it.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True, parser_class=_CommandParser)
    for name, (add_flags, module) in _COMMANDS.items():
        about = add_flags.__doc__
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        command.set_defaults(run=f"{__package__}.{module}:run_{name}")
        add_flags(command)
    return parser


# The flags of each command. A function's docstring is the command's line of help.


def _solve(parser: Parser) -> None:
    """Find a forest approximation of small λ, check it, and bound Λ from below."""
    _add_graph(parser)
    _add_weights(parser)
    _add_solver_options(parser)
    _add_answer_options(parser, initial="a saved certificate, or a label and a bag a row,")
    parser.add_argument(
        "--proof", metavar="FILE", help="write a proof of the lower bound, which check verifies"
    )
    parser.add_argument(
        "--checkpoint", metavar="FILE", help="save the proof as it goes, and go on from that file"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="prove on this Dask cluster")


def _eliminate(parser: Parser) -> None:
    """Find an ordered partition of small value D, check it, and bound Γ from below."""
    _add_graph(parser)
    _add_weights(parser)
    _add_limits(parser, untimed="a fixed amount of work")
    _add_answer_options(parser, initial="a saved elimination or forest certificate")


def _check(parser: Parser) -> None:
    """Check a saved certificate, a partition or a proof against a graph."""
    _add_graph(parser)
    parser.add_argument(
        "certificate",
        metavar="CERT",
        nargs="?",
        help="a file saved by solve or eliminate, or one with a label and a bag a row",
    )
    parser.add_argument("--proof", metavar="FILE", help="a proof that solve --proof has written")
    _add_weights(parser, default="the certificate's own")
    parser.add_argument("--json", action="store_true", help="print the verdict as one JSON object")
    parser.add_argument(
        "--print-checker",
        action=_PrintChecker,
        nargs="?",
        metavar="FILE",
        help="print a checker of proofs that is one file and needs only Python, or write it here",
    )


def _info(parser: Parser) -> None:
    """Say what was understood of a graph: its format, size and columns, and what was merged."""
    _add_graph(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _convert(parser: Parser) -> None:
    """Write a graph as PACE, as a CSV of edges or as graph6, and say how it was read."""
    _add_graph(parser)
    parser.add_argument(
        "output", metavar="OUTPUT", help="a name that ends in .gr, .csv or .g6; - prints PACE"
    )
    parser.add_argument(
        "--weights",
        metavar="FILE",
        help="a label and a weight a row, to write to OUTPUT.weights in the PACE file's numbering",
    )


def _bound(parser: Parser) -> None:
    """Rank the tail bounds for a statistic of graph-dependent variables."""
    _add_graph(parser)
    add = parser.add_argument
    add(
        "--c",
        required=True,
        help="the most that one variable changes the statistic: a number, a number over n such as "
        "1/n for a mean, or a file with a label and a number a row",
    )
    add("--delta", type=float, default=0.05, help="the probability of failure (default: 0.05)")
    add(
        "--statistic",
        choices=["lipschitz", "sum"],
        default="lipschitz",
        help="sum for a sum or a mean, lipschitz for any other function (default: lipschitz)",
    )
    add("--sides", type=int, choices=[1, 2], default=1, help="2 for both tails (default: 1)")
    add(
        "--ceiling",
        type=float,
        metavar="X",
        help="the length of the statistic's range: a deviation this large is vacuous (default: Σc)",
    )
    _add_solver_options(parser)
    add("--result", metavar="CERT", help="a saved certificate, in place of a solve")
    add("-o", "--output", metavar="CERT", help="save the forest bound's certificate")
    add("--elimination-output", metavar="CERT", help="save the elimination bound's certificate")
    style = parser.add_mutually_exclusive_group()
    style.add_argument("--json", action="store_true", help="print the ranking as one JSON object")
    style.add_argument("--latex", action="store_true", help="print the tightest bound as LaTeX")


def _interval(parser: Parser) -> None:
    """Give a confidence interval from a table of data whose rows depend on each other."""
    # Before Python 3.14, argparse would take -1,1 for a flag.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    add = parser.add_argument
    add("data", metavar="DATA", help="a table with a header, or - for standard input")
    add("--value", required=True, metavar="COLUMN", help="the column of observed values")
    add(
        "--range",
        type=_limits,
        metavar="LOW,HIGH",
        help="the limits of each column of values, known beforehand; a quantile needs none",
    )
    add("--minus", metavar="COLUMN", help="subtract this column from the value, row by row")
    kind = parser.add_mutually_exclusive_group().add_argument
    kind("--over", metavar="COLUMN", help="divide by the mean of this column, as for a precision")
    kind("--quantile", type=float, metavar="Q", help="in place of the mean; 0.5 is the median")
    add("--by", metavar="COLUMN", help="an interval for each subgroup, and all hold at once")
    add("--fixed", action="store_const", const=True, help="no row is in its subgroup by chance")
    model = parser.add_mutually_exclusive_group().add_argument
    model(
        "--groups",
        action="extend",
        type=lambda text: [name.strip() for name in text.split(",")],
        metavar="A[,B]",
        help="rows depend on each other if they share an id in any of these columns",
    )
    model("--time", metavar="COLUMN", help="or if their times are at most twice --radius apart")
    model("--graph", metavar="FILE", help="or if they are at one vertex, or at neighbours")
    add(
        "--radius",
        type=_span,
        metavar="SPAN",
        help="how far a row reaches on each side of its time: 3d, 12h, or a number for numbers",
    )
    add("--id", metavar="COLUMN", help="the column that names each row's vertex of --graph")
    _add_reading(parser)
    add("--delta", type=float, default=0.05, help="the probability of failure (default: 0.05)")
    add("--json", action="store_true", help="print the result as one JSON object")


def _instances(parser: Parser) -> None:
    """List the built-in graphs, write them, or show and update their best known values."""
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="an instance, a suite, or a range such as wheel:5..9",
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--output",
        metavar="PATH",
        help="write an instance to a PACE file, or several to a folder; - prints one",
    )
    add("--best", metavar="CERT", help="write the certificate of its best known value")
    add("--public", action="store_true", help="list the public graphs that compare recognises")
    add("--update", action="store_true", help="solve, and enter in the table what is better")
    add("--submit", metavar="CERT", help="check a partition, and enter it if it is better")
    parser.add_argument("--by", metavar="TEXT", help="the credit for a submitted certificate")
    parser.add_argument(
        "--table", metavar="FOLDER", help="the table to update (default: the package's own)"
    )
    _add_solver_options(parser)


def _compare(parser: Parser) -> None:
    """Run methods over graphs, folders or suites, and tabulate their gaps."""
    add = parser.add_argument
    add(
        "graphs",
        nargs="*",
        metavar="GRAPH",
        help="a file, - for standard input, a folder, an instance, or a range such as wheel:5..9",
    )
    add("--suite", action="append", default=[], help="paper, small, medium or large; repeatable")
    _add_reading(parser)
    add(
        "--methods",
        "--method",
        action="append",
        metavar="M,M",
        help="ours, module:function or file.py:function (default: every heuristic, and auto)",
    )
    add(
        "--command",
        action="append",
        default=[],
        dest="commands",
        metavar="LINE",
        help='a program that reads a PACE graph and prints lines "vertex bag"; {seed}, '
        "{time_limit} and {weights} are filled in; repeatable",
    )
    add("--time-limit", type=float, metavar="SECONDS", help="for each row")
    add("--seed", type=int, default=0, metavar="N", help="of every random choice (default: 0)")
    add(
        "--seeds", type=_seed_list, metavar="N", help="run N seeds from --seed up, or a list: 1,5,9"
    )
    add("--workers", type=int, default=1, metavar="N", help="threads for each row (default: 1)")
    add("--memory-limit", type=byte_count, metavar="SIZE", help="for each row (default: 2GB)")
    reference = parser.add_mutually_exclusive_group().add_argument
    reference(
        "--reference",
        type=float,
        default=True,
        metavar="SECONDS",
        help="for finding each graph's optimum or a lower bound, where the rows have not proved "
        "one (default: a fixed amount of work, or 2 above 1,500 vertices)",
    )
    reference(
        "--no-reference",
        dest="reference",
        action="store_const",
        const=False,
        help="measure the methods only against each other and our tables",
    )
    add("--jobs", type=int, metavar="N", help="rows at once (default: as many as fill the cores)")
    add("--scheduler", metavar="ADDRESS", help="run the rows on this Dask cluster")
    add("--results", metavar="FILE", help="save each row here as it finishes, and resume from it")
    add("--certificates", metavar="FOLDER", help="save each row's certificate here")
    add("--output", metavar="FILE", help="also write the table: .txt, .csv, .json, .md or .tex")
    add("--by-graph", action="store_true", help="a line for each graph, a column for each method")
    styles = parser.add_mutually_exclusive_group()
    for style in ("csv", "json", "markdown", "latex"):
        styles.add_argument(
            f"--{style}", dest="style", action="store_const", const=style, help=f"print {style}"
        )


def _plot(parser: Parser) -> None:
    """Draw a graph beside its forest, the course of a solve, a comparison or tail bounds."""
    _add_graph(parser)
    add = parser.add_argument
    add("--output", required=True, metavar="FILE", help="the picture: .png, .svg or .pdf")
    add(
        "--kind",
        choices=["partition", "history", "methods", "profile", "tails"],
        default="partition",
        help="(default: partition); for methods and profile, GRAPH is the results file of compare",
    )
    add("--certificate", metavar="CERT", help="partition: draw this one, and do not solve")
    add(
        "--coordinates",
        metavar="FILE",
        help="partition: a label, x and y a row; a header such as lat,lon picks the columns",
    )
    add("--measure", choices=["value", "seconds"], help="profile: what to compare (default: value)")
    add("--c", type=float, help="tails: the bounded difference of each variable (default: 1/n)")
    add("--statistic", choices=["lipschitz", "sum"], help="tails (default: lipschitz)")
    _add_weights(parser)
    _add_solver_options(parser)


def _export(parser: Parser) -> None:
    """Write a mixed-integer linear program whose optimum is Λ, for another solver."""
    _add_graph(parser)
    _add_weights(parser)
    parser.add_argument(
        "-o", "--output", required=True, metavar="MODEL", help="a name that ends in .mps or .lp"
    )


# Each command's flags, and the module that has its function.
_COMMANDS = {
    "solve": (_solve, "solve"),
    "eliminate": (_eliminate, "solve"),
    "check": (_check, "check"),
    "info": (_info, "inputs"),
    "convert": (_convert, "inputs"),
    "bound": (_bound, "bound"),
    "interval": (_interval, "interval"),
    "instances": (_instances, "instances"),
    "compare": (_compare, "compare"),
    "plot": (_plot, "plot"),
    "export": (_export, "solve"),
}


# The flags that several commands share, and the kinds of value that flags take.


def _add_graph(parser: Parser) -> None:
    parser.add_argument(
        "graph",
        metavar="GRAPH",
        help="a file, - for standard input, or an instance such as karate or grid:6x6",
    )
    _add_reading(parser)


def _add_reading(parser: Parser) -> None:
    """The flags that say how to read a graph file."""
    parser.add_argument("--format", help="the file's format (default: its content decides)")
    parser.add_argument(
        "--columns",
        metavar="A,B",
        help="a table's columns for a vertex and its neighbours: names, or positions from 1",
    )
    first_row = parser.add_mutually_exclusive_group()
    first_row.add_argument(
        "--header", action="store_const", const=True, help="a table's first row names its columns"
    )
    first_row.add_argument(
        "--no-header",
        dest="header",
        action="store_const",
        const=False,
        help="a table's first row is data",
    )
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        help="of the text files, such as cp932 (default: UTF-8 or Windows-1252)",
    )


def _add_weights(parser: Parser, default: str = "1 each") -> None:
    parser.add_argument(
        "--weights", metavar="FILE", help=f"a label and a weight a row (default: {default})"
    )


def _add_solver_options(parser: Parser) -> None:
    parser.add_argument(
        "--method",
        default="auto",
        metavar="M",
        help=f"{', '.join(METHODS)}, or your own as module:function (default: auto)",
    )
    _add_limits(
        parser, untimed="an exact method runs to its proof, any other does a fixed amount of work"
    )
    parser.add_argument(
        "--memory-limit",
        type=byte_count,
        metavar="SIZE",
        help="for an exact method's table or model, such as 500MB (default: 2GB)",
    )


def _add_limits(parser: Parser, untimed: str) -> None:
    """``untimed`` says what the command does with no time limit."""
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help=f"(default: {untimed})")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="of every random choice (default: 0)"
    )
    parser.add_argument("--workers", type=int, metavar="N", help="threads (default: one a core)")


def _add_answer_options(parser: Parser, initial: str) -> None:
    parser.add_argument("--initial", metavar="CERT", help=f"{initial} to start from")
    parser.add_argument("-o", "--output", metavar="CERT", help="save the certificate, as JSON")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def byte_count(text: str) -> int:
    match = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) ?(?:([KMGT])(I?))?B?", text.strip().upper())
    if match is None:
        raise argparse.ArgumentTypeError(f"{show(text)} is not a size such as 500MB or 4GB")
    number, prefix, binary = match.groups()
    return int(float(number) * (1024 if binary else 1000) ** " KMGT".index(prefix or " "))


def _limits(text: str) -> tuple[float, float]:
    with suppress(ValueError):
        low, high = map(float, text.split(","))
        if -1e100 < low < high < 1e100:  # the bounds square the width
            return low, high
    raise argparse.ArgumentTypeError(f"{show(text)} is no range such as 0,1 or -2.5,2.5")


def _span(text: str) -> float | timedelta:
    """A lone m could be minutes or months, and a month has no fixed length."""
    match = re.fullmatch(r"(\d{0,15}\.?\d+) ?([a-z]*)", text.strip().lower())
    if match and not match[2]:
        return float(match[1])
    for unit in ("seconds", "minutes", "hours", "days", "weeks"):
        if match and match[2] != "m" and unit.startswith(match[2]):
            with suppress(OverflowError):
                return timedelta(**{unit: 2 * float(match[1])}) / 2  # twice it must fit too
    raise argparse.ArgumentTypeError(
        f"{show(text)} is no number, and no span such as 45s, 30min, 12h, 3d or 2w"
    )


def _seed_list(text: str) -> int | list[int]:
    try:
        return [int(x) for x in text.removesuffix(",").split(",")] if "," in text else int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{show(text)} is no count or list such as 1,5,9"
        ) from None


class _PrintChecker(argparse.Action):
    """Like ``--help``, it needs no other argument."""

    def __call__(self, parser: Any, namespace: Any, path: Any, option_string: Any = None) -> None:
        source = files("forest_complexity._proofs").joinpath("referee.py").read_text("utf-8")

        def loss(held: Path) -> str | None:
            return None if held.read_bytes() == source.encode() else "something else"

        if path in (None, "-"):
            print(source, end="", flush=True)
        else:  # PowerShell 5 would redirect it as UTF-16, which Python cannot run
            require_kind(path, "checker")
            write_atomically(path, source, loss)
        parser.exit()
