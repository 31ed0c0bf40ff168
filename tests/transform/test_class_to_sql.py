"""The worked example, with the model that it ships, and the files that `apply` and `learn` take."""

import json
import random
import sqlite3
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from recipes.class_to_sql.make_examples import class_model, node, schema
from tests.support import ROOT, cli
from umlatlas import transform
from umlatlas.cli.app import app
from umlatlas.errors import UsageError
from umlatlas.notation.json_form import as_json
from umlatlas.notation.model import Class, ClassModel, Member, Relation
from umlatlas.notation.xmi import as_xmi

RECIPE = ROOT / "recipes/class_to_sql"
MODEL = RECIPE / "model.npz"
SHOP = ClassModel(
    [
        Class("Customer", attributes=[Member("fullName", type="String")]),
        Class("SalesOrder", attributes=[Member("total", type="double")]),
    ],
    [Relation("association", "Customer", "SalesOrder", "1", "*")],
)
TABLES = node(
    "Schema",
    node("Table", "customer", node("Column", "full_name", "TEXT")),
    node("Table", "sales_order", node("Column", "total", "REAL"), node("ForeignKey", "customer_id", "customer")),
)
LINE = json.dumps(as_json(SHOP))


def run(*arguments, **options):
    return CliRunner().invoke(app, ["transform", *map(str, arguments)], catch_exceptions=False, **options)


def test_a_picture_becomes_sql_that_sqlite_runs(tmp_path):
    (tmp_path / "library.json").write_text(cli("extract", RECIPE / "library.png", "--to", "json").out)
    applied = cli("transform", "apply", MODEL, "library.json")
    assert (applied.status, applied.err) == (0, "")
    database = sqlite3.connect(":memory:")
    database.executescript(
        subprocess.check_output([sys.executable, RECIPE / "to_sql.py"], input=applied.out, text=True)
    )
    keys = database.execute("""SELECT t.name, k."table" FROM sqlite_schema t, pragma_foreign_key_list(t.name) k""")
    assert sorted(keys) == [
        ("author", "person"),
        ("author_book", "author"),
        ("author_book", "book"),
        ("book_copy", "book"),
        ("loan", "book_copy"),
        ("loan", "member"),
        ("member", "person"),
    ]
    database.execute("INSERT INTO book_copy (shelf, condition) VALUES ('A1', 'WORN')")
    with pytest.raises(sqlite3.IntegrityError):
        database.execute("INSERT INTO book_copy (shelf, condition) VALUES ('A1', 'BURNT')")


def test_the_shipped_model_follows_the_rules_of_its_examples():
    learned, rng = transform.load(MODEL), random.Random(1)
    models = [class_model(rng, 30) for _ in range(30)]
    assert sum(learned.apply(each).output == schema(each) for each in models) >= 29


def test_applying_needs_no_torch():
    code = f"from umlatlas import transform; transform.load({str(MODEL)!r}).apply({as_json(SHOP)})"
    subprocess.run([sys.executable, "-c", f"{code}; import sys; assert 'torch' not in sys.modules"], check=True)


@pytest.mark.parametrize(
    "text",
    [LINE, f"\ufeff\r\n{LINE}\r\n\r\n", json.dumps(as_json(SHOP), indent=2), f"[{LINE}]", as_xmi(SHOP)],
    ids=["line", "windows", "indented", "array", "xmi"],
)
def test_a_class_model_is_read_however_it_is_saved(text):
    assert json.loads(run("apply", MODEL, "-", input=text).stdout) == TABLES


def test_lines_may_end_as_on_an_old_mac():
    assert len(run("apply", MODEL, "-", input=f"{LINE}\r{LINE}\r").stdout.splitlines()) == 2


def test_malformed_lines_are_named_and_nothing_is_printed(tmp_path):
    deep = '{"label": "a", "children": [' * 150 + "]}" * 150
    lines = [
        LINE,
        "",
        '{"label": ',
        '{"label": "a", "children": [{"label": 3}]}',
        '{"path": "a.png", "error": "cut"}',
        deep,
    ]
    (tmp_path / "inputs").write_text("\n".join(lines))
    outcome = cli("transform", "apply", MODEL, "inputs")
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.splitlines() == [
        "inputs, line 3: not JSON at column 11 (Expecting value).",
        'inputs, line 4: a child of a must be an object whose "label" is a string.',
        "inputs, line 5: a.png gave no model: cut.",
        "inputs, line 6: a tree may have at most 20,000 nodes and 100 levels.",
        'Mend or delete those. A tree is {"label": "Class", "children": [TREE, ...]}, in JSON.',
    ]


def test_malformed_pairs_are_named(tmp_path):
    pytest.importorskip("lightning")
    lines = [
        {"input": TABLES, "output": TABLES},
        {"input": TABLES},
        {"input": TABLES, "output": {"label": "a", "kids": []}},
    ]
    (tmp_path / "pairs").write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(UsageError, match=r'line 2: a pair must be.*\n.*line 3: in "output", the root has "kids"'):
        run("learn", "pairs", "-o", "model")
    assert not (tmp_path / "model").exists()


def test_only_a_model_is_written_over(tmp_path):
    (tmp_path / "pairs").write_text(LINE)
    with pytest.raises(UsageError, match="exists and is not a model from `transform learn`"):
        run("learn", "pairs", "-o", "pairs")
    for _ in range(2):
        transform.load(MODEL).save("copy")
    assert transform.load("copy").apply(SHOP).output == TABLES


@pytest.mark.parametrize("data", [b"", LINE.encode(), MODEL.read_bytes()[:5000]], ids=["empty", "json", "cut"])
def test_what_is_no_model_is_refused(tmp_path, data):
    (tmp_path / "model").write_bytes(data)
    with pytest.raises(UsageError, match="not a model that this release can read"):
        transform.load("model")


def test_an_input_of_another_language_gets_warnings():
    assert "the root is 'Families'" in transform.load(MODEL).apply(node("Families", "a")).warnings[0]
