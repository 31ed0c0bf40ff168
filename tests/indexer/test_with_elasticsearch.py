"""The whole product on a real server: `make services`."""

import socket

from tests.support import CLASSES, EXAMPLES, SEQUENCE, cli, id_of, write_files
from umlatlas import Atlas


def test_it_finds_what_the_embedded_index_finds(elasticsearch_settings, examples_atlas, tmp_path):
    assert cli("crawl", EXAMPLES).status == 0
    assert not (tmp_path / "atlas/index.sqlite").exists()
    with Atlas() as atlas:
        for text in ("", "payment", "custmer", '"order line"', "order -payment"):
            theirs, ours = (each.search(text, limit=100, facets=True) for each in (atlas, examples_atlas))
            assert ({hit.id for hit in theirs.hits}, theirs.facets) == ({hit.id for hit in ours.hits}, ours.facets)
        assert atlas.search(like=CLASSES, type="structure").hits[0].id == id_of(CLASSES)
        assert cli("reindex", "--json").rows == [{"indexed": atlas.stats().kept}]
        theirs, ours = (
            each.export(name, type="structure", format="manifest")
            for name, each in (("a", atlas), ("b", examples_atlas))
        )
        assert theirs.splits == ours.splits
        atlas.remove(id_of(CLASSES))
        assert atlas.search().total == examples_atlas.search().total - 1


def test_a_crawl_goes_on_while_it_is_down_and_it_catches_up(elasticsearch_settings, tmp_path):
    cli("crawl", write_files(tmp_path / "a", {"first.png": SEQUENCE}), "--no-text")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        down = {"UMLATLAS_ELASTICSEARCH_URL": f"http://127.0.0.1:{unanswered.getsockname()[1]}"}
        crawled = cli("crawl", write_files(tmp_path / "b", {"second.png": CLASSES}), "--no-text", **down)
        assert (crawled.status, "will catch up" in crawled.err) == (0, True)
        assert cli("search", **down).status == 1
    assert Atlas().health().unindexed == 1
    assert [row["id"] for row in cli("search", "second", "--json").rows] == [id_of(CLASSES)]
