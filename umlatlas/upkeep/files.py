"""Checking the stored files against the catalog."""

import hashlib
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa

from umlatlas import layout
from umlatlas.catalog.files import read_stored
from umlatlas.catalog.lost import IS_LOST
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.removals import is_removed
from umlatlas.catalog.tables import Row, images, sightings, sources
from umlatlas.crawler.sources import WHOLE
from umlatlas.records import Finding
from umlatlas.upkeep.findings import found
from umlatlas.upkeep.ranges import prefixes_of, starts_with

FOLDERS = prefixes_of(2)
STORED_NAME = re.compile(r"([0-9a-f]{64})\.[a-z]+")
_STAGING = re.compile(r"\.crawl-\d+")

_SEEN = (
    sa.select(
        *sightings.c["url", "page_url", "gone"], *sources.c["location", "kind", "named"], IS_LOST.label("is_lost")
    )
    .select_from(images.outerjoin(sightings).outerjoin(sources))
    .where(images.c.id == sa.bindparam("id"), images.c.stored)
    .order_by(sightings.c.gone.is_not(None), sightings.c.last_seen.desc())
)


def check_store(catalog: Catalog, data: Path) -> Iterator[Finding]:
    """What lies beside the folders of images."""
    with catalog.reading() as connection:
        should_have_files = connection.scalar(sa.select(sa.exists().where(images.c.stored)))
    names, root = catalog.files.names(), catalog.files.root
    if should_have_files and not names:
        yield found("no_files", root)
    for name in sorted(set(names) - set(FOLDERS)):
        if not _STAGING.fullmatch(name):
            yield found("foreign_file", f"{root}/{name}")
        elif catalog.files.names(name):
            yield found("temporary", f"{root}/{name}")
    for left in sorted((*data.glob(f"{layout.SCRATCH}/*"), *data.glob(layout.NEW_INDEX))):
        is_locked = left.name == layout.NEW_INDEX or _STAGING.fullmatch(f".{left.name}")
        yield found("temporary" if is_locked else "unheld_temporary", str(left))


def check_files(catalog: Catalog, prefix: str) -> Iterator[Finding]:
    files = catalog.files
    folders = [prefix] if prefix in FOLDERS else [each for each in files.names() if each in FOLDERS]
    # Listed before the rows are read: a crawl stores a file first, and its row has come by then.
    others = {
        f"{files.root}/{each}/{name}" for each in folders if each.startswith(prefix) for name in files.names(each)
    }
    stored = sa.select(*images.c["id", "format"], IS_LOST.label("is_lost")).where(
        starts_with(images.c.id, prefix), images.c.stored
    )
    with catalog.reading() as connection:
        rows = connection.execute(stored.order_by(images.c.id)).all()
    for row in rows:
        others.discard(path := files.path(row.id, row.format))
        if isinstance(flaw := read_checked(path, row.id), OSError):
            yield from _loss_of(catalog, row.id, path, flaw)
        elif row.is_lost:
            yield found("returned_file", row.id)
    for path in sorted(others):
        yield _stray(catalog, path)


def read_checked(path: str, image_id: str) -> bytes | OSError:
    """The error has no `strerror` if the file could be read, but is not that image."""
    try:
        data = read_stored(path)
    except OSError as error:
        return error
    return data if hashlib.sha256(data).hexdigest() == image_id else OSError()


def _loss_of(catalog: Catalog, image_id: str, path: str, flaw: OSError) -> Iterator[Finding]:
    """Nothing if the image has been removed since its row was read."""
    with catalog.reading() as connection:
        if not (seen := connection.execute(_SEEN, {"id": image_id}).all()):
            return
        is_going = all(is_removed(connection, (each.url, each.page_url, each.location), image_id) for each in seen)
    if is_going:
        yield found("unfinished_removal", image_id)
    else:
        kind = "lost_file" if isinstance(flaw, FileNotFoundError) else "corrupt_file"
        detail = f"{path} ({flaw.strerror})" if kind == "corrupt_file" and flaw.strerror else path
        yield found(kind, image_id, detail=detail, remedy=_way_back(image_id, seen[0]))


def _way_back(image_id: str, seen: Row) -> str:
    last_resort = f"`umlatlas remove {image_id[:12]}` gives it up."
    if not seen.url or (seen.gone and seen.kind != "git"):
        return f"Its source no longer has it. Copy the file there from a backup; or {last_resort}"
    repair = "" if seen.is_lost else "`umlatlas check --repair` and then "
    crawl = f"`umlatlas crawl {shlex.quote(_what_to_crawl(seen))}`"
    return f"Run {repair}{crawl}, or copy the file there from a backup; or {last_resort}"


def _what_to_crawl(seen: Row) -> str:
    """A repository's history has what its head has lost, and one crawled in part is not to be crawled whole."""
    if seen.kind == "git" and (seen.gone or WHOLE not in seen.named.get("within", ())):
        return str(seen.page_url or seen.url)
    looks_like_a_site = seen.kind == "git" and "://" in seen.location and not seen.named.get("file_pages")
    return f"git+{seen.location}" if looks_like_a_site else str(seen.location)


def _stray(catalog: Catalog, path: str) -> Finding:
    name = path.rpartition("/")[2]
    if not STORED_NAME.fullmatch(name) or path != catalog.files.path(*name.split(".")):
        return found("foreign_file", path)
    with catalog.reading() as connection:
        was_removed = is_removed(connection, (), name[:64])
    is_left = was_removed and name in catalog.files.names(name[:2])  # the removal may have come after the listing
    return found("removed_file" if is_left else "unrecorded_file", path)
