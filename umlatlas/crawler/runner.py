"""One spider for each kind of source, run side by side, and the report on what they met."""

import asyncio
import logging
import select
import sys
import time
from contextlib import closing, nullcontext
from dataclasses import asdict
from functools import partial
from itertools import islice

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings as ScrapySettings
from scrapy.utils.defer import deferred_from_coro

from umlatlas.catalog.counts import Met, count, failures
from umlatlas.catalog.readings import Backlog
from umlatlas.crawler import scrapy_settings
from umlatlas.crawler.ledger import Ledger
from umlatlas.crawler.plan import Job
from umlatlas.errors import AtlasError, IndexUnavailable
from umlatlas.families.linking import link_owed
from umlatlas.indexer.sync import Indexer, in_the_background
from umlatlas.pipelines.read import read_backlog
from umlatlas.pipelines.workspace import Workspace
from umlatlas.records import CrawlReport, OnProgress, Read

_MOST_LISTED = 1000
_SECONDS_BETWEEN_REPORTS = 0.25
_SPIDERS = {"folder": "folder", "git": "github", "listing": "github", "web": "web"}


def crawl(workspace: Workspace, job: Job, report: OnProgress) -> CrawlReport:
    clock, ledger = time.monotonic(), Ledger(workspace, job)
    job.sources.clear()  # they are in the catalog now, and may be a million
    # With a shared catalog, each machine that searches brings its own embedded index up to date.
    has_an_index, read = job.settings.elasticsearch_url or not job.settings.database_url, Read(0, [])
    with in_the_background(job.settings) if has_an_index else nullcontext():
        if ledger.kinds:
            _run_spiders(workspace, ledger, report)
        if ledger.backlog and not workspace.fatal_error:
            read = _read(ledger.backlog, workspace, ledger, report)
        if not workspace.fatal_error:
            _find_revisions(workspace, ledger, report)
    if has_an_index and not workspace.fatal_error:
        _index_the_rest(workspace)
    outcome = ledger.close(workspace.fatal_error)
    if workspace.fatal_error:
        raise workspace.fatal_error
    report(workspace.progress)
    if ledger.is_shift:  # nobody reads a worker's report, and counting a large crawl takes time
        return CrawlReport(outcome=outcome)
    met, failed_sources, notes = Met(ledger.run.crawl_id, ledger.run.began), dict[str, str](), list[str]()
    with workspace.catalog.reading() as connection:
        for row in ledger.tasks.outcomes(connection):
            if row.state == "failed" and row.error and len(failed_sources) < _MOST_LISTED:
                failed_sources[row.location] = row.error
            notes += (row.notes or [])[: _MOST_LISTED - len(notes)]
        return CrawlReport(
            **asdict(count(connection, met)),
            downloaded=workspace.progress.downloaded,
            decoded=workspace.progress.decoded,
            read=read.read,
            seconds=round(time.monotonic() - clock, 2),
            failures=list(islice(failures(connection, met), _MOST_LISTED)),
            failed_sources=failed_sources,
            notes=[
                *workspace.notes,
                *(
                    f"the text of {each.path} could not be read: {each.error}; `umlatlas read` tries again"
                    for each in read.failures
                ),
                *notes,
            ],
            outcome=outcome,
        )


def _run_spiders(workspace: Workspace, ledger: Ledger, report: OnProgress) -> None:
    names, settings = sorted({_SPIDERS[kind] for kind in ledger.kinds}), ScrapySettings()
    settings.setmodule(scrapy_settings)
    settings.setdict(
        {
            "LOG_VERSIONS": [],
            "LOG_INSTALL_ROOT_HANDLER": False,
            "SPIDER_MODULES": [f"umlatlas.crawler.spiders.{name}" for name in names],
        }
    )
    logging.getLogger().addHandler(logging.NullHandler())  # what Scrapy would log is in the report
    process, stop_asked = AsyncCrawlerProcess(settings), asyncio.Event()
    crawls = [process.crawl(name, workspace=workspace, ledger=ledger) for name in names]

    async def watch() -> None:
        asyncio.get_running_loop().add_reader(sys.stdin, stop_asked.set)
        while not (stop_asked.is_set() or workspace.fatal_error or ledger.is_cut_short):
            report(workspace.progress)
            await asyncio.sleep(_SECONDS_BETWEEN_REPORTS)
            try:
                ledger.check_limits()
            except AtlasError as error:
                workspace.fatal_error = workspace.fatal_error or error
        asyncio.get_running_loop().remove_reader(sys.stdin)
        await process.stop(mode="fast")

    deferred_from_coro(watch())
    process.start(install_signal_handlers=False)
    errors = (workspace.fatal_error, *(each.exception() for each in crawls if each.done()))
    workspace.fatal_error = next(filter(None, errors), None)


def _read(backlog: Backlog, workspace: Workspace, ledger: Ledger, report: OnProgress) -> Read:
    try:
        return read_backlog(backlog, workspace.catalog, workspace.decoders, report, partial(_should_stop, ledger))
    except AtlasError as error:
        workspace.fatal_error = error
        return Read(0, [])


def _find_revisions(workspace: Workspace, ledger: Ledger, report: OnProgress) -> None:
    """Whatever is left, the next crawl, `read` or export does."""
    try:
        with workspace.catalog.locks.trying("families") as is_ours:
            if is_ours:
                link_owed(workspace.catalog, report, partial(_should_stop, ledger))
    except AtlasError as error:
        workspace.fatal_error = error


def _should_stop(ledger: Ledger) -> bool:
    ledger.check_limits()
    is_asked_to = bool(select.select([sys.stdin], [], [], 0)[0])
    return is_asked_to or ledger.is_past_its_shift or ledger.is_cut_short


def _index_the_rest(workspace: Workspace) -> None:
    try:
        with closing(Indexer(workspace.settings, workspace.catalog)) as indexer:
            indexer.catch_up()
    except IndexUnavailable as error:
        workspace.notes.append(f"the index will catch up at the next search or crawl. {error}")
    except AtlasError as error:
        workspace.fatal_error = error
