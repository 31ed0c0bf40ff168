"""A search from typed text to whole records, on any back end."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import sqlalchemy as sa

from umlatlas.catalog.diagrams import load_diagrams
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import groups
from umlatlas.errors import UsageError
from umlatlas.indexer.filters import Filters, query_for
from umlatlas.indexer.interface import Query, SearchIndex
from umlatlas.indexer.words import looser
from umlatlas.records import Hit, Results

MOST_SIGHTINGS = 10
_BATCH = 500


class Finder:
    def __init__(self, catalog: Catalog, index: SearchIndex) -> None:
        self._catalog, self._index = catalog, index

    def query(self, text: str, like: bytes | None, filters: Filters) -> Query:
        return replace(query_for(text, filters, self._types_in_use), like=like)

    def page(self, query: Query, limit: int, offset: int, with_facets: bool) -> Results:
        if not all(0 <= number < 2**31 for number in (limit, offset)):
            raise UsageError("A limit or offset cannot be negative, or larger than any atlas.")
        found, is_forgiven = self._index.search(query, limit, offset, with_facets), False
        for fallback in () if found.total else looser(query):
            found = self._index.search(fallback, limit, offset, with_facets)
            if is_forgiven := found.total > 0:
                break
        return Results(
            list(self._hits(found.hits, query.public, MOST_SIGHTINGS)), found.total, found.facets, is_forgiven
        )

    def every_hit(self, query: Query, limit: int | None) -> Iterator[Hit]:
        """With all their sightings. A data set is never made from words that were not typed."""
        return self._hits(islice(self._index.scan(query), limit), query.public, None)

    def _hits(self, found: Iterable[tuple[str, float]], public: bool, most_sightings: int | None) -> Iterator[Hit]:
        remaining = iter(found)
        while scores := dict(islice(remaining, _BATCH)):
            with self._catalog.reading() as connection:
                diagrams = load_diagrams(connection, self._catalog.files, list(scores), public, most_sightings)
            yield from (Hit(**vars(diagram), score=scores[diagram.id]) for diagram in diagrams)

    def _types_in_use(self) -> list[str]:
        with self._catalog.reading() as connection:
            return list(connection.scalars(sa.select(groups.c.type).where(groups.c.kept).distinct()))
