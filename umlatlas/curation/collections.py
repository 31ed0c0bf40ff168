"""`Atlas.collections`: saved searches, with single diagrams added or excluded."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Unpack

import sqlalchemy as sa

from umlatlas.catalog.database import in_batches, upsert
from umlatlas.catalog.diagrams import group_id_of, load_diagrams
from umlatlas.catalog.groups import IS_KEPT
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import Row, collections, groups, images, members, now, stamp
from umlatlas.curation.names import checked_name
from umlatlas.curation.searches import Search, Searcher
from umlatlas.errors import NotFound, UsageError
from umlatlas.indexer.filters import Filters
from umlatlas.indexer.finder import MOST_SIGHTINGS
from umlatlas.records import Diagram, SavedCollection, StrPath

_SAVE = upsert(collections, ("name",))
_PLACE = upsert(members, ("collection", "image_id"), keeping=("entry",))
_WITH_GROUP = members.join(images, images.c.id == members.c.image_id).join(groups, groups.c.id == images.c.group_id)


class Collections:
    def __init__(self, catalog: Catalog, searcher: Searcher) -> None:
        self._catalog, self._searcher = catalog, searcher

    def save(
        self,
        name: str,
        text: str = "",
        *,
        like: StrPath | bytes | None = None,
        replace: bool = False,
        **filters: Unpack[Filters],
    ) -> SavedCollection:
        """The search stays live: what a later crawl finds for it belongs too. `replace` keeps the single diagrams."""
        name, search = checked_name(name), self._searcher.search_for(text, like, filters).anchored()
        with self._catalog.writing() as connection:
            if (before := _row(connection, name)) and (before.manifest or not replace):
                remedy = "" if before.manifest else ", or replace it"
                raise UsageError(f"There is a collection called {name} already. Choose another name{remedy}.")
            connection.execute(_SAVE, {"name": name, "search": asdict(search), "manifest": None, "saved": now()})
        return self.get(name)

    def add(self, name: str, *ids: str) -> SavedCollection:
        """Starts a collection of that name if there is none."""
        name = checked_name(name)
        with self._catalog.writing() as connection:
            if not _row(connection, name):
                connection.execute(_SAVE, {"name": name, "search": None, "manifest": None, "saved": now()})
            _place(connection, named(connection, name), ids, included=True)
        return self.get(name)

    def exclude(self, name: str, *ids: str) -> SavedCollection:
        with self._catalog.writing() as connection:
            _place(connection, named(connection, name), ids, included=False)
        return self.get(name)

    def delete(self, name: str) -> None:
        """Its diagrams stay in the atlas."""
        with self._catalog.writing() as connection:
            connection.execute(sa.delete(members).where(members.c.collection == named(connection, name).name))
            connection.execute(sa.delete(collections).where(collections.c.name == name))

    def all(self) -> list[SavedCollection]:
        with self._catalog.reading() as connection:
            rows = sorted(connection.execute(sa.select(collections)), key=lambda row: row.name.casefold())
            return [_described(connection, row) for row in rows]

    def get(self, name: str) -> SavedCollection:
        with self._catalog.reading() as connection:
            return _described(connection, named(connection, name))

    def ids(self, name: str) -> Iterator[str]:
        """The diagrams that were added, then those that its search finds."""
        with self._catalog.reading() as connection:
            saved, placed = named(connection, name).search, placed_in(connection, name)
        yield from (group_id for group_id, included in placed.items() if included)
        if saved is not None:
            yield from (each for each in self._searcher.ids(Search(**saved)) if each not in placed)

    def size(self, name: str) -> int:
        with self._catalog.reading() as connection:
            saved, placed = named(connection, name).search, placed_in(connection, name)
        if saved is None:
            return sum(placed.values())
        # An index cannot be asked whether it finds certain ids.
        return sum(1 for _ in self.ids(name)) if placed else self._searcher.count(Search(**saved))

    def diagrams(self, name: str, limit: int | None = None, offset: int = 0) -> Iterator[Diagram]:
        return self._loaded(islice(self.ids(name), offset, None if limit is None else offset + limit))

    def excluded(self, name: str, limit: int | None = None) -> Iterator[Diagram]:
        with self._catalog.reading() as connection:
            placed = placed_in(connection, named(connection, name).name)
        return self._loaded(islice((group_id for group_id, included in placed.items() if not included), limit))

    def _loaded(self, ids: Iterator[str]) -> Iterator[Diagram]:
        for batch in in_batches(ids):
            with self._catalog.reading() as connection:
                diagrams = load_diagrams(connection, self._catalog.files, batch, most_sightings=MOST_SIGHTINGS)
            yield from diagrams


def named(connection: sa.Connection, name: str) -> Row:
    if row := _row(connection, name):
        return row
    names = ", ".join(sorted(connection.scalars(sa.select(collections.c.name))))
    others = f"The collections are: {names}" if names else "`umlatlas collection save` makes one"
    raise NotFound(f"There is no collection called {name}. {others}.")


def _row(connection: sa.Connection, name: str) -> Row | None:
    return connection.execute(sa.select(collections).where(collections.c.name == name.replace("\0", ""))).first()


def _place(connection: sa.Connection, collection: Row, ids: tuple[str, ...], included: bool) -> None:
    """A member follows its picture, whichever copy comes to be shown."""
    for group_id in (group_id_of(connection, each) for each in ids):
        copies = sa.select(images.c.id).where(images.c.group_id == group_id)
        is_member = (members.c.collection == collection.name) & members.c.image_id.in_(copies)
        if included and not connection.scalar(sa.select(groups.c.kept).where(groups.c.id == group_id)):
            raise UsageError(f"{group_id[:12]} is a reject. Give it a kept type with `umlatlas label` first.")
        if connection.scalars(
            sa.update(members).where(is_member).values(included=included).returning(members.c.image_id)
        ).all():
            continue
        if collection.manifest:
            raise UsageError(
                f"The manifest of {collection.name} does not list {group_id[:12]}. Use another collection."
            )
        connection.execute(_PLACE, {"collection": collection.name, "image_id": group_id, "included": included})


def placed_in(connection: sa.Connection, name: str) -> dict[str, bool]:
    """By group. Where two members have turned out to be one picture, an exclusion wins."""
    query = sa.select(groups.c.id, members.c.included).select_from(_WITH_GROUP)
    query = query.where(members.c.collection == name, IS_KEPT).order_by(members.c.included.desc(), groups.c.id)
    return dict(connection.execute(query).all())


def _described(connection: sa.Connection, row: Row) -> SavedCollection:
    placed, search = placed_in(connection, row.name), None if row.search is None else Search(**row.search).typed()
    added = sum(placed.values())
    return SavedCollection(row.name, search, row.manifest, added, len(placed) - added, stamp(row.saved))
