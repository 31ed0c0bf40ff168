"""Finding images with a similar perceptual hash through an index.

The 64 bits are dealt into three bands. Two hashes within 5 bits differ by at most one bit in some band, so 67
look-ups find them all, and most of those within 8. The aspect ratio in each index thins out crowded bands.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from umlatlas.catalog.database import upsert
from umlatlas.catalog.groups import regroup
from umlatlas.catalog.tables import Row, fingerprints, images, matches, sightings, tasks, uncompared

_BANDS = 3
_MOST_BITS_APART = 8
_MOST_CANDIDATES = 200
_ASPECT_TOLERANCE = 0.03

_RECORD, _QUEUE, _MATCH = (
    upsert(table, tuple(table.primary_key.c.keys())).execution_options(preserve_rowcount=True)
    for table in (fingerprints, uncompared, matches)
)
_SIMILAR = sa.union_all(
    *(
        sa.select(fingerprints.c.image_id, fingerprints.c.phash).where(
            fingerprints.c[f"band_{band}"].in_([sa.bindparam(f"probe_{band}_{flip}") for flip in range(23)]),
            fingerprints.c.aspect.between(sa.bindparam("narrowest"), sa.bindparam("widest")),
        )
        for band in range(_BANDS)
    )
)
_WITH_IMAGE = sa.select(fingerprints, *images.c["format", "width", "height", "stored"]).join(images)
_ONE = _WITH_IMAGE.where(fingerprints.c.image_id == sa.bindparam("id"))
_SEVERAL = _WITH_IMAGE.where(fingerprints.c.image_id.in_(sa.bindparam("ids", expanding=True)))
_UNMATCH = sa.delete(matches).where(
    matches.c.image_id == sa.bindparam("image_id"), matches.c.other_id == sa.bindparam("other_id")
)
_COMPARED = sa.delete(uncompared).where(uncompared.c.image_id == sa.bindparam("id"))


@dataclass(frozen=True)
class Fingerprint:
    phash: int
    aspect: float
    miniature: bytes


def aspect_of(width: int, height: int) -> float:
    return math.log(width / height)


def record_fingerprint(connection: sa.Connection, image_id: str, fingerprint: Fingerprint) -> bool:
    """Returns whether it resembles others. It then stays queued, crash or not, until it is compared with them."""
    bands = {f"band_{band}": value for band, value in enumerate(_bands(fingerprint.phash))}
    row = {**vars(fingerprint), **bands, "image_id": image_id, "phash": f"{fingerprint.phash:016x}"}
    connection.execute(_RECORD, row)
    if resembles := bool(_similar_ids(connection, image_id, fingerprint.phash, fingerprint.aspect)):
        connection.execute(_QUEUE, {"image_id": image_id})
    return resembles


def uncompared_ids(connection: sa.Connection, crawl_id: int | None = None) -> set[str]:
    """All, or those in one crawl's sources."""
    is_in_crawl = sa.exists().where(
        sightings.c.image_id == uncompared.c.image_id,
        tasks.c.source_id == sightings.c.source_id,
        tasks.c.crawl_id == crawl_id,
    )
    return set(connection.scalars(sa.select(uncompared.c.image_id).where(is_in_crawl if crawl_id else sa.true())))


def with_candidates(connection: sa.Connection, image_id: str) -> list[Row]:
    """The image itself, then those that may be its duplicates."""
    own = connection.execute(_ONE, {"id": image_id}).one()
    similar = _similar_ids(connection, image_id, int(own.phash, 16), own.aspect)
    return [own, *connection.execute(_SEVERAL, {"ids": similar})]


def record_comparisons(connection: sa.Connection, image_id: str, is_same: Mapping[str, bool]) -> None:
    changed = []
    for other_id, same in is_same.items():
        both_ways = [{"image_id": image_id, "other_id": other_id}, {"image_id": other_id, "other_id": image_id}]
        if connection.execute(_MATCH if same else _UNMATCH, both_ways).rowcount:
            changed.append(other_id)
    if changed:
        regroup(connection, [image_id, *changed])
    connection.execute(_COMPARED, {"id": image_id})


def _bands(phash: int) -> list[int]:
    bits = f"{phash:064b}"
    return [int(bits[band::_BANDS], 2) for band in range(_BANDS)]


def _similar_ids(connection: sa.Connection, image_id: str, phash: int, aspect: float) -> list[str]:
    probes: dict[str, float] = {"narrowest": aspect - _ASPECT_TOLERANCE, "widest": aspect + _ASPECT_TOLERANCE}
    for band, value in enumerate(_bands(phash)):
        probes |= {f"probe_{band}_{flip}": value ^ (1 << flip >> 1) for flip in range(23)}
    apart = {other: (phash ^ int(hexed, 16)).bit_count() for other, hexed in connection.execute(_SIMILAR, probes)}
    near = sorted((bits, other) for other, bits in apart.items() if bits <= _MOST_BITS_APART and other != image_id)
    return [other for _, other in near[:_MOST_CANDIDATES]]
