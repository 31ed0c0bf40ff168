"""Finding images with a similar perceptual hash through an index.

The 64 bits are dealt into three bands. Two hashes within 5 bits differ by at most one bit in some band, so 67
look-ups find them all, and most of those within 8. The aspect ratio in each index thins out crowded bands.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.counts import in_crawl
from umlatlas.catalog.database import upsert
from umlatlas.catalog.groups import lesser_copies, regroup
from umlatlas.catalog.tables import Row, fingerprints, images, matches, sightings, uncompared

_BANDS = 3
_MOST_BITS_APART = 8
_MOST_CANDIDATES = 200
_MOST_OF_A_GROUP = 8
"""A new copy is compared with the shown one and so many more, or the thousandth would cost a thousand comparisons."""
_ASPECT_TOLERANCE = 0.03

_RECORD, _QUEUE, _MATCH = (
    upsert(table, tuple(table.primary_key.c.keys())).execution_options(preserve_rowcount=True)
    for table in (fingerprints, uncompared, matches)
)
# SQLite has no XOR. Its CROSS JOIN fixes the order of the loops.
_SIMILAR = sa.text(
    f"WITH flips (flip) AS (VALUES {', '.join(f'({1 << bit >> 1})' for bit in range(23))}) "
    + " UNION ALL ".join(
        f"SELECT image_id, phash FROM flips CROSS JOIN fingerprints "
        f"WHERE band_{band} = (:band_{band} | flip) - (:band_{band} & flip) AND aspect BETWEEN :narrowest AND :widest"
        for band in range(_BANDS)
    )
)
_IDS: sa.BindParameter[Any] = sa.bindparam("ids", expanding=True)
_WITH_IMAGE = sa.select(fingerprints, *images.c["format", "width", "height", "stored"]).join(images)
_ONE = _WITH_IMAGE.where(fingerprints.c.image_id == sa.bindparam("id"))
_SEVERAL = _WITH_IMAGE.where(fingerprints.c.image_id.in_(_IDS))
_GROUP_IDS = sa.select(*images.c["id", "group_id"]).where(images.c.id.in_(_IDS))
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


def fingerprint_row(image_id: str, fingerprint: Fingerprint) -> dict[str, Any]:
    bits = f"{fingerprint.phash:064b}"
    bands = {f"band_{band}": int(bits[band::_BANDS], 2) for band in range(_BANDS)}
    return {**vars(fingerprint), **bands, "image_id": image_id, "phash": f"{fingerprint.phash:016x}"}


def record_fingerprints(connection: sa.Connection, new: Mapping[str, Fingerprint]) -> set[str]:
    """Returns those that resemble earlier ones. They stay queued, crash or not, until they are compared with them."""
    if not (rows := [fingerprint_row(*each) for each in new.items()]):
        return set()
    connection.execute(_RECORD, rows)
    resembling, later = set(), set(new)
    for row in rows:
        if not later.issuperset(similar_ids(connection, row)):
            resembling.add(row["image_id"])
        later.remove(row["image_id"])
    if resembling:
        connection.execute(_QUEUE, [{"image_id": each} for each in resembling])
    return resembling


def similar_ids(connection: sa.Connection, row: Mapping[Any, Any]) -> list[str]:
    """Nearest first, for a row of `fingerprints`."""
    phash, aspect = int(row["phash"], 16), row["aspect"]
    asked = {**row, "narrowest": aspect - _ASPECT_TOLERANCE, "widest": aspect + _ASPECT_TOLERANCE}
    apart = {
        ((phash ^ int(hexed, 16)).bit_count(), other) for other, hexed in connection.execute(_SIMILAR, asked).all()
    }
    return [other for bits, other in sorted(apart) if bits <= _MOST_BITS_APART and other != row["image_id"]]


def uncompared_ids(connection: sa.Connection, crawl_id: int | None = None) -> set[str]:
    """All, or those in one crawl's sources."""
    owed = sa.select(uncompared.c.image_id)
    if crawl_id:
        owed = owed.where(uncompared.c.image_id.in_(sa.select(sightings.c.image_id).where(in_crawl(crawl_id))))
    return set(connection.scalars(owed))


def with_candidates(connection: sa.Connection, image_id: str) -> list[Row]:
    """The image itself, then those that may be its duplicates."""
    own = connection.execute(_ONE, {"id": image_id}).one()
    similar, chosen, taken = similar_ids(connection, own._mapping), set(), Counter[str]()
    group_ids: dict[str, str] = dict(connection.execute(_GROUP_IDS, {"ids": similar[:_MOST_CANDIDATES]}).all())
    for other_id in similar[:_MOST_CANDIDATES]:
        if taken[group_id := group_ids[other_id]] < _MOST_OF_A_GROUP:
            taken[group_id] += 1
            chosen.add(other_id)
    chosen |= taken.keys() & similar
    return [own, *connection.execute(_SEVERAL, {"ids": list(chosen)})]


def record_comparisons(connection: sa.Connection, image_id: str, is_same: Mapping[str, bool]) -> None:
    """A better copy of a large group's best is a copy of all the rest too, with which it was not compared."""
    matching = [other_id for other_id, same in is_same.items() if same]
    for copies in lesser_copies(connection, image_id, matching) if matching else ():
        if len(copies) > _MOST_OF_A_GROUP:
            matching += (each for each in copies if each not in is_same)
    if matching and connection.execute(_MATCH, _both_ways(image_id, matching)).rowcount:
        regroup(connection, [image_id])
    different = [other_id for other_id, same in is_same.items() if not same]
    if different and connection.execute(_UNMATCH, _both_ways(image_id, different)).rowcount:
        regroup(connection, [image_id, *different])
    connection.execute(_COMPARED, {"id": image_id})


def _both_ways(image_id: str, others: list[str]) -> list[dict[str, str]]:
    return [{"image_id": a, "other_id": b} for other in others for a, b in ((image_id, other), (other, image_id))]
