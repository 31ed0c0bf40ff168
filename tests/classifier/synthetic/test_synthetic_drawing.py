import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from umlatlas.classifier.training.synthetic import generate
from umlatlas.errors import UsageError
from umlatlas.labels import LABELS

COUNT = 400


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawings")
    assert len(list(generate(folder, COUNT, seed=1, tools=["drawing"]))) == COUNT
    return folder


def drawings(folder, *labels):
    paths = [path for label in labels or ("*",) for path in sorted(folder.glob(f"{label}/*.json"))]
    assert paths
    return [(path.with_suffix(".png"), json.loads(path.read_text(encoding="utf-8"))) for path in paths]


def contrast(pixels, left, top, right, bottom):
    patch = pixels[max(0, int(top)) : int(bottom) + 1, max(0, int(left)) : int(right) + 1]
    return int(patch.max()) - int(patch.min())


def test_labels_list_every_picture_and_cover_every_kind_of_diagram(folder):
    with (folder / "labels.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert {folder / row["path"] for row in rows} == set(folder.rglob("*.png"))
    assert {(row["split"], row["author"]) for row in rows} == {("train", "synthetic-drawing")}
    assert {row["label"] for row in rows} == set(LABELS) - {"photo", "graphic"}


def test_a_seed_decides_every_byte(tmp_path):
    def files(name, seed):
        list(generate(tmp_path / name, 12, seed=seed, tools=["drawing"]))
        return [path.read_bytes() for path in sorted((tmp_path / name).rglob("*.*"))]

    assert files("first", 5) == files("again", 5) != files("other", 6)


def test_geometry_lies_within_the_picture(folder):
    for path, geometry in drawings(folder):
        with Image.open(path) as image:
            assert image.size == (geometry["width"], geometry["height"])
            assert max(image.size) <= 1400
        for node in geometry["nodes"]:
            left, top, right, bottom = node["box"]
            assert -8 <= left < right <= geometry["width"] + 8, path
            assert -8 <= top < bottom <= geometry["height"] + 8, path


def test_boxes_texts_and_edges_are_where_the_ink_is(folder):
    found = []
    for path, geometry in drawings(folder, "class", "object", "profile"):
        with Image.open(path) as image:
            pixels = np.asarray(image.convert("L"))
        for node in geometry["nodes"]:
            left, top, right, bottom = node["box"]
            probes = [(left, (top + bottom) / 2), ((left + right) / 2, bottom)]
            found += [contrast(pixels, x - 4, y - 4, x + 4, y + 4) > 25 for x, y in probes]
            found += [contrast(pixels, *line["box"]) > 25 for line in node["lines"]]
        for edge in geometry["edges"]:
            x, y = np.mean(edge["points"][:2], axis=0)
            found.append(contrast(pixels, x - 5, y - 5, x + 5, y + 5) > 25)
    assert np.mean(found) > 0.99


def test_edges_end_on_the_nodes_they_name(folder):
    for path, geometry in drawings(folder, "class", "istar"):
        for edge in geometry["edges"]:
            for end, (x, y) in (("source", edge["points"][0]), ("target", edge["points"][-1])):
                left, top, right, bottom = geometry["nodes"][edge[end]]["box"]
                gap = 5 * geometry["zoom"]  # some looks stop a line short
                assert left - gap <= x <= right + gap and top - gap <= y <= bottom + gap, path


def test_profiles_extend_metaclasses_with_filled_arrows(folder):
    for _, geometry in drawings(folder, "profile"):
        extensions = [edge for edge in geometry["edges"] if edge["kind"] == "extension"]
        assert {edge["target_marker"] for edge in extensions} == {"filled_triangle"}
        for edge in extensions:
            assert "metaclass" in geometry["nodes"][edge["target"]]["lines"][0]["text"].lower()


@pytest.mark.parametrize(("count", "tools"), [(1, ["crayon"]), (1, []), (-1, ["drawing"])])
def test_a_wrong_call_writes_nothing(tmp_path, count, tools):
    with pytest.raises(UsageError):
        generate(tmp_path / "out", count, tools=tools)
    assert not (tmp_path / "out").exists()


def test_torch_is_not_imported():
    code = "import sys, umlatlas.classifier.training.synthetic; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_classes_carry_stereotypes_but_nothing_that_means_profile(folder):
    classes = [geometry for _, geometry in drawings(folder, "class")]
    texts = [line["text"].lower() for geometry in classes for node in geometry["nodes"] for line in node["lines"]]
    assert sum(text.startswith(("«", "<<")) for text in texts) > len(classes)
    assert not any("metaclass" in text or "stereotype" in text for text in texts)
    assert all(edge["target_marker"] != "filled_triangle" for geometry in classes for edge in geometry["edges"])


def test_existing_labels_are_never_overwritten(tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    with pytest.raises(UsageError, match="already has"):
        generate(tmp_path, 1, tools=["drawing"])
