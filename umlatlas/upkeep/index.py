"""Checking the search index against the catalog. An entry whose change is still in the log is owed, not wrong."""

from collections.abc import Iterator
from contextlib import closing

import sqlalchemy as sa

from umlatlas.catalog.changes import changes_from, count_changed
from umlatlas.catalog.database import in_batches
from umlatlas.catalog.groups import IS_KEPT
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import changes, groups
from umlatlas.errors import AtlasError, IndexUnavailable
from umlatlas.indexer.documents import documents_for
from umlatlas.indexer.entries import DamagedIndex, Entries, open_entries
from umlatlas.indexer.interface import START, Position
from umlatlas.records import Finding
from umlatlas.settings import Settings
from umlatlas.upkeep.findings import found
from umlatlas.upkeep.ranges import starts_with


def check_index(settings: Settings, catalog: Catalog) -> list[Finding]:
    try:
        with closing(open_entries(settings)) as entries:
            entries.verify()
            position = entries.position()
    except (DamagedIndex, IndexUnavailable) as error:
        return [trouble(error)]
    with catalog.reading() as connection:
        owed = count_changed(connection, position[0])
        if not _is_in_log(connection, position):
            return [found("unbuilt_index")] if owed or position != START else []
    return [found("unindexed", count=owed)] if owed else []


def trouble(error: AtlasError) -> Finding:
    return found("damaged_index" if isinstance(error, DamagedIndex) else "unreachable_index", detail=error)


def check_entries(catalog: Catalog, entries: Entries, prefix: str) -> Iterator[Finding]:
    position, present = entries.starting_with(prefix)
    with catalog.reading() as connection:  # after the index, so that the log has every change that came between
        if not _is_in_log(connection, position):
            return
        kept = sa.select(groups.c.id).where(starts_with(groups.c.id, prefix), IS_KEPT)
        expected = {
            entries.entry_for(document)
            for ids in in_batches(connection.scalars(kept).all())
            for document in documents_for(connection, catalog.files, ids)
        }
        if differing := {each for each, _ in present ^ expected}:
            later = sa.select(changes.c.group_id).where(changes.c.id > position[0])
            differing -= set(connection.scalars(later.where(starts_with(changes.c.group_id, prefix)).distinct()))
    has, should_have = {each for each, _ in present}, {each for each, _ in expected}
    for each in sorted(differing):
        yield found(
            "missing_entry" if each not in has else "stale_entry" if each in should_have else "surplus_entry", each
        )


def _is_in_log(connection: sa.Connection, position: Position) -> bool:
    return position in changes_from(connection, position[0])[:1]
