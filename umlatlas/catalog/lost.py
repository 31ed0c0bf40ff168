"""Stored images whose files are missing or corrupt. A crawl that meets one stores it again."""

from collections.abc import Collection

import sqlalchemy as sa

from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import images, lost

IS_LOST = sa.exists().where(lost.c.image_id == images.c.id)


def mark_lost(connection: sa.Connection, image_ids: Collection[str]) -> None:
    unmarked = sa.select(images.c.id).where(images.c.id.in_(image_ids), ~IS_LOST)
    connection.execute(sa.insert(lost).from_select(["image_id"], unmarked))


def mark_found(connection: sa.Connection, image_ids: Collection[str]) -> None:
    connection.execute(sa.delete(lost).where(lost.c.image_id.in_(image_ids)))


class LostFiles:
    def __init__(self, catalog: Catalog, writer: str) -> None:
        self._catalog, self._writer = catalog, writer
        with catalog.reading() as connection:
            rows = connection.execute(sa.select(*images.c["id", "format"]).where(images.c.id.in_(sa.select(lost))))
            self._formats = {row.id: row.format for row in rows}

    def offer(self, image_id: str, data: bytes) -> None:
        """Only the file is replaced, so the image's verdict and labels stay as they are."""
        if image_format := self._formats.pop(image_id, None):
            self._catalog.files.put({self._catalog.files.path(image_id, image_format): data}, self._writer)
            with self._catalog.writing() as connection:
                mark_found(connection, [image_id])
