"""Accounting for every sighting as kept, duplicate, rejected or failed."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from umlatlas.catalog.tables import groups, images, sightings, sources
from umlatlas.records import Failure, Stats

_ERROR = sa.func.coalesce(sightings.c.error, images.c.error)
_SEEN = sightings.outerjoin(images).join(sources)


@dataclass(frozen=True)
class Visit:
    """The sightings that one crawl met."""

    source_ids: Collection[int]
    since: datetime


def _met(visit: Visit | None) -> sa.ColumnElement[bool]:
    if visit is None:
        return sa.true()
    # Written into the SQL, since there may be more of them than it takes parameters.
    ids = sa.bindparam("ids", list(visit.source_ids), sa.Integer, expanding=True, literal_execute=True)
    return sightings.c.source_id.in_(ids) & (sightings.c.last_seen >= visit.since)


def count(connection: sa.Connection, visit: Visit | None = None) -> Stats:
    """One sighting of each group counts as kept or rejected, and its others as duplicates."""
    totals = sa.select(sa.func.count(), sa.func.count(_ERROR)).select_from(_SEEN).where(_met(visit))
    seen, failed = connection.execute(totals).one()
    by_kind = sa.select(groups.c.kept, groups.c.type, sa.func.count()).group_by(groups.c.kept, groups.c.type)
    if visit:
        met = sa.select(images.c.group_id).select_from(_SEEN).where(_met(visit))
        by_kind = by_kind.where(groups.c.id.in_(met))
    kinds = sorted(connection.execute(by_kind), key=lambda row: (-row[2], row[1]))
    by_type = {name: number for is_kept, name, number in kinds if is_kept}
    kept, rejected = sum(by_type.values()), sum(number for is_kept, _, number in kinds if not is_kept)
    return Stats(seen, kept, seen - failed - kept - rejected, rejected, failed, by_type)


def failures(connection: sa.Connection, visit: Visit | None = None) -> Iterator[Failure]:
    query = sa.select(sightings.c.path, _ERROR, sources.c.location).select_from(_SEEN)
    query = query.where(_ERROR.is_not(None), _met(visit)).order_by(sources.c.location, sightings.c.path)
    return (Failure(*row) for row in connection.execute(query))
