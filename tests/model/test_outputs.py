"""The guard on outputs, the lock, and the trust in stored claims."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from links import needs_links

import forest_complexity as fc
from forest_complexity._files.atomic import write_atomically, writing
from forest_complexity._files.outputs import guard, kind_held, locked
from forest_complexity._model.certificates import SourceBlocks
from forest_complexity._release import is_trusted

SAMPLES = Path(__file__).parent.parent / "samples"


@pytest.mark.parametrize("link", [pytest.param(os.symlink, marks=needs_links), os.link])
def test_an_input_is_refused_under_any_name(link, tmp_path):
    (graph := tmp_path / "g.csv").write_text("1,2\n")
    link(graph, tmp_path / "other")
    for output in (graph, tmp_path / "other", f"{tmp_path}/../{tmp_path.name}/g.csv"):
        with pytest.raises(fc.InputError, match="it is an input"):
            guard({"proof": output}, [None, {1: 2}, "karate", "a\0b", str(graph)])
    guard({"proof": tmp_path / "new", "checkpoint": None}, [graph])


def test_two_outputs_need_two_files(tmp_path):
    with pytest.raises(fc.InputError, match="proof and checkpoint name the same file"):
        guard({"proof": tmp_path / "a", "checkpoint": f"{tmp_path}/./a"})


@pytest.mark.parametrize("other", ["../{}/a", pytest.param("link", marks=needs_links)])
def test_a_lock_is_held_once_and_leaves_nothing(other, tmp_path):
    if other == "link":
        (tmp_path / "link").symlink_to(tmp_path / "a")
    for _ in range(2):
        with locked(tmp_path / "a"), locked(tmp_path / "b"):
            for name in ("a", other.format(tmp_path.name), "a"):
                with pytest.raises(fc.InputError, match="another run"), locked(tmp_path / name):
                    pass
    assert {path.name for path in tmp_path.iterdir()} <= {"link"}


@pytest.mark.skipif(sys.platform != "win32", reason="other systems replace an open file")
def test_a_file_that_is_held_open_stays_and_so_does_the_new_content(tmp_path):
    (path := tmp_path / "a").write_text("old")
    with path.open(), pytest.raises(fc.InputError, match=r"is in .*a\.new"):
        write_atomically(path, "new")
    assert {x.name: x.read_text() for x in tmp_path.iterdir()} == {"a": "old", "a.new": "new"}


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("certificate-version-1.json", "certificate"),
        ("elimination-version-1.json", "elimination certificate"),
        ("sources-certificate-version-1.json", "sources certificate"),
        ("checkpoint-version-1.json", "checkpoint"),
        ("proof-version-1.proof", "proof"),
        ("0.1.0/results.jsonl", "results"),
        ("0.1.0/table/best-known.tsv", "best known values"),
        ("0.1.0/table/karate.bags", "bags"),
        ("public-version-1/public-graphs.tsv", "public graphs"),
        ("false-claims/glued.gr", None),
        ("absent", None),
    ],
)
def test_each_kind_of_file_is_told(name, kind):
    assert kind_held(SAMPLES / name) == kind


def test_a_kind_is_told_after_an_editor_or_a_kill(tmp_path):
    fields = json.loads((SAMPLES / "certificate-version-1.json").read_bytes())
    edited = json.dumps(
        {"a note": {"format": "forest-complexity proof", "x": "x" * 10_000}} | fields, indent=2
    )
    proof = gzip.compress(gzip.decompress((SAMPLES / "proof-version-1.proof").read_bytes()))
    for content, kind in [
        (edited.encode("utf-16"), "certificate"),
        (edited.encode("utf-8-sig"), "certificate"),
        (proof[:-20], "proof"),
        (b"\x1f\x8b and no gzip", None),
    ]:
        (tmp_path / "a").write_bytes(content)
        assert kind_held(tmp_path / "a") == kind


def blocks(labels="ab", value=4, weights=None):
    return fc.EliminationCertificate([list(labels)], value, weights)


@pytest.mark.parametrize(
    ("first", "second", "is_moved"),
    [
        (blocks(), blocks("ba"), False),
        (blocks(value=5), blocks(weights={"a": 1, "b": 1}), False),
        (blocks(value=3), blocks(), True),
        (blocks("ac"), blocks(), True),
        (blocks(value=9, weights={"a": 1, "b": 2}), blocks(), True),
        (SourceBlocks([["a", "b"]], 9), SourceBlocks([["a"], ["b"]], 8), False),
        (SourceBlocks([["a"], ["b"]], 8), SourceBlocks([["a", "b"]], 9), True),
        (SourceBlocks([["a"]], 9), SourceBlocks([["b"]], 8), True),
    ],
)
def test_save_replaces_only_what_is_no_better_for_the_same_problem(
    first, second, is_moved, tmp_path
):
    first.save(path := tmp_path / "a")
    before = path.read_bytes()
    second.save(path)
    assert fc.Certificate.load(path).value == second.value
    assert [x.read_bytes() for x in tmp_path.iterdir() if x != path] == [before] * is_moved


@pytest.mark.parametrize(
    "edit", [{"version": 99}, {"claims": {"lower_bound": 4, "argument": "x", "version": "0.3.0"}}]
)
def test_save_keeps_a_later_format_and_a_higher_lower_bound(edit, tmp_path):
    blocks().save(path := tmp_path / "a")
    path.write_text(text := json.dumps(json.loads(path.read_text()) | edit))
    blocks().save(path)
    assert (tmp_path / "a.old").read_text() == text


def test_a_killed_runs_draft_is_removed_and_a_live_one_is_not(tmp_path):
    code = "import os, sys; from forest_complexity._files.atomic import writing\n"
    code += "with writing(sys.argv[1]): os._exit(0)"
    subprocess.run([sys.executable, "-c", code, path := tmp_path / "a"], check=True)
    assert list(tmp_path.glob(".*.tmp"))
    guard({"--output": path})
    assert not list(tmp_path.iterdir())
    with writing(path) as draft:
        draft.write(b"whole")
        guard({"--output": path})
    assert [x.read_bytes() for x in tmp_path.iterdir()] == [b"whole"]


def test_a_draft_that_cannot_take_its_place_is_kept(tmp_path, monkeypatch):
    def held_open(*_):
        raise PermissionError(13, "Access is denied")

    (path := tmp_path / "a").write_text("old")
    monkeypatch.setattr(Path, "replace", held_open)
    for text, kept in [("one", "a.new"), ("two", "a.new.2")]:
        with pytest.raises(fc.InputError, match=f"Access is denied.* is in .*{kept}$"):
            write_atomically(path, text)
    with pytest.raises(fc.InputError, match=r"Access is denied$"):
        write_atomically(path, "three", is_last=False)
    left = {x.name: x.read_text() for x in tmp_path.iterdir()}
    assert left == {"a": "old", "a.new": "one", "a.new.2": "two"}


@pytest.mark.parametrize(
    ("argument", "version", "trusted"),
    [
        ("search", "0.2.0", False),
        ("edges, packing", "0.2.0", False),
        ("auto", "0.2.0", False),
        ("search", None, False),
        ("size recursion, edges", "0.2.0", True),
        ("connectivity", None, True),
        ("search", "0.1.0", True),
        ("packing", fc.__version__, True),
    ],
)
def test_only_what_the_unsound_search_may_have_made_is_distrusted(argument, version, trusted):
    assert is_trusted(argument, version) == trusted
