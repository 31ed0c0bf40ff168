"""Hashes have proposed; a decoder compares, and the catalog regroups."""

import asyncio

from umlatlas.catalog.fingerprints import record_comparisons, uncompared_ids, with_candidates
from umlatlas.errors import UnreadableImage
from umlatlas.pipelines.examination import Candidate
from umlatlas.pipelines.item import ImageItem
from umlatlas.pipelines.workspace import Stage


class Deduplicate(Stage):
    async def open_spider(self) -> None:
        await self._compare_what_is_owed()

    async def close_spider(self) -> None:
        """Another process may have died meanwhile, and whoever takes over its source passes over the stored images."""
        if self.crawler.crawling:
            await self._compare_what_is_owed()

    async def process_item(self, item: ImageItem) -> ImageItem:
        if item.resembles_others and item.image_id:
            await self._compare(item.image_id)
        return item

    async def _compare_what_is_owed(self) -> None:
        with self.workspace.catalog.reading() as connection:
            owed = uncompared_ids(connection)
        for image_id in sorted(owed - self.workspace.incomparable):
            await self._compare(image_id)

    async def _compare(self, image_id: str) -> None:
        catalog = self.workspace.catalog
        with catalog.reading() as connection:
            rows = with_candidates(connection, image_id)
        files = (catalog.files.path(row.image_id, row.format) if row.stored else None for row in rows)
        own, *others = (
            Candidate(row.image_id, row.width, row.height, row.miniature, file)
            for row, file in zip(rows, files, strict=True)
        )
        try:
            is_same = await asyncio.wrap_future(self.workspace.decoders.compare(own, others))
        except UnreadableImage as error:
            self.workspace.incomparable.add(image_id)
            self.workspace.notes.append(f"{image_id[:12]} will be checked for duplicates next time: {error}")
            return
        with catalog.writing() as connection:
            record_comparisons(connection, image_id, is_same)
