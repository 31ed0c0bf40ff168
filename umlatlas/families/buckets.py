"""Proposing a diagram's kin at a cost that does not grow with the atlas, by locality-sensitive hashing.

A diagram has keys from its descriptor, its perceptual hash and its words, and a revision is likely to share some. Each
key has a bucket. A change to the keys or to the descriptor needs a migration that empties the buckets and clears
`readings.related`.
"""

import hashlib
import math
import zlib
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from umlatlas.catalog.database import in_batches, upsert
from umlatlas.catalog.tables import buckets
from umlatlas.classifier.descriptor_format import DIMENSIONS
from umlatlas.families.kinship import FEWEST_PIECES

MOST_PROPOSED = 16
BUCKET_SIZE = 64
"""A full bucket drops its oldest, since revisions tend to arrive together."""
TAG_BYTES = 4
"""A diagram is entered under the start of its id. One that has gone, or shares its tag, only costs a look."""

_LOOK_KEYS, _LOOKS_IN_A_KEY, _DIRECTIONS = 14, 3, 64
_HASH_KEYS, _BITS_IN_A_KEY = 16, 14
_WORD_KEYS, _PIECES_IN_A_KEY = 10, 3

_READ = sa.select(buckets).where(buckets.c.key.in_(sa.bindparam("keys", expanding=True)))
_WRITE = upsert(buckets, ("key",))


def keys_of(
    vectors: NDArray[np.float32], hashes: NDArray[np.uint64], pieces: Sequence[frozenset[str]]
) -> list[list[int]]:
    """For each of several diagrams. The sums are of whole numbers, so every machine gets the same keys."""
    leanings = (vectors @ _directions()).reshape(len(vectors), _LOOK_KEYS, _LOOKS_IN_A_KEY, _DIRECTIONS)
    by_looks = _mixed("looks", leanings.argmax(axis=-1).astype(np.uint64))
    by_hash = _mixed("hash", (hashes[:, None] & _masks())[..., None])
    keys: list[list[int]] = np.hstack([by_looks, by_hash]).tolist()
    for own, words in zip(keys, pieces, strict=True):
        if len(words) >= FEWEST_PIECES:
            numbers = np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint64)
            least = (_noise("orders", _WORD_KEYS * _PIECES_IN_A_KEY, 1) * numbers).min(axis=1)
            own += _mixed("words", least.reshape(_WORD_KEYS, -1)).tolist()
    return keys


def enter(connection: sa.Connection, keys: Mapping[str, list[int]]) -> dict[str, list[str]]:
    """Puts each diagram in its buckets, and returns for each the tags of those that share the most and rarest."""
    held: dict[int, array[int]] = defaultdict(lambda: array("I"))
    for batch in in_batches(sorted(set[int]().union(*keys.values()))):
        held |= {key: array("I", tags) for key, tags in connection.execute(_READ, {"keys": batch}).all()}
    proposed = {}
    for image_id, own_keys in keys.items():
        own, met = int.from_bytes(bytes.fromhex(image_id)[:TAG_BYTES], "little"), dict[int, float]()
        for bucket in map(held.__getitem__, own_keys):
            if own in bucket:
                bucket.remove(own)
            rarity = 1 / (len(bucket) + 1)
            for tag in bucket:
                met[tag] = met.get(tag, 0) + rarity
            bucket.insert(0, own)
            del bucket[BUCKET_SIZE:]
        likeliest = sorted(met, key=met.__getitem__, reverse=True)[:MOST_PROPOSED]
        proposed[image_id] = [tag.to_bytes(TAG_BYTES, "little").hex() for tag in likeliest]
    if held:
        connection.execute(_WRITE, [{"key": key, "tags": held[key].tobytes()} for key in sorted(held)])
    return proposed


def _mixed(kind: str, symbols: NDArray[np.uint64]) -> NDArray[Any]:
    """One key of 40 bits for each row of symbols, different in each place."""
    keys: NDArray[Any] = ((symbols + 1) * _noise(kind, *symbols.shape[-2:])).sum(axis=-1) >> 24
    return keys


@cache
def _noise(name: str, *shape: int) -> NDArray[np.uint64]:
    """Odd numbers. NumPy does not promise that its own generators stay the same between releases."""
    numbers: NDArray[np.uint64] = np.frombuffer(hashlib.shake_128(name.encode()).digest(8 * math.prod(shape)), "<u8")
    return numbers.reshape(shape) | np.uint64(1)


@cache
def _directions() -> NDArray[np.float32]:
    count = _LOOK_KEYS * _LOOKS_IN_A_KEY * _DIRECTIONS
    bits = np.unpackbits(np.frombuffer(hashlib.shake_128(b"directions").digest(DIMENSIONS * count // 8), np.uint8))
    return (2 * bits.view(np.int8) - 1).astype(np.float32).reshape(DIMENSIONS, count)


@cache
def _masks() -> NDArray[np.uint64]:
    bits = _noise("bits", _HASH_KEYS, 64).argsort()[:, :_BITS_IN_A_KEY].astype(np.uint64)
    masks: NDArray[np.uint64] = (np.uint64(1) << bits).sum(axis=1)
    return masks
