"""Spiders that read a tree of files themselves, without Scrapy's downloader."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing
from typing import Any

import sqlalchemy as sa

from umlatlas.crawler.sources import Source
from umlatlas.crawler.spiders.base import AtlasSpider
from umlatlas.errors import UnreadableSource
from umlatlas.pipelines.item import ImageItem

_ITEMS_PER_WORKER = 4


class TreeSpider(AtlasSpider):
    sources_at_once = 1

    def items(self, source: Source, row: sa.Row[Any]) -> AsyncGenerator[ImageItem, None]:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[ImageItem]:
        # Scrapy takes start items as fast as they come, so the bound on memory has to be ours.
        self._room = asyncio.Semaphore(_ITEMS_PER_WORKER * self.workspace.settings.workers + 4)
        self._unfinished: dict[int, dict[int, asyncio.Future[None]]] = {}
        ready: asyncio.Queue[ImageItem | None] = asyncio.Queue()
        waiting = iter(self.sources)
        readers = [asyncio.ensure_future(self._read(waiting, ready)) for _ in range(self.sources_at_once)]
        all_read = asyncio.gather(*readers)
        all_read.add_done_callback(lambda _: ready.put_nowait(None))
        self._readers = readers
        while item := await ready.get():
            yield item
        await all_read

    async def closed(self, reason: str) -> None:
        for reader in (readers := getattr(self, "_readers", [])):
            reader.cancel()
        await asyncio.gather(*readers, return_exceptions=True)

    async def _read(self, waiting: Iterator[Source], ready: asyncio.Queue[ImageItem | None]) -> None:
        for source in waiting:
            row = self.open_source(source)
            try:
                async with aclosing(self.items(source, row)) as items:
                    async for item in items:
                        await self._room.acquire()
                        self._unfinished.setdefault(row.id, {})[id(item)] = asyncio.Future()
                        ready.put_nowait(item)
            except UnreadableSource as error:
                self.source_failed(row, str(error))

    def item_done(self, item: ImageItem) -> None:
        super().item_done(item)
        self._room.release()
        self._unfinished[item.source_id].pop(id(item)).set_result(None)
        if not self._unfinished[item.source_id]:
            del self._unfinished[item.source_id]

    async def all_stored(self, source_id: int) -> bool:
        if unfinished := self._unfinished.get(source_id):
            await asyncio.wait(unfinished.values())
        return self.workspace.fatal_error is None
