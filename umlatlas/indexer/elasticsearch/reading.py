"""Pages of hits with their counts, and all hits in order."""

from collections.abc import Generator
from contextlib import closing, suppress
from itertools import islice

from elasticsearch import ApiError, Elasticsearch, TransportError

from umlatlas.errors import IndexUnavailable
from umlatlas.indexer.elasticsearch.connection import IF_REFUSED, cause_of
from umlatlas.indexer.elasticsearch.queries import Json, id_and_score, ranking, searches
from umlatlas.indexer.interface import FACETS, Found, Query

WINDOW = 10_000
"""As far as the server lets `from` and `size` reach."""
_KEEP_ALIVE = "30m"  # for the caller to work through one window


def search(client: Elasticsearch, alias: str, query: Query, limit: int, offset: int, with_facets: bool) -> Found:
    if offset + limit > WINDOW:
        counted = search(client, alias, query, 0, 0, with_facets)
        if offset >= counted.total:
            return counted
        with closing(scan(client, alias, query)) as every:
            return Found(list(islice(every, offset, min(offset + limit, counted.total))), counted.total, counted.facets)
    replies = _ask(client, alias, searches(query, limit, offset, with_facets))
    hits = [id_and_score(query, hit) for reply in replies for hit in reply["hits"]["hits"]]
    counts = {name: each["buckets"] for reply in replies for name, each in reply.get("aggregations", {}).items()}
    facets = {name: {each["key"]: each["doc_count"] for each in counts[name]} for name in FACETS if name in counts}
    return Found(hits, replies[0]["hits"]["total"]["value"], facets)


def scan(client: Elasticsearch, alias: str, query: Query) -> Generator[tuple[str, float], None, None]:
    moment = client.open_point_in_time(index=alias, keep_alive=_KEEP_ALIVE)["id"]
    request = ranking(query) | {"size": WINDOW, "track_total_hits": False}
    try:
        while True:
            reply = client.search(
                body=request | {"pit": {"id": moment, "keep_alive": _KEEP_ALIVE}},
                allow_partial_search_results=False,
                filter_path="pit_id,hits.hits.sort",
            ).body
            moment, hits = reply["pit_id"], reply.get("hits", {}).get("hits", [])
            yield from (id_and_score(query, hit) for hit in hits)
            if len(hits) < WINDOW:
                return
            request["search_after"] = hits[-1]["sort"]
    finally:
        with suppress(ApiError, TransportError):  # it expires anyway
            client.close_point_in_time(id=moment)


def _ask(client: Elasticsearch, alias: str, bodies: list[Json]) -> list[Json]:
    lines = [line for body in bodies for line in ({"allow_partial_search_results": False}, body)]
    for _ in range(2):  # the end of a rebuild deletes the old index under the searches that are running on it
        replies: list[Json] = client.msearch(index=alias, searches=lines)["responses"]
        if not (errors := [reply["error"] for reply in replies if "error" in reply]):
            return replies
    raise IndexUnavailable(f"Elasticsearch could not search: {cause_of(errors[0])}. {IF_REFUSED}")
