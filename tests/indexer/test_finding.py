"""Text, examples, filters and what the public sees, through `Atlas` and the command line."""

import asyncio
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support import (
    CLASSES,
    EXAMPLES,
    ROOT,
    SEQUENCE,
    USE_CASES,
    cli,
    encoded,
    id_of,
    kill,
    opened,
    started,
    wait_for,
    write_files,
)
from umlatlas import Atlas
from umlatlas.errors import NotFound, UsageError


@pytest.fixture
def atlas(github, tmp_path):
    with Atlas(tmp_path / "atlas", github_token=github.token) as opened_atlas:
        yield opened_atlas


def ids(results):
    return {hit.id for hit in results.hits}


def test_text_trails_a_crawl_and_reading_goes_on_after_a_kill(atlas, examples_atlas):
    assert cli("crawl", EXAMPLES, "--no-text", "--json").rows[0]["read"] == 0
    kept = atlas.stats().kept
    assert (atlas.show(id_of(CLASSES)).text, atlas.health().unread) == (None, kept)

    with started("read", "--workers", "1") as process:
        wait_for(lambda: atlas.health().unread < kept - 1)
        kill(process)
    left = atlas.health().unread
    assert cli("read", "--json").rows == [{"read": left, "failures": [], "models": 0}]
    assert ids(atlas.search("customer")) == ids(examples_atlas.search("customer"))
    assert "Customer" in atlas.show(id_of(CLASSES)).text
    assert (atlas.health().unread, atlas.health().unindexed, atlas.crawl(EXAMPLES).read) == (0, 0, 0)


def test_a_slip_is_forgiven_only_when_nothing_matches_as_typed(examples_atlas):
    exact, slipped = examples_atlas.search("customer"), examples_atlas.search("custmer")
    assert (exact.forgiven, slipped.forgiven) == (False, True)
    assert ids(slipped) == ids(exact) != set()


def test_a_word_may_be_missing_only_when_nothing_has_them_all(examples_atlas):
    found = examples_atlas.search("customer xylophone")
    assert (found.forgiven, ids(found)) == (True, ids(examples_atlas.search("customer")))
    assert examples_atlas.search('customer "xylophone"').total == 0


def test_search_by_example(examples_atlas, tmp_path):
    picture = opened(CLASSES)
    crop = encoded(
        picture.crop((0, 0, picture.width * 7 // 10, picture.height * 7 // 10)).resize(
            (400, 400 * picture.height // picture.width)
        )
    )
    write_files(tmp_path, {"crop.png": crop, "notes.txt": "no picture"})
    for example in (crop, tmp_path / "crop.png", "crop.png", id_of(CLASSES)[:8]):
        assert examples_atlas.search(like=example).hits[0].id == id_of(CLASSES)
    assert {hit.type for hit in examples_atlas.search(like=crop, type="interaction").hits} == {"sequence", "timing"}
    with pytest.raises(UsageError, match=r"Cannot search by notes\.txt"):
        examples_atlas.search(like="notes.txt")


def test_reading_replaces_descriptors_of_an_older_version(atlas, tmp_path):
    atlas.crawl(write_files(tmp_path / "in", {"a.png": CLASSES}), text=False)
    with closing(sqlite3.connect(tmp_path / "atlas/catalog.sqlite")) as connection, connection:
        connection.execute("UPDATE vectors SET version = 0")
    atlas.reindex()
    assert atlas.search(like=CLASSES).total == 0
    atlas.read()
    assert ids(atlas.search("customer", like=CLASSES)) == {id_of(CLASSES)}


def test_filters_and_facets(atlas, github, serve):
    github.commit("Ada/shop", {"a.png": SEQUENCE})
    github.add("Ada/shop", license="MIT", language="C++")
    github.commit("bob/store", {"b.png": CLASSES})
    site = serve({"/c.png": USE_CASES})
    atlas.crawl("Ada/shop", "bob/store", f"{site.url}/c.png", text=False)
    atlas.label(id_of(CLASSES), "object")

    for wanted, filters in [
        ([SEQUENCE], {"licence": "MIT"}),
        ([CLASSES, USE_CASES], {"licence": "unknown"}),
        ([SEQUENCE, USE_CASES], {"source": ["ada/shop", site.url]}),
        ([CLASSES], {"source": f"{github.url}/bob/store"}),
        ([CLASSES], {"owner": "Bob"}),
        ([SEQUENCE], {"language": "c++"}),
        ([SEQUENCE, USE_CASES], {"type": "Behaviour"}),
        ([CLASSES], {"reviewed": True}),
        ([CLASSES], {"min_confidence": 1}),
        ([], {"before": "2020-01-01"}),
        ([], {"since": "2020-01-01", "size": "large"}),
    ]:
        assert ids(atlas.search(**filters)) == set(map(id_of, wanted)), filters
    (counted,) = cli("search", "--facets", "--licence", "mit", "--json").rows
    assert (counted["total"], counted["facets"]["type"]) == (1, {"sequence": 1})
    assert counted["facets"]["licence"] == {"unknown": 2, "mit": 1}
    assert cli("export", "out", "--unreviewed", "--owner", "ada", "--json").rows[0]["exported"] == 1
    assert "2026-03-31" in cli("search", "--since", "31/03/2026").err


def test_the_public_sees_nothing_of_private_repositories_or_folders(atlas, github, tmp_path):
    github.commit("ada/open", {"a.png": SEQUENCE})
    github.commit("ada/merger", {"takeover.png": SEQUENCE, "b.png": CLASSES})
    github.add("ada/merger", private=True)
    atlas.crawl("ada/open", "ada/merger", write_files(tmp_path / "in", {"c.png": USE_CASES}), text=False)

    public = atlas.search(public=True, facets=True)
    assert (ids(public), public.facets["source"]) == ({id_of(SEQUENCE)}, {"ada/open": 1})
    assert not re.search("merger|takeover|" + str(tmp_path), repr((public, atlas.show(id_of(SEQUENCE), public=True))))
    assert (atlas.search("takeover").total, atlas.search("takeover", public=True).total) == (1, 0)
    assert ids(atlas.search(like=CLASSES, public=True)) == {id_of(SEQUENCE)}
    for hidden in (CLASSES, USE_CASES):
        with pytest.raises(NotFound):
            atlas.original(id_of(hidden), public=True)

    github.commit("ada/open", {"secret.png": CLASSES})
    github.add("ada/open", private=True)
    atlas.crawl("ada/open", text=False)
    assert atlas.search(public=True).total == 0


def test_revisions_are_the_diagrams_that_stood_in_one_place(atlas, github):
    github.commit("ada/shop", {"a.png": SEQUENCE, "b.png": USE_CASES})
    atlas.crawl("ada/shop", text=False)
    github.commit("ada/shop", {"a.png": CLASSES})
    atlas.crawl("ada/shop", text=False)
    found = [[each.id for each in atlas.revisions(id_of(picture))] for picture in (SEQUENCE, CLASSES, USE_CASES)]
    assert found == [[id_of(CLASSES)], [id_of(SEQUENCE)], []]


def test_an_index_that_is_ahead_of_a_restored_catalog_starts_again(atlas, tmp_path):
    atlas.crawl(write_files(tmp_path / "a", {"a.png": SEQUENCE}), text=False)
    shutil.copytree(tmp_path / "atlas", tmp_path / "backup")
    atlas.crawl(write_files(tmp_path / "b", {"b.png": CLASSES}), text=False)
    shutil.copy(tmp_path / "atlas/index.sqlite", tmp_path / "backup")
    assert Atlas(tmp_path / "backup").search().total == 1


def test_a_search_that_meets_a_damaged_index_succeeds(atlas, tmp_path):
    atlas.crawl(write_files(tmp_path / "in", {"a.png": SEQUENCE}), text=False)
    with closing(sqlite3.connect(tmp_path / "atlas/index.sqlite")) as connection, connection:
        connection.execute("UPDATE chunks SET data = zeroblob(length(data))")
    assert ids(atlas.search()) == {id_of(SEQUENCE)}


def test_the_manuals_example_runs_inside_an_event_loop_as_in_jupyter(tmp_path):
    shutil.copytree(EXAMPLES / "shop", tmp_path / "examples")
    code, names = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[0], {}

    async def cell():
        exec(code, names)

    asyncio.run(cell())
    assert list(names["frame"].index) == [hit.id for hit in names["results"].hits] != []
    assert {"type", "score", "url", "text"} <= set(names["frame"].columns)
