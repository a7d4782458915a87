"""A user's function as a method of `compare`, wherever the rows run."""

import importlib
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial, update_wrapper
from pathlib import Path

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._compare.code_digest import CodeDigest


def notebook(code):
    """The names that this code defines, in a module that no worker can import."""
    exec(compile(code, "<cell>", "exec"), names := {"__name__": "__main__"})
    return names


def moody(graph, weights, seed, time_limit):
    """It fails in another way on each of the paths of 3 to 7 vertices."""
    print("noise")
    if len(graph) == 3:
        return {}["key"]
    if len(graph) == 4:
        return [[0], [1]]
    if len(graph) == 5:
        sys.exit(3)
    if len(graph) == 6:
        if sys.platform != "win32" and os.fork() == 0:  # as a pool of processes would
            time.sleep(1000)
        os.abort() if sys.platform == "win32" else os.kill(os.getpid(), 9)
    if len(graph) == 7:
        input()
    return dict.fromkeys(graph, 0)


def test_each_failure_costs_one_row_and_has_its_cause():
    rows = fc.compare([f"path:{n}" for n in range(2, 9)], moody, jobs=1).rows
    assert [row.value for row in rows] == [4, None, None, None, None, None, 64]
    causes = ["KeyError: 'key' (in moody, line", "vertex 2", "SystemExit: 3"]
    for row, cause in zip(rows[1:], [*causes, "died", "EOFError"], strict=False):
        assert cause in row.error


def test_a_function_that_overruns_is_stopped_with_what_it_started(tmp_path):
    (tmp_path / "script.py").write_text(
        "import re, subprocess, sys, forest_complexity as fc\n"
        "from forest_complexity._compare import task\n"
        "def stuck(graph, weights, seed, time_limit):\n"
        "    task._GRACE_SECONDS = 0.5 if len(graph) == 2 else 100\n"
        "    if len(graph) == 3:\n"
        "        subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(1000)'])\n"
        "        re.match('(a+)+b', 'a' * 100)\n"  # it holds the interpreter's lock
        "    return [list(graph)]\n"
        "for row in fc.compare(['path:2', 'path:3'], stuck, time_limit=0, jobs=1).rows:\n"
        "    print(row.value, row.error)\n"
    )
    # Every process shares the pipe for standard error, so this returns only when all have ended.
    process = subprocess.run(
        [sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=300
    )
    assert process.stdout == "4 None\nNone stopped after 0.5 s, far over its time limit\n"


def check_every_kind_of_function(**where):
    graph = nx.Graph([("a", "b"), ("b", "c"), ("c", "d")])
    nx.set_node_attributes(graph, {"a": 0, "b": 0, "c": 0, "d": 1}, "side")
    cell = notebook(
        "import random\n"
        "from random import random as draw\n"
        "def side(graph, v): return graph.nodes[v]['side']\n"
        "def auto(graph, weights, seed, time_limit):\n"
        "    random.seed(seed)\n"
        "    assert (draw(), weights['d'], time_limit) == (random.Random(7).random(), 2, 50)\n"
        "    return {v: side(graph, v) for v in graph}\n"
    )

    def blocks(size):
        return lambda graph, *_: {v: i // size for i, v in enumerate(graph)}

    methods = [cell["auto"], blocks(1), blocks(4), "auto"]
    options = {"weights": [1, 1, 1, 2], "seed": 7, "time_limit": 50}
    rows = fc.compare(graph, methods, **options, **where).rows
    assert [(row.method, row.value, row.error) for row in rows] == [
        ("auto (2)", 29, None),
        ("<lambda>", 18, None),
        ("<lambda> (2)", 25, None),
        ("auto", 18, None),
    ]


def test_functions_of_every_kind_run_in_local_processes():
    check_every_kind_of_function(jobs=1)


def test_functions_of_every_kind_run_on_dask_and_a_crash_spares_its_worker(tmp_path):
    import distributed

    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,  # so a crash of the worker would end the tests
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path),
    ) as cluster:
        check_every_kind_of_function(scheduler=cluster.scheduler_address)
        rows = fc.compare(["path:2", "path:6"], moody, scheduler=cluster.scheduler_address).rows
    assert rows[0].value == 4 and "died" in rows[1].error


def test_rows_are_reused_until_the_code_changes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_blocks.py").write_text(
        "SIZE = 1\ndef mine(graph, *_): return {v: v // SIZE for v in graph}\n"
    )
    module = importlib.import_module("my_blocks")
    (tmp_path / "my_blocks.py").unlink()  # the worker needs no file

    def row():
        with ThreadPoolExecutor(1) as executor:
            methods = {"blocks of": module.mine}
            return fc.compare("path:5", methods, results=tmp_path / "r", executor=executor).rows[0]

    first = row()
    assert first.value == 17 and row() == first
    module.SIZE = 5
    assert row().value == 25
    assert [(x.method, x.value) for x in fc.Comparison.load(tmp_path / "r").rows] == [
        (f"blocks of@{first.code[:6]}", 17),
        ("blocks of", 25),
    ]


def by_side(graph, weights, seed, time_limit):
    return dict(graph.nodes(data="side"))


def in_blocks(graph, weights, seed, time_limit, size):
    return {v: v // size for v in graph}


def test_a_row_is_run_again_when_what_the_function_sees_changes(tmp_path):
    graph = nx.path_graph(4)

    def rows(sides, size):
        nx.set_node_attributes(graph, dict(enumerate(sides)), "side")
        methods = [by_side, update_wrapper(partial(in_blocks, size=size), in_blocks), "layering"]
        return fc.compare(graph, methods, results=tmp_path / "r", jobs=1).rows

    first, second = rows("aaaa", 4), rows("abcd", 1)
    assert [[row.value for row in run] for run in (first, second)] == [[16, 16, 13], [13, 13, 13]]
    assert first[2] == second[2] and rows("aaaa", 4) == first


@pytest.mark.parametrize(
    "making",
    [
        "functools.update_wrapper(functools.partial(f, k=10), f)",
        "np.vectorize(f, excluded=[10])",
        "Tuned(10).run",
        "functools.cache(Tuned(10).run)",
    ],
)
def test_the_digest_sees_through_no_wrapper_that_has_a_state(making):
    code = (
        "import functools, numpy as np\n"
        "def f(*_, k): pass\n"
        "class Tuned:\n"
        "    def __init__(self, k): self.k = k\n"
        "    @functools.wraps(f)\n"
        "    def run(self): pass\n"
        f"mine = {making}"
    )
    assert digest(code) == digest(code) != digest(code.replace("10", "11"))


def test_a_state_that_cannot_be_read_is_never_taken_as_the_same():
    code = "sizes = (n for n in [1, 2])\ndef mine(): return next(sizes)"
    assert digest(code) != digest(code)
    assert CodeDigest(notebook(code)["mine"]).doubt == "generator"


def test_files_of_one_name_are_two_methods(tmp_path, monkeypatch, capsys):
    """So are the modules that they import, at their top or inside the function."""
    monkeypatch.chdir(tmp_path)
    for folder, size in [("old", 2), ("new", 1)]:
        Path(folder).mkdir()
        Path(folder, "early.py").write_text(f"SIZE = {size}")
        Path(folder, "late.py").write_text(f"SIZE = {size}")
        Path(folder, "h.py").write_text(
            "import early\n"
            "def run(graph, *_):\n"
            "    import late\n"
            f"    assert early.SIZE == late.SIZE == {size}\n"
            "    return {v: v // late.SIZE for v in graph}\n"
        )
    methods = "old/h.py:run,new/h.py:run"
    assert main(["compare", "path:4..5", "--methods", methods, "--jobs", "1", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [row["method"] for row in rows] == methods.split(",") * 2
    assert [row["value"] for row in rows] == [20, 13, 26, 17]
    for method, value in zip(methods.split(","), [20, 13], strict=True):
        assert main(["solve", "path:4", "--method", method, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["value"] == value


CODE = """
import functools, re, numba, numpy as np
from random import shuffle
from numpy.random import permutation
from networkx import bfs_layers
TABLE, NAMES, WORD = np.array([10]), {"p", "q", "r", 11}, re.compile("12")
@functools.cache
def cached(x): return x + 13
@numba.njit
def kernel(x): return x + 14
class Rule:
    size = 15
    def __init__(self): self.size = 16
    @property
    def width(self): return 17
    @staticmethod
    def depth(): return 18
def make(k):
    def mine(graph, weights, seed=19, *, limit=20):
        used = TABLE, NAMES, WORD, cached, kernel, shuffle, permutation, bfs_layers, mine, k
        return [Rule().size + 21 for v in graph if v in {"a", "b", "c"}]
    return mine
mine = functools.partial(make(22), limit=23)
mine.func.rounds = 24
unrelated = 25
"""


def digest(code):
    return CodeDigest(notebook(code)["mine"]).text


def test_the_digest_follows_all_that_the_function_uses_and_nothing_else():
    digests = [digest(CODE.replace(str(number), "99")) for number in range(10, 25)]
    assert len({digest(CODE), *digests}) == 16
    assert digest("# moved down\n" + CODE.replace("25", "99")) == digest(CODE)


def test_the_digest_is_the_same_in_another_process():
    script = f"{CODE}from {CodeDigest.__module__} import *\nprint(CodeDigest(mine).text)"
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.strip() == digest(CODE)


def test_the_digest_follows_an_import_inside_the_function(tmp_path, monkeypatch):
    (tmp_path / "my_rules").mkdir()
    files = {
        "my_rules/core.py": "from . import deep",
        "my_rules/deep.py": "import json, my_sizes",
        "my_sizes.py": "import my_rules, not_installed",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    code = "def mine(): from my_rules import core"
    digests = {digest(code), digest(code)}
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\nSIZE = 2")
        digests.add(digest(code))
    assert len(digests) == 4


def test_a_function_that_cannot_travel_is_refused_at_once():
    lock = threading.Lock()
    with pytest.raises(fc.InputError, match=r"'mine' cannot be sent .*lock"):
        fc.compare("path:2", {"mine": lambda *_: lock})
