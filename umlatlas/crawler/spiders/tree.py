"""Spiders that read a tree of files themselves, without Scrapy's downloader."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import aclosing
from typing import Any

from umlatlas.catalog.tables import Row
from umlatlas.crawler.sources import Source
from umlatlas.crawler.spiders.base import AtlasSpider
from umlatlas.errors import UnreadableSource
from umlatlas.pipelines.item import ImageItem
from umlatlas.pipelines.store import BATCH

_ITEMS_PER_WORKER = 8
_MOST_BYTES = 128 * 2**20


class TreeSpider(AtlasSpider):
    """Scrapy takes start items as fast as they come, so the bound on memory has to be ours."""

    sources_at_once = 1

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._readers: list[asyncio.Future[None]] = []
        self._unfinished: dict[int, tuple[int, int]] = {}
        """The source and size of each item in the pipelines."""
        self._one_finished = asyncio.Event()

    def items(self, source: Source, row: Row) -> AsyncGenerator[ImageItem, None]:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[ImageItem]:
        ready: asyncio.Queue[ImageItem | None] = asyncio.Queue()
        waiting = iter(self.sources)
        self._readers = [asyncio.ensure_future(self._read(waiting, ready)) for _ in range(self.sources_at_once)]
        all_read = asyncio.gather(*self._readers)
        all_read.add_done_callback(lambda _: ready.put_nowait(None))
        while item := await ready.get():
            yield item
        await all_read
        await self._until(lambda: not self._unfinished)  # were this to end first, Scrapy would notice seconds late

    async def closed(self, reason: str) -> None:
        for reader in self._readers:
            reader.cancel()
        await asyncio.gather(*self._readers, return_exceptions=True)

    async def _read(self, waiting: Iterator[Source], ready: asyncio.Queue[ImageItem | None]) -> None:
        for source in waiting:
            row = self.open_source(source)
            try:
                async with aclosing(self.items(source, row)) as items:
                    async for item in items:
                        await self._until(self._has_room)
                        self._unfinished[id(item)] = (row.id, len(item.data or b""))
                        ready.put_nowait(item)
            except UnreadableSource as error:
                self.source_failed(row, str(error))

    def _has_room(self) -> bool:
        most_items = 2 * BATCH + _ITEMS_PER_WORKER * self.workspace.settings.workers
        return len(self._unfinished) < most_items and sum(size for _, size in self._unfinished.values()) < _MOST_BYTES

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            self._one_finished.clear()
            await self._one_finished.wait()

    def item_done(self, item: ImageItem) -> None:
        super().item_done(item)
        del self._unfinished[id(item)]
        self._one_finished.set()

    async def all_stored(self, source_id: int) -> bool:
        await self._until(lambda: all(source != source_id for source, _ in self._unfinished.values()))
        return self.workspace.fatal_error is None
