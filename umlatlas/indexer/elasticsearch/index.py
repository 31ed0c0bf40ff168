"""The search contract, on the index behind an alias."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy

from umlatlas.errors import IndexUnavailable
from umlatlas.indexer.elasticsearch import generations, reading
from umlatlas.indexer.elasticsearch.bulk import replace_documents
from umlatlas.indexer.elasticsearch.connection import connect, failures_explained
from umlatlas.indexer.elasticsearch.mapping import LAYOUT
from umlatlas.indexer.interface import FACETS, START, Document, Found, Position, Query, SearchIndex
from umlatlas.settings import Settings


class ElasticsearchIndex:
    """Any number of readers, but the caller sees to it that there is one writer at a time."""

    def __init__(self, settings: Settings) -> None:
        self._client = connect(settings)
        self._alias = settings.elasticsearch_index
        self._is_draft = False

    def position(self) -> Position:
        with failures_explained(self._client):
            current = self._current()
        return current.position if current else START

    def advance(self, old: Position, new: Position, ids: Collection[str], documents: Sequence[Document]) -> None:
        with failures_explained(self._client):
            current = self._current()
            if current and current.position == old:
                replace_documents(self._client, self._alias, ids, documents)
                if not self._is_draft:
                    self._client.indices.refresh(index=current.name)
                if new != old:
                    generations.record(self._client, current, new)
            elif not current and old == START:
                with self.rebuilding() as first:
                    first.advance(old, new, ids, documents)

    @contextmanager
    def rebuilding(self) -> Iterator[SearchIndex]:
        with failures_explained(self._client):
            generations.remove_drafts(self._client, self._alias)
            draft = generations.create(self._client, self._alias)
        filling = copy(self)
        filling._alias, filling._is_draft = draft.draft_alias, True
        try:
            yield filling
            with failures_explained(self._client):
                generations.publish(self._client, draft)
        except BaseException:
            with suppress(IndexUnavailable), failures_explained(self._client):  # or else the next rebuild does it
                generations.remove_drafts(self._client, self._alias)
            raise

    def search(self, query: Query, limit: int, offset: int = 0, with_facets: bool = False) -> Found:
        with failures_explained(self._client):
            if not self._current():
                return Found([], 0, {name: {} for name in FACETS if with_facets})
            return reading.search(self._client, self._alias, query, limit, offset, with_facets)

    def scan(self, query: Query) -> Iterator[tuple[str, float]]:
        with failures_explained(self._client):
            if self._current():
                yield from reading.scan(self._client, self._alias, query)

    def purge(self) -> None:
        """The server drops deleted documents as it merges segments."""

    def close(self) -> None:
        self._client.close()

    def _current(self) -> generations.Generation | None:
        found = generations.behind(self._client, self._alias)
        if self._is_draft and not found:
            raise IndexUnavailable("The new index was deleted while it was being filled. Run `umlatlas reindex` again.")
        return found if found and found.layout == LAYOUT else None
