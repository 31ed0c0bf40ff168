"""Sources, and the places in them where images were seen."""

from dataclasses import dataclass, fields

import sqlalchemy as sa

from umlatlas.catalog.database import upsert
from umlatlas.catalog.tables import Row, images, now, outbox, pages, sightings, sources


@dataclass(kw_only=True)
class Place:
    source_id: int
    path: str
    url: str
    page_url: str | None = None
    commit: str | None = None
    version: str | None = None
    words: str = ""


_HERE = (sightings.c.source_id == sa.bindparam("source_id")) & (sightings.c.path == sa.bindparam("path"))
_LATEST = sa.select(sightings).where(_HERE).order_by(sightings.c.last_seen.desc()).limit(1)
_FORGET_FAILURE = sa.delete(sightings).where(_HERE, sightings.c.image_id.is_(None))
_RECORD = upsert(sightings, ("source_id", "path", "image_id"), keeping=("id", "first_seen"))
_REINDEX = sa.insert(outbox).from_select(
    ["group_id"], sa.select(images.c.group_id).where(images.c.id == sa.bindparam("id"), images.c.group_id.is_not(None))
)
_OPEN_SOURCE = upsert(sources, ("key",), keeping=("id", "location", "revision")).returning(sources)


def open_source(connection: sa.Connection, key: str, kind: str, location: str) -> Row:
    return connection.execute(_OPEN_SOURCE, {"key": key, "kind": kind, "location": location, "tried": now()}).one()


def update_source(connection: sa.Connection, source_id: int, **columns: str | None) -> None:
    connection.execute(sa.update(sources).where(sources.c.id == source_id).values(columns))


def latest_sighting(connection: sa.Connection, source_id: int, path: str) -> Row | None:
    return connection.execute(_LATEST, {"source_id": source_id, "path": path}).first()


def record_sighting(connection: sa.Connection, place: Place, image_id: str | None, error: str | None) -> None:
    row = {field.name: getattr(place, field.name) for field in fields(Place)}
    row |= {"image_id": image_id, "error": error, "first_seen": now(), "last_seen": now()}
    before = latest_sighting(connection, place.source_id, place.path)
    if before and before.image_id is None:
        connection.execute(_FORGET_FAILURE, {"source_id": place.source_id, "path": place.path})
    connection.execute(_RECORD, row)
    if image_id and (not before or (before.image_id, before.words) != (image_id, place.words)):
        connection.execute(_REINDEX, {"id": image_id})


def seen_again(connection: sa.Connection, source_id: int, commit: str) -> int:
    at_commit = sa.update(sightings).where(sightings.c.source_id == source_id, sightings.c.commit == commit)
    return connection.execute(at_commit.values(last_seen=now())).rowcount


def remembered_page(connection: sa.Connection, url: str) -> Row | None:
    return connection.execute(sa.select(pages).where(pages.c.url == url)).first()


def remember_page(connection: sa.Connection, url: str, version: str, found: object) -> None:
    connection.execute(upsert(pages, ("url",)), {"url": url, "version": version, "found": found})
