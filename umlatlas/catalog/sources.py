"""Every source that was tried, what became of it, and what GitHub says about it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.changes import touch_sources
from umlatlas.catalog.database import upsert
from umlatlas.catalog.groups import IS_KEPT
from umlatlas.catalog.tables import Row, groups, images, now, repositories, sightings, sources, stamp, tasks
from umlatlas.records import TriedSource

FAILED_STATES = ("failed", "incomplete", "missing", "blocked")
STATES = ("crawled", "empty", "renamed", "begun", "removed", *FAILED_STATES)
WITH_REPOSITORY = repositories, repositories.c.address == sources.c.repository
# A repository's licence does not cover a picture that its Markdown shows from elsewhere, and what GitHub says of it
# today does not cover a picture that has left it.
SIGHTING_LICENCE = sa.case(
    (sightings.c.page_url.is_not(None), sa.null()),
    (sightings.c.licence.is_not(None), sa.func.nullif(sightings.c.licence, "")),
    (sightings.c.gone.is_(None), repositories.c.licence),
)
# A GitHub repository is private until GitHub says that it is not: git may have had keys that we know nothing of.
IS_PUBLIC = sa.case((sources.c.repository.is_(None), sources.c.is_open), else_=repositories.c.private.is_(False))
ABOUT = repositories.c["stars", "language", "topics", "fork", "private"]

_FRESH_FOR = timedelta(days=7)
_OPEN = upsert(sources, ("key",), keeping=("id", "location", "revision", "licence", "moved_to", "has_removed"))
_OPEN = _OPEN.returning(sources)
_RECORD_FULL = upsert(repositories, ("address",))
_RECORD_BRIEF = upsert(repositories, ("address",), keeping=("licence", "stars", "language", "topics", "described"))
_FORMER = sources.alias()
_MOVED_TO = sa.select(sources.c.named).where(sources.c.id == _FORMER.c.moved_to, _FORMER.c.key == sa.bindparam("key"))
_UPDATE = sa.update(sources).where(sources.c.id == sa.bindparam("source_id"))
_FINISH = _UPDATE.where(sources.c.moved_to.is_(None))
_DESCRIBED = sa.select(repositories.c.described).where(repositories.c.address == sa.bindparam("address"))


def open_source(connection: sa.Connection, row: Mapping[str, Any]) -> Row:
    return connection.execute(_OPEN, {**row, "state": "begun", "tried": now()}).one()


def update_source(connection: sa.Connection, source_id: int, **columns: Any) -> None:
    connection.execute(_UPDATE, {"source_id": source_id, **columns})


def finish_source(connection: sa.Connection, source_id: int, **columns: Any) -> None:
    """One that was found to be renamed while it was being read stays so."""
    connection.execute(_FINISH, {"source_id": source_id, **columns})


def successor_of(connection: sa.Connection, key: str) -> dict[str, Any] | None:
    named: dict[str, Any] | None = connection.scalar(_MOVED_TO, {"key": key})
    return named


def doubt_description(connection: sa.Connection, address: str, before: datetime) -> None:
    """With new commits, it may have become private."""
    is_older = (repositories.c.address == address) & (repositories.c.described < before)
    connection.execute(sa.update(repositories).where(is_older).values(described=None))


def is_described(connection: sa.Connection, address: str) -> bool:
    described = connection.scalar(_DESCRIBED, {"address": address})
    return described is not None and now() - described < _FRESH_FOR


def record_repositories(
    connection: sa.Connection, rows: Sequence[Mapping[str, Any]], host: str
) -> list[tuple[str, int]]:
    """Returns the other addresses on that host at which these repositories were known, each with its GitHub id."""
    addresses = [row["address"] for row in rows]
    indexed = sa.select(*repositories.c["address", "licence", "language", "private"]).where(
        repositories.c.address.in_(addresses)
    )
    before = set(connection.execute(indexed))
    for row in rows:
        connection.execute(_RECORD_FULL if row["described"] else _RECORD_BRIEF, row)
    touch_sources(
        connection, sources.c.repository.in_([row.address for row in set(connection.execute(indexed)) - before])
    )
    connection.execute(sa.update(sources).where(sources.c.repository.in_(addresses)).values(moved_to=None))
    is_former = repositories.c.github_id.in_([row["github_id"] for row in rows]) & repositories.c.address.not_in(
        addresses
    )
    is_former &= repositories.c.address.startswith(f"{host}/", autoescape=True)
    former = sa.delete(repositories).where(is_former).returning(*repositories.c["address", "github_id"])
    return [(address, github_id) for address, github_id in connection.execute(former)]


def move_source(connection: sa.Connection, old_key: str, new_row: Mapping[str, Any]) -> None:
    """After a rename, so that a repository counts once: the new name takes over the old one's sightings."""
    if not (old := connection.execute(sa.select(sources).where(sources.c.key == old_key)).first()):
        return
    new = connection.execute(sa.select(sources).where(sources.c.key == new_row["key"])).first()
    if not new:
        new = open_source(connection, new_row)
        inherited = ("revision", "licence", "state", "error", "notes", "tried")
        update_source(connection, new.id, **{name: getattr(old, name) for name in inherited})
    is_old, twin = sightings.c.source_id == old.id, sightings.alias()
    touch_sources(connection, sources.c.id == old.id)
    has_twin = sa.exists().where(
        twin.c.source_id == new.id,
        twin.c.path == sightings.c.path,
        twin.c.image_id.is_not_distinct_from(sightings.c.image_id),
    )
    connection.execute(sa.delete(sightings).where(is_old, has_twin))
    links = {name: sa.func.replace(sightings.c[name], old.location, new.location) for name in ("url", "page_url")}
    connection.execute(sa.update(sightings).where(is_old).values(source_id=new.id, **links))
    connection.execute(sa.update(tasks).where(tasks.c.source_id == old.id).values(source_id=new.id))
    connection.execute(sa.update(sources).where(sources.c.moved_to == old.id).values(moved_to=new.id))
    update_source(connection, old.id, state="renamed", moved_to=new.id, revision=None, error=None, notes=None)


def failed_sources(connection: sa.Connection) -> list[dict[str, Any]]:
    failed = sa.select(sources.c.named).where(sources.c.state.in_(FAILED_STATES))
    return list(connection.scalars(failed.order_by(sources.c.id)))


def count_states(connection: sa.Connection) -> dict[str, int]:
    numbers = dict(connection.execute(sa.select(sources.c.state, sa.func.count()).group_by("state")).all())
    return {state: numbers[state] for state in STATES if state in numbers}


def tried_sources(connection: sa.Connection, states: Collection[str]) -> Iterator[TriedSource]:
    is_here, successor = sightings.c.source_id == sources.c.id, sources.alias()
    kept = sightings.join(images).join(groups, (groups.c.id == images.c.group_id) & IS_KEPT)
    query = sa.select(
        sources.c.location.label("source"),
        *sources.c["kind", "state", "error", "notes", "tried", "revision"],
        sa.select(successor.c.location).where(successor.c.id == sources.c.moved_to).label("moved_to"),
        sa.select(sa.func.count()).where(is_here).label("images"),
        sa.select(sa.func.count(groups.c.id.distinct())).select_from(kept).where(is_here).label("diagrams"),
        repositories.c.github_id,
        sa.func.coalesce(sources.c.licence, repositories.c.licence).label("licence"),
        *ABOUT,
    ).select_from(sources.outerjoin(*WITH_REPOSITORY))
    query = query.where(sources.c.state.in_(states)).order_by(sources.c.key)
    for row in connection.execute(query.execution_options(yield_per=1000)):
        fields: dict[str, Any] = row._asdict()
        fields |= {"tried": stamp(row.tried), "notes": row.notes or [], "topics": row.topics or []}
        revision = fields.pop("revision")
        yield TriedSource(**fields, commit=revision[0].partition("/")[0] if revision else None)
