"""The model that the machine read in each picture, people's corrections, and which of them stands."""

from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.changes import touch_image
from umlatlas.catalog.database import upsert
from umlatlas.catalog.readings import Backlog
from umlatlas.catalog.tables import Row, corrections, groups, images, models, now

_copy, _said, _shown = images.alias("copy"), corrections.alias("said"), images.alias("shown")
_LATEST_CORRECTION = (
    sa.select(sa.func.max(_said.c.id))
    .join_from(_copy, _said, _said.c.image_id == _copy.c.id)
    .where(_copy.c.group_id == groups.c.id)
    .correlate(groups)
    .scalar_subquery()
)


def with_models(with_groups: sa.FromClause) -> sa.Join:
    """Joins the reading and the correction that stand. A person's label of another type sets a model aside."""

    def fits(table: sa.Table) -> sa.ColumnElement[bool]:
        return ~groups.c.reviewed | table.c.notation.is_(None) | (table.c.notation == groups.c.type)

    is_read = (models.c.image_id == groups.c.id) & (models.c.type == groups.c.type) & fits(models)
    is_corrected = (corrections.c.id == _LATEST_CORRECTION) & fits(corrections)
    return with_groups.outerjoin(models, is_read).outerjoin(corrections, is_corrected)


SUMMARY = sa.func.coalesce(corrections.c.summary, models.c.summary).label("summary")
_STANDING = (
    sa.select(
        images.c.id,
        *_shown.c["width", "height"],
        models.c.version,
        sa.func.coalesce(corrections.c.notation, models.c.notation).label("notation"),
        sa.func.coalesce(corrections.c.content, models.c.content).label("content"),
        sa.case((corrections.c.content.is_not(None), "person"), else_=models.c.origin).label("origin"),
        sa.case((corrections.c.content.is_not(None), corrections.c.width), else_=_shown.c.width).label("drawn_width"),
        *corrections.c["description", "rater", "given"],
    )
    .select_from(
        with_models(images.join(groups, groups.c.id == images.c.group_id).join(_shown, _shown.c.id == groups.c.id))
    )
    .where(images.c.id.in_(sa.bindparam("ids", expanding=True)))
)
_RECORD = upsert(models, ("image_id",), keeping=("holder",))


def standing_models(connection: sa.Connection, image_ids: Sequence[str]) -> dict[str, Row]:
    """For any copies. `width` and `height` are the shown copy's, and positions are for a picture of `drawn_width`."""
    return {row.id: row for row in connection.execute(_STANDING, {"ids": list(image_ids)})}


class ModelBacklog(Backlog):
    """The kept diagrams of some types whose models this version of the reader has not read."""

    table = models

    def __init__(self, version: int, types: Collection[str]) -> None:
        super().__init__(version)
        self._is_wanted = groups.c.kept & groups.c.type.in_(types)
        self._is_owed &= sa.exists().where(groups.c.id == models.c.image_id, self._is_wanted)

    def gather(self, connection: sa.Connection) -> None:
        """Takes in the diagrams that are new, have another type by now, or failed last time."""
        new = sa.select(groups.c.id, sa.literal(0)).where(
            self._is_wanted, ~sa.exists().where(models.c.image_id == groups.c.id)
        )
        connection.execute(sa.insert(models).from_select(["image_id", "version"], new))
        is_retyped = sa.exists().where(groups.c.id == models.c.image_id, groups.c.type != models.c.type)
        connection.execute(sa.update(models).where(is_retyped | models.c.error.is_not(None)).values(version=0))


def record_model(connection: sa.Connection, image_id: str, version: int, **columns: Any) -> None:
    connection.execute(_RECORD, {"image_id": image_id, "version": version, **columns})
    touch_image(connection, image_id)


def record_correction(connection: sa.Connection, group_id: str, **columns: Any) -> None:
    """In place of any earlier one."""
    withdraw_corrections(connection, group_id)
    connection.execute(sa.insert(corrections).values(image_id=group_id, given=now(), **columns))


def withdraw_corrections(connection: sa.Connection, group_id: str) -> bool:
    copies = sa.select(images.c.id).where(images.c.group_id == group_id)
    touch_image(connection, group_id)
    return connection.execute(sa.delete(corrections).where(corrections.c.image_id.in_(copies))).rowcount > 0
