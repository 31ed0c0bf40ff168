"""Crawls and runs. A crawl lasts until all its sources are done; each start of its command is a run."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.counts import Met, new_and_gone
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import Row, crawls, now, runs, stamp, tasks
from umlatlas.catalog.tasks import AT_ONCE, Tasks
from umlatlas.records import Run

_QUEUE_KEPT_FOR = timedelta(hours=1)
_IS_OPEN = runs.c.ended.is_(None)


def unfinished_crawl(connection: sa.Connection, fingerprint: str, longest_idle: timedelta | None) -> Row | None:
    """One that has lain idle for too long is given up, since what it did is out of date."""
    crawl = connection.execute(sa.select(crawls).where(crawls.c.fingerprint == fingerprint)).first()
    if crawl and longest_idle and now() - crawl.active > longest_idle:
        end_crawl(connection, crawl.id)
        return None
    return crawl


def new_crawl(connection: sa.Connection, fingerprint: str, options: Mapping[str, Any]) -> Row:
    long_over = sa.select(crawls.c.id).where(crawls.c.fingerprint.is_(None), crawls.c.active < now() - _QUEUE_KEPT_FOR)
    connection.execute(sa.delete(tasks).where(tasks.c.crawl_id.in_(long_over)))
    row = {"fingerprint": fingerprint, "options": options, "last_rank": AT_ONCE, "began": now(), "active": now()}
    return connection.execute(sa.insert(crawls).returning(crawls), row).one()


def end_crawl(connection: sa.Connection, crawl_id: int) -> None:
    connection.execute(sa.update(crawls).where(crawls.c.id == crawl_id).values(fingerprint=None, active=now()))


def new_run(connection: sa.Connection, **columns: Any) -> int:
    row = {**columns, "started": now(), "stored_bytes": 0}
    return int(connection.execute(sa.insert(runs).returning(runs.c.id), row).scalar_one())


def run_with_crawl(connection: sa.Connection, run_id: int) -> Row:
    query = sa.select(runs, *crawls.c["options", "began"]).join(crawls)
    return connection.execute(query.where(runs.c.id == run_id)).one()


def open_runs(connection: sa.Connection) -> list[Row]:
    return list(connection.execute(sa.select(runs).where(_IS_OPEN)))


def note_activity(connection: sa.Connection, run: Row, stored_bytes: int) -> Row:
    connection.execute(sa.update(crawls).where(crawls.c.id == run.crawl_id).values(active=now()))
    added = sa.update(runs).where(runs.c.id == run.id).values(stored_bytes=runs.c.stored_bytes + stored_bytes)
    return connection.execute(added.returning(runs)).one()


def end_run(connection: sa.Connection, run: Row, outcome: str) -> None:
    """A killed run is taken to have ended when its crawl was last active."""
    last_active = sa.select(crawls.c.active).where(crawls.c.id == run.crawl_id).scalar_subquery()
    ending = {"ended": last_active if outcome == "killed" else now(), "outcome": outcome, **_tally(connection, run)}
    connection.execute(sa.update(runs).where(runs.c.id == run.id, _IS_OPEN).values(ending))


def record_failed_start(catalog: Catalog, schedule: str, started: datetime, error: str) -> None:
    """Unless the run got far enough to leave a record of its own."""
    with catalog.writing() as connection:
        if not connection.scalar(sa.select(sa.exists().where(runs.c.schedule == schedule, runs.c.started >= started))):
            crawl = new_crawl(connection, "", {})
            end_crawl(connection, crawl.id)
            run_id = new_run(connection, crawl_id=crawl.id, title=schedule, schedule=schedule, limits={})
            end_run(connection, run_with_crawl(connection, run_id), f"error: {error}")


def last_good_run(connection: sa.Connection) -> str | None:
    """When a run last came to its end with at least one source read."""
    is_good = runs.c.outcome.in_(("done", "count reached", "out of time", "out of disk")) & (
        runs.c.visited > runs.c.failed
    )
    ended = connection.scalar(sa.select(sa.func.max(runs.c.ended)).where(is_good))
    return stamp(ended) if ended else None


def latest_runs(catalog: Catalog, limit: int | None, schedule: str | None = None) -> list[Run]:
    query = sa.select(runs).where(runs.c.schedule == schedule if schedule else sa.true())
    with catalog.reading() as connection:
        rows = connection.execute(query.order_by(runs.c.id.desc()).limit(limit)).all()
    return [run_record(catalog, row) for row in rows]


def run_record(catalog: Catalog, run: Row) -> Run:
    outcome, tally = run.outcome, {name: getattr(run, name) for name in ("visited", "new", "gone", "failed")}
    if run.ended is None:
        with catalog.reading() as connection:
            outcome, tally = "queued", _tally(connection, run)
        if run.holder:
            with catalog.locks.trying(run.holder) as has_died:
                outcome = "killed" if has_died else "running"
    seconds = max(((run.ended or now()) - run.started).total_seconds(), 0)
    return Run(run.id, run.title, run.schedule, stamp(run.started), round(seconds, 1), outcome, **tally)


def _tally(connection: sa.Connection, run: Row) -> dict[str, int]:
    new, gone = new_and_gone(connection, Met(run.crawl_id, run.started))
    states = Tasks(run.crawl_id).count_states(connection)
    failed = states.get("failed", 0)
    return {"visited": states.get("done", 0) + failed, "new": new, "gone": gone, "failed": failed}
