"""An atlas of any size, made up from an atlas of real pictures so that it is as crowded as one of real ones would be.

The first images are the real ones. Each later one has a real one's verdict, shape, miniature and pixels, and its hash
and descriptor are those of a blend of that picture with another of its type. Words and places are made up.
"""

import os
import shutil
import sqlite3
import zlib
from contextlib import closing
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image
from scipy.fft import dctn

from benchmarks.made_up import made_up_diagrams
from benchmarks.search_speed import id_of
from umlatlas import Atlas, layout, reader
from umlatlas.catalog.changes import last_change
from umlatlas.catalog.database import in_batches
from umlatlas.catalog.fingerprints import Fingerprint, fingerprint_row
from umlatlas.catalog.opening import Catalog
from umlatlas.classifier.descriptor_format import DIMENSIONS, VERSION
from umlatlas.families import buckets
from umlatlas.families.kinship import pieces_of
from umlatlas.indexer import documents
from umlatlas.indexer.embedded import EmbeddedIndex
from umlatlas.indexer.interface import START

OTHER_IN_HASH, OTHER_IN_DESCRIPTOR = 0.05, 0.3
"""The second picture's weight in a blend. More would thin the crowds out, and none would leave gaps between them."""
_TEXTS, _AT_ONCE = 10_000, 5000
_AS_LETTERS = str.maketrans("0123456789", "ghiklmnopr")

_REAL = """
    SELECT id, format, type, stored, phash, miniature, vector FROM images
    LEFT JOIN fingerprints ON fingerprints.image_id = id LEFT JOIN vectors ON vectors.image_id = id ORDER BY id
"""
_MADE = (
    "id, parent, phash, band_0, band_1, band_2, vector, text, source_id, address, path, caption, licence, language, day"
)
_FILL = f"""
    INSERT OR IGNORE INTO sources (id, key, kind, location, named, repository, is_open, state, tried)
        SELECT source_id, address, 'git', address, '{{}}', address, 1, 'crawled', day FROM made;
    INSERT OR IGNORE INTO repositories (address, github_id, licence, language, topics, private)
        SELECT address, source_id, licence, language, '["uml"]', 0 FROM made;
    INSERT INTO images SELECT made.id, substr(made.id, 25), size, error, format, width, height, type, confidence,
        probabilities, model, wanted, stored, iif(error IS NULL, made.id, NULL)
        FROM made JOIN real.images AS like_it ON like_it.id = parent;
    INSERT INTO groups SELECT made.id, type, confidence, 0, 0, wanted AND stored
        FROM made JOIN real.images AS like_it ON like_it.id = parent WHERE error IS NULL;
    INSERT INTO fingerprints SELECT id, made.phash, made.band_0, made.band_1, made.band_2, aspect, miniature
        FROM made JOIN real.fingerprints ON image_id = parent;
    INSERT INTO sightings (source_id, path, image_id, url, "commit", words, first_seen, last_seen)
        SELECT source_id, path, id, address || '/blob/' || substr(id, 25) || '/' || path, substr(id, 25), caption,
        day, day FROM made;
    INSERT INTO readings (image_id, version, method, text, related)
        SELECT id, {reader.VERSION}, 'ocr', text, 1 FROM made WHERE vector NOT NULL;
    INSERT INTO vectors SELECT id, {VERSION}, vector FROM made WHERE vector NOT NULL;
    INSERT INTO changes (group_id) SELECT id FROM made;
    DELETE FROM made
"""


class Blends:
    def __init__(self, real):
        self._real, self._chance = real, np.random.default_rng(1)
        self._hashes = np.array([int(row["phash"] or "0", 16) for row in real], np.uint64)
        self._terms = _unit(np.array([_hash_terms(row["miniature"]) for row in real]))
        self._vectors = _unit(np.array([np.frombuffer(row["vector"] or bytes(DIMENSIONS), np.int8) for row in real]))
        _, self._types, self._counts = np.unique(
            [str(row["type"]) for row in real], return_inverse=True, return_counts=True
        )

    def of(self, numbers):
        """For each, the real picture, the hash and the descriptor."""
        own = numbers % len(self._real)
        starts, types = np.cumsum(self._counts) - self._counts, self._types[own]
        other = self._types.argsort()[starts[types] + self._chance.integers(self._counts[types])]
        other = np.where(numbers == own, own, other)
        flips = _hashes(self._terms[own]) ^ _hashes(self._terms[own] + OTHER_IN_HASH * self._terms[other])
        vectors = self._vectors[own] + OTHER_IN_DESCRIPTOR * self._vectors[other]
        vectors = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9)).astype(np.int8)
        return [self._real[each] for each in own], self._hashes[own] ^ flips, vectors


def _hash_terms(miniature):
    if not miniature:
        return np.zeros(64)
    pixels = Image.frombytes("L", (96, 96), zlib.decompress(miniature)).resize((32, 32), Image.Resampling.LANCZOS)
    return np.append(0, dctn(np.asarray(pixels, float))[:8, :8].ravel()[1:])


def _hashes(terms):
    terms = np.where(np.arange(64) == 0, np.inf, terms)  # the mean, which is always the largest
    return np.packbits(terms > np.median(terms, axis=1, keepdims=True), axis=1).view(">u8").ravel().astype(np.uint64)


def _unit(rows):
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)).astype(np.float32)


def make_atlas(real_atlas, folder, size):
    """It has its final name only when it is whole."""
    shutil.rmtree(unfinished := Path(f"{folder}.unfinished"), ignore_errors=True)
    with Atlas(unfinished) as atlas, Atlas(real_atlas) as real:
        with closing(Catalog(atlas.settings, create=True)) as catalog:
            files = real.catalog.files, catalog.files
        with closing(sqlite3.connect(unfinished / layout.CATALOG)) as connection:
            connection.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -2000000"
            )
            _fill(connection, Path(real_atlas, layout.CATALOG), size, *files)
            connection.execute("PRAGMA main.journal_mode = WAL")
        _index(atlas, size)
    unfinished.rename(folder)


def _index(atlas, size):
    """Faster than `reindex`: it goes in the order in which the rows lie, and splits each text once."""
    with (
        closing(EmbeddedIndex(atlas.settings.data)) as index,
        atlas.catalog.reading() as connection,
        patch.object(documents, "words_of", lru_cache(10 * _TEXTS)(documents.words_of)),
    ):
        connection.exec_driver_sql("PRAGMA cache_size = -600000")
        for start in range(0, size, 2 * _TEXTS):
            batches = in_batches(map(id_of, range(start, min(start + 2 * _TEXTS, size))))
            made = [each for ids in batches for each in documents.documents_for(connection, atlas.catalog.files, ids)]
            index.advance(START, START, [], made)
        index.advance(START, last_change(connection), [], [])


def _fill(connection, real_catalog, size, real_files, files):
    with closing(sqlite3.connect(real_catalog)) as real:
        real.row_factory = sqlite3.Row
        blends = Blends(real.execute(_REAL).fetchall())
    connection.execute("ATTACH ? AS real", [str(real_catalog)])
    connection.executescript(
        f"PRAGMA real.cache_size = -200000; PRAGMA temp_store = MEMORY; CREATE TEMP TABLE made ({_MADE})"
    )
    for start in range(256):
        Path(files.path(f"{start:02x}", "png")).parent.mkdir(parents=True)
    diagrams, source_ids, entries = list(made_up_diagrams(_TEXTS)), {}, []
    pieces = [pieces_of(each.text) for each in diagrams]
    for start in range(0, size, _AT_ONCE):
        parents, hashes, vectors = blends.of(numbers := np.arange(start, min(start + _AT_ONCE, size)))
        ids, kept = list(map(id_of, numbers)), [at for at, parent in enumerate(parents) if parent["vector"]]
        rows = []
        for at, (image_id, parent, phash) in enumerate(zip(ids, parents, hashes.tolist(), strict=True)):
            turn, made = (start + at) // _TEXTS, diagrams[(start + at) % _TEXTS]
            address = "https://github.com/" + made.repository.replace("/", f"-{turn}/" if turn else "/")
            hashed = fingerprint_row(image_id, Fingerprint(phash, 0, b""))
            looks = (hashed[name] for name in ("phash", "band_0", "band_1", "band_2"))
            read = (vectors[at].tobytes(), made.text) if parent["vector"] else (None, None)
            caption = f"{made.caption} {image_id[:6].translate(_AS_LETTERS)}"  # a word of its own, as misreadings are
            place = source_ids.setdefault(address, len(source_ids) + 1), address, made.path, caption
            rows.append(
                (
                    image_id,
                    parent["id"],
                    *looks,
                    *read,
                    *place,
                    made.licence,
                    made.language,
                    f"{made.date:%F %T}.000000",
                )
            )
            if parent["stored"]:
                os.link(real_files.path(parent["id"], parent["format"]), files.path(image_id, parent["format"]))
        connection.executemany(f"INSERT INTO made VALUES ({', '.join('?' * len(rows[0]))})", rows)
        connection.executescript(f"BEGIN; {_FILL}; COMMIT")
        keys = buckets.keys_of(
            vectors[kept].astype(np.float32), hashes[kept], [pieces[each] for each in numbers[kept] % _TEXTS]
        )
        tags = np.array([bytes.fromhex(ids[at])[: buckets.TAG_BYTES] for at in kept], f"V{buckets.TAG_BYTES}")
        entries.append((np.concatenate(keys), tags.repeat(list(map(len, keys)))))
    with connection:
        connection.executemany("INSERT INTO buckets VALUES (?, ?)", _buckets(entries))


def _buckets(entries):
    keys, tags = (np.concatenate(each)[::-1] for each in zip(*entries, strict=True))
    order = keys.argsort(kind="stable")
    keys, starts = np.unique(keys[order], return_index=True)
    packed, most = tags[order].tobytes(), buckets.BUCKET_SIZE * buckets.TAG_BYTES
    bounds = pairwise(np.append(starts * buckets.TAG_BYTES, len(packed)).data)
    return (
        (key, packed[start : min(stop, start + most)]) for key, (start, stop) in zip(keys.data, bounds, strict=True)
    )
