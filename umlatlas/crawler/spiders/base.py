"""What every spider does: open its sources, count its items, and stop when storing one fails."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from umlatlas.catalog.sightings import latest_sighting, open_source, update_source
from umlatlas.catalog.tables import Row
from umlatlas.crawler.sources import Source, parse_source
from umlatlas.errors import UsageError
from umlatlas.imaging.formats import printable
from umlatlas.pipelines.decoders import Decoders
from umlatlas.pipelines.item import ImageItem
from umlatlas.pipelines.workspace import Workspace
from umlatlas.settings import load_settings

_PREFIX = "UMLATLAS_"


class AtlasSpider(Spider):
    """`umlatlas crawl` passes `workspace` and `sources`; under `scrapy crawl` a spider opens its own."""

    workspace: Workspace
    sources: Sequence[Source]
    source: str = ""
    _stopping: asyncio.Future[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if "workspace" not in kwargs:
            spider._open_own_workspace()
        crawler.signals.connect(spider.item_done, signals.item_scraped)
        crawler.signals.connect(spider.item_done, signals.item_dropped)
        crawler.signals.connect(spider._item_failed, signals.item_error)
        crawler.signals.connect(spider._give_up, signals.spider_error)
        return spider

    def _open_own_workspace(self) -> None:
        if not self.source:
            raise UsageError(f"Name what to crawl: scrapy crawl {self.name} -a source=...")
        given = {str(name): value for name, value in self.settings.items() if str(name).startswith(_PREFIX)}
        settings = load_settings(**{name.removeprefix(_PREFIX).lower(): value for name, value in given.items()})
        source = parse_source(self.source, settings)
        if (self.name, source.kind) == ("git", "folder"):
            source = parse_source(f"git+{Path(source.location).as_uri()}", settings)
        if source.kind != self.name:
            raise UsageError(f"{source.location} is a source for `scrapy crawl {source.kind}`.")
        self.sources = [source]
        decoders = Decoders(settings)
        self.workspace = Workspace(settings, decoders, decoders.describe_model())
        self.crawler.signals.connect(self._close_own_workspace, signals.spider_closed)

    def _close_own_workspace(self) -> None:
        for name in ("found", "downloaded", "decoded"):
            self.crawler.stats.set_value(f"umlatlas/{name}", getattr(self.workspace.progress, name))
        self.workspace.close()

    def open_source(self, source: Source) -> Row:
        with self.workspace.catalog.writing() as connection:
            row = open_source(connection, printable(source.key), source.kind, printable(source.location))
        self.workspace.source_ids.add(row.id)
        return row

    def source_failed(self, row: Row, cause: str) -> None:
        self.logger.error("Cannot read %s: %s", row.location, cause)
        self.workspace.failed_sources[row.location] = cause
        with self.workspace.catalog.writing() as connection:
            update_source(connection, row.id, error=cause)

    def reusable_sighting(self, source_id: int, path: str) -> Row | None:
        """The last sighting at this place, if its image would not need fetching again were it unchanged."""
        with self.workspace.catalog.reading() as connection:
            before = latest_sighting(connection, source_id, path)
            return before if before and self.workspace.known.has(connection, before.image_id) else None

    def item_done(self, item: ImageItem) -> None:
        self.workspace.progress.done += 1

    def _item_failed(self, item: ImageItem, failure: Failure) -> None:
        self._give_up(failure)
        self.item_done(item)

    def _give_up(self, failure: Failure) -> None:
        """Bad images are recorded, never raised. What is raised, such as a full disk, would hit every later image."""
        self.workspace.fatal_error = self.workspace.fatal_error or failure.value
        self._stopping = self._stopping or asyncio.ensure_future(self.crawler.stop_async(mode="fast"))
