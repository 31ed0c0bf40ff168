"""What the spiders and pipelines of one crawl share."""

import asyncio
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from typing import Self

import sqlalchemy as sa
from scrapy.crawler import Crawler

from umlatlas.catalog.files import read_stored
from umlatlas.catalog.images import is_member, stored_samples
from umlatlas.catalog.known import Known
from umlatlas.catalog.lost import LostFiles
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.removals import has_removals, is_removed
from umlatlas.catalog.tables import now
from umlatlas.errors import UsageError, need_extra
from umlatlas.labels import LABELS, known_label
from umlatlas.pipelines.decoders import Decoders
from umlatlas.pipelines.examination import ModelInfo
from umlatlas.pipelines.item import ImageItem
from umlatlas.records import Progress
from umlatlas.settings import Settings

_MOST_NOTES = 100


class Workspace:
    def __init__(
        self,
        settings: Settings,
        decoders: Decoders,
        model: Future[ModelInfo],
        refetch: bool = False,
        only: str | None = None,
    ) -> None:
        """With `only`, the crawl takes just the files in that collection, and keeps them whatever their type."""
        if settings.model or settings.keep or settings.device == "cuda":  # a wrong call should fail before any work
            labels = dict.fromkeys((*LABELS, *model.result().labels))
            for name in settings.keep:
                known_label(name, labels)
        if settings.elasticsearch_url:
            need_extra("elasticsearch", "elasticsearch")
        self.settings = settings
        self.decoders = decoders
        self.catalog = Catalog(settings, create=True)
        if settings.database_url:
            self._check_that_files_are_shared()
        self.holder = self.catalog.locks.take_first_free("crawl")
        """The lock by which other processes can tell that this one is alive."""
        self.lost = LostFiles(self.catalog, self.holder)
        self.opened = now()
        self.known = Known(settings.kept_types, model.result().version if refetch else None, only)
        self.only = only
        self.progress = Progress()
        self.decoding = self.stored_bytes = 0
        self.in_progress: dict[str, asyncio.Event] = {}
        self.incomparable: set[str] = set()
        """Images whose comparison failed here. They stay queued for a later run."""
        self.notes: deque[str] = deque(maxlen=_MOST_NOTES)
        self.fatal_error: BaseException | None = None

    def _check_that_files_are_shared(self) -> None:
        with self.catalog.reading() as connection:
            paths = [self.catalog.files.path(*row) for row in stored_samples(connection)]
        for path in paths:
            with suppress(FileNotFoundError):
                read_stored(path)
                return
        if paths:
            raise UsageError(f"This catalog's images are not in {self.catalog.files.root}. Set UMLATLAS_FILES_URL.")

    def admitted(self, connection: sa.Connection, items: list[ImageItem]) -> list[ImageItem]:
        """Nothing is recorded of the others."""
        if has_removals(connection):
            items = [each for each in items if not is_removed(connection, (each.url, each.page_url), each.image_id)]
        if self.only:
            items = [each for each in items if not each.image_id or is_member(connection, self.only, each.image_id)]
        return items

    def finished_with(self, image_id: str) -> None:
        self.in_progress.pop(image_id).set()

    def close(self) -> None:
        self.decoders.close()
        self.catalog.close()


class Stage:
    """A Scrapy component that works in its spider's workspace."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.workspace: Workspace = crawler.spider.workspace  # type: ignore[union-attr]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
