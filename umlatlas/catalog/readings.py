"""The text and the descriptor of each kept picture, and the backlog of those that lack them."""

from collections import deque
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.changes import touch_image
from umlatlas.catalog.counts import in_crawl
from umlatlas.catalog.database import upsert
from umlatlas.catalog.tables import Row, groups, images, models, readings, sightings, vectors

_RECORD_VECTOR = upsert(vectors, ("image_id",))
_HELD = readings, models
_LINED_UP = 20_000


class Backlog:
    """The kept pictures that this version of the reader has not read: all, or those in one crawl's sources."""

    table = readings

    def __init__(self, version: int, crawl_id: int | None = None) -> None:
        self._version, image_id = version, self.table.c.image_id
        self._is_owed = (self.table.c.version < version) & sa.exists().where(groups.c.id == image_id, groups.c.kept)
        met = sa.select(images.c.group_id).join(sightings)
        self._is_ours = sa.true() if crawl_id is None else image_id.in_(met.where(in_crawl(crawl_id)))
        self._in_line: deque[str] = deque()

    def size(self, connection: sa.Connection) -> int:
        owed = sa.select(sa.func.count()).select_from(self.table).where(self._is_ours, self._is_owed)
        return connection.execute(owed).scalar_one()

    def has_any(self, connection: sa.Connection, unclaimed: bool) -> bool:
        owed = sa.select(self.table.c.image_id).where(self._is_ours, self._is_owed)
        owed = owed.where(self.table.c.holder.is_(None)) if unclaimed else owed
        return connection.scalar(owed.limit(1)) is not None

    def claim(self, connection: sa.Connection, holder: str, after: tuple[int, str]) -> Row | None:
        """In order. Many are lined up at once, since finding even the next means going through the whole crawl."""
        table, order = self.table, self.table.c["version", "image_id"]
        is_free = self._is_owed & table.c.holder.is_(None)
        while True:
            if not self._in_line:
                coming = sa.select(table.c.image_id).where(self._is_ours, is_free, sa.tuple_(*order) > after)
                self._in_line.extend(connection.scalars(coming.order_by(*order).limit(_LINED_UP)))
            if not self._in_line:
                return None
            take = sa.update(table).where(table.c.image_id == (image_id := self._in_line.popleft()), is_free)
            if (version := connection.scalar(take.values(holder=holder).returning(table.c.version))) is not None:
                about = sa.select(sa.literal(version).label("version"), *images.c["id", "format"], groups.c.type)
                return connection.execute(about.join_from(images, groups).where(images.c.id == image_id)).one()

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
