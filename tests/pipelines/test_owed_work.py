"""What a process that died left undone is done before the run ends."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import CLASSES, SEQUENCE, id_of, scaled, write_files
from umlatlas.catalog.fingerprints import record_comparisons
from umlatlas.catalog.tables import uncompared
from umlatlas.crawler.beginning import begin_run
from umlatlas.crawler.launch import run_crawl
from umlatlas.crawler.ledger import Ledger
from umlatlas.crawler.plan import job_for
from umlatlas.pipelines.decoders import Decoders
from umlatlas.pipelines.read import backlog_of
from umlatlas.pipelines.workspace import Workspace
from umlatlas.records import unwatched

SMALLER = scaled(CLASSES, 0.8)


@pytest.fixture
def copies(atlas, tmp_path):
    folder = write_files(tmp_path / "in", {"a.png": CLASSES, "b.png": SMALLER})
    assert atlas.crawl(folder, text=False).kept == 1
    return folder


def leave_uncompared(atlas):
    """As a process does that is killed between storing a copy and comparing it."""
    with atlas.catalog.writing() as connection:
        record_comparisons(connection, id_of(SMALLER), {id_of(CLASSES): False})
        connection.execute(uncompared.insert().values(image_id=id_of(SMALLER)))
    assert atlas.stats().kept == 2


def shift_on(atlas, folder):
    job = job_for(atlas.settings, [folder], {"text": False})
    return replace(job, sources=[], shift_of=begin_run(atlas.catalog, job, holder=None))


def test_a_comparison_left_while_a_spider_is_open_is_made(atlas, copies, serve):
    site = serve({"/c.png": SEQUENCE})
    answer = site.answer
    site.answer = lambda request: (request.path == "/c.png" and leave_uncompared(atlas)) or answer(request)
    assert atlas.crawl(f"{site.url}/c.png", text=False).outcome == "done"
    assert (atlas.stats().kept, atlas.health().unindexed) == (2, 0)


def test_a_worker_past_its_spiders_leaves_the_run_open_for_a_comparison(atlas, copies):
    shift = shift_on(atlas, copies)
    with (
        closing(Decoders(atlas.settings)) as decoders,
        closing(Workspace(atlas.settings, decoders, decoders.describe_model())) as workspace,
    ):
        ledger = Ledger(workspace, shift)
        with atlas.catalog.writing() as connection:
            connection.exec_driver_sql("UPDATE tasks SET state = 'done', source_id = (SELECT id FROM sources)")
        leave_uncompared(atlas)
        assert ledger.close(None) != "done"
    assert (run_crawl(shift, unwatched).outcome, atlas.stats().kept) == ("done", 1)


def test_a_comparison_that_cannot_be_made_does_not_keep_a_run_open(atlas, copies):
    leave_uncompared(atlas)
    Path(atlas.show(id_of(SMALLER)).file).write_bytes(b"spoilt")
    assert run_crawl(shift_on(atlas, copies), unwatched).outcome == "done"


def test_a_picture_in_the_hands_of_a_reader_that_dies_is_read(atlas, tmp_path):
    atlas.crawl(write_files(tmp_path / "in", {"a.png": CLASSES, "b.png": SEQUENCE}), text=False)
    other = atlas.catalog.locks.take_first_free("read")
    with atlas.catalog.writing() as connection:
        backlog_of().claim(connection, other, (-1, ""))
    alive = [other]
    assert atlas.read(lambda progress: alive and atlas.catalog.locks.free(alive.pop())).read == 2
