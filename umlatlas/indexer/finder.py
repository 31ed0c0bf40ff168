"""A search from typed text to whole records, on any back end."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from umlatlas.catalog.database import in_batches
from umlatlas.catalog.diagrams import load_diagrams
from umlatlas.catalog.labels import kept_types_in_use
from umlatlas.catalog.opening import Catalog
from umlatlas.errors import UsageError
from umlatlas.indexer.filters import Filters, query_for
from umlatlas.indexer.interface import Counted, Query, SearchIndex
from umlatlas.indexer.structure import ANY_COUNT
from umlatlas.indexer.words import looser
from umlatlas.records import Hit, Results

MOST_SIGHTINGS = 10


class Finder:
    def __init__(self, catalog: Catalog, index: SearchIndex) -> None:
        self._catalog, self._index = catalog, index

    def query(self, text: str, like: bytes | None, filters: Filters) -> Query:
        return replace(query_for(text, filters, self._types_in_use), like=like)

    def page(self, query: Query, limit: int, offset: int, with_facets: bool) -> Results:
        if not all(0 <= number < 2**31 for number in (limit, offset)):
            raise UsageError(f"Give a limit and an offset from 0 to {2**31 - 1:,}.")
        found, is_forgiven = self._index.search(query, limit, offset, with_facets), False
        for fallback in () if found.total else looser(query):
            found = self._index.search(fallback, limit, offset, with_facets)
            if is_forgiven := found.total > 0:
                break
        hits = list(self._hits(found.hits, query.public))
        return Results(hits, found.total, found.facets, is_forgiven, self.unmodelled(query))

    def unmodelled(self, query: Query) -> int:
        """How many class diagrams a search by structure cannot see into."""
        if not query.structure:
            return 0
        unread = Query(among={"type": ("class",)}, structure=(Counted(*ANY_COUNT, False),), public=query.public)
        return self._index.search(unread, 0).total

    def every_id(self, query: Query) -> Iterator[str]:
        """Best first. A data set is never made from words that were not typed, so no slip is forgiven."""
        return (group_id for group_id, _ in self._index.scan(query))

    def _hits(self, found: Iterable[tuple[str, float]], public: bool) -> Iterator[Hit]:
        for scores in map(dict, in_batches(found)):
            with self._catalog.reading() as connection:
                diagrams = load_diagrams(connection, self._catalog.files, list(scores), public, MOST_SIGHTINGS)
            yield from (Hit(**vars(diagram), score=scores[diagram.id]) for diagram in diagrams)

    def _types_in_use(self) -> list[str]:
        with self._catalog.reading() as connection:
            return list(kept_types_in_use(connection))
