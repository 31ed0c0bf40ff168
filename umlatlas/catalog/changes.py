"""The log of groups whose entries in a search index are out of date."""

from collections.abc import Iterable

import sqlalchemy as sa

from umlatlas.catalog.tables import changes, images, sightings, sources

_GROUPS = sa.select(images.c.group_id).where(images.c.group_id.is_not(None))
_OF_IMAGE = sa.insert(changes).from_select(["group_id"], _GROUPS.where(images.c.id == sa.bindparam("id")))
_FROM = sa.select(changes).where(changes.c.id >= sa.bindparam("id")).order_by(changes.c.id).limit(2000)


def touch_image(connection: sa.Connection, image_id: str) -> None:
    touch_images(connection, [image_id])


def touch_images(connection: sa.Connection, image_ids: Iterable[str]) -> None:
    if rows := [{"id": each} for each in image_ids]:
        connection.execute(_OF_IMAGE, rows)


def touch_sources(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> None:
    seen_there = _GROUPS.select_from(sources.join(sightings).join(images)).where(condition)
    connection.execute(sa.insert(changes).from_select(["group_id"], seen_there))


def changes_from(connection: sa.Connection, number: int) -> list[tuple[int, str]]:
    return [(row.id, row.group_id) for row in connection.execute(_FROM, {"id": number})]


def last_change(connection: sa.Connection) -> tuple[int, str] | None:
    row = connection.execute(sa.select(changes).order_by(changes.c.id.desc()).limit(1)).first()
    return (row.id, row.group_id) if row else None


def count_changed(connection: sa.Connection, after: int) -> int:
    return connection.execute(
        sa.select(sa.func.count(changes.c.group_id.distinct())).where(changes.c.id > after)
    ).scalar_one()
