"""The content of each view, which the pages and the API share, less what the public must not see."""

from contextlib import suppress
from dataclasses import dataclass, replace

from umlatlas.errors import AtlasError, IndexUnavailable, UsageError
from umlatlas.notation.extraction import Account, Stored
from umlatlas.records import Diagram, Health, Hit, ImageId, Results, Run
from umlatlas.web.asking import Search
from umlatlas.web.visit import Visit

_MOST_SIMILAR = 10
_MOST_RUNS = 30
_PLAIN_OUTCOMES = {"running", "queued", "done", "count reached", "out of time", "out of disk", "interrupted", "killed"}


@dataclass(frozen=True)
class Details:
    diagram: Diagram
    model: Account
    revisions: list[Diagram]
    similar: list[Hit] | None
    """None where the index cannot say."""


@dataclass(frozen=True)
class Overview:
    diagrams: int | None
    """None while the index is down."""
    facets: dict[str, dict[str, int]]
    runs: list[Run]
    health: Health


def search(visit: Visit, asked: Search, facets: bool = True, picture: bytes | None = None) -> Results:
    like = example(visit, asked) if picture is None else picture
    return visit.atlas.search(
        asked.q,
        like=like,
        limit=asked.limit,
        offset=asked.offset,
        facets=facets,
        **asked.filters(),
        public=visit.public,
    )


def example(visit: Visit, asked: Search) -> bytes | ImageId | None:
    return visit.uploads.get(asked.upload) if asked.upload else ImageId(asked.like) if asked.like else None


def details(visit: Visit, stored: Stored) -> Details:
    found = visit.atlas.show(stored.id, public=visit.public)
    revisions = visit.atlas.revisions(found.id, public=visit.public)
    listed = {found.id, *(each.id for each in revisions)}
    try:
        nearest = visit.atlas.search(like=ImageId(found.id), limit=_MOST_SIMILAR + len(listed), public=visit.public)
    except AtlasError:
        return Details(found, stored.account(), revisions, None)
    similar = [hit for hit in nearest.hits if hit.id not in listed]
    return Details(found, stored.account(), revisions, similar[:_MOST_SIMILAR])


def overview(visit: Visit) -> Overview:
    total, facets = None, {}
    with suppress(IndexUnavailable):
        everything = visit.atlas.search(limit=0, facets=True, public=visit.public)
        total, facets = everything.total, everything.facets
    runs = visit.atlas.runs(_MOST_RUNS)
    if visit.public:
        runs = [
            replace(run, title="", schedule=None, outcome=run.outcome if run.outcome in _PLAIN_OUTCOMES else "error")
            for run in runs
        ]
    return Overview(total, facets, runs, visit.atlas.health())


def health(visit: Visit) -> Health:
    return visit.atlas.health() if has_atlas(visit) else Health(None, 0, 0)


def has_atlas(visit: Visit) -> bool:
    """One that is out of order counts, so that its own fault is told."""
    try:
        return visit.atlas.catalog is not None
    except AtlasError as error:
        return bool(visit.atlas.settings.database_url) or not isinstance(error, UsageError)
