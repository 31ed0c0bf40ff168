"""Reading groups back as whole records."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.files import FileStore
from umlatlas.catalog.groups import IS_KEPT
from umlatlas.catalog.models import SUMMARY, with_models
from umlatlas.catalog.sources import ABOUT, IS_PUBLIC, SIGHTING_LICENCE, WITH_REPOSITORY
from umlatlas.catalog.tables import fingerprints, groups, images, readings, sightings, sources, stamp
from umlatlas.errors import NotFound, UsageError
from umlatlas.records import Diagram, Sighting

_IDS: sa.BindParameter[Any] = sa.bindparam("ids", expanding=True)
_STARTING = (
    sa.select(images.c.group_id, images.c.error)
    .where(images.c.id.between(sa.bindparam("first"), sa.bindparam("last")))
    .distinct()
    .limit(2)
)
_DIAGRAMS = (
    sa.select(
        *groups.c["id", "type", "confidence", "reviewed", "kept"],
        *images.c["format", "width", "height", "model", "probabilities", "stored"],
        fingerprints.c.phash,
        readings.c.text,
        SUMMARY,
    )
    .select_from(with_models(groups.join(images).outerjoin(fingerprints).outerjoin(readings)))
    .where(groups.c.id.in_(_IDS))
)
_SEEN = sightings.join(sources).outerjoin(*WITH_REPOSITORY)
_TIMES_SEEN = sa.select(sa.func.count()).where(sightings.c.image_id == images.c.id).correlate(images)
_COPIES = sa.select(images.c.group_id, images.c.id).where(images.c.group_id.in_(_IDS))
_SIGHTINGS = (
    sa.select(
        images.c.group_id,
        sightings.c.image_id,
        sources.c.location,
        *sightings.c["path", "url", "page_url", "commit", "page", "words", "first_seen", "last_seen"],
        sightings.c.gone.is_not(None),
        SIGHTING_LICENCE,
        *ABOUT,
        IS_PUBLIC,
    )
    .select_from(_SEEN.join(images))
    .where(images.c.group_id.in_(_IDS))
    .order_by(sightings.c.gone.is_not(None), images.c.id != images.c.group_id, sources.c.location, sightings.c.path)
)
_FOR_THE_OWNER = _COPIES.add_columns(_TIMES_SEEN.scalar_subquery()), _SIGHTINGS
_FOR_THE_PUBLIC = (
    _COPIES.add_columns(_TIMES_SEEN.select_from(_SEEN).where(IS_PUBLIC).scalar_subquery()),
    _SIGHTINGS.where(IS_PUBLIC),
)


def group_id_of(connection: sa.Connection, typed_id: str) -> str:
    """The group of the image whose id is, or starts with, `typed_id`."""
    prefix = typed_id.strip().lower()
    if not re.fullmatch("[0-9a-f]{4,64}", prefix):
        raise UsageError(f"{typed_id!r} is not an id. Give at least its first four hex digits, as `search` shows them.")
    found = connection.execute(_STARTING, {"first": prefix, "last": f"{prefix}g"}).all()
    if len(found) > 1:
        raise UsageError(f"Several images have an id that starts with {prefix}. Give more of it.")
    if not found:
        raise no_such_image(prefix)
    if found[0].error:
        raise NotFound(f"{prefix} is a file that could not be read: {found[0].error}. `umlatlas remove` deletes it.")
    return str(found[0].group_id)


def no_such_image(typed_id: str) -> NotFound:
    return NotFound(f"No image in this atlas has the id {typed_id}. `umlatlas search` shows the ids.")


def load_diagram(
    connection: sa.Connection, files: FileStore, typed_id: str, public: bool, most_sightings: int | None = None
) -> Diagram:
    """The public cannot tell a private file from one that the atlas does not have."""
    try:
        found = load_diagrams(connection, files, [group_id_of(connection, typed_id)], public, most_sightings)
    except NotFound:
        if not public:
            raise
        found = []
    if not found or (
        public and not any(each.startswith(typed_id.strip().lower()) for each in (found[0].id, *found[0].copies))
    ):
        raise no_such_image(typed_id)
    return found[0]


def load_diagrams(
    connection: sa.Connection,
    files: FileStore,
    group_ids: Sequence[str],
    public: bool = False,
    most_sightings: int | None = None,
) -> list[Diagram]:
    """In the order given, less any that are no longer groups.

    The public sees only public sightings, and only kept diagrams whose shown copy has one.
    """
    of_copies, of_sightings = _FOR_THE_PUBLIC if public else _FOR_THE_OWNER
    copies: dict[str, Counter[str]] = defaultdict(Counter)
    for group_id, image_id, number in connection.execute(of_copies, {"ids": list(group_ids)}).all():
        if number:
            copies[group_id][image_id] = number
    too_many = {each for each in copies if most_sightings is not None and copies[each].total() > most_sightings}
    rows = list(connection.execute(of_sightings, {"ids": list(copies.keys() - too_many)}).all())
    for group_id in too_many:
        rows += connection.execute(of_sightings.limit(most_sightings), {"ids": [group_id]})
    seen = defaultdict(list)
    for group_id, *columns in rows:
        seen[group_id].append(_sighting(*columns))
    diagrams = {}
    for row in connection.execute(_DIAGRAMS, {"ids": list(group_ids)}).all():
        if not public or (row.kept and row.id in copies[row.id]):
            fields = row._asdict()
            diagrams[row.id] = Diagram(
                file=files.path(row.id, row.format) if fields.pop("stored") and not public else None,
                copies=sorted(copies[row.id].keys() - {row.id}),
                sighting_count=copies[row.id].total(),
                sightings=seen[row.id],
                **fields,
            )
    return [diagrams[group_id] for group_id in group_ids if group_id in diagrams]


def _sighting(*columns: Any) -> Sighting:
    *place, first_seen, last_seen, gone, licence, stars, language, topics, fork, private, public = columns
    about = licence, stars, language, topics or [], fork, private, public
    fields: tuple[Any, ...] = *place, stamp(first_seen), stamp(last_seen), gone, *about
    return Sighting(*fields)


def kept_ids(connection: sa.Connection, after: str, limit: int) -> list[str]:
    kept = sa.select(groups.c.id).where(IS_KEPT, groups.c.id > after)
    return list(connection.scalars(kept.order_by(groups.c.id).limit(limit)))


def stored_diagrams(
    connection: sa.Connection, files: FileStore, reviewed: bool, limit: int | None = None
) -> Iterator[Diagram]:
    """In order of id, so the first few are a random sample."""
    ids = sa.select(groups.c.id).join(images).where(groups.c.reviewed == reviewed, images.c.stored)
    for batch in connection.scalars(ids.order_by(groups.c.id).limit(limit)).partitions(500):
        yield from load_diagrams(connection, files, batch)
