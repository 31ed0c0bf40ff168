"""Checks of the catalog as a whole: its pages, tables and references, and the work that it says is owed."""

from collections.abc import Iterator

import sqlalchemy as sa

from umlatlas.catalog import tables
from umlatlas.catalog.damage import damage_behind, flaws_in
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import groups, metadata, readings, tasks, uncompared, vectors
from umlatlas.classifier import descriptor_format
from umlatlas.errors import AtlasError
from umlatlas.pipelines.read import backlog_of
from umlatlas.records import Finding
from umlatlas.upkeep.findings import found

_DERIVED = (
    *(tables.fingerprints, tables.uncompared, tables.matches, tables.groups, tables.kinships),
    *(tables.readings, tables.vectors, tables.models, tables.lost),
)


def check_structure(catalog: Catalog) -> list[Finding]:
    try:
        with catalog.reading() as connection:
            flaws = flaws_in(connection) if connection.dialect.name == "sqlite" else []
            lacking = [] if catalog.is_outdated else _missing_columns(connection)
            if worst := lacking + [flaw for flaw in flaws if " index " not in flaw]:
                return [found("damaged_catalog", catalog.name, detail=worst[0])]
            flaws += [] if catalog.is_outdated else [f"no index {each.name}" for each in _missing_lookups(connection)]
    except AtlasError as error:
        if not (cause := damage_behind(error)):
            raise
        return [found("damaged_catalog", catalog.name, detail=cause)]
    return [found("damaged_lookup", catalog.name, detail=flaws[0])] if flaws else []


def remake_lookups(connection: sa.Connection) -> None:
    for index in _missing_lookups(connection):
        index.create(connection)
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("REINDEX")


def _missing_columns(connection: sa.Connection) -> list[str]:
    columns = sa.inspect(connection).get_multi_columns()
    present = {f"{table}.{column['name']}" for (_, table), own in columns.items() for column in own}
    return [f"no column {each}" for table in metadata.sorted_tables for each in table.c if str(each) not in present]


def _missing_lookups(connection: sa.Connection) -> list[sa.Index]:
    present = {index["name"] for own in sa.inspect(connection).get_multi_indexes().values() for index in own}
    return [index for table in metadata.sorted_tables for index in table.indexes if index.name not in present]


def check_references(connection: sa.Connection) -> Iterator[Finding]:
    for column, dangles in _references():
        if number := _count(connection, column.table, dangles):
            yield found("dangling_rows" if column.table in _DERIVED else "lost_rows", str(column), count=number)


def delete_dangling_rows(connection: sa.Connection) -> None:
    for column, dangles in _references():
        if column.table in _DERIVED:
            connection.execute(sa.delete(column.table).where(dangles))


def _references() -> Iterator[tuple[sa.Column[object], sa.ColumnElement[bool]]]:
    for table in metadata.sorted_tables:
        for column in table.c:
            for key in column.foreign_keys:
                yield column, column.is_not(None) & ~sa.exists().where(key.column == column)


def owed_work(connection: sa.Connection) -> list[Finding]:
    is_described = sa.exists().where(vectors.c.image_id == groups.c.id, vectors.c.version == descriptor_format.VERSION)
    is_unrelated = sa.exists().where(readings.c.image_id == groups.c.id, readings.c.related.is_(None))
    goes_on = sa.exists().where(tables.crawls.c.id == tasks.c.crawl_id, tables.crawls.c.fingerprint.is_not(None))
    numbers = {
        "unfinished_crawls": _count(connection, tasks, tasks.c.state.in_(("waiting", "working")) & goes_on),
        "uncompared": _count(connection, uncompared, sa.true()),
        "unread": backlog_of().size(connection),
        "undescribed": _count(connection, groups, groups.c.kept & ~is_described),
        "unrelated": _count(connection, groups, groups.c.kept & is_unrelated),
    }
    return [found(kind, count=number) for kind, number in numbers.items() if number]


def _count(connection: sa.Connection, table: sa.Table, condition: sa.ColumnElement[bool]) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(table).where(condition)).scalar_one()
