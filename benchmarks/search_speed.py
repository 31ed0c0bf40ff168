"""Times searches over HTTP, facets included, in an atlas of made-up diagrams.

Usage: python -m benchmarks.search_speed FOLDER DIAGRAMS [PART...]

The catalog is made in FOLDER, once. The parts are index, http and command. With UMLATLAS_ELASTICSEARCH_URL set, they
measure Elasticsearch.
"""

import hashlib
import random
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import sqlalchemy as sa

from benchmarks.made_up import made_up_diagrams, made_up_queries
from benchmarks.measuring import UMLATLAS, megabytes_of, run, serving, timing
from umlatlas import Atlas, reader
from umlatlas.catalog import tables
from umlatlas.catalog.opening import Catalog
from umlatlas.classifier import descriptor_format

QUERIES, WARM_UP = 600, 100


def id_of(number):
    return hashlib.sha256(b"%d" % number).hexdigest()


def make_catalog(atlas, size):
    """The rows that a crawl would have written, without the pictures."""
    source_ids, diagrams = {}, enumerate(made_up_diagrams(size))
    with closing(Catalog(atlas.settings, create=True)) as catalog, catalog.writing() as connection:
        connection.exec_driver_sql("PRAGMA cache_size = -2000000")
        while batch := list(islice(diagrams, 20_000)):
            rows = {table: [] for table in tables.metadata.sorted_tables}
            for number, made in batch:
                for table, row in _rows(id_of(number), made, source_ids):
                    rows[table].append(row)
            for table in (table for table in rows if rows[table]):
                connection.execute(sa.insert(table), rows[table])


def _rows(image_id, made, source_ids):
    address, date = f"https://github.com/{made.repository}", made.date.replace(tzinfo=None)
    if address not in source_ids:
        source_ids[address] = number = len(source_ids) + 1
        names = dict.fromkeys(("key", "location", "repository"), address)
        yield tables.sources, dict(names, id=number, kind="git", named={}, is_open=True, state="crawled", tried=date)
        about = {"licence": made.licence, "language": made.language, "private": False, "topics": ["uml"]}
        yield tables.repositories, dict(about, address=address, github_id=number)
    verdict = {"id": image_id, "type": made.type, "confidence": made.confidence}
    file = {"git_blob": image_id[:40], "size": 50_000, "format": "png", "width": made.width, "height": made.height}
    model = {"probabilities": {made.type: made.confidence, "other_diagram": 0.01}, "model": "made-up"}
    yield tables.images, dict(verdict | file | model, wanted=True, stored=True, group_id=image_id)
    yield tables.groups, dict(verdict, reviewed=False, kept=True)
    yield tables.changes, {"group_id": image_id}
    yield tables.readings, {"image_id": image_id, "version": reader.VERSION, "text": made.text, "related": True}
    yield tables.vectors, {"image_id": image_id, "version": descriptor_format.VERSION, "vector": made.vector}
    place = {"source_id": source_ids[address], "path": made.path, "url": f"{address}/blob/{image_id[:40]}/{made.path}"}
    times = {"first_seen": date, "last_seen": date}
    yield tables.sightings, dict(place | times, image_id=image_id, commit=image_id[:40], words=made.caption)


def index(atlas, size):
    with timing() as cost:
        atlas.reindex()
    print(f"indexed in {cost.seconds:.0f} s: {size / cost.seconds:.0f} diagrams a second")


def over_http(atlas, size):
    dice, queries = random.Random(0), list(made_up_queries(QUERIES))
    filters = [{name: value for name, value in query.items() if name != "text"} for query in queries]
    words = [each | {"q": query["text"]} for each, query in zip(filters, queries, strict=True)]
    examples = [each | {"like": id_of(dice.randrange(size))} for each in filters]
    with serving(atlas.settings.data) as (server, port), closing(HTTPConnection("127.0.0.1", port)) as client:
        for name, asked in (("words and filters", words), ("by example", examples)):
            times = [_milliseconds(client, query) for query in asked][WARM_UP:]
            print(f"{name}: median {np.median(times):.1f} ms, p95 {np.percentile(times, 95):.1f} ms")
        print(f"the server holds {megabytes_of(server):.0f} MB")


def _milliseconds(client, query):
    started = time.perf_counter()
    client.request("GET", f"/api/search?{urlencode({k: v for k, v in query.items() if v}, doseq=True)}")
    response = client.getresponse()
    body = response.read()
    assert response.status == 200, body
    assert b'"facets"' in body
    return 1000 * (time.perf_counter() - started)


def command(atlas, size):
    search = *UMLATLAS, "search", "--data", atlas.settings.data, "--"
    times = [run(*search, query["text"]).seconds for query in made_up_queries(12)]
    print(f"umlatlas search: median {np.median(times):.2f} s, slowest {max(times):.2f} s")


def main(folder, size, *parts):
    with Atlas(folder) as atlas:
        if not Path(folder).exists():
            make_catalog(atlas, int(size))
        for name, part in {"index": index, "http": over_http, "command": command}.items():
            if not parts or name in parts:
                part(atlas, int(size))


if __name__ == "__main__":
    main(*sys.argv[1:])
