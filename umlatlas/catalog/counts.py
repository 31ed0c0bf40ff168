"""Accounting for every sighting as kept, duplicate, rejected or failed."""

from collections.abc import Iterator
from datetime import datetime

import sqlalchemy as sa

from umlatlas.catalog.tables import groups, images, sightings, sources
from umlatlas.records import Failure, Stats

_ERROR = sa.func.coalesce(sightings.c.error, images.c.error)
_SEEN = sightings.outerjoin(images).join(sources)


def _met_since(moment: datetime | None) -> sa.ColumnElement[bool]:
    return (sources.c.tried >= moment) & (sightings.c.last_seen >= moment) if moment else sa.true()


def count(connection: sa.Connection, since: datetime | None = None) -> Stats:
    """One sighting of each group counts as kept or rejected, and its others as duplicates."""
    totals = sa.select(sa.func.count(), sa.func.count(_ERROR)).select_from(_SEEN).where(_met_since(since))
    seen, failed = connection.execute(totals).one()
    by_kind = sa.select(groups.c.kept, groups.c.type, sa.func.count()).group_by(groups.c.kept, groups.c.type)
    if since:
        met = sa.select(images.c.group_id).select_from(_SEEN).where(_met_since(since))
        by_kind = by_kind.where(groups.c.id.in_(met))
    kinds = sorted(connection.execute(by_kind), key=lambda row: (-row[2], row[1]))
    by_type = {name: number for is_kept, name, number in kinds if is_kept}
    kept, rejected = sum(by_type.values()), sum(number for is_kept, _, number in kinds if not is_kept)
    return Stats(seen, kept, seen - failed - kept - rejected, rejected, failed, by_type)


def failures(connection: sa.Connection, since: datetime | None = None) -> Iterator[Failure]:
    query = sa.select(sightings.c.path, _ERROR, sources.c.location).select_from(_SEEN)
    query = query.where(_ERROR.is_not(None), _met_since(since)).order_by(sources.c.location, sightings.c.path)
    return (Failure(*row) for row in connection.execute(query))
