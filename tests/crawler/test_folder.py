import os
import shutil
import signal
import subprocess
from dataclasses import replace

import pytest
from PIL import Image

from tests.documents import PROSE, Heading, class_diagram, docx_with, pdf_with, pptx_with
from tests.support import (
    CHART,
    CLASSES,
    EXAMPLES,
    SEQUENCE,
    UMLATLAS,
    contents,
    counts,
    encoded,
    id_of,
    opened,
    started,
    wait_for,
    write_files,
)
from umlatlas import Atlas
from umlatlas.errors import AtlasError, UsageError


def test_every_image_file_is_accounted_for(atlas, tmp_path):
    files = {
        "IMG_0001.PNG": SEQUENCE,
        "deep/er/copy.png": SEQUENCE,
        "really a png.jpg": CLASSES,
        "chart.png": CHART,
        "icon.gif": encoded(Image.new("P", (16, 16)), "GIF"),
        "empty.png": b"",
        "pointer.png": "version https://git-lfs.github.com/spec/v1\n",
        "notes.txt": "not an image, and not named like one",
    }
    report = atlas.crawl(write_files(tmp_path / "in", files))

    assert counts(report) == counts(atlas.stats()) == (7, 2, 1, 2, 2)
    assert report.by_type == {"class": 1, "sequence": 1}
    assert report.decoded == 6
    assert {failure.path: failure.error for failure in atlas.failures()} == {
        "empty.png": "the file is empty",
        "pointer.png": "a Git LFS pointer, not the image itself",
    }
    diagram = atlas.show(id_of(CLASSES))
    assert diagram.format == "png"
    assert diagram.sightings[0].url == (tmp_path / "in/really a png.jpg").as_uri()
    with open(diagram.file, "rb") as stored:  # noqa: PTH123
        assert stored.read() == CLASSES


def test_a_second_crawl_takes_only_what_changed(atlas, tmp_path):
    folder = write_files(tmp_path / "in", {"a.png": SEQUENCE, "b.png": CHART, "c.png": b"damaged"})
    atlas.crawl(folder)
    again = atlas.crawl(folder)
    assert (counts(again), again.downloaded, again.decoded) == ((3, 1, 0, 1, 1), 0, 0)

    write_files(folder, {"a.png": CLASSES, "moved.png": CHART})
    changed = atlas.crawl(folder)
    assert (changed.seen, changed.downloaded, changed.decoded) == (4, 2, 1)
    assert counts(atlas.stats()) == (5, 2, 1, 1, 1)


def test_markdown_gives_images_their_words(atlas, tmp_path):
    readme = "# Refunds\n\n![Chargeback flow](<../img/a b.png>)\n\n## Stock\n\n<img alt='Warehouse' src='/img/c.png'>"
    atlas.crawl(write_files(tmp_path / "in", {"docs/index.md": readme, "img/a b.png": SEQUENCE, "img/c.png": CLASSES}))

    assert [hit.id for hit in atlas.search("chargeback refund").hits] == [id_of(SEQUENCE)]
    assert [hit.id for hit in atlas.search("warehouse stock").hits] == [id_of(CLASSES)]


def test_links_the_atlas_itself_and_git_internals_are_left_alone(tmp_path):
    secret = write_files(tmp_path / "private", {"secret.png": CLASSES})
    folder = write_files(tmp_path / "in", {"a.png": SEQUENCE, ".git/b.png": CLASSES})
    (folder / "link.png").symlink_to(secret / "secret.png")
    (folder / "linked").symlink_to(secret)
    os.mkfifo(folder / "pipe.png")
    with Atlas(folder / "atlas") as inside:
        assert "were not followed (1)" in inside.crawl(folder).notes[0]
        assert counts(inside.crawl(folder)) == (1, 1, 0, 0, 0)


def test_names_that_are_not_text(atlas, tmp_path):
    atlas.crawl(write_files(tmp_path / "in", {os.fsdecode(b"caf\xe9.png"): SEQUENCE}))
    assert atlas.show(id_of(SEQUENCE)).sightings[0].path == "caf\\xe9.png"


def test_a_named_file_is_looked_at_whatever_its_name(atlas, tmp_path):
    assert atlas.crawl(write_files(tmp_path, {"download": SEQUENCE}) / "download").kept == 1


def test_a_missing_source_does_not_stop_the_others(atlas, tmp_path):
    report = atlas.crawl("./nowhere", write_files(tmp_path / "in", {"a.png": SEQUENCE}))
    assert report.kept == 1
    assert "no such file or folder" in report.failed_sources[str(tmp_path / "nowhere")]


def test_asking_for_more_types_later_fetches_them_and_they_stay(atlas, tmp_path):
    folder = write_files(tmp_path / "in", {"a.png": SEQUENCE, "chart.png": CHART})
    atlas.crawl(folder)
    wider = Atlas(atlas.settings.data, keep="Chart").crawl(folder)
    assert (wider.by_type, wider.decoded) == ({"chart": 1, "sequence": 1}, 1)

    better_copy = opened(CHART).resize([2 * side for side in opened(CHART).size], Image.Resampling.LANCZOS)
    atlas.crawl(write_files(folder, {"large.png": encoded(better_copy)}))
    assert [len(hit.sightings) for hit in atlas.search(type="chart").hits] == [2]
    with pytest.raises(UsageError, match="Did you mean chart"):
        Atlas(atlas.settings.data, keep="chrat").crawl(folder)


def test_a_label_of_a_type_that_is_kept_keeps_the_picture(atlas, tmp_path):
    atlas.crawl(folder := write_files(tmp_path / "in", {"a.png": SEQUENCE, "b.png": CLASSES}))
    assert not atlas.label(id_of(CLASSES), "er").kept
    assert Atlas(atlas.settings.data, keep="er").crawl(folder).by_type == {"er": 1, "sequence": 1}
    assert atlas.label(id_of(SEQUENCE), "er").kept
    assert atlas.search(type="er").total == 2


def test_a_summary_leaves_out_what_another_crawl_met_meanwhile(atlas, tmp_path, serve):
    site = serve({"/a.png": SEQUENCE})
    answer, folder = site.answer, write_files(tmp_path / "in", {"b.png": CLASSES})
    site.answer = lambda request: atlas.crawl(folder) and answer(request)
    assert atlas.crawl(f"{site.url}/a.png").by_type == {"sequence": 1}
    assert atlas.stats().kept == 2


def test_a_store_that_fails_ends_the_crawl_and_loses_nothing(atlas, tmp_path):
    write_files(atlas.settings.data, {"files": "in the way"})
    with pytest.raises(AtlasError, match="Cannot store an image"):
        atlas.crawl(EXAMPLES)
    assert atlas.stats().kept == 0

    (atlas.settings.data / "files").unlink()
    assert atlas.crawl(EXAMPLES).kept > 15


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_a_stopped_crawl_goes_on_to_the_same_atlas(atlas, tmp_path, stop, status):
    folder = tmp_path / "in"
    shutil.copytree(EXAMPLES, folder)
    write_files(folder, {f"z/{number}.png": SEQUENCE + bytes(number) for number in range(1, 8)})
    write_files(
        folder, {f"zz/{number}.png": encoded(Image.effect_noise((300 + 20 * number, 900), 9)) for number in range(60)}
    )
    with started("crawl", folder, "--workers", "1") as process:
        wait_for(lambda: list(tmp_path.glob("atlas/files/??/*")))
        os.killpg(process.pid, stop)
        assert process.wait() == status

    atlas.crawl(folder)
    with Atlas(tmp_path / "undisturbed") as undisturbed:
        undisturbed.crawl(folder)
        assert contents(atlas) == contents(undisturbed)
    stored = [sorted(file.name for file in tmp_path.glob(f"{name}/files/*/*")) for name in ("atlas", "undisturbed")]
    assert stored[0] == stored[1]
    assert [run.outcome for run in atlas.runs()] == ["done", "killed" if stop == signal.SIGKILL else "interrupted"]


def test_two_crawls_at_once_make_one_atlas(atlas, examples_atlas):
    crawls = [subprocess.Popen([*UMLATLAS, "crawl", EXAMPLES], stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [crawl.wait() for crawl in crawls] == [0, 0]
    assert contents(atlas) == contents(examples_atlas)


def test_a_diagram_that_vanishes_stays_and_is_marked(atlas, tmp_path):
    atlas.crawl(folder := write_files(tmp_path / "in", {"a.png": SEQUENCE, "b.png": CLASSES}))
    before = atlas.show(id_of(CLASSES)).sightings[0]
    (folder / "b.png").unlink()
    atlas.crawl(folder)

    assert atlas.search(type="class").hits[0].sightings == [replace(before, gone=True)]
    assert not atlas.show(id_of(SEQUENCE)).sightings[0].gone
    assert [(run.new, run.gone) for run in atlas.runs()] == [(0, 1), (2, 0)]

    atlas.crawl(write_files(folder, {"b.png": CLASSES}))
    folder.rename(tmp_path / "unmounted")
    atlas.crawl(folder)
    assert not atlas.show(id_of(CLASSES)).sightings[0].gone


def test_the_pictures_in_documents_are_sighted_with_their_page(atlas, tmp_path):
    files = {
        "thesis.pdf": pdf_with([[PROSE], [class_diagram("Order", "Item", "Invoice"), "Figure 1: Billing"]]),
        "talk.PPTX": pptx_with([[Heading("Welcome")], [Heading("Refunds"), SEQUENCE]]),
        "notes.docx": docx_with([[PROSE], [PROSE], [CLASSES]]),
        "empty.pdf": pdf_with([[PROSE]]),
        "locked.pdf": pdf_with([[CLASSES]], password="x"),
    }
    report = atlas.crawl(folder := write_files(tmp_path / "in", files))
    assert (report.seen, report.kept, [failure.path for failure in report.failures]) == (4, 3, ["locked.pdf"])
    places = {(each.path, each.page) for hit in atlas.search().hits for each in hit.sightings}
    assert places == {("thesis.pdf", 2), ("talk.PPTX", 2), ("notes.docx", 3)}
    assert atlas.search("billing").hits[0].sightings[0].url.endswith("thesis.pdf#page=2")
    assert [hit.id for hit in atlas.search("refunds").hits] == [id_of(SEQUENCE)]

    again = atlas.crawl(folder)
    assert (counts(again), again.downloaded, again.decoded) == (counts(report), 0, 0)


def test_a_count_stops_a_crawl_within_a_folder(atlas, tmp_path):
    noise = {f"z/{number}.png": encoded(Image.effect_noise((300 + number, 300), 9)) for number in range(900)}
    report = atlas.crawl(write_files(tmp_path / "in", {"a.png": SEQUENCE} | noise), until="Sequence=1")
    assert (report.outcome, report.kept) == ("count reached", 1)
    assert report.seen < 900
