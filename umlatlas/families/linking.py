"""Finding each new diagram's kin among all the others. It trails a crawl, and is done again once the text is read."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from umlatlas.catalog.database import in_batches, upsert
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import Row, fingerprints, groups, kinships, readings, vectors
from umlatlas.classifier import descriptor_format
from umlatlas.families.kinship import LEAST_COSINE, NEAR_BITS, likeness, pieces_of
from umlatlas.records import OnProgress, Progress

_AT_ONCE, _BLOCK = 2000, 2000
_MOST_CANDIDATES = 16

_IS_KEPT = sa.exists().where(groups.c.id == readings.c.image_id, groups.c.kept)
_IS_OWED = readings.c.related.is_(None) & _IS_KEPT
_HAS_VECTOR = (vectors.c.image_id == readings.c.image_id) & (vectors.c.version == descriptor_format.VERSION)
_DESCRIBED = (
    sa.select(readings.c.image_id, readings.c.version, vectors.c.vector, fingerprints.c.phash)
    .join(vectors, _HAS_VECTOR)
    .outerjoin(fingerprints, fingerprints.c.image_id == readings.c.image_id)
)
_TEXT = sa.select(readings.c.text).where(readings.c.image_id == sa.bindparam("id"))
_LINK = upsert(kinships, ("image_id", "other_id"))
_DONE = sa.update(readings).values(related=True)
_DONE = _DONE.where(readings.c.image_id == sa.bindparam("id"), readings.c.version == sa.bindparam("as_read"))

Found = tuple[float, float, int, str]
"""Another diagram's rank as a candidate, its cosine, the bits between the hashes, and its id."""


def lacks_descriptors(catalog: Catalog) -> bool:
    with catalog.reading() as connection:
        return bool(connection.scalar(sa.select(sa.exists(readings).where(_IS_OWED, ~sa.exists().where(_HAS_VECTOR)))))


def link_owed(catalog: Catalog, on_progress: OnProgress, should_stop: Callable[[], bool] = lambda: False) -> None:
    with catalog.reading() as connection:
        number = connection.execute(_DESCRIBED.with_only_columns(sa.func.count()).where(_IS_OWED)).scalar_one()
    progress = Progress(found=number, step="Finding revisions")
    while progress.done < number and not should_stop():
        on_progress(progress)
        with catalog.reading() as connection:
            if not (owed := connection.execute(_DESCRIBED.where(_IS_OWED).limit(_AT_ONCE)).all()):
                return
            links = dict(_judged(connection, _candidates(connection, owed)))
        with catalog.writing() as connection:
            _record(connection, owed, links)
        progress.done += len(owed)


def _candidates(connection: sa.Connection, owed: Sequence[Row]) -> dict[str, list[Found]]:
    """The nearest by descriptor, those with a near hash first. Every pair is tried, a block at a time."""
    own, own_hashes = _arrays(owed)
    found: dict[str, list[Found]] = defaultdict(list)
    bars = np.full(len(owed), LEAST_COSINE, np.float32)
    for block in connection.execute(_DESCRIBED.where(_IS_KEPT).execution_options(yield_per=_BLOCK)).partitions():
        others, hashes = _arrays(block)
        cosines = (own @ others.T).ravel()
        rows, columns = np.divmod(close := np.flatnonzero(cosines >= LEAST_COSINE), len(block))
        bits = np.bitwise_count(own_hashes[rows] ^ hashes[columns])
        ranks = cosines[close] + (bits <= NEAR_BITS)
        for at in np.flatnonzero(ranks >= bars[rows]).tolist():
            if ranks[at] >= bars[row := rows[at]] and (other_id := block[columns[at]][0]) != owed[row][0]:
                (best := found[owed[row][0]]).append((ranks[at], float(cosines[close[at]]), int(bits[at]), other_id))
                if len(best) > _MOST_CANDIDATES:
                    best.remove(weakest := min(best))
                    bars[row] = weakest[0]
    return found


def _arrays(rows: Sequence[Row]) -> tuple[NDArray[np.float32], NDArray[np.uint64]]:
    raw = np.frombuffer(b"".join(row[2] for row in rows), np.int8).reshape(len(rows), -1).astype(np.float32)
    hashes = np.array([int(row[3] or row[0][:16], 16) for row in rows], np.uint64)  # an id is near no hash
    return raw / np.linalg.norm(raw, axis=1, keepdims=True), hashes


def _judged(connection: sa.Connection, found: dict[str, list[Found]]) -> Iterator[tuple[tuple[str, str], float]]:
    @lru_cache(_AT_ONCE)
    def pieces(image_id: str) -> frozenset[str]:
        return pieces_of(connection.scalar(_TEXT, {"id": image_id}))

    for image_id, candidates in found.items():
        for _, cosine, bits, other_id in candidates:
            if alike := likeness(round(cosine, 4), bits, pieces(image_id), pieces(other_id)):
                yield (min(image_id, other_id), max(image_id, other_id)), round(alike, 4)


def _record(connection: sa.Connection, owed: Sequence[Row], links: dict[tuple[str, str], float]) -> None:
    ids = [row.image_id for row in owed]
    connection.execute(sa.delete(kinships).where(kinships.c.image_id.in_(ids) | kinships.c.other_id.in_(ids)))
    is_there = sa.select(readings.c.image_id).where(readings.c.image_id.in_(sa.bindparam("ids", expanding=True)))
    linked = {each for pair in links for each in pair}  # of which some may have been removed meanwhile
    there = {each for batch in in_batches(linked) for each in connection.scalars(is_there, {"ids": batch})}
    rows = [{"image_id": a, "other_id": b, "likeness": alike} for (a, b), alike in links.items() if {a, b} <= there]
    if rows:
        connection.execute(_LINK, rows)
    connection.execute(_DONE, [{"id": row.image_id, "as_read": row.version} for row in owed])
