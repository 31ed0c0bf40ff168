"""python -m benchmarks.upkeep_speed [IMAGES...]: `check` and `backup` as whole processes, on made-up atlases.

Every image is a kept diagram with its text, descriptor and index entry. Its file has only 4 KB, so a real atlas adds
the time to read and hash its bytes.
"""

import hashlib
import random
import sys
import tempfile
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

import sqlalchemy as sa

from benchmarks.made_up import made_up_diagrams
from benchmarks.measuring import UMLATLAS, run
from umlatlas import Atlas, reader
from umlatlas.catalog import tables
from umlatlas.catalog.database import in_batches
from umlatlas.catalog.fingerprints import Fingerprint, aspect_of, fingerprint_row
from umlatlas.catalog.opening import Catalog
from umlatlas.classifier import descriptor_format

TEXTS, FILE_BYTES, MINIATURE_BYTES = 2000, 4096, 2000


def rows_for(image_id, made, now):
    own, verdict = {"image_id": image_id}, {"id": image_id, "type": made.type, "confidence": made.confidence}
    file = {"git_blob": image_id[:40], "size": FILE_BYTES, "format": "png", "width": made.width, "height": made.height}
    judged = {"probabilities": {made.type: made.confidence}, "model": "made-up", "wanted": True, "stored": True}
    place = {"source_id": 1, "path": made.path, "url": f"https://git.example/{made.path}", "words": made.caption}
    fingerprint = Fingerprint(int(image_id[:16], 16), aspect_of(made.width, made.height), bytes(MINIATURE_BYTES))
    return {
        tables.images: verdict | file | judged | {"group_id": image_id},
        tables.groups: verdict | {"reviewed": False, "refuted": False, "kept": True},
        tables.fingerprints: fingerprint_row(image_id, fingerprint),
        tables.sightings: own | place | {"first_seen": now, "last_seen": now},
        tables.readings: own | {"version": reader.VERSION, "text": made.text, "related": True},
        tables.vectors: own | {"version": descriptor_format.VERSION, "vector": made.vector},
        tables.changes: {"group_id": image_id},
    }


def make_atlas(data, size):
    chance, now = random.Random(1), tables.now()
    with Atlas(data) as atlas:
        with closing(Catalog(atlas.settings, create=True)) as catalog, catalog.writing() as connection:
            source = {"key": "git", "kind": "git", "location": "https://git.example", "named": {}, "is_open": True}
            connection.execute(sa.insert(tables.sources), source | {"state": "crawled", "tried": now})
            for batch in in_batches(islice(cycle(made_up_diagrams(TEXTS)), size)):
                rows = []
                for made in batch:
                    image_id = hashlib.sha256(content := chance.randbytes(FILE_BYTES)).hexdigest()
                    (file := Path(catalog.files.path(image_id, "png"))).parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(content)
                    rows.append(rows_for(image_id, made, now))
                for table in rows[0]:
                    connection.execute(sa.insert(table), [each[table] for each in rows])
        atlas.reindex()


def main(sizes):
    print("| images | command | seconds | CPU seconds | MB, largest process |\n|---|---|---|---|---|")
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            data, backup = Path(folder, "atlas"), ("backup", Path(folder, "backup"))
            run(sys.executable, "-c", f"from benchmarks.upkeep_speed import *; make_atlas({str(data)!r}, {size})")
            for name, words in {"check": ["check"], "first backup": backup, "second backup": backup}.items():
                cost = run(*UMLATLAS, *words, "--data", data)
                print(f"| {size:,} | {name} | {cost.seconds:.1f} | {cost.cpu:.1f} | {cost.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [10_000, 100_000])
