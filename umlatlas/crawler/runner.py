"""One spider for each kind of source, run side by side, and the report on what they met."""

import asyncio
import logging
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings as ScrapySettings
from scrapy.utils.defer import deferred_from_coro

from umlatlas.catalog.counts import Visit, count, failures
from umlatlas.catalog.tables import now
from umlatlas.crawler import scrapy_settings
from umlatlas.crawler.sources import Source
from umlatlas.pipelines.workspace import Workspace
from umlatlas.records import CrawlReport, OnProgress

_MOST_FAILURES_LISTED = 1000
_SECONDS_BETWEEN_REPORTS = 0.2


def crawl(workspace: Workspace, sources: Sequence[Source], report: OnProgress) -> CrawlReport:
    started, clock = now(), time.monotonic()
    settings = ScrapySettings()
    settings.setmodule(scrapy_settings)
    settings.setdict({"LOG_VERSIONS": [], "LOG_INSTALL_ROOT_HANDLER": False})
    logging.getLogger().addHandler(logging.NullHandler())  # what Scrapy would log is in the report
    process = AsyncCrawlerProcess(settings)
    stop_asked = asyncio.Event()
    crawls = [
        process.crawl(kind, workspace=workspace, sources=[source for source in sources if source.kind == kind])
        for kind in sorted({source.kind for source in sources})
    ]

    async def watch() -> None:
        asyncio.get_running_loop().add_reader(sys.stdin, stop_asked.set)
        while not stop_asked.is_set():
            report(workspace.progress)
            await asyncio.sleep(_SECONDS_BETWEEN_REPORTS)
        asyncio.get_running_loop().remove_reader(sys.stdin)
        await process.stop(mode="fast")

    deferred_from_coro(watch())
    process.start(install_signal_handlers=False)
    report(workspace.progress)
    for error in (workspace.fatal_error, *(each.exception() for each in crawls if each.done())):
        if error:
            raise error
    visit = Visit(workspace.source_ids, started)
    with workspace.catalog.reading() as connection:
        return CrawlReport(
            **asdict(count(connection, visit)),
            downloaded=workspace.progress.downloaded,
            decoded=workspace.progress.decoded,
            seconds=round(time.monotonic() - clock, 2),
            failures=list(islice(failures(connection, visit), _MOST_FAILURES_LISTED)),
            failed_sources=workspace.failed_sources,
            notes=workspace.notes,
            interrupted=stop_asked.is_set(),
        )
