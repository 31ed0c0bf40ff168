import signal
from datetime import datetime, timedelta

import pytest
import sqlalchemy as sa

from tests.support import CLASSES, SEQUENCE, USE_CASES, cli, kill, started, wait_for, write_files
from umlatlas import Atlas
from umlatlas.catalog.tables import now, schedules
from umlatlas.errors import AtlasError
from umlatlas.jobs.cron import next_due

YEARLY = "0 3 29 2 *"


def make_overdue(atlas):
    with atlas.catalog.writing() as connection:
        connection.execute(sa.update(schedules).values(due=now() - timedelta(days=30)))


@pytest.mark.parametrize(
    ("cron", "zone", "due"),
    [
        ("30 2 * * *", "UTC", "2027-01-07 02:30"),
        ("30 2 * * *", "Asia/Tokyo", "2027-01-06 17:30"),
        ("0 0 * * 0", "UTC", "2027-01-10 00:00"),
        ("0 0 * * 7", "UTC", "2027-01-10 00:00"),
        ("0 0 * * 1-2", "UTC", "2027-01-11 00:00"),
        ("0 0 * * SAT-SUN", "UTC", "2027-01-09 00:00"),
        ("0 0 20 * fri", "UTC", "2027-01-08 00:00"),
        ("*/20 12 * jan *", "UTC", "2027-01-06 12:20"),
        ("@monthly", "UTC", "2027-02-01 00:00"),
    ],
)
def test_cron_is_read_as_cron_reads_it(cron, zone, due):
    wednesday_noon = datetime(2027, 1, 6, 12)
    assert next_due(cron, zone, wednesday_noon) == datetime.fromisoformat(due)


def test_a_missed_schedule_is_made_up_once_and_leaves_a_record(atlas, tmp_path, monkeypatch):
    write_files(tmp_path, {"in/a.png": SEQUENCE, "in/b.png": CLASSES, "list.txt": "./in"})
    assert cli("schedule", "add", "nightly", "--cron", "0 3 * * *", "--from", "list.txt").status == 0
    monkeypatch.setenv("UMLATLAS_DATA", str(atlas.settings.data))
    monkeypatch.chdir(tmp_path / "in")
    make_overdue(atlas)
    assert [row["new"] for row in cli("schedule", "run", "--once", "--json").rows] == [2]
    assert cli("schedule", "run", "--once", "--json").rows == []

    (tmp_path / "in/b.png").rename(tmp_path / "in/b.old")
    write_files(tmp_path, {"in/c.png": USE_CASES, "list.txt": "./in\n./nowhere"})
    assert cli("schedule", "run", "nightly").status == 1
    latest = cli("stats", "--json").rows[0]["runs"][0]
    assert [latest[name] for name in ("schedule", "outcome", "new", "gone", "failed")] == ["nightly", "done", 1, 1, 1]
    assert latest["seconds"] > 0
    assert "done (nightly)" in cli("stats").out

    (tmp_path / "list.txt").unlink()
    assert "Cannot read" in atlas.schedules.run("nightly").outcome
    assert "nightly" in cli("schedule", "list").out
    assert cli("schedule", "remove", "nightly").status == 0
    assert (atlas.schedules.all(), atlas.stats().kept) == ([], 3)


def test_runs_never_overlap_and_a_killed_one_is_taken_up(atlas, serve):
    site = serve({"/a.png": [(429, {"Retry-After": 300}, b""), SEQUENCE]})
    atlas.schedules.add("slow", YEARLY, f"{site.url}/a.png")
    make_overdue(atlas)
    with started("schedule", "run") as first:
        wait_for(lambda: "/a.png" in site.asked_for())
        assert list(atlas.schedules.run_due()) == []
        with pytest.raises(AtlasError, match="running already"):
            atlas.schedules.run("slow")
        assert [run.outcome for run in atlas.runs()] == ["running"]
        kill(first)
    with started("schedule", "run") as second:
        wait_for(lambda: [run.outcome for run in atlas.runs()] == ["done", "killed"])
        second.send_signal(signal.SIGTERM)
        assert second.wait(60) == 130
    assert atlas.stats().kept == 1


def test_a_run_that_spends_its_budget_goes_on_the_next_time(github, tmp_path):
    github.commit("ada/r110-pictures", {"a.png": SEQUENCE})
    for number in range(120):
        github.add(f"ada/r{number}")
    github.latency = 0.2
    with Atlas(tmp_path / "atlas") as atlas:
        atlas.schedules.add("small", YEARLY, "user:ada", max_disk="1 kB")
        first = atlas.schedules.run("small")
        github.latency, github.hits = 0, []
        second = atlas.schedules.run("small")
    assert (first.outcome, first.new, second.outcome, second.visited) == ("out of disk", 1, "done", 122)
    assert not any(hit.path.startswith("/ada/r0/") for hit in github.hits)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a", "--cron", "nightly", "."], "five fields"),
        (["a", "--cron", "0 0 30 2 *", "."], "never falls due"),
        (["a", "--cron", YEARLY, "--timezone", "Mars", "."], "no time zone"),
        (["a", "--cron", YEARLY, "--max-time", "5", "."], "with its unit"),
        (["a", "--cron", YEARLY, "--max-disk", "5", "."], "with its unit"),
        (["a", "--cron", YEARLY, "https://ada:secret@example.org/a.git"], "password"),
        (["a", "--cron", YEARLY, "--queue", "."], "UMLATLAS_BROKER_URL"),
    ],
)
def test_mistakes_are_named_when_the_schedule_is_added(arguments, message):
    outcome = cli("schedule", "add", *arguments)
    assert (outcome.status, message in outcome.err) == (2, True)
