"""Into the catalog: the bytes first, then one transaction, so that no row points at a missing file."""

import asyncio

import sqlalchemy as sa

from umlatlas.catalog.fingerprints import Fingerprint, aspect_of, record_fingerprint
from umlatlas.catalog.images import record_image, was_stored_or_labelled
from umlatlas.catalog.sightings import record_sighting
from umlatlas.imaging.formats import git_blob_id
from umlatlas.pipelines.examination import Examination
from umlatlas.pipelines.item import ImageItem
from umlatlas.pipelines.workspace import Stage

NEAR_MISS = 0.05
SAMPLED_ONE_IN = 100


class Store(Stage):
    async def process_item(self, item: ImageItem) -> ImageItem:
        catalog, image_id, data, found = self.workspace.catalog, item.image_id, item.data, item.examination
        if found is None or data is None or image_id is None:
            with catalog.writing() as connection:
                record_sighting(connection, item, image_id, item.error)
            return item
        try:
            if stored := self._keeps_pixels(image_id, found):
                await asyncio.to_thread(catalog.files.put, image_id, str(found.format), data)
            with catalog.writing() as connection:
                item.resembles_others = self._record(connection, image_id, data, found, stored)
                record_sighting(connection, item, image_id, None)
        finally:
            self.workspace.finished_with(image_id)
        item.data, item.examination, item.error = None, None, found.error
        return item

    def _keeps_pixels(self, image_id: str, found: Examination) -> bool:
        """Near misses and a sample of the rest are what review, retraining and estimates of recall need."""
        if found.verdict is None:
            return False
        kept_types = self.workspace.settings.kept_types
        chance = sum(share for name, share in found.verdict.probabilities.items() if name in kept_types)
        if found.verdict.type in kept_types or chance >= NEAR_MISS or int(image_id, 16) % SAMPLED_ONE_IN == 0:
            return True
        with self.workspace.catalog.reading() as connection:
            return was_stored_or_labelled(connection, image_id)

    def _record(self, connection: sa.Connection, image_id: str, data: bytes, found: Examination, stored: bool) -> bool:
        record_image(
            connection,
            image_id,
            found.verdict,
            git_blob=git_blob_id(data),
            size=len(data),
            error=found.error,
            format=found.format,
            width=found.width,
            height=found.height,
            wanted=found.verdict is not None and found.verdict.type in self.workspace.settings.kept_types,
            stored=stored,
        )
        if found.phash is None:
            return False
        fingerprint = Fingerprint(found.phash, aspect_of(found.width, found.height), found.miniature)
        return record_fingerprint(connection, image_id, fingerprint)
