"""What is done for one image takes SQLite as many steps in a large atlas as in a small one."""

import re
from itertools import count as counter

import sqlalchemy as sa

from tests.made_up import MadeUp, fill, made_up_id
from umlatlas import Atlas
from umlatlas.catalog import counts, runs, tables
from umlatlas.catalog.fingerprints import Fingerprint, record_comparisons, record_fingerprints, with_candidates
from umlatlas.catalog.groups import regroup
from umlatlas.catalog.readings import Backlog
from umlatlas.families.linking import link_owed
from umlatlas.records import unwatched

NEW = made_up_id(-1)


def take_in_one_more(atlas):
    with atlas.catalog.writing() as connection:
        now, crawl = tables.now(), runs.new_crawl(connection, "", {})
        task = {"key": "", "kind": "git", "source": {}, "discovered": False, "state": "done", "source_id": 1}
        file = {"id": NEW, "git_blob": "", "probabilities": {}, "size": 9, "format": "png", "width": 900, "height": 900}
        place = {"source_id": 1, "path": "new.png", "url": "", "words": "", "first_seen": now, "last_seen": now}
        for table, row in (
            (tables.tasks, task | {"crawl_id": crawl.id, "rank": 0, "losses": 0, "urgency": 0}),
            (tables.images, file | {"type": "class", "confidence": 1, "wanted": True, "stored": True}),
            (tables.sightings, place | {"image_id": NEW}),
            (tables.vectors, {"image_id": NEW, "version": 1, "vector": MadeUp.vector}),
        ):
            connection.execute(sa.insert(table), row)
        regroup(connection, [NEW])
        record_fingerprints(connection, {NEW: Fingerprint(2**64 - 1, 0, b"")})
        with_candidates(connection, NEW)
        record_comparisons(connection, NEW, {made_up_id(1): True})
        met = counts.Met(crawl.id, now)
        assert (counts.count(connection, met).kept, counts.new_and_gone(connection, met)) == (1, (0, 0))
        assert list(counts.failures(connection, met)) == list(counts.failures(connection)) == []
        backlog = Backlog(2, crawl.id)  # by a newer reader, so all the atlas is unread
        assert (backlog.size(connection), backlog.has_any(connection, unclaimed=True)) == (2, True)
        assert {backlog.claim(connection, "us", (-1, "")).id for _ in range(2)} == {NEW, made_up_id(0)}
        assert backlog.claim(connection, "us", (-1, "")) is None
    link_owed(atlas.catalog, unwatched)
    assert [hit.id for hit in atlas.search("new").hits] == [NEW]
    assert atlas.show(made_up_id(1)).id == NEW
    atlas.revisions(NEW)


def steps_with(size, folder):
    steps = counter()

    def watch(connection, _record):
        connection.set_progress_handler(lambda: next(steps) < 0, 10)

    with Atlas(folder / str(size)) as atlas:
        fill(atlas, [MadeUp("class", [f"o{number}/r"]) for number in range(size)], revisions=[])
        atlas.reindex()
        atlas.close()
        sa.event.listen(sa.Engine, "connect", watch)
        try:
            take_in_one_more(atlas)
        finally:
            sa.event.remove(sa.Engine, "connect", watch)
    return next(steps)


def test_one_more_image_costs_no_more_in_a_large_atlas(tmp_path):
    assert steps_with(2000, tmp_path) < 1.2 * steps_with(20, tmp_path)


def test_a_long_list_of_ids_does_not_make_sqlite_read_a_whole_table(atlas):
    fill(atlas, [MadeUp("class", [f"o{number}/r"]) for number in range(20)])
    statements = set()
    sa.event.listen(atlas.catalog.engine, "before_cursor_execute", lambda *call: statements.add(call[2]))
    take_in_one_more(atlas)
    atlas.show(NEW, public=True)
    atlas.label(NEW, "object")
    atlas.remove(NEW)
    with atlas.catalog.reading() as connection:
        scans = []
        for listing in [each for each in statements if "IN (?" in each]:
            longer = re.sub(r"IN \(\?[?, ]*\)", f"IN {tuple(range(2000))}", listing)
            plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {longer}", ("",) * longer.count("?"))
            scans += [(step, listing) for *_, step in plan if re.match(r"SCAN (?!anon_|places)", step)]
    assert not scans  # `places` is read through on a removal, so that no crawl pays for an index
