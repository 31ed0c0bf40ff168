from itertools import permutations

import numpy as np
from PIL import Image

from tests.support import CHART, CLASSES, SEQUENCE, annotated, counts, encoded, id_of, opened, scaled, write_files
from umlatlas import Atlas


def test_copies_are_one_result_shown_by_the_best(atlas, tmp_path):
    picture = opened(CLASSES)
    clear = picture.convert("RGBA")
    clear.putalpha(Image.fromarray(np.asarray(picture).min(axis=2) < 255))
    copies = {
        "half.png": scaled(CLASSES, 0.5),
        "lossy.jpg": encoded(picture, "JPEG", quality=70),
        "other.gif": encoded(picture, "GIF"),
        "other.webp": encoded(picture, "WEBP"),
        "other.bmp": encoded(picture, "BMP"),
        "clear.png": encoded(clear),
        "dropped-pixels.png": encoded(picture.resize((picture.width * 3 // 4, picture.height * 3 // 4), 0)),
    }
    assert counts(atlas.crawl(write_files(tmp_path / "in", copies))) == (7, 1, 6, 0, 0)

    (hit,) = atlas.search("lossy").hits
    assert hit.id == id_of(copies["clear.png"])
    assert {sighting.path for sighting in hit.sightings} == set(copies)
    assert {atlas.show(id_of(data)).id for data in copies.values()} == {hit.id}


def test_one_changed_digit_makes_a_separate_diagram(atlas, tmp_path):
    revisions = {"old.png": annotated(CLASSES, "0..*"), "new.png": annotated(CLASSES, "1..*")}
    assert atlas.crawl(write_files(tmp_path / "in", revisions)).kept == 2
    assert len({hit.phash for hit in atlas.search().hits}) == 1


def test_rejects_have_duplicates_though_their_pixels_are_gone(atlas, tmp_path):
    atlas.crawl(write_files(tmp_path / "in", {"a.png": CHART}))
    assert atlas.show(id_of(CHART)).file is None
    assert counts(atlas.crawl(write_files(tmp_path / "in", {"b.png": scaled(CHART, 0.5)}))) == (2, 0, 1, 1, 0)


def test_order_does_not_matter_and_a_thumbnail_does_not_join_two_revisions(tmp_path):
    old, new = annotated(SEQUENCE, "v1"), annotated(SEQUENCE, "v2")
    files = {"old.png": old, "new.png": new, "thumbnail.png": scaled(old, 0.25)}
    write_files(tmp_path, files)
    outcomes = set()
    for number, order in enumerate(list(permutations(files))[::2]):
        with Atlas(tmp_path / f"atlas-{number}") as atlas:
            for name in order:
                atlas.crawl(name)
            outcomes.add(tuple(atlas.show(id_of(data)).id for data in files.values()))
            assert {hit.id for hit in atlas.search().hits} == {id_of(old), id_of(new)}
    assert len(outcomes) == 1
