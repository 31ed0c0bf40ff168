"""Make what has been stored searchable, every few seconds and at the end."""

import time

from umlatlas.indexer.sync import catch_up
from umlatlas.pipelines.item import ImageItem
from umlatlas.pipelines.workspace import Stage

_SECONDS_BETWEEN = 3


class Index(Stage):
    def open_spider(self) -> None:
        self._catch_up()

    def process_item(self, item: ImageItem) -> ImageItem:
        if time.monotonic() > self._due:
            self._catch_up()
        return item

    def close_spider(self) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        if self.workspace.index:
            catch_up(self.workspace.catalog, self.workspace.index)
        self._due = time.monotonic() + _SECONDS_BETWEEN
