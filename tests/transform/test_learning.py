import json
import random

import numpy as np
import pytest
from typer.testing import CliRunner

from benchmarks.transform_cases import TYPES, groups, node, pairs
from umlatlas import transform
from umlatlas.cli.app import app
from umlatlas.errors import UsageError

pytest.importorskip("lightning")


def tables(rng, size):
    """A filter, a lookup through a reference, a sort, a count and names made from names."""
    parts = groups(rng, size)
    keys = {owner: rng.choice(list(TYPES)) for owner in parts}
    classes, made = [], []
    for owner, names in parts.items():
        links = [(name, rng.choice(list(parts)), rng.choice(["kept", "kept", "dropped"])) for name in names]
        classes.append(node("Class", owner, keys[owner], *(node("Link", *link) for link in links)))
        columns = [node("Column", f"{name}_id", TYPES[keys[to]]) for name, to, how in sorted(links) if how == "kept"]
        made.append(node("Table", owner.upper(), str(len(links)), *columns))
    return node("Model", *classes), node("Schema", *made)


def run(*arguments):
    return CliRunner().invoke(app, ["transform", *map(str, arguments)], catch_exceptions=False)


def saved(file, rows):
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return file


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned")
    examples = saved(folder / "pairs.jsonl", pairs(tables, 80, 3, 14, seed=1))
    return folder / "model", run("learn", examples, "-o", folder / "model")


def test_learn_reports_its_accuracy_on_pairs_set_aside(learned):
    _, outcome = learned
    assert "Learned from 72 pairs" in outcome.stdout
    assert "8 of 8 pairs set aside exactly right (100.0%)" in outcome.stdout
    assert "Training" in outcome.stderr


def test_new_models_come_out_right_even_at_twice_the_size(learned, tmp_path):
    trials = pairs(tables, 20, 8, 12, seed=2) + pairs(tables, 10, 28, 28, seed=3)
    outcome = run("apply", learned[0], saved(tmp_path / "inputs.jsonl", [pair["input"] for pair in trials]))
    assert [json.loads(line) for line in outcome.stdout.splitlines()] == [pair["output"] for pair in trials]
    assert "line 30: Unlike the training inputs: it has" in outcome.stderr
    assert "line 1:" not in outcome.stderr


@pytest.mark.parametrize(
    ("parts", "warning"),
    [
        ([node("Class", "a", "Date")], "'Date' is new in 'Class'"),
        ([node("Class", "a")], "a 'Class' has too few leaves"),
        ([node("Class", "a", "String", node("Link", "b", "c", "kept"))], "'c' in 'Link' refers to nothing"),
        ([node("Class", "a", "String"), node("Class", "a", "String")], "more than one 'Class' is called 'a'"),
        ([node("Class", "a", "String"), node("Package", node("Class", "b"))], ": 'Package' is new in 'Model'."),
    ],
)
def test_a_warning_says_how_an_input_is_unlike_the_training(learned, parts, warning):
    assert warning in transform.load(learned[0]).apply(node("Model", *parts)).warnings[0]


def test_a_model_is_plain_arrays_and_json(learned):
    with np.load(learned[0], allow_pickle=False) as arrays:
        assert json.loads(arrays["transformation.json"])["report"]["exact"] == 1
        assert {arrays[name].dtype for name in arrays if name != "transformation.json"} == {np.dtype("float32")}


def test_the_papers_recipe_restores_names(tmp_path):
    def swap(rng, _):
        first, second = (f"name{rng.random()}" for _ in range(2))
        return node("Pair", first, second), node("Swapped", second, first)

    transform.learn(pairs(swap, 40, 1, 1, seed=1), recipe="tree-lstm").save(tmp_path / "model")
    assert transform.load(tmp_path / "model").apply(node("Pair", "x", "y")).output == node("Swapped", "y", "x")


def test_what_cannot_be_learned_is_said_to_be_so(tmp_path):
    rng = random.Random(0)
    rows = [{"input": node("In", f"name{n}"), "output": node("Out", rng.choice("abcdefgh"))} for n in range(60)]
    rows.append(rows[0] | {"output": node("Out")})
    outcome = run("learn", saved(tmp_path / "pairs.jsonl", rows), "-o", "model", "--recipe", "tree-lstm", "--json")
    report = json.loads(outcome.stdout)
    assert (report["pairs"], report["learned_from"], report["set_aside"]) == (61, 54, 6)
    assert report["exact"] == 1 - len(report["missed"]) / 6 < 0.9
    assert "Lines 1 and 61 have the same input and different outputs" in outcome.stderr
    applied = run("apply", "model", saved(tmp_path / "inputs.jsonl", rows[:1]), "--json")
    assert json.loads(applied.stdout)["confidence"] < 0.9
    assert "this model got only" in applied.stderr
    assert "line 1: Unsure" in applied.stderr


def test_too_few_pairs_and_unknown_recipes_are_refused():
    with pytest.raises(UsageError, match="at least 3 different pairs"):
        transform.learn([{"input": node("a"), "output": node("b")}] * 5)
    with pytest.raises(UsageError, match="Choose from: pointer tree-lstm"):
        transform.learn([], recipe="lstm")
