"""The text and the descriptor of each kept picture, and the backlog of those that lack them."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.changes import touch_image
from umlatlas.catalog.database import upsert
from umlatlas.catalog.tables import Row, groups, images, models, readings, sightings, tasks, vectors

_RECORD_VECTOR = upsert(vectors, ("image_id",))
_HELD = readings, models
_MET = sa.select(images.c.group_id).select_from(
    tasks.join(sightings, tasks.c.source_id == sightings.c.source_id).join(images)
)
_SMALL_CRAWL = 5000


class Backlog:
    """The kept pictures that this version of the reader has not read: all, or those in one crawl's sources."""

    table = readings

    def __init__(self, version: int, crawl_id: int | None = None) -> None:
        self._version, self._crawl_id = version, crawl_id
        is_kept = sa.exists().where(groups.c.id == self.table.c.image_id, groups.c.kept)
        self._is_owed = (self.table.c.version < version) & is_kept

    def size(self, connection: sa.Connection) -> int:
        return connection.execute(self._owed(connection, sa.func.count()).select_from(self.table)).scalar_one()

    def has_any(self, connection: sa.Connection, unclaimed: bool) -> bool:
        owed = self._owed(connection, self.table.c.image_id)
        return (
            connection.scalar((owed.where(self.table.c.holder.is_(None)) if unclaimed else owed).limit(1)) is not None
        )

    def claim(self, connection: sa.Connection, holder: str, after: tuple[int, str]) -> Row | None:
        """In order, so that each claim takes up where the last left off."""
        table, order = self.table, self.table.c["version", "image_id"]
        free = self._owed(connection, *order).where(table.c.holder.is_(None), sa.tuple_(*order) > after)
        if not (row := connection.execute(free.order_by(*order).limit(1)).first()):
            return None
        connection.execute(sa.update(table).where(table.c.image_id == row.image_id).values(holder=holder))
        about = sa.select(sa.literal(row.version).label("version"), *images.c["id", "format"], groups.c.type)
        return connection.execute(about.join_from(images, groups).where(images.c.id == row.image_id)).one()

    def _owed(self, connection: sa.Connection, *columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
        """A small crawl is gone through, and for a large one the backlog is, which may be a million long."""
        image_id, owed = self.table.c.image_id, sa.select(*columns).where(self._is_owed)
        if self._crawl_id is None:
            return owed
        met = _MET.where(tasks.c.crawl_id == self._crawl_id)
        is_large = connection.execute(met.offset(_SMALL_CRAWL).limit(1)).first()
        return owed.where(met.where(images.c.group_id == image_id).exists() if is_large else image_id.in_(met))

    def record(self, connection: sa.Connection, image_id: str, **columns: Any) -> None:
        done = sa.update(self.table).where(self.table.c.image_id == image_id)
        connection.execute(done.values(version=self._version, holder=None, **columns))
        touch_image(connection, image_id)


def reading_holders(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(sa.union(*(sa.select(each.c.holder).where(each.c.holder > "") for each in _HELD))))


def hand_back_readings(connection: sa.Connection, holder: str) -> None:
    for table in _HELD:
        connection.execute(sa.update(table).where(table.c.holder == holder).values(holder=None))


def retry_failed_readings(connection: sa.Connection) -> None:
    connection.execute(sa.update(readings).where(readings.c.error.is_not(None)).values(version=0, error=None))


def record_vectors(connection: sa.Connection, version: int, by_image: Mapping[str, bytes]) -> None:
    if rows := [{"image_id": each, "version": version, "vector": vector} for each, vector in by_image.items()]:
        connection.execute(_RECORD_VECTOR, rows)


def vectors_of(connection: sa.Connection, image_ids: list[str], version: int) -> dict[str, bytes]:
    current = sa.select(*vectors.c["image_id", "vector"]).where(
        vectors.c.image_id.in_(image_ids), vectors.c.version == version
    )
    return dict(connection.execute(current).all())


def lacking_vectors(connection: sa.Connection, version: int) -> list[Row]:
    has_one = sa.exists().where(vectors.c.image_id == groups.c.id, vectors.c.version == version)
    return list(connection.execute(sa.select(*images.c["id", "format"]).join(groups).where(groups.c.kept, ~has_one)))
