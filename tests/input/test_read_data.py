"""The named columns of a table of data."""

from datetime import datetime

import pytest

from forest_complexity import InputError
from forest_complexity._input.tables.data import read_columns


def read(folder, content, encoding=None):
    (path := folder / "data.csv").write_bytes(content.encode(encoding or "utf-8"))
    table, (mark, school) = read_columns(path, ["mark", "school"], encoding)
    return table.lines, table.cells(school), table.amounts(mark)


@pytest.mark.parametrize("encoding", [None, "cp850", "utf-16"])
@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("school,mark\nPré,1.5\n#2,-2\n", [2, 3]),
        ("Marks of 2020\nMade;today\n\nSchool;age;Mark;\nPré;9;1,5;\n;;;\n#2;8;−2;\n", [5, 7]),
        ('"school" "mark"\n"1" "Pré" 1.5\n"2" "#2" -2\n', [2, 3]),
        ("# mark school\n1.5 Pré\n-2 #2\n", [2, 3]),
        ("mark,school\n1.5,Pré\n# a remark, in two parts\nmark,school\n-2,#2\n", [2, 5]),
    ],
)
def test_named_columns_come_with_their_lines(content, lines, encoding, tmp_path):
    content = content.replace("−", "-") if encoding == "cp850" else content
    assert read(tmp_path, content, encoding) == (lines, ["Pré", "#2"], [1.5, -2])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("school,score\na,1\n", "no column 'mark'.*1 'school', 2 'score'"),
        ("school,mark,mark\na,1,2\n", "2 columns are named 'mark'"),
        ("school,mark\na,1\nb\n", "line 3: a number is missing"),
        ("school,mark\na,1\nb,NA\n", "line 3: 'NA' is no number"),
        ("school,mark\na,1\nb,2,5\n", "line 3: .*too many fields"),
        ("school;mark\na;1\nb;1,234\n", "line 3: .*ambiguous"),
        ("school,mark\na,1\nb,2\nTotal,3\n", "line 4: .*sum up"),
        ("mark\n1\n2\n", "two columns or more"),
        ("# nothing\n", "empty"),
    ],
)
def test_a_bad_table_names_the_line(content, cause, tmp_path):
    with pytest.raises(InputError, match=f"data.csv.*{cause}"):
        read(tmp_path, content)


def column_of(folder, cells):
    (path := folder / "data.csv").write_text("".join(f"k;{x}\n" for x in ["x", *cells]), "utf-8")
    return read_columns(path, ["x"])[0]


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["01.02.2024", "13.2.2024 9:05"], ["2024-02-01", "2024-02-13T09:05"]),
        (["1/2/2024", "1/13/2024 17:05:30"], ["2024-01-02", "2024-01-13T17:05:30"]),
        (["2024/1/2", "20240103", "2024-03"], ["2024-01-02", "2024-01-03", "2024-03-01"]),
        (["3-Jan-2024", "March 4, 2024"], ["2024-01-03", "2024-03-04"]),
        (["2024-01-02 08:00:00 UTC", "2024-01-02T09:00+01:00"], ["2024-01-02T08:00Z"] * 2),
    ],
)
def test_times(cells, meant, tmp_path):
    assert column_of(tmp_path, cells).times(1) == list(map(datetime.fromisoformat, meant))


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1.234", "-2.5e1"], [1.234, -25]),
        (["1.234", "2,5"], [1234, 2.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["TRUE", "false", "1"], [1, 0, 1]),
        (["1.234", "2"], None),
        (["1,234", "12,000"], None),
    ],
)
def test_the_whole_column_decides_what_a_number_means(cells, meant, tmp_path):
    table = column_of(tmp_path, cells)
    if meant is None:
        with pytest.raises(InputError, match=r"line 2: .*ambiguous"):
            table.numbers(1, -1e9, 1e9)
    else:
        assert table.numbers(1, -1e9, 1e9).tolist() == meant
