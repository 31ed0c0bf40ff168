import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

from tests.support import id_of, write_files
from umlatlas.errors import AtlasError, UsageError


def rows_of(folder):
    return [json.loads(line) for line in (folder / "metadata.jsonl").read_text().splitlines()]


def test_an_export_holds_what_the_search_finds(examples_atlas, tmp_path):
    number = examples_atlas.export(tmp_path / "out", type=["class", "sequence"])
    hits, rows = examples_atlas.search(type=["class", "sequence"]).hits, rows_of(tmp_path / "out")

    assert number == len(rows)
    assert [(row["id"], row["label"], row["url"]) for row in rows] == [(h.id, h.type, h.sightings[0].url) for h in hits]
    assert any(row["original"].endswith(".svg") for row in rows)
    for row in rows:
        assert id_of((tmp_path / "out" / row["original"]).read_bytes()) == row["id"]
        assert Path(row["file_name"]).parent.name == row["label"]
        with Image.open(tmp_path / "out" / row["file_name"]) as picture:
            assert picture.width > 200


def test_other_files_are_never_overwritten(examples_atlas, tmp_path):
    write_files(tmp_path / "out", {"thesis.txt": "mine"})
    with pytest.raises(UsageError, match="already holds"):
        examples_atlas.export(tmp_path / "out")
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["thesis.txt"]


def test_a_failed_export_leaves_nothing(examples_atlas, atlas, tmp_path):
    shutil.copytree(examples_atlas.settings.data, atlas.settings.data)
    with pytest.raises(AtlasError, match="No diagram matches"):
        atlas.export(tmp_path / "exports/out", "zeppelin")
    Path(atlas.search(limit=100).hits[-1].file).unlink()
    with pytest.raises(AtlasError, match="Copy it back from file:"):
        atlas.export(tmp_path / "exports/out")
    assert list((tmp_path / "exports").iterdir()) == []


def test_an_export_into_the_working_folder(examples_atlas):
    assert examples_atlas.export(".", type="sequence") == len(rows_of(Path()))
    assert sorted(entry.name for entry in Path().iterdir()) == ["metadata.jsonl", "sequence"]
