"""Stored models and corrections: through Python, the commands, search and export."""

import json
import shutil
import tarfile

import pyarrow.parquet as pq
import pytest

from tests.notation.models import shop, travel
from tests.support import CLASSES, EXAMPLES, SEQUENCE, cli, encoded, files_in, id_of, opened, scaled, write_files
from umlatlas import Atlas
from umlatlas.errors import NotFound, NothingToExport, UsageError
from umlatlas.notation.model import Box
from umlatlas.notation.writing import write

LOANS = encoded(opened((EXAMPLES / "library/loan-classes.png").read_bytes()))  # without its source
PICTURES = {"orders.png": CLASSES, "loans.png": LOANS, "checkout.png": SEQUENCE}
ORDERS, LENDING, CHECKOUT = map(id_of, PICTURES.values())
TINY = {"classes": [{"name": "Zebra", "box": {"x": 10, "y": 20, "width": 30, "height": 40}, "confidence": 0.1}]}


@pytest.fixture(scope="module")
def folders(tmp_path_factory, no_outside_settings):
    root = tmp_path_factory.mktemp("models")
    with Atlas(root / "unread", workers=1) as atlas:
        atlas.crawl(write_files(root / "pictures", PICTURES))
    shutil.copytree(root / "unread", root / "read")
    with Atlas(root / "read", workers=1) as atlas:
        assert (atlas.read(models=True).models, atlas.health().unindexed) == (2, 0)
    return root


@pytest.fixture
def unread(folders, tmp_path):
    with Atlas(shutil.copytree(folders / "unread", tmp_path / "unread"), workers=1) as atlas:
        yield atlas


@pytest.fixture
def atlas(folders, tmp_path):
    with Atlas(shutil.copytree(folders / "read", tmp_path / "atlas"), workers=1) as atlas:
        yield atlas


def found(atlas, text):
    return {hit.id for hit in atlas.search(text).hits}


def names(stored):
    return [each.name for each in stored.model.classes]


def newer_reader(monkeypatch):
    for module in ("pipelines.modelling", "curation.models"):
        monkeypatch.setattr(f"umlatlas.{module}.VERSION", 1000)


def test_files_and_ids_keep_their_order_and_a_reading_is_stored(unread):
    images = ORDERS[:8], "0000", EXAMPLES / "shop/order-classes.png", CHECKOUT
    by_id, unknown, by_file, other = unread.extract(*images, text=True)
    assert (by_id.path, by_id.model, by_id.origin) == (ORDERS[:8], by_file.model, "source")
    assert (unknown.path, unknown.error.partition(".")[0]) == ("0000", "No image in this atlas has the id 0000")
    assert other.model is None and "UML sequence diagram" in other.to("text")
    assert (unread.models.get(ORDERS).model, unread.models.get(LENDING).model) == (by_id.model, None)
    assert found(unread, "class:OrderLine") == {ORDERS}


def test_an_id_makes_no_atlas(tmp_path):
    [failure] = Atlas(tmp_path / "none").extract("abcd")
    assert "no atlas" in failure.error and not (tmp_path / "none").exists()


def test_a_stored_model_is_not_read_again_or_replaced_by_a_trial(atlas):
    before = atlas.models.get(LENDING)
    assert before.origin == "picture" and "Book" in names(before)
    [drawn], [trial] = atlas.extract(LENDING, overlay=True), atlas.extract(LENDING, notation="istar")
    assert drawn.overlay.startswith(b"\x89PNG") and trial.type == "istar"
    shutil.rmtree(atlas.settings.data / "files")
    assert (list(atlas.extract(LENDING)), atlas.read(models=True).models) == ([before], 0)


def test_reading_goes_on_after_a_stop_and_tries_failures_again(unread):
    def stop(progress):
        if progress.step == "Reading models" and progress.done:
            raise KeyboardInterrupt

    shutil.move(lost := unread.show(LENDING).file, "aside")
    assert unread.read().models == 0
    with pytest.raises(KeyboardInterrupt):
        unread.read(stop, models=True)
    assert [each.path for each in unread.read(models=True).failures] == [lost]
    shutil.move("aside", lost)
    assert (unread.read(models=True).models, unread.search("classes:>0").total) == (1, 2)


def test_a_label_decides_the_notation(atlas):
    atlas.label(ORDERS, "object")
    [labelled] = atlas.extract(ORDERS)
    assert (labelled.type, labelled.model, found(atlas, "class:Order")) == ("object", None, set())
    with pytest.raises(UsageError, match="Change its type first"):
        atlas.models.correct(ORDERS, TINY)
    atlas.review.undo()
    assert found(atlas, "class:Order") == {ORDERS}


def test_a_correction_outlasts_a_new_reader_a_better_copy_and_its_own_copy(atlas, folders, tmp_path, monkeypatch):
    corrected = atlas.models.correct(ORDERS[:6], TINY, "Ada")
    assert (corrected.origin, corrected.correction.rater, corrected.model.classes[0].confidence) == ("person", "ada", 1)
    assert (found(atlas, "class:zebra"), found(atlas, "class:order")) == ({ORDERS}, set())
    newer_reader(monkeypatch)
    assert atlas.read(models=True).models == 2
    atlas.crawl(
        folders / "pictures", write_files(tmp_path / "more", {"big.png": (big := scaled(CLASSES, 2))}), text=False
    )
    for _ in ("with the first copy", "without it"):
        [kept] = atlas.extract(id_of(big))
        assert (kept.id, kept.correction, names(kept)) == (id_of(big), corrected.correction, ["Zebra"])
        assert kept.model.classes[0].box == Box(20, 40, 60, 80)
        assert atlas.search("class:zebra").hits[0].summary == "Class diagram of Zebra. Corrected by a person."
        atlas.remove(folders / "pictures")
    assert atlas.remove(id_of(big)).images == 1 and not found(atlas, "class:zebra")


def test_withdrawing_brings_the_reading_back(atlas):
    before = atlas.models.get(ORDERS)
    for model in (TINY, travel()):
        atlas.models.correct(ORDERS, model)
    assert (atlas.models.get(ORDERS).type, found(atlas, "class:order")) == ("istar", set())
    assert (atlas.models.withdraw(ORDERS), found(atlas, "class:order")) == (before, {ORDERS})
    with pytest.raises(NotFound, match="no correction"):
        atlas.models.withdraw(ORDERS)


@pytest.mark.parametrize("format", ["json", "xmi"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it_keeps_the_positions(atlas, tmp_path, format, encoding):
    read = atlas.models.get(LENDING)
    (file := tmp_path / "mine.txt").write_text(read.to(format), encoding, newline="\r\n")
    corrected = atlas.models.correct(LENDING, file)
    assert [(each.name, each.box) for each in corrected.model.classes] == [
        (each.name, each.box) for each in read.model.classes
    ]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "neither XMI nor"),
        (b'{"classes": [\n{"name": "A"},]}', "line 2"),
        (b"[" * 100_000, "neither XMI nor"),
        (CLASSES, "neither XMI nor"),
        (b"<a>", "not well-formed"),
        (b'{"classes": [{"name": "A", "attributes": ["\\ud800"]}]}', "half of a Unicode"),
        (json.dumps({"classes": [{"name": "A", "attributes": ["a"] * 20_000}]}).encode(), "at most 20,000"),
        (b" " * (10 * 2**20 + 1), "at most 10 MB"),
    ],
    ids=range(8),
)
def test_a_bad_file_loses_no_correction(atlas, content, complaint):
    before = atlas.models.correct(ORDERS, TINY)
    with pytest.raises(UsageError, match=complaint):
        atlas.models.correct(ORDERS, content)
    assert atlas.models.get(ORDERS) == before


def test_a_description_in_a_persons_words(atlas):
    written = atlas.models.describe(CHECKOUT, "\r\nPaying for an order\r\nIt is short.\r\nSteps:\r\n- Pay:\r\nShip\0.")
    assert atlas.show(CHECKOUT).summary == "Paying for an order. Written by a person."
    assert [(each.heading, each.items) for each in written.description.sections[1:]] == [
        ("What the picture shows", ["It is short."]),
        ("Steps", ["Pay:", "Ship."]),
    ]
    atlas.models.correct(ORDERS, TINY)
    for refused in (
        lambda: atlas.models.describe(CHECKOUT, " \n"),
        lambda: atlas.models.correct(CHECKOUT, TINY),
        lambda: atlas.models.describe(ORDERS, "Words"),
    ):
        with pytest.raises(UsageError, match=r"(?i)withdraw"):
            refused()
    assert list(atlas.extract(CHECKOUT, text=True)) == [written]


def test_a_search_by_structure_says_what_is_unread(unread, atlas, tmp_path):
    assert (unread.search("class:Order").unmodelled, unread.search("order").unmodelled) == (2, 0)
    assert (unread.search("class:Order", public=True).unmodelled, atlas.search("class:Order").unmodelled) == (0, 0)
    assert "umlatlas read --models" in cli("search", "class:Order", "--data", unread.settings.data).err
    with pytest.raises(NothingToExport, match="read --models"):
        unread.export(tmp_path / "set", "class:Order")


def test_the_commands(atlas, tmp_path):
    (tmp_path / "shop.xmi").write_text(write(shop(), "xmi"))
    [corrected] = cli("correct", ORDERS[:8], "shop.xmi", "--rater", "Ada", "--json").rows
    [extracted] = cli("extract", ORDERS[:8]).rows
    assert (extracted["classes"], extracted["correction"]["rater"]) == (corrected["model"]["classes"], "ada")
    assert "Machine-read" in cli("correct", ORDERS[:8], "--withdraw").out
    assert cli("correct", ORDERS[:8]).status == 2


def _exported_rows(folder, format):
    if format == "parquet":
        return pq.read_table(folder / "data/train-00000.parquet").to_pylist()
    if format == "webdataset":
        with tarfile.open(folder / "data/train-00000.tar") as tar:
            return [json.load(tar.extractfile(name)) for name in tar.getnames() if name.endswith(".json")]
    listing = folder / ("models.jsonl" if format == "manifest" else "train/metadata.jsonl")
    return list(map(json.loads, listing.read_bytes().splitlines()))


@pytest.mark.parametrize("format", ["imagefolder", "parquet", "webdataset", "manifest"])
def test_an_export_with_models(atlas, tmp_path, format):
    atlas.models.correct(LENDING, TINY, "Ada Secret")
    digests = {
        atlas.export(tmp_path / name, format=format, split="none", models=name != "plain").manifest
        for name in ("first", "again", "plain")
    }
    rows, files = {row["id"]: row for row in _exported_rows(tmp_path / "first", format)}, files_in(tmp_path / "first")
    origins = {id: row["diagram_model_origin"] for id, row in rows.items()}
    assert origins == {ORDERS: "source", LENDING: "person", CHECKOUT: ""} and not rows[CHECKOUT]["diagram_model"]
    model = json.loads(rows[LENDING]["diagram_model"])
    assert (model["width"], model["classes"][0]["name"]) == (opened(LOANS).width, "Zebra")
    assert (len(digests), files) == (1, files_in(tmp_path / "again"))
    assert b"nothing was found | 1 |" in files["README.md"] and b"secret" not in b"".join(files.values())
    assert b"diagram_model" not in b"".join(files_in(tmp_path / "plain").values())


def test_models_on_a_cluster(cluster, tmp_path, folders):
    with Atlas(tmp_path / "atlas", workers=1) as atlas:
        atlas.crawl(folders / "pictures", text=False)
        assert (atlas.models.read(ORDERS).origin, atlas.read(models=True).models) == ("source", 1)
        assert names(atlas.models.correct(LENDING, TINY)) == ["Zebra"] and found(atlas, "classes:1") == {LENDING}
        assert "Book" in names(atlas.models.withdraw(LENDING))
        atlas.models.correct(ORDERS, TINY)
        assert (atlas.remove(ORDERS).images, found(atlas, "classes:>0")) == (1, {LENDING})
