"""Sharing a crawl among Celery workers.

The catalog holds the queue of sources. Redis carries one message for each run, which a free worker takes, sends on for
the next, and answers with a shift of claiming sources. So a message that is delivered twice harms nothing.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, get_args

from umlatlas.catalog import runs
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import Row
from umlatlas.catalog.tasks import Tasks
from umlatlas.crawler.beginning import begin_run
from umlatlas.crawler.completion import backlog_of_run, is_finished
from umlatlas.crawler.launch import run_crawl
from umlatlas.crawler.plan import Job, shaped_by
from umlatlas.crawler.recovery import recover
from umlatlas.crawler.sources import Kind
from umlatlas.errors import AtlasError, IndexUnavailable, UsageError, need_extra
from umlatlas.indexer.sync import Indexer
from umlatlas.pipelines.read import recover_readings
from umlatlas.records import Run, unwatched
from umlatlas.settings import Settings

INSTEAD_OF_A_PASSWORD = "It would be stored in the catalog. Use GITHUB_TOKEN or an SSH key."
_TASK = "umlatlas.shift"
_SECONDS_WHEN_IDLE, _SECONDS_AFTER_AN_ERROR = 0.5, 10
_SECONDS_OF_SILENCE = 5
_log = logging.getLogger("umlatlas")


def check_settings(settings: Settings) -> None:
    if unset := [name for name in ("database_url", "files_url", "broker_url") if not getattr(settings, name)]:
        names = ", ".join(f"UMLATLAS_{name.upper()}" for name in unset)
        raise UsageError(f"A cluster needs {names}. See docs/cluster.md.")
    need_extra("cluster", "celery", "redis")


def enqueue(job: Job) -> Run:
    check_settings(job.settings)
    if any(source.credentials for source in job.sources):
        raise UsageError(f"A URL with a password cannot be queued. {INSTEAD_OF_A_PASSWORD}")
    with closing(Catalog(job.settings, create=True)) as catalog, _celery(job.settings, catalog) as app:
        run_id = begin_run(catalog, job, holder=None)
        _announce(app, run_id)
        with catalog.reading() as connection:
            run = runs.run_with_crawl(connection, run_id)
        return runs.run_record(catalog, run)


def work(settings: Settings) -> None:
    """Until SIGTERM or Ctrl-C, on which the sources in hand go back to the queue."""
    check_settings(settings)
    from celery.signals import after_setup_logger
    from celery.worker import state

    with closing(Catalog(settings, create=True)) as catalog, _celery(settings, catalog) as app:
        reminder = _Reminder(app, catalog)

        @app.task(name=_TASK)  # type: ignore[untyped-decorator]
        def shift(run_id: int) -> None:
            try:
                with reminder.hushed():
                    if run := _passed_on(run_id, app, catalog):
                        _take_a_shift(run, catalog, settings, lambda: state.should_stop is not None)
            except AtlasError as error:
                _log.error("%s This worker tries again by itself in %d s.", error, _SECONDS_AFTER_AN_ERROR)
                time.sleep(_SECONDS_AFTER_AN_ERROR)

        after_setup_logger.connect(_log_outages_briefly)
        with closing(reminder):
            app.worker_main(
                ["--quiet", "worker", "--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
            )


class _Reminder:
    """Redis forgets in a restart, and a message can die with a worker. So one that hears nothing sends them again."""

    def __init__(self, app: Any, catalog: Catalog) -> None:
        self._app, self._catalog, self._stop = app, catalog, threading.Event()
        self._announce_all()
        self._silent_since = time.monotonic()
        threading.Thread(target=self._watch, name="reminder", daemon=True).start()

    @contextmanager
    def hushed(self) -> Iterator[None]:
        self._silent_since = math.inf
        try:
            yield
        finally:
            self._silent_since = time.monotonic()

    def _watch(self) -> None:
        while not self._stop.wait(_SECONDS_OF_SILENCE):
            if time.monotonic() - self._silent_since > _SECONDS_OF_SILENCE:
                with suppress(AtlasError):
                    self._announce_all()

    def _announce_all(self) -> None:
        with self._catalog.reading() as connection:
            queued = [run.id for run in runs.open_runs(connection) if not run.holder]
        for run_id in queued:
            _announce(self._app, run_id)

    def close(self) -> None:
        self._stop.set()


def _log_outages_briefly(logger: logging.Logger, **_: object) -> None:
    from kombu.exceptions import OperationalError
    from redis import RedisError

    def without_traceback(record: logging.LogRecord) -> bool:
        if record.exc_info and isinstance(record.exc_info[1], RedisError | OperationalError):
            record.exc_info = None
        return True

    for handler in logger.handlers:
        handler.addFilter(without_traceback)


def _passed_on(run_id: int, app: Any, catalog: Catalog) -> Row | None:
    """Its message stays in circulation until the run is known to have ended."""
    may_be_open = True
    try:
        with catalog.reading() as connection:
            may_be_open = any(run.id == run_id for run in runs.open_runs(connection))
            return runs.run_with_crawl(connection, run_id) if may_be_open else None
    finally:
        if may_be_open:
            _announce(app, run_id)


def _take_a_shift(run: Row, catalog: Catalog, settings: Settings, should_stop: Callable[[], bool]) -> None:
    recover(catalog, settings.data)
    recover_readings(catalog)
    if not _has_work(run, catalog):
        time.sleep(_SECONDS_WHEN_IDLE)
        return
    _log.warning("Working on run %d: %s", run.id, run.title)
    run_crawl(Job(shaped_by(run.options, settings), shift_of=run.id), unwatched, should_stop)
    if settings.elasticsearch_url:  # another worker may have made its last change, and died, as this shift closed
        with suppress(IndexUnavailable), closing(Indexer(settings, catalog)) as indexer:
            indexer.catch_up()


def _has_work(run: Row, catalog: Catalog) -> bool:
    """A crawl with nothing left at all still needs a shift to close it."""
    tasks, backlog = Tasks(run.crawl_id), backlog_of_run(run)
    with catalog.reading() as connection:
        if any(tasks.first(connection, kind) for kind in get_args(Kind)) or (
            backlog and backlog.has_any(connection, unclaimed=True)
        ):
            return True
        if not tasks.most_urgent(connection):
            return is_finished(connection, tasks, backlog, awaits_readers=True)
    with catalog.locks.trying(tasks.describing_lock) as is_unattended:
        return is_unattended


def _celery(settings: Settings, catalog: Catalog) -> Any:
    from celery import Celery

    assert settings.broker_url
    app = Celery("umlatlas", broker=settings.broker_url.get_secret_value(), set_as_current=False)
    app.conf.update(
        task_default_queue=f"umlatlas-{catalog.engine.url.database}",  # atlases may share a Redis
        task_ignore_result=True,
        # Together these keep a busy worker from holding a message that a free one could take.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
    )
    return app


def _announce(app: Any, run_id: int) -> None:
    from kombu.exceptions import OperationalError

    try:
        app.send_task(_TASK, (run_id,))
    except OperationalError as error:
        remedy = "See that it is up. The crawl is on record, and goes on once a worker reaches Redis again."
        raise AtlasError(f"Cannot reach Redis: {error} {remedy}") from error
