"""Seen before? A file whose content is in the catalog is not decoded again."""

import asyncio
import hashlib

from umlatlas.pipelines.item import ImageItem
from umlatlas.pipelines.workspace import Stage


class Recognise(Stage):
    async def process_item(self, item: ImageItem) -> ImageItem:
        if item.data is None:
            return item
        self.workspace.progress.downloaded += 1
        item.image_id = hashlib.sha256(item.data).hexdigest()
        self.workspace.lost.offer(item.image_id, item.data)
        while twin := self.workspace.in_progress.get(item.image_id):
            await twin.wait()
        with self.workspace.catalog.reading() as connection:
            is_known = self.workspace.known.has_image(connection, item.image_id)
            if is_known or not self.workspace.admitted(connection, [item]):
                item.data = None
            else:
                self.workspace.in_progress[item.image_id] = asyncio.Event()
        return item
