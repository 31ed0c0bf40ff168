"""People's labels: giving them, taking them back, and reading them by picture."""

import uuid
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sa

from umlatlas.catalog.database import in_batches
from umlatlas.catalog.groups import regroup
from umlatlas.catalog.standing import OLDEST_FIRST
from umlatlas.catalog.tables import Row, groups, images, labels, now

_NEXT_TYPE = sa.select(sa.func.min(groups.c.type)).where(
    groups.c.kept == sa.bindparam("kept"), groups.c.type > sa.bindparam("after")
)


@dataclass(frozen=True)
class NewLabel:
    image_id: str
    type: str
    rater: str
    is_vote: bool = False
    given: datetime = field(default_factory=now)


def kept_types_in_use(connection: sa.Connection) -> set[str]:
    return types_in_use(connection, kept=True)


def types_in_use(connection: sa.Connection, kept: bool) -> set[str]:
    """From one to the next through the index, where DISTINCT would read every group."""
    found = [""]
    while name := connection.scalar(_NEXT_TYPE, {"kept": kept, "after": found[-1]}):
        found.append(name)
    return set(found[1:])


def record_labels(
    connection: sa.Connection, new: Collection[NewLabel], kept_types: Collection[str], batch: str | None = None
) -> str:
    """Returns the batch by which they can be taken back."""
    batch, wanted = batch or uuid.uuid4().hex, {*kept_types, *kept_types_in_use(connection)}
    if new:
        about = {"batch": batch, "recorded": now()}
        connection.execute(sa.insert(labels), [vars(each) | {"wanted": each.type in wanted, **about} for each in new])
        regroup(connection, (each.image_id for each in new))
    return batch


def latest_batch(connection: sa.Connection) -> str | None:
    return connection.scalars(sa.select(labels.c.batch).order_by(labels.c.id.desc()).limit(1)).first()


def has_batch(connection: sa.Connection, batch: str) -> bool:
    return connection.scalar(sa.select(labels.c.id).where(labels.c.batch == batch).limit(1)) is not None


def take_back(connection: sa.Connection, batch: str) -> int:
    image_ids = connection.scalars(sa.delete(labels).where(labels.c.batch == batch).returning(labels.c.image_id)).all()
    regroup(connection, image_ids)
    return len(image_ids)


def keep_labelled(connection: sa.Connection, kept_types: Collection[str]) -> None:
    """For pictures that were given one of these types before the atlas was told to keep it."""
    newly_wanted = sa.update(labels).where(labels.c.type.in_(kept_types), ~labels.c.wanted).values(wanted=True)
    regroup(connection, connection.scalars(newly_wanted.returning(labels.c.image_id)))


def labels_by_group(connection: sa.Connection, group_ids: Collection[str] | None = None) -> dict[str, list[Row]]:
    """Oldest first, of every group or of some."""
    found, given = defaultdict(list), sa.select(labels, images.c.group_id).join(images).order_by(*OLDEST_FIRST)
    for query in (
        [given]
        if group_ids is None
        else (given.where(images.c.group_id.in_(ids)) for ids in in_batches(set(group_ids)))
    ):
        for row in connection.execute(query):
            found[row.group_id].append(row)
    return dict(found)
