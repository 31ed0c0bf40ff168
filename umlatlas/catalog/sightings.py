"""The places in a source where images were seen, and when they went."""

from dataclasses import dataclass, fields
from datetime import datetime

import sqlalchemy as sa

from umlatlas.catalog.changes import touch_image, touch_sources
from umlatlas.catalog.database import upsert
from umlatlas.catalog.tables import Row, now, sightings

_GONE_ERRORS = ("HTTP 404", "HTTP 410")


@dataclass(kw_only=True)
class Place:
    source_id: int
    path: str
    url: str
    page_url: str | None = None
    commit: str | None = None
    page: int | None = None
    words: str = ""
    licence: str | None = None
    checkout: str | None = None


_RESTS_ON_GITHUB = sightings.c.licence.is_(None) & sightings.c.commit.is_not(None)
_HERE = (sightings.c.source_id == sa.bindparam("source_id")) & (sightings.c.path == sa.bindparam("path"))
_BEFORE = sa.select(*sightings.c["image_id", "words", "licence", "gone"]).where(
    _HERE, sightings.c.image_id.is_(None) | (sightings.c.image_id == sa.bindparam("image_id"))
)
_FORGET_FAILURE = sa.delete(sightings).where(
    _HERE, sightings.c.image_id.is_(None), sightings.c.last_seen < sa.bindparam("since")
)
_RECORD = upsert(sightings, ("source_id", "path", "image_id"), keeping=("id", "first_seen"))


def record_sighting(
    connection: sa.Connection, place: Place, image_id: str | None, error: str | None, since: datetime
) -> None:
    """It replaces any failure at that path from before `since`."""
    row = {field.name: getattr(place, field.name) for field in fields(Place)}
    row |= {"image_id": image_id, "error": error, "first_seen": now(), "last_seen": now()}
    row["words"] = place.words.replace("\0", " ")  # which PostgreSQL would refuse
    here = {"source_id": place.source_id, "path": place.path}
    before = {each.image_id: tuple(each[1:]) for each in connection.execute(_BEFORE, here | {"image_id": image_id})}
    if None in before:
        connection.execute(_FORGET_FAILURE, here | {"since": since})
    connection.execute(_RECORD, row)
    if image_id and before.get(image_id) != (row["words"], place.licence, None):
        touch_image(connection, image_id)


def seen_again(connection: sa.Connection, source_id: int, commit: str) -> tuple[int, list[Row]]:
    """The number of sightings at that commit, and apart from them the outside images that failed to download."""
    at_commit = (sightings.c.source_id == source_id) & (sightings.c.commit == commit)
    is_broken_link = sightings.c.image_id.is_(None) & sightings.c.page_url.is_not(None)
    touch = sa.update(sightings).where(at_commit, ~is_broken_link).values(last_seen=now(), gone=None)
    broken_links = connection.execute(sa.select(sightings).where(at_commit, is_broken_link)).all()
    touch_sources(connection, at_commit & sightings.c.gone.is_not(None) & _RESTS_ON_GITHUB)
    return connection.execute(touch).rowcount, list(broken_links)


def mark_gone(connection: sa.Connection, source_id: int, visit_began: datetime) -> None:
    """After a complete visit. A file that only failed to download may well be there still."""
    failure = sightings.alias()
    is_in_doubt = sa.exists().where(
        failure.c.source_id == source_id,
        failure.c.path == sightings.c.path,
        failure.c.last_seen >= visit_began,
        failure.c.error.not_in(_GONE_ERRORS),
    )
    missed = (sightings.c.source_id == source_id) & (sightings.c.last_seen < visit_began) & sightings.c.gone.is_(None)
    touch_sources(connection, missed & _RESTS_ON_GITHUB)
    connection.execute(sa.update(sightings).where(missed, ~is_in_doubt).values(gone=now()))
