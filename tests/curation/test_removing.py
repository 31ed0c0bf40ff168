from pathlib import Path

import pytest

from tests.harvest import KEPT, LOCAL, ON_A_SITE, SMALL_SEQUENCE, STATES, VECTOR
from tests.support import CLASSES, SEQUENCE, contents, counts, files_in, id_of
from umlatlas.errors import NotFound, UsageError


def is_on_disk(atlas, picture):
    return any(id_of(picture) in name for name in files_in(atlas.settings.data))


def is_sound(atlas):
    seen, *parts = counts(atlas.stats())
    return seen == sum(parts) and min(parts) >= 0 and atlas.search().total == atlas.stats().kept


def test_what_is_removed_goes_with_its_bytes_and_stays_out_until_let_back(curated, harvest):
    curated.picture(id_of(SEQUENCE), 480)
    curated.label(id_of(SEQUENCE), "timing")
    curated.review.sample("pilot")
    curated.collections.add("mine", id_of(SEQUENCE))
    removed = curated.remove(id_of(SMALL_SEQUENCE)[:10], "its author asked")
    assert (removed.key, removed.images, removed.labels) == (id_of(SEQUENCE), 2, 1)
    for target in ("CY/notes", harvest.site.url, harvest.folder / "timing.png"):
        assert curated.remove(target).sightings

    gone, hits_before = (SEQUENCE, SMALL_SEQUENCE, STATES, ON_A_SITE, LOCAL), len(harvest.site.hits)
    everything = (
        "ada/shop",
        "ben/shop",
        f"{harvest.host.url}/cy/notes.git",
        f"{harvest.site.url}/parts.png",
        harvest.folder,
    )
    with harvest.another(curated.settings.data) as again:
        report = again.crawl(*everything, text=False)
    assert (report.failed_sources, report.decoded, len(harvest.site.hits)) == ({}, 0, hits_before)
    assert sum("was removed" in note for note in report.notes) == 2
    assert not any(is_on_disk(curated, each) for each in gone)
    assert (curated.stats().kept, is_sound(curated), curated.collections.size("mine")) == (KEPT - 5, True, 0)
    assert [each.reason for each in curated.removals.all()] == ["its author asked", "", "", ""]

    curated.removals.lift(id_of(SEQUENCE)[:8])
    curated.removals.lift("cy/notes")
    curated.crawl("ada/shop", "cy/notes", text=False)
    assert [is_on_disk(curated, each) for each in gone] == [True, False, True, False, False]


def test_a_picture_that_others_have_too_outlives_a_repository_with_its_label(curated):
    curated.label(id_of(SEQUENCE), "timing")
    curated.collections.add("mine", id_of(SEQUENCE))
    removed = curated.remove("org:ada")

    assert (removed.sources, removed.sightings, removed.images, removed.labels) == (1, 4, 3, 0)
    assert [(hit.id, hit.type) for hit in curated.search("small").hits] == [(id_of(SMALL_SEQUENCE), "timing")]
    assert list(curated.collections.ids("mine")) == [id_of(SMALL_SEQUENCE)]
    assert [each.path for each in curated.show(id_of(CLASSES)).sightings] == ["copy.png"]
    assert (curated.search(owner="ada").total, is_on_disk(curated, VECTOR), is_sound(curated)) == (0, False, True)
    assert curated.source_counts()["removed"] == 1


def test_a_dry_run_and_mistakes_change_nothing(curated, harvest):
    before = contents(curated)
    assert curated.remove("ada/shop", dry_run=True).images == 3
    assert curated.remove("ada/sho", dry_run=True).sightings == 0
    for target, error in (("0000", NotFound), ("nonsense", NotFound), ("/", UsageError), ("search:uml", UsageError)):
        with pytest.raises(error):
            curated.remove(target)
    with pytest.raises(UsageError, match="a part of a repository"):
        curated.remove(f"{harvest.host.url}/ada/shop/blob/main/a.png")
    assert (contents(curated), curated.removals.all(), Path(curated.show(id_of(VECTOR)).file).exists()) == (
        before,
        [],
        True,
    )
