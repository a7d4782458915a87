"""The interval command: each form beside its call of the library, and what it refuses."""

import itertools
import json
import math
import shlex
from datetime import datetime, timedelta
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from forest_complexity import bounds, dependency
from forest_complexity._cli import main

N = 600
rng = np.random.default_rng(0)
X, OLD = rng.integers(0, 101, (2, N)) / 10
TRIES = rng.integers(0, 6, N)
HITS, RIVAL = rng.binomial(TRIES, 0.7), rng.binomial(TRIES, 0.5)
SCHOOL, ITEM, ARM = rng.integers(0, 200, N), rng.integers(0, 300, N), rng.choice(["a", "b"], N)
HOUR, VERTEX = rng.integers(0, 20_000, N), rng.permutation(N)
WHEN = [datetime(2024, 1, 1) + timedelta(hours=int(x)) for x in HOUR]
COLUMNS = {"x": X, "old": OLD, "signed": X - 5, "hits": HITS, "rival": RIVAL, "tries": TRIES}
COLUMNS |= {"lost": HITS - RIVAL, "won": HITS > 2, "school": SCHOOL, "item": ITEM, "arm": ARM}
COLUMNS |= {"hour": HOUR, "when": WHEN, "vertex": VERTEX}
SCHOOLS = dependency.groups(SCHOOL, sources=True)
MEAN = "--value x --range 0,10"


def write(columns, name="data.csv"):
    rows = [columns, *zip(*columns.values(), strict=True)]
    Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows), "utf-8")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(COLUMNS)
    write({"source": range(N), "target": np.roll(range(N), 1)}, "cycle.csv")
    return lambda line: (main(["interval", "data.csv", *shlex.split(line)]), *capsys.readouterr())


@pytest.fixture
def report(run):
    def report(line):
        status, out, err = run(f"{line} --json")
        assert (status, err) == (0, "")
        return json.loads(out, parse_constant=pytest.fail)

    return report


@pytest.fixture
def refusal(run, capsys):
    def refusal(line):
        try:
            status, out, err = run(line)
        except SystemExit as stop:
            status, out, err = stop.code, *capsys.readouterr()
        assert (status, out) == (2, "")
        return err

    return refusal


def ends(record):
    return [record["estimate"], record["low"], record["high"]]


def like(interval, low=0, high=1):
    """The interval, taken from the range 0 to 1 to this one."""
    return pytest.approx([low + (high - low) * x for x in ends(vars(interval))], abs=1e-9)


@pytest.mark.parametrize(
    ("flags", "model"),
    [
        ("--groups school", lambda: SCHOOLS),
        ("--groups school,item", lambda: dependency.groups(SCHOOL, ITEM, sources=True)),
        ("--groups School --groups item", lambda: dependency.groups(SCHOOL, ITEM, sources=True)),
        ("--time hour --radius 36", lambda: dependency.discs(HOUR, 36, sources=True)),
        ("--time when --radius 1.5d", lambda: dependency.discs(WHEN, timedelta(1.5), sources=True)),
    ],
)
def test_each_model(report, flags, model):
    found = report(f"{MEAN} {flags} --delta 0.1")
    assert ends(found) == like(bounds.mean_interval(X, model(), 0, 10, 0.1))
    assert (found["rows"], found["delta"], found["vacuous"]) == (N, 0.1, False)


@pytest.mark.parametrize(
    ("flags", "call", "scale"),
    [
        ("signed --range -5,5", lambda: bounds.mean_interval(X, SCHOOLS, 0, 10), (-5, -4)),
        ("won --range 0,1", lambda: bounds.mean_interval(HITS > 2, SCHOOLS, 0, 1), ()),
        (
            "x --minus old --range -2,10",
            lambda: bounds.mean_interval(X - OLD, SCHOOLS, -12, 12),
            (),
        ),
        ("x --quantile 0.9", lambda: bounds.quantile_interval(X, SCHOOLS, 0.9), ()),
        (
            "x --minus old --quantile .5",
            lambda: bounds.quantile_interval(X - OLD, SCHOOLS, 0.5),
            (),
        ),
        (
            "hits --over tries --range 0,5",
            lambda: bounds.ratio_interval(HITS / 5, TRIES / 5, SCHOOLS),
            (),
        ),
        *(
            (
                f"{value} --over tries --range {low},5",
                lambda: bounds.ratio_interval((HITS - RIVAL + TRIES) / 10, TRIES / 5, SCHOOLS),
                (-1, 1),
            )
            for value, low in [("lost", -5), ("hits --minus rival", 0)]
        ),
    ],
)
def test_each_quantity(report, flags, call, scale):
    assert ends(report(f"--value {flags} --groups school")) == like(call(), *scale)


def test_subgroups_share_delta_and_may_be_random(report):
    means = report("--value signed --range -5,5 --groups school --by arm")["subgroups"]
    ratios = report("--value hits --over tries --range 0,5 --groups school --by arm")["subgroups"]
    for arm, mean, ratio in zip("ab", means, ratios, strict=True):
        z = arm == ARM
        assert (mean["subgroup"], mean["rows"]) == (arm, z.sum())
        assert ends(mean) == like(bounds.ratio_interval(z * X / 10, z, SCHOOLS, 0.025), -5, 5)
        assert ends(ratio) == like(
            bounds.ratio_interval(z * HITS / 5, z * TRIES / 5, SCHOOLS, 0.025)
        )


def test_fixed_subgroups_are_samples_of_their_own(report):
    means = report(f"{MEAN} --groups school --by arm --fixed")["subgroups"]
    medians = report("--value x --quantile 0.5 --groups school --by arm --fixed")["subgroups"]
    for arm, mean, median in zip("ab", means, medians, strict=True):
        values, model = X[arm == ARM], dependency.groups(SCHOOL[arm == ARM], sources=True)
        assert ends(mean) == like(bounds.mean_interval(values, model, 0, 10, 0.025))
        assert ends(median) == like(bounds.quantile_interval(values, model, 0.5, 0.025))


def test_a_random_subgroups_quantile_keeps_each_value_that_no_share_rules_out(report):
    found = report("--value hits --quantile 0.6 --groups school --by arm")["subgroups"][0]
    z = ARM == "a"

    def is_kept(t):
        below, upto = (
            bounds.ratio_interval(z & y, z, SCHOOLS, 0.025) for y in (t > HITS, t >= HITS)
        )
        return below.low <= 0.6 <= upto.high

    kept = list(filter(is_kept, np.arange(-1, 7, 0.5)))
    assert ends(found) == [np.quantile(HITS[z], 0.6), kept[0], kept[-1]]


def test_a_subgroup_that_is_joined_by_chance_is_covered(report):
    """Exactly, for 40 clusters. One in 20 is 1 in all its 50 rows of 'a'. The rest have one 0."""
    chance, truth, missed = 0.05, 2.5 / (2.5 + 0.95), 0
    for bad in range(41):
        arms = [["a"] * 50 if k < bad else ["a"] + ["b"] * 49 for k in range(40)]
        schools = np.repeat(range(40), 50)
        write({"x": (schools < bad) * 1, "arm": list(itertools.chain(*arms)), "school": schools})
        found = report("--value x --range 0,1 --groups school --by arm")["subgroups"][0]
        if not found["low"] <= truth <= found["high"]:
            missed += math.comb(40, bad) * chance**bad * (1 - chance) ** (40 - bad)
    assert missed <= 0.025


def test_rows_meet_the_graph_by_id(report):
    values, cycle = dict(zip(VERTEX.tolist(), X, strict=True)), nx.cycle_graph(N)
    flags = "--graph cycle.csv --id vertex"
    assert ends(report(f"{MEAN} {flags}")) == like(bounds.mean_interval(values, cycle, 0, 10))
    median = bounds.quantile_interval(values, cycle, 0.5)
    assert ends(report(f"--value x --quantile 0.5 {flags}")) == like(median)


def test_vertices_may_have_several_rows_or_none(report):
    vertices = np.repeat([v for v in range(N) if v % 3], [1, 2] * 200)
    write({"x": X, "vertex": vertices})
    means = {v: X[vertices == v].mean() for v in set(vertices.tolist())}
    counts, graph = {v: v % 3 for v in means}, nx.cycle_graph(N).subgraph(means)
    found = report(f"{MEAN} --graph cycle.csv --id vertex")
    assert ends(found) == like(bounds.mean_interval(means, graph, 0, 10, weights=counts))
    assert "400 of the graph's 600 vertices" in found["assumption"]


def test_copies_of_a_row_at_its_vertex_add_nothing(report):
    answers = []
    for copies in (2, 7):
        write({"x": np.repeat(X, copies), "vertex": np.repeat(VERTEX, copies)})
        answers.append(ends(report("--value x --quantile 0.5 --graph cycle.csv --id vertex")))
    assert answers[0] == answers[1]
    assert 4 < answers[0][1] < np.median(X) - 0.3


def test_what_the_sample_cannot_tell_is_null_or_the_range(report, run):
    write({"x": [1, 2, 0], "z": [2, 2, 0], "school": "abc"})
    assert ends(report("--value x --quantile 0.5 --groups school")) == [1, None, None]
    assert ends(report("--value x --quantile 0.5 --range 0,9 --groups school")) == [1, 0, 9]
    line = "--value x --over z --range 0,2 --groups school --by school"
    assert ends(report(line)["subgroups"][2]) == [None, 0, 1]
    assert run(line)[1].count("vacuous") == 3


def test_the_text_has_the_ends_and_the_assumption(run):
    status, out, _ = run(f"{MEAN} --time when --radius 36h")
    found = bounds.mean_interval(X, dependency.discs(HOUR, 36, sources=True), 0, 10)
    assert status == 0
    assert out.splitlines()[3].split() == ["600", *found._figures()]
    assert "rows more than 3d apart are exactly independent" in " ".join(out.split())


def test_a_label_is_no_terminal_escape(run):
    write({"x\x1b[2J": [1, 2], "g\x07": ["\x1b]0;a", "\u202eb"]})
    status, out, _ = run("--value x\x1b[2J --range 0,9 --groups g\x07 --by g\x07")
    assert status == 0
    assert out.replace("\n", "").isprintable()
    assert r"\x1b]0;a" in out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "cp850"])
def test_a_table_as_a_spreadsheet_saves_it(report, encoding):
    rows = [f"é{school};{x}".replace(".", ",") for school, x in zip(SCHOOL, X, strict=True)]
    text = "\r\n".join(["Notes, été 2024;", ";", "École;x", *rows, ";"])
    Path("data.csv").write_bytes(text.encode(encoding))
    found = report(f"{MEAN} --groups École" + " --encoding cp850" * (encoding == "cp850"))
    assert ends(found) == like(bounds.mean_interval(X, SCHOOLS, 0, 10))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (MEAN, "needs a model"),
        ("--value x --groups school", "needs --range"),
        ("--value x --range 1,0 --groups school", "no range"),
        ("--value x --range 0,inf --groups school", "no range"),
        (f"{MEAN} --groups school --time when --radius 1d", "not allowed"),
        (f"{MEAN} --groups school --radius 1d", "--radius needs --time"),
        (f"{MEAN} --groups school --id vertex", "--id needs --graph"),
        (f"{MEAN} --groups school --fixed", "--fixed needs --by"),
        (f"{MEAN} --groups school --no-header", "for the file of --graph"),
        (f"{MEAN} --groups school --over old --quantile 0.5", "not allowed"),
        (f"{MEAN} --groups school --quantile 50", "between 0 and 1"),
        (f"{MEAN} --groups school --by arm --delta 1.5", "between 0 and 1"),
        (f"{MEAN} --groups school --by X", "no other flag"),
        (f"{MEAN} --groups x", "no other flag"),
        (f"{MEAN} --groups 9", "no column '9'"),
        (f"{MEAN} --time when", "--time needs --radius"),
        (f"{MEAN} --time when --radius 3m", "no span"),
        (f"{MEAN} --time when --radius -3", "no span"),
        (f"{MEAN} --time when --radius 3", "needs a unit"),
        (f"{MEAN} --time hour --radius 3d", "with no unit"),
        (f"{MEAN} --graph cycle.csv", "--graph needs --id"),
        (f"{MEAN} --graph data.csv --id vertex", "ends of an edge"),
        ("--value x --over old --range -2,0 --groups school", "above 0"),
    ],
)
def test_flags_that_make_no_sense(refusal, line, cause):
    assert cause in refusal(line)


@pytest.mark.parametrize(
    ("rows", "flags", "cause"),
    [
        ("1,a|,b", "--groups k", "line 3: in 'x', a cell is missing"),
        ("1,a|NaN,b", "--groups k", "line 3: in 'x', 'NaN' marks a missing value"),
        ("1,a|10.5,b", "--groups k", "line 3: in 'x', '10.5' is outside the range from 0 to 10"),
        ("1,a|1e999,b", "--groups k", "line 3: in 'x', '1e999' is outside"),
        ("1,a|2", "--groups k", "line 3: in 'k', a cell is missing"),
        ("1,a|2,NA", "--groups k", "line 3: in 'k', 'NA' marks"),
        ("1,7|2,07", "--groups k", "line 3: in 'k', '07' and '7' may be one id"),
        ("1,7|2,7.0", "--groups k", "may be one id"),
        ("1,Oak|2,oak", "--groups k", "may be one id"),
        ("1,7|2,07", "--graph cycle.csv --id k", "line 3: in 'k', '07' is not a vertex"),
        ("1,7|2,", "--graph cycle.csv --id k", "line 3: in 'k', an id is missing"),
        (
            "1,01/01/2024|2,01/02/2024",
            "--time k --radius 1d",
            "line 3: in 'k', '01/02/2024' is amb",
        ),
        ("1,13/01/2024|2,01/13/2024", "--time k --radius 1d", "line 3: in 'k', '01/13/2024' is no"),
        ("1,13/01/24|2,14/01/24", "--time k --radius 1d", "line 2: in 'k', '13/01/24' is no date"),
        ("1,2024-01-01|2,2024-01-02T00:00Z", "--time k --radius 1d", "both have a time zone"),
        ("1,20240131|2,20240201", "--time k --radius 1", "seems to be a date"),
        ("1,a,1|2,b,1", "--groups k --over z", "line 3: in 'x', 2 over 1 is outside"),
        ("0,a,0|0,b,0", "--groups k --over z", "'z' is 0 in every row"),
        ("", "--groups k", "no rows"),
    ],
)
def test_a_bad_cell_is_refused_with_its_line(refusal, rows, flags, cause):
    header = "x,k,z" if "--over" in flags else "x,k"
    Path("data.csv").write_text(f"{header}|{rows}".replace("|", "\n"))
    assert cause in refusal(f"{MEAN} {flags}")


def test_the_graph_must_be_declared(refusal, report):
    write({"pupil": range(N), "school": np.roll(range(N), 1)}, "pairs.csv")
    assert "does not guess" in refusal(f"{MEAN} --graph pairs.csv --id vertex")
    named = report(f"{MEAN} --graph pairs.csv --columns pupil,school --id vertex")
    assert named == report(f"{MEAN} --graph cycle.csv --id vertex")


@pytest.mark.parametrize("names", [["school", "item"], list(COLUMNS)])
def test_bound_points_here(run, capsys, names):
    write({name: COLUMNS[name] for name in names})
    assert main(["bound", "data.csv", "--c", "1/n"]) == 2
    assert "forest-complexity interval" in capsys.readouterr().err
