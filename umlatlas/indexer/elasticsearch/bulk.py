"""Writes in bulk. A reply of 200 can hold failures, so each item is checked."""

import json
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from elasticsearch import ApiError, Elasticsearch

from umlatlas.errors import IndexUnavailable
from umlatlas.indexer.elasticsearch.connection import IF_REFUSED, cause_of
from umlatlas.indexer.elasticsearch.mapping import key_of, possible_keys, source_of
from umlatlas.indexer.interface import Document

PAUSES = (0.2, 0.6, 1.8)
_BUSY = (429, 502, 503, 504)
_REQUEST_BYTES = 500_000
_REQUESTS_AT_ONCE = 4  # a shard works through one request on one thread


def replace_documents(client: Elasticsearch, alias: str, ids: Collection[str], documents: Sequence[Document]) -> None:
    sources = {key_of(document): source_of(document) for document in documents}
    stale = _present(client, alias, [key for key in possible_keys(ids) if key not in sources])
    actions = [
        *(_lines({"delete": {"_id": key}}) for key in stale),
        *(_lines({"index": {"_id": key}}, source) for key, source in sources.items()),
    ]
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        list(pool.map(partial(_send, client, alias), _requests(actions)))


def _present(client: Elasticsearch, alias: str, keys: list[str]) -> list[str]:
    """Deleting what is not there would still write a tombstone, for nearly every diagram."""
    if not keys:
        return []
    found = client.mget(index=alias, ids=keys, source=False, filter_path="docs._id,docs.found")["docs"]
    return [each["_id"] for each in found if each.get("found", True)]


def _lines(*objects: dict[str, Any]) -> bytes:
    return "".join(f"{json.dumps(each, separators=(',', ':'))}\n" for each in objects).encode()


def _requests(actions: Iterable[bytes]) -> Iterator[list[bytes]]:
    request: list[bytes] = []
    size = 0
    for action in actions:
        request.append(action)
        size += len(action)
        if size >= _REQUEST_BYTES:
            yield request
            request, size = [], 0
    if request:
        yield request


def _send(client: Elasticsearch, alias: str, actions: list[Any]) -> None:
    for pause in (*PAUSES, None):
        try:
            items = client.bulk(
                index=alias,
                operations=actions,
                require_alias=True,
                timeout="1s",  # for a missing shard, not for the work
                filter_path="items.*._id,items.*.status,items.*.error",
            )["items"]
        except ApiError as error:
            if pause is None or error.status_code not in _BUSY:
                raise
        else:
            results = (result for item in items for result in item.values())
            failed = {action: result for action, result in zip(actions, results, strict=True) if "error" in result}
            if not failed:
                return
            worst = min(failed.values(), key=_may_pass)
            if pause is None or not _may_pass(worst):
                raise IndexUnavailable(
                    f"Elasticsearch did not take {worst['_id']}: {cause_of(worst['error'])}. {IF_REFUSED}"
                )
            actions = list(failed)
        time.sleep(pause)


def _may_pass(failure: dict[str, Any]) -> bool:
    """An index that is read-only because the disk is full answers 429 too."""
    return failure["status"] in _BUSY and failure["error"]["type"] != "cluster_block_exception"
