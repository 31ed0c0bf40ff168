"""Into the catalog, a batch at a time: the bytes first, then one transaction, so that no row lacks its file."""

import asyncio
from contextlib import suppress

import sqlalchemy as sa
from scrapy.crawler import Crawler

from umlatlas.catalog.fingerprints import Fingerprint, aspect_of, record_fingerprint
from umlatlas.catalog.images import NEAR_MISS, chance_of, is_sampled_reject, record_image, was_stored_or_labelled
from umlatlas.catalog.labels import keep_labelled
from umlatlas.catalog.places import remember
from umlatlas.catalog.readings import record_vector
from umlatlas.catalog.removals import note_removed
from umlatlas.catalog.sightings import record_sighting
from umlatlas.classifier import descriptor_format
from umlatlas.imaging.formats import git_object_id
from umlatlas.pipelines.examination import Examination
from umlatlas.pipelines.item import ImageItem
from umlatlas.pipelines.workspace import Stage
from umlatlas.records import Verdict

BATCH = 48
_LONGEST_WAIT = 0.5


class Store(Stage):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._batch: list[ImageItem] = []
        self._is_complete = asyncio.Event()

    def open_spider(self) -> None:
        with self.workspace.catalog.writing() as connection:
            keep_labelled(connection, self.workspace.settings.kept_types)

    async def process_item(self, item: ImageItem) -> ImageItem:
        if not self._batch:
            self._is_complete = asyncio.Event()
            self._written = asyncio.ensure_future(self._write_when_complete())
        self._batch.append(item)
        if len(self._batch) >= BATCH or not self.workspace.decoding:
            self._is_complete.set()
        await asyncio.shield(self._written)
        return item

    async def _write_when_complete(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._is_complete.wait(), _LONGEST_WAIT)
        batch, self._batch = self._batch, []
        new = [item for item in batch if item.examination]
        workspace, catalog = self.workspace, self.workspace.catalog
        try:
            with catalog.reading() as connection:
                paths = {item.image_id: path for item in new if (path := self._path_if_kept(connection, item))}
            files = {paths[item.image_id]: item.data for item in new if item.data and item.image_id in paths}
            await asyncio.to_thread(catalog.files.put, files, workspace.holder)
            workspace.stored_bytes += sum(map(len, files.values()))
            with catalog.writing() as connection:
                admitted = workspace.admitted(connection, batch)
                if len(admitted) < len(batch) and not workspace.only:
                    note_removed(connection, {each.source_id for each in batch if each not in admitted})
                for item in admitted:
                    if item.examination:
                        self._record(connection, item, item.examination, item.image_id in paths)
                    record_sighting(connection, item, item.image_id, item.error, workspace.opened)
                    if item.version is not None and item.image_id:
                        remember(connection, item.url, item.version, content_id=item.image_id)
        finally:
            for item in new:
                workspace.finished_with(str(item.image_id))
        for item in batch:
            item.error = item.examination.error if item.examination else item.error
            item.data = item.examination = None

    def _path_if_kept(self, connection: sa.Connection, item: ImageItem) -> str | None:
        """Near misses and a sample of the rest are what review, retraining and estimates of recall need."""
        image_id, found = str(item.image_id), item.examination
        if not (found and found.verdict and found.format):
            return None
        chance = chance_of(found.verdict.probabilities, self.workspace.settings.kept_types)
        is_close = self._is_wanted(found.verdict) or chance >= NEAR_MISS
        is_kept = is_close or is_sampled_reject(image_id) or was_stored_or_labelled(connection, image_id)
        return self.workspace.catalog.files.path(image_id, found.format) if is_kept else None

    def _is_wanted(self, verdict: Verdict) -> bool:
        return verdict.type in self.workspace.settings.kept_types or self.workspace.only is not None

    def _record(self, connection: sa.Connection, item: ImageItem, found: Examination, stored: bool) -> None:
        image_id, data = str(item.image_id), item.data or b""
        record_image(
            connection,
            image_id,
            found.verdict,
            git_blob=git_object_id(data),
            size=len(data),
            error=found.error,
            format=found.format,
            width=found.width,
            height=found.height,
            wanted=found.verdict is not None and self._is_wanted(found.verdict),
            stored=stored,
        )
        if found.vector:
            record_vector(connection, image_id, descriptor_format.VERSION, found.vector)
        if found.phash is not None:
            fingerprint = Fingerprint(found.phash, aspect_of(found.width, found.height), found.miniature)
            item.resembles_others = record_fingerprint(connection, image_id, fingerprint)
