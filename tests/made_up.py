"""Atlases of thousands of diagrams, as rows without pictures."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass

import sqlalchemy as sa

from tests.support import id_of
from umlatlas.catalog import tables
from umlatlas.catalog.opening import Catalog
from umlatlas.classifier import descriptor_format
from umlatlas.labels import UML


@dataclass
class MadeUp:
    type: str
    repositories: list
    probabilities: dict | None = None
    stored: bool = True
    text: str = ""
    vector: bytes = b"\1" * descriptor_format.DIMENSIONS


def made_up_id(number):
    return id_of(b"%d" % number)


def fill(atlas, diagrams, revisions=None):
    """`revisions` are pairs of places in `diagrams`. Without any list of them, they are still to be found."""
    rows, sources, now = defaultdict(list), {}, tables.now()
    for number, made in enumerate(diagrams):
        image_id, is_kept = made_up_id(number), made.type in UML
        probabilities = made.probabilities or {made.type: 0.99}
        verdict = {"id": image_id, "type": made.type, "confidence": probabilities[made.type]}
        file = {"git_blob": image_id[:40], "size": 1, "format": "png", "width": 800, "height": 600}
        judged = {"probabilities": probabilities, "model": "made-up", "wanted": is_kept, "stored": made.stored}
        rows["images"].append(verdict | file | judged | {"group_id": image_id})
        rows["groups"].append(verdict | {"reviewed": False, "kept": is_kept})
        rows["changes"].append({"group_id": image_id})
        bands = dict.fromkeys(("band_0", "band_1", "band_2", "aspect"), 0)
        rows["fingerprints"].append({"image_id": image_id, "phash": image_id[:16], "miniature": b"", **bands})
        related = None if revisions is None else True
        rows["readings"].append({"image_id": image_id, "version": 1, "text": made.text, "related": related})
        rows["vectors"].append({"image_id": image_id, "version": descriptor_format.VERSION, "vector": made.vector})
        for name in made.repositories:
            address = f"https://git.example/{name}"
            if address not in sources:
                sources[address] = len(sources) + 1
                about = {"kind": "git", "named": {}, "is_open": True, "state": "crawled", "tried": now}
                rows["sources"].append({"id": sources[address], "key": address, "location": address, **about})
            place = {"source_id": sources[address], "path": f"{number}.png", "url": f"{address}/{number}.png"}
            seen = {"image_id": image_id, "commit": "0" * 40, "words": "", "first_seen": now, "last_seen": now}
            rows["sightings"].append(place | seen)
    for pair in revisions or ():
        rows["kinships"].append(
            dict(zip(("image_id", "other_id"), sorted(map(made_up_id, pair)), strict=True), likeness=0.9)
        )
    with closing(Catalog(atlas.settings, create=True)) as catalog, catalog.writing() as connection:
        for table in tables.metadata.sorted_tables:
            if rows[table.name]:
                connection.execute(sa.insert(table), rows[table.name])
