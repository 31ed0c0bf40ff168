"""Reading the index's entries back, to compare them with the catalog's."""

import json
from typing import Any

from umlatlas.indexer.elasticsearch.connection import failures_explained
from umlatlas.indexer.elasticsearch.index import ElasticsearchIndex
from umlatlas.indexer.elasticsearch.mapping import source_of
from umlatlas.indexer.entries import Entry
from umlatlas.indexer.interface import START, Document, Position

_PAGE = 2000


class ElasticsearchEntries(ElasticsearchIndex):
    def verify(self) -> None:
        """The server keeps its own checksums, and a search fails on a shard that it cannot read."""

    def starting_with(self, prefix: str) -> tuple[Position, set[Entry]]:
        position, entries = self.position(), set[Entry]()
        has_vector = {"exists": {"field": "vector", "_name": "vector"}}  # the vector itself is not in the source
        query = {"bool": {"filter": {"prefix": {"id": prefix}}, "should": has_vector}}
        request: dict[str, Any] = {"query": query, "sort": ["id", "audience"], "size": _PAGE}
        while position != START:
            with failures_explained(self._client):
                reply = self._client.search(index=self._alias, body=request, allow_partial_search_results=False)
            hits = reply["hits"]["hits"]
            entries.update(_entry(hit["_source"], "matched_queries" in hit) for hit in hits)
            if len(hits) < _PAGE:
                break
            request["search_after"] = hits[-1]["sort"]
        return position, entries

    def entry_for(self, document: Document) -> Entry:
        source = source_of(document)
        return _entry(source, source.pop("vector", None) is not None)


def _entry(source: dict[str, Any], has_vector: bool) -> Entry:
    return source["id"], hash((json.dumps(source, sort_keys=True), has_vector))
