"""Going back to their sources for the pixels of rejects."""

from dataclasses import replace

import sqlalchemy as sa

from umlatlas.catalog.images import IS_SAMPLED, sources_of_rejects
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import images
from umlatlas.crawler.launch import run_crawl
from umlatlas.crawler.plan import Job
from umlatlas.crawler.sources import WHOLE, Source
from umlatlas.records import CrawlReport, OnProgress
from umlatlas.settings import Settings


def refetch_outdated(settings: Settings, catalog: Catalog, model: str, on_progress: OnProgress) -> CrawlReport:
    return run_crawl(Job(settings, _sources(catalog, images.c.model != model), "rejects", refetch=True), on_progress)


def refetch_sampled(settings: Settings, catalog: Catalog, on_progress: OnProgress) -> None:
    if sources := _sources(catalog, IS_SAMPLED):
        run_crawl(Job(settings, sources, "rejects of a sample"), on_progress)


def _sources(catalog: Catalog, which: sa.ColumnElement[bool]) -> list[Source]:
    """A repository is read at the commit that was crawled."""
    with catalog.reading() as connection:
        rows = sources_of_rejects(connection, which)
    return [replace(Source.from_json(row.named), within=tuple(row.revision or [WHOLE])) for row in rows]
