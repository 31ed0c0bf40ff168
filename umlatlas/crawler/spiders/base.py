"""What every spider does: claim sources, feed the pipelines no faster than they work, and record each outcome."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from umlatlas.catalog.removals import is_removed
from umlatlas.crawler.concurrency import drain
from umlatlas.crawler.downloads import Downloads
from umlatlas.crawler.ledger import Ledger, Postponed, Visit
from umlatlas.crawler.plan import Job
from umlatlas.crawler.sources import Kind, parse_source
from umlatlas.crawler.unpacking import pictures_of
from umlatlas.errors import UnreadableSource, UsageError
from umlatlas.imaging.formats import printable
from umlatlas.pipelines.decoders import Decoders
from umlatlas.pipelines.item import ImageItem
from umlatlas.pipelines.store import BATCH
from umlatlas.pipelines.workspace import Workspace
from umlatlas.settings import load_settings

Work = Callable[[], Awaitable[None]]

_PREFIX = "UMLATLAS_"
_ITEMS_PER_WORKER = 8
_MOST_BYTES = 128 * 2**20


class AtlasSpider(Spider):
    """`umlatlas crawl` passes `workspace` and `ledger`; under `scrapy crawl` a spider opens its own."""

    kinds: tuple[Kind, ...]
    sources_at_once = 8
    workspace: Workspace
    ledger: Ledger
    source: str = ""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._ready: asyncio.Queue[ImageItem | None] = asyncio.Queue()
        self._sizes: dict[int, int] = {}
        """Of each item in the pipelines."""
        self._unfinished: Counter[int] = Counter()
        self._one_finished = asyncio.Event()
        self._working: asyncio.Future[None] | None = None
        self._stopping: asyncio.Future[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if "workspace" not in kwargs:
            spider._open_own_workspace()
        crawler.signals.connect(spider._item_done, signals.item_scraped)
        crawler.signals.connect(spider._item_done, signals.item_dropped)
        crawler.signals.connect(spider._item_failed, signals.item_error)
        crawler.signals.connect(spider._give_up, signals.spider_error)
        return spider

    def _open_own_workspace(self) -> None:
        if not self.source:
            raise UsageError(f"Name what to crawl: scrapy crawl {self.name} -a source=...")
        given = {str(name): value for name, value in self.settings.items() if str(name).startswith(_PREFIX)}
        settings = load_settings(**{name.removeprefix(_PREFIX).lower(): value for name, value in given.items()})
        source = parse_source(self.source, settings)
        if "git" in self.kinds and source.kind == "folder":
            source = parse_source(f"git+{Path(source.location).as_uri()}", settings)
        if source.kind not in self.kinds:
            raise UsageError(f"{source.location} is not a source for the spider {self.name}. See `scrapy list`.")
        decoders = Decoders(settings)
        self.workspace = Workspace(settings, decoders, decoders.describe_model())
        self.ledger = Ledger(self.workspace, Job(settings, [source], source.location))
        self.crawler.signals.connect(self._close_own_workspace, signals.engine_stopped)

    def _close_own_workspace(self) -> None:
        self.ledger.close(self.workspace.fatal_error)
        self.workspace.close()

    @cached_property
    def downloads(self) -> Downloads:
        return Downloads(self.crawler, self.workspace, self.ledger.run.began)

    async def read(self, visit: Visit) -> None:
        """Submits the source's images, or raises UnreadableSource."""
        raise NotImplementedError

    async def work(self) -> None:
        await self.side_by_side(*[partial(self.visit_all, self.kinds[0], self.read)] * self.sources_at_once)

    async def side_by_side(self, *works: Work) -> None:
        await drain(deque(works), lambda work: work(), len(works))

    async def start(self) -> AsyncIterator[ImageItem]:
        self._working = asyncio.ensure_future(self.work())
        self._working.add_done_callback(lambda _: self._ready.put_nowait(None))
        while item := await self._ready.get():
            yield item
        await self._working

    async def closed(self, reason: str) -> None:
        if self._working:
            self._working.cancel()
            await asyncio.gather(self._working, return_exceptions=True)

    async def visit_all(self, kind: Kind, read: Callable[[Visit], Awaitable[None]]) -> None:
        while self.crawler.crawling and (visit := await self.ledger.claim(kind)):
            failure = None
            try:
                await (self._pass_over if self._is_removed(visit) else read)(visit)
            except UnreadableSource as error:
                self.logger.error("Cannot read %s: %s", visit.source.location, failure := error)
            except Postponed:
                await self._all_stored(visit)
                return
            if self.workspace.only:  # it has not taken all that it met, so the next visit must not rely on it
                visit.is_complete, visit.revision = False, None
            if await self._all_stored(visit):
                self.ledger.finish(visit, failure)

    def _is_removed(self, visit: Visit) -> bool:
        with self.workspace.catalog.reading() as connection:
            return is_removed(connection, [printable(visit.source.location)])

    async def _pass_over(self, visit: Visit) -> None:
        visit.state = "removed"
        visit.note(f"{visit.source.location} was removed from this atlas; `umlatlas remove --undo` lets it back")

    async def submit(self, visit: Visit, item: ImageItem) -> None:
        """Scrapy takes start items as fast as they come, so the bound on memory has to be ours."""
        pictures = await pictures_of(item, self.workspace)
        self.workspace.progress.found += len(pictures) - 1
        for picture in pictures:
            await self._until(self._has_room)
            self._sizes[id(picture)] = len(picture.data or b"")
            self._unfinished[picture.source_id] += 1
            visit.images += 1
            self._ready.put_nowait(picture)

    def _has_room(self) -> bool:
        most_items = 2 * BATCH + _ITEMS_PER_WORKER * self.workspace.settings.workers
        return len(self._sizes) < most_items and sum(self._sizes.values()) < _MOST_BYTES

    async def _all_stored(self, visit: Visit) -> bool:
        await self._until(lambda: not self._unfinished[visit.source_id])
        del self._unfinished[visit.source_id]
        return self.crawler.crawling and not self.workspace.fatal_error

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            self._one_finished.clear()
            await self._one_finished.wait()

    def _item_done(self, item: ImageItem) -> None:
        self.workspace.progress.done += 1
        del self._sizes[id(item)]
        self._unfinished[item.source_id] -= 1
        self._one_finished.set()

    def _item_failed(self, item: ImageItem, failure: Failure) -> None:
        self._give_up(failure)
        self._item_done(item)

    def _give_up(self, failure: Failure) -> None:
        """Bad images are recorded, never raised. What is raised, such as a full disk, would hit every later image."""
        self.workspace.fatal_error = self.workspace.fatal_error or failure.value
        self._stopping = self._stopping or asyncio.ensure_future(self.crawler.stop_async(mode="fast"))
