"""Groups of duplicates, worked out from pairwise matches so that the order of arrival does not matter."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.database import in_batches, upsert
from umlatlas.catalog.standing import leading_labels, standing
from umlatlas.catalog.tables import Row, changes, groups, images, labels, matches, readings
from umlatlas.labels import UML

IS_KEPT = groups.c.kept.is_not(False)
"""For queries about a few groups. With plain `kept`, SQLite may start from the index of all the kept ones."""

_FIDELITY = ("jpeg", "gif", "webp", "bmp", "tiff", "png", "svg")

_IDS: sa.BindParameter[Any] = sa.bindparam("ids", expanding=True)
_MATCHES = sa.select(matches).where(matches.c.image_id.in_(_IDS))
_asked, _copy = images.alias("asked"), images.alias("copy")
_WITH_COPIES = sa.union(
    sa.select(_asked.c.id).where(_asked.c.id.in_(_IDS)),
    sa.select(_copy.c.id).where(_copy.c.group_id.in_(sa.select(_asked.c.group_id).where(_asked.c.id.in_(_IDS)))),
)
_MEMBERS = (
    sa.select(
        *images.c["id", "size", "format", "width", "height", "confidence", "stored", "group_id"],
        images.c.type.label("verdict"),
        images.c.wanted.label("verdict_wanted"),
        labels.c.id.label("label_id"),
        *labels.c["given", "type", "wanted", "rater", "is_vote"],
    )
    .outerjoin(labels)
    .where(images.c.id.in_(_WITH_COPIES))
)
_DISSOLVE = sa.delete(groups).where(groups.c.id.in_(_IDS))
_JOIN = sa.update(images).where(images.c.id == sa.bindparam("member")).values(group_id=sa.bindparam("shown"))
_ADD, _REINDEX = sa.insert(groups), sa.insert(changes)
_TO_READ = upsert(readings, ("image_id",), keeping=tuple(readings.c.keys()))
_NOT_TO_READ = sa.delete(readings).where(readings.c.image_id.in_(_IDS), readings.c.version == 0)

Group = tuple[dict[str, Any], list[Row]]
"""A row of `groups`, and its members, best first."""


def regroup(connection: sa.Connection, image_ids: Iterable[str]) -> None:
    """After these images are recorded, or their verdicts, labels or matches change. Many at once cost least."""
    if not (found := work_out_groups(connection, image_ids)):
        return
    former = {member.group_id for _, members in found for member in members} - {None}
    kept = {row["id"] for row, _ in found if row["kept"]}
    changed = {row["id"] for row, members in found if any(member.group_id for member in members)}
    moved = [(each.id, row["id"]) for row, members in found for each in members if each.group_id != row["id"]]
    for ids in in_batches(former):
        connection.execute(_DISSOLVE, {"ids": ids})
    for ids in in_batches(former - kept):
        connection.execute(_NOT_TO_READ, {"ids": ids})
    for statement, rows in (
        (_ADD, [row for row, _ in found]),
        (_JOIN, [{"member": member, "shown": shown} for member, shown in moved]),
        (_TO_READ, [{"image_id": each, "version": 0} for each in sorted(kept)]),
        (_REINDEX, [{"group_id": each} for each in sorted(former | changed)]),
    ):
        if rows:
            connection.execute(statement, rows)


def work_out_groups(connection: sa.Connection, image_ids: Iterable[str]) -> list[Group]:
    """The groups of these images, and any that they disturb.

    Only the matches of first members, and of those that change places, are read: a large group has far more.
    """
    members: dict[str, Row] = {}
    given: dict[str, dict[int, Row]] = defaultdict(dict)
    matched: dict[str, set[str]] = {}
    clusters: list[list[Row]] = []
    unsettled = set(image_ids)
    while unsettled:
        matched |= _matches_of(connection, unsettled)
        for ids in in_batches(unsettled.union(*map(matched.__getitem__, unsettled)) - members.keys()):
            for row in connection.execute(_MEMBERS, {"ids": ids}).all():
                members[row.id] = row
                if row.label_id:
                    given[row.id][row.label_id] = row
        best_first = sorted(members.values(), key=_quality, reverse=True)
        was_first = {each.group_id: each.id for each in reversed(best_first)}
        if not (unsettled := set(was_first.values()) - matched.keys()):
            clusters = _clustered(best_first, matched)
            unsettled = {each.id for group in clusters for each in group if group[0].id != was_first[each.group_id]}
            unsettled -= matched.keys()
    return [
        (_group_row(cluster, [label for each in cluster for label in given[each.id].values()]), cluster)
        for cluster in clusters
    ]


def lesser_copies(connection: sa.Connection, image_id: str, others: Iterable[str]) -> list[list[str]]:
    """The members of each group whose first is one of `others`, and a worse copy than this image."""
    found = connection.execute(_MEMBERS, {"ids": [image_id, *(firsts := set(others))]})
    best_first = sorted({row.id: row for row in found}.values(), key=_quality, reverse=True)
    by_group, place = defaultdict(list), {each.id: at for at, each in enumerate(best_first)}
    for each in best_first:
        by_group[each.group_id].append(each.id)
    return [ids for ids in by_group.values() if ids[0] in firsts and place[ids[0]] > place[image_id]]


def _matches_of(connection: sa.Connection, image_ids: set[str]) -> dict[str, set[str]]:
    matched: dict[str, set[str]] = {image_id: set() for image_id in image_ids}
    for ids in in_batches(image_ids):
        for image_id, other_id in connection.execute(_MATCHES, {"ids": ids}).all():
            matched[image_id].add(other_id)
    return matched


def _clustered(best_first: list[Row], matched: dict[str, set[str]]) -> list[list[Row]]:
    """Best copy first, each image joins the best group whose first member it matches, or starts one.

    Matches are not chained: a thumbnail that matches two revisions must not make them one.
    """
    clusters: list[list[Row]] = []
    homes: dict[str, list[Row]] = {}
    for member in best_first:
        if (home := homes.get(member.id)) is None:
            clusters.append(home := [])
            for other_id in matched.get(member.id, ()):
                homes.setdefault(other_id, home)
        home.append(member)
    return clusters


def _quality(member: Row) -> tuple[Any, ...]:
    return member.format == "svg", member.width * member.height, _FIDELITY.index(member.format), member.size, member.id


def _group_row(best_first: list[Row], given: list[Row]) -> dict[str, Any]:
    best, own = best_first[0], sorted(given, key=lambda label: (label.given, label.label_id))
    labelled = standing(own)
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
