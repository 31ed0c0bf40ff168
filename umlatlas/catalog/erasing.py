"""Deleting sightings, and the images that are then seen nowhere."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import sqlalchemy as sa

from umlatlas.catalog import tables
from umlatlas.catalog.database import in_batches, upsert
from umlatlas.catalog.groups import regroup
from umlatlas.catalog.removals import enclosing_keys
from umlatlas.catalog.tables import (
    Row,
    changes,
    corrections,
    groups,
    images,
    labels,
    members,
    sampled,
    sightings,
    sources,
    tasks,
)

_REFERENCES = (
    *tables.matches.c["image_id", "other_id"],
    *tables.kinships.c["image_id", "other_id"],
    *(
        each.c.image_id
        for each in (labels, sampled, tables.uncompared, tables.fingerprints, tables.readings, tables.vectors)
    ),
    tables.models.c.image_id,
    tables.lost.c.image_id,
    tables.places.c.content_id,
    corrections.c.image_id,
    groups.c.id,
    images.c.id,
)


def erase_sightings(connection: sa.Connection, sighting_ids: Collection[int]) -> tuple[list[Row], int]:
    """Returns the id and format of each image that went with them, and the number of labels lost."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete = ON")  # or text and miniatures would stay in free pages
    seen: set[str] = set()
    paths: dict[int, set[str]] = defaultdict(set)
    for numbers in in_batches(sighting_ids):
        deleted = sa.delete(sightings).where(sightings.c.id.in_(numbers))
        for image_id, source_id, path in connection.execute(
            deleted.returning(*sightings.c["image_id", "source_id", "path"])
        ):
            seen.update(filter(None, [image_id]))
            paths[source_id].add(path)
    _forget_links(connection, paths)
    is_seen = sa.exists().where(sightings.c.image_id == images.c.id)
    about = sa.select(*images.c["id", "format", "group_id"], is_seen.label("is_seen"))
    touched = [row for ids in in_batches(seen) for row in connection.execute(about.where(images.c.id.in_(ids)))]
    group_ids, orphans = {row.group_id for row in touched} - {None}, [row for row in touched if not row.is_seen]
    copies = about.where(is_seen).order_by(images.c.id)
    left = [
        row for ids in in_batches(group_ids) for row in connection.execute(copies.where(images.c.group_id.in_(ids)))
    ]
    heirs = {row.group_id: row.id for row in left}
    for orphan in orphans:
        if heir := heirs.get(orphan.group_id):
            _hand_on(connection, orphan.id, heir)
    lost = sum(_erase(connection, ids) for ids in in_batches([row.id for row in orphans]))
    if group_ids:
        connection.execute(sa.insert(changes), [{"group_id": each} for each in sorted(group_ids)])
    for group_id in heirs:
        regroup(
            connection,
            connection.scalars(sa.select(images.c.id).where(images.c.group_id == group_id)).all() or [heirs[group_id]],
        )
    return orphans, lost


def erase_removed_entries(connection: sa.Connection) -> None:
    """What manifests say of removed pictures and places. Such a member stays, to be counted as missing."""
    keys = set(connection.scalars(sa.select(tables.removals.c.key)))
    listed = sa.select(members).where(members.c.entry.is_not(None)).execution_options(yield_per=5000)
    changed = []
    for row in connection.execute(listed) if keys else ():
        entry, links = row.entry, row.entry["mirrors"].split()
        mirrors = [link for link in links if keys.isdisjoint(enclosing_keys(link))]
        own = (key for link in (entry["url"], entry["page_url"]) if link for key in enclosing_keys(link))
        if row.image_id in keys or not keys.isdisjoint(own):
            changed.append((row, None))
        elif mirrors != links:
            changed.append((row, entry | {"mirrors": " ".join(mirrors)}))
    for row, entry in changed:
        is_it = (members.c.collection == row.collection) & (members.c.image_id == row.image_id)
        connection.execute(sa.update(members).where(is_it).values(entry=entry))


def _forget_links(connection: sa.Connection, paths: dict[int, set[str]]) -> None:
    """A repository that was crawled by links to single files has their paths in what was asked of it."""
    for asked, source_id in ((sources.c.named, sources.c.id), (tasks.c.source, tasks.c.source_id)):
        for numbers in in_batches(paths):
            query = sa.select(asked.table.c.id, source_id.label("of"), asked).where(source_id.in_(numbers))
            for number, of, named in connection.execute(query).all():
                within = [part for part in named.get("within", ()) if part.partition("/")[2] not in paths[of]]
                if len(within) < len(named.get("within", ())):
                    update = sa.update(asked.table).where(asked.table.c.id == number)
                    connection.execute(update.values({asked: named | {"within": within}}))
                    connection.execute(sa.update(sources).where(sources.c.id == of).values(revision=sa.null()))


def _hand_on(connection: sa.Connection, image_id: str, heir: str) -> None:
    """What people said of a picture holds for its other copies."""
    for table in (labels, corrections):
        connection.execute(sa.update(table).where(table.c.image_id == image_id).values(image_id=heir))
    for table, is_own in ((sampled, sa.true()), (members, members.c.entry.is_(None))):
        add = upsert(table, tuple(table.primary_key.c.keys()), keeping=tuple(table.c.keys()))
        for row in connection.execute(sa.select(table).where(table.c.image_id == image_id, is_own)).all():
            connection.execute(add, row._asdict() | {"image_id": heir})


def _erase(connection: sa.Connection, image_ids: Sequence[str]) -> int:
    lost = connection.execute(sa.select(sa.func.count()).where(labels.c.image_id.in_(image_ids))).scalar_one()
    connection.execute(sa.delete(members).where(members.c.image_id.in_(image_ids), members.c.entry.is_(None)))
    for column in _REFERENCES:
        connection.execute(sa.delete(column.table).where(column.in_(image_ids)))
    return lost
