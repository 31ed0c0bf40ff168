import shutil
import subprocess
import time
from pathlib import Path

import pytest
import torch

from tests.support import CHART, CLASSES, SEQUENCE, UMLATLAS, cli, id_of, scaled, write_files
from umlatlas import Atlas, learning
from umlatlas.classifier.runtime import SHIPPED_MODEL
from umlatlas.classifier.training.depthwise import speed_up_depthwise
from umlatlas.classifier.training.saving import load_weights
from umlatlas.errors import UsageError

QUICK = ("--side", "96", "--epochs", "25", "--batch", "8", "--rate", "0.001", "--workers", "1", "--device", "cpu")


@pytest.fixture(scope="module")
def trained(shapes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, cli("train", shapes, "-o", folder, *QUICK, "--json").rows[0]


def changed_weights(model, start=SHIPPED_MODEL, by=1e-3):
    before, after = load_weights(start).state, load_weights(Path(model)).state
    unchanged = {name for name, value in before.items() if value.shape == after[name].shape}
    return set(after) - {name for name in unchanged if torch.allclose(before[name], after[name], by, by / 1000)}


def test_a_model_with_labels_of_its_own_works_everywhere(trained, shapes, tmp_path):
    folder, report = trained
    assert (report["labels"], report["pictures"], report["validation"]["pictures"]) == (
        ["crosses", "round_things"],
        30,
        6,
    )
    assert "validation_accuracy" in next(folder.glob("logs/*/metrics.csv")).read_text()
    shutil.copy(report["model"], "moved.onnx")

    rows = cli("classify", shapes, "--model", "moved.onnx", "--json").rows
    assert sum((row["type"] == "crosses") == (Path(row["path"]).parent.name == "crosses") for row in rows) >= 29
    crosses = sum(row["type"] == "crosses" for row in rows)
    with Atlas(tmp_path / "atlas", model=folder, keep="crosses") as atlas:
        assert atlas.crawl(shapes).by_type == {"crosses": crosses}
        assert atlas.search(type="crosses").total == crosses
    assert cli("train", shapes, "-o", folder, *QUICK).status == 2


def test_a_killed_run_goes_on_to_the_same_model(trained, shapes, tmp_path):
    process = subprocess.Popen([*UMLATLAS, "train", shapes, "-o", "run", *QUICK])
    while not (tmp_path / "run/resume.ckpt").exists() and process.poll() is None:
        time.sleep(0.01)
    process.kill()
    process.wait()
    assert "other options" in cli("train", shapes, "-o", "run", *QUICK, "--seed", "1").err

    assert cli("train", shapes, "-o", "run", *QUICK).status == 0
    assert len(list(tmp_path.glob("run/logs/*"))) == 2
    assert changed_weights(tmp_path / "run", trained[0], by=0) == set()


def test_freezing_leaves_the_frozen_weights_alone(trained, shapes):
    part = changed_weights(trained[0])
    assert "blocks.2.0.conv_dw.weight" in part
    assert not any(name.startswith(("conv_stem", "bn1", "blocks.0", "blocks.1")) for name in part)

    base = learning.train(shapes, out="base", strategy="base", sides=[96], epochs=1)
    assert changed_weights(base.model) == {"classifier.weight", "classifier.bias"}


def test_a_student_learns_from_a_teacher_on_unlabelled_pictures(trained, shapes, tmp_path):
    files = sorted(shapes.glob("*/*.png"))
    rows = [f"{file},{file.parent.name if file.stem == '0' else ''}" for file in files]
    (tmp_path / "labels.csv").write_text("\n".join(["path,label", *rows]))
    student = learning.train(
        "labels.csv",
        out="student",
        backbone="gosala_4layers_3x3_96",
        view="square",
        teachers=[str(trained[0])],
        sides=[96],
        epochs=12,
        rate=0.001,
    )
    assert student.pictures == 36
    assert cli("evaluate", shapes, "--model", student.model, "--json").rows[0]["figures"]["accuracy"]["value"] > 0.9


@pytest.mark.parametrize("strategy", ["base", "part"])
def test_any_backbone_cross_validates_on_cached_features(shapes, strategy):
    small = {"backbone": "resnet10t", "pretrained": False, "view": "square", "sides": [96], "copies": 2}
    evaluation = learning.cross_validate(
        shapes, folds=3, strategy=strategy, epochs=60 if strategy == "base" else 12, rate=0.01, batch=8, **small
    )
    assert evaluation.pictures == 36
    assert evaluation.figures["accuracy"].value > 0.75


def test_the_loop_from_labels_to_a_reclassified_atlas(atlas, tmp_path):
    atlas.crawl(write_files(tmp_path / "in", {"a.png": scaled(SEQUENCE, 0.6), "b.png": CLASSES, "c.png": CHART}))
    atlas.label(id_of(scaled(SEQUENCE, 0.6)), "timing")
    atlas.review.label({id_of(CLASSES): "Profile"}, "ada", vote=True)
    atlas.crawl(write_files(tmp_path / "in", {"better.png": SEQUENCE}))
    assert atlas.stats().by_type == {"profile": 1, "timing": 1}

    trained = learning.train(atlas.settings.data, out="run", sides=[96], epochs=1, strategy="base")
    assert (trained.pictures, len(trained.labels)) == (2, 23)
    (stored,) = cli("reclassify", "--model", trained.model, "--json").rows
    assert (stored["judged"], stored["without_pixels"]) == (3, 1)
    assert [(hit.id, hit.reviewed) for hit in atlas.search("better", type="timing").hits] == [(id_of(SEQUENCE), True)]
    assert atlas.show(id_of(CLASSES)).model == stored["model"] != atlas.show(id_of(CHART)).model

    (refetched,) = cli("reclassify", "--model", trained.model, "--refetch", "--json").rows
    assert (refetched["judged"], refetched["refetched"], refetched["without_pixels"]) == (0, 1, 0)
    assert atlas.show(id_of(CHART)).model == stored["model"]
    assert atlas.show(id_of(CLASSES)).type == "profile"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"backbone": "resnet5000"}, "no backbone"),
        ({"strategy": "distil"}, "needs a --teacher"),
        ({"teachers": [str(SHIPPED_MODEL)]}, "does not know the labels crosses"),
        ({"start": __file__}, "neither a model"),
        ({"recipe": "tavares-vgg16-base"}, "at least two labels"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(shapes, tmp_path, changes, message):
    with pytest.raises(UsageError, match=message):
        learning.train(shapes, out="run", **changes)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("size", "stride", "height"), [(3, 2, 12), (5, 1, 9), (5, 2, 11), (7, 1, 8)])
def test_the_fast_depthwise_gradients_are_the_usual_ones(size, stride, height):
    layer = torch.nn.Conv2d(4, 4, size, stride, size // 2, groups=4, bias=False).double()
    inputs = torch.randn(2, 4, height, 10, dtype=torch.double, requires_grad=True)
    usual = torch.autograd.grad(layer(inputs).square().sum(), (inputs, layer.weight))
    speed_up_depthwise(layer)
    assert type(layer) is not torch.nn.Conv2d
    torch.testing.assert_close(torch.autograd.grad(layer(inputs).square().sum(), (inputs, layer.weight)), usual)
