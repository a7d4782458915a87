"""Seeded properties of all file formats."""

import bz2
import gzip
import lzma
import random
from pathlib import Path

import pytest
from graph_writers import WRITERS, same, written

from forest_complexity import InputError, read_graph
from forest_complexity._input.formats import numbered
from forest_complexity._input.read import read_labelled
from forest_complexity._input.tables import text_tables

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "no-last-line-end": lambda text: text.rstrip("\n").encode(),
    "blank-lines": lambda text: (text + "\n \n").encode(),
}
PIECES = [b"\n", b" ", b",", b";", b"\t", b'"', b"#", b"%", b"-", b"0", b"1", b"9" * 30, b"[", b"]"]
PIECES += [b"\xff", b"\0", b"*", b"<", b".", b"e", "²".encode(), b"\x0b", b"(", b"{", b"~", b"\n\n"]


def mutated(data, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1) if rng.random() < 0.7 else rng.randrange(20)
        lines = data.split(b"\n")
        k = rng.randrange(len(lines))
        data = rng.choice(
            [
                data[:at],
                data[:at] + data[at + rng.randint(1, 5) :],
                data[:at] + rng.choice(PIECES) + data[at:],
                data[:at] + rng.choice(PIECES) + data[at + 1 :],
                data[:at] + rng.randbytes(1) + data[at + 1 :],
                b"\n".join(lines[:k] + lines[k + 1 :]),
                b"\n".join(lines[: k + 1] + lines[k:]),
            ]
        )
    return data


def outcome(path):
    try:
        graph = read_labelled(path)
    except InputError as error:
        return str(error)
    merged = graph.format, graph.loops, graph.repeats, graph.one_way
    return list(graph.labels), graph.tails.tolist(), graph.heads.tolist(), merged


@pytest.mark.parametrize("name", WRITERS)
def test_a_graph_reads_back_with_or_without_its_suffix(name, tmp_path):
    for seed in range(16):
        graph, data = written(name, seed)
        for path in (tmp_path / name.upper(), tmp_path / "graph"):
            path.write_bytes(data)
            assert same(read_graph(path), graph), (seed, path.name)


@pytest.mark.parametrize("name", WRITERS)
def test_compression_and_encoding_change_nothing(name, tmp_path):
    graph, data = written(name, 1)
    files = {f"{name}.{module.__name__}": module.compress(data) for module in (gzip, bz2, lzma)}
    if name != "a.npz":
        files |= {f"{way}-{name}": save(data.decode()) for way, save in SAVED_AS.items()}
    for file, content in files.items():
        (tmp_path / file).write_bytes(content)
        assert same(read_graph(tmp_path / file), graph), file


@pytest.mark.parametrize("name", WRITERS)
def test_a_mutated_file_gives_a_graph_or_an_input_error(name, tmp_path):
    rng = random.Random(name)
    samples = [written(name, seed)[1] for seed in (1, 2, 3)]
    for _ in range(120):
        path = tmp_path / rng.choice([name, "graph"])
        path.write_bytes(mutated(rng.choice(samples), rng))
        try:
            graph = read_labelled(path)
        except InputError as error:
            assert str(error).startswith(str(path)) and str(error).isprintable()
        else:
            assert (
                (graph.tails >= 0) & (graph.tails < graph.heads) & (graph.heads < graph.n)
            ).all()


@pytest.mark.parametrize(
    "options",
    [{}, {"format": "adjlist"}, {"columns": "2,3"}, {"columns": "1,2,3"}]
    + [{"header": header} for header in (True, False)],
    ids=str,
)
def test_a_mutated_table_gives_a_graph_or_an_input_error(options, tmp_path):
    rng, path = random.Random(str(options)), tmp_path / "table"
    samples = sorted((Path(__file__).parents[1] / "samples" / "tables").glob("*.csv"))
    for _ in range(150):
        path.write_bytes(mutated(rng.choice(samples).read_bytes(), rng))
        try:
            graph = read_labelled(path, **options)
        except InputError as error:
            assert str(error).startswith(str(path)) and str(error).isprintable()
        else:
            assert len(set(graph.labels)) == graph.n


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("", "{} {}\n"),
        ("# a list\n", "{}\t{}\n"),
        ("", " {}  {} 1.5e-3 \n"),
        ("weight,to,from\n", "0.5,{},{}\n"),
        ("p tw 30 40\n", "{} {}\n"),
        ("p edge 30 40\n", "e {} {}\n"),
        ("p sp 30 40\n", "a {} {} 7\n"),
        ("%%MatrixMarket matrix coordinate real general\n30 30 40\n", "{} {} -2.5\n"),
    ],
)
def test_the_short_cut_for_numbers_changes_no_graph_and_no_error(head, row, tmp_path, monkeypatch):
    rng, path, taken = random.Random(row), tmp_path / "graph", []
    short_cut = numbered.whole_columns

    def watched(*arguments, **options):
        taken.append((links := short_cut(*arguments, **options)) is not None)
        return links

    monkeypatch.setattr("forest_complexity._input.numerals._BLOCK", 100)
    for trial in range(100):
        names = range(1, 31)
        if not head.startswith(("p", "%")):
            names = [rng.randrange(10 ** rng.randint(1, 2 + trial % 17)) for _ in names]
        data = (head + "".join(row.format(*rng.choices(names, k=2)) for _ in range(40))).encode()
        path.write_bytes(mutated(data, rng) if trial % 3 else data)
        outcomes = []
        for function in (watched, lambda *arguments, **options: None):
            for module in (numbered, text_tables):
                monkeypatch.setattr(module, "whole_columns", function)
            outcomes.append(outcome(path))
        assert outcomes[0] == outcomes[1]
    assert sum(taken) > 25
