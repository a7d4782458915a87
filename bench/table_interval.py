"""The time of the command `interval` on a large table, with one column of groups and with two.

python bench/table_interval.py [--rows 1000000]

The exit status is 1 if a whole process takes 10 s or more, or if an interval misses the truth.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

MOST_SECONDS, TRUTH = 10, 0.5


def write_ratings(path: Path, rows: int) -> None:
    """Some users rate far more than others. A loss is the mean of three uniform effects."""
    rng, many, few = np.random.default_rng(0), rows // 20, rows // 50
    users, items = (many * rng.random(rows) ** 2).astype(int), rng.integers(few, size=rows)
    losses = (rng.random(many)[users] + rng.random(few)[items] + rng.random(rows)) / 3
    lines = map("u{},{},{:.6f}\n".format, users.tolist(), items.tolist(), losses.tolist())
    path.write_text("user,item,loss\n" + "".join(lines))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", type=int, default=10**6)
    met = True
    with tempfile.TemporaryDirectory() as folder:
        write_ratings(path := Path(folder, "ratings.csv"), parser.parse_args().rows)
        command = [sys.executable, "-m", "forest_complexity", "interval", str(path), "--json"]
        for groups in ("user", "user,item"):
            flags = ["--value", "loss", "--range", "0,1", "--groups", groups]
            started = time.perf_counter()
            found = json.loads(subprocess.check_output(command + flags))
            seconds = time.perf_counter() - started
            print(f"--groups {groups}: {seconds:.1f} s, {found['low']:.4f} to {found['high']:.4f}")
            met &= seconds < MOST_SECONDS and found["low"] <= TRUTH <= found["high"]
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
