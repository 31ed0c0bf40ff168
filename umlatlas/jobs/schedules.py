"""Crawls that recur. They are stored in the atlas, and any process that calls `run` or `run_due` carries them out."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from os import fspath
from pathlib import Path
from typing import Unpack

import sqlalchemy as sa
from tzlocal import get_localzone_name

from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.runs import latest_runs, record_failed_start
from umlatlas.catalog.tables import Row, now, schedules, stamp
from umlatlas.crawler.launch import run_crawl
from umlatlas.crawler.plan import Plan, job_for, several, shaped_by, shaping_options
from umlatlas.crawler.sources import parse_source
from umlatlas.errors import AtlasError, NotFound, UsageError
from umlatlas.jobs import cluster
from umlatlas.jobs.cron import next_due
from umlatlas.records import CrawlReport, OnProgress, Run, Schedule, StrPath, unwatched
from umlatlas.settings import Settings


class Schedules:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def add(
        self,
        name: str,
        cron: str,
        *sources: StrPath,
        timezone: str | None = None,
        queue: bool = False,
        **plan: Unpack[Plan],
    ) -> Schedule:
        """The settings that shape a crawl are stored with it. A list is read afresh for each run."""
        if not re.fullmatch(r"\w[\w .-]{0,63}", name):
            raise UsageError("A schedule's name has up to 64 letters, digits, spaces, dots and dashes.")
        if any(source.credentials for source in job_for(self._settings, sources, plan).sources):
            raise UsageError(f"A URL with a password cannot be scheduled. {cluster.INSTEAD_OF_A_PASSWORD}")
        if queue:
            cluster.check_settings(self._settings)
        timezone = timezone or get_localzone_name() or "UTC"
        lists = [str(Path(file).expanduser().resolve()) for file in several(plan.get("lists"))]
        stored = {
            **plan,
            "lists": lists,
            "until": several(plan.get("until")),
            "sources": [self._anchored(each) for each in sources],
        }
        row = {"name": name, "cron": cron, "timezone": timezone, "due": next_due(cron, timezone, now()), "queue": queue}
        with closing(Catalog(self._settings, create=True)) as catalog:
            with catalog.writing() as connection:
                if connection.execute(sa.select(schedules).where(schedules.c.name == name)).first():
                    raise UsageError(f"There is a schedule called {name} already. Remove it first.")
                connection.execute(
                    sa.insert(schedules), row | {"plan": stored, "options": shaping_options(self._settings)}
                )
            return _record(catalog, _named(catalog, name))

    def _anchored(self, typed: StrPath) -> str:
        """So that it names the same from any working folder."""
        source = parse_source(fspath(typed), self._settings)
        is_local = source.kind == "folder" or source.location.startswith("file:")
        return source.location if is_local else fspath(typed)

    def all(self) -> list[Schedule]:
        with closing(Catalog(self._settings)) as catalog:
            return [_record(catalog, row) for row in _rows(catalog, sa.true())]

    def remove(self, name: str) -> None:
        """What it has collected, and the records of its runs, stay."""
        with closing(Catalog(self._settings)) as catalog:
            _named(catalog, name)
            with catalog.writing() as connection:
                connection.execute(sa.delete(schedules).where(schedules.c.name == name))

    def run(self, name: str, on_progress: OnProgress = unwatched) -> Run:
        """Now, whether or not it is due."""
        with closing(Catalog(self._settings)) as catalog, catalog.locks.trying(_lock(name)) as is_ours:
            if not is_ours:
                raise AtlasError(f"{name} is running already. Wait for it; `umlatlas stats` shows how far it is.")
            return self._run(catalog, _named(catalog, name), on_progress)

    def run_due(self, on_progress: OnProgress = unwatched) -> Iterator[Run]:
        """Each once, however many of its times were missed. One that another process is running is passed over."""
        with closing(Catalog(self._settings, create=True)) as catalog:
            for name in [row.name for row in _rows(catalog, schedules.c.due <= now())]:
                with catalog.locks.trying(_lock(name)) as is_ours:
                    is_still_due = (schedules.c.name == name) & (schedules.c.due <= now())
                    done = [self._run(catalog, row, on_progress) for row in _rows(catalog, is_still_due) if is_ours]
                yield from done

    def _run(self, catalog: Catalog, row: Row, on_progress: OnProgress) -> Run:
        """An interrupted or killed run stays due. Times that pass during a run are not made up."""
        plan, started, report = dict(row.plan), now(), CrawlReport()
        try:
            job = job_for(shaped_by(row.options, self._settings), plan.pop("sources"), plan)  # type: ignore[arg-type]
            job = replace(job, schedule=row.name)
            if row.queue:
                cluster.enqueue(job)
            else:
                report = run_crawl(job, on_progress)
        except AtlasError as error:
            record_failed_start(catalog, row.name, started, str(error))
        if report.outcome != "interrupted":
            with catalog.writing() as connection:
                due = next_due(row.cron, row.timezone, now())
                connection.execute(sa.update(schedules).where(schedules.c.name == row.name).values(due=due))
        if report.interrupted:
            raise KeyboardInterrupt
        return latest_runs(catalog, 1, row.name)[0]


def _lock(name: str) -> str:
    return f"schedule-{hashlib.sha256(name.encode()).hexdigest()[:12]}"


def _rows(catalog: Catalog, condition: sa.ColumnElement[bool]) -> list[Row]:
    with catalog.reading() as connection:
        return list(
            connection.execute(sa.select(schedules).where(condition).order_by(schedules.c.due, schedules.c.name))
        )


def _named(catalog: Catalog, name: str) -> Row:
    if not (rows := _rows(catalog, schedules.c.name == name)):
        raise NotFound(f"There is no schedule called {name}. `umlatlas schedule list` shows them.")
    return rows[0]


def _record(catalog: Catalog, row: Row) -> Schedule:
    last_run = next(iter(latest_runs(catalog, 1, row.name)), None)
    return Schedule(
        row.name, row.cron, row.timezone, [*row.plan["sources"], *row.plan["lists"]], stamp(row.due), last_run
    )
