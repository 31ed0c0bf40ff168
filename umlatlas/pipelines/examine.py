"""Decode once, off the event loop, for the hashes and the classifier."""

import asyncio

from umlatlas.errors import UnreadableImage
from umlatlas.pipelines.examination import Examination
from umlatlas.pipelines.item import ImageItem
from umlatlas.pipelines.workspace import Stage


class Examine(Stage):
    async def process_item(self, item: ImageItem) -> ImageItem:
        if item.data is None or item.image_id is None:
            return item
        if item.flaw:
            item.examination = Examination(error=item.flaw)
            return item
        self.workspace.progress.decoded += 1
        self.workspace.decoding += 1
        try:
            item.examination = await asyncio.wrap_future(self.workspace.decoders.examine(item.data))
        except UnreadableImage as error:
            # A crash or time-out may be the machine's fault, so it is held against the sighting and not the file.
            item.error = str(error)
        finally:
            self.workspace.decoding -= 1
            if item.examination is None:
                self.workspace.finished_with(item.image_id)
                item.data = item.image_id = None
        return item
