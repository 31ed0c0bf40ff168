"""`Atlas.remove` and `Atlas.removals`: taking an image or a place out, and keeping it out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from os.path import lexists
from typing import Any

import sqlalchemy as sa

from umlatlas import layout
from umlatlas.catalog.database import in_batches, upsert
from umlatlas.catalog.diagrams import no_such_image
from umlatlas.catalog.erasing import erase_removed_entries, erase_sightings
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.removals import address_key, enclosing_keys, note_removed
from umlatlas.catalog.tables import Row, images, now, places, removals, repositories, sightings, sources, stamp
from umlatlas.crawler.sources import WHOLE, parse_source
from umlatlas.errors import NotFound, UsageError
from umlatlas.imaging.formats import printable
from umlatlas.records import Removal, Removed, is_an_id
from umlatlas.settings import Settings, cache_folder

_BAR = upsert(removals, ("key",))
_HOST = re.compile(r"([a-z0-9-]+\.)+[a-z0-9-]+(:\d+)?(/.*)?", re.IGNORECASE)


class Removals:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings, self._catalog = settings, catalog

    def add(self, target: str, reason: str, dry_run: bool) -> Removed:
        """It is barred first, so that after a kill `check` can tell why files are missing."""
        with self._writing(dry_run) as connection:
            if is_an_id(target):
                key, barred, source_ids, sighting_ids = _of_image(connection, target.lower())
            else:
                key = self._key_of(target)
                barred, source_ids, sighting_ids = _of_place(connection, key)
            for numbers in in_batches(sighting_ids):
                note_removed(connection, sa.select(sightings.c.source_id).where(sightings.c.id.in_(numbers)))
            about = {"removed_as": key, "reason": printable(reason), "removed": now()}
            connection.execute(_BAR, [{"key": each, "git_blob": blob, **about} for each, blob in barred.items()])
        with self._writing(dry_run) as connection:
            erased, labels = erase_sightings(connection, sighting_ids)
            erase_removed_entries(connection)
            if not dry_run:
                self._delete_files(erased)  # before the commit, so that after a kill the same call finds the rest
        return Removed(key, len(erased), len(sighting_ids), labels, len(source_ids))

    @contextmanager
    def _writing(self, dry_run: bool) -> Iterator[sa.Connection]:
        with self._catalog.writing() as connection:
            yield connection
            if dry_run:
                connection.rollback()

    def all(self) -> list[Removal]:
        with self._catalog.reading() as connection:
            named = sa.select(removals).where(removals.c.key == removals.c.removed_as).order_by(removals.c.removed)
            return [Removal(row.key, row.reason, stamp(row.removed)) for row in connection.execute(named)]

    def lift(self, target: str) -> Removal:
        """Let later crawls take it again. Its labels do not come back."""
        with self._catalog.writing() as connection:
            is_it: sa.ColumnElement[bool]
            if is_an_id(target):
                is_it = removals.c.git_blob.is_not(None) & removals.c.key.startswith(target.lower())
            else:
                is_it = removals.c.key.in_([target, self._key_of(target)])
            found = {row.removed_as: row for row in connection.execute(sa.select(removals).where(is_it))}
            if len(found) != 1:
                raise NotFound(f"{target} names {len(found) or 'no'} removals. `umlatlas remove --list` shows them.")
            key, row = found.popitem()
            connection.execute(sa.delete(removals).where(removals.c.removed_as == key))
            # An unchanged repository would otherwise not be read again.
            connection.execute(sa.update(sources).where(sources.c.has_removed).values(revision=None, has_removed=None))
        return Removal(key, row.reason, stamp(row.removed))

    def _key_of(self, target: str) -> str:
        source = parse_source(target, self._settings)
        if source.kind == "listing":
            kind, _, name = source.location.partition(":")
            if kind not in ("org", "user"):
                raise UsageError(
                    "A search cannot be removed. Name an image, a repository, org:NAME, a site or a folder."
                )
            return address_key(f"{self._settings.github_url}/{name}")
        if source.within != (WHOLE,):
            raise UsageError(
                f"That link is to a part of a repository. Give an image's id, or {source.location} for all."
            )
        if (
            source.kind == "folder"
            and not lexists(target)
            and _HOST.fullmatch(target)
            and not self._has_seen(source.location)
        ):
            return address_key(f"https://{target}")
        return address_key(printable(source.location))

    def _has_seen(self, path: str) -> bool:
        """A file that is gone from its folder may have a name like a host's."""
        with self._catalog.reading() as connection:
            return any(_under(connection, sightings.c.url, {path}, sightings.c.id))

    def _delete_files(self, erased: list[Row]) -> None:
        self._catalog.files.delete([self._catalog.files.path(row.id, row.format) for row in erased if row.format])
        for row in erased:
            thumbnails = (self._settings.data / layout.COPIES / row.id[:2]).glob(f"{row.id}-*")
            for copy in (*thumbnails, cache_folder("files") / f"{row.id}.{row.format}"):
                copy.unlink(missing_ok=True)


def _of_image(connection: sa.Connection, prefix: str) -> tuple[str, dict[str, str | None], list[int], list[int]]:
    """With all its copies. It may be a file that could not be read, and so has no group."""
    group = sa.func.coalesce(images.c.group_id, images.c.id)
    found = connection.scalars(
        sa.select(group).where(images.c.id.between(prefix, f"{prefix}g")).distinct().limit(2)
    ).all()
    if len(found) > 1:
        raise UsageError(f"Several images have an id that starts with {prefix}. Give more of it.")
    if not found:
        raise no_such_image(prefix)
    is_a_copy = (images.c.group_id == found[0]) | (images.c.id == found[0])
    copies: dict[str, str | None] = dict(
        connection.execute(sa.select(*images.c["id", "git_blob"]).where(is_a_copy)).all()
    )
    return found[0], copies, [], list(connection.scalars(sa.select(sightings.c.id).join(images).where(is_a_copy)))


def _of_place(connection: sa.Connection, key: str) -> tuple[dict[str, str | None], list[int], list[int]]:
    """Marks its sources as removed, and forgets what else is known of them."""
    if not key:
        raise UsageError("That would be every local file. Name a folder.")
    keys, successor = {key}, sources.alias()
    for source_id in in_batches(_under(connection, sources.c.location, keys, sources.c.id)):
        renamed = sa.select(successor.c.location).join(sources, sources.c.moved_to == successor.c.id)
        keys |= set(map(address_key, connection.scalars(renamed.where(sources.c.id.in_(source_id)))))
    source_ids = _under(connection, sources.c.location, keys, sources.c.id)
    sighting_ids = {
        each for link in sightings.c["url", "page_url"] for each in _under(connection, link, keys, sightings.c.id)
    }
    if key.startswith("/") and not (source_ids or sighting_ids or lexists(key)):
        raise NotFound(f"{key} is no id, address or folder that this atlas knows. `umlatlas sources` lists those.")
    forgotten = dict.fromkeys(("revision", "licence", "error", "notes"), sa.null())
    for numbers in in_batches(source_ids):
        sighting_ids.update(connection.scalars(sa.select(sightings.c.id).where(sightings.c.source_id.in_(numbers))))
        connection.execute(sa.update(sources).where(sources.c.id.in_(numbers)).values(state="removed", **forgotten))
    for column in (places.c.url, repositories.c.address):
        for addresses in in_batches(_under(connection, column, keys, column)):
            connection.execute(sa.delete(column.table).where(column.in_(addresses)))
    return dict.fromkeys(keys), source_ids, sorted(sighting_ids)


def _under(
    connection: sa.Connection, address: sa.ColumnElement[Any], keys: set[str], wanted: sa.ColumnElement[Any]
) -> list[Any]:
    """SQL narrows them down by a word that no spelling of the address changes."""
    words = (max(re.findall(r"[A-Za-z0-9]+", key.removeprefix("github.com/")), key=len, default="") for key in keys)
    near = sa.select(address, wanted).where(sa.or_(*(address.icontains(word) for word in words)))
    rows = connection.execute(near.execution_options(yield_per=5000))
    return [value for text, value in rows if not keys.isdisjoint(enclosing_keys(text))]
