"""From pairs of revisions to families. The likest pairs join first, and a family stops growing at a size."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import sqlalchemy as sa

from umlatlas.catalog.database import in_batches
from umlatlas.catalog.groups import IS_KEPT
from umlatlas.catalog.tables import groups, images, kinships, sightings
from umlatlas.imaging.formats import has_document_name

LARGEST_FAMILY = 100
"""Or a chain of slight likenesses could take in much of a crawl. It does not bind one file's own history."""
_SAME_PLACE = 2.0
_MOST_EXPLORED = 20 * LARGEST_FAMILY

Link = tuple[float, str, str]

_ONE, _OTHER = images.alias(), images.alias()
_BY_LIKENESS = sa.select(kinships.c.likeness, _ONE.c.group_id, _OTHER.c.group_id).select_from(
    kinships.join(_ONE, _ONE.c.id == kinships.c.image_id).join(_OTHER, _OTHER.c.id == kinships.c.other_id)
)
_PLACES = sa.select(*sightings.c["source_id", "path"]).group_by(*sightings.c["source_id", "path"])


def all_families(connection: sa.Connection) -> dict[str, str]:
    """The family of each diagram that has revisions. A family is named by its least id."""
    changed = _PLACES.having(sa.func.count(sightings.c.image_id) > 1)
    return _gathered([*map(tuple, connection.execute(_BY_LIKENESS)), *_by_place(connection, changed)])


def revisions_of(connection: sa.Connection, group_id: str) -> list[str]:
    """The others in its family."""
    links: set[Link] = set()
    explored, frontier = set[str](), {group_id}
    while frontier and len(explored) < _MOST_EXPLORED:
        for ids in in_batches(frontier):
            for end in (_ONE, _OTHER):
                links.update(map(tuple, connection.execute(_BY_LIKENESS.where(end.c.group_id.in_(ids)))))
            links.update(_by_place(connection, _PLACES.join(images).where(images.c.group_id.in_(ids))))
        explored |= frontier
        frontier = {each for _, *pair in links for each in pair} - explored
    families = _gathered(links)
    return sorted(each for each, family in families.items() if family == families.get(group_id) and each != group_id)


def _by_place(connection: sa.Connection, places: sa.Select[int, str]) -> Iterator[Link]:
    """Kept diagrams that have stood at one path of one source. A document's pictures stand there side by side."""
    place = places.subquery()
    seen: sa.Select[int, str, str] = (
        sa.select(*sightings.c["source_id", "path"], groups.c.id)
        .join_from(place, sightings, (sightings.c.source_id == place.c.source_id) & (sightings.c.path == place.c.path))
        .join(images, images.c.id == sightings.c.image_id)
        .join(groups, (groups.c.id == images.c.group_id) & IS_KEPT)
    )
    stood: dict[tuple[int, str], set[str]] = defaultdict(set)
    for source_id, path, group_id in connection.execute(seen.where(sightings.c.page.is_(None))):
        if not has_document_name(path.partition("?")[0]):
            stood[source_id, path].add(group_id)
    return ((_SAME_PLACE, *pair) for ids in stood.values() for pair in pairwise(sorted(ids)))


def _gathered(links: Iterable[Link]) -> dict[str, str]:
    family_of: dict[str, list[str]] = {}
    for likeness, *pair in sorted(links, key=lambda link: (-link[0], sorted(link[1:]))):
        small, large = sorted((family_of.setdefault(each, [each]) for each in pair), key=len)
        if small is not large and (likeness == _SAME_PLACE or len(small) + len(large) <= LARGEST_FAMILY):
            large += small
            family_of |= dict.fromkeys(small, large)
    distinct = {id(family): family for family in family_of.values() if len(family) > 1}
    return {each: name for family in distinct.values() for name in [min(family)] for each in family}
