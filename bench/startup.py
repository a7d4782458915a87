"""Install the package afresh, and time its start: python bench/startup.py [PYTHON ...].

For each interpreter it installs a wheel and then the checkout's git URL into a new environment
outside the checkout, and solves, checks and bounds there.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

CHECKOUT = Path(__file__).resolve().parent.parent
# A locator that finds no folder for any source file.
NO_CACHE = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}


def seconds(*command: str | Path, **environment: str) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return time.perf_counter() - started


def try_out(python: Path) -> None:
    command = python.with_name("forest-complexity")
    assert next(python.parent.parent.glob("lib/*/site-packages/forest_complexity/py.typed"))
    for cached in python.parent.parent.glob("lib/*/site-packages/forest_complexity/**/*.nb[ic]"):
        cached.unlink()  # pip leaves them behind
    first = seconds(command, "solve", "karate", "--output", "karate.json")
    later = [seconds(command, "solve", name) for name in ("karate", "grid:8x8", "delaunay:200")]
    seconds(command, "check", "karate", "karate.json")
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
    print(f"  with no cache folder {seconds(command, 'solve', 'karate', **NO_CACHE):.1f} s")


def main() -> None:
    for interpreter in sys.argv[1:] or [sys.executable]:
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


if __name__ == "__main__":
    main()
