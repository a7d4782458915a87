import json
import random
from contextlib import suppress
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import forest_complexity as fc
from forest_complexity._files import envelope

# Every release must open this file. Never write it again.
VERSION_1 = Path(__file__).parents[1] / "samples" / "certificate-version-1.json"
TEXT = VERSION_1.read_text()
GRAPH = nx.cycle_graph([1, "1", "Zürich", (0, ("x", 2))])

labels = st.recursive(st.integers() | st.text(), lambda parts: st.lists(parts).map(tuple))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "c.json"


def one_bag(vertices, weights=None):
    total = sum(weights.values()) if weights else len(vertices)
    return fc.Certificate(
        dict.fromkeys(vertices, "bag"), nx.empty_graph(["bag"]), total**2, weights
    )


def edited(**fields):
    return json.dumps(json.loads(TEXT) | fields)


def test_version_1_opens():
    certificate = fc.Certificate.load(VERSION_1)
    assert certificate.phi == {1: 0, "1": 1, (0, ("x", 2)): 1, "Zürich": 2}
    assert certificate.weights == {1: 1, "1": 2, (0, ("x", 2)): 1, "Zürich": 2}
    assert list(certificate.forest.edges) == [(0, 1), (1, 2), (2, 3)]
    assert fc.check(GRAPH, certificate) == fc.check(GRAPH, VERSION_1) == 45


def test_claims_open_and_are_saved_whole(path):
    sample = VERSION_1.with_name("certificate-version-1-claims.json")
    certificate = fc.Certificate.load(sample)
    assert (fc.check(GRAPH, certificate), certificate.claims) == (16, (16, "enumeration", "0.2.0"))
    certificate.save(path)
    assert path.read_text() == sample.read_text()
    assert fc.Certificate.load(VERSION_1).claims is None


def test_another_kind_of_our_files_is_named():
    with pytest.raises(fc.InputError, match="but a 'forest-complexity sources certificate'"):
        fc.EliminationCertificate.load(VERSION_1.with_name("sources-certificate-version-1.json"))


@pytest.mark.parametrize("touched", [False, True])
def test_saving_keeps_everything_and_the_empty_node(path, touched):
    certificate = fc.Certificate.load(VERSION_1)
    if touched:
        assert len(certificate.forest) == 4
    certificate.save(path)
    assert json.loads(path.read_text()) == json.loads(TEXT)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(labels, unique=True, max_size=5))
def test_labels_come_back_as_they_went_in(path, vertices):
    one_bag(vertices).save(path)
    assert list(fc.Certificate.load(path).phi) == vertices
    assert path.read_text().isascii()


def test_numpy_labels_and_values_are_plain_in_the_file(path):
    vertices = [np.int64(3), np.str_("a"), (np.uint8(1), "b"), "\udcff"]
    fc.Certificate(dict.fromkeys(vertices, 0), nx.empty_graph(1), np.int64(16)).save(path)
    assert repr(list(fc.Certificate.load(path).phi)) == repr([3, "a", (1, "b"), "\udcff"])


@pytest.mark.parametrize("label", [True, np.True_, 1.5, 2.0, None, b"x", frozenset(), (1, (2.5,))])
def test_any_other_label_is_named_and_the_old_file_stays(path, label):
    path.write_text("old")
    with pytest.raises(fc.InputError) as caught:
        one_bag([label]).save(path)
    assert repr(label) in str(caught.value)
    assert path.read_text() == "old"


@pytest.mark.parametrize("weights", [[0.1, 1 / 3], [2**63 + 1, 1], [10**40 + 1, 0], [2**53 + 1, 3]])
def test_weights_and_values_are_exact(path, weights):
    saved = one_bag([0, 1], dict(enumerate(weights)))
    saved.save(path)
    loaded = fc.Certificate.load(path)
    assert fc.check(nx.path_graph(2), loaded) == pytest.approx(saved.value)
    assert (loaded.value, loaded.weights) == (saved.value, saved.weights)


@pytest.mark.parametrize("graph", [nx.Graph(), nx.grid_2d_graph(4, 5), nx.empty_graph(3)])
def test_a_solvers_certificate_checks_after_the_trip(path, graph):
    result = fc.solve(graph, "tree-layering", [1 + v % 3 for v in range(len(graph))])
    result.certificate.save(path)
    assert fc.check(graph, path) == result.value


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_a_file_that_an_editor_saved_again(path, encoding):
    text = json.dumps(json.loads(edited(note="mine")), ensure_ascii=False, indent=2)
    path.write_text(text, encoding, newline="\r\n")
    assert fc.check(GRAPH, path) == 45


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("p tw 2 1\n1 2\n", "not a certificate"),
        ('{"value": 45}', "not a certificate"),
        ("[{}]", "not a certificate"),
        (TEXT[:90], "cut short at line 5"),
        (TEXT + TEXT, "damaged"),
        (TEXT.replace("\\u00fc", "ü").encode("latin-1"), "is not utf-8"),
        ('{"bags":' + "[" * 200_000, "nested too deeply"),
        (TEXT.replace('"x"', "[" * 100 + "]" * 100), "nested more than 32"),
        (TEXT.replace("45", "9" * 5000), "thousands of digits"),
        (TEXT.replace('"value"', '"value": 1, "value"'), "'value' is there twice"),
        (TEXT.replace('"forest":', '"trees":'), 'no "forest"'),
        (TEXT.replace("45", "1e999"), "finite number"),
        (edited(version=2), "version 2.*upgrade"),
        (edited(version=True), "version"),
        (edited(value="45"), "finite number"),
        (edited(value=float("nan")), "finite number"),
        (edited(bags={"0": [1]}), "list of lists"),
        (edited(bags=[[1], "ab"]), 'entry 1 of "bags"'),
        (edited(bags=[[1.0]]), "label 1.0"),
        (edited(bags=[[[True]]]), "bool"),
        (edited(bags=[[{}]]), "dict"),
        (edited(forest=[[0, 4]]), "two bag numbers"),
        (edited(forest=[[0, -1]]), "two bag numbers"),
        (edited(forest=[[0, 1.0]]), "two bag numbers"),
        (edited(forest=[[0, 1, 2]]), "two bag numbers"),
        (edited(weights=[[1, 2], [1], [2], []]), "shape"),
        (edited(weights=[[1], [2, 1], [-2], []]), "'Zürich' has the negative"),
        (edited(weights=[[1], [2, 1], [-(10**400)], []]), "negative"),
        (edited(weights=[[float("nan")], [2, 1], [10**400], []]), "Zürich"),
        (edited(weights=[[True], [2, 1], [2], []]), "not a number"),
    ],
    ids=lambda value: repr(value[-24:]),
)
def test_damage_is_refused_with_the_file_and_the_cause(path, content, cause):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(fc.InputError, match=f"c.json: .*{cause}"):
        fc.Certificate.load(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (edited(bags=[[1, 2], [1]]), "vertex 1 is in more than one place"),
        (edited(bags=[[[1, 2], [1, 2]]]), r"vertex \(1, 2\) is in more than one place"),
        (edited(forest=[[0, 1], [1, 2], [1, 0]]), "from 0 to 1 is there twice"),
    ],
    ids=["two bags", "one bag", "edge"],
)
def test_repeats_are_never_merged(path, content, cause):
    path.write_text(content)
    with pytest.raises(fc.InvalidCertificate, match=cause):
        fc.Certificate.load(path)


def test_what_is_too_large_to_load_is_not_saved(path, monkeypatch):
    monkeypatch.setattr(envelope, "MOST_BYTES", 50)
    with pytest.raises(fc.InputError, match="at most"):
        fc.Certificate.load(VERSION_1)
    with pytest.raises(fc.InputError, match="at most"):
        one_bag([1]).save(path)


def test_a_missing_file_and_a_folder(path):
    for wrong in (path, path.parent):
        with pytest.raises(fc.InputError, match="cannot read"):
            fc.Certificate.load(wrong)


def test_a_mutated_file_is_refused_or_still_true(path):
    rng = random.Random(0)
    for _ in range(1000):
        data, at = bytearray(TEXT.encode()), rng.randrange(len(TEXT))
        data[at : at + rng.randint(0, 2)] = rng.choices(
            b'[]{},:"0129-.e\0\xff', k=rng.randint(0, 2)
        )
        path.write_bytes(data)
        with suppress(fc.InputError, fc.InvalidCertificate):
            assert fc.check(GRAPH, path) == 45
