"""Programs as methods: what they are given, and each way in which one can go wrong."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._runtime import program

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")
PATH = nx.path_graph("abc")
ANSWER = "print('1 1\\n2 2\\n3 3', flush=True)"  # λ = 9


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(code, *arguments):
    code = f"import os, signal, subprocess, sys, time\n{code}"
    return fc.Command([sys.executable, "-c", code, *arguments])


def test_the_manuals_program_against_the_optima(capsys):
    if not (compiler := shutil.which("cc")):
        pytest.skip("there is no C compiler")
    manual = (Path(__file__).parents[2] / "docs" / "compare.md").read_text("utf-8")
    Path("heur.c").write_text(re.search(r"```c\n(.*?)```", manual, re.DOTALL)[1])
    subprocess.run([compiler, "-Wall", "-Werror", "-o", "heur", "heur.c"], check=True)
    commands = ["--command", "./heur {seed}", "--command", "./heur 5"]
    assert main(["compare", "cycle:6", "karate", *commands, "--seeds", "2", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [row["method"] for row in rows] == (["./heur {seed}"] * 2 + ["./heur 5"] * 2) * 2
    assert {row["gap_to"] for row in rows} == {"optimum"}
    assert [(row["value"], row["best"]) for row in rows[:4]] == [(35, 35)] * 4
    assert all(row["value"] > row["best"] == 542 for row in rows[4:])
    apart = nx.disjoint_union_all([nx.cycle_graph(6), nx.empty_graph(2), nx.cycle_graph(6)])
    assert fc.solve(apart, fc.Command("./heur {seed}")).value == 72


@pytest.mark.parametrize(
    ("weights", "limit", "told", "file"),
    [(None, None, "inf", "1 1\n2 1\n3 1\n"), ([2, 0.5, 1], 60, "60", "1 2.0\n2 0.5\n3 1.0\n")],
)
def test_what_a_program_is_given(weights, limit, told, file):
    code = "open('seen', 'w').write(repr([input(), sys.stdin.read(), open(sys.argv[1]).read(), "
    code += "*sys.argv[1:]]))\nprint('c a comment\\n\\n3 x\\r\\n 1\\ty\\n2 x')"
    command = python(code, "{weights}", "-s={seed}", "{time_limit}", "$HOME > * {a: 1}")
    result = fc.solve(PATH, command, weights, limit, seed=7)
    header, edges, weighed, name, *rest = eval(Path("seen").read_text())
    assert (header, edges, weighed) == ("p tw 3 2", "1 2\n2 3\n", file)
    assert rest == ["-s=7", told, "$HOME > * {a: 1}"] and not Path(name).exists()
    phi = result.certificate.phi
    assert phi["a"] != phi["b"] == phi["c"]


def test_a_bound_takes_a_command():
    assert fc.bounds.forest(PATH, 1, method=python("print('1 1\\n2 1\\n3 2')")).denominator == 10


def test_a_program_need_not_read_a_large_graph():
    one_bag = python("for v in range(50_000): print(v + 1, 0)")
    assert fc.solve(nx.path_graph(50_000), one_bag).value == 50_000**2


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("", "it printed none"),
        ("1 1\n3 1", "vertex 2 is missing"),
        ("0 1", "line 1: vertex 0 is not from 1 to 3"),
        ("1 1\n1 1", "line 2: vertex 1 comes twice"),
        ("c\nvalue = 9", "line 2 is 'value = 9'"),
        ("1 1\n2 2\n3 3", "in a cycle"),
    ],
)
def test_a_wrong_answer(output, message):
    with pytest.raises(fc.InvalidCertificate, match=f"{message}.*standard error ends: oops"):
        python(f"print({output!r}); print('oops', file=sys.stderr)")(nx.cycle_graph(3))


def test_each_fault_costs_one_row():
    last_words = "os.write(2, b'early\\n' * 99_999 + b'last \\xff\\x1b words\\n')\n"
    methods = {
        "status 3": python(f"{last_words}{ANSWER}; sys.exit(3)"),
        "ended with": python(f"{last_words}os.abort()"),
        "printed over 64 MB": python(f"{last_words}while True: os.write(1, b'c' * 99_999)"),
        "printed over": python(f"while True: {last_words}"),
        "no valid answer": python(last_words),
        "good": python(ANSWER),
    }
    *failed, good = fc.compare(PATH, methods, jobs=1).rows
    assert good.value == 9
    for row in failed:
        assert row.method in row.error and len(row.error) < 800
        error = row.error.replace("\\ufffd", "\ufffd")  # a worker on Windows spells it out
        assert error.endswith("early | last \ufffd\\x1b words") or row.method == "printed over"


@posix
@pytest.mark.parametrize(
    "script",
    [
        "trap 'echo 1 1; echo 2 2; echo 3 3; exit' TERM; sleep 300 & wait",
        "trap 'echo 1 1; echo 2 2; echo 3 3; exit 143' TERM; sleep 300 & wait",
        "echo 1 1; echo 2 2; echo 3 3; exec sleep 300",
    ],
)
def test_an_answer_at_the_signal_counts(script):
    assert fc.Command(["sh", "-c", script])(PATH, time_limit=0.5).value == 9


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of descendants")
def test_the_signal_reaches_a_program_under_a_script():
    Path("inner").write_text("trap 'echo 1 1; echo 2 2; echo 3 3; exit' TERM; sleep 300 & wait")
    assert fc.Command("sh -c 'sh inner; exit'")(PATH, time_limit=0.5).value == 9


@pytest.mark.parametrize("deaf", ["", "signal.signal(signal.SIGTERM, signal.SIG_IGN)"])
def test_a_program_that_hangs(deaf, monkeypatch):
    monkeypatch.setattr(program, "GRACE_SECONDS", 0.2)
    with pytest.raises(fc.InvalidCertificate, match="stopped at its time limit"):
        python(f"{deaf}\ntime.sleep(300)")(PATH, time_limit=0.3)


@posix
@pytest.mark.parametrize("escapes", [False, sys.platform == "linux"])
@pytest.mark.parametrize("ending", ["", "time.sleep(300)"])
def test_no_child_is_left(escapes, ending, monkeypatch):
    """Both ignore the signal, and hold a pipe open for as long as they live."""
    monkeypatch.setattr(program, "GRACE_SECONDS", 0.2)
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        code = "signal.signal(signal.SIGTERM, signal.SIG_IGN); held = open('pipe', 'w')\n"
        code += f"subprocess.Popen(['sleep', '300'], stdin=held, start_new_session={escapes})\n"
        assert python(f"{code}{ANSWER}\n{ending}")(PATH, time_limit=1).value == 9
        os.set_blocking(pipe.fileno(), True)
        assert pipe.read() == b""


def test_a_program_keeps_the_users_python_path(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "mine")
    command = python(f"assert os.environ['PYTHONPATH'] == 'mine'; {ANSWER}")
    assert fc.compare(PATH, command).rows[0].value == 9


@posix
def test_a_row_is_reused_until_a_named_file_changes(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}:{os.environ['PATH']}")
    Path("bin").mkdir()
    files = [Path(name) for name in ("bin/heur", "a b.cfg", "c.cfg", "start0.txt")]
    for file in files:
        file.write_text("#!/bin/sh\necho >> runs; echo 1 1; echo 2 2; echo 3 3\n")
    files[0].chmod(0o755)

    def runs(more="", results="rows.jsonl"):
        command = fc.Command("heur 'a b.cfg' --from=c.cfg start{seed}.txt" + more)
        assert fc.compare(PATH, {"mine": command}, results=results).rows[0].value == 9
        return len(Path("runs").read_text())

    assert runs() == runs() == 1
    assert runs(" -v") == 2
    with pytest.raises(fc.InputError, match="an input of this run"):
        runs(results="c.cfg")
    digests = set()
    for file in files:
        file.write_text(file.read_text() + "#")
        digests.add(fc.Command("heur 'a b.cfg' --from=c.cfg start{seed}.txt")._digest())
    assert (len(digests), runs()) == (4, 3)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "a program and its arguments"),
        (None, "a program and its arguments"),
        ("./absent {seed}", "no such program"),
        ("heur 'a", "No closing quotation"),
        ("heur --limit={time-limit}", "are filled in"),
    ],
)
def test_a_bad_command_is_refused_at_once(command, message):
    with pytest.raises(fc.InputError, match=message):
        fc.Command(command)
