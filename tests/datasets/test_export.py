import os
import shlex
import signal
from pathlib import Path

import pytest

from tests.harvest import KEPT, LOCAL, REFUND, REVISED, SECRET, SMALL_SEQUENCE, STATES, VECTOR
from tests.support import CLASSES, SEQUENCE, csv_rows, files_in, id_of, started, wait_for, write_files
from umlatlas.errors import AtlasError, UsageError


def exported(atlas, *text, **options):
    done = atlas.export(folder := Path(f"out-{len(list(Path().iterdir()))}"), *text, format="manifest", **options)
    return {row["sha256"]: row for row in csv_rows(folder / "manifest.csv")}, done


def test_a_picture_is_exported_once_and_credited_where_it_likely_began(harvest):
    rows, _ = exported(harvest.atlas)
    assert id_of(SEQUENCE) in rows and id_of(SMALL_SEQUENCE) not in rows
    row = rows[id_of(CLASSES)]
    assert (row["owner"], row["licence"], row["url"]) == (
        "ada",
        "GPL-3.0",
        f"{row['source']}/blob/{row['commit']}/%3Dsum%281%29.png",
    )
    assert row["mirrors"].endswith("/copy.png")
    assert (row["family"], row["split"]) == (rows[id_of(REVISED)]["family"], rows[id_of(REVISED)]["split"])


def test_a_licence_filter_takes_only_a_copy_that_has_the_licence(harvest):
    rows, done = exported(harvest.atlas, licence="permissive")
    assert set(rows) == {id_of(each) for each in (REFUND, REVISED, SMALL_SEQUENCE)}
    assert {(row["owner"], row["licence"]) for row in rows.values()} == {("ben", "MIT")}
    assert [(step.lost, step.left) for step in done.steps[-2:]] == [(1, 10), (7, 3)]
    assert {row["licence"] for row in exported(harvest.atlas, licence="gpl-3.0,unknown")[0].values()} == {
        "GPL-3.0",
        "unknown",
    }


def test_nothing_private_is_published_unless_asked_for(harvest, tmp_path):
    sources = ["dee/hush", str(harvest.folder), "cy/notes"]
    done = harvest.atlas.export("pixels", source=sources[1:])
    harvest.atlas.export("links", format="manifest")
    assert not any(b"hush" in data for name in ("pixels", "links") for data in files_in(tmp_path / name).values())
    assert not any(b"timing.png" in data for data in files_in(tmp_path / "links").values())
    assert any(
        b'"source":"drawings","commit":"","path":"timing.png"' in data
        for data in files_in(tmp_path / "pixels").values()
    )
    assert "local files" in done.notes[-2]

    rows, _ = exported(harvest.atlas, private=True)
    assert (len(rows), rows[id_of(SECRET)]["owner"]) == (KEPT, "dee")
    assert rows[id_of(LOCAL)]["url"] == (harvest.folder / "timing.png").as_uri()
    with pytest.raises(AtlasError, match="--private takes them in"):
        harvest.atlas.export("none", source=sources[0])


def test_labels_by_people_are_told_from_the_models(curated):
    curated.label(id_of(STATES), "activity")
    rows, _ = exported(curated)
    assert [(row["label"], row["confidence"]) for row in rows.values() if row["labelled_by"] == "person"] == [
        ("activity", "1.0")
    ]
    for options, reason in (({"reviewed": True}, "not labelled by a person"), ({"min_confidence": 1}, "confidence")):
        rows, done = exported(curated, **options)
        assert (list(rows), reason in done.steps[-1].reason, done.steps[-1].lost) == ([id_of(STATES)], True, 9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "80/30"}, "add up to 100"),
        ({"split": "train"}, "add up to 100"),
        ({"format": "zip"}, "The formats are"),
        ({"format": "manifest", "resize": 224}, "no pixels"),
        ({"resize": 0}, "longer side"),
        ({"max_per_type": 0}, "at least 1"),
        ({"name": "x" * 201}, "A title has"),
        ({"type": "clas"}, "Did you mean"),
    ],
)
def test_mistakes_are_named(harvest, options, message):
    with pytest.raises(UsageError, match=message):
        harvest.atlas.export("out", **options)
    assert list(Path().iterdir()) == []


def test_other_files_are_never_overwritten(harvest, tmp_path):
    write_files(tmp_path, {"out/.thesis.partial": "mine", "file": "mine"})
    for name in ("out", "file"):
        with pytest.raises(UsageError, match="already holds"):
            harvest.atlas.export(name)
    with pytest.raises(UsageError, match="already holds"):
        harvest.atlas.export(
            "late", type="sequence", on_progress=lambda _: write_files(tmp_path, {"late/notes": "mine"})
        )
    assert files_in(tmp_path) == dict.fromkeys(("out/.thesis.partial", "file", "late/notes"), b"mine")


@pytest.mark.parametrize("name", ["imagefolder", "parquet"])
def test_a_failed_export_leaves_nothing(curated, tmp_path, name):
    with pytest.raises(AtlasError, match="No diagram matches"):
        curated.export("exports/out", "zeppelin")
    Path(curated.show(id_of(REFUND)).file).unlink()
    with pytest.raises(AtlasError, match=r"has lost .* `umlatlas check --repair`"):
        curated.export("exports/out", type="sequence", format=name)
    assert list((tmp_path / "exports").iterdir()) == []


def test_a_killed_export_leaves_nothing_under_its_name_and_the_next_clears_up(curated, tmp_path):
    (file := Path(curated.show(id_of(VECTOR)).file)).unlink()
    os.mkfifo(file)  # which holds the export up midway
    (folder := tmp_path / "exports/out").mkdir(parents=True)
    with started("export", folder, "--workers", "1") as process:
        wait_for(lambda: list(folder.parent.glob(".out*/manifest.csv")))
        os.killpg(process.pid, signal.SIGKILL)
    assert list(folder.iterdir()) == []
    curated.export(folder, type="sequence")
    assert [each.name for each in folder.parent.iterdir()] == ["out"]


def test_an_export_into_the_working_folder(harvest):
    assert harvest.atlas.export(".", type="sequence").exported == len(csv_rows("manifest.csv")) == 2
    assert not any(each.name.startswith(".") for each in Path().iterdir())


def test_a_label_that_tied_raters_refute_is_left_out(curated):
    for rater, said in (("ada", ("timing", "class")), ("ben", ("activity", "object"))):
        curated.review.label(dict(zip(map(id_of, (SEQUENCE, CLASSES)), said, strict=True)), rater, vote=True)
    rows, done = exported(curated)
    assert (id_of(SEQUENCE) in rows, rows[id_of(CLASSES)]["label"]) == (False, "class")
    assert (done.steps[-1].lost, "tied" in done.steps[-1].reason) == (1, True)


def test_the_cards_commands_make_a_curated_collection_again(curated):
    curated.collections.save("my set", type="sequence")
    curated.collections.add("my set", id_of(STATES))
    curated.collections.exclude("my set", id_of(REFUND))
    _, done = exported(curated, collection="my set")
    card = Path(done.folder, "README.md").read_text().splitlines()
    assert [shlex.split(line)[2:] for line in card if line.startswith("    umlatlas collection")] == [
        ["save", "my set", "--type", "sequence"],
        ["add", "my set", id_of(STATES)[:12]],
        ["exclude", "my set", id_of(REFUND)[:12]],
    ]


def test_a_limit_takes_the_best_that_may_be_exported(harvest, monkeypatch):
    monkeypatch.setattr("umlatlas.datasets.selection._BATCH", 3)
    allowed = exported(harvest.atlas, licence="gpl-3.0,unknown")[0]
    best_first = [hit.id for hit in harvest.atlas.search().hits if hit.id in allowed]
    for limit in (1, 4, len(allowed) + 1):
        rows, done = exported(harvest.atlas, licence="gpl-3.0,unknown", limit=limit, split="none")
        assert (list(rows), done.steps[-1].left) == (sorted(best_first[:limit]), len(rows))
        assert "changed while the export ran" not in [step.reason for step in done.steps]
