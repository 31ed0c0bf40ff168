"""Finding each new diagram's kin. It trails a crawl, and is done again once the text is read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from umlatlas.catalog.database import upsert
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import Row, fingerprints, groups, kinships, readings, vectors
from umlatlas.classifier import descriptor_format
from umlatlas.families.buckets import MOST_PROPOSED, enter, keys_of
from umlatlas.families.kinship import LEAST_COSINE, likeness, pieces_of
from umlatlas.records import OnProgress, Progress

_AT_ONCE = 250

_IS_KEPT = sa.exists().where(groups.c.id == readings.c.image_id, groups.c.kept)
_IS_OWED = readings.c.related.is_(None) & _IS_KEPT
_HAS_VECTOR = (vectors.c.image_id == readings.c.image_id) & (vectors.c.version == descriptor_format.VERSION)
_DESCRIBED = (
    sa.select(*readings.c["image_id", "version", "text"], vectors.c.vector, fingerprints.c.phash)
    .join(vectors, _HAS_VECTOR)
    .outerjoin(fingerprints, fingerprints.c.image_id == readings.c.image_id)
)
_OWED = _DESCRIBED.where(_IS_OWED).order_by(readings.c.image_id).limit(_AT_ONCE)
_RANGES = (
    readings.c.image_id.between(sa.bindparam(f"from_{at}", ""), sa.bindparam(f"to_{at}", ""))
    for at in range(MOST_PROPOSED)
)
_STARTING = _DESCRIBED.where(sa.or_(*_RANGES), _IS_KEPT)
_LINK = upsert(kinships, ("image_id", "other_id"))

Pieces = Callable[[str | None], frozenset[str]]


def lacks_descriptors(catalog: Catalog) -> bool:
    with catalog.reading() as connection:
        return bool(connection.scalar(sa.select(sa.exists(readings).where(_IS_OWED, ~sa.exists().where(_HAS_VECTOR)))))


def link_owed(catalog: Catalog, on_progress: OnProgress, should_stop: Callable[[], bool] = lambda: False) -> None:
    with catalog.reading() as connection:
        number = connection.execute(sa.select(sa.func.count()).select_from(readings).where(_IS_OWED)).scalar_one()
    progress = Progress(found=number, step="Finding revisions")
    while progress.done < number and not should_stop():
        on_progress(progress)
        with catalog.reading() as connection:
            if not (owed := connection.execute(_OWED).all()):
                return
        pieces = lru_cache(2 * _AT_ONCE)(pieces_of)
        keys = keys_of(_vectors(owed), np.array(list(map(_hash, owed)), np.uint64), [pieces(row.text) for row in owed])
        with catalog.writing() as connection:
            _link(connection, dict(zip(owed, keys, strict=True)), pieces)
        progress.done += len(owed)


def _link(connection: sa.Connection, keys: Mapping[Row, list[int]], pieces: Pieces) -> None:
    """Some may have been removed, read or linked by another process meanwhile."""
    as_read = {row.image_id: row.version for row in keys}
    still = sa.select(*readings.c["image_id", "version"]).where(readings.c.image_id.in_(as_read), _IS_OWED)
    ids = {image_id for image_id, version in connection.execute(still) if version == as_read[image_id]}
    owed = [row for row in keys if row.image_id in ids]
    proposed = enter(connection, {row.image_id: keys[row] for row in owed})
    connection.execute(sa.delete(kinships).where(kinships.c.image_id.in_(ids) | kinships.c.other_id.in_(ids)))
    links = {pair: alike for row in owed for pair, alike in _kin(connection, row, proposed[row.image_id], pieces)}
    if links:
        connection.execute(
            _LINK, [{"image_id": a, "other_id": b, "likeness": alike} for (a, b), alike in links.items()]
        )
    connection.execute(sa.update(readings).where(readings.c.image_id.in_(ids)).values(related=True))


def _kin(
    connection: sa.Connection, own: Row, starts: list[str], pieces: Pieces
) -> Iterator[tuple[tuple[str, str], float]]:
    ends: dict[str, str] = {}
    for at, start in enumerate(starts):
        ends |= {f"from_{at}": start, f"to_{at}": f"{start}g"}
    if not starts or not (others := connection.execute(_STARTING, ends).all()):
        return
    looks = _vectors([own, *others])
    looks /= np.linalg.norm(looks, axis=1, keepdims=True)
    for other, cosine in zip(others, (looks[1:] @ looks[0]).tolist(), strict=True):
        if cosine >= LEAST_COSINE and other.image_id != own.image_id:
            bits = (_hash(own) ^ _hash(other)).bit_count()
            if alike := likeness(round(cosine, 4), bits, pieces(own.text), pieces(other.text)):
                yield (min(own.image_id, other.image_id), max(own.image_id, other.image_id)), round(alike, 4)


def _vectors(rows: Sequence[Row]) -> NDArray[np.float32]:
    return np.frombuffer(b"".join(row.vector for row in rows), np.int8).reshape(len(rows), -1).astype(np.float32)


def _hash(row: Row) -> int:
    return int(row.phash or row.image_id[:16], 16)  # an icon has none, and an id is near no hash
