"""Text in a legacy encoding gives the right names if it is named, and never another graph."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._cli import main

RUSSIAN = ["Орлов", "Орлова", "Котов", "Котова", "Шпак", "Ева"]
# Each has the byte 0x85 or 0xA0 in some name, or a letter whose second byte is | or \.
NAMES = {
    "cp866": RUSSIAN,
    "cp1251": [*RUSSIAN[:4], "Шпак…", "Шпак"],
    "cp932": ["水戸", "東京", "高山", "水原", "ポート", "あ", "代表"],
    "gbk": ["北京", "聽", "厖", "東", "東亅", "乗"],
    "big5": ["台北", "會", "四會", "許", "成功", "台"],
    "cp949": ["서울", "부산", "똠", "쁅", "갂", "뷁"],
    "mac-roman": ["Örebro", "MALMÖ", "MALM", "Ott†", "Ott", "León"],
    "cp850": ["Bogotá", "Bogot", "Città", "Citt", "Málaga", "à"],
    "iso2022_jp": ["水戸", "東京", "が", "あ", "高山", "水原"],
    "utf-16-le": RUSSIAN,
}
FORMS = {
    "a.csv": lambda g: ["source,target", *(f"{u},{v}" for u, v in g.edges)],
    "quoted.csv": lambda g: ['"source","target"', *(f'"{u}",{v}' for u, v in g.edges)],
    "a.tsv": lambda g: ["source\ttarget", *(f"{u}\t{v}" for u, v in g.edges)],
    "a.txt": lambda g: [f"{u} {v}" for u, v in g.edges],
    "a.adjlist": nx.generate_adjlist,
    "listed.adjlist": lambda g: [f"{v}: {', '.join(g[v])}" for v in g],
    "a.gal": lambda g: [str(len(g)), *(f"{v} {len(g[v])}\n{' '.join(g[v])}" for v in g)],
    "a.gwt": lambda g: [f"0 {len(g)} map id", *(f"{u} {v} 1" for u, v in g.edges)],
    "a.gml": lambda g: [
        "graph [",
        *(f'node [ id "{v}" ]' for v in g),
        *(f'edge [ source "{u}" target "{v}" ]' for u, v in g.edges),
        "]",
    ],
    "matrix.csv": lambda g: [
        ",".join(["", *g]),
        *(",".join([u, *("01"[v in g[u]] for v in g)]) for u in g),
    ],
}


def saved(folder, name, data):
    (folder / name).write_bytes(data)
    return folder / name


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", NAMES)
def test_names_neither_merge_nor_split(encoding, form, tmp_path):
    shuffle = random.Random(0)
    for shape in (nx.cycle_graph(6), nx.star_graph(4), nx.path_graph(3)) * 2:
        meant = nx.relabel_nodes(shape, dict(enumerate(shuffle.sample(NAMES[encoding], 6))))
        text = "".join(f"{line}\n" for line in FORMS[form](meant))
        path = saved(tmp_path, form, text.encode(encoding))
        assert fc.read_graph(path, encoding=encoding).adj == meant.adj
        try:
            garbled = fc.read_graph(path)
        except fc.InputError as error:
            assert "--encoding" in str(error)
        else:
            assert nx.is_isomorphic(garbled, meant), text


@pytest.mark.parametrize("space", ["\xa0", "\x85", "\u2003", "\u2028", "\u3000"])
@pytest.mark.parametrize("form", FORMS)
def test_other_spaces_belong_to_a_name(form, space, tmp_path):
    meant = nx.cycle_graph([f"New{space}York", f"Lyon{space}", f"{space}Oslo", "Rome", "Bern"])
    text = "".join(f"{line}\n" for line in FORMS[form](meant))
    assert fc.read_graph(saved(tmp_path, form, text.encode())).adj == meant.adj


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("水戸\u3000東京\n東京\u3000高山\n".encode(), "several names"),
        ("1 2\xa03\n2 1\n".encode(), "several names"),
        ("ash\xa0elm\xa0oak\nelm yew\n".encode(), "several names"),
        ("東京|水戸|ポート\n".encode("cp932"), "half of a letter"),
        (b"\x1b[32mash\x1b[0m elm\nash oak\n", "one vertex"),
        ("a b\n\xa0\n".encode(), "only a space"),
        ("ash elm\xa0\nelm oak\n".encode(), "one vertex"),
        ("Ávila León\n".encode() + "Ávila Lugo\n".encode("cp1252"), "one vertex"),
        ("Šid Ávila\n".encode() + "Šid Lugo\n".encode("cp1252"), "one vertex"),
        ("Орлов Шпак\n".encode() + "Орлов Котов\n".encode("cp1251"), "other names are not"),
        ("1 2\n2 3\n".encode("utf-16") + b"4 5\n5 6\n", "another encoding"),
        ("1 2\n2 3\n".encode("utf-16") + b"4 55", "another encoding"),
        ("1 2\r\n2 3".encode("utf-16") + b"\r\n4 55\r\n", "another encoding"),
        ("\ufeff1 2\n".encode("utf-16-be") + "León Lugo1\n".encode(), "another encoding"),
        ("1 2\n2 3\n".encode("utf-16") + b"4 55\n", "damaged"),
    ],
)
def test_what_would_give_another_graph_is_refused(data, cause, tmp_path):
    with pytest.raises(fc.InputError, match=cause):
        fc.read_graph(saved(tmp_path, "a.adjlist", data))


@pytest.mark.parametrize(
    ("data", "encoding", "cause"),
    [
        (b"a b\nb \xe9\n", "utf-8", "line 2: this is not text in 'utf-8'"),
        ("a b\n".encode("utf-8-sig"), "cp1251", "mark of UTF-8"),
        (b"a b\n", "klingon", "unknown encoding"),
        (b"a b\n", "hex", "unknown encoding"),
        (b"a b\n", 1252, "unknown encoding"),
    ],
)
def test_a_named_encoding_has_no_fallback(data, encoding, cause, tmp_path):
    with pytest.raises(fc.InputError, match=cause):
        fc.read_graph(saved(tmp_path, "a.txt", data), encoding=encoding)


def test_a_bar_may_follow_a_western_accent(tmp_path):
    path = saved(tmp_path, "a.txt", "from|to\nBogotá|Cali\n".encode("cp1252"))
    assert list(fc.read_graph(path).edges) == [("Bogotá", "Cali")]


def test_a_lone_name_with_another_space_gets_a_warning(tmp_path, caplog):
    graph = fc.read_graph(saved(tmp_path, "a.adjlist", "ash elm\noak\xa0yew\n".encode()))
    assert list(graph) == ["ash", "oak\xa0yew", "elm"] and "several names" in caplog.text


def test_the_flag_holds_for_every_file_of_a_command(tmp_path, capsys):
    def file(name, text):
        return str(saved(tmp_path, name, text.encode("cp866")))

    graph = [file("a.csv", "source,target\nОрлов,Орлова\n"), "--encoding", "cp866"]
    bags = file("bags.csv", "Орлов,Шпак\nОрлова,Шпака\n")
    weights = file("weights.csv", "Орлов,1\nОрлова,2\n")
    assert main(["check", graph[0], bags, *graph[1:], "--weights", weights, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["value"] == 10
    places = file("places.csv", "Орлов,0,0\nОрлова,1,1\n")
    picture = str(tmp_path / "a.svg")
    assert main(["plot", *graph, "--coordinates", places, "--output", picture]) == 0
    assert main(["bound", *graph, "--c", weights, "--statistic", "sum"]) == 0


def test_an_instance_takes_the_flag_for_its_weights(tmp_path):
    weights = saved(tmp_path, "weights.csv", "0,1\n1,2\n".encode("utf-16-le"))
    assert main(["solve", "path:2", "--weights", str(weights), "--encoding", "utf-16-le"]) == 0


@pytest.mark.parametrize("rows", ["0,Шпак\n1,Шпака\n".encode("cp866"), b"0,7\n1,7\xa0\n"])
def test_bags_neither_merge_nor_split(rows, tmp_path):
    bags = saved(tmp_path, "bags.csv", rows)
    with pytest.raises(fc.InputError, match="may be one bag"):
        fc.solve(nx.path_graph(2), initial=bags)


def test_compare_takes_the_encoding(tmp_path):
    path = saved(tmp_path, "a.csv", "source,target\nОрлов,Орлова\n".encode("cp866"))
    with ThreadPoolExecutor(1) as pool:
        (row,) = fc.compare(path, "layering", encoding="cp866", reference=False, executor=pool).rows
    assert (row.vertices, row.edges, row.error) == (2, 1, None)
