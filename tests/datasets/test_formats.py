"""Each format, read by the libraries that it is for."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tests.harvest import ANIMATED, KEPT, REFUND, VECTOR
from tests.support import SEQUENCE, csv_rows, files_in, id_of, opened
from umlatlas.classifier.training.examples import load_examples
from umlatlas.datasets.options import FORMATS

TITLE = "UML-100: diagrams (v1)"
OPTIONS = {"split": "50/25/25", "author": ["Lovelace, Ada", 'The "UML" group'], "name": TITLE}


@pytest.fixture(scope="module")
def exports(harvest, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    for name in FORMATS:
        assert harvest.atlas.export(folder / name, format=name, **OPTIONS).exported == KEPT - 1
    return folder


def listed(folder):
    return sorted((row["split"], row["label"], row["sha256"]) for row in csv_rows(folder / "manifest.csv"))


@pytest.mark.parametrize(("name", "by_builder"), [("imagefolder", False), ("imagefolder", True), ("parquet", False)])
def test_datasets_loads_it(exports, offline_hub, name, by_builder):
    folder = str(exports / name)
    splits = offline_hub.load_dataset(name, data_dir=folder) if by_builder else offline_hub.load_dataset(folder)
    rows = {row["id"]: row | {"in": split} for split in splits for row in splits[split]}

    assert sorted((row["in"], row["label"], row["id"]) for row in rows.values()) == listed(exports / name)
    assert set(splits) == {"train", "validation", "test"}
    assert rows[id_of(SEQUENCE)]["image"].convert("RGB").tobytes() == opened(SEQUENCE).tobytes()
    assert all(row["image"].size == (row["width"], row["height"]) for row in rows.values())
    assert (rows[id_of(VECTOR)]["licence"], rows[id_of(VECTOR)]["image"].format) == ("GPL-3.0", "PNG")


def test_torchvision_loads_every_picture_once_and_the_originals_are_kept(exports):
    from torchvision.datasets import ImageFolder

    folder = exports / "imagefolder"
    splits = {name: ImageFolder(folder / name, allow_empty=True) for name in ("train", "validation", "test")}
    found = [
        (name, each.classes[label], Path(file).stem) for name, each in splits.items() for file, label in each.samples
    ]
    assert splits["train"].class_to_idx == splits["validation"].class_to_idx == splits["test"].class_to_idx
    with pytest.raises(FileNotFoundError, match="no valid file for the classes"):
        ImageFolder(folder / "test")
    assert sorted(found) == listed(folder)
    assert all(picture.width > 100 for each in splits.values() for picture, _ in each)
    assert set(files_in(folder / "originals").values()) == {VECTOR, ANIMATED}
    assert next(folder.glob(f"*/sequence/{id_of(REFUND)}.jpeg")).read_bytes() == REFUND  # though three are called a.png


def test_train_takes_an_export_with_its_splits(exports, atlas):
    examples = load_examples([exports / "imagefolder"], atlas.settings)
    assert sorted((each.split, each.label, each.path.stem) for each in examples) == listed(exports / "imagefolder")


def test_webdataset_reads_shards_of_a_bounded_size(harvest, tmp_path, monkeypatch):
    import webdataset

    monkeypatch.setattr("umlatlas.datasets.shards.SHARD_PICTURES", 3)
    harvest.atlas.export("out", format="webdataset", split="none")
    shards = sorted(map(str, Path("out/data").iterdir()))
    samples = list(webdataset.WebDataset(shards, shardshuffle=False).decode("pil").to_tuple("png;jpg", "cls", "json"))
    labels = sorted({about["label"] for _, _, about in samples})

    assert [Path(each).name for each in shards] == [f"train-0000{number}.tar" for number in range(4)]
    assert sorted(("train", labels[number], about["id"]) for _, number, about in samples) == listed(tmp_path / "out")
    assert all(picture.size == (about["width"], about["height"]) for picture, _, about in samples)


@pytest.mark.parametrize("name", FORMATS)
def test_mlcroissant_validates_it_and_reads_its_records(exports, name):
    import mlcroissant

    described = mlcroissant.Dataset(exports / name / "croissant.json")
    assert (described.metadata.issues.errors, described.metadata.issues.warnings) == (set(), set())
    for records, id_field in [("manifest", "sha256"), *[("pictures", "id")] * (name in ("imagefolder", "parquet"))]:
        rows = [
            [row[f"{records}/{each}"] for each in ("split", "label", id_field)] for row in described.records(records)
        ]
        texts = [tuple(each.decode() if isinstance(each, bytes) else each for each in row) for row in rows]
        assert sorted(texts) == listed(exports / name)


@pytest.mark.parametrize("name", FORMATS)
def test_the_same_atlas_and_options_give_the_same_bytes(exports, curated, tmp_path, name):
    curated.reindex()
    curated.export(tmp_path / "elsewhere", format=name, **OPTIONS)
    assert files_in(tmp_path / "elsewhere") == files_in(exports / name)
    assert (exports / name / "manifest.csv").read_bytes() == (exports / "manifest/manifest.csv").read_bytes()


def test_the_card_the_citation_and_the_attribution(exports, harvest):
    folder = exports / "parquet"
    card, rows = (folder / "README.md").read_text(), csv_rows(folder / "manifest.csv")
    citation, digest = (
        yaml.safe_load((folder / "CITATION.cff").read_text()),
        id_of((folder / "manifest.csv").read_bytes()),
    )

    for line in ("| images seen |  | 16 |", "| could not be read | 1 | 15 |", "| `GPL-3.0` | 4 |", "| a person | 0 |"):
        assert line in card
    assert f"| the model `{harvest.atlas.show(id_of(SEQUENCE)).model}` | 10 |" in card
    assert "--format parquet --split 50/25/25" in card and digest in card
    assert "sequence" in "".join(ElementTree.parse(folder / "chart.svg").getroot().itertext())
    assert citation["authors"] == [{"family-names": "Lovelace", "given-names": "Ada"}, {"name": 'The "UML" group'}]
    assert (citation["title"], citation["identifiers"][0]["value"]) == (TITLE, digest)
    credits = (folder / "ATTRIBUTION.txt").read_text()
    assert all(
        f"{row['sha256']}  {row['owner'] or 'unknown'}  {row['licence']}  {row['url']}" in credits for row in rows
    )
    assert "'=sum(1).png" in {row["path"] for row in rows}


def test_resizing_shrinks_and_flattens(curated, tmp_path):
    curated.export("out", type=["class", "activity"], resize=200, split="none")
    rows = [json.loads(line) for line in Path("out/train/metadata.jsonl").read_text().splitlines()]
    sizes = [opened((tmp_path / "out/train" / row["file_name"]).read_bytes()).size for row in rows]
    assert sizes == [(row["width"], row["height"]) for row in rows]
    assert ({max(size) for size in sizes}, len(rows), Path("out/originals").exists()) == ({200}, 4, False)
