"""Distinct files, and which of them a crawl need not look at again."""

from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.database import upsert
from umlatlas.catalog.groups import regroup
from umlatlas.catalog.tables import Row, groups, images, labels, sightings, sources
from umlatlas.records import Verdict

NEAR_MISS = 0.05
_SAMPLED_ONE_IN = 100

_RECORD = upsert(images, ("id",), keeping=("group_id",))
_WITH_GROUP = images.outerjoin(groups, groups.c.id == images.c.group_id)
_STORED_OR_LABELLED = (
    sa.select(images.c.stored | groups.c.reviewed).select_from(_WITH_GROUP).where(images.c.id == sa.bindparam("id"))
)


def chance_of(probabilities: Mapping[str, float], types: Collection[str]) -> float:
    return sum(share for name, share in probabilities.items() if name in types)


def is_sampled_reject(image_id: str) -> bool:
    return int(image_id, 16) % _SAMPLED_ONE_IN == 0


def record_image(connection: sa.Connection, image_id: str, verdict: Verdict | None, **columns: Any) -> None:
    connection.execute(_RECORD, {"id": image_id, **columns, **(vars(verdict) if verdict else {})})
    if verdict:
        regroup(connection, [image_id])


def replace_verdict(connection: sa.Connection, image_id: str, verdict: Verdict, kept_types: Collection[str]) -> None:
    wanted = True if verdict.type in kept_types else images.c.wanted & (images.c.type == verdict.type)
    connection.execute(sa.update(images).where(images.c.id == image_id).values(**asdict(verdict), wanted=wanted))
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


def stored_samples(connection: sa.Connection) -> list[Row]:
    return list(connection.execute(sa.select(*images.c["id", "format"]).where(images.c.stored).limit(5)))
