"""Accounting for every sighting as kept, duplicate, rejected or failed."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from umlatlas.catalog.groups import IS_KEPT
from umlatlas.catalog.tables import groups, images, sightings, sources, tasks
from umlatlas.records import Failure, Stats

_ERROR = sa.func.coalesce(sightings.c.error, images.c.error)
_FAILED_ANYWHERE = sa.union(
    sa.select(sightings.c.id).where(sightings.c.error.is_not(None)),
    sa.select(sightings.c.id).where(
        sightings.c.image_id.in_(sa.select(images.c.id).where(images.c.error.is_not(None)))
    ),
)


@dataclass(frozen=True)
class Met:
    """The sightings that one crawl has met since some time."""

    crawl_id: int
    since: datetime


def in_crawl(crawl_id: int) -> sa.ColumnElement[bool]:
    return sightings.c.source_id.in_(sa.select(tasks.c.source_id).where(tasks.c.crawl_id == crawl_id))


def _among(met: Met | None) -> sa.ColumnElement[bool]:
    return in_crawl(met.crawl_id) & (sightings.c.last_seen >= met.since) if met else sa.true()


def _failed(met: Met | None) -> sa.Select[str, str | None]:
    failed = sa.select(sightings.c.path, _ERROR).outerjoin_from(sightings, images)
    return failed.where(_among(met) & _ERROR.is_not(None) if met else sightings.c.id.in_(_FAILED_ANYWHERE))


def count(connection: sa.Connection, met: Met | None = None) -> Stats:
    """One sighting of each group counts as kept or rejected, and its others as duplicates."""
    all_met = sa.select(sa.func.count()).select_from(sightings)
    seen = connection.execute(all_met.where(_among(met)) if met else all_met).scalar_one()
    failed = connection.execute(sa.select(sa.func.count()).select_from(_failed(met).subquery())).scalar_one()
    by_kind = sa.select(groups.c.kept, groups.c.type, sa.func.count()).group_by(groups.c.kept, groups.c.type)
    if met:
        by_kind = by_kind.where(groups.c.id.in_(sa.select(images.c.group_id).join(sightings).where(_among(met))))
    kinds = sorted(connection.execute(by_kind), key=lambda row: (-row[2], row[1]))
    by_type = {name: number for is_kept, name, number in kinds if is_kept}
    kept, rejected = sum(by_type.values()), sum(number for is_kept, _, number in kinds if not is_kept)
    return Stats(seen, kept, seen - failed - kept - rejected, rejected, failed, by_type)


def failures(connection: sa.Connection, met: Met | None = None) -> Iterator[Failure]:
    query = _failed(met).join(sources).add_columns(sources.c.location).order_by(sources.c.location, sightings.c.path)
    return (Failure(*row) for row in connection.execute(query))


def count_kept(connection: sa.Connection, of_type: str = "") -> int:
    kept = sa.select(sa.func.count()).select_from(groups).where(groups.c.kept == sa.true())
    return connection.execute(kept.where(groups.c.type == of_type) if of_type else kept).scalar_one()


def new_and_gone(connection: sa.Connection, met: Met) -> tuple[int, int]:
    """Kept diagrams that had never been seen before, and those that a source no longer has."""
    diagrams = sightings.join(images).join(groups, groups.c.id == images.c.group_id)
    number = sa.select(sa.func.count(groups.c.id.distinct())).select_from(diagrams)
    number = number.where(in_crawl(met.crawl_id), IS_KEPT)
    copy, earlier = images.alias(), sightings.alias()
    was_known = sa.exists().where(
        copy.c.group_id == groups.c.id, earlier.c.image_id == copy.c.id, earlier.c.first_seen < met.since
    )
    new, gone = (
        number.where(sightings.c.first_seen >= met.since, ~was_known),
        number.where(sightings.c.gone >= met.since),
    )
    return connection.execute(new).scalar_one(), connection.execute(gone).scalar_one()
