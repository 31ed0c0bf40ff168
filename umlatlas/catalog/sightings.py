"""The places in a source where images were seen, and when they went."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime

import sqlalchemy as sa

from umlatlas.catalog.changes import touch_images, touch_sources
from umlatlas.catalog.database import upsert
from umlatlas.catalog.tables import Row, now, sightings

_GONE_ERRORS = ("HTTP 404", "HTTP 410")


@dataclass(kw_only=True)
class Seen:
    source_id: int
    path: str
    url: str
    page_url: str | None = None
    commit: str | None = None
    page: int | None = None
    words: str = ""
    licence: str | None = None
    checkout: str | None = None
    image_id: str | None = None
    error: str | None = None
    """Why there is no image."""


_RESTS_ON_GITHUB = sightings.c.licence.is_(None) & sightings.c.commit.is_not(None)
_IN_SOURCE = sightings.c.source_id == sa.bindparam("source_id")
_BEFORE = sa.select(*sightings.c["source_id", "path", "image_id", "words", "licence", "gone"]).where(
    _IN_SOURCE, sightings.c.path.in_(sa.bindparam("paths", expanding=True))
)
_FORGET_FAILURE = sa.delete(sightings).where(
    _IN_SOURCE,
    sightings.c.path == sa.bindparam("path"),
    sightings.c.image_id.is_(None),
    sightings.c.last_seen < sa.bindparam("since"),
)
_RECORD = upsert(sightings, ("source_id", "path", "image_id"), keeping=("id", "first_seen"))
_COLUMNS = [field.name for field in fields(Seen)]


def record_sightings(connection: sa.Connection, batch: Sequence[Seen], since: datetime) -> None:
    """Each replaces any failure at its path from before `since`."""
    before: dict[tuple[object, ...], tuple[object, ...]] = {}
    for source_id in {each.source_id for each in batch}:
        asked = {"source_id": source_id, "paths": [each.path for each in batch if each.source_id == source_id]}
        before |= {tuple(row[:3]): tuple(row[3:]) for row in connection.execute(_BEFORE, asked)}
    rows, changed, times = [], set(), dict.fromkeys(("first_seen", "last_seen"), now())
    for seen in batch:
        words = seen.words.replace("\0", " ")  # which PostgreSQL would refuse
        rows.append({name: getattr(seen, name) for name in _COLUMNS} | times | {"words": words})
        if (seen.source_id, seen.path, None) in before:
            connection.execute(_FORGET_FAILURE, {"source_id": seen.source_id, "path": seen.path, "since": since})
        if seen.image_id and before.get((seen.source_id, seen.path, seen.image_id)) != (words, seen.licence, None):
            changed.add(seen.image_id)
    if rows:
        connection.execute(_RECORD, rows)
    touch_images(connection, sorted(changed))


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
