"""What the spiders and pipelines of one crawl share."""

import asyncio
from concurrent.futures import Future
from typing import Self

from scrapy.crawler import Crawler

from umlatlas.catalog.database import Catalog
from umlatlas.catalog.images import KnownImages
from umlatlas.indexer.sqlite import SqliteIndex
from umlatlas.labels import LABELS, known_label
from umlatlas.pipelines.decoders import Decoders
from umlatlas.pipelines.examination import ModelInfo
from umlatlas.records import Progress
from umlatlas.settings import Settings


class Workspace:
    def __init__(self, settings: Settings, decoders: Decoders, model: Future[ModelInfo], refetch: bool = False) -> None:
        if settings.model or settings.keep or settings.device == "cuda":  # a wrong call should fail before any work
            labels = dict.fromkeys((*LABELS, *model.result().labels))
            for name in settings.keep:
                known_label(name, labels)
        self.settings = settings
        self.decoders = decoders
        self.catalog = Catalog(settings.data, create=True)
        self.index = SqliteIndex(settings.data)
        self.known = KnownImages(settings.kept_types, model.result().version if refetch else None)
        self.progress = Progress()
        self.decoding = 0
        self.in_progress: dict[str, asyncio.Event] = {}
        self.source_ids: set[int] = set()
        self.failed_sources: dict[str, str] = {}
        self.notes: list[str] = []
        self.fatal_error: BaseException | None = None

    def finished_with(self, image_id: str) -> None:
        self.in_progress.pop(image_id).set()

    def close(self) -> None:
        self.decoders.close()
        self.index.close()
        self.catalog.close()


class Stage:
    """A Scrapy component that works in its spider's workspace."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.workspace: Workspace = crawler.spider.workspace  # type: ignore[union-attr]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
