import shutil

import pytest
from PIL import Image

from umlatlas.classifier.training.synthetic import generate
from umlatlas.errors import AtlasError, UsageError

PROGRAMS = {"plantuml": ["plantuml", "dot"], "graphviz": ["dot"], "mermaid": ["mmdc", "chromium"]}


@pytest.mark.parametrize(("tool", "count"), [("plantuml", 12), ("graphviz", 20), ("mermaid", 2)])
def test_a_program_renders_as_many_pictures_as_asked(tmp_path, tool, count):
    if not all(map(shutil.which, PROGRAMS[tool])):
        pytest.skip(f"needs {' and '.join(PROGRAMS[tool])}")
    paths = list(generate(tmp_path, count, tools=[tool]))
    assert len(set(paths)) == count
    assert (tmp_path / "labels.csv").read_text().count(f",train,synthetic-{tool}\n") == count
    for path in paths:
        with Image.open(path) as image:
            darkest, lightest = image.convert("L").getextrema()
            assert lightest - darkest > 60
            assert max(image.size) <= 1400


@pytest.mark.parametrize("tool", PROGRAMS)
def test_a_missing_program_is_named_before_any_work(tmp_path, monkeypatch, tool):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match=f"{PROGRAMS[tool][0]} is not on PATH. Install"):
        generate(tmp_path / "out", 1, tools=["drawing", tool])
    assert not (tmp_path / "out").exists()


def test_a_broken_program_fails_with_its_own_words(tmp_path, monkeypatch):
    program = tmp_path / "dot"
    program.write_text("#!/bin/sh\necho 'no png plugin' >&2\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(AtlasError, match="no png plugin"):
        list(generate(tmp_path / "out", 2, tools=["graphviz"]))
