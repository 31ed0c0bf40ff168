"""On real PostgreSQL, Redis and S3 servers: `make services`."""

import os
import signal
import threading
from collections import Counter
from dataclasses import replace

import pytest
import redis
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.cluster import object_store
from tests.github import API
from tests.harvest import REFUND, REVISED, VECTOR
from tests.support import (
    CHART,
    CLASSES,
    EXAMPLES,
    SEQUENCE,
    cli,
    contents,
    files_in,
    id_of,
    kill,
    scaled,
    started,
    wait_for,
)
from umlatlas import Atlas
from umlatlas.catalog.tables import metadata
from umlatlas.crawler.beginning import begin_run
from umlatlas.crawler.plan import job_for
from umlatlas.errors import AtlasError, UsageError


@pytest.fixture
def atlas(cluster, github, tmp_path):
    with Atlas(tmp_path / "viewer") as opened:
        yield opened


def alone(tmp_path):
    local = Atlas(tmp_path / "alone")
    local.settings = replace(local.settings, database_url=None, files_url=None)
    return local


def worker(name):
    return started("worker", "--data", name, "--workers", "1")


def finished(atlas):
    return wait_for(lambda: (run := atlas.runs(1)[0]).outcome != "queued" and run)


def test_postgresql_and_s3_hold_the_same_atlas_as_sqlite_and_a_folder(atlas, examples_atlas, tmp_path, monkeypatch):
    atlas.crawl(EXAMPLES)
    assert contents(atlas) == contents(examples_atlas)
    assert atlas.crawl(EXAMPLES).decoded == 0
    assert atlas.show(id_of(SEQUENCE)[:8]).file.startswith("s3://")
    assert atlas.label(id_of(CLASSES), "object").reviewed
    assert atlas.reclassify().failures == []
    with atlas.catalog.reading() as connection:
        differences = compare_metadata(MigrationContext.configure(connection), metadata)
    assert [each for each in differences if each[0][0] != "modify_comment"] == []

    with Atlas(tmp_path / "another machine") as other:
        other.export("out", type="sequence")
        assert other.search(type="object").total == atlas.search(type="object").total == 2
    assert next(tmp_path.glob(f"out/*/sequence/{id_of(SEQUENCE)}.png")).read_bytes() == SEQUENCE

    monkeypatch.delenv("UMLATLAS_FILES_URL")
    with pytest.raises(UsageError, match="UMLATLAS_FILES_URL"):
        Atlas(tmp_path / "forgetful").crawl(EXAMPLES)


def test_two_workers_one_of_them_killed_make_the_same_atlas_as_one_process(atlas, github, tmp_path):
    for number in range(60):
        github.commit(f"ada/r{number}", {"a.png": SEQUENCE, "b.png": scaled(CLASSES, 1 - number % 6 / 20)})
    github.rename("ada/r7", "ada/seven")
    names = [f"ada/r{number}" for number in range(60)]
    with alone(tmp_path) as local:
        local.crawl(*names)
        wanted = contents(local)

    def holders():
        with atlas.catalog.reading() as connection:
            return connection.exec_driver_sql(
                "SELECT count(DISTINCT holder) FROM tasks WHERE state = 'working'"
            ).scalar()

    answer, both_at_work = github.answer, threading.Event()  # or else the quicker to start could do it all
    github.answer = lambda request: both_at_work.wait() and answer(request)
    github.latency, github.hits = 0.3, []
    with worker("a") as first, worker("b") as second:
        assert cli("crawl", *names, "--queue").status == 0
        wait_for(lambda: holders() == 2)
        both_at_work.set()
        wait_for(lambda: atlas.runs(1)[0].visited > 8)
        kill(first)
        github.latency = 0
        assert (finished(atlas).outcome, atlas.runs(1)[0].visited) == ("done", 60)
        second.send_signal(signal.SIGTERM)
        assert second.wait() == 0
    assert contents(atlas) == wanted
    requests = Counter(hit.path.split("/")[2] for hit in github.hits if API not in hit.path)
    del requests["r7"], requests["r7.git"], requests["seven.git"]  # following a rename takes more requests
    assert max(requests.values()) <= 6
    assert sum(number > 3 for number in requests.values()) <= 21


def test_a_slow_source_is_not_handed_out_twice_however_often_its_message_is(atlas, serve):
    site, may_answer = serve({"/a.png": SEQUENCE, "/b.png": CLASSES}), threading.Event()
    answer, asked = site.answer, []
    site.answer = lambda request: (request.path != "/a.png" or asked.append(1) or may_answer.wait()) and answer(request)
    with worker("a"), worker("b"):
        slow = atlas.enqueue(f"{site.url}/a.png")
        wait_for(lambda: asked)
        assert [atlas.enqueue(f"{site.url}/a.png").id for _ in range(3)] == [slow.id] * 3
        atlas.enqueue(f"{site.url}/b.png")
        assert finished(atlas).new == 1
        may_answer.set()
        wait_for(lambda: [run.outcome for run in atlas.runs()] == ["done", "done"])
    assert (asked, atlas.stats().kept) == ([1], 2)


def test_workers_share_githubs_limits(atlas, github):
    for number in range(6):
        github.add(f"user{number}/shop")
    github.next_api_answers = [(403, {"retry-after": 6}, {"message": "You have exceeded a secondary rate limit"})]
    with worker("a"), worker("b"):
        atlas.enqueue("user:user0")
        wait_for(lambda: github.hits)
        atlas.enqueue(*(f"user:user{number}" for number in range(1, 6)))
        wait_for(lambda: [run.outcome for run in atlas.runs()] == ["done", "done"])
    assert (github.violations, atlas.source_counts()["empty"]) == ([], 6)


def test_a_crawl_outlasts_a_stopped_worker_and_a_redis_that_forgets(atlas, serve, cluster):
    site = serve({"/a.png": [(429, {"Retry-After": 300}, b""), SEQUENCE], "/b.png": CLASSES})
    atlas.enqueue(f"{site.url}/a.png")
    with worker("a") as first:
        wait_for(lambda: "/a.png" in site.asked_for())
        os.kill(first.pid, signal.SIGTERM)
        assert first.wait() == 0
    with redis.Redis.from_url(cluster["UMLATLAS_BROKER_URL"]) as broker:
        broker.flushdb()
    with worker("b"):
        assert (finished(atlas).outcome, atlas.stats().kept) == ("done", 1)
        begin_run(atlas.catalog, job_for(atlas.settings, [f"{site.url}/b.png"], {"text": False}), holder=None)
        assert (finished(atlas).outcome, atlas.stats().kept) == ("done", 2)  # though its message was never sent


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("AWS_SECRET_ACCESS_KEY", "hunter2", "Cannot use s3://"),
        ("UMLATLAS_DATABASE_URL", "{UMLATLAS_DATABASE_URL}_absent", "Cannot use the database"),
    ],
)
def test_a_server_that_refuses_is_named(cluster, monkeypatch, name, value, message):
    monkeypatch.setenv(name, value.format(**cluster))
    with pytest.raises(AtlasError, match=message):
        Atlas().crawl(EXAMPLES)


def test_reading_spreads_across_workers(atlas, tmp_path):
    atlas.crawl(EXAMPLES, text=False)
    with atlas.catalog.writing() as connection:
        connection.exec_driver_sql("ALTER TABLE readings ADD COLUMN reader text")
        connection.exec_driver_sql(
            "CREATE FUNCTION note() RETURNS trigger AS $$ BEGIN NEW.reader = coalesce(NEW.holder, NEW.reader); "
            "PERFORM pg_sleep(0.2); RETURN NEW; END $$ LANGUAGE plpgsql; "
            "CREATE TRIGGER noted BEFORE UPDATE ON readings FOR EACH ROW EXECUTE FUNCTION note()"
        )
    with worker("a"), worker("b"):
        atlas.enqueue(EXAMPLES)
        assert (finished(atlas).outcome, atlas.health().unread) == ("done", 0)
    with atlas.catalog.reading() as connection:
        assert connection.exec_driver_sql("SELECT count(DISTINCT reader) FROM readings").scalar() == 2
    assert atlas.search("customer").total > 0


def test_curation_is_the_same_on_postgresql_and_s3(atlas, github, cluster, tmp_path):
    github.commit("ada/shop", {"a.png": SEQUENCE, "b.png": CLASSES, "chart.png": CHART, "c.svg": VECTOR})
    github.commit("ben/shop", {"a.png": REVISED, "b.png": REFUND})
    with alone(tmp_path) as local:
        for name, each in (("shared", atlas), ("local", local)):
            each.crawl("ada/shop", "ben/shop", text=False)
            each.review.sample("pilot", fetch=True)
            for rater, type in (("ada", "timing"), ("ben", "activity")):
                each.review.label({id_of(SEQUENCE): type, id_of(CHART): "not_uml"}, rater, vote=True)
            each.review.export_labels(f"{name}.csv")
            assert each.review.import_labels(f"{name}.csv").labels == 0
            each.collections.save("all")
            each.collections.exclude("all", id_of(REFUND))
            for layout in ("imagefolder", "parquet"):
                each.export(f"{name}/{layout}", collection="all", format=layout)
        assert files_in(tmp_path / "shared") == files_in(tmp_path / "local")
        assert atlas.review.report("pilot") == local.review.report("pilot")
        assert atlas.review.queue() == local.review.queue()
    assert [each.id for each in atlas.revisions(id_of(CLASSES))] == [id_of(REVISED)]

    file = atlas.show(id_of(SEQUENCE)).file
    assert (atlas.remove(id_of(REFUND)).images, atlas.remove("ada/shop").images) == (1, 4)
    assert not object_store(cluster).exists(file)
    assert (atlas.crawl("ada/shop", "ben/shop", text=False).kept, atlas.search().total) == (1, 1)
    atlas.removals.lift("ada/shop")
    assert atlas.crawl(lists="shared/parquet", text=False).manifest.verified == 3  # the refuted one is out
    assert "identical" in atlas.export("again", collection="parquet").notes[-1]
