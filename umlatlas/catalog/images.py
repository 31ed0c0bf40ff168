"""Distinct files, and which of them a crawl need not look at again."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.database import upsert
from umlatlas.catalog.groups import regroup
from umlatlas.catalog.tables import Row, groups, images, labels, now, sightings, sources
from umlatlas.records import Verdict

_RECORD = upsert(images, ("id",), keeping=("group_id",))
_WITH_GROUP = images.outerjoin(groups, groups.c.id == images.c.group_id)
_STORED_OR_LABELLED = (
    sa.select(images.c.stored | groups.c.reviewed).select_from(_WITH_GROUP).where(images.c.id == sa.bindparam("id"))
)


def record_image(connection: sa.Connection, image_id: str, verdict: Verdict | None, **columns: Any) -> None:
    connection.execute(_RECORD, {"id": image_id, **columns, **(vars(verdict) if verdict else {})})
    if verdict:
        regroup(connection, [image_id])


def replace_verdict(connection: sa.Connection, image_id: str, verdict: Verdict, kept_types: Collection[str]) -> None:
    wanted = True if verdict.type in kept_types else images.c.wanted & (images.c.type == verdict.type)
    connection.execute(sa.update(images).where(images.c.id == image_id).values(**asdict(verdict), wanted=wanted))
    regroup(connection, [image_id])


def record_label(connection: sa.Connection, image_id: str, label: str, rater: str, kept_types: Collection[str]) -> None:
    others_are_kept = connection.scalar(sa.select(sa.exists().where(groups.c.type == label, groups.c.kept)))
    wanted = label in kept_types or others_are_kept
    connection.execute(sa.insert(labels).values(image_id=image_id, type=label, wanted=wanted, rater=rater, given=now()))
    regroup(connection, [image_id])


def keep_labelled(connection: sa.Connection, kept_types: Collection[str]) -> None:
    """For pictures that were given one of these types before the atlas was told to keep it."""
    newly_wanted = sa.update(labels).where(labels.c.type.in_(kept_types), ~labels.c.wanted).values(wanted=True)
    for image_id in set(connection.scalars(newly_wanted.returning(labels.c.image_id))):
        regroup(connection, [image_id])


def was_stored_or_labelled(connection: sa.Connection, image_id: str) -> bool:
    return bool(connection.scalar(_STORED_OR_LABELLED, {"id": image_id}))


def outdated_images(model: str, stored: bool) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*images.c["id", "format", "type"]).where(images.c.model != model, images.c.stored == stored)


def sources_with_outdated_rejects(connection: sa.Connection, model: str) -> list[Row]:
    rejects = outdated_images(model, stored=False).with_only_columns(images.c.id)
    seen_in = sa.select(sightings.c.source_id).where(sightings.c.image_id.in_(rejects))
    return list(connection.execute(sa.select(sources).where(sources.c.id.in_(seen_in))))


class KnownImages:
    """A file is known unless this crawl would do something with it that no earlier crawl did."""

    def __init__(self, kept_types: Collection[str], current_model: str | None) -> None:
        """With `current_model`, rejects that another model judged and whose pixels are gone are not known either."""
        newly_wanted = images.c.type.in_(kept_types) & ~images.c.wanted
        relabelled = groups.c.reviewed & groups.c.type.in_(kept_types) & ~groups.c.kept & ~images.c.stored
        outdated = (images.c.model != current_model) & ~images.c.stored if current_model else sa.false()
        self._needs_a_look = images.c.error.is_(None) & (newly_wanted | relabelled | outdated)
        known = sa.select(images.c.id).select_from(_WITH_GROUP).where(~self._needs_a_look)
        self._by_id = known.where(images.c.id == sa.bindparam("id"))
        self._by_blob = known.where(images.c.git_blob == sa.bindparam("blob"))

    def has(self, connection: sa.Connection, image_id: str) -> bool:
        return connection.scalar(self._by_id, {"id": image_id}) is not None

    def id_of_blob(self, connection: sa.Connection, blob: str) -> str | None:
        image_id: str | None = connection.scalar(self._by_blob, {"blob": blob})
        return image_id

    def covers(self, connection: sa.Connection, source_id: int, commit: str) -> bool:
        unfinished = (
            sa.select(sightings.c.id)
            .outerjoin(_WITH_GROUP, images.c.id == sightings.c.image_id)
            .where(sightings.c.source_id == source_id, sightings.c.commit == commit)
            .where(sightings.c.image_id.is_(None) | self._needs_a_look)
        )
        return connection.scalar(unfinished.limit(1)) is None
