"""Reading groups back as whole records."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from umlatlas.catalog.files import FileStore
from umlatlas.catalog.sources import ABOUT, LICENCE, WITH_REPOSITORY
from umlatlas.catalog.tables import fingerprints, groups, images, sightings, sources, stamp
from umlatlas.errors import AtlasError, UsageError
from umlatlas.records import Diagram, Sighting

_SIGHTINGS = (
    sa.select(
        images.c.group_id,
        sightings.c.image_id,
        sources.c.location.label("source"),
        *sightings.c["path", "url", "page_url", "commit", "page", "words", "first_seen", "last_seen"],
        sightings.c.gone.is_not(None).label("gone"),
        # A repository's licence does not cover a picture that its Markdown shows from elsewhere.
        sa.case((sightings.c.page_url.is_(None), LICENCE)).label("licence"),
        *ABOUT,
    )
    .select_from(images.join(sightings).join(sources).outerjoin(*WITH_REPOSITORY))
    .where(images.c.group_id.in_(sa.bindparam("ids", expanding=True)))
    .order_by(sightings.c.gone.is_not(None), images.c.id != images.c.group_id, sources.c.location, sightings.c.path)
)


def group_id_of(connection: sa.Connection, typed_id: str) -> str:
    """The group of the image whose id is, or starts with, `typed_id`."""
    prefix = typed_id.strip().lower()
    if not re.fullmatch("[0-9a-f]{4,64}", prefix):
        raise UsageError(f"{typed_id!r} is not an id. Give at least its first four hex digits, as `search` shows them.")
    starting = sa.select(images.c.group_id, images.c.error).where(images.c.id.between(prefix, prefix + "g"))
    found = connection.execute(starting.distinct().limit(2)).all()
    if len(found) > 1:
        raise UsageError(f"Several images have an id that starts with {prefix}. Give more of it.")
    if not found:
        raise AtlasError(f"No image in this atlas has the id {prefix}.")
    if found[0].error:
        raise AtlasError(f"{prefix} is a file that could not be read: {found[0].error}.")
    return str(found[0].group_id)


def load_diagrams(connection: sa.Connection, files: FileStore, group_ids: Sequence[str]) -> list[Diagram]:
    """In the order given, less any that are no longer groups."""
    seen = _sightings(connection, group_ids)
    details = images.c["format", "width", "height", "model", "probabilities", "stored"]
    query = sa.select(groups, *details, fingerprints.c.phash).select_from(groups.join(images).outerjoin(fingerprints))
    diagrams = {}
    for row in connection.execute(query.where(groups.c.id.in_(group_ids))):
        fields = row._asdict()
        file = files.path(row.id, row.format) if fields.pop("stored") else None
        copies = sorted({sighting.image_id for sighting in seen[row.id]} - {row.id})
        diagrams[row.id] = Diagram(**fields, file=file, copies=copies, sightings=seen[row.id])
    return [diagrams[group_id] for group_id in group_ids if group_id in diagrams]


def stored_diagrams(
    connection: sa.Connection, files: FileStore, reviewed: bool, limit: int | None = None
) -> Iterator[Diagram]:
    """In order of id, so the first few are a random sample."""
    ids = sa.select(groups.c.id).join(images).where(groups.c.reviewed == reviewed, images.c.stored)
    for batch in connection.scalars(ids.order_by(groups.c.id).limit(limit)).partitions(500):
        yield from load_diagrams(connection, files, batch)


def _sightings(connection: sa.Connection, group_ids: Sequence[str]) -> dict[str, list[Sighting]]:
    seen: dict[str, list[Sighting]] = defaultdict(list)
    for row in connection.execute(_SIGHTINGS, {"ids": list(group_ids)}):
        fields = row._asdict()
        fields |= {name: stamp(fields[name]) for name in ("first_seen", "last_seen")}
        fields["topics"] = row.topics or []
        seen[fields.pop("group_id")].append(Sighting(**fields))
    return seen
