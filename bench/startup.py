"""Time the package's start: python bench/startup.py [PART ...] [--beside PYTHON].

cold     whole processes with an empty cache and a full one, beside those of an interpreter
         that has another checkout installed
install  for each interpreter in --python, a wheel and then the git URL of what is committed, in
         a new environment outside the checkout, where it runs the README's examples
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

CHECKOUT = Path(__file__).resolve().parent.parent
KARATE = 542
SOLVE = "-m", "forest_complexity", "solve"
BOUND = (
    "import networkx as nx; from forest_complexity import bounds; "
    "print(bounds.forest(nx.karate_club_graph(), 1))"
)
# Python's arguments, and what it must print. The last two are too hard for the interpreter.
FIRST_RUNS = {
    "solve karate": ((*SOLVE, "karate"), str(KARATE)),
    "bounds.forest": (("-c", BOUND), str(KARATE)),
    "solve grid:6x6": ((*SOLVE, "grid:6x6"), "search"),
    "solve grid:30x30": ((*SOLVE, "grid:30x30"), "900 vertices"),
}
WARM_RUNS = 3
# A locator that finds no folder for any source file.
NO_CACHE = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}


def seconds(*command: str | Path, **environment: str) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return time.perf_counter() - started


def cold_and_warm(python: str, arguments: tuple[str, ...], printed: str) -> tuple[float, float]:
    """The seconds of a whole process with an empty cache, and then with what it has left there."""
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        for _ in range(1 + WARM_RUNS):
            started = time.perf_counter()
            done = subprocess.run(
                [python, *arguments], check=True, capture_output=True, cwd=folder, env=environment
            )
            figures.append(time.perf_counter() - started)
            assert printed.encode() in done.stdout
    return figures[0], median(figures[1:])


def compare_starts(other: str | None) -> None:
    for name, (arguments, printed) in FIRST_RUNS.items():
        ours = cold_and_warm(sys.executable, arguments, printed)
        line = f"{name:22}cold {ours[0]:5.1f} s, warm {ours[1]:4.1f} s"
        if other:
            theirs = cold_and_warm(other, arguments, printed)
            line += f"; beside {theirs[0]:5.1f} s and {theirs[1]:4.1f} s"
            line += f", ratios {ours[0] / theirs[0]:.2f} and {ours[1] / theirs[1]:.2f}"
        print(line, flush=True)
    uncached = seconds(sys.executable, *SOLVE, "karate", **NO_CACHE)
    print(f"solve karate with no cache folder: {uncached:.1f} s")


def run_readme(python: Path) -> None:
    """Its commands must end in the karate club's Λ, and its program print what it says."""
    page, shown = (CHECKOUT / "README.md").read_text("utf-8"), b""
    for line in re.findall(r"(?m)^(?:forest-complexity|python) .*", page):
        program, *words = shlex.split(line, comments=True)
        alone = ["-IS"] if program == "python" else []  # the checker needs no package
        shown = subprocess.check_output([python.with_name(program), *alone, *words])
    assert shown.decode().splitlines()[-1] == f"Λ = {KARATE}"
    (code,) = re.findall(r"(?ms)^```python\n(.*?)^```", page)
    assert code.endswith("# " + subprocess.check_output([python, "-c", code], text=True))


def try_out(python: Path) -> None:
    command = python.with_name("forest-complexity")
    assert next(python.parent.parent.glob("lib/*/site-packages/forest_complexity/py.typed"))
    for cached in python.parent.parent.glob("lib/*/site-packages/forest_complexity/**/*.nb[ic]"):
        cached.unlink()  # pip leaves them behind
    first = seconds(command, "solve", "karate", "--output", "karate.json")
    later = [seconds(command, "solve", name) for name in ("karate", "grid:8x8", "delaunay:200")]
    seconds(command, "check", "karate", "karate.json")
    run_readme(python)
    seconds(command, "eliminate", "karate", "--output", "blocks.json")
    seconds(command, "check", "karate", "blocks.json")
    seconds(command, "bound", "karate", "--c", "1/n", "--delta", "0.05")
    print(f"  first solve {first:.1f} s, later ones {min(later):.1f} to {max(later):.1f} s")
    networkx, package, usage = (
        median(seconds(*line) for _ in range(7))
        for line in (
            (python, "-c", "import networkx"),
            (python, "-c", "import forest_complexity"),
            (command, "--help"),
        )
    )
    print(f"  import {package / networkx:.2f} and --help {usage / networkx:.2f} of import networkx")


def install(interpreters: list[str]) -> None:
    for interpreter in interpreters:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            seconds(interpreter, "-m", "venv", "venv")
            python = Path(folder, "venv", "bin", "python")
            pip = (python, "-m", "pip")
            url = f"git+{CHECKOUT.as_uri()}"
            seconds(*pip, "wheel", "--no-deps", url)
            for kind, source in (("wheel", next(Path().glob("*.whl"))), ("git URL", url)):
                seconds(*pip, "install", source)
                print(f"{subprocess.getoutput(f'{python} -V')}, {kind}", flush=True)
                try_out(python)
                seconds(*pip, "uninstall", "--yes", "forest-complexity")
            os.chdir(CHECKOUT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help="cold, install")
    parser.add_argument("--beside", type=os.path.abspath, metavar="PYTHON", help="for cold")
    parser.add_argument("--python", nargs="+", default=[sys.executable], help="for install")
    arguments = parser.parse_args()
    parts = {
        "cold": lambda: compare_starts(arguments.beside),
        "install": lambda: install(arguments.python),
    }
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()}")
    for name in arguments.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
