"""Into the catalog, a batch at a time: the bytes first, then one transaction, so that no row lacks its file."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from scrapy.crawler import Crawler

from umlatlas.catalog.fingerprints import Fingerprint, aspect_of, record_fingerprints
from umlatlas.catalog.images import NEAR_MISS, chance_of, is_sampled_reject, record_images, stored_or_labelled
from umlatlas.catalog.labels import keep_labelled
from umlatlas.catalog.places import remember_all
from umlatlas.catalog.readings import record_vectors
from umlatlas.catalog.removals import note_removed
from umlatlas.catalog.sightings import record_sightings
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
                paths = self._paths_of_kept(connection, new)
            files = {paths[item.image_id]: item.data for item in new if item.data and item.image_id in paths}
            await asyncio.to_thread(catalog.files.put, files, workspace.holder)
            workspace.stored_bytes += sum(map(len, files.values()))
            with catalog.writing() as connection:
                admitted = workspace.admitted(connection, batch)
                if len(admitted) < len(batch) and not workspace.only:
                    note_removed(connection, {each.source_id for each in batch if each not in admitted})
                self._record(connection, admitted, paths)
        finally:
            for item in new:
                workspace.finished_with(str(item.image_id))
        for item in batch:
            item.error = item.examination.error if item.examination else item.error
            item.data = item.examination = None

    def _paths_of_kept(self, connection: sa.Connection, new: list[ImageItem]) -> dict[str, str]:
        """Near misses and a sample of the rest are what review, retraining and estimates of recall need."""
        examined, paths = _examinations(new), {}
        wanted_before = stored_or_labelled(connection, list(examined))
        for image_id, found in examined.items():
            if found.verdict and found.format:
                chance = chance_of(found.verdict.probabilities, self.workspace.settings.kept_types)
                is_close = self._is_wanted(found.verdict) or chance >= NEAR_MISS
                if is_close or is_sampled_reject(image_id) or image_id in wanted_before:
                    paths[image_id] = self.workspace.catalog.files.path(image_id, found.format)
        return paths

    def _is_wanted(self, verdict: Verdict) -> bool:
        return verdict.type in self.workspace.settings.kept_types or self.workspace.only is not None

    def _record(self, connection: sa.Connection, items: list[ImageItem], stored: Collection[str]) -> None:
        examined = _examinations(items)
        record_images(connection, [self._row(each, each.examination, stored) for each in items if each.examination])
        vectors = {image_id: found.vector for image_id, found in examined.items() if found.vector}
        record_vectors(connection, descriptor_format.VERSION, vectors)
        fingerprints = {
            image_id: Fingerprint(found.phash, aspect_of(found.width, found.height), found.miniature)
            for image_id, found in examined.items()
            if found.phash is not None
        }
        resembling = record_fingerprints(connection, fingerprints)
        for item in items:
            item.resembles_others = item.examination is not None and item.image_id in resembling
        record_sightings(connection, items, self.workspace.opened)
        remember_all(
            connection,
            [
                (each.url, each.version, each.image_id, None)
                for each in items
                if each.version is not None and each.image_id
            ],
        )

    def _row(self, item: ImageItem, found: Examination, stored: Collection[str]) -> dict[str, Any]:
        data = item.data or b""
        return {
            "id": item.image_id,
            "git_blob": git_object_id(data),
            "size": len(data),
            **{name: getattr(found, name) for name in ("error", "format", "width", "height")},
            **(vars(found.verdict) if found.verdict else {}),
            "wanted": found.verdict is not None and self._is_wanted(found.verdict),
            "stored": item.image_id in stored,
        }


def _examinations(items: list[ImageItem]) -> dict[str, Examination]:
    return {each.image_id: each.examination for each in items if each.image_id and each.examination}
