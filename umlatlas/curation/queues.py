"""What a rater is shown next."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Mapping

import sqlalchemy as sa

from umlatlas.catalog.database import in_batches
from umlatlas.catalog.images import chance_of
from umlatlas.catalog.tables import groups, images
from umlatlas.records import ToReview

_MOST_GUESSES = 3
_BATCH = 500
_STORED = sa.select(*groups.c["id", "kept", "confidence"]).join_from(groups, images).where(images.c.stored)


def least_certain(
    connection: sa.Connection, of_type: str | None, kept_types: Collection[str], limit: int
) -> tuple[list[str], int]:
    """And how many wait in all. A reject is as certain as it is unlikely to be of any kept type."""
    is_of_type = groups.c.type == of_type if of_type else sa.true()
    waiting = _STORED.where(~groups.c.reviewed, is_of_type)
    best: list[tuple[float, str]] = []
    with connection.execute(
        waiting.order_by(groups.c.confidence, groups.c.id).execution_options(yield_per=_BATCH)
    ) as rows:
        for batch in rows.partitions():
            if len(best) == limit and (not best or batch[0].confidence >= best[-1][0]):
                break  # certainty is never below confidence
            rejects = probabilities_of(connection, [row.id for row in batch if not row.kept])
            ranked = (
                (row.confidence if row.kept else 1 - chance_of(rejects[row.id], kept_types), row.id) for row in batch
            )
            best = heapq.nsmallest(limit, (*best, *ranked))
    return [group_id for _, group_id in best], _count_waiting(connection, is_of_type)


def _count_waiting(connection: sa.Connection, is_of_type: sa.ColumnElement[bool]) -> int:
    """A kept diagram is always stored, so those are counted in an index alone."""
    stored = _STORED.with_only_columns(sa.func.count()).where(is_of_type)
    kept = sa.select(sa.func.count()).where(groups.c.kept, is_of_type)
    rejects, reviewed = stored.where(~groups.c.kept), stored.where(groups.c.reviewed)
    number = kept.scalar_subquery() + rejects.scalar_subquery() - reviewed.scalar_subquery()
    return int(connection.execute(sa.select(number)).scalar_one())


def to_review(
    connection: sa.Connection, group_ids: list[str], suggests: bool, said: Mapping[str, dict[str, str]]
) -> Iterator[ToReview]:
    """A suggestion is always the model's own, so it never gives another rater's label away."""
    verdicts = sa.select(*images.c["id", "type", "probabilities"]).where(images.c.id.in_(group_ids))
    rows = {row.id: row for row in connection.execute(verdicts)} if suggests else {}
    for group_id in group_ids:
        if row := rows.get(group_id):
            likeliest = heapq.nlargest(_MOST_GUESSES, row.probabilities.items(), lambda each: each[1])
            yield ToReview(group_id, row.type, dict(likeliest), said.get(group_id, {}))
        else:
            yield ToReview(group_id, None, {}, {})


def probabilities_of(connection: sa.Connection, image_ids: Iterable[str]) -> dict[str, dict[str, float]]:
    query = sa.select(*images.c["id", "probabilities"])
    return dict(row for ids in in_batches(image_ids) for row in connection.execute(query.where(images.c.id.in_(ids))))
