import pytest

from umlatlas.errors import UsageError
from umlatlas.spreadsheet import read_table


def rows(tmp_path, text, *required):
    (file := tmp_path / "t.csv").write_bytes(text.encode())
    return [[row[name] for name in required] for _, row in read_table(file, required)]


@pytest.mark.parametrize(
    "text",
    [
        'id,text\n1,"a, b"',
        "\ufeffTitle\r\n\r\nID ; Text\r\n1;a, b\r\n;\r\n",
        "id\ttext\r1\ta, b\r",
        '```csv\nid,text\n1,"a, b"\n```\n',
        'ｉｄ,text,"a note\non two lines"\n1,"a, b",\n',
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(tmp_path, text):
    assert rows(tmp_path, text, "id", "text") == [["1", "a, b"]]


def test_with_one_column_nothing_is_a_separator(tmp_path):
    assert rows(tmp_path, 'text\na, b; c\n"d,\ne"\n', "text") == [["a, b; c"], ["d,\ne"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,text\n1,ok\n2,"never closed\n3,swallowed\n', "line 3: a quote is never closed"),
        ("Text\nid,text\n1,a\n", "line 2: more cells"),
        ("text,Text\na,b\n", "more than one column for text"),
        pytest.param("text" + ",x" * 30_000, "over 2,000 columns", id="wide"),
    ],
)
def test_what_is_unclear_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        rows(tmp_path, text, "text")
