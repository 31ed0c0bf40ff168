"""What a rater is shown next."""

import heapq
from collections.abc import Collection, Iterator, Mapping

import sqlalchemy as sa

from umlatlas.catalog.images import chance_of
from umlatlas.catalog.tables import groups, images
from umlatlas.records import ToReview

_MOST_GUESSES = 3
_BATCH = 500


def least_certain(
    connection: sa.Connection, of_type: str | None, kept_types: Collection[str], limit: int
) -> tuple[list[str], int]:
    """And how many wait in all. A reject is as certain as it is unlikely to be of any kept type."""
    waiting = sa.select(*groups.c["id", "kept", "confidence"]).join(images).where(~groups.c.reviewed, images.c.stored)
    waiting = waiting.where(groups.c.type == of_type) if of_type else waiting
    total = connection.execute(waiting.with_only_columns(sa.func.count())).scalar_one()
    best: list[tuple[float, str]] = []
    with connection.execute(
        waiting.order_by(groups.c.confidence, groups.c.id).execution_options(yield_per=_BATCH)
    ) as rows:
        for batch in rows.partitions():
            if len(best) == limit and (not best or batch[0].confidence >= best[-1][0]):
                break  # certainty is never below confidence
            rejects = _probabilities(connection, [row.id for row in batch if not row.kept])
            ranked = (
                (row.confidence if row.kept else 1 - chance_of(rejects[row.id], kept_types), row.id) for row in batch
            )
            best = heapq.nsmallest(limit, (*best, *ranked))
    return [group_id for _, group_id in best], total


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


def _probabilities(connection: sa.Connection, image_ids: list[str]) -> dict[str, dict[str, float]]:
    return dict(connection.execute(sa.select(*images.c["id", "probabilities"]).where(images.c.id.in_(image_ids))).all())
