"""Checking derived rows against what they derive from. Each check sees one snapshot, so a crawl cannot confuse it."""

from collections.abc import Iterator

import numpy as np
import sqlalchemy as sa

from umlatlas.catalog.database import in_batches
from umlatlas.catalog.fingerprints import Fingerprint, aspect_of, fingerprint_row
from umlatlas.catalog.groups import work_out_groups
from umlatlas.catalog.tables import Row, fingerprints, groups, images, kinships, matches, readings, sightings, vectors
from umlatlas.classifier import descriptor_format
from umlatlas.families.kinship import likeness, pieces_of
from umlatlas.records import Finding
from umlatlas.upkeep.findings import found
from umlatlas.upkeep.ranges import starts_with

_ROUNDING = 0.001


def _has(table: sa.Table) -> sa.Exists:
    return sa.exists().where(table.c.image_id == images.c.id)


_REVERSE = matches.alias()
_IS_MUTUAL = sa.exists().where(_REVERSE.c.image_id == matches.c.other_id, _REVERSE.c.other_id == matches.c.image_id)
IS_ONE_SIDED = ~_IS_MUTUAL.correlate(matches)
_IS_GROUP = sa.exists().where(groups.c.id == images.c.id)
_IS_CURRENT = vectors.c.version == descriptor_format.VERSION
_MAY_BE_ICON = (images.c.type == "graphic") & (images.c.confidence == 1)
_WRONG_WHEN = {
    "unseen_image": ~_has(sightings),
    "one_sided_match": _has(matches).where(IS_ONE_SIDED),
    "wrong_group": images.c.type.is_(None) & (images.c.group_id.is_not(None) | _IS_GROUP),
    "missing_fingerprint": images.c.stored & ~_MAY_BE_ICON & ~_has(fingerprints),
    "missing_reading": _IS_GROUP.where(groups.c.kept) & ~_has(readings),
    "wrong_vector": _has(vectors).where(_IS_CURRENT, sa.func.length(vectors.c.vector) != descriptor_format.DIMENSIONS),
}
_LINKED_BY = (
    sa.select(readings.c.image_id, readings.c.text, vectors.c.vector, fingerprints.c.phash)
    .join(vectors, vectors.c.image_id == readings.c.image_id)
    .join(fingerprints, fingerprints.c.image_id == readings.c.image_id)
    .where(readings.c.related, _IS_CURRENT, sa.func.length(vectors.c.vector) == descriptor_format.DIMENSIONS)
)


def check_rows(connection: sa.Connection, prefix: str) -> Iterator[Finding]:
    in_part = sa.select(images.c.id).where(starts_with(images.c.id, prefix)).order_by(images.c.id)
    for kind, is_wrong in _WRONG_WHEN.items():
        yield from (found(kind, each) for each in connection.scalars(in_part.where(is_wrong)).all())
    for ids in in_batches(connection.scalars(in_part.where(images.c.type.is_not(None))).all()):
        yield from (found("wrong_group", each) for each in sorted(_misgrouped(connection, ids)))
    yield from (found("wrong_fingerprint", each) for each in _misfiled(connection, prefix))
    links = connection.execute(sa.select(kinships).where(starts_with(kinships.c.image_id, prefix))).all()
    unfounded = {each for batch in in_batches(links) for each in _unfounded(connection, batch)}
    yield from (found("wrong_kinship", each) for each in sorted(unfounded))


def _misgrouped(connection: sa.Connection, ids: list[str]) -> set[str]:
    stored = {row.id: row._asdict() for row in connection.execute(sa.select(groups).where(groups.c.id.in_(ids)))}
    return set(ids) & {
        each.id
        for row, members in work_out_groups(connection, ids)
        for each in members
        if each.group_id != row["id"] or stored.get(each.id) != (row if each.id == row["id"] else None)
    }


def _misfiled(connection: sa.Connection, prefix: str) -> Iterator[str]:
    filed = [column for column in fingerprints.c if column is not fingerprints.c.miniature]
    query = sa.select(*filed, *images.c["width", "height"]).join(images)
    for row in connection.execute(query.where(starts_with(fingerprints.c.image_id, prefix))).all():
        expected = fingerprint_row(row.image_id, Fingerprint(int(row.phash, 16), aspect_of(row.width, row.height), b""))
        is_off = abs(expected.pop("aspect") - row.aspect) > _ROUNDING  # logarithms differ between machines
        if is_off or any(expected.get(name, value) != value for name, value in row._asdict().items()):
            yield row.image_id


def _unfounded(connection: sa.Connection, links: list[Row]) -> Iterator[str]:
    """Of the links whose ends are both up to date. Looking for links that are missing would be linking afresh."""
    ids = {each for link in links for each in (link.image_id, link.other_id)}
    ends = {row.image_id: row for row in connection.execute(_LINKED_BY.where(readings.c.image_id.in_(ids)))}
    for link in links:
        if (own := ends.get(link.image_id)) and (other := ends.get(link.other_id)):
            first, second = (np.frombuffer(each.vector, np.int8).astype(np.float32) for each in (own, other))
            cosine = float(first @ second / np.sqrt((first @ first) * (second @ second)))
            bits = (int(own.phash, 16) ^ int(other.phash, 16)).bit_count()
            alike = likeness(cosine + _ROUNDING, bits, pieces_of(own.text), pieces_of(other.text))
            if alike is None or abs(alike - link.likeness) > 2 * _ROUNDING:
                yield link.image_id
