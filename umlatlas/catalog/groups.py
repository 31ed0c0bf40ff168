"""Groups of duplicates, worked out from pairwise matches so that the order of arrival does not matter."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.database import upsert
from umlatlas.catalog.standing import OLDEST_FIRST, leading_labels, standing
from umlatlas.catalog.tables import Row, changes, groups, images, labels, matches, readings
from umlatlas.labels import UML

_FIDELITY = ("jpeg", "gif", "webp", "bmp", "tiff", "png", "svg")

_IDS: sa.BindParameter[Any] = sa.bindparam("ids", expanding=True)
_MATCHES = sa.select(matches).where(matches.c.image_id.in_(_IDS))
_MEMBERS = (
    sa.select(
        *images.c["id", "size", "format", "width", "height", "confidence", "stored", "group_id"],
        images.c.type.label("verdict"),
        images.c.wanted.label("verdict_wanted"),
        *labels.c["type", "wanted", "rater", "is_vote"],
    )
    .outerjoin(labels)
    .where(images.c.id.in_(_IDS))
    .order_by(*OLDEST_FIRST)
)
_DISSOLVE = sa.delete(groups).where(groups.c.id.in_(_IDS))
_JOIN = sa.update(images).where(images.c.id == sa.bindparam("member")).values(group_id=sa.bindparam("shown"))
_ADD, _REINDEX = sa.insert(groups), sa.insert(changes)
_TO_READ = upsert(readings, ("image_id",), keeping=tuple(readings.c.keys()))
_NOT_TO_READ = sa.delete(readings).where(readings.c.image_id.in_(_IDS), readings.c.version == 0)


def regroup(connection: sa.Connection, image_ids: Iterable[str]) -> None:
    """Best copy first, each image joins the best group whose first member it matches, or starts one.

    Matches are not chained: a thumbnail that matches two revisions must not make them one.
    """
    matched = _connected(connection, set(image_ids))
    found = connection.execute(_MEMBERS, {"ids": list(matched)}).all()
    members, given = {row.id: row for row in found}, [row for row in found if row.rater]
    clusters: list[list[Row]] = []
    for member in sorted(members.values(), key=_quality, reverse=True):
        home = next((cluster for cluster in clusters if cluster[0].id in matched[member.id]), None)
        if home is None:
            clusters.append(home := [])
        home.append(member)

    rows = [_group_row(cluster, given) for cluster in clusters]
    if former := {member.group_id for member in members.values() if member.group_id}:
        connection.execute(_DISSOLVE, {"ids": list(former)})
        connection.execute(_REINDEX, [{"group_id": each} for each in former | {row["id"] for row in rows}])
    connection.execute(_ADD, rows)
    if kept := {row["id"] for row in rows if row["kept"]}:
        connection.execute(_TO_READ, [{"image_id": each, "version": 0} for each in kept])
    if former - kept:
        connection.execute(_NOT_TO_READ, {"ids": list(former - kept)})
    joins = [
        {"member": each.id, "shown": row["id"]} for row, group in zip(rows, clusters, strict=True) for each in group
    ]
    connection.execute(_JOIN, joins)


def _connected(connection: sa.Connection, frontier: set[str]) -> dict[str, set[str]]:
    matched: dict[str, set[str]] = defaultdict(set)
    while frontier:
        matched.update({image_id: set() for image_id in frontier})
        for image_id, other_id in connection.execute(_MATCHES, {"ids": list(frontier)}):
            matched[image_id].add(other_id)
        frontier = {other for image_id in frontier for other in matched[image_id]} - matched.keys()
    return matched


def _quality(member: Row) -> tuple[Any, ...]:
    return member.format == "svg", member.width * member.height, _FIDELITY.index(member.format), member.size, member.id


def _group_row(best_first: list[Row], given: list[Row]) -> dict[str, Any]:
    best, ids = best_first[0], {each.id for each in best_first}
    labelled = standing(own := [label for label in given if label.id in ids])
    group_type = labelled.type if labelled else best.verdict
    asked_for = {*UML, *(each.verdict for each in best_first if each.verdict_wanted)}
    is_wanted = group_type in asked_for or bool(labelled and labelled.wanted)
    with_pixels = next((each for each in best_first if each.stored), None)
    # A better copy whose pixels were not kept cannot stand for a group that someone labelled or asked for.
    shown = with_pixels if with_pixels and (labelled or is_wanted) else best
    return {
        "id": shown.id,
        "type": group_type,
        "confidence": 1.0 if labelled else best.confidence,
        "reviewed": labelled is not None,
        "refuted": bool(own) and not labelled and all(each.type != best.verdict for each in leading_labels(own)),
        "kept": shown.stored and is_wanted,
    }
