"""Waits that a server has asked for. They are in the catalog, so that they bind every worker and outlast a kill."""

import time

import sqlalchemy as sa

from umlatlas.catalog.database import upsert
from umlatlas.catalog.tables import pauses

_LATEST = sa.select(sa.func.max(pauses.c.until)).where(pauses.c.name.in_(sa.bindparam("names", expanding=True)))
_SET = upsert(pauses, ("name",))


def seconds_left(connection: sa.Connection, *names: str) -> float:
    return max(float(connection.scalar(_LATEST, {"names": names}) or 0) - time.time(), 0)


def pause(connection: sa.Connection, name: str, seconds: float) -> None:
    """Never shortens one."""
    connection.execute(_SET, {"name": name, "until": time.time() + max(seconds, seconds_left(connection, name))})
