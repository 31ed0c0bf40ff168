"""Distinct files, and which of them a crawl need not look at again."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.database import upsert
from umlatlas.catalog.groups import regroup
from umlatlas.catalog.tables import Row, groups, images, members, sampled, sightings, sources
from umlatlas.records import Verdict

NEAR_MISS = 0.05
_SAMPLED_ONE_IN = 100

_RECORD = upsert(images, ("id",), keeping=("group_id",))
_WITH_GROUP = images.outerjoin(groups, groups.c.id == images.c.group_id)
IS_SAMPLED = sa.exists().where(sampled.c.image_id == images.c.id)
_STORED_OR_LABELLED = (
    sa.select(images.c.id)
    .select_from(_WITH_GROUP)
    .where(images.c.id.in_(sa.bindparam("ids", expanding=True)), images.c.stored | groups.c.reviewed | IS_SAMPLED)
)


def chance_of(probabilities: Mapping[str, float], types: Collection[str]) -> float:
    return sum(share for name, share in probabilities.items() if name in types)


def is_sampled_reject(image_id: str) -> bool:
    return int(image_id, 16) % _SAMPLED_ONE_IN == 0


def record_images(connection: sa.Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    """A row has all the columns of a verdict, or none."""
    judged, unreadable = [row for row in rows if "type" in row], [row for row in rows if "type" not in row]
    for alike in filter(None, (judged, unreadable)):
        connection.execute(_RECORD, alike)
    regroup(connection, [row["id"] for row in judged])


def replace_verdict(connection: sa.Connection, image_id: str, verdict: Verdict, kept_types: Collection[str]) -> None:
    wanted = True if verdict.type in kept_types else images.c.wanted & (images.c.type == verdict.type)
    connection.execute(sa.update(images).where(images.c.id == image_id).values(**asdict(verdict), wanted=wanted))
    regroup(connection, [image_id])


def stored_or_labelled(connection: sa.Connection, image_ids: list[str]) -> set[str]:
    return set(connection.scalars(_STORED_OR_LABELLED, {"ids": image_ids}))


def is_member(connection: sa.Connection, collection: str, image_id: str) -> bool:
    is_it = (members.c.collection == collection) & (members.c.image_id == image_id)
    return bool(connection.scalar(sa.select(sa.exists().where(is_it))))


def outdated_images(model: str, stored: bool) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*images.c["id", "format", "type"]).where(images.c.model != model, images.c.stored == stored)


def sources_of_rejects(connection: sa.Connection, which: sa.ColumnElement[bool]) -> list[Row]:
    """Of those whose pixels were not kept."""
    seen_in = sa.select(sightings.c.source_id).join(images).where(~images.c.stored, which)
    return list(connection.execute(sa.select(sources).where(sources.c.id.in_(seen_in))))


def stored_samples(connection: sa.Connection) -> list[Row]:
    return list(connection.execute(sa.select(*images.c["id", "format"]).where(images.c.stored).limit(5)))
