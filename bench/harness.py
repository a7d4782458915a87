"""What the benchmarks share."""

import argparse
import resource
import sys
from collections.abc import Callable
from pathlib import Path


def run_parts(about: str | None, *parts: Callable[[], None]) -> None:
    """Run the parts that the command line names, or all of them."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(named))
    chosen = parser.parse_args().parts or list(named)
    if unknown := [name for name in chosen if name not in named]:
        parser.error(f"unknown part {unknown[0]}: choose from {', '.join(named)}")
    for name in chosen:
        print(f"\n{name}: {named[name].__doc__}", flush=True)
        named[name]()


def peak_megabytes() -> float:
    """This process's peak memory. On Linux `ru_maxrss` would count its parent's too."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
